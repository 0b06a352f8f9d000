//! Ticks an agent, and makes a frame of what happens to it and to the agents in its slots.

use std::collections::{BTreeMap, BTreeSet};

use bt_vm::internal::{EventId, Glimpse, Interest, LeafId, NodeId, Probe, Role, Sign, State};
use bt_vm::{
    Agent, AgentRef, Binding, Dispatch, Duration, Error, Group, Program, Status, Storage,
    StorageMut, Value,
};

use crate::frame::{Frame, Guest};
use crate::notes::Notes;
use crate::tree::{Tree, Trees};
use crate::{between, deliveries};

/// Traces one agent, for as long as it has one program.
#[derive(Debug)]
pub struct Tracer<B> {
    probe: Probe<B>,
    tree: Tree,
    guests: Trees,
    /// The agent when it was last seen, as a frame in which nothing happens.
    last: Option<Frame>,
}

/// The notes on an agent and on each below it, by the paths that a probe gives them.
type Notebook = BTreeMap<u32, Notes>;

impl<B: Binding> Tracer<B> {
    /// Links a second copy of the program's code.
    pub fn new(program: &Program<B>) -> Result<Self, Error> {
        let mut probe = Probe::new(Interest::Reasons);
        probe.prepare(program)?;
        Ok(Self { probe, tree: Tree::of(program), guests: Trees::default(), last: None })
    }
}

impl<B> Tracer<B> {
    /// Whether it is for this program.
    pub fn is_of(&self, program: &Program<B>) -> bool {
        self.tree.is(program.bytecode(), NodeId::new(program.root().index()))
    }

    /// The agent's tree.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// The trees that have been seen in slots, as frames number them. The list only grows.
    pub fn guests(&self) -> &[Tree] {
        &self.guests
    }

    /// The agent as it is between ticks: a frame with no status and no events. The next frame
    /// tells what has changed since.
    pub fn look(&mut self, tick: u64, agent: AgentRef<'_, B>, group: Option<&Group>) -> Frame {
        self.last.insert(at_rest(tick, agent, group, &mut self.guests)).clone()
    }

    /// Ticks the agent. The frame gets the number `tick`, and `listen` hears all that the probe tells.
    pub fn tick<H: ?Sized>(
        &mut self,
        tick: u64,
        agent: &mut Agent<B, impl StorageMut<B>>,
        host: &mut H,
        dt: Duration,
        mut listen: impl FnMut(Glimpse<'_>),
    ) -> (Status, Frame)
    where
        B: Dispatch<H>,
    {
        let (mut notebook, group) = (Notebook::new(), group_of(agent, host).map(|group| &*group));
        let now = at_rest(tick, agent.as_ref(), group, &mut self.guests);
        open(&mut notebook, 0, agent.as_ref(), group, self.last.as_ref(), &now);

        let status = self.probe.tick(agent, host, dt, |glimpse| {
            let Glimpse { sign, state, mut path } = glimpse;
            // A listener may be timing the host's calls, which must not include the note-taking.
            let precedes_call = matches!(sign, Sign::Calls(_));
            if !precedes_call {
                listen(glimpse);
            }
            notebook.entry(path).and_modify(|notes| notes.take_in(sign, state));
            while let (Sign::Logs(log), 1..) = (sign, path) {
                path >>= 8;
                notebook.entry(path).and_modify(|owner| owner.frame.logs.push(log.to_string()));
            }
            if precedes_call {
                listen(glimpse);
            }
        });

        let group = group_of(agent, host).map(|group| &*group);
        let rest = self.look(tick, agent.as_ref(), group);
        let frame = close(&mut notebook, 0, agent.as_ref(), group, &now, rest);
        (status, Frame { status: status.to_string(), ..frame })
    }
}

/// Begins the notes on an agent and on those below it. `now` is the agent as a frame, and `last` is
/// the same after its last tick.
fn open<B>(
    notebook: &mut Notebook,
    path: u32,
    agent: AgentRef<'_, B>,
    group: Option<&Group>,
    last: Option<&Frame>,
    now: &Frame,
) {
    let state = State::of(&agent).in_group(group);
    let mut frame = between::opening(state.module(), last.unwrap_or(now), now);
    let events = 0..state.module().events.len() as u32;
    frame.raised = events.filter(|&event| state.is_raised(EventId(event))).collect();
    frame.deliveries = deliveries::before_tick(state, state.tree().1);

    let (last, mut empty_slots) = (last.filter(|_| !frame.is_after_jump), Vec::new());
    for Slot { leaf, name, step, guest } in slots(&agent) {
        let (mut before, after) = (last.and_then(|last| last.guest(name)), now.guest(name));
        // Between its owner's ticks a guest's clock moves only with its owner's.
        let elapsed = now.clock.saturating_sub(last.map_or(0, |last| last.clock));
        let is_same = before.zip(after).is_some_and(|(before, after)| {
            before.tree == after.tree
                && before.frame.clock.saturating_add(elapsed) == after.frame.clock
        });
        let gone = before.take_if(|_| !is_same);
        frame.guests.extend(gone.and_then(|gone| between::departure(now.tick, gone)));
        match guest.zip(after) {
            Some((guest, after)) => {
                let before = before.map(|before| &before.frame);
                open(notebook, path << 8 | step, guest, group, before, &after.frame);
            }
            None => empty_slots.push(leaf),
        }
    }
    notebook.insert(path, Notes::new(frame, state, empty_slots));
}

/// Makes the frame of an agent from its notes. `before` and `after` are the agent around the tick.
fn close<B>(
    notebook: &mut Notebook,
    path: u32,
    agent: AgentRef<'_, B>,
    group: Option<&Group>,
    before: &Frame,
    mut after: Frame,
) -> Frame {
    let guests = std::mem::take(&mut after.guests);
    let notes = notebook.remove(&path).expect("no slot is filled or emptied during a tick");
    let mut frame = notes.finish(State::of(&agent).in_group(group), after);
    // A guest that is too large to be traced is ticked unseen.
    frame.is_after_jump |= frame.events.is_empty() && frame.stack != before.stack;

    let filled = slots(&agent).filter_map(|slot| Some((slot.step, slot.guest?)));
    for (((step, agent), guest), before) in filled.zip(guests).zip(&before.guests) {
        let own = close(notebook, path << 8 | step, agent, group, &before.frame, guest.frame);
        frame.guests.push(Guest { frame: own, ..guest });
    }
    frame
}

fn at_rest<B>(
    tick: u64,
    agent: AgentRef<'_, B>,
    group: Option<&Group>,
    trees: &mut Trees,
) -> Frame {
    let state = State::of(&agent).in_group(group);
    let shared = state.module().shared().filter(|_| group.is_some());
    let stack: Vec<u32> = agent.stack().iter().map(|node| node.index() as u32).collect();
    let timed: BTreeSet<NodeId> =
        stack.iter().copied().map(NodeId).chain(state.cooldowns()).collect();
    let timers =
        timed.into_iter().filter_map(|node| Some((node.0, state.time_left(node)?.to_string())));
    let data =
        stack.iter().filter_map(|&node| Some((node, deliveries::taken_data(state, NodeId(node))?)));
    let data = data.collect();
    let guests = slots(&agent).filter_map(|Slot { name, guest, .. }| {
        let guest = guest?;
        let (bytecode, root) = State::of(&guest).tree();
        let tree = trees.number(bytecode, root);
        let frame = at_rest(tick, guest, group, trees);
        Some(Guest { slot: name.into(), tree, has_left: false, frame })
    });
    Frame {
        tick,
        clock: agent.clock().as_nanos(),
        stack,
        variables: agent.variables().map(|(_, value)| literal(&value)).collect(),
        shared: shared.map(|(id, ..)| literal(&state.variable(id))).collect(),
        timers: timers.collect(),
        data,
        guests: guests.collect(),
        ..Frame::default()
    }
}

struct Slot<'a, B> {
    leaf: LeafId,
    name: &'a str,
    /// What it adds to the path of a [`Glimpse`].
    step: u32,
    guest: Option<AgentRef<'a, B>>,
}

fn slots<'a, B: 'a>(agent: &'a Agent<B, impl Storage<B>>) -> impl Iterator<Item = Slot<'a, B>> {
    let leaves = agent.program().bytecode().module().leaves.iter().enumerate();
    leaves.filter(|(_, leaf)| leaf.role == Role::Slot).zip(1..).map(|((index, leaf), step)| Slot {
        leaf: LeafId::new(index),
        name: &leaf.name,
        step,
        guest: agent.attached(&leaf.name).ok().flatten(),
    })
}

/// The group that an agent is in. The host is asked only if the agent's tree, or one in its slots,
/// uses a shared variable, since it need have no group for any other.
pub(crate) fn group_of<'h, B: Dispatch<H>, H: ?Sized>(
    agent: &Agent<B, impl Storage<B>>,
    host: &'h mut H,
) -> Option<&'h mut Group> {
    fn uses_group<B>(agent: AgentRef<'_, B>) -> bool {
        State::of(&agent).uses_group()
            || slots(&agent).filter_map(|slot| slot.guest).any(uses_group)
    }
    uses_group(agent.as_ref()).then(|| agent.program().binding().group(host, agent.key()))?
}

/// A value as it is shown: a string in quotes, and an enum value by its bare name.
pub fn literal(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{text:?}"),
        other => other.to_string(),
    }
}
