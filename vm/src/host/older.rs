//! Recognises the types of a host that was built before some values were appended to an enum.
//!
//! Values pass to and from a host by their positions. So `Stance{calm, alert}` agrees with
//! `Stance{calm, alert, angry}` on the two values that it has, and with `Stance{alert, calm}` on
//! none. Whether `angry` can get to the host is for [`reach`](super::reach) to say.

use crate::bytecode::{Kind, Module, Type, Variable};
use crate::hash::Hash;

/// How many values an enum may have gained. A key is only a hash, so each shorter list of values
/// must be tried against it, and this bounds the work.
const MOST_APPENDED: usize = 256;

/// How a host's type differs from a program's.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Likeness {
    Same,
    /// The host has only this many of the enum's first values.
    Fewer(u32),
    /// The host has all the enum's values, and more after them.
    More,
}

/// Compares `ty` with the type that a host's signature spells at the start of `text`, and gives
/// the text after that too. The types are unrelated if it gives `None`.
pub(crate) fn compare<'t>(module: &Module, ty: Type, text: &'t str) -> Option<(Likeness, &'t str)> {
    let (likeness, rest) = match ty.kind {
        Kind::Enum(id) => {
            let values = &module[id].values;
            let (list, rest) =
                text.strip_prefix(&*module[id].name)?.strip_prefix('{')?.split_once('}')?;
            if list.split(", ").zip(values).any(|(known, value)| *known != **value) {
                return None;
            }
            let count = list.split(", ").count();
            match values.len().checked_sub(count) {
                None => (Likeness::More, rest),
                Some(0) => (Likeness::Same, rest),
                Some(1..=MOST_APPENDED) => (Likeness::Fewer(count as u32), rest),
                Some(_) => return None,
            }
        }
        kind => (Likeness::Same, text.strip_prefix(kind.keyword())?),
    };
    Some((likeness, if ty.optional { rest.strip_prefix('?')? } else { rest }))
}

/// If `key` is the one that the variable had when its enum was shorter: how many values it had.
/// It does not allocate, for such a host comes here on every access.
pub(crate) fn values_known_to(key: u64, module: &Module, variable: &Variable) -> Option<usize> {
    let Kind::Enum(id) = variable.ty.kind else { return None };
    let (declared, named) = (&module[id], Hash::EMPTY.text(&variable.name));
    let end = if variable.ty.optional { "}?" } else { "}" };
    (1..declared.values.len()).rev().take(MOST_APPENDED).find(|&count| {
        // This is `variable_key`, with the signature in pieces.
        let values = declared.values[..count].iter().flat_map(|value| [", ", value]).skip(1);
        let pieces = [&*declared.name, "{"].into_iter().chain(values).chain([end]);
        let length: usize = pieces.clone().map(str::len).sum();
        pieces.fold(named.number(length as u64), |hash, piece| hash.bytes(piece.as_bytes())).0
            == key
    })
}
