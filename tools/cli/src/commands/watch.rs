//! `bt run --watch`: paces ticks in real time, and reloads the agent when its files change.

use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{fs, thread};

use bt_vm::{Duration, Program, Reload, Report};

use crate::failure::{Failure, Outcome};
use crate::files::{self, Warnings};
use crate::scenario::{Player, Scenario, Script};
use crate::terminal::{self, GOOD, printable};

/// The loop wakes for every tick anyway, so it polls, which also works where file events do not.
const POLL: std::time::Duration = std::time::Duration::from_millis(50);

type Contents = Vec<Option<Vec<u8>>>;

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
    pub fn new(main: &'a Path, files: Vec<PathBuf>, scenario: &'a Scenario) -> Self {
        terminal::warn(format_args!("watching {}; press Ctrl-C to stop\n", main.display()));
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
                Ok(report) => terminal::warn(format_args!(
                    "{GOOD}reloaded{GOOD:#} {}{}\n",
                    self.main.display(),
                    summary(&report)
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

    fn reload(&mut self, player: &mut Player) -> Outcome<Report> {
        let loaded = files::load(self.main, Warnings::Show);
        self.files = loaded.files;
        let program =
            Program::with_options(&loaded.bytecode?, Script, self.scenario.link_options());
        let program = program.map_err(|error| Failure::about(self.main, error))?;
        Ok(player.reload(&Reload::new(player.agent.program(), &program)))
    }
}

fn read(files: &[PathBuf]) -> Contents {
    files.iter().map(|file| file.is_file().then(|| fs::read(file).ok()).flatten()).collect()
}

fn summary(report: &Report) -> String {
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
        .map(|(heading, names)| format!("\n  {heading}: {}", printable(&names.join(", "))))
        .collect()
}
