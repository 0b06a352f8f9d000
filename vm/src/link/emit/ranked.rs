//! Emits the random, priority and utility composites.
//!
//! Each child has a key in its parent's frame: its weight or its score, or NaN once it has been
//! tried or if it is left out. One child is taken at a time, so no order is ever stored.

use alloc::vec::Vec;

use super::triggers::Inquiry;
use super::{Emitter, Exits, NOBODY};
use crate::block::{Offset, Place, Width};
use crate::bytecode::{Comparison, Kind, NodeId, NodeOp, Operator, Purpose};
use crate::cause::Cause;
use crate::code::{Content, Finding, Keys, Op, Pc, Target, WordRange};
use crate::memory::{Address, TEMPORARIES, ZERO};
use crate::value::Plain;

/// The index of the child that has just been taken.
const TAKEN: Address = TEMPORARIES;

impl Emitter<'_> {
    /// `random sequence`, `random selector` and `priority selector`.
    pub(super) fn ranked(&mut self, op: NodeOp, exits: Exits) -> Pc {
        let take = self.label();
        let (of_child, exhausted) = match op {
            NodeOp::RandomSequence => (exits.ending(take, exits.failure), exits.success),
            _ => (exits.ending(exits.success, take), exits.failure),
        };
        let entries: Vec<Pc> =
            self.module.children(self.node).map(|child| self.enter(child, of_child)).collect();
        let enter = self.go_to_taken(&entries, exhausted);
        let taking = if op == NodeOp::PrioritySelector {
            let nobody = self.word(NOBODY);
            self.take_highest(nobody, 0.0, enter, enter)
        } else {
            let (keys, generator) = (self.keys(), self.generator());
            self.op(Op::TakeDrawn { keys, generator, into: TAKEN }, enter)
        };
        self.output.graph.bind(take, taking);

        self.children_from_last().fold(taking, |next, child| match op {
            NodeOp::PrioritySelector => self.score(child, Content::Frame, next, next),
            _ => self.weigh(child, next),
        })
    }

    pub(super) fn utility_selector(&mut self, exits: Exits) -> Pc {
        let node = self.node;
        let favourite = self.field(Purpose::Favourite).at;
        let (rank, take_next) = (self.label(), self.label());
        let set_favourite = |emitter: &mut Self, value: u32| {
            let rank = emitter.not_holding(rank);
            emitter.put(Content::Derived.at(favourite), value, rank)
        };

        let (mut entries, mut displacing, mut resume) = (Vec::new(), Vec::new(), exits.failure);
        for (index, child) in (0..).zip(self.module.children(node)) {
            let excluded = Content::Frame.at(self.layout.excluded(node, child));
            let [able, unable] =
                [true, false].map(|value| self.set_flag(excluded, value, take_next));
            let failure = self.is_able(child, Inquiry::Exclusion, able, unable);
            let mut of_child = exits.ending(exits.success, failure);
            if self.facts[child].runs {
                let duty = set_favourite(self, index);
                of_child = self.guarding(child, duty, of_child);
                // The ranking changes with the running child, so the next tick must look again.
                of_child.suspended = self.wake(of_child.suspended);
                resume = self.resume(child);
            }
            let entry = self.enter(child, of_child);
            entries.push(entry);
            displacing.push(self.halt_below(Cause::Outscored, child, entry));
        }

        let enter = self.go_to_taken(&entries, exits.failure);
        let taking = self.take_highest(favourite, 0.0, enter, enter);
        self.output.graph.bind(take_next, taking);

        let give_up = self.halt_below(Cause::Outscored, node, exits.failure);
        let displace = self.go_to_taken(&displacing, give_up);
        let displace = self.unless_held_back(&displacing, displace, rank);
        let other = self.test_word(favourite, WordRange::only(NOBODY), enter, displace);
        let hysteresis = self.module.constant(self.operand()).map_or(0.0, |value| value.get());
        let take_first = self.take_highest(favourite, hysteresis, resume, other);
        let take_first = self.running_child_first(resume, take_first);
        let ranking = self.restartable(|emitter| emitter.rank(take_first));
        self.output.graph.bind(rank, ranking);

        let first_rank = set_favourite(self, NOBODY);
        self.clear(self.layout.exclusions(node), first_rank)
    }

    /// Code that goes to `displace` unless the running child is protected. If it is, only a child that
    /// ranks above it and has a forced trigger open displaces it. Failing that the selector holds back,
    /// and goes to `rank` to get back the keys that it has taken.
    fn unless_held_back(&mut self, displacing: &[Pc], displace: Pc, rank: Pc) -> Pc {
        let node = self.node;
        if !self.facts[node].may_hold_back {
            return displace;
        }
        let (hold, consider) = (self.holding(rank), self.label());
        let take_next = self.take_highest(self.field(Purpose::Favourite).at, 0.0, hold, consider);
        let candidates = self.module.children(node).zip(displacing).map(|(child, &displace)| {
            let pass_over = self.tell_held_back(child, take_next);
            self.is_able(child, Inquiry::Force, displace, pass_over)
        });
        let candidates: Vec<Pc> = candidates.collect();
        let exhausted = self.tell_held_back(node, hold);
        let first = self.go_to_taken(&candidates, exhausted);
        self.output.graph.bind(consider, first);
        // A tick that skipped to the ranking would find the selector holding back already.
        let first = self.wake(first);
        self.op(Op::IsProtected { node, otherwise: displace }, first)
    }

    /// Code that takes the running child, whatever its key, if the selector holds back.
    fn running_child_first(&mut self, resume: Pc, otherwise: Pc) -> Pc {
        if !self.facts[self.node].may_hold_back {
            return otherwise;
        }
        let children = self.module.children(self.node);
        let takes: Vec<Pc> =
            children.map(|child| self.leave_out(child, Content::Derived, resume)).collect();
        let take = self.switch(self.field(Purpose::Favourite).at, &takes, resume);
        self.if_holding(take, otherwise)
    }

    /// Code that gives each child of a utility selector its key.
    fn rank(&mut self, next: Pc) -> Pc {
        let node = self.node;
        // A child that has failed stays out for as long as it is able. That is rare, so one test
        // passes over all of this.
        let exclusions = self.children_from_last().fold(next, |next, child| {
            let excluded = self.layout.excluded(node, child);
            let able = self.leave_out(child, Content::Derived, next);
            let unable = self.set_flag(Content::Frame.at(excluded), false, next);
            let check = self.is_able(child, Inquiry::Exclusion, able, unable);
            self.test_flag(excluded, check, next)
        });
        let mut next = self.test_zeros(self.layout.exclusions(node), next, exclusions);
        for (index, child) in (0..self.keys().count).rev().zip(self.children_from_last()) {
            next = self.rank_child(index, child, next);
        }
        next
    }

    /// The running child takes part whether or not it is able.
    fn rank_child(&mut self, index: u32, child: NodeId, next: Pc) -> Pc {
        if self.facts[child.body()].has_free_path {
            return self.score(child, Content::Derived, next, next);
        }
        let (favourite, own) = (self.field(Purpose::Favourite).at, WordRange::only(index));
        let left_out = self.leave_out(child, Content::Derived, next);
        let unless_running = |emitter: &mut Self, candidate: Pc| {
            let able = emitter.is_able(child, Inquiry::Ability, candidate, left_out);
            emitter.test_word(favourite, own, candidate, able)
        };
        let draws = self.bytecode.summary(self.module.operands_of(child)[0]).draws_random;
        if !self.options.optimize || draws {
            let gates = unless_running(self, next);
            return self.score(child, Content::Derived, gates, gates);
        }
        // Only a candidate needs its score.
        let score = self.score(child, Content::Derived, next, next);
        if self.head_asks_host(child.body()) {
            return unless_running(self, score);
        }
        let unable = self.test_word(favourite, own, score, left_out);
        self.is_able(child, Inquiry::Ability, score, unable)
    }

    /// Code that makes the operand of a `score` or `weight` the child's key and goes to `next`. For
    /// `none`, it leaves the child out and goes to `missing`.
    fn score(&mut self, child: NodeId, content: Content, next: Pc, missing: Pc) -> Pc {
        let at = self.key(child);
        let next = self.tell(Finding::Scored { node: child, value: Some(at) }, next);
        let none = self.leave_out(child, content, missing);
        let none = self.tell(Finding::Scored { node: child, value: None }, none);
        let key = Place::new(at, Kind::Float.plain());
        let operand = self.module.operands_of(child)[0];
        self.on_behalf_of(child, |emitter| emitter.compute(operand, key, content, next, none))
    }

    /// Code that gives a child of a random composite a key that is finite and above zero, or NaN.
    fn weigh(&mut self, child: NodeId, next: Pc) -> Pc {
        let into: Target = Content::Frame.at(self.key(child));
        let is_weighted = matches!(self.module[child].op, NodeOp::Weight);
        let constant = match is_weighted {
            true => self.module.constant(self.module.operands_of(child)[0]),
            false => Some(1.0.raw()),
        };
        if let Some(weight) =
            constant.filter(|&weight| f32::is_normal(weight.get()) && weight.get::<f32>() > 0.0)
        {
            let next = self.tell(Finding::Scored { node: child, value: Some(into.at) }, next);
            return self.put(into, weight.low as u32, next);
        }
        let most = self.output.constants.add(Width::Word, f32::MAX.raw());
        let (operator, operands) = (Operator::FloatMin, [into.at, most, ZERO]);
        let finite = self.op(Op::Apply { operator, into, operands, none: Pc::FAILURE }, next);
        let left_out = self.leave_out(child, Content::Frame, next);
        let positive =
            self.compare(Kind::Float, Comparison::Greater, [into.at, ZERO], finite, left_out);
        self.score(child, Content::Frame, positive, next)
    }

    fn leave_out(&mut self, child: NodeId, content: Content, next: Pc) -> Pc {
        self.put(content.at(self.key(child)), Keys::LEFT_OUT, next)
    }

    fn take_highest(&mut self, favourite: Address, bonus: f32, kept: Pc, otherwise: Pc) -> Pc {
        let keys = self.keys();
        self.op(Op::TakeHighest { keys, favourite, bonus, into: TAKEN, otherwise }, kept)
    }

    /// Code that goes to the target for the child that has been taken.
    fn go_to_taken(&mut self, targets: &[Pc], otherwise: Pc) -> Pc {
        self.output.temporaries = self.output.temporaries.max(4);
        self.switch(TAKEN, targets, otherwise)
    }

    fn keys(&self) -> Keys {
        let count = self.module.children(self.node).count() as u32;
        Keys { at: self.key(self.node.body()), count }
    }

    fn key(&self, child: NodeId) -> Offset {
        self.layout.frames[child].child_state
    }
}
