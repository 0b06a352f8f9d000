//! The user's breakpoints, and the tick at which one of them stops the page.
//!
//! They belong to a program and not to an agent or a connection. So they outlive a reload of the
//! page and a restart of the game, and hold wherever the program runs, in a slot too.

use std::collections::{BTreeSet, HashMap};

use bt_debug::internal::{Change, Frame, Tree};
use serde::Serialize;

use super::drawing::Drawing;
use super::identity::Identities;
use super::timeline::Timeline;
use crate::scenario::Renames;

#[derive(Default)]
pub struct Breakpoints {
    /// By their ids, which no two programs share.
    boxes: BTreeSet<String>,
    /// By the main file of their program.
    variables: HashMap<String, Watched>,
}

/// The variables of one program that have a breakpoint.
struct Watched {
    names: BTreeSet<String>,
    /// The version in which they have those names.
    version: Tree,
}

#[derive(Serialize)]
pub struct Stop {
    tick: u64,
    reason: String,
}

/// The breakpoints of one version of a program.
#[derive(Default)]
struct Traps<'a> {
    /// The label of each node that has one.
    nodes: HashMap<u32, &'a str>,
    /// Each variable that has one, with its place among the blackboard and shared variables.
    variables: Vec<(usize, &'a str)>,
}

impl Breakpoints {
    pub fn is_empty(&self) -> bool {
        self.boxes.is_empty() && self.variables.values().all(|watched| watched.names.is_empty())
    }

    /// The ids of all boxes that have one, and the names of this program's variables that do.
    pub fn of(&self, drawing: &Drawing) -> Vec<&String> {
        let watched = self.variables.get(&program_of(drawing));
        self.boxes.iter().chain(watched.into_iter().flat_map(|it| &it.names)).collect()
    }

    /// `key` is the id of a box, or the name of a variable.
    pub fn set(&mut self, drawing: &Drawing, key: String, is_on: bool) {
        let new = || Watched { names: BTreeSet::new(), version: drawing.tree.clone() };
        let keys = match key.starts_with('/') {
            true => &mut self.boxes,
            false => &mut self.variables.entry(program_of(drawing)).or_insert_with(new).names,
        };
        _ = if is_on { keys.insert(key) } else { keys.remove(&key) };
    }

    /// Keeps them on the variables that this version has renamed.
    pub fn follow(&mut self, drawing: &Drawing) {
        let Some(Watched { names, version }) = self.variables.get_mut(&program_of(drawing)) else {
            return;
        };
        let renames = Renames::between(version.module(), drawing.module());
        *names = names.iter().map(|name| renames.of(name).into()).collect();
        *version = drawing.tree.clone();
    }

    /// The first stop after one tick, or with none from the start, and up to another.
    pub fn first_stop(
        &self,
        timeline: &Timeline,
        identities: &mut Identities,
        after: Option<u64>,
        until: u64,
    ) -> Option<Stop> {
        let own = self.traps(&timeline.own, identities);
        let guests = Vec::from_iter(timeline.guests().iter().map(|it| self.traps(it, identities)));
        let mut previous = after.and_then(|tick| timeline.reel.frame(tick));
        timeline.reel.after(after).take_while(|frame| frame.tick <= until).find_map(|frame| {
            let reason = own.spring(&guests, previous.replace(frame), frame)?;
            Some(Stop { tick: frame.tick, reason })
        })
    }

    fn traps<'a>(&self, drawing: &'a Drawing, identities: &mut Identities) -> Traps<'a> {
        let keys = self.of(drawing);
        if keys.is_empty() {
            return Traps::default();
        }
        let ids = identities.of(&drawing.program, &drawing.outline);
        let items = drawing.outline.items.iter().zip(ids).filter(|(_, id)| keys.contains(&id));
        let names = drawing.module().top_level_variables().map(|variable| &*variable.name);
        Traps {
            nodes: items.map(|(item, _)| (item.node.0, &*item.label)).collect(),
            variables: names
                .enumerate()
                .filter(|(_, name)| keys.iter().any(|key| key == name))
                .collect(),
        }
    }
}

/// Its main file, or its tree if the bytecode has no source.
fn program_of(drawing: &Drawing) -> String {
    drawing.module().files.first().map_or(drawing.tree.name(), |file| &file.path).into()
}

impl Traps<'_> {
    /// What a breakpoint has to say about a frame, or about an agent in its slots, if any does.
    fn spring(&self, guests: &[Self], previous: Option<&Frame>, frame: &Frame) -> Option<String> {
        let change = |&(index, name): &(usize, &str)| {
            let mut writes = frame.writes.iter().filter(|write| write.variable == name);
            let value =
                |frame: &Frame| frame.variables.iter().chain(&frame.shared).nth(index).cloned();
            let values = match (writes.next(), writes.next_back()) {
                (Some(first), Some(last)) => format!("{}, and then {}", first.value, last.value),
                (Some(only), None) => only.value.clone(),
                // Games and recordings of the first release list no writes.
                _ => value(frame)
                    .filter(|now| previous.and_then(value).is_some_and(|old| old != *now))?,
            };
            Some(format!("`{name}` became {values}"))
        };
        let entry = || {
            let mut entries = frame.events.iter().filter(|event| event.change == Change::Entered);
            let label = entries.find_map(|entry| self.nodes.get(&entry.node))?;
            Some(format!("`{label}` was entered"))
        };
        let in_slot = || {
            frame.guests.iter().find_map(|guest| {
                let reason = guests[guest.tree].spring(guests, None, &guest.frame)?;
                Some(format!("in `{}`, {reason}", guest.slot))
            })
        };
        self.variables.iter().find_map(change).or_else(entry).or_else(in_slot)
    }
}
