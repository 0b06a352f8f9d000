//! Tells of the rounds of a tick: the runs of a node that ended before it was entered again.

use bt_debug::internal::{Cause, Change};
use bt_vm::internal::NodeId;

use super::{Explainer, Line, State, indented};

/// Of more rounds than twice this, those in the middle are left out unless they have a halt.
const KEPT_AT_EACH_END: usize = 3;

/// What there is to say about one round, or about several in a row that are alike.
struct Story {
    lines: Vec<Line>,
    times: usize,
    /// The round is a halt by the host, which came before the tick began.
    is_between_ticks: bool,
}

impl<'a> Explainer<'a> {
    /// An explainer for each of the node's own rounds, oldest first.
    pub(super) fn rounds_of(&self, node: NodeId) -> impl Iterator<Item = Self> + use<'a> {
        let outer = *self;
        self.past.rounds(node).map(move |past| Self { past, ..outer })
    }

    /// The node's own rounds, with all that ran in them.
    pub(super) fn own_rounds(&self, node: NodeId, asked: NodeId) -> Vec<Line> {
        told(node, self.rounds_of(node).map(|round| round.story(node, asked)))
    }

    /// What a node did in the rounds of the nodes above it.
    pub(super) fn in_rounds_above(&self, node: NodeId) -> Vec<Line> {
        let mut stories = Vec::new();
        self.collect_stories(node, &mut stories);
        told(node, stories.into_iter())
    }

    /// The rounds of a node came before its latest entry, and so before those of the nodes below it.
    fn collect_stories(&self, node: NodeId, stories: &mut Vec<Story>) {
        for round in self.way_to(node).flat_map(|(above, _)| self.rounds_of(above)) {
            round.collect_stories(node, stories);
            stories.extend(round.past.fresh_end(node).map(|_| round.story(node, node)));
        }
    }

    fn story(&self, node: NodeId, asked: NodeId) -> Story {
        let change = self.past.fresh_end(node).map(|end| &end.event.change);
        let is_between_ticks = matches!(change, Some(Change::Halted { cause: Cause::Host, .. }));
        Story { lines: self.below(node, asked), times: 1, is_between_ticks }
    }
}

/// Puts each story under a heading.
fn told(node: NodeId, stories: impl Iterator<Item = Story>) -> Vec<Line> {
    let mut distinct = Vec::<Story>::new();
    for story in stories.filter(|story| !story.lines.is_empty()) {
        match distinct.last_mut().filter(|last| last.lines == story.lines) {
            Some(last) => last.times += 1,
            None => distinct.push(story),
        }
    }
    let heading =
        |text: String| Line { depth: 0, node: node.0, guest: None, state: State::Earlier, text };
    let middle = KEPT_AT_EACH_END..distinct.len().saturating_sub(KEPT_AT_EACH_END);
    let (mut lines, mut left_out) = (Vec::new(), 0);
    for (index, story) in distinct.into_iter().enumerate() {
        let has_halt = story.lines.iter().any(|line| line.state == State::Halted);
        if middle.len() > 1 && middle.contains(&index) && !has_halt {
            left_out += story.times;
            continue;
        }
        if left_out > 0 {
            lines.push(heading(format!(
                "{} not shown",
                crate::terminal::counted(left_out, "round")
            )));
            left_out = 0;
        }
        lines.push(heading(match story.times {
            _ if story.is_between_ticks => "before this tick:".into(),
            1 => "earlier in this tick:".into(),
            times => format!("earlier in this tick, {times} times:"),
        }));
        lines.extend(indented(story.lines, 1));
    }
    lines
}
