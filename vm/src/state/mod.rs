//! An agent's state apart from the machine: rollback, checksums, saves and reloading.
//!
//! All but rollback go through [`records`], a description in terms of the bytecode that does not
//! depend on how the program was linked.
//!
//! ```text
//! bytes ─describe▸ records ─(translate, for an edited program)▸ records ─rebuild▸ bytes
//! ```

mod fingerprint;
mod format1;
mod matching;
mod rebuild;
mod records;
mod reload;
mod report;
mod restore;
mod rollback;
mod save;
mod transplant;

pub use reload::Reload;
pub use report::{Report, Run};
pub use restore::Restore;
#[cfg(feature = "probe")]
pub(crate) use {rebuild::rebuild, records::describe};
