//! `bt new`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use crate::failure::{Failure, Outcome};
use crate::terminal;

const FILES: [(&str, &str); 2] = [
    ("bt", include_str!("../../templates/new.bt")),
    ("toml", include_str!("../../templates/new.toml")),
];

/// Start a program: write NAME.bt, and a scenario for it in NAME.toml
#[derive(clap::Args)]
pub struct New {
    /// Such as guard, or ai/guard
    name: PathBuf,
}

impl New {
    pub fn run(self) -> Outcome {
        let is_folder = self.name.as_os_str().to_string_lossy().ends_with(std::path::is_separator);
        if self.name.file_name().is_none() || is_folder {
            return Err(Failure::about(&self.name, "this is a folder; add a name for the program"));
        }
        let stem = if crate::files::is_source(&self.name) {
            self.name.with_extension("")
        } else {
            self.name
        };
        let paths = FILES.map(|(extension, _)| stem.with_added_extension(extension));
        if let Some(taken) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
            return Err(Failure::about(taken, "this exists already, so nothing was written"));
        }
        for (path, (_, text)) in paths.iter().zip(FILES) {
            let create = || -> io::Result<()> {
                path.parent().map(fs::create_dir_all).transpose()?;
                File::create_new(path)?.write_all(text.as_bytes())
            };
            create().map_err(|error| {
                Failure::Message(format!("cannot write `{}`: {error}", path.display()))
            })?;
        }
        let ([program, scenario], mut out) =
            (paths.each_ref().map(|path| path.display()), terminal::output());
        writeln!(
            out,
            "Wrote {program} and {scenario}. Try `bt run {program}` and `bt test {scenario}`."
        )?;
        Ok(out.flush()?)
    }
}
