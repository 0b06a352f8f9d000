//! Finds what a name in a step stands for. Under an agent's name it is that agent's, and otherwise
//! it is of every agent that has it.

use std::ops::Range;

use bt_vm::internal::{Module, Role};
use bt_vm::{Bytecode, Value};
use toml_edit::Item;

use super::StepReader;
use crate::scenario::expect::Expected;
use crate::scenario::values::{self, Entry};
use crate::scenario::{AgentName, Attachment, Fault, Member, Path, Read};

/// A name with the agent and the slots before it, which dots or nested tables part.
#[derive(Clone)]
pub(super) struct Written {
    pub owners: Vec<String>,
    pub name: String,
    pub span: Option<Range<usize>>,
}

impl Written {
    /// `above` are the keys of the tables that it is in.
    pub fn new(above: &[String], dotted: &str, span: Option<Range<usize>>) -> Self {
        let mut owners: Vec<String> =
            above.iter().cloned().chain(dotted.split('.').map(String::from)).collect();
        Self { name: owners.pop().unwrap_or_default(), owners, span }
    }

    pub fn words(&self) -> Vec<String> {
        self.owners.iter().chain([&self.name]).cloned().collect()
    }
}

/// What a path can end in.
#[derive(Clone, Copy)]
pub(super) enum Noun {
    Variable,
    Slot,
    Event,
}

impl Noun {
    fn word(self) -> &'static str {
        match self {
            Self::Variable => "variable",
            Self::Slot => "slot",
            Self::Event => "event",
        }
    }

    pub fn names(self, module: &Module) -> Vec<&str> {
        match self {
            Self::Variable => module.top_level_variables().map(|it| &*it.name).collect(),
            Self::Slot => {
                let slots = module.leaves.iter().filter(|leaf| leaf.role == Role::Slot);
                slots.map(|slot| &*slot.name).collect()
            }
            Self::Event => module.events.iter().map(|event| &**event).collect(),
        }
    }
}

impl<'a> StepReader<'a> {
    /// Whether the scenario has `[[agent]]`s, as against one agent with no name.
    pub(super) fn has_named_agents(&self) -> bool {
        self.agent_names().next().is_some()
    }

    pub(super) fn agent_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.scenario.members.iter().filter_map(|member| member.name.get())
    }

    pub(super) fn is_agent(&self, name: &str) -> bool {
        self.agent_names().any(|agent| agent == name)
    }

    /// Where an agent is among the scenario's.
    pub(super) fn agent(&self, name: &str, span: Option<Range<usize>>) -> Read<usize> {
        self.agent_names().position(|agent| agent == name).ok_or_else(|| {
            let fault = Fault::unknown(span, "agent", name, self.agent_names());
            match self.has_named_agents() {
                true => fault,
                false => fault.help("this scenario has no `[[agent]]`"),
            }
        })
    }

    /// Reads a value that is for all the agents, or a table with one for each agent that it names.
    pub(super) fn per_agent<T>(
        &mut self,
        item: &Item,
        mut read: impl FnMut(&mut Self, &'a [Member], &Item) -> Read<T>,
    ) -> Read<Vec<T>> {
        let members = &self.scenario.members[..];
        match item.as_table_like().filter(|_| self.has_named_agents()) {
            None => Ok(vec![read(self, members, item)?]),
            Some(table) if table.is_empty() => Err(Fault::new(item.span(), "this names no agent")),
            Some(_) => Ok(self.each_entry(item, |reader, Entry { key, span, item }| {
                let index = reader.agent(&key, span)?;
                read(reader, &members[index..=index], item)
            })),
        }
    }

    /// Each thing that a name stands for as the slots are filled at this step, with the program
    /// that declares it. There is at least one.
    pub(super) fn find(&self, written: &Written, noun: Noun) -> Read<Vec<(Path, Bytecode)>> {
        let Written { owners, name, span } = written;
        let all = &self.scenario.members[..];
        let (members, slots) = match owners.split_first() {
            Some((first, slots)) if let Ok(index) = self.agent(first, None) => {
                (&all[index..=index], slots)
            }
            _ => (all, &owners[..]),
        };
        let (mut reached, mut obstacle) = (Vec::new(), None);
        for member in members {
            let path = Path { slots: slots.to_vec(), ..Path::new(&member.name, name) };
            match self.rehearsal.view(&path, |agent| agent.program().bytecode().clone()) {
                Ok(bytecode) => reached.push((path, bytecode)),
                // An agent that has the first slot has more to say than one that lacks it.
                Err(error) if obstacle.is_none() || member.has_slot(&slots[0]) => {
                    obstacle = Some(error)
                }
                Err(_) => {}
            }
        }
        let has_it = |(_, code): &(Path, Bytecode)| noun.names(code.module()).contains(&&**name);
        let (found, others): (Vec<_>, Vec<_>) = reached.into_iter().partition(has_it);
        match obstacle {
            _ if !found.is_empty() => Ok(found),
            Some(error) if others.is_empty() => Err(self
                .unknown_owner(&owners[0], span.clone())
                .unwrap_or_else(|| Fault::new(span.clone(), error))),
            _ => {
                let known = others.iter().flat_map(|(_, code)| noun.names(code.module()));
                Err(Fault::unknown(span.clone(), noun.word(), name, known))
            }
        }
    }

    /// A fault, if there are `[[agent]]`s and the word before a dot is neither an agent nor a slot.
    pub(super) fn unknown_owner(&self, word: &str, span: Option<Range<usize>>) -> Option<Fault> {
        let members = self.scenario.members.iter();
        let slots: Vec<&str> = members.flat_map(|it| Noun::Slot.names(it.module())).collect();
        let sort = if slots.is_empty() { "agent" } else { "agent or slot" };
        (self.has_named_agents() && !self.is_agent(word) && !slots.contains(&word))
            .then(|| Fault::unknown(span, sort, word, self.agent_names().chain(slots)))
    }

    /// Whether a table under this name holds the names of an agent, or of the one in a slot.
    pub(super) fn is_owner(&self, written: &Written) -> bool {
        written.owners.is_empty() && self.is_agent(&written.name)
            || self.find(written, Noun::Slot).is_ok()
    }

    /// A table of values. For each of its keys, it gives the variables that the key stands for.
    pub(super) fn variables(
        &mut self,
        item: &Item,
        above: &[String],
    ) -> Vec<Expected<Vec<(Path, Value)>>> {
        let read = self.each_entry(item, |reader, Entry { key, span, item }| {
            let written = Written::new(above, &key, span);
            if item.is_table_like() && reader.is_owner(&written) {
                return Ok(reader.variables(item, &written.words()));
            }
            if item.as_table_like().is_some_and(|table| !table.is_empty())
                && reader.find(&written, Noun::Variable).is_err()
                && let Some(fault) = reader.unknown_owner(&written.words()[0], written.span.clone())
            {
                return Err(fault);
            }
            let values = reader.values(&written, |module, ty| values::value(module, ty, item))?;
            Ok(vec![Expected::at(item, values)])
        });
        read.into_iter().flatten().collect()
    }

    pub(super) fn unset(
        &self,
        name: String,
        span: Option<Range<usize>>,
    ) -> Read<Vec<(Path, Value)>> {
        self.values(&Written::new(&[], &name, span.clone()), |module, ty| {
            if ty.optional {
                return Ok(Value::None);
            }
            let ty = module.type_name(ty);
            Err(Fault::new(
                span.clone(),
                format!("`{name}` is of type `{ty}`, and cannot be `none`"),
            )
            .help(format!("declare it as `{ty}?`")))
        })
    }

    /// Each variable that a name stands for, with the value that `read` makes for its type.
    fn values(
        &self,
        written: &Written,
        read: impl Fn(&Module, bt_vm::internal::Type) -> Read<Value>,
    ) -> Read<Vec<(Path, Value)>> {
        let name = &*written.name;
        let mut declarations = self.group_programs().filter_map(|bytecode| {
            let mut shared = bytecode.module().shared();
            Some((bytecode.module(), shared.find(|(_, it, _)| *it.name == *name)?.1.ty))
        });
        let first_declaration = declarations.next();
        let is_bare = written.owners.is_empty();
        // Perhaps only an attached program declares it, and that need not be attached now.
        let found = match self.find(written, Noun::Variable) {
            Err(_) if is_bare && first_declaration.is_some() => Vec::new(),
            found => found?,
        };

        let (mut values, mut shared) = (Vec::new(), found.is_empty().then(|| Path::shared(name)));
        for (path, bytecode) in found {
            match bytecode.module().blackboard().find(|(_, it, _)| *it.name == *name) {
                Some((_, own, _)) => values.push((path, read(bytecode.module(), own.ty)?)),
                None if is_bare => shared = Some(Path::shared(name)),
                None => shared = shared.or(Some(Path { is_shared: true, ..path })),
            }
        }
        if let (Some(path), Some((module, ty))) = (shared, first_declaration) {
            // The group can hold a string or an enum value that any one of its programs has.
            let value = read(module, ty).or_else(|fault| {
                declarations.find_map(|(module, ty)| read(module, ty).ok()).ok_or(fault)
            })?;
            values.push((path, value));
        }
        Ok(values)
    }

    pub(super) fn group_programs(&self) -> impl Iterator<Item = &Bytecode> {
        let own = self.scenario.members.iter().map(|member| member.program.bytecode());
        own.chain(self.attached.iter().map(Attachment::bytecode))
    }
}

pub(super) fn names_of(members: &[Member]) -> Vec<AgentName> {
    members.iter().map(|member| member.name.clone()).collect()
}
