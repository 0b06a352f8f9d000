//! Walks the gates on head paths: for taking over, and for whether a child is able.
//!
//! A selector keeps a bit for each gate: whether a trigger that ends there was open when last
//! noted. Those with an `on` are never noted.

use super::Machine;
use crate::block::{Block, Offset};
use crate::bytecode::NodeId;
use crate::host::Dispatch;
use crate::link::{Fused, Gate, GateId, GateTest, Group, Notes, Pc};
use crate::observe::Cause;
use crate::value::Plain;

impl<B: Dispatch<H>, H: ?Sized> Machine<'_, B, H> {
    #[inline(always)]
    pub(super) fn passes(&mut self, gate: &Gate) -> bool {
        match gate.test {
            GateTest::Fused(Fused::Word(range)) => range.passes(self.state),
            GateTest::Fused(Fused::Float(range)) => range.passes(self.state),
            GateTest::Fused(Fused::Flag { at, expect }) => self.state.flag(at) == expect,
            GateTest::Cool { timer } => self.has_expired(self.state.time(timer)),
            GateTest::Event { raised, taken } => self.state.flag(raised) && !self.state.flag(taken),
            GateTest::Expr(expr) => self.eval(expr) == true.raw(),
            GateTest::Below { count, limit } => {
                let limit = self.eval(limit);
                !limit.is_none() && (self.state.word(count) as i32) < limit.get()
            }
        }
    }

    /// A probe is told of a test that decides whether a child is tried, not of one that only keeps the books.
    #[inline(always)]
    fn is_open(&mut self, gate: &Gate, decides: bool) -> bool {
        let passes = self.passes(gate);
        if decides {
            self.tell_tested(gate.node, passes);
        }
        passes
    }

    /// Notes the gates of a child that has just failed.
    #[inline(never)]
    pub(super) fn note(&mut self, notes: Notes, from: GateId, to: GateId) {
        self.renote(notes, from, to, false);
    }

    /// Notes the gates before `to` again, up to the first that opens a trigger, and gives that one.
    #[inline(always)]
    pub(super) fn watch(&mut self, notes: Notes, to: GateId) -> Option<GateId> {
        self.renote(notes, notes.first, to, true)
    }

    #[inline(always)]
    fn renote(&mut self, notes: Notes, from: GateId, to: GateId, may_fire: bool) -> Option<GateId> {
        let gates = &self.code.gates[..to as usize];
        let mut id = from;
        while let Some(gate) = gates.get(id as usize) {
            // The path ends before a gate that names a local of the child, and is open this far.
            let is_cut = gate.scope > notes.selector;
            let is_open = is_cut || self.is_open(gate, may_fire);
            if !is_open {
                self.clear_notes(notes, id, gate.end);
            } else if (is_cut || gate.ends_path) && self.note_open(notes, id) && may_fire {
                return Some(id);
            }
            id = if is_open && !is_cut { id + 1 } else { gate.end };
        }
        None
    }

    /// Notes an open path, and says whether it is a trigger that was closed.
    fn note_open(&mut self, notes: Notes, id: GateId) -> bool {
        let triggers = self.code.gates[id as usize].triggers(notes.selector);
        let (has_when, has_event) = (triggers.when > notes.selector, triggers.on > notes.selector);
        let was_open = self.state.bit(notes.at, id - notes.first);
        self.state.set_bit(notes.at, id - notes.first, has_when && !has_event);
        has_event || has_when && !was_open
    }

    /// Whether a trigger behind these screens could be open, or was noted so.
    #[inline(always)]
    pub(super) fn may_open(&mut self, groups: &[Group], is_plain: bool, notes: Offset) -> bool {
        let (state, clock) = (&*self.state, self.clock);
        let mut may_open = state.word(notes) != 0;
        if is_plain {
            let passes = |group: &Group| {
                group.iter().fold(false, |any, screen| any | screen.range.passes(state))
            };
            return groups.iter().fold(may_open, |any, group| any | passes(group));
        }
        // The time left less one, which for a timer that has run out wraps to more than any other's.
        let mut soonest = i64::MAX as u64;
        for group in groups {
            for screen in group {
                let left = state.time(screen.timer).max(0).wrapping_add(!clock);
                soonest = soonest.min(left as u64);
                may_open |= screen.admits(state.word(screen.range.at)) & (left < 0);
            }
        }
        self.wake = self.wake.min(clock.saturating_add(soonest as i64).saturating_add(1));
        may_open
    }

    fn clear_notes(&mut self, notes: Notes, from: GateId, to: GateId) {
        (from..to).for_each(|id| self.state.set_bit(notes.at, id - notes.first, false));
    }

    /// Halts the running child, whose gates begin at `to`, and gives the entry of the child whose
    /// gate has opened.
    #[cold]
    pub(super) fn take_over(
        &mut self,
        notes: Notes,
        gate: GateId,
        to: GateId,
        running: NodeId,
    ) -> Pc {
        let code = self.code;
        let opened = &code.gates[gate as usize];
        let mut child = opened.node;
        while code.parent(child) != notes.selector {
            child = code.parent(child);
        }
        self.clear_notes(notes, code.first_gates[child], to);
        let triggers = opened.triggers(notes.selector);
        self.halt(running, Cause::TakenOver, Some(triggers.when.max(triggers.on)));
        code.routes[child].entry
    }

    /// Whether one of the head paths from the body of a `score` is open.
    pub(super) fn is_able(&mut self, score: NodeId, decides: bool) -> bool {
        let code = self.code;
        let facts = &code.facts[score.body()];
        let mut id = code.first_gates[score.body()];
        let end = id + facts.gates;
        while !facts.has_free_path && id < end {
            let gate = &code.gates[id as usize];
            if gate.scope > score {
                return true;
            }
            match self.is_open(gate, decides) {
                true if gate.ends_path => return true,
                true => id += 1,
                false => id = gate.end,
            }
        }
        facts.has_free_path
    }
}
