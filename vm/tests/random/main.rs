//! Properties that hold for every program, tried on seeded random programs and host scripts.
//!
//! `BT_CASES=20` tries twenty times as many.

mod census;
mod convert;
mod crowds;
mod declarations;
mod expressions;
mod format;
mod generate;
mod groups;
mod leaves;
mod machine;
mod managed;
mod model;
mod native;
mod pairs;
mod probes;
mod protection;
mod reasons;
mod shared_census;
mod sharing;
mod sightings;
mod source;
mod state;
mod values;
mod walker;
mod world;

// The `bt` command has no library, so `reasons` compiles its explanations here.
#[allow(dead_code)]
#[path = "../../../tools/cli/src/source_map.rs"]
mod source_map;
#[allow(dead_code)]
#[path = "../../../tools/cli/src/terminal.rs"]
mod terminal;
#[allow(dead_code, unused_imports)]
#[path = "../../../tools/cli/src/why/mod.rs"]
mod why;

use std::collections::BTreeSet;

use bt_vm::{Duration, Status};
use machine::{Case, OBSERVED, OPTIMIZED, PLAIN, Solo};
use sightings::Sightings;
use walker::Walker;
use world::World;

const FRAMES: usize = 40;

/// How many cases to try, where `count` is the default.
fn scaled(count: u64) -> u64 {
    let factor = std::env::var("BT_CASES")
        .map_or(1.0, |factor| factor.parse::<f64>().expect("BT_CASES is a number"));
    (count as f64 * factor) as u64
}

/// Each test starts from its own seed, so together they see more programs.
fn cases(first: u64, count: u64) -> impl Iterator<Item = Case> {
    (0..scaled(count)).map(move |index| Case::new((first << 32) + index, FRAMES))
}

#[test]
fn the_machine_agrees_with_the_walker_however_it_is_linked() {
    let (mut entered, mut ticks, mut asleep) = (BTreeSet::new(), 0, 0);
    let mut sightings = Sightings::default();
    for case in cases(0, 2500) {
        let (mut walker, mut world) = (Walker::new(&case.models, case.seed), World::new(case.seed));
        let mut solos = [PLAIN, OPTIMIZED, OBSERVED].map(|options| Solo::new(&case, options));
        let most_steps = solos[2].agent.program().stats().tick_steps;
        for (index, frame) in case.frames.iter().enumerate() {
            let expected = walker.play(frame, &case.models[1], &mut world);
            ticks += 1;
            asleep += u32::from(
                frame.deeds.is_empty()
                    && solos[1].agent.sleeps_for() > Duration::from_nanos(frame.dt),
            );
            for (solo, name) in solos.iter_mut().zip(["plain", "optimized", "observed"]) {
                assert_eq!(
                    solo.play(frame),
                    expected,
                    "{name}, frame {index} of {:?}",
                    &case.frames[..=index]
                );
            }

            let [plain, optimized, observed] = &mut solos;
            assert_eq!(
                [optimized.checksums(), observed.checksums()],
                [plain.checksums(); 2],
                "frame {index}"
            );
            assert_eq!(optimized.agent.is_running(), expected.status == Status::Running);
            assert!(std::mem::take(&mut observed.hosts.agents[0].entered) <= most_steps);
            let open = observed.hosts.agents[0]
                .open
                .iter()
                .map(|node| node.to_bits())
                .filter(|node| node >> 32 == 0);
            let stack = optimized.agent.stack();
            assert_eq!(
                stack.iter().map(|node| node.index() as u64).collect::<BTreeSet<_>>(),
                open.collect(),
                "frame {index}"
            );
            entered.extend(stack.iter().map(|node| node.name().to_owned()));
        }
        solos.into_iter().for_each(Solo::finish);
        sightings.add(walker.sightings());
    }
    sightings.expect(sightings::HOLDING_BACK, 10);
    sightings.expect(sightings::FORCING, 5);
    sightings.expect(sightings::OTHERS, 3);
    sightings.expect(sightings::SHARED_TIMERS, 20);
    sightings.expect(sightings::PASSING_VALUES, 3);

    let can_run = "act job wait wait_until wait_for running sequence selector reactive_sequence reactive_selector \
        random_sequence random_selector priority_selector utility_selector parallel race reactive_parallel if tree_1 var \
        lasting_var tree_1.work tree_1.after weight score when on invert force_success force_failure repeat retry \
        timeout cooldown limit service finally match case resuming_sequence rotating_selector uninterruptible \
        wait_for_interrupt";
    let entered: BTreeSet<String> = entered.iter().map(|name| name.replace(' ', "_")).collect();
    assert_eq!(
        can_run.split_whitespace().filter(|name| !entered.contains(*name)).collect::<Vec<_>>(),
        [""; 0],
        "never seen running"
    );
    assert!(asleep * 20 > ticks, "only {asleep} of {ticks} ticks were slept through");
}
