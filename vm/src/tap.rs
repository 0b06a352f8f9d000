//! What a machine tells a probe during a tick.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use crate::block::{Block, Offset};
use crate::bytecode::{
    Bytecode, EventId, ExprId, Home, Module, NodeId, NodeOp, Piece, Purpose, VariableId,
};
use crate::cause::Cause;
use crate::code::{Code, timer_of};
use crate::error::Error;
use crate::group::Group;
use crate::host::Log;
use crate::storage::{Agent, Storage};
use crate::value::{Duration, Raw, Status, Value};

/// Who is told about one agent.
#[derive(Clone, Copy)]
pub(crate) struct Tap<'a> {
    pub tell: &'a dyn Fn(Glimpse<'_>),
    /// The code for the agents that are attached to this one.
    pub twins: &'a Twins,
    /// As in a [`Glimpse`].
    pub path: u32,
    /// The host has asked for observations itself.
    pub forwards: bool,
}

/// What a probe is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interest {
    /// Why each node ran or did not. The twins are not optimised.
    Reasons,
    /// What each node costs. The twins are optimised, so they make the same calls as a game's code.
    Costs,
}

/// The code that a probe runs in place of each program's own.
pub(crate) struct Twins {
    pub interest: Interest,
    /// By the address of the original. One whose agents would be over their limit in size is an error.
    pub codes: BTreeMap<usize, Result<Code, Error>>,
}

/// Something that has just happened in a tick.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the first three are those of `Change`")]
pub enum Sign<'a> {
    Entered(NodeId),
    Ended(NodeId, Status),
    Halted(NodeId, Cause, Option<NodeId>),
    /// A gate or a guard was tested other than by entering it, and passed or not.
    Tested(NodeId, bool),
    /// The first node would have halted a protected child, for the sake of the second: a trigger, a
    /// child that outscores it, or the node itself.
    HeldBack(NodeId, NodeId),
    /// A `score` or `weight` was read.
    Scored(NodeId, Option<f32>),
    /// The host has answered a call in an expression.
    Answered(ExprId, Raw),
    /// The host is about to be called for this node. The next sign follows closely on its return.
    Calls(NodeId),
    /// A `log` is about to be handed to the host.
    Logs(Log<'a>),
    /// Because of this node, the agent cannot sleep after this tick. This comes before any write
    /// to a variable.
    Stirs(NodeId),
    /// The agent's tick has ended. One in a slot can have several in one tick of its owner.
    Ticked(Status),
}

/// A sign, and the agent at that moment.
#[derive(Clone, Copy)]
pub struct Glimpse<'a> {
    /// What has happened.
    pub sign: Sign<'a>,
    /// The agent.
    pub state: State<'a>,
    /// Which agent: 0 for the one that is being ticked, and else a byte for each slot on the way
    /// down from it. The lowest byte is the last slot, counted from 1 in the order declared.
    pub path: u32,
}

/// All of an agent's state, its frames included.
#[derive(Clone, Copy)]
pub struct State<'a> {
    pub(crate) code: &'a Code,
    pub(crate) bytes: &'a [u8],
    pub(crate) clock: i64,
    pub(crate) group: Option<&'a Group>,
}

impl<'a> State<'a> {
    /// An agent between ticks.
    pub fn of<B: 'a>(agent: &'a Agent<B, impl Storage<B>>) -> Self {
        let agent = agent.storage.view();
        Self { code: agent.program.code(), bytes: agent.state, clock: agent.clock(), group: None }
    }

    /// The same agent, with the group that it is in. Without one, shared variables are as declared.
    #[must_use]
    pub fn in_group(self, group: Option<&'a Group>) -> Self {
        Self { group, ..self }
    }

    /// Its group, if that is known.
    pub fn group(self) -> Option<&'a Group> {
        self.group
    }

    /// Whether its tree uses a shared variable. If not, its host need have no group for it.
    pub fn uses_group(self) -> bool {
        self.code.interface.uses_group
    }

    /// Its program, and the root of its tree.
    pub fn tree(self) -> (&'a Bytecode, NodeId) {
        (&self.code.bytecode, self.code.root)
    }

    /// Its program's tables.
    pub fn module(self) -> &'a Module {
        self.code.module()
    }

    /// A local means something only inside its scope.
    pub fn variable(self, id: VariableId) -> Value {
        let module = self.module();
        let shared = &self.code.interface.shared;
        match shared.binary_search_by_key(&id, |cell| cell.id).ok().map(|index| &shared[index]) {
            Some(cell) => (self.group.and_then(|group| group.value(module, cell)))
                .unwrap_or_else(|| module.value(cell.ty.kind, cell.initial)),
            None => {
                let place = self.code.map.layout.variables[id.index()];
                module.value(module[id].ty.kind, self.bytes.load(place))
            }
        }
    }

    /// For a cooldown, or a running `wait` or `timeout`: how long until its timer runs out.
    pub fn time_left(self, node: NodeId) -> Option<Duration> {
        let (module, layout) = (self.module(), &self.code.map.layout);
        let own = |at: Offset| self.bytes.time(at).saturating_sub(self.clock);
        let shared = module.variable_operand(node).filter(|&timer| module.is_shared(timer));
        let left = match (module[node].op.description().state, shared) {
            ([Piece::Timer, ..], Some(timer)) => {
                let Value::Duration(end) = self.variable(timer) else { return None };
                end.as_nanos().saturating_sub(self.group?.clock().as_nanos())
            }
            ([Piece::Timer, ..], None) => own(timer_of(module, layout, node)),
            ([Piece::Deadline], _) => own(layout.field(node, Purpose::Deadline).at),
            _ => return None,
        };
        (left > 0).then(|| Duration::from_nanos(left))
    }

    /// Whether an event is raised for this tick or, between ticks, for the next.
    pub fn is_raised(self, event: EventId) -> bool {
        self.bytes.flag(self.code.map.layout.raised(event))
    }

    /// Whether an `on` has yet to take a raise that was made for this tick or, between ticks, for
    /// the next.
    pub fn has_fresh_raise(self, on: NodeId) -> bool {
        let NodeOp::On(event) = self.module()[on].op else { return false };
        let flag = |purpose| Some(self.bytes.flag(self.code.map.layout.find(on, purpose)?.at));
        flag(Purpose::Fresh)
            .unwrap_or_else(|| self.is_raised(event) && flag(Purpose::Taken) == Some(false))
    }

    /// For an `on` whose `within` keeps a raise from an earlier tick: how long until that lapses.
    pub fn raise_kept_for(self, on: NodeId) -> Option<Duration> {
        let until = self.bytes.time(self.code.map.layout.find(on, Purpose::KeptUntil)?.at);
        let left = until.saturating_sub(self.clock);
        (left > 0).then(|| Duration::from_nanos(left))
    }

    /// The data of the raise, fresh or kept, that an `on` has yet to take, if it has one.
    pub fn waiting_raise(self, on: NodeId) -> Option<Vec<Value>> {
        let (module, layout) = (self.module(), &self.code.map.layout);
        let NodeOp::On(event) = module[on].op else { return None };
        // Bytecode may give an `on` no mailbox, and so no data, though its event has fields.
        let data = (0..).zip(module.fields_of(event)).map_while(|(index, field)| {
            let place = layout.find(on, Purpose::Mail(index))?;
            Some(module.value(field.ty.kind, self.bytes.load(place)))
        });
        (self.has_fresh_raise(on) || self.raise_kept_for(on).is_some()).then(|| data.collect())
    }

    /// How often a `limit` has been used.
    pub fn spent(self, node: NodeId) -> Option<u32> {
        self.code.map.layout.find(node, Purpose::Spent).map(|place| self.bytes.word(place.at))
    }

    /// The cooldowns whose timers mean something whether or not they are running.
    pub fn cooldowns(self) -> Vec<NodeId> {
        let module = self.module();
        let is_lasting = |timer: VariableId| !matches!(module[timer].home, Home::Scope(_));
        let is_cooldown = |&node: &NodeId| {
            module[node].op.description().state.contains(&Piece::Timer)
                && module.variable_operand(node).is_none_or(is_lasting)
        };
        module.subtree(self.code.root).filter(is_cooldown).collect()
    }
}
