//! `bt build`.

use std::path::PathBuf;

use super::check::Strictness;
use crate::failure::{Failure, Outcome};
use crate::{files, terminal};

/// Compile a program to bytecode
#[derive(clap::Args)]
pub struct Build {
    /// The .bt file
    file: PathBuf,
    /// Where to write the bytecode [default: FILE with .btc]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Leave out the source text and spans; names stay
    #[arg(long)]
    strip: bool,
    #[command(flatten)]
    strictness: Strictness,
}

impl Build {
    pub fn run(self) -> Outcome {
        let compilation = files::compile(&self.file)?;
        terminal::show_diagnostics(compilation.diagnostics());
        self.strictness.judge(&self.file, &compilation)?;

        let bytecode = compilation.bytecode().ok_or(Failure::Reported)?;
        let bytes = if self.strip { bytecode.stripped().to_bytes() } else { bytecode.to_bytes() };
        let output = self.output.unwrap_or_else(|| self.file.with_extension("btc"));
        files::write_output(&output, &bytes, compilation.files())
    }
}
