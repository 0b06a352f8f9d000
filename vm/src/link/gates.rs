//! Lists the gates on head paths, in the order in which a selector tests and notes them.
//!
//! The gates that head paths connect lie together in tree order. Those of any child, or of any
//! number of leading children, are therefore one run, which every selector above shares: the table
//! has one entry for each gate however deeply selectors nest.

use alloc::vec::Vec;

use super::facts::{Facts, PerNode};
use super::op::{GateId, Triggers};
use crate::bytecode::{Bytecode, Head, NodeId, NodeOp};

/// Ancestors come before their descendants, so whether one of the nodes named here lies inside a
/// selector is a comparison of ids. `NodeId(0)`, a root, stands for no node.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gate {
    /// The first gate that is not below this one.
    pub end: GateId,
    pub node: NodeId,
    /// The innermost scope whose locals it names. A path that begins outside that scope ends
    /// before this gate.
    pub scope: NodeId,
    /// Some head path ends below it with no further gate.
    pub ends_path: bool,
    /// The nearest `when` and the nearest `on` above it on its path.
    pub above: Triggers,
    /// The same, counting itself.
    pub through: Triggers,
}

/// Gives the table, and each node's first gate.
pub(super) fn list(
    bytecode: &Bytecode,
    root: NodeId,
    facts: &PerNode<Facts>,
) -> (Vec<Gate>, PerNode<GateId>) {
    let module = bytecode.module();
    let mut first = PerNode::<GateId>::new(module, root);
    let mut above = PerNode::<Triggers>::new(module, root);
    let mut unclaimed = facts[root].gates;
    let mut gates = Vec::new();

    for node in module.subtree(root) {
        let op = module[node].op;
        let mut through = above[node];
        match op {
            NodeOp::On(_) => through.on = node,
            _ if op.is_trigger() => through.when = node,
            _ => {}
        }
        if op.is_gate() {
            let gate = Gate {
                end: first[node] + facts[node].gates,
                node,
                scope: bytecode.innermost_scope(node).unwrap_or_default(),
                ends_path: facts[node.body()].has_free_path,
                above: above[node],
                through,
            };
            gates.push((first[node], gate));
        }

        let mut next = first[node] + u32::from(op.is_gate());
        for child in module.children(node) {
            let is_on_path =
                op.head() == Head::Any || op.head() == Head::First && child == node.body();
            let counter = if is_on_path { &mut next } else { &mut unclaimed };
            first[child] = *counter;
            *counter += facts[child].gates;
            if is_on_path {
                above[child] = through;
            }
        }
    }
    gates.sort_by_key(|&(id, _)| id);
    (gates.into_iter().map(|(_, gate)| gate).collect(), first)
}
