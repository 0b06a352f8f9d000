//! A program that was opened from disk: keeps its files and the agents that play it in step.

use std::collections::BTreeSet;
use std::ops::BitOr;
use std::path::{Path, PathBuf};

use bt_vm::Bytecode;
use serde::Deserialize;
use serde_json::Value as Json;

use super::project::Project;
use super::sandbox::{MOST_ENTRIES, Sandbox};
use super::timeline::Timeline;
use super::view::Diagnostic;
use super::{Answer, script};
use crate::failure::{Failure, Outcome};
use crate::files::{self, Warnings};
use crate::folders::Walk;
use crate::scenario::{ScenarioFile, Settings};

pub const NO_SANDBOX: &str = "there is no agent to play with";

pub struct Local {
    /// The file that was opened, which is the scenario's own program.
    path: PathBuf,
    scenario: Option<PathBuf>,
    /// Why the scenario is not being played, though there is one.
    misfit: Option<Failure>,
    /// The tree that `--tree` chose, for as long as the program has it.
    tree: Option<String>,
    /// The user has chosen a tree, so a restart keeps each agent's, whatever the scenario says.
    keeps_trees: bool,
    /// The files of the agent that is being watched. Bytecode has none.
    pub project: Option<Project>,
    /// The files of the other agents, and of those that are put in slots.
    others: Vec<Project>,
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
    /// Restarts, with the watched agent at another tree of its program.
    ChooseTree {
        name: String,
    },
    SaveScenario {
        name: String,
    },
}

impl Local {
    pub fn open(path: &Path, scenario: Option<PathBuf>, tree: Option<String>) -> Outcome<Self> {
        files::refuse_scenario(path)?;
        let is_asked_for = scenario.is_some();
        let (scenario, project) = (files::scenario_for(path, scenario), open_project(path));
        let bytecode = match &project {
            Some(project) => project.compilation.bytecode().cloned(),
            None => Some(files::load(path, Warnings::Hide).bytecode?),
        };
        let (path, keeps_trees) = (path.into(), tree.is_some());
        let mut local = Self {
            path,
            scenario,
            misfit: None,
            tree,
            keeps_trees,
            project,
            others: Vec::new(),
            sandbox: None,
            trouble: None,
            revision: 0,
        };
        bytecode.map(|bytecode| local.run(&bytecode)).transpose()?;
        match local.misfit.take_if(|_| is_asked_for) {
            Some(misfit) => Err(misfit),
            None => Ok(local),
        }
    }

    pub fn title(&self) -> String {
        title_of(self.sandbox.as_ref().map_or(&self.path, |sandbox| &sandbox.member().source))
    }

    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let found =
            self.project.iter().flat_map(|project| project.compilation.diagnostics().iter());
        found.map(Diagnostic::from).chain(self.trouble.iter().map(Diagnostic::error)).collect()
    }

    pub fn misfit(&self) -> Option<String> {
        self.misfit.as_ref().map(Failure::to_string)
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
            Verb::Restart => self.restart(None).map_err(|failure| failure.to_string())?,
            Verb::ChooseTree { name } => {
                self.restart(Some(name)).map_err(|failure| failure.to_string())?
            }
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
        self.follow_others();
        let projects = self.project.iter_mut().chain(&mut self.others);
        let has_changed = projects.map(Project::refresh).fold(false, BitOr::bitor);
        if has_changed {
            self.take_in_text();
        }
        has_changed
    }

    /// Moves the agents to what the files now say, if that compiles.
    pub fn take_in_text(&mut self) {
        self.others.iter_mut().for_each(|project| _ = project.refresh());
        self.trouble = self
            .written()
            .cloned()
            .and_then(|bytecode| self.run(&bytecode).err())
            .map(|failure| failure.to_string());
        self.revision += 1;
    }

    /// Opens the files of each program in play that is not the one shown.
    fn follow_others(&mut self) {
        let sources = self.sandbox.iter().flat_map(|sandbox| sandbox.played.sources());
        let mut wanted = BTreeSet::from_iter(sources.map(|source| files::real(source)));
        self.project.iter().for_each(|shown| _ = wanted.remove(&files::real(&shown.main)));
        self.others.retain(|project| wanted.remove(&project.main));
        self.others.extend(wanted.iter().filter_map(|path| open_project(path)));
    }

    /// The scenarios of the program that is shown which fit it now, but would not fit this version.
    pub fn scenarios_broken_by(&self, bytecode: &Bytecode) -> BTreeSet<PathBuf> {
        let (Some(project), Some(written)) = (&self.project, self.written()) else {
            return BTreeSet::new();
        };
        let main = files::real(&project.main);
        let own = self.scenario.as_deref().filter(|_| files::real(&self.path) == main);
        let own = own.map(files::real);
        let near = project.folders().into_iter().flat_map(|it| Walk::new(&it).take(MOST_ENTRIES));
        let near = near.flatten().filter(|entry| ScenarioFile::seems_to_be_at(entry.path()));
        let near = near.map(|entry| files::real(entry.path()));
        let is_broken = |path: &PathBuf| {
            let Ok(file) = ScenarioFile::read(path) else { return false };
            let is_own = own.as_ref() == Some(path);
            let is_for_it =
                file.source().is_ok_and(|it| it.is_none_or(|it| files::real(&it) == main));
            let fits = |bytecode| {
                let tree = self.tree.clone().filter(|tree| is_own && can_start(bytecode, tree));
                file.resolve(Some((&main, bytecode)), Settings { tree, ..Settings::default() })
                    .is_ok()
            };
            (is_own || is_for_it) && !fits(bytecode) && fits(written)
        };
        BTreeSet::from_iter(near.chain(own.clone())).into_iter().filter(is_broken).collect()
    }

    fn written(&self) -> Option<&Bytecode> {
        self.project.as_ref()?.compilation.bytecode()
    }

    /// Moves the agents to a version of the program that is shown, or starts the first agents in it.
    fn run(&mut self, bytecode: &Bytecode) -> Outcome {
        match &mut self.sandbox {
            Some(sandbox) => {
                let source = sandbox.member().source.clone();
                let members = sandbox.played.members.iter_mut().filter(|it| it.is_from(&source));
                for member in members.filter(|member| member.tree.is_some()) {
                    let running = &member.program;
                    member.tree = successor(running.bytecode(), running.root().name(), bytecode);
                }
                sandbox.reload(&source, bytecode)?
            }
            None => self.sandbox = Some(self.new_sandbox(bytecode)?),
        }
        self.show_watched();
        Ok(())
    }

    /// It does without a scenario that does not fit, since an edit in the page can make it so.
    fn new_sandbox(&mut self, bytecode: &Bytecode) -> Outcome<Sandbox> {
        let start = |scenario| Sandbox::new(&self.path, bytecode, scenario, self.tree.clone());
        let (sandbox, misfit) = match start(self.scenario.as_deref()) {
            Ok(sandbox) => (sandbox, None),
            Err(failure) => match start(None) {
                Ok(alone) => (alone, Some(failure)),
                Err(_) => return Err(failure),
            },
        };
        self.misfit = misfit;
        Ok(sandbox)
    }

    /// Starts new agents, from the start of the scenario, and watches the same one as before.
    /// That one starts at `tree`, if that is given.
    fn restart(&mut self, tree: Option<String>) -> Outcome {
        let mut members = self.sandbox.iter().flat_map(|old| &old.played.members);
        let bytecode = match members.find(|member| member.is_from(&self.path)) {
            Some(member) => member.program.bytecode().clone(),
            None => files::load(&self.path, Warnings::Hide).bytecode?,
        };
        self.tree.take_if(|tree| !can_start(&bytecode, tree));
        let mut new = self.new_sandbox(&bytecode)?;
        let old = self.sandbox.as_ref().ok_or_else(|| Failure::Message(NO_SANDBOX.into()))?;
        new.profile_afresh(old.profiling.is_on);
        let same = new.played.members.iter().position(|it| it.name == old.member().name);
        new.watched = same.unwrap_or(new.watched);
        if self.keeps_trees || tree.is_some() {
            for member in &mut new.played.members {
                let same = old.played.members.iter().find(|it| it.name == member.name);
                let kept = same.and_then(|it| it.tree.clone());
                member.tree = kept.filter(|it| can_start(member.program.bytecode(), it));
            }
            new.played.members[new.watched].tree = tree.or(new.member().tree.clone());
            new.reload(&self.path, &bytecode)?;
            self.keeps_trees = true;
        }
        self.sandbox = Some(new);
        self.show_watched();
        Ok(())
    }

    fn watch(&mut self, agent: usize) -> Answer {
        self.refresh();
        let sandbox = self.sandbox()?;
        sandbox.played.members.get(agent).ok_or("there is no such agent")?;
        sandbox.watched = agent;
        self.show_watched();
        // Whose errors they are may have changed.
        if self.trouble.is_some() {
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
        self.follow_others();
    }
}

fn can_start(bytecode: &Bytecode, tree: &str) -> bool {
    bytecode.module().trees.iter().any(|it| *it.name == *tree && it.start.is_some())
}

/// What a tree is called in a new version, in which it may have been renamed or deleted.
fn successor(old: &Bytecode, tree: &str, new: &Bytecode) -> Option<String> {
    let (before, now) = (&old.module().trees, &new.module().trees);
    let in_its_place =
        before.iter().zip(now).find(|(it, _)| *it.name == *tree).map(|(_, it)| &*it.name);
    let renamed = in_its_place.filter(|name| before.iter().all(|it| *it.name != **name));
    [Some(tree), renamed].into_iter().flatten().find(|name| can_start(new, name)).map(String::from)
}

fn open_project(path: &Path) -> Option<Project> {
    (!files::is_bytecode(path)).then(|| Project::open(path))
}

pub fn title_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
