//! Runs bt behavior trees in Bevy.
//!
//! Add a [`BehaviorPlugin`] for each set of leaves, and give entities a [`Behavior`]. The leaves
//! are methods of a system parameter, and so reach the world as any system does. Agents share
//! variables through a [`BehaviorGroup`].

#![forbid(unsafe_code)]

mod asset;
mod behavior;
#[cfg(feature = "compiler")]
mod compile;
#[cfg(feature = "debug")]
mod debug;
mod group;
mod halting;
mod lending;
mod plugin;
mod programs;
mod upkeep;
#[cfg(feature = "compiler")]
mod watch;

pub use asset::BehaviorTree;
pub use behavior::{Behavior, CallEntity};
#[cfg(feature = "debug")]
pub use debug::BehaviorDebugger;
pub use group::{BehaviorGroup, GroupMembers, InGroup};
pub use lending::Groups;
pub use plugin::{BehaviorPlugin, TickBehaviors};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
struct Manual;
