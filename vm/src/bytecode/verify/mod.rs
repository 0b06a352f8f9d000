//! Checks, in time linear in its size, that a module is one that the linker can trust.
//!
//! Past this point nothing checks an id, a type or a shape again.

mod declarations;
mod exprs;
mod nodes;

use alloc::vec::Vec;

pub(crate) use exprs::Summary;

use super::{ExprId, Module, NodeId, Operands, measure};
use crate::error::LoadError;
use crate::limits::{Limit, Limits};

type Verdict<T = ()> = Result<T, LoadError>;

pub(super) fn verify(module: &Module, limits: &Limits) -> Verdict<Vec<Summary>> {
    limits.check(Limit::Nodes, module.nodes.len() as u64)?;
    declarations::verify(module, limits)?;
    let summaries = exprs::verify(module, limits)?;
    nodes::verify(module, &summaries, limits)?;
    for root in module.siblings(NodeId(0), NodeId::new(module.nodes.len())) {
        limits.check(Limit::TickSteps, measure::cost(module, &summaries, root).steps)?;
    }
    Ok(summaries)
}

fn ensure(holds: bool, fault: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(LoadError::malformed(fault)) }
}

fn find<T>(table: &[T], index: usize) -> Verdict<&T> {
    table.get(index).ok_or(LoadError::malformed("an index is out of range"))
}

/// The operands of something that may use only the first `known` expressions.
fn operands(module: &Module, operands: Operands, known: usize) -> Verdict<&[ExprId]> {
    let operands = module.operands.get(operands.range());
    operands
        .filter(|operands| operands.iter().all(|operand| operand.index() < known))
        .ok_or(LoadError::malformed("an operand is out of range"))
}
