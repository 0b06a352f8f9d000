//! Renames a name in every program that has it, or refuses.

use bt_compiler::internal::{FUNCTIONS, NODES, Symbol};
use bt_grammar::Arena;
use lsp_types::{
    PrepareRenameResponse, RenameParams, TextDocumentPositionParams, TextEdit, WorkspaceEdit,
};

use super::analysis::{Analysis, Cursor, MAIN_FILE};
use super::mentions::Mentions;
use super::{Answer, Workspace};

pub fn prepare(
    workspace: &mut Workspace,
    asked: TextDocumentPositionParams,
) -> Answer<Option<PrepareRenameResponse>> {
    let cursor = Cursor::new(workspace, &asked)?;
    refuse_library(&cursor)?;
    Ok(cursor
        .symbol()
        .map(|(_, span)| PrepareRenameResponse::Range(cursor.document.range(span.start, span.end))))
}

pub fn rename(workspace: &mut Workspace, asked: RenameParams) -> Answer<Option<WorkspaceEdit>> {
    let name = asked.new_name;
    let found = renamed(workspace, &asked.text_document_position, &name)?;
    let edits = found.ranges(workspace, true)?.into_iter().map(|(uri, ranges)| {
        (uri, ranges.into_iter().map(|range| TextEdit::new(range, name.clone())).collect())
    });
    Ok(Some(WorkspaceEdit::new(edits.collect())))
}

/// The places that get the new name. It tries the name on a copy, and refuses one that would change
/// what anything means.
pub fn renamed(
    workspace: &mut Workspace,
    at: &TextDocumentPositionParams,
    name: &str,
) -> Answer<Mentions> {
    refuse_library(&Cursor::new(workspace, at)?)?;
    let found = Mentions::find(workspace, at)?;
    if found.files.is_empty() {
        return Err("there is no declared name here".into());
    }
    if let Some(gap) = &found.gap {
        return Err(format!("some uses of the name could be missed: {gap}"));
    }
    if !is_name(name) {
        return Err(format!("`{name}` is not a name"));
    }

    let texts = found.files.iter().map(|(path, file)| (path.clone(), file.with_name(name)));
    let renamed = workspace.buffers.with(texts);
    let libraries = runnable_libraries(workspace, &found);
    for program in found.programs.iter().map(|program| &**program).chain(&libraries) {
        if program.compilation.bytecode().is_none() {
            let main = program.main.display();
            return Err(format!("mend the errors in {main} first: they can hide uses of the name"));
        }
        compare(program, &Analysis::new(&program.main, &renamed), name)?;
    }

    Ok(found)
}

fn refuse_library(cursor: &Cursor) -> Answer<()> {
    match cursor.symbol().filter(|(symbol, _)| cursor.program.is_library(symbol.span)) {
        Some((symbol, _)) => {
            Err(format!("`{}` is part of the standard library, and cannot be renamed", symbol.name))
        }
        None => Ok(()),
    }
}

/// Not those of the standard library, which a new name can hide or reveal.
fn own_symbols(program: &Analysis) -> impl Iterator<Item = &Symbol> {
    program.symbols().iter().filter(|symbol| !program.is_library(symbol.span))
}

pub fn is_name(text: &str) -> bool {
    let arena = Arena::new();
    let tokens = bt_grammar::parse(text, &arena).tokens;
    matches!(tokens[..], [only] if only.token.is_name() && only.span.range().len() == text.len())
}

/// The imported files that would change, have a `main`, and compile by themselves. A game may run
/// such a library as the archetype that replaces nothing.
fn runnable_libraries(workspace: &Workspace, found: &Mentions) -> Vec<Analysis> {
    let libraries = found.files.iter().filter(|&(path, file)| {
        let is_imported =
            found.programs.iter().all(|program| program.files[MAIN_FILE.index()].0 != *path);
        is_imported && has_main(&file.document.text)
    });
    let alone = libraries.map(|(path, _)| Analysis::new(path, &workspace.buffers));
    alone.filter(|library| library.compilation.bytecode().is_some()).collect()
}

pub fn has_main(text: &str) -> bool {
    bt_grammar::parse(text, &Arena::new()).file.trees().any(|tree| tree.name.text == "main")
}

/// Says how a program would differ once something in it is called `name`, if it would. Renaming
/// moves no declaration, so the symbols of the two are in the same order.
fn compare(before: &Analysis, after: &Analysis, name: &str) -> Answer<()> {
    let main = before.main.display();
    let pairs = || own_symbols(before).zip(own_symbols(after));

    let newly_replaced =
        pairs().find(|(old, new)| new.is_default && old.replaced_by != new.replaced_by);
    if let Some((default, _)) = newly_replaced.filter(|(_, new)| new.replaced_by.is_some()) {
        let place = before.cite(default.span);
        return Err(format!("`{name}` would then replace the default at {place}, in {main}"));
    }

    let is_built_in = NODES.iter().any(|node| node.name == name)
        || FUNCTIONS.iter().any(|function| function.name == name);
    let is_declared = own_symbols(before).any(|symbol| symbol.name == name);
    if is_built_in && !is_declared && pairs().any(|(old, new)| new.uses.len() > old.uses.len()) {
        return Err(format!("that would hide the built-in `{name}`, which {main} uses"));
    }

    let meaning = |symbol: &Symbol| (symbol.sort, symbol.uses.len(), symbol.replaced_by);
    let is_same = own_symbols(before).map(meaning).eq(own_symbols(after).map(meaning));
    if after.compilation.bytecode().is_none() || !is_same {
        return Err(format!("`{name}` would clash with another name in {main}"));
    }

    let start = |program: &Analysis| {
        program.compilation.bytecode().map(|bytecode| bytecode.module().default_tree)
    };
    if start(before) != start(after) {
        return Err(format!("agents of {main} would then start at another tree"));
    }
    Ok(())
}
