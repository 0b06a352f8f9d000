//! Seven workloads, each run by bt and by its rivals on the same world.

pub mod boxed;
pub mod choice;
pub mod rivals;
pub mod scaling;
pub mod vm;
pub mod workloads;

use workloads::{Boss, Deep, Forager, Guard, Idle, Soldier, Wide, Workload};

/// Some number of agents of one workload, run in one way.
pub trait Runner {
    /// Updates the world, and ticks every agent once.
    fn frame(&mut self);
    /// Sums up the effects of every leaf so far.
    fn checksum(&self) -> u32;
    /// The state of one agent, apart from its world.
    fn bytes_per_agent(&self) -> usize;
}

/// One workload and one way to run it.
#[derive(Clone, Copy)]
pub struct Entry {
    /// The workload's name.
    pub workload: &'static str,
    /// The implementation's name.
    pub implementation: &'static str,
    /// Makes that many agents.
    pub start: fn(usize) -> Box<dyn Runner>,
}

impl Entry {
    /// The numbers of agents that it is measured with.
    pub fn sizes(&self) -> &'static [usize] {
        match (self.workload, self.implementation) {
            (_, "vm_1_thread" | "vm_2_threads") => &[100_000],
            ("idle", "native" | "vm" | "hand") => &[1_000, 100_000, 1_000_000],
            _ => &[1_000, 100_000],
        }
    }
}

/// Every workload with every implementation that can express it.
pub fn entries() -> Vec<Entry> {
    let threaded = [
        Entry {
            workload: Boss::NAME,
            implementation: "vm_1_thread",
            start: vm::threaded::<Boss, 1>,
        },
        Entry {
            workload: Boss::NAME,
            implementation: "vm_2_threads",
            start: vm::threaded::<Boss, 2>,
        },
    ];
    [
        of::<Soldier>(),
        of::<Forager>(),
        of::<Guard>(),
        of::<Deep>(),
        of::<Wide>(),
        of::<Idle>(),
        of::<Boss>(),
        threaded.into(),
    ]
    .concat()
}

fn of<W: Workload>() -> Vec<Entry> {
    let entry = |implementation, start| Entry { workload: W::NAME, implementation, start };
    let mut entries = vec![
        entry("native", vm::crowd::<W, vm::Native> as fn(usize) -> Box<dyn Runner>),
        entry("native_single", vm::alone::<W, vm::Native>),
        entry("vm", vm::crowd::<W, vm::Glue>),
        entry("vm_single", vm::alone::<W, vm::Glue>),
        entry("vm_by_name", vm::alone::<W, vm::ByName>),
        entry("hand", rivals::hand::<W>),
        entry("boxed", rivals::boxed::<W>),
    ];
    entries.extend(W::bonsai().map(|_| entry("bonsai", rivals::bonsai::<W>)));
    entries
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::sync::{Arc, Mutex};

    use bt_vm::{Agent, Answer, Binding, Dispatch, Leaf, Request, Status, Unbound};

    use super::*;

    #[test]
    fn every_implementation_of_a_workload_has_the_same_effects() {
        let checksum = |entry: &Entry, frames| {
            let mut runner = (entry.start)(64);
            (0..frames).for_each(|_| runner.frame());
            runner.checksum()
        };
        for group in entries().chunk_by(|a, b| a.workload == b.workload) {
            // The boss and the soldier take 2,048 ticks to lose all their health.
            let checksums: Vec<_> =
                group.iter().map(|entry| (entry.implementation, checksum(entry, 2100))).collect();
            assert!(
                checksums.iter().all(|(_, sum)| *sum == checksums[0].1),
                "{}: {checksums:?}",
                group[0].workload
            );
            assert_ne!(checksum(&group[0], 2000), checksums[0].1);
        }
    }

    #[test]
    fn every_workload_has_native_code() {
        fn is_native<W: Workload>() -> bool {
            vm::program::<W, _>(W::Leaves::default()).is_native()
        }
        assert!(is_native::<Soldier>() && is_native::<Forager>() && is_native::<Boss>());
        assert!(
            is_native::<Guard>()
                && is_native::<Deep>()
                && is_native::<Wide>()
                && is_native::<Idle>()
        );
    }

    #[test]
    fn no_agent_grows() {
        let limits = [
            ("soldier", 120),
            ("forager", 147),
            ("guard", 24),
            ("deep", 12),
            ("wide", 16),
            ("idle", 56),
            ("boss", 185),
        ];
        for entry in entries().iter().filter(|entry| entry.implementation == "vm") {
            let name = entry.workload;
            let (_, limit) = limits.iter().find(|row| row.0 == name).expect("each has a limit");
            let size = (entry.start)(1).bytes_per_agent();
            assert!(size <= *limit, "{name}: {size} bytes, up from {limit}");
        }
    }

    #[test]
    fn every_leaf_of_the_realistic_workloads_is_called() {
        let soldier = record::<Soldier>();
        assert_eq!(soldier.called, soldier.declared);
        assert_eq!(Vec::from_iter(soldier.halted), ["move_to", "reload"]);

        let forager = record::<Forager>();
        assert_eq!(forager.called, forager.declared);
        assert_eq!(Vec::from_iter(forager.halted), ["groom", "occupy", "play", "sing", "walk_to"]);
    }

    /// The names of a program's leaves, by what has happened to them.
    #[derive(Default)]
    struct Record {
        declared: BTreeSet<String>,
        called: BTreeSet<String>,
        halted: BTreeSet<String>,
    }

    fn record<W: Workload>() -> Record {
        let record = Arc::new(Mutex::default());
        let program = vm::program::<W, _>(Recorder(W::Leaves::default(), Arc::clone(&record)));
        for index in 0..50 {
            let (mut world, mut agent) = (W::new(index), Agent::new(&program, index.into()));
            for _ in 0..2100 {
                world.update();
                world.write(&mut agent);
                agent.tick(&mut world, workloads::TICK);
            }
        }
        std::mem::take(&mut record.lock().unwrap())
    }

    /// Passes everything on to another binding, and keeps a record of it.
    struct Recorder<B>(B, Arc<Mutex<Record>>);

    impl<B> Recorder<B> {
        fn note_call(&self, request: &Request<'_>) -> &B {
            self.1.lock().unwrap().called.insert(request.leaf().name().into());
            &self.0
        }
    }

    impl<B: Binding> Binding for Recorder<B> {
        fn bind(&self, leaf: Leaf<'_>) -> Result<u32, Unbound> {
            self.1.lock().unwrap().declared.insert(leaf.name().into());
            self.0.bind(leaf)
        }
    }

    impl<W, B: Dispatch<W>> Dispatch<W> for Recorder<B> {
        fn act(&self, world: &mut W, request: &mut Request<'_>) -> Status {
            self.note_call(request).act(world, request)
        }

        fn halt(&self, world: &mut W, request: &mut Request<'_>) {
            self.1.lock().unwrap().halted.insert(request.leaf().name().into());
            self.0.halt(world, request);
        }

        fn ask(&self, world: &mut W, request: &mut Request<'_>) -> bool {
            self.note_call(request).ask(world, request)
        }

        fn query(&self, world: &mut W, request: &mut Request<'_>) -> Answer {
            self.note_call(request).query(world, request)
        }
    }
}
