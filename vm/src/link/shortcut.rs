//! Shortens the way from a duty to the running leaf.

use alloc::vec::Vec;

use super::assemble::{Draft, Graph};
use crate::block::Offset;
use crate::bytecode::NodeId;
use crate::code::{Op, Pc};

/// A walk of a reactive selector, to be made into one for when a given child is running.
pub(super) struct Shortcut {
    /// Unbound so far.
    pub label: Pc,
    pub walk: Pc,
    /// The running child's resume word.
    pub word: Offset,
    /// Resumes that child.
    pub resume: Pc,
    pub origin: NodeId,
}

/// The copies for one child are cut off here, which keeps the code linear.
const MOST_COPIED: usize = 8;

/// The earlier children are known not to be running. While each begins with a test, that test is
/// copied, to go straight on to the next copy when it fails.
pub(super) fn take(graph: &mut Graph, Shortcut { label, walk, word, resume, origin }: Shortcut) {
    let mut tests = Vec::new();
    let mut at = walk;
    let mut rest = loop {
        at = graph.resolve(at);
        let Some(draft @ Draft { mut op, next: Some(next), .. }) = graph.instruction(at) else {
            break at;
        };
        match op {
            Op::Thread { word: found, .. } if found == word => break resume,
            _ if tests.len() == MOST_COPIED => break at,
            // Any other word is that of an earlier child: a nested one is cleared before it is read.
            Op::Thread { .. } => at = next,
            Op::TestWord { .. }
            | Op::TestFloat { .. }
            | Op::TestFlag { .. }
            | Op::Compare { .. }
            | Op::Ask { .. } => {
                // A tick that would restart at the test itself can restart at the copy.
                let restart = draft.restart.filter(|&restart| graph.resolve(restart) != at);
                tests.push(Draft { origin, restart, usually_jumps: true, ..draft });
                at = op.targets().next().map_or(next, |otherwise| *otherwise);
            }
            _ => break at,
        }
    };
    for mut test in tests.into_iter().rev() {
        test.op.targets().for_each(|otherwise| *otherwise = rest);
        rest = graph.add(test);
    }
    graph.bind(label, rest);
}
