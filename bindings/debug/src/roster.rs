//! Keeps a viewer's list of agents up to date, on a thread of its own, by sending only what changes.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::mem;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, TryRecvError};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use crate::link::Outbox;
use crate::protocol::{Ending, Tidings};

/// How long the roster rests between two rounds.
const REST: Duration = Duration::from_millis(100);

/// From the game's thread.
pub(crate) enum Report {
    /// It replaces any earlier entry with the same lifeline.
    Keys(Entry),
    /// The agent that is followed after so many choices.
    Followed(u64, Weak<()>),
}

/// An agent that stands alone, or a crowd. Its keys are in use for as long as its lifeline lives.
pub(crate) struct Entry {
    pub name: Arc<str>,
    pub lifeline: Weak<()>,
    pub keys: Vec<u64>,
}

pub(crate) struct Roster {
    outbox: Outbox,
    /// By the address of their lifelines.
    entries: HashMap<usize, Entry>,
    /// The keys that the viewer has for each name, sorted.
    told: BTreeMap<Arc<str>, Vec<u64>>,
    /// The names whose keys may be others by now.
    stale: BTreeSet<Arc<str>>,
    followed: Option<(u64, Weak<()>)>,
}

impl Roster {
    pub fn new(outbox: Outbox) -> Self {
        let (entries, told, stale) = Default::default();
        Self { outbox, entries, told, stale, followed: None }
    }

    /// Makes rounds, and counts them, until the game's end of `reports` is dropped.
    pub fn run(mut self, reports: &Receiver<Report>, rounds: &AtomicU64) {
        loop {
            thread::sleep(REST);
            // A game may report faster than this takes it in.
            let start = Instant::now();
            while start.elapsed() < REST {
                match reports.try_recv() {
                    Ok(report) => self.take_in(report),
                    Err(TryRecvError::Empty) => break,
                    Err(TryRecvError::Disconnected) => return,
                }
            }
            self.drop_the_dead();
            if !self.outbox.is_behind() {
                self.tell_changes();
            }
            rounds.fetch_add(1, Ordering::Relaxed);
        }
    }

    fn take_in(&mut self, report: Report) {
        match report {
            Report::Keys(entry) => {
                self.stale.insert(entry.name.clone());
                let former = self.entries.insert(entry.lifeline.as_ptr().addr(), entry);
                self.stale.extend(former.map(|entry| entry.name));
            }
            Report::Followed(choice, lifeline) => self.followed = Some((choice, lifeline)),
        }
    }

    fn drop_the_dead(&mut self) {
        let dead = self.entries.extract_if(|_, entry| entry.lifeline.strong_count() == 0);
        self.stale.extend(dead.map(|(_, entry)| entry.name));
        if let Some((choice, _)) = self.followed.take_if(|(_, it)| it.strong_count() == 0) {
            self.outbox.tell(Tidings::Ended(choice, Ending::Despawned));
        }
    }

    fn tell_changes(&mut self) {
        if self.stale.is_empty() {
            return;
        }
        let stale = mem::take(&mut self.stale).into_iter();
        let mut current = BTreeMap::from_iter(stale.map(|name| (name, Vec::new())));
        for entry in self.entries.values() {
            if let Some(keys) = current.get_mut(&entry.name) {
                keys.extend_from_slice(&entry.keys);
            }
        }
        for (name, mut keys) in current {
            keys.sort();
            keys.dedup();
            let told = self.told.remove(&name).unwrap_or_default();
            let (added, removed) = (difference(&keys, &told), difference(&told, &keys));
            if !added.is_empty() || !removed.is_empty() {
                self.outbox.tell(Tidings::Agents { name: name.to_string(), added, removed });
            }
            if !keys.is_empty() {
                self.told.insert(name, keys);
            }
        }
    }
}

/// The keys of `these` that are not among `those`. Both are sorted.
fn difference(these: &[u64], those: &[u64]) -> Vec<u64> {
    let mut those = those.iter().peekable();
    let is_missing = |key: &u64| {
        while those.next_if(|&other| other < key).is_some() {}
        those.peek() != Some(&key)
    };
    these.iter().copied().filter(is_missing).collect()
}
