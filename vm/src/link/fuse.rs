//! Recognises the comparisons that can be made without evaluating an expression.

use super::layout::Layout;
use super::op::{FloatRange, WordRange};
use crate::block::{Offset, Place};
use crate::bytecode::{Comparison, ExprId, ExprOp, Kind, Module, Operator};
use crate::value::Raw;

/// A load, a comparison with a constant and a branch, as one test.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Fused {
    Word(WordRange),
    Float(FloatRange),
    Flag { at: Offset, expect: bool },
}

/// The fused form of a truth value, if it has one. Such a value is never `none`.
pub(super) fn fuse(module: &Module, layout: &Layout, expr: ExprId) -> Option<Fused> {
    let place =
        |expr: ExprId| module.variable(expr).map(|variable| layout.variables[variable.index()]);
    let flag = |expr: ExprId, expect: bool| {
        place(expr)
            .filter(|place| !place.optional)
            .map(|place| Fused::Flag { at: place.at, expect })
    };
    match (module[expr].op, &module[module[expr].operands]) {
        (ExprOp::Variable(_), _) => flag(expr, true),
        (ExprOp::Apply(Operator::Not), &[operand]) => flag(operand, false),
        (ExprOp::Compare(comparison), &[left, right]) => {
            let oriented = |variable: ExprId, comparison: Comparison, constant: ExprId| {
                compare(
                    place(variable)?,
                    module[variable].kind,
                    comparison,
                    module.constant(constant)?,
                )
            };
            oriented(left, comparison, right)
                .or_else(|| oriented(right, comparison.mirrored(), left))
        }
        _ => None,
    }
}

fn compare(place: Place, kind: Kind, comparison: Comparison, constant: Raw) -> Option<Fused> {
    if constant.is_none() {
        let presence =
            Fused::Flag { at: place.presence(), expect: comparison == Comparison::NotEqual };
        return (place.optional && !comparison.is_ordering()).then_some(presence);
    }
    match kind {
        _ if !place.is_plain_word() => None,
        Kind::Float => float_range(place.at, comparison, constant.get()).map(Fused::Float),
        _ => word_range(place.at, comparison, constant.get()).map(Fused::Word),
    }
}

fn word_range(at: Offset, comparison: Comparison, value: i32) -> Option<WordRange> {
    let (low, high) = match comparison {
        Comparison::Equal => (value, value),
        Comparison::NotEqual => (value.wrapping_add(1), value.wrapping_sub(1)),
        Comparison::Less => (i32::MIN, value.checked_sub(1)?),
        Comparison::LessOrEqual => (i32::MIN, value),
        Comparison::Greater => (value.checked_add(1)?, i32::MAX),
        Comparison::GreaterOrEqual => (value, i32::MAX),
    };
    Some(WordRange { at, low: low as u32, span: high.wrapping_sub(low) as u32 })
}

fn float_range(at: Offset, comparison: Comparison, value: f32) -> Option<FloatRange> {
    let (low, high) = match comparison {
        _ if !value.is_finite() => return None,
        Comparison::Equal => (value, value),
        Comparison::NotEqual => return None,
        Comparison::Less => (f32::NEG_INFINITY, value.next_down()),
        Comparison::LessOrEqual => (f32::NEG_INFINITY, value),
        Comparison::Greater => (value.next_up(), f32::INFINITY),
        Comparison::GreaterOrEqual => (value, f32::INFINITY),
    };
    Some(FloatRange { at, low, high })
}
