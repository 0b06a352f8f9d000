//! What the linker needs to know about each node, worked out from its children and its parent.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

use super::calls::UNBOUND;
use crate::bytecode::{ExprOp, Head, Module, NodeId, NodeOp, Role};

/// A value for each node of one tree.
#[derive(Debug)]
pub(crate) struct PerNode<T> {
    root: NodeId,
    values: Vec<T>,
}

impl<T: Clone + Default> PerNode<T> {
    pub fn new(module: &Module, root: NodeId) -> Self {
        Self { root, values: vec![T::default(); module[root].end.index() - root.index()] }
    }
}

impl<T> Index<NodeId> for PerNode<T> {
    type Output = T;

    #[inline]
    fn index(&self, node: NodeId) -> &T {
        &self.values[node.index() - self.root.index()]
    }
}

impl<T> IndexMut<NodeId> for PerNode<T> {
    fn index_mut(&mut self, node: NodeId) -> &mut T {
        &mut self.values[node.index() - self.root.index()]
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Facts {
    /// The root is its own parent.
    pub parent: NodeId,
    /// It can answer `running`.
    pub runs: bool,
    /// How many gates lie on its head paths.
    pub gates: u32,
    /// One of those gates is a `when` or an `on`.
    pub has_trigger: bool,
    /// One of its head paths has no gate.
    pub has_free_path: bool,
    /// It ends at once and needs no frame, so its code can be emitted twice.
    pub is_stateless: bool,
    /// A selector's child that can be running when an earlier one takes over.
    pub is_watched: bool,
    /// A reactive composite whose children are stateless but for the last. It acts as a guard
    /// on that one, and needs no resume word for each child.
    pub is_guard: bool,
    /// A reactive composite above it enters it again on every tick.
    pub is_repeated: bool,
}

pub(super) fn gather(module: &Module, root: NodeId, optimize: bool) -> PerNode<Facts> {
    let mut facts = PerNode::<Facts>::new(module, root);
    for node in module.subtree(root).rev() {
        if module[node].op == NodeOp::Selector {
            let mut after_trigger = false;
            for child in module.children(node) {
                facts[child].is_watched = after_trigger && facts[child].runs;
                after_trigger |= facts[child].has_trigger;
            }
        }
        facts[node] = from_children(module, &facts, node, optimize);
    }

    facts[root].parent = root;
    for node in module.subtree(root) {
        let op = module[node].op;
        for child in module.children(node) {
            let is_last = module[child].end == module[node].end;
            let is_passed_again = op.is_reactive() && (op == NodeOp::ReactiveParallel || !is_last);
            facts[child].parent = node;
            facts[child].is_repeated = facts[node].is_repeated || is_passed_again;
        }
    }
    facts
}

fn from_children(module: &Module, facts: &PerNode<Facts>, node: NodeId, optimize: bool) -> Facts {
    let op = module[node].op;
    let children = module.children(node).map(|child| &facts[child]);
    let head = children.clone().take(match op.head() {
        Head::Ends => 0,
        Head::First => 1,
        Head::Any => usize::MAX,
    });

    let runs = match op {
        NodeOp::Call(leaf) => module[leaf].role != Role::Condition,
        NodeOp::Wait | NodeOp::WaitUntil | NodeOp::WaitFor(_) | NodeOp::Running => true,
        NodeOp::Repeat | NodeOp::Retry | NodeOp::Cooldown(_, true) => true,
        _ => children.clone().any(|child| child.runs),
    };
    let needs_no_frame =
        matches!(
            op,
            NodeOp::Call(_)
                | NodeOp::Assign
                | NodeOp::Check
                | NodeOp::Success
                | NodeOp::Failure
                | NodeOp::Log
        ) || matches!(
            op,
            NodeOp::Sequence | NodeOp::Selector | NodeOp::If | NodeOp::Tree(_) | NodeOp::When(_)
        ) || matches!(op, NodeOp::Invert | NodeOp::ForceSuccess | NodeOp::ForceFailure);
    let is_guard = matches!(op, NodeOp::ReactiveSequence | NodeOp::ReactiveSelector)
        && module.children(node).all(|child| match module[child].end == module[node].end {
            true => facts[child].runs,
            false => facts[child].is_stateless,
        });

    Facts {
        runs,
        gates: u32::from(op.is_gate()) + head.clone().map(|child| child.gates).sum::<u32>(),
        has_trigger: op.is_trigger() || head.clone().any(|child| child.has_trigger),
        has_free_path: op.head() == Head::Ends
            || !op.is_gate() && head.clone().any(|c| c.has_free_path),
        is_stateless: !runs && needs_no_frame && children.clone().all(|child| child.is_stateless),
        is_guard: optimize && is_guard,
        ..Facts::default()
    }
}

/// Whether the node is a decorator with something to do on each later tick, before its body.
pub(super) fn has_duty(op: NodeOp) -> bool {
    match op {
        NodeOp::When(abort) => abort.halts_body(),
        NodeOp::On(_) | NodeOp::Timeout | NodeOp::Service(_) => true,
        _ => false,
    }
}

/// What the linker needs to know about an expression.
#[derive(Clone, Copy)]
pub(super) struct Traits {
    pub may_be_none: bool,
    pub asks_host: bool,
}

impl Traits {
    pub fn of_all(module: &Module, numbers: &[u32]) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::with_capacity(module.exprs.len());
        for expr in &module.exprs {
            let operands = module[expr.operands].iter().map(|operand| all[operand.index()]);
            let lacks_operand = operands.clone().any(|operand| operand.may_be_none);
            let may_be_none = match expr.op {
                ExprOp::Constant(value) => value.is_none(),
                ExprOp::Variable(variable) => module[variable].ty.optional,
                ExprOp::Now | ExprOp::Compare(_) => false,
                ExprOp::Apply(operator) => lacks_operand || operator.is_partial(),
                ExprOp::And | ExprOp::Or | ExprOp::Random => lacks_operand,
                // A host may answer any query with `none`, whatever its type.
                ExprOp::Ask(leaf) => {
                    module[leaf].role != Role::Condition || numbers[leaf.index()] == UNBOUND
                }
            };
            let asks_host =
                matches!(expr.op, ExprOp::Ask(_)) || operands.clone().any(|each| each.asks_host);
            all.push(Self { may_be_none, asks_host });
        }
        all
    }
}
