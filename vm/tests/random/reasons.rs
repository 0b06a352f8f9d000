//! Why, the marks of the graph and the trace agree, for every node on every tick.

use std::collections::{BTreeMap, BTreeSet};

use bt_debug::internal::{Cause, Change, Frame, Tracer, Tree};
use bt_vm::internal::NodeId;

use crate::machine::{Case, OPTIMIZED, Solo};
use crate::scaled;
use crate::why::{Explainer, History, Line, State};

const TICKS: usize = 30;
/// The first tick that a late viewer sees.
const LATE: u64 = 8;

/// How often each situation that matters has come up.
type Tally = BTreeMap<&'static str, u32>;

#[test]
fn why_the_graph_and_the_trace_agree() {
    let mut tally = Tally::new();
    for seed in 0..scaled(150) {
        let case = Case::new((21 << 32) + seed, TICKS);
        let mut solo = Solo::new(&case, OPTIMIZED);
        let mut tracer = Tracer::new(solo.agent.program()).unwrap();
        let (mut whole, mut late) = (History::default(), History::default());
        let mut frames = vec![tracer.look(0, solo.agent.as_ref(), None)];
        whole.add(&frames[0], tracer.tree().module(), &[]);

        for (tick, script) in (1..).zip(&case.frames) {
            solo.play_with(script, |agent, hosts, dt| {
                let (status, frame) = tracer.tick(tick, agent, hosts, dt, |_| {});
                frames.push(frame);
                status
            });
            let (tree, guests) = (tracer.tree(), tracer.guests());
            let [.., previous, frame] = &frames[..] else { unreachable!() };
            assert!(frame.fits(tree, guests));
            check_trace(tree, guests, previous, frame, &mut tally);

            whole.add(frame, tree.module(), guests);
            check_reasons(tree, guests, &whole, frame, &frames, &mut tally);
            if tick >= LATE {
                late.add(frame, tree.module(), guests);
                check_reasons(tree, guests, &late, frame, &frames, &mut tally);
                check_ignorance(tree, guests, &whole, &late, &mut tally);
            }
        }
    }
    let wanted = [
        "a halt by the host",
        "a halt in an earlier round",
        "a halt in a slot",
        "a change that is undone",
        "an end before the first tick seen",
    ];
    for situation in wanted {
        assert!(tally.get(situation) > Some(&5), "too few of {situation:?} in {tally:?}");
    }
}

fn count(tally: &mut Tally, situation: &'static str, has_come_up: bool) {
    *tally.entry(situation).or_default() += u32::from(has_come_up);
}

/// The events lead from the nodes that were running to those that are, and the writes do the same
/// for the variables.
fn check_trace(tree: &Tree, guests: &[Tree], previous: &Frame, frame: &Frame, tally: &mut Tally) {
    assert!(!frame.is_after_jump);
    let mut running = BTreeSet::from_iter(previous.stack.iter().copied());
    for event in &frame.events {
        match event.change {
            Change::Entered => assert!(running.insert(event.node), "{event:?}"),
            // A call that loses an argument is halted, and then fails.
            _ if event.is_lost_argument() => {}
            _ if end_of(&event.change).is_some() => {
                assert!(running.remove(&event.node), "{event:?} in {:?}", frame.events)
            }
            _ => {}
        }
        let is_hosts = matches!(event.change, Change::Halted { cause: Cause::Host, .. });
        count(tally, "a halt by the host", is_hosts && event.node == tree.root.0);
    }
    assert_eq!(Vec::from_iter(running), frame.stack);

    for ((_, variable, _), (old, new)) in
        tree.module().blackboard().zip(previous.variables.iter().zip(&frame.variables))
    {
        let last = frame.writes.iter().rfind(|write| write.variable == *variable.name);
        assert_eq!(last.map_or(old, |write| &write.value), new, "{}", variable.name);
        count(tally, "a change that is undone", last.is_some() && old == new);
    }

    for before in previous.guests.iter().filter(|it| !it.has_left && !it.frame.stack.is_empty()) {
        let after = frame.guests.iter().find(|after| after.slot == before.slot).unwrap();
        check_trace(&guests[before.tree], guests, &before.frame, &after.frame, tally);
    }
}

fn end_of(change: &Change) -> Option<State> {
    match change {
        Change::Succeeded => Some(State::Succeeded),
        Change::Failed => Some(State::Failed),
        Change::Halted { .. } => Some(State::Halted),
        _ => None,
    }
}

/// A cooldown that fails because it is cooling is shown as cooling.
fn shows(state: State, end: State) -> bool {
    state == end || (state, end) == (State::Cooling, State::Failed)
}

fn check_reasons(
    tree: &Tree,
    guests: &[Tree],
    history: &History,
    frame: &Frame,
    frames: &[Frame],
    tally: &mut Tally,
) {
    let (module, explainer) = (tree.module(), Explainer::new(tree, guests, history, &|_| true));
    let (marks, of_tick) = (explainer.marks(), explainer.node(tree.root));
    let has = |lines: &[Line], node: NodeId, guest: Option<usize>, state: State| {
        lines.iter().any(|line| (line.node, line.guest, line.state) == (node.0, guest, state))
    };
    for node in module.subtree(tree.root) {
        let lines = explainer.node(node);
        let (state, is_old) =
            marks.get(&node).map_or((State::Idle, false), |it| (it.state, it.is_old));
        let context =
            || format!("tick {}, {node:?} is {state:?}:\n{}", frame.tick, written(&lines));
        let events = |frame: &Frame| {
            let mut own = Vec::from_iter(frame.events.iter().filter(|event| event.node == node.0));
            // The failure that follows such a halt is shown as part of it.
            own.dedup_by(|next, halt| halt.is_lost_argument() && next.change == Change::Failed);
            Vec::from_iter(own.iter().map(|event| event.change.clone()))
        };
        let ends = Vec::from_iter(events(frame).iter().filter_map(end_of));

        // The graph agrees with the trace.
        let is_running = matches!(state, State::Running | State::Holding);
        match (frame.stack.contains(&node.0), ends.last()) {
            (true, _) => assert!(is_running || state == State::Cooling, "{}", context()),
            (false, Some(&end)) => assert!(shows(state, end) && !is_old, "{}", context()),
            (false, None) if matches!(state, State::Succeeded | State::Failed | State::Halted) => {
                let outcome =
                    |it: &Change| end_of(it).or((*it == Change::Closed).then_some(State::Failed));
                let past = frames.iter().flat_map(events).filter_map(|change| outcome(&change));
                assert!(past.into_iter().any(|end| end == state), "{}", context());
                assert!(is_old || !events(frame).is_empty(), "{}", context());
            }
            (false, None) => assert!(!is_running, "{}", context()),
        }

        // Why agrees with the graph. It need say nothing of a node that only lets the way through.
        assert!(state == State::Idle || has(&lines, node, None, state), "{}", context());
        if !ends.is_empty() || frame.stack.contains(&node.0) {
            assert!(!lines.iter().any(|it| it.text.contains("was not reached")), "{}", context());
        }

        // No halt goes unshown.
        if ends.contains(&State::Halted) {
            let badge = marks[&node].badge.as_deref();
            assert!(state == State::Halted || badge == Some("was halted"), "{}", context());
            assert!(has(&lines, node, None, State::Halted), "{}", context());
            if module.children(node).next().is_none() {
                assert!(has(&of_tick, node, None, State::Halted), "{}", context());
                let is_above_again =
                    frame.events.iter().skip_while(|it| it.node != node.0).any(|it| {
                        it.change == Change::Entered
                            && module.subtree(NodeId(it.node)).any(|below| below == node)
                    });
                count(tally, "a halt in an earlier round", is_above_again);
            }
        }
    }

    for guest in &frame.guests {
        let module = guests[guest.tree].module();
        for event in
            guest.frame.events.iter().filter(|it| end_of(&it.change) == Some(State::Halted))
        {
            let node = NodeId(event.node);
            if module.children(node).next().is_none() {
                assert!(
                    has(&of_tick, node, Some(guest.tree), State::Halted),
                    "tick {}",
                    frame.tick
                );
                count(tally, "a halt in a slot", true);
            }
        }
    }
}

/// A viewer that came late says the same as one that saw everything, or else that it does not know.
fn check_ignorance(
    tree: &Tree,
    guests: &[Tree],
    whole: &History,
    late: &History,
    tally: &mut Tally,
) {
    let [whole, late] = [whole, late].map(|it| Explainer::new(tree, guests, it, &|_| true));
    let marks = [whole, late].map(|explainer| explainer.marks());
    for node in tree.module().subtree(tree.root) {
        let [truth, seen] =
            marks.each_ref().map(|it| it.get(&node).map_or(State::Idle, |it| it.state));
        let is_passed_over = |it: Explainer| {
            it.node(node).first().is_some_and(|it| it.text.contains("was not reached"))
        };
        let tick = whole.frame().tick;
        assert_ne!(truth, State::Unknown, "tick {tick}, {node:?}");
        assert!(
            seen == truth
                || seen == State::Unknown
                || is_passed_over(late) && is_passed_over(whole),
            "tick {tick}, {node:?} is {truth:?}, and not {seen:?}:\n{}\n{}",
            written(&whole.node(node)),
            written(&late.node(node)),
        );
        count(
            tally,
            "an end before the first tick seen",
            seen == State::Unknown && truth != State::Idle,
        );
    }
}

fn written(lines: &[Line]) -> String {
    let line = |it: &Line| format!("{}{:?} {}\n", "  ".repeat(it.depth), it.state, it.text);
    lines.iter().map(line).collect()
}
