//! Puts nodes into blocks and takes them out, so that each block keeps what its owner needs.

use bt_grammar::Arena;
use bt_grammar::ast::{Block, Node, NodeKind, Span};

use super::locate::{Spot, Syntax, Written};
use super::palette::{self, LOCAL};
use super::splice::{Side, Splice};
use super::{NOTHING, Place, Refusal};

const SCORE: &str = "score(0.5)";
const ALL_GIVEN: &str =
    "that tree takes one node for each of its blocks; to add another, wrap one in a `sequence`";

/// A node on its way into a block.
#[derive(Clone, Copy)]
struct New<'a> {
    text: &'a str,
    /// Such as `score`.
    name: &'a str,
    /// It is the body of a new `case`.
    needs_match: bool,
}

/// Adds a node from the palette.
pub fn entry(syntax: &Syntax<'_>, name: &str, at: usize, place: Place) -> Result<Splice, Refusal> {
    let entry = palette::find(syntax, name)?;
    let text = &entry.text();
    if entry.name == LOCAL {
        let (spot, block, _) = destination(syntax, at, place)?;
        let first = steps(block).next().ok_or("the block is empty")?;
        return Ok(spot.put(first.span, Side::Before, text));
    }
    let new = match entry.body.as_ref().map_or("", |_| &entry.name) {
        // Only the `match` that it goes into can say which value it is to have.
        "case" => New { text: NOTHING, name: "", needs_match: true },
        name => New { text, name, needs_match: false },
    };
    insert(syntax, at, place, new)
}

pub fn pasted(syntax: &Syntax<'_>, text: &str, at: usize, place: Place) -> Result<Splice, Refusal> {
    let text = dedented(&bt_grammar::with_line_feeds(text.into()));
    let name = read_nodes(&text, |block| block.nodes.first().map(|it| block_name(it).to_owned()));
    let name = name.flatten().ok_or("the clipboard does not hold nodes")?;
    insert(syntax, at, place, New { text: &text, name: &name, needs_match: false })
}

/// Calls `read` with the nodes that a text consists of, unless it holds anything else.
pub fn read_nodes<T>(text: &str, read: impl FnOnce(Block<'_>) -> T) -> Option<T> {
    let (tree, arena) = (format!("tree pasted {{\n{text}\n}}"), Arena::new());
    let parsed = bt_grammar::parse(&tree, &arena);
    let is_whole = parsed.errors.is_empty() && parsed.file.declarations.len() == 1;
    parsed.file.trees().next().filter(|_| is_whole)?.block.map(read)
}

/// Trimmed, and without the indentation that all lines after the first have.
pub fn dedented(text: &str) -> String {
    let lines = text.lines().skip(1).filter(|line| !line.trim().is_empty());
    let margins = lines.map(|line| &line[..line.len() - line.trim_start().len()]);
    let margin = margins.min_by_key(|margin| margin.len()).unwrap_or_default();
    text.trim().replace(&format!("\n{margin}"), "\n")
}

pub fn moved(
    syntax: &Syntax<'_>,
    item: usize,
    at: usize,
    place: Place,
) -> Result<Vec<Splice>, Refusal> {
    let (spot, node, block) = syntax.spot(item)?.node()?;
    let text = &spot.text_with_comments(node.span);
    let new = New { text, name: block_name(node), needs_match: false };
    let insertion = insert(syntax, at, place, new)?.carrying(spot.file, node.span);
    let whole = spot.with_comments(node.span);
    let (removal, old) = (remove(syntax, spot, whole, block), whole.range());
    if insertion.file == spot.file
        && insertion.range.start <= old.end
        && insertion.range.end >= old.start
    {
        return Err("a node cannot be moved next to itself, or into itself".into());
    }
    Ok(vec![insertion, removal])
}

/// The copy goes after the node. That of a `case` gets a value that has none.
pub fn duplicate(syntax: &Syntax<'_>, item: usize) -> Result<Splice, Refusal> {
    let (spot, node, block) = syntax.spot(item)?.node()?;
    let mut text = spot.text_with_comments(node.span);
    if syntax.is_positional(spot.file, block) {
        return Err(ALL_GIVEN.into());
    }
    if let Some(head) = free_case(syntax, spot, block)?
        && let Some(old) = spot.head()
    {
        let body = spot.unindented(Span::new(old.end, node.span.end), node.span.start);
        text = head + &body;
    }
    Ok(spot.put(node.span, Side::After, &text))
}

pub fn delete(syntax: &Syntax<'_>, item: usize) -> Result<Splice, Refusal> {
    let spot = syntax.spot(item)?;
    Ok(match spot.written {
        Written::Node(node, block) => remove(syntax, spot, spot.with_comments(node.span), block),
        Written::Locals(span) => spot.remove(span),
        Written::Alternative { whole, .. } => spot.replace(whole, ""),
        Written::Tree(_) => return Err("a tree is deleted among the declarations".into()),
    })
}

/// The nodes of a block but its locals.
pub fn steps<'a>(block: Block<'a>) -> impl Iterator<Item = &'a Node<'a>> {
    block.nodes.iter().filter(|node| !matches!(node.kind, NodeKind::Var(_)))
}

/// A block may not be empty, so its last node gives way to one that does nothing. So does any node
/// that is the argument for one of several blocks.
fn remove(syntax: &Syntax<'_>, spot: Spot<'_>, span: Span, block: Block<'_>) -> Splice {
    match steps(block).count() {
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

/// The block that a node would go into, and the node there that it would go beside.
fn destination<'a>(
    syntax: &Syntax<'a>,
    at: usize,
    place: Place,
) -> Result<(Spot<'a>, Block<'a>, &'a Node<'a>), Refusal> {
    let spot = syntax.spot(at)?;
    if !matches!(place, Place::Inside) {
        return spot.node().map(|(spot, node, block)| (spot, block, node));
    }
    let (spot, block) = syntax.block_of(at).ok_or("a leaf has no children")?;
    let free = block.nodes.iter().find(|node| reads(spot, node, NOTHING));
    let free = free.filter(|_| syntax.is_positional(spot.file, block));
    Ok((spot, block, free.or(block.nodes.last()).ok_or("the block is empty")?))
}

fn insert(syntax: &Syntax<'_>, at: usize, place: Place, new: New<'_>) -> Result<Splice, Refusal> {
    let (spot, block, beside) = destination(syntax, at, place)?;
    // A `case` says something by its value, even with nothing to do.
    let is_placeholder = steps(block).count() == 1
        && block_name(beside) != "case"
        && reads(spot, beside, &placeholder(spot, block));
    let side = match (syntax.is_positional(spot.file, block), place) {
        (true, _) if reads(spot, beside, NOTHING) => Side::Instead,
        (true, _) => return Err(ALL_GIVEN.into()),
        _ if is_placeholder => Side::Instead,
        (_, Place::Before) => Side::Before,
        (_, Place::After | Place::Inside) => Side::After,
    };
    Ok(spot.put(beside.span, side, &fit(syntax, spot, block, new)?))
}

/// Whether a node is written as a text is, leaving aside spaces and line ends.
fn reads(spot: Spot<'_>, node: &Node<'_>, text: &str) -> bool {
    let is_ink = |character: &char| !character.is_whitespace();
    spot.text[node.span.range()].chars().filter(is_ink).eq(text.chars().filter(is_ink))
}

/// Every child of a priority or utility selector must be a `score`, and of a `match` a `case`.
fn fit(
    syntax: &Syntax<'_>,
    spot: Spot<'_>,
    block: Block<'_>,
    new: New<'_>,
) -> Result<String, Refusal> {
    let case = if new.name == "case" { None } else { free_case(syntax, spot, block)? };
    let has_scores = block.nodes.iter().any(|node| block_name(node) == "score");
    let head = match case {
        Some(head) => head,
        None if new.needs_match => return Err("a `case` goes in a `match`".into()),
        None if has_scores && new.name != "score" => SCORE.into(),
        None => return Ok(new.text.into()),
    };
    Ok(match new.text.contains(['\n', '/']) {
        true => format!("{head} {{\n{}\n}}", spot.indented(new.text)),
        false => format!("{head} {{ {} }}", new.text),
    })
}

/// The head of a new `case`, if the block is that of a `match`.
fn free_case(
    syntax: &Syntax<'_>,
    spot: Spot<'_>,
    block: Block<'_>,
) -> Result<Option<String>, Refusal> {
    let Some(node) = syntax.match_of(spot.file, block) else { return Ok(None) };
    let none_left = "this `match` has no value left for another `case`; add to one that it has";
    Ok(Some(format!("case({})", syntax.free_values(node).first().ok_or(none_left)?)))
}

/// The name of a node that has a block. It is empty for any other.
pub fn block_name<'a>(node: &Node<'a>) -> &'a str {
    match node.kind {
        NodeKind::Named(named) if named.block.is_some() => named.name.text,
        _ => "",
    }
}
