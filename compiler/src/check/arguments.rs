//! Matches the arguments of a call to its parameters: by position, then by name.

use bt_grammar::ast::{self, Argument, List, Operand};
use bt_vm::internal::Span;

use super::Checker;
use crate::diagnostic::Draft;
use crate::suggest::did_you_mean;

/// What a call can be given.
pub(super) struct Takes<'t> {
    pub callee: &'t str,
    /// Each parameter's name, and whether it must be given.
    pub parameters: &'t [(&'t str, bool)],
    /// Where the callee is declared, or if it is built in, how it is used.
    pub origin: Result<Span, &'t str>,
}

impl<'a> Checker<'a, '_> {
    /// The argument, if any, for each parameter. `head` is the whole call.
    pub(super) fn match_arguments(
        &mut self,
        takes: &Takes<'_>,
        arguments: Option<&List<'a, Argument<'a>>>,
        head: ast::Span,
    ) -> Option<Vec<Option<&'a Argument<'a>>>> {
        if arguments.is_some_and(|list| list.is_broken) {
            return None;
        }
        let Takes { callee, parameters, origin } = *takes;
        let explained = |error: Draft| match origin {
            Ok(declaration) => error.related(declaration, "declared here"),
            Err(usage) => error.help(format!("it is used as `{usage}`")),
        };
        let names = || parameters.iter().map(|&(name, _)| name);
        let mut matched = vec![None; parameters.len()];
        let mut has_named = false;

        for (position, argument) in arguments.map_or(&[][..], |list| list.items).iter().enumerate()
        {
            let index = match (argument.label, argument.value) {
                (Some(label), _) => names().position(|name| name == label.text).or_else(|| {
                    let error = self
                        .error(label.span, format!("`{callee}` has no parameter `{}`", label.text));
                    let nearest = did_you_mean(label.text, names());
                    self.fail(if nearest.is_some() {
                        error.suggest(nearest)
                    } else {
                        explained(error)
                    })
                })?,
                (None, Operand::Assign(named))
                    if named.operator.is_none()
                        && names().any(|name| name == named.target.text)
                        && (self.symbol_of(named.target.text).is_none() || origin.is_ok()) =>
                {
                    let error = self.error(
                        named.target.span.to(named.sign),
                        "an argument is named with `:`, not `=`",
                    );
                    return self.fail(error.write(format!("{}:", named.target.text)));
                }
                (None, _) if has_named => {
                    let error = self
                        .error(argument.span, "an argument by position cannot follow one by name");
                    return self
                        .fail(error.help("name this one too, or move it before the named ones"));
                }
                (None, _) if position < parameters.len() => position,
                (None, _) => {
                    let takes = match parameters.len() {
                        0 => "no arguments".into(),
                        1 => "only one argument".into(),
                        count => format!("only {count} arguments"),
                    };
                    return self.fail(explained(
                        self.error(argument.span, format!("`{callee}` takes {takes}")),
                    ));
                }
            };
            has_named |= argument.label.is_some();
            if let Some(first) = matched[index].replace(argument) {
                let error =
                    self.error(argument.span, format!("`{}` is given twice", parameters[index].0));
                return self.fail(error.related(self.span(first.span), "first given here"));
            }
        }

        let missing = parameters
            .iter()
            .zip(&matched)
            .filter(|((_, is_required), given)| *is_required && given.is_none());
        let missing: Vec<&str> = missing.map(|((name, _), _)| *name).collect();
        if !missing.is_empty() {
            let message = format!("`{callee}` is missing its `{}`", missing.join("` and `"));
            return self.fail(explained(self.error(head, message)));
        }
        Some(matched)
    }

    /// An argument that must be an expression.
    pub(super) fn by_value(&mut self, argument: &Argument<'a>) -> Option<&'a ast::Expr<'a>> {
        match argument.value {
            Operand::Expr(expr) => Some(expr),
            Operand::Ref(name) => self
                .fail(self.error(argument.span, "this parameter is not a `ref`").write(name.text)),
            Operand::Assign(assignment) => {
                let error = self.error(assignment.sign, "an assignment is not a value");
                self.fail(if assignment.operator.is_none() {
                    error.label("to compare, use `==`").write("==")
                } else {
                    error
                })
            }
        }
    }
}
