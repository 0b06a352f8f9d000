//! Reads the `expect` of a step.

use std::ops::Range;

use toml_edit::Item;

use super::StepReader;
use super::paths::names_of;
use crate::scenario::expect::Expected;
use crate::scenario::invariant::Invariant;
use crate::scenario::leaves::{Leaves, Sort};
use crate::scenario::pattern::CallPattern;
use crate::scenario::values::{self, Entry};
use crate::scenario::{AgentName, Expect, Fault, Pattern, Read, Verb};

const KEYS: [&str; 8] = ["status", "vars", "running", "called", "never", "always", "calls", "logs"];

impl StepReader<'_> {
    pub(super) fn expect(&mut self, item: &Item) -> Expect {
        let mut expect = Expect::default();
        self.each_entry(item, |reader, Entry { key, span, item }| {
            match key.as_str() {
                "status" => {
                    expect.status = reader.per_agent(item, |_, members, item| {
                        Ok(Expected::at(item, (names_of(members), values::status(item)?)))
                    })?
                }
                "vars" => expect.vars = reader.variables(item, &[]),
                "running" => {
                    let patterns = reader.each_name(item, |reader, text, span| {
                        reader.pattern(text.trim(), Leaves::running).map_err(|fault| fault.at(span))
                    });
                    expect.running = Some(Expected::at(item, patterns));
                }
                "called" => expect.called = reader.call_patterns(&key, item)?,
                "never" => expect.never = reader.call_patterns(&key, item)?,
                "always" => {
                    expect.always = reader.per_agent(item, |reader, members, item| {
                        let all = reader.scenario.members.iter().zip(&reader.leaves);
                        let scopes = all.map(|(member, leaves)| (&member.name, leaves.main()));
                        let (scopes, agents) = (Vec::from_iter(scopes), names_of(members));
                        let attached = reader.attached.iter().map(|it| it.bytecode().module());
                        let (text, attached) = (values::text(item)?, Vec::from_iter(attached));
                        let invariant = Invariant::compile(&text, &agents, &scopes, &attached);
                        Ok(Expected::at(item, invariant.map_err(|fault| fault.at(item.span()))?))
                    })?
                }
                "calls" => {
                    expect.calls = Some(Expected::at(item, reader.each_name(item, Self::call)))
                }
                "logs" => {
                    expect.logs = reader.per_agent(item, |reader, members, item| {
                        let lines = reader.each_name(item, |_, line, _| Ok(line));
                        Ok(Expected::at(item, (names_of(members), lines)))
                    })?
                }
                _ => return Err(Fault::unknown(span, "key", &key, KEYS.into_iter())),
            }
            Ok(())
        });
        expect
    }

    fn call_patterns(&mut self, key: &str, item: &Item) -> Read<Vec<Expected<CallPattern>>> {
        if item.as_array().is_some_and(|list| list.is_empty()) {
            return Err(Fault::new(item.span(), format!("an empty `{key}` tests nothing"))
                .help("to expect that no action is called, write `calls = []`"));
        }
        Ok(self.each_name(item, |reader, text, span| match reader.call_pattern(&text) {
            Ok(value) => Ok(Expected { value, span }),
            Err(fault) => Err(fault.at(span)),
        }))
    }

    fn call_pattern(&self, text: &str) -> Read<CallPattern> {
        let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or_default();
        let verb = Verb::ALL.into_iter().find(|verb| verb.word() == word).ok_or_else(|| {
            Fault::new(None, format!("`{text}` is not a call"))
                .help("write `start`, `tick`, `halt` or `ask`, and then a pattern")
        })?;
        let pattern = self.pattern(rest.trim(), |leaves, text| leaves.call(verb, text))?;
        Ok(CallPattern { verb, pattern })
    }

    /// Reads a pattern against the leaves of the agent that it names, or else of all the agents.
    fn pattern(&self, text: &str, read: impl Fn(&Leaves, &str) -> Read<Pattern>) -> Read<Pattern> {
        let (agent, leaves, rest) = self.leaves_for(text)?;
        Ok(read(leaves, rest)?.of(&agent))
    }

    fn leaves_for<'t>(&self, text: &'t str) -> Read<(AgentName, &Leaves, &'t str)> {
        Ok(match self.split_agent(text)? {
            (Some(index), rest) => {
                (self.scenario.members[index].name.clone(), &self.leaves[index], rest)
            }
            (None, rest) => (AgentName::default(), &self.all_leaves, rest),
        })
    }

    /// An entry of `calls`, which has only actions and no arguments.
    fn call(&self, call: String, span: Option<Range<usize>>) -> Read<String> {
        if call.contains('(') {
            return Err(Fault::new(span, "the entries of `calls` have no arguments")
                .help("to test arguments, use `called`"));
        }
        let [verb @ ("start" | "tick" | "halt"), name] =
            call.split_whitespace().collect::<Vec<_>>()[..]
        else {
            return Err(Fault::new(span, format!("`{call}` is not a call"))
                .help("write `start`, `tick` or `halt`, and then an action's name"));
        };
        let (agent, leaves, action) = self.leaves_for(name).map_err(|it| it.at(span.clone()))?;
        leaves.find(action, Sort::Action).map_err(|fault| fault.at(span.clone()))?;
        if let (None, Some(first)) = (agent.get(), self.agent_names().next()) {
            return Err(Fault::new(span, "each entry of `calls` names its agent")
                .help(format!("write it as in `{verb} {first}.{name}`")));
        }
        Ok(format!("{verb} {name}"))
    }
}
