//! The one error type of the crate.

use alloc::string::{String, ToString};
use alloc::sync::Arc;
use core::fmt;

use crate::limits::{Limit, OverLimit};

/// Why something was refused. Its message names the cause; nothing was changed.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(
    // Unlike a `Box`, this is dropped out of line, so ignoring a `Result` costs nothing.
    Arc<(ErrorKind, String)>,
);

/// The sort of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The bytes are not what they should be: another sort of file, damaged, or malformed.
    InvalidData,
    /// The bytes were written by a newer version.
    NewerVersion,
    /// The program is too large.
    OverLimit(Limit),
    /// The program has no tree, variable, event or slot of that name.
    UnknownName,
    /// A value or a variable is not of the type needed.
    WrongType,
    /// The host lacks some of the program's leaves, or has them with other types.
    Unbound,
    /// The two are not of the same program.
    WrongProgram,
    /// The id is that of an agent that has been despawned.
    StaleId,
    /// An argument is out of range.
    OutOfRange,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self(Arc::new((kind, message.to_string())))
    }

    #[cold]
    pub(crate) fn unknown(what: &str, name: &str) -> Self {
        Self::new(ErrorKind::UnknownName, format_args!("the program has no {what} named `{name}`"))
    }

    /// What sort of error it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.1)
    }
}

/// Shows the message, so that `unwrap` and `?` in `main` are readable.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl core::error::Error for Error {}

impl From<OverLimit> for Error {
    fn from(over: OverLimit) -> Self {
        Self::new(ErrorKind::OverLimit(over.limit), format_args!("the program is {over}"))
    }
}

/// What reading stored bytes can run into. It is `Copy`, to keep the readers cheap.
#[derive(Clone, Copy, Debug)]
pub(crate) enum LoadError {
    WrongFormat {
        expected: &'static str,
    },
    NewerVersion {
        found: u32,
        supported: u32,
    },
    /// A stored type, by its name, has a variant or a field that a later version added.
    Addition(&'static str),
    Damaged,
    Malformed(&'static str),
    OverLimit(OverLimit),
}

impl LoadError {
    pub const fn malformed(fault: &'static str) -> Self {
        Self::Malformed(fault)
    }
}

impl From<OverLimit> for LoadError {
    fn from(over: OverLimit) -> Self {
        Self::OverLimit(over)
    }
}

impl From<LoadError> for Error {
    fn from(error: LoadError) -> Self {
        let invalid = |message: fmt::Arguments<'_>| Self::new(ErrorKind::InvalidData, message);
        match error {
            LoadError::WrongFormat { expected } => invalid(format_args!("this is not {expected}")),
            LoadError::Damaged => {
                invalid(format_args!("the file is damaged or cut short: its checksum is wrong"))
            }
            LoadError::Malformed(fault) => invalid(format_args!("the file is malformed: {fault}")),
            LoadError::Addition(name) => Self::new(
                ErrorKind::NewerVersion,
                format_args!(
                    "the file is from a newer bt: it holds a sort of `{name}` that this one does not know"
                ),
            ),
            LoadError::OverLimit(over) => over.into(),
            LoadError::NewerVersion { found, supported } => Self::new(
                ErrorKind::NewerVersion,
                format_args!(
                    "the file is of format {found}, from a newer bt; this one reads up to format {supported}"
                ),
            ),
        }
    }
}
