//! What the agents of one tree have cost since a profile began.

use serde::{Deserialize, Serialize};

/// A *turn* is one agent in one frame of the game, whether it ran or slept.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// How many frames had any of these agents. It is 0 for a tree that has run only in slots.
    pub frames: u64,
    /// All turns in those frames.
    pub turns: u64,
    /// The turns in which the tree was run.
    pub runs: u64,
    /// The runs after which the agent could not sleep.
    pub restless_runs: u64,
    /// Each node that has cost anything, as its index in the bytecode, in order.
    pub nodes: Vec<(u32, Cost)>,
}

/// What one node has cost, without its children.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    /// How often it was entered.
    pub entries: u64,
    /// The calls to the host that are written in it, whether or not it was entered for them.
    pub calls: u64,
    /// How long those took, in nanoseconds.
    pub host_time: u64,
    /// The runs after which it kept the agent from sleeping. Several nodes can do so at once.
    pub restless_runs: u64,
}
