//! Which children of a node have a part in how it stands now.

use bt_debug::internal::Change;
use bt_vm::internal::{NodeId, NodeOp};

use super::Explainer;

/// A child that has neither of these was not reached.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    /// Something has happened to it.
    Reached,
    /// Nothing has, but it may have run before the first tick that was seen.
    Unknown,
}

impl Explainer<'_> {
    /// `is_blind` says that no entry has been seen of the node, or of one above it.
    ///
    /// A node that tries its children in order no longer looks at those after the running one, so
    /// what they did before this tick is beside the point. So are the cases that a `match` has left,
    /// and the body of a gate that has closed since it ran.
    pub(super) fn reach_of_children(&self, node: NodeId, is_blind: bool) -> Vec<(NodeId, Reach)> {
        let (past, op, children) = (self.past, self.module[node].op, self.module.children(node));
        if self.has_closed_since_end(node) {
            return Vec::new();
        }
        let is_in_order =
            matches!(op, NodeOp::Selector | NodeOp::ReactiveSelector | NodeOp::ReactiveSequence);
        let running = children.clone().find(|&child| is_in_order && past.is_running(child));
        let latest = |child: NodeId| {
            let end = past.of(child).end.as_ref().map(|end| end.order);
            past.is_running(child).then_some(u64::MAX).or(end)
        };
        let active = children.clone().filter(|&child| latest(child).is_some());
        let chosen =
            active.clone().filter(|_| op == NodeOp::Match).max_by_key(|&case| latest(case));
        let first_active = active.clone().next();

        let reach = |child: NodeId| {
            let is_current = running.is_none_or(|running| child <= running)
                && chosen.is_none_or(|case| child == case);
            let may_have_run = match op {
                NodeOp::Sequence => first_active.is_none_or(|first| child < first),
                NodeOp::If => first_active.is_none(),
                _ => true,
            };
            match past.has_news(self.module, child) {
                true => (is_current || past.fresh_end(child).is_some()).then_some(Reach::Reached),
                false => (is_current && is_blind && may_have_run).then_some(Reach::Unknown),
            }
        };
        children.filter_map(|child| Some((child, reach(child)?))).collect()
    }

    /// Whether the last word on a gate is that a selector found it closed.
    fn has_closed_since_end(&self, gate: NodeId) -> bool {
        let memory = self.past.of(gate);
        let closing = memory.test.as_ref().filter(|test| test.event.change == Change::Closed);
        closing.is_some_and(|test| memory.end.as_ref().is_none_or(|end| end.order < test.order))
            && !self.past.is_running(gate)
            && self.past.fresh_end(gate).is_none()
    }
}
