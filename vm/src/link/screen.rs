//! Quick tests that none of a selector's triggers can be open, which is so on nearly every tick.
//!
//! Every trigger lies below one of the outermost gates of the selector's children. A screen is a
//! condition that such a gate needs in order to let any path through, in one form for all: a word
//! within a range, and a timer that has run out. A run of them is tested without a branch.

use super::fuse::Fused;
use super::gates::{Gate, GateTest};
use super::op::{FloatRange, GateId, WordRange};
use crate::block::{CLOCK, Offset};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Screen {
    pub range: WordRange,
    /// The bits to flip in a negative word: those that put floats in the order of their values.
    pub flip: u32,
    pub timer: Offset,
}

/// Screens are tested this many at a time. Most selectors then need just one round, whichever
/// child is running, and the end of the loop is easy to predict.
pub(crate) const GROUP: usize = 4;

pub(crate) type Group = [Screen; GROUP];

pub(super) const FLOAT_FLIP: u32 = i32::MAX as u32;
const ALWAYS: Screen =
    Screen { range: WordRange { at: CLOCK, low: 0, span: u32::MAX }, flip: 0, timer: CLOCK };

impl Screen {
    /// The screen for a gate, if it has one.
    pub fn of(gates: &[Gate], id: GateId) -> Option<Self> {
        let gate = &gates[id as usize];
        let screen = match gate.test {
            GateTest::Fused(Fused::Word(range)) => Self { range, ..ALWAYS },
            GateTest::Fused(Fused::Float(range)) => float(range),
            GateTest::Fused(Fused::Flag { at, expect }) => flag(at, expect),
            GateTest::Event { raised, .. } => flag(raised, true),
            GateTest::Cool { timer } => return Some(Self { timer, ..ALWAYS }),
            GateTest::Expr(_) | GateTest::Below { .. } => return None,
        };
        // If every path below goes through one cooldown, that must be cool too.
        let next = gates
            .get(id as usize + 1)
            .filter(|next| id + 1 < gate.end && next.end == gate.end && !gate.ends_path);
        match next {
            Some(&Gate { test: GateTest::Cool { timer }, scope, .. })
                if scope == Default::default() =>
            {
                Some(Self { timer, ..screen })
            }
            _ => Some(screen),
        }
    }

    /// One to [`GROUP`] screens, with the last repeated.
    pub fn group(screens: &[Self]) -> Group {
        core::array::from_fn(|index| screens[index.min(screens.len() - 1)])
    }

    /// Whether its range is all there is to it.
    pub fn is_plain(&self) -> bool {
        (self.flip, self.timer) == (0, CLOCK)
    }

    #[inline(always)]
    pub fn admits(&self, word: u32) -> bool {
        ordered(word, self.flip).wrapping_sub(self.range.low) <= self.range.span
    }
}

#[inline(always)]
pub(super) fn ordered(word: u32, flip: u32) -> u32 {
    word ^ (word as i32 >> 31) as u32 & flip
}

/// A flag is the top byte of the word that ends with it. The clock comes before any flag.
fn flag(at: Offset, expect: bool) -> Screen {
    const SET: u32 = 1 << 24;
    let (low, span) = if expect { (SET, u32::MAX - SET) } else { (0, SET - 1) };
    Screen { range: WordRange { at: at - 3, low, span }, ..ALWAYS }
}

pub(super) fn float(FloatRange { at, low, high }: FloatRange) -> Screen {
    // The two zeros are equal, but are neighbours in this order.
    let (low, high) = (if low == 0.0 { -0.0 } else { low }, if high == 0.0 { 0.0 } else { high });
    let [low, high] = [low, high].map(|bound: f32| ordered(bound.to_bits(), FLOAT_FLIP));
    Screen {
        range: WordRange { at, low, span: high.wrapping_sub(low) },
        flip: FLOAT_FLIP,
        timer: CLOCK,
    }
}
