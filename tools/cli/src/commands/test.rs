//! `bt test`.

use std::io::Write;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::failure::{Failure, Outcome};
use crate::files::{self, Warnings};
use crate::scenario::{Player, ScenarioFile, Settings};
use crate::terminal::{self, BAD, GOOD};

/// Run scenarios, and show where they differ from what they expect
#[derive(clap::Args)]
pub struct Test {
    /// Scenario files, programs that have one of the same name, or folders to search
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

impl Test {
    pub fn run(self) -> Outcome {
        let mut scenarios = Vec::new();
        for path in &self.paths {
            scenarios.extend(find(path)?);
        }

        let mut out = terminal::output();
        let mut failed = 0;
        // A reader that leaves early must not turn a failure into success.
        let mut written = Ok(());
        for path in &scenarios {
            let outcome = test(path);
            let verdict = if outcome.is_ok() {
                format!("{GOOD}ok{GOOD:#}    ")
            } else {
                format!("{BAD}FAILED{BAD:#}")
            };
            written = written
                .and_then(|()| writeln!(out, "{verdict} {}", path.display()))
                .and_then(|()| out.flush());
            if let Err(failure) = outcome {
                failure.report();
                failed += 1;
            }
        }
        written = written
            .and_then(|()| writeln!(out, "\n{} passed, {failed} failed", scenarios.len() - failed))
            .and_then(|()| out.flush());
        if failed > 0 { Err(Failure::Reported) } else { Ok(written?) }
    }
}

fn find(path: &Path) -> Outcome<Vec<PathBuf>> {
    if !path.is_dir() {
        let is_program =
            path.extension().is_some_and(|extension| extension == "bt" || extension == "btc");
        return Ok(vec![if is_program { path.with_extension("toml") } else { path.into() }]);
    }
    let is_searched = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || !(name.starts_with('.')
                || entry.file_type().is_dir() && ["target", "node_modules"].contains(&&*name))
    };
    let mut found = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_searched) {
        let file = entry.map_err(|error| Failure::about(path, error))?.into_path();
        if ScenarioFile::seems_to_be_at(&file) {
            found.push(file);
        }
    }
    if found.is_empty() {
        return Err(Failure::about(
            path,
            "there are no scenarios here; a scenario is a .toml file with `[[step]]`s",
        ));
    }
    Ok(found)
}

fn test(path: &Path) -> Outcome {
    let file = ScenarioFile::read(path)?;
    let source = file.source()?;
    let bytecode = files::load(&source, Warnings::Hide).bytecode?;
    let scenario = file.resolve(&source, &bytecode, Settings::default())?;
    if scenario.steps.is_empty() {
        return Err(Failure::about(path, "the scenario has no `[[step]]`, so it tests nothing"));
    }

    let mut player = Player::new(&scenario);
    let mut differences = Vec::new();
    for (index, step) in scenario.steps.iter().enumerate() {
        player.begin(step)?;
        for _ in 0..step.ticks {
            player.tick(step.dt.unwrap_or(scenario.dt));
            if !step.expect.needs_happenings() {
                player.take_happenings();
            }
        }
        differences.extend(step.expect.differences(index + 1, &mut player));
    }
    if differences.is_empty() { Ok(()) } else { Err(file.errors(differences)) }
}
