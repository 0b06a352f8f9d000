//! The syntax of the bt language: from a file's bytes to a syntax tree with spans and comments.
//!
//! This crate serves bt's own compiler and tools, and is not a stable API.
//!
//! ```text
//! bytes ─decode▸ text ─survey, lex▸ tokens ─balance▸ tokens ─parse▸ syntax tree
//! ```
//!
//! Every stage mends what it can and goes on, so parsing always gives a tree, with its errors.

#![forbid(unsafe_code)]

pub mod ast;
mod balance;
mod build;
mod decode;
mod error;
mod explain;
mod format;
mod lex;
mod lines;
mod survey;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, missing_docs, unreachable_pub)]
    parser
);

pub use bumpalo::Bump as Arena;
pub use decode::{Encoding, EncodingError, decode, line_ends, with_line_feeds};
pub use error::SyntaxError;
pub use explain::INSTEAD_OF_SWITCH;
pub use format::format;
pub use lex::{Lexeme, Token, parse_duration};
pub use lines::Lines;
pub use survey::Tally;

use ast::{File, Span};

/// A parsed file.
#[derive(Debug)]
pub struct Parsed<'a> {
    /// As much of the file as could be understood.
    pub file: File<'a>,
    /// Its tokens, with any brackets that had to be added.
    pub tokens: Vec<Lexeme<'a>>,
    /// In order of position, and at most one for a line.
    pub errors: Vec<SyntaxError>,
}

/// Parses text that has `\n` line ends and is shorter than 4 GiB.
pub fn parse<'a>(text: &'a str, arena: &'a Arena) -> Parsed<'a> {
    parse_part(text, arena, &mut Tally::default())
}

/// Parses one of the files of a program, which are held to the limits together.
pub fn parse_part<'a>(text: &'a str, arena: &'a Arena, tally: &mut Tally) -> Parsed<'a> {
    let lines = Lines::new(text);
    match survey::survey(text, &lines, tally) {
        Ok(()) => parse_whole(text, &lines, arena),
        Err(errors) => Parsed { file: File::default(), tokens: Vec::new(), errors },
    }
}

fn parse_whole<'a>(text: &'a str, lines: &Lines, arena: &'a Arena) -> Parsed<'a> {
    let patience = error::Patience::default();
    let mut errors = error::Errors::new(lines, &patience);
    let (tokens, comments) = lex::lex(text, arena, &mut errors);
    let tokens = balance::balance(tokens, lines, &mut errors);

    let mut builder = build::Builder::new(arena, text, &tokens, &mut errors);
    let input = tokens
        .iter()
        .take_while(|_| patience.lasts())
        .map(|lexeme| (lexeme.span.start, lexeme.token, lexeme.span.end));
    let declarations =
        parser::FileParser::new().parse(&mut builder, input).unwrap_or_else(|error| {
            builder.unexpected(error);
            &[]
        });
    // What was read of a file that was given up on would only give more errors.
    let declarations = if patience.lasts() { declarations } else { &[] };
    let strings = arena.alloc_slice_copy(&builder.strings);
    let file = File { declarations, comments: arena.alloc_slice_copy::<Span>(&comments), strings };
    Parsed { file, tokens, errors: errors.finish() }
}
