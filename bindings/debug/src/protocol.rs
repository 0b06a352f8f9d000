//! What a game and a viewer say to each other: a line of JSON for each message.

use bt_vm::{Duration, Handle, Value};
use serde::{Deserialize, Serialize};

use crate::frame::Frame;
use crate::profile::Profile;
use crate::recording::Subject;

/// A viewer's first message gives the version that it speaks, and a game refuses any later one.
///
/// A game of version 1 takes the viewer on at once, with no [`Tidings::Welcome`]. It knows no
/// later order than [`Order::Raise`], and hangs up on one that it does not know.
pub const PROTOCOL: u32 = 2;

/// A game hangs up on a line of more bytes than this.
pub const LONGEST_ORDER: u64 = 1 << 16;

/// What the game calls an agent, and its key.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct AgentName(pub String, pub u64);

/// From a viewer.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "those that set and raise are for the agent that is being followed")]
pub enum Order {
    Hello(u32),
    /// The answer to [`Tidings::Welcome`]. The game hangs up on the viewer that it had.
    Attach,
    Follow(AgentName),
    Set(String, Setting),
    Raise(String),
    /// With a value for each field of the event, in the order declared.
    RaiseWith(String, Vec<Setting>),
    Profile(ProfileOrder),
}

/// What a viewer wants of the game's profiler. While that runs, each is answered by one [`Tidings::Profile`].
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProfileOrder {
    /// Counts from zero.
    Start,
    /// Only tells the counts so far.
    Report,
    /// Counts no longer.
    Stop,
}

/// From a game.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tidings {
    /// The answer to [`Order::Hello`]. It comes even while the game ticks nothing.
    Welcome {
        /// The game has a viewer, which [`Order::Attach`] would replace.
        has_viewer: bool,
    },
    /// An agent that the viewer has not heard of has been ticked. Only version 1 sends this.
    Agent(AgentName),
    /// What has changed among the agents of one name.
    Agents {
        /// The name.
        name: String,
        /// The keys that have come into use.
        added: Vec<u64>,
        /// The keys that no agent has any longer.
        removed: Vec<u64>,
    },
    /// The game has heard so many [`Order::Follow`]s, and what comes next is for the last of them.
    Switched(u64),
    /// The agent that was followed after so many [`Order::Follow`]s is followed no longer.
    Ended(u64, Ending),
    /// The frames from now on are of this agent and program.
    Following(AgentName, Subject),
    /// The tree that has the next number among those in the followed agent's slots.
    Guest(Subject),
    /// The counts since the profile began.
    Profile {
        /// How many of its trees the viewer has been told of. It is 0 for a new profile.
        known: usize,
        /// The trees that come after those.
        trees: Vec<Subject>,
        /// One for each tree, known or new.
        profiles: Vec<Profile>,
    },
    /// A tick. A viewer that falls behind misses some.
    Frame(Box<Frame>),
    /// An order could not be carried out.
    Refusal(String),
}

/// Why an agent is followed no longer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// It was despawned or dropped.
    Despawned,
    /// It may still exist, but another agent is ticked under its name and key.
    Replaced,
}

/// A [`Value`], with floats as their bits, since JSON lacks some of them.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "each is its namesake")]
pub enum Setting {
    None,
    Bool(bool),
    Int(i32),
    Float(u32),
    Duration(i64),
    String(String),
    Vec3([u32; 3]),
    Handle(u64),
    Enum(String),
}

impl From<Value> for Setting {
    fn from(value: Value) -> Self {
        match value {
            Value::Bool(value) => Self::Bool(value),
            Value::Int(value) => Self::Int(value),
            Value::Float(value) => Self::Float(value.to_bits()),
            Value::Duration(value) => Self::Duration(value.as_nanos()),
            Value::String(text) => Self::String((*text).into()),
            Value::Vec3(vector) => Self::Vec3(<[f32; 3]>::from(vector).map(f32::to_bits)),
            Value::Handle(handle) => Self::Handle(handle.0),
            Value::Enum(name) => Self::Enum((*name).into()),
            _ => Self::None,
        }
    }
}

impl From<Setting> for Value {
    fn from(setting: Setting) -> Self {
        match setting {
            Setting::None => Self::None,
            Setting::Bool(value) => Self::Bool(value),
            Setting::Int(value) => Self::Int(value),
            Setting::Float(bits) => Self::Float(f32::from_bits(bits)),
            Setting::Duration(nanos) => Self::Duration(Duration::from_nanos(nanos)),
            Setting::String(text) => Self::String(text.into()),
            Setting::Vec3(bits) => Self::Vec3(bits.map(f32::from_bits).into()),
            Setting::Handle(bits) => Self::Handle(Handle(bits)),
            Setting::Enum(name) => Self::Enum(name.into()),
        }
    }
}
