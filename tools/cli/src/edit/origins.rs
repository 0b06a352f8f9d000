//! Tells where each node was written before an edit, so that its boxes can keep their ids.

use std::collections::HashMap;
use std::ops::Range;

use bt_grammar::Arena;
use bt_grammar::ast::{NodeKind, Span};

use super::splice::Splice;

/// From the file and offset at which a node begins, to those at which it began. New nodes are left out.
pub type Origins = HashMap<(usize, u32), (usize, u32)>;

/// For a change that adds, moves and removes no node, such as a rename.
pub fn in_order(old: &[&str], new: &[String]) -> Origins {
    let files = old.iter().zip(new).enumerate().flat_map(|(file, (old, new))| {
        let pairs = heads(new).into_iter().zip(heads(old));
        pairs.map(move |(new, old)| ((file, new.start), (file, old.start)))
    });
    files.collect()
}

/// The origins in one file. `spliced` is its old text after the splices, which are in order, and
/// `formatted` has the same nodes as that.
pub fn after_splices(
    old: &[&str],
    file: usize,
    splices: &[&Splice],
    spliced: &str,
    formatted: &str,
) -> Origins {
    let new = heads(spliced);
    let mut origins = vec![None; new.len()];
    // How far both texts have been gone through.
    let (mut old_at, mut new_at) = (0, 0);
    for splice in splices.iter().map(Some).chain([None]) {
        let copied = splice.map_or(old[file].len(), |splice| splice.range.start) - old_at;
        for index in within(&new, new_at..new_at + copied) {
            origins[index] = Some((file, new[index].start - new_at as u32 + old_at as u32));
        }
        let Some(splice) = splice else { break };
        let inserted = new_at + copied..new_at + copied + splice.text.len();
        (old_at, new_at) = (splice.range.end, inserted.end);

        let Some((source, span)) = splice.carried else { continue };
        let (all, inserted) = (heads(old[source]), within(&new, inserted));
        let carried = &all[within(&all, span.range())];
        // The carried nodes may have been given new ones around them, which come first.
        let words =
            |text: &'_ str, head: &Span| text[head.range()].replace(char::is_whitespace, "");
        let reads_alike = |&first: &usize| {
            let mut pairs = carried.iter().zip(&new[first..]);
            pairs.all(|(was, is)| words(old[source], was) == words(spliced, is))
        };
        let first = inserted.clone().find(reads_alike).unwrap_or(inserted.start);
        for (index, head) in (first..inserted.end).zip(carried) {
            origins[index] = Some((source, head.start));
        }
    }
    let pairs = heads(formatted).into_iter().zip(origins);
    pairs.filter_map(|(head, origin)| Some(((file, head.start), origin?))).collect()
}

/// The head of each node and `else if`, and each local, in written order.
fn heads(text: &str) -> Vec<Span> {
    let (arena, mut heads) = (Arena::new(), Vec::new());
    for body in bt_grammar::parse(text, &arena).file.trees().filter_map(|tree| tree.block) {
        body.walk(&mut |node, _| match node.kind {
            NodeKind::Var(_) => heads.push(node.span),
            _ => heads.extend(node.heads()),
        });
    }
    heads.sort_unstable();
    heads
}

/// The indices of the heads that begin in a range of bytes.
fn within(heads: &[Span], bytes: Range<usize>) -> Range<usize> {
    let before = |offset: usize| heads.partition_point(|head| (head.start as usize) < offset);
    before(bytes.start)..before(bytes.end)
}
