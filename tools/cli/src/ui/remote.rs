//! The viewer's end of the connection to a game.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::mpsc::{self, TryRecvError};
use std::thread;
use std::time::Duration;

use bt_debug::internal::{AgentName, Order, PROTOCOL, Tidings};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::sandbox::Deed;
use super::timeline::{MOST_FRAMES, Timeline};
use super::view::Diagnostic;
use super::{Answer, values};
use crate::failure::{Failure, Outcome};

const PATIENCE: Duration = Duration::from_secs(3);

pub struct Remote {
    /// That of the agent that is being followed.
    pub timeline: Option<Timeline>,
    /// Counts the times that the timeline has begun anew.
    pub revision: u64,
    address: SocketAddr,
    /// Why the agent's program cannot be shown.
    trouble: Option<String>,
    /// In the order in which they were heard of.
    agents: Vec<AgentName>,
    following: Option<usize>,
    /// What the game last refused, until the page has been told.
    refusal: Option<String>,
    is_connected: bool,
    stream: TcpStream,
    tidings: mpsc::Receiver<Tidings>,
}

#[derive(Deserialize)]
#[serde(tag = "verb", rename_all = "snake_case")]
pub enum Verb {
    Follow { agent: usize },
}

impl Remote {
    pub fn attach(address: SocketAddr) -> Outcome<Self> {
        Self::connect(address)
            .map_err(|error| Failure::Message(format!("no game answers at {address}: {error}")))
    }

    pub fn title(&self) -> String {
        self.address.to_string()
    }

    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.trouble.iter().map(Diagnostic::error).collect()
    }

    /// What the page shows of the game.
    pub fn news(&mut self) -> Json {
        let agents = self.agents.iter().map(|agent| format!("{} {}", agent.0, agent.1));
        json!({
            "agents": Json::from_iter(agents),
            "following": self.following,
            "isConnected": self.is_connected,
            "refusal": self.refusal.take(),
        })
    }

    pub fn answer(&mut self, Verb::Follow { agent }: Verb) -> Answer<Json> {
        self.follow(agent).map(|()| Json::Null)
    }

    pub fn act(&mut self, deed: Deed) -> Answer {
        let module = self.timeline.as_ref().ok_or("no agent is being followed")?.module();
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

    /// Takes in what the game has sent.
    pub fn hear(&mut self) {
        // A game can tick faster than this can take it in.
        for _ in 0..MOST_FRAMES {
            match self.next() {
                Some(Tidings::Frame(frame)) => {
                    if let Some(timeline) = &mut self.timeline {
                        timeline.push(frame);
                    }
                }
                Some(Tidings::Following(_, subject)) => {
                    let program = subject.link();
                    self.trouble = program.as_ref().err().cloned();
                    self.timeline = program.ok().map(Timeline::new);
                    self.revision += 1;
                }
                _ => return,
            }
        }
    }

    fn connect(address: SocketAddr) -> io::Result<Self> {
        let stream = TcpStream::connect_timeout(&address, PATIENCE)?;
        stream.set_write_timeout(Some(PATIENCE))?;
        let (input, (tell, tidings)) =
            (BufReader::new(stream.try_clone()?), mpsc::sync_channel(4096));
        thread::Builder::new().spawn(move || {
            input
                .lines()
                .map_while(|line| serde_json::from_str(&line.ok()?).ok())
                .try_for_each(|next| tell.send(next).ok())
        })?;
        let mut remote = Self {
            timeline: None,
            revision: 0,
            address,
            trouble: None,
            agents: Vec::new(),
            following: None,
            refusal: None,
            is_connected: true,
            stream,
            tidings,
        };
        remote.order(&Order::Hello(PROTOCOL)).map_err(io::Error::other)?;
        Ok(remote)
    }

    fn order(&mut self, order: &Order) -> Answer {
        let line = serde_json::to_string(order).map_err(|error| error.to_string())? + "\n";
        let sent = self.is_connected && self.stream.write_all(line.as_bytes()).is_ok();
        if sent { Ok(()) } else { Err("the game has gone".into()) }
    }

    fn follow(&mut self, agent: usize) -> Answer {
        self.order(&Order::Follow(
            self.agents.get(agent).ok_or("there is no such agent")?.clone(),
        ))?;
        self.following = Some(agent);
        Ok(())
    }

    /// The next program or frame that has come. The first agent is followed unasked.
    fn next(&mut self) -> Option<Tidings> {
        loop {
            match self.tidings.try_recv() {
                Ok(Tidings::Agent(agent)) => {
                    self.agents.push(agent);
                    if self.following.is_none() {
                        self.refusal = self.follow(0).err();
                    }
                }
                Ok(Tidings::Refusal(refusal)) => self.refusal = Some(refusal),
                Ok(other) => return Some(other),
                Err(error) => {
                    self.is_connected = error == TryRecvError::Empty;
                    return None;
                }
            }
        }
    }
}
