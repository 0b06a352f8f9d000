//! Lets `bt ui` see the agents of a running game, and records their ticks for bug reports.
//!
//! A game ticks its agents through a [`Debugger`]. Make this crate an optional dependency, and a
//! build without it has none of this.

#![forbid(unsafe_code)]

mod between;
mod debugger;
mod deliveries;
mod frame;
mod link;
mod listing;
mod notes;
mod old_viewer;
mod profile;
mod profiler;
mod protocol;
mod recording;
mod roster;
mod session;
mod tracer;
mod tree;
mod watch;
mod writes;

pub use debugger::Debugger;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/attaching.md")]
struct Manual;

/// What bt's own tools share with this crate. Not a stable API.
#[doc(hidden)]
pub mod internal {
    pub use crate::debugger::tick_member;
    pub use crate::frame::{Cause, Change, Delivery, Event, Fate, Frame, Guest, Write};
    pub use crate::profile::{Cost, Profile};
    pub use crate::profiler::Profiler;
    pub use crate::protocol::{
        AgentName, Ending, LONGEST_ORDER, Order, PROTOCOL, ProfileOrder, Setting, Tidings,
    };
    pub use crate::recording::{Recording, Subject};
    pub use crate::tracer::{Tracer, literal};
    pub use crate::tree::Tree;
}
