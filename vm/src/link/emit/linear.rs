//! Recognises the float arithmetic that one [`Op::Linear`] can do.
//!
//! Scores are mostly built of straight lines and their products, as in `hunger * (1 - 0.3 * fatigue)`.
//! Each rewriting here is exact in IEEE 754, so the result has the same bits:
//!
//! | Written | Computed |
//! | --- | --- |
//! | `x * k` | `x * k + -0.0` |
//! | `x + c` | `x * 1 + c` |
//! | `c - x * k` | `x * -k + c` |
//! | `x / k`, where `k` is a power of two | `x * (1 / k)` |

use super::Emitter;
use super::values::Need;
use crate::bytecode::{ExprId, ExprOp, Kind, Module, Operator};
use crate::code::{Op, Pc, Target};
use crate::value::Plain;

/// `(of * slope + intercept) * times`
#[derive(Clone, Copy)]
pub(super) struct Linear {
    of: ExprId,
    slope: f32,
    intercept: f32,
    /// The other factor, and whether it is written first.
    times: Option<(ExprId, bool)>,
}

impl Linear {
    pub fn of(module: &Module, expr: ExprId) -> Option<Self> {
        if let Some((Operator::FloatMultiply, [left, right])) = binary(module, expr)
            && [left, right].iter().all(|&each| module.constant(each).is_none())
        {
            return Some(match line(module, right) {
                Some(line) => Self { times: Some((left, true)), ..line },
                None => {
                    let line = line(module, left).unwrap_or(Self::identity(left));
                    Self { times: Some((right, false)), ..line }
                }
            });
        }
        line(module, expr)
    }

    fn identity(of: ExprId) -> Self {
        Self { of, slope: 1.0, intercept: -0.0, times: None }
    }
}

/// `x * k + c`, if the expression has at least one of the two constants.
fn line(module: &Module, expr: ExprId) -> Option<Linear> {
    let term = |expr: ExprId| scaled(module, expr).unwrap_or(Linear::identity(expr));
    let (operator, [left, right]) = binary(module, expr)?;
    match (operator, number(module, left), number(module, right)) {
        (Operator::FloatAdd, Some(intercept), _) => Some(Linear { intercept, ..term(right) }),
        (Operator::FloatAdd, _, Some(intercept)) => Some(Linear { intercept, ..term(left) }),
        (Operator::FloatSubtract, Some(intercept), _) => {
            let term = term(right);
            Some(Linear { slope: -term.slope, intercept, ..term })
        }
        (Operator::FloatSubtract, _, Some(number)) => {
            Some(Linear { intercept: -number, ..term(left) })
        }
        _ => scaled(module, expr),
    }
}

/// `x * k`
fn scaled(module: &Module, expr: ExprId) -> Option<Linear> {
    const FRACTION: u32 = (1 << (f32::MANTISSA_DIGITS - 1)) - 1;
    let has_exact_inverse =
        |number: f32| number.to_bits() & FRACTION == 0 && number.recip().is_normal();
    let (operator, [left, right]) = binary(module, expr)?;
    let (of, slope) = match (operator, number(module, left), number(module, right)) {
        (Operator::FloatMultiply, Some(slope), _) => (right, slope),
        (Operator::FloatMultiply, _, Some(slope)) => (left, slope),
        (Operator::FloatDivide, _, Some(divisor)) if has_exact_inverse(divisor) => {
            (left, divisor.recip())
        }
        _ => return None,
    };
    Some(Linear { slope, ..Linear::identity(of) })
}

fn binary(module: &Module, expr: ExprId) -> Option<(Operator, [ExprId; 2])> {
    let ExprOp::Apply(operator) = module[expr].op else { return None };
    Some((operator, module[module[expr].operands].try_into().ok()?))
}

fn number(module: &Module, expr: ExprId) -> Option<f32> {
    module.constant(expr).filter(|value| !value.is_none()).map(|value| value.get())
}

impl Emitter<'_> {
    pub(super) fn linear(&mut self, linear: Linear, into: Target, next: Pc, none: Pc) -> Pc {
        let Linear { of, slope, intercept, times } = linear;
        // Operands are computed in written order, since they may draw random numbers.
        let (needs, position) = match times {
            Some((factor, true)) => (&[factor, of].map(Need::Value)[..], 1),
            Some((factor, false)) => (&[of, factor].map(Need::Value)[..], 0),
            None => (&[Need::Value(of)][..], 0),
        };
        self.with_operands(needs, none, |emitter, given| {
            let factor = given.get(1 - position).copied();
            let times = factor.unwrap_or_else(|| emitter.constant(Kind::Float, 1.0.raw())).at;
            emitter.op(Op::Linear { into, of: given[position].at, slope, intercept, times }, next)
        })
    }
}
