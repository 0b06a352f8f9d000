//! Turns what a probe tells of one agent into the events of a frame.

use std::collections::{HashMap, HashSet};

use bt_vm::internal::{ExprId, ExprOp, LeafId, Module, NodeId, NodeOp, Sign, State};
use bt_vm::{Cause, Status, Value};

use crate::deliveries;
use crate::frame::{Change, Event, Frame};
use crate::tracer::literal;
use crate::writes::Writes;

/// A node that reads more than this has the rest left out.
const MOST_VALUES: usize = 8;

/// What is known of one agent's tick while that is under way.
pub(crate) struct Notes {
    /// The frame so far. It lacks all that [`finish`](Self::finish) takes from the agent afterwards.
    pub frame: Frame,
    writes: Writes,
    empty_slots: Vec<LeafId>,
    /// What the host has answered since the last event.
    answers: HashMap<ExprId, Value>,
    /// The `on`s that have taken a raise.
    takers: Vec<NodeId>,
    /// A `match` that is leaving its case, and what it read. Halting the case may change those values.
    unmatched: Option<(NodeId, String)>,
}

impl Notes {
    /// `frame` has what happened before the tick, and `state` is the agent as the tick begins.
    pub fn new(frame: Frame, state: State<'_>, empty_slots: Vec<LeafId>) -> Self {
        let (writes, answers) = (Writes::new(state), HashMap::new());
        Self { frame, writes, empty_slots, answers, takers: Vec::new(), unmatched: None }
    }

    /// `state` is the agent after the tick, and `rest` is the same as a frame.
    pub fn finish(mut self, state: State<'_>, rest: Frame) -> Frame {
        deliveries::settle(&mut self.frame.deliveries, &self.takers, state);
        self.writes.look(state, &mut self.frame.writes);
        let Frame { clock, stack, variables, shared, timers, data, .. } = rest;
        Frame { clock, stack, variables, shared, timers, data, ..self.frame }
    }

    pub fn take_in(&mut self, sign: Sign<'_>, state: State<'_>) {
        let module = state.module();
        self.writes.take_in(sign, state, &mut self.frame.writes);
        let (node, change) = match sign {
            Sign::Calls(_) | Sign::Stirs(_) => return,
            Sign::Logs(log) => return self.frame.logs.push(log.to_string()),
            Sign::Ticked(status) => return self.frame.status = status.to_string(),
            Sign::Answered(expr, value) => {
                self.answers.insert(expr, module.value(module[expr].kind, value));
                return;
            }
            Sign::Entered(node) => (node, Change::Entered),
            Sign::Ended(node, Status::Success) => (node, Change::Succeeded),
            Sign::Ended(node, _) => (node, Change::Failed),
            Sign::Halted(node, cause, by) => {
                (node, Change::Halted { cause: cause.into(), by: by.map(|by| by.0) })
            }
            Sign::Tested(node, passes) => {
                (node, if passes { Change::Open } else { Change::Closed })
            }
            Sign::HeldBack(node, by) => (node, Change::HeldBack { by: by.0 }),
            Sign::Scored(node, score) => {
                (node, Change::Scored(score.map_or("none".into(), |score| score.to_string())))
            }
        };
        // A node reads its operands after it is entered, so what the host answered shows only now.
        if !self.answers.is_empty()
            && let Some(entry) = self.frame.events.last().filter(|it| it.change == Change::Entered)
        {
            let values = self.values(NodeId(entry.node), state);
            let entry = self.frame.events.last_mut();
            entry.into_iter().for_each(|entry| entry.values.clone_from(&values));
        }
        if let Sign::Halted(_, Cause::Unmatched, Some(by)) = sign
            && self.unmatched.as_ref().is_none_or(|(leaving, _)| *leaving != by)
        {
            self.unmatched = Some((by, self.values(by, state)));
        }
        let values = match (module[node].op, &change) {
            (NodeOp::Case, Change::Entered) => self.subject(parent(module, node), state),
            (NodeOp::Match, Change::Failed) => self.subject(node, state),
            (NodeOp::Call(slot), Change::Failed) if self.empty_slots.contains(&slot) => {
                "the slot is empty".into()
            }
            _ => self.values(node, state),
        };
        if let Sign::Entered(body) = sign
            && let Some(on) = body.0.checked_sub(1).map(NodeId)
            && matches!(module[on].op, NodeOp::On(_))
            && state.waiting_raise(on).is_none()
        {
            self.takers.push(on);
        }
        self.answers.clear();
        self.frame.events.push(Event { node: node.0, change, values });
    }

    /// What a `match` had to go on when it last chose.
    fn subject(&mut self, node: NodeId, state: State<'_>) -> String {
        let noted = self.unmatched.take_if(|(leaving, _)| *leaving == node);
        noted.map_or_else(|| self.values(node, state), |(_, values)| values)
    }

    fn values(&self, node: NodeId, state: State<'_>) -> String {
        let module = state.module();
        match module[node].op {
            NodeOp::Cooldown(..) => {
                return state.time_left(node).map(|left| left.to_string()).unwrap_or_default();
            }
            // Their locals hold values only while their bodies run.
            NodeOp::Scope | NodeOp::On(_) => return String::new(),
            _ => {}
        }
        let spent = state.spent(node).map(|count| format!("entries so far = {count}"));
        let (mut values, mut seen) = (Vec::from_iter(spent), HashSet::new());
        let mut waiting: Vec<ExprId> = module.operands_of(node).iter().rev().copied().collect();
        while let Some(expr) = waiting.pop().filter(|_| values.len() < MOST_VALUES) {
            if seen.insert(expr) {
                waiting.extend(module[module[expr].operands].iter().rev());
                values.extend(
                    self.reading(module, expr, state).filter(|value| !values.contains(value)),
                );
            }
        }
        values.join(", ")
    }

    fn reading(&self, module: &Module, expr: ExprId, state: State<'_>) -> Option<String> {
        match module[expr].op {
            ExprOp::Variable(id) => {
                Some(format!("{} = {}", module[id].name, literal(&state.variable(id))))
            }
            ExprOp::Ask(leaf) => {
                let arguments = if module[leaf].parameters.is_empty() { "" } else { "…" };
                Some(format!(
                    "{}({arguments}) = {}",
                    module[leaf].name,
                    literal(self.answers.get(&expr)?)
                ))
            }
            _ => None,
        }
    }
}

fn parent(module: &Module, node: NodeId) -> NodeId {
    (0..node.0).map(NodeId).rfind(|&above| node < module[above].end).unwrap_or(node)
}
