//! Lists the blackboard as the host sees it, and finds the variables whose change ends a sleep.

use alloc::vec;
use alloc::vec::Vec;

use super::facts::{Facts, PerNode};
use super::fuse::{Fused, fuse};
use super::layout::Layout;
use super::op::WordRange;
use super::screen::{FLOAT_FLIP, float, ordered};
use crate::block::Place;
use crate::bytecode::{Abort, ExprId, ExprOp, Module, NodeId, NodeOp, Type};
use crate::hash::Hash;
use crate::value::Raw;

/// A blackboard variable.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    /// Its name and type, by which a [`Var`](crate::Var) knows it in any program.
    pub key: u64,
    pub ty: Type,
    pub place: Place,
    pub watch: Watch,
}

/// Which changes to a variable must wake an agent.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Watch {
    Never,
    /// Guards only compare it with constants, and see nothing of a change that crosses none.
    Thresholds(Thresholds),
    Always,
}

/// The least word above each threshold. Spare entries are `i32::MIN`, which nothing is below.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Thresholds {
    words: [i32; 8],
    /// As in a [`Screen`](super::Screen).
    flip: u32,
}

impl Watch {
    /// Also sees the word enter or leave a range.
    fn with(self, range: WordRange, flip: u32) -> Self {
        let mut words = match self {
            Self::Never => [i32::MIN; 8],
            Self::Thresholds(thresholds) => thresholds.words,
            Self::Always => return self,
        };
        for edge in [range.low, range.low.wrapping_add(range.span).wrapping_add(1)] {
            match words.iter_mut().find(|word| [edge as i32, i32::MIN].contains(word)) {
                Some(word) => *word = edge as i32,
                None if edge as i32 == i32::MIN => {}
                None => return Self::Always,
            }
        }
        Self::Thresholds(Thresholds { words, flip })
    }

    #[inline(always)]
    pub fn sees(&self, old: Raw, new: Raw) -> bool {
        match self {
            _ if old == new => false,
            Self::Never => false,
            Self::Thresholds(Thresholds { words, flip }) => {
                let [old, new] = [old, new].map(|value| ordered(value.low as u32, *flip) as i32);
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
        let compared = operands.iter().find_map(|&operand| module.variable(operand));
        let range = match fuse(module, layout, ExprId::new(index)) {
            Some(Fused::Word(range)) => Some((range, 0)),
            Some(Fused::Float(range)) => Some((float(range).range, FLOAT_FLIP)),
            Some(Fused::Flag { .. }) | None => None,
        };
        if let (Some(variable), Some((range, flip))) = (compared, range) {
            watches[variable.index()] = watches[variable.index()].with(range, flip);
        } else if let ExprOp::Variable(variable) = expr.op {
            watches[variable.index()] = Watch::Always;
        } else {
            operands.iter().for_each(|operand| is_read_again[operand.index()] = true);
        }
    }

    let cells = module.blackboard().map(|(id, variable, _)| Cell {
        key: variable_key(&variable.name, &module.type_signature(variable.ty)),
        ty: variable.ty,
        place: layout.variables[id.index()],
        watch: watches[id.index()],
    });
    cells.collect()
}

/// Running actions and slots read their arguments again too, but no tick skips them.
fn reads_on_later_ticks(op: NodeOp) -> bool {
    match op {
        NodeOp::When(abort) => abort != Abort::Never,
        NodeOp::WaitUntil | NodeOp::Score | NodeOp::Limit | NodeOp::Cooldown(..) => true,
        _ => false,
    }
}
