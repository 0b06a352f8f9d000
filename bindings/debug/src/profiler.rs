//! Counts what each node costs, over any number of agents and programs.
//!
//! An agent that is asleep is ticked as ever. One that is awake runs optimised code with counters
//! in it, so it makes the same calls as it would have made, and falls asleep when it would have.

use std::any::Any;
use std::collections::HashSet;
use std::hash::{BuildHasher, Hash};
use std::time::Instant;

use bt_vm::internal::{Glimpse, Interest, NodeId, Probe, Sign, State};
use bt_vm::{Agent, Dispatch, Duration, Program, Status, StorageMut};

use crate::frame::Frame;
use crate::profile::{Cost, Profile};
use crate::tracer::Tracer;
use crate::tree::{Tree, Trees};

/// Ticks agents, and keeps a [`Profile`] for each tree that they run.
#[derive(Default)]
pub struct Profiler {
    /// A `Probe<B>` for each binding.
    probes: Vec<Box<dyn Any + Send>>,
    ledger: Ledger,
}

#[derive(Default)]
struct Ledger {
    trees: Trees,
    /// One for each tree.
    accounts: Vec<Account>,
    /// The host is being called, for this tree and node, since then.
    call: Option<(usize, NodeId, Instant)>,
    /// The nodes, each with its tree, that have kept the agent awake in this tick.
    stirrers: Vec<(usize, NodeId)>,
}

struct Account {
    /// Its `nodes` are kept in `costs`.
    totals: Profile,
    /// By a node's distance from the root.
    costs: Vec<Cost>,
    /// The hashes of those who have had their turn in the latest frame.
    present: HashSet<u64>,
}

impl Profiler {
    /// Counts a turn for each of `count` agents, which are a crowd or one agent. A game does not
    /// say where its frames begin, so a frame is taken to begin when `who` comes up again.
    pub fn count_turns<B>(&mut self, program: &Program<B>, who: impl Hash, count: usize) {
        let tree = Tree::of(program);
        let number = self.ledger.number(&tree.bytecode, tree.root);
        let Account { totals, present, .. } = &mut self.ledger.accounts[number];
        let who = present.hasher().hash_one(who);
        if present.contains(&who) {
            present.clear();
        }
        totals.frames += u64::from(present.is_empty());
        totals.turns += count as u64;
        present.insert(who);
    }

    /// Does [`Agent::tick`].
    #[inline(never)]
    pub fn tick<B: Dispatch<H> + Send + Sync + 'static, H: ?Sized>(
        &mut self,
        agent: &mut Agent<B, impl StorageMut<B>>,
        host: &mut H,
        dt: Duration,
    ) -> Status {
        if sleeps_through(agent, dt) {
            return agent.tick(host, dt);
        }
        if !self.probes.iter().any(|probe| probe.is::<Probe<B>>()) {
            self.probes.push(Box::new(Probe::<B>::new(Interest::Costs)));
        }
        let probe = self.probes.iter_mut().find_map(|probe| probe.downcast_mut::<Probe<B>>());
        self.ledger.begin_run();
        let listen = |glimpse: Glimpse<'_>| self.ledger.take_in(glimpse);
        let status = probe.expect("it has just been added").tick(agent, host, dt, listen);
        self.ledger.end_run(agent, status);
        status
    }

    /// Does [`Tracer::tick`]. A tick that the agent would have slept through counts for nothing.
    pub fn trace<B: Dispatch<H>, H: ?Sized>(
        &mut self,
        tracer: &mut Tracer<B>,
        tick: u64,
        agent: &mut Agent<B, impl StorageMut<B>>,
        host: &mut H,
        dt: Duration,
    ) -> (Status, Frame) {
        if sleeps_through(agent, dt) {
            return tracer.tick(tick, agent, host, dt, |_| {});
        }
        self.ledger.begin_run();
        let (status, frame) = tracer.tick(tick, agent, host, dt, |it| self.ledger.take_in(it));
        self.ledger.end_run(agent, status);
        (status, frame)
    }

    /// The trees that have been met. The list only grows.
    pub fn trees(&self) -> &[Tree] {
        &self.ledger.trees
    }

    /// One for each of those trees.
    pub fn profiles(&self) -> Vec<Profile> {
        let profiles = self.trees().iter().zip(&self.ledger.accounts).map(|(tree, account)| {
            let nodes = (tree.root.0..).zip(account.costs.iter().copied());
            let nodes = nodes.filter(|(_, cost)| *cost != Cost::default()).collect();
            Profile { nodes, ..account.totals }
        });
        profiles.collect()
    }
}

fn sleeps_through<B>(agent: &Agent<B, impl StorageMut<B>>, dt: Duration) -> bool {
    agent.sleeps_for() > dt.max(Duration::ZERO)
}

impl Ledger {
    fn number(&mut self, bytecode: &bt_vm::Bytecode, root: NodeId) -> usize {
        let number = self.trees.number(bytecode, root);
        if number == self.accounts.len() {
            let costs = bytecode.module().subtree(root).map(|_| Cost::default()).collect();
            self.accounts.push(Account {
                totals: Profile::default(),
                costs,
                present: HashSet::new(),
            });
        }
        number
    }

    fn cost(&mut self, tree: usize, node: NodeId) -> &mut Cost {
        &mut self.accounts[tree].costs[node.index() - self.trees[tree].root.index()]
    }

    /// A leaf that panicked may have left a run unfinished.
    fn begin_run(&mut self) {
        self.call = None;
        self.stirrers.clear();
    }

    fn take_in(&mut self, Glimpse { sign, state, .. }: Glimpse<'_>) {
        if let Some((tree, node, start)) = self.call.take() {
            self.cost(tree, node).host_time += start.elapsed().as_nanos() as u64;
        }
        let (Sign::Entered(node) | Sign::Calls(node) | Sign::Stirs(node)) = sign else { return };
        let (bytecode, root) = state.tree();
        let tree = self.number(bytecode, root);
        match sign {
            Sign::Entered(_) => self.cost(tree, node).entries += 1,
            Sign::Stirs(_) => self.stirrers.push((tree, node)),
            _ => {
                self.cost(tree, node).calls += 1;
                self.call = Some((tree, node, Instant::now()));
            }
        }
    }

    fn end_run<B>(&mut self, agent: &Agent<B, impl StorageMut<B>>, status: Status) {
        let (bytecode, root) = State::of(agent).tree();
        let own = self.number(bytecode, root);
        self.accounts[own].totals.runs += 1;
        if agent.sleeps_for() > Duration::ZERO {
            return;
        }
        self.accounts[own].totals.restless_runs += 1;
        // A tree that has ended starts again on the next tick.
        if status != Status::Running {
            self.stirrers.push((own, root));
        }
        let mut stirrers = std::mem::take(&mut self.stirrers);
        stirrers.sort_unstable();
        stirrers.dedup();
        stirrers.iter().for_each(|&(tree, node)| self.cost(tree, node).restless_runs += 1);
        self.stirrers = stirrers;
    }
}
