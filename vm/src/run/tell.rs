//! Tells observers and probes what happens. Without the `probe` feature, the latter is no code.

#![cfg_attr(not(feature = "probe"), allow(unused_variables, reason = "there is nobody to tell"))]

use super::Machine;
#[cfg(feature = "probe")]
use crate::block::{Block, Width};
use crate::bytecode::NodeId;
#[cfg(feature = "probe")]
use crate::code::Slice;
use crate::code::{Finding, Passage};
use crate::host::{Change, Dispatch, Observation};
use crate::node::Node;
#[cfg(feature = "probe")]
use crate::tap::{Glimpse, Interest, Sign, State};
#[cfg(feature = "probe")]
use crate::value::Raw;
use crate::value::Status;

impl<B: Dispatch<H>, H: ?Sized> Machine<'_, B, H> {
    #[cold]
    pub(super) fn observe_passage(&mut self, id: NodeId, passage: Passage) {
        self.observe(id, Change::of(passage, Node { code: self.caller.code, id }));
    }

    #[cold]
    pub(super) fn observe(&mut self, id: NodeId, change: Change<'_>) {
        #[cfg(feature = "probe")]
        if let Some(tap) = self.tap {
            let sign = match change {
                Change::Entered => Sign::Entered(id),
                Change::Ended(status) => Sign::Ended(id, status),
                Change::Halted { cause, by } => Sign::Halted(id, cause, by.map(|by| by.id)),
            };
            self.tell(sign);
            if !tap.forwards {
                return;
            }
        }
        let caller = &mut self.caller;
        let (node, call) = (Node { code: caller.code, id }, caller.call(id, false));
        caller.binding.observe(caller.host, Observation { node, change, call });
    }

    /// [`tick`](Self::tick), for an agent that a probe may be looking at.
    #[inline(always)]
    pub(crate) fn tick_and_tell(&mut self) -> Status {
        let status = self.tick();
        #[cfg(feature = "probe")]
        self.tell(Sign::Ticked(status));
        status
    }

    /// For what happens in any code, and not just in a probe's.
    #[inline(always)]
    pub(super) fn tell_if_probed(&mut self, finding: Finding) {
        #[cfg(feature = "probe")]
        if self.tap.is_some() {
            self.tell_finding(finding);
        }
    }

    #[cold]
    pub(super) fn tell_finding(&mut self, finding: Finding) {
        #[cfg(feature = "probe")]
        self.tell(match finding {
            Finding::Scanned { .. } if !self.scan.is_watching() => return,
            Finding::Tested { node, passes } | Finding::Scanned { node, passes } => {
                Sign::Tested(node, passes)
            }
            Finding::HeldBack { node, by } => Sign::HeldBack(node, by),
            Finding::Scored { node, value } => {
                Sign::Scored(node, value.map(|at| self.memory.float(at)))
            }
            Finding::Answered { expr, value } => {
                let width = Width::of(self.caller.code.module()[expr].kind);
                Sign::Answered(expr, value.map_or(Raw::NONE, |at| self.memory.read(at, width)))
            }
            Finding::Calls { node } => Sign::Calls(node),
            Finding::Stirs { node } => Sign::Stirs(node),
            Finding::Logs { arguments } => return self.tell_log(arguments),
        });
    }

    #[cfg(feature = "probe")]
    fn tell(&mut self, sign: Sign<'_>) {
        let (Some(tap), code, clock) = (self.tap, self.caller.code, self.caller.clock) else {
            return;
        };
        let wants_group = code.interface.uses_group && tap.twins.interest == Interest::Reasons;
        let group = if wants_group { self.caller.group().map(|group| &*group) } else { None };
        let state = State { code, bytes: self.memory.state, clock, group };
        (tap.tell)(Glimpse { sign, state, path: tap.path });
    }

    #[cfg(feature = "probe")]
    fn tell_log(&mut self, arguments: Slice) {
        let (Some(tap), code, clock) = (self.tap, self.caller.code, self.caller.clock) else {
            return;
        };
        let sign = Sign::Logs(self.caller.entry_of_log(&self.memory, code.root, arguments));
        let state = State { code, bytes: self.memory.state, clock, group: None };
        (tap.tell)(Glimpse { sign, state, path: tap.path });
    }
}
