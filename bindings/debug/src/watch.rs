//! An agent that is followed or recorded: which one it is, its tracer, and the ticks that are kept.
//!
//! A game asks for an agent by name and key, but it uses both again. So a watch also holds the
//! agent's lifeline and clock, and starts afresh when they show that the agent is another.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::mem;
use std::sync::Weak;

use bt_vm::internal::{find_keys, watch_crowd};
use bt_vm::{Agent, AgentId, Crowd, Dispatch, Duration, Status, StorageMut};

use crate::frame::Frame;
use crate::protocol::Ending;
use crate::recording::{Recording, Subject};
use crate::session::Session;
use crate::tracer::Tracer;

/// The watched agents of one name.
#[derive(Default)]
pub(crate) struct Watches {
    pub by_key: BTreeMap<u64, Watch>,
    /// What was found in each crowd since the keys last changed, by the address of its lifeline.
    searches: HashMap<usize, Search>,
}

struct Search {
    crowd: Weak<()>,
    /// The crowd's count of changes at the time.
    changes: u64,
    found: Vec<(AgentId, u64)>,
}

#[derive(Default)]
pub(crate) struct Watch {
    /// A borrowed agent has none.
    lifeline: Option<Weak<()>>,
    /// The agent's clock after its last tick.
    clock: Duration,
    /// A `Tracer<B>`, and what it is for.
    tracer: Option<(Box<dyn Any + Send>, Subject)>,
    ticks: u64,
    frames: VecDeque<Frame>,
    most_frames: usize,
}

impl Watches {
    pub fn add(&mut self, key: u64) -> &mut Watch {
        self.by_key.entry(key).or_insert_with(|| {
            self.searches.clear();
            Watch::default()
        })
    }

    pub fn remove_unless_recorded(&mut self, key: u64) {
        if self.by_key.get(&key).is_some_and(|watch| watch.most_frames == 0) {
            self.by_key.remove(&key);
            self.searches.clear();
        }
    }

    /// The watched agents of a crowd, with their keys, in the order of their ticks. Of several
    /// with one key, it is the first.
    pub fn find_in<B>(&mut self, crowd: &mut Crowd<B>) -> Vec<(AgentId, u64)> {
        let (lifeline, changes) = watch_crowd(crowd);
        let address = lifeline.as_ptr().addr();
        match self.searches.get(&address) {
            Some(search) if search.changes == changes => return search.found.clone(),
            Some(_) => {}
            None => self.searches.retain(|_, search| search.crowd.strong_count() > 0),
        }
        let mut found = find_keys(crowd, &Vec::from_iter(self.by_key.keys().copied()));
        let mut seen = BTreeSet::new();
        found.retain(|&(_, key)| seen.insert(key));
        self.searches.insert(address, Search { crowd: lifeline, changes, found: found.clone() });
        found
    }
}

impl Watch {
    pub fn keep(&mut self, ticks: usize) {
        self.most_frames = ticks;
        self.frames.drain(..self.frames.len().saturating_sub(ticks));
    }

    pub fn recording(&self, name: &str, key: u64) -> Option<Vec<u8>> {
        let (_, subject) = self.tracer.as_ref().filter(|_| !self.frames.is_empty())?;
        let frames = self.frames.iter().cloned().collect();
        Some(Recording::write(name.into(), key, subject.clone(), frames))
    }

    /// Takes the lifeline of the agent that has the name and key now. If that is another agent, it
    /// says what has become of the last one.
    pub fn check_lifeline(&mut self, lifeline: Option<Weak<()>>) -> Option<Ending> {
        let ending = match (&self.lifeline, &lifeline) {
            (Some(old), _) if old.strong_count() == 0 => Some(Ending::Despawned),
            (Some(old), Some(new)) if !old.ptr_eq(new) => Some(Ending::Replaced),
            _ => None,
        };
        if ending.is_some() {
            *self = Self { most_frames: self.most_frames, ..Self::default() };
        }
        self.lifeline = lifeline.or(self.lifeline.take());
        ending
    }

    /// Takes the agent's clock before a tick. One that has gone back means a rollback, after which
    /// the earlier ticks no longer lead to the agent's state. If it is back at zero, as after a
    /// reset, or if there is no lifeline to go by, the agent counts as another.
    pub fn check_clock(&mut self, clock: Duration) -> Option<Ending> {
        if clock >= mem::replace(&mut self.clock, clock) {
            return None;
        }
        self.tracer = None;
        (clock == Duration::ZERO || self.lifeline.is_none()).then(|| {
            self.ticks = 0;
            Ending::Replaced
        })
    }

    /// Ticks the agent, unless its program cannot be traced. `session` is given if it follows it.
    pub fn tick<B: Dispatch<H> + Send + Sync + 'static, H: ?Sized>(
        &mut self,
        agent: &mut Agent<B, impl StorageMut<B>>,
        host: &mut H,
        dt: Duration,
        mut session: Option<&mut Session>,
    ) -> Option<Status> {
        let program = agent.program();
        let tracer = self.tracer.as_ref().and_then(|(tracer, _)| tracer.downcast_ref());
        if !tracer.is_some_and(|tracer: &Tracer<B>| tracer.is_of(program)) {
            self.tracer =
                Tracer::new(program).ok().map(|it| (Box::new(it) as _, Subject::of(program)));
            self.frames.clear();
            session.iter_mut().for_each(|session| session.begin_anew());
        }
        let (tracer, subject) = self.tracer.as_mut()?;
        let tracer = tracer.downcast_mut::<Tracer<B>>()?;

        session.iter_mut().for_each(|session| session.obey(agent, host));
        self.ticks += 1;
        let (status, frame) = tracer.tick(self.ticks, agent, host, dt);
        self.clock = agent.clock();
        if let Some(session) = session {
            session.show(subject, &frame, self.lifeline.as_ref());
        }
        self.frames.push_back(frame);
        self.keep(self.most_frames);
        Some(status)
    }
}
