//! The nodes that can be added to a program, each with arguments that compile.

use bt_compiler::internal::{ABOUT_IF, NODES, Shape};
use bt_grammar::ast::Keyword;
use bt_vm::internal::NodeOp;
use serde::Serialize;

use super::choices::Field;
use super::locate::Syntax;
use super::{NOTHING, Refusal};

/// The entry that declares a local. No leaf or tree can have this name.
pub const LOCAL: &str = "var";

#[derive(Serialize)]
pub struct Entry {
    pub name: String,
    pub group: &'static str,
    pub about: String,
    pub head: String,
    /// What its block begins with, if it has one.
    pub body: Option<String>,
    /// What the program must declare before this can be added.
    pub lack: Option<String>,
}

impl Entry {
    fn new(
        syntax: &Syntax<'_>,
        name: &str,
        group: &'static str,
        about: &str,
        fields: &[Field],
        body: Option<&str>,
    ) -> Self {
        let required = fields.iter().enumerate().filter(|(_, field)| field.is_required);
        let arguments = required.enumerate().map(|(count, (position, field))| {
            // After one that is left to its default, arguments cannot go by position.
            let label = if count < position { format!("{}: ", field.name) } else { String::new() };
            Ok(label + &syntax.first_value(&field.ty)?)
        });
        let arguments: Result<Vec<String>, String> = arguments.collect();
        let head = match arguments.as_deref().unwrap_or_default() {
            [] if body.is_some() => name.into(),
            arguments => format!("{name}({})", arguments.join(", ")),
        };
        let body = body.map(String::from);
        Self { name: name.into(), group, about: about.into(), head, body, lack: arguments.err() }
    }

    pub fn text(&self) -> String {
        match &self.body {
            Some(body) if self.name == "match" => {
                format!("{} {{ {body} }} else {{ {NOTHING} }}", self.head)
            }
            Some(body) => format!("{} {{ {body} }}", self.head),
            None => self.head.clone(),
        }
    }
}

/// Built-in nodes, and then the program's own and the standard library's.
pub fn palette(syntax: &Syntax<'_>) -> Vec<Entry> {
    let built_in = NODES.iter().map(|node| {
        let (group, body) = match (node.shape, node.op) {
            (Shape::Leaf, _) => ("leaves", None),
            (_, NodeOp::PrioritySelector | NodeOp::UtilitySelector) => {
                ("composites", Some("score(0.5) { success() }"))
            }
            (Shape::Composite, _) => ("composites", Some(NOTHING)),
            (Shape::Decorator, _) => ("decorators", Some(NOTHING)),
        };
        let entry = Entry::new(
            syntax,
            node.name,
            group,
            node.about,
            &syntax.built_in_fields(node.name, &[]),
            body,
        );
        match node.op {
            NodeOp::Match => {
                let [head, case] = syntax.new_match();
                Entry { head, body: Some(format!("{case} {{ {NOTHING} }}")), lack: None, ..entry }
            }
            NodeOp::Raise(_) => {
                let mut lists =
                    syntax.module.events.iter().map(|event| raise_arguments(syntax, event));
                match lists.find_map(Result::ok) {
                    Some(list) => Entry { head: format!("raise{list}"), ..entry },
                    None => entry,
                }
            }
            _ => entry,
        }
    });
    let branch = Entry::new(
        syntax,
        "if",
        "composites",
        ABOUT_IF,
        &syntax.built_in_fields("if", &[]),
        Some(NOTHING),
    );
    let assignment = syntax
        .module
        .top_level_variables()
        .next()
        .map(|variable| format!("{0} = {0}", variable.name));
    let assignment = Entry {
        lack: assignment.is_none().then(|| "a variable".into()),
        head: assignment.unwrap_or_default(),
        ..Entry::new(
            syntax,
            "assignment",
            "leaves",
            "Gives a variable a value, and succeeds.",
            &[],
            None,
        )
    };
    let is_free = |name: &String| syntax.texts.iter().all(|text| !text.contains(name));
    let name = (1..).map(|number| format!("local_{number}")).find(is_free).unwrap_or_default();
    let about = "Declares a variable at the top of a block, for the nodes of that block.";
    let local = Entry {
        head: format!("var {name} = 0"),
        ..Entry::new(syntax, LOCAL, "leaves", about, &[], None)
    };
    let declared = syntax.callables().filter_map(|(file, callable, start)| {
        let docs = syntax.files[file].docs(syntax.texts[file], start);
        let is_library = Some(file) == syntax.library;
        // The page has no room for an example.
        let docs = docs
            .split_once("```")
            .filter(|_| is_library)
            .map_or(&*docs, |(about, _)| about.trim_end());
        let group = match callable.keyword {
            _ if is_library => "library",
            Keyword::Action | Keyword::Slot => "actions",
            Keyword::Condition => "conditions",
            Keyword::Tree => "trees",
            Keyword::Query => return None,
        };
        let name = callable.name.text;
        let body = vec![NOTHING; syntax.blocks_of(name).len()].join(" ");
        let body = Some(&*body).filter(|body| !body.is_empty());
        Some(Entry::new(syntax, name, group, docs, &syntax.declared_fields(name, &[])?, body))
    });
    let mut entries: Vec<Entry> =
        built_in.chain([branch, assignment, local]).chain(declared).collect();
    for (owner, block) in syntax.module.trees.iter().filter_map(|tree| tree.name.split_once('.')) {
        if entries.iter().all(|entry| entry.name != block) && !syntax.is_library_tree(owner) {
            let about = "Runs the block of this name, inside a tree that takes one.";
            entries.push(Entry::new(syntax, block, "trees", about, &[], None));
        }
    }
    entries
}

pub(super) fn find(syntax: &Syntax<'_>, name: &str) -> Result<Entry, Refusal> {
    let entry = palette(syntax)
        .into_iter()
        .rfind(|entry| entry.name == name)
        .ok_or("there is no such node")?;
    entry
        .lack
        .as_ref()
        .map_or(Ok(()), |lack| Err(format!("`{name}` needs {lack}; declare one first")))?;
    Ok(entry)
}

/// The bracketed arguments of a `raise` of an event, or else what the program lacks for them.
pub(super) fn raise_arguments(syntax: &Syntax<'_>, event: &str) -> Result<String, String> {
    let fields = syntax.data_fields(event, &[]).into_iter().filter(|field| field.is_required);
    let data =
        fields.map(|field| Ok(format!(", {}: {}", field.name, syntax.first_value(&field.ty)?)));
    Ok(format!("({event}{})", data.collect::<Result<String, String>>()?))
}
