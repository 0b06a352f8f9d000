//! When each agent of a crowd gets its next tick.
//!
//! A frame reads one number for each agent, `due`, and touches only those whose time has come. An
//! agent that sleeps is not told of the time that passes: its clock catches up when it is next
//! ticked or lent.

use alloc::vec::Vec;

use crate::block::{Block, CLOCK};
use crate::bytecode::wire::stored_enum;

/// It was ticked on the last frame, and is ticked on the next. Its `since` means nothing.
pub(super) const EVERY_FRAME: i64 = -2;
/// It is owed the time from its `since`, and its period says on which frames it is ticked.
pub(super) const IN_TURN: i64 = -1;
/// It is free, paused, or asleep until the host wakes it. The crowd's time never gets this far.
pub(super) const NEVER: i64 = i64::MAX;

#[derive(Clone, Default)]
pub(crate) struct Schedule {
    /// One of the values above, or the crowd's time at which a sleeping agent wakes.
    pub(super) due: Vec<i64>,
    pub members: Vec<Member>,
    /// Free places; the last is the next to be used.
    pub free: Vec<u32>,
    /// The sum of the crowd's ticks.
    pub(super) now: i64,
    pub frame: u64,
    /// Where the next tick of only some agents begins.
    pub cursor: usize,
    /// No agent is `EVERY_FRAME` or asleep, so a tick can leave any of them out.
    pub(super) is_all_in_turn: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    /// The crowd's time at its last tick. While it is paused, and outside the schedule, the time
    /// that it is owed instead.
    pub since: i64,
    pub generation: u32,
    pub period: u16,
    pub life: Life,
}

stored_enum! {
    /// What is at a place.
    pub(crate) enum Life {
        0 => Free,
        1 => Active,
        2 => Paused,
    }
}

/// Brings a sleeping agent's clock up to `now`, and has the next frame look at it again.
#[inline(always)]
pub(super) fn settle(due: &mut i64, member: &Member, state: &mut [u8], now: i64) {
    if *due > IN_TURN && member.life == Life::Active {
        state.set_time(CLOCK, state.time(CLOCK).saturating_add(now - member.since));
        *due = EVERY_FRAME;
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
        self.put(index, Member { since: 0, period: 1, life: Life::Active, ..self.members[index] });
        index
    }

    /// Adds a place, and room for it among the free ones.
    pub fn grow(&mut self) -> usize {
        self.reserve(1);
        self.due.push(NEVER);
        self.members.push(Member { since: 0, generation: 0, period: 1, life: Life::Free });
        self.members.len() - 1
    }

    pub(super) fn release(&mut self, index: usize) {
        let generation = self.members[index].generation.wrapping_add(1);
        self.put(index, Member { since: 0, generation, period: 1, life: Life::Free });
        self.free.push(index as u32);
    }

    /// The time that has passed for a sleeping agent without reaching its clock.
    pub(super) fn lag(&self, index: usize) -> i64 {
        let member = &self.members[index];
        if self.due[index] > IN_TURN && member.life == Life::Active {
            self.now - member.since
        } else {
            0
        }
    }

    /// A member with the time that it is owed, apart from any lag, in `since`.
    pub fn settled(&self, index: usize) -> Member {
        let member = self.members[index];
        let owed = match (member.life, self.due[index]) {
            (Life::Active, IN_TURN) => self.now.saturating_sub(member.since),
            (Life::Active, _) => 0,
            (Life::Free | Life::Paused, _) => member.since,
        };
        Member { since: owed, ..member }
    }

    /// The reverse of [`settled`](Self::settled).
    pub fn put(&mut self, index: usize, member: Member) {
        (self.due[index], self.members[index]) = match member.life {
            Life::Active => (IN_TURN, Member { since: self.now - member.since, ..member }),
            Life::Free | Life::Paused => (NEVER, member),
        };
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.due.clone_from(&other.due);
        self.members.clone_from(&other.members);
        self.free.clone_from(&other.free);
        self.reserve(0);
        (self.now, self.frame, self.cursor) = (other.now, other.frame, other.cursor);
        self.is_all_in_turn = other.is_all_in_turn;
    }
}
