//! Guesses the declaration of an unknown leaf from a call of it.

use bt_grammar::ast::{Argument, ExprKind, Name, Operand};
use bt_vm::Limit;

use super::Checker;
use super::exprs::Reading;
use crate::diagnostic::Report;

impl<'a> Checker<'a, '_> {
    /// `chase(target: handle, speed: int)`, for `chase(target, speed: 4)`.
    pub(super) fn guess_head(&mut self, name: Name<'a>, arguments: &[Argument<'a>]) -> String {
        if self.report.is_full() {
            return name.text.into();
        }
        // What is wrong with the arguments can wait until the leaf is known.
        let report = std::mem::replace(self.report, Report::full());
        let (mut names, mut parameters) = (Vec::new(), Vec::new());
        for argument in arguments.iter().take(Limit::Parameters.most() as usize) {
            let (value, variable) = match argument.value {
                Operand::Ref(name) => (self.writable(name), Some(name)),
                Operand::Expr(expr) => {
                    let variable =
                        if let ExprKind::Name(name) = expr.kind { Some(name) } else { None };
                    (self.expr(expr, Reading::Once), variable)
                }
                Operand::Assign(_) => (None, None),
            };
            let by_ref = matches!(argument.value, Operand::Ref(_));
            let ty = value
                .and_then(|value| value.ty)
                .map(|ty| if by_ref { ty } else { ty.kind.plain() });
            let ty = ty.map_or("float".into(), |ty| self.module.type_name(ty));
            let mut name = argument.label.map_or_else(
                || variable.map_or("value".into(), |name| name.text.to_lowercase()),
                |label| label.text.into(),
            );
            if names.contains(&name) {
                name += &(names.len() + 1).to_string();
            }
            parameters.push(format!("{}{name}: {ty}", if by_ref { "ref " } else { "" }));
            names.push(name);
        }
        *self.report = report;
        format!("{}({})", name.text, parameters.join(", "))
    }
}
