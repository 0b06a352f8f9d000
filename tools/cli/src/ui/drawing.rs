//! A tree with the boxes that the page draws for it.

use std::collections::HashSet;

use bt_compiler::internal::library;
use bt_debug::internal::Tree;
use bt_vm::Program;
use bt_vm::internal::{Module, NodeId};

use super::Answer;
use crate::graph::{Item, Outline, Sort};

pub struct Drawing {
    pub program: Program<()>,
    pub tree: Tree,
    pub outline: Outline,
    /// The calls of the standard library whose insides are in the outline.
    open_calls: HashSet<NodeId>,
}

impl Drawing {
    pub fn new(program: Program<()>) -> Self {
        let (tree, outline) = (Tree::of(&program), Outline::of(&program, |_| false));
        Self { program, tree, outline, open_calls: HashSet::new() }
    }

    pub fn module(&self) -> &Module {
        self.tree.module()
    }

    pub fn is_open(&self, call: NodeId) -> bool {
        self.open_calls.contains(&call)
    }

    /// Whether a box is a call of the standard library. An `else` has the node that it holds.
    pub fn can_open(&self, item: &Item) -> bool {
        item.sort == Sort::Tree && library::is_call(self.module(), item.node)
    }

    /// Opens or closes a box, which gives the boxes after it other indices.
    pub fn toggle_open(&mut self, item: usize) -> Answer {
        let item = self.outline.items.get(item).filter(|item| self.can_open(item));
        let call = item.ok_or("only a call of the standard library can be opened")?.node;
        if !self.open_calls.remove(&call) {
            self.open_calls.insert(call);
        }
        self.outline = Outline::of(&self.program, |call| self.is_open(call));
        Ok(())
    }
}
