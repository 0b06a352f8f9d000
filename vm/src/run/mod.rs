//! The machine: runs linked code over one agent's bytes. Nothing here allocates.

mod calls;
mod dispatch;
mod eval;
mod gates;
mod halt;
pub(crate) mod random;
mod ranking;
pub(crate) mod running;
mod slots;

pub(crate) use slots::cross;

use crate::agent::{Exclusive, Guest};
use crate::block::{Block, CLOCK, ROOT, WAKE};
use crate::bytecode::NodeId;
use crate::host::{Call, Dispatch, RunId};
use crate::link::{Code, Pc};
use crate::observe::{Change, Node, Observation};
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
    if agent.program.code().layout.sleeps && clock < agent.state.time(WAKE) {
        return Status::Running;
    }
    let mut machine = Machine::new(agent, host, clock, dt);
    let status = machine.tick();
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

    #[inline(always)]
    fn copy(&mut self) -> Machine<'_, B, H> {
        let Self { code, binding, key, path, clock, dt, wake, fresh, idle, has_started, .. } =
            *self;
        let Self { host, state, guests, .. } = self;
        Machine {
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
            fresh,
            idle,
            has_started,
        }
    }

    #[inline(always)]
    pub fn finish(self) {
        core::mem::forget(self);
    }

    #[inline(always)]
    fn tick(&mut self) -> Status {
        let status = match self.run(Pc(self.state.word(ROOT))) {
            Pc::RUNNING => Status::Running,
            result => {
                self.state.set_word(ROOT, Pc::START.0);
                self.wake = AWAKE;
                Status::from(result == Pc::SUCCESS)
            }
        };
        let layout = &self.code.layout;
        if !layout.events.is_empty() && self.state.flag(layout.events.start) {
            self.state.region(layout.events.clone()).fill(0);
            self.wake = AWAKE;
        }
        if layout.sleeps {
            self.state.set_time(WAKE, self.wake);
        }
        status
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

    #[cold]
    fn observe(&mut self, id: NodeId, change: Change<'_>) {
        let observation =
            Observation { node: Node { code: self.code, id }, change, call: self.call(id, false) };
        self.binding.observe(self.host, observation);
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

    /// Makes sure that the next tick runs.
    #[inline]
    pub(crate) fn wake(&self, state: &mut [u8]) {
        if self.layout.sleeps {
            state.set_time(WAKE, AWAKE);
        }
    }
}
