//! What there is to say about one node.

use bt_debug::internal::{Change, Event};
use bt_vm::internal::{NodeId, NodeOp, Raw};

use super::history::Moment;
use super::phrases::{self, halt_reason};
use super::{Explainer, State};

pub(super) struct Verdict {
    pub state: State,
    /// Follows the node's name. It is `None` for a gate that only lets the way through.
    pub predicate: Option<String>,
    /// The reason lies with its children.
    pub goes_deeper: bool,
}

impl Verdict {
    fn last(state: State, predicate: String) -> Self {
        Self { state, predicate: Some(predicate), goes_deeper: false }
    }

    fn deeper(state: State, predicate: String) -> Self {
        Self { state, predicate: Some(predicate), goes_deeper: true }
    }
}

impl Explainer<'_> {
    /// `is_blind` says that no entry has been seen of any node above this one.
    pub(super) fn verdict(&self, node: NodeId, is_blind: bool) -> Verdict {
        let memory = self.past.of(node);
        let [end, test, score] = [&memory.end, &memory.test, &memory.score].map(Option::as_ref);
        let score = score.and_then(|moment| phrases::scored(&moment.event));
        let verdict = match (end, test) {
            _ if let Some(reasons) = self.reasons_for_holding(node) => Verdict::deeper(
                State::Holding,
                format!("held back from halting a protected child, though {reasons}"),
            ),
            _ if self.past.is_running(node) => self.running(node),
            _ if let Some(end) = self.past.fresh_end(node) => self.ended(node, end),
            (_, Some(test)) if end.is_none_or(|end| test.order > end.order) => {
                self.tested(node, test, end, is_blind)
            }
            (Some(end), _) => self.ended(node, end),
            _ if is_blind => Verdict::deeper(State::Unknown, self.ignorance()),
            _ => Verdict { state: State::Idle, predicate: None, goes_deeper: true },
        };
        let predicate = match (score.or_else(|| self.beginning(node)), verdict.predicate) {
            (Some(first), Some(predicate)) => Some(format!("{first}, and {predicate}")),
            (first, predicate) => first.or(predicate),
        };
        let has_rested = !self.past.is_running(node) && self.past.fresh_end(node).is_none();
        match self.cooling(node).filter(|_| has_rested && verdict.state != State::Cooling) {
            Some(left) => {
                let first = predicate.map(|it| format!("{it}, and ")).unwrap_or_default();
                let predicate = Some(format!("{first}is cooling for another {left}"));
                Verdict { state: State::Cooling, predicate, ..verdict }
            }
            None => Verdict { predicate, ..verdict },
        }
    }

    /// The time left of a cooldown that is cooling, and whose body is not running.
    pub(super) fn cooling(&self, node: NodeId) -> Option<&str> {
        let is_cooldown = matches!(self.module[node].op, NodeOp::Cooldown(..));
        self.past.time_left(node).filter(|_| is_cooldown && !self.past.is_running(node.body()))
    }

    /// Why a `case` was chosen, or where a composite with a cursor started.
    fn beginning(&self, node: NodeId) -> Option<String> {
        let entry = self.past.of(node).entry.as_ref()?;
        let (op, when) = (self.module[node].op, self.when(Some(entry)));
        if op == NodeOp::Case {
            return Some(match &*entry.event.values {
                "" => format!("was chosen{when}"),
                values => format!("was chosen{when} ({values})"),
            });
        }
        let children = self.module.children(node).filter(|_| phrases::has_cursor(op));
        let entered = children.map(|child| (self.past.entered_at(child), child));
        let (_, first) = entered.filter(|(order, _)| *order > entry.order).min()?;
        Some(format!("started at {}{when}", phrases::position(self.module, node, first)?))
    }

    /// For a node that has held back in this tick, and is still running the same child.
    fn reasons_for_holding(&self, node: NodeId) -> Option<String> {
        if !self.module[node].op.can_hold_back() || !self.past.is_running(node) {
            return None;
        }
        // A hold is over once the node goes on to enter a child, as when a forced trigger takes over.
        let is_new_start = |event: &Event| {
            event.change == Change::Entered
                && self.module.children(node).any(|child| child.0 == event.node)
        };
        let latest = self.frame().events.iter().rev().take_while(|event| !is_new_start(event));
        let reasons = latest
            .filter(|event| event.node == node.0)
            .filter_map(|event| phrases::hold_reason(self.module, event, |by| self.name(by)));
        let mut reasons = Vec::from_iter(reasons);
        reasons.reverse();
        reasons.dedup();
        (!reasons.is_empty()).then(|| reasons.join(", and "))
    }

    /// Whether a selector has held back, in this tick, from a trigger that a gate is part of.
    fn is_kept_waiting(&self, gate: NodeId) -> bool {
        self.frame().events.iter().any(|event| {
            matches!(event.change, Change::HeldBack { by }
                if event.node < gate.0 && (gate.0..self.module[gate].end.0).contains(&by))
        })
    }

    fn running(&self, node: NodeId) -> Verdict {
        let (memory, op) = (self.past.of(node), self.module[node].op);
        let entry = memory.entry.as_ref();
        let latest = memory.test.iter().chain(entry).max_by_key(|moment| moment.order);
        let values = latest.map_or("", |moment| &moment.event.values);
        let is_inside = self.module.children(node).any(|child| self.past.is_running(child));
        let since = entry.map(|entry| format!(" since tick {}", entry.tick)).unwrap_or_default();
        let predicate = match (op, self.past.time_left(node)) {
            (NodeOp::Cooldown(..), Some(left)) if !is_inside => {
                return Verdict::last(State::Cooling, format!("is cooling for another {left}"));
            }
            (NodeOp::Wait | NodeOp::Timeout, Some(left)) => format!("has {left} left"),
            (NodeOp::When(_), _) => phrases::with(format!("was true{}", self.when(latest)), values),
            (NodeOp::WaitUntil, _) => phrases::with("is still false".into(), values),
            (NodeOp::If, _) => phrases::with(
                format!("was {}{}", self.past.is_running(node.body()), self.when(entry)),
                values,
            ),
            (NodeOp::On(_), _) => {
                let start = self.past.of(node.body()).entry.as_ref();
                let is_again =
                    start.zip(entry).is_some_and(|(start, entry)| start.tick > entry.tick);
                let again = if is_again { " again" } else { "" };
                let took = format!("took its event{again}{}", self.when(start));
                phrases::with(took, self.past.data(node))
            }
            (NodeOp::Uninterruptible, _) if is_inside => "protects its body".into(),
            (NodeOp::Uninterruptible, _) => {
                "is waiting to give its result, since a node above it held back".into()
            }
            (NodeOp::Repeat | NodeOp::Retry, _) if !is_inside => {
                "begins its next round on the next tick".into()
            }
            (NodeOp::UtilitySelector, _)
                if let Some(bonus) = self
                    .module
                    .constant(self.module.operands_of(node)[0])
                    .map(Raw::get::<f32>)
                    .filter(|&bonus| bonus != 0.0) =>
            {
                format!("is running, and adds {bonus} to the score of its running child")
            }
            _ if self.module[node].end == node.body() => format!("is running{since}"),
            _ => "is running".into(),
        };
        Verdict::deeper(State::Running, predicate)
    }

    /// A gate that was last looked at by a selector above it.
    fn tested(&self, node: NodeId, test: &Moment, end: Option<&Moment>, is_blind: bool) -> Verdict {
        if test.event.change == Change::Closed {
            return self.closed(node, test);
        }
        let is_closed_below = self.module.subtree(node).any(|below| {
            self.past.of(below).test.as_ref().is_some_and(|later| {
                later.order > test.order && later.event.change == Change::Closed
            })
        });
        let passes = match self.module[node].op {
            NodeOp::When(_) => {
                phrases::with(format!("was true{}", self.when(Some(test))), &test.event.values)
            }
            _ => "would let it run".into(),
        };
        if self.is_kept_waiting(node) {
            return Verdict::deeper(
                State::Idle,
                format!("{passes}, but a protected branch was running"),
            );
        }
        match end.filter(|end| end.event.change == Change::Failed && !is_closed_below) {
            Some(end) => Verdict::deeper(
                State::Failed,
                format!(
                    "{passes}, but it failed on tick {}, and takes over only on opening again",
                    end.tick
                ),
            ),
            None if is_blind && end.is_none() && !is_closed_below => {
                Verdict::last(State::Unknown, format!("{passes}, and {}", self.ignorance()))
            }
            None => Verdict::deeper(State::Idle, passes),
        }
    }

    fn closed(&self, node: NodeId, moment: &Moment) -> Verdict {
        let (values, when) = (&moment.event.values, self.when(Some(moment)));
        Verdict::last(
            State::Failed,
            match self.module[node].op {
                NodeOp::Cooldown(..) if values.is_empty() => {
                    format!("failed{when}: its duration is none")
                }
                NodeOp::Cooldown(..) => {
                    return Verdict::last(
                        State::Cooling,
                        match self.past.time_left(node) {
                            Some(left) => format!("is cooling for another {left}"),
                            None => format!("was cooling{when}, for another {values}"),
                        },
                    );
                }
                NodeOp::Limit => phrases::with("has no entries left".into(), values),
                NodeOp::On(_) if self.past.of(node).filtered == Some(moment.tick) => {
                    format!("had no event{when} that passed its `where`")
                }
                NodeOp::On(_) => format!("had no event{when}"),
                _ => phrases::with(format!("was false{when}"), values),
            },
        )
    }

    fn ended(&self, node: NodeId, end: &Moment) -> Verdict {
        let (op, values, when) = (self.module[node].op, &end.event.values, self.when(Some(end)));
        let entry = self.past.of(node).entry.as_ref();
        let was_inside = entry.is_none_or(|entry| {
            self.module.children(node).any(|child| self.past.entered_at(child) > entry.order)
        });
        let is_leaf = self.module[node].end == node.body();
        let closing = self.past.of(node).test.as_ref().filter(|test| {
            test.event.change == Change::Closed
                && entry.is_none_or(|entry| test.order > entry.order)
        });
        match (&end.event.change, op) {
            (&Change::Halted { cause, by }, _) => {
                let reason = halt_reason(self.module, cause, by.map(NodeId), |by| self.name(by));
                let failure = if end.event.is_lost_argument() { ", and failed" } else { "" };
                Verdict::last(State::Halted, format!("was halted{when}{failure}: {reason}"))
            }
            (Change::Succeeded, NodeOp::Check | NodeOp::WaitUntil) => {
                Verdict::last(State::Succeeded, phrases::with(format!("was true{when}"), values))
            }
            (Change::Succeeded, NodeOp::If) if !was_inside => {
                Verdict::last(State::Succeeded, phrases::with(format!("was false{when}"), values))
            }
            (Change::Succeeded, _) if end.tick == self.frame().tick => {
                Verdict::deeper(State::Succeeded, "succeeded".into())
            }
            (Change::Succeeded, _) => Verdict::last(State::Succeeded, format!("succeeded{when}")),
            (_, NodeOp::When(_))
                if let Some(test) = closing
                    && was_inside =>
            {
                let values = &test.event.values;
                Verdict::deeper(State::Failed, phrases::with(format!("turned false{when}"), values))
            }
            (_, NodeOp::Match) if self.found_no_case(node) => Verdict::deeper(
                State::Failed,
                phrases::with(format!("had no case for its value{when}"), values),
            ),
            (_, NodeOp::Check) => self.closed(node, end),
            (_, NodeOp::Scope) if !was_inside => {
                Verdict::last(State::Failed, format!("failed{when}: an initial value is none"))
            }
            (_, NodeOp::When(_) | NodeOp::On(_) | NodeOp::Cooldown(..) | NodeOp::Limit)
                if !was_inside =>
            {
                self.closed(node, end)
            }
            (_, NodeOp::When(_)) => {
                let values = entry.map_or("", |entry| &entry.event.values);
                Verdict::deeper(
                    State::Failed,
                    phrases::with(format!("was true, but its body failed{when}"), values),
                )
            }
            _ if is_leaf || !was_inside => {
                Verdict::last(State::Failed, phrases::with(format!("failed{when}"), values))
            }
            _ => Verdict::deeper(State::Failed, format!("failed{when}")),
        }
    }

    /// Whether a `match` that has failed did so other than by the failure of a case.
    fn found_no_case(&self, node: NodeId) -> bool {
        let ends = self.module.children(node).filter_map(|case| self.past.of(case).end.as_ref());
        let last = ends.max_by_key(|end| end.order);
        last.is_none_or(|end| end.event.change != Change::Failed)
    }

    pub(super) fn ignorance(&self) -> String {
        format!("may have run{}; that is not known", self.when(None))
    }

    /// Nothing, for this tick. What has no moment came before the first tick that was seen.
    pub(super) fn when(&self, moment: Option<&Moment>) -> String {
        match moment {
            Some(moment) if moment.tick == self.frame().tick => String::new(),
            Some(moment) => format!(" on tick {}", moment.tick),
            None => format!(" before tick {}", self.past.history.since.unwrap_or_default()),
        }
    }
}
