//! Explains the agents in slots, below the nodes that ran them.

use bt_vm::internal::{NodeId, NodeOp};

use super::{Explainer, Line, State, indented};

impl Explainer<'_> {
    /// Puts what each agent in a slot did below the last line of a call of that slot.
    pub(super) fn add_guests(&self, lines: &mut Vec<Line>) {
        for guest in self.past.history.guests.iter().rev() {
            let frame = &guest.history.frame;
            if frame.events.is_empty() && frame.stack.is_empty() {
                continue;
            }
            let Some(at) = lines.iter().rposition(|line| self.runs_slot(line, &guest.slot)) else {
                continue;
            };
            let (tree, is_open) = (&self.guests[guest.tree], |_| self.opens_guests);
            let explainer = Explainer::new(tree, self.guests, &guest.history, &is_open);
            let mut own = explainer.opening_guests(self.opens_guests).node(tree.root);
            if let Some(root) = own.first_mut().filter(|_| guest.has_left) {
                root.text += &format!(", and took it out of `{}`", guest.slot);
            }
            let own = indented(own, lines[at].depth + 1)
                .map(|line| Line { guest: line.guest.or(Some(guest.tree)), ..line });
            lines.splice(at + 1..at + 1, own);
        }
    }

    /// Whether a line is that of a call of the slot which is running, or has ended in this tick.
    fn runs_slot(&self, line: &Line, slot: &str) -> bool {
        let node = NodeId(line.node);
        let last_end = self.past.history.last_ends.get(&node);
        line.guest.is_none()
            && !matches!(line.state, State::Idle | State::Unknown | State::Earlier)
            && matches!(self.module[node].op, NodeOp::Call(leaf) if *self.module[leaf].name == *slot)
            && (self.past.is_running(node)
                || last_end.is_some_and(|it| it.tick == self.frame().tick))
    }
}
