//! All that is kept of one tick. This is stored in recordings, so a field can only be added.

use serde::{Deserialize, Serialize};

use crate::tree::Tree;

/// One tick. A node is its index in the bytecode, and a value is written as in source.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// Which tick, from 1 at the first that was seen.
    pub tick: u64,
    /// The agent's clock, in nanoseconds.
    pub clock: i64,
    /// `success`, `failure` or `running`.
    pub status: String,
    /// What happened, in order. A halt by the host since the tick before comes first.
    pub events: Vec<Event>,
    /// The nodes that are running afterwards, in tree order.
    pub stack: Vec<u32>,
    /// The blackboard afterwards, in the order declared.
    pub variables: Vec<String>,
    /// The program's shared variables afterwards, in the order declared. There are none if the
    /// agent's group is not known, as when its tree uses none of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shared: Vec<String>,
    /// Each cooldown that is cooling, and each running `wait` and `timeout`, with its time left.
    pub timers: Vec<(u32, String)>,
    /// The events that were raised for this tick, by the host or the tree, as indices in the bytecode.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub raised: Vec<u32>,
    /// What each `on` did with a raise, in tree order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deliveries: Vec<Delivery>,
    /// Each `on` that is running afterwards, with the data that it took, if its event has any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub data: Vec<(u32, String)>,
    /// Each change of a blackboard or shared variable since the tick before, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub writes: Vec<Write>,
    /// What the agent, and those attached to it, have logged.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub logs: Vec<String>,
    /// The agents in its slots, in the order declared. One that the host has halted and taken out
    /// since the tick before comes ahead of its successor.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub guests: Vec<Guest>,
    /// The agent did not begin this tick as it ended the one before. It may have been restored
    /// from a save, or ticked unseen.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_after_jump: bool,
}

impl Frame {
    /// The agent that is in a slot after this tick.
    pub fn guest(&self, slot: &str) -> Option<&Guest> {
        self.guests.iter().find(|guest| guest.slot == slot && !guest.has_left)
    }

    /// Whether all that it names is in the tree, and in order. `guests` are the trees that its
    /// guests' numbers stand for.
    pub fn fits(&self, tree: &Tree, guests: &[Tree]) -> bool {
        let (module, root) = (tree.module(), tree.root);
        let culprits = self.events.iter().filter_map(|event| match event.change {
            Change::Halted { by, .. } => by,
            Change::HeldBack { by } => Some(by),
            _ => None,
        });
        let mut nodes = (self.events.iter().map(|event| event.node))
            .chain(culprits)
            .chain(self.timers.iter().chain(&self.data).map(|(node, _)| *node))
            .chain(self.deliveries.iter().map(|delivery| delivery.node))
            .chain(self.writes.iter().filter_map(|write| write.by))
            .chain(self.stack.iter().copied());
        let guest_fits = |Guest { tree, frame, .. }: &Guest| {
            frame.tick == self.tick && guests.get(*tree).is_some_and(|it| frame.fits(it, guests))
        };
        nodes.all(|node| (root.0..module[root].end.0).contains(&node))
            && self.stack.is_sorted()
            && self.raised.iter().all(|&event| (event as usize) < module.events.len())
            && self.variables.len() == module.blackboard().count()
            && (self.shared.is_empty() || self.shared.len() == module.shared().count())
            && self.guests.iter().all(guest_fits)
    }
}

/// A change of a variable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Write {
    /// The variable's name.
    pub variable: String,
    /// Its new value.
    pub value: String,
    /// The node that changed it, unless that happened between ticks.
    pub by: Option<u32>,
}

/// An agent in a slot, during one tick of its owner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Guest {
    /// The slot's name.
    pub slot: String,
    /// Its tree, as an index in the list that goes with the frames.
    pub tree: usize,
    /// It is no longer in the slot, and its frame has only its halt.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_left: bool,
    /// It has its owner's tick number. The status is empty if its owner did not tick it.
    pub frame: Frame,
}

/// A raise, as one `on` saw it in one tick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Delivery {
    /// The `on`.
    pub node: u32,
    /// What became of the raise.
    pub fate: Fate,
    /// Such as `at = vec3(1, 0, 0), loud = 1`. An agent keeps nothing of a raise that is filtered out.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub data: String,
}

/// What became of a raise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    /// The `on` took it, and entered its body.
    Taken,
    /// It was not taken, and a `within` keeps it for this much longer.
    Kept(String),
    /// It was not taken, and counts no longer.
    Lapsed,
    /// It was not taken, and the tree has raised a newer one in its place.
    Replaced,
    /// No raise for this tick passed the `where`.
    FilteredOut,
}

/// Something that happened to a node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// The node.
    pub node: u32,
    /// What.
    pub change: Change,
    /// What the node had to go on, such as `health = 35`; for a cooldown, its time left.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub values: String,
}

impl Event {
    /// Whether this halts a call because one of its own arguments became none.
    pub fn is_lost_argument(&self) -> bool {
        self.change == Change::Halted { cause: Cause::MissingArgument, by: Some(self.node) }
    }
}

/// What happened to a node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// It was entered.
    Entered,
    /// It succeeded.
    Succeeded,
    /// It failed.
    Failed,
    /// It was abandoned.
    Halted {
        /// Why.
        cause: Cause,
        /// Whose doing it was, unless the host's.
        by: Option<u32>,
    },
    /// It was tested without being entered, and would pass.
    Open,
    /// It was tested without being entered, and would not.
    Closed,
    /// It would have halted a protected child, and did not.
    HeldBack {
        /// For whose sake: a trigger, a child that outscores the running one, or the node itself.
        by: u32,
    },
    /// Its score or weight was read.
    Scored(String),
}

macro_rules! causes {
    ($($cause:ident)*) => {
        /// The stored form of [`bt_vm::Cause`].
        #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[allow(missing_docs, reason = "each is its namesake")]
        pub enum Cause { $($cause,)* Host }

        impl From<bt_vm::Cause> for Cause {
            fn from(cause: bt_vm::Cause) -> Self {
                match cause {
                    $(bt_vm::Cause::$cause => Self::$cause,)*
                    _ => Self::Host,
                }
            }
        }
    };
}

causes!(GuardFailed TakenOver RaisedAgain TimedOut Displaced Decided Outscored MissingArgument Reloaded Unmatched CutShort);
