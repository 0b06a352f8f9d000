//! Stored files that use what format 2 added: they open for ever, and go on as they did.
//!
//! For each name, `fixtures/v2/` has the bytecode of `fixtures/NAME.bt`, the saves of an agent and of
//! its group after four ticks, and the trace of twelve. None of these is ever made again.

use std::fs;
use std::ops::Range;

use bt_vm::{
    Agent, Answer, Binding, Bytecode, Dispatch, Group, Leaf, LinkOptions, Log, Program, Request,
    Restore, Status, Unbound,
};

use crate::{Any, DT, Host};

const NAMES: [&str; 3] = ["control", "reuse", "sharing"];

/// [`Any`], with a group beside the host.
#[derive(Clone, Copy)]
struct InGroup;

type World = (Host, Group);

impl Binding for InGroup {
    fn bind(&self, leaf: Leaf<'_>) -> Result<u32, Unbound> {
        Any.bind(leaf)
    }

    fn lends_groups(&self) -> bool {
        true
    }
}

impl Dispatch<World> for InGroup {
    fn act(&self, world: &mut World, request: &mut Request<'_>) -> Status {
        Any.act(&mut world.0, request)
    }

    fn halt(&self, world: &mut World, request: &mut Request<'_>) {
        Any.halt(&mut world.0, request);
    }

    fn ask(&self, world: &mut World, request: &mut Request<'_>) -> bool {
        Any.ask(&mut world.0, request)
    }

    fn query(&self, world: &mut World, request: &mut Request<'_>) -> Answer {
        Any.query(&mut world.0, request)
    }

    fn log(&self, world: &mut World, log: Log<'_>) {
        Any.log(&mut world.0, log);
    }

    fn group<'h>(&self, world: &'h mut World, _: u64) -> Option<&'h mut Group> {
        Some(&mut world.1)
    }
}

fn stored(name: &str, extension: &str) -> Vec<u8> {
    fs::read(format!("tests/fixtures/v2/{name}.{extension}")).unwrap()
}

fn trace(name: &str) -> Vec<String> {
    String::from_utf8(stored(name, "txt")).unwrap().lines().map(String::from).collect()
}

/// The stored bytecode, optimised and not, each with a new world.
fn games(name: &str) -> [(Program<InGroup>, World); 2] {
    let bytecode = Bytecode::from_bytes(&stored(name, "btc")).unwrap();
    [true, false].map(|optimize| {
        let options = LinkOptions::new().optimize(optimize);
        let world = (Host::default(), Group::new([&bytecode]).unwrap());
        (Program::with_options(&bytecode, InGroup, options).unwrap(), world)
    })
}

/// Actions succeed on every fifth tick.
fn play(agent: &mut Agent<InGroup>, world: &mut World, ticks: Range<usize>) -> Vec<String> {
    let tick = |tick: usize| {
        world.0 = Host::succeeding(if tick % 5 == 4 { &["work", "rest", "shout"] } else { &[] });
        world.1.advance(DT);
        let status = agent.tick(world, DT);
        let (own, shared) = (agent.checksum(), world.1.checksum());
        format!("{status} {own:016x} {shared:016x} [{}]", world.0.take())
    };
    ticks.map(tick).collect()
}

#[test]
fn bytecode_runs_as_it_did() {
    for name in NAMES {
        for (program, mut world) in games(name) {
            assert_eq!(play(&mut Agent::new(&program, 5), &mut world, 0..12), trace(name));
        }
    }
}

#[test]
fn saves_go_on_as_they_did() {
    for name in NAMES {
        for (program, mut world) in games(name) {
            world.1.restore(&stored(name, "group.save"), |handle| handle).unwrap();
            let save = stored(name, "save");
            let (mut agent, report) = Restore::new(&program).agent(&save, &mut world).unwrap();
            assert!(report.halted.is_empty() && report.lost_state.is_empty(), "{name}");
            assert_eq!(play(&mut agent, &mut world, 4..12), trace(name)[4..]);
        }
    }
}
