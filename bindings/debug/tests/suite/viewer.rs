//! Stands in for `bt ui`.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::sync::mpsc;
use std::{thread, time};

use bt_debug::Debugger;
use bt_debug::internal::{AgentName, Ending, Order, PROTOCOL, Setting, Tidings};

pub struct Viewer {
    stream: TcpStream,
    tidings: mpsc::Receiver<Tidings>,
    pub keys: BTreeSet<u64>,
    /// How many keys the game has sent, in all.
    pub keys_sent: usize,
}

impl Viewer {
    pub fn attach() -> (Debugger, Self) {
        Self::greet([Order::Hello(PROTOCOL), Order::Attach])
    }

    pub fn greet(orders: impl IntoIterator<Item = Order>) -> (Debugger, Self) {
        let debugger = Debugger::listen("127.0.0.1:0").unwrap();
        let stream = TcpStream::connect(debugger.address().unwrap()).unwrap();
        let (input, (sender, tidings)) =
            (BufReader::new(stream.try_clone().unwrap()), mpsc::channel());
        thread::spawn(move || {
            let mut lines = input.lines().map_while(Result::ok);
            lines.try_for_each(|line| sender.send(serde_json::from_str(&line).unwrap()).ok())
        });
        let mut viewer = Self { stream, tidings, keys: BTreeSet::new(), keys_sent: 0 };
        orders.into_iter().for_each(|order| viewer.send(order));
        (debugger, viewer)
    }

    pub fn send(&mut self, order: Order) {
        self.stream.write_all((serde_json::to_string(&order).unwrap() + "\n").as_bytes()).unwrap();
    }

    /// Runs the game's frames until the viewer hears what it waits for.
    pub fn until(
        &mut self,
        mut frame: impl FnMut(),
        mut is_awaited: impl FnMut(&Self, &Tidings) -> bool,
    ) {
        let start = time::Instant::now();
        while start.elapsed().as_secs() < 60 {
            frame();
            while let Ok(tidings) = self.tidings.recv_timeout(time::Duration::from_millis(1)) {
                if let Tidings::Agents { added, removed, .. } = &tidings {
                    assert!(added.iter().all(|&key| self.keys.insert(key)));
                    assert!(removed.iter().all(|key| self.keys.remove(key)));
                    self.keys_sent += added.len() + removed.len();
                }
                if is_awaited(self, &tidings) {
                    return;
                }
            }
        }
        panic!("the viewer has waited in vain");
    }

    pub fn follow(&mut self, key: u64, mut frame: impl FnMut()) {
        self.send(Order::Follow(AgentName("guard".into(), key)));
        self.until(&mut frame, |_, tidings| matches!(tidings, Tidings::Following(..)));
    }

    /// Sets a variable of an agent that is gone, and expects the game to say both.
    pub fn set_in_vain(&mut self, expected: Ending, mut frame: impl FnMut()) {
        self.send(Order::Set("hp".into(), Setting::Int(1)));
        self.until(&mut frame, |_, it| matches!(it, Tidings::Ended(_, why) if *why == expected));
        self.until(&mut frame, |_, it| matches!(it, Tidings::Refusal(why) if why.contains("gone")));
    }
}
