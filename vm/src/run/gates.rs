//! Walks the gates on head paths: for taking over, and for whether a child is able.
//!
//! A selector keeps a bit for each gate: whether it and all those above it passed when last
//! noted. Gates at or below an `on` are never noted. A gate's bit is set only if its parent's is.

use super::Machine;
use crate::block::Block;
use crate::bytecode::NodeId;
use crate::host::Dispatch;
use crate::link::{Below, Fused, Gate, GateId, GateTest, Notes, Pc, Point};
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
            let is_open = is_cut || self.passes(gate);
            if is_open != self.state.bit(notes.at, id - notes.first)
                && self.change_note(notes, id, is_open)
                && may_fire
            {
                return Some(id);
            }
            id = if is_open && !is_cut { id + 1 } else { gate.end };
        }
        None
    }

    /// Says whether a trigger has opened.
    #[cold]
    fn change_note(&mut self, notes: Notes, id: GateId, is_open: bool) -> bool {
        let gate = &self.code.gates[id as usize];
        if !is_open {
            self.clear_notes(notes, id, gate.end);
            return false;
        }
        let is_cut = gate.scope > notes.selector;
        let triggers = if is_cut { gate.above } else { gate.through };
        let has_event = triggers.on > notes.selector;
        self.state.set_bit(notes.at, id - notes.first, !has_event);
        (is_cut || gate.ends_path) && (has_event || triggers.when > notes.selector)
    }

    fn clear_notes(&mut self, notes: Notes, from: GateId, to: GateId) {
        (from..to).for_each(|id| self.state.set_bit(notes.at, id - notes.first, false));
    }

    /// Halts the child that the `Watch` at `pc` stands above, and gives the entry of the child
    /// whose gate has opened.
    #[cold]
    pub(super) fn take_over(&mut self, notes: Notes, gate: GateId, pc: Pc) -> Pc {
        let code = self.code;
        let opened = code.gates[gate as usize];
        let mut child = opened.node;
        while code.parent(child) != notes.selector {
            child = code.parent(child);
        }
        if let Some(Point { below: Below::Child(running), .. }) = code.points[pc.index()] {
            self.clear_notes(notes, code.first_gates[child], code.first_gates[running]);
            let triggers =
                if opened.scope > notes.selector { opened.above } else { opened.through };
            self.halt(running, Cause::TakenOver, Some(triggers.when.max(triggers.on)));
        }
        code.routes[child].entry
    }

    /// Whether one of the head paths from the body of a `score` is open.
    pub(super) fn is_able(&mut self, score: NodeId) -> bool {
        let code = self.code;
        let facts = &code.facts[score.body()];
        let mut id = code.first_gates[score.body()];
        let end = id + facts.gates;
        while !facts.has_free_path && id < end {
            let gate = &code.gates[id as usize];
            if gate.scope > score {
                return true;
            }
            match self.passes(gate) {
                true if gate.ends_path => return true,
                true => id += 1,
                false => id = gate.end,
            }
        }
        facts.has_free_path
    }
}
