//! Lets a debugger see into single ticks of an agent whose program is not observed.
//!
//! The agent's state is moved to a *twin* of its code that reports everything, ticked there, and
//! moved back. So a game pays only for the agents that are being looked at.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::cell::RefCell;
use core::fmt;

use crate::block::{Block, CLOCK};
use crate::code::Code;
use crate::error::Error;
use crate::host::{Binding, Bound, Dispatch};
use crate::link::{LinkOptions, link};
use crate::program::Program;
use crate::run::{Machine, Setting};
use crate::state::{describe, rebuild};
use crate::storage::{Agent, Attachment, Exclusive, StorageMut};
use crate::tap::{Glimpse, Interest, Tap, Twins};
use crate::value::{Duration, Status};

/// A probe that has met more programs than this forgets them, since it keeps each alive.
const MOST_PROGRAMS: usize = 256;

/// Ticks agents of any program, and of any that is attached to them, and says what happens.
pub struct Probe<B> {
    /// Those that have twins. Holding them keeps their addresses from being used again.
    programs: Vec<Program<B>>,
    twins: Twins,
}

impl<B> Probe<B> {
    /// One that has linked nothing yet.
    pub fn new(interest: Interest) -> Self {
        Self { programs: Vec::new(), twins: Twins { interest, codes: BTreeMap::new() } }
    }
}

impl<B: Binding> Probe<B> {
    /// Links a program's twin, unless that has been done. If it fails, the program's agents are
    /// ticked unseen.
    pub fn prepare(&mut self, program: &Program<B>) -> Result<(), Error> {
        let (code, optimize) = (program.code(), self.twins.interest == Interest::Costs);
        let twin = self.twins.codes.entry(address(code)).or_insert_with(|| {
            self.programs.push(program.clone());
            let Bound { numbers, known, .. } =
                Bound::new(code.module(), code.root, program.binding());
            let options = LinkOptions { probe: true, observe: true, optimize, tree: None };
            Ok(link(&code.bytecode, code.root, &numbers, &known, &options)?)
        });
        twin.as_ref().map(drop).map_err(Error::clone)
    }

    fn prepare_all(&mut self, program: &Program<B>, attachments: &[Option<Attachment<B>>]) {
        _ = self.prepare(program);
        for Attachment { agent, .. } in attachments.iter().flatten() {
            self.prepare_all(&agent.storage.program, &agent.storage.attachments);
        }
    }

    /// Does what [`Agent::tick`] does, but runs the tree even if the agent is asleep.
    pub fn tick<H: ?Sized>(
        &mut self,
        agent: &mut Agent<B, impl StorageMut<B>>,
        host: &mut H,
        dt: Duration,
        listen: impl FnMut(Glimpse<'_>),
    ) -> Status
    where
        B: Dispatch<H>,
    {
        if self.programs.len() > MOST_PROGRAMS {
            *self = Self::new(self.twins.interest);
        }
        let (agent, dt) = (agent.storage.view_mut(), dt.as_nanos().max(0));
        self.prepare_all(agent.program, agent.attachments);
        agent.state.set_time(CLOCK, agent.state.time(CLOCK).saturating_add(dt));

        let listen = RefCell::new(listen);
        let tell = |glimpse: Glimpse<'_>| listen.borrow_mut()(glimpse);
        let tap = Tap { tell: &tell, twins: &self.twins, path: 0, forwards: false };
        tap.visit(agent, dt, host, |machine| machine.tick_and_tell())
    }
}

impl Tap<'_> {
    /// Does what [`Machine::with`] does, in the twin of the agent's code.
    #[cold]
    #[inline(never)]
    pub(crate) fn visit<B: Dispatch<H>, H: ?Sized, R>(
        self,
        agent: Exclusive<'_, B>,
        dt: i64,
        host: &mut H,
        work: impl FnOnce(&mut Machine<'_, B, H>) -> R,
    ) -> R {
        let code = agent.program.code();
        let Some(Ok(twin)) = self.twins.codes.get(&address(code)) else {
            return Machine::with(agent, Setting::new(code, dt), host, work);
        };
        let mut state = transfer(agent.state, code, twin);
        // As in any tick, a leaf that panics leaves nothing running.
        code.map.layout.forget_stack(agent.state);

        let in_twin = Exclusive { state: &mut state, attachments: agent.attachments, ..agent };
        let tap = Tap { forwards: code.is_observed, ..self };
        let result =
            Machine::with(in_twin, Setting { code: twin, dt, tap: Some(&tap) }, host, work);
        agent.state.copy_from_slice(&transfer(&state, twin, code));
        code.map.layout.sleep_until(agent.state, twin.map.layout.sleeps_until(&state));
        result
    }
}

fn address(code: &Code) -> usize {
    core::ptr::from_ref(code).addr()
}

/// The same state, laid out for other code of the same tree. The agent is awake in it.
fn transfer(state: &[u8], from: &Code, to: &Code) -> Box<[u8]> {
    let mut records = Vec::new();
    describe(from, state, state.time(CLOCK), &mut |record| records.push(record));
    rebuild(to, &records, 0).expect("an agent's own state is sound")
}

impl<B> fmt::Debug for Probe<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Probe").field(&self.twins.interest).finish()
    }
}
