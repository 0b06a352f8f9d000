//! Standard output and error. Colour is written freely here, and removed unless it goes to a
//! terminal that wants it.

use std::fmt::Arguments;
use std::io::{BufWriter, Write};

use anstyle::{AnsiColor, Style};
use bt_compiler::Diagnostics;

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const BUSY: Style = AnsiColor::Yellow.on_default();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

/// It must be flushed, or a failure to write goes unnoticed.
pub fn output() -> impl Write {
    BufWriter::new(anstream::stdout().lock())
}

/// Writes to standard error. If that is closed there is nobody left to tell.
pub fn warn(text: Arguments<'_>) {
    anstream::stderr().write_fmt(text).ok();
}

pub fn show_diagnostics(diagnostics: &Diagnostics) {
    warn(format_args!("{}", diagnostics.to_colored_string()));
}

/// Text from a program, on one line and unable to drive the terminal.
pub fn printable(text: &str) -> String {
    let escaped = |character: char| match character.is_control() {
        true => character.escape_default().to_string(),
        false => character.to_string(),
    };
    text.chars().map(escaped).collect()
}

/// `1 tick`, `2 ticks`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
