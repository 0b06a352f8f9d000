//! Lists the gates on head paths, so that testing a child's triggers is one walk of a flat array.
//!
//! The gates that head paths connect lie together in tree order. Those of any child, or of any
//! number of leading children, are therefore one run, which every selector above shares: the table
//! has one entry for each gate however deeply selectors nest.

use alloc::vec::Vec;

use super::facts::{Facts, PerNode};
use super::fuse::{Fused, fuse};
use super::layout::Layout;
use super::op::GateId;
use crate::block::Offset;
use crate::bytecode::{Bytecode, ExprId, Head, NodeId, NodeOp};

/// Ancestors come before their descendants, so whether one of the nodes named here lies inside a
/// selector is a comparison of ids. `NodeId(0)`, a root, stands for no node.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gate {
    pub test: GateTest,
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

impl Gate {
    /// The triggers of the path that ends at, or just before, this gate, as a selector sees it.
    pub fn triggers(&self, selector: NodeId) -> Triggers {
        if self.scope > selector { self.above } else { self.through }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Triggers {
    pub when: NodeId,
    pub on: NodeId,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum GateTest {
    Fused(Fused),
    Expr(ExprId),
    Cool { timer: Offset },
    Event { raised: Offset, taken: Offset },
    Below { count: Offset, limit: ExprId },
}

/// Gives the table, and each node's first gate.
pub(super) fn list(
    bytecode: &Bytecode,
    root: NodeId,
    facts: &PerNode<Facts>,
    layout: &Layout,
    optimize: bool,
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
                test: test(bytecode, layout, node, optimize),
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

fn test(bytecode: &Bytecode, layout: &Layout, node: NodeId, optimize: bool) -> GateTest {
    let module = bytecode.module();
    let lasting = layout.frames[node].lasting;
    let operand = || module.operands_of(node)[0];
    match module[node].op {
        NodeOp::On(event) => GateTest::Event { raised: layout.raised(event), taken: lasting },
        NodeOp::Limit => GateTest::Below { count: lasting, limit: operand() },
        NodeOp::Cooldown(..) => GateTest::Cool { timer: lasting },
        _ => fuse(module, layout, operand())
            .filter(|_| optimize)
            .map_or(GateTest::Expr(operand()), GateTest::Fused),
    }
}
