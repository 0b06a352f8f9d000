//! Lists the blackboard as the host sees it, and finds the variables whose change ends a sleep.

use alloc::vec;
use alloc::vec::Vec;

use super::facts::{Facts, PerNode};
use super::layout::Layout;
use super::range::{WordRange, float_rank};
use crate::block::Place;
use crate::bytecode::{
    Abort, Comparison, Domain, Expr, ExprId, ExprOp, Kind, Module, NodeId, NodeOp, Type, VariableId,
};
use crate::hash::Hash;
use crate::value::Raw;

/// A blackboard variable.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    /// Its name and type, by which a [`Var`](crate::Var) knows it in any program.
    pub key: u64,
    pub ty: Type,
    /// The sum of `key` and the type's [shape](Type::shape), so that one comparison checks both.
    pub shaped_key: u64,
    pub place: Place,
    pub watch: Watch,
}

/// Which changes to a variable must wake an agent.
#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub(crate) enum Watch {
    Never,
    /// Guards only compare it with constants, and see nothing of a change that crosses none.
    Thresholds(Thresholds),
    Always,
}

/// The least word, or the least [rank](float_rank) of a float, above each threshold. Spare entries
/// are `i32::MIN`, which nothing is below.
type Thresholds = [i32; 8];

impl Watch {
    /// Also sees the word enter or leave a range.
    fn with(self, range: WordRange) -> Self {
        let mut words = match self {
            Self::Never => [i32::MIN; 8],
            Self::Thresholds(words) => words,
            Self::Always => return self,
        };
        for edge in [range.low, range.end()] {
            match words.iter_mut().find(|word| [edge as i32, i32::MIN].contains(word)) {
                Some(word) => *word = edge as i32,
                None if edge as i32 == i32::MIN => {}
                None => return Self::Always,
            }
        }
        Self::Thresholds(words)
    }

    #[inline(always)]
    pub fn sees(&self, kind: Kind, old: Raw, new: Raw) -> bool {
        match self {
            Self::Never => false,
            _ if old == new => false,
            Self::Thresholds(words) => {
                let rank =
                    |bits: u32| if kind == Kind::Float { float_rank(bits) } else { bits } as i32;
                let (old, new) = (rank(old.low as u32), rank(new.low as u32));
                words.iter().fold(false, |any, &word| any | ((old < word) != (new < word)))
            }
            Self::Always => true,
        }
    }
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
        if layout.has_wake_time
            && (facts[node].is_repeated || reads_on_later_ticks(module[node].op))
        {
            module
                .operands_of(node)
                .iter()
                .for_each(|operand| is_read_again[operand.index()] = true);
        }
    }
    let mut watches = vec![Watch::Never; module.variables.len()];
    for (index, expr) in module.exprs.iter().enumerate().rev() {
        if !is_read_again[index] {
            continue;
        }
        let operands = &module[expr.operands];
        if let Some((variable, range)) = threshold(module, expr) {
            watches[variable.index()] = watches[variable.index()].with(range);
        } else if let ExprOp::Variable(variable) = expr.op {
            watches[variable.index()] = Watch::Always;
        } else {
            operands.iter().for_each(|operand| is_read_again[operand.index()] = true);
        }
    }

    let cells = module.blackboard().map(|(id, variable, _)| {
        let (ty, place, watch) = (variable.ty, layout.variables[id.index()], watches[id.index()]);
        let key = variable_key(&variable.name, &module.type_signature(ty));
        Cell { key, ty, shaped_key: key.wrapping_add(ty.shape().into()), place, watch }
    });
    cells.collect()
}

/// For the comparison of a plain variable with a constant: the values for which it holds.
fn threshold(module: &Module, expr: &Expr) -> Option<(VariableId, WordRange)> {
    let (ExprOp::Compare(comparison), &[left, right]) = (expr.op, &module[expr.operands]) else {
        return None;
    };
    let oriented = |variable: ExprId, comparison: Comparison, constant: ExprId| {
        let variable = module.variable(variable).filter(|&id| !module[id].ty.optional)?;
        let domain = Domain::of(module[variable].ty.kind);
        Some((variable, WordRange::of(domain, comparison, module.constant(constant)?)?))
    };
    oriented(left, comparison, right).or_else(|| oriented(right, comparison.mirrored(), left))
}

/// Running actions and slots read their arguments again too, but no tick skips them.
fn reads_on_later_ticks(op: NodeOp) -> bool {
    match op {
        NodeOp::When(abort) => abort != Abort::Never,
        NodeOp::WaitUntil | NodeOp::Score | NodeOp::Limit | NodeOp::Cooldown(..) => true,
        _ => false,
    }
}
