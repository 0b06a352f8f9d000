//! Expands tree calls for the walker. In the result only a `Block` has locals, and it and every
//! decorator have one child.

use std::collections::HashMap;

use crate::declarations::TREE_PARAMETERS;
use crate::model::{Expr, Kind, Local, Model, Node, Step};
use crate::values::Base;

/// Copies one call of a tree, with its parameters replaced and its locals named apart.
pub struct Expansion<'a> {
    model: &'a Model,
    names: HashMap<String, Expr>,
    calls: &'a mut u32,
    call: u32,
}

impl Expansion<'_> {
    pub fn of(model: &Model) -> Node {
        Expansion { model, names: HashMap::new(), calls: &mut 0, call: 0 }.node(&model.trees[0])
    }

    fn node(&mut self, node: &Node) -> Node {
        let node_of = |kind, locals, children| Node { kind, locals, children };
        let mut kind = node.kind.clone();
        self.rename(&mut kind);
        if let Kind::Do(Step::Call { name, arguments }) = &kind
            && let Some(tree) = name.strip_prefix("tree_")
        {
            let meanings = TREE_PARAMETERS.iter().zip(arguments).map(|(parameter, argument)| {
                let meaning = match argument.clone() {
                    Expr::Ref(variable) => Expr::Name(variable),
                    // An `int` argument must not make `x / 2` a division of ints.
                    value if parameter.ty.base == Base::Float => Expr::Apply("float", vec![value]),
                    value => value,
                };
                (parameter.name.into(), meaning)
            });
            let names = meanings.collect();
            *self.calls += 1;
            let mut inner =
                Expansion { model: self.model, names, call: *self.calls, calls: self.calls };
            return inner.node(&self.model.trees[tree.parse::<usize>().unwrap()]);
        }

        let mut locals = node.locals.clone();
        for Local { name, value, .. } in &mut locals {
            value.iter_mut().for_each(|value| self.expr(value));
            self.names.insert(name.clone(), Expr::Name(format!("{name}#{}", self.call)));
            self.variable(name);
        }
        let children: Vec<Node> = node.children.iter().map(|child| self.node(child)).collect();
        match kind {
            _ if children.is_empty() || matches!(kind, Kind::If(_)) => {
                node_of(kind, Vec::new(), children)
            }
            Kind::Composite(_) | Kind::Utility(_) | Kind::Parallel(_) => {
                node_of(Kind::Block, locals, vec![node_of(kind, Vec::new(), children)])
            }
            _ => {
                let body = node_of(
                    Kind::Block,
                    locals,
                    vec![node_of(Kind::Composite("sequence"), Vec::new(), children)],
                );
                node_of(kind, Vec::new(), vec![body])
            }
        }
    }

    fn rename(&self, kind: &mut Kind) {
        match kind {
            Kind::Check(expr) | Kind::Wait(expr) | Kind::WaitUntil(expr) | Kind::If(expr) => {
                self.expr(expr)
            }
            Kind::Weight(expr)
            | Kind::Score(expr)
            | Kind::When(expr, _)
            | Kind::Loop(_, Some(expr)) => self.expr(expr),
            Kind::Timeout(expr)
            | Kind::Cooldown { length: expr, .. }
            | Kind::Limit(expr)
            | Kind::Service(expr, _) => self.expr(expr),
            Kind::Log(values) => values.iter_mut().for_each(|value| self.expr(value)),
            _ => {}
        }
        if let Kind::Cooldown { timer: Some(timer), .. } = kind {
            self.variable(timer);
        }
        if let Kind::Do(step) | Kind::Service(_, step) | Kind::Finally(step) = kind {
            match step {
                Step::Assign(name, value) => {
                    self.variable(name);
                    self.expr(value);
                }
                Step::Call { arguments, .. } => {
                    arguments.iter_mut().for_each(|argument| self.expr(argument))
                }
            }
        }
    }

    fn expr(&self, expr: &mut Expr) {
        match expr {
            Expr::Name(name) if let Some(meaning) = self.names.get(name) => *expr = meaning.clone(),
            Expr::Ref(name) => self.variable(name),
            Expr::Apply(_, operands) => operands.iter_mut().for_each(|operand| self.expr(operand)),
            _ => {}
        }
    }

    fn variable(&self, name: &mut String) {
        if let Some(Expr::Name(meaning)) = self.names.get(name) {
            name.clone_from(meaning);
        }
    }
}
