//! `bt completions`.

use std::io::Write;

use clap_complete::Shell;

use crate::failure::Outcome;
use crate::terminal;

/// Print the script that teaches a shell to complete bt's commands
#[derive(clap::Args)]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn run(self, mut command: clap::Command) -> Outcome {
        // The generator panics if it cannot write.
        let (mut script, mut out) = (Vec::new(), terminal::output());
        clap_complete::generate(self.shell, &mut command, "bt", &mut script);
        out.write_all(&script)?;
        Ok(out.flush()?)
    }
}
