//! Turns a file, however an editor saved it, into UTF-8 text with `\n` line ends.

use std::fmt;

const UTF8_MARK: &[u8] = b"\xef\xbb\xbf";

/// A file is in an encoding that cannot be read without guessing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EncodingError {
    /// The text before the first byte that could not be read, with `\n` line ends.
    pub before: String,
    cause: &'static str,
}

impl EncodingError {
    /// What to do about it.
    pub const HELP: &str =
        "save the file as UTF-8; most editors offer that under \"Save with encoding\"";

    fn new(before: &str, cause: &'static str) -> Self {
        Self { before: with_line_feeds(before.into()), cause }
    }
}

impl fmt::Display for EncodingError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the file is not UTF-8: {}", self.cause)
    }
}

impl std::error::Error for EncodingError {}

/// Reads UTF-8, with or without a byte-order mark, and UTF-16 with one. The text has `\n` line ends
/// and no mark.
pub fn decode(bytes: &[u8]) -> Result<String, EncodingError> {
    characters(bytes).map(with_line_feeds)
}

fn characters(bytes: &[u8]) -> Result<String, EncodingError> {
    let refuse = |cause: &'static str| Err(EncodingError::new("", cause));
    match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => refuse("it is UTF-32"),
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0, b'b', b't', ..] => refuse("it is compiled bytecode or a save, not text"),
        [0, _, ..] | [_, 0, ..] => refuse("it is binary, or UTF-16 without a byte-order mark"),
        _ => utf8(bytes.strip_prefix(UTF8_MARK).unwrap_or(bytes)),
    }
}

fn utf8(bytes: &[u8]) -> Result<String, EncodingError> {
    str::from_utf8(bytes).map(str::to_owned).map_err(|error| {
        let before = String::from_utf8_lossy(&bytes[..error.valid_up_to()]);
        EncodingError::new(
            &before,
            "it looks like a legacy encoding, such as Shift-JIS, GBK or Windows-1252",
        )
    })
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, EncodingError> {
    const CAUSE: &str = "it begins as UTF-16, but is damaged or cut short";
    let (pairs, odd) = bytes.as_chunks();
    let mut text = String::new();
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(character.map_err(|_| EncodingError::new(&text, CAUSE))?);
    }
    if odd.is_empty() { Ok(text) } else { Err(EncodingError::new(&text, CAUSE)) }
}

/// Text with `\n` for every line end.
pub fn with_line_feeds(text: String) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

/// What ends each line of a file that [`decode`] can read.
pub fn line_ends(bytes: &[u8]) -> Vec<&'static str> {
    let text = characters(bytes).unwrap_or_default();
    let ends = text.match_indices(['\r', '\n']).filter_map(|(at, end)| match end {
        "\n" => (!text[..at].ends_with('\r')).then_some("\n"),
        _ => Some(if text[at..].starts_with("\r\n") { "\r\n" } else { "\r" }),
    });
    ends.collect()
}

/// How a file was saved, so that it can be written back the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    mark: &'static [u8],
    line_end: &'static str,
}

impl Default for Encoding {
    fn default() -> Self {
        Self::of(b"")
    }
}

impl Encoding {
    /// Of bytes that [`decode`] can read. With mixed line ends, it takes those of the first line.
    pub fn of(bytes: &[u8]) -> Self {
        let mark =
            [UTF8_MARK, b"\xff\xfe", b"\xfe\xff"].into_iter().find(|mark| bytes.starts_with(mark));
        let text = characters(bytes).unwrap_or_default();
        let line_end = match text.find(['\r', '\n']).map(|end| &text.as_bytes()[end..]) {
            Some([b'\r', b'\n', ..]) => "\r\n",
            Some([b'\r', ..]) => "\r",
            _ => "\n",
        };
        Self { mark: mark.unwrap_or_default(), line_end }
    }

    /// What ends its lines.
    pub fn line_end(self) -> &'static str {
        self.line_end
    }

    /// The bytes for text that has `\n` line ends.
    pub fn encode(self, text: &str) -> Vec<u8> {
        self.encode_verbatim(&text.replace('\n', self.line_end))
    }

    /// The bytes for text whose line ends are to stay as they are.
    pub fn encode_verbatim(self, text: &str) -> Vec<u8> {
        let mut bytes = self.mark.to_vec();
        match self.mark {
            [0xff, 0xfe] => bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
            [0xfe, 0xff] => bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
            _ => bytes.extend(text.as_bytes()),
        }
        bytes
    }
}
