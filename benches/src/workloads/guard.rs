//! A reactive selector over two host conditions.

use bonsai_bt::Behavior::{self, Action, Select, Sequence};
use bt_vm::{Bindings, Status};

use super::{Effects, Leaf, Track, Workload, leaves};
use crate::boxed::{self, Tree};

mod generated {
    include!(concat!(env!("OUT_DIR"), "/guard.rs"));
}

/// Flees, chases or patrols, by its distance from the middle of a track.
pub struct Guard {
    track: Track,
    effects: Effects,
}

impl Guard {
    #[inline(always)]
    fn keep(&mut self, k: i32) -> Status {
        self.effects.fold(k, Status::Running)
    }
}

leaves! {
    Guard,
    condition is_near(guard) -> bool = guard.track.dist < 64;
    condition is_seen(guard) -> bool = guard.track.dist < 256;
    action flee(guard) -> Status = guard.keep(0);
    action chase(guard) -> Status = guard.keep(1);
    action patrol(guard) -> Status = guard.keep(2);
}

impl Workload for Guard {
    const NAME: &'static str = "guard";
    const BYTECODE: &'static [u8] = generated::BYTECODE;
    type Leaves = generated::Leaves;
    /// The running action, which a real one would need in order to halt it.
    type Hand = u8;

    fn new(index: u32) -> Self {
        Self { track: Track::new(index), effects: Effects::default() }
    }

    fn effects(&self) -> Effects {
        self.effects
    }

    #[inline(always)]
    fn update(&mut self) {
        self.track.update();
    }

    fn by_name() -> Bindings<Self> {
        bindings()
    }

    #[inline(always)]
    fn hand(&mut self, running: &mut u8, _: u32) {
        *running = match self.track.dist {
            ..64 => 0,
            64..256 => 1,
            _ => 2,
        };
        self.keep((*running).into());
    }

    fn boxed() -> Tree<Self> {
        let keep = |k: i32| boxed::leaf(move |guard: &mut Self| guard.keep(k));
        let within =
            |range: i32| boxed::leaf(move |guard: &mut Self| (guard.track.dist < range).into());
        let branch =
            |range: i32, k: i32| boxed::reactive(Status::Success, [within(range), keep(k)]);
        boxed::reactive(Status::Failure, [branch(64, 0), branch(256, 1), keep(2)])
    }

    fn bonsai() -> Option<Behavior<Leaf<Self>>> {
        let within: fn(&mut Self, i32) -> Status = |guard, range| (guard.track.dist < range).into();
        let branch = |range: i32, k: i32| {
            Sequence(vec![Action((within, range)), Action((Self::keep, k))]).memory(false)
        };
        Some(Select(vec![branch(64, 0), branch(256, 1), Action((Self::keep, 2))]).memory(false))
    }
}
