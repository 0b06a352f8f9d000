//! Reads string literals. Their escapes are Rust's.

use std::str::Chars;

use bumpalo::Bump;

use super::{Source, Token, normalized, span};
use crate::ast::Span;
use crate::error::{Errors, SyntaxError};

/// Goes on from an opening quote. A string ends on its line, unless a `\` continues it.
pub(super) fn lex<'a>(
    source: &mut Source<'a>,
    arena: &'a Bump,
    errors: &mut Errors<'_>,
) -> Token<'a> {
    let (opening, quote) = (span(source), source.slice());
    let closers: &[char] = match quote {
        "\"" => &['"'],
        "'" | "‘" | "’" => &['\'', '‘', '’'],
        _ => &['"', '“', '”', '»', '」'],
    };
    let rest = source.remainder();
    let mut is_escaped = false;
    let end = rest.char_indices().find(|&(_, character)| {
        let ends = !is_escaped && (character == '\n' || closers.contains(&character));
        is_escaped = !is_escaped && character == '\\';
        ends
    });

    let Some((length, closer)) = end.filter(|&(_, closer)| closer != '\n') else {
        let line = &rest[..end.map_or(rest.len(), |(at, _)| at)];
        // Closing brackets at the end of the line were most likely meant to follow the string.
        source.bump(line.trim_end_matches([')', '{', '}', ' ', ';']).len());
        let help = match line.contains(['”', '“']) {
            true => "it ends with a curly quote; write a straight `\"`",
            false => "end it with `\"` on the same line; write `\\n` for a line break",
        };
        errors.push(SyntaxError::new(opening, "this string is never closed").help(help));
        return Token::Invalid;
    };
    source.bump(length + closer.len_utf8());
    let (body, whole) = (normalized(&rest[..length], arena), span(source));
    if quote != "\"" {
        let fault = if quote == "'" { "single quotes" } else { "curly quotes" };
        let error = SyntaxError::new(
            whole,
            format!("a string is written in straight double quotes, not {fault}"),
        );
        errors.push(error.write(&format!("\"{body}\"")));
    }
    if !body.contains('\\') {
        return Token::String(body);
    }
    unescape(body, whole).map(|text| Token::String(arena.alloc_str(&text))).unwrap_or_else(
        |error| {
            errors.push(error);
            Token::Invalid
        },
    )
}

fn unescape(body: &str, whole: Span) -> Result<String, SyntaxError> {
    let mut text = String::with_capacity(body.len());
    let mut rest = body.chars();
    while let Some(character) = rest.next() {
        if character != '\\' {
            text.push(character);
        } else if rest.as_str().starts_with('\n') {
            rest = rest.as_str().trim_start().chars();
        } else {
            let letter = rest.clone().next().unwrap_or_default();
            text.push(escape(&mut rest).ok_or_else(|| {
                SyntaxError::new(whole, format!("this string has an invalid escape, `\\{letter}`"))
                    .help(r#"the escapes are \n \r \t \0 \\ \" \' \x7f and \u{1f600}; in a path, write `/`"#)
            })?);
        }
    }
    Ok(text)
}

fn escape(rest: &mut Chars<'_>) -> Option<char> {
    let hexadecimal = |digits: &str| {
        let digits = digits.replace('_', "");
        let is_valid = digits.len() <= 6 && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
        char::from_u32(u32::from_str_radix(&digits, 16).ok().filter(|_| is_valid)?)
    };
    let (character, after) = match rest.next()? {
        'n' => return Some('\n'),
        'r' => return Some('\r'),
        't' => return Some('\t'),
        '0' => return Some('\0'),
        same @ ('\\' | '"' | '\'') => return Some(same),
        'x' => {
            let (digits, after) =
                rest.as_str().split_at_checked(2).filter(|(digits, _)| !digits.contains('_'))?;
            (hexadecimal(digits).filter(char::is_ascii)?, after)
        }
        'u' => {
            let (digits, after) = rest.as_str().strip_prefix('{')?.split_once('}')?;
            (hexadecimal(digits)?, after)
        }
        _ => return None,
    };
    *rest = after.chars();
    Some(character)
}
