//! The game's share of listing its agents: it reports each agent once, and each crowd when it has
//! changed. The [roster](crate::roster) does the rest on a thread of its own.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak, mpsc};
use std::{io, mem, thread};

use bt_vm::Crowd;
use bt_vm::internal::{Lifeline, keys_of, watch_crowd};

use crate::link::Outbox;
use crate::roster::{Entry, Report, Roster};

/// A borrowed agent stays listed for at least this many of the roster's rounds after a tick.
const BORROWED_ROUNDS: u64 = 100;

/// No two names, of any sessions, get the same mark. A new lifeline has 0.
static NEXT_MARK: AtomicU64 = AtomicU64::new(1);

pub(crate) struct Listing {
    reports: mpsc::Sender<Report>,
    /// How many rounds the roster has made.
    round: Arc<AtomicU64>,
    /// The round in which the borrowed agents were last aged.
    aged_in: u64,
    names: BTreeMap<Arc<str>, Listed>,
}

/// What has been reported under one name.
struct Listed {
    name: Arc<str>,
    /// What the lifeline of an agent is marked with once it has been reported.
    mark: u64,
    /// By the address of their lifelines.
    crowds: HashMap<usize, ListedCrowd>,
    /// Lifelines that stand in for those of borrowed agents, by key. A tick puts one among the
    /// recent ones, which become the older ones in time, and are then dropped.
    recent: HashMap<u64, Lifeline>,
    older: HashMap<u64, Lifeline>,
    /// Something has been ticked under the name since the last ageing.
    is_in_use: bool,
}

struct ListedCrowd {
    lifeline: Weak<()>,
    changes: u64,
    round: u64,
}

impl Listing {
    pub fn start(outbox: Outbox) -> io::Result<Self> {
        let ((reports, inbox), round) = (mpsc::channel(), Arc::<AtomicU64>::default());
        let count = round.clone();
        thread::Builder::new().spawn(move || Roster::new(outbox).run(&inbox, &count))?;
        Ok(Self { reports, round, aged_in: 0, names: BTreeMap::new() })
    }

    pub fn note_agent(&mut self, name: &str, key: u64, lifeline: Option<&mut Lifeline>) {
        self.age();
        let Some(listed) = self.names.get_mut(name) else {
            return self.add(name).note_agent(name, key, lifeline);
        };
        listed.is_in_use = true;
        let lifeline = lifeline.unwrap_or_else(|| {
            listed
                .recent
                .entry(key)
                .or_insert_with(|| listed.older.remove(&key).unwrap_or_default())
        });
        if lifeline.mark != listed.mark {
            lifeline.mark = listed.mark;
            let entry =
                Entry { name: listed.name.clone(), lifeline: lifeline.watch(), keys: vec![key] };
            _ = self.reports.send(Report::Keys(entry));
        }
    }

    /// A crowd that keeps changing is reported once in a round.
    pub fn note_crowd<B>(&mut self, name: &str, crowd: &mut Crowd<B>) {
        let round = self.age();
        let Some(listed) = self.names.get_mut(name) else {
            return self.add(name).note_crowd(name, crowd);
        };
        listed.is_in_use = true;
        let (lifeline, changes) = watch_crowd(crowd);
        let address = lifeline.as_ptr().addr();
        match listed.crowds.get(&address) {
            Some(last) if last.changes == changes || last.round == round => return,
            Some(_) => {}
            None => listed.crowds.retain(|_, crowd| crowd.lifeline.strong_count() > 0),
        }
        listed.crowds.insert(address, ListedCrowd { lifeline: lifeline.clone(), changes, round });
        let entry = Entry { name: listed.name.clone(), lifeline, keys: keys_of(crowd) };
        _ = self.reports.send(Report::Keys(entry));
    }

    /// Has the viewer told when the followed agent is gone, even if the game ticks nothing after.
    pub fn report_end_of(&self, choice: u64, lifeline: Weak<()>) {
        _ = self.reports.send(Report::Followed(choice, lifeline));
    }

    #[cold]
    fn add(&mut self, name: &str) -> &mut Self {
        let (name, mark) = (Arc::<str>::from(name), NEXT_MARK.fetch_add(1, Ordering::Relaxed));
        let (crowds, recent, older) = Default::default();
        self.names
            .insert(name.clone(), Listed { name, mark, crowds, recent, older, is_in_use: true });
        self
    }

    /// Forgets the borrowed agents and the names that are no longer ticked, and gives the round.
    fn age(&mut self) -> u64 {
        let round = self.round.load(Ordering::Relaxed);
        if round >= self.aged_in + BORROWED_ROUNDS {
            self.aged_in = round;
            // A game may give each agent a name of its own. One that comes back is reported again.
            self.names.retain(|_, listed| {
                listed.older = mem::take(&mut listed.recent);
                mem::take(&mut listed.is_in_use)
            });
        }
        round
    }
}
