//! Emits the nodes that have no children.

use super::{Emitter, Exits};
use crate::bytecode::{EventId, LeafId, Role};
use crate::link::Cleanup;
use crate::link::layout::Purpose;
use crate::link::op::{Op, Pc};

impl Emitter<'_> {
    pub(super) fn call(&mut self, leaf: LeafId, exits: Exits) -> Pc {
        let Exits { success, failure, refused, still, .. } = exits;
        let site = self.output.sites.add(self.node, leaf, self.module.operands_of(self.node));
        match self.module[leaf].role {
            Role::Action => {
                self.on_halt(Cleanup::Action(site));
                let callee = self.callee(site);
                let tick = callee.map_or(Op::Tick { site, failure, running: still }, |callee| {
                    Op::TickDirect { callee, failure, running: still }
                });
                let tick = self.op(tick, success);
                let running = self.suspend_here(tick, exits);
                self.op(
                    callee.map_or(Op::Start { site, failure, running }, |callee| Op::StartDirect {
                        callee,
                        failure,
                        running,
                    }),
                    success,
                )
            }
            Role::Slot => {
                self.on_halt(Cleanup::Slot(site));
                let tick = self.op(Op::Slot { site, failure, running: still }, success);
                let running = self.suspend_here(tick, exits);
                self.op(Op::Slot { site, failure, running }, success)
            }
            Role::Condition | Role::Query(_) => self.ask(site, success, refused),
        }
    }

    pub(super) fn assign(&mut self, exits: Exits) -> Pc {
        let (place, value) = (self.place_of(self.operand()), self.module.operands_of(self.node)[1]);
        let general = Op::Assign { place, value, failure: exits.failure };
        self.op(
            self.constant_word(place, value)
                .map_or(general, |value| Op::Store { at: place.at, value }),
            exits.success,
        )
    }

    pub(super) fn wait(&mut self, exits: Exits) -> Pc {
        let expired = self.once_expired(self.field(Purpose::Deadline).at, exits.success, exits);
        self.set_deadline(expired, exits)
    }

    /// Code that keeps this node running until a timer has run out.
    pub(super) fn once_expired(&mut self, at: u32, next: Pc, exits: Exits) -> Pc {
        let later = self.op(Op::Expired { at, otherwise: exits.still }, next);
        let otherwise = self.suspend_here(later, exits);
        self.op(Op::Expired { at, otherwise }, next)
    }

    pub(super) fn wait_until(&mut self, exits: Exits) -> Pc {
        let still = self.tested(false, exits.still);
        let later = self.test(self.operand(), exits.success, still, exits.failure);
        let running = self.suspend_here(later, exits);
        self.test(self.operand(), exits.success, running, exits.failure)
    }

    pub(super) fn wait_for(&mut self, event: EventId, exits: Exits) -> Pc {
        let at = self.layout.raised(event);
        let later =
            self.op(Op::TestFlag { expect: true, at, otherwise: exits.still }, exits.success);
        self.suspend_here(later, exits)
    }
}
