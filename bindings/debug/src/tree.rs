//! A program as a debugger knows it: bytecode and a root, with no host.

use std::ops::Deref;
use std::{fmt, ptr};

use bt_vm::internal::{Module, NodeId};
use bt_vm::{Bytecode, Error, LinkOptions, Program};

/// The tree that an agent runs.
#[derive(Clone)]
pub struct Tree {
    /// The bytecode that it is in.
    pub bytecode: Bytecode,
    /// Its first node.
    pub root: NodeId,
}

impl Tree {
    /// That of a program.
    pub fn of<B>(program: &Program<B>) -> Self {
        Self { bytecode: program.bytecode().clone(), root: NodeId::new(program.root().index()) }
    }

    /// The tables of its bytecode.
    pub fn module(&self) -> &Module {
        self.bytecode.module()
    }

    /// As it is declared.
    pub fn name(&self) -> &str {
        self.module().node_name(self.root)
    }

    /// A program that is bound to no host.
    pub fn link(&self) -> Result<Program<()>, Error> {
        Program::with_options(&self.bytecode, (), LinkOptions::new().tree(self.name()))
    }

    /// Whether it is this root in this very copy of the bytecode.
    pub(crate) fn is(&self, bytecode: &Bytecode, root: NodeId) -> bool {
        self.root == root && ptr::eq(self.module(), bytecode.module())
    }
}

impl PartialEq for Tree {
    fn eq(&self, other: &Self) -> bool {
        self.is(&other.bytecode, other.root)
            || self.root == other.root && self.module() == other.module()
    }
}

impl fmt::Debug for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Tree").field(&self.name()).finish()
    }
}

/// Numbers trees in the order in which they are met. Equal trees get one number, however often
/// their bytecode has been loaded.
#[derive(Debug, Default)]
pub(crate) struct Trees(Vec<Tree>);

impl Trees {
    pub fn number(&mut self, bytecode: &Bytecode, root: NodeId) -> usize {
        if let Some(number) = self.0.iter().position(|known| known.is(bytecode, root)) {
            return number;
        }
        let tree = Tree { bytecode: bytecode.clone(), root };
        let Some(number) = self.0.iter().position(|known| *known == tree) else {
            self.0.push(tree);
            return self.0.len() - 1;
        };
        // The next question is likely about the same copy, which is quicker to compare.
        self.0[number] = tree;
        number
    }
}

impl Deref for Trees {
    type Target = [Tree];

    fn deref(&self) -> &[Tree] {
        &self.0
    }
}
