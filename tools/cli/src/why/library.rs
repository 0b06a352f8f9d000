//! Explains a call of the standard library as one node, from what happened inside it.

use bt_compiler::internal::library;
use bt_debug::internal::Change;
use bt_vm::internal::{NodeId, NodeOp};

use super::{Explainer, Line, State};

impl Explainer<'_> {
    /// Whether a node is inside a call of the library that is shown as one node.
    pub(super) fn is_hidden(&self, node: NodeId) -> bool {
        library::holds(self.module, node) && !(self.is_open)(library::shown(self.module, node))
    }

    /// Puts what a hidden node has to say on the line of its call. `depth` is for that line, if the
    /// call has none yet.
    pub(super) fn add_to_call(
        &self,
        node: NodeId,
        state: State,
        depth: usize,
        lines: &mut Vec<Line>,
    ) {
        let call = library::shown(self.module, node);
        let Some(reason) = self.reason(call, node, state) else { return };
        match lines.iter_mut().rfind(|line| line.node == call.0 && line.state != State::Earlier) {
            Some(line) => line.text += &format!(": {reason}"),
            None => {
                let text = format!("{}: {reason}", self.name(call));
                lines.push(Line { depth, node: call.0, guest: None, state, text });
            }
        }
    }

    /// What the state of one node in `std.bt` means for its tree, where the blocks do not show it.
    fn reason(&self, call: NodeId, node: NodeId, state: State) -> Option<String> {
        let reason = match (self.module.node_name(call), self.module[node].op, state) {
            ("once", NodeOp::Check, State::Succeeded) => "its body has succeeded before",
            ("chance", NodeOp::When(_), State::Failed) if self.is_shut(node) => {
                "the draw went against it"
            }
            ("every", NodeOp::Wait, State::Running) => {
                return Some(format!("its next round is in {}", self.past.time_left(node)?));
            }
            ("while_true", NodeOp::WaitUntil, State::Succeeded) => "its condition was false",
            ("claim", NodeOp::When(_), State::Failed) if self.is_shut(node) => {
                "there was none to take"
            }
            ("recover", NodeOp::If, State::Succeeded)
                if self.is_shut(node) && self.has_failed(call) =>
            {
                "it had no remedy left"
            }
            ("tidy_after", NodeOp::WaitForInterrupt, State::Succeeded) => {
                "its work was interrupted"
            }
            _ => return None,
        };
        Some(reason.into())
    }

    /// Whether a `when` or an `if` has not entered its body since it was last entered, or was closed
    /// when a selector looked at it after that.
    fn is_shut(&self, node: NodeId) -> bool {
        let (entry, memory) = (self.past.entered_at(node), self.past.of(node));
        let last_end = memory.end.as_ref().map_or(0, |end| end.order);
        match memory.test.as_ref().filter(|test| test.order > last_end) {
            Some(test) => test.event.change == Change::Closed,
            None => self.past.entered_at(node.body()) < entry,
        }
    }

    fn has_failed(&self, node: NodeId) -> bool {
        let end = self.past.of(node).end.as_ref();
        !self.past.is_running(node) && end.is_some_and(|end| end.event.change == Change::Failed)
    }
}
