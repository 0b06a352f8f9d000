//! What a node takes, and changing one argument.

use bt_compiler::internal::{NODES, parameter_type};
use bt_grammar::ast::{Argument, Assignment, ExprKind, List, Node, NodeKind, Span};

use super::choices::{Field, fits, literals};
use super::locate::{Spot, Syntax, Written};
use super::scope::{Local, spelled};
use super::splice::Splice;
use super::{Refusal, palette};
use crate::scenario::event_fields;

/// A node's own arguments, or those of a call inside them, as in `when(sees(enemy))`.
struct Arguments<'a> {
    callee: String,
    /// What the names of its fields begin with, such as `sees.`. The node's own have nothing.
    prefix: String,
    list: Option<&'a List<'a, Argument<'a>>>,
    fields: Vec<Field>,
}

impl<'a> Syntax<'a> {
    /// All that can be filled in for a node, each with its text.
    pub(super) fn fields(&self, spot: Spot<'a>) -> Vec<Field> {
        let mut all = assignment(spot).map_or(Vec::new(), |it| self.assignment_fields(spot, it));
        all.extend(self.local_fields(spot).into_iter().map(|(field, _)| field));
        for Arguments { prefix, list, fields, .. } in self.argument_lists(spot) {
            for (position, field) in fields.into_iter().enumerate() {
                let given = given(list.map_or(&[], |list| list.items), position, &field.name);
                let text = given.map_or("", |(_, argument)| &spot.text[argument.span.range()]);
                all.push(Field {
                    name: format!("{prefix}{}", field.name),
                    text: text.into(),
                    ..field
                });
            }
        }
        all
    }

    /// Several locals share a box, whose text may not fit on one line. So each has a field.
    fn local_fields(&self, spot: Spot<'a>) -> Vec<(Field, Span)> {
        let locals = Some(self.locals(spot)).filter(|all| all.len() > 1).unwrap_or_default();
        let fields = locals.into_iter().zip(1..).map(|((_, span), number)| {
            let (name, text) = (format!("local {number}"), spot.text[span.range()].into());
            (Field { name, text, ..Field::default() }, span)
        });
        fields.collect()
    }

    fn argument_lists(&self, spot: Spot<'a>) -> Vec<Arguments<'a>> {
        let (scope, mut lists) = (self.scope(spot), Vec::new());
        let mut expressions = Vec::from_iter(assignment(spot).map(|it| it.value));
        if let Some((callee, list)) = spot.call() {
            expressions.extend(list.iter().flat_map(|list| list.items).filter_map(Argument::expr));
            let fields = self.own_fields(spot, &callee, &scope);
            lists.push(Arguments { callee, prefix: String::new(), list, fields });
        }
        for expression in expressions {
            expression.walk(&mut |inner| {
                if let ExprKind::Call(name, list) = inner.kind
                    && let Some(fields) = self.declared_fields(name.text, &scope)
                {
                    let earlier =
                        lists.iter().filter(|it| it.callee == name.text && !it.prefix.is_empty());
                    let prefix = match earlier.count() {
                        0 => format!("{}.", name.text),
                        count => format!("{} {}.", name.text, count + 1),
                    };
                    lists.push(Arguments {
                        callee: name.text.into(),
                        prefix,
                        list: Some(list),
                        fields,
                    });
                }
            });
        }
        lists
    }

    /// A declaration hides a built-in node with a block only if it takes one too.
    fn own_fields(&self, spot: Spot<'_>, name: &str, scope: &[Local]) -> Vec<Field> {
        let is_built_in = name == "if" || NODES.iter().any(|node| node.name == name);
        match self.declared_fields(name, scope) {
            Some(fields) if !spot.has_block() || !self.blocks_of(name).is_empty() => fields,
            _ if name == "case" => self.case_fields(spot),
            _ if name == "raise" => {
                let mut fields = self.built_in_fields(name, scope);
                fields.extend(self.data_fields(event_of(spot), scope));
                fields
            }
            _ if name == "on" => {
                let (mut fields, event) = (self.built_in_fields(name, scope), event_of(spot));
                let flags = self.data_fields(event, &[]).into_iter().filter(|it| it.ty == "bool");
                if let Some(condition) = fields.iter_mut().find(|field| field.name == "where") {
                    condition.choices.extend(flags.map(|flag| format!("{event}.{}", flag.name)));
                }
                fields
            }
            _ if is_built_in => self.built_in_fields(name, scope),
            _ => Vec::new(),
        }
    }

    /// Blocks are children, and have no field.
    pub(super) fn declared_fields(&self, name: &str, scope: &[Local]) -> Option<Vec<Field>> {
        let (written, blocks) = (self.callable(name)?.1.parameters, self.blocks_of(name));
        let parameters = written.iter().flat_map(|list| list.items);
        let parameters = parameters.filter(|parameter| !blocks.contains(&parameter.name.text));
        let fields = parameters.map(|parameter| {
            let ty =
                format!("{}{}", if parameter.by_ref { "ref " } else { "" }, spelled(parameter.ty));
            self.value_field(parameter.name.text, &ty, parameter.default.is_none(), scope)
        });
        Some(fields.collect())
    }

    /// A field in which `true` or `none` makes sense too, as it does not in a `when`.
    fn value_field(&self, name: &str, ty: &str, is_required: bool, scope: &[Local]) -> Field {
        let mut field = self.field(name, ty, is_required, scope);
        field.choices.extend(literals(ty));
        field
    }

    pub(super) fn built_in_fields(&self, name: &str, scope: &[Local]) -> Vec<Field> {
        let parameters = NODES
            .iter()
            .find(|node| node.name == name)
            .map_or(&[("condition", true)][..], |node| node.parameters);
        let fields = parameters.iter().map(|&(name, is_required)| {
            let mut field = self.field(name, parameter_type(name), is_required, scope);
            match name {
                "force" | "wait" | "within" | "success" | "hysteresis" => {
                    field.choices = [literals(&field.ty), self.constants_for(&field.ty)].concat()
                }
                // It may not name a local, call the host, or read the group.
                "where" => {
                    field.choices = self.variables_for(&field.ty, &[]);
                    let shared = || self.module.shared().map(|(_, shared, _)| &*shared.name);
                    field.choices.retain(|choice| shared().all(|name| name != choice));
                }
                "subject" => {
                    let variables = self.variables();
                    let values = variables.iter().chain(scope).filter(|it| it.ty != "tree");
                    field.choices = values.map(|value| value.text.clone()).collect();
                    field.ty = "value".into();
                }
                _ => {}
            }
            field
        });
        fields.collect()
    }

    /// What a `raise` passes after its event.
    pub(super) fn data_fields(&self, event: &str, scope: &[Local]) -> Vec<Field> {
        let fields = event_fields(self.module, event).unwrap_or_default().iter();
        let fields = fields.map(|field| {
            let ty = self.module.type_name(field.ty);
            self.value_field(&field.name, &ty, field.default.is_none(), scope)
        });
        fields.collect()
    }

    /// One for each value that the `case` has.
    fn case_fields(&self, spot: Spot<'_>) -> Vec<Field> {
        let owner = spot.node().ok().and_then(|(_, _, block)| self.match_of(spot.file, block));
        let Some(owner) = owner else { return Vec::new() };
        let count = spot.call().and_then(|(_, list)| list).map_or(0, |list| list.items.len());
        let fields = (1..=count).map(|number| Field {
            name: if number == 1 { "value".into() } else { format!("value {number}") },
            ty: self.module.type_name(self.subject_type(owner)),
            is_required: true,
            text: String::new(),
            choices: self.free_values(owner),
        });
        fields.collect()
    }

    fn assignment_fields(&self, spot: Spot<'_>, assignment: &Assignment<'_>) -> Vec<Field> {
        let (targets, target) = (self.assignable(spot), assignment.target.text);
        let ty = targets.iter().rfind(|it| it.text == target).map_or("value", |it| &it.ty);
        let value = self.value_field("value", ty, true, &self.scope(spot));
        let variable = Field {
            name: "variable".into(),
            ty: "word".into(),
            is_required: true,
            text: target.into(),
            choices: targets.iter().map(|it| it.text.clone()).collect(),
        };
        vec![variable, Field { text: spot.text[assignment.value.span.range()].into(), ..value }]
    }

    fn assignable(&self, spot: Spot<'_>) -> Vec<Local> {
        let all = self.variables().into_iter().chain(self.scope(spot));
        all.filter(|local| local.can_be_assigned).collect()
    }

    /// A value that would not fit the new variable gives way to one that does.
    fn retarget(&self, spot: Spot<'_>, assignment: &Assignment<'_>, name: &str) -> Splice {
        let (targets, target) = (self.assignable(spot), assignment.target);
        let type_of = |name: &str| targets.iter().rfind(|it| it.text == name).map(|it| &*it.ty);
        let (span, text) = match (type_of(target.text), type_of(name)) {
            (Some(old), Some(new)) if !fits(old, new) => {
                (target.span.to(assignment.value.span), format!("{name} = {name}"))
            }
            _ => (target.span, name.into()),
        };
        spot.replace(span, &text).carrying(spot.file, span)
    }
}

fn assignment<'a>(spot: Spot<'a>) -> Option<&'a Assignment<'a>> {
    match spot.written {
        Written::Node(&Node { kind: NodeKind::Assign(assignment), .. }, _) => Some(assignment),
        _ => None,
    }
}

/// The event that an `on` or a `raise` names.
fn event_of(spot: Spot<'_>) -> &str {
    let arguments = spot.call().and_then(|(_, list)| list).map_or(&[][..], |list| list.items);
    given(arguments, 0, "event").map_or("", |(_, event)| &spot.text[event.span.range()])
}

/// The argument for a parameter, and where it is among the arguments.
pub(super) fn given<'a>(
    arguments: &'a [Argument<'a>],
    position: usize,
    name: &str,
) -> Option<(usize, &'a Argument<'a>)> {
    arguments.iter().enumerate().find(|(index, argument)| {
        argument.label.map_or(*index == position, |label| label.text == name)
    })
}

pub(super) fn set<'a>(
    syntax: &Syntax<'a>,
    spot: Spot<'a>,
    name: &str,
    text: &str,
) -> Result<Vec<Splice>, Refusal> {
    match (assignment(spot), name) {
        (Some(it), "variable") => return Ok(vec![syntax.retarget(spot, it, text)]),
        (Some(it), "value") => return Ok(vec![spot.replace(it.value.span, text)]),
        _ => {}
    }
    let head = spot.head().ok_or("this takes no arguments")?;
    let locals = syntax.local_fields(spot);
    if let Some(&(_, span)) = locals.iter().find(|(field, _)| field.name == name) {
        return Ok(vec![match text {
            "" => spot.remove(span),
            _ => spot.replace(span, text).carrying(spot.file, span),
        }]);
    }
    let found = syntax.argument_lists(spot).into_iter().find_map(|arguments| {
        let name = name.strip_prefix(&arguments.prefix)?;
        Some((arguments.fields.iter().position(|field| field.name == name)?, name, arguments))
    });
    let (position, name, Arguments { callee, prefix, list, fields }) =
        found.ok_or("there is no such parameter")?;
    let arguments = list.map_or(&[][..], |list| list.items);
    let start = |argument: &Argument<'_>| {
        argument.label.map_or(argument.span.start, |label| label.span.start)
    };
    let insert = |at: u32, text: String| spot.replace(Span::new(at, at), &text);

    let is_other_event = fields[position].ty == "event" && text != event_of(spot);
    let splice = match (given(arguments, position, name), list) {
        // The data of one event would not fit another.
        (_, Some(list)) if callee == "raise" && is_other_event && !text.is_empty() => {
            spot.replace(list.span, &palette::raise_arguments(syntax, text)?)
        }
        (None, _) if text.is_empty() => return Ok(Vec::new()),
        (Some((_, argument)), _) if !text.is_empty() => spot.replace(argument.span, text),
        (Some((index, argument)), Some(list)) => {
            match (index.checked_sub(1), arguments.get(index + 1)) {
                // It would move up into this one's place.
                (_, Some(next)) if next.label.is_none() => {
                    return Err("a later argument goes by position, so this one must stay".into());
                }
                (_, Some(next)) => spot.replace(Span::new(start(argument), start(next)), ""),
                (Some(previous), None) => {
                    spot.replace(Span::new(arguments[previous].span.end, argument.span.end), "")
                }
                (None, None) if spot.has_block() && prefix.is_empty() => {
                    spot.replace(list.span, "")
                }
                (None, None) => spot.replace(list.span, "()"),
            }
        }
        _ => {
            let is_named = position > 0
                || !arguments.is_empty()
                || ["success", "hysteresis"].contains(&name)
                || callee.contains(' ');
            let text = if is_named { format!("{name}: {text}") } else { text.into() };
            match (arguments.last(), list) {
                (Some(last), _) => insert(last.span.end, format!(", {text}")),
                (None, Some(list)) => insert(list.span.start + 1, text),
                (None, None) => insert(head.end, format!("({text})")),
            }
        }
    };
    Ok(vec![splice])
}
