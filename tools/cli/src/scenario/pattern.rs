//! Patterns, such as `play(Anim.reload, _)`, and the calls that they fit.

use std::fmt;

use bt_vm::Value;

use super::values::is_same;
use super::{AgentName, Call, Verb};

/// A value for each parameter of a leaf, in the order declared. `None` stands for `_`.
pub(super) type Wanted = Vec<Option<Value>>;

/// A leaf's name, with or without arguments. It displays as it was written.
#[derive(Clone)]
pub struct Pattern {
    /// With no name, it fits the calls of any agent.
    agent: AgentName,
    text: String,
    name: String,
    /// Empty for a bare name. There are several if the programs in play declare the leaf in
    /// different ways, and a call need fit only one.
    readings: Vec<Wanted>,
}

impl Pattern {
    /// The pattern that fits every call of a leaf.
    pub fn bare(name: &str) -> Self {
        Self::new(name, name, Vec::new())
    }

    pub(super) fn new(text: &str, name: &str, readings: Vec<Wanted>) -> Self {
        Self { agent: AgentName::default(), text: text.into(), name: name.into(), readings }
    }

    /// The same pattern, for the calls of one agent.
    pub fn of(self, agent: &AgentName) -> Self {
        Self { agent: agent.clone(), ..self }
    }

    pub(super) fn agent(&self) -> &AgentName {
        &self.agent
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn rename(&mut self, name: &str) {
        self.text = self.text.replacen(&self.name, name, 1);
        self.name = name.into();
    }

    pub(super) fn is_bare(&self) -> bool {
        self.readings.is_empty()
    }

    pub(super) fn fits(&self, call: &Call) -> bool {
        self.wrong_arguments(call) == Some(0)
    }

    /// How many of a call's arguments do not fit, or `None` if it is of another leaf. The wrong
    /// agent counts as one.
    fn wrong_arguments(&self, call: &Call) -> Option<usize> {
        let count = |wanted: &Wanted| {
            let wrong = wanted.iter().zip(&call.arguments).filter(|(wanted, given)| {
                wanted.as_ref().is_some_and(|wanted| !is_same(wanted, &given.value))
            });
            wrong.count() + wanted.len().abs_diff(call.arguments.len())
        };
        let wrong_agent = usize::from(self.agent.get().is_some() && self.agent != call.agent);
        (*call.name == *self.name)
            .then(|| wrong_agent + self.readings.iter().map(count).min().unwrap_or(0))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.agent.qualify(&self.text))
    }
}

/// A verb and a pattern: `start strike(7, _)`.
pub(super) struct CallPattern {
    pub verb: Verb,
    pub pattern: Pattern,
}

/// How far a call is from fitting a [`CallPattern`]. The nearest sorts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Distance {
    SameLeaf { is_other_verb: bool, wrong_arguments: usize },
    OtherLeaf,
}

impl Distance {
    pub const FITS: Self = Self::SameLeaf { is_other_verb: false, wrong_arguments: 0 };
}

impl CallPattern {
    pub fn distance(&self, verb: Verb, call: &Call) -> Distance {
        self.pattern.wrong_arguments(call).map_or(Distance::OtherLeaf, |wrong_arguments| {
            Distance::SameLeaf { is_other_verb: verb != self.verb, wrong_arguments }
        })
    }
}

impl fmt::Display for CallPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.verb.word(), self.pattern)
    }
}
