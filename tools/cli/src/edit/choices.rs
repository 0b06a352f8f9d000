//! What would fit where a value of some type is wanted.

use bt_compiler::internal::{ABORT_MODES, COOLDOWN_STARTS};
use bt_grammar::ast::{Callable, DeclarationKind, Keyword};
use serde::Serialize;

use super::locate::Syntax;
use super::scope::{Local, spelled};

/// Something to fill in: an argument, or a part of a declaration.
#[derive(Serialize, Default)]
pub struct Field {
    pub name: String,
    /// As source spells a type, with `ref` before it if need be; or `event`, `step`, `word`, or
    /// `value` for any type.
    pub ty: String,
    pub is_required: bool,
    /// As it is written now, or empty.
    pub text: String,
    /// The variables that fit, and then other things that do.
    pub choices: Vec<String>,
}

/// A call of a leaf, with arguments that compile.
pub struct Call {
    text: String,
    /// The type that it has in an expression, if it can stand in one.
    result: Option<String>,
    can_be_step: bool,
    has_parameters: bool,
}

impl Syntax<'_> {
    pub(super) fn field(&self, name: &str, ty: &str, is_required: bool, scope: &[Local]) -> Field {
        let choices = match (name, ty) {
            ("abort", "word") => ABORT_MODES.map(|(word, _)| word.into()).into(),
            ("from", "word") => COOLDOWN_STARTS.map(|(word, _)| word.into()).into(),
            (_, "event") => self.module.events.iter().map(|event| event.to_string()).collect(),
            (_, "step") => self.calls_where(|call| call.can_be_step),
            _ if ty.starts_with("ref ") => self.variables_for(ty, scope),
            _ => {
                let calls =
                    self.calls_where(|it| it.result.as_ref().is_some_and(|it| fits(it, ty)));
                [self.variables_for(ty, scope), self.constants_for(ty), calls].concat()
            }
        };
        Field { name: name.into(), ty: ty.into(), is_required, text: String::new(), choices }
    }

    /// The variables, and then the locals, that can be passed for a type.
    pub(super) fn variables_for(&self, ty: &str, scope: &[Local]) -> Vec<String> {
        let variables = self.variables();
        let all = variables.iter().chain(scope);
        match ty.strip_prefix("ref ") {
            Some(exact) => (all.filter(|it| it.ty == exact && it.can_be_assigned))
                .map(|it| format!("ref {}", it.text))
                .collect(),
            None => all.filter(|it| fits(&it.ty, ty)).map(|it| it.text.clone()).collect(),
        }
    }

    /// Those of the blackboard, and the shared ones.
    pub(super) fn variables(&self) -> Vec<Local> {
        let variables = self.module.top_level_variables().map(|variable| Local {
            text: variable.name.to_string(),
            ty: self.module.type_name(variable.ty),
            can_be_assigned: true,
        });
        variables.collect()
    }

    /// The values of an enum, and the declared constants, that have a type.
    pub(super) fn constants_for(&self, ty: &str) -> Vec<String> {
        let plain = ty.trim_end_matches('?');
        let enums = self.module.enums.iter().filter(|declared| *declared.name == *plain);
        let values = enums.flat_map(|declared| &declared.values).map(|it| format!("{plain}.{it}"));
        let constants = self.declarations().filter_map(|(file, found)| match found.kind {
            DeclarationKind::Const { name, .. } if fits(&self.type_of(file, name)?, ty) => {
                Some(name.text.to_owned())
            }
            _ => None,
        });
        values.chain(constants).collect()
    }

    /// What a new node passes for a type, or else what the program lacks for that.
    pub(super) fn first_value(&self, ty: &str) -> Result<String, String> {
        let is_plain_test = |it: &Call| !it.has_parameters && it.result.as_deref() == Some("bool");
        let choices = match ty {
            "event" => self.module.events.iter().map(|event| event.to_string()).collect(),
            "step" => self.calls_where(|call| call.can_be_step),
            "bool" | "bool?" => {
                [self.variables_for(ty, &[]), self.calls_where(is_plain_test)].concat()
            }
            _ => Vec::new(),
        };
        choices.into_iter().next().map_or_else(|| self.plain_value(ty), Ok)
    }

    /// The same, but never a call.
    fn plain_value(&self, ty: &str) -> Result<String, String> {
        let literal = match ty.trim_end_matches('?') {
            "int" | "float" => return Ok("1".into()),
            "duration" => return Ok("1s".into()),
            "bool" => Ok("true"),
            "string" => Ok("\"\""),
            "vec3" => Ok("vec3(0, 0, 0)"),
            "handle" => Ok("none"),
            "event" => Err("an event".into()),
            "step" => Err("an action or a condition".into()),
            _ => Err(format!("a variable of type `{}`", ty.trim_start_matches("ref "))),
        };
        let mut choices = self.variables_for(ty, &[]).into_iter().chain(self.constants_for(ty));
        choices.next().map_or(literal.map(String::from), Ok)
    }

    /// Those without parameters come first.
    fn calls_where(&self, is_wanted: impl Fn(&Call) -> bool) -> Vec<String> {
        let calls = self.calls.get_or_init(|| {
            let mut calls = Vec::from_iter(self.callables().filter_map(|(_, it, _)| self.call(it)));
            calls.sort_by_key(|call| call.has_parameters);
            calls
        });
        calls.iter().filter(|call| is_wanted(call)).map(|call| call.text.clone()).collect()
    }

    fn call(&self, callable: &Callable<'_>) -> Option<Call> {
        let parameters = callable.parameters.map_or(&[][..], |list| list.items);
        let (mut arguments, mut is_named) = (Vec::new(), false);
        for parameter in parameters {
            // After one that is left to its default, arguments cannot go by position.
            is_named |= parameter.default.is_some();
            if parameter.default.is_none() {
                let by_ref = if parameter.by_ref { "ref " } else { "" };
                let value = self.plain_value(&format!("{by_ref}{}", spelled(parameter.ty))).ok()?;
                let label = if is_named { format!("{}: ", parameter.name.text) } else { "".into() };
                arguments.push(label + &value);
            }
        }
        let (result, can_be_step) = match callable.keyword {
            Keyword::Action => (None, true),
            Keyword::Condition => (Some("bool".into()), callable.value.is_none()),
            Keyword::Query => (callable.result.map(spelled), false),
            Keyword::Slot | Keyword::Tree => return None,
        };
        Some(Call {
            text: format!("{}({})", callable.name.text, arguments.join(", ")),
            result: result.filter(|_| parameters.iter().all(|parameter| !parameter.by_ref)),
            can_be_step,
            has_parameters: !parameters.is_empty(),
        })
    }
}

/// The words that stand for values of a type.
pub fn literals(ty: &str) -> Vec<String> {
    let words: &[&str] = match ty {
        "bool" => &["true", "false"],
        "bool?" => &["true", "false", "none"],
        _ if ty.ends_with('?') && !ty.starts_with("ref ") => &["none"],
        _ => &[],
    };
    words.iter().map(|&word| word.into()).collect()
}

/// Whether a value of one type is accepted where another is wanted.
pub fn fits(own: &str, wanted: &str) -> bool {
    let plain = wanted.trim_end_matches('?');
    own == wanted
        || own.trim_end_matches('?') == plain && own != "bool?"
        || (own, plain) == ("int", "float")
}
