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
use crate::recording::Recording;
use crate::session::Session;
use crate::tracer::Tracer;
use crate::tree::Tree;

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
    tracer: Option<Box<dyn AnyTracer>>,
    ticks: u64,
    frames: VecDeque<Frame>,
    most_frames: usize,
}

/// A [`Tracer`] for any binding.
trait AnyTracer: Any + Send {
    /// The agent's tree, and those that have been in its slots.
    fn trees(&self) -> (&Tree, &[Tree]);
}

impl<B: Send + Sync + 'static> AnyTracer for Tracer<B> {
    fn trees(&self) -> (&Tree, &[Tree]) {
        (self.tree(), self.guests())
    }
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
        let (tree, guests) = self.tracer.as_ref().filter(|_| !self.frames.is_empty())?.trees();
        let (tree, guests, frames) = (tree.clone(), guests.into(), self.frames.clone().into());
        Some(Recording { name: name.into(), key, tree, guests, frames }.into_bytes())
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

    /// Ticks the agent, which has this name, unless its program cannot be traced.
    pub fn tick<B: Dispatch<H> + Send + Sync + 'static, H: ?Sized>(
        &mut self,
        name: &str,
        agent: &mut Agent<B, impl StorageMut<B>>,
        host: &mut H,
        dt: Duration,
        mut session: Option<&mut Session>,
    ) -> Option<Status> {
        let key = agent.key();
        let is_follower = |session: &&mut Session| session.follows(name, key);
        if !downcast::<B>(&mut self.tracer).is_some_and(|tracer| tracer.is_of(agent.program())) {
            self.tracer = Tracer::new(agent.program()).ok().map(|tracer| Box::new(tracer) as _);
            self.frames.clear();
            session.as_deref_mut().into_iter().filter(is_follower).for_each(Session::begin_anew);
        }
        let tracer = downcast::<B>(&mut self.tracer)?;

        if let Some(session) = session.as_deref_mut().filter(is_follower) {
            session.obey(agent, host);
        }
        self.ticks += 1;
        let (status, frame) = match session.as_mut().and_then(|it| it.profiler.as_mut()) {
            Some(profiler) => profiler.trace(tracer, self.ticks, agent, host, dt),
            None => tracer.tick(self.ticks, agent, host, dt, |_| {}),
        };
        self.clock = agent.clock();
        if let Some(session) = session.filter(is_follower) {
            session.show(tracer, &frame, self.lifeline.as_ref());
        }
        self.frames.push_back(frame);
        self.keep(self.most_frames);
        Some(status)
    }
}

fn downcast<B: 'static>(tracer: &mut Option<Box<dyn AnyTracer>>) -> Option<&mut Tracer<B>> {
    (tracer.as_deref_mut()? as &mut dyn Any).downcast_mut()
}
