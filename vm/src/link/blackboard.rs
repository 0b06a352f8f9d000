//! Lists the blackboard as the host sees it, and finds the variables whose change ends a sleep.

use alloc::vec;
use alloc::vec::Vec;

use super::facts::{Facts, PerNode};
use super::layout::Layout;
use crate::block::Place;
use crate::bytecode::{Abort, ExprOp, Module, NodeId, NodeOp, Type};
use crate::hash::Hash;

/// A blackboard variable.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    /// Its name and type, by which a [`Var`](crate::Var) knows it in any program.
    pub key: u64,
    pub ty: Type,
    pub place: Place,
    /// Whether a sleeping agent must wake when it changes.
    pub is_watched: bool,
}

pub(crate) const fn variable_key(name: &str, signature: &str) -> u64 {
    Hash::EMPTY.text(name).text(signature).0
}

pub(super) fn cells(
    module: &Module,
    root: NodeId,
    facts: &PerNode<Facts>,
    layout: &Layout,
) -> Vec<Cell> {
    let mut is_read_again = vec![false; module.exprs.len()];
    for node in module.subtree(root) {
        if layout.sleeps && (facts[node].is_repeated || reads_on_later_ticks(module[node].op)) {
            module
                .operands_of(node)
                .iter()
                .for_each(|operand| is_read_again[operand.index()] = true);
        }
    }
    let mut is_watched = vec![false; module.variables.len()];
    for (index, expr) in module.exprs.iter().enumerate().rev() {
        if is_read_again[index] {
            module[expr.operands].iter().for_each(|operand| is_read_again[operand.index()] = true);
            if let ExprOp::Variable(variable) = expr.op {
                is_watched[variable.index()] = true;
            }
        }
    }

    let cells = module.blackboard().map(|(id, variable, _)| Cell {
        key: variable_key(&variable.name, &module.type_signature(variable.ty)),
        ty: variable.ty,
        place: layout.variables[id.index()],
        is_watched: is_watched[id.index()],
    });
    cells.collect()
}

/// Running actions and slots read their arguments again too, but they never sleep.
fn reads_on_later_ticks(op: NodeOp) -> bool {
    match op {
        NodeOp::When(abort) => abort != Abort::Never,
        NodeOp::WaitUntil | NodeOp::Score | NodeOp::Limit | NodeOp::Cooldown(..) => true,
        _ => false,
    }
}
