//! What has happened to each node since the nodes above it were last entered.

use std::collections::{BTreeMap, HashMap};

use bt_debug::internal::{Change, Event, Fate, Frame, Tree};
use bt_vm::internal::{Module, NodeId};

/// It is fed the frames of one agent in order, and speaks of the last.
#[derive(Clone, Default)]
pub struct History {
    /// Its guests' frames are in `guests`.
    pub frame: Frame,
    /// What happened before this tick is not known. It is `None` until there has been a frame.
    pub(super) since: Option<u64>,
    /// The first frame was of an agent that had yet to be ticked, or had just been attached.
    pub(super) is_from_start: bool,
    memories: Memories,
    /// How each node last ended, even if a node above it has been entered since.
    pub(super) last_ends: HashMap<NodeId, Moment>,
    pub(super) guests: Vec<GuestHistory>,
    /// How many events there have been.
    count: u64,
}

#[derive(Clone)]
pub(super) struct GuestHistory {
    pub slot: String,
    pub tree: usize,
    pub has_left: bool,
    pub history: History,
}

/// Entering a node takes the nodes below it out of this.
pub(super) type Memories = BTreeMap<NodeId, Memory>;

/// The last thing of each sort that has happened to a node.
#[derive(Clone, Default)]
pub(super) struct Memory {
    pub entry: Option<Moment>,
    pub end: Option<Moment>,
    pub test: Option<Moment>,
    pub score: Option<Moment>,
    /// The last tick on which its `where` let no raise through.
    pub filtered: Option<u64>,
    /// Its *rounds*: each time in this tick that it ended and was then entered again, as the body
    /// of a loop is. Each has the node and those below it as they were at that end.
    pub rounds: Vec<Memories>,
}

#[derive(Clone)]
pub(super) struct Moment {
    /// Its place among all events, from 1.
    pub order: u64,
    pub tick: u64,
    pub event: Event,
}

impl History {
    /// `guests` are the trees that the frame's guests have the numbers of.
    pub fn add(&mut self, frame: &Frame, module: &Module, guests: &[Tree]) {
        if frame.is_after_jump
            || self.since.is_some() && frame.tick.wrapping_sub(1) != self.frame.tick
        {
            *self = Self::default();
        }
        // A frame with no status is of an agent that was looked at, and not ticked.
        let is_at_rest = frame.status.is_empty() && frame.events.is_empty();
        let had_frames = self.since.is_some();
        self.is_from_start |= frame.tick == 0;
        self.since.get_or_insert(frame.tick.saturating_add(is_at_rest.into()));
        for event in &self.frame.events {
            self.memories.entry(NodeId(event.node)).and_modify(|memory| memory.rounds.clear());
        }

        frame.events.iter().for_each(|event| self.note(module, frame.tick, event));
        for delivery in frame.deliveries.iter().filter(|it| it.fate == Fate::FilteredOut) {
            self.memories.entry(NodeId(delivery.node)).or_default().filtered = Some(frame.tick);
        }
        self.frame = Frame { guests: Vec::new(), ..frame.clone() };

        let mut known = std::mem::take(&mut self.guests);
        for guest in &frame.guests {
            let is_same =
                |it: &GuestHistory| !it.has_left && it.slot == guest.slot && it.tree == guest.tree;
            let same = known.iter().position(is_same);
            let new = || Self { is_from_start: had_frames, ..Self::default() };
            let mut history = same.map_or_else(new, |at| known.remove(at).history);
            history.add(&guest.frame, guests[guest.tree].module(), guests);
            let (slot, tree, has_left) = (guest.slot.clone(), guest.tree, guest.has_left);
            self.guests.push(GuestHistory { slot, tree, has_left, history });
        }
    }

    /// That of the agent that is in a slot, with the number of its tree.
    pub fn guest(&self, slot: &str) -> Option<(usize, &History)> {
        let guest = self.guests.iter().find(|guest| guest.slot == slot && !guest.has_left)?;
        Some((guest.tree, &guest.history))
    }

    fn note(&mut self, module: &Module, tick: u64, event: &Event) {
        self.count += 1;
        let (node, moment) =
            (NodeId(event.node), Moment { order: self.count, tick, event: event.clone() });
        if event.change == Change::Entered {
            self.begin_round(module, node, tick);
        }
        let memory = self.memories.entry(node).or_default();
        match event.change {
            Change::Entered => memory.entry = Some(moment),
            // A call that loses an argument is halted, and then fails. The halt says more.
            Change::Failed
                if memory.end.as_ref().is_some_and(|end| end.event.is_lost_argument()) => {}
            Change::Succeeded | Change::Failed | Change::Halted { .. } => {
                memory.end = Some(moment.clone());
                self.last_ends.insert(node, moment);
            }
            Change::Open | Change::Closed => memory.test = Some(moment),
            Change::Scored(_) => memory.score = Some(moment),
            // A hold counts for one tick, so the frame is enough.
            Change::HeldBack { .. } => {}
        }
    }

    /// Forgets the node's last run, or keeps it as a round if it ended in this tick. The node's own
    /// test and score stay, since they are what led to this entry.
    fn begin_round(&mut self, module: &Module, node: NodeId, tick: u64) {
        let below = self.memories.extract_if(node.body()..module[node].end, |_, _| true);
        let mut round: Memories = below.collect();
        let memory = self.memories.entry(node).or_default();
        let Some(end) = memory.end.take().filter(|end| end.tick == tick) else { return };
        let [test, score] =
            [&memory.test, &memory.score].map(|it| it.clone().filter(|it| it.order < end.order));
        let entry = memory.entry.take();
        round.insert(node, Memory { entry, end: Some(end), test, score, ..Memory::default() });
        memory.rounds.push(round);
    }
}

/// An agent's nodes as they are after a tick, or as they were at the end of a round within it.
#[derive(Clone, Copy)]
pub(super) struct Past<'a> {
    pub history: &'a History,
    memories: &'a Memories,
    /// The top node of the round, if this is one. Nothing is running in a round.
    pub round: Option<NodeId>,
}

impl<'a> Past<'a> {
    pub fn of_tick(history: &'a History) -> Self {
        Self { history, memories: &history.memories, round: None }
    }

    /// The earlier rounds of a node, oldest first.
    pub fn rounds(self, node: NodeId) -> impl Iterator<Item = Self> {
        self.of(node).rounds.iter().map(move |memories| Self {
            memories,
            round: Some(node),
            ..self
        })
    }

    pub fn frame(self) -> &'a Frame {
        &self.history.frame
    }

    pub fn of(self, node: NodeId) -> &'a Memory {
        const NOTHING: &Memory = &Memory {
            entry: None,
            end: None,
            test: None,
            score: None,
            filtered: None,
            rounds: Vec::new(),
        };
        self.memories.get(&node).unwrap_or(NOTHING)
    }

    /// Whether the node or one below it is running, has ended, or has been tested or scored.
    pub fn has_news(self, module: &Module, node: NodeId) -> bool {
        let mut below = self.memories.range(node..module[node].end);
        self.is_running(node)
            || below.any(|(_, it)| it.end.is_some() || it.test.is_some() || it.score.is_some())
    }

    /// Where the node's entry stands among all events, or 0 if it has had none.
    pub fn entered_at(self, node: NodeId) -> u64 {
        self.of(node).entry.as_ref().map_or(0, |entry| entry.order)
    }

    pub fn is_running(self, node: NodeId) -> bool {
        self.round.is_none() && self.frame().stack.binary_search(&node.0).is_ok()
    }

    /// How the node ended, if it did so in this tick and has not been entered since.
    pub fn fresh_end(self, node: NodeId) -> Option<&'a Moment> {
        self.of(node).end.as_ref().filter(|end| end.tick == self.frame().tick)
    }

    /// The data that a running `on` took.
    pub fn data(self, on: NodeId) -> &'a str {
        self.frame().data.iter().find(|(node, _)| *node == on.0).map_or("", |(_, data)| data)
    }

    pub fn time_left(self, node: NodeId) -> Option<&'a str> {
        let mut timers = self.frame().timers.iter().filter(|_| self.round.is_none());
        timers.find(|(timed, _)| *timed == node.0).map(|(_, left)| left.as_str())
    }
}
