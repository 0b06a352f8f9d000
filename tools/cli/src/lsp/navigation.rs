//! Definitions, references, renaming and the outline.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::rc::Rc;

use bt_compiler::internal::{Sort, Symbol};
use bt_grammar::Arena;
use bt_grammar::ast::Keyword;
use lsp_types::{
    DocumentSymbol, DocumentSymbolParams, DocumentSymbolResponse, GotoDefinitionParams,
    GotoDefinitionResponse, Location, PrepareRenameResponse, Range, ReferenceParams, RenameParams,
    SymbolKind, TextDocumentPositionParams, TextEdit, WorkspaceEdit,
};

use super::analysis::{Analysis, Cursor, mentions};
use super::document::{Document, path_of};
use super::explain::declaration;
use super::workspace::{imported, key};
use super::{Answer, Workspace};
use crate::source_map::imports;

pub fn definition(
    workspace: &mut Workspace,
    asked: GotoDefinitionParams,
) -> Answer<Option<GotoDefinitionResponse>> {
    let cursor = Cursor::new(workspace, &asked.text_document_position_params)?;
    if let Some((symbol, _)) = cursor.symbol() {
        return Ok(cursor.program.location(workspace, symbol.span).map(Into::into));
    }
    let target = imports(&cursor.document.text)
        .into_iter()
        .find(|(_, span)| (span.start..span.end).contains(&cursor.offset))
        .and_then(|(written, _)| workspace.uri(&imported(&cursor.path, &written)));
    Ok(target.map(|uri| Location::new(uri, Range::default()).into()))
}

/// Where a symbol is named, in every program that has its declaration.
#[derive(Default)]
struct Mentions {
    programs: Vec<Rc<Analysis>>,
    /// The starts and ends in each file.
    files: BTreeMap<PathBuf, (Document, BTreeSet<(u32, u32)>)>,
}

impl Mentions {
    fn find(workspace: &mut Workspace, cursor: &Cursor, with_declaration: bool) -> Self {
        let Some((symbol, _)) = cursor.symbol() else { return Self::default() };
        let home = &cursor.program.files[symbol.span.file.index()].0;
        let mut found = Self { programs: workspace.programs(home), ..Self::default() };
        for program in &found.programs {
            let spans = program
                .symbol_at(home, symbol.span.start)
                .into_iter()
                .flat_map(|(symbol, _)| mentions(symbol));
            for span in spans.skip(usize::from(!with_declaration)) {
                let (path, document) = program.files[span.file.index()].clone();
                found
                    .files
                    .entry(path)
                    .or_insert((document, BTreeSet::new()))
                    .1
                    .insert((span.start, span.end));
            }
        }
        found
    }

    fn locations(&self, workspace: &Workspace) -> impl Iterator<Item = Location> {
        self.files.iter().flat_map(move |(path, (document, spans))| {
            spans.iter().filter_map(move |&(start, end)| {
                Some(Location::new(workspace.uri(path)?, document.range(start, end)))
            })
        })
    }
}

pub fn references(
    workspace: &mut Workspace,
    asked: ReferenceParams,
) -> Answer<Option<Vec<Location>>> {
    let cursor = Cursor::new(workspace, &asked.text_document_position)?;
    Ok(Some(
        Mentions::find(workspace, &cursor, asked.context.include_declaration)
            .locations(workspace)
            .collect(),
    ))
}

pub fn prepare_rename(
    workspace: &mut Workspace,
    asked: TextDocumentPositionParams,
) -> Answer<Option<PrepareRenameResponse>> {
    let cursor = Cursor::new(workspace, &asked)?;
    Ok(cursor
        .symbol()
        .map(|(_, span)| PrepareRenameResponse::Range(cursor.document.range(span.start, span.end))))
}

/// It tries the new name on a copy, and refuses one that would change what anything means.
pub fn rename(workspace: &mut Workspace, asked: RenameParams) -> Answer<Option<WorkspaceEdit>> {
    let (cursor, name) = (Cursor::new(workspace, &asked.text_document_position)?, asked.new_name);
    let found = Mentions::find(workspace, &cursor, true);
    if found.files.is_empty() {
        return Err("there is no declared name here".into());
    }
    if !matches!(bt_grammar::parse(&name, &Arena::new()).tokens[..], [only] if only.token.is_name() && only.span.range().len() == name.len())
    {
        return Err(format!("`{name}` is not a name"));
    }

    let buffers = workspace.buffers.with(found.files.iter().map(|(path, (document, spans))| {
        let mut text = document.text.to_string();
        spans
            .iter()
            .rev()
            .for_each(|&(start, end)| text.replace_range(start as usize..end as usize, &name));
        (path.clone(), text)
    }));
    let uses = |program: &Analysis| {
        program.symbols().iter().map(|symbol| symbol.uses.len()).collect::<Vec<_>>()
    };
    for program in &found.programs {
        let main = &program.files[0].0;
        if program.compilation.bytecode().is_none() {
            return Err(format!(
                "mend the errors in {} first: they can hide uses of the name",
                main.display()
            ));
        }
        let renamed = Analysis::new(main, &buffers);
        if renamed.compilation.bytecode().is_none() || uses(&renamed) != uses(program) {
            return Err(format!("`{name}` would clash with another name in {}", main.display()));
        }
        let start = |program: &Analysis| {
            program.compilation.bytecode().map(|bytecode| bytecode.module().default_tree)
        };
        if start(&renamed) != start(program) {
            return Err(format!("agents of {} would then start at another tree", main.display()));
        }
    }

    let mut edits = HashMap::<_, Vec<TextEdit>>::new();
    for Location { uri, range } in found.locations(workspace) {
        edits.entry(uri).or_default().push(TextEdit::new(range, name.clone()));
    }
    Ok(Some(WorkspaceEdit::new(edits)))
}

pub fn outline(
    workspace: &mut Workspace,
    asked: DocumentSymbolParams,
) -> Answer<Option<DocumentSymbolResponse>> {
    let (path, document) = (
        key(&path_of(&asked.text_document.uri)),
        workspace.buffer(&asked.text_document.uri)?.document.clone(),
    );
    let (program, arena) = (workspace.programs(&path).swap_remove(0), Arena::new());
    let declarations = bt_grammar::parse(&document.text, &arena).file.declarations;

    let describe = |symbol: &Symbol, end: u32, children: Option<Vec<DocumentSymbol>>| {
        #[expect(deprecated, reason = "the field must be given")]
        DocumentSymbol {
            name: symbol.name.clone(),
            detail: Some(declaration(&program, symbol)),
            kind: match symbol.sort {
                Sort::Constant => SymbolKind::CONSTANT,
                Sort::Enum => SymbolKind::ENUM,
                Sort::EnumValue => SymbolKind::ENUM_MEMBER,
                Sort::Event => SymbolKind::EVENT,
                Sort::Callable(Keyword::Tree) => SymbolKind::FUNCTION,
                Sort::Callable(_) => SymbolKind::METHOD,
                _ => SymbolKind::VARIABLE,
            },
            range: document.range(symbol.whole.start, end),
            selection_range: document.range(symbol.span.start, symbol.span.end),
            children,
            tags: None,
            deprecated: None,
        }
    };
    let file = program.file(&path);
    let symbols = program
        .symbols()
        .iter()
        .filter(|symbol| symbol.sort.is_top_level() && Some(symbol.span.file) == file);
    let symbols = symbols.map(|symbol| {
        let written = declarations
            .binary_search_by_key(&symbol.whole.start, |declaration| declaration.span.start);
        let values = program.members(symbol).map(|value| describe(value, value.span.end, None));
        let end = written.map_or(symbol.whole.end, |index| declarations[index].span.end);
        describe(symbol, end, (symbol.sort == Sort::Enum).then(|| values.collect()))
    });
    Ok(Some(DocumentSymbolResponse::Nested(symbols.collect())))
}
