//! Writes a new declaration, and finds where it goes in a file.

use bt_grammar::Arena;
use bt_grammar::ast::{Callable, Declaration, DeclarationKind, Keyword};
use serde::Deserialize;

use super::locate::Syntax;
use super::splice::{Splice, indented};
use super::{NOTHING, Refusal};

/// What the page's form holds. A kind of declaration ignores the fields that it has no use for.
#[derive(Deserialize)]
pub struct NewDeclaration {
    /// Without one it is a variable, or with the type `event` an event.
    kind: Option<Kind>,
    name: String,
    /// That of a variable, or of a query's result.
    #[serde(default)]
    ty: String,
    #[serde(default)]
    value: String,
    #[serde(default)]
    shared: bool,
    /// Each parameter, field or enum value, as it is written.
    #[serde(default)]
    members: Vec<String>,
    /// Which of the program's files it goes in. The first is the main one.
    #[serde(default)]
    file: usize,
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Variable,
    Constant,
    Enum,
    Event,
    Action,
    Condition,
    Query,
    Slot,
    Tree,
}

impl NewDeclaration {
    pub fn splice(&self, syntax: &Syntax<'_>) -> Result<Splice, Refusal> {
        let (name, ty, value) = (self.name.trim(), &self.ty, self.value.trim());
        check_name(name)?;
        let own = syntax.texts.get(self.file).ok_or("the program has no such file")?;
        let members = self.members.join(", ");
        let list = if members.is_empty() { String::new() } else { format!("({members})") };
        let implied = if ty == "event" { Kind::Event } else { Kind::Variable };
        let declaration = match self.kind.unwrap_or(implied) {
            Kind::Variable => {
                let shared = if self.shared { "shared " } else { "" };
                let equals = if value.is_empty() { "" } else { " = " };
                format!("{shared}var {name}: {ty}{equals}{value}")
            }
            _ if self.shared => return Err("only a variable can be shared".into()),
            Kind::Constant if value.is_empty() => return Err("a constant needs a value".into()),
            Kind::Constant => format!("const {name} = {value}"),
            Kind::Enum if members.is_empty() => return Err("an enum needs a value".into()),
            Kind::Enum => format!("enum {name} {{ {members} }}"),
            Kind::Event => format!("event {name}{list}"),
            Kind::Action => format!("action {name}({members})"),
            Kind::Condition => format!("condition {name}({members})"),
            Kind::Query => format!("query {name}({members}) -> {ty}"),
            Kind::Slot => format!("slot {name}({members})"),
            Kind::Tree => {
                let body = indented(own, NOTHING);
                return Ok(new_tree(syntax, self.file, &format!("{name}{list}"), &body));
            }
        };
        let (at, text) = new_declaration(own, &declaration);
        Ok(Splice::insert(self.file, at, text))
    }
}

/// At the end of its file, a tree cannot become the first, at which agents may start.
pub fn new_tree(syntax: &Syntax<'_>, file: usize, head: &str, body: &str) -> Splice {
    let text = syntax.texts[file];
    let gap = if text.ends_with('\n') { "\n" } else { "\n\n" };
    Splice::insert(file, text.len() as u32, format!("{gap}tree {head} {{\n{body}\n}}\n"))
}

pub fn check_name(text: &str) -> Result<(), Refusal> {
    match text {
        "" => Err("it needs a name".into()),
        _ if crate::lsp::is_name(text) => Ok(()),
        _ => Err(format!("`{text}` is not a name; use letters, digits and `_`")),
    }
}

/// An offset, and what to insert there: after the last declaration with the same keyword, or else
/// after the last before any tree, or else at the top. A file's first import goes at the top.
pub fn new_declaration(text: &str, declaration: &str) -> (u32, String) {
    let arena = Arena::new();
    let file = bt_grammar::parse(text, &arena).file;
    let is_tree = |found: &&Declaration<'_>| {
        matches!(found.kind, DeclarationKind::Callable(Callable { keyword: Keyword::Tree, .. }))
    };
    let keyword = |text: &str| text.split_whitespace().next().map(str::to_owned);
    let alike = file
        .declarations
        .iter()
        .rfind(|found| keyword(&text[found.span.range()]) == keyword(declaration));
    if alike.is_none() && declaration.starts_with("import ") {
        // A paragraph of comments there is about the whole file.
        let is_comment = |line: &str| line.starts_with("//") && !line.starts_with("///");
        let heading = text.split_once("\n\n").filter(|(first, _)| first.lines().all(is_comment));
        return (
            heading.map_or(0, |(first, _)| first.len() as u32 + 2),
            format!("{declaration}\n\n"),
        );
    }
    let Some(before) =
        alike.or(file.declarations.iter().take_while(|found| !is_tree(found)).last())
    else {
        return (0, format!("{declaration}\n\n"));
    };
    // Its `;` and the comment on its line stay with it.
    let rest = text[before.span.end as usize..].split('\n').next().unwrap_or_default();
    let code = rest.trim_start().trim_start_matches(';').trim_start();
    match code.is_empty() || code.starts_with("//") {
        true => (before.span.end + rest.len() as u32, format!("\n{declaration}")),
        false => (before.span.end, format!("\n{declaration}")),
    }
}
