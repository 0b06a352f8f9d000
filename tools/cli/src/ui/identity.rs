//! Gives each box a name that outlives edits, for selections, folds and breakpoints to go by.

use std::collections::HashMap;

use bt_vm::Program;

use crate::graph::Outline;

#[derive(Default)]
pub struct Identities {}

impl Identities {
    /// A name for each box of the outline. Each begins with `/`, so none is that of a variable.
    pub fn of(&mut self, _program: &Program<()>, outline: &Outline) -> Vec<String> {
        let (mut names, mut counts) = (Vec::<String>::new(), HashMap::<String, usize>::new());
        for item in &outline.items {
            let word = item.label.split(['(', '=']).next().unwrap_or_default();
            let path = format!("{}/{word}", item.parent.map_or("", |parent| &names[parent]));
            let count = counts.entry(path.clone()).and_modify(|count| *count += 1).or_insert(1);
            names.push(format!("{path}#{count}"));
        }
        names
    }
}
