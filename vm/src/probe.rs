//! Lets a debugger see into single ticks of an agent whose program is not observed.
//!
//! The agent's state is moved to a twin of its code that reports everything, ticked there, and
//! moved back. So a game pays only for the agents that are being looked at.

use alloc::boxed::Box;
use alloc::vec::Vec;

use crate::block::{Block, CLOCK};
use crate::code::Code;
use crate::error::Error;
use crate::host::{Binding, Bound, Dispatch};
use crate::link::{LinkOptions, link};
use crate::program::Program;
use crate::run::{Machine, Setting};
use crate::state::{describe, rebuild};
use crate::storage::{Agent, Exclusive, StorageMut};
use crate::tap::{Glimpse, Tap};
use crate::value::{Duration, Status};

/// The twin of one program.
#[derive(Debug)]
pub struct Probe<B> {
    program: Program<B>,
    twin: Code,
    tap: Tap,
}

impl<B: Binding> Probe<B> {
    /// Links the twin. It fails only if the twin's agents would be over their limit in size.
    pub fn new(
        program: &Program<B>,
        tell: impl Fn(Glimpse<'_>) + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let code = program.code();
        let Bound { numbers, known, .. } = Bound::new(code.module(), code.root, program.binding());
        let options =
            LinkOptions { probe: true, ..LinkOptions::new().observe(true).optimize(false) };
        let twin = link(&code.bytecode, code.root, &numbers, &known, &options)?;
        let tap = Tap { tell: Box::new(tell), forwards: code.is_observed };
        Ok(Self { program: program.clone(), twin, tap })
    }
}

impl<B> Probe<B> {
    /// Whether it is the twin of this program.
    pub fn is_of(&self, program: &Program<B>) -> bool {
        self.program.is(program)
    }

    /// Does what [`Agent::tick`] does. An agent of another program is ticked unseen.
    pub fn tick<H: ?Sized>(
        &self,
        agent: &mut Agent<B, impl StorageMut<B>>,
        host: &mut H,
        dt: Duration,
    ) -> Status
    where
        B: Dispatch<H>,
    {
        if !self.is_of(agent.program()) {
            return agent.tick(host, dt);
        }
        let (code, agent) = (self.program.code(), agent.storage.view_mut());
        let dt = dt.as_nanos().max(0);
        let clock = agent.state.time(CLOCK).saturating_add(dt);
        let mut state = transfer(agent.state, code, &self.twin);
        state.set_time(CLOCK, clock);
        // As in any tick, a leaf that panics leaves nothing running.
        code.map.layout.forget_stack(agent.state);

        let in_twin = Exclusive { state: &mut state, attachments: agent.attachments, ..agent };
        let setting = Setting { code: &self.twin, dt, tap: Some(&self.tap) };
        let status = Machine::with(in_twin, setting, host, |machine| machine.tick());
        agent.state.copy_from_slice(&transfer(&state, &self.twin, code));
        status
    }
}

/// The same state, laid out for other code of the same tree.
fn transfer(state: &[u8], from: &Code, to: &Code) -> Box<[u8]> {
    let mut records = Vec::new();
    describe(from, state, state.time(CLOCK), &mut |record| records.push(record));
    rebuild(to, &records, 0).expect("an agent's own state is sound")
}
