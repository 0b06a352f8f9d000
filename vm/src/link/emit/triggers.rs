//! Emits the testing of gates ahead of time: for taking over, and for whether a child is able.
//!
//! A selector keeps a bit for each gate of its earlier children: whether a trigger that ends there
//! was open when last noted. A gate may be on the head paths of any number of selectors:
//!
//! ```text
//! selector {
//!     selector { when(a) { … } … }     both selectors watch `a`, each with its own note
//!     …
//! }
//! ```
//!
//! So that the code stays linear in size, each gate is tested and noted by one piece of code, which
//! any selector can run as a [`Scan`]. On nearly every tick no trigger is open and none was. Where
//! the gates are few, the running child has a *prefilter* that finds that out without a scan.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use super::Emitter;
use crate::bytecode::{Comparison, Kind, NodeId, NodeOp, Purpose};
use crate::cause::Cause;
use crate::code::{Finding, GateId, Op, Pc, Scan, Slice, Triggers, WordRange};

/// A prefilter is a copy of the tests. One is made only if they have at most this many terms.
const MOST_PREFILTER_TERMS: u32 = 128;

/// How many terms all the prefilters of a tree may have together.
pub(super) fn prefilter_budget(nodes: usize) -> u32 {
    4 * MOST_PREFILTER_TERMS + 8 * nodes as u32
}

/// Why gates are tested.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Inquiry {
    /// Whether a trigger of the selector is open, which is seldom so.
    Trigger,
    /// Whether a child of a utility selector is able, which decides whether it is tried.
    Ability,
    /// The same, only to keep track of the children that are left out.
    Exclusion,
    /// Whether such a child has an open trigger that overrides protection.
    Force,
}

/// The shared code of one gate.
#[derive(Clone, Copy, Default)]
pub(super) struct Scanned {
    entry: Option<Pc>,
    /// The end of the longest scan that starts at this gate.
    until: GateId,
}

impl Emitter<'_> {
    /// A selector's duty while `running` runs: goes to `opened` if a trigger of an earlier child
    /// has opened, and else resumes.
    pub(super) fn watch_triggers(&mut self, running: NodeId, opened: Pc) -> Pc {
        let gates = self.first_gates[self.node]..self.first_gates[running];
        let resume = self.resume_watched(running);
        let scan = self.scan(gates.clone(), resume, opened);
        if !self.options.optimize || !self.afford_prefilter(gates.clone()) {
            return scan;
        }
        let prefilter =
            self.any_path_open(self.node, gates.clone(), Inquiry::Trigger, scan, resume);
        let notes = self.layout.tail(self.node).start;
        let words = (gates.end - gates.start).div_ceil(u32::BITS);
        self.test_zeros(notes..notes + 4 * words, prefilter, scan)
    }

    /// Code that notes the triggers of a child that has failed.
    pub(super) fn note_triggers(&mut self, child: NodeId, next: Pc) -> Pc {
        self.scan(self.gates_of(child), next, next)
    }

    /// Code for a scan that has found a trigger: if that is one of `child`'s, it halts the running
    /// child and goes to `entry`. Else it goes to `later`, the same code for the later children.
    /// With no later child that has a trigger, it must be one of `child`'s.
    pub(super) fn take_over(&mut self, child: NodeId, entry: Pc, later: Option<Pc>) -> Pc {
        let (selector, gates) = (self.node, self.gates_of(child));
        let halt = self
            .op(Op::Halt { cause: Cause::TakenOver, below: selector, by: Scan::TRIGGER }, entry);
        let notes = self.layout.tail(selector);
        let start = 8 * notes.start + (gates.start - self.first_gates[selector]);
        let forget =
            self.op(Op::ClearBits { bits: Slice { start, count: 8 * notes.end - start } }, halt);
        let own = WordRange::new(0, gates.end as i32 - 1);
        later.map_or(forget, |later| self.test_word(Scan::GATE, own, forget, later))
    }

    /// Code that goes to `yes` if a head path from the body of a `score` is open.
    pub(super) fn is_able(&mut self, score: NodeId, inquiry: Inquiry, yes: Pc, no: Pc) -> Pc {
        match self.facts[score.body()].has_free_path && inquiry != Inquiry::Force {
            true => yes,
            false => self.any_path_open(score, self.gates_of(score.body()), inquiry, yes, no),
        }
    }

    /// Whether any of the gates at the head of a node asks the host.
    pub(super) fn head_asks_host(&self, node: NodeId) -> bool {
        self.gates_of(node).any(|id| self.asks_host(self.gates[id as usize].node))
    }

    /// Code that goes to `yes` if the gate would let its body be entered.
    pub(super) fn test_gate(&mut self, gate: NodeId, yes: Pc, no: Pc) -> Pc {
        self.on_behalf_of(gate, |emitter| emitter.gate_condition(gate, yes, no))
    }

    fn gate_condition(&mut self, gate: NodeId, yes: Pc, no: Pc) -> Pc {
        let (layout, operands) = (self.layout, self.module.operands_of(gate));
        match self.module[gate].op {
            NodeOp::On(event) => self.test_raise(gate, event, yes, no),
            NodeOp::Limit => self.with_value(operands[0], no, |emitter, limit| {
                emitter.compare(
                    Kind::Int,
                    Comparison::Less,
                    [layout.field(gate, Purpose::Spent).at, limit],
                    yes,
                    no,
                )
            }),
            NodeOp::Cooldown(..) => self.test_timer(self.timer(gate), yes, no),
            NodeOp::When(_) => self.test(operands[0], yes, no, no),
            op => unreachable!("{op:?} is described as a gate, but has no test"),
        }
    }

    /// A copy of the tests of some gates, as they are seen from the node `from` above them.
    fn any_path_open(
        &mut self,
        from: NodeId,
        gates: Range<GateId>,
        inquiry: Inquiry,
        yes: Pc,
        no: Pc,
    ) -> Pc {
        let counts = |triggers: Triggers| match inquiry {
            Inquiry::Trigger => triggers.innermost() > from,
            Inquiry::Force => triggers.forced > from,
            Inquiry::Ability | Inquiry::Exclusion => true,
        };
        let index = |id: GateId| (id - gates.start) as usize;
        let mut entries = vec![no; gates.len() + 1];
        for id in gates.clone().rev() {
            let gate = self.gates[id as usize];
            let closed = entries[index(gate.end)];
            let open =
                if gate.ends_path && counts(gate.through) { yes } else { entries[index(id + 1)] };
            entries[index(id)] = match inquiry {
                // A path ends before a gate that names a local of the child, and is open that far.
                _ if gate.scope > from && counts(gate.above) => yes,
                _ if gate.scope > from || open == closed => closed,
                Inquiry::Trigger => {
                    self.expecting(closed, |emitter| emitter.test_gate(gate.node, open, closed))
                }
                Inquiry::Ability => {
                    let open = self.tell(Finding::Tested { node: gate.node, passes: true }, open);
                    let closed =
                        self.tell(Finding::Tested { node: gate.node, passes: false }, closed);
                    self.test_gate(gate.node, open, closed)
                }
                Inquiry::Exclusion | Inquiry::Force => self.test_gate(gate.node, open, closed),
            };
        }
        entries[0]
    }

    fn scan(&mut self, gates: Range<GateId>, done: Pc, opened: Pc) -> Pc {
        let selector = self.node;
        let notes = (8 * self.layout.tail(selector).start).wrapping_sub(self.first_gates[selector]);
        let first = &mut self.scanned[gates.start as usize];
        first.until = first.until.max(gates.end);
        let start = *first.entry.get_or_insert_with(|| self.output.graph.label());
        self.output.temporaries = self.output.temporaries.max(8);
        self.last_op(Op::Scan(Scan { selector, notes, until: gates.end, start, done, opened }))
    }

    /// Emits the shared code of every gate that some scan covers.
    pub(super) fn scanned_gates(&mut self) {
        let mut until = 0;
        let entries = (0..self.scanned.len()).map(|id| {
            until = until.max(self.scanned[id].until as usize);
            (id < until).then(|| self.scanned[id].entry.unwrap_or_else(|| self.label()))
        });
        let entries: Vec<Option<Pc>> = entries.collect();
        let entry = |id: GateId| entries.get(id as usize).copied().flatten();

        for (id, label) in (0..).zip(&entries).filter_map(|(id, label)| Some((id, (*label)?))) {
            let gate = self.gates[id as usize];
            let (node, next) = (gate.node, gate.end);
            self.node = node;
            let open = match entry(id + 1).filter(|_| !gate.ends_path) {
                Some(below) => below,
                None => self.note(
                    Op::NoteOpen { gate: id, next: id + 1, triggers: gate.through },
                    entry(id + 1),
                ),
            };
            let closed = self.note(Op::NoteClosed { gate: id, next }, entry(next));
            let open = self.tell(Finding::Scanned { node, passes: true }, open);
            let closed = self.tell(Finding::Scanned { node, passes: false }, closed);
            let mut test = self.expecting(closed, |emitter| emitter.test_gate(node, open, closed));
            if self.asks_host(node) {
                // No tick can skip to this call, as it would not know whose scan it is in.
                test = self.wake(test);
            }
            if gate.scope != NodeId::default() {
                let cut =
                    self.note(Op::NoteOpen { gate: id, next, triggers: gate.above }, entry(next));
                test = self.op(Op::InScope { scope: gate.scope, otherwise: cut }, test);
            }
            self.output.graph.bind(label, test);
        }
    }

    /// Notes a gate and goes on to the next. If that has no code, every scan ends here.
    fn note(&mut self, op: Op, next: Option<Pc>) -> Pc {
        match next {
            Some(next) => self.op(op, next),
            None => self.last_op(op),
        }
    }

    fn gates_of(&self, node: NodeId) -> Range<GateId> {
        self.first_gates[node]..self.first_gates[node] + self.facts[node].gates
    }

    fn asks_host(&self, gate: NodeId) -> bool {
        self.module.operands_of(gate).iter().any(|operand| self.traits[operand.index()].asks_host)
    }

    /// Takes the cost of a copy of these gates' tests from the budget, if it is small enough.
    fn afford_prefilter(&mut self, gates: Range<GateId>) -> bool {
        let mut terms = gates.map(|id| {
            let operand = self.module.operands_of(self.gates[id as usize].node).first();
            operand.map_or(1, |&operand| self.bytecode.summary(operand).terms)
        });
        let most = MOST_PREFILTER_TERMS.min(self.prefilter_budget);
        let Some(left) = terms.try_fold(most, u32::checked_sub) else { return false };
        self.prefilter_budget -= most - left;
        true
    }
}
