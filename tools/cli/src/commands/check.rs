//! `bt check`.

use std::io::Write;
use std::path::{Path, PathBuf};

use bt_compiler::{Compilation, Diagnostic, Location, Severity};
use serde_json::{Value, json};

use crate::failure::{Failure, Outcome};
use crate::files::{self, Warnings};
use crate::terminal::{self, counted};

/// Compile programs, and report their errors and warnings
#[derive(clap::Args)]
pub struct Check {
    /// The .bt files, folders to search for them, or .btc files to verify
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    strictness: Strictness,
    /// `json` prints one array of all the diagnostics to standard output
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(clap::Args)]
pub struct Strictness {
    /// Fail if there are warnings
    #[arg(long)]
    deny_warnings: bool,
}

impl Strictness {
    /// Whether the compilation passes. Its diagnostics are the caller's to show.
    pub fn judge(&self, path: &Path, compilation: &Compilation) -> Outcome {
        match compilation.diagnostics().iter().len() {
            _ if compilation.bytecode().is_none() => Err(Failure::Reported),
            count @ 1.. if self.deny_warnings => Err(Failure::about(
                path,
                format!("{}, and warnings are denied", counted(count, "warning")),
            )),
            _ => Ok(()),
        }
    }
}

impl Check {
    pub fn run(self) -> Outcome {
        let mut all = Vec::new();
        let mut outcome = Ok(());
        for path in files::sources(&self.paths) {
            if let Err(failure) = path.and_then(|path| self.check(&path, &mut all)) {
                failure.report();
                outcome = Err(Failure::Reported);
            }
        }
        if self.format == Format::Json {
            let mut out = terminal::output();
            let written = writeln!(out, "{:#}", Value::Array(all)).and_then(|()| out.flush());
            return outcome.and(written.map_err(Failure::from));
        }
        outcome
    }

    fn check(&self, path: &Path, all: &mut Vec<Value>) -> Outcome {
        if files::is_bytecode(path) {
            return files::load(path, Warnings::Show).bytecode.map(drop);
        }
        let compilation = files::compile(path)?;
        match self.format {
            Format::Text => terminal::show_diagnostics(compilation.diagnostics()),
            Format::Json => all.extend(compilation.diagnostics().iter().map(to_json)),
        }
        self.strictness.judge(path, &compilation)
    }
}

fn to_json(diagnostic: Diagnostic<'_>) -> Value {
    let severity = if diagnostic.severity() == Severity::Error { "error" } else { "warning" };
    let related: Vec<Value> = diagnostic
        .related()
        .map(|(place, message)| located(place, json!({ "message": message })))
        .collect();
    located(
        diagnostic.location(),
        json!({
            "severity": severity,
            "name": diagnostic.name(),
            "message": diagnostic.message(),
            "help": diagnostic.help().collect::<Vec<_>>(),
            "related": related,
            "fix": diagnostic.fix().map(|(place, text)| located(place, json!({ "text": text }))),
        }),
    )
}

fn located(place: Location<'_>, mut object: Value) -> Value {
    object["file"] = place.path.to_string_lossy().into();
    for (key, value) in [
        ("line", place.line),
        ("column", place.column),
        ("end_line", place.end_line),
        ("end_column", place.end_column),
    ] {
        object[key] = value.into();
    }
    object
}
