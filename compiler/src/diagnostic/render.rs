//! Draws a diagnostic with its source lines.

use std::ops::Range;

use bt_vm::internal::{FileId, Span};
use codespan_reporting::diagnostic::{Diagnostic, Label};
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term::termcolor::Buffer;
use codespan_reporting::term::{self, Config, DisplayStyle};

use super::{Draft, Severity};
use crate::source::Sources;

/// A longer line is generated text, and drawing it would bury the message.
const LONGEST_LINE: usize = 1000;

pub(super) fn render(draft: &Draft, sources: &Sources, color: bool) -> String {
    let range = |span: Span| span.start as usize..span.end as usize;
    let mut labels =
        vec![Label::primary(draft.span.file, range(draft.span)).with_message(&draft.label)];
    labels.extend(
        draft
            .related
            .iter()
            .map(|(span, label)| Label::secondary(span.file, range(*span)).with_message(label)),
    );
    labels.retain(|_| !draft.is_about_file);

    let is_drawable = labels.iter().all(|label| {
        let lines = &sources[label.file_id].lines;
        let [first, last] =
            [label.range.start, label.range.end].map(|offset| lines.line(offset as u32));
        (first..=last).all(|line| lines.range(line).len() <= LONGEST_LINE)
    });
    let display_style = if is_drawable { DisplayStyle::Rich } else { DisplayStyle::Medium };

    let mut diagnostic = match draft.severity {
        Severity::Error => Diagnostic::error(),
        Severity::Warning => Diagnostic::warning(),
    };
    diagnostic.code = draft.lint.map(String::from);
    diagnostic.message = draft.message.clone();
    diagnostic.labels = labels;
    diagnostic.notes = draft.help.iter().map(|help| format!("help: {help}")).collect();

    let mut buffer = if color { Buffer::ansi() } else { Buffer::no_color() };
    let config = Config { display_style, ..Config::default() };
    match term::emit_to_write_style(&mut buffer, &config, sources, &diagnostic) {
        Ok(()) => without_controls(&String::from_utf8_lossy(buffer.as_slice())),
        Err(_) => format!("{}\n", draft.message),
    }
}

/// A source file must not be able to drive the terminal. Only what sets a colour is let through.
fn without_controls(text: &str) -> String {
    let sets_color = |at: usize| {
        let codes = text[at + 1..]
            .strip_prefix('[')
            .map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';'));
        text[at..].starts_with('\x1b') && codes.is_some_and(|rest| rest.starts_with('m'))
    };
    let is_shown = |at: usize, character: char| {
        !character.is_control() || character == '\n' || character.is_ascii() && sets_color(at)
    };
    text.char_indices()
        .map(|(at, character)| if is_shown(at, character) { character } else { '\u{fffd}' })
        .collect()
}

impl<'a> Files<'a> for Sources {
    type FileId = FileId;
    type Name = std::path::Display<'a>;
    type Source = &'a str;

    fn name(&'a self, file: FileId) -> Result<Self::Name, Error> {
        Ok(self[file].path.display())
    }

    fn source(&'a self, file: FileId) -> Result<&'a str, Error> {
        Ok(&self[file].text)
    }

    fn line_index(&'a self, file: FileId, offset: usize) -> Result<usize, Error> {
        Ok(self[file].lines.line(offset as u32))
    }

    fn line_range(&'a self, file: FileId, line: usize) -> Result<Range<usize>, Error> {
        Ok(self[file].lines.range(line))
    }
}
