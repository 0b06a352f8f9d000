//! Tells observers and probes what happens. Without the `probe` feature, the latter is no code.

#![cfg_attr(not(feature = "probe"), allow(unused_variables, reason = "there is nobody to tell"))]

use super::Machine;
use crate::bytecode::{ExprId, NodeId};
use crate::host::Dispatch;
use crate::observe::{Change, Node, Observation};
use crate::value::Raw;
#[cfg(feature = "probe")]
use crate::{
    block::{Block, ROOT},
    link::{Code, Pc},
    probe::{Glimpse, Sign, State},
    value::Status,
};

impl<B: Dispatch<H>, H: ?Sized> Machine<'_, B, H> {
    #[cold]
    pub(super) fn observe(&mut self, id: NodeId, change: Change<'_>) {
        #[cfg(feature = "probe")]
        if let Some(tap) = &self.code.tap {
            self.tell(match change {
                Change::Entered => Sign::Entered(id),
                Change::Ended(status) => Sign::Ended(id, status),
                Change::Halted { cause, by } => Sign::Halted(id, cause, by.map(|by| by.id)),
            });
            if !tap.forwards {
                return;
            }
        }
        let (node, call) = (Node { code: self.code, id }, self.call(id, false));
        self.binding.observe(self.host, Observation { node, change, call });
    }

    #[inline(always)]
    pub(super) fn tell_tested(&self, node: NodeId, passes: bool) {
        #[cfg(feature = "probe")]
        self.tell(Sign::Tested(node, passes));
    }

    #[inline(always)]
    pub(super) fn tell_scored(&self, node: NodeId, score: Raw) {
        #[cfg(feature = "probe")]
        self.tell(Sign::Scored(node, (!score.is_none()).then(|| score.get())));
    }

    #[inline(always)]
    pub(super) fn tell_answered(&self, expr: ExprId, answer: Raw) -> Raw {
        #[cfg(feature = "probe")]
        self.tell(Sign::Answered(expr, answer));
        answer
    }
}

#[cfg(feature = "probe")]
impl<'a, B: Dispatch<H>, H: ?Sized> Machine<'a, B, H> {
    /// A whole tick, in other code than the agent's program has.
    pub fn tick_in(mut self, twin: &'a Code) -> Status {
        self.code = twin;
        let status = self.complete(Pc(self.state.word(ROOT)));
        self.finish();
        status
    }

    #[inline(always)]
    fn tell(&self, sign: Sign) {
        if let Some(tap) = &self.code.tap {
            (tap.tell)(Glimpse {
                sign,
                state: State { code: self.code, bytes: self.state, clock: self.clock },
            });
        }
    }
}
