//! One long action below sixteen composites.

use bonsai_bt::Behavior::{self, Action, Select, Sequence};
use bt_vm::{Bindings, Status};

use super::{Effects, Leaf, Workload, leaves, scatter};
use crate::boxed::{self, Tree};

mod generated {
    include!(concat!(env!("OUT_DIR"), "/deep.rs"));
}

const LEVELS: i32 = 16;

/// Its action succeeds on every 64th tick.
pub struct Deep {
    ticks: u32,
    effects: Effects,
}

impl Deep {
    #[inline(always)]
    fn step(&mut self, k: i32) -> Status {
        self.effects.fold(k, Status::Success)
    }

    #[inline(always)]
    fn labour(&mut self) -> Status {
        self.effects.fold(
            LEVELS,
            if self.ticks.is_multiple_of(64) { Status::Success } else { Status::Running },
        )
    }
}

leaves! {
    Deep,
    condition never(_deep) -> bool = false;
    action act(deep, k: i32) -> Status = deep.step(k);
    action work(deep) -> Status = deep.labour();
}

impl Workload for Deep {
    const NAME: &'static str = "deep";
    const BYTECODE: &'static [u8] = generated::BYTECODE;
    type Leaves = generated::Leaves;
    /// Whether the action is running.
    type Hand = bool;

    fn new(index: u32) -> Self {
        Self { ticks: scatter(index), effects: Effects::default() }
    }

    fn effects(&self) -> Effects {
        self.effects
    }

    #[inline(always)]
    fn update(&mut self) {
        self.ticks = self.ticks.wrapping_add(1);
    }

    fn by_name() -> Bindings<Self> {
        bindings()
    }

    #[inline(always)]
    fn hand(&mut self, is_running: &mut bool, _: u32) {
        if !*is_running {
            (0..LEVELS / 2).for_each(|level| _ = self.step(2 * level));
        }
        *is_running = self.labour() == Status::Running;
    }

    fn boxed() -> Tree<Self> {
        (0..LEVELS).rev().fold(boxed::leaf(Self::labour), |inner, level| match level % 2 {
            0 => boxed::in_order(
                Status::Success,
                [boxed::leaf(move |deep: &mut Self| deep.step(level)), inner],
            ),
            _ => boxed::in_order(Status::Failure, [boxed::leaf(|_| Status::Failure), inner]),
        })
    }

    fn bonsai() -> Option<Behavior<Leaf<Self>>> {
        let work: Leaf<Self> = (|deep, _| deep.labour(), 0);
        Some((0..LEVELS).rev().fold(Action(work), |inner, level| match level % 2 {
            0 => Sequence(vec![Action((Self::step, level)), inner]),
            _ => Select(vec![Action((|_, _| Status::Failure, 0)), inner]),
        }))
    }
}
