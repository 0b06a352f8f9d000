//! Puts a node around another, takes one from around its children, and adds an `else`.

use bt_grammar::ast::{NodeKind, Span};

use super::insert::{block_name, dedented, steps};
use super::locate::{Syntax, Written};
use super::splice::{Side, Splice};
use super::{NOTHING, Refusal, palette};
use crate::graph::Sort;

pub fn wrap(syntax: &Syntax<'_>, item: usize, entry: &str) -> Result<Splice, Refusal> {
    let ((spot, node, _), entry) = (syntax.spot(item)?.node()?, palette::find(syntax, entry)?);
    entry.body.as_ref().ok_or("only a node with a block can go around another")?;
    let around = |inner: &str, after: &str| {
        let inner = spot.wrap(node.span, inner, &[]);
        Splice { text: format!("{} {{ {} }}{after}", entry.head, inner.text), ..inner }
    };
    Ok(match &*entry.name {
        "match" => around(&syntax.new_match()[1], &format!(" else {{ {NOTHING} }}")),
        "priority selector" | "utility selector" => around("score(0.5)", ""),
        name => {
            let others = syntax.blocks_of(name).len().saturating_sub(1);
            spot.wrap(node.span, &entry.head, &vec![NOTHING; others])
        }
    })
}

pub fn unwrap(syntax: &Syntax<'_>, item: usize) -> Result<Splice, Refusal> {
    let (spot, node, outer) = syntax.spot(item)?.node()?;
    let block = match Vec::from_iter(node.blocks())[..] {
        [] => return Err("this node has no block to unwrap".into()),
        [&block] => block,
        _ => return Err("its `else` would be lost; move or delete that first".into()),
    };
    let is_comment_lost =
        |comment: &Span| (node.span.start..block.span.start).contains(&comment.start);
    if spot.comments.iter().any(is_comment_lost) {
        return Err("that would remove a comment; do it in the text".into());
    }
    // The nodes of `when(c) { a() b() }` run one after the other, and must not become two branches
    // of a selector. Locals need a block of their own too.
    let items = &syntax.outline.items;
    let is_among_branches = syntax.is_positional(spot.file, outer)
        || items[item].parent.is_some_and(|parent| {
            items[parent].sort == Sort::Composite && items[parent].label != "sequence"
        });
    let count = steps(block).count();
    let is_implied_sequence = count > 1 && items[item].sort != Sort::Composite;
    if is_implied_sequence && is_among_branches || count < block.nodes.len() {
        if items[item].sort == Sort::Composite {
            return Err("its locals need its block; move or delete them first".into());
        }
        return Ok(spot.replace(Span::new(node.span.start, block.span.start), "sequence "));
    }
    let inside = Span::new(block.span.start + 1, block.span.end - 1);
    let text = dedented(&spot.text[inside.range()]);
    Ok(spot.put(node.span, Side::Instead, &text).carrying(spot.file, inside))
}

/// An `else if` goes after the branch that is given, and an `else` after the last.
pub fn add_else(syntax: &Syntax<'_>, item: usize, has_condition: bool) -> Result<Splice, Refusal> {
    let spot = syntax.spot(item)?;
    let is_match = matches!(spot.written, Written::Node(node, _) if block_name(node) == "match");
    let own = match spot.written {
        Written::Node(node, _) if is_match || matches!(node.kind, NodeKind::If { .. }) => {
            node.blocks().next().copied()
        }
        Written::Alternative { branch: Some(_), block, .. } => Some(block),
        _ => None,
    };
    let own = own.ok_or("only an `if` or a `match` can have an `else`")?;
    if has_condition {
        if is_match {
            return Err("a `match` has cases, and no `else if`".into());
        }
        let text = format!(" else {}", palette::find(syntax, "if")?.text());
        return Ok(Splice::insert(spot.file, own.span.end, text));
    }
    // In the outline, each `else if` and `else` is the last child of the branch before it.
    let last = syntax.outline.items[item].children.last().map(|&last| (last, syntax.spot(last)));
    match last {
        Some((_, Ok(last)))
            if matches!(last.written, Written::Alternative { branch: None, .. }) =>
        {
            Err("it has an `else` already".into())
        }
        Some((index, Ok(last))) if matches!(last.written, Written::Alternative { .. }) => {
            add_else(syntax, index, false)
        }
        _ => Ok(Splice::insert(spot.file, own.span.end, format!(" else {{ {NOTHING} }}"))),
    }
}
