//! The first few instructions of a tick, which on many ticks are all that there are.
//!
//! This is what gets inlined in the host's loop. It knows three shapes: the running action,
//! conditions followed by an action, and a table that picks an action. Each step has a branch of its
//! own, which costs far less than setting up the [full loop](super::dispatch) and taking its
//! indirect jumps.

use super::calls::Caller;
use crate::block::Block;
use crate::code::{Code, Effect, Op, Pc};
use crate::host::Dispatch;
use crate::memory::Memory;
use crate::value::Status;

pub(super) enum Outcome {
    /// The agent is running just as it was, so there is nothing left to do.
    Running,
    /// The tick goes on at `next`, which may be an exit. If any instruction has polled, the next
    /// tick can skip no further than to where this one began.
    Unfinished { next: Pc, effects: Effect, has_polled: bool },
}

impl<B: Dispatch<H>, H: ?Sized> Caller<'_, B, H> {
    /// Runs from `pc` for as long as the code has one of those shapes.
    #[inline(always)]
    pub(super) fn express(&mut self, state: &mut [u8], mut pc: Pc) -> Outcome {
        let code = self.code;
        let fetch = |pc: Pc| code.text.instructions.get(pc.index());
        let (mut effects, mut has_polled) = (Effect::NONE, false);
        let Some(mut instruction) = fetch(pc) else { return Outcome::at(pc, effects, has_polled) };

        if let Op::Act { is_start: false, callee, ref success, ref failure, ref running } =
            instruction.op
        {
            // Its effects do not matter if it runs on. Either the program never sleeps, or the tick has
            // skipped here, which it would not have if the action could change what a guard reads.
            let (next, has_polled) = match self.act(memory(code, state), callee, false) {
                Status::Running if *running == Pc::RUNNING => return Outcome::Running,
                Status::Running => (*running, true),
                Status::Success => (*success, false),
                Status::Failure => (*failure, false),
            };
            return Outcome::Unfinished { next, effects: instruction.effect, has_polled };
        }

        macro_rules! go {
            ($target:expr) => {{
                pc = $target;
                let Some(next) = fetch(pc) else { return Outcome::at(pc, effects, has_polled) };
                instruction = next;
            }};
        }
        if let Op::Switch { at, low, cases, otherwise } = instruction.op {
            go!(code.text.switch(memory(code, state).word(at), low, cases).unwrap_or(otherwise));
        } else {
            while let Op::Ask { expect, callee, otherwise } = instruction.op {
                (effects, has_polled) = (effects | instruction.effect, true);
                match self.ask(memory(code, state), callee) == expect {
                    true => go!(pc.next()),
                    false => go!(otherwise),
                }
            }
        }
        let Op::Act { is_start, callee, ref success, ref failure, ref running } = instruction.op
        else {
            return Outcome::Unfinished { next: pc, effects, has_polled };
        };
        let status = self.act(memory(code, state), callee, is_start);
        effects |= instruction.effect;
        match status {
            Status::Running => Outcome::at(*running, effects, true),
            Status::Success => Outcome::Unfinished { next: *success, effects, has_polled },
            Status::Failure => Outcome::Unfinished { next: *failure, effects, has_polled },
        }
    }
}

/// None of these instructions writes a temporary, so none can need one.
#[inline(always)]
fn memory<'a>(code: &'a Code, state: &'a mut [u8]) -> Memory<'a> {
    Memory { state, temporaries: &mut [], constants: &code.text.constants }
}

impl Outcome {
    #[inline(always)]
    fn at(next: Pc, effects: Effect, has_polled: bool) -> Self {
        match next == Pc::RUNNING && !effects.has(Effect::UNSETTLES) {
            true => Self::Running,
            false => Self::Unfinished { next, effects, has_polled },
        }
    }
}
