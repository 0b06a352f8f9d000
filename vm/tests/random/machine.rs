//! Runs the same programs and scripts on the real compiler and machine, and keeps the books on
//! starts and ends.

use std::collections::HashMap;

use bt_vm::{
    Agent, Bindings, Bytecode, Call, Change, Duration, LinkOptions, Program, Report, RunId, Status,
    Storage, StorageMut, Value,
};

use crate::generate::Generator;
use crate::model::{DECLARATIONS, Model, Val};
use crate::world::{Deed, Frame, Seen, World, script};

pub type Leaves = Bindings<Hosts>;

pub const PLAIN: LinkOptions<'_> = LinkOptions::new().optimize(false);
pub const OPTIMIZED: LinkOptions<'_> = LinkOptions::new();
pub const OBSERVED: LinkOptions<'_> = LinkOptions::new().observe(true);

/// A host for each agent, by its key.
#[derive(Clone)]
pub struct Hosts(pub Vec<Host>);

#[derive(Clone)]
pub struct Host {
    pub world: World,
    /// The id that each running action was started with.
    pub runs: HashMap<RunId, i32>,
    /// The nodes that the observer has seen entered, and not yet ended.
    pub open: Vec<RunId>,
    pub entered: u64,
}

impl Hosts {
    pub fn new(seeds: impl IntoIterator<Item = u64>) -> Self {
        Self(
            seeds
                .into_iter()
                .map(|seed| Host {
                    world: World::new(seed),
                    runs: HashMap::new(),
                    open: Vec::new(),
                    entered: 0,
                })
                .collect(),
        )
    }

    fn of(&mut self, call: Call) -> &mut Host {
        &mut self.0[call.key() as usize]
    }

    fn act(&mut self, call: Call, id: i32, act: impl FnOnce(&mut World) -> Status) -> Status {
        let host = self.of(call);
        let was_running = host.runs.remove(&call.run()).is_some();
        assert_eq!(
            was_running,
            !call.is_start(),
            "action {id} is started while running, or ticked while not"
        );
        let status = act(&mut host.world);
        if status == Status::Running {
            host.runs.insert(call.run(), id);
        }
        status
    }

    fn halt(&mut self, call: Call, calls: i32) {
        let host = self.of(call);
        let id = host.runs.remove(&call.run()).expect("only a running action is halted");
        host.world.note(format!("halt {id} ({calls})"));
    }

    /// Follows the running actions to their new ids.
    pub fn take_in(&mut self, report: &Report) {
        for (key, host) in self.0.iter_mut().enumerate() {
            let running = report.running.iter().filter(|run| run.key == key as u64);
            let moved = running.map(|run| {
                (
                    run.id,
                    host.runs.remove(&run.previous_id).expect("the report lists a run that began"),
                )
            });
            let moved: HashMap<RunId, i32> = moved.collect();
            assert_eq!(
                host.runs,
                HashMap::new(),
                "these are neither halted nor reported as running"
            );
            host.runs = moved;
        }
    }
}

pub fn leaves() -> Leaves {
    Bindings::new()
        .action("act", |hosts: &mut Hosts, call: Call, id: i32| {
            hosts.act(call, id, |world| world.act(call.is_start(), id, 0))
        })
        .action("take", |hosts: &mut Hosts, call: Call, id: i32, value: i32| {
            hosts.act(call, id, |world| world.act(call.is_start(), id, value))
        })
        .action(
            "change",
            |hosts: &mut Hosts, call: Call, id: i32, target: &mut i32, calls: &mut i32| {
                hosts.act(call, id, |world| world.change(call.is_start(), id, target, calls))
            },
        )
        .halt("act", |hosts: &mut Hosts, call: Call| hosts.halt(call, 1))
        .halt("take", |hosts: &mut Hosts, call: Call| hosts.halt(call, 1))
        .halt("change", |hosts: &mut Hosts, call: Call, calls: &mut i32| hosts.halt(call, *calls))
        .condition("probe", |hosts: &mut Hosts, call: Call, id: i32, value: i32| {
            hosts.of(call).world.probe(id, value)
        })
        .condition("look", |hosts: &mut Hosts, call: Call, id: i32, found: &mut Option<i32>| {
            hosts.of(call).world.look(id, found)
        })
        .condition("holds", |hosts: &mut Hosts, call: Call, key: i32| {
            hosts.of(call).world.holds(key)
        })
        .query("measure", |hosts: &mut Hosts, call: Call, key: i32| {
            hosts.of(call).world.measure(key)
        })
        .log(|hosts, log| _ = hosts.of(log.call()).world.note(format!("log {log}")))
        .observe(|hosts, observation| {
            let (host, node) = (hosts.of(observation.call), observation.call.run());
            let position = host.open.iter().position(|open| *open == node);
            match observation.change {
                Change::Entered => {
                    assert_eq!(position, None, "{observation:?}");
                    host.open.push(node);
                    host.entered += u64::from(node.to_bits() >> 32 == 0);
                }
                // The node then fails, which ends it.
                Change::Halted { cause: bt_vm::Cause::MissingArgument, by: Some(_), .. } => {
                    assert!(position.is_some())
                }
                _ => {
                    _ = host.open.remove(
                        position.unwrap_or_else(|| panic!("{observation:?} was never entered")),
                    )
                }
            }
        })
}

/// A program, another to attach to it, and a script.
pub struct Case {
    pub seed: u64,
    pub generator: Generator,
    pub models: [Model; 2],
    pub bytecode: [Bytecode; 2],
    pub frames: Vec<Frame>,
}

impl Case {
    pub fn new(seed: u64, frames: usize) -> Self {
        let mut generator = Generator::new(seed);
        let models = [generator.model(), Generator::new(!seed).model()];
        Self {
            seed,
            generator,
            bytecode: [compile(&models[0]), compile(&models[1])],
            models,
            frames: script(seed, frames),
        }
    }

    pub fn link(&self, options: LinkOptions<'_>) -> [Program<Leaves>; 2] {
        self.bytecode
            .each_ref()
            .map(|bytecode| Program::with_options(bytecode, leaves(), options).unwrap())
    }
}

/// Says which case it was, whatever the test that failed.
impl Drop for Case {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("seed {}\n{}attached:\n{}", self.seed, self.models[0], self.models[1]);
        }
    }
}

pub fn compile(model: &Model) -> Bytecode {
    let compiled = bt_compiler::compile_source(&format!("{model}{DECLARATIONS}")).unwrap();
    Bytecode::from_bytes(&compiled.to_bytes()).unwrap()
}

pub fn prepare(
    agent: &mut Agent<Leaves, impl StorageMut<Leaves>>,
    deeds: &[Deed],
    guest: &Program<Leaves>,
    hosts: &mut Hosts,
) {
    let program = agent.program().clone();
    for deed in deeds {
        match *deed {
            Deed::Set(name, value) => {
                let value = match value {
                    Val::None => Value::None,
                    Val::Bool(value) => Value::Bool(value),
                    Val::Int(value) => Value::Int(value),
                    Val::Float(value) => Value::Float(value),
                    Val::Nanos(nanos) => Value::Duration(Duration::from_nanos(nanos)),
                };
                agent.set(program.var(name).unwrap(), value).unwrap();
            }
            Deed::Raise(event) => {
                agent.raise(program.event(&format!("e{event}")).unwrap()).unwrap()
            }
            Deed::Halt => agent.halt(hosts),
            Deed::Attach(true) => drop(agent.attach("job", Agent::new(guest, 7), hosts).unwrap()),
            Deed::Attach(false) => drop(agent.detach("job", hosts).unwrap()),
        }
    }
}

pub fn variables(agent: &Agent<Leaves, impl Storage<Leaves>>) -> String {
    let values = agent.variables().map(|(_, value)| match value {
        Value::Bool(value) => Val::Bool(value),
        Value::Int(value) => Val::Int(value),
        Value::Float(value) => Val::Float(value),
        Value::Duration(value) => Val::Nanos(value.as_nanos()),
        _ => Val::None,
    });
    format!("{:?}", values.collect::<Vec<_>>())
}

/// One agent with its host.
pub struct Solo {
    pub agent: Agent<Leaves>,
    pub guest: Program<Leaves>,
    pub hosts: Hosts,
}

impl Solo {
    pub fn new(case: &Case, options: LinkOptions<'_>) -> Self {
        let [main, guest] = case.link(options);
        Self { agent: Agent::new(&main, case.seed), guest, hosts: Hosts::new([case.seed]) }
    }

    pub fn play(&mut self, frame: &Frame) -> Seen {
        self.play_with(frame, |agent, hosts, dt| agent.tick(hosts, dt))
    }

    pub fn play_with(
        &mut self,
        frame: &Frame,
        tick: impl FnOnce(&mut Agent<Leaves>, &mut Hosts, Duration) -> Status,
    ) -> Seen {
        prepare(&mut self.agent, &frame.deeds, &self.guest, &mut self.hosts);
        let status = tick(&mut self.agent, &mut self.hosts, Duration::from_nanos(frame.dt));
        Seen { status, calls: self.hosts.0[0].world.take(), variables: variables(&self.agent) }
    }

    /// Halts the agent, after which every start must have had its end.
    pub fn finish(mut self) {
        self.agent.halt(&mut self.hosts);
        assert_eq!((&self.hosts.0[0].runs, &self.hosts.0[0].open), (&HashMap::new(), &Vec::new()));
    }
}
