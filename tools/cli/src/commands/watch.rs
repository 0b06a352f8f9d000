//! `bt run --watch`: paces ticks in real time, and reloads the agents when their files change.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::Instant;

use bt_vm::{Duration, Report};

use super::changes::{Contents, POLL, read};
use crate::failure::Outcome;
use crate::files::{self, Warnings};
use crate::scenario::{Player, Scenario};
use crate::terminal::{self, GOOD, printable};

pub struct Watcher<'a> {
    main: &'a Path,
    scenario: &'a Scenario,
    files: Vec<PathBuf>,
    /// What the files held when they were last compiled, and when they were last read.
    compiled: Contents,
    seen: Contents,
    last_poll: Instant,
}

impl<'a> Watcher<'a> {
    /// `files` are those of the `main` program.
    pub fn new(main: &'a Path, mut files: Vec<PathBuf>, scenario: &'a Scenario) -> Self {
        terminal::warn(format_args!("watching {}; press Ctrl-C to stop\n", main.display()));
        for source in scenario.sources().filter(|it| files::real(it) != files::real(main)) {
            files.extend(files::load(source, Warnings::Hide).files);
        }
        let contents = read(&files);
        Self {
            main,
            scenario,
            files,
            compiled: contents.clone(),
            seen: contents,
            last_poll: Instant::now(),
        }
    }

    /// Lets the time of one tick pass.
    pub fn wait(&mut self, dt: Duration, player: &mut Player) {
        let (start, length) =
            (Instant::now(), std::time::Duration::from_nanos(dt.as_nanos().max(1_000_000) as u64));
        while let Some(remaining) = length.checked_sub(start.elapsed()) {
            thread::sleep(remaining.min(POLL));
            if self.last_poll.elapsed() >= POLL {
                self.poll(player);
            }
        }
    }

    fn poll(&mut self, player: &mut Player) {
        self.last_poll = Instant::now();
        let contents = read(&self.files);
        // An editor may be halfway through writing, so a change counts once it has stood still.
        if contents == self.seen && contents != self.compiled {
            match self.reload(player) {
                Ok(summary) => terminal::warn(format_args!(
                    "{GOOD}reloaded{GOOD:#} {}{summary}\n",
                    self.main.display()
                )),
                Err(failure) => {
                    failure.report();
                    terminal::warn(format_args!("still running the program as it was\n"));
                }
            }
            self.compiled = contents.clone();
        }
        self.seen = contents;
    }

    /// Gives a summary of what was kept and lost.
    fn reload(&mut self, player: &mut Player) -> Outcome<String> {
        let mut files = Vec::new();
        let programs = self.scenario.relink(|source| {
            let loaded = files::load(source, Warnings::Show);
            files.extend(loaded.files);
            loaded.bytecode
        });
        // After an error some programs have not been read, so their files are still watched.
        if programs.is_ok() {
            self.files.retain(|file| files.contains(file));
        }
        for file in files {
            if !self.files.contains(&file) {
                self.files.push(file);
            }
        }
        let (of_agents, of_group) = player.reload(self.scenario, &programs?)?;
        let of_agents = player.actors.iter().zip(&of_agents).flat_map(|(actor, reports)| {
            let whose = actor.name.get().map(|name| format!("{name}: ")).unwrap_or_default();
            reports.iter().map(move |report| summary(&whose, report))
        });
        Ok(of_agents.chain([summary("shared ", &of_group)]).collect())
    }
}

/// Each line begins with `whose`.
fn summary(whose: &str, report: &Report) -> String {
    let actions = |runs: &[bt_vm::Run]| runs.iter().map(|run| run.action.clone()).collect();
    let lists = [
        ("still running", actions(&report.running)),
        ("halted", actions(&report.halted)),
        ("variables kept", report.kept_variables.clone()),
        ("variables lost", report.lost_variables.clone()),
        ("state lost", report.lost_state.clone()),
        ("slots emptied", report.emptied_slots.clone()),
    ];
    let lines = lists.into_iter().filter(|(_, names)| !names.is_empty());
    lines
        .map(|(heading, names)| format!("\n  {whose}{heading}: {}", printable(&names.join(", "))))
        .collect()
}
