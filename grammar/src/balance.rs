//! Makes the brackets of a file match, so that the parser can recover inside them.
//!
//! A parser notices a missing `}` only at the end of the file. Indentation tells where it belongs,
//! and is consulted only in a file whose braces do not add up.

use crate::ast::Span;
use crate::error::{Errors, SyntaxError};
use crate::lex::{Lexeme, Token};
use crate::lines::Lines;

pub(crate) fn balance<'a>(
    tokens: Vec<Lexeme<'a>>,
    lines: &Lines,
    errors: &mut Errors<'_>,
) -> Vec<Lexeme<'a>> {
    let count =
        |token: Token<'_>| tokens.iter().filter(|lexeme| lexeme.token == token).count() as isize;
    let surplus = count(Token::OpenBrace) - count(Token::CloseBrace);
    let output = Vec::with_capacity(tokens.len());
    let mut balancer = Balancer { errors, output, parens: Vec::new(), braces: Vec::new(), surplus };

    let (mut line, mut indent) = (0..0, 0);
    for (index, &lexeme) in tokens.iter().enumerate() {
        let is_first = lexeme.span.start as usize >= line.end;
        if is_first {
            line = lines.range(lines.line(lexeme.span.start));
            indent = lexeme.span.start - line.start as u32;
        }
        // Two words in a row, the first a keyword, are never part of an expression or a node.
        let declares = lexeme.token.begins_declaration()
            && tokens
                .get(index + 1)
                .is_some_and(|next| next.token.is_name() || matches!(next.token, Token::String(_)));
        if declares {
            balancer.close_parens();
        }
        if declares && is_first && indent == 0 {
            balancer.close_braces(lexeme.span, |_| true);
        }
        balancer.take(lexeme, is_first, indent);
    }
    balancer.close_parens();
    balancer.surplus = isize::MAX;
    let end = tokens.last().map_or(0, |last| last.span.end);
    balancer.close_braces(Span::new(end, end), |_| true);
    balancer.output
}

struct Balancer<'a, 'e, 'l> {
    errors: &'e mut Errors<'l>,
    output: Vec<Lexeme<'a>>,
    /// Positions in `output`. Braces never stand inside parentheses.
    parens: Vec<usize>,
    /// Each open brace, with the indentation of its line.
    braces: Vec<(Span, u32)>,
    /// How many more `{` than `}` are still to be accounted for.
    surplus: isize,
}

impl<'a> Balancer<'a, '_, '_> {
    fn take(&mut self, lexeme: Lexeme<'a>, is_first: bool, indent: u32) {
        let unmatched = |bracket: &str| {
            SyntaxError::new(lexeme.span, format!("this `{bracket}` closes nothing"))
        };
        match lexeme.token {
            Token::OpenParen => self.parens.push(self.output.len()),
            Token::CloseParen if self.parens.pop().is_none() => {
                return self.errors.report(lexeme.span, || unmatched(")"));
            }
            Token::OpenBrace => {
                self.close_parens();
                self.braces.push((lexeme.span, indent));
            }
            Token::CloseBrace => {
                self.close_parens();
                if is_first {
                    self.close_braces(lexeme.span, |opened_at| opened_at > indent);
                }
                let is_extra = |&(_, opened_at): &(Span, u32)| {
                    self.surplus < 0 && is_first && opened_at < indent
                };
                if self.braces.last().is_none_or(is_extra) {
                    self.surplus += 1;
                    let help = "remove it, or add the `{` that it was meant to close";
                    return self.errors.report(lexeme.span, || unmatched("}").help(help));
                }
                self.braces.pop();
            }
            _ => {}
        }
        self.output.push(lexeme);
    }

    /// Closes every open parenthesis, at the end of the innermost one's line if nothing after that
    /// looks like part of it.
    fn close_parens(&mut self) {
        let Some(&innermost) = self.parens.last() else { return };
        let lines = self.errors.lines;
        let line = |lexeme: &Lexeme<'_>| lines.line(lexeme.span.start);
        let mut depth = 0;
        let ends_line = self.output[innermost..].windows(2).position(|pair| {
            depth += i32::from(pair[0].token == Token::OpenParen)
                - i32::from(pair[0].token == Token::CloseParen);
            let is_complete = pair[0].token.is_name() || pair[0].token.is_literal();
            let is_complete =
                is_complete || matches!(pair[0].token, Token::CloseParen | Token::OpenParen);
            depth == 1 && is_complete && pair[1].token.is_name() && line(&pair[0]) != line(&pair[1])
        });
        let at = ends_line.map_or(self.output.len(), |last| innermost + last + 1);
        let end = self.output[at - 1].span.end;
        let here = Span::new(end, end);

        let opening = self.output[innermost].span;
        let error = || {
            SyntaxError::new(opening, "this `(` is never closed")
                .related(here, "`)` may belong here")
        };
        self.errors.report(opening, error);
        let closers =
            self.parens.drain(..).map(|_| Lexeme { token: Token::CloseParen, span: here });
        self.output.splice(at..at, closers);
    }

    /// Closes the innermost braces while some are known to be unclosed and `is_unclosed` says so
    /// of their indentation.
    fn close_braces(&mut self, before: Span, is_unclosed: impl Fn(u32) -> bool) {
        while let Some((opening, _)) =
            self.braces.pop_if(|(_, indent)| self.surplus > 0 && is_unclosed(*indent))
        {
            self.surplus -= 1;
            let label = if before.start == before.end {
                "the file ends here"
            } else {
                "`}` may belong before this"
            };
            self.errors.report(opening, || {
                SyntaxError::new(opening, "this `{` is never closed").related(before, label)
            });
            let end = self.output.last().map_or(0, |last| last.span.end);
            self.output.push(Lexeme { token: Token::CloseBrace, span: Span::new(end, end) });
        }
    }
}
