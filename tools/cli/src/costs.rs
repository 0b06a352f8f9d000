//! A profile as people read it: by the boxes of the graph, and as averages over the frames.

use std::collections::HashMap;

use bt_compiler::internal::library;
use bt_debug::internal::{Cost, Profile, Tree};
use bt_vm::internal::NodeId;
use serde::Serialize;

use crate::graph::{Outline, Sort};

/// How many agents of a tree there are in an average frame.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Census {
    pub frames: u64,
    pub agents: f64,
    /// Their tree did not run.
    pub asleep: f64,
    /// Their tree ran, and must run again on the next tick.
    pub kept_awake: f64,
    /// Their tree ran, and they fell asleep.
    pub woken: f64,
}

/// What one box has cost.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    /// Its index in the outline.
    pub item: usize,
    pub entries: u64,
    pub calls: u64,
    /// In nanoseconds.
    pub host_time: u64,
    /// How many agents it keeps awake in an average frame.
    pub keeps_awake: f64,
}

/// It is `None` for a tree that has run only in slots.
pub fn census(profile: &Profile) -> Option<Census> {
    let &Profile { frames, turns, runs, restless_runs, .. } = profile;
    let average = |count: u64| count as f64 / frames as f64;
    (frames > 0).then(|| Census {
        frames,
        agents: average(turns),
        asleep: average(turns.saturating_sub(runs)),
        kept_awake: average(restless_runs),
        woken: average(runs.saturating_sub(restless_runs)),
    })
}

/// The boxes that have cost anything, in tree order. A closed call of the standard library has the
/// costs of the nodes inside it. `all` are the profiles that were taken along with this one.
pub fn rows(tree: &Tree, outline: &Outline, profile: &Profile, all: &[Profile]) -> Vec<Row> {
    let boxes = outline.items.iter().enumerate().filter(|(_, item)| item.sort != Sort::Else);
    let boxes: HashMap<NodeId, usize> = boxes.map(|(index, item)| (item.node, index)).collect();
    let (module, mut costs) = (tree.module(), vec![Cost::default(); outline.items.len()]);
    for &(node, own) in &profile.nodes {
        let node = NodeId(node);
        // A profile can come from a game, so it may name any node.
        if !(tree.root..module[tree.root].end).contains(&node) {
            continue;
        }
        let item = boxes.get(&node).or_else(|| boxes.get(&library::shown(module, node)));
        let Some(cost) = item.map(|&item| &mut costs[item]) else { continue };
        if boxes.contains_key(&node) {
            cost.entries = own.entries;
        }
        cost.calls = cost.calls.saturating_add(own.calls);
        cost.host_time = cost.host_time.saturating_add(own.host_time);
        cost.restless_runs = cost.restless_runs.max(own.restless_runs);
    }

    // Agents in slots have their owners' frames.
    let frames = match profile.frames {
        0 => all.iter().map(|other| other.frames).fold(1, u64::max),
        frames => frames,
    };
    let costly = costs.into_iter().enumerate().filter(|(_, cost)| *cost != Cost::default());
    let rows = costly.map(|(item, Cost { entries, calls, host_time, restless_runs })| Row {
        item,
        entries,
        calls,
        host_time,
        keeps_awake: restless_runs as f64 / frames as f64,
    });
    rows.collect()
}

/// Such as `guard.bt: main`, with the program's main file. It is just the tree's name if the bytecode has no source.
pub fn title(tree: &Tree) -> String {
    match tree.module().files.first() {
        Some(file) => format!("{}: {}", file.path, tree.name()),
        None => tree.name().into(),
    }
}
