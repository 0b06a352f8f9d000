//! `bt run`.

use std::io::Write;
use std::path::PathBuf;

use bt_debug::internal::{Profiler, Recording};
use bt_vm::{Duration, Status};

use super::watch::Watcher;
use crate::failure::{Failure, Outcome};
use crate::files::{self, Warnings};
use crate::scenario::{AgentName, Player, Raise, Scenario, ScenarioFile, Settings, Step, parse_dt};
use crate::terminal::{self, counted, printable};
use crate::trace::{Format, Printer, explain, profile, replay};
use crate::why::{Explainer, History};

/// With nothing to say how long to run, a tree that does not finish gets this many ticks.
const DEFAULT_TICKS: u64 = 20;

/// Run a program with a scenario for its host, and show what happens
#[derive(clap::Args)]
pub struct Run {
    /// A .bt or .btc file, or a .btr recording to replay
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
    /// Show only this tick: why what ran did, and why what came before it did not
    #[arg(long, value_name = "TICK", value_parser = clap::value_parser!(u64).range(1..))]
    #[arg(conflicts_with_all = ["watch", "format"])]
    why: Option<u64>,
    /// With --why, also explain the nodes inside calls of the standard library
    #[arg(long, requires = "why")]
    expand: bool,
    /// Show what each node cost in place of the ticks, and what kept the agents from sleeping
    #[arg(long, conflicts_with_all = ["watch", "format", "why"])]
    profile: bool,
}

impl Run {
    pub fn run(self) -> Outcome {
        if files::is_recording(&self.file) {
            return self.replay();
        }
        let loaded = files::load(&self.file, Warnings::Show);
        let bytecode = loaded.bytecode?;
        let path = files::scenario_for(&self.file, self.scenario.clone());
        let file = path.as_deref().map(ScenarioFile::read).transpose()?.unwrap_or_default();
        let settings = Settings {
            tree: self.tree.clone(),
            dt: self.dt,
            seed: self.seed,
            // An agent that is observed never sleeps.
            observe: self.format == Format::Text && !self.profile,
        };
        let scenario = file.resolve(Some((&self.file, &bytecode)), settings)?;

        if let Some(tick) = self.why {
            return why(&scenario, tick, self.ticks, self.expand);
        }

        let mut player = Player::new(&scenario);
        if self.profile {
            player.profiler = Some(Profiler::default());
            self.play(&scenario, &mut player, |player, dt| {
                player.tick(dt);
                player.take_happenings();
                Ok(())
            })?;
            return profile(&mut terminal::output(), &player.profiler.unwrap_or_default());
        }

        let mut watcher = self.watch.then(|| Watcher::new(&self.file, loaded.files, &scenario));
        let mut printer = Printer::new(self.format, terminal::output(), &player, self.watch);
        self.play(&scenario, &mut player, |player, dt| {
            if let Some(watcher) = &mut watcher {
                printer.out.flush()?;
                watcher.wait(dt, player);
            }
            printer.tick(player, dt)
        })?;
        printer.finish(&mut player)
    }

    /// Plays the steps, and goes on for as long as the flags say. `tick` must tick the player once.
    fn play(
        &self,
        scenario: &Scenario,
        player: &mut Player,
        mut tick: impl FnMut(&mut Player, Duration) -> Outcome,
    ) -> Outcome {
        let is_open_ended = self.ticks.is_none() && !self.watch && scenario.steps.is_empty();
        let last_tick = self.ticks.unwrap_or(if is_open_ended { DEFAULT_TICKS } else { u64::MAX });
        let goes_on = self.ticks.is_some() || self.watch || is_open_ended;
        let afterwards = Step { ticks: u64::MAX, ..Default::default() };
        for step in scenario.steps.iter().chain(goes_on.then_some(&afterwards)) {
            if player.ticks == last_tick {
                break;
            }
            match player.begin(step) {
                // An edit may have taken away what a later step names.
                Err(failure) if self.watch => failure.report(),
                outcome => outcome?,
            }
            for _ in 0..step.ticks.min(last_tick - player.ticks) {
                tick(player, step.dt.unwrap_or(scenario.dt))?;
                let mut statuses = player.actors.iter().map(|actor| actor.status);
                if is_open_ended && statuses.all(|status| status != Some(Status::Running)) {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn replay(self) -> Outcome {
        let flags = [
            (self.scenario.is_some(), "--scenario"),
            (self.tree.is_some(), "--tree"),
            (self.dt.is_some(), "--dt"),
            (self.seed.is_some(), "--seed"),
            (self.watch, "--watch"),
            (self.profile, "--profile"),
            (self.format != Format::Text, "--format jsonl"),
        ];
        if let Some((_, flag)) = flags.iter().find(|(is_given, _)| *is_given) {
            let refusal = format!("a recording is replayed as it is, so `{flag}` does not apply");
            return Err(Failure::about(&self.file, refusal));
        }
        let recording = Recording::read(&files::read(&self.file)?)
            .map_err(|error| Failure::about(&self.file, error))?;
        let (Recording { tree, guests, .. }, mut out) = (&recording, terminal::output());
        let count = self.ticks.map_or(usize::MAX, |ticks| ticks as usize);
        let frames = &recording.frames[..count.min(recording.frames.len())];
        let Some(tick) = self.why else {
            let (name, ticks) =
                (printable(&recording.name), counted(recording.frames.len(), "tick"));
            writeln!(out, "a recording of {name} {}, with {ticks}", recording.key)?;
            return Ok(replay(&mut out, &recording, frames)?);
        };

        let Ok(last) = frames.binary_search_by_key(&tick, |frame| frame.tick) else {
            let held = match frames {
                [first, .., last] => format!("ticks {} to {}", first.tick, last.tick),
                [only] => format!("only tick {}", only.tick),
                [] => "none".into(),
            };
            return Err(Failure::about(
                &self.file,
                format!("there is no tick {tick}; it has {held}"),
            ));
        };
        let (mut history, is_open) = (History::default(), |_| self.expand);
        frames[..=last].iter().for_each(|frame| history.add(frame, tree.module(), guests));
        let explainer =
            Explainer::new(tree, guests, &history, &is_open).opening_guests(self.expand);
        Ok(explain(&mut out, &AgentName::default(), &explainer, &[])?)
    }
}

/// If the scenario ends before that tick, its host goes on as it was.
fn why(scenario: &Scenario, tick: u64, ticks: Option<u64>, expand: bool) -> Outcome {
    if let Some(ticks) = ticks.filter(|&ticks| ticks < tick) {
        return Err(Failure::Message(format!(
            "there is no tick {tick} in a run of {}",
            counted(ticks as usize, "tick")
        )));
    }
    let mut player = Player::new(scenario);
    let mut tracers = player.tracers()?;
    let mut histories: Vec<History> = tracers.iter().map(|_| History::default()).collect();
    let afterwards = Step { ticks: u64::MAX, ..Step::default() };
    let (mut steps, mut raised) = (scenario.steps.iter(), Vec::<&Raise>::new());
    while player.ticks < tick {
        let step = steps.next().unwrap_or(&afterwards);
        player.begin(step)?;
        if player.ticks + 1 == tick {
            raised.extend(&step.raises);
        }
        for _ in 0..step.ticks.min(tick - player.ticks) {
            let frames = player.trace(&mut tracers, step.dt.unwrap_or(scenario.dt));
            for ((history, frame), tracer) in histories.iter_mut().zip(&frames).zip(&tracers) {
                history.add(frame, tracer.tree().module(), tracer.guests());
            }
            player.take_happenings();
        }
    }
    let (mut out, is_open) = (terminal::output(), |_| expand);
    for ((member, history), tracer) in scenario.members.iter().zip(&histories).zip(&tracers) {
        let mut raised = raised.clone();
        raised.retain(|raise| raise.event.agent == member.name);
        let explainer = Explainer::new(tracer.tree(), tracer.guests(), history, &is_open);
        explain(&mut out, &member.name, &explainer.opening_guests(expand), &raised)?;
    }
    Ok(())
}
