//! Lists a program's declarations, and changes or deletes one.

use std::collections::HashSet;

use bt_grammar::ast::{
    Callable, Declaration, DeclarationKind, File, Keyword, List, Name, Parameter, Span,
};
use serde::Serialize;

use super::Refusal;
use super::choices::{Field, literals};
use super::locate::{Syntax, Written};
use super::scope::spelled;
use super::splice::Splice;

const TYPES: [&str; 7] = ["bool", "int", "float", "duration", "string", "vec3", "handle"];

/// A declaration as the page lists it.
#[derive(Serialize)]
pub struct Declared {
    name: String,
    /// Such as `var` or `action`.
    keyword: &'static str,
    path: String,
    about: String,
    text: String,
    fields: Vec<Field>,
}

/// A piece of a declaration that can be changed by itself.
pub struct Part {
    field: Field,
    /// Its text, with whatever is around that. It is empty if the piece is left out.
    span: Span,
    /// What goes before and after a text that is not empty.
    around: [&'static str; 2],
    /// What stands there if the text is empty. With `None`, it may not be.
    if_empty: Option<&'static str>,
    is_name: bool,
}

impl<'a> Syntax<'a> {
    /// Those of the program's own files, each with its file, but for defaults that are replaced.
    pub(super) fn declarations(&self) -> impl Iterator<Item = (usize, &'a Declaration<'a>)> {
        self.in_effect.iter().copied()
    }

    pub fn declared(&self) -> Vec<Declared> {
        let declared = self.declarations().filter_map(|(file, found)| {
            Some(Declared {
                name: found.name()?.text.into(),
                keyword: keyword(found),
                path: self.module.files[file].path.to_string(),
                about: self.files[file].docs(self.texts[file], found.span.start),
                text: self.texts[file][found.span.range()].into(),
                fields: self.parts(file, found).into_iter().map(|part| part.field).collect(),
            })
        });
        declared.collect()
    }

    /// Every type that a variable can have.
    pub fn types(&self) -> Vec<String> {
        let plain = TYPES.into_iter().chain(self.module.enums.iter().map(|it| &*it.name));
        plain.clone().map(String::from).chain(plain.map(|ty| format!("{ty}?"))).collect()
    }

    fn declaration(&self, name: &str) -> Result<(usize, &'a Declaration<'a>), Refusal> {
        let mut all = self.declarations();
        all.find(|(_, found)| found.name().is_some_and(|own| own.text == name))
            .ok_or_else(|| format!("`{name}` is no longer declared"))
    }

    /// A part of a declaration and its file, if it still reads `was`.
    pub(super) fn part(
        &self,
        declaration: &str,
        name: &str,
        was: &str,
    ) -> Result<(usize, Part), Refusal> {
        let (file, found) = self.declaration(declaration)?;
        let part = self.parts(file, found).into_iter().find(|part| part.field.name == name);
        let part = part.ok_or_else(|| format!("`{declaration}` has no {name}"))?;
        match &part.field.text {
            now if now == was => Ok((file, part)),
            now => Err(format!("this has changed on disk to `{now}`, so your edit was not saved")),
        }
    }

    pub(super) fn undeclare(&self, name: &str, was: &str) -> Result<Splice, Refusal> {
        let (file, found) = self.declaration(name)?;
        if self.texts[file][found.span.range()] != *was {
            return Err(format!("`{name}` has changed on disk, so it was not deleted"));
        }
        let own = self.symbols.iter().find(|it| it.sort.is_top_level() && it.name == name);
        let is_outside = |at: &&bt_vm::internal::Span| {
            at.file.index() != file || !found.span.range().contains(&(at.start as usize))
        };
        // A default would take over the uses of its replacement.
        let all = self.files.iter().flat_map(|file| file.declarations);
        if all.filter(|other| other.name().is_some_and(|it| it.text == name)).count() == 1
            && let Some(used) = own.and_then(|own| own.uses.iter().find(is_outside))
        {
            let source = &self.module[used.file];
            let line = source.text[..used.start as usize].matches('\n').count() + 1;
            return Err(format!("`{name}` is still used, at {}:{line}", source.path));
        }
        let spot = self.at(file, Written::Locals(found.span));
        let mut splice = spot.remove(spot.with_comments(found.span));
        // One that was a paragraph of its own takes an empty line along.
        let (before, after) = (&spot.text[..splice.range.start], &spot.text[splice.range.end..]);
        if before.ends_with("\n\n") && (after.is_empty() || after.starts_with('\n')) {
            splice.range.start -= 1;
        }
        Ok(splice)
    }

    fn parts(&self, file: usize, found: &Declaration<'a>) -> Vec<Part> {
        let Some(name) = found.name() else { return Vec::new() };
        let source = self.texts[file];
        let part = |label: &str, text: Span, span: Span, around, if_empty: Option<&'static str>| {
            let (text, is_required) = (source[text.range()].trim().into(), if_empty.is_none());
            let field = Field { name: label.into(), text, is_required, ..Field::default() };
            Part { field, span, around, if_empty, is_name: false }
        };
        let plain = |label: &str, span: Span| part(label, span, span, ["", ""], None);
        let named = |label: &str, name: Name<'_>| Part { is_name: true, ..plain(label, name.span) };
        // A piece such as `= 5`, which follows the offset `after` if it is there.
        let optional = |label: &str, after: u32, text: Option<Span>, before| {
            let text = text.unwrap_or(Span::new(after, after));
            part(label, text, Span::new(after, text.end), [before, ""], Some(""))
        };
        let list = |label: &str, list: Option<Span>, around, if_empty| {
            let span = list.unwrap_or(Span::new(name.span.end, name.span.end));
            let inside = list.map_or(span, |list| Span::new(list.start + 1, list.end - 1));
            part(label, inside, span, around, if_empty)
        };
        let members = |noun: &str, names: Vec<Name<'_>>| {
            let numbered = names.into_iter().zip(1..);
            Vec::from_iter(numbered.map(|(name, number)| named(&format!("{noun} {number}"), name)))
        };
        let names = |list: Option<List<'a, Parameter<'a>>>| {
            Vec::from_iter(list.iter().flat_map(|list| list.items).map(|it| it.name))
        };

        let mut parts = vec![named("name", name)];
        match found.kind {
            DeclarationKind::Var(variable) => {
                let ty = variable.ty.map(spelled).or_else(|| self.type_of(file, name));
                let (ty, written) = (ty.unwrap_or_default(), variable.ty.map(|ty| ty.span));
                let (end, value) =
                    (written.unwrap_or(name.span).end, variable.value.map(|it| it.span));
                let values = [self.constants_for(&ty), literals(&ty)].concat();
                parts.push(optional("type", name.span.end, written, ": ").offering(self.types()));
                parts.push(optional("starting value", end, value, " = ").offering(values));
            }
            DeclarationKind::Const { value, .. } => parts.push(plain("value", value.span)),
            DeclarationKind::Enum { values, .. } => {
                parts.push(list("values", Some(values.span), ["{ ", " }"], None));
                parts.extend(members("value", values.items.into()));
            }
            DeclarationKind::Event(_, fields) => {
                parts.push(list("fields", fields.map(|it| it.span), ["(", ")"], Some("")));
                parts.extend(members("field", names(fields)));
            }
            DeclarationKind::Callable(Callable { keyword, parameters, result, value, .. }) => {
                let if_empty = Some(if keyword == Keyword::Tree { "" } else { "()" });
                let brackets = parameters.map(|list| list.span);
                parts.push(list("parameters", brackets, ["(", ")"], if_empty));
                parts.extend(result.map(|ty| plain("result", ty.span).offering(self.types())));
                if matches!(keyword, Keyword::Condition | Keyword::Query) {
                    let end = result.map(|ty| ty.span).or(brackets).unwrap_or(name.span).end;
                    parts.push(optional("body", end, value.map(|it| it.span), " = "));
                }
                parts.extend(members("parameter", names(parameters)));
            }
            DeclarationKind::Import { .. } | DeclarationKind::Error => {}
        }
        parts
    }
}

/// The declarations of some files, each with its file, but for defaults that are replaced.
pub fn in_effect<'a>(files: &[File<'a>]) -> Vec<(usize, &'a Declaration<'a>)> {
    let all = (files.iter().enumerate())
        .flat_map(|(index, file)| file.declarations.iter().map(move |found| (index, found)));
    let name = |found: &Declaration<'a>| found.name().map(|name| name.text);
    let firm = all.clone().filter(|(_, found)| found.default.is_none());
    let firm = HashSet::<&str>::from_iter(firm.filter_map(|(_, found)| name(found)));
    let is_replaced = |it: &Declaration<'a>| {
        it.default.is_some() && name(it).is_some_and(|name| firm.contains(name))
    };
    all.filter(|(_, found)| !is_replaced(found)).collect()
}

fn keyword(declaration: &Declaration<'_>) -> &'static str {
    match declaration.kind {
        DeclarationKind::Var(_) => "var",
        DeclarationKind::Const { .. } => "const",
        DeclarationKind::Enum { .. } => "enum",
        DeclarationKind::Event(..) => "event",
        DeclarationKind::Callable(callable) => callable.keyword.text(),
        DeclarationKind::Import { .. } | DeclarationKind::Error => "",
    }
}

impl Part {
    fn offering(mut self, choices: Vec<String>) -> Self {
        self.field.choices = choices;
        self
    }

    /// Where the name stands, if changing this part is a rename.
    pub fn renamed(&self) -> Option<u32> {
        self.is_name.then_some(self.span.start)
    }

    pub fn splice(&self, file: usize, text: &str) -> Result<Splice, Refusal> {
        let text = match (text, self.around, self.if_empty) {
            ("", _, None) => return Err(format!("the {} cannot be left out", self.field.name)),
            ("", _, Some(empty)) => empty.into(),
            (_, [before, after], _) => format!("{before}{text}{after}"),
        };
        Ok(Splice { file, range: self.span.range(), text, carried: None })
    }
}
