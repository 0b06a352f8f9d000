//! Emits the composites that have one live child at a time.

use alloc::vec::Vec;
use core::iter::successors;

use super::{Emitter, Exits};
use crate::bytecode::{NodeId, NodeOp};
use crate::link::op::{GateId, Notes, Op, Pc, Run};
use crate::link::screen::GROUP;
use crate::link::{GateTest, Screen};

impl Emitter<'_> {
    pub(super) fn sequence(&mut self, exits: Exits) -> Pc {
        let mut next = exits.success;
        for child in self.children_from_last() {
            let exits = if child == self.node.body() { exits } else { exits.begun() };
            next = self.enter(child, Exits { success: next, ..exits });
        }
        next
    }

    /// The notes of the child being tried, and of all later ones, are zero. So a child that is
    /// refused, all of whose paths are closed, has nothing to note.
    pub(super) fn selector(&mut self, exits: Exits) -> Pc {
        let bytes = self.layout.tail(self.node);
        let notes =
            Notes { selector: self.node, at: bytes.start, first: self.first_gates[self.node] };
        let mut next = exits.failure;
        let mut is_watched_later = false;
        for child in self.children_from_last() {
            let facts = self.facts[child];
            let from = self.first_gates[child];
            let mut exits = exits;
            if facts.is_watched {
                let watch = self.last_op(Op::Watch { notes, running: child });
                let duty = self.screened(notes, child, watch);
                exits = self.guarding(child, duty, exits);
            }
            let failure = match is_watched_later && facts.gates > 0 {
                true => self.op(Op::Note { notes, from, to: from + facts.gates }, next),
                false => next,
            };
            let refused = if self.options.optimize { next } else { failure };
            next = self.enter(child, Exits { failure, refused, ..exits });
            is_watched_later |= facts.is_watched;
        }
        self.clear(bytes, next)
    }

    /// Code that resumes `child` if no gate of the children before it can be open and none was
    /// noted so, and else goes to `watch`.
    fn screened(&mut self, notes: Notes, child: NodeId, watch: Pc) -> Pc {
        /// Gates with no screen are tested one by one, in code that each child has its own copy of.
        const MOST_TESTS: usize = 4;
        let (gates, to) = (self.gates, self.first_gates[child]);
        // The notes must fit one word, which also keeps all these copies linear.
        if !self.options.optimize || to - notes.first > u32::BITS {
            return watch;
        }
        let outermost = successors(Some(notes.first), |&id| {
            Some(gates[id as usize].end).filter(|&next| next < to)
        });
        let tests: Vec<GateId> =
            outermost.clone().filter(|&id| Screen::of(gates, id).is_none()).collect();
        if tests.len() > MOST_TESTS
            || outermost.clone().any(|id| gates[id as usize].scope > self.node)
        {
            return watch;
        }

        let screens: Vec<Screen> = outermost.filter_map(|id| Screen::of(gates, id)).collect();
        let start = self.output.screens.len() as u32;
        self.output.screens.extend(screens.chunks(GROUP).map(Screen::group));
        let groups = Run { start, count: self.output.screens.len() as u32 - start };
        let is_plain = screens.iter().all(Screen::is_plain);
        let mut next = self.resume(child);
        for gate in tests.into_iter().rev() {
            next = match gates[gate as usize].test {
                GateTest::Expr(condition) if self.bytecode.summary(condition).terms <= 8 => {
                    self.test(condition, watch, next, next)
                }
                _ => self.op(Op::TestGate { gate, otherwise: next }, watch),
            };
        }
        // The screens come first, since a tick can skip only what lies before the first host call.
        self.op(Op::Screen { is_plain, groups, notes: notes.at, otherwise: next }, watch)
    }

    pub(super) fn branch(&mut self, exits: Exits) -> Pc {
        let mut branches = self.module.children(self.node);
        let mut next_branch =
            || branches.next().map_or(exits.success, |child| self.enter(child, exits.begun()));
        let (yes, no) = (next_branch(), next_branch());
        self.test(self.operand(), yes, no, exits.failure)
    }

    /// `random sequence`, `random selector` and `priority selector`.
    pub(super) fn ranked(&mut self, op: NodeOp, exits: Exits) -> Pc {
        let node = self.node;
        let is_sequence = op == NodeOp::RandomSequence;
        let exhausted = if is_sequence { exits.success } else { exits.failure };
        let choose = self.last_op(Op::Choose { node, exhausted });
        let of_child = match is_sequence {
            true => exits.ending(choose, exits.failure),
            false => exits.ending(exits.success, choose),
        };
        for child in self.module.children(node) {
            self.enter(child, of_child);
        }
        self.op(Op::Rank { node, running: node }, choose)
    }

    pub(super) fn utility_selector(&mut self, exits: Exits) -> Pc {
        let node = self.node;
        let choose = self.last_op(Op::Choose { node, exhausted: exits.failure });
        for child in self.module.children(node) {
            let failure = self.op(Op::Exclude { child }, choose);
            let mut of_child = exits.ending(exits.success, failure);
            if self.facts[child].runs {
                let rank = self.op(Op::Rank { node, running: child }, choose);
                of_child = self.guarding(child, rank, of_child);
                // The ranking changes with the running child, so the next tick must look again.
                of_child.suspended = self.poll(of_child.suspended);
            }
            self.enter(child, of_child);
        }
        let rank = self.op(Op::Rank { node, running: node }, choose);
        self.clear(self.layout.tail(node), rank)
    }
}
