//! Works out what the host did to an agent between two ticks, which no probe sees.

use bt_vm::internal::Module;

use crate::frame::{Cause, Change, Event, Frame, Guest, Write};

/// The start of the next frame. `last` is the agent after its last tick, and `now` is the same
/// agent before its next.
pub(crate) fn opening(module: &Module, last: &Frame, now: &Frame) -> Frame {
    let mut frame = Frame { tick: now.tick, ..Frame::default() };
    if now.stack.is_empty() && now.clock == last.clock {
        frame.events = halts(last);
    } else {
        frame.is_after_jump = now.stack != last.stack || now.clock < last.clock;
    }
    let own = module.blackboard().zip(last.variables.iter().zip(&now.variables));
    let shared = module.shared().zip(last.shared.iter().zip(&now.shared));
    let changed = own.chain(shared).filter(|(_, (old, new))| old != new);
    frame.writes.extend(changed.map(|((_, variable, _), (_, new))| Write {
        variable: variable.name.to_string(),
        value: new.clone(),
        by: None,
    }));
    frame
}

/// The last word on an agent that the host has taken out of its slot, if it was running.
pub(crate) fn departure(tick: u64, Guest { slot, tree, frame: last, .. }: &Guest) -> Option<Guest> {
    let frame = Frame {
        tick,
        clock: last.clock,
        events: halts(last),
        variables: last.variables.clone(),
        guests: last.guests.iter().filter_map(|inner| departure(tick, inner)).collect(),
        ..Frame::default()
    };
    (!last.stack.is_empty()).then(|| Guest {
        slot: slot.clone(),
        tree: *tree,
        has_left: true,
        frame,
    })
}

/// What was running is halted from the leaves up.
fn halts(last: &Frame) -> Vec<Event> {
    let change = Change::Halted { cause: Cause::Host, by: None };
    let halt = |&node: &u32| Event { node, change: change.clone(), values: String::new() };
    last.stack.iter().rev().map(halt).collect()
}
