//! A leaf's declaration, as bindings see it.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::sync::atomic::{AtomicU32, Ordering};

use super::Unbound;
use super::older::{self, Likeness};
use crate::bytecode::{LeafId, Module, Role, Type};
use crate::code::MOST_ARGUMENTS;

/// An action, condition or query that a program declares.
#[derive(Clone, Copy)]
pub struct Leaf<'a> {
    pub(crate) module: &'a Module,
    pub(crate) id: LeafId,
    /// It is there only while the leaf is being bound.
    pub(super) findings: Option<&'a Findings>,
}

impl<'a> Leaf<'a> {
    #[doc(hidden)]
    pub fn new(module: &'a Module, id: LeafId) -> Self {
        Self { module, id, findings: None }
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
        self.spelled(|ty| self.module.type_signature(ty))
    }

    /// The signature without the values of enums, which stays the same when one gains a value.
    pub(crate) fn outline(self) -> String {
        self.spelled(|ty| self.module.type_name(ty))
    }

    /// Binds the leaf to its position in a table of names and signatures.
    ///
    /// During [`Binding::bind`](super::Binding::bind), an enum in the table may lack values at its
    /// end. Linking then fails only if the program can give the leaf one of those. The enum of a
    /// parameter that is not a `ref` may also have further values at its end.
    pub fn find_in<'t>(
        self,
        table: impl IntoIterator<Item = (&'t str, &'t str)>,
    ) -> Result<u32, Unbound> {
        let mut entries = table.into_iter().zip(0..);
        let ((_, signature), number) =
            entries.find(|((name, _), _)| *name == self.name()).ok_or(Unbound::Missing)?;
        let is_same = signature == self.signature();
        let counts = if is_same { Some([ALL; _]) } else { self.compare(signature) };
        match (counts, self.findings) {
            (Some(counts), Some(findings)) => findings.record(counts),
            _ if is_same => {}
            _ => return Err(Unbound::Mistyped(signature.into())),
        }
        Ok(number)
    }

    /// For each parameter and scratch variable, whether the host can change it, and its type.
    fn arguments(self) -> impl Iterator<Item = (bool, Type)> {
        let leaf = &self.module[self.id];
        let parameters = leaf.parameters.iter().map(|parameter| (parameter.by_ref, parameter.ty));
        parameters.chain(leaf.scratch.iter().map(|scratch| (true, scratch.ty)))
    }

    fn spelled(self, spell: impl Fn(Type) -> String) -> String {
        let role = self.module[self.id].role;
        let result = if let Role::Query(result) = role { Some(spell(result)) } else { None };
        signature(role.keyword(), self.arguments().map(|(by_ref, ty)| (by_ref, spell(ty))), result)
    }

    /// Reads a host's signature, which may differ from the leaf's only at the ends of its enums.
    fn compare(self, signature: &str) -> Option<Counts> {
        let (role, mut counts) = (self.module[self.id].role, [ALL; _]);
        let mut read_type = |text, index: usize, ty, is_from_host: bool| {
            let (likeness, rest) = older::compare(self.module, ty, text)?;
            match likeness {
                Likeness::Fewer(count) => *counts.get_mut(index)? = count,
                // The host could give a value that the program cannot hold.
                Likeness::More if is_from_host => return None,
                Likeness::Same | Likeness::More => {}
            }
            Some(rest)
        };

        let mut text = signature.strip_prefix(role.keyword())?.strip_prefix('(')?;
        for (index, (by_ref, ty)) in self.arguments().enumerate() {
            text = text.strip_prefix(if index > 0 { ", " } else { "" })?;
            text = text.strip_prefix(if by_ref { "ref " } else { "" })?;
            text = read_type(text, index, ty, by_ref)?;
        }
        text = text.strip_prefix(')')?;
        if let Role::Query(result) = role {
            text = read_type(text.strip_prefix(" -> ")?, self.arguments().count(), result, true)?;
        }
        text.is_empty().then_some(counts)
    }
}

/// For each argument and then the result, how many of its enum's values the host has.
type Counts = [u32; MOST_ARGUMENTS + 1];
/// The count where the host has every value, or the type is not an enum.
const ALL: u32 = u32::MAX;

/// Where [`Leaf::find_in`] leaves its [`Counts`] for the linker, as a binding returns only a number.
/// They are atomic so that a `Leaf` is `Send` and `Sync`.
pub(super) struct Findings([AtomicU32; MOST_ARGUMENTS + 1]);

impl Findings {
    pub fn new() -> Self {
        Self([ALL; _].map(AtomicU32::new))
    }

    fn record(&self, counts: Counts) {
        self.0.iter().zip(counts).for_each(|(cell, count)| cell.store(count, Ordering::Relaxed));
    }

    /// Each position at which the host lacks some values, and how many it has.
    pub fn counts(&self) -> impl Iterator<Item = (usize, u32)> {
        let counts = self.0.iter().map(|cell| cell.load(Ordering::Relaxed));
        counts.enumerate().filter(|&(_, count)| count != ALL)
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
