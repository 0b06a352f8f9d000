//! Checks what leaves and trees take and give.

use std::collections::HashMap;

use bt_grammar::ast::{self, Callable, Keyword};
use bt_vm::Limit;
use bt_vm::internal::{self as code, LeafId, Role, Scratch};

use super::blocks::variables;
use super::{Checker, Parameter, Signature};

impl<'a> Checker<'a, '_> {
    pub(super) fn leaf_signature(&mut self, id: LeafId, callable: &Callable<'a>) {
        let mut signature = self.signature(callable);
        let (name, keyword) = (callable.name, callable.keyword);
        let written = callable.parameters.map_or(&[][..], |list| list.items);
        if callable.parameters.is_none() {
            self.report(
                self.error(name.span, format!("`{}` needs its `( )`", name.text))
                    .write(format!("{}()", name.text)),
            );
            signature.parameters = None;
        }
        if keyword == Keyword::Query {
            match self.query_result(callable, written) {
                Some(result) => self.module.leaves[id.index()].role = Role::Query(result),
                None => signature.parameters = None,
            }
        }
        let scratch =
            callable.block.map(|block| self.scratch(callable, &block)).unwrap_or_default();
        self.slots += usize::from(keyword == Keyword::Slot);
        let slots = if keyword == Keyword::Slot { self.slots } else { 0 };
        for (limit, amount) in
            [(Limit::Parameters, written.len() + scratch.len()), (Limit::Slots, slots)]
        {
            if let Err(over) = self.limits.check(limit, amount as u64) {
                self.report(self.error(name.span, format!("`{}` is {over}", name.text)));
            }
        }

        let parameters = signature.parameters.iter().flatten();
        let parameters = parameters.map(|&Parameter { name, ty, by_ref, .. }| code::Parameter {
            name: name.text.into(),
            ty,
            by_ref,
        });
        let leaf = &mut self.module.leaves[id.index()];
        (leaf.parameters, leaf.scratch) = (parameters.collect(), scratch);
        self.leaves.push(signature);
    }

    fn query_result(
        &mut self,
        query: &Callable<'a>,
        parameters: &[ast::Parameter<'a>],
    ) -> Option<code::Type> {
        if let Some(parameter) = parameters.iter().find(|parameter| parameter.by_ref) {
            let help = "it is part of an expression, and so has no effects; a `condition` can take a `ref`";
            return self
                .fail(self.error(parameter.name.span, "a query cannot take a `ref`").help(help));
        }
        let Some(result) = query.result else {
            let help = "add it after the parameters, as in `-> float`; to answer yes or no, declare a `condition`";
            return self.fail(
                self.error(query.name.span, format!("`{}` needs a result type", query.name.text))
                    .help(help),
            );
        };
        self.resolve_type(result)
    }

    fn scratch(&mut self, callable: &Callable<'a>, block: &ast::Block<'a>) -> Vec<Scratch> {
        let stray = block
            .nodes
            .iter()
            .find(|node| !matches!(node.kind, ast::NodeKind::Var(_) | ast::NodeKind::Error));
        if let Some(node) = stray {
            let help = "its code is the host's; for behavior written here, declare a `tree`";
            let error =
                self.error(node.span, format!("`{}` cannot have nodes", callable.name.text));
            self.report(
                error
                    .related(
                        self.span(callable.name.span),
                        format!("declared with `{}`", callable.keyword.text()),
                    )
                    .help(help),
            );
        } else if callable.keyword != Keyword::Action {
            self.report(self.error(block.span, "only an action has scratch state"));
        }
        let parameters =
            callable.parameters.iter().flat_map(|list| list.items).map(|parameter| parameter.name);
        let taken: HashMap<&str, ast::Span> =
            parameters.map(|name| (name.text, name.span)).collect();
        self.check_distinct(variables(block.nodes).map(|variable| variable.name));
        let scratch = variables(block.nodes).filter_map(|variable| {
            if let Some(&first) = taken.get(variable.name.text) {
                self.declared_twice(variable.name, self.span(first));
            }
            let (ty, initial) =
                self.constant_variable(variable, "the initial value of a scratch variable")?;
            Some(Scratch { name: variable.name.text.into(), ty, initial })
        });
        scratch.collect()
    }

    pub(super) fn signature(&mut self, callable: &Callable<'a>) -> Signature<'a> {
        if let (Some(result), false) = (callable.result, callable.keyword == Keyword::Query) {
            let error = self.error(result.span, "only a query has a result type");
            self.report(
                error.help(
                    "declare it with `query`, or hand the value back through a `ref` parameter",
                ),
            );
        }
        let written = callable.parameters.map_or(&[][..], |list| list.items);
        self.check_distinct(written.iter().map(|parameter| parameter.name));
        let parameters: Vec<Option<Parameter<'a>>> =
            written.iter().map(|parameter| self.parameter(parameter)).collect();
        let is_broken = callable.parameters.is_some_and(|list| list.is_broken);
        let parameters = parameters.into_iter().collect::<Option<_>>().filter(|_| !is_broken);
        Signature { parameters, name: callable.name, file: self.file }
    }

    fn parameter(&mut self, written: &ast::Parameter<'a>) -> Option<Parameter<'a>> {
        let ty = self.resolve_type(written.ty)?;
        let default = match written.default {
            Some(default) if written.by_ref => {
                return self
                    .fail(self.error(default.span, "a `ref` parameter cannot have a default"));
            }
            Some(default) => Some(self.constant(default, ty, "a default")?.0),
            None => None,
        };
        Some(Parameter { name: written.name, ty, by_ref: written.by_ref, default })
    }
}
