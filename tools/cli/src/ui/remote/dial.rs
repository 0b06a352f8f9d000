//! Reaches a game, and reaches it again whenever the connection ends, on a thread of its own.
//!
//! A game has one viewer. This one takes it from another only on its first connection, and when the
//! user asks. Otherwise it waits until the game is free, so two viewers never fight over one game.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use bt_debug::internal::{Order, PROTOCOL, Tidings};

/// How long a game may take to accept a connection, to greet, or to take an order.
const PATIENCE: Duration = Duration::from_secs(1);
/// The pause between two attempts. Whatever is not a game is bothered less often.
const PAUSE: Duration = Duration::from_millis(200);
const LONG_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_GREETING: u64 = 1024;
/// How a game of the first version of the protocol refuses any other.
const OLD_REFUSAL: &str = "the game speaks version 1 of";

pub struct Dial {
    pub events: mpsc::Receiver<Event>,
    may_take_over: Arc<AtomicBool>,
}

pub enum Event {
    /// There is no connection, for this reason.
    Unattached(Obstacle),
    Attached(Line),
    Heard(Tidings),
}

#[derive(Clone, PartialEq)]
pub enum Obstacle {
    /// Nothing listens at the address.
    Absent,
    /// Something accepts the connection and says nothing, as does a game that is stopped.
    Silent,
    NotAGame,
    /// A game that does not speak this version of the protocol, and what it said.
    Refused(String),
    OtherViewer,
}

/// The way to a game.
pub struct Line {
    stream: TcpStream,
    /// The game speaks version 1 of the protocol.
    pub is_old: bool,
}

struct Dialer {
    address: SocketAddr,
    events: mpsc::SyncSender<Event>,
    may_take_over: Arc<AtomicBool>,
    /// An old game does not say whether it has a viewer. But if it has hung up on this one, and has
    /// answered ever since, then it has another.
    has_old_game_hung_up: bool,
}

impl Dial {
    pub fn start(address: SocketAddr) -> io::Result<Self> {
        let ((sender, events), may_take_over) = (mpsc::sync_channel(4096), Arc::new(true.into()));
        let dialer = Dialer {
            address,
            events: sender,
            may_take_over: Arc::clone(&may_take_over),
            has_old_game_hung_up: false,
        };
        thread::Builder::new().spawn(move || dialer.run())?;
        Ok(Self { events, may_take_over })
    }

    pub fn take_over(&self) {
        self.may_take_over.store(true, Ordering::Relaxed);
    }
}

impl Line {
    pub fn send(&mut self, order: &Order) -> io::Result<()> {
        self.stream.write_all((serde_json::to_string(order)? + "\n").as_bytes())
    }
}

impl Dialer {
    /// It ends when the [`Dial`] is dropped.
    fn run(mut self) -> Option<()> {
        loop {
            let obstacle = match self.attach() {
                Ok((line, input)) => {
                    self.may_take_over.store(false, Ordering::Relaxed);
                    self.has_old_game_hung_up = line.is_old;
                    self.events.send(Event::Attached(line)).ok()?;
                    self.listen(input)?;
                    // The next attempt finds out why the connection has ended.
                    thread::sleep(PAUSE / 4);
                    continue;
                }
                Err(obstacle) => obstacle,
            };
            self.has_old_game_hung_up &= obstacle == Obstacle::OtherViewer;
            let is_stranger = matches!(obstacle, Obstacle::NotAGame | Obstacle::Refused(_));
            self.events.send(Event::Unattached(obstacle)).ok()?;
            thread::sleep(if is_stranger { LONG_PAUSE } else { PAUSE });
        }
    }

    fn attach(&self) -> Result<(Line, BufReader<TcpStream>), Obstacle> {
        let (mut line, mut input) = self.connect(PROTOCOL).map_err(|_| Obstacle::Absent)?;
        let is_free = |has_viewer: bool| !has_viewer || self.may_take_over.load(Ordering::Relaxed);
        match self.greeting(&mut input)? {
            Tidings::Welcome { has_viewer } if is_free(has_viewer) => {
                line.send(&Order::Attach).map_err(|_| Obstacle::Absent)?;
            }
            Tidings::Welcome { .. } => return Err(Obstacle::OtherViewer),
            Tidings::Refusal(refusal) if refusal.starts_with(OLD_REFUSAL) => {
                if !is_free(self.has_old_game_hung_up) {
                    return Err(Obstacle::OtherViewer);
                }
                (line, input) = self.connect(1).map_err(|_| Obstacle::Absent)?;
            }
            Tidings::Refusal(refusal) => return Err(Obstacle::Refused(refusal)),
            _ => return Err(Obstacle::NotAGame),
        }
        input.get_ref().set_read_timeout(None).map_err(|_| Obstacle::Absent)?;
        Ok((line, input))
    }

    fn connect(&self, version: u32) -> io::Result<(Line, BufReader<TcpStream>)> {
        let stream = TcpStream::connect_timeout(&self.address, PATIENCE)?;
        // If nothing listens, the system may happen to give this end the very port that it asks for.
        if stream.local_addr()? == self.address {
            return Err(ErrorKind::ConnectionRefused.into());
        }
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.set_write_timeout(Some(PATIENCE))?;
        let input = BufReader::new(stream.try_clone()?);
        let mut line = Line { stream, is_old: version == 1 };
        line.send(&Order::Hello(version))?;
        Ok((line, input))
    }

    /// Waits for the first line, for as long as the connection is open and nothing has come.
    fn greeting(&self, input: &mut BufReader<TcpStream>) -> Result<Tidings, Obstacle> {
        let mut bytes = Vec::new();
        while let Err(error) = input.take(LONGEST_GREETING).read_until(b'\n', &mut bytes)
            && matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut)
            && bytes.is_empty()
            && self.events.send(Event::Unattached(Obstacle::Silent)).is_ok()
        {}
        // A forwarded port with no game behind it hangs up without a word.
        let obstacle = if bytes.is_empty() { Obstacle::Absent } else { Obstacle::NotAGame };
        serde_json::from_slice(&bytes).map_err(|_| obstacle)
    }

    /// Passes on what the game says until it hangs up.
    fn listen(&self, mut input: BufReader<TcpStream>) -> Option<()> {
        let mut bytes = Vec::new();
        while input.read_until(b'\n', &mut bytes).is_ok() && bytes.ends_with(b"\n") {
            let tidings = serde_json::from_slice(&bytes).unwrap_or_else(|error| {
                Tidings::Refusal(format!("the game has sent what this bt cannot read: {error}"))
            });
            self.events.send(Event::Heard(tidings)).ok()?;
            bytes.clear();
        }
        Some(())
    }
}
