//! Keeps an agent's latest frames, and those around the tick at which the page is paused.
//!
//! Frames are kept and forgotten in stretches. Each stretch begins with the history up to it, so a
//! tick is explained by going through one stretch, and as well after earlier ones are forgotten.

use std::collections::VecDeque;

use bt_debug::internal::{Frame, Tree};
use bt_vm::internal::Module;

use crate::why::History;

/// At least this many of the latest frames are kept.
pub const MOST_FRAMES: usize = 20_000;
const STRETCH: usize = 250;

#[derive(Default)]
pub struct Reel {
    /// Oldest first. None is empty, and all but the last are full.
    stretches: VecDeque<Stretch>,
    /// The frames within a stretch's length of this tick are not forgotten.
    pub pinned: Option<u64>,
    /// Up to the tick that was last asked about, since the next question is mostly about a later one.
    asked: Option<History>,
}

struct Stretch {
    before: History,
    frames: Vec<Frame>,
}

impl Stretch {
    fn ticks(&self) -> [u64; 2] {
        [self.frames.first(), self.frames.last()].map(|frame| frame.map_or(0, |frame| frame.tick))
    }
}

impl Reel {
    pub fn last(&self) -> Option<&Frame> {
        self.stretches.back()?.frames.last()
    }

    /// The frame must be later than the last, and fit the module and the guests.
    pub fn push(&mut self, frame: Frame, module: &Module, guests: &[Tree]) {
        if let Some(open) = self.stretches.back_mut().filter(|it| it.frames.len() < STRETCH) {
            return open.frames.push(frame);
        }
        let before = self.stretches.back().map_or_else(History::default, |full| {
            let mut history = full.before.clone();
            full.frames.iter().for_each(|frame| history.add(frame, module, guests));
            history
        });
        self.stretches.push_back(Stretch { before, frames: vec![frame] });

        let mut spare = self.stretches.len().saturating_sub(MOST_FRAMES / STRETCH + 1);
        self.stretches.retain(|stretch| {
            let (is_spare, [first, last]) = (spare > 0, stretch.ticks());
            spare = spare.saturating_sub(1);
            let near = first.saturating_sub(STRETCH as u64)..=last.saturating_add(STRETCH as u64);
            !is_spare || self.pinned.is_some_and(|pinned| near.contains(&pinned))
        });
    }

    /// The frames after a tick, or with none all of them.
    pub fn after(&self, tick: Option<u64>) -> impl Iterator<Item = &Frame> {
        let first = self.stretches.partition_point(|stretch| Some(stretch.ticks()[1]) <= tick);
        let frames = self.stretches.range(first..).flat_map(|stretch| &stretch.frames);
        frames.skip_while(move |frame| Some(frame.tick) <= tick)
    }

    pub fn frame(&self, tick: u64) -> Option<&Frame> {
        self.after(tick.checked_sub(1)).next().filter(|frame| frame.tick == tick)
    }

    /// The first and the last tick of each range of ticks that has not been forgotten.
    pub fn kept(&self) -> Vec<[u64; 2]> {
        let mut ranges = Vec::<[u64; 2]>::new();
        for [first, last] in self.stretches.iter().map(Stretch::ticks) {
            match ranges.last_mut().filter(|[_, end]| *end + 1 == first) {
                Some([_, end]) => *end = last,
                None => ranges.push([first, last]),
            }
        }
        ranges
    }

    /// All that is known as of a tick, if that tick is kept.
    pub fn history(&mut self, tick: u64, module: &Module, guests: &[Tree]) -> Option<&History> {
        self.frame(tick)?;
        let stretch = &self.stretches[self.stretches.partition_point(|it| it.ticks()[1] < tick)];
        let usable =
            self.asked.take().filter(|it| (stretch.ticks()[0]..=tick).contains(&it.frame.tick));
        let known = usable.as_ref().map(|history| history.frame.tick);
        let history = self.asked.insert(usable.unwrap_or_else(|| stretch.before.clone()));
        let missing = stretch.frames.iter().filter(|it| known < Some(it.tick) && it.tick <= tick);
        missing.for_each(|frame| history.add(frame, module, guests));
        Some(history)
    }
}
