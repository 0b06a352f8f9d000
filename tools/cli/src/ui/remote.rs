//! The viewer's end of the connection to a game.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::mpsc::{self, TryRecvError};
use std::thread;
use std::time::Duration;

use bt_debug::internal::{AgentName, Order, PROTOCOL, Tidings};

use super::Answer;

const PATIENCE: Duration = Duration::from_secs(3);

pub struct Remote {
    /// In the order in which they were heard of.
    pub agents: Vec<AgentName>,
    pub following: Option<usize>,
    /// What the game last refused, until the page has been told.
    pub refusal: Option<String>,
    pub is_connected: bool,
    stream: TcpStream,
    tidings: mpsc::Receiver<Tidings>,
}

impl Remote {
    pub fn connect(address: SocketAddr) -> io::Result<Self> {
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

    pub fn order(&mut self, order: &Order) -> Answer {
        let line = serde_json::to_string(order).map_err(|error| error.to_string())? + "\n";
        let sent = self.is_connected && self.stream.write_all(line.as_bytes()).is_ok();
        if sent { Ok(()) } else { Err("the game has gone".into()) }
    }

    pub fn follow(&mut self, agent: usize) -> Answer {
        self.order(&Order::Follow(
            self.agents.get(agent).ok_or("there is no such agent")?.clone(),
        ))?;
        self.following = Some(agent);
        Ok(())
    }

    /// The next program or frame that has come. The first agent is followed unasked.
    pub fn next(&mut self) -> Option<Tidings> {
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
