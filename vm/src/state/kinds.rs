//! What patching needs to know about each kind of node.

use crate::bytecode::{CooldownFrom, NodeOp};

/// A kind of state that outlives a node's runs. It only ever moves to a node of the same kind.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Lasting {
    /// How often a body has been entered.
    Count,
    /// The clock time from which a body may be entered again.
    Timer,
}

pub(super) fn lasting(op: NodeOp) -> Option<Lasting> {
    match op {
        NodeOp::Limit => Some(Lasting::Count),
        NodeOp::Cooldown(..) => Some(Lasting::Timer),
        _ => None,
    }
}

/// Whether the node writes its lasting state before it enters its body.
pub(super) fn spends_on_entry(op: NodeOp) -> bool {
    matches!(op, NodeOp::Limit | NodeOp::Cooldown(CooldownFrom::Start, _))
}

/// Whether the node itself can change a variable or the host's world.
pub(super) fn has_effect(op: NodeOp) -> bool {
    op.step().is_some()
}

/// Whether the node's operands say in which situation its body runs.
pub(super) fn is_condition(op: NodeOp) -> bool {
    matches!(op, NodeOp::When(_) | NodeOp::On(_) | NodeOp::If | NodeOp::Score)
}

/// Whether a node can be put on the stack above a running node, without ever having been entered.
pub(super) fn needs_no_entry(op: NodeOp) -> bool {
    use NodeOp::*;
    op.is_fork()
        || matches!(
            op,
            Sequence
                | Selector
                | Tree(_)
                | Scope
                | When(_)
                | Invert
                | ForceSuccess
                | ForceFailure
                | Repeat
                | Retry
                | Weight
        )
}
