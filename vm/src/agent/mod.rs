//! One agent: the state of one run of a program.

mod blackboard;
mod events;
pub(crate) mod native;
mod slots;

use alloc::vec::Vec;
use core::fmt;

pub(crate) use slots::{fit, levels};

use crate::block::{Block, ROOT};
use crate::cause::Cause;
use crate::code::Pc;
use crate::code::running::{Running, Stage};
use crate::host::Dispatch;
use crate::lifeline::Lifeline;
use crate::node::Node;
use crate::program::Program;
use crate::run::{self, Machine};
use crate::storage::{Agent, AgentMut, AgentRef, Owned, Storage, StorageMut};
use crate::value::{Duration, Status};

impl<B> Agent<B> {
    /// A new agent. The seed is all that its `random` draws depend on.
    pub fn new(program: &Program<B>, seed: u64) -> Self {
        let code = program.code();
        let mut state = code.map.initial.clone();
        code.map.layout.seed(&mut state, seed);
        let attachments = code.interface.slots.iter().map(|_| None).collect();
        let (program, lifeline) = (program.clone(), Lifeline::new());
        Self::over(Owned { program, state, attachments, key: 0, seed, lifeline })
    }

    /// Gives the agent a [key](Self::key).
    #[must_use]
    pub fn with_key(mut self, key: u64) -> Self {
        if self.storage.key != key {
            (self.storage.key, self.storage.lifeline) = (key, Lifeline::new());
        }
        self
    }
}

impl<B, S: Storage<B>> Agent<B, S> {
    /// The agent as one that is borrowed, whatever its storage.
    pub fn as_ref(&self) -> AgentRef<'_, B> {
        Agent::over(self.storage.view())
    }

    /// The program that it runs.
    #[inline]
    pub fn program(&self) -> &Program<B> {
        self.storage.view().program
    }

    /// A number that every [`Call`](crate::Call) carries, so that one host can serve many agents.
    /// In a crowd it is the agent's index, unless the host [chose one](crate::Crowd::spawn_with_key).
    #[inline]
    pub fn key(&self) -> u64 {
        self.storage.view().key
    }

    /// The sum of the times of its ticks.
    pub fn clock(&self) -> Duration {
        Duration::from_nanos(self.storage.view().clock())
    }

    /// Whether its last tick answered `running`, and it has not been halted since.
    pub fn is_running(&self) -> bool {
        Pc(self.storage.view().state.word(ROOT)).is_running()
    }

    /// For how long ticks would do nothing but advance its clock, unless the host sets a variable
    /// or raises an event. Until then a host may skip them, and pass the whole time to a later one.
    /// It is zero if the agent needs its next tick, and [`Duration::MAX`] if it waits for the host.
    pub fn sleeps_for(&self) -> Duration {
        let agent = self.storage.view();
        match agent.program.code().map.layout.sleeps_until(agent.state) {
            i64::MAX => Duration::MAX,
            wake => Duration::from_nanos(wake.saturating_sub(agent.clock()).max(0)),
        }
    }

    /// The running nodes, from the root to the leaf. Below a parallel, the running children follow
    /// one another, each with its own; [`Node::parent`] tells them apart.
    pub fn stack<'a>(&'a self) -> Vec<Node<'a>>
    where
        B: 'a,
    {
        let agent = self.storage.view();
        let code = agent.program.code();
        let running = Running::all(code, agent.state).filter(|visit| visit.stage != Stage::Pending);
        let mut nodes: Vec<Node<'_>> = running.map(|visit| Node { code, id: visit.node }).collect();
        nodes.sort_unstable_by_key(|node| node.id);
        nodes
    }
}

impl<B, S: StorageMut<B>> Agent<B, S> {
    /// The agent as one that is borrowed mutably, whatever its storage.
    pub fn as_mut(&mut self) -> AgentMut<'_, B> {
        Agent::over(self.storage.view_mut())
    }

    /// Advances the clock by `dt`, the time since the agent's previous tick, and runs the tree.
    /// A tree that has finished starts afresh. A negative `dt` counts as zero. It never allocates.
    ///
    /// If a leaf panics, the agent forgets what it was running, without halting it.
    #[inline(always)]
    pub fn tick<H: ?Sized>(&mut self, host: &mut H, dt: impl Into<Duration>) -> Status
    where
        B: Dispatch<H>,
    {
        run::tick(self.storage.view_mut(), host, dt.into())
    }

    /// Halts whatever is running, clean-up included. The next tick starts the tree afresh; the
    /// blackboard, cooldowns and limits stay.
    pub fn halt<H: ?Sized>(&mut self, host: &mut H)
    where
        B: Dispatch<H>,
    {
        Machine::at_rest(self.storage.view_mut(), host, |machine| machine.halt_agent(Cause::Host));
    }

    /// Halts the agent, empties its slots, and makes it as good as new.
    pub fn reset<H: ?Sized>(&mut self, host: &mut H, seed: u64)
    where
        B: Dispatch<H>,
    {
        self.halt(host);
        self.storage.keep_seed(seed);
        if let Some(lifeline) = self.storage.lifeline() {
            *lifeline = Lifeline::new();
        }
        let agent = self.storage.view_mut();
        let code = agent.program.code();
        agent.state.copy_from_slice(&code.map.initial);
        code.map.layout.seed(agent.state, seed);
        agent.attachments.fill_with(|| None);
    }
}

impl<B, S: Storage<B>> fmt::Debug for Agent<B, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Agent")
            .field("clock", &self.clock())
            .field("variables", &self.variables().collect::<Vec<_>>())
            .field("stack", &self.stack())
            .finish_non_exhaustive()
    }
}
