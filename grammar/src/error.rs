//! Syntax errors, and the rule that keeps one mistake from being reported many times.

use std::cell::Cell;
use std::collections::BTreeMap;

use crate::ast::Span;
use crate::lines::Lines;

/// A file in this much trouble is not worth reading further.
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

/// Counts errors, kept or not. It is apart from them so that the parser's input can watch it.
#[derive(Default)]
pub(crate) struct Patience(Cell<usize>);

impl Patience {
    pub fn lasts(&self) -> bool {
        self.0.get() < MOST_ERRORS
    }
}

/// Keeps the first error found on each line. Later ones there most likely follow from it.
pub(crate) struct Errors<'l> {
    pub lines: &'l Lines,
    by_line: BTreeMap<usize, SyntaxError>,
    patience: &'l Patience,
}

impl<'l> Errors<'l> {
    pub fn new(lines: &'l Lines, patience: &'l Patience) -> Self {
        Self { lines, by_line: BTreeMap::new(), patience }
    }

    /// Whether to go on reading the file.
    pub fn has_patience(&self) -> bool {
        self.patience.lasts()
    }

    /// Reports an error after which nothing more is read.
    pub fn give_up(&mut self, error: SyntaxError) {
        self.push(error);
        self.patience.0.set(MOST_ERRORS);
    }

    /// The error is made only if it will be kept.
    pub fn report(&mut self, at: Span, error: impl FnOnce() -> SyntaxError) {
        if self.has_patience() {
            self.patience.0.set(self.patience.0.get() + 1);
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
