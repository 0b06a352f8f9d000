//! A game's agents, sorted by name and key, and searching among them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use bt_debug::internal::AgentName;
use unicode_normalization::UnicodeNormalization;

#[derive(Default)]
pub struct Directory {
    /// By the folded name, and then by the name itself. No set is empty.
    keys: BTreeMap<(String, String), BTreeSet<u64>>,
}

impl Directory {
    pub fn change(&mut self, name: String, added: &[u64], removed: &[u64]) {
        let name = (fold(&name), name);
        let keys = self.keys.entry(name.clone()).or_default();
        keys.extend(added);
        removed.iter().for_each(|key| _ = keys.remove(key));
        if keys.is_empty() {
            self.keys.remove(&name);
        }
    }

    pub fn len(&self) -> usize {
        self.keys.values().map(BTreeSet::len).sum()
    }

    pub fn contains(&self, AgentName(name, key): &AgentName) -> bool {
        self.keys.get(&(fold(name), name.clone())).is_some_and(|keys| keys.contains(key))
    }

    pub fn first(&self) -> Option<AgentName> {
        let ((_, name), keys) = self.keys.first_key_value()?;
        Some(AgentName(name.clone(), *keys.first()?))
    }

    /// The first `most` agents that have each word of the query in their name or their key, and how
    /// many do in all.
    pub fn search(&self, query: &str, most: usize) -> (Vec<AgentName>, usize) {
        let (query, mut digits) = (fold(query), String::new());
        let (mut found, mut count) = (Vec::new(), 0);
        for ((folded, name), keys) in &self.keys {
            let words = Vec::from_iter(query.split_whitespace().filter(|&it| !folded.contains(it)));
            let agent = |&key: &u64| AgentName(name.clone(), key);
            if words.is_empty() {
                count += keys.len();
                found.extend(keys.iter().take(most - found.len()).map(agent));
            } else if words.iter().all(|word| word.bytes().all(|byte| byte.is_ascii_digit())) {
                for key in keys {
                    digits.clear();
                    _ = write!(digits, "{key}");
                    if words.iter().all(|word| digits.contains(word)) {
                        count += 1;
                        found.extend((found.len() < most).then(|| agent(key)));
                    }
                }
            }
        }
        (found, count)
    }
}

/// Text as it is compared: in one normal form and one case, with the four Turkish `i`s as one.
fn fold(text: &str) -> String {
    let upper = text.nfkd().flat_map(char::to_uppercase).collect::<String>();
    upper.replace("I\u{307}", "I")
}
