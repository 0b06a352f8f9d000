//! Finds where a box of the outline is written.

use std::cell::OnceCell;
use std::collections::HashSet;

use bt_compiler::internal::{Symbol, library};
use bt_grammar::Arena;
use bt_grammar::ast::{
    Argument, Block, Branch, Callable, Declaration, DeclarationKind, Else, File, Keyword, List,
    Node, NodeKind, Span,
};
use bt_vm::internal::Module;

use super::Refusal;
use super::choices::Call;
use super::declarations::in_effect;
use crate::graph::{Outline, Sort};

/// A program that compiles, as syntax trees.
pub struct Syntax<'a> {
    pub module: &'a Module,
    pub(super) outline: &'a Outline,
    /// They are left out for a program that cannot be edited.
    pub(super) symbols: &'a [Symbol],
    pub texts: Vec<&'a str>,
    pub(super) files: Vec<File<'a>>,
    /// The standard library is the last of the files, imported or not, unless a file has its name.
    pub(super) library: Option<usize>,
    pub(super) in_effect: Vec<(usize, &'a Declaration<'a>)>,
    /// The trees of the standard library that no declaration hides.
    library_trees: Vec<(usize, &'a Declaration<'a>)>,
    pub(super) calls: OnceCell<Vec<Call>>,
}

#[derive(Clone, Copy)]
pub struct Spot<'a> {
    pub file: usize,
    pub text: &'a str,
    pub comments: &'a [Span],
    pub written: Written<'a>,
}

#[derive(Clone, Copy)]
pub enum Written<'a> {
    /// The declaration of the tree that is drawn.
    Tree(&'a Callable<'a>),
    /// With the block that it is in.
    Node(&'a Node<'a>, Block<'a>),
    Locals(Span),
    /// An `else if` or an `else`. `whole` begins at the end of the block before it.
    Alternative {
        whole: Span,
        branch: Option<&'a Branch<'a>>,
        block: Block<'a>,
    },
}

impl<'a> Syntax<'a> {
    pub fn new(
        module: &'a Module,
        outline: &'a Outline,
        symbols: &'a [Symbol],
        arena: &'a Arena,
    ) -> Self {
        let mut texts: Vec<&str> = module.files.iter().map(|file| &*file.text).collect();
        let mut library = library::file(module).map(|file| file.index());
        let is_replaced =
            module.files.iter().any(|file| file.path.rsplit('/').next() == Some(library::IMPORT));
        if library.is_none() && !is_replaced {
            library = Some(texts.len());
            texts.push(library::TEXT);
        }
        let files = Vec::from_iter(texts.iter().map(|text| bt_grammar::parse(text, arena).file));
        let in_effect = in_effect(&files[..library.unwrap_or(files.len())]);
        let name = |found: &Declaration<'a>| found.name().map(|name| name.text);
        let declared: HashSet<_> = in_effect.iter().map(|(_, found)| name(found)).collect();
        let library_trees = (library.iter())
            .flat_map(|&file| files[file].declarations.iter().map(move |found| (file, found)))
            .filter(|(_, found)| !declared.contains(&name(found)))
            .collect();
        let calls = OnceCell::new();
        Self { module, outline, symbols, files, texts, library, in_effect, library_trees, calls }
    }

    /// Every leaf and tree but those that are replaced or hidden, with its file and where it begins.
    pub fn callables(&self) -> impl Iterator<Item = (usize, &'a Callable<'a>, u32)> {
        let all = self.in_effect.iter().chain(&self.library_trees);
        all.filter_map(|&(file, declaration)| match &declaration.kind {
            DeclarationKind::Callable(callable) => Some((file, callable, declaration.span.start)),
            _ => None,
        })
    }

    /// The names of the parameters of a tree that are blocks.
    pub fn blocks_of(&self, tree: &str) -> Vec<&'a str> {
        // The bytecode lacks the library's trees that nothing calls.
        let mut in_library = self.library.iter().flat_map(|&file| self.files[file].trees());
        if let Some(found) = in_library.find(|found| found.name.text == tree)
            && self.is_library_tree(tree)
        {
            let parameters = found.parameters.iter().flat_map(|list| list.items);
            let blocks = parameters.filter(|parameter| parameter.ty.name.text == "tree");
            return blocks.map(|block| block.name.text).collect();
        }
        let blocks = self.module.trees.iter().filter_map(|block| block.name.split_once('.'));
        blocks.filter(|(owner, _)| *owner == tree).map(|(_, name)| name).collect()
    }

    /// Whether a block has one node for each parameter of the tree that it is passed to.
    pub fn is_positional(&self, file: usize, block: Block<'_>) -> bool {
        let mut is_positional = false;
        for body in self.files[file].trees().filter_map(|tree| tree.block) {
            body.walk(&mut |node, _| {
                if let NodeKind::Named(named) = node.kind
                    && named.modifier.is_none()
                    && named.block.is_some_and(|own| own.span == block.span)
                {
                    is_positional = self.blocks_of(named.name.text).len() > 1;
                }
            });
        }
        is_positional
    }

    pub fn callable(&self, name: &str) -> Option<(usize, &'a Callable<'a>)> {
        self.callables()
            .find(|(_, callable, _)| callable.name.text == name)
            .map(|(file, callable, _)| (file, callable))
    }

    pub(super) fn at(&self, file: usize, written: Written<'a>) -> Spot<'a> {
        Spot { file, text: self.texts[file], comments: self.files[file].comments, written }
    }

    pub fn spot(&self, item: usize) -> Result<Spot<'a>, Refusal> {
        self.find(item).ok_or_else(|| "there is no such node".into())
    }

    fn find(&self, index: usize) -> Option<Spot<'a>> {
        let item = self.outline.items.get(index)?;
        let Some(parent) = item.parent else {
            return self
                .callable(self.module.node_name(item.node))
                .map(|(file, tree)| self.at(file, Written::Tree(tree)));
        };
        let is_else = item.sort == Sort::Else;
        let span = self
            .module
            .spans
            .get(if is_else { self.outline.items[parent].node } else { item.node }.index())?;
        if self.module[item.node].op.declares_locals() && !is_else {
            return Some(
                self.at(span.file.index(), Written::Locals(Span::new(span.start, span.end))),
            );
        }

        let mut found = None;
        for body in self.files[span.file.index()].trees().filter_map(|tree| tree.block) {
            body.walk(&mut |node, &block| {
                found = found.or(
                    match (node.kind, node.heads().position(|head| head.start == span.start)) {
                        (_, None) => None,
                        (NodeKind::If { branches, .. }, Some(index)) if is_else || index > 0 => {
                            let index = index + usize::from(is_else);
                            node.blocks().nth(index).map(|&block| {
                                let whole =
                                    Span::new(branches[index - 1].block.span.end, block.span.end);
                                Written::Alternative { whole, branch: branches.get(index), block }
                            })
                        }
                        (NodeKind::Named(named), _) if is_else => {
                            named.block.zip(named.otherwise).map(|(cases, &Else { block, .. })| {
                                let whole = Span::new(cases.span.end, block.span.end);
                                Written::Alternative { whole, branch: None, block }
                            })
                        }
                        _ => Some(Written::Node(node, block)),
                    },
                );
            });
        }
        Some(self.at(span.file.index(), found?))
    }

    /// Where the children of a box are written. Those of `body()` are where that block was passed.
    pub fn block_of(&self, item: usize) -> Option<(Spot<'a>, Block<'a>)> {
        let found = self.outline.items.get(item)?;
        if !self.module.calls_block(found.node) || found.sort == Sort::Else {
            return self.block(self.find(item)?);
        }
        let (spot, _, block) = self.find(*found.children.last()?)?.node().ok()?;
        Some((spot, block))
    }

    /// Where a node's children are written, which for a call is in the tree that it calls.
    fn block(&self, spot: Spot<'a>) -> Option<(Spot<'a>, Block<'a>)> {
        match spot.written {
            Written::Node(&Node { kind: NodeKind::Named(named), .. }, _)
                if named.block.is_none() =>
            {
                let (file, tree) = self
                    .callable(named.name.text)
                    .filter(|(_, callee)| callee.keyword == Keyword::Tree)?;
                self.block(self.at(file, Written::Tree(tree)))
            }
            Written::Node(node, _) => Some((spot, *node.blocks().next()?)),
            Written::Tree(tree) => Some((spot, tree.block?)),
            Written::Alternative { block, .. } => Some((spot, block)),
            Written::Locals(_) => None,
        }
    }
}

impl<'a> Spot<'a> {
    /// What can be moved, wrapped, or have another put beside it.
    pub fn node(self) -> Result<(Self, &'a Node<'a>, Block<'a>), Refusal> {
        match self.written {
            Written::Node(node, block) => Ok((self, node, block)),
            Written::Tree(_) => Err("the tree itself stays where it is".into()),
            Written::Locals(_) => Err("locals stay at the top of their block".into()),
            Written::Alternative { .. } => Err("an `else` stays with its `if` or `match`".into()),
        }
    }

    pub fn has_block(self) -> bool {
        match self.written {
            Written::Node(node, _) => node.blocks().next().is_some(),
            Written::Tree(_) | Written::Alternative { .. } => true,
            Written::Locals(_) => false,
        }
    }

    pub fn head(self) -> Option<Span> {
        match self.written {
            Written::Node(node, _) => node.heads().next(),
            Written::Locals(span) => Some(span),
            Written::Alternative { branch, .. } => Some(branch?.head),
            Written::Tree(_) => None,
        }
    }

    /// The one or two words of what it calls, and the arguments that it passes.
    pub fn call(self) -> Option<(String, Option<&'a List<'a, Argument<'a>>>)> {
        match self.written {
            Written::Node(&Node { kind: NodeKind::Named(named), .. }, _) => {
                let words = named.modifier.iter().chain([&named.name]).map(|word| word.text);
                Some((words.collect::<Vec<_>>().join(" "), named.arguments.as_ref()))
            }
            Written::Node(&Node { kind: NodeKind::If { branches: [branch, ..], .. }, .. }, _)
            | Written::Alternative { branch: Some(branch), .. } => {
                Some(("if".into(), Some(&branch.arguments)))
            }
            _ => None,
        }
    }
}
