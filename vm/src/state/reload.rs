//! The entry points for moving live agents to an edited program.

use alloc::boxed::Box;
use core::{fmt, mem, slice};

use super::migration::{Population, prepare_all};
use super::patch::Patch;
use super::report::Report;
use crate::code::Code;
use crate::crowd::Crowd;
use crate::host::Dispatch;
use crate::lifeline::Lifeline;
use crate::program::Program;
use crate::storage::sealed::ViewMut;
use crate::storage::{Agent, Exclusive, Owned};

/// Which nodes and variables of an edited program match those of the old one. It is worked out
/// once, and then moves any number of agents.
///
/// ```
/// use bt_vm::{Agent, Bindings, Call, Duration, Program, Reload, Status};
///
/// let leaves = Bindings::new().action("walk", |_: &mut (), _: Call, _speed: f32| Status::Running);
/// let link = |tree: &str| -> Result<_, Box<dyn std::error::Error>> {
///     let bytecode = bt_compiler::compile_source(&format!("action walk(speed: float) {tree}"))?;
///     Ok(Program::new(&bytecode, leaves.clone())?)
/// };
/// let (old, new) = (link("tree main { walk(2) }")?, link("tree main { walk(3) }")?);
///
/// let mut agent = Agent::new(&old, 0);
/// agent.tick(&mut (), Duration::from_millis(16));
/// let report = agent.reload(&Reload::new(&old, &new), &mut ());
/// assert_eq!((report.running.len(), report.halted.len()), (1, 0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Reload<B> {
    pub(super) from: Program<B>,
    pub(super) to: Program<B>,
    pub(super) patch: Patch,
}

impl<B> Reload<B> {
    /// Matches the two programs.
    pub fn new(from: &Program<B>, to: &Program<B>) -> Self {
        Self { from: from.clone(), to: to.clone(), patch: Patch::new([from.code(), to.code()]) }
    }

    /// The one of `reloads` that moves the agents of a program.
    pub(super) fn find<'a>(reloads: &'a [Self], program: &Program<B>) -> Option<&'a Self> {
        reloads.iter().find(|reload| reload.from.is(program))
    }

    /// The program that the agents of `program` run after `reloads`.
    pub(super) fn target<'a>(reloads: &'a [Self], program: &'a Program<B>) -> &'a Program<B> {
        Self::find(reloads, program).map_or(program, |reload| &reload.to)
    }

    pub(super) fn codes(&self) -> [&Code; 2] {
        [self.from.code(), self.to.code()]
    }
}

impl<B> fmt::Debug for Reload<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reload")
            .field("from", &self.from)
            .field("to", &self.to)
            .finish_non_exhaustive()
    }
}

impl<B> Agent<B> {
    /// Moves the agent, and any agent attached to it, to the new program if it runs the old one.
    ///
    /// Variables carry over by name and type, and cooldowns and limits by what they guard. Running
    /// nodes that are still there go on with their timers and counts; the rest are halted, with
    /// their clean-up, as the old program wrote it.
    ///
    /// If a halt panics, no agent changes its program, and the reload can be tried again.
    pub fn reload<H: ?Sized>(&mut self, reload: &Reload<B>, host: &mut H) -> Report
    where
        B: Dispatch<H>,
    {
        let mut report = Report::default();
        self.reload_all(slice::from_ref(reload), host, &mut report);
        report
    }

    pub(super) fn reload_all<H: ?Sized>(
        &mut self,
        reloads: &[Reload<B>],
        host: &mut H,
        report: &mut Report,
    ) where
        B: Dispatch<H>,
    {
        let migrations = prepare_all(self, reloads, host, report);
        migrations.into_iter().for_each(|migration| migration.commit(self));
    }
}

impl<B> Population<B> for Agent<B> {
    fn places(&self) -> usize {
        1
    }

    fn agent_at(&mut self, _: usize) -> Option<Exclusive<'_, B>> {
        Some(self.storage.view_mut())
    }

    fn seed(&self) -> Option<u64> {
        Some(self.storage.seed)
    }
}

impl<B> Crowd<B> {
    /// Does [`Agent::reload`] for every agent. Ids stay valid, and later spawns run the new program.
    pub fn reload<H: ?Sized>(&mut self, reload: &Reload<B>, host: &mut H) -> Report
    where
        B: Dispatch<H>,
    {
        let (reloads, mut report) = (slice::from_ref(reload), Report::default());
        let migrations = prepare_all(self, reloads, host, &mut report);
        let mut moved = Self::new(Reload::target(reloads, &self.program));
        for (index, migration) in migrations.into_iter().enumerate() {
            let Some(Exclusive { program, state, attachments, key, .. }) = self.agent_at(index)
            else {
                moved.push_place(Agent::new(&moved.program, 0));
                continue;
            };
            let attachments = attachments.iter_mut().map(Option::take).collect();
            let (program, state) = (program.clone(), Box::from(&*state));
            let (seed, lifeline) = (0, Lifeline::new());
            let mut agent = Agent::over(Owned { program, state, attachments, key, seed, lifeline });
            migration.commit(&mut agent);
            moved.push_place(agent);
        }
        moved.schedule = mem::take(&mut self.schedule);
        *self = moved;
        report
    }

    /// Adds the bytes of the next place. The schedule is the caller's business.
    pub(super) fn push_place(&mut self, agent: Agent<B>) {
        self.states.extend_from_slice(&agent.storage.state);
        self.attachments.extend(agent.storage.attachments);
    }
}

impl<B> Population<B> for Crowd<B> {
    fn places(&self) -> usize {
        self.capacity()
    }

    fn agent_at(&mut self, index: usize) -> Option<Exclusive<'_, B>> {
        self.id_at(index).map(|_| self.view_mut(index))
    }

    fn seed(&self) -> Option<u64> {
        None
    }
}
