//! When each agent of a crowd gets its next tick.
//!
//! A frame reads one number for each agent, its [`Due`], and touches only those whose time has come.
//! An agent that is left alone is not told of the time that passes: its clock catches up when it is
//! next ticked or lent.

use alloc::vec::Vec;
use core::mem;

use crate::block::{Block, CLOCK};
use crate::bytecode::wire::stored_enum;
use crate::lifeline::Lifelines;

/// When a frame must look at a place. It is one of the values below, or else the crowd's time at
/// which a sleeping agent wakes. So no frame need look at a place while this is later than now.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Due(pub i64);

impl Due {
    /// The agent's [`Member`] says on which frames it is ticked, and what time it is owed.
    pub const IN_TURN: Self = Self(i64::MIN);
    /// It is free, paused, or asleep until the host wakes it. The crowd's time never gets this far.
    pub const NEVER: Self = Self(i64::MAX);

    /// It is ticked on every frame, and its clock has been brought up to this time of the crowd's.
    #[inline(always)]
    pub const fn every_frame(since: i64) -> Self {
        Self(!since)
    }

    /// For an active agent, the time that has passed by `now` without reaching its clock, though it
    /// is not owed to its next tick.
    #[inline(always)]
    fn lag(self, member: &Member, now: i64) -> i64 {
        match self {
            Self::IN_TURN => member.slept,
            Self(stamp @ ..0) => now - !stamp,
            Self(_) => now - member.since,
        }
    }

    /// Brings an active agent's clock up to date, and has its next turn look at it again.
    #[inline(always)]
    pub fn catch_up(&mut self, member: &mut Member, state: &mut [u8], now: i64) {
        if *self != Self::every_frame(now) && member.life == Life::Active {
            state.set_time(CLOCK, state.time(CLOCK).saturating_add(self.lag(member, now)));
            match *self {
                Self::IN_TURN => (member.slept, member.sleeps_for) = (0, 0),
                _ => *self = Self::every_frame(now),
            }
        }
    }
}

/// The keys of a crowd's places, as far as the last for which the host has chosen one. The key of
/// any later place is its index, so a crowd that chooses none keeps none.
#[derive(Clone, Default)]
pub(crate) struct Keys(Vec<u64>);

impl Keys {
    #[inline(always)]
    pub fn of(&self, index: usize) -> u64 {
        self.0.get(index).copied().unwrap_or(index as u64)
    }

    /// The key of a place, and for how many of the `most` places from there the keys count up.
    #[inline(always)]
    pub fn run(&self, index: usize, most: usize) -> (u64, usize) {
        self.0.get(index).map_or((index as u64, most), |&key| (key, 1))
    }

    /// The keys of the first places.
    #[cfg(feature = "probe")]
    pub fn chosen(&self) -> &[u64] {
        &self.0
    }

    pub fn set(&mut self, index: usize, key: u64) {
        if key != self.of(index) {
            self.0.extend(self.0.len() as u64..=index as u64);
            self.0[index] = key;
        }
    }

    pub fn reserve(&mut self, places: usize) {
        self.0.reserve(places.saturating_sub(self.0.len()));
    }
}

#[derive(Default)]
pub(crate) struct Schedule {
    pub(super) due: Vec<Due>,
    pub members: Vec<Member>,
    pub keys: Keys,
    /// Free places; the last is the next to be used.
    pub free: Vec<u32>,
    /// The sum of the crowd's ticks.
    pub(super) now: i64,
    pub frame: u64,
    /// Where the next tick of only some agents begins.
    pub cursor: usize,
    /// Every active agent is [`Due::IN_TURN`], so a tick can leave any of them out.
    pub(super) is_all_in_turn: bool,
    pub(super) lifelines: Lifelines,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    /// The crowd's time at its last turn, unless its [`Due`] has that. While it is paused, and
    /// outside the schedule, the time that it is owed instead.
    pub since: i64,
    /// While it is [`Due::IN_TURN`]: for how long it sleeps after its last tick, and how much of that
    /// has passed in turns that left it alone.
    pub(super) sleeps_for: i64,
    pub(super) slept: i64,
    pub generation: u32,
    pub period: u16,
    pub life: Life,
}

impl Member {
    pub fn new(life: Life, generation: u32, period: u16, owed: i64) -> Self {
        Self { since: owed, sleeps_for: 0, slept: 0, generation, period, life }
    }

    /// Gives the time since its last turn, and counts from `now`.
    #[inline]
    pub(super) fn take_turn(&mut self, now: i64) -> i64 {
        now.saturating_sub(mem::replace(&mut self.since, now)).max(0)
    }
}

stored_enum! {
    /// What is at a place.
    pub(crate) enum Life {
        0 => Free,
        1 => Active,
        2 => Paused,
    }
}

impl Schedule {
    pub fn reserve(&mut self, additional: usize) {
        self.due.reserve(additional);
        self.members.reserve(additional);
        self.free.reserve(self.members.capacity() - self.free.len());
    }

    /// The place for a new agent.
    pub(super) fn admit(&mut self) -> usize {
        let index = self.free.pop().map_or_else(|| self.grow(), |index| index as usize);
        self.put(index, Member::new(Life::Active, self.members[index].generation, 1, 0));
        self.lifelines.cut(index);
        index
    }

    /// Adds a place, and room for it among the free ones.
    pub fn grow(&mut self) -> usize {
        self.reserve(1);
        self.due.push(Due::NEVER);
        self.members.push(Member::new(Life::Free, 0, 1, 0));
        self.members.len() - 1
    }

    pub(super) fn release(&mut self, index: usize) {
        let generation = self.members[index].generation.wrapping_add(1);
        self.put(index, Member::new(Life::Free, generation, 1, 0));
        self.keys.set(index, index as u64);
        self.free.push(index as u32);
        self.lifelines.cut(index);
    }

    /// The time that has passed for an agent without reaching its clock.
    pub(super) fn lag(&self, index: usize) -> i64 {
        let member = &self.members[index];
        if member.life == Life::Active { self.due[index].lag(member, self.now) } else { 0 }
    }

    /// A member with the time that it is owed, apart from any lag, in `since`.
    pub fn with_time_owed(&self, index: usize) -> Member {
        let member = self.members[index];
        let owed = match (member.life, self.due[index]) {
            (Life::Active, Due::IN_TURN) => self.now.saturating_sub(member.since),
            (Life::Active, _) => 0,
            (Life::Free | Life::Paused, _) => member.since,
        };
        Member::new(member.life, member.generation, member.period, owed)
    }

    /// The reverse of [`with_time_owed`](Self::with_time_owed), for an agent with no lag.
    pub fn put(&mut self, index: usize, member: Member) {
        let is_plain = member.period == 1 && member.since == 0 && !self.is_all_in_turn;
        (self.due[index], self.members[index]) = match member.life {
            Life::Active if is_plain => (Due::every_frame(self.now), member),
            Life::Active => (Due::IN_TURN, Member { since: self.now - member.since, ..member }),
            Life::Free | Life::Paused => (Due::NEVER, member),
        };
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.lifelines.cut_unless(|index| {
            other.members.get(index).is_some_and(|member| {
                member.life != Life::Free
                    && member.generation == self.members[index].generation
                    && other.keys.of(index) == self.keys.of(index)
            })
        });
        self.due.clone_from(&other.due);
        self.members.clone_from(&other.members);
        self.keys.0.clone_from(&other.keys.0);
        self.free.clone_from(&other.free);
        self.reserve(0);
        (self.now, self.frame, self.cursor) = (other.now, other.frame, other.cursor);
        self.is_all_in_turn = other.is_all_in_turn;
    }
}
