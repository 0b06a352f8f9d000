//! Where everything is in an agent's bytes.
//!
//! ```text
//! clock | root word | wake time, skip word? | generator? | blackboard | events | lasting fields | next raises? | stack
//! ```
//!
//! On the stack each node's frame is followed by its children's. Children that are never live
//! together overlap; those of a fork lie side by side.

use alloc::vec::Vec;
use core::ops::Range;

use super::{Pc, PerNode};
use crate::block::{Block, Offset, Place, ROOT, SKIP, WAKE};
use crate::bytecode::{EventId, Lifetime, NodeId, Purpose, Type};

pub const WORD: u32 = 4;
/// A wake time that has always come.
pub const AWAKE: i64 = 0;

#[derive(Debug)]
pub struct Layout {
    pub size: u32,
    /// Whether the agent has a wake time and a skip word: it can wait, or has guards to skip.
    pub has_wake_time: bool,
    /// Whether it has a wake time or events, which a tick must see to when it ends.
    pub has_upkeep: bool,
    pub can_sleep: bool,
    pub generator: Option<Offset>,
    /// Flags: any event is raised, each event is, each `on` has taken its own. A tick ends by
    /// clearing them. Empty in a program without events.
    pub events: Range<Offset>,
    /// A flag for each event that the tree has raised for its next tick. Empty if it raises none.
    pub next_events: Range<Offset>,
    /// In the order of their events.
    pub mailboxes: Vec<Mailbox>,
    /// Locals of other trees have a place that is never used.
    pub variables: Vec<Place>,
    pub frames: PerNode<Frame>,
    /// The nodes that have a field which lives as long as the agent, in tree order.
    pub lasting: Vec<NodeId>,
    pub fields: Vec<Field>,
}

/// Where a node's state is.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// Its own bytes on the stack: its fields, the word for its running child, and its tail.
    pub bytes: Range<Offset>,
    /// Where its [tail](Layout::tail) begins.
    pub tail: Offset,
    /// Its part of [`Layout::fields`].
    pub fields: Range<u32>,
    /// Where a later tick finds the outermost resume point at or below this node.
    pub word: Word,
    /// What its parent keeps for it: a resume word in a fork, a key in a ranked composite.
    pub child_state: Offset,
    /// If it [may hold back](super::Facts::may_hold_back), a word with the id of the innermost node
    /// at or above it that does so in this tick, or 0. In a parallel, its decision follows.
    pub holder: Offset,
}

/// Where an `on` with a filter keeps a raise.
#[derive(Clone, Debug)]
pub struct Mailbox {
    pub event: EventId,
    pub node: NodeId,
    /// Its [`Fresh`](Purpose::Fresh) flag, and then the data.
    pub letter: Range<Offset>,
    pub kept_until: Option<Offset>,
    /// The same bytes again, if the tree can raise the event while this tick's raise still counts.
    pub next_letter: Option<Offset>,
}

/// A slot of the running-node stack.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Word {
    Stored(Offset),
    /// Only one point can ever be in it, so it takes no space and resuming is a fall-through.
    /// Holds the node below which that point lies.
    Implied(NodeId),
}

impl Default for Word {
    fn default() -> Self {
        Self::Stored(ROOT)
    }
}

/// One value that a node keeps, and where.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub purpose: Purpose,
    pub ty: Type,
    pub lifetime: Lifetime,
    pub place: Place,
}

impl Layout {
    pub fn fields(&self, node: NodeId) -> &[Field] {
        let Range { start, end } = self.frames[node].fields;
        &self.fields[start as usize..end as usize]
    }

    pub fn fields_for(&self, node: NodeId, lifetime: Lifetime) -> impl Iterator<Item = &Field> {
        self.fields(node).iter().filter(move |field| field.lifetime == lifetime)
    }

    pub fn find_field(&self, node: NodeId, purpose: Purpose) -> Option<&Field> {
        let fields = self.fields(node);
        match (purpose, fields.first().map(|first| first.purpose)) {
            // A scope may have too many locals to search, but their ids are consecutive.
            (Purpose::Local(local), Some(Purpose::Local(first))) => {
                fields.get(local.index().checked_sub(first.index())?)
            }
            _ => fields.iter().find(|field| field.purpose == purpose),
        }
    }

    pub fn find(&self, node: NodeId, purpose: Purpose) -> Option<Place> {
        self.find_field(node, purpose).map(|field| field.place)
    }

    /// A field that this sort of node always has.
    pub fn field(&self, node: NodeId, purpose: Purpose) -> Place {
        self.find(node, purpose).expect("the layout gives the node this field")
    }

    /// The end of a frame: what the node keeps for each child, or a selector's notes.
    pub fn tail(&self, node: NodeId) -> Range<Offset> {
        self.frames[node].tail..self.frames[node].bytes.end
    }

    /// The words that follow a utility selector's keys, with a flag for each child: whether it
    /// has failed while it was able.
    pub fn exclusions(&self, selector: NodeId) -> Range<Offset> {
        let Range { start, end } = self.tail(selector);
        // Each word of flags goes with up to four words of keys.
        end - (end - start).div_ceil(WORD * (WORD + 1)) * WORD..end
    }

    pub fn excluded(&self, selector: NodeId, child: NodeId) -> Offset {
        let index = (self.frames[child].child_state - self.tail(selector).start) / WORD;
        self.exclusions(selector).start + index
    }

    /// The word of a parallel that may hold back: [`Pc::START`], or the result that it has decided on.
    pub fn decision(&self, parallel: NodeId) -> Offset {
        self.frames[parallel].holder + WORD
    }

    pub fn mailboxes_of(&self, event: EventId) -> impl Iterator<Item = &Mailbox> {
        let first = self.mailboxes.partition_point(|mailbox| mailbox.event < event);
        self.mailboxes[first..].iter().take_while(move |mailbox| mailbox.event == event)
    }

    /// Where the flag is that says that some event is raised, if there are events.
    #[inline]
    pub fn any_raised(&self) -> Option<Offset> {
        (!self.events.is_empty()).then_some(self.events.start)
    }

    pub fn raised(&self, event: EventId) -> Offset {
        self.events.start + 1 + event.0
    }

    /// Sets the flag of an event, which is all that `wait_for` and a plain `on` look at.
    pub fn flag_raised(&self, state: &mut [u8], event: EventId) {
        state.set_flag(self.events.start, true);
        state.set_flag(self.raised(event), true);
        self.wake(state);
    }

    pub fn seed(&self, state: &mut [u8], seed: u64) {
        if let Some(at) = self.generator {
            state.set_time(at, seed as i64);
        }
    }

    /// Makes the next tick start the tree afresh.
    #[inline]
    pub fn forget_stack(&self, state: &mut [u8]) {
        forget_stack(state, self.has_wake_time);
    }

    /// Makes sure that the next tick runs, from the root.
    #[inline]
    pub fn wake(&self, state: &mut [u8]) {
        if self.has_wake_time {
            state.set_time(WAKE, AWAKE);
        }
    }

    /// Has the ticks before this clock time do nothing, if the program's agents can sleep at all.
    #[cfg(feature = "probe")]
    pub fn sleep_until(&self, state: &mut [u8], time: i64) {
        if self.can_sleep {
            state.set_word(SKIP, Pc::RUNNING.0);
            state.set_time(WAKE, time);
        }
    }

    /// The clock time before which a tick would do nothing.
    #[inline]
    pub fn sleeps_until(&self, state: &[u8]) -> i64 {
        let is_asleep = self.has_wake_time && Pc(state.word(SKIP)) == Pc::RUNNING;
        if is_asleep { state.time(WAKE) } else { AWAKE }
    }
}

/// [`Layout::forget_stack`]. It is small and cannot panic, so that it is inlined even where a panic
/// unwinds. Else every tick would have to put its arguments in memory, just in case.
#[inline(always)]
pub fn forget_stack(state: &mut [u8], has_wake_time: bool) {
    if let Some(root) = state.get_mut(ROOT as usize..).and_then(<[u8]>::first_chunk_mut) {
        *root = Pc::START.0.to_le_bytes();
    }
    if has_wake_time
        && let Some(wake) = state.get_mut(WAKE as usize..).and_then(<[u8]>::first_chunk_mut)
    {
        *wake = AWAKE.to_le_bytes();
    }
}
