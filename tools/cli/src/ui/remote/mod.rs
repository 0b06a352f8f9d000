//! The viewer's end of the connection to a game: which agent is followed, and how things stand.

mod dial;
mod directory;

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use bt_debug::internal::{
    AgentName, Ending, Frame, LONGEST_ORDER, Order, ProfileOrder, Subject, Tidings,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use self::dial::{Dial, Event, Line, Obstacle};
use self::directory::Directory;
use super::profiling::Profiling;
use super::reel::MOST_FRAMES;
use super::sandbox::Deed;
use super::timeline::Timeline;
use super::view::Diagnostic;
use super::{Answer, values};
use crate::failure::Outcome;

/// An agent that has had no tick for this long is said not to be ticking.
const LULL: Duration = Duration::from_secs(1);
/// The page is sent no more agents than this at a time.
const MOST_LISTED: usize = 1000;

pub struct Remote {
    /// That of the agent that is being followed.
    pub timeline: Option<Timeline>,
    /// Counts the times that the timeline has begun anew.
    pub revision: u64,
    pub profiling: Profiling,
    /// How many of the orders to the game's profiler are yet to be answered.
    unanswered: usize,
    address: SocketAddr,
    dial: Dial,
    line: Result<Line, Obstacle>,
    has_been_attached: bool,
    agents: Directory,
    /// It outlives the connection, so the same agent is followed when the game restarts.
    followed: Option<Followed>,
    /// How many times this connection has chosen an agent, and how many of them the game has heard.
    choices: u64,
    choices_heard: u64,
    /// Why the agent's program cannot be shown.
    trouble: Option<String>,
    /// What the game last refused, until the page has been told.
    refusal: Option<String>,
}

struct Followed {
    agent: AgentName,
    /// When it was chosen, or last ticked.
    since: Instant,
    /// Its clock after its last tick, if it has had one since it was chosen.
    clock: Option<i64>,
    ending: Option<Ending>,
}

/// How things stand. The page's `game/states.js` has the words for each.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum State {
    Waiting,
    Gone,
    Silent,
    NotAGame,
    OtherVersion,
    TakenOver,
    NoAgents,
    Chosen,
    Missing,
    NotTicking,
    Live,
    Despawned,
    Replaced,
}

/// A key is text, since the page's numbers have only 53 bits.
#[derive(Deserialize)]
#[serde(tag = "verb", rename_all = "snake_case")]
pub enum Verb {
    Follow {
        name: String,
        key: String,
    },
    /// The first so many agents that match.
    Agents {
        query: String,
        most: usize,
    },
    /// Takes the game from another viewer.
    TakeOver,
}

impl Remote {
    /// The game need not be running yet.
    pub fn attach(address: SocketAddr) -> Outcome<Self> {
        Ok(Self {
            timeline: None,
            revision: 0,
            profiling: Profiling::default(),
            unanswered: 0,
            address,
            dial: Dial::start(address)?,
            line: Err(Obstacle::Absent),
            has_been_attached: false,
            agents: Directory::default(),
            followed: None,
            choices: 0,
            choices_heard: 0,
            trouble: None,
            refusal: None,
        })
    }

    pub fn title(&self) -> String {
        self.address.to_string()
    }

    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.trouble.iter().map(Diagnostic::error).collect()
    }

    /// What the page shows of the game. It asks for the list of agents only while that is open.
    pub fn news(&mut self) -> Json {
        let followed = self.followed.as_ref().map(|followed| &followed.agent);
        json!({
            "state": self.state(),
            "detail": if let Err(Obstacle::Refused(words)) = &self.line { Some(words) } else { None },
            "following": followed.map(describe),
            "isListed": followed.is_some_and(|agent| self.agents.contains(agent)),
            "isConnected": self.line.is_ok(),
            "refusal": self.refusal.take(),
        })
    }

    pub fn answer(&mut self, verb: Verb) -> Answer<Json> {
        match verb {
            Verb::Follow { name, key } => {
                let key = key.parse().map_err(|_| format!("`{key}` is not an agent's key"))?;
                self.follow(AgentName(name, key))?;
            }
            Verb::Agents { query, most } => {
                let (found, count) = self.agents.search(&query, most.min(MOST_LISTED));
                let found = Json::from_iter(found.iter().map(describe));
                return Ok(json!({ "found": found, "count": count, "total": self.agents.len() }));
            }
            Verb::TakeOver if self.state() == State::TakenOver => self.dial.take_over(),
            Verb::TakeOver => {}
        }
        Ok(Json::Null)
    }

    pub fn act(&mut self, deed: Deed) -> Answer {
        match self.state() {
            State::Despawned | State::Replaced => {
                return Err("the agent is gone, so nothing was changed".into());
            }
            // An old game would keep the order for whichever agent has the key next.
            State::NotTicking if self.is_old() => {
                return Err("the agent is not ticking, and may be gone".into());
            }
            _ => {}
        }
        let timeline = self.timeline.as_ref().ok_or("no agent is being followed")?;
        if timeline.is_in_slot() {
            return Err("a game takes orders only for the agent that it ticks".into());
        }
        let module = timeline.own.module();
        let order = match deed {
            Deed::Set { name, text } => {
                Order::Set(name.clone(), values::of_variable(module, &name, &text)?.into())
            }
            Deed::Raise { name, data } => match values::of_event(module, &name, &data)? {
                // A game whose events have no data may be too old to know the other order.
                data if data.is_empty() => Order::Raise(name),
                data => Order::RaiseWith(name, data.into_iter().map(|(_, it)| it.into()).collect()),
            },
            _ => return Err("that is up to the game".into()),
        };
        self.order(&order)
    }

    /// Starts a new profile, or stops this one, or with neither only asks for the latest counts.
    pub fn profile(&mut self, switch: Option<bool>) -> Answer {
        let order = match (switch, self.profiling.is_on) {
            (Some(true), _) if self.is_old() => {
                return Err("the game's `bt-debug` is too old to have a profiler".into());
            }
            (Some(true), _) => ProfileOrder::Start,
            (Some(false), true) => ProfileOrder::Stop,
            // A game that is paused must not come back to a heap of requests.
            (None, true) if self.unanswered == 0 => ProfileOrder::Report,
            _ => return Ok(()),
        };
        self.order(&Order::Profile(order))?;
        self.unanswered += 1;
        switch.into_iter().for_each(|is_on| self.profiling.switch(is_on));
        Ok(())
    }

    /// Takes in what the game has sent.
    pub fn hear(&mut self) {
        // A game can tick faster than this can take it in.
        for _ in 0..MOST_FRAMES {
            match self.dial.events.try_recv() {
                Ok(Event::Heard(tidings)) => self.take_in(tidings),
                Ok(Event::Attached(line)) => self.begin(line),
                Ok(Event::Unattached(obstacle)) => {
                    (self.line, self.agents) = (Err(obstacle), Directory::default());
                    self.profiling.switch(false);
                }
                Err(_) => return,
            }
        }
    }

    /// Whether the game speaks version 1 of the protocol, and so hangs up on any later order.
    fn is_old(&self) -> bool {
        self.line.as_ref().is_ok_and(|line| line.is_old)
    }

    fn state(&self) -> State {
        let followed = match (&self.line, &self.followed) {
            (Err(Obstacle::Absent), _) if self.has_been_attached => return State::Gone,
            (Err(Obstacle::Absent), _) => return State::Waiting,
            (Err(Obstacle::Silent), _) => return State::Silent,
            (Err(Obstacle::NotAGame), _) => return State::NotAGame,
            (Err(Obstacle::Refused(_)), _) => return State::OtherVersion,
            (Err(Obstacle::OtherViewer), _) => return State::TakenOver,
            (Ok(_), None) => return State::NoAgents,
            (Ok(_), Some(followed)) => followed,
        };
        match (followed.ending, followed.clock, followed.since.elapsed() < LULL) {
            (Some(Ending::Despawned), ..) => State::Despawned,
            (Some(Ending::Replaced), ..) => State::Replaced,
            (None, Some(_), true) => State::Live,
            (None, None, true) => State::Chosen,
            (None, None, false) if !self.agents.contains(&followed.agent) => State::Missing,
            (None, _, false) => State::NotTicking,
        }
    }

    fn begin(&mut self, line: Line) {
        (self.line, self.has_been_attached) = (Ok(line), true);
        (self.agents, self.choices, self.choices_heard) = (Directory::default(), 0, 0);
        self.profiling.switch(false);
        self.unanswered = 0;
        if let Some(followed) = &self.followed {
            // If this fails, the connection has ended again.
            _ = self.follow(followed.agent.clone());
        }
    }

    fn take_in(&mut self, tidings: Tidings) {
        match tidings {
            Tidings::Agent(AgentName(name, key)) => self.list(name, &[key], &[]),
            Tidings::Agents { name, added, removed } => self.list(name, &added, &removed),
            Tidings::Switched(choices) => self.choices_heard = choices,
            Tidings::Following(agent, subject) => self.introduce(&agent, &subject),
            Tidings::Guest(subject) => match (subject.link(), &mut self.timeline) {
                (Ok(program), Some(timeline)) => timeline.add_guest(program),
                (Ok(_), None) => {}
                (Err(error), _) => self.refusal = Some(error),
            },
            Tidings::Profile { known, trees, profiles } => {
                self.unanswered = self.unanswered.saturating_sub(1);
                if let Err(error) = self.profiling.hear(known, &trees, profiles) {
                    self.refusal = Some(error);
                }
            }
            Tidings::Frame(frame) => self.add_frame(*frame),
            Tidings::Ended(choice, ending) => {
                if let Some(followed) = self.followed.as_mut().filter(|_| choice == self.choices) {
                    followed.ending.get_or_insert(ending);
                }
            }
            Tidings::Refusal(refusal) => self.refusal = Some(refusal),
            Tidings::Welcome { .. } => {}
        }
    }

    /// The first agent is followed unasked.
    fn list(&mut self, name: String, added: &[u64], removed: &[u64]) {
        self.agents.change(name, added, removed);
        if self.followed.is_none()
            && let Some(first) = self.agents.first()
        {
            _ = self.follow(first);
        }
    }

    /// Until the game has heard of a choice, it goes on with the agent before. There is no timeline
    /// meanwhile, so that agent's frames are dropped.
    fn introduce(&mut self, agent: &AgentName, subject: &Subject) {
        let is_followed = |it: &Followed| it.agent == *agent && it.ending.is_none();
        if self.followed.as_ref().is_some_and(is_followed)
            && (self.is_old() || self.choices_heard == self.choices)
        {
            let program = subject.link();
            self.trouble = program.as_ref().err().cloned();
            self.timeline = program.ok().map(Timeline::new);
            self.revision += 1;
        }
    }

    fn add_frame(&mut self, frame: Frame) {
        let is_old = self.is_old();
        let is_introduced = self.timeline.is_some() || self.trouble.is_some();
        let Some(followed) = self.followed.as_mut().filter(|_| is_introduced) else { return };
        // An old game goes on with the next agent that has the key. Only the clock shows that.
        if is_old && Some(frame.clock) < followed.clock {
            followed.ending = Some(Ending::Replaced);
        }
        if followed.ending.is_none() {
            (followed.since, followed.clock) = (Instant::now(), Some(frame.clock));
            if let Some(timeline) = &mut self.timeline {
                timeline.push(frame);
            }
        }
    }

    fn follow(&mut self, agent: AgentName) -> Answer {
        self.order(&Order::Follow(agent.clone()))?;
        self.choices += 1;
        self.followed = Some(Followed { agent, since: Instant::now(), clock: None, ending: None });
        (self.timeline, self.trouble) = (None, None);
        self.revision += 1;
        Ok(())
    }

    fn order(&mut self, order: &Order) -> Answer {
        let line = self.line.as_mut().map_err(|_| "no game is attached")?;
        if serde_json::to_vec(order).is_ok_and(|bytes| bytes.len() as u64 >= LONGEST_ORDER) {
            return Err(format!("a game takes at most {LONGEST_ORDER} bytes at a time"));
        }
        line.send(order).map_err(|error| format!("the game cannot be reached: {error}"))
    }
}

fn describe(AgentName(name, key): &AgentName) -> Json {
    json!({ "name": name, "key": key.to_string() })
}
