//! A second implementation of the language: a plain recursive walk, written from the reference.
//! It shares no code with the compiler or the machine.

mod composites;
mod evaluate;
mod expansion;

use std::collections::HashMap;

use bt_vm::Status::{self, Failure, Running, Success};

use self::evaluate::Memory;
use self::expansion::Expansion;
use crate::model::{self, Expr, Kind, Model, Step, Val};
use crate::world::{Deed, Frame, Seen, World};

/// A node with its state. `Block` declares its locals and runs its one child.
#[derive(Clone)]
struct Live {
    kind: Kind,
    locals: Vec<(String, Expr)>,
    children: Vec<Live>,
    run: Run,
    is_running: bool,
    cool_at: i64,
    entries: i32,
    took_event_on: Option<u64>,
}

/// What each entry starts afresh.
#[derive(Clone, Default)]
struct Run {
    current: Option<usize>,
    deadline: i64,
    length: i64,
    rounds: Option<i32>,
    entered_body_on: u64,
    results: HashMap<usize, Status>,
    keys: Vec<Option<f32>>,
    excluded: Vec<bool>,
    notes: HashMap<usize, Vec<bool>>,
    claimed: Vec<i32>,
    action: (i32, i32),
}

pub struct Walker {
    root: Live,
    agent: Agent,
}

struct Agent {
    memory: Memory,
    tick: u64,
    raised: [bool; 2],
    starts: u64,
    /// With its owner's clock when it last caught up.
    guest: Option<(Box<Walker>, i64)>,
}

impl Walker {
    pub fn new(model: &Model, seed: u64) -> Self {
        let root = Live::new(Expansion::of(model));
        Self {
            root,
            agent: Agent {
                memory: Memory::new(seed),
                tick: 0,
                raised: [false; 2],
                starts: 0,
                guest: None,
            },
        }
    }

    pub fn play(&mut self, frame: &Frame, guest: &Model, world: &mut World) -> Seen {
        for deed in &frame.deeds {
            match *deed {
                Deed::Set(name, value) => self.agent.memory.set(name, value),
                Deed::Raise(event) => self.agent.raised[event] = true,
                Deed::Halt => self.root.halt(&mut self.agent, world),
                Deed::Attach(fills) => {
                    self.agent.halt_guest(world);
                    self.agent.guest =
                        fills.then(|| (Box::new(Self::new(guest, 7)), self.agent.memory.clock));
                }
            }
        }
        let status = self.tick(frame.dt, world);
        let variables: Vec<Val> =
            model::blackboard().iter().map(|(name, _)| self.agent.memory.get(name)).collect();
        Seen { status, calls: world.take(), variables: format!("{variables:?}") }
    }

    fn tick(&mut self, dt: i64, world: &mut World) -> Status {
        self.agent.memory.clock += dt;
        self.agent.tick += 1;
        let status = self.root.tick(&mut self.agent, world);
        self.agent.raised = [false; 2];
        status
    }
}

impl Agent {
    fn with_guest<T>(&mut self, work: impl FnOnce(&mut Walker) -> T) -> Option<T> {
        let (guest, synced) = self.guest.as_mut()?;
        guest.agent.memory.clock +=
            self.memory.clock - std::mem::replace(synced, self.memory.clock);
        let result = work(guest);
        self.starts += std::mem::take(&mut guest.agent.starts);
        Some(result)
    }

    fn halt_guest(&mut self, world: &mut World) {
        self.with_guest(|guest| guest.root.halt(&mut guest.agent, world));
    }

    /// Calls a leaf. `action` holds its id and its scratch variable.
    fn call(
        &mut self,
        step: &Step,
        values: &[i32],
        is_start: bool,
        action: &mut (i32, i32),
        world: &mut World,
    ) -> Status {
        let Step::Call { name, by_ref, .. } = step else { unreachable!() };
        let variable = by_ref.as_deref().unwrap_or("i0");
        let mut target =
            if let Val::Int(value) = self.memory.get(variable) { Some(value) } else { None };
        if is_start && ["act", "take", "change"].contains(&&**name) {
            (self.starts, *action) = (self.starts + 1, (values[0], 1));
        }
        let status = match &**name {
            "act" => world.act(is_start, values[0], 0),
            "take" => world.act(is_start, values[0], values[1]),
            "change" => world.change(is_start, values[0], target.as_mut().unwrap(), &mut action.1),
            "probe" => world.probe(values[0], values[1]).into(),
            "look" => world.look(values[0], &mut target).into(),
            _ => {
                let ticked = self.with_guest(|guest| {
                    guest.agent.memory.set("i0", Val::Int(values[0]));
                    guest.agent.memory.set("i1", Val::Int(target.unwrap()));
                    let status = guest.tick(0, world);
                    target = guest.agent.memory.get("i1").int();
                    status
                });
                ticked.unwrap_or(Failure)
            }
        };
        self.memory.set(variable, target.map_or(Val::None, Val::Int));
        status
    }

    fn halt_call(&mut self, step: &Step, (id, calls): (i32, i32), world: &mut World) {
        match step {
            Step::Call { name, .. } if name == "job" => self.halt_guest(world),
            _ => _ = world.note(format!("halt {id} ({calls})")),
        }
    }

    /// The step of a `service` or `finally`.
    fn step(&mut self, step: &Step, values: Option<Vec<i32>>, world: &mut World) {
        let mut action = (0, 0);
        match (step, values) {
            (Step::Assign(name, value), _) => _ = self.memory.assign(name, value, world),
            (_, Some(values)) if self.call(step, &values, true, &mut action, world) == Running => {
                self.halt_call(step, action, world)
            }
            _ => {}
        }
    }
}

impl Live {
    fn new(model::Node { kind, locals, children }: model::Node) -> Self {
        let children = children.into_iter().map(Self::new).collect();
        Self {
            kind,
            locals,
            children,
            run: Run::default(),
            is_running: false,
            cool_at: 0,
            entries: 0,
            took_event_on: None,
        }
    }

    fn tick(&mut self, agent: &mut Agent, world: &mut World) -> Status {
        let is_entry = !self.is_running;
        if is_entry {
            self.run = Run::default();
        }
        let status = self.visit(is_entry, agent, world).unwrap_or(Failure);
        self.is_running = status == Running;
        assert!(self.is_running || self.children.iter().all(|child| !child.is_running));
        status
    }

    fn halt(&mut self, agent: &mut Agent, world: &mut World) {
        if !std::mem::take(&mut self.is_running) {
            return;
        }
        let had_body = self.children.iter().any(|child| child.is_running);
        self.halt_children(None, agent, world);
        match self.kind.clone() {
            Kind::Do(step) => agent.halt_call(&step, self.run.action, world),
            Kind::Finally(step) => agent.step(&step, Some(self.run.claimed.clone()), world),
            Kind::Cooldown { from: "end", .. } if had_body => {
                self.set_cool_at(agent.memory.clock + self.run.length, agent)
            }
            _ => {}
        }
    }

    fn halt_children(&mut self, but: Option<usize>, agent: &mut Agent, world: &mut World) {
        for (_, child) in
            self.children.iter_mut().enumerate().filter(|(index, _)| Some(*index) != but)
        {
            child.halt(agent, world);
        }
    }

    /// `None` is the failure of a node that needs a plain value and gets `none`.
    fn visit(&mut self, is_entry: bool, agent: &mut Agent, world: &mut World) -> Option<Status> {
        let (kind, clock) = (self.kind.clone(), agent.memory.clock);
        if is_entry
            && let Kind::Wait(length)
            | Kind::Timeout(length)
            | Kind::Service(length, _)
            | Kind::Cooldown { length, .. } = &kind
        {
            let Val::Nanos(length) = agent.memory.evaluate(length, world) else { return None };
            (self.run.length, self.run.deadline) = (length.max(0), clock + length.max(0));
        }
        let holds = |condition: &Expr, agent: &mut Agent, world: &World| {
            agent.memory.evaluate(condition, world) == Val::Bool(true)
        };

        Some(match &kind {
            Kind::Do(Step::Assign(name, value)) => agent.memory.assign(name, value, world).into(),
            Kind::Do(step) => match agent.memory.arguments(step, world) {
                Some(values) => agent.call(step, &values, is_entry, &mut self.run.action, world),
                None if is_entry => Failure,
                None => {
                    self.halt(agent, world);
                    Failure
                }
            },
            Kind::Check(condition) => holds(condition, agent, world).into(),
            Kind::Wait(_) => {
                if clock >= self.run.deadline {
                    Success
                } else {
                    Running
                }
            }
            Kind::WaitUntil(condition) => {
                if holds(condition, agent, world) {
                    Success
                } else {
                    Running
                }
            }
            Kind::WaitFor(event) => {
                if !is_entry && agent.raised[*event] {
                    Success
                } else {
                    Running
                }
            }
            Kind::Always(status) => {
                [Success, Failure, Running].into_iter().find(|each| each.to_string() == *status)?
            }
            Kind::Log(value) => {
                let value = agent.memory.evaluate(value, world).int();
                world.note(format!(
                    "log {}",
                    value.map_or("none".into(), |value| value.to_string())
                ));
                Success
            }

            Kind::Composite("sequence") => self.sequence(agent, world),
            Kind::Composite("selector") => self.selector(agent, world),
            Kind::Composite("reactive sequence") => self.reactive(Success, agent, world),
            Kind::Composite("reactive selector") => self.reactive(Failure, agent, world),
            Kind::Composite("reactive parallel") => self.reactive_parallel(agent, world),
            Kind::Composite("race") => self.parallel(1, 0, agent, world),
            Kind::Composite("parallel") => self.parallel(self.children.len(), 0, agent, world),
            Kind::Composite("parallel selector") => {
                self.parallel(1, self.children.len() - 1, agent, world)
            }
            Kind::Parallel(needed) => self.parallel(
                *needed.min(&self.children.len()),
                self.children.len().saturating_sub(*needed),
                agent,
                world,
            ),
            Kind::Composite(name) => self.ordered(name, is_entry, agent, world),
            Kind::Utility(hysteresis) => self.utility(*hysteresis, agent, world),
            Kind::If(condition) => {
                let branch = *self
                    .run
                    .current
                    .get_or_insert_with(|| usize::from(!holds(condition, agent, world)));
                self.children.get_mut(branch).map_or(Success, |branch| branch.tick(agent, world))
            }

            Kind::Block
                if is_entry
                    && !self
                        .locals
                        .iter()
                        .all(|(name, value)| agent.memory.assign(name, value, world)) =>
            {
                Failure
            }
            Kind::When(condition, abort)
                if (is_entry || matches!(*abort, "self" | "both"))
                    && !holds(condition, agent, world) =>
            {
                self.halt_children(None, agent, world);
                Failure
            }
            Kind::Timeout(_) if !is_entry && clock >= self.run.deadline => {
                self.halt_children(None, agent, world);
                Failure
            }
            Kind::On(_) if self.gate_passes(agent, world) => {
                self.took_event_on = Some(agent.tick);
                self.halt_children(None, agent, world);
                self.body(agent, world)
            }
            Kind::On(_) if is_entry => Failure,
            Kind::Block
            | Kind::When(..)
            | Kind::Timeout(_)
            | Kind::On(_)
            | Kind::Weight(_)
            | Kind::Score(_) => self.body(agent, world),
            Kind::Map(name) => match (*name, self.body(agent, world)) {
                (_, Running) => Running,
                ("invert", status) => (status == Failure).into(),
                (name, _) => (name == "force_success").into(),
            },
            Kind::Loop(name, count) => {
                if let (true, Some(count)) = (is_entry, count) {
                    self.run.rounds = Some(agent.memory.evaluate(count, world).int()?);
                }
                self.rounds((*name == "repeat").into(), agent, world)
            }
            Kind::Cooldown { from, waits, .. } => self.cooldown(from, *waits, agent, world),
            Kind::Limit(_) if is_entry && !self.gate_passes(agent, world) => Failure,
            Kind::Limit(_) => {
                let starts = agent.starts;
                let status = self.body(agent, world);
                self.entries +=
                    i32::from(is_entry && !(status == Failure && agent.starts == starts));
                status
            }
            Kind::Service(_, step) => {
                if is_entry || clock >= self.run.deadline {
                    let values = agent.memory.arguments(step, world);
                    agent.step(step, values, world);
                    self.run.deadline = clock + self.run.length;
                }
                self.body(agent, world)
            }
            Kind::Finally(step) => {
                if let (true, Step::Call { values, .. }) = (is_entry, step) {
                    self.run.claimed = values
                        .iter()
                        .map(|value| agent.memory.evaluate(value, world).int())
                        .collect::<Option<_>>()?;
                }
                let status = self.body(agent, world);
                if status != Running {
                    agent.step(step, Some(self.run.claimed.clone()), world);
                }
                status
            }
        })
    }

    fn body(&mut self, agent: &mut Agent, world: &mut World) -> Status {
        self.children[0].tick(agent, world)
    }

    /// `repeat` goes on after a success, and `retry` after a failure.
    fn rounds(&mut self, goes_on: Status, agent: &mut Agent, world: &mut World) -> Status {
        while self.run.rounds.is_none_or(|left| left > 0) {
            if !self.children[0].is_running
                && std::mem::replace(&mut self.run.entered_body_on, agent.tick) == agent.tick
            {
                return Running;
            }
            match self.body(agent, world) {
                status if status == goes_on => {
                    self.run.rounds = self.run.rounds.map(|left| left - 1)
                }
                status => return status,
            }
        }
        goes_on
    }

    fn cooldown(
        &mut self,
        from: &str,
        waits: bool,
        agent: &mut Agent,
        world: &mut World,
    ) -> Status {
        let (enters_body, starts, was_cool_at) =
            (!self.children[0].is_running, agent.starts, self.cool_at(agent));
        let cool_at = agent.memory.clock + self.run.length;
        if enters_body && !self.gate_passes(agent, world) {
            return if waits { Running } else { Failure };
        }
        if enters_body && from == "start" {
            self.set_cool_at(cool_at, agent);
        }
        let status = self.body(agent, world);
        let did_nothing = enters_body && status == Failure && agent.starts == starts;
        match (from, status) {
            ("start", _) if did_nothing => self.set_cool_at(was_cool_at, agent),
            ("end", Success | Failure) | ("success", Success) if !did_nothing => {
                self.set_cool_at(cool_at, agent)
            }
            _ => {}
        }
        status
    }

    fn cool_at(&self, agent: &Agent) -> i64 {
        match &self.kind {
            Kind::Cooldown { timer: Some(timer), .. }
                if let Val::Nanos(time) = agent.memory.get(timer) =>
            {
                time
            }
            _ => self.cool_at,
        }
    }

    fn set_cool_at(&mut self, time: i64, agent: &mut Agent) {
        match &self.kind {
            Kind::Cooldown { timer: Some(timer), .. } => agent.memory.set(timer, Val::Nanos(time)),
            _ => self.cool_at = time,
        }
    }
}
