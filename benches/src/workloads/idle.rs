//! Long waits below four guards that seldom fire.

use bonsai_bt::Behavior::{self, Action, Race, Select, Sequence, Wait};
use bt_vm::{Bindings, Status};

use super::{Effects, Leaf, Workload, leaves};
use crate::boxed::{self, Tree};

mod generated {
    include!(concat!(env!("OUT_DIR"), "/idle.rs"));
}

/// Now and then one of its variables is set.
pub struct Idle {
    values: [i32; 4],
    effects: Effects,
}

impl Idle {
    #[inline(always)]
    fn step(&mut self, k: i32) -> Status {
        self.effects.fold(k, Status::Success)
    }

    fn is_high(&self, i: i32) -> bool {
        self.values[i as usize] > 90
    }

    fn react(&mut self, i: i32) -> Status {
        self.values[i as usize] = 0;
        self.step(i)
    }
}

leaves! {
    Idle,
    action act(idle, k: i32) -> Status = idle.step(k);
}

#[derive(Default)]
pub struct Hand {
    wake: u32,
    deadline: u32,
    /// How many steps of the sequence are done.
    stage: u8,
}

impl Workload for Idle {
    const NAME: &'static str = "idle";
    const BYTECODE: &'static [u8] = generated::BYTECODE;
    const STAGGER: u32 = 421;
    const POKED: &'static [&'static str] = &["v0", "v1", "v2", "v3"];
    type Leaves = generated::Leaves;
    type Hand = Hand;

    fn new(_: u32) -> Self {
        Self { values: [0; 4], effects: Effects::default() }
    }

    fn effects(&self) -> Effects {
        self.effects
    }

    fn by_name() -> Bindings<Self> {
        bindings()
    }

    #[inline(always)]
    fn poke(&mut self, variable: usize, value: i32) {
        self.values[variable] = value;
    }

    #[inline(always)]
    fn wake(hand: &mut Hand) {
        hand.wake = 0;
    }

    #[inline(always)]
    fn hand(&mut self, hand: &mut Hand, now: u32) {
        if now < hand.wake {
            return;
        }
        if let Some(i) = (0..4).find(|&i| self.is_high(i)) {
            self.react(i);
            *hand = Hand::default();
        } else if now >= hand.deadline {
            self.step(4 + i32::from(hand.stage));
            (hand.stage, hand.deadline) =
                [(1, now + 120), (2, now + 300), (0, 0)][usize::from(hand.stage)];
        }
        hand.wake = hand.deadline;
    }

    fn boxed() -> Tree<Self> {
        let step = |k: i32| boxed::leaf(move |idle: &mut Self| idle.step(k));
        let react = |i: i32| {
            boxed::when(
                move |idle: &Self| idle.is_high(i),
                true,
                boxed::leaf(move |idle: &mut Self| idle.react(i)),
            )
        };
        let routine = boxed::in_order(
            Status::Success,
            [step(4), boxed::wait(120), step(5), boxed::wait(300), step(6)],
        );
        boxed::taking_over((0..4).map(react).chain([routine]))
    }

    /// Bonsai has no guard that takes over, so the routine races one leaf that watches all four.
    fn bonsai() -> Option<Behavior<Leaf<Self>>> {
        let watch: Leaf<Self> = (
            |idle, _| {
                if (0..4).any(|i| idle.is_high(i)) { Status::Success } else { Status::Running }
            },
            0,
        );
        let is_high: fn(&mut Self, i32) -> Status = |idle, i| idle.is_high(i).into();
        let reactions =
            (0..4).map(|i| Sequence(vec![Action((is_high, i)), Action((Self::react, i))]));
        let step = |k: i32| Action::<Leaf<Self>>((Self::step, k));
        let routine = Sequence(vec![step(4), Wait(120.0), step(5), Wait(300.0), step(6)]);
        Some(Race(vec![Sequence(vec![Action(watch), Select(reactions.collect())]), routine]))
    }
}
