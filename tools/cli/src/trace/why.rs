//! One tick, explained for people.

use std::io::{self, Write};

use bt_vm::Duration;
use bt_vm::internal::EventId;

use crate::scenario::{AgentName, Raise};
use crate::source_map::SourceMap;
use crate::terminal::{BAD, BUSY, FAINT, GOOD, STRONG, printable};
use crate::why::{Explainer, State};

/// `raised` is what the host is known to have raised for this tick.
pub fn explain(
    out: &mut impl Write,
    agent: &AgentName,
    explainer: &Explainer<'_>,
    raised: &[&Raise],
) -> io::Result<()> {
    let (frame, mut source_map) = (explainer.frame(), SourceMap::default());
    let whose = agent.get().map(|name| format!(", {STRONG}{name}{STRONG:#}")).unwrap_or_default();
    writeln!(
        out,
        "{STRONG}tick {}{STRONG:#} at {}{whose}: {}",
        frame.tick,
        Duration::from_nanos(frame.clock),
        printable(&frame.status)
    )?;
    for raise in raised {
        writeln!(out, "the host raised `{}`", printable(&raise.to_string()))?;
    }
    for event in frame.raised.iter().map(|&event| &*explainer.module[EventId(event)]) {
        if raised.iter().all(|raise| raise.event.to_string() != agent.qualify(event)) {
            writeln!(out, "`{}` was raised for this tick", printable(event))?;
        }
    }
    for line in explainer.node(explainer.root) {
        let (mark, style) = match line.state {
            State::Running => ('▶', BUSY),
            State::Holding => ('‖', BUSY),
            State::Succeeded => ('✓', GOOD),
            State::Failed => ('✗', BAD),
            State::Halted => ('■', BAD),
            State::Cooling => ('⧗', BUSY),
            State::Idle => ('·', FAINT),
            State::Unknown => ('?', FAINT),
            State::Earlier => ('↺', FAINT),
        };
        write!(out, "{}{style}{mark}{style:#} {}", "  ".repeat(line.depth), printable(&line.text))?;
        let module = line.guest.map_or(explainer.module, |guest| explainer.guests[guest].module());
        let place = source_map.locate(module, line.node as usize);
        match place.filter(|_| line.state != State::Earlier) {
            Some((place, _)) => writeln!(out, "  {FAINT}{place}{FAINT:#}")?,
            None => writeln!(out)?,
        }
    }
    out.flush()
}
