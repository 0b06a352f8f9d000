//! The names that a node can see besides the declarations: parameters, locals and event data.

use bt_grammar::ast::{Block, Callable, Name, Node, NodeKind, Span, Type};

use super::arguments::given;
use super::locate::{Spot, Syntax, Written};
use crate::scenario::event_fields;

pub struct Local {
    /// As an expression has it, such as `count` or `noise.at`.
    pub text: String,
    /// As source spells it. That of a block is `tree`.
    pub ty: String,
    pub can_be_assigned: bool,
}

impl<'a> Syntax<'a> {
    /// The declaration of the tree that an offset is in.
    pub(super) fn tree_at(&self, file: usize, offset: u32) -> Option<&'a Callable<'a>> {
        self.files[file].trees().find(|tree| tree.block.is_some_and(|it| holds(it.span, offset)))
    }

    /// The outermost come first.
    pub(super) fn scope(&self, spot: Spot<'_>) -> Vec<Local> {
        let Some(Span { start, .. }) = spot.head() else { return Vec::new() };
        let Some(tree) = self.tree_at(spot.file, start) else { return Vec::new() };
        let parameters = tree.parameters.iter().flat_map(|list| list.items);
        let mut scope = Vec::from_iter(parameters.map(|parameter| Local {
            text: parameter.name.text.into(),
            ty: spelled(parameter.ty),
            can_be_assigned: parameter.by_ref,
        }));
        let mut block = tree.block;
        while let Some(Block { nodes, .. }) = block {
            let before = nodes.iter().take_while(|node| node.span.end <= start);
            scope.extend(before.filter_map(|node| self.local(spot.file, node)));
            let around = nodes.iter().find(|node| holds(node.span, start));
            block = around.and_then(|it| it.blocks().find(|it| holds(it.span, start)).copied());
            if let Some(event) = around.filter(|_| block.is_some()).and_then(|it| heard(spot, it)) {
                let fields = event_fields(self.module, event).unwrap_or_default().iter();
                scope.extend(fields.map(|field| Local {
                    text: format!("{event}.{}", field.name),
                    ty: self.module.type_name(field.ty),
                    can_be_assigned: false,
                }));
            }
        }
        scope
    }

    fn local(&self, file: usize, node: &Node<'_>) -> Option<Local> {
        let NodeKind::Var(variable) = node.kind else { return None };
        let ty = variable.ty.map(spelled).or_else(|| self.type_of(file, variable.name))?;
        Some(Local { text: variable.name.text.into(), ty, can_be_assigned: true })
    }

    /// That of a constant or a variable, by the name in its declaration.
    pub(super) fn type_of(&self, file: usize, name: Name<'_>) -> Option<String> {
        let is_it =
            |at: bt_vm::internal::Span| (at.file.index(), at.start) == (file, name.span.start);
        self.symbols.iter().find(|symbol| is_it(symbol.span))?.ty.clone()
    }

    /// The name and the text of each local that a box declares.
    pub(super) fn locals(&self, spot: Spot<'a>) -> Vec<(Name<'a>, Span)> {
        let (Written::Locals(span), mut locals) = (spot.written, Vec::new()) else {
            return Vec::new();
        };
        if let Some(body) = self.tree_at(spot.file, span.start).and_then(|tree| tree.block) {
            body.walk(&mut |node, _| match node.kind {
                NodeKind::Var(variable) if holds(span, node.span.start) => {
                    locals.push((variable.name, node.span))
                }
                _ => {}
            });
        }
        locals
    }

    /// The name of the program's own that a node calls, assigns or declares.
    pub(super) fn name_at(&self, spot: Spot<'a>) -> Option<Name<'a>> {
        match spot.written {
            Written::Tree(tree) => Some(tree.name),
            Written::Node(&Node { kind: NodeKind::Assign(assignment), .. }, _) => {
                Some(assignment.target)
            }
            Written::Node(&Node { kind: NodeKind::Named(named), .. }, _) => {
                let is_it = |at: &bt_vm::internal::Span| {
                    (at.file.index(), at.start) == (spot.file, named.name.span.start)
                };
                let symbol = self.symbols.iter().find(|symbol| symbol.uses.iter().any(is_it))?;
                Some(named.name).filter(|_| Some(symbol.span.file.index()) != self.library)
            }
            Written::Locals(_) => self.locals(spot).first().map(|(name, _)| *name),
            Written::Node(..) | Written::Alternative { .. } => None,
        }
    }
}

/// The event of an `on`.
pub fn heard<'a>(spot: Spot<'a>, node: &Node<'_>) -> Option<&'a str> {
    match node.kind {
        NodeKind::Named(named) if named.name.text == "on" => {
            given(named.arguments?.items, 0, "event").map(|(_, it)| &spot.text[it.span.range()])
        }
        _ => None,
    }
}

pub fn spelled(ty: Type<'_>) -> String {
    format!("{}{}", ty.name.text, if ty.optional { "?" } else { "" })
}

fn holds(span: Span, offset: u32) -> bool {
    (span.start..span.end).contains(&offset)
}
