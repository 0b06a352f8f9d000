//! Writes linked instructions for people.

use alloc::format;
use alloc::string::{String, ToString};

use super::{Below, Callee, Code, Length, Op, Pc, SiteId};
use crate::bytecode::NodeId;
use crate::value::Duration;

/// `[n]` is an offset in the agent's bytes, `@n` a node, and `%n` an expression.
pub(crate) fn listing(code: &Code) -> impl Iterator<Item = (NodeId, String)> {
    code.ops.iter().enumerate().map(|(pc, op)| {
        let resumes = match code.points[pc].map(|point| point.below) {
            Some(Below::Nothing) => "  ; resume point",
            Some(Below::Child(_) | Below::Threads) => "  ; duty",
            None => "",
        };
        (code.origins[pc], format!("{}{resumes}", describe(code, *op)))
    })
}

fn target(pc: Pc) -> String {
    match pc {
        Pc::SUCCESS => "success".into(),
        Pc::FAILURE => "failure".into(),
        Pc::RUNNING => "running".into(),
        Pc(index) => index.to_string(),
    }
}

fn describe(code: &Code, mut op: Op) -> String {
    let leaf = |site: SiteId| &code.module()[code.sites[site as usize].leaf].name;
    let (text, exits): (String, &[&str]) = match op {
        Op::Jump { .. } => ("jump".into(), &[""]),
        Op::Suspend { word, .. } => (format!("suspend [{word}]"), &[" at", ", then"]),
        Op::Resume { word } => (format!("resume [{word}]"), &[]),
        Op::Thread { word, .. } => (format!("thread [{word}]"), &[", finished"]),
        Op::Release { word } => (format!("release [{word}]"), &[]),
        Op::AnyRunning { words, count, .. } => {
            (format!("any_running [{words}] x{count}"), &[" else"])
        }
        Op::Halt { child, .. } => (format!("halt @{}", child.0), &[]),
        Op::HaltThreads { first, .. } => (format!("halt_threads from @{}", first.0), &[]),
        Op::TestWord { range, .. } => {
            let (low, high) = (range.low as i32, range.low.wrapping_add(range.span) as i32);
            (format!("test_word [{}] in {low}..={high}", range.at), &[" else"])
        }
        Op::TestWordAndResume { range, word, otherwise } => {
            return format!(
                "{}, resume [{word}]",
                describe(code, Op::TestWord { range, otherwise })
            );
        }
        Op::Tested { passes, .. } => (format!("tested {passes}"), &[]),
        Op::Put { at, value } => (format!("put [{at}] = {value:#x}"), &[]),
        Op::Screen { .. } => ("screen the triggers".into(), &[" else"]),
        Op::TestFloat { range, .. } => {
            (format!("test_float [{}] in {}..={}", range.at, range.low, range.high), &[" else"])
        }
        Op::TestFlag { expect, at, .. } => (format!("test_flag [{at}] is {expect}"), &[" else"]),
        Op::Test { expr, .. } => (format!("test %{}", expr.0), &[" else", ", none"]),
        Op::TestGate { gate, .. } => (format!("test_gate {gate}"), &[" else"]),
        Op::Switch { at, cases, .. } => {
            (format!("switch [{at}] over {} cases", cases.count), &[" else"])
        }
        Op::Search { at, cases, .. } => {
            (format!("search [{at}] over {} cases", cases.count), &[" else"])
        }
        Op::TakeEvent { raised, .. } => (format!("take_event [{raised}]"), &[" else"]),
        Op::Start { site, .. } | Op::StartDirect { callee: Callee { site, .. }, .. } => {
            (format!("start {}", leaf(site)), &[" else", ", running"])
        }
        Op::Tick { site, .. } | Op::TickDirect { callee: Callee { site, .. }, .. } => {
            (format!("tick {}", leaf(site)), &[" else", ", running"])
        }
        Op::Slot { site, .. } => (format!("slot {}", leaf(site)), &[" else", ", running"]),
        Op::Ask { site, .. } | Op::AskDirect { callee: Callee { site, .. }, .. } => {
            (format!("ask {}", leaf(site)), &[" else"])
        }
        Op::Step { node } => (format!("step @{}", node.0), &[]),
        Op::Log { node } => (format!("log @{}", node.0), &[]),
        Op::Observe { passage, node } => (format!("observe @{} {passage:?}", node.0), &[]),
        Op::Assign { place, value, .. } => {
            (format!("assign [{}] = %{}", place.at, value.0), &[" else"])
        }
        Op::Hold { place, value, .. } => {
            (format!("hold [{}] = %{}", place.at, value.0), &[" else"])
        }
        Op::Store { at, value } => (format!("store [{at}] = {value:#x}"), &[]),
        Op::Clear { at, length } => (format!("clear [{at}] x{length}"), &[]),
        Op::Add { at, amount } => (format!("add [{at}] {amount:+}"), &[]),
        Op::Count { at, amount, goal, .. } => {
            (format!("count [{at}] {amount:+} to {goal}"), &[", reached"])
        }
        Op::SetTimer { at, length: Length::Held(held) } => {
            (format!("set_timer [{at}] for [{held}]"), &[])
        }
        Op::SetTimer { at, length: Length::Fixed(nanos) } => (
            format!("set_timer [{at}] for {}", Duration::from_nanos(i64::from_le_bytes(nanos))),
            &[],
        ),
        Op::CopyTimer { from, to } => (format!("copy_timer [{to}] = [{from}]"), &[]),
        Op::Expired { at, .. } => (format!("expired [{at}]"), &[" else"]),
        Op::ExpiredElseResume { at, word } => (format!("expired [{at}] else resume [{word}]"), &[]),
        Op::Poll => ("poll".into(), &[]),
        Op::MarkFresh { node } => (format!("mark_fresh @{}", node.0), &[]),
        Op::IsFresh { node, .. } => (format!("is_fresh @{}", node.0), &[" else"]),
        Op::MarkIdle { node } => (format!("mark_idle @{}", node.0), &[]),
        Op::IsIdle { node, .. } => (format!("is_idle @{}", node.0), &[" else"]),
        Op::Note { from, to, .. } => (format!("note gates {from}..{to}"), &[]),
        Op::Watch { running, .. } => (format!("watch the triggers before @{}", running.0), &[]),
        Op::Rank { node, .. } => (format!("rank @{}", node.0), &[]),
        Op::Choose { node, .. } => (format!("choose @{}", node.0), &[" else"]),
        Op::Exclude { child } => (format!("exclude @{}", child.0), &[]),
    };
    op.targets()
        .zip(exits)
        .fold(text, |text, (pc, exit)| format!("{text}{exit} -> {}", target(*pc)))
}
