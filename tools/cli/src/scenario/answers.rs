//! What the leaves have been told to answer.

use std::collections::HashMap;

use bt_vm::{Status, Value};

use super::{Call, Pattern};

/// What a leaf answers.
#[derive(Clone)]
pub enum Reply {
    /// By the ticks since the run started. The last repeats.
    Action(Vec<Status>),
    Condition(bool),
    Query(Value),
}

/// For each leaf, its answers in the order given.
#[derive(Default)]
pub(super) struct Answers(HashMap<String, Vec<(Pattern, Reply)>>);

impl Answers {
    pub fn give(&mut self, pattern: &Pattern, reply: &Reply) {
        let given = self.0.entry(pattern.name().into()).or_default();
        // A bare name fits every call, so nothing that was given before it can win again.
        if pattern.is_bare() {
            given.clear();
        }
        given.push((pattern.clone(), reply.clone()));
    }

    /// Of the answers whose patterns fit the call, the one given last.
    pub fn to(&self, call: &Call) -> Option<&Reply> {
        let given = self.of(&call.name);
        given.iter().rev().find(|(pattern, _)| pattern.fits(call)).map(|(_, reply)| reply)
    }

    /// All that can still answer a leaf, in the order given.
    pub fn of(&self, leaf: &str) -> &[(Pattern, Reply)] {
        self.0.get(leaf).map_or(&[], Vec::as_slice)
    }

    /// The answer that was given for a leaf's bare name.
    pub fn general(&self, leaf: &str) -> Option<&Reply> {
        self.of(leaf).first().filter(|(pattern, _)| pattern.is_bare()).map(|(_, reply)| reply)
    }
}
