//! Runs a workload without bt.

use bonsai_bt::{BT, Behavior, Event, UpdateArgs};
use bt_vm::Status;

use crate::Runner;
use crate::workloads::{Effects, Leaf, Pokes, Workload, scatter};

/// A state of type `S` for each agent, beside the worlds.
struct Rival<W, S, T> {
    worlds: Vec<W>,
    states: Vec<S>,
    now: u32,
    pokes: Pokes,
    tick: T,
    wake: fn(&mut S),
    bytes: usize,
}

fn start<W: Workload, S: 'static>(
    agents: usize,
    new: impl Fn() -> S,
    tick: impl Fn(&mut W, &mut S, u32) + 'static,
    wake: fn(&mut S),
    bytes: usize,
) -> Box<dyn Runner> {
    let now = W::STAGGER;
    let (worlds, states) = (0..agents as u32)
        .map(|index| {
            let (mut world, mut state) = (W::new(index), new());
            for earlier in (0..scatter(index) % W::STAGGER).rev() {
                world.update();
                tick(&mut world, &mut state, now - earlier);
            }
            (world, state)
        })
        .unzip();
    Box::new(Rival { worlds, states, now, pokes: Pokes::default(), tick, wake, bytes })
}

impl<W: Workload, S, T: Fn(&mut W, &mut S, u32)> Runner for Rival<W, S, T> {
    fn frame(&mut self) {
        self.now += 1;
        self.pokes.next::<W>(self.worlds.len(), |agent, variable, value| {
            self.worlds[agent].poke(variable, value);
            (self.wake)(&mut self.states[agent]);
        });
        let now = self.now;
        for (world, state) in self.worlds.iter_mut().zip(&mut self.states) {
            world.update();
            (self.tick)(world, state, now);
        }
    }

    fn checksum(&self) -> u32 {
        Effects::of(&self.worlds)
    }

    fn bytes_per_agent(&self) -> usize {
        size_of::<S>() + self.bytes
    }
}

/// The behaviour written as a state machine: the limit.
pub fn hand<W: Workload>(agents: usize) -> Box<dyn Runner> {
    start(agents, W::Hand::default, W::hand, W::wake, 0)
}

/// A tree of boxed nodes for each agent.
pub fn boxed<W: Workload>(agents: usize) -> Box<dyn Runner> {
    start(
        agents,
        W::boxed,
        |world, tree, now| _ = tree.tick(world, now),
        |_| {},
        W::boxed().bytes(),
    )
}

/// The bonsai-bt crate. Its bytes count one copy of the tree, and so are a lower bound.
pub fn bonsai<W: Workload>(agents: usize) -> Box<dyn Runner> {
    let behavior = W::bonsai().expect("bonsai can express the workload");
    let event = Event::from(UpdateArgs { dt: 1.0 });
    let tick = move |world: &mut W, tree: &mut BT<Leaf<W>, ()>, _| {
        tree.tick(&event, &mut |call, _| match (call.action.0)(world, call.action.1) {
            Status::Success => (bonsai_bt::Success, 0.0),
            Status::Failure => (bonsai_bt::Failure, 0.0),
            Status::Running => bonsai_bt::RUNNING,
        });
        if tree.is_finished() {
            tree.reset_bt();
        }
    };
    start(
        agents,
        || BT::new(behavior.clone(), ()),
        tick,
        |_| {},
        nodes(&behavior) * size_of_val(&behavior),
    )
}

fn nodes<A>(behavior: &Behavior<A>) -> usize {
    use Behavior::*;
    match behavior {
        Select(all)
        | Sequence(all)
        | MemorylessSelector(all)
        | MemorylessSequence(all)
        | Race(all) => 1 + all.iter().map(nodes).sum::<usize>(),
        _ => 1,
    }
}
