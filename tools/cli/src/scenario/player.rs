//! Plays the steps of a scenario to its agents, which are one group.

use bt_debug::internal::{Frame, Profiler, Tracer, Tree};
use bt_vm::{Agent, AgentMut, AgentRef, Duration, Group, Program, Reload, Report, Status, Value};

use super::coverage::Entered;
use super::host::{Scene, Stage};
use super::values::is_same;
use super::{
    AgentName, Attachment, Call, Happening, Path, Relinked, Reply, Scenario, Script, Step,
};
use crate::failure::{Failure, Outcome};

pub struct Player {
    /// In the order in which they are ticked. There is at least one.
    pub actors: Vec<Actor>,
    pub group: Group,
    pub ticks: u64,
    /// While there is one, it counts what the ticks cost.
    pub profiler: Option<Profiler>,
    happenings: Vec<(AgentName, Happening)>,
    /// The versions that a reload has put in place of the programs that steps attach.
    reloaded: Vec<Attachment>,
}

/// An agent, with what its host has been told.
pub struct Actor {
    pub name: AgentName,
    pub agent: Agent<Script>,
    /// What its last tick answered.
    pub status: Option<Status>,
    pub(super) stage: Stage,
}

impl Actor {
    /// What a leaf has been told to answer where no pattern with arguments says otherwise.
    pub fn answer(&self, leaf: &str) -> Option<&Reply> {
        self.stage.answers.general(leaf)
    }

    /// What a leaf has been told to store in its `ref` parameters.
    pub fn writes(&self, leaf: &str) -> &[(String, Value)] {
        self.stage.writes.get(leaf).map_or(&[], Vec::as_slice)
    }

    /// It knows only if its programs are observed.
    pub fn entered(&self) -> &Entered {
        &self.stage.entered
    }
}

impl Player {
    pub fn new(scenario: &Scenario) -> Self {
        let actors = scenario.members.iter().map(|member| Actor {
            name: member.name.clone(),
            agent: Agent::new(&member.program, member.seed),
            status: None,
            stage: Stage::new(member.name.clone()),
        });
        let group = scenario.group.clone();
        let (happenings, reloaded) = Default::default();
        Self { actors: actors.collect(), group, ticks: 0, profiler: None, happenings, reloaded }
    }

    /// Does all that a step does before its ticks.
    pub fn begin(&mut self, step: &Step) -> Outcome {
        for (pattern, reply) in &step.answers {
            self.stage(pattern.agent()).answers.give(pattern, reply);
        }
        if step.writes.as_ref().is_some_and(Vec::is_empty) {
            self.actors.iter_mut().for_each(|actor| actor.stage.writes.clear());
        }
        for (leaf, writes) in step.writes.iter().flatten() {
            self.stage(&leaf.agent).writes.insert(leaf.name.clone(), writes.clone());
        }
        for agent in &step.halts {
            self.note(format!("halts {}", agent.get().unwrap_or("the agent")));
            self.act(self.index(agent), |agent, scene| agent.halt(scene));
        }
        for (path, attachment) in &step.slots {
            self.note(match attachment {
                Some(attachment) => format!("attaches {} to {path}", attachment.source),
                None => format!("detaches {path}"),
            });
            self.fill(path, attachment.as_ref()).map_err(Failure::Message)?;
        }
        for (path, value) in &step.sets {
            self.note(format!("sets {path} = {value}"));
            if path.is_shared {
                self.group.set(self.group.var(&path.name)?, value.clone())?;
                continue;
            }
            self.change(path, |mut agent, _| {
                agent.set(agent.program().var(&path.name)?, value.clone())
            })
            .map_err(Failure::Message)?;
        }
        for raise in &step.raises {
            self.note(format!("raises {raise}"));
            self.change(&raise.event, |agent, _| raise.deliver(agent)).map_err(Failure::Message)?;
        }
        Ok(())
    }

    /// Advances the group's clock, and ticks each agent.
    pub fn tick(&mut self, dt: Duration) {
        self.start_tick(dt);
        (0..self.actors.len()).for_each(|index| self.tick_one(index, dt));
    }

    /// The first part of [`tick`](Self::tick), for a caller that then ticks or traces each agent.
    pub fn start_tick(&mut self, dt: Duration) {
        self.ticks += 1;
        self.group.advance(dt);
    }

    pub fn tick_one(&mut self, index: usize, dt: Duration) {
        let status = self.take_turn(index, |agent, scene, profiler| match profiler {
            Some(profiler) => profiler.tick(agent, scene, dt),
            None => agent.tick(scene, dt),
        });
        self.actors[index].status = Some(status);
    }

    /// Ticks one agent, and says all that happened to it.
    pub fn trace_one(&mut self, index: usize, tracer: &mut Tracer<Script>, dt: Duration) -> Frame {
        let tick = self.ticks;
        let (status, mut frame) = self.take_turn(index, |agent, scene, profiler| match profiler {
            Some(profiler) => profiler.trace(tracer, tick, agent, scene, dt),
            None => tracer.tick(tick, agent, scene, dt, |_| {}),
        });
        self.actors[index].status = Some(status);
        // A tracer leaves the group alone if the tree does not use it, but here there always is one.
        if frame.shared.len() < tracer.tree().module().shared().count() {
            frame.shared = self.look(index, tracer).shared;
        }
        frame
    }

    fn take_turn<T>(
        &mut self,
        index: usize,
        tick: impl FnOnce(&mut Agent<Script>, &mut Scene<'_>, Option<&mut Profiler>) -> T,
    ) -> T {
        let mut profiler = self.profiler.take();
        if let Some(profiler) = &mut profiler {
            profiler.count_turns(self.actors[index].agent.program(), index, 1);
        }
        let result = self.act(index, |agent, scene| tick(agent, scene, profiler.as_mut()));
        self.profiler = profiler;
        result
    }

    /// Does [`tick`](Self::tick) with a tracer for each agent, and gives a frame for each.
    pub fn trace(&mut self, tracers: &mut [Tracer<Script>], dt: Duration) -> Vec<Frame> {
        self.start_tick(dt);
        let tracers = tracers.iter_mut().enumerate();
        tracers.map(|(index, tracer)| self.trace_one(index, tracer, dt)).collect()
    }

    pub fn tracers(&self) -> Outcome<Vec<Tracer<Script>>> {
        self.actors.iter().map(|actor| Ok(Tracer::new(actor.agent.program())?)).collect()
    }

    /// An agent as it is now, between ticks.
    pub fn look(&self, index: usize, tracer: &mut Tracer<Script>) -> Frame {
        tracer.look(self.ticks, self.actors[index].agent.as_ref(), Some(&self.group))
    }

    /// The tree of the agent that a path leads into, if its slots are filled.
    pub fn tree_at(&self, path: &Path) -> Option<Tree> {
        self.view(path, |agent| Tree::of(agent.program())).ok()
    }

    /// Has the group take in the shared variables of the programs that the scenario attaches.
    pub fn admit(&mut self, scenario: &Scenario) -> Outcome {
        let own = self.actors.iter().map(|actor| actor.agent.program());
        let attached = scenario.attached.iter().map(|it| latest(&self.reloaded, it));
        self.group.reload(own.chain(attached).map(Program::bytecode))?;
        Ok(())
    }

    /// Moves the agents to edited programs, those in slots too, and then the group. It gives the
    /// reports of each agent, and the group's. If it fails, nothing has changed.
    pub fn reload(
        &mut self,
        scenario: &Scenario,
        Relinked { members, attached }: &Relinked,
    ) -> Outcome<(Vec<Vec<Report>>, Report)> {
        let all =
            || members.iter().map(Program::bytecode).chain(attached.iter().map(|it| it.bytecode()));
        Group::new(all())?;
        let mut of_guests = Vec::new();
        for (first, new) in scenario.attached.iter().zip(attached) {
            let old = latest(&self.reloaded, first);
            if old.bytecode().module() != new.bytecode().module() {
                of_guests.push(Reload::new(old, &new.program));
                self.reloaded.retain(|other| !other.is_like(new));
                self.reloaded.push(new.clone());
            }
        }
        let reports = members.iter().enumerate().map(|(index, program)| {
            let own = Reload::new(self.actors[index].agent.program(), program);
            [&own].into_iter().chain(&of_guests).map(|it| self.reload_one(index, it)).collect()
        });
        Ok((reports.collect(), self.group.reload(all())?))
    }

    fn reload_one(&mut self, index: usize, reload: &Reload<Script>) -> Report {
        self.act(index, |agent, scene| {
            let (report, runs) = (agent.reload(reload, scene), &mut scene.stage.runs);
            let kept = report.running.iter();
            let kept = kept.filter_map(|run| Some((run.id, runs.remove(&run.previous_id)?)));
            let kept = Vec::from_iter(kept);
            runs.extend(kept);
            report
        })
    }

    /// What has happened since this was last called, each with the agent that it happened to.
    pub fn take_happenings(&mut self) -> Vec<(AgentName, Happening)> {
        std::mem::take(&mut self.happenings)
    }

    pub(super) fn actor(&self, name: &AgentName) -> &Actor {
        &self.actors[self.index(name)]
    }

    /// The actions that are running, with the arguments that they last had.
    pub(super) fn running(&self) -> impl Iterator<Item = &Call> + Clone {
        self.actors.iter().flat_map(|actor| actor.stage.runs.values().map(|run| &run.call))
    }

    pub(super) fn value(&self, path: &Path) -> Option<Value> {
        if path.is_shared {
            return self.group.get(self.group.var(&path.name).ok()?).ok();
        }
        self.view(path, |agent| agent.get(agent.program().var(&path.name).ok()?).ok()).ok()?
    }

    fn index(&self, name: &AgentName) -> usize {
        let index = self.actors.iter().position(|actor| actor.name == *name);
        index.expect("a step names only the agents of its scenario")
    }

    fn stage(&mut self, name: &AgentName) -> &mut Stage {
        let index = self.index(name);
        &mut self.actors[index].stage
    }

    fn note(&mut self, deed: String) {
        self.happenings.push((AgentName::default(), Happening::Host(deed)));
    }

    /// Lets one agent run, and notes what happens to it and what it changes in the group.
    fn act<T>(
        &mut self,
        index: usize,
        work: impl FnOnce(&mut Agent<Script>, &mut Scene<'_>) -> T,
    ) -> T {
        let before: Vec<Value> = self.group.variables().map(|(_, value)| value).collect();
        let Actor { name, agent, stage, .. } = &mut self.actors[index];
        let result = work(agent, &mut Scene { stage, group: &mut self.group });
        let changes = self.group.variables().zip(before);
        let changes = changes.filter(|((_, now), before)| !is_same(before, now));
        let changes = changes.map(|((name, value), _)| Happening::Shared(name.into(), value));
        let all = stage.take_happenings().into_iter().chain(changes);
        self.happenings.extend(all.map(|happening| (name.clone(), happening)));
        result
    }

    pub(super) fn fill(
        &mut self,
        slot: &Path,
        attachment: Option<&Attachment>,
    ) -> Result<(), String> {
        let guest = attachment.map(|it| Agent::new(latest(&self.reloaded, it), it.seed));
        self.change(slot, |mut agent, scene| match guest {
            Some(guest) => agent.attach(&slot.name, guest, scene).map(drop),
            None => agent.detach(&slot.name, scene).map(drop),
        })
    }

    /// Looks at the agent, or the attached one, that a path leads into.
    pub(super) fn view<T>(
        &self,
        path: &Path,
        look: impl FnOnce(AgentRef<'_, Script>) -> T,
    ) -> Result<T, String> {
        fn descend<T>(
            agent: AgentRef<'_, Script>,
            slots: &[String],
            look: impl FnOnce(AgentRef<'_, Script>) -> T,
        ) -> Result<T, String> {
            let [slot, rest @ ..] = slots else { return Ok(look(agent)) };
            descend(filled(slot, agent.attached(slot))?, rest, look)
        }
        descend(self.actor(&path.agent).agent.as_ref(), &path.slots, look)
    }

    fn change(&mut self, path: &Path, work: impl Work) -> Result<(), String> {
        fn descend(
            mut agent: AgentMut<'_, Script>,
            slots: &[String],
            scene: &mut Scene<'_>,
            work: impl Work,
        ) -> Result<(), String> {
            let [slot, rest @ ..] = slots else {
                return work(agent, scene).map_err(|error| error.to_string());
            };
            descend(filled(slot, agent.attached_mut(slot))?, rest, scene, work)
        }
        let index = self.index(&path.agent);
        self.act(index, |agent, scene| descend(agent.as_mut(), &path.slots, scene, work))
    }
}

/// The version of its program that an attachment gives an agent now.
fn latest<'a>(reloaded: &'a [Attachment], attachment: &'a Attachment) -> &'a Program<Script> {
    &reloaded.iter().find(|it| it.is_like(attachment)).unwrap_or(attachment).program
}

trait Work: FnOnce(AgentMut<'_, Script>, &mut Scene<'_>) -> Result<(), bt_vm::Error> {}

impl<F: FnOnce(AgentMut<'_, Script>, &mut Scene<'_>) -> Result<(), bt_vm::Error>> Work for F {}

fn filled<A>(slot: &str, attached: Result<Option<A>, bt_vm::Error>) -> Result<A, String> {
    attached
        .map_err(|error| error.to_string())?
        .ok_or_else(|| format!("nothing is attached to `{slot}` at this step"))
}
