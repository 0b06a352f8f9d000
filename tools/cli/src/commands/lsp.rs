//! `bt lsp`.

use crate::failure::{Failure, Outcome};

/// Serve an editor, as a language server on standard input and output
#[derive(clap::Args)]
pub struct Lsp {
    /// Some editors pass this. There is no other way to connect.
    #[arg(long, hide = true)]
    stdio: bool,
}

impl Lsp {
    pub fn run(self) -> Outcome {
        crate::lsp::serve()
            .map_err(|error| Failure::Message(format!("the editor has broken off: {error}")))
    }
}
