//! Answers questions about all the programs in some folders for `bt ui`, which has no buffers.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bt_compiler::Severity;
use lsp_types::{TextDocumentIdentifier, TextDocumentPositionParams};

use super::analysis::Analysis;
use super::document::Document;
use super::rename::{has_main, renamed};
use super::uri::uri_of;
use super::{Answer, Workspace};
use crate::programs::key;

/// A file with its old text and its new one.
pub struct NewText {
    pub path: PathBuf,
    pub old: Arc<str>,
    pub new: String,
}

/// Renames the name at an offset of a file's text, in every program that has it.
pub fn rename(
    folders: BTreeSet<PathBuf>,
    (path, text): (&Path, &Arc<str>),
    offset: u32,
    name: &str,
) -> Answer<Vec<NewText>> {
    let uri = uri_of(&key(path)).ok_or_else(|| format!("cannot name {}", path.display()))?;
    let mut workspace = Workspace::of_folders(folders);
    workspace.edit(uri.clone(), 0, text.to_string());
    let position = Document::new(text.clone()).position(offset);
    let at = TextDocumentPositionParams::new(TextDocumentIdentifier::new(uri), position);
    let found = renamed(&mut workspace, &at, name)?;
    let texts = found.files.iter().map(|(path, file)| NewText {
        path: path.clone(),
        old: file.document.text.clone(),
        new: file.with_name(name),
    });
    Ok(texts.collect())
}

/// The programs that compile now and would not with some new texts.
pub struct Breakage {
    /// The main file of each, and its first error.
    pub programs: Vec<(PathBuf, String)>,
    /// A folder that was too large to be searched to its end.
    pub too_large: Option<PathBuf>,
}

pub fn breakage(folders: BTreeSet<PathBuf>, texts: &[(PathBuf, String)]) -> Breakage {
    let mut workspace = Workspace::of_folders(folders);
    let changed = Vec::from_iter(texts.iter().map(|(path, _)| key(path)));
    let mut mains = BTreeSet::new();
    for program in workspace.programs(changed.iter()) {
        mains.insert(program.main.clone());
        // A game may also run an imported file by itself, as the archetype that replaces nothing.
        let runnable = program.files.iter().skip(1).filter(|(_, file)| has_main(&file.text));
        mains.extend(runnable.map(|(path, _)| path.clone()));
    }
    let programs = mains.into_iter().filter_map(|main| {
        let before = workspace.analysis(main.clone());
        before.compilation.bytecode()?;
        changed.iter().find(|path| before.depends_on(path))?;
        let texts = changed.iter().cloned().zip(texts.iter().map(|(_, text)| text.clone()));
        let after = Analysis::new(&main, &workspace.buffers.with(texts)).compilation;
        let error = after.diagnostics().iter().find(|it| it.severity() == Severity::Error)?;
        Some((main, error.message().to_owned()))
    });
    Breakage { programs: programs.collect(), too_large: workspace.too_large.clone() }
}
