//! Looking at an agent changes nothing, and what a probe says of its costs is true.

use std::collections::BTreeSet;

use bt_vm::internal::{ExprOp, Interest, Module, NodeId, NodeOp, Probe, Sign};
use bt_vm::{Duration, Status};

use crate::cases;
use crate::machine::{OPTIMIZED, Solo};

#[test]
fn ticking_through_a_probe_now_and_then_changes_nothing() {
    for case in cases(8, 400) {
        let [mut plain, mut probed] = [OPTIMIZED; 2].map(|options| Solo::new(&case, options));
        let mut probes = [Interest::Reasons, Interest::Costs].map(Probe::new);
        for (index, frame) in case.frames.iter().enumerate() {
            let seen =
                probed.play_with(frame, |agent, hosts, dt| match probes.get_mut(index % 3) {
                    Some(probe) => probe.tick(agent, hosts, dt, |_| {}),
                    None => agent.tick(hosts, dt),
                });
            assert_eq!((seen, probed.checksums()), (plain.play(frame), plain.checksums()));
        }
    }
}

#[test]
fn an_agent_sleeps_as_well_under_a_probe_which_knows_what_keeps_it_awake() {
    let (mut asleep, mut awake, mut calls_in_slots) = (0, 0, 0);
    for case in cases(12, 400) {
        let [mut plain, mut probed] = [OPTIMIZED; 2].map(|options| Solo::new(&case, options));
        let mut probe = Probe::new(Interest::Costs);
        for (index, frame) in case.frames.iter().enumerate() {
            let mut stirrers = BTreeSet::new();
            let seen = probed.play_with(frame, |agent, hosts, dt| {
                if agent.sleeps_for() > dt {
                    return agent.tick(hosts, dt);
                }
                let mut has_raises = has_raises(agent);
                let status = probe.tick(agent, hosts, dt, |glimpse| match glimpse.sign {
                    Sign::Stirs(node) if glimpse.path == 0 => _ = stirrers.insert(node),
                    Sign::Calls(node) => {
                        assert!(calls_host(glimpse.state.module(), node), "{node:?}");
                        calls_in_slots += u32::from(glimpse.path != 0);
                    }
                    _ => {}
                });
                has_raises |= self::has_raises(agent);
                let is_asleep = agent.sleeps_for() > Duration::ZERO;
                let has_cause = !stirrers.is_empty() || status != Status::Running || has_raises;
                assert_ne!(is_asleep, has_cause, "frame {index}");
                *if is_asleep { &mut asleep } else { &mut awake } += 1;
                status
            });
            assert_eq!(seen, plain.play(frame));
            assert_eq!(probed.agent.sleeps_for(), plain.agent.sleeps_for(), "frame {index}");
        }
    }
    assert!(asleep > 100 && awake > 100 && calls_in_slots > 100, "{asleep} {calls_in_slots}");
}

fn has_raises<B>(agent: &bt_vm::Agent<B>) -> bool {
    let state = bt_vm::internal::State::of(agent);
    (0..state.module().events.len()).any(|at| state.is_raised(bt_vm::internal::EventId::new(at)))
}

/// Whether a call is written in the node itself.
fn calls_host(module: &Module, node: NodeId) -> bool {
    let (op, mut operands) = (module[node].op, module.operands_of(node).to_vec());
    while let Some(expr) = operands.pop() {
        if matches!(module[expr].op, ExprOp::Ask(_)) {
            return true;
        }
        operands.extend(&module[module[expr].operands]);
    }
    matches!(op, NodeOp::Call(_) | NodeOp::Log) || op.step().is_some()
}
