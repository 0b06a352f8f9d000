//! Errors and warnings, and their quick fixes.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use bt_compiler::{Severity, internal};
use bt_vm::internal::Span;
use lsp_types::{
    CodeAction, CodeActionKind, CodeActionOrCommand, CodeActionParams, Diagnostic,
    DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, Location, NumberOrString,
    TextEdit, Uri, WorkspaceEdit,
};

use super::analysis::Analysis;
use super::document::path_of;
use super::workspace::key;
use super::{Answer, Workspace};
use crate::edit::new_declaration;

/// The files that the editor is showing diagnostics for.
#[derive(Default)]
pub struct Published(BTreeSet<Uri>);

impl Published {
    /// What to show for each file now: those of every program that an open file is part of.
    pub fn update(&mut self, workspace: &mut Workspace) -> BTreeMap<Uri, Vec<Diagnostic>> {
        let open: Vec<PathBuf> = workspace.buffers.0.keys().cloned().collect();
        let uris = std::mem::take(&mut self.0)
            .into_iter()
            .chain(open.iter().filter_map(|path| workspace.uri(path)));
        let mut all: BTreeMap<Uri, Vec<Diagnostic>> = uris.map(|uri| (uri, Vec::new())).collect();
        for path in &open {
            for program in workspace.programs(path) {
                for (uri, diagnostic) in program
                    .compilation
                    .diagnostics()
                    .iter()
                    .filter_map(|found| convert(workspace, &program, found))
                {
                    self.0.insert(uri.clone());
                    let list = all.entry(uri).or_default();
                    if !list.contains(&diagnostic) {
                        list.push(diagnostic);
                    }
                }
            }
        }
        all
    }
}

fn convert(
    workspace: &Workspace,
    program: &Analysis,
    found: bt_compiler::Diagnostic<'_>,
) -> Option<(Uri, Diagnostic)> {
    let locate = |at| program.location(workspace, program.span(at)?);
    let Location { uri, range } = locate(found.location())?;
    let related = found.related().filter_map(|(at, message)| {
        Some(DiagnosticRelatedInformation { location: locate(at)?, message: message.into() })
    });
    let diagnostic = Diagnostic {
        range,
        severity: Some(if found.severity() == Severity::Error {
            DiagnosticSeverity::ERROR
        } else {
            DiagnosticSeverity::WARNING
        }),
        code: found.name().map(|name| NumberOrString::String(name.into())),
        source: Some("bt".into()),
        message: [found.message()].into_iter().chain(found.help()).collect::<Vec<_>>().join("\n"),
        related_information: Some(related.collect()),
        tags: matches!(found.name(), Some("unused" | "unreachable"))
            .then(|| vec![DiagnosticTag::UNNECESSARY]),
        ..Diagnostic::default()
    };
    Some((uri, diagnostic))
}

pub fn fixes(
    workspace: &mut Workspace,
    asked: CodeActionParams,
) -> Answer<Option<Vec<CodeActionOrCommand>>> {
    let line_end = workspace.buffer(&asked.text_document.uri)?.line_end;
    let program = workspace.programs(&key(&path_of(&asked.text_document.uri))).swap_remove(0);
    let mut actions = Vec::new();
    for found in program.compilation.diagnostics().iter() {
        let Some((uri, diagnostic)) = convert(workspace, &program, found) else { continue };
        let (lines, wanted) = (diagnostic.range, asked.range);
        if uri != asked.text_document.uri
            || lines.start.line > wanted.end.line
            || lines.end.line < wanted.start.line
        {
            continue;
        }
        let replacement = found.fix().and_then(|(at, text)| {
            Some((format!("Change to `{text}`"), program.span(at)?, text.to_owned()))
        });
        let declarations = declarations(workspace, &program, found);
        for (index, (title, span, text)) in replacement.into_iter().chain(declarations).enumerate()
        {
            let Some(Location { uri, range }) = program.location(workspace, span) else { continue };
            let edits = vec![TextEdit::new(range, text.replace('\n', line_end))];
            actions.push(CodeActionOrCommand::CodeAction(CodeAction {
                title,
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![diagnostic.clone()]),
                edit: Some(WorkspaceEdit::new(HashMap::from([(uri, edits)]))),
                is_preferred: Some(index == 0),
                ..CodeAction::default()
            }));
        }
    }
    Ok(Some(actions))
}

/// Tries each declaration that an unknown name could have, and offers the first that leave the
/// fewest errors. Each is a title, a place, and the text to put there.
fn declarations(
    workspace: &Workspace,
    program: &Analysis,
    found: bt_compiler::Diagnostic<'_>,
) -> Vec<(String, Span, String)> {
    let errors = |program: &Analysis| {
        program
            .compilation
            .diagnostics()
            .iter()
            .filter(|found| found.severity() == Severity::Error)
            .count()
    };
    let tried = internal::declarations(found).iter().filter_map(|declaration| {
        let file = program.span(found.location())?.file;
        let (path, document) = &program.files[file.index()];
        let ((start, new), mut text) =
            (new_declaration(&document.text, declaration), document.text.to_string());
        text.insert_str(start as usize, &new);
        let trial =
            Analysis::new(&program.files[0].0, &workspace.buffers.with([(path.clone(), text)]));
        Some((
            errors(&trial),
            (format!("Declare `{declaration}`"), Span { file, start, end: start }, new),
        ))
    });
    let tried: Vec<_> = tried.collect();
    let fewest =
        tried.iter().map(|(errors, _)| *errors).min().filter(|&fewest| fewest < errors(program));
    tried
        .into_iter()
        .filter(|(errors, _)| Some(*errors) == fewest)
        .map(|(_, fix)| fix)
        .take(2)
        .collect()
}
