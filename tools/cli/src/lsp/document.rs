//! One file as an editor names it and counts in it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bt_grammar::Lines;
use lsp_types::{Position, Range, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

/// Text with `\n` line ends. An editor's positions in it count UTF-16 units.
#[derive(Clone)]
pub struct Document {
    pub text: Arc<str>,
    pub lines: Arc<Lines>,
}

impl Document {
    pub fn new(text: Arc<str>) -> Self {
        Self { lines: Lines::new(&text).into(), text }
    }

    pub fn position(&self, offset: u32) -> Position {
        let line = self.lines.line(offset);
        let before = &self.text[self.lines.range(line).start..offset as usize];
        Position::new(line as u32, before.encode_utf16().count() as u32)
    }

    pub fn range(&self, start: u32, end: u32) -> Range {
        Range::new(self.position(start), self.position(end))
    }

    /// A position past the end of its line is at that end.
    pub fn offset(&self, position: Position) -> u32 {
        let mut units = 0;
        self.offset_in(position.line as usize, |character| {
            units += character.len_utf16() as u32;
            units > position.character
        })
    }

    /// Of a line and a column as diagnostics have them.
    pub fn offset_of_column(&self, line: usize, column: usize) -> u32 {
        let mut columns = 0;
        self.offset_in(line - 1, |_| {
            columns += 1;
            columns >= column
        })
    }

    fn offset_in(&self, line: usize, is_there: impl FnMut(char) -> bool) -> u32 {
        let line = self.lines.range(line);
        let text = self.text[line.clone()].trim_end_matches('\n');
        (line.start + text.find(is_there).unwrap_or(text.len())) as u32
    }
}

/// A buffer that is no file gets a path that names none.
pub fn path_of(uri: &Uri) -> PathBuf {
    let Some(rest) = uri.as_str().strip_prefix("file://") else {
        return uri.as_str().replace('/', ":").into();
    };
    let path =
        percent_decode_str(rest.strip_prefix("localhost").unwrap_or(rest)).decode_utf8_lossy();
    match path.strip_prefix('/') {
        Some(with_drive) if cfg!(windows) => with_drive.into(),
        Some(_) => PathBuf::from(&*path),
        None => format!("//{path}").into(),
    }
}

pub fn uri_of(path: &Path) -> Option<Uri> {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'.')
        .remove(b'-')
        .remove(b'_')
        .remove(b'~')
        .remove(b':');
    let path = path.to_str()?.trim_start_matches(r"\\?\").replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED)).parse().ok()
}
