//! Finds every place where a name stands, for references and renaming.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use bt_compiler::internal::{Sort, Symbol};
use bt_vm::internal::Span;
use lsp_types::{Range, TextDocumentPositionParams, Uri};

use super::analysis::{Analysis, Cursor, mentions};
use super::document::Document;
use super::{Answer, Workspace};

/// Where a name stands, in every program that has it. A default and its replacements have one name
/// between them, and so does each of their parameters.
#[derive(Default)]
pub struct Mentions {
    /// Each program that has one of the files.
    pub programs: Vec<Rc<Analysis>>,
    pub files: BTreeMap<PathBuf, InFile>,
    /// Why there may be more.
    pub gap: Option<String>,
}

pub struct InFile {
    pub document: Document,
    /// Each start and end, and whether the name is declared there.
    pub spans: BTreeMap<(u32, u32), bool>,
}

impl InFile {
    /// The text, with another name in each of the places.
    pub fn with_name(&self, name: &str) -> String {
        let (old, mut new, mut copied) = (&*self.document.text, String::new(), 0);
        for &(start, end) in self.spans.keys() {
            new.extend([&old[copied..start as usize], name]);
            copied = end as usize;
        }
        new + &old[copied..]
    }
}

impl Mentions {
    pub fn find(workspace: &mut Workspace, at: &TextDocumentPositionParams) -> Answer<Self> {
        let mut found = Self::default();
        // No other file can name a local.
        if Cursor::new(workspace, at)?.symbol().is_none_or(|(it, _)| it.sort != Sort::Local) {
            found.gap = workspace.search_fully().err();
        }
        let cursor = Cursor::new(workspace, at)?;
        let Some((symbol, _)) = cursor.symbol() else { return Ok(found) };

        // A library may use a name that each of its importers declares or replaces. So each place
        // that is found can lead to more programs, and to another declaration in each of those.
        let mut has_grown = found.add(&cursor.program, symbol);
        while std::mem::take(&mut has_grown) {
            let programs = workspace.programs(found.files.keys());
            for program in &programs {
                for symbol in program.symbols().iter().filter(|other| other.name == symbol.name) {
                    if mentions(symbol).any(|span| found.has(program, span)) {
                        has_grown |= found.add(program, symbol);
                    }
                }
            }
            found.programs = programs;
        }
        Ok(found)
    }

    fn has(&self, program: &Analysis, span: Span) -> bool {
        let file = self.files.get(&program.files[span.file.index()].0);
        file.is_some_and(|file| file.spans.contains_key(&(span.start, span.end)))
    }

    /// Adds a symbol with all that replace it or that it replaces, and says whether any place is new.
    fn add(&mut self, program: &Analysis, symbol: &Symbol) -> bool {
        let in_effect = program.replacement(symbol).unwrap_or(symbol);
        let mut has_grown = self.add_places(program, in_effect);
        for default in program.defaults(in_effect) {
            has_grown |= self.add_places(program, default);
        }
        has_grown
    }

    fn add_places(&mut self, program: &Analysis, symbol: &Symbol) -> bool {
        let mut has_grown = false;
        for span in mentions(symbol).filter(|&span| !program.is_library(span)) {
            let (path, document) = program.files[span.file.index()].clone();
            let file =
                self.files.entry(path).or_insert(InFile { document, spans: BTreeMap::new() });
            has_grown |= file.spans.insert((span.start, span.end), span == symbol.span).is_none();
        }
        has_grown
    }

    /// The places in each file.
    pub fn ranges(
        &self,
        workspace: &Workspace,
        with_declarations: bool,
    ) -> Answer<Vec<(Uri, Vec<Range>)>> {
        let ranges = self.files.iter().map(|(path, InFile { document, spans })| {
            let uri = workspace.uri(path);
            let uri = uri.ok_or_else(|| format!("the editor cannot name {}", path.display()))?;
            let wanted = spans.iter().filter(|(_, declares)| with_declarations || !**declares);
            Ok((uri, wanted.map(|(&(start, end), _)| document.range(start, end)).collect()))
        });
        ranges.collect()
    }
}
