//! Runs compiled behavior trees in any game loop.
//!
//! [`Bytecode`] is a verified `.btc` file. Linking one of its trees to a host's leaves gives a
//! [`Program`], which any number of [`Agent`]s share. A tick borrows the host, never allocates, and
//! does a bounded amount of work.
//!
//! ```
//! use bt_vm::{Agent, Bindings, Bytecode, Call, Duration, Program, Status};
//!
//! # let source = "var tired: bool action walk(speed: float) tree main { when(!tired) { walk(2) } }";
//! # let bytes = bt_compiler::compile_source(source)?.to_bytes();
//! // var tired: bool
//! // action walk(speed: float)
//! // tree main { when(!tired) { walk(2) } }
//! let bytecode = Bytecode::from_bytes(&bytes)?;
//! let leaves = Bindings::new().action("walk", |x: &mut f32, call: Call, speed: f32| {
//!     *x += speed * call.dt().as_secs_f32();
//!     Status::Running
//! });
//! let program = Program::new(&bytecode, leaves)?;
//!
//! let mut x = 0.0;
//! let mut agent = Agent::new(&program, 0);
//! assert_eq!(agent.tick(&mut x, Duration::from_millis(500)), Status::Running);
//! assert_eq!(x, 1.0);
//!
//! agent.set(program.var("tired")?, true)?;
//! assert_eq!(agent.tick(&mut x, Duration::from_millis(500)), Status::Failure);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

// Each module imports only from those listed before it, and a test holds them to that. `value` and
// `bytecode` are one layer: a value's type is part of the bytecode, and constants are values.
mod hash;
mod lifeline;

mod limits;

mod error;

mod bytecode;
mod value;

mod block;

mod cause;
mod memory;

mod code;

mod link;
mod node;

mod key;

mod group;
mod progress;

mod host;

mod program;

mod storage;

#[cfg(feature = "probe")]
mod tap;

mod run;

mod agent;

mod crowd;

mod state;

#[cfg(feature = "probe")]
mod probe;

pub use bytecode::Bytecode;
pub use cause::Cause;
pub use crowd::{AgentId, Crowd, Part};
pub use error::{Error, ErrorKind};
pub use group::Group;
pub use host::{
    Answer, Binding, Bindings, Call, Change, Dispatch, Leaf, LeafFn, Log, Observation, Request,
    RunId, Unbound,
};
pub use key::{Event, Var};
pub use limits::{Limit, Limits};
pub use link::LinkOptions;
pub use node::{Node, Source};
pub use program::{Program, Stats};
pub use state::{Reload, Report, Restore, Run};
pub use storage::{Agent, AgentMut, AgentRef, Exclusive, Owned, Shared, Storage, StorageMut};
pub use value::{Data, Datum, Duration, Enum, Handle, Status, Value, Vec3};

/// A `string` that a host owns: `Arc<str>`, by a path that holds with or without `std`.
pub type SharedStr = alloc::sync::Arc<str>;

/// The tables of the bytecode, for bt's own compiler and tools. Not a stable API.
#[doc(hidden)]
pub mod internal {
    pub use crate::bytecode::*;
    pub use crate::code::Footprint;
    #[cfg(feature = "probe")]
    pub use crate::crowd::census::*;
    pub use crate::group::{admit, programs_of};
    pub use crate::key::Key;
    #[cfg(feature = "probe")]
    pub use crate::lifeline::Lifeline;
    pub use crate::limits::OverLimit;
    #[cfg(feature = "probe")]
    pub use crate::probe::Probe;
    #[cfg(feature = "probe")]
    pub use crate::tap::{Glimpse, Interest, Sign, State};
    pub use crate::value::{Plain, Raw, Tagged};

    /// Linked code, for the compiler's generator.
    pub mod linked {
        pub use crate::block::{Offset, ROOT, Width};
        pub use crate::code::*;
        pub use crate::memory::{
            Address, CONSTANTS, FEW_TEMPORARIES, MANY_TEMPORARIES, TEMPORARIES, TRUE, ZERO,
        };
    }

    /// All that generated code names.
    pub mod native {
        pub use crate::agent::native::{Known, bytes_of, tick_interpreted};
        pub use crate::bytecode::{EnumId, Kind, Type, operations};
        pub use crate::code::Watch;
        pub use crate::progress::{Native, Next, Tick};
        pub use crate::run::Bytes;
        pub use crate::{Duration, Handle, Status, Vec3};
    }
}

/// Holds glue with generated code, which only the release that made it can compile.
///
/// The number must go up whenever the linker or the generator comes to write other code, and a test
/// of the compiler says when that is.
#[doc(hidden)]
#[macro_export]
macro_rules! native_glue {
    (revision 1; $($glue:tt)*) => { $($glue)* };
    ($($glue:tt)*) => {
        ::core::compile_error!(
            "this glue has native code from another release of bt: generate it again with `bt bind --native`, using the `bt` of the same release as `bt-vm`"
        );
    };
}
