//! A leaf's declaration, as bindings see it.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use super::Unbound;
use crate::bytecode::{LeafId, Module, Role};

/// An action, condition or query that a program declares.
#[derive(Clone, Copy)]
pub struct Leaf<'a> {
    pub(crate) module: &'a Module,
    pub(crate) id: LeafId,
}

impl<'a> Leaf<'a> {
    #[doc(hidden)]
    pub fn new(module: &'a Module, id: LeafId) -> Self {
        Self { module, id }
    }

    #[doc(hidden)]
    pub fn module(self) -> &'a Module {
        self.module
    }

    /// Its name.
    pub fn name(self) -> &'a str {
        &self.module[self.id].name
    }

    /// Where it stands among the program's leaves.
    pub fn index(self) -> usize {
        self.id.index()
    }

    /// Its sort and types without any names, such as `action(handle, ref float?)` or
    /// `query(Stance{calm, alert}) -> int`. Scratch variables count as further `ref` parameters.
    pub fn signature(self) -> String {
        let leaf = &self.module[self.id];
        let spell = |ty| self.module.type_signature(ty);
        let parameters =
            leaf.parameters.iter().map(|parameter| (parameter.by_ref, spell(parameter.ty)));
        let scratch = leaf.scratch.iter().map(|scratch| (true, spell(scratch.ty)));
        let result = if let Role::Query(result) = leaf.role { Some(spell(result)) } else { None };
        signature(leaf.role.keyword(), parameters.chain(scratch), result)
    }

    /// Binds the leaf to its position in a table of names and signatures.
    pub fn find_in<'t>(
        self,
        table: impl IntoIterator<Item = (&'t str, &'t str)>,
    ) -> Result<u32, Unbound> {
        let mut entries = table.into_iter().zip(0..);
        let ((_, signature), number) =
            entries.find(|((name, _), _)| *name == self.name()).ok_or(Unbound::Missing)?;
        if signature == self.signature() {
            Ok(number)
        } else {
            Err(Unbound::Mistyped(signature.into()))
        }
    }
}

impl fmt::Debug for Leaf<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name(), self.signature())
    }
}

/// Each parameter is whether it is a `ref`, and its type.
pub(super) fn signature(
    keyword: &str,
    parameters: impl Iterator<Item = (bool, String)>,
    result: Option<String>,
) -> String {
    let parameters: Vec<String> =
        parameters.map(|(by_ref, ty)| if by_ref { format!("ref {ty}") } else { ty }).collect();
    let result = result.map(|result| format!(" -> {result}")).unwrap_or_default();
    format!("{keyword}({}){result}", parameters.join(", "))
}
