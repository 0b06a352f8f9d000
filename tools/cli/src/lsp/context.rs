//! What is being typed at the cursor. It goes by tokens alone, so a half-typed file will do.

use bt_grammar::{Lexeme, Parsed, Token};

#[derive(Default)]
pub struct Context<'a> {
    /// The token before the word at the cursor, and the one before that.
    pub previous: [Option<Token<'a>>; 2],
    /// The text of those.
    pub words: [&'a str; 2],
    /// The first token of the declaration that the cursor is in, or just after.
    pub declaration: Option<Token<'a>>,
    /// How many braces are open.
    pub depth: usize,
    /// The innermost call or parameter list.
    pub call: Option<Call<'a>>,
    /// Where the parameters and locals in scope are declared.
    pub locals: Vec<(&'a str, u32)>,
    pub is_in_comment_or_string: bool,
}

pub struct Call<'a> {
    /// One or two words.
    pub name: String,
    /// How many arguments come before this one.
    pub position: usize,
    /// The name that this one has been given.
    pub label: Option<&'a str>,
    /// It is the parameter list of a declaration.
    pub is_declaring: bool,
}

enum Open<'a> {
    /// With how many locals there were before it.
    Block(usize),
    Call(Call<'a>),
    Brackets,
}

impl<'a> Context<'a> {
    pub fn at(text: &'a str, parsed: &Parsed<'a>, offset: u32) -> Self {
        let is_in_comment = parsed.file.comments.iter().any(|comment| {
            let is_open_ended = text[comment.range()].starts_with("//");
            comment.start < offset && offset < comment.end + u32::from(is_open_ended)
        });
        let is_in_string = |lexeme: &Lexeme<'_>| {
            matches!(lexeme.token, Token::String(_))
                && lexeme.span.start < offset
                && offset < lexeme.span.end
        };
        let mut context = Self {
            is_in_comment_or_string: is_in_comment || parsed.tokens.iter().any(is_in_string),
            ..Self::default()
        };

        // Brackets that the parser has added are where it guessed, not where the typist is.
        let written = parsed.tokens.iter().filter(|lexeme| !lexeme.span.range().is_empty());
        let is_word = |lexeme: &Lexeme<'_>| {
            text[lexeme.span.range()].ends_with(|last: char| last.is_alphanumeric() || last == '_')
        };
        let mut open = Vec::new();
        for lexeme in
            written.take_while(|lexeme| lexeme.span.end + u32::from(is_word(lexeme)) <= offset)
        {
            context.step(&mut open, lexeme, text);
        }
        context.depth = open.iter().filter(|open| matches!(open, Open::Block(_))).count();
        let innermost = open.into_iter().rfind(|open| !matches!(open, Open::Brackets));
        context.call = if let Some(Open::Call(call)) = innermost { Some(call) } else { None };
        context
    }

    fn step(
        &mut self,
        open: &mut Vec<Open<'a>>,
        &Lexeme { token, span }: &Lexeme<'a>,
        text: &'a str,
    ) {
        let (word, [previous, earlier]) = (&text[span.range()], self.previous);
        let is_named = previous.is_some_and(|previous| previous.is_name() || previous == Token::If);
        match token {
            Token::OpenBrace | Token::CloseBrace => {
                // A bracket that was left open ends with its block.
                while open.pop_if(|open| !matches!(open, Open::Block(_))).is_some() {}
                match token {
                    Token::OpenBrace => open.push(Open::Block(self.locals.len())),
                    _ if let Some(Open::Block(locals)) = open.pop() => self.locals.truncate(locals),
                    _ => {}
                }
            }
            Token::OpenParen if is_named => {
                let is_modified =
                    matches!(earlier, Some(Token::Utility | Token::Priority | Token::Reactive));
                let name = if is_modified {
                    format!("{} {}", self.words[1], self.words[0])
                } else {
                    self.words[0].into()
                };
                let is_declaring =
                    open.is_empty() && earlier == self.declaration && earlier.is_some();
                open.push(Open::Call(Call { name, position: 0, label: None, is_declaring }));
            }
            Token::OpenParen => open.push(Open::Brackets),
            Token::CloseParen => _ = open.pop_if(|open| !matches!(open, Open::Block(_))),
            Token::Comma | Token::Colon => match open.last_mut() {
                Some(Open::Call(call)) if token == Token::Comma => {
                    (call.position, call.label) = (call.position + 1, None)
                }
                Some(Open::Call(call)) => call.label = Some(self.words[0]),
                _ => {}
            },
            _ if open.is_empty()
                && token.begins_declaration()
                && previous != self.declaration.or(Some(Token::Invalid)) =>
            {
                self.declaration = Some(token);
                self.locals.clear();
            }
            _ if token.is_name() => {
                let is_parameter = matches!(
                    open.last(),
                    Some(Open::Call(Call { is_declaring: true, label: None, .. }))
                );
                if previous == Some(Token::Var) && !open.is_empty()
                    || is_parameter && token != Token::Ref
                {
                    self.locals.push((word, span.start));
                }
            }
            _ => {}
        }
        (self.previous, self.words) = ([Some(token), previous], [word, self.words[0]]);
    }
}
