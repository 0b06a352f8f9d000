//! The nodes of a program, as a host sees them.

use core::fmt;
use core::ops::Range;

use crate::bytecode::{Module, NodeId};
use crate::code::Code;

/// A node of a program. Each call of a tree has its own copies of that tree's nodes.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub(crate) code: &'a Code,
    pub(crate) id: NodeId,
}

impl<'a> Node<'a> {
    /// Its index in the bytecode, which does not depend on linking.
    pub fn index(self) -> usize {
        self.id.index()
    }

    /// The name of the leaf or tree that it calls, or else its keyword: `patrol`, `when`,
    /// `reactive selector`. An assignment is `assign`, and the locals of a block are `var`.
    pub fn name(self) -> &'a str {
        self.code.module().node_name(self.id)
    }

    #[doc(hidden)]
    pub fn module(self) -> &'a Module {
        self.code.module()
    }

    /// The node that holds it, unless it is the tree where the agent started.
    pub fn parent(self) -> Option<Self> {
        (self.id != self.code.root).then(|| Self { id: self.code.parent(self.id), ..self })
    }

    /// How many nodes lie above it.
    pub fn depth(self) -> usize {
        core::iter::successors(self.parent(), |node| node.parent()).count()
    }

    /// Where it was written, unless the bytecode is stripped.
    pub fn source(self) -> Option<Source<'a>> {
        let module = self.code.module();
        let span = module.spans.get(self.id.index())?;
        let file = &module[span.file];
        Some(Source {
            path: &file.path,
            file: &file.text,
            span: span.start as usize..span.end as usize,
        })
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}", self.name(), self.index())
    }
}

/// The head of a node in its source file: its name and arguments, without its block.
#[derive(Clone, Debug)]
pub struct Source<'a> {
    path: &'a str,
    file: &'a str,
    span: Range<usize>,
}

impl<'a> Source<'a> {
    /// The file's path from the folder of the main file.
    pub fn path(&self) -> &'a str {
        self.path
    }

    /// The bytes that it covers, in the file as UTF-8 with `\n` line ends.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// Its line, from 1. This counts through the file.
    pub fn line(&self) -> usize {
        self.file[..self.span.start].matches('\n').count() + 1
    }

    /// The text itself, such as `when(health < 20)`.
    pub fn text(&self) -> &'a str {
        &self.file[self.span()]
    }
}
