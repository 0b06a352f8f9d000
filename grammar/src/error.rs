//! Syntax errors, and the rule that keeps one mistake from being reported many times.

use std::collections::BTreeMap;

use crate::ast::Span;
use crate::lines::Lines;

/// A file in this much trouble is not worth explaining further.
const MOST_ERRORS: usize = 1000;

/// Something that does not fit the grammar.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// Where.
    pub span: Span,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// Another place that bears on it.
    pub related: Option<(Span, String)>,
    /// Text that, in place of `span`, would mend it.
    pub fix: Option<String>,
}

impl SyntaxError {
    pub(crate) fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), help: None, related: None, fix: None }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub(crate) fn related(self, span: Span, label: impl Into<String>) -> Self {
        Self { related: Some((span, label.into())), ..self }
    }

    /// Says what to write instead.
    pub(crate) fn write(self, text: &str) -> Self {
        Self { fix: Some(text.into()), ..self.help(format!("write `{text}`")) }
    }
}

/// Keeps the first error found on each line. Later ones there most likely follow from it.
pub(crate) struct Errors<'l> {
    pub lines: &'l Lines,
    by_line: BTreeMap<usize, SyntaxError>,
}

impl<'l> Errors<'l> {
    pub fn new(lines: &'l Lines) -> Self {
        Self { lines, by_line: BTreeMap::new() }
    }

    /// The error is made only if it will be kept.
    pub fn report(&mut self, at: Span, error: impl FnOnce() -> SyntaxError) {
        if self.by_line.len() < MOST_ERRORS {
            self.by_line.entry(self.lines.line(at.start)).or_insert_with(error);
        }
    }

    pub fn push(&mut self, error: SyntaxError) {
        self.report(error.span, || error);
    }

    pub fn finish(self) -> Vec<SyntaxError> {
        self.by_line.into_values().collect()
    }
}
