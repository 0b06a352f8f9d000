//! A host whose answers follow from a seed, and scripts of what it does between ticks.

use std::hash::{DefaultHasher, Hash, Hasher};

use bt_vm::Status;
use fastrand::Rng;

use crate::generate::MILLI;
use crate::model::Val;

#[derive(Clone, Debug, Default)]
pub struct World {
    seed: u64,
    tick: u64,
    /// Every call that has an effect, since the last [`take`](Self::take).
    calls: Vec<String>,
}

impl World {
    pub fn new(seed: u64) -> Self {
        Self { seed, ..Self::default() }
    }

    /// Ends a tick, and gives its calls.
    pub fn take(&mut self) -> Vec<String> {
        self.tick += 1;
        std::mem::take(&mut self.calls)
    }

    fn roll(&self, about: impl Hash) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.seed, about).hash(&mut hasher);
        hasher.finish() % 100
    }

    /// Notes a call, and gives a number that differs from call to call.
    pub fn note(&mut self, call: String) -> u64 {
        self.calls.push(call);
        self.roll((self.tick, self.calls.len()))
    }

    pub fn act(&mut self, is_start: bool, id: i32, value: i32) -> Status {
        let roll = self.note(format!("{} {id} ({value})", if is_start { "start" } else { "tick" }));
        let patience = [10, 45, 75][self.roll(id) as usize % 3];
        if roll < patience { Status::Running } else { Status::from(!roll.is_multiple_of(3)) }
    }

    pub fn change(&mut self, is_start: bool, id: i32, target: &mut i32, calls: &mut i32) -> Status {
        (*target, *calls) = ((target.wrapping_add(*calls)) % 5, *calls + 1);
        self.act(is_start, id, *calls)
    }

    pub fn probe(&mut self, id: i32, value: i32) -> bool {
        self.note(format!("probe {id} ({value})")) < 65
    }

    pub fn look(&mut self, id: i32, found: &mut Option<i32>) -> bool {
        let roll = self.note(format!("look {id} ({found:?})"));
        *found = (roll < 70).then_some(roll as i32 % 4);
        roll.is_multiple_of(2)
    }

    // These two are asked inside expressions, so they leave no trace.

    pub fn holds(&self, key: i32) -> bool {
        self.roll((self.tick / 3, key)) < 55
    }

    pub fn measure(&self, key: i32) -> Option<i32> {
        Some(self.roll((self.tick / 2, key)) as i32 % 6).filter(|&value| value < 5)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Deed {
    Set(&'static str, Val),
    Raise(usize),
    Halt,
    /// Fills the slot with a new agent of the other program, or empties it.
    Attach(bool),
}

/// What the host does before one tick, and the time of that tick.
#[derive(Clone, Debug)]
pub struct Frame {
    pub deeds: Vec<Deed>,
    pub dt: i64,
}

pub fn script(seed: u64, frames: usize) -> Vec<Frame> {
    let mut rng = Rng::with_seed(!seed);
    let bustle = [15, 35, 60][rng.usize(..3)];
    let frame = |index: usize| {
        let mut deeds = Vec::from_iter((index == 0).then_some(Deed::Attach(true)));
        while rng.u32(..100) < bustle {
            deeds.push(match rng.u32(..30) {
                0..8 => Deed::Set(
                    ["i0", "i1", "i2"][rng.usize(..3)],
                    Val::Int([-1, 0, 1, 2, 3, 4, 50][rng.usize(..7)]),
                ),
                8..16 => Deed::Set(["b0", "b1"][rng.usize(..2)], Val::Bool(rng.bool())),
                16..19 => {
                    Deed::Set(["f0", "f1"][rng.usize(..2)], Val::Float(rng.i32(-1..6) as f32 / 4.0))
                }
                19..21 => {
                    Deed::Set("o0", if rng.bool() { Val::None } else { Val::Int(rng.i32(0..4)) })
                }
                21 => Deed::Set("t0", Val::Nanos(rng.i64(0..40) * 100 * MILLI)),
                22..28 => Deed::Raise(rng.usize(..2)),
                28 => Deed::Halt,
                _ => Deed::Attach(rng.u32(..4) > 0),
            });
        }
        Frame { deeds, dt: [100, 100, 100, 100, 50, 0, 350][rng.usize(..7)] * MILLI }
    };
    (0..frames).map(frame).collect()
}

/// All that can be seen of one frame.
#[derive(Debug, PartialEq)]
pub struct Seen {
    pub status: Status,
    pub calls: Vec<String>,
    pub variables: String,
}
