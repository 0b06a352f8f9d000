//! Puts text into a file and takes it out, in keeping with the lines and comments around it.

use std::ops::Range;

use bt_grammar::ast::Span;

use super::locate::Spot;

pub struct Splice {
    pub file: usize,
    pub range: Range<usize>,
    pub text: String,
    /// The file and span of the old text whose nodes live on in `text`.
    pub carried: Option<(usize, Span)>,
}

impl Splice {
    pub fn insert(file: usize, at: u32, text: String) -> Self {
        Self { file, range: at as usize..at as usize, text, carried: None }
    }

    pub fn carrying(self, file: usize, span: Span) -> Self {
        Self { carried: Some((file, span)), ..self }
    }
}

#[derive(Clone, Copy)]
pub enum Side {
    Before,
    After,
    Instead,
}

/// Each line of a text, one level further in, as a file indents.
pub fn indented(file: &str, text: &str) -> String {
    let level = if file.contains("\n\t") { "\t" } else { "    " };
    format!("{level}{}", text.replace('\n', &format!("\n{level}")))
}

impl Spot<'_> {
    pub fn replace(self, span: Span, text: &str) -> Splice {
        Splice { file: self.file, range: span.range(), text: text.into(), carried: None }
    }

    fn line_start(self, offset: u32) -> usize {
        self.text[..offset as usize].rfind('\n').map_or(0, |end| end + 1)
    }

    fn begins_line(self, offset: u32) -> bool {
        self.text[self.line_start(offset)..offset as usize].trim().is_empty()
    }

    fn rest_of_line(&self, offset: u32) -> &str {
        self.text[offset as usize..].split('\n').next().unwrap_or_default()
    }

    /// A line end, and the indentation of the line that holds an offset.
    pub fn new_line(self, offset: u32) -> String {
        let line = &self.text[self.line_start(offset)..];
        format!("\n{}", &line[..line.len() - line.trim_start_matches([' ', '\t']).len()])
    }

    pub fn indented(self, text: &str) -> String {
        indented(self.text, text)
    }

    /// Some text, without the indentation of the line that holds an offset.
    pub fn unindented(self, span: Span, offset: u32) -> String {
        self.text[span.range()].replace(&self.new_line(offset), "\n")
    }

    fn with_semicolon(self, span: Span) -> Span {
        let rest = self.rest_of_line(span.end);
        let after = rest.trim_start().strip_prefix(';').map_or(rest.len(), str::len);
        Span::new(span.start, span.end + (rest.len() - after) as u32)
    }

    /// A node with the comments that are about it: those right above it, and that after it.
    pub fn with_comments(self, node: Span) -> Span {
        let mut span = self.with_semicolon(node);
        let gap = |from: u32, to: u32| {
            Some(&self.text[from as usize..to as usize]).filter(|gap| gap.trim().is_empty())
        };
        let (before, after) = self
            .comments
            .split_at(self.comments.partition_point(|comment| comment.start < node.start));
        for comment in before.iter().rev() {
            if !self.begins_line(comment.start)
                || gap(comment.end, span.start).is_none_or(|gap| gap.matches('\n').count() > 1)
            {
                break;
            }
            span.start = comment.start;
        }
        let next = after.iter().find(|comment| comment.start >= span.end);
        next.filter(|comment| gap(span.end, comment.start).is_some_and(|gap| !gap.contains('\n')))
            .map_or(span, |&comment| span.to(comment))
    }

    /// The same as text, without the indentation that it has here.
    pub fn text_with_comments(self, node: Span) -> String {
        let span = self.with_comments(node);
        self.unindented(span, span.start)
    }

    /// A line that is left empty goes too.
    pub fn remove(self, span: Span) -> Splice {
        let span = self.with_semicolon(span);
        let rest = self.rest_of_line(span.end);
        let range = match self.begins_line(span.start) && rest.trim().is_empty() {
            true => {
                self.line_start(span.start)..self.text.len().min(span.end as usize + rest.len() + 1)
            }
            false => span.start as usize..span.end as usize + rest.len() - rest.trim_start().len(),
        };
        Splice { file: self.file, range, text: String::new(), carried: None }
    }

    /// Puts a node, which may have several lines and comments, beside another or in its place.
    pub fn put(self, node: Span, side: Side, text: &str) -> Splice {
        let (whole, new_line) = (self.with_comments(node), self.new_line(node.start));
        let has_comments =
            text.contains("//") || self.text[node.end as usize..whole.end as usize].contains("//");
        let gap = if self.begins_line(whole.start) || has_comments { &new_line } else { " " };
        // A line comment must not swallow what follows it.
        let close = |end: u32| {
            if has_comments && !self.rest_of_line(end).trim().is_empty() { &new_line } else { "" }
        };
        let text = text.replace('\n', &new_line);
        match side {
            Side::Before => {
                self.replace(Span::new(whole.start, whole.start), &format!("{text}{gap}"))
            }
            Side::After => self.replace(
                Span::new(whole.end, whole.end),
                &format!("{gap}{text}{}", close(whole.end)),
            ),
            Side::Instead => self.replace(node, &format!("{text}{}", close(node.end))),
        }
    }

    /// `after` are more nodes for the new block.
    pub fn wrap(self, node: Span, head: &str, after: &[&str]) -> Splice {
        let (old, new_line) = (&self.text[node.range()], self.new_line(node.start));
        let old = [&[old], after].concat().join(if old.contains('\n') { &new_line } else { " " });
        let text = match old.contains('\n') {
            true => format!("{head} {{\n{}\n}}", self.indented(&old.replace(&new_line, "\n")))
                .replace('\n', &new_line),
            false => format!("{head} {{ {old} }}"),
        };
        self.replace(node, &text).carrying(self.file, node)
    }
}
