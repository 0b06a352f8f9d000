//! A run of a crowd's agents, which any of the host's threads can tick.

use core::fmt;
use core::ops::Range;

use super::Crowd;
use super::schedule::{self, EVERY_FRAME, IN_TURN, Life, Member};
use crate::agent::{Agent, AgentMut, Exclusive, Guest};
use crate::block::{Block, CLOCK};
use crate::host::Dispatch;
use crate::program::Program;
use crate::value::Duration;

impl<B> Crowd<B> {
    #[inline]
    pub(super) fn whole(&mut self, dt: i64) -> Part<'_, B> {
        let Self { program, states, guests, schedule } = self;
        let (due, members) = (&mut schedule.due[..], &mut schedule.members[..]);
        Part {
            program,
            states,
            guests,
            due,
            members,
            first: 0,
            now: schedule.now,
            frame: schedule.frame,
            dt,
        }
    }
}

/// A run of a crowd's agents that are yet to be ticked for this frame, from [`Crowd::advance`].
///
/// Parts share nothing that changes, so any job system can tick them at the same time, and the
/// results do not depend on how the crowd was split. One that is dropped misses the frame.
///
/// ```
/// # use bt_vm::{Bindings, Crowd, Duration, Program};
/// # let bytecode = bt_compiler::compile_source("tree main { wait(1s) }")?;
/// # let mut crowd = Crowd::new(&Program::new(&bytecode, Bindings::<()>::new())?);
/// # let ids: Vec<_> = (0..1000).map(|seed| crowd.spawn(seed)).collect();
/// std::thread::scope(|scope| {
///     for part in crowd.advance(Duration::from_millis(16)).chunks(500) {
///         scope.spawn(move || part.tick(&mut ()));
///     }
/// });
/// assert!(crowd.get(ids[999])?.is_running());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "time has passed, but no agent is ticked until the part is"]
pub struct Part<'a, B> {
    program: &'a Program<B>,
    states: &'a mut [u8],
    guests: &'a mut [Option<Guest<B>>],
    due: &'a mut [i64],
    members: &'a mut [Member],
    first: usize,
    now: i64,
    frame: u64,
    dt: i64,
}

impl<'a, B> Part<'a, B> {
    /// The indices of the agents in it.
    pub fn indices(&self) -> Range<usize> {
        self.first..self.first + self.due.len()
    }

    /// Splits it into parts of `size` places, and a last one that may be shorter.
    pub fn chunks(self, size: usize) -> impl Iterator<Item = Self> {
        let mut rest = Some(self);
        core::iter::from_fn(move || {
            let (chunk, after) =
                rest.take().filter(|rest| !rest.due.is_empty())?.split(size.max(1));
            rest = Some(after);
            Some(chunk)
        })
    }

    pub(super) fn split(self, count: usize) -> (Self, Self) {
        let Self { program, first, now, frame, dt, .. } = self;
        let count = count.min(self.due.len());
        let states = self.states.split_at_mut(count * program.code().initial.len());
        let guests = self.guests.split_at_mut(count * program.code().slots.len());
        let (due, members) = (self.due.split_at_mut(count), self.members.split_at_mut(count));
        (
            Self {
                program,
                states: states.0,
                guests: guests.0,
                due: due.0,
                members: members.0,
                first,
                now,
                frame,
                dt,
            },
            Self {
                program,
                states: states.1,
                guests: guests.1,
                due: due.1,
                members: members.1,
                first: first + count,
                now,
                frame,
                dt,
            },
        )
    }

    /// Ticks every agent whose turn it is.
    #[inline]
    pub fn tick<H: ?Sized>(self, host: &mut H)
    where
        B: Dispatch<H>,
    {
        self.for_each(|mut agent, dt| _ = agent.tick(host, dt));
    }

    /// Lends each agent whose turn it is, and that is not asleep, with the time to tick it by. So a
    /// host can be made for each agent, and each result looked at.
    #[inline]
    pub fn for_each(self, mut turn: impl FnMut(AgentMut<'_, B>, Duration)) {
        let Self { program, states, guests, due, members, first, now, frame, dt } = self;
        let code = program.code();
        let (size, slots, sleeps) = (code.initial.len(), code.slots.len(), code.layout.can_sleep);
        let mut next = 0;
        while let Some(index) = first_due(due, next, now) {
            next = index + 1;
            let due = &mut due[index];
            let (state, key) = (&mut states[index * size..][..size], (first + index) as u64);
            let mut elapsed = dt;
            if *due != EVERY_FRAME {
                let member = &mut members[index];
                // It has slept through every frame but this one.
                schedule::settle(due, member, state, now - dt);
                if *due == IN_TURN {
                    if !frame.wrapping_add(key).is_multiple_of(member.period.into()) {
                        continue;
                    }
                    elapsed = now.saturating_sub(core::mem::replace(&mut member.since, now));
                    *due = if member.period == 1 { EVERY_FRAME } else { IN_TURN };
                }
            }

            let guests = &mut guests[index * slots..][..slots];
            turn(
                Agent::over(Exclusive { program, state, guests, key, path: 0 }),
                Duration::from_nanos(elapsed),
            );
            if sleeps && *due == EVERY_FRAME {
                let sleep = code.sleeps_until(state) - state.time(CLOCK);
                // Waking costs more than one look at the wake time, so the shortest sleeps are not booked.
                if sleep > dt {
                    (*due, members[index].since) = (now.saturating_add(sleep), now);
                }
            }
        }
    }

    /// Lends every agent without ticking it, asleep or not, and whether or not it is its turn: to
    /// write blackboards on the thread that then ticks the part.
    #[inline]
    pub fn iter_mut(&mut self) -> impl Iterator<Item = AgentMut<'_, B>> {
        let Self { program, first, now, frame, dt, .. } = *self;
        let Self { states, guests, due, members, .. } = self;
        Part { program, states, guests, due, members, first, now, frame, dt }.into_agents()
    }

    #[inline]
    pub(super) fn into_agents(self) -> impl Iterator<Item = AgentMut<'a, B>> {
        let Self { program, states, mut guests, due, members, first, now, dt, .. } = self;
        let slots = program.code().slots.len();
        let places =
            states.chunks_exact_mut(program.code().initial.len()).zip(due.iter_mut().zip(members));
        places.enumerate().filter_map(move |(index, (state, (due, member)))| {
            let guests = guests.split_off_mut(..slots)?;
            if *due > IN_TURN {
                schedule::settle(due, member, state, now - dt);
                if member.life == Life::Free {
                    return None;
                }
            }
            Some(Agent::over(Exclusive {
                program,
                state,
                guests,
                key: (first + index) as u64,
                path: 0,
            }))
        })
    }
}

/// The first place from `start` on whose time has come.
#[inline(always)]
fn first_due(due: &[i64], start: usize, now: i64) -> Option<usize> {
    /// In a loop of its own, so that the interpreter does not crowd it out of registers.
    #[inline(never)]
    fn skip_sleepers(due: &[i64], now: i64) -> Option<usize> {
        let (groups, rest) = due.as_chunks::<8>();
        // Tests of signs, which take no branches, and which a processor can do several at a time.
        let lead = |due: i64| due - now - 1;
        let has_due = |group: &[i64; 8]| group.iter().fold(0, |any, &due| any | lead(due)) < 0;
        let Some(found) = groups.iter().position(has_due) else {
            return rest.iter().position(|&due| due <= now).map(|index| 8 * groups.len() + index);
        };
        let signs = groups[found].iter().rfold(0, |signs, &due| signs << 1 | u32::from(due <= now));
        Some(8 * found + signs.trailing_zeros() as usize)
    }

    if *due.get(start)? <= now {
        Some(start)
    } else {
        skip_sleepers(&due[start..], now).map(|index| start + index)
    }
}

impl<B> fmt::Debug for Part<'_, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Part").field(&self.indices()).finish()
    }
}
