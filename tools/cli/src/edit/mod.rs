//! Edits to a program, each made as a small change to its text.

mod arguments;
mod cases;
mod declare;
mod library;
mod locate;
pub mod origins;
mod palette;
mod splice;

use bt_grammar::Arena;
use bt_grammar::ast::{Block, Node, NodeKind, Span};
pub use declare::new_declaration;
pub use locate::Syntax;
use locate::{Spot, Written};
pub use origins::Origins;
pub use palette::palette;
use serde::Deserialize;
use splice::{Side, Splice};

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
    Move {
        item: usize,
        at: usize,
        place: Place,
    },
    Wrap {
        item: usize,
        entry: String,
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
    /// A variable of a type, or with the type `event`, an event.
    Declare {
        name: String,
        ty: String,
        #[serde(default)]
        shared: bool,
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

impl Edit {
    /// The text of each file afterwards. One that was formatted still is.
    pub fn apply(&self, syntax: &Syntax<'_>) -> Result<Vec<String>, Refusal> {
        let mut splices = self.splices(syntax)?;
        self.mind_library(syntax, &mut splices)?;
        splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
        let edited = syntax.texts.iter().enumerate().map(|(file, &old)| {
            let mut text = old.to_owned();
            for splice in splices.iter().rev().filter(|splice| splice.file == file) {
                text.replace_range(splice.range.clone(), &splice.text);
            }
            let was_formatted =
                text != old && bt_grammar::format(old).is_ok_and(|formatted| formatted == old);
            was_formatted.then(|| bt_grammar::format(&text).ok()).flatten().unwrap_or(text)
        });
        let edited: Vec<String> = edited.collect();
        // Typed text could drop a comment, or open one that swallows what follows it.
        let is_typed =
            matches!(self, Self::Argument { .. } | Self::Head { .. } | Self::Declare { .. });
        if is_typed
            && syntax
                .texts
                .iter()
                .zip(&edited)
                .any(|(old, new)| old != new && comments(old) != comments(new))
        {
            return Err("that would add or remove a comment; do it in the text".into());
        }
        Ok(edited)
    }

    fn splices(&self, syntax: &Syntax<'_>) -> Result<Vec<Splice>, Refusal> {
        Ok(match self {
            Self::Add { entry, at, place } => {
                let entry = palette::find(syntax, entry)?;
                let text = &entry.text();
                let new = match entry.body.as_ref().map_or("", |_| &entry.name) {
                    // Only the `match` that it goes into can say which value it is to have.
                    "case" => New { text: NOTHING, name: "", needs_match: true },
                    name => New { text, name, needs_match: false },
                };
                vec![insert(syntax, *at, *place, new)?]
            }
            Self::Move { item, at, place } => {
                let (spot, node, block) = syntax.spot(*item)?.node()?;
                let text = &spot.text_with_comments(node.span);
                let new = New { text, name: block_name(node), needs_match: false };
                let insertion = insert(syntax, *at, *place, new)?;
                let whole = spot.with_comments(node.span);
                let (removal, old) = (remove(syntax, spot, whole, block), whole.range());
                if insertion.file == spot.file
                    && insertion.range.start <= old.end
                    && insertion.range.end >= old.start
                {
                    return Err("a node cannot be moved next to itself, or into itself".into());
                }
                vec![insertion, removal]
            }
            Self::Wrap { item, entry } => {
                let ((spot, node, _), entry) =
                    (syntax.spot(*item)?.node()?, palette::find(syntax, entry)?);
                entry.body.as_ref().ok_or("only a node with a block can go around another")?;
                if entry.name == "match" {
                    let [head, case] = syntax.new_match();
                    let case = spot.wrap(node.span, &case, &[]).text;
                    let text = format!("{head} {{ {case} }} else {{ {NOTHING} }}");
                    return Ok(vec![spot.replace(node.span, &text)]);
                }
                let others = syntax.blocks_of(&entry.name).len().saturating_sub(1);
                vec![spot.wrap(node.span, &entry.head, &vec![NOTHING; others])]
            }
            Self::Delete { item } => {
                let spot = syntax.spot(*item)?;
                vec![match spot.written {
                    Written::Node(node, block) => {
                        remove(syntax, spot, spot.with_comments(node.span), block)
                    }
                    Written::Locals(span) => spot.remove(span),
                    Written::Alternative { whole, .. } => spot.replace(whole, ""),
                    Written::Tree(_) => return Err("the tree itself cannot be deleted".into()),
                }]
            }
            Self::Argument { item, name, text } => {
                arguments::set(syntax, syntax.spot(*item)?, name, text.trim())?
            }
            Self::Head { item, text } => {
                let spot = syntax.spot(*item)?;
                vec![spot.replace(spot.head().ok_or("this has no text of its own")?, text.trim())]
            }
            Self::Declare { name, ty, shared } => {
                let declaration = match (ty == "event", shared) {
                    (true, false) => format!("event {name}"),
                    (true, true) => return Err("only a variable can be shared".into()),
                    (false, false) => format!("var {name}: {ty}"),
                    (false, true) => format!("shared var {name}: {ty}"),
                };
                let (at, text) = new_declaration(syntax.texts[0], &declaration);
                vec![Splice::insert(0, at, text)]
            }
        })
    }
}

fn comments(text: &str) -> Vec<&str> {
    let arena = Arena::new();
    bt_grammar::parse(text, &arena).file.comments.iter().map(|span| &text[span.range()]).collect()
}

const NOTHING: &str = "success()";
const SCORE: &str = "score(0.5)";
const ALL_GIVEN: &str =
    "that tree takes one node for each of its blocks; to add another, wrap one in a `sequence`";

/// A block may not be empty, so its last node gives way to one that does nothing. So does any node
/// that is the argument for one of several blocks.
fn remove(syntax: &Syntax<'_>, spot: Spot<'_>, span: Span, block: Block<'_>) -> Splice {
    match block.nodes.iter().filter(|node| !matches!(node.kind, NodeKind::Var(_))).count() {
        1 => spot.replace(span, &placeholder(spot, block)),
        _ if syntax.is_positional(spot.file, block) => spot.replace(span, NOTHING),
        _ => spot.remove(span),
    }
}

/// What stands in a block that has lost its last node.
fn placeholder(spot: Spot<'_>, block: Block<'_>) -> String {
    let holder = block.nodes.last().and_then(|last| match block_name(last) {
        "score" => Some(SCORE),
        "case" => last.heads().next().map(|head| &spot.text[head.range()]),
        _ => None,
    });
    holder.map_or(NOTHING.into(), |head| format!("{head} {{ {NOTHING} }}"))
}

/// A node on its way into a block.
#[derive(Clone, Copy)]
struct New<'a> {
    text: &'a str,
    /// Such as `score`.
    name: &'a str,
    /// It is the body of a new `case`.
    needs_match: bool,
}

fn insert(syntax: &Syntax<'_>, at: usize, place: Place, new: New<'_>) -> Result<Splice, Refusal> {
    let is_free = |spot: Spot<'_>, node: &Node<'_>| &spot.text[node.span.range()] == NOTHING;
    let (spot, block, beside, side) = match place {
        Place::Before | Place::After => {
            let (spot, node, block) = syntax.spot(at)?.node()?;
            let side = if matches!(place, Place::Before) { Side::Before } else { Side::After };
            (spot, block, node, side)
        }
        Place::Inside => {
            let (spot, block) =
                syntax.spot(at).and(syntax.block_of(at).ok_or("a leaf has no children".into()))?;
            let last = block.nodes.last().ok_or("the block is empty")?;
            // A `case` says something by its value, even with nothing to do.
            let is_placeholder = block.nodes.len() == 1
                && block_name(last) != "case"
                && spot.text[last.span.range()] == placeholder(spot, block);
            let free = block.nodes.iter().find(|node| is_free(spot, node));
            let free = free.filter(|_| syntax.is_positional(spot.file, block));
            (
                spot,
                block,
                free.unwrap_or(last),
                if is_placeholder { Side::Instead } else { Side::After },
            )
        }
    };
    let text = fit(syntax, spot, block, new)?;
    match syntax.is_positional(spot.file, block) {
        true if is_free(spot, beside) => Ok(spot.put(beside.span, Side::Instead, &text)),
        true => Err(ALL_GIVEN.into()),
        false => Ok(spot.put(beside.span, side, &text)),
    }
}

/// Every child of a priority or utility selector must be a `score`, and of a `match` a `case`.
fn fit(
    syntax: &Syntax<'_>,
    spot: Spot<'_>,
    block: Block<'_>,
    new: New<'_>,
) -> Result<String, Refusal> {
    let wants =
        |name: &str| new.name != name && block.nodes.iter().any(|node| block_name(node) == name);
    let head = match syntax.match_of(spot.file, block).filter(|_| wants("case")) {
        Some(node) => {
            let free = syntax.free_values(node);
            let none_left =
                "this `match` has no value left for another `case`; add to one that it has";
            format!("case({})", free.first().ok_or(none_left)?)
        }
        None if new.needs_match => return Err("a `case` goes in a `match`".into()),
        None if wants("score") => SCORE.into(),
        None => return Ok(new.text.into()),
    };
    Ok(match new.text.contains(['\n', '/']) {
        true => format!("{head} {{\n{}\n}}", spot.indented(new.text)),
        false => format!("{head} {{ {} }}", new.text),
    })
}

/// The name of a node that has a block. It is empty for any other.
fn block_name<'a>(node: &Node<'a>) -> &'a str {
    match node.kind {
        NodeKind::Named(named) if named.block.is_some() => named.name.text,
        _ => "",
    }
}
