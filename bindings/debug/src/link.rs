//! The game's end of the connection. Other threads do all the waiting, so the game never does.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Weak, mpsc};
use std::time::Duration;
use std::{mem, thread};

use crate::old_viewer::OldViewer;
use crate::protocol::{LONGEST_ORDER, Order, PROTOCOL, Tidings};

/// A viewer that is this many messages behind misses frames.
const MOST_QUEUED: usize = 1024;
/// How long a connection may take to say that it is a viewer.
const GREETING: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub(crate) struct Listener {
    pub address: SocketAddr,
    pub arrivals: mpsc::Receiver<Viewer>,
    is_closed: Arc<AtomicBool>,
}

#[derive(Debug)]
pub(crate) struct Viewer {
    /// It is disconnected once the viewer has gone.
    pub orders: mpsc::Receiver<Order>,
    pub outbox: Outbox,
    stream: TcpStream,
}

/// What is yet to be written to a viewer.
#[derive(Clone, Debug)]
pub(crate) struct Outbox {
    tidings: mpsc::Sender<Tidings>,
    queued: Arc<AtomicUsize>,
}

impl Listener {
    pub fn open(address: impl ToSocketAddrs) -> io::Result<Self> {
        let addresses: Vec<SocketAddr> = address.to_socket_addrs()?.collect();
        if addresses.iter().any(|address| !address.ip().is_loopback()) {
            let message =
                "a debugger listens only on loopback; to reach another device, forward the port";
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        let socket = TcpListener::bind(&addresses[..])?;
        let (address, is_closed, (arrive, arrivals)) =
            (socket.local_addr()?, Arc::<AtomicBool>::default(), mpsc::channel());
        let is_over = is_closed.clone();
        thread::Builder::new().spawn(move || {
            let mut current = Weak::new();
            for stream in socket.incoming().take_while(|_| !is_over.load(Ordering::Relaxed)) {
                match stream.map(|stream| Viewer::greet(stream, &mut current)) {
                    Ok(greeted) => _ = greeted.map(|viewer| arrive.send(viewer)),
                    // The process may be out of files for a while.
                    Err(_) => thread::sleep(GREETING),
                }
            }
        })?;
        Ok(Self { address, arrivals, is_closed })
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.is_closed.store(true, Ordering::Relaxed);
        // This wakes the thread, which then gives the port up.
        _ = TcpStream::connect_timeout(&self.address, Duration::from_millis(100));
    }
}

impl Viewer {
    /// Anything but a viewer, such as a web page that was pointed at the port, is hung up on.
    /// `current` is the connection to the game's viewer, which lives for as long as it is read.
    fn greet(stream: TcpStream, current: &mut Weak<TcpStream>) -> io::Result<Self> {
        let (mut input, mut output) =
            (BufReader::new(stream.try_clone()?), BufWriter::new(stream.try_clone()?));
        stream.set_read_timeout(Some(GREETING)).and(stream.set_nodelay(true))?;
        let mut old_viewer = match read(&mut input) {
            Some(Order::Hello(PROTOCOL)) => {
                write(&mut output, &Tidings::Welcome { has_viewer: current.strong_count() > 0 })?;
                let Some(Order::Attach) = read(&mut input) else {
                    return Err(io::ErrorKind::ConnectionAborted.into());
                };
                None
            }
            Some(Order::Hello(1)) => Some(OldViewer::default()),
            Some(Order::Hello(other)) => {
                let refusal =
                    format!("the game speaks version {PROTOCOL} of the protocol, not {other}");
                return write(&mut output, &Tidings::Refusal(refusal))
                    .and(Err(io::ErrorKind::Unsupported.into()));
            }
            _ => return Err(io::ErrorKind::InvalidData.into()),
        };
        stream.set_read_timeout(None)?;
        let connection = Arc::new(stream.try_clone()?);
        if let Some(former) = mem::replace(current, Arc::downgrade(&connection)).upgrade() {
            _ = former.shutdown(Shutdown::Both);
        }

        let ((order, orders), (tidings, unsent)) =
            (mpsc::sync_channel(MOST_QUEUED), mpsc::channel());
        let queued = Arc::<AtomicUsize>::default();
        let viewer = Self { orders, outbox: Outbox { tidings, queued: queued.clone() }, stream };
        thread::Builder::new().spawn(move || {
            _ = std::iter::from_fn(|| read(&mut input)).try_for_each(|next| order.send(next));
            connection.shutdown(Shutdown::Both)
        })?;
        thread::Builder::new().spawn(move || {
            unsent.iter().try_for_each(|next| {
                queued.fetch_sub(1, Ordering::Relaxed);
                match &mut old_viewer {
                    None => write(&mut output, &next),
                    Some(old) => {
                        old.translate(next).iter().try_for_each(|it| write(&mut output, it))
                    }
                }
            })
        })?;
        Ok(viewer)
    }
}

/// This ends both threads, even if they are blocked.
impl Drop for Viewer {
    fn drop(&mut self) {
        _ = self.stream.shutdown(Shutdown::Both);
    }
}

impl Outbox {
    pub fn is_behind(&self) -> bool {
        self.queued.load(Ordering::Relaxed) >= MOST_QUEUED
    }

    pub fn tell(&self, tidings: Tidings) {
        self.queued.fetch_add(1, Ordering::Relaxed);
        _ = self.tidings.send(tidings);
    }
}

fn read(input: &mut BufReader<TcpStream>) -> Option<Order> {
    let mut line = String::new();
    input.take(LONGEST_ORDER).read_line(&mut line).ok()?;
    serde_json::from_str(&line).ok()
}

fn write(output: &mut impl Write, tidings: &Tidings) -> io::Result<()> {
    serde_json::to_writer(&mut *output, tidings)?;
    output.write_all(b"\n")?;
    output.flush()
}
