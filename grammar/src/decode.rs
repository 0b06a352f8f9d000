//! Turns a file, however an editor saved it, into UTF-8 text with `\n` line ends.

use std::fmt;

const UTF8_MARK: &[u8] = b"\xef\xbb\xbf";

/// The text of a file, and what is needed to write it back as it was.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decoded {
    /// The text, with `\n` line ends and no byte-order mark.
    pub text: String,
    encoding: Encoding,
    line_end: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Encoding {
    Utf8 { has_mark: bool },
    Utf16 { is_big_endian: bool },
}

impl Decoded {
    /// Other text in this file's encoding, with the sort of line end that its first line has.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        let text = text.replace('\n', self.line_end);
        match self.encoding {
            Encoding::Utf8 { has_mark } => {
                [if has_mark { UTF8_MARK } else { b"" }, text.as_bytes()].concat()
            }
            Encoding::Utf16 { is_big_endian } => {
                let units = std::iter::once(0xfeff).chain(text.encode_utf16());
                units
                    .flat_map(if is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes })
                    .collect()
            }
        }
    }
}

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

/// Reads UTF-8, with or without a byte-order mark, and UTF-16 with one.
pub fn decode(bytes: &[u8]) -> Result<Decoded, EncodingError> {
    let (text, encoding) = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            return Err(EncodingError::new("", "it is UTF-32"));
        }
        [0xff, 0xfe, rest @ ..] => {
            (utf16(rest, u16::from_le_bytes)?, Encoding::Utf16 { is_big_endian: false })
        }
        [0xfe, 0xff, rest @ ..] => {
            (utf16(rest, u16::from_be_bytes)?, Encoding::Utf16 { is_big_endian: true })
        }
        [0, b'b', b't', ..] => {
            return Err(EncodingError::new("", "it is compiled bytecode or a save, not text"));
        }
        [0, _, ..] | [_, 0, ..] => {
            return Err(EncodingError::new(
                "",
                "it is binary, or UTF-16 without a byte-order mark",
            ));
        }
        _ => {
            let rest = bytes.strip_prefix(UTF8_MARK);
            (utf8(rest.unwrap_or(bytes))?, Encoding::Utf8 { has_mark: rest.is_some() })
        }
    };
    let line_end = match text.find(['\r', '\n']).map(|at| &text.as_bytes()[at..]) {
        Some([b'\r', b'\n', ..]) => "\r\n",
        Some([b'\r', ..]) => "\r",
        _ => "\n",
    };
    Ok(Decoded { text: with_line_feeds(text), encoding, line_end })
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

fn with_line_feeds(text: String) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}
