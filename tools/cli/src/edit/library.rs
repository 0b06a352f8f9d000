//! The standard library in edits: its trees can be added, with their import, but never changed.

use bt_compiler::internal::library::IMPORT;
use bt_grammar::ast::{DeclarationKind, NodeKind};

use super::insert::read_nodes;
use super::locate::Syntax;
use super::splice::Splice;
use super::{Edit, Refusal, new_declaration};

impl Syntax<'_> {
    pub(super) fn is_library_tree(&self, name: &str) -> bool {
        self.callable(name).is_some_and(|(file, _)| Some(file) == self.library)
    }

    fn imports_library(&self) -> bool {
        let mut declarations = self.files.iter().flat_map(|file| file.declarations);
        declarations.any(|found| matches!(found.kind, DeclarationKind::Import { path: IMPORT, .. }))
    }
}

impl Edit {
    /// Refuses splices in the library, and adds the import that one of its trees needs.
    pub(super) fn mind_library(
        &self,
        syntax: &Syntax<'_>,
        splices: &mut Vec<Splice>,
    ) -> Result<(), Refusal> {
        if splices.iter().any(|splice| Some(splice.file) == syntax.library) {
            return Err(
                "the standard library cannot be changed; edit the call, or its blocks".into()
            );
        }
        let mut calls_library = false;
        match self {
            Self::Add { entry, .. } | Self::Wrap { entry, .. } => {
                calls_library = syntax.is_library_tree(entry)
            }
            Self::Paste { text, .. } => {
                _ = read_nodes(text, |block| {
                    block.walk(&mut |node, _| {
                        if let NodeKind::Named(named) = node.kind {
                            calls_library |= syntax.is_library_tree(named.name.text)
                        }
                    })
                })
            }
            _ => {}
        }
        if calls_library
            && !syntax.imports_library()
            && let Some(&Splice { file, .. }) = splices.first()
        {
            let (at, text) = new_declaration(syntax.texts[file], &format!("import \"{IMPORT}\""));
            splices.push(Splice::insert(file, at, text));
        }
        Ok(())
    }
}
