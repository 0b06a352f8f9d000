//! The one way in which running nodes are abandoned, whatever the cause.
//!
//! Nothing needs resetting: entering a node writes its whole frame.

use super::running::{Running, Stage, Visit, next_thread};
use super::{AWAKE, Machine};
use crate::block::Block;
use crate::bytecode::NodeId;
use crate::host::Dispatch;
use crate::link::{Cleanup, Pc};
use crate::observe::{Cause, Change, Node};

impl<B: Dispatch<H>, H: ?Sized> Machine<'_, B, H> {
    /// Halts whatever the agent, and any agent attached to it, is running.
    pub fn halt_agent(&mut self, cause: Cause) {
        self.halt(self.code.root, cause, None);
        self.code.forget_stack(self.state);
        // One that was attached in mid-run is running though its slot is not.
        (0..self.guests.len()).for_each(|slot| self.halt_guest(slot, cause));
    }

    /// Halts a running node and all that is running below it.
    #[inline(never)]
    pub(super) fn halt(&mut self, top: NodeId, cause: Cause, by: Option<NodeId>) {
        let mut running = Running::new(self.code, self.state, top);
        while let Some(visit) = running.next(self.code, self.state) {
            self.clean_up(visit, cause, by);
        }
    }

    /// Halts those of `first` and its later siblings that are running.
    #[inline(never)]
    pub(super) fn halt_threads(&mut self, mut first: NodeId, cause: Cause) {
        let code = self.code;
        let parent = code.parent(first);
        while let Some(child) = next_thread(code, self.state, parent, first) {
            self.halt(child, cause, Some(parent));
            self.state.set_word(code.layout.frames[child].seat, Pc::START.0);
            first = code.module()[child].end;
        }
    }

    /// Halts one node, whose children have been halted.
    pub fn clean_up(&mut self, Visit { node, stage }: Visit, cause: Cause, by: Option<NodeId>) {
        let code = self.code;
        if stage == Stage::Pending {
            return;
        }
        match code.routes[node].cleanup {
            Cleanup::Nothing => {}
            Cleanup::Action(site) => self.halt_action(site),
            Cleanup::Slot(site) => {
                self.halt_guest(code.sites[site as usize].number as usize, cause)
            }
            Cleanup::Step => self.step(node),
            Cleanup::Cooldown { .. } if stage == Stage::Waiting => {}
            Cleanup::Cooldown { timer, length } => {
                self.set_timer(timer, length);
                self.wake = AWAKE;
            }
        }
        if code.is_observed {
            self.observe(node, Change::Halted { cause, by: by.map(|id| Node { code, id }) });
        }
    }
}
