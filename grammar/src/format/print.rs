//! Prints statements: each on one line if it is simple and short, and else broken at its brackets.

use super::shape::{Group, Piece, PieceKind, Pin, Sort, Statement};
use crate::Token;

const WIDTH: usize = 100;
/// Two levels of blocks share a line only up to this width, and more levels never do.
const NESTED_WIDTH: usize = 50;
const INDENT: &str = "    ";

pub(super) fn print(statements: &[Statement<'_>]) -> String {
    let mut printer = Printer::default();
    let is_tree =
        |statement: &Statement<'_>| groups(statement).any(|group| group.sort == Sort::Body);
    for (index, statement) in statements.iter().enumerate() {
        let previous = index.checked_sub(1).map(|previous| &statements[previous]);
        let is_apart =
            |previous| statement.pieces[0].gap > 1 || is_tree(previous) || is_tree(statement);
        printer.begin(statement, previous.is_some_and(is_apart));
        printer.statement(statement, "");
    }
    printer.end_line();
    printer.out
}

#[derive(Default)]
struct Printer {
    out: String,
    depth: usize,
    /// How many characters the current line has.
    column: usize,
}

/// How much of a statement stays on its line.
#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Flat,
    /// Blocks are broken, and other brackets if they do not fit.
    Broken,
    /// The same, and so is the line before each `&&` and `||`.
    Chain,
}

impl Printer {
    fn write(&mut self, text: &str) {
        if self.column == 0 {
            self.out += &INDENT.repeat(self.depth);
            self.column = INDENT.len() * self.depth;
        }
        self.out += text;
        self.column += text.chars().count();
    }

    fn space(&mut self) {
        if self.column > 0 {
            self.write(" ");
        }
    }

    fn end_line(&mut self) {
        if std::mem::take(&mut self.column) > 0 {
            self.out.push('\n');
        }
    }

    /// Goes to where a statement begins.
    fn begin(&mut self, statement: &Statement<'_>, after_blank_line: bool) {
        if statement.pin != Some(Pin::Whole { follows: true }) {
            self.end_line();
            self.out.extend(after_blank_line.then_some('\n'));
        }
    }

    fn room(&self) -> usize {
        WIDTH.saturating_sub(self.column.max(INDENT.len() * self.depth))
    }

    /// `separator` goes between its code and the comments after that.
    fn statement(&mut self, statement: &Statement<'_>, separator: &str) {
        let (before, code, after) = split(statement);
        for (index, piece) in before.iter().enumerate() {
            self.comment(piece);
            match statement.pieces.get(index + 1).map(|next| next.gap) {
                Some(0) => {}
                Some(1) | None => self.end_line(),
                Some(_) => {
                    self.end_line();
                    self.out.push('\n');
                }
            }
        }
        if !code.is_empty() {
            self.space();
            self.code(code, self.layout(statement, separator));
            self.write(separator);
        }
        after.iter().for_each(|piece| self.comment(piece));
    }

    fn layout(&self, statement: &Statement<'_>, separator: &str) -> Layout {
        let code = split(statement).1;
        let most = match levels(statement) {
            _ if matches!(statement.pin, Some(Pin::Whole { .. })) => usize::MAX,
            _ if statement.pin == Some(Pin::Part) => 0,
            Some(..=1) => self.room().saturating_sub(separator.len()),
            Some(2) => self.room().min(NESTED_WIDTH),
            _ => 0,
        };
        let is_logical =
            |piece: &Piece<'_>| matches!(piece.kind, PieceKind::Token(Token::And | Token::Or, _));
        match () {
            () if fits(code, most) => Layout::Flat,
            () if code.iter().any(is_logical) => Layout::Chain,
            () => Layout::Broken,
        }
    }

    fn comment(&mut self, piece: &Piece<'_>) {
        if let PieceKind::Comment(text) = piece.kind {
            self.space();
            self.write(text);
            if text.starts_with("//") {
                self.end_line();
            }
        }
    }

    fn code(&mut self, pieces: &[Piece<'_>], layout: Layout) {
        let mut spacing = Spacing::default();
        for (index, piece) in pieces.iter().enumerate() {
            let is_logical = matches!(piece.kind, PieceKind::Token(Token::And | Token::Or, _));
            if index > 0
                && (piece.is_comment() && piece.gap > 0 || is_logical && layout == Layout::Chain)
            {
                self.end_line();
            }
            // A line that goes on from the one before is set in.
            let next_code = pieces[index..].iter().find(|piece| !piece.is_comment());
            let is_else =
                matches!(next_code, Some(Piece { kind: PieceKind::Token(Token::Else, _), .. }));
            if index > 0 && self.column == 0 && !is_else {
                self.write(
                    INDENT.strip_suffix(' ').filter(|_| piece.is_comment()).unwrap_or(INDENT),
                );
                spacing.wants_space(piece);
            } else if spacing.wants_space(piece) && !piece.is_comment() {
                self.space();
            }
            match &piece.kind {
                PieceKind::Token(_, text) => self.write(text),
                PieceKind::Comment(_) => self.comment(piece),
                PieceKind::Group(group) => {
                    let is_block = matches!(group.sort, Sort::Block | Sort::Body);
                    // There must be room for ` {` too.
                    let spare = if index + 1 < pieces.len() { 2 } else { 0 };
                    // With no room left to gain, breaking would only multiply the indentation.
                    let is_cramped = INDENT.len() * self.depth > WIDTH - NESTED_WIDTH;
                    let room =
                        if is_cramped { usize::MAX } else { self.room().saturating_sub(spare) };
                    let is_flat = layout == Layout::Flat
                        || group.statements.is_empty() && group.opening.is_empty()
                        || !is_block && fits(&pieces[index..=index], room);
                    if is_flat { self.flat_group(group) } else { self.broken_group(group) }
                }
            }
        }
    }

    fn flat_group(&mut self, group: &Group<'_>) {
        let (open, separator, close) = punctuation(group);
        let padding = if open == "{" && !group.statements.is_empty() { " " } else { "" };
        self.write(open);
        self.write(padding);
        for (index, statement) in group.statements.iter().enumerate() {
            if index > 0 {
                self.write(separator);
                self.write(" ");
            }
            self.code(&statement.pieces, Layout::Flat);
        }
        self.write(padding);
        self.write(close);
    }

    fn broken_group(&mut self, group: &Group<'_>) {
        let (open, separator, close) = punctuation(group);
        self.write(open);
        group.opening.iter().for_each(|piece| self.comment(piece));
        self.depth += 1;
        for (index, statement) in group.statements.iter().enumerate() {
            self.begin(statement, index > 0 && statement.pieces[0].gap > 1);
            self.statement(statement, separator);
        }
        self.end_line();
        self.depth -= 1;
        self.write(close);
    }
}

fn punctuation(group: &Group<'_>) -> (&'static str, &'static str, &'static str) {
    match group.sort {
        Sort::Block | Sort::Body => ("{", "", "}"),
        Sort::Values => ("{", ",", "}"),
        Sort::List => ("(", ",", ")"),
        Sort::Brackets => ("(", "", ")"),
    }
}

/// The comments before the code, the code, and the comments after it.
fn split<'s, 'a>(
    statement: &'s Statement<'a>,
) -> (&'s [Piece<'a>], &'s [Piece<'a>], &'s [Piece<'a>]) {
    let (before, rest) = statement
        .pieces
        .split_at(statement.pieces.iter().take_while(|piece| piece.is_comment()).count());
    let (code, after) = rest
        .split_at(rest.iter().rposition(|piece| !piece.is_comment()).map_or(0, |last| last + 1));
    (before, code, after)
}

fn groups<'s, 'a>(statement: &'s Statement<'a>) -> impl Iterator<Item = &'s Group<'a>> {
    statement.pieces.iter().filter_map(|piece| {
        if let PieceKind::Group(group) = &piece.kind { Some(group) } else { None }
    })
}

/// How deep its blocks go, if each holds one node and none is a tree's.
fn levels(statement: &Statement<'_>) -> Option<usize> {
    groups(statement).try_fold(0, |deepest, group| match (group.sort, &group.statements[..]) {
        (Sort::Block, [only]) => Some(deepest.max(1 + levels(only)?)),
        (Sort::Block | Sort::Body, _) => None,
        _ => Some(deepest),
    })
}

/// Whether code has no comments, and is no wider than `most` on one line.
fn fits(pieces: &[Piece<'_>], most: usize) -> bool {
    fn room_after(pieces: &[Piece<'_>], room: usize) -> Option<usize> {
        let mut spacing = Spacing::default();
        pieces.iter().try_fold(room, |room, piece| {
            let room = room.checked_sub(spacing.wants_space(piece).into())?;
            match &piece.kind {
                PieceKind::Token(_, text) => room.checked_sub(text.chars().count()),
                PieceKind::Group(group) if group.opening.is_empty() => {
                    let (open, separator, _) = punctuation(group);
                    let between = group.statements.len().saturating_sub(1) * (separator.len() + 1);
                    let room = room.checked_sub(between + if open == "{" { 4 } else { 2 })?;
                    group
                        .statements
                        .iter()
                        .try_fold(room, |room, statement| room_after(&statement.pieces, room))
                }
                PieceKind::Group(_) | PieceKind::Comment(_) => None,
            }
        })
    }
    room_after(pieces, most).is_some()
}

/// Says where the spaces go in one statement.
#[derive(Default)]
struct Spacing {
    /// What came last does not cling to what follows.
    is_loose: bool,
    follows_operand: bool,
}

impl Spacing {
    fn wants_space(&mut self, piece: &Piece<'_>) -> bool {
        let (clings_left, clings_right, is_operand) = match piece.kind {
            PieceKind::Comment(_) => (false, false, self.follows_operand),
            PieceKind::Group(Group { sort, .. }) => (sort == Sort::List, false, true),
            PieceKind::Token(Token::Dot, _) => (true, true, false),
            PieceKind::Token(Token::Colon | Token::Question, _) => (true, false, false),
            PieceKind::Token(Token::Not, _) => (false, true, false),
            PieceKind::Token(Token::Minus, _) => (false, !self.follows_operand, false),
            PieceKind::Token(token, _) => (false, false, token.is_name() || token.is_literal()),
        };
        let wants_space = self.is_loose && !clings_left;
        (self.is_loose, self.follows_operand) = (!clings_right, is_operand);
        wants_space
    }
}
