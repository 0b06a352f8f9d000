//! Replaces chains of equality tests on one variable with jump tables.
//!
//! It works on instructions, so it serves a `selector` of `check`s or `when`s, an `else if` chain
//! and `a == 1 || a == 2 || …` alike. The later tests stay, for a child that fails after its test.

use alloc::vec;
use alloc::vec::Vec;

use super::assemble::{Draft, Graph};
use crate::bytecode::NodeId;
use crate::code::{Case, Op, Pc, Slice, WordRange};
use crate::memory::Address;

/// Fewer tests than this are as quick one by one.
const FEWEST_CASES: usize = 4;
/// A table may have this many entries for each case before a search takes its place.
const MOST_SPREAD: u64 = 4;

struct Link {
    at: Address,
    case: Case,
    otherwise: Pc,
    origin: NodeId,
}

pub(super) fn build_tables(graph: &mut Graph) {
    let labels = graph.labels();
    let mut is_later = vec![false; labels.len()];
    for label in labels.clone() {
        if let Some(first) = link(graph, label)
            && link(graph, first.otherwise).is_some_and(|second| second.at == first.at)
        {
            is_later[first.otherwise.index()] = true;
        }
    }

    // Chains can merge. Each test joins one table only, which keeps the tables linear in size.
    let mut is_used = vec![false; labels.len()];
    for head in labels.filter(|label| !is_later[label.index()]) {
        let Some(Link { at, origin, .. }) = link(graph, head) else { continue };
        let (mut cases, mut otherwise) = (Vec::new(), head);
        while let Some(next) = link(graph, otherwise).filter(|next| next.at == at)
            && !core::mem::replace(&mut is_used[otherwise.index()], true)
        {
            cases.push(next.case);
            otherwise = next.otherwise;
        }
        if cases.len() >= FEWEST_CASES {
            let op = table(graph, at, cases, otherwise);
            graph.define(head, Draft::last(op, origin));
        }
    }
}

fn link(graph: &mut Graph, label: Pc) -> Option<Link> {
    let Draft { op, next, origin, .. } = graph.instruction(label)?;
    let Op::TestWord { at, range: WordRange { low, span: 0 }, otherwise } = op else { return None };
    let case = Case { key: low, target: next? };
    Some(Link { at, case, otherwise: graph.resolve(otherwise), origin })
}

fn table(graph: &mut Graph, at: Address, mut cases: Vec<Case>, otherwise: Pc) -> Op {
    // The sort is stable, so of two tests for one key the earlier stays.
    cases.sort_by_key(|case| case.key as i32);
    cases.dedup_by_key(|case| case.key);
    let low = cases[0].key;
    let spread = u64::from(cases[cases.len() - 1].key.wrapping_sub(low)) + 1;
    let start = graph.cases.len() as u32;

    if spread > MOST_SPREAD * cases.len() as u64 {
        let count = cases.len() as u32;
        graph.cases.extend(cases);
        return Op::Search { at, cases: Slice { start, count }, otherwise };
    }
    let count = spread as u32;
    graph
        .cases
        .extend((0..count).map(|step| Case { key: low.wrapping_add(step), target: otherwise }));
    for case in cases {
        graph.cases[(start + case.key.wrapping_sub(low)) as usize] = case;
    }
    Op::Switch { at, low, cases: Slice { start, count }, otherwise }
}
