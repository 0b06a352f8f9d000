//! Emits truth values as branches: `&&`, `||` and `!` leave no instruction.

use super::Emitter;
use super::values::Need;
use crate::block::Width;
use crate::bytecode::{Comparison, Domain, ExprId, ExprOp, Kind, Operator, Role};
use crate::code::{Op, Pc, WordRange};
use crate::memory::{Address, TRUE, ZERO};

impl Emitter<'_> {
    /// Code that goes to `yes`, `no` or `none` by the value of `expr`.
    pub(super) fn test(&mut self, expr: ExprId, yes: Pc, no: Pc, none: Pc) -> Pc {
        match (self.module[expr].op, &self.module[self.module[expr].operands]) {
            (ExprOp::Apply(Operator::Not), &[operand]) => self.test(operand, no, yes, none),
            (ExprOp::And, &[left, right]) => {
                let right = self.test(right, yes, no, none);
                self.test(left, right, no, none)
            }
            (ExprOp::Or, &[left, right]) => {
                let right = self.test(right, yes, no, none);
                self.test(left, yes, right, none)
            }
            (ExprOp::Compare(comparison), &[left, right]) if comparison.is_ordering() => {
                let kind = self.module[left].kind;
                self.with_operands(&[left, right].map(Need::Value), no, |emitter, both| {
                    emitter.compare(kind, comparison, [both[0].at, both[1].at], yes, no)
                })
            }
            (ExprOp::Compare(Comparison::Equal), &[left, right]) => {
                self.equal(left, right, yes, no)
            }
            (ExprOp::Compare(_), &[left, right]) => self.equal(left, right, no, yes),
            (ExprOp::Ask(leaf), _) if self.module[leaf].role == Role::Condition => {
                self.condition(expr, leaf, yes, no, none)
            }
            _ => self.with_value(expr, none, |emitter, at| emitter.test_flag(at, yes, no)),
        }
    }

    /// `none` is equal to itself, and to nothing else.
    fn equal(&mut self, left: ExprId, right: ExprId, yes: Pc, no: Pc) -> Pc {
        let kind = self.module[left].kind;
        self.with_operands(&[left, right].map(Need::Optional), no, |emitter, both| {
            let (left, right) = (both[0], both[1]);
            let values = emitter.compare(kind, Comparison::Equal, [left.at, right.at], yes, no);
            let has_left = emitter.test_flag(right.presence, values, no);
            let lacks_left = emitter.test_flag(right.presence, no, yes);
            emitter.test_flag(left.presence, has_left, lacks_left)
        })
    }

    pub(super) fn compare(
        &mut self,
        kind: Kind,
        comparison: Comparison,
        operands @ [left, right]: [Address; 2],
        yes: Pc,
        otherwise: Pc,
    ) -> Pc {
        let domain = Domain::of(kind);
        let against_constant = |at: Address, comparison: Comparison, constant: Address| {
            let constant = self.output.constants.get(constant, Width::of(kind))?;
            let range = WordRange::of(domain, comparison, constant)?;
            Some(match domain {
                Domain::Float => Op::TestFloat { at, range, otherwise },
                _ => Op::TestWord { at, range, otherwise },
            })
        };
        let quick = against_constant(left, comparison, right)
            .or_else(|| against_constant(right, comparison.mirrored(), left))
            .filter(|_| self.options.optimize);
        let orderings = comparison.orderings();
        self.op(quick.unwrap_or(Op::Compare { domain, orderings, operands, otherwise }), yes)
    }

    pub(super) fn test_flag(&mut self, at: Address, yes: Pc, otherwise: Pc) -> Pc {
        match at {
            TRUE => yes,
            ZERO => otherwise,
            _ => self.op(Op::TestFlag { expect: true, at, otherwise }, yes),
        }
    }

    pub(super) fn test_word(&mut self, at: Address, range: WordRange, yes: Pc, no: Pc) -> Pc {
        self.op(Op::TestWord { at, range, otherwise: no }, yes)
    }

    /// Code that goes to `zero` if all these words of the agent are.
    pub(super) fn test_zeros(
        &mut self,
        words: core::ops::Range<u32>,
        zero: Pc,
        otherwise: Pc,
    ) -> Pc {
        words
            .step_by(4)
            .rev()
            .fold(zero, |next, at| self.test_word(at, WordRange::only(0), next, otherwise))
    }
}
