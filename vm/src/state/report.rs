//! What a reload or a restore kept, and what it could not.

use alloc::sync::Arc;
use alloc::vec::Vec;

use crate::bytecode::{NodeOp, Role};
use crate::code::Code;
use crate::code::running::{Running, Stage, Visit};
use crate::host::RunId;
use crate::storage::{Attachment, slot_path};

/// What came through a reload or a restore.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// How many agents, attached ones included, moved to another program.
    pub moved: usize,
    /// The actions that are running now. They will be ticked or halted without a new start, so a
    /// host that keeps something for each run must pick it up again.
    pub running: Vec<Run>,
    /// The actions that were halted because the new program has no place for them.
    pub halted: Vec<Run>,
    /// The variables that kept their values: those of a group, or those of the blackboard in a
    /// move. For agents it is empty if none moved.
    pub kept_variables: Vec<Arc<str>>,
    /// Those whose values were lost, for some agent at least: the variable is gone, or its type has
    /// changed, or its string or enum value is gone.
    pub lost_variables: Vec<Arc<str>>,
    /// The slots whose agents were halted and dropped, as the slot is gone or no longer fits them.
    pub emptied_slots: Vec<Arc<str>>,
    /// The nodes whose lasting state was lost, for some agent at least: a limit that had been used,
    /// a cooldown that was cooling, a cursor past its first child, a raise that an `on` kept, or a
    /// `lasting var` that did not have its initial value, with no sure counterpart in the new program.
    ///
    /// Each is named as the old program had it, such as `limit(1) { gift() } in greet`. The text is
    /// for people, and its wording may change.
    pub lost_state: Vec<Arc<str>>,
}

/// One run of an action.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Run {
    /// The agent's key.
    pub key: u64,
    /// The action's name.
    pub action: Arc<str>,
    /// Its id before.
    pub previous_id: RunId,
    /// Its id from now on, which differs if nodes were added or removed before it.
    pub id: RunId,
}

/// Adds a name to a sorted list, once.
pub(super) fn note(names: &mut Vec<Arc<str>>, name: &Arc<str>) {
    if let Err(index) = names.binary_search(name) {
        names.insert(index, name.clone());
    }
}

impl Report {
    /// Lists a node if it is a running action: as going on with `new_id`, or else as halted.
    pub(super) fn list(
        &mut self,
        code: &Code,
        visit: Visit,
        (key, path): (u64, u32),
        new_id: Option<RunId>,
    ) {
        if let NodeOp::Call(leaf) = code.module()[visit.node].op
            && code.module()[leaf].role == Role::Action
            && visit.stage == Stage::Waiting
        {
            let (action, previous_id) =
                (code.module()[leaf].name.clone(), RunId::new(path, visit.node));
            let run = Run { key, action, previous_id, id: new_id.unwrap_or(previous_id) };
            match new_id {
                Some(_) => self.running.push(run),
                None => self.halted.push(run),
            }
        }
    }

    /// Lists all that an attached agent is running, which is about to be halted.
    pub(super) fn list_halted<B>(
        &mut self,
        attachment: &Option<Attachment<B>>,
        key: u64,
        path: u32,
    ) {
        let Some(Attachment { agent, .. }) = attachment else { return };
        let code = agent.program().code();
        for visit in Running::all(code, &agent.storage.state) {
            self.list(code, visit, (key, path), None);
        }
        for (slot, attachment) in agent.storage.attachments.iter().enumerate() {
            self.list_halted(attachment, key, slot_path(path, slot));
        }
    }
}
