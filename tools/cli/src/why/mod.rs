//! Says why each node ran or did not, from what happened in the ticks so far.
//!
//! What a node did counts only if it did so since every node above it was last entered, or else in
//! an earlier round of this very tick. The sentences and the marks on the graph come from the same
//! verdicts, so they cannot disagree.

mod guests;
mod history;
mod library;
mod marks;
pub mod phrases;
mod reach;
mod rounds;
mod verdicts;

use bt_compiler::internal::library::{is_call, shown};
use bt_debug::internal::{Fate, Frame, Tree};
use bt_vm::internal::{Module, NodeId, NodeOp};
pub use history::History;
use history::Past;
pub use phrases::halt_reason;
use reach::Reach;
use serde::Serialize;

use crate::source_map::{head, label};

#[derive(Clone, Copy)]
pub struct Explainer<'a> {
    pub module: &'a Module,
    pub root: NodeId,
    /// The trees of the agents in slots, by their numbers.
    pub guests: &'a [Tree],
    past: Past<'a>,
    /// Whether the nodes inside a call of the standard library get lines of their own.
    is_open: &'a dyn Fn(NodeId) -> bool,
    /// The same, for all calls of the agents in slots.
    opens_guests: bool,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct Line {
    pub depth: usize,
    pub node: u32,
    /// The number of the tree that the node is in, if that is the tree of an agent in a slot.
    pub guest: Option<usize>,
    pub state: State,
    /// A sentence about the node, with source text in backticks.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Running,
    /// It is running, and has held back in this tick.
    Holding,
    Succeeded,
    Failed,
    Halted,
    Cooling,
    Idle,
    /// It may have run before the first tick that was seen.
    Unknown,
    /// The line is no node's own, but heads the lines of an earlier round.
    Earlier,
}

impl<'a> Explainer<'a> {
    pub fn new(
        tree: &'a Tree,
        guests: &'a [Tree],
        history: &'a History,
        is_open: &'a dyn Fn(NodeId) -> bool,
    ) -> Self {
        let (module, root, past) = (tree.module(), tree.root, Past::of_tick(history));
        Self { module, root, guests, past, is_open, opens_guests: false }
    }

    /// Also explains the nodes inside the library's calls in the trees of the agents in slots.
    pub fn opening_guests(self, opens_guests: bool) -> Self {
        Self { opens_guests, ..self }
    }

    /// The tick that is explained.
    pub fn frame(&self) -> &'a Frame {
        self.past.frame()
    }

    /// What a node did, or else what kept it from being reached. For the root, that is the running
    /// branch, all that was tried before it, and all that ended in this tick. Then come the raises
    /// that went untaken below it.
    pub fn node(&self, node: NodeId) -> Vec<Line> {
        let mut lines = self.in_rounds_above(node);
        lines.extend(self.course(node, !lines.is_empty()));
        let below = node.0..self.module[node].end.0;
        let untaken = self.frame().deliveries.iter();
        let untaken = untaken.filter(|it| it.fate != Fate::Taken && below.contains(&it.node));
        lines.extend(
            untaken.map(|it| self.line(NodeId(it.node), State::Idle, &phrases::delivered(it))),
        );
        self.add_guests(&mut lines);
        lines
    }

    /// What the node has done since the nodes above it were last entered.
    fn course(&self, node: NodeId, had_round: bool) -> Vec<Line> {
        if !self.past.has_news(self.module, self.root) {
            return vec![match self.past.history.is_from_start {
                true => self.line(node, State::Idle, "has not run yet"),
                false => self.unknown(node),
            }];
        }
        // The last node on the way that is not inside a call that is shown as one node.
        let (mut visible, mut is_blind) = (self.root, true);
        for (at, next) in self.way_to(node) {
            is_blind &= self.past.entered_at(at) == 0;
            let children = self.reach_of_children(at, is_blind);
            match children.iter().find(|(child, _)| *child == next).map(|(_, reach)| reach) {
                Some(Reach::Reached) => {}
                Some(Reach::Unknown) => return vec![self.unknown(node)],
                None => {
                    let predicate =
                        if had_round { "has not been reached again" } else { "was not reached" };
                    let mut lines =
                        vec![self.line(node, State::Idle, &format!("{predicate}, because:"))];
                    lines.extend(indented(self.obstacles(at, next, visible, &children), 1));
                    lines.extend(self.afterglow(node).filter(|_| !had_round));
                    return lines;
                }
            }
            if !self.is_hidden(next) {
                visible = next;
            }
        }
        self.below(node, node)
    }

    /// The lines that say why `at` has not gone on to its child `next`.
    fn obstacles(
        &self,
        at: NodeId,
        next: NodeId,
        visible: NodeId,
        children: &[(NodeId, Reach)],
    ) -> Vec<Line> {
        let op = self.module[at].op;
        let mut reached =
            children.iter().filter(|(_, it)| *it == Reach::Reached).map(|(it, _)| *it);
        let running = reached.clone().find(|&sibling| self.past.is_running(sibling));
        match running.or(reached.next_back()) {
            _ if self.is_hidden(next) => self.below(visible, visible),
            _ if phrases::has_cursor(op) || op == NodeOp::Match => self.below(at, at),
            Some(sibling) if op != NodeOp::If => self.below(sibling, sibling),
            _ => {
                let is_own = |line: &Line| line.depth == 0 && line.state != State::Earlier;
                self.below(at, at).into_iter().filter(is_own).take(1).collect()
            }
        }
    }

    /// Each node from the root, or from the top of the round, down to the parent of `node`, with its child that leads on.
    fn way_to(&self, node: NodeId) -> impl Iterator<Item = (NodeId, NodeId)> + use<'a> {
        let module = self.module;
        let step = move |at: NodeId| {
            let next =
                module.children(at).find(|&child| (child..module[child].end).contains(&node));
            Some((at, next?))
        };
        std::iter::successors(step(self.past.round.unwrap_or(self.root)), move |&(_, next)| {
            step(next)
        })
    }

    /// Lines for `top`, and for each node below it that has a part in how that stands. Blocks and
    /// locals get no line unless they are the node that was `asked` about.
    fn below(&self, top: NodeId, asked: NodeId) -> Vec<Line> {
        struct Visit {
            node: NodeId,
            reach: Reach,
            depth: usize,
            /// No entry of a node above it has been seen.
            is_blind: bool,
            /// A line above has said why this was halted.
            is_in_halt: bool,
        }

        let is_blind = self.way_to(top).all(|(above, _)| self.past.entered_at(above) == 0);
        let mut lines = Vec::new();
        let mut waiting =
            vec![Visit { node: top, reach: Reach::Reached, depth: 0, is_blind, is_in_halt: false }];
        while let Some(Visit { node, reach, mut depth, is_blind, mut is_in_halt }) = waiting.pop() {
            let is_hidden = self.is_hidden(node);
            if reach == Reach::Unknown {
                lines.extend((!is_hidden).then(|| Line { depth, ..self.unknown(node) }));
                continue;
            }
            lines.extend(indented(self.own_rounds(node, asked), depth));

            let mut verdict = self.verdict(node, is_blind);
            let is_scope = self.module[node].op.declares_locals()
                && (verdict.goes_deeper || verdict.state != State::Failed);
            let mut is_implied = is_scope || head(self.module, node) == Some("{");
            if is_in_halt && verdict.state == State::Halted && self.past.fresh_end(node).is_some() {
                is_implied |= self.module[node].end != node.body() && !is_call(self.module, node);
                verdict.predicate = Some("was halted".into());
            }
            if is_hidden {
                self.add_to_call(node, verdict.state, depth, &mut lines);
            } else if let Some(predicate) =
                verdict.predicate.filter(|_| !is_implied || node == asked)
            {
                lines.push(Line { depth, ..self.line(node, verdict.state, &predicate) });
                is_in_halt = verdict.state == State::Halted;
                depth += 1;
            }

            let is_blind = is_blind && self.past.entered_at(node) == 0;
            let goes_deeper = verdict.goes_deeper || is_implied || is_hidden;
            let children = self.reach_of_children(node, is_blind).into_iter().rev();
            let shown = children.filter(|&(child, _)| {
                goes_deeper && !is_in_halt || self.past.fresh_end(child).is_some()
            });
            waiting.extend(shown.map(|(node, reach)| Visit {
                node,
                reach,
                depth,
                is_blind,
                is_in_halt,
            }));
        }
        lines
    }

    fn line(&self, node: NodeId, state: State, predicate: &str) -> Line {
        let text = format!("{} {predicate}", self.name(node));
        Line { depth: 0, node: node.0, guest: None, state, text }
    }

    fn unknown(&self, node: NodeId) -> Line {
        self.line(node, State::Unknown, &self.ignorance())
    }

    fn name(&self, node: NodeId) -> String {
        match self.module[node].op {
            NodeOp::Tree(tree) if node == self.root => format!("`{}`", self.module[tree].name),
            _ if self.is_hidden(node) => self.name(shown(self.module, node)),
            _ => format!("`{}`", label(self.module, node)),
        }
    }
}

fn indented(lines: Vec<Line>, by: usize) -> impl Iterator<Item = Line> {
    lines.into_iter().map(move |line| Line { depth: line.depth + by, ..line })
}
