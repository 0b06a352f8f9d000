//! Generates typed glue for a host from a program's declarations.

mod names;
mod rust;

use std::collections::HashMap;
use std::path::Path;

use bt_vm::Bytecode;
use bt_vm::internal::{Leaf, LeafId, Module, Role, Type};

use crate::check::Symbols;

/// A language that hosts are written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// A `Host` trait and accessors, over `bt-vm`.
    Rust,
}

pub(crate) fn generate(
    language: Language,
    bytecode: &Bytecode,
    symbols: &Symbols,
    path: &Path,
) -> String {
    let top_level = symbols.all.iter().filter(|symbol| symbol.is_top_level);
    let program = Program {
        bytecode,
        module: bytecode.module(),
        name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        docs: top_level.map(|symbol| (symbol.name.as_str(), symbol.docs.as_str())).collect(),
    };
    match language {
        Language::Rust => rust::generate(&program),
    }
}

/// What every generator works from.
struct Program<'a> {
    bytecode: &'a Bytecode,
    module: &'a Module,
    /// The main file's name, without its extension.
    name: String,
    docs: HashMap<&'a str, &'a str>,
}

/// A parameter or a scratch variable, as the host's function takes it.
struct Argument<'a> {
    name: &'a str,
    ty: Type,
    by_ref: bool,
}

impl<'a> Program<'a> {
    /// The leaves that the host provides, each with its signature.
    fn leaves(&self) -> impl Iterator<Item = (&'a Leaf, String)> + use<'a> {
        let module = self.module;
        let leaves = (0..module.leaves.len())
            .map(LeafId::new)
            .filter(move |&id| module[id].role != Role::Slot);
        leaves.map(move |id| (&module[id], bt_vm::Leaf::new(module, id).signature()))
    }

    /// The lines of a declaration's docs, with nothing in them that could end a comment's line.
    fn docs(&self, name: &str) -> impl Iterator<Item = String> {
        self.docs.get(name).copied().unwrap_or_default().lines().map(one_line)
    }
}

fn one_line(text: &str) -> String {
    let is_unsafe = |character: char| {
        character.is_control()
            || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.replace(is_unsafe, " ")
}

fn arguments(leaf: &Leaf) -> impl Iterator<Item = Argument<'_>> {
    let parameters = leaf.parameters.iter().map(|parameter| Argument {
        name: &parameter.name,
        ty: parameter.ty,
        by_ref: parameter.by_ref,
    });
    parameters.chain(leaf.scratch.iter().map(|scratch| Argument {
        name: &scratch.name,
        ty: scratch.ty,
        by_ref: true,
    }))
}

/// Adds a formatted line to a `String`.
macro_rules! put {
    ($out:expr) => { $out.push('\n') };
    ($out:expr, $($format:tt)*) => {{
        $out.push_str(&format!($($format)*));
        $out.push('\n');
    }};
}
use put;
