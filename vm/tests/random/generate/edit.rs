//! Makes random edits to a program, for the tests of reloading.

use super::{Generator, leaf};
use crate::model::{Kind, Model, Node};

impl Generator {
    /// Inserts, removes, replaces, wraps or moves one node of `main`.
    pub fn edit(&mut self, model: &mut Model) {
        self.tree = 0;
        let mut parent = &mut model.trees[0];
        loop {
            let index = self.rng.usize(..parent.children.len());
            let is_fixed = matches!(parent.kind, Kind::If(_))
                || matches!(parent.children[index].kind, Kind::Score(_) | Kind::Weight(_));
            if !parent.children[index].children.is_empty() && (is_fixed || self.chance(70)) {
                parent = &mut parent.children[index];
                continue;
            }
            let siblings = &mut parent.children;
            match self.rng.u32(..6) {
                0 if siblings.len() > 1 => _ = siblings.remove(index),
                1 => siblings[index] = self.node(2),
                2 => {
                    siblings[index] =
                        Node { children: vec![siblings[index].clone()], ..leaf(self.decorator()) }
                }
                3 => siblings.swap(index, 0),
                4 if !siblings[index].children.is_empty()
                    && !matches!(
                        siblings[index].children[0].kind,
                        Kind::Block | Kind::Score(_)
                    ) =>
                {
                    let old = &mut siblings[index];
                    if old.children.iter().all(|child| !matches!(child.kind, Kind::Weight(_))) {
                        old.kind = if self.rng.bool() {
                            self.decorator()
                        } else {
                            Kind::Parallel(self.rng.usize(1..4))
                        };
                    }
                }
                _ => siblings.insert(index, self.node(2)),
            }
            return;
        }
    }
}
