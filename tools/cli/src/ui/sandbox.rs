//! Agents with no game: a scenario and the user play their host.

use std::collections::VecDeque;
use std::path::Path as FilePath;

use bt_debug::internal::{Tracer, literal};
use bt_vm::internal::{Leaf, Module, Role};
use bt_vm::{Bytecode, Duration, LinkOptions, Program, Status};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::timeline::Timeline;
use super::{Answer, values};
use crate::failure::Outcome;
use crate::files::{self, Warnings};
use crate::scenario::{
    Member, Path, Pattern, Player, Raise, Reply, Scenario, ScenarioFile, Script, Settings, Step,
};

pub struct Sandbox {
    /// With the steps that have been played, by the file or by the user.
    pub played: Scenario,
    /// Which of its agents the page shows, and the user's deeds are for.
    pub watched: usize,
    player: Player,
    /// One for each agent.
    tracers: Vec<Tracer<Script>>,
    /// One for each agent, since its program last changed.
    timelines: Vec<Timeline>,
    /// The file's steps that are yet to begin.
    script: VecDeque<Step>,
    /// How many ticks the last that did has left, and how long they are.
    current: (u64, Option<Duration>),
}

/// Something that the user does as the host.
#[derive(Deserialize)]
#[serde(tag = "what", rename_all = "snake_case")]
pub enum Deed {
    Set {
        name: String,
        text: String,
    },
    /// With a text for each field of the event. One that is empty or left out means the default.
    Raise {
        name: String,
        #[serde(default)]
        data: Vec<String>,
    },
    Answer {
        leaf: String,
        text: String,
    },
    /// An empty text ends the write.
    Write {
        leaf: String,
        parameter: String,
        text: String,
    },
    Halt,
}

impl Sandbox {
    pub fn new(
        source: &FilePath,
        bytecode: &Bytecode,
        scenario: Option<&FilePath>,
        tree: Option<String>,
    ) -> Outcome<Self> {
        let file = scenario.map(ScenarioFile::read).transpose()?.unwrap_or_default();
        let settings = Settings { tree, ..Settings::default() };
        let mut played = file.resolve(Some((source, bytecode)), settings)?;
        let player = Player::new(&played);
        Ok(Self {
            script: played.steps.drain(..).collect(),
            watched: played.members.iter().position(|it| it.is_from(source)).unwrap_or(0),
            played,
            tracers: player.tracers()?,
            timelines: timelines(&player)?,
            player,
            current: (0, None),
        })
    }

    pub fn member(&self) -> &Member {
        &self.played.members[self.watched]
    }

    /// That of the watched agent.
    pub fn timeline(&self) -> &Timeline {
        &self.timelines[self.watched]
    }

    pub fn timeline_mut(&mut self) -> &mut Timeline {
        &mut self.timelines[self.watched]
    }

    /// What the page shows of the host.
    pub fn news(&self) -> Json {
        let left = self.script.iter().fold(self.current.0, |sum, it| sum.saturating_add(it.ticks));
        json!({
            "answers": self.answers(),
            "ticksInScript": left,
            "dt": self.played.dt.as_nanos(),
            "agents": Json::from_iter(self.played.members.iter().filter_map(|it| it.name.get())),
            "following": self.watched,
        })
    }

    pub fn tick(&mut self) -> Answer {
        while self.current.0 == 0 {
            let Some(step) = self.script.pop_front() else {
                self.current = (0, None);
                break;
            };
            self.current = (step.ticks, step.dt);
            self.play(step)?;
        }
        self.current.0 = self.current.0.saturating_sub(1);
        if self.played.steps.last().is_none_or(|last| last.dt != self.current.1) {
            self.played.steps.push(Step { dt: self.current.1, ..Step::default() });
        }
        self.played.steps.last_mut().into_iter().for_each(|last| last.ticks += 1);
        let frames = self.player.trace(&mut self.tracers, self.current.1.unwrap_or(self.played.dt));
        self.player.take_happenings();
        self.timelines.iter_mut().zip(frames).for_each(|(timeline, frame)| timeline.push(frame));
        Ok(())
    }

    fn play(&mut self, step: Step) -> Answer {
        self.player.begin(&step).map_err(|failure| failure.to_string())?;
        self.played.steps.push(Step { ticks: 0, ..step });
        Ok(())
    }

    pub fn act(&mut self, deed: Deed) -> Answer {
        let (agent, program) = (self.member().name.clone(), self.member().program.clone());
        let (module, mut step) = (program.bytecode().module(), Step::default());
        let own = |name: &str| Path::new(&agent, name);
        match deed {
            Deed::Set { name, text } => {
                let is_shared = module.shared().any(|(_, variable, _)| *variable.name == *name);
                let path = Path { is_shared, ..own(&name) };
                step.sets.push((path, values::of_variable(module, &name, &text)?))
            }
            Deed::Raise { name, data } => {
                let data = values::of_event(module, &name, &data)?;
                step.raises.push(Raise { event: own(&name), data })
            }
            Deed::Answer { leaf, text } => step.answers.push((
                Pattern::bare(&leaf).of(&agent),
                reply(module, find(module, &leaf)?, &text)?,
            )),
            Deed::Write { leaf, parameter, text } => {
                let declared = find(module, &leaf)?
                    .parameters
                    .iter()
                    .find(|declared| declared.by_ref && *declared.name == *parameter);
                let ty = declared.ok_or("there is no such `ref` parameter")?.ty;
                let mut writes = self.player.actors[self.watched].writes(&leaf).to_vec();
                writes.retain(|(name, _)| *name != parameter);
                if !text.trim().is_empty() {
                    writes.push((parameter, values::parse(module, ty, &text)?));
                }
                step.writes = Some(vec![(own(&leaf), writes)]);
            }
            Deed::Halt => step.halts.push(agent),
        }
        self.play(step)
    }

    /// Moves the running agents to an edited program. Those of other sources get what is on disk,
    /// since they may import the file that was edited.
    pub fn reload(&mut self, source: &FilePath, bytecode: &Bytecode) -> Outcome {
        let programs =
            self.played.relink(|path| match files::real(path) == files::real(source) {
                true => Ok(bytecode.clone()),
                false => files::load(path, Warnings::Hide).bytecode,
            })?;
        let tracers = programs.iter().map(Tracer::new).collect::<Result<_, _>>()?;
        self.player.reload(&self.played, &programs)?;
        (self.tracers, self.timelines) = (tracers, timelines(&self.player)?);
        for (member, program) in self.played.members.iter_mut().zip(programs) {
            member.program = program;
        }
        Ok(())
    }

    /// For each leaf of the watched agent, what it answers and what it writes.
    fn answers(&self) -> Json {
        let (module, actor) = (self.member().module(), &self.player.actors[self.watched]);
        let answers = module.leaves.iter().map(|leaf| {
            let answer = match (actor.answer(&leaf.name), leaf.role) {
                (Some(Reply::Action(statuses)), _) => {
                    statuses.iter().map(Status::to_string).collect::<Vec<_>>().join(", ")
                }
                (Some(Reply::Condition(answer)), _) => answer.to_string(),
                (Some(Reply::Query(value)), _) => literal(value),
                (None, Role::Query(result)) => {
                    literal(&module.value(result.kind, result.default_value()))
                }
                (None, Role::Condition) => false.to_string(),
                (None, _) => Status::Success.to_string(),
            };
            let written = |name: &str| {
                actor.writes(&leaf.name).iter().find(|(parameter, _)| parameter == name)
            };
            let writes = leaf.parameters.iter().filter(|parameter| parameter.by_ref);
            let writes = writes.map(|parameter| {
                written(&parameter.name).map(|(_, value)| literal(value)).unwrap_or_default()
            });
            json!({ "answer": answer, "writes": writes.collect::<Vec<_>>() })
        });
        answers.collect()
    }
}

/// A timeline for each agent, which begins with the agent as it is now.
fn timelines(player: &Player) -> Outcome<Vec<Timeline>> {
    let timelines = player.actors.iter().enumerate().map(|(index, actor)| {
        let running = actor.agent.program();
        let tree = LinkOptions::new().tree(running.root().name());
        let mut timeline = Timeline::new(Program::with_options(running.bytecode(), (), tree)?);
        timeline.push(player.at_rest(index));
        Ok(timeline)
    });
    timelines.collect()
}

fn find<'m>(module: &'m Module, name: &str) -> Answer<&'m Leaf> {
    module
        .leaves
        .iter()
        .find(|leaf| *leaf.name == *name)
        .ok_or_else(|| format!("there is no leaf `{name}`"))
}

fn reply(module: &Module, leaf: &Leaf, text: &str) -> Answer<Reply> {
    let status = |word: &str| {
        let found = [Status::Success, Status::Failure, Status::Running]
            .into_iter()
            .find(|status| status.to_string() == word.trim());
        found.ok_or_else(|| format!("`{word}` is not a status"))
    };
    match leaf.role {
        Role::Action => text.split(',').map(status).collect::<Answer<_>>().map(Reply::Action),
        Role::Condition => text
            .parse()
            .map(Reply::Condition)
            .map_err(|_| "a condition answers `true` or `false`".into()),
        Role::Query(result) => values::parse(module, result, text).map(Reply::Query),
        Role::Slot => Err("a slot answers what its agent does".into()),
    }
}
