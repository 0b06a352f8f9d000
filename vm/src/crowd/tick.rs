//! A crowd's clock, and ticking it whole or a few agents at a time.

use super::schedule::Due;
use super::{Crowd, Part};
use crate::host::Dispatch;
use crate::storage::Agent;
use crate::value::Duration;

impl<B> Crowd<B> {
    /// Lets `dt` pass, and ticks every agent whose turn it is, in order of index.
    #[inline]
    pub fn tick<H: ?Sized>(&mut self, host: &mut H, dt: impl Into<Duration>)
    where
        B: Dispatch<H>,
    {
        self.advance(dt).tick(host);
    }

    /// Lets `dt` pass, and ticks the next `most` agents in turn, whatever their periods, each with
    /// all the time since its last tick. Sleeping agents take their turns too; paused ones do not.
    pub fn tick_at_most<H: ?Sized>(&mut self, most: usize, host: &mut H, dt: impl Into<Duration>)
    where
        B: Dispatch<H>,
    {
        if !self.schedule.is_all_in_turn {
            self.reschedule_all(self.schedule.now, true);
        }
        self.pass(dt.into());

        let (now, first) = (self.schedule.now, self.schedule.cursor);
        let mut remaining = most;
        for index in (first..self.capacity()).chain(0..first) {
            if remaining == 0 {
                break;
            }
            if self.schedule.due[index] == Due::IN_TURN {
                let elapsed = self.schedule.members[index].take_turn(now);
                (remaining, self.schedule.cursor) = (remaining - 1, index + 1);
                Agent::over(self.view_mut(index)).tick(host, Duration::from_nanos(elapsed));
            }
        }
    }

    /// Lets `dt` pass, and gives the whole crowd as a part that is yet to be ticked.
    #[inline]
    pub fn advance(&mut self, dt: impl Into<Duration>) -> Part<'_, B> {
        if self.schedule.is_all_in_turn {
            self.reschedule_all(self.schedule.now, false);
        }
        let dt = self.pass(dt.into());
        self.whole(dt)
    }

    fn pass(&mut self, dt: Duration) -> i64 {
        let dt = dt.as_nanos().clamp(0, Due::NEVER.0 - 1);
        if self.schedule.now >= Due::NEVER.0 - dt {
            self.reschedule_all(0, self.schedule.is_all_in_turn);
        }
        self.schedule.now += dt;
        self.schedule.frame = self.schedule.frame.wrapping_add(1);
        dt
    }

    /// Brings every clock up to date, and goes on counting the crowd's time from `now`.
    #[cold]
    fn reschedule_all(&mut self, now: i64, is_all_in_turn: bool) {
        for index in 0..self.capacity() {
            self.view_mut(index);
            self.schedule.members[index] = self.schedule.with_time_owed(index);
        }
        (self.schedule.now, self.schedule.is_all_in_turn) = (now, is_all_in_turn);
        (0..self.capacity())
            .for_each(|index| self.schedule.put(index, self.schedule.members[index]));
    }
}
