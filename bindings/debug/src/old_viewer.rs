//! Puts what a game says into version 1 of the protocol, for a viewer that knows no other.
//!
//! Such a viewer stops listening at the first message that it does not know.

use std::collections::BTreeSet;

use crate::protocol::{AgentName, Tidings};

/// An old viewer sends its whole list to the page on each poll, so it is told of no more than this.
const MOST_LISTED: usize = 10_000;

#[derive(Default)]
pub(crate) struct OldViewer {
    /// Version 1 cannot take an agent off the list, so none is listed twice.
    listed: BTreeSet<AgentName>,
}

impl OldViewer {
    pub fn translate(&mut self, tidings: Tidings) -> Vec<Tidings> {
        match tidings {
            Tidings::Agents { name, added, .. } => {
                let room = MOST_LISTED - self.listed.len();
                let agents = added.into_iter().map(|key| AgentName(name.clone(), key));
                let unheard_of = agents.filter(|agent| self.listed.insert(agent.clone()));
                unheard_of.take(room).map(Tidings::Agent).collect()
            }
            Tidings::Ended(..) => vec![Tidings::Refusal("the agent is gone".into())],
            Tidings::Welcome { .. }
            | Tidings::Switched(_)
            | Tidings::Guest(_)
            | Tidings::Profile { .. } => Vec::new(),
            Tidings::Agent(_)
            | Tidings::Following(..)
            | Tidings::Frame(_)
            | Tidings::Refusal(_) => {
                vec![tidings]
            }
        }
    }
}
