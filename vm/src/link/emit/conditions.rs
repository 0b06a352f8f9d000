//! Emits truth values as branches.

use super::Emitter;
use crate::bytecode::{ExprId, ExprOp, Operator};
use crate::link::calls::Term;
use crate::link::fuse::{Fused, fuse};
use crate::link::op::{Op, Pc};

impl Emitter<'_> {
    /// Code that goes to `yes`, `no` or `none` by the value of `expr`.
    pub(super) fn test(&mut self, expr: ExprId, yes: Pc, no: Pc, none: Pc) -> Pc {
        let general = Op::Test { expr, otherwise: no, none };
        if !self.options.optimize {
            return self.op(general, yes);
        }
        if let Some(fused) = fuse(self.module, self.layout, expr) {
            let op = match fused {
                Fused::Word(range) => Op::TestWord { range, otherwise: no },
                Fused::Float(range) => Op::TestFloat { range, otherwise: no },
                Fused::Flag { at, expect } => Op::TestFlag { expect, at, otherwise: no },
            };
            return self.op(op, yes);
        }
        if let Term::Condition(site) = self.terms[expr.index()] {
            return self.ask(site, yes, no);
        }
        match (self.module[expr].op, &self.module[self.module[expr].operands]) {
            (ExprOp::Constant(value), _) if value.is_none() => none,
            (ExprOp::Constant(value), _) if value.get() => yes,
            (ExprOp::Constant(_), _) => no,
            (ExprOp::Apply(Operator::Not), &[operand]) => self.test(operand, no, yes, none),
            (ExprOp::And, &[left, right]) => {
                let right = self.test(right, yes, no, none);
                self.test(left, right, no, none)
            }
            (ExprOp::Or, &[left, right]) => {
                let right = self.test(right, yes, no, none);
                self.test(left, yes, right, none)
            }
            _ => self.op(general, yes),
        }
    }
}
