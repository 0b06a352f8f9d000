//! Sums nodes up in ways that do not depend on their positions, to compare across programs.

use alloc::vec::Vec;

use crate::bytecode::wire::Wire;
use crate::bytecode::{ExprOp, Kind, LeafId, Module, NodeOp, Step};
use crate::code::{Code, PerNode};
use crate::hash::Hash;
use crate::host::Leaf;

#[derive(Clone, Copy, Default)]
pub(super) struct Fingerprint {
    /// What it is, and what it calls. Only nodes of one sort can stand for one another.
    pub sort: u64,
    /// The sort, with its options and operands.
    pub head: u64,
    /// The heads of it and all below it.
    pub exact: u64,
    /// The same, with every constant alike.
    pub shape: u64,
    /// A bit for the sort of each leaf below it.
    pub leaves: u64,
}

pub(super) fn fingerprints(code: &Code) -> PerNode<Fingerprint> {
    let module = code.module();
    let leaves: Vec<u64> =
        (0..module.leaves.len()).map(|index| leaf(module, LeafId::new(index))).collect();
    let exprs = expressions(module, &leaves);

    let mut prints = PerNode::<Fingerprint>::new(module, code.root);
    for node in module.subtree(code.root).rev() {
        let op = module[node].op;
        let sort = Hash::EMPTY.text(op.keyword());
        let sort = match op {
            NodeOp::Call(leaf) | NodeOp::Finally(Step::Call(leaf)) => {
                sort.number(leaves[leaf.index()])
            }
            NodeOp::Tree(tree) => sort.text(&module[tree].name),
            NodeOp::On(event) | NodeOp::WaitFor(event) => sort.text(&module[event]),
            // A clean-up that changes another variable is another clean-up.
            NodeOp::Finally(Step::Assign) => {
                sort.number(exprs[module.operands_of(node)[0].index()][0])
            }
            _ => sort,
        };
        let mut options = sort;
        match op {
            NodeOp::Service(Step::Call(leaf)) => options = options.number(leaves[leaf.index()]),
            NodeOp::When(_) | NodeOp::Cooldown(..) | NodeOp::Parallel(_) => op.write(&mut options),
            _ => {}
        }
        let operands = module.operands_of(node).iter().map(|operand| exprs[operand.index()]);
        let (head, shape) = operands.fold((options, sort), |(head, shape), [exact, vague]| {
            (head.number(exact), shape.number(vague))
        });

        let (mut exact, mut shape, mut leaves) = (head, shape, 0);
        for child in module.children(node).map(|child| prints[child]) {
            (exact, shape, leaves) =
                (exact.number(child.exact), shape.number(child.shape), leaves | child.leaves);
        }
        let leaves = if leaves == 0 { 1 << (sort.0 >> 58) } else { leaves };
        prints[node] =
            Fingerprint { sort: sort.0, head: head.0, exact: exact.0, shape: shape.0, leaves };
    }
    prints
}

fn leaf(module: &Module, id: LeafId) -> u64 {
    Hash::EMPTY.text(&module[id].name).text(&Leaf::new(module, id).outline()).0
}

/// For each expression, a sum of all of it, and one in which every constant is alike.
fn expressions(module: &Module, leaves: &[u64]) -> Vec<[u64; 2]> {
    let mut sums: Vec<[u64; 2]> = Vec::with_capacity(module.exprs.len());
    let strings: Vec<u64> = module.strings.iter().map(|text| Hash::of(text.as_bytes())).collect();
    let variables: Vec<Hash> =
        module.variables.iter().map(|variable| Hash::EMPTY.text(&variable.name)).collect();
    for expr in &module.exprs {
        let mut own = Hash::EMPTY;
        match (expr.op, expr.kind) {
            (ExprOp::Constant(value), Kind::String) if !value.is_none() => {
                own = own.number(strings[value.index()])
            }
            (ExprOp::Constant(value), Kind::Enum(id)) if !value.is_none() => {
                own = own.text(&module[id].values[value.index()])
            }
            (ExprOp::Variable(variable), _) => own = variables[variable.index()],
            (ExprOp::Ask(leaf), _) => own = own.number(leaves[leaf.index()]),
            (op, _) => op.write(&mut own),
        }
        let vague = if matches!(expr.op, ExprOp::Constant(_)) { Hash::EMPTY } else { own };
        let operands = module[expr.operands].iter().map(|operand| sums[operand.index()]);
        let sum = operands.fold([own, vague], |[exact, vague], below| {
            [exact.number(below[0]), vague.number(below[1])]
        });
        sums.push(sum.map(|hash| hash.0));
    }
    sums
}
