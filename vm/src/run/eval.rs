//! Evaluates the expressions that the linker has not fused into instructions.
//!
//! It recurses, no deeper than [`Limit::ExpressionDepth`](crate::Limit), and keeps its
//! temporaries in machine registers, so agents need no room for them.

use super::{AWAKE, Machine, random};
use crate::block::Block;
use crate::bytecode::ExprId;
use crate::host::Dispatch;
use crate::link::Term;
use crate::value::{Duration, Plain, Raw};

impl<B: Dispatch<H>, H: ?Sized> Machine<'_, B, H> {
    /// Most operands are variables or constants, and cost no call.
    #[inline]
    pub(super) fn eval(&mut self, expr: ExprId) -> Raw {
        match self.code.terms[expr.index()] {
            Term::Constant(value) => value,
            Term::Load(place) => self.state.load(place),
            ref term => self.compute(expr, term),
        }
    }

    #[inline(never)]
    fn compute(&mut self, expr: ExprId, term: &Term) -> Raw {
        let (operator, operands) = match *term {
            Term::Unary(operator, a) => (operator, [self.eval(a), Raw::ZERO, Raw::ZERO]),
            Term::Binary(operator, [a, b]) => (operator, [self.eval(a), self.eval(b), Raw::ZERO]),
            Term::Ternary(operator, [a, b, c]) => {
                (operator, [self.eval(a), self.eval(b), self.eval(c)])
            }
            Term::Constant(value) => return value,
            Term::Load(place) => return self.state.load(place),
            Term::Now => {
                self.wake = AWAKE;
                return Duration::from_nanos(self.clock).raw();
            }
            Term::Compare(comparison, kind, [a, b]) => {
                return comparison.holds(kind, self.eval(a), self.eval(b)).raw();
            }
            Term::ShortCircuit(decisive, [a, b]) => {
                let left = self.eval(a);
                return if left == (!decisive).raw() { self.eval(b) } else { left };
            }
            Term::Random(kind, [a, b]) => {
                let (from, to) = (self.eval(a), self.eval(b));
                return if from.is_none() || to.is_none() {
                    Raw::NONE
                } else {
                    random::between(kind, from, to, self.draw())
                };
            }
            Term::Condition(site) => {
                let answer = self.ask_in_expression(site).raw();
                return self.tell_answered(expr, answer);
            }
            Term::Query(site) => {
                let answer = self.query(site);
                return self.tell_answered(expr, answer);
            }
        };
        operator.apply(operands)
    }

    pub(super) fn draw(&mut self) -> u64 {
        let at = self.code.layout.generator.expect("a program that draws has a generator");
        let (state, bits) = random::next(self.state.time(at) as u64);
        self.state.set_time(at, state as i64);
        bits
    }
}
