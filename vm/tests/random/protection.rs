//! What `uninterruptible` promises, judged by the machine's own reports and not by the walker.

use std::collections::BTreeSet;

use bt_vm::internal::{Interest, NodeId, NodeOp, Probe, Sign};
use bt_vm::{Cause, Change, Node, Observation, Restore};

use crate::cases;
use crate::machine::{OBSERVED, OPTIMIZED, Solo};
use crate::sightings::{FORCING, Sightings};

/// If the observation is the halt of a protected body, says what overrode the protection, and
/// panics if that had no right to. The host calls this for every observed agent in every test.
pub fn check(observation: &Observation<'_>) -> Option<String> {
    let (body, Change::Halted { cause, by, .. }) = (observation.node, observation.change) else {
        return None;
    };
    body.parent().filter(|parent| parent.name() == "uninterruptible")?;
    let is_attached = observation.call.run().to_bits() >> 32 != 0;
    let by = match (cause, by) {
        (Cause::Host | Cause::Reloaded, None) => return Some(format!("{cause:?} halts")),
        (_, None) if is_attached => return Some("owner halts".into()),
        // The body is an action, and is failing of its own accord.
        (Cause::MissingArgument, Some(by)) if by.index() == body.index() => return None,
        (_, by) => by.expect("a node halted it"),
    };

    let (module, id) = (body.module(), |node: Node<'_>| NodeId(node.index() as u32));
    let is_above_body = |node: &Node<'_>| module.subtree(id(*node)).any(|each| each == id(body));
    let upwards = || std::iter::successors(Some(by), |node| node.parent());
    let mut below_halter = upwards().take_while(|node| !is_above_body(node));
    let is_forced = match cause {
        Cause::GuardFailed | Cause::RaisedAgain => module.is_forced(id(by)),
        // `by` is the last `when` or `on` of the trigger, or the `score` that holds the trigger.
        Cause::TakenOver => below_halter.any(|gate| module.is_forced(id(gate))),
        Cause::Outscored => {
            !is_above_body(&by) && module.subtree(id(by)).any(|gate| module.is_forced(gate))
        }
        _ => false,
    };
    assert!(is_forced, "a protected body was halted without force: {observation:?}");
    Some(format!("{} forces", upwards().find(is_above_body).unwrap().name()))
}

/// The hosts check each start, end and halt as it happens. One agent is watched by a probe, and the
/// other goes through a save before every tick.
#[test]
fn protected_bodies_are_halted_only_by_right_and_come_through_saves() {
    let mut sightings = Sightings::default();
    for case in cases(11, 1000) {
        let nodes = &case.bytecode[0].module().nodes;
        let protects = nodes.iter().any(|node| node.op == NodeOp::Uninterruptible);
        let [mut watched, mut restored] = [OBSERVED, OPTIMIZED].map(|each| Solo::new(&case, each));
        let (mut probe, mut seen_holding) = (Probe::new(Interest::Reasons), BTreeSet::new());
        for (index, frame) in case.frames.iter().enumerate() {
            // Saving is slow, and other tests see to the programs that protect nothing.
            if protects {
                let restore = Restore::new(restored.agent.program())
                    .attached(|_, _| Some(restored.guest.clone()));
                let (agent, report) =
                    restore.agent(&restored.agent.save(), &mut restored.hosts).unwrap();
                restored.hosts.take_in(&report);
                restored.agent = agent;
            }
            let seen = watched.play_with(frame, |agent, hosts, dt| {
                probe.tick(agent, hosts, dt, |glimpse| {
                    if let Sign::HeldBack(node, ..) = glimpse.sign {
                        let name = glimpse.state.module().node_name(node);
                        seen_holding.insert(format!("{name} holds back"));
                    }
                })
            });
            assert_eq!(restored.play(frame), seen, "frame {index}");
        }
        seen_holding.append(&mut watched.hosts.agents[0].overrides);
        sightings.add(seen_holding);
        [watched, restored].into_iter().for_each(Solo::finish);
    }
    // To the machine, a `parallel selector` is a `parallel`.
    let holders = [
        "when",
        "timeout",
        "match",
        "on",
        "selector",
        "utility selector",
        "parallel",
        "race",
        "reactive parallel",
    ];
    sightings.expect(&holders.map(|name| format!("{name} holds back")), 3);
    sightings.expect(FORCING, 2);
    sightings.expect(&["Host halts", "owner halts"], 2);
}
