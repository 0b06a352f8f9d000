//! Draws the example games: as an animation on a terminal, and anywhere else as a few still frames.

use std::io::{self, IsTerminal, Write};
use std::{process, thread, time};

/// The time of one frame of a game.
pub const FRAME: time::Duration = time::Duration::from_millis(50);
/// The animation runs this many times as fast as the game's clock.
const HASTE: u32 = 2;

/// Where a game is drawn.
#[derive(Default)]
pub struct Screen {
    height: usize,
    caption: String,
}

impl Screen {
    /// Shows a frame in place of the last. Without a terminal, it does so only if the caption is new.
    pub fn show(&mut self, picture: &str, caption: &str) {
        let is_animated = io::stdout().is_terminal();
        if is_animated {
            let rewind =
                if self.height > 0 { format!("\x1b[{}A", self.height) } else { String::new() };
            say(&format!("{rewind}{}\x1b[K\n{caption}\x1b[K", picture.replace('\n', "\x1b[K\n")));
            self.height = picture.lines().count() + 1;
            thread::sleep(FRAME / HASTE);
        } else if caption != self.caption {
            say(&format!("{picture}\n{caption}\n"));
        }
        caption.clone_into(&mut self.caption);
    }
}

/// Prints a line, and ends the game if nobody is reading any more.
pub fn say(line: &str) {
    if writeln!(io::stdout(), "{line}").is_err() {
        process::exit(0);
    }
}

/// A bar that is `part` of `whole` full.
pub fn bar(part: i32, whole: i32) -> String {
    (0..10).map(|cell| if cell * whole < part * 10 { '#' } else { '-' }).collect()
}

/// Runs the Rust snippets of the manual, some of which use the examples' programs.
#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
#[doc = include_str!("../docs/groups.md")]
#[doc = include_str!("../docs/jobs.md")]
#[doc = include_str!("../docs/recipes.md")]
#[doc = include_str!("../docs/saving.md")]
#[doc = include_str!("../docs/formats.md")]
struct Manual;
