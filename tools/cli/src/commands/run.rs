//! `bt run`.

use std::io::Write;
use std::path::PathBuf;

use bt_vm::{Duration, Status};

use super::watch::Watcher;
use crate::failure::Outcome;
use crate::files::{self, Warnings};
use crate::scenario::{Player, ScenarioFile, Settings, Step, parse_dt};
use crate::terminal;
use crate::trace::{Format, Printer};

/// With nothing to say how long to run, a tree that does not finish gets this many ticks.
const DEFAULT_TICKS: u64 = 20;

/// Run a program with a scenario for its host, and show what happens
#[derive(clap::Args)]
pub struct Run {
    /// A .bt or .btc file
    file: PathBuf,
    /// The scenario [default: FILE with .toml, if there is one]
    #[arg(long, value_name = "S.toml")]
    scenario: Option<PathBuf>,
    /// The tree to start at
    #[arg(long, value_name = "NAME")]
    tree: Option<String>,
    /// How many ticks in all [default: the scenario's, or else until the tree finishes but at most 20]
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// The time per tick, such as 16ms [default: the scenario's, or 100ms]
    #[arg(long, value_name = "D", value_parser = parse_dt)]
    dt: Option<Duration>,
    /// The seed for `random` [default: the scenario's, or 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Keep ticking in real time, and move the running agent to the program whenever it is edited
    #[arg(long)]
    watch: bool,
}

impl Run {
    pub fn run(self) -> Outcome {
        let loaded = files::load(&self.file, Warnings::Show);
        let bytecode = loaded.bytecode?;
        let path = self
            .scenario
            .or_else(|| Some(self.file.with_extension("toml")).filter(|path| path.is_file()));
        let file = path.as_deref().map(ScenarioFile::read).transpose()?.unwrap_or_default();
        let settings = Settings {
            tree: self.tree,
            dt: self.dt,
            seed: self.seed,
            observe: self.format == Format::Text,
        };
        let scenario = file.resolve(&self.file, &bytecode, settings)?;

        let is_open_ended = self.ticks.is_none() && !self.watch && scenario.steps.is_empty();
        let last_tick = self.ticks.unwrap_or(if is_open_ended { DEFAULT_TICKS } else { u64::MAX });
        let goes_on = self.ticks.is_some() || self.watch || is_open_ended;
        let mut watcher = self.watch.then(|| Watcher::new(&self.file, loaded.files, &scenario));
        let mut player = Player::new(&scenario);
        let mut printer = Printer::new(self.format, terminal::output(), &player, self.watch);

        let afterwards = Step { ticks: u64::MAX, ..Default::default() };
        'steps: for step in scenario.steps.iter().chain(goes_on.then_some(&afterwards)) {
            if player.ticks == last_tick {
                break;
            }
            match player.begin(step) {
                // An edit may have taken away what a later step names.
                Err(failure) if self.watch => failure.report(),
                outcome => outcome?,
            }
            for _ in 0..step.ticks.min(last_tick - player.ticks) {
                let dt = step.dt.unwrap_or(scenario.dt);
                if let Some(watcher) = &mut watcher {
                    printer.out.flush()?;
                    watcher.wait(dt, &mut player);
                }
                let status = player.tick(dt);
                printer.tick(&mut player)?;
                if is_open_ended && status != Status::Running {
                    break 'steps;
                }
            }
        }
        printer.finish(&mut player)
    }
}
