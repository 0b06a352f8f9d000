//! A crowd's clock, and ticking it whole or a few agents at a time.

use super::schedule::{IN_TURN, NEVER};
use super::{Crowd, Part};
use crate::agent::Agent;
use crate::host::Dispatch;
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
            self.put_all_in_turn(self.schedule.now);
        }
        self.pass(dt.into());
        self.schedule.is_all_in_turn = true;

        let (now, first) = (self.schedule.now, self.schedule.cursor);
        let mut remaining = most;
        for index in (first..self.capacity()).chain(0..first) {
            if remaining == 0 {
                break;
            }
            if self.schedule.due[index] == IN_TURN {
                let since = core::mem::replace(&mut self.schedule.members[index].since, now);
                (remaining, self.schedule.cursor) = (remaining - 1, index + 1);
                Agent::over(self.view_mut(index))
                    .tick(host, Duration::from_nanos(now.saturating_sub(since)));
            }
        }
    }

    /// Lets `dt` pass, and gives the whole crowd as a part that is yet to be ticked.
    #[inline]
    pub fn advance(&mut self, dt: impl Into<Duration>) -> Part<'_, B> {
        let dt = self.pass(dt.into());
        self.schedule.is_all_in_turn = false;
        self.whole(dt)
    }

    fn pass(&mut self, dt: Duration) -> i64 {
        let dt = dt.as_nanos().clamp(0, NEVER - 1);
        if self.schedule.now >= NEVER - dt {
            self.put_all_in_turn(0);
        }
        self.schedule.now += dt;
        self.schedule.frame = self.schedule.frame.wrapping_add(1);
        dt
    }

    /// Makes each agent's time explicit, and goes on counting the crowd's from `now`.
    #[cold]
    fn put_all_in_turn(&mut self, now: i64) {
        for index in 0..self.capacity() {
            self.view_mut(index);
            self.schedule.members[index] = self.schedule.settled(index);
        }
        self.schedule.now = now;
        (0..self.capacity())
            .for_each(|index| self.schedule.put(index, self.schedule.members[index]));
    }
}
