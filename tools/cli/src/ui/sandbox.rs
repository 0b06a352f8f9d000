//! Agents with no game: a scenario and the user play their host.

use std::collections::VecDeque;
use std::path::{Path as FilePath, PathBuf};

use bt_debug::internal::{Profiler, Tracer, literal};
use bt_vm::internal::{Leaf, Module, Role};
use bt_vm::{Bytecode, Duration, Status};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::profiling::Profiling;
use super::timeline::Timeline;
use super::{Answer, values};
use crate::failure::Outcome;
use crate::files::{self, Warnings};
use crate::folders::Walk;
use crate::scenario::{
    Attachment, Member, Path, Pattern, Player, Raise, Renames, Reply, Scenario, ScenarioFile,
    Script, Settings, Step,
};

/// A search for programs or scenarios looks at no more files and folders than this.
pub const MOST_ENTRIES: usize = 10_000;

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
    pub profiling: Profiling,
    /// Some of the ticks were played by an earlier version of a program.
    is_edited: bool,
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
    /// `file` is one of the [`attachable`](Sandbox::attachable) ones. An empty one detaches.
    Attach {
        slot: String,
        file: String,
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
        let mut tracers = player.tracers()?;
        Ok(Self {
            script: played.steps.drain(..).collect(),
            watched: played.members.iter().position(|it| it.is_from(source)).unwrap_or(0),
            played,
            timelines: timelines(&player, &mut tracers)?,
            tracers,
            player,
            current: (0, None),
            profiling: Profiling::default(),
            is_edited: false,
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

    /// What the page shows of the host. `misfit` is why it plays no scenario, though there is one.
    pub fn news(&self, misfit: Option<String>) -> Json {
        let left = self.script.iter().fold(self.current.0, |sum, it| sum.saturating_add(it.ticks));
        json!({
            "answers": self.answers(),
            "ticksInScript": left,
            "dt": self.played.dt.as_nanos(),
            "agents": Json::from_iter(self.played.members.iter().filter_map(|it| it.name.get())),
            "following": self.watched,
            "isEdited": self.is_edited,
            "misfit": misfit,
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
        for ((timeline, tracer), frame) in self.timelines.iter_mut().zip(&self.tracers).zip(frames)
        {
            timeline.meet(tracer.guests()).map_err(|error| error.to_string())?;
            timeline.push(frame);
        }
        Ok(())
    }

    /// Starts a new profile, or stops this one, or with neither only brings it up to date.
    pub fn profile(&mut self, switch: Option<bool>) -> Answer {
        if let Some(profiler) = &self.player.profiler {
            self.profiling.read(profiler).map_err(|error| error.to_string())?;
        }
        if let Some(is_on) = switch {
            self.profiling.switch(is_on);
            self.player.profiler = is_on.then(Profiler::default);
        }
        Ok(())
    }

    /// The programs in and below the watched agent's folder, by their paths from there.
    pub fn attachable(&self) -> Vec<String> {
        let (folder, own) = (self.folder(), self.member());
        let paths = Walk::new(&folder).take(MOST_ENTRIES).flatten().map(|entry| entry.into_path());
        let programs = paths.filter(|path| files::is_source(path) && !own.is_from(path));
        let names =
            programs.filter_map(|path| Some(path.strip_prefix(&folder).ok()?.to_str()?.into()));
        names.collect()
    }

    fn folder(&self) -> PathBuf {
        let folder = self.member().source.parent().filter(|it| !it.as_os_str().is_empty());
        folder.unwrap_or(FilePath::new(".")).into()
    }

    fn play(&mut self, step: Step) -> Answer {
        self.player.begin(&step).map_err(|failure| failure.to_string())?;
        self.played.steps.push(Step { ticks: 0, ..step });
        Ok(())
    }

    /// The deed is for the agent that is shown, which may be in a slot of the watched one.
    pub fn act(&mut self, deed: Deed) -> Answer {
        let (agent, slots) = (self.member().name.clone(), self.timeline().slots());
        let (tree, mut step) = (self.timeline().shown().tree.clone(), Step::default());
        let (module, own) =
            (tree.module(), |name: &str| Path { slots: slots.clone(), ..Path::new(&agent, name) });
        let is_for_agent =
            matches!(deed, Deed::Set { .. } | Deed::Raise { .. } | Deed::Attach { .. });
        if is_for_agent && self.player.tree_at(&own("")).is_none_or(|now| now != tree) {
            return Err("this agent is no longer in its slot".into());
        }
        match deed {
            Deed::Set { name, text } => {
                let is_shared = module.shared().any(|(_, variable, _)| *variable.name == *name);
                let path = match is_shared {
                    true => Path { is_shared, ..Path::new(&agent, &name) },
                    false => own(&name),
                };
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
                step.writes = Some(vec![(Path::new(&agent, &leaf), writes)]);
            }
            Deed::Attach { slot, file } => step.slots.push((own(&slot), self.attachment(file)?)),
            Deed::Halt => step.halts.push(agent),
        }
        self.play(step)
    }

    fn attachment(&mut self, file: String) -> Answer<Option<Attachment>> {
        if file.is_empty() {
            return Ok(None);
        } else if !self.attachable().contains(&file) {
            return Err(format!("`{file}` is not a program in this one's folder"));
        }
        let path = self.folder().join(&file);
        let attachment = self.played.prepare_attachment(file, path);
        let attachment = attachment.and_then(|it| self.player.admit(&self.played).map(|()| it));
        attachment.map(Some).map_err(|failure| failure.to_string())
    }

    /// Moves the running agents to an edited program. Those of other sources, in slots too, get what
    /// is on disk. What the user has set and answered follows a name that has changed.
    pub fn reload(&mut self, source: &FilePath, bytecode: &Bytecode) -> Outcome {
        let relinked =
            self.played.relink(|path| match files::real(path) == files::real(source) {
                true => Ok(bytecode.clone()),
                false => files::load(path, Warnings::Hide).bytecode,
            })?;
        let mut tracers =
            relinked.members.iter().map(Tracer::new).collect::<Result<Vec<_>, _>>()?;
        let renames = self.played.members.iter().zip(&relinked.members).map(|(member, new)| {
            let renames = Renames::between(member.module(), new.bytecode().module());
            (member.name.clone(), renames.handover(&self.player, &member.name), renames)
        });
        let renames = Vec::from_iter(renames);
        self.player.reload(&self.played, &relinked)?;
        for (agent, handover, renames) in renames {
            let steps = self.played.steps.iter_mut().chain(&mut self.script);
            steps.for_each(|step| renames.apply_to_step(&agent, step));
            // It fails for a value that the new version has no place for, which is then lost, as in any reload.
            self.player.begin(&handover).ok();
        }
        (self.timelines, self.tracers) = (timelines(&self.player, &mut tracers)?, tracers);
        self.is_edited |= self.player.ticks > 0;
        // The counts so far are of nodes that may be gone.
        self.profile_afresh(self.profiling.is_on);
        for (member, program) in self.played.members.iter_mut().zip(relinked.members) {
            member.program = program;
        }
        Ok(())
    }

    pub fn profile_afresh(&mut self, is_on: bool) {
        self.profiling = Profiling { is_on, ..Profiling::default() };
        self.player.profiler = is_on.then(Profiler::default);
    }

    /// For each leaf of the agent that is shown, what it answers and what it writes.
    fn answers(&self) -> Json {
        let (module, actor) = (self.timeline().shown().module(), &self.player.actors[self.watched]);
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
fn timelines(player: &Player, tracers: &mut [Tracer<Script>]) -> Outcome<Vec<Timeline>> {
    let timelines = tracers.iter_mut().enumerate().map(|(index, tracer)| {
        let (frame, mut timeline) =
            (player.look(index, tracer), Timeline::new(tracer.tree().link()?));
        timeline.meet(tracer.guests())?;
        timeline.push(frame);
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
