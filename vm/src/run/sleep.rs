//! Works out, from the [effects](Effect) of a tick, how much of the next ticks can be left out.

use core::hint::select_unpredictable;

use crate::block::{Block, SKIP, WAKE};
use crate::code::{AWAKE, Code, Effect, Instruction, Pc};

/// What a tick has done so far.
#[derive(Clone, Copy)]
pub(super) struct Sleep {
    pub effects: Effect,
    /// The earliest timer that an instruction [waits](Effect::WAITS) for.
    deadline: i64,
    /// The first instruction that [polled](Effect::POLLS), or [`Pc::RUNNING`].
    first_poll: Pc,
}

impl Sleep {
    #[inline(always)]
    pub fn new() -> Self {
        Self { effects: Effect::NONE, deadline: i64::MAX, first_poll: Pc::RUNNING }
    }

    #[inline(always)]
    pub fn wait_until(&mut self, instruction: &Instruction, deadline: i64) {
        debug_assert!(instruction.effect.has(Effect::WAITS));
        self.deadline = self.deadline.min(deadline);
    }

    #[inline(always)]
    pub fn poll(&mut self, instruction: &Instruction, pc: impl FnOnce() -> Pc) {
        debug_assert!(instruction.effect.has(Effect::POLLS | Effect::POLLS_IF_RUNNING));
        if self.first_poll == Pc::RUNNING {
            self.first_poll = pc();
        }
    }

    /// The state of a tick that has skipped to the agent's skip word, and then had these effects.
    #[inline(always)]
    pub fn after_skipping(state: &[u8], effects: Effect, first_poll: Option<Pc>) -> Self {
        // The timers that were skipped still count.
        Self { effects, deadline: state.time(WAKE), first_poll: first_poll.unwrap_or(Pc::RUNNING) }
    }

    /// Writes the agent's wake time and skip word, at the end of a tick.
    #[inline(always)]
    pub fn record(&self, code: &Code, state: &mut [u8], exit: Pc) {
        debug_assert!(!self.effects.has(Effect::POLLS) || self.first_poll != Pc::RUNNING);
        let (skip, unsettling) = match code.text.restarts.get(self.first_poll.index()) {
            Some(&restart) => (restart, Effect::UNSETTLES),
            None => (Pc::RUNNING, Effect::WAKES),
        };
        let is_awake = self.effects.has(unsettling) | (exit != Pc::RUNNING);
        state.set_word(SKIP, skip.0);
        state.set_time(WAKE, select_unpredictable(is_awake, AWAKE, self.deadline));
    }
}
