//! A program that was opened from disk: keeps its files and the agents that play it in step.

use std::path::{Path, PathBuf};

use bt_vm::Bytecode;
use serde::Deserialize;
use serde_json::Value as Json;

use super::project::Project;
use super::sandbox::Sandbox;
use super::timeline::Timeline;
use super::view::Diagnostic;
use super::{Answer, script};
use crate::failure::{Failure, Outcome};
use crate::files::{self, Warnings};

pub const NO_SANDBOX: &str = "there is no agent to play with";

pub struct Local {
    /// The file that was opened, which is the scenario's own program.
    path: PathBuf,
    scenario: Option<PathBuf>,
    tree: Option<String>,
    /// The files of the agent that is being watched. Bytecode has none.
    pub project: Option<Project>,
    /// It runs the last version of each program that had no errors.
    sandbox: Option<Sandbox>,
    /// Why the latest version is not running, though it compiles.
    pub trouble: Option<String>,
    /// Counts the changes to the text, and the times that the timeline has begun anew.
    pub revision: u64,
}

#[derive(Deserialize)]
#[serde(tag = "verb", rename_all = "snake_case")]
pub enum Verb {
    Tick,
    Restart,
    /// Watches another agent of the scenario.
    Watch {
        agent: usize,
    },
    SaveScenario {
        name: String,
    },
}

impl Local {
    pub fn open(path: &Path, scenario: Option<PathBuf>, tree: Option<String>) -> Outcome<Self> {
        files::refuse_scenario(path)?;
        let (scenario, project) = (files::scenario_for(path, scenario), open_project(path));
        let bytecode = match &project {
            Some(project) => project.compilation.bytecode().cloned(),
            None => Some(files::load(path, Warnings::Hide).bytecode?),
        };
        let path = path.into();
        let mut local =
            Self { path, scenario, tree, project, sandbox: None, trouble: None, revision: 0 };
        bytecode.map(|bytecode| local.run(&bytecode)).transpose()?;
        Ok(local)
    }

    pub fn title(&self) -> String {
        title_of(self.sandbox.as_ref().map_or(&self.path, |sandbox| &sandbox.member().source))
    }

    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let found =
            self.project.iter().flat_map(|project| project.compilation.diagnostics().iter());
        found.map(Diagnostic::from).chain(self.trouble.iter().map(Diagnostic::error)).collect()
    }

    pub fn timeline(&self) -> Option<&Timeline> {
        self.sandbox.as_ref().map(Sandbox::timeline)
    }

    pub fn timeline_mut(&mut self) -> Option<&mut Timeline> {
        self.sandbox.as_mut().map(Sandbox::timeline_mut)
    }

    pub fn sandbox(&mut self) -> Answer<&mut Sandbox> {
        self.sandbox.as_mut().ok_or_else(|| NO_SANDBOX.into())
    }

    pub fn answer(&mut self, verb: Verb) -> Answer<Json> {
        match verb {
            Verb::Tick => self.sandbox()?.tick()?,
            Verb::Restart => self.restart().map_err(|failure| failure.to_string())?,
            Verb::Watch { agent } => self.watch(agent)?,
            Verb::SaveScenario { name } => {
                let sandbox = self.sandbox.as_ref().ok_or(NO_SANDBOX)?;
                return script::save(&self.path, &name, &sandbox.played).map(Json::from);
            }
        }
        Ok(Json::Null)
    }

    /// Takes in what another editor has saved, and says whether there was any.
    pub fn refresh(&mut self) -> bool {
        let has_changed = self.project.as_mut().is_some_and(Project::refresh);
        if has_changed {
            self.take_in_text();
        }
        has_changed
    }

    /// Moves the agents to what the files now say, if that compiles.
    pub fn take_in_text(&mut self) {
        self.trouble = self
            .written()
            .cloned()
            .and_then(|bytecode| self.run(&bytecode).err())
            .map(|failure| failure.to_string());
        self.revision += 1;
    }

    fn written(&self) -> Option<&Bytecode> {
        self.project.as_ref()?.compilation.bytecode()
    }

    /// Moves the agents to a version of the program that is shown, or starts the first agents in it.
    fn run(&mut self, bytecode: &Bytecode) -> Outcome {
        match &mut self.sandbox {
            Some(sandbox) => sandbox.reload(&sandbox.member().source.clone(), bytecode)?,
            None => self.sandbox = Some(self.new_sandbox(bytecode)?),
        }
        self.show_watched();
        Ok(())
    }

    fn new_sandbox(&self, bytecode: &Bytecode) -> Outcome<Sandbox> {
        Sandbox::new(&self.path, bytecode, self.scenario.as_deref(), self.tree.clone())
    }

    /// Starts new agents, from the start of the scenario, and watches the same one as before.
    fn restart(&mut self) -> Outcome {
        let old = self.sandbox.as_ref().ok_or_else(|| Failure::Message(NO_SANDBOX.into()))?;
        let bytecode = match old.played.members.iter().find(|member| member.is_from(&self.path)) {
            Some(member) => member.program.bytecode().clone(),
            None => files::load(&self.path, Warnings::Hide).bytecode?,
        };
        let mut new = self.new_sandbox(&bytecode)?;
        let same = new.played.members.iter().position(|it| it.name == old.member().name);
        new.watched = same.unwrap_or(new.watched);
        self.sandbox = Some(new);
        self.show_watched();
        Ok(())
    }

    fn watch(&mut self, agent: usize) -> Answer {
        let sandbox = self.sandbox()?;
        let running = sandbox.played.members.get(agent).ok_or("there is no such agent")?;
        let running = running.program.bytecode().clone();
        sandbox.watched = agent;
        self.show_watched();
        // Nothing has been following this agent's files, which may have changed on disk.
        let is_stale = self.written().is_some_and(|written| written.module() != running.module());
        if is_stale || self.trouble.is_some() {
            self.take_in_text();
        }
        Ok(())
    }

    /// Opens the files of the agent that is being watched, unless they are open.
    fn show_watched(&mut self) {
        self.revision += 1;
        let Some(member) = self.sandbox.as_ref().map(Sandbox::member) else { return };
        if self.project.as_ref().is_none_or(|project| !member.is_from(&project.main)) {
            self.project = open_project(&member.source);
        }
    }
}

fn open_project(path: &Path) -> Option<Project> {
    (!files::is_bytecode(path)).then(|| Project::open(path))
}

pub fn title_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
