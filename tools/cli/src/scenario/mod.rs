//! Scenarios: files that play the host, so that a tree can be run and tested with no game.

mod answers;
mod arguments;
mod call;
mod cast;
mod changes;
mod coverage;
mod expect;
mod file;
mod host;
mod invariant;
mod lack;
mod leaves;
mod names;
mod pattern;
mod player;
mod raise;
mod renames;
mod sheet;
mod sightings;
mod snippet;
mod steps;
mod update;
mod values;

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::PathBuf;

pub use answers::Reply;
use bt_vm::internal::{Module, Role};
use bt_vm::{Bytecode, Duration, Group, LinkOptions, Program, Value};
pub use call::{Call, Verb};
pub use coverage::Coverage;
pub use expect::{Expect, calls_and_logs, check};
pub use file::ScenarioFile;
pub use host::{Happening, Script};
pub use names::{AgentName, Path};
pub use pattern::Pattern;
pub use player::{Actor, Player};
pub use raise::{Raise, default_of, event_fields};
pub use renames::Renames;
pub use update::toml;

use crate::failure::{Failure, Outcome};
use crate::files;

/// A scenario whose names and values have been checked against its programs.
pub struct Scenario {
    /// Its `[[agent]]`s, or else one with no name.
    pub members: Vec<Member>,
    /// As it is before the first step.
    group: Group,
    /// What steps attach, without repeats. These programs are the group's too.
    attached: Vec<Attachment>,
    pub observe: bool,
    pub dt: Duration,
    pub seed: u64,
    pub steps: Vec<Step>,
}

/// A new version of each program of a scenario.
pub struct Relinked {
    /// One for each agent.
    pub members: Vec<Program<Script>>,
    attached: Vec<Attachment>,
}

impl Scenario {
    /// The file of each agent's program, and of each that a step attaches. Some may be repeated.
    pub fn sources(&self) -> impl Iterator<Item = &PathBuf> {
        let own = self.members.iter().map(|member| &member.source);
        own.chain(self.attached.iter().map(|attachment| &attachment.path))
    }

    /// Links each program anew. `load` is asked once for each of the [`sources`](Self::sources).
    pub fn relink(
        &self,
        mut load: impl FnMut(&std::path::Path) -> Outcome<Bytecode>,
    ) -> Outcome<Relinked> {
        let mut loaded = HashMap::new();
        let mut link = |source: &PathBuf, tree: &Option<String>| {
            let bytecode = match loaded.entry(files::real(source)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => place.insert(load(source)?),
            };
            Program::with_options(bytecode, Script, link_options(tree.as_deref(), self.observe))
                .map_err(|error| Failure::about(source, error))
        };
        let members = self.members.iter().map(|member| link(&member.source, &member.tree));
        let members = members.collect::<Outcome<_>>()?;
        let attached = (self.attached.iter())
            .map(|old| Ok(Attachment { program: link(&old.path, &old.tree)?, ..old.clone() }));
        Ok(Relinked { members, attached: attached.collect::<Outcome<_>>()? })
    }

    /// Compiles a program for a step that is added later, and counts it among the group's.
    pub fn prepare_attachment(&mut self, source: String, path: PathBuf) -> Outcome<Attachment> {
        let bytecode = files::load(&path, files::Warnings::Hide).bytecode?;
        let own = self.members.iter().map(|member| member.program.bytecode());
        let others = self.attached.iter().filter(|it| files::real(&it.path) != files::real(&path));
        Group::new(own.chain(others.map(Attachment::bytecode)).chain([&bytecode]))?;
        let program = Program::with_options(&bytecode, Script, link_options(None, self.observe))?;
        let attachment = Attachment { source, path, tree: None, program, seed: self.seed };
        Ok(attachment.among(&mut self.attached))
    }
}

/// How one of a scenario's agents is made.
pub struct Member {
    pub name: AgentName,
    pub source: PathBuf,
    pub tree: Option<String>,
    pub seed: u64,
    pub program: Program<Script>,
}

impl Member {
    pub fn module(&self) -> &Module {
        self.program.bytecode().module()
    }

    /// Whether its program is that of this file.
    pub fn is_from(&self, source: &std::path::Path) -> bool {
        self.source == source || files::real(&self.source) == files::real(source)
    }

    fn has_slot(&self, name: &str) -> bool {
        self.module().leaves.iter().any(|leaf| leaf.role == Role::Slot && *leaf.name == *name)
    }
}

pub fn link_options(tree: Option<&str>, observe: bool) -> LinkOptions<'_> {
    let options = LinkOptions::new().observe(observe);
    tree.map_or(options, |tree| options.tree(tree))
}

/// What the command line says, in place of the file's own keys.
#[derive(Default)]
pub struct Settings {
    pub tree: Option<String>,
    pub dt: Option<Duration>,
    pub seed: Option<u64>,
    pub observe: bool,
}

/// The fields that do something are applied in this order.
#[derive(Default)]
pub struct Step {
    pub origin: Origin,
    /// Each pattern is for one agent.
    pub answers: Vec<(Pattern, Reply)>,
    /// `None` leaves the writes as they are, and an empty list ends them all.
    pub writes: Option<Vec<(Path, Writes)>>,
    pub halts: Vec<AgentName>,
    /// `None` detaches.
    pub slots: Vec<(Path, Option<Attachment>)>,
    pub sets: Vec<(Path, Value)>,
    pub raises: Vec<Raise>,
    pub ticks: u64,
    pub dt: Option<Duration>,
    pub expect: Expect,
}

/// Where a step is written.
#[derive(Clone, Copy, Default)]
pub struct Origin {
    /// In the scenario's own file at 0, in the one that it includes at 1, and so on.
    depth: usize,
    /// Among the steps of that file, from 1.
    number: usize,
}

/// The `ref` parameters that a leaf stores to, by name.
pub type Writes = Vec<(String, Value)>;

#[derive(Clone)]
pub struct Attachment {
    /// As the scenario names it.
    pub source: String,
    pub path: PathBuf,
    pub tree: Option<String>,
    pub program: Program<Script>,
    pub seed: u64,
}

impl Attachment {
    fn bytecode(&self) -> &Bytecode {
        self.program.bytecode()
    }

    /// Whether both are of the same tree of the same file.
    fn is_like(&self, other: &Self) -> bool {
        self.tree == other.tree && files::real(&self.path) == files::real(&other.path)
    }

    /// Shares the program of its like, so that one reload moves the agents of both, or else joins the list.
    fn among(mut self, known: &mut Vec<Self>) -> Self {
        match known.iter().find(|other| other.is_like(&self)) {
            Some(other) => self.program = other.program.clone(),
            None => known.push(self.clone()),
        }
        self
    }
}

type Read<T = ()> = Result<T, Fault>;

/// An error in a scenario's file, or an expectation that was not met.
pub struct Fault {
    pub span: Range<usize>,
    pub message: String,
    pub help: Option<String>,
}

impl Fault {
    fn new(span: Option<Range<usize>>, message: impl Into<String>) -> Self {
        Self { span: span.unwrap_or_default(), message: message.into(), help: None }
    }

    fn at(self, span: Option<Range<usize>>) -> Self {
        Self { span: span.unwrap_or_default(), ..self }
    }

    fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// A name that is none of the `known` ones.
    fn unknown<'k>(
        span: Option<Range<usize>>,
        sort: &str,
        name: &str,
        known: impl Iterator<Item = &'k str>,
    ) -> Self {
        const MOST_LISTED: usize = 16;
        // The programs of one scenario often declare the same names.
        let mut seen = HashSet::new();
        let known: Vec<&str> = known.filter(|name| seen.insert(*name)).collect();
        let fault = Self::new(span, format!("unknown {sort} `{name}`"));
        match (bt_compiler::internal::did_you_mean(name, known.iter().copied()), known.len()) {
            (Some(nearest), _) => fault.help(format!("did you mean `{nearest}`?")),
            (None, 0) => fault.help(format!("there is no {sort} to name here")),
            (None, ..=MOST_LISTED) => {
                fault.help(format!("expected one of `{}`", known.join("`, `")))
            }
            (None, _) => fault,
        }
    }
}

/// The time of a tick, which cannot be negative.
pub fn parse_dt(text: &str) -> Result<Duration, String> {
    match bt_grammar::parse_duration(text)? {
        ..0 => Err("the time per tick cannot be negative".into()),
        nanos => Ok(Duration::from_nanos(nanos)),
    }
}
