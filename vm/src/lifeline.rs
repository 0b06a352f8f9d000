//! Lets a debugger tell one agent from another, and learn when one is gone.
//!
//! Without the `probe` feature these types are empty, and their methods do nothing.

#[cfg(feature = "probe")]
use alloc::{
    collections::BTreeMap,
    sync::{Arc, Weak},
};

/// The only strong pointer to an allocation, which is made when a debugger first asks for it.
///
/// The debugger keeps a weak pointer. That shows when the owner is gone, and keeps any later
/// lifeline from getting the same address.
#[derive(Debug, Default)]
pub struct Lifeline {
    #[cfg(feature = "probe")]
    strong: Option<Arc<()>>,
    /// A debugger's note of where it has listed the owner, which saves a look-up on every tick.
    #[cfg(feature = "probe")]
    pub mark: u64,
}

impl Lifeline {
    pub(crate) fn new() -> Self {
        Self::default()
    }

    /// A pointer that is dead once the owner is gone.
    #[cfg(feature = "probe")]
    pub fn watch(&mut self) -> Weak<()> {
        Arc::downgrade(self.strong.get_or_insert_default())
    }
}

/// The lifelines of a crowd, and of those of its agents that a debugger has asked about.
#[derive(Default)]
pub(crate) struct Lifelines {
    #[cfg(feature = "probe")]
    pub whole: Lifeline,
    #[cfg(feature = "probe")]
    pub places: BTreeMap<usize, Lifeline>,
    /// Goes up whenever the crowd may have gained or lost an agent.
    #[cfg(feature = "probe")]
    pub changes: u64,
}

#[cfg(feature = "probe")]
impl Lifelines {
    /// Notes that an agent has come to a place, or left it.
    pub fn cut(&mut self, index: usize) {
        self.places.remove(&index);
        self.changes += 1;
    }

    /// Notes that any place may have another agent, except those for which `is_same` holds.
    pub fn cut_unless(&mut self, is_same: impl Fn(usize) -> bool) {
        self.places.retain(|&index, _| is_same(index));
        self.changes += 1;
    }
}

#[cfg(not(feature = "probe"))]
impl Lifelines {
    pub fn cut(&mut self, _index: usize) {}

    pub fn cut_unless(&mut self, _is_same: impl Fn(usize) -> bool) {}
}
