//! Finds the line of an offset.

use std::ops::Range;

/// Where the lines of a text begin. Lines count from 0.
#[derive(Clone, Debug)]
pub struct Lines {
    starts: Vec<u32>,
    length: u32,
}

impl Lines {
    /// Indexes text that has `\n` line ends.
    pub fn new(text: &str) -> Self {
        let starts =
            std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at as u32 + 1));
        Self { starts: starts.collect(), length: text.len() as u32 }
    }

    /// The line that holds a byte.
    pub fn line(&self, offset: u32) -> usize {
        self.starts.partition_point(|&start| start <= offset) - 1
    }

    /// The bytes of a line, with its line end. Past the last line it is empty.
    pub fn range(&self, line: usize) -> Range<usize> {
        let start = |line: usize| self.starts.get(line).copied().unwrap_or(self.length) as usize;
        start(line)..start(line.saturating_add(1))
    }
}
