//! Games that tick through a debugger.

mod debugger;
mod identity;
mod profile;
mod slots;
mod viewer;
