//! Serves the page and its one endpoint, to this machine's holder of the token alone.

use std::io::{self, BufReader};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use include_dir::{Dir, File, include_dir};
use serde_json::json;

use super::http::{Request, Response};
use super::{Session, session};
use crate::failure::{Failure, Outcome};

/// The page. `build.rs` has it embedded again when a file changes.
static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/ui");

/// How long a game's ticks may wait to be taken in.
const PATIENCE: Duration = Duration::from_millis(50);

pub struct Server {
    listener: TcpListener,
    door: Door,
}

/// What a request must show to be let in.
#[derive(Clone)]
struct Door {
    port: u16,
    token: String,
}

/// A request for the session, and where its answer goes.
type Question = (session::Request, Sender<String>);

impl Server {
    pub fn bind(port: u16) -> Outcome<Self> {
        let bind = || -> io::Result<Self> {
            let (listener, mut secret) = (TcpListener::bind((Ipv4Addr::LOCALHOST, port))?, [0; 16]);
            getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
            let token = format!("{:032x}", u128::from_le_bytes(secret));
            Ok(Self { door: Door { port: listener.local_addr()?.port(), token }, listener })
        };
        bind().map_err(|error| Failure::Message(format!("cannot serve on port {port}: {error}")))
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.door.port, self.door.token)
    }

    /// Each connection has a thread, so a slow one holds up only itself.
    pub fn serve(self, mut session: Session) -> Outcome {
        let (asker, questions) = mpsc::channel::<Question>();
        thread::Builder::new().spawn(move || {
            for stream in self.listener.incoming().flatten() {
                let (door, asker) = (self.door.clone(), asker.clone());
                _ = thread::Builder::new().spawn(move || door.converse(&stream, &asker));
            }
        })?;
        loop {
            let question = questions.recv_timeout(PATIENCE);
            session.hear_game();
            match question {
                Ok((request, answer)) => {
                    let outcome = session.answer(request).map_or_else(
                        |error| json!({ "error": error }),
                        |result| json!({ "result": result }),
                    );
                    _ = answer.send(outcome.to_string());
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
        }
    }
}

impl Door {
    fn converse(&self, mut stream: &TcpStream, asker: &Sender<Question>) -> io::Result<()> {
        stream.set_nodelay(true)?;
        let mut reader = BufReader::new(stream);
        loop {
            self.reply(&Request::read(&mut reader)?, asker).write(&mut stream)?;
        }
    }

    fn reply(&self, request: &Request, asker: &Sender<Question>) -> Response {
        let Some(path) = self.admit(request) else {
            return Response::refusal("403 Forbidden", "Open the address that bt ui has printed.");
        };
        match (&*request.method, if path.is_empty() { "index.html" } else { path }) {
            ("GET", name)
                if let Some(text) = FILES.get_file(name).and_then(File::contents_utf8) =>
            {
                let sort = match name.rsplit('.').next() {
                    Some("html") => "text/html",
                    Some("css") => "text/css",
                    _ => "text/javascript",
                };
                Response::ok(sort, text)
            }
            ("POST", "api") => match serde_json::from_slice(&request.body) {
                Ok(asked) => {
                    let (sender, answer) = mpsc::channel();
                    _ = asker.send((asked, sender));
                    Response::ok("application/json", answer.recv().unwrap_or_default())
                }
                Err(error) => Response::refusal("400 Bad Request", error.to_string()),
            },
            _ => Response::refusal("404 Not Found", "There is no such page."),
        }
    }

    /// The path after the token. The host is checked too, as any site can point its name at loopback.
    fn admit<'r>(&self, request: &'r Request) -> Option<&'r str> {
        let [host] = request.values("host").collect::<Vec<_>>()[..] else { return None };
        let is_ours =
            ["127.0.0.1", "localhost"].iter().any(|name| host == format!("{name}:{}", self.port));
        let is_same_origin =
            request.values("origin").all(|origin| origin.strip_prefix("http://") == Some(host));
        let (token, path) = request.path.strip_prefix('/')?.split_once('/')?;
        // It takes as long wherever they differ.
        let difference =
            token.bytes().zip(self.token.bytes()).fold(0, |all, (given, own)| all | (given ^ own));
        (is_ours && is_same_origin && token.len() == self.token.len() && difference == 0)
            .then_some(path)
    }
}
