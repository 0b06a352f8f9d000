//! Reads the running-node stack: which nodes are running, from the resume words alone.
//!
//! Halting, listing, saving and checksums all go through this one walk.

use crate::bytecode::NodeId;
use crate::bytecode::wire::stored_enum;
use crate::code::{Below, Code};

/// A walk over the running nodes at and below one, in the order in which they are halted: each
/// after its children, and siblings in written order.
///
/// It is given the state at each step, so the state may change in between.
pub(crate) struct Running {
    top: NodeId,
    next: Option<Visit>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Visit {
    pub node: NodeId,
    pub stage: Stage,
}

stored_enum! {
    /// How far a node on the stack has got.
    pub(crate) enum Stage {
        /// It is running by itself: a leaf, a loop between rounds, a cooldown that waits.
        0 => Waiting,
        /// It has children on the stack.
        1 => Inside,
        /// A reload has put it in the place of a running node. The next tick enters it.
        2 => Pending,
    }
}

impl Running {
    /// `top` is running, or else is the root or a thread, whose word says whether it is.
    pub fn new(code: &Code, state: &[u8], top: NodeId) -> Self {
        Self {
            top,
            next: code.map.resume_point(state, top).is_running().then(|| deepest(code, state, top)),
        }
    }

    pub fn next(&mut self, code: &Code, state: &[u8]) -> Option<Visit> {
        let visit = self.next.take()?;
        if visit.node != self.top {
            let parent = code.parent(visit.node);
            let sibling = code
                .has_threads(parent)
                .then(|| next_thread(code, state, parent, code.module()[visit.node].end));
            self.next = Some(match sibling.flatten() {
                Some(sibling) => deepest(code, state, sibling),
                None => Visit { node: parent, stage: Stage::Inside },
            });
        }
        Some(visit)
    }

    /// The whole stack of an agent.
    pub fn all<'a>(code: &'a Code, state: &'a [u8]) -> impl Iterator<Item = Visit> + 'a {
        let mut walk = Self::new(code, state, code.root);
        core::iter::from_fn(move || walk.next(code, state))
    }
}

/// The first of `parent`'s children, from `first` on, that is running.
pub(crate) fn next_thread(
    code: &Code,
    state: &[u8],
    parent: NodeId,
    first: NodeId,
) -> Option<NodeId> {
    let mut children = code.module().siblings(first, code.module()[parent].end);
    children.find(|&child| {
        code.map.facts[child].runs && code.map.resume_point(state, child).is_running()
    })
}

fn deepest(code: &Code, state: &[u8], mut node: NodeId) -> Visit {
    loop {
        let pc = code.map.resume_point(state, node);
        if let Some(node) = pc.as_pending() {
            return Visit { node, stage: Stage::Pending };
        }
        let point = code.map.points[pc.index()].expect("a resume word holds a point");
        node = match point.below {
            Below::Nothing => return Visit { node: point.node, stage: Stage::Waiting },
            Below::Child(child) => child,
            Below::Threads => match next_thread(code, state, point.node, point.node.body()) {
                Some(child) => child,
                None => return Visit { node: point.node, stage: Stage::Inside },
            },
        };
    }
}
