//! Emits the nodes that have one child, their body.

use super::{Emitter, Exits};
use crate::bytecode::{Abort, CooldownFrom, EventId, NodeOp, Step};
use crate::link::layout::Purpose;
use crate::link::op::{Op, Pc, WordRange};
use crate::link::{Cleanup, LinkedStep};
use crate::observe::Cause;

impl Emitter<'_> {
    pub(super) fn scope(&mut self, exits: Exits) -> Pc {
        let mut next = self.enter(self.node.body(), exits.begun());
        for declaration in self.module.operands_of(self.node).chunks(2).rev() {
            next = self.hold(self.place_of(declaration[0]), declaration[1], next, exits);
        }
        next
    }

    pub(super) fn when(&mut self, abort: Abort, exits: Exits) -> Pc {
        let (body, condition) = (self.node.body(), self.operand());
        let entry = match abort.halts_body() {
            true => self.body_with_duty(exits, |emitter, _| {
                let (resume, halt) =
                    (emitter.resume(body), emitter.halt(body, Cause::GuardFailed, exits.failure));
                let (resume, halt) = (emitter.tested(true, resume), emitter.tested(false, halt));
                emitter.test(condition, resume, halt, halt)
            }),
            false => self.enter(body, exits.begun()),
        };
        self.test(condition, entry, exits.refused, exits.refused)
    }

    pub(super) fn on(&mut self, event: EventId, exits: Exits) -> Pc {
        let body = self.node.body();
        let (raised, taken) = (self.layout.raised(event), self.layout.frames[self.node].lasting);
        let entry = self.body_with_duty(exits, |emitter, entry| {
            let (otherwise, restart) =
                (emitter.resume(body), emitter.halt(body, Cause::RaisedAgain, entry));
            emitter.op(Op::TakeEvent { raised, taken, otherwise }, restart)
        });
        self.op(Op::TakeEvent { raised, taken, otherwise: exits.refused }, entry)
    }

    pub(super) fn timeout(&mut self, exits: Exits) -> Pc {
        let entry = self.body_with_duty(exits, |emitter, _| {
            let halt = emitter.halt(emitter.node.body(), Cause::TimedOut, exits.failure);
            emitter.when_due(halt)
        });
        self.set_deadline(entry, exits)
    }

    pub(super) fn service(&mut self, step: Step, exits: Exits) -> Pc {
        self.link_step(step, 1);
        let serve = |emitter: &mut Self, next: Pc| {
            let (at, length) =
                (emitter.field(Purpose::Deadline).at, emitter.length(Purpose::Length));
            let set = emitter.op(Op::SetTimer { at, length }, next);
            emitter.op(Op::Step { node: emitter.node }, set)
        };
        let entry = self.body_with_duty(exits, |emitter, _| {
            let resume = emitter.resume(emitter.node.body());
            let again = serve(emitter, resume);
            emitter.when_due(again)
        });
        let first = serve(self, entry);
        self.hold_length(Purpose::Length, first, exits)
    }

    pub(super) fn finally(&mut self, step: Step, exits: Exits) -> Pc {
        let node = self.node;
        self.link_step(step, 0);
        self.on_halt(Cleanup::Step);
        let [success, failure] =
            [exits.success, exits.failure].map(|exit| self.op(Op::Step { node }, exit));
        let mut next = self.enter(node.body(), exits.ending(success, failure));
        for field in self.layout.fields(node).iter().rev() {
            if let Purpose::Claimed(index) = field.purpose {
                next = self.hold(field.place, self.module.operands_of(node)[index], next, exits);
            }
        }
        next
    }

    /// `repeat` and `retry`.
    pub(super) fn rounds(&mut self, op: NodeOp, exits: Exits) -> Pc {
        let node = self.node;
        let done = if op == NodeOp::Repeat { exits.success } else { exits.failure };
        let entry = self.label();
        let round = self.op(Op::MarkFresh { node }, entry);

        let suspend = self.suspend_here(round, exits);
        let next_tick = self.poll(suspend);
        let mut again = self.op(Op::IsFresh { node, otherwise: round }, next_tick);
        let mut first = round;
        if let Some(place) = self.layout.find(node, Purpose::Rounds) {
            again = self.op(Op::Count { at: place.at, amount: -1, goal: 0, reached: done }, again);
            let positive = WordRange { at: place.at, low: 1, span: i32::MAX as u32 - 1 };
            first = self.op(Op::TestWord { range: positive, otherwise: done }, first);
            first = self.hold(place, self.operand(), first, exits);
        }

        let of_body = match op {
            NodeOp::Repeat => exits.ending(again, exits.failure),
            _ => exits.ending(exits.success, again),
        };
        let body = self.enter(node.body(), of_body);
        self.output.graph.bind(entry, body);
        first
    }

    pub(super) fn limit(&mut self, exits: Exits) -> Pc {
        let (node, at) = (self.node, self.layout.frames[self.node].lasting);
        let refund = self.op(Op::Add { at, amount: -1 }, exits.failure);
        let failure = self.op(Op::IsIdle { node, otherwise: exits.failure }, refund);
        let body = self.enter(node.body(), exits.ending(exits.success, failure));
        let mark = self.op(Op::MarkIdle { node }, body);
        let spend = self.op(Op::Add { at, amount: 1 }, mark);
        self.op(Op::TestGate { gate: self.first_gates[node], otherwise: exits.refused }, spend)
    }

    pub(super) fn cooldown(&mut self, from: CooldownFrom, waits: bool, exits: Exits) -> Pc {
        let (node, timer) = (self.node, self.layout.frames[self.node].lasting);
        let length = self.length(Purpose::Length);
        let previous = self.layout.find(node, Purpose::PreviousTimer).map(|place| place.at);
        // Gates that this tick has already passed may read the timer.
        let start_cooling = |emitter: &mut Self, next: Pc| {
            let next = emitter.poll(next);
            emitter.op(Op::SetTimer { at: timer, length }, next)
        };

        let of_body = match from {
            CooldownFrom::Start => {
                // A timer of its own was cool, and nothing can tell for how long.
                let put_back = match previous {
                    Some(from) => self.op(Op::CopyTimer { from, to: timer }, exits.failure),
                    None => self.clear(timer..timer + 8, exits.failure),
                };
                exits.ending(
                    exits.success,
                    self.op(Op::IsIdle { node, otherwise: exits.failure }, put_back),
                )
            }
            CooldownFrom::End => {
                self.on_halt(Cleanup::Cooldown { timer, length });
                let otherwise = start_cooling(self, exits.failure);
                let failure = self.op(Op::IsIdle { node, otherwise }, exits.failure);
                exits.ending(start_cooling(self, exits.success), failure)
            }
            CooldownFrom::Success => {
                exits.ending(start_cooling(self, exits.success), exits.failure)
            }
        };

        let mut begin = self.enter(node.body(), of_body);
        if from == CooldownFrom::Start {
            begin = start_cooling(self, begin);
        }
        if let Some(to) = previous {
            begin = self.op(Op::CopyTimer { from: timer, to }, begin);
        }
        begin = self.op(Op::MarkIdle { node }, begin);
        let gate = match waits {
            true => self.once_expired(timer, begin, exits),
            false => self.op(Op::Expired { at: timer, otherwise: exits.refused }, begin),
        };
        self.hold_length(Purpose::Length, gate, exits)
    }

    /// The entry of a body before which later ticks do a duty. `duty` is given that same entry.
    fn body_with_duty(&mut self, exits: Exits, duty: impl FnOnce(&mut Self, Pc) -> Pc) -> Pc {
        let body = self.node.body();
        if !self.facts[body].runs {
            return self.enter(body, exits.begun());
        }
        let point = self.label();
        let of_body = self.guarding(body, point, exits);
        let entry = self.enter(body, of_body);
        let duty = duty(self, entry);
        self.output.graph.bind(point, duty);
        entry
    }

    /// Code that goes to `due` once the node's deadline has come, and until then resumes the body.
    fn when_due(&mut self, due: Pc) -> Pc {
        let (at, word) = (self.field(Purpose::Deadline).at, self.field(Purpose::Inner).at);
        self.op(Op::ExpiredElseResume { at, word }, due)
    }

    fn link_step(&mut self, step: Step, skip: usize) {
        let operands = &self.module.operands_of(self.node)[skip..];
        self.output.routes[self.node].step = Some(match step {
            Step::Call(leaf) => LinkedStep::Call(self.output.sites.add(self.node, leaf, operands)),
            Step::Assign => LinkedStep::Assign(self.place_of(operands[0]), operands[1]),
        });
    }
}
