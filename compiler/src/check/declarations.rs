//! Checks the top level, in an order that lets each declaration name any other.

use std::collections::hash_map::Entry;

use bt_grammar::ast::{self, Callable, DeclarationKind, Keyword, Name};
use bt_vm::internal::{
    self as code, EnumId, EnumType, EventId, FileId, Home, Kind, Leaf, LeafId, NodeId, NodeOp, Raw,
    Role, Tree, TreeId, VariableId,
};

use super::blocks::variables;
use super::exprs::Reading;
use super::names::{Binding, Item};
use super::{Checked, Checker, Template};
use crate::load::Parsed;
use crate::order::{describe_cycle, order};
use crate::source::MAIN_FILE;
use crate::symbols::Sort;

/// The declarations by sort, each with its file.
#[derive(Default)]
struct Declared<'a> {
    constants: Vec<(FileId, Name<'a>, &'a ast::Expr<'a>)>,
    variables: Vec<(FileId, ast::Variable<'a>)>,
    leaves: Vec<(FileId, Callable<'a>)>,
    trees: Vec<(FileId, Callable<'a>)>,
}

impl<'a> Checker<'a, '_> {
    pub(super) fn program(mut self, files: &[Parsed<'a>]) -> Checked {
        let mut declared = Declared::default();
        for parsed in files {
            self.file = parsed.id;
            for declaration in parsed.file.declarations {
                let docs = parsed.file.docs(&self.sources[parsed.id].text, declaration.span.start);
                self.declare(declaration, docs, &mut declared);
            }
        }
        self.check_constants(&declared.constants);
        for (index, (file, variable)) in declared.variables.iter().enumerate() {
            self.file = *file;
            self.blackboard_variable(VariableId::new(index), variable);
        }
        for (index, (file, callable)) in declared.leaves.iter().enumerate() {
            self.file = *file;
            self.leaf_signature(LeafId::new(index), callable);
        }
        for (file, callable) in &declared.trees {
            self.file = *file;
            let signature = self.signature(callable);
            self.trees.push(signature);
        }

        let templates = declared.trees.iter().enumerate().map(|(index, (file, callable))| {
            self.file = *file;
            self.template(TreeId::new(index), callable)
        });
        let templates: Vec<Template> = templates.collect();
        let startable =
            || (0..templates.len()).filter(|&tree| templates[tree].parameters.is_empty());
        let main = startable().find(|&tree| self.trees[tree].name.text == "main");
        self.module.default_tree = main
            .or_else(|| startable().find(|&tree| self.trees[tree].file == MAIN_FILE))
            .map(TreeId::new);

        let order = self.order_trees(&templates);
        Checked {
            module: self.module,
            blackboard: declared.variables.len(),
            templates,
            order,
            symbols: self.symbols,
            misplaced_nones: self.misplaced_nones,
        }
    }

    /// Gives a declaration its name and its place in the module, to be filled in later.
    fn declare(
        &mut self,
        declaration: &ast::Declaration<'a>,
        docs: String,
        declared: &mut Declared<'a>,
    ) {
        let file = self.file;
        let (name, sort, item) = match declaration.kind {
            DeclarationKind::Import { .. } | DeclarationKind::Error => return,
            DeclarationKind::Const { name, value } => {
                declared.constants.push((file, name, value));
                (name, Sort::Constant, Item::Const(declared.constants.len() - 1))
            }
            DeclarationKind::Enum { name, values } => {
                (name, Sort::Enum, Item::Enum(self.declare_enum(name, values)))
            }
            DeclarationKind::Var(variable) => {
                declared.variables.push((file, variable));
                (
                    variable.name,
                    Sort::Variable,
                    Item::Variable(self.add_variable(
                        variable.name,
                        None,
                        Home::Blackboard(Raw::ZERO),
                    )),
                )
            }
            DeclarationKind::Event(name) => {
                self.module.events.push(name.text.into());
                (name, Sort::Event, Item::Event(EventId::new(self.module.events.len() - 1)))
            }
            DeclarationKind::Callable(callable @ Callable { keyword: Keyword::Tree, name, .. }) => {
                declared.trees.push((file, callable));
                self.module.trees.push(Tree { name: name.text.into(), start: None });
                (
                    name,
                    Sort::Callable(Keyword::Tree),
                    Item::Tree(TreeId::new(declared.trees.len() - 1)),
                )
            }
            DeclarationKind::Callable(callable @ Callable { keyword, name, .. }) => {
                let role = match keyword {
                    Keyword::Condition => Role::Condition,
                    Keyword::Query => Role::Query(Kind::Bool.plain()),
                    Keyword::Slot => Role::Slot,
                    Keyword::Action | Keyword::Tree => Role::Action,
                };
                declared.leaves.push((file, callable));
                self.module.leaves.push(Leaf {
                    name: name.text.into(),
                    role,
                    parameters: Vec::new(),
                    scratch: Vec::new(),
                });
                (name, Sort::Callable(keyword), Item::Leaf(LeafId::new(declared.leaves.len() - 1)))
            }
        };
        let symbol = self.add_symbol(name, sort, None);
        (self.symbols[symbol].docs, self.symbols[symbol].whole) =
            (docs, self.span(declaration.span));
        self.declare_members(declaration.kind, symbol);
        match self.items.entry(name.text) {
            Entry::Vacant(entry) => _ = entry.insert(Binding { meaning: item, symbol }),
            Entry::Occupied(first) => {
                let first = self.symbols[first.get().symbol].span;
                self.declared_twice(name, first);
            }
        }
    }

    fn declare_members(&mut self, kind: DeclarationKind<'a>, owner: usize) {
        match kind {
            DeclarationKind::Enum { values, .. } => {
                values
                    .items
                    .iter()
                    .for_each(|&value| _ = self.add_symbol(value, Sort::EnumValue, Some(owner)));
            }
            DeclarationKind::Callable(Callable { keyword, name, parameters, block, .. }) => {
                let is_tree = keyword == Keyword::Tree;
                let sort = if is_tree { Sort::TreeParameter } else { Sort::LeafParameter };
                for parameter in parameters.iter().flat_map(|list| list.items) {
                    let symbol = self.add_symbol(parameter.name, sort, Some(owner));
                    self.symbols[symbol].whole = self.span(parameter.span);
                }
                if is_tree {
                    self.symbols[owner].whole.end =
                        parameters.map_or(name.span, |list| list.span).end;
                    self.tree_symbols.push(owner);
                    return;
                }
                for variable in block.iter().flat_map(|block| variables(block.nodes)) {
                    self.add_symbol(variable.name, Sort::Scratch, Some(owner));
                }
            }
            _ => {}
        }
    }

    fn declare_enum(&mut self, name: Name<'a>, values: ast::List<'a, Name<'a>>) -> EnumId {
        self.check_distinct(values.items.iter().copied());
        let mut names: Vec<_> = values.items.iter().map(|value| value.text.into()).collect();
        if names.is_empty() {
            if !values.is_broken {
                self.report(
                    self.error(values.span, format!("`{}` needs at least one value", name.text)),
                );
            }
            self.doubtful.insert(name.text);
            names.push("value".into());
        }
        self.module.enums.push(EnumType { name: name.text.into(), values: names });
        EnumId::new(self.module.enums.len() - 1)
    }

    fn check_constants(&mut self, constants: &[(FileId, Name<'a>, &'a ast::Expr<'a>)]) {
        let uses = constants.iter().map(|(_, _, value)| {
            let mut uses = Vec::new();
            value.names(&mut |name| {
                if let Some(Binding { meaning: Item::Const(index), .. }) = self.items.get(name.text)
                {
                    uses.push(*index);
                }
            });
            uses
        });
        let order = order(&uses.collect::<Vec<_>>());
        for cycle in &order.cycles {
            let (file, name, _) = constants[cycle[0]];
            self.file = file;
            let cycle = describe_cycle(cycle, |index| constants[index].1.text);
            self.report(
                self.error(name.span, format!("`{}` is defined by itself: {cycle}", name.text)),
            );
        }
        self.constants = vec![None; constants.len()];
        for index in order.items {
            self.file = constants[index].0;
            self.constants[index] =
                self.expr(constants[index].2, Reading::Constant("the value of a `const`"));
            let ty = self.constants[index].and_then(|value| value.ty);
            self.symbols[self.items[constants[index].1.text].symbol].ty =
                ty.map(|ty| self.module.type_name(ty));
        }
    }

    fn blackboard_variable(&mut self, id: VariableId, written: &ast::Variable<'a>) {
        if let Some((ty, initial)) =
            self.constant_variable(written, "the initial value of a blackboard variable")
        {
            let variable = &mut self.module.variables[id.index()];
            (variable.ty, variable.home) = (ty, Home::Blackboard(initial));
            self.broken_variables.remove(&id);
            self.note_type(self.items[written.name.text].symbol, id);
        }
    }

    pub(super) fn constant_variable(
        &mut self,
        written: &ast::Variable<'a>,
        what: &'static str,
    ) -> Option<(code::Type, Raw)> {
        let (ty, initial) = self.initial_value(written, Reading::Constant(what))?;
        let initial =
            initial.zip(written.value).and_then(|(id, value)| self.value_of(id, ty, value));
        Some((ty, initial.unwrap_or(ty.default_value())))
    }

    fn template(&mut self, tree: TreeId, callable: &Callable<'a>) -> Template {
        let first_expr = self.module.exprs.len();
        let written = callable.parameters.map_or(&[][..], |list| list.items);
        let parameters = written.iter().enumerate().map(|(index, parameter)| {
            let ty =
                self.trees[tree.index()].parameters.as_ref().map(|parameters| parameters[index].ty);
            let variable = self.add_variable(parameter.name, ty, Home::Scope(NodeId(0)));
            if !parameter.by_ref {
                self.read_only.insert(variable);
            }
            let symbol = self.symbols[self.tree_symbols[tree.index()]].members[index];
            self.bind_local(parameter.name, symbol, variable);
            variable
        });
        let parameters = parameters.collect();

        let root = self.open(NodeOp::Tree(tree), &[], callable.name.span);
        match &callable.block {
            Some(block) => self.body(block),
            None => {
                let error = self
                    .error(callable.name.span, format!("`{}` needs a block", callable.name.text));
                self.report(error.help("write its nodes in `{ }`; for code that the host provides, declare an `action`"));
            }
        }
        self.close(root);
        written.iter().for_each(|parameter| self.unbind_local(parameter.name));
        Template { root, parameters, exprs: first_expr..self.module.exprs.len() }
    }
}
