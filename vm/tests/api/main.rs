//! The public API, as a game uses it.

mod agents;
mod binding;
mod causes;
mod control;
mod crowds;
mod groups;
mod hostile_groups;
mod lasting;
mod layers;
mod linking;
mod malformed;
mod older_hosts;
mod patches;
mod raising;
mod reload;
mod requests;
mod seeds;
mod semantics;
mod slots;
mod stored;
mod stored_additions;
mod values;

use std::collections::HashMap;

use bt_vm::{
    Agent, Answer, Binding, Change, Dispatch, Duration, Leaf, LinkOptions, Log, Observation,
    Program, Request, Status, Unbound, Value,
};

const DT: Duration = Duration::from_millis(100);

/// Binds any leaf. An action runs for ever and a condition is false, unless the host says otherwise.
#[derive(Clone, Copy)]
struct Any;

#[derive(Default)]
struct Host {
    answers: HashMap<&'static str, Status>,
    calls: Vec<String>,
    /// The time that each call of an action was given.
    dts: Vec<Duration>,
    /// The arguments of each query. One that is to succeed answers with its first, and others `none`.
    queries: Vec<Vec<Value>>,
}

impl Host {
    fn succeeding(names: &[&'static str]) -> Self {
        Self {
            answers: names.iter().map(|&name| (name, Status::Success)).collect(),
            ..Self::default()
        }
    }

    /// The calls since this was last asked.
    fn take(&mut self) -> String {
        std::mem::take(&mut self.calls).join(", ")
    }

    /// The calls of one tick.
    fn tick(&mut self, agent: &mut Agent<Any>) -> String {
        agent.tick(self, DT);
        self.take()
    }
}

impl Binding for Any {
    fn bind(&self, leaf: Leaf<'_>) -> Result<u32, Unbound> {
        ().bind(leaf)
    }
}

impl Dispatch<Host> for Any {
    fn act(&self, host: &mut Host, request: &mut Request<'_>) -> Status {
        let leaf = request.leaf();
        let arguments = (0..leaf.module().leaves[leaf.index()].parameters.len())
            .map(|index| format!(" {}", request.get::<Value>(index)));
        let verb = if request.call().is_start() { "start" } else { "tick" };
        host.calls.push(format!("{verb} {}{}", leaf.name(), arguments.collect::<String>()));
        host.dts.push(request.call().dt());
        host.answers.get(leaf.name()).copied().unwrap_or(Status::Running)
    }

    fn halt(&self, host: &mut Host, request: &mut Request<'_>) {
        host.calls.push(format!("halt {}", request.leaf().name()));
    }

    fn ask(&self, host: &mut Host, request: &mut Request<'_>) -> bool {
        assert!(request.leaf().signature().starts_with("condition"));
        host.answers.get(request.leaf().name()) == Some(&Status::Success)
    }

    fn query(&self, host: &mut Host, request: &mut Request<'_>) -> Answer {
        let arguments: Vec<Value> =
            (0..request.argument_count()).map(|index| request.get(index)).collect();
        let answer = arguments
            .first()
            .filter(|_| host.answers.contains_key(request.leaf().name()))
            .map_or(Answer::NONE, |first| request.answer(first.clone()));
        host.queries.push(arguments);
        answer
    }

    fn log(&self, host: &mut Host, log: Log<'_>) {
        host.calls.push(log.to_string());
    }

    fn observe(&self, host: &mut Host, observation: Observation<'_>) {
        let name = observation.node.name();
        host.calls.push(match observation.change {
            Change::Halted { cause, by, .. } => {
                format!("{name}: {cause:?} by {}", by.map_or("the host", |node| node.name()))
            }
            change => format!("{name}: {change:?}"),
        });
    }
}

fn link_with(source: &str, options: LinkOptions<'_>) -> Program<Any> {
    Program::with_options(&bt_compiler::compile_source(source).unwrap(), Any, options).unwrap()
}

fn link(source: &str) -> Program<Any> {
    link_with(source, LinkOptions::new())
}

fn agent(source: &str) -> Agent<Any> {
    Agent::new(&link(source), 0)
}

fn set(agent: &mut Agent<Any>, name: &str, value: Value) {
    agent.set(agent.program().var(name).unwrap(), value).unwrap();
}
