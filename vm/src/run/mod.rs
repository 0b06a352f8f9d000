//! The machine: runs linked code over one agent's bytes. Nothing here allocates.

mod calls;
mod dispatch;
mod eval;
mod express;
mod gates;
mod halt;
pub(crate) mod random;
mod ranking;
pub(crate) mod running;
mod slots;
mod tell;

pub(crate) use slots::cross;

use crate::agent::{Exclusive, Guest};
use crate::block::{Block, CLOCK, ROOT, SKIP, WAKE};
use crate::bytecode::NodeId;
use crate::host::{Call, Dispatch, RunId};
use crate::link::{Code, Pc};
use crate::value::{Duration, Status};

/// No node: every node is before it.
const UNMARKED: NodeId = NodeId(u32::MAX);
/// A wake time that has always come.
pub(crate) const AWAKE: i64 = 0;

/// One tick, or one halt, of one agent.
///
/// Dropping a machine means that a leaf has panicked; [`finish`](Self::finish) is the normal end.
pub(crate) struct Machine<'a, B, H: ?Sized> {
    code: &'a Code,
    binding: &'a B,
    host: &'a mut H,
    state: &'a mut [u8],
    guests: &'a mut [Option<Guest<B>>],
    key: u64,
    path: u32,

    clock: i64,
    dt: i64,
    /// The earliest time at which another tick could change anything, as far as this one has seen.
    wake: i64,
    /// The first instruction whose outcome is up to the host, or [`Pc::RUNNING`]. It and all that
    /// follows must be done again on the next tick, whatever `wake` says.
    first_poll: Pc,
    /// The way to that instruction may be another on the next tick.
    has_changed: bool,
    /// The outermost marked node entered since a running node was last resumed. Whatever is
    /// entered below a resumed node comes after it in tree order, so a node on the current path
    /// began in this tick exactly if it is not before this one. One register thus does the work of
    /// a flag in every frame, and of clearing those flags on every tick.
    fresh: NodeId,
    /// The same, since a node was last resumed or an action last started.
    idle: NodeId,
    has_started: bool,
}

/// Advances an agent's clock, and runs its tree unless it is asleep.
#[inline(always)]
pub(crate) fn tick<B: Dispatch<H>, H: ?Sized>(
    agent: Exclusive<'_, B>,
    host: &mut H,
    dt: Duration,
) -> Status {
    let dt = dt.as_nanos().max(0);
    let clock = agent.state.time(CLOCK).saturating_add(dt);
    agent.state.set_time(CLOCK, clock);
    let layout = &agent.program.code().layout;
    let is_calm = layout.has_wake_time && clock < agent.state.time(WAKE);
    let pc = Pc(if is_calm { agent.state.word(SKIP) } else { agent.state.word(ROOT) });
    if pc == Pc::RUNNING {
        return Status::Running;
    }
    let mut machine = Machine::new(agent, host, clock, dt);
    let status = match machine.express(pc) {
        Pc::RUNNING if is_calm || !layout.has_upkeep => Status::Running,
        pc => {
            if is_calm {
                machine.wake = machine.state.time(WAKE);
            }
            machine.complete(pc)
        }
    };
    machine.finish();
    status
}

impl<'a, B: Dispatch<H>, H: ?Sized> Machine<'a, B, H> {
    #[inline(always)]
    pub fn new(agent: Exclusive<'a, B>, host: &'a mut H, clock: i64, dt: i64) -> Self {
        let Exclusive { program, state, guests, key, path } = agent;
        let (code, binding) = (program.code(), program.binding());
        let (wake, fresh, idle) = (i64::MAX, UNMARKED, UNMARKED);
        Self {
            code,
            binding,
            host,
            state,
            guests,
            key,
            path,
            clock,
            dt,
            wake,
            first_poll: Pc::RUNNING,
            has_changed: false,
            fresh,
            idle,
            has_started: false,
        }
    }

    /// A machine for work between ticks, at the clock of the last one.
    pub fn at_rest(agent: Exclusive<'a, B>, host: &'a mut H) -> Self {
        let clock = agent.state.time(CLOCK);
        Self::new(agent, host, clock, 0)
    }

    /// Does some work on a copy of the machine. The machine's own address is thus never taken, and
    /// it can live in registers.
    #[inline(always)]
    fn aside<R>(&mut self, work: impl FnOnce(&mut Machine<'_, B, H>) -> R) -> R {
        let mut copy = Machine { host: self.host, state: self.state, guests: self.guests, ..*self };
        let result = work(&mut copy);
        let Machine { wake, first_poll, has_changed, idle, has_started, .. } = copy;
        copy.finish();
        (self.wake, self.first_poll, self.has_changed) = (wake, first_poll, has_changed);
        (self.idle, self.has_started) = (idle, has_started);
        result
    }

    #[inline(always)]
    pub fn finish(self) {
        core::mem::forget(self);
    }

    /// Runs the rest of a tick, from `pc`, and makes the agent ready for the next.
    #[inline(always)]
    fn complete(&mut self, mut pc: Pc) -> Status {
        if !pc.is_exit() {
            pc = self.aside(|machine| machine.run(pc));
        }
        let mut status = Status::Running;
        if pc != Pc::RUNNING {
            self.state.set_word(ROOT, Pc::START.0);
            status = Status::from(pc == Pc::SUCCESS);
        }
        if pc != Pc::RUNNING || self.has_changed && self.first_poll != Pc::RUNNING {
            self.wake = AWAKE;
        }
        let layout = &self.code.layout;
        if !layout.events.is_empty() && self.state.flag(layout.events.start) {
            self.state.region(layout.events.clone()).fill(0);
            self.wake = AWAKE;
        }
        if layout.has_wake_time {
            self.state.set_time(WAKE, self.wake);
            self.state.set_word(SKIP, self.first_poll.0);
        }
        status
    }

    /// Notes that the instruction has asked the host what it may answer otherwise on the next tick.
    #[inline(always)]
    fn poll(&mut self, pc: Pc) {
        if self.first_poll == Pc::RUNNING {
            self.first_poll = pc;
        }
    }

    /// Whether a timer has run out. If not, the agent must be awake when it does.
    #[inline(always)]
    fn has_expired(&mut self, deadline: i64) -> bool {
        let has_expired = self.clock >= deadline;
        if !has_expired {
            self.wake = self.wake.min(deadline);
        }
        has_expired
    }

    #[inline(always)]
    fn call(&self, node: NodeId, is_start: bool) -> Call {
        let (now, dt) = (Duration::from_nanos(self.clock), Duration::from_nanos(self.dt));
        Call { key: self.key, now, dt, run: RunId::new(self.path, node), is_start }
    }
}

/// The stack is half rewritten, so it is thrown away: the next tick starts the tree afresh.
impl<B, H: ?Sized> Drop for Machine<'_, B, H> {
    #[inline(always)]
    fn drop(&mut self) {
        self.code.forget_stack(self.state);
    }
}

impl Code {
    #[inline]
    pub(crate) fn forget_stack(&self, state: &mut [u8]) {
        state.set_word(ROOT, Pc::START.0);
        self.wake(state);
    }

    /// The clock time before which a tick would do nothing.
    #[inline]
    pub(crate) fn sleeps_until(&self, state: &[u8]) -> i64 {
        let is_asleep = self.layout.has_wake_time && Pc(state.word(SKIP)) == Pc::RUNNING;
        if is_asleep { state.time(WAKE) } else { AWAKE }
    }

    /// Makes sure that the next tick runs, from the root.
    #[inline]
    pub(crate) fn wake(&self, state: &mut [u8]) {
        if self.layout.has_wake_time {
            state.set_time(WAKE, AWAKE);
        }
    }
}
