//! Prints what happens in a run, for people or as JSON lines.

mod jsonl;
mod profile;
mod remarks;
mod replay;
mod text;
mod why;

use std::io::Write;

use bt_vm::Duration;
pub use profile::profile;
pub use replay::replay;
pub use why::explain;

use crate::failure::Outcome;
use crate::scenario::Player;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// For people
    Text,
    /// One JSON object for each tick of each agent
    Jsonl,
}

pub struct Printer<W> {
    pub out: W,
    text: Option<text::Text>,
}

impl<W: Write> Printer<W> {
    /// `is_brief` leaves out of the text the ticks that are like the one before.
    pub fn new(format: Format, out: W, player: &Player, is_brief: bool) -> Self {
        Self { out, text: (format == Format::Text).then(|| text::Text::new(player, is_brief)) }
    }

    /// Ticks the player, and prints what happened.
    pub fn tick(&mut self, player: &mut Player, dt: Duration) -> Outcome {
        if let Some(text) = &mut self.text {
            return Ok(text.tick(&mut self.out, player, dt)?);
        }
        player.start_tick(dt);
        let mut earlier = player.take_happenings();
        for index in 0..player.actors.len() {
            player.tick_one(index, dt);
            let name = player.actors[index].name.clone();
            let own = earlier.extract_if(.., |(agent, _)| *agent == name);
            let all = own.chain(player.take_happenings()).map(|(_, happening)| happening);
            let line = jsonl::line(player, &player.actors[index], &Vec::from_iter(all));
            writeln!(self.out, "{line}")?;
        }
        Ok(())
    }

    /// Shows what has happened since the last tick, if the format has a place for it.
    pub fn finish(mut self, player: &mut Player) -> Outcome {
        let happenings = player.take_happenings();
        if self.text.is_some() && !happenings.is_empty() {
            write!(self.out, "after the last tick\n{}", text::lines(&happenings))?;
        }
        Ok(self.out.flush()?)
    }
}
