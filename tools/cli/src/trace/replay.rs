//! The ticks of a recording, as a few lines each.

use std::io::{self, Write};

use bt_compiler::internal::library;
use bt_debug::internal::{Change, Event, Frame, Recording, Tree};
use bt_vm::internal::{EventId, Module, NodeId, NodeOp, Role};
use bt_vm::{Duration, Status};

use super::remarks::remarks;
use super::text::{colored, halted, places};
use crate::source_map::{SourceMap, is_incidental, label};
use crate::terminal::{STRONG, printable};
use crate::why::halt_reason;

pub fn replay(out: &mut impl Write, recording: &Recording, frames: &[Frame]) -> io::Result<()> {
    let (mut map, mut previous) = (SourceMap::default(), None::<&Frame>);
    for frame in frames {
        let (tick, clock) = (frame.tick, Duration::from_nanos(frame.clock));
        let statuses = [Status::Success, Status::Failure, Status::Running];
        let status = statuses.into_iter().find(|status| status.to_string() == frame.status);
        writeln!(
            out,
            "{STRONG}tick {tick}{STRONG:#} at {clock}: {}",
            status.map(colored).unwrap_or_default()
        )?;
        let module = recording.tree.module();
        write!(out, "{}", lines(module, &recording.guests, frame, previous, &mut map))?;
        for log in &frame.logs {
            writeln!(out, "  log: {}", printable(log))?;
        }
        // A recording is of one agent, so it cannot say who made a change.
        for (index, ((_, variable, _), value)) in module.shared().zip(&frame.shared).enumerate() {
            if previous.is_none_or(|previous| previous.shared.get(index) != Some(value)) {
                writeln!(out, "  shared {} = {}", printable(&variable.name), printable(value))?;
            }
        }
        write!(out, "{}", move_of(module, frame, previous))?;
        previous = Some(frame);
    }
    out.flush()
}

/// What an agent did, and what those in its slots did.
fn lines(
    module: &Module,
    guests: &[Tree],
    frame: &Frame,
    previous: Option<&Frame>,
    map: &mut SourceMap,
) -> String {
    let mut text = String::new();
    if frame.is_after_jump {
        text += "  the agent is not where the tick before left it\n";
    }
    for &event in &frame.raised {
        text += &format!("  {} was raised\n", printable(&module[EventId(event)]));
    }
    let events = frame.events.iter().filter_map(|event| line(module, event, map));
    text.extend(events.map(|line| format!("  {line}\n")));
    text += &remarks(module, frame, map);
    for guest in &frame.guests {
        let (tree, before) = (&guests[guest.tree], previous.and_then(|it| it.guest(&guest.slot)));
        let before = before.filter(|it| it.tree == guest.tree).map(|it| &it.frame);
        let own = lines(tree.module(), guests, &guest.frame, before, map)
            + &move_of(tree.module(), &guest.frame, before);
        if !own.is_empty() {
            text += &format!("  the agent in {}:\n", printable(&guest.slot));
            text.extend(own.lines().map(|line| format!("  {line}\n")));
        }
    }
    for ((id, variable, _), value) in module.blackboard().zip(&frame.variables) {
        if previous.is_none_or(|previous| previous.variables[id.index()] != *value) {
            text += &format!("  {} = {}\n", printable(&variable.name), printable(value));
        }
    }
    text
}

/// Where the agent is running, if that has changed.
fn move_of(module: &Module, frame: &Frame, previous: Option<&Frame>) -> String {
    let has_moved = previous.is_none_or(|previous| previous.stack != frame.stack);
    places(module, frame.stack.iter().filter(|_| has_moved).copied().map(NodeId))
}

/// What happened to a leaf, with the values that it had to go on.
fn line(module: &Module, event: &Event, map: &mut SourceMap) -> Option<String> {
    let node = Some(NodeId(event.node)).filter(|&node| module.children(node).next().is_none())?;
    // When a `wait` of the library ends, its call goes on.
    if is_incidental(module, node)
        || library::holds(module, node) && event.change == Change::Succeeded
    {
        return None;
    }
    let (op, name) = (module[node].op, label(module, library::shown(module, node)));
    let starts = matches!(op, NodeOp::Call(leaf) if module[leaf].role != Role::Condition);
    let line = match event.change {
        Change::Halted { cause, by } => {
            let reason = halt_reason(module, cause, by.map(NodeId), |by| map.cite(module, by));
            return Some(halted(&name, &reason));
        }
        Change::Entered if starts => format!("start {name}"),
        Change::Succeeded if op != NodeOp::Assign => {
            format!("{name} → {}", colored(Status::Success))
        }
        Change::Failed => format!("{name} → {}", colored(Status::Failure)),
        Change::Entered
        | Change::Succeeded
        | Change::HeldBack { .. }
        | Change::Open
        | Change::Closed
        | Change::Scored(_) => {
            return None;
        }
    };
    Some(if event.values.is_empty() {
        line
    } else {
        format!("{line}: {}", printable(&event.values))
    })
}
