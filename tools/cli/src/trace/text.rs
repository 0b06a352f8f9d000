//! One tick as a few lines for people: what ran, what was halted and why, and what changed.

use std::collections::HashMap;
use std::io::{self, Write};

use bt_debug::internal::literal;
use bt_vm::internal::NodeId;
use bt_vm::{Node, Status, Value};

use crate::scenario::{CallKind, Happening, Player};
use crate::source_map::label;
use crate::terminal::{BAD, BUSY, FAINT, GOOD, STRONG, printable};

pub struct Text {
    is_brief: bool,
    variables: HashMap<String, String>,
    place: String,
    previous: String,
}

impl Text {
    pub fn new(player: &Player, is_brief: bool) -> Self {
        let variables =
            player.agent.variables().map(|(name, value)| (name.into(), show(&value))).collect();
        Self { is_brief, variables, place: String::new(), previous: String::new() }
    }

    pub fn tick(
        &mut self,
        out: &mut impl Write,
        player: &Player,
        happenings: &[Happening],
    ) -> io::Result<()> {
        let mut body = lines(happenings);
        for (name, value) in player.agent.variables() {
            let shown = show(&value);
            let was_set = || {
                happenings.iter().any(|deed| matches!(deed, Happening::Host(deed) if *deed == format!("sets {name} = {value}")))
            };
            if self.variables.insert(name.into(), shown.clone()).is_none_or(|old| old != shown)
                && !was_set()
            {
                body += &format!("  {} = {shown}\n", printable(name));
            }
        }
        let place = places(&player.agent.stack());
        if place != self.place {
            body += &place;
            self.place = place;
        }

        let text = format!("{}\n{body}", player.status.map(colored).unwrap_or_default());
        if !(self.is_brief && text == self.previous) {
            write!(
                out,
                "{STRONG}tick {}{STRONG:#} at {}: {text}",
                player.ticks,
                player.agent.clock()
            )?;
        }
        self.previous = text;
        Ok(())
    }
}

pub fn lines(happenings: &[Happening]) -> String {
    happenings.iter().map(|happening| format!("  {}\n", line(happening))).collect()
}

fn line(happening: &Happening) -> String {
    match happening {
        Happening::Call { kind: CallKind::Halt, name, reason, .. } => {
            format!(
                "{BAD}halt{BAD:#} {}: {}",
                printable(name),
                reason.as_deref().unwrap_or("a step does not wait for its action")
            )
        }
        Happening::Call { kind, name, arguments, result, .. } => {
            let arguments: Vec<String> = arguments.iter().map(show).collect();
            format!(
                "{} {}({}) → {}",
                kind.verb(),
                printable(name),
                arguments.join(", "),
                result.map(colored).unwrap_or_default()
            )
        }
        Happening::Abandoned { node, reason } => format!("{BAD}halt{BAD:#} {node}: {reason}"),
        Happening::Tested { node, status } => format!("{node} → {}", colored(*status)),
        Happening::Log(text) => format!("log: {}", printable(text)),
        Happening::Host(deed) => format!("{FAINT}the host {}{FAINT:#}", printable(deed)),
    }
}

/// A line for each running leaf, with the path to it. Plain sequences would only make it longer.
fn places(stack: &[Node<'_>]) -> String {
    let is_tip = |index: usize| {
        stack
            .get(index + 1)
            .and_then(|next| next.parent())
            .is_none_or(|parent| parent.index() != stack[index].index())
    };
    let tips = (0..stack.len()).filter(|&index| is_tip(index)).map(|index| {
        let path = std::iter::successors(Some(stack[index]), |node| node.parent());
        let mut path: Vec<String> = path
            .filter(|node| !["sequence", "var"].contains(&node.name()))
            .map(|node| label(node.module(), NodeId::new(node.index())))
            .collect();
        path.reverse();
        format!("  {FAINT}in {}{FAINT:#}\n", path.join(" › "))
    });
    tips.collect()
}

fn show(value: &Value) -> String {
    printable(&literal(value))
}

fn colored(status: Status) -> String {
    let style = match status {
        Status::Success => GOOD,
        Status::Failure => BAD,
        Status::Running => BUSY,
    };
    format!("{style}{status}{style:#}")
}
