//! Lets a debugger see into single ticks of an agent whose program is not observed.
//!
//! The agent's state is moved to a twin of its code that reports everything, ticked there, and
//! moved back. So a game pays only for the agents that are being looked at.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;

use crate::agent::{Agent, Exclusive, Storage, StorageMut};
use crate::block::{Block, CLOCK};
use crate::bytecode::{ExprId, Home, Module, NodeId, NodeOp, VariableId};
use crate::error::Error;
use crate::host::{Binding, Bound, Dispatch};
use crate::link::{Code, LinkOptions, Purpose};
use crate::observe::Cause;
use crate::program::Program;
use crate::run::Machine;
use crate::value::{Duration, Raw, Status, Value};

/// The twin of one program.
#[derive(Debug)]
pub struct Probe<B> {
    program: Program<B>,
    twin: Code,
}

/// Who is told.
pub(crate) struct Tap {
    pub tell: Box<dyn Fn(Glimpse<'_>) + Send + Sync>,
    /// The host has asked for observations itself.
    pub forwards: bool,
}

impl fmt::Debug for Tap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Tap")
    }
}

/// Something that has just happened in a tick.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the first three are those of `Change`")]
pub enum Sign {
    Entered(NodeId),
    Ended(NodeId, Status),
    Halted(NodeId, Cause, Option<NodeId>),
    /// A gate or a guard was tested other than by entering it, and passed or not.
    Tested(NodeId, bool),
    /// A `score` or `weight` was read.
    Scored(NodeId, Option<f32>),
    /// The host has answered a call in an expression.
    Answered(ExprId, Raw),
}

/// A sign, and the agent at that moment.
pub struct Glimpse<'a> {
    /// What has happened.
    pub sign: Sign,
    /// The agent.
    pub state: State<'a>,
}

/// All of an agent's state, its frames included.
#[derive(Clone, Copy)]
pub struct State<'a> {
    pub(crate) code: &'a Code,
    pub(crate) bytes: &'a [u8],
    pub(crate) clock: i64,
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
        let mut twin = Code::link(&code.bytecode, code.root, &numbers, &known, &options)?;
        twin.tap = Some(Tap { tell: Box::new(tell), forwards: code.is_observed });
        Ok(Self { program: program.clone(), twin })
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
        let mut state = code.transfer(agent.state, &self.twin);
        state.set_time(CLOCK, clock);
        // As in any tick, a leaf that panics leaves nothing running.
        code.forget_stack(agent.state);

        let in_twin = Exclusive { state: &mut state, guests: agent.guests, ..agent };
        let status = Machine::with(in_twin, &self.twin, (host, dt), |machine| machine.tick());
        agent.state.copy_from_slice(&self.twin.transfer(&state, code));
        status
    }
}

impl<'a> State<'a> {
    /// An agent between ticks.
    pub fn of<B: 'a>(agent: &'a Agent<B, impl Storage<B>>) -> Self {
        let agent = agent.storage.view();
        Self { code: agent.program.code(), bytes: agent.state, clock: agent.clock() }
    }

    /// Its program's tables.
    pub fn module(self) -> &'a Module {
        self.code.module()
    }

    /// A local means something only inside its scope.
    pub fn variable(self, id: VariableId) -> Value {
        let module = self.module();
        module.value(module[id].ty.kind, self.bytes.load(self.code.layout.variables[id.index()]))
    }

    /// For a cooldown, or a running `wait` or `timeout`: how long until its timer runs out.
    pub fn time_left(self, node: NodeId) -> Option<Duration> {
        let at = match self.module()[node].op {
            NodeOp::Cooldown(..) => self.code.layout.frames[node].lasting,
            NodeOp::Wait | NodeOp::Timeout => self.code.layout.field(node, Purpose::Deadline).at,
            _ => return None,
        };
        Some(self.bytes.time(at).saturating_sub(self.clock))
            .filter(|&left| left > 0)
            .map(Duration::from_nanos)
    }

    /// How often a `limit` has been used.
    pub fn spent(self, node: NodeId) -> Option<u32> {
        (self.module()[node].op == NodeOp::Limit)
            .then(|| self.bytes.word(self.code.layout.frames[node].lasting))
    }

    /// The cooldowns whose timers mean something whether or not they are running.
    pub fn cooldowns(self) -> Vec<NodeId> {
        let module = self.module();
        let is_lasting = |&timer: &ExprId| {
            module
                .variable(timer)
                .is_some_and(|timer| matches!(module[timer].home, Home::Blackboard(_)))
        };
        let is_cooldown = |&node: &NodeId| {
            matches!(module[node].op, NodeOp::Cooldown(..))
                && module.operands_of(node).get(1).is_none_or(is_lasting)
        };
        module.subtree(self.code.root).filter(is_cooldown).collect()
    }
}

impl Code {
    /// The same state, laid out for other code of the same tree.
    fn transfer(&self, state: &[u8], to: &Self) -> Box<[u8]> {
        let mut records = Vec::new();
        self.describe(state, state.time(CLOCK), &mut |record| records.push(record));
        to.rebuild(&records, 0).expect("an agent's own state is sound")
    }
}
