//! Ticks agents on the game's behalf, and traces those that are being followed or recorded.

use std::collections::BTreeMap;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Weak;
use std::sync::mpsc::TryRecvError;
use std::{fmt, io, mem};

use bt_vm::internal::{
    Lifeline, for_each_with_index, lifeline_of_agent, lifeline_of_member, watch_crowd,
};
use bt_vm::{Agent, AgentId, Crowd, Dispatch, Duration, Error, Status, StorageMut};

use crate::link::Listener;
use crate::protocol::{AgentName, Ending, Order};
use crate::session::Session;
use crate::watch::{Watch, Watches};

/// Shows agents to `bt ui --attach`, and keeps their last ticks for `bt ui` to open.
///
/// An agent is known by a name of the game's choosing, and its [key](Agent::key). One that is neither
/// followed nor recorded is ticked as usual, and for the others no result changes. Nothing here ever
/// waits for a viewer.
///
/// ```
/// # use bt_vm::{Agent, Bindings, Duration, Program};
/// # let program = Program::new(&bt_compiler::compile_source("tree main { wait(1s) }")?, Bindings::<()>::new())?;
/// # let (mut agent, mut host) = (Agent::new(&program, 0), ());
/// let mut debugger = bt_debug::Debugger::listen("127.0.0.1:0")?;
/// debugger.record("guard", agent.key(), 600);
///
/// debugger.tick("guard", &mut agent, &mut host, Duration::from_millis(16));
/// assert!(debugger.recording("guard", agent.key()).is_some());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
pub struct Debugger {
    listener: Option<Listener>,
    session: Option<Session>,
    /// The agents that are followed or recorded, by name.
    watches: BTreeMap<String, Watches>,
}

impl Debugger {
    /// One that only records.
    pub fn new() -> Self {
        Self::default()
    }

    /// One that a viewer can attach to, at a loopback address such as `127.0.0.1:7457`. Any program
    /// on this machine can then read and set the agents' variables, shared ones too. A new viewer replaces the last.
    pub fn listen(address: impl ToSocketAddrs) -> io::Result<Self> {
        Ok(Self { listener: Some(Listener::open(address)?), ..Self::default() })
    }

    /// Where it listens, which tells the port if that was given as 0.
    pub fn address(&self) -> Option<SocketAddr> {
        self.listener.as_ref().map(|listener| listener.address)
    }

    /// Keeps the last ticks of the agent with this name and key from now on. 0 ends that.
    ///
    /// The ticks outlive the agent. They are dropped when it is reloaded or rolled back, and when
    /// another agent takes its name and key, which is then recorded in its place.
    pub fn record(&mut self, name: &str, key: u64, ticks: usize) {
        self.watches.entry(name.into()).or_default().add(key).keep(ticks);
        self.drop_if_idle(name, key);
    }

    /// The ticks that have been kept, if any, as the bytes of a `.btr` file. It holds the program.
    pub fn recording(&self, name: &str, key: u64) -> Option<Vec<u8>> {
        self.watches.get(name)?.by_key.get(&key)?.recording(name, key)
    }

    /// Does [`Agent::tick`].
    ///
    /// A borrowed agent is told from an earlier one with its key only by its clock, and is never
    /// seen to be despawned. So prefer [`tick_crowd`](Self::tick_crowd) for the agents of a crowd.
    pub fn tick<B: Dispatch<H> + Send + Sync + 'static, H: ?Sized>(
        &mut self,
        name: &str,
        agent: &mut Agent<B, impl StorageMut<B>>,
        host: &mut H,
        dt: impl Into<Duration>,
    ) -> Status {
        self.hear_viewer();
        if let Some(session) = &mut self.session {
            session.count_turns(agent.program(), (name, agent.key()), 1);
        }
        let is_watched = self.meet(name, agent.key(), lifeline_of_agent(agent));
        self.turn(name, is_watched, agent, host, dt.into())
    }

    /// Does [`Crowd::tick`]. An agent that is followed or recorded is ticked even while it sleeps.
    pub fn tick_crowd<B: Dispatch<H> + Send + Sync + 'static, H: ?Sized>(
        &mut self,
        name: &str,
        crowd: &mut Crowd<B>,
        host: &mut H,
        dt: impl Into<Duration>,
    ) {
        self.hear_viewer();
        if let Some(session) = &mut self.session {
            session.listing.note_crowd(name, crowd);
            let identity = watch_crowd(crowd).0.as_ptr();
            session.count_turns(crowd.program(), identity, crowd.len());
        } else if !self.watches.contains_key(name) {
            return crowd.tick(host, dt);
        }

        let watched = self.watches.get_mut(name).map(|it| it.find_in(crowd)).unwrap_or_default();
        for &(id, key) in &watched {
            self.identify(name, key, || lifeline_of_member(crowd, id).map(Lifeline::watch));
            // Lending an agent has the next frame look at it.
            _ = crowd.get_mut(id);
        }
        for_each_with_index(crowd.advance(dt), |index, mut agent, dt| {
            let is_watched = watched.binary_search_by_key(&index, |(id, _)| id.index()).is_ok();
            self.turn(name, is_watched, &mut agent, host, dt);
        });
    }

    /// Every agent's tick goes through here, unless there is no viewer and nothing to record.
    #[inline]
    fn turn<B: Dispatch<H> + Send + Sync + 'static, H: ?Sized>(
        &mut self,
        name: &str,
        is_watched: bool,
        agent: &mut Agent<B, impl StorageMut<B>>,
        host: &mut H,
        dt: Duration,
    ) -> Status {
        if is_watched && let Some(status) = self.trace(name, agent, host, dt) {
            return status;
        }
        match self.session.as_mut().and_then(|session| session.profiler.as_mut()) {
            Some(profiler) => profiler.tick(agent, host, dt),
            None => agent.tick(host, dt),
        }
    }

    /// Ticks an agent and keeps or sends the frame. It gives `None` if it has not ticked the agent.
    #[inline(never)]
    fn trace<B: Dispatch<H> + Send + Sync + 'static, H: ?Sized>(
        &mut self,
        name: &str,
        agent: &mut Agent<B, impl StorageMut<B>>,
        host: &mut H,
        dt: Duration,
    ) -> Option<Status> {
        let key = agent.key();
        if let Some(ending) = self.watch(name, key)?.check_clock(agent.clock()) {
            self.lose(name, key, ending);
        }
        let watch = self.watches.get_mut(name)?.by_key.get_mut(&key)?;
        watch.tick(name, agent, host, dt, self.session.as_mut())
    }

    /// Lists an agent that is about to be ticked by itself, and says whether it is watched.
    fn meet(&mut self, name: &str, key: u64, mut lifeline: Option<&mut Lifeline>) -> bool {
        if let Some(session) = &mut self.session {
            session.listing.note_agent(name, key, lifeline.as_deref_mut());
        }
        self.identify(name, key, || lifeline.map(Lifeline::watch))
    }

    /// Notes which agent has a name and key now, if they are watched, and says whether they are.
    fn identify(
        &mut self,
        name: &str,
        key: u64,
        lifeline: impl FnOnce() -> Option<Weak<()>>,
    ) -> bool {
        let Some(watch) = self.watch(name, key) else { return false };
        if let Some(ending) = watch.check_lifeline(lifeline()) {
            self.lose(name, key, ending);
        }
        true
    }

    fn lose(&mut self, name: &str, key: u64, ending: Ending) {
        if let Some(session) = self.session.as_mut().filter(|it| it.follows(name, key)) {
            session.lose(ending);
            self.drop_if_idle(name, key);
        }
    }

    fn watch(&mut self, name: &str, key: u64) -> Option<&mut Watch> {
        self.watches.get_mut(name)?.by_key.get_mut(&key)
    }

    fn hear_viewer(&mut self) {
        let Some(listener) = &self.listener else { return };
        if let Some(viewer) = listener.arrivals.try_iter().last() {
            self.change_session(Session::new(viewer).ok());
        }
        while let Some(session) = &mut self.session {
            match session.viewer.orders.try_recv() {
                Err(TryRecvError::Empty) => return,
                Err(TryRecvError::Disconnected) => self.change_session(None),
                Ok(Order::Follow(agent)) => {
                    self.watches.entry(agent.0.clone()).or_default().add(agent.1);
                    if let Some(AgentName(name, key)) = session.follow(agent) {
                        self.drop_if_idle(&name, key);
                    }
                }
                Ok(Order::Profile(order)) => session.profile(order),
                Ok(order) => session.queue(order),
            }
        }
    }

    fn change_session(&mut self, session: Option<Session>) {
        let former = mem::replace(&mut self.session, session);
        if let Some(AgentName(name, key)) = former.and_then(Session::into_followed) {
            self.drop_if_idle(&name, key);
        }
    }

    /// Stops watching an agent that is neither followed nor recorded.
    fn drop_if_idle(&mut self, name: &str, key: u64) {
        if !self.session.as_ref().is_some_and(|session| session.follows(name, key))
            && let Some(watches) = self.watches.get_mut(name)
        {
            watches.remove_unless_recorded(key);
            if watches.by_key.is_empty() {
                self.watches.remove(name);
            }
        }
    }
}

/// Does [`Debugger::tick`] for one agent of a crowd, and knows it as well as one that stands alone.
pub fn tick_member<B: Dispatch<H> + Send + Sync + 'static, H: ?Sized>(
    debugger: &mut Debugger,
    name: &str,
    (crowd, id): (&mut Crowd<B>, AgentId),
    host: &mut H,
    dt: Duration,
) -> Result<Status, Error> {
    debugger.hear_viewer();
    let key = crowd.get(id)?.key();
    if let Some(session) = &mut debugger.session {
        session.count_turns(crowd.program(), (name, key), 1);
    }
    let is_watched = (debugger.session.is_some() || debugger.watch(name, key).is_some())
        && debugger.meet(name, key, lifeline_of_member(crowd, id));
    Ok(debugger.turn(name, is_watched, &mut crowd.get_mut(id)?, host, dt))
}

impl fmt::Debug for Debugger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Debugger").field("address", &self.address()).finish_non_exhaustive()
    }
}
