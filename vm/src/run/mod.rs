//! The machine: runs linked code over one agent's bytes. Nothing here allocates.

mod calls;
mod dispatch;
mod express;
mod group;
mod halt;
mod intrinsics;
mod keys;
mod native;
mod notes;
mod protection;
mod random;
mod slots;
mod tell;

use core::hint::cold_path;

use calls::Caller;
use express::Outcome;
pub use intrinsics::Bytes;

use crate::block::{Block, CLOCK, Offset, ROOT, SKIP, WAKE};
use crate::code::{Code, Effect, Pc, Scan, forget_stack};
use crate::host::Dispatch;
use crate::memory::{FEW_TEMPORARIES, Memory, with_temporaries};
use crate::program::Program;
use crate::progress::{Marks, Sleep};
use crate::storage::{Attachment, Exclusive};
use crate::value::{Duration, Status};

/// One tick, or one halt, of one agent.
///
/// Dropping a machine means that a leaf has panicked; [`finish`](Self::finish) is the normal end.
pub(crate) struct Machine<'a, B, H: ?Sized> {
    caller: Caller<'a, B, H>,
    memory: Memory<'a>,
    attachments: &'a mut [Option<Attachment<B>>],
    sleep: Sleep,
    marks: Marks,
    /// The latest scan.
    scan: &'a Scan,
    #[cfg(feature = "probe")]
    tap: Option<&'a crate::tap::Tap<'a>>,
}

/// What a machine is to run.
pub(crate) struct Setting<'a> {
    /// That of the agent's program, or a twin of it.
    pub code: &'a Code,
    pub dt: i64,
    #[cfg(feature = "probe")]
    pub tap: Option<&'a crate::tap::Tap<'a>>,
}

impl<'a> Setting<'a> {
    pub fn new(code: &'a Code, dt: i64) -> Self {
        Self {
            code,
            dt,
            #[cfg(feature = "probe")]
            tap: None,
        }
    }
}

/// Advances an agent's clock, and runs its tree unless it is asleep.
#[inline(always)]
pub(crate) fn tick<B: Dispatch<H>, H: ?Sized>(
    agent: Exclusive<'_, B>,
    host: &mut H,
    dt: Duration,
) -> Status {
    let dt = dt.as_nanos().max(0);
    match agent.program.binding().native() {
        None => tick_inlined(agent, host, dt),
        Some(native) if agent.is_native => native::tick(agent, native, host, dt),
        Some(_) => {
            cold_path();
            let Exclusive { program, state, attachments, key, path, .. } = agent;
            tick_interpreted(program, host, state, key, dt, attachments, path)
        }
    }
}

/// For a binding with generated code, whose host's loop is better off without the interpreter in it.
/// The agent comes in parts, as that loop would otherwise put it together in memory for every tick.
#[inline(never)]
pub(crate) fn tick_interpreted<B: Dispatch<H>, H: ?Sized>(
    program: &Program<B>,
    host: &mut H,
    state: &mut [u8],
    key: u64,
    dt: i64,
    attachments: &mut [Option<Attachment<B>>],
    path: u32,
) -> Status {
    tick_inlined(Exclusive { path, ..Exclusive::new(program, state, attachments, key) }, host, dt)
}

/// Adds a time that is not negative to an agent's clock, and gives the sum.
#[inline(always)]
fn advance_clock(state: &mut [u8], dt: i64) -> i64 {
    // The clock is not negative either, so the sum is only if it has overflowed.
    state.set_time(CLOCK, state.time(CLOCK).wrapping_add(dt));
    if state.time(CLOCK) < 0 {
        cold_path();
        state.set_time(CLOCK, i64::MAX);
    }
    state.time(CLOCK)
}

#[inline(always)]
fn tick_inlined<B: Dispatch<H>, H: ?Sized>(
    agent: Exclusive<'_, B>,
    host: &mut H,
    dt: i64,
) -> Status {
    let Exclusive { program, state, attachments, key, path, .. } = agent;
    let (code, binding) = (program.code(), program.binding());
    let mut pc = Pc(state.word(ROOT));
    let clock = advance_clock(state, dt);

    let mut caller = Caller { code, binding, host, key, path, clock, dt };
    let mut sleep = Sleep::new();
    let has_upkeep = code.map.layout.has_upkeep;
    'express: {
        if has_upkeep {
            match state.get(..SKIP as usize + 4) {
                Some(header) if code.map.layout.has_wake_time && clock < header.time(WAKE) => {
                    pc = Pc(header.word(SKIP));
                }
                _ => break 'express,
            }
        }
        let unwinding = Unwinding { has_wake_time: code.map.layout.has_wake_time, state };
        let outcome = caller.express(unwinding.state, pc);
        unwinding.dismiss();
        let Outcome::Unfinished { next, effects, has_polled } = outcome else {
            return Status::Running;
        };
        if has_upkeep {
            sleep = Sleep::after_skipping(state, effects, has_polled.then_some(pc));
        } else if next.is_exit() {
            return conclude(state, next);
        } else {
            sleep.effects = effects;
        }
        pc = next;
    }
    let memory =
        Memory { state, temporaries: &mut [0; FEW_TEMPORARIES], constants: &code.text.constants };
    let mut machine = Machine::new(caller, memory, attachments, sleep);
    let status = machine.complete(pc);
    machine.finish();
    status
}

/// Lets this tick's raises lapse, and moves up those for the next, if the flag says that there are any.
#[inline(always)]
fn end_raises(code: &Code, state: &mut [u8], any_raised: Option<Offset>, sleep: &mut Sleep) {
    if any_raised.is_some_and(|at| state.flag(at)) {
        cold_path();
        code.end_raises(state, state.time(CLOCK));
        sleep.effects |= Effect::WAKES;
    }
}

/// The result of a tick that has come to an exit.
#[inline(always)]
fn conclude(state: &mut [u8], exit: Pc) -> Status {
    if exit == Pc::RUNNING {
        return Status::Running;
    }
    state.set_word(ROOT, Pc::START.0);
    Status::from(exit == Pc::SUCCESS)
}

/// Holds an agent's bytes while there is no machine. If a leaf panics, the stack is half rewritten,
/// so it is thrown away and the next tick starts the tree afresh.
struct Unwinding<'a> {
    has_wake_time: bool,
    state: &'a mut [u8],
}

impl Unwinding<'_> {
    #[inline(always)]
    fn dismiss(self) {
        core::mem::forget(self);
    }
}

impl Drop for Unwinding<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        forget_stack(self.state, self.has_wake_time);
    }
}

impl<B, H: ?Sized> Drop for Machine<'_, B, H> {
    fn drop(&mut self) {
        self.caller.code.map.layout.forget_stack(self.memory.state);
    }
}

impl<'a, B: Dispatch<H>, H: ?Sized> Machine<'a, B, H> {
    #[inline(always)]
    fn new(
        caller: Caller<'a, B, H>,
        memory: Memory<'a>,
        attachments: &'a mut [Option<Attachment<B>>],
        sleep: Sleep,
    ) -> Self {
        Self {
            caller,
            memory,
            attachments,
            sleep,
            marks: Marks::new(),
            scan: &Scan::NONE,
            #[cfg(feature = "probe")]
            tap: None,
        }
    }

    /// Does some work with a machine for an agent whose clock is up to date.
    pub fn with<R>(
        agent: Exclusive<'_, B>,
        Setting {
            code,
            dt,
            #[cfg(feature = "probe")]
            tap,
        }: Setting<'_>,
        host: &mut H,
        work: impl FnOnce(&mut Machine<'_, B, H>) -> R,
    ) -> R {
        let Exclusive { program, state, attachments, key, path, .. } = agent;
        let (binding, clock) = (program.binding(), state.time(CLOCK));
        let caller = Caller { code, binding, host, key, path, clock, dt };
        let memory = Memory {
            state,
            temporaries: &mut [0; FEW_TEMPORARIES],
            constants: &code.text.constants,
        };
        let mut machine = Machine::new(caller, memory, attachments, Sleep::new());
        #[cfg(feature = "probe")]
        (machine.tap = tap);
        let result = work(&mut machine);
        machine.finish();
        result
    }

    /// Does some work between ticks, at the clock of the last one.
    pub fn at_rest<R>(
        agent: Exclusive<'_, B>,
        host: &mut H,
        work: impl FnOnce(&mut Machine<'_, B, H>) -> R,
    ) -> R {
        let code = agent.program.code();
        Self::with(agent, Setting::new(code, 0), host, work)
    }

    #[inline(always)]
    fn finish(self) {
        core::mem::forget(self);
    }

    /// Runs a whole tick, from the root.
    pub fn tick(&mut self) -> Status {
        self.complete(Pc(self.memory.state.word(ROOT)))
    }

    /// Runs the rest of a tick, from `pc`, and makes the agent ready for the next.
    #[inline(always)]
    fn complete(&mut self, pc: Pc) -> Status {
        let exit = self.interpret(pc);
        let (code, state) = (self.caller.code, &mut *self.memory.state);
        end_raises(code, state, code.map.layout.any_raised(), &mut self.sleep);
        if code.map.layout.has_wake_time {
            self.sleep.record(state, self.sleep.restart(code), exit);
        }
        conclude(state, exit)
    }

    /// Interprets code that needs more temporaries than a machine has.
    #[cold]
    #[inline(never)]
    fn interpret_with_more_temporaries(&mut self, pc: Pc) -> Pc {
        with_temporaries(self.caller.code.text.temporaries, &mut |temporaries| {
            let mut roomy = Machine {
                caller: Caller { host: &mut *self.caller.host, ..self.caller },
                memory: Memory { temporaries, ..self.memory.reborrow() },
                attachments: self.attachments,
                ..*self
            };
            let exit = roomy.interpret(pc);
            (self.sleep, self.marks) = (roomy.sleep, roomy.marks);
            roomy.finish();
            exit
        })
    }
}
