//! What each node has cost in a run, as a table in the shape of the tree.

use std::io::Write;

use bt_debug::internal::Profiler;

use crate::costs::{self, Census, Row};
use crate::failure::Outcome;
use crate::graph::Outline;
use crate::source_map::SourceMap;
use crate::terminal::{BAD, FAINT, STRONG, counted, printable};

/// The length of the bar of the node with the most host calls.
const BAR: u64 = 8;

pub fn profile(out: &mut impl Write, profiler: &Profiler) -> Outcome {
    let (profiles, mut map) = (profiler.profiles(), SourceMap::default());
    if profiles.is_empty() {
        writeln!(out, "there were no ticks to profile")?;
    }
    for (index, (tree, profile)) in profiler.trees().iter().zip(&profiles).enumerate() {
        let (gap, title) = (if index > 0 { "\n" } else { "" }, printable(&costs::title(tree)));
        let census = costs::census(profile).map_or("in slots".into(), |it| sentence(&it));
        writeln!(out, "{gap}{STRONG}{title}{STRONG:#}, {census}")?;
        writeln!(out, "{FAINT}   entries  host calls            host time  keeps awake{FAINT:#}")?;

        let outline = Outline::of(&tree.link()?, |_| false);
        let rows = costs::rows(tree, &outline, profile, &profiles);
        let most_calls = rows.iter().map(|row| row.calls).fold(1, u64::max);
        for Row { item, entries, calls, host_time, keeps_awake } in rows {
            let item = &outline.items[item];
            let depth = std::iter::successors(item.parent, |&above| outline.items[above].parent);
            let bar = "█".repeat((calls * BAR).div_ceil(most_calls) as usize);
            let [calls, time] = match calls {
                0 => [String::new(), String::new()],
                _ => [calls.to_string(), format!("{:.3}ms", host_time as f64 / 1e6)],
            };
            let awake = if keeps_awake > 0.0 { amount(keeps_awake) } else { String::new() };
            write!(out, "{entries:>10}  {calls:>10} {BAD}{bar:<8}{BAD:#} {time:>11}  {awake:>11}")?;
            write!(out, "  {}{}", "  ".repeat(depth.count()), item.label)?;
            match map.locate(tree.module(), item.node.index()) {
                Some((place, _)) => writeln!(out, "  {FAINT}{place}{FAINT:#}")?,
                None => writeln!(out)?,
            }
        }
    }
    Ok(out.flush()?)
}

fn sentence(&Census { frames, agents, asleep, kept_awake, woken }: &Census) -> String {
    format!(
        "{} in {}\nin an average tick: {} asleep, {} kept awake, {} woken and soon asleep again",
        counted(agents.round() as usize, "agent"),
        counted(frames as usize, "tick"),
        amount(asleep),
        amount(kept_awake),
        amount(woken),
    )
}

/// An average number of agents, with at most two decimals. What is above 0 never shows as 0.
fn amount(agents: f64) -> String {
    match (agents * 100.0).round() / 100.0 {
        0.0 if agents > 0.0 => "<0.01".into(),
        rounded => rounded.to_string(),
    }
}
