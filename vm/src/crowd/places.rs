//! Finds which of a crowd's places are ticked in a frame, and with what time.

use super::schedule::{Due, Life, Member};

/// Some consecutive places of a crowd, during one frame.
pub(super) struct Places<'a> {
    pub states: &'a mut [u8],
    pub due: &'a mut [Due],
    pub members: &'a mut [Member],
    /// The bytes of one agent.
    pub size: usize,
    /// The index in the crowd of the first place.
    pub first: usize,
    pub frame: Frame,
}

#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub number: u64,
    /// The crowd's time, with `dt` added already.
    pub now: i64,
    pub dt: i64,
}

/// Whether an agent that sleeps gets its turns.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sleepers {
    Lend,
    Leave,
}

/// Consecutive agents that are all to be ticked by the same time.
pub(super) struct Batch {
    pub start: usize,
    pub count: usize,
    pub dt: i64,
    /// What to mark each with when its turn comes.
    pub due: Due,
}

/// Places are looked at this many at a time, with no branches, which a processor can do in parallel.
const GROUP: usize = 8;

impl Places<'_> {
    /// The next batch from `start` on. The clocks of its agents are ready for their ticks.
    #[inline]
    pub fn next_batch(&mut self, mut start: usize, sleepers: Sleepers) -> Option<Batch> {
        let Frame { now, dt, .. } = self.frame;
        let ready = Due::every_frame(self.frame.before());
        loop {
            if sleepers == Sleepers::Leave && self.due.get(start)?.0 > now {
                // This is negative exactly if the place is due.
                let lead = |due: Due| due.0 | due.0.wrapping_sub(now + 1);
                start += count_while(&self.due[start..], lead, |bits| bits >= 0);
            }
            if *self.due.get(start)? == ready {
                let count = match self.due.get(start + 1) == Some(&ready) {
                    true => {
                        count_while(&self.due[start..], |due| due.0 ^ ready.0, |bits| bits == 0)
                    }
                    false => 1,
                };
                return Some(Batch { start, count, dt, due: Due::every_frame(now) });
            }
            if let Some(dt) = self.take_turn(start, sleepers) {
                return Some(Batch { start, count: 1, dt, due: self.due[start] });
            }
            start += 1;
        }
    }

    /// For a place that was not ticked on the last frame: the time to tick it by, if it is its turn.
    #[inline]
    fn take_turn(&mut self, index: usize, sleepers: Sleepers) -> Option<i64> {
        let (due, member, frame) = (&mut self.due[index], &mut self.members[index], self.frame);
        let mut dt = frame.dt;
        if member.life != Life::Active {
            return None;
        }
        if *due == Due::IN_TURN {
            // Agents with the same period are spread over the frames by their places.
            let phase = frame.number.wrapping_add((self.first + index) as u64);
            if !phase.is_multiple_of(member.period.into()) {
                return None;
            }
            dt = member.take_turn(frame.now);
            if sleepers == Sleepers::Leave && dt < member.sleeps_for - member.slept {
                member.slept += dt;
                return None;
            }
        }
        due.catch_up(member, &mut self.states[index * self.size..][..self.size], frame.before());
        if member.period == 1 {
            *due = Due::every_frame(frame.now);
        }
        Some(dt)
    }

    pub fn reborrow(&mut self) -> Places<'_> {
        Places { states: self.states, due: self.due, members: self.members, ..*self }
    }

    pub fn split(self, count: usize) -> (Self, Self) {
        let Self { size, first, frame, .. } = self;
        let states = self.states.split_at_mut(count * size);
        let (due, members) = (self.due.split_at_mut(count), self.members.split_at_mut(count));
        (
            Self { states: states.0, due: due.0, members: members.0, size, first, frame },
            Self {
                states: states.1,
                due: due.1,
                members: members.1,
                size,
                first: first + count,
                frame,
            },
        )
    }
}

impl Frame {
    /// The crowd's time at the end of the last frame.
    #[inline(always)]
    pub fn before(self) -> i64 {
        self.now - self.dt
    }

    /// After an agent's tick, has later frames leave it alone for as long as it sleeps.
    #[inline(always)]
    pub fn book_sleep(self, due: &mut Due, member: &mut Member, sleep: i64) {
        // Waking costs more than one look at the wake time, so the shortest sleeps are not booked.
        if sleep > self.dt {
            match *due {
                Due::IN_TURN => member.sleeps_for = sleep,
                _ => (*due, member.since) = (Due(self.now.saturating_add(sleep)), self.now),
            }
        }
    }
}

/// How many places in a row have `bits` that are `wanted`. The bits of a group are joined by `|` and
/// tested at once, so `wanted` must ask only that certain bits are zero.
#[inline(always)]
fn count_while(due: &[Due], bits: impl Fn(Due) -> i64, wanted: impl Fn(i64) -> bool) -> usize {
    let (groups, rest) = due.as_chunks::<GROUP>();
    let has_other =
        |group: &[Due; GROUP]| !wanted(group.iter().fold(0, |all, &due| all | bits(due)));
    let Some(found) = groups.iter().position(has_other) else {
        return GROUP * groups.len() + rest.iter().take_while(|&&due| wanted(bits(due))).count();
    };
    let others =
        groups[found].iter().rfold(0, |others, &due| others << 1 | u32::from(!wanted(bits(due))));
    GROUP * found + others.trailing_zeros() as usize
}
