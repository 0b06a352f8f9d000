//! The one way in which running nodes are abandoned, whatever the cause.
//!
//! Nothing needs resetting: entering a node writes its whole frame.

use super::Machine;
use crate::block::Block;
use crate::bytecode::NodeId;
use crate::cause::Cause;
use crate::code::running::{Running, Stage, Visit, next_thread};
use crate::code::{Cleanup, Finding, Pc};
use crate::host::{Change, Dispatch};
use crate::node::Node;

impl<B: Dispatch<H>, H: ?Sized> Machine<'_, B, H> {
    /// Halts whatever the agent, and any agent attached to it, is running.
    pub fn halt_agent(&mut self, cause: Cause) {
        let code = self.caller.code;
        self.halt(code.root, cause, None);
        code.map.layout.forget_stack(self.memory.state);
        // One that was attached in mid-run is running though its slot is not.
        (0..self.attachments.len()).for_each(|slot| self.halt_attached(slot, cause));
    }

    /// Halts all that is running below a node, which itself goes on.
    #[inline(never)]
    pub(super) fn halt_below(&mut self, top: NodeId, cause: Cause, by: NodeId) {
        let mut running = Running::new(self.caller.code, self.memory.state, top);
        while let Some(visit) = running.next(self.caller.code, self.memory.state)
            && visit.node != top
        {
            self.clean_up(visit, cause, Some(by));
        }
    }

    /// Halts those of `first` and its later siblings that are running.
    #[inline(never)]
    pub(super) fn halt_threads(&mut self, mut first: NodeId, cause: Cause) {
        let code = self.caller.code;
        let parent = code.parent(first);
        while let Some(child) = next_thread(code, self.memory.state, parent, first) {
            self.halt(child, cause, Some(parent));
            self.memory.state.set_word(code.map.layout.frames[child].child_state, Pc::START.0);
            first = code.module()[child].end;
        }
    }

    /// Halts a running node and all that is running below it.
    pub(super) fn halt(&mut self, top: NodeId, cause: Cause, by: Option<NodeId>) {
        let mut running = Running::new(self.caller.code, self.memory.state, top);
        while let Some(visit) = running.next(self.caller.code, self.memory.state) {
            self.clean_up(visit, cause, by);
        }
    }

    /// Halts one node, whose children have been halted.
    #[inline]
    pub fn clean_up(&mut self, visit: Visit, cause: Cause, by: Option<NodeId>) {
        let code = self.caller.code;
        match (visit.stage, code.map.routes[visit.node].cleanup) {
            (Stage::Pending, _) => return,
            (_, Cleanup::Nothing) | (Stage::Waiting, Cleanup::Routine(_)) => {}
            (_, Cleanup::Action(callee)) => {
                self.tell_if_probed(Finding::Calls { node: visit.node });
                self.caller.abandon(self.memory.reborrow(), callee, cause)
            }
            (_, Cleanup::Slot(slot)) => self.halt_attached(slot as usize, cause),
            (Stage::Inside, Cleanup::Routine(pc)) => {
                self.interpret(pc);
            }
        }
        if code.is_observed {
            let by = by.map(|id| Node { code, id });
            self.observe(visit.node, Change::Halted { cause, by });
        }
    }
}
