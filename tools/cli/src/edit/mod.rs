//! Edits to a program, each made as a small change to its text.

mod arguments;
mod cases;
mod choices;
mod declarations;
mod declare;
mod extract;
mod form;
mod insert;
mod library;
mod locate;
mod origins;
mod palette;
mod reshape;
mod scope;
mod splice;

use bt_grammar::Arena;
use declare::NewDeclaration;
pub use declare::new_declaration;
pub use locate::Syntax;
pub use origins::Origins;
pub use palette::palette;
use serde::Deserialize;
use splice::Splice;

/// Nodes are named by their boxes in the [`Outline`](crate::graph::Outline).
#[derive(Deserialize)]
#[serde(tag = "what", rename_all = "snake_case")]
pub enum Edit {
    /// `entry` is a name in the palette.
    Add {
        entry: String,
        at: usize,
        place: Place,
    },
    /// `text` is one node or several.
    Paste {
        text: String,
        at: usize,
        place: Place,
    },
    Move {
        item: usize,
        at: usize,
        place: Place,
    },
    Duplicate {
        item: usize,
    },
    Wrap {
        item: usize,
        entry: String,
    },
    /// Puts a node's children in its place.
    Unwrap {
        item: usize,
    },
    /// Adds an `else`, or an `else if`.
    Else {
        item: usize,
        #[serde(default)]
        has_condition: bool,
    },
    /// Moves a node into a new tree called `text`, and calls that.
    Extract {
        item: usize,
        text: String,
    },
    Delete {
        item: usize,
    },
    /// An empty text takes the argument away.
    Argument {
        item: usize,
        name: String,
        text: String,
    },
    /// All of a node but its block.
    Head {
        item: usize,
        text: String,
    },
    /// Renames what a node calls, assigns or declares.
    Rename {
        item: usize,
        text: String,
    },
    Declare(NewDeclaration),
    /// Changes one field of a declaration, unless that no longer reads `was`.
    Redeclare {
        declaration: String,
        name: String,
        was: String,
        text: String,
    },
    /// Deletes a declaration, unless its whole text is no longer `was`.
    Undeclare {
        declaration: String,
        was: String,
    },
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    Before,
    After,
    /// As the last child.
    Inside,
}

/// Why an edit cannot be made, for people.
pub type Refusal = String;

/// What an edit comes to.
pub enum Effect {
    /// The text of each file afterwards, and where its nodes were before.
    Texts(Vec<String>, Origins),
    Rename(Rename),
}

/// It is left to the language server, since other programs may have the name too.
pub struct Rename {
    pub file: usize,
    /// Where the name stands.
    pub offset: u32,
    pub name: String,
}

/// What stands in a block that has nothing else to do.
const NOTHING: &str = "success()";

impl Edit {
    pub fn apply(&self, syntax: &Syntax<'_>) -> Result<Effect, Refusal> {
        let mut splices = match self {
            Self::Add { entry, at, place } => vec![insert::entry(syntax, entry, *at, *place)?],
            Self::Paste { text, at, place } => vec![insert::pasted(syntax, text, *at, *place)?],
            Self::Move { item, at, place } => insert::moved(syntax, *item, *at, *place)?,
            Self::Duplicate { item } => vec![insert::duplicate(syntax, *item)?],
            Self::Wrap { item, entry } => vec![reshape::wrap(syntax, *item, entry)?],
            Self::Unwrap { item } => vec![reshape::unwrap(syntax, *item)?],
            Self::Else { item, has_condition } => {
                vec![reshape::add_else(syntax, *item, *has_condition)?]
            }
            Self::Extract { item, text } => extract::extract(syntax, *item, text.trim())?,
            Self::Delete { item } => vec![insert::delete(syntax, *item)?],
            Self::Argument { item, name, text } => {
                arguments::set(syntax, syntax.spot(*item)?, name, text.trim())?
            }
            Self::Head { item, text } => {
                let spot = syntax.spot(*item)?;
                let head = spot.head().ok_or("this has no text of its own")?;
                vec![spot.replace(head, text.trim()).carrying(spot.file, head)]
            }
            Self::Rename { item, text } => {
                let spot = syntax.spot(*item)?;
                let name = syntax.name_at(spot).ok_or("this node has no name of the program's")?;
                return Ok(Effect::rename(spot.file, name.span.start, text));
            }
            Self::Declare(declaration) => vec![declaration.splice(syntax)?],
            Self::Redeclare { declaration, name, was, text } => {
                let (file, part) = syntax.part(declaration, name, was)?;
                match part.renamed() {
                    Some(offset) => return Ok(Effect::rename(file, offset, text)),
                    None => vec![part.splice(file, text.trim())?],
                }
            }
            Self::Undeclare { declaration, was } => vec![syntax.undeclare(declaration, was)?],
        };
        self.mind_library(syntax, &mut splices)?;
        let (texts, origins) = splice_all(&syntax.texts, splices);
        // Typed text could drop a comment, or open one that swallows what follows it.
        let is_typed = matches!(
            self,
            Self::Argument { .. } | Self::Head { .. } | Self::Declare(_) | Self::Redeclare { .. }
        );
        let mut pairs = syntax.texts.iter().zip(&texts);
        if is_typed && pairs.any(|(old, new)| old != new && comments(old) != comments(new)) {
            return Err("that would add or remove a comment; do it in the text".into());
        }
        Ok(Effect::Texts(texts, origins))
    }
}

impl Effect {
    fn rename(file: usize, offset: u32, name: &str) -> Self {
        Self::Rename(Rename { file, offset, name: name.trim().into() })
    }
}

impl Rename {
    /// Where the nodes were before, given each file's text afterwards.
    pub fn origins(syntax: &Syntax<'_>, texts: &[String]) -> Origins {
        origins::in_order(&syntax.texts, texts)
    }
}

fn splice_all(old: &[&str], mut splices: Vec<Splice>) -> (Vec<String>, Origins) {
    splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
    let (mut texts, mut origins) = (Vec::new(), Origins::new());
    for (file, &before) in old.iter().enumerate() {
        let own = Vec::from_iter(splices.iter().filter(|splice| splice.file == file));
        let mut spliced = before.to_owned();
        own.iter().rev().for_each(|it| spliced.replace_range(it.range.clone(), &it.text));
        let formatted = keep_formatted(before, &spliced);
        origins.extend(origins::after_splices(old, file, &own, &spliced, &formatted));
        texts.push(formatted);
    }
    (texts, origins)
}

/// The new text of a file, formatted if the old text was.
pub fn keep_formatted(old: &str, new: &str) -> String {
    let was_formatted = new != old && bt_grammar::format(old).is_ok_and(|it| it == old);
    was_formatted.then(|| bt_grammar::format(new).ok()).flatten().unwrap_or_else(|| new.into())
}

fn comments(text: &str) -> Vec<&str> {
    let arena = Arena::new();
    bt_grammar::parse(text, &arena).file.comments.iter().map(|span| &text[span.range()]).collect()
}
