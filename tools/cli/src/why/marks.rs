//! The state of every node at once, for the graph.

use std::collections::BTreeMap;

use bt_debug::internal::{Change, Fate};
use bt_vm::internal::{NodeId, NodeOp};
use serde::Serialize;

use super::phrases::halt_reason;
use super::{Explainer, Line, Reach, State};

/// A node that is no longer reached shows how it last ended for this many ticks.
const AFTERGLOW: u64 = 20;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Mark {
    pub state: State,
    /// It came to that state in an earlier tick.
    pub is_old: bool,
    /// A timer's time left, or a word on what else has happened to it.
    pub badge: Option<String>,
}

impl Mark {
    fn new(state: State, is_old: bool) -> Self {
        Self { state, is_old, badge: None }
    }
}

impl Explainer<'_> {
    /// A node that has no mark is idle.
    pub fn marks(&self) -> BTreeMap<NodeId, Mark> {
        let (frame, mut marks) = (self.frame(), BTreeMap::new());
        if self.past.has_news(self.module, self.root) {
            self.mark_below(self.root, &mut marks);
        } else if !self.past.history.is_from_start {
            self.mark_unknown(self.root, &mut marks);
        }
        let timed = frame.timers.iter().map(|(node, _)| NodeId(*node));
        for node in self.past.history.last_ends.keys().copied().chain(timed) {
            if !marks.contains_key(&node) {
                let glow = self.afterglow(node).map(|line| line.state);
                marks.extend(glow.map(|state| (node, Mark::new(state, state != State::Cooling))));
            }
        }
        self.add_badges(&mut marks);
        marks
    }

    /// For a node that is not reached now: that it is cooling, or how it last ended if that was lately.
    pub(super) fn afterglow(&self, node: NodeId) -> Option<Line> {
        if let Some(left) = self.cooling(node) {
            return Some(self.line(
                node,
                State::Cooling,
                &format!("is cooling for another {left}"),
            ));
        }
        let end = self.past.history.last_ends.get(&node);
        let end = end.filter(|end| self.frame().tick - end.tick <= AFTERGLOW)?;
        let (state, predicate) = match end.event.change {
            Change::Halted { cause, by } => {
                let reason = halt_reason(self.module, cause, by.map(NodeId), |by| self.name(by));
                (State::Halted, format!("was last halted on tick {}: {reason}", end.tick))
            }
            Change::Succeeded => (State::Succeeded, format!("last succeeded on tick {}", end.tick)),
            _ => (State::Failed, format!("last failed on tick {}", end.tick)),
        };
        Some(self.line(node, state, &predicate))
    }

    /// Rounds are marked first, so a node keeps the mark of its last end in this tick unless it runs again.
    fn mark_below(&self, top: NodeId, marks: &mut BTreeMap<NodeId, Mark>) {
        let mut waiting = vec![(top, Reach::Reached, true)];
        while let Some((node, reach, is_blind)) = waiting.pop() {
            if reach == Reach::Unknown {
                self.mark_unknown(node, marks);
                continue;
            }
            self.rounds_of(node).for_each(|round| round.mark_below(node, marks));
            let is_active = self.past.is_running(node) || self.past.fresh_end(node).is_some();
            if is_active || self.past.round.is_none() && !marks.contains_key(&node) {
                let state = self.verdict(node, is_blind).state;
                let test = self.past.of(node).test.as_ref();
                let is_fresh = is_active || test.is_some_and(|test| test.tick == self.frame().tick);
                let has_ended = matches!(state, State::Succeeded | State::Failed | State::Halted);
                marks.insert(node, Mark::new(state, has_ended && !is_fresh));
            }
            let is_blind = is_blind && self.past.entered_at(node) == 0;
            let children = self.reach_of_children(node, is_blind);
            waiting.extend(children.into_iter().map(|(child, reach)| (child, reach, is_blind)));
        }
    }

    fn mark_unknown(&self, top: NodeId, marks: &mut BTreeMap<NodeId, Mark>) {
        if self.past.round.is_none() {
            marks.extend(
                self.module.subtree(top).map(|node| (node, Mark::new(State::Unknown, false))),
            );
        }
    }

    /// A node has room for one badge, so the later of these replace the earlier.
    fn add_badges(&self, marks: &mut BTreeMap<NodeId, Mark>) {
        let (frame, mut badges) = (self.frame(), Vec::<(NodeId, String)>::new());
        for (&node, mark) in marks.iter() {
            let is_waiting = self.module[node].op == NodeOp::Uninterruptible
                && mark.state == State::Running
                && !self.past.is_running(node.body());
            badges.extend(is_waiting.then(|| (node, "result waits".into())));
            badges.extend((mark.state == State::Holding).then(|| (node, "holds back".into())));
        }
        badges.extend(frame.deliveries.iter().filter_map(|delivery| {
            let badge = match &delivery.fate {
                Fate::Taken => return None,
                Fate::Kept(left) => format!("kept {left}"),
                Fate::Lapsed => "lapsed".into(),
                Fate::Replaced => "replaced".into(),
                Fate::FilteredOut => "filtered out".into(),
            };
            Some((NodeId(delivery.node), badge))
        }));
        let timers = frame.timers.iter().map(|(node, left)| (NodeId(*node), left.clone()));
        badges.extend(timers.filter(|&(node, _)| {
            !matches!(self.module[node].op, NodeOp::Cooldown(..)) || self.cooling(node).is_some()
        }));
        let halts = frame.events.iter().filter(|it| matches!(it.change, Change::Halted { .. }));
        let hidden_halts = halts
            .map(|halt| NodeId(halt.node))
            .filter(|node| marks.get(node).is_none_or(|mark| mark.state != State::Halted));
        badges.extend(hidden_halts.map(|node| (node, "was halted".into())));
        for (node, badge) in badges {
            marks.entry(node).or_insert(Mark::new(State::Idle, false)).badge = Some(badge);
        }
    }
}
