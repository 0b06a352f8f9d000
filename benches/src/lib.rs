//! Five workloads, each run by bt and by its rivals on the same world.

pub mod boxed;
pub mod choice;
pub mod rivals;
pub mod scaling;
pub mod vm;
pub mod workloads;

use workloads::{Boss, Deep, Guard, Idle, Wide, Workload};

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
            ("idle", "vm" | "hand") => &[1_000, 100_000, 1_000_000],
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
    [of::<Guard>(), of::<Deep>(), of::<Wide>(), of::<Idle>(), of::<Boss>(), threaded.into()]
        .concat()
}

fn of<W: Workload>() -> Vec<Entry> {
    let entry = |implementation, start| Entry { workload: W::NAME, implementation, start };
    let mut entries = vec![
        entry("vm", vm::crowd::<W> as fn(usize) -> Box<dyn Runner>),
        entry("vm_single", vm::single::<W>),
        entry("vm_by_name", vm::by_name::<W>),
        entry("hand", rivals::hand::<W>),
        entry("boxed", rivals::boxed::<W>),
    ];
    entries.extend(W::bonsai().map(|_| entry("bonsai", rivals::bonsai::<W>)));
    entries
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_implementation_of_a_workload_has_the_same_effects() {
        let checksum = |entry: &Entry, frames| {
            let mut runner = (entry.start)(200);
            (0..frames).for_each(|_| runner.frame());
            runner.checksum()
        };
        for group in entries().chunk_by(|a, b| a.workload == b.workload) {
            // The boss takes 2,048 ticks to go through all its phases.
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
    fn agents_are_no_larger_than_their_targets() {
        let sizes = entries()
            .into_iter()
            .filter(|entry| entry.implementation == "vm")
            .map(|entry| (entry.start)(1).bytes_per_agent());
        let sizes: Vec<usize> = sizes.collect();
        assert!(
            sizes.iter().zip([24, 24, 24, 56, 192]).all(|(size, target)| *size <= target),
            "{sizes:?}"
        );
    }
}
