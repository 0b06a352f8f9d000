//! Chooses identifiers in a host's language for a program's names.

use std::collections::HashSet;

/// The identifiers of one scope. A name that is a keyword, or already taken, gains underscores.
pub(super) struct Scope {
    taken: HashSet<String>,
}

impl Scope {
    /// `reserved` holds words with spaces between them.
    pub fn new(reserved: &[&str]) -> Self {
        Self {
            taken: reserved
                .iter()
                .flat_map(|words| words.split_whitespace())
                .map(String::from)
                .collect(),
        }
    }

    pub fn claim(&mut self, name: &str) -> String {
        let mut name = name.to_owned();
        while !self.taken.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}

/// `walk_to` as `WalkTo`. A name that would then be no identifier stays as it is.
pub(super) fn pascal_case(name: &str) -> String {
    let capitalised = |word: &str| {
        let mut characters = word.chars();
        characters
            .next()
            .map(|first| first.to_ascii_uppercase())
            .into_iter()
            .chain(characters)
            .collect::<String>()
    };
    match name.starts_with('_') {
        true => name.into(),
        false => name.split('_').map(capitalised).collect(),
    }
}
