//! Lets `bt ui` see the agents of a running game, and records their ticks.

#![forbid(unsafe_code)]

mod frame;
mod tracer;

/// What bt's own tools share with this crate. Not a stable API.
#[doc(hidden)]
pub mod internal {
    pub use crate::frame::{Cause, Change, Event, Frame};
    pub use crate::tracer::{Tracer, literal};
}
