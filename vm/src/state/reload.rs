//! Moves live agents to an edited program.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::{fmt, mem, slice};

use super::matching::{Matches, match_nodes};
use super::rebuild::Stack;
use super::records::Record;
use super::report::{Report, Run, note};
use super::transplant::{Transplant, translate};
use crate::block::{Block, CLOCK};
use crate::bytecode::{EventId, NodeId, NodeOp, Purpose, Role, VariableId};
use crate::cause::Cause;
use crate::code::Code;
use crate::code::running::{Running, Stage, Visit};
use crate::crowd::Crowd;
use crate::host::{Dispatch, RunId};
use crate::program::Program;
use crate::run::Machine;
use crate::storage::sealed::ViewMut;
use crate::storage::{Agent, Attachment, Exclusive, Owned, slot_path};

/// How the nodes and variables of one program answer to those of an edited one. It is worked out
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
    from: Program<B>,
    to: Program<B>,
    nodes: Matches,
    variables: Vec<Option<VariableId>>,
    events: Vec<Option<EventId>>,
}

impl<B> Reload<B> {
    /// Matches the two programs.
    pub fn new(from: &Program<B>, to: &Program<B>) -> Self {
        let (old, new) = (from.code().module(), to.code().module());
        let variables: BTreeMap<_, _> =
            new.blackboard().map(|(id, variable, _)| (&variable.name, id)).collect();
        let events: BTreeMap<_, _> = new.events.iter().zip((0..).map(EventId)).collect();
        Self {
            from: from.clone(),
            to: to.clone(),
            nodes: match_nodes(from.code(), to.code()),
            variables: old
                .blackboard()
                .map(|(_, variable, _)| variables.get(&variable.name).copied())
                .collect(),
            events: old.events.iter().map(|name| events.get(name).copied()).collect(),
        }
    }

    /// The bytes of an agent in the new program, once the halts are done.
    fn new_state(
        &self,
        state: &[u8],
        transplant: &Transplant<'_>,
        seed: u64,
        report: &mut Report,
    ) -> Box<[u8]> {
        let (old, new) = (self.from.code(), self.to.code());
        let mut records = Vec::new();
        super::records::describe(old, state, state.time(CLOCK), &mut |record| {
            records.extend(self.translate(record, transplant, report))
        });
        for (&node, &stage) in &transplant.stack {
            records.push(Record::Running(node, stage));
            let values = transplant
                .fields(transplant.origins.get(&node).copied(), node)
                .filter(|_| stage != Stage::Pending);
            records.extend(
                new.map
                    .layout
                    .fields_for(node, crate::bytecode::Lifetime::Run)
                    .zip(values.into_iter().flatten())
                    .map(|(field, value)| Record::Field(node, field.purpose, value)),
            );
        }
        super::rebuild::rebuild(new, &records, seed).expect("a transplant is a sound state")
    }

    fn translate(
        &self,
        record: Record,
        transplant: &Transplant<'_>,
        report: &mut Report,
    ) -> Option<Record> {
        let (old, new) = (self.from.code(), self.to.code());
        let lasting = |node: NodeId| {
            self.nodes[node].filter(|node| new.map.layout.lasting.binary_search(node).is_ok())
        };
        match record {
            Record::Clock(_) | Record::Generator(_) => Some(record),
            Record::Variable(variable, value) => {
                let was = &old.module()[variable];
                let carried = self.variables[variable.index()].and_then(|id| {
                    Some(Record::Variable(
                        id,
                        translate(
                            value,
                            (old.module(), was.ty),
                            (new.module(), new.module()[id].ty),
                        )?,
                    ))
                });
                note(
                    if carried.is_some() {
                        &mut report.kept_variables
                    } else {
                        &mut report.lost_variables
                    },
                    &was.name,
                );
                carried
            }
            Record::Raised(event) => self.events[event.index()].map(Record::Raised),
            Record::Field(node, purpose @ (Purpose::CoolAt | Purpose::Spent), value) => {
                Some(Record::Field(lasting(node)?, purpose, value))
            }
            _ => transplant.translate_record(record),
        }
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
    /// Variables carry over by name and type. Running nodes that are still there go on with their
    /// timers and counts; the rest are halted, with their clean-up, as the old program wrote it.
    pub fn reload<H: ?Sized>(&mut self, reload: &Reload<B>, host: &mut H) -> Report
    where
        B: Dispatch<H>,
    {
        let mut report = Report::default();
        report.settle(self, slice::from_ref(reload), host);
        report
    }
}

impl<B> Crowd<B> {
    /// Does [`Agent::reload`] for every agent. Ids stay valid, and later spawns run the new program.
    pub fn reload<H: ?Sized>(&mut self, reload: &Reload<B>, host: &mut H) -> Report
    where
        B: Dispatch<H>,
    {
        self.reload_all(slice::from_ref(reload), host)
    }

    pub(super) fn reload_all<H: ?Sized>(&mut self, reloads: &[Reload<B>], host: &mut H) -> Report
    where
        B: Dispatch<H>,
    {
        let program = reloads
            .iter()
            .find(|reload| reload.from.is(&self.program))
            .map_or(&self.program, |reload| &reload.to);
        let (mut moved, mut report) = (Self::new(program), Report::default());
        for index in 0..self.capacity() {
            if self.id_at(index).is_none() {
                moved.push_place(Agent::new(&moved.program, 0));
                continue;
            }
            let Exclusive { program, state, attachments, key, .. } = self.view_mut(index);
            let attachments = attachments.iter_mut().map(Option::take).collect();
            let mut agent = Agent::over(Owned {
                program: program.clone(),
                state: Box::from(&*state),
                attachments,
                key,
                seed: crate::storage::stand_in_seed(key),
            });
            report.settle(&mut agent, reloads, host);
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

/// Where an agent is, before the move and after.
#[derive(Clone, Copy)]
struct Position {
    key: u64,
    old_path: u32,
    new_path: u32,
}

impl Report {
    /// Applies whichever reloads are for the agent and those attached to it.
    pub(super) fn settle<B: Dispatch<H>, H: ?Sized>(
        &mut self,
        agent: &mut Agent<B>,
        reloads: &[Reload<B>],
        host: &mut H,
    ) {
        let position = Position { key: agent.key(), old_path: 0, new_path: 0 };
        self.settle_at(agent, position, reloads, host);
        let lost = &self.lost_variables;
        self.kept_variables.retain(|name| lost.binary_search(name).is_err());
    }

    fn settle_at<B: Dispatch<H>, H: ?Sized>(
        &mut self,
        agent: &mut Agent<B>,
        at: Position,
        reloads: &[Reload<B>],
        host: &mut H,
    ) {
        let old = agent.storage.program.clone();
        let target_of =
            |program: &Program<B>| reloads.iter().find(|reload| reload.from.is(program));
        let reload = target_of(&old);
        let new = reload.map_or(&old, |reload| &reload.to);
        let visits: Vec<Visit> = Running::all(old.code(), &agent.storage.state).collect();
        let before = agent.storage.state.clone();
        let stack: Stack = visits.iter().map(|visit| (visit.node, visit.stage)).collect();
        let transplant = reload
            .map(|reload| Transplant::new(old.code(), new.code(), &reload.nodes, &before, &stack));

        for visit in visits {
            let kept = transplant
                .as_ref()
                .map_or(Some(visit.node), |transplant| transplant.kept(visit.node));
            self.list(old.code(), visit, kept, at);
            if kept.is_none() {
                if let Some(slot) = slot_of(old.code(), visit) {
                    self.list_halted(
                        &agent.storage.attachments[slot],
                        at.key,
                        slot_path(at.old_path, slot),
                    );
                }
                at_rest(agent, at, host, |machine| machine.clean_up(visit, Cause::Reloaded, None));
            }
        }

        let mut attachments: Box<[Option<Attachment<B>>]> =
            new.code().interface.slots.iter().map(|_| None).collect();
        for (slot, &leaf) in old.code().interface.slots.iter().enumerate() {
            let Some(attachment) = &agent.storage.attachments[slot] else { continue };
            let name = &old.code().module()[leaf].name;
            let program = target_of(attachment.agent.program())
                .map_or(attachment.agent.program(), |reload| &reload.to);
            let seat = new.code().find_slot(name).and_then(|seat| {
                Ok((
                    seat,
                    crate::agent::fit(
                        new.code(),
                        new.code().interface.slots[seat],
                        program.code(),
                    )?,
                ))
            });
            let old_path = slot_path(at.old_path, slot);
            let Ok((seat, cells)) = seat else {
                note(&mut self.emptied_slots, name);
                self.list_halted(&agent.storage.attachments[slot], at.key, old_path);
                at_rest(agent, at, host, |machine| machine.halt_attached(slot, Cause::Reloaded));
                continue;
            };
            attachments[seat] = agent.storage.attachments[slot].take().map(|mut attachment| {
                attachment.catch_up(before.time(CLOCK), at.key, old_path);
                self.settle_at(
                    &mut attachment.agent,
                    Position { old_path, new_path: slot_path(at.new_path, seat), ..at },
                    reloads,
                    host,
                );
                Attachment { cells, ..attachment }
            });
        }

        agent.storage.attachments = attachments;
        if let (Some(reload), Some(transplant)) = (reload, transplant) {
            // The clean-up may have changed locals that go on.
            let after = agent.storage.state.clone();
            agent.storage.state =
                reload.new_state(&after, &transplant.reading(&after), agent.storage.seed, self);
            agent.storage.program = new.clone();
            self.moved += 1;
        }
    }

    /// Lists a node if it is a running action.
    fn list(&mut self, code: &Code, visit: Visit, kept: Option<NodeId>, at: Position) {
        if let NodeOp::Call(leaf) = code.module()[visit.node].op
            && code.module()[leaf].role == Role::Action
            && visit.stage == Stage::Waiting
        {
            let previous_id = RunId::new(at.old_path, visit.node);
            let id = kept.map_or(previous_id, |node| RunId::new(at.new_path, node));
            let run =
                Run { key: at.key, action: code.module()[leaf].name.clone(), previous_id, id };
            if kept.is_some() { self.running.push(run) } else { self.halted.push(run) }
        }
    }

    /// Lists all that an attached agent is running, which is about to be halted.
    pub(super) fn list_halted<B>(
        &mut self,
        attachment: &Option<Attachment<B>>,
        key: u64,
        path: u32,
    ) {
        let Some(Attachment { agent, .. }) = attachment else { return };
        let (code, at) = (agent.program().code(), Position { key, old_path: path, new_path: path });
        Running::all(code, &agent.storage.state).for_each(|visit| self.list(code, visit, None, at));
        agent.storage.attachments.iter().enumerate().for_each(|(slot, attachment)| {
            self.list_halted(attachment, key, slot_path(path, slot))
        });
    }
}

fn slot_of(code: &Code, visit: Visit) -> Option<usize> {
    let is_called =
        |&leaf| visit.stage == Stage::Waiting && code.module()[visit.node].op == NodeOp::Call(leaf);
    code.interface.slots.iter().position(is_called)
}

fn at_rest<B: Dispatch<H>, H: ?Sized>(
    agent: &mut Agent<B>,
    at: Position,
    host: &mut H,
    work: impl FnOnce(&mut Machine<'_, B, H>),
) {
    let agent = Exclusive { key: at.key, path: at.old_path, ..agent.storage.view_mut() };
    Machine::at_rest(agent, host, work);
}
