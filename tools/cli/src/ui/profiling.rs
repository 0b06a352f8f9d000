//! The latest profile of a sandbox or a game.

use bt_debug::internal::{Profile, Profiler, Subject};
use serde_json::{Value as Json, json};

use super::drawing::Drawing;
use super::{Answer, view};

/// It stays when profiling stops, and until that starts again.
#[derive(Default)]
pub struct Profiling {
    pub is_on: bool,
    /// The trees that the profiles are of, in the same order.
    pub trees: Vec<Drawing>,
    pub profiles: Vec<Profile>,
}

impl Profiling {
    pub fn switch(&mut self, is_on: bool) {
        match is_on {
            true => *self = Self { is_on, ..Self::default() },
            false => self.is_on = false,
        }
    }

    /// Takes in the counts of a profiler in this process.
    pub fn read(&mut self, profiler: &Profiler) -> Result<(), bt_vm::Error> {
        for tree in &profiler.trees()[self.trees.len()..] {
            self.trees.push(Drawing::new(tree.link()?));
        }
        self.profiles = profiler.profiles();
        Ok(())
    }

    /// Takes in the counts of a game. `trees` come after the `known` ones that it has sent before.
    pub fn hear(&mut self, known: usize, trees: &[Subject], profiles: Vec<Profile>) -> Answer {
        // These are the last words of a profile that has been replaced.
        if known > self.trees.len() {
            return Ok(());
        }
        self.trees.truncate(known);
        for tree in trees {
            self.trees.push(Drawing::new(tree.link()?));
        }
        self.profiles = profiles;
        Ok(())
    }

    pub fn view(&self, shown: Option<&Drawing>) -> Json {
        json!({ "isOn": self.is_on, "tables": view::profile(&self.trees, &self.profiles, shown) })
    }
}
