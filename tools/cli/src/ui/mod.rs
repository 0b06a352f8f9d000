//! The server behind `bt ui`. It holds all that matters, and the page only shows it.
//!
//! ```text
//! editing ─▶ project (files) ─▶ local ─▶ sandbox ─┐
//!                              a game ─▶ remote ──┼▶ timeline ─▶ view ─▶ session ◀─ server ◀─ the page
//!                              a recording ───────┘                         ▲
//!                                                               breakpoints, identity
//! ```

mod breakpoints;
mod drawing;
mod editing;
mod http;
mod identity;
mod local;
mod profiling;
mod project;
mod reel;
mod remote;
mod sandbox;
mod script;
mod server;
mod session;
mod timeline;
mod values;
mod view;

pub use server::Server;
pub use session::Session;

/// The error is for the user to read.
type Answer<T = ()> = Result<T, String>;
