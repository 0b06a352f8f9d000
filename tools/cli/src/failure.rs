//! Why a command stops.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

use bt_compiler::Diagnostics;

use crate::terminal::{self, BAD};

pub type Outcome<T = ()> = Result<T, Failure>;

pub enum Failure {
    Diagnostics(Diagnostics),
    Message(String),
    /// The command line is wrong, in a way that its parser cannot see.
    Usage(String),
    /// One for each file that has errors.
    Several(Vec<Failure>),
    /// Whatever there is to say has been said.
    Reported,
    /// Whoever read the output, such as `head`, has had enough.
    OutputClosed,
}

impl Failure {
    /// Something is wrong with a file as a whole.
    pub fn about(path: &Path, cause: impl Display) -> Self {
        Self::Message(format!("{}: {cause}", path.display()))
    }

    pub fn report(&self) {
        match self {
            Self::Diagnostics(diagnostics) => terminal::show_diagnostics(diagnostics),
            Self::Message(message) | Self::Usage(message) => {
                terminal::warn(format_args!("{BAD}error{BAD:#}: {message}\n"))
            }
            Self::Several(failures) => failures.iter().for_each(Self::report),
            Self::Reported | Self::OutputClosed => {}
        }
    }
}

/// Without colour.
impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Diagnostics(diagnostics) => diagnostics.fmt(f),
            Self::Message(message) | Self::Usage(message) => f.write_str(message),
            Self::Several(failures) => failures.iter().try_for_each(|failure| failure.fmt(f)),
            Self::Reported | Self::OutputClosed => Ok(()),
        }
    }
}

impl From<Diagnostics> for Failure {
    fn from(diagnostics: Diagnostics) -> Self {
        Self::Diagnostics(diagnostics)
    }
}

impl From<bt_vm::Error> for Failure {
    fn from(error: bt_vm::Error) -> Self {
        Self::Message(error.to_string())
    }
}

/// An error in writing to standard output.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::OutputClosed,
            _ => Self::Message(format!("cannot write the output: {error}")),
        }
    }
}
