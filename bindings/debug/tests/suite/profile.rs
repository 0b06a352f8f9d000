//! Profiling a game.

use bt_debug::internal::{Order, Profile, ProfileOrder, Tidings, Tree};
use bt_vm::internal::NodeId;
use bt_vm::{Bindings, Call, Crowd, Duration, Program};

use crate::viewer::Viewer;

const DT: Duration = Duration::from_millis(16);
const SENTRY: &str = include_str!("../fixtures/sentry.bt");

/// The host counts the queries.
fn sentries(on_watch: u64, at_ease: u64) -> Crowd<Bindings<u64>> {
    let leaves = Bindings::new().query("nearest_threat", |queries: &mut u64, _: Call| {
        *queries += 1;
        1.0_f32
    });
    let program = Program::new(&bt_compiler::compile_source(SENTRY).unwrap(), leaves).unwrap();
    let mut crowd = Crowd::new(&program);
    for seed in 0..on_watch + at_ease {
        let id = crowd.spawn(seed);
        crowd.get_mut(id).unwrap().set(program.var("on_watch").unwrap(), seed < on_watch).unwrap();
    }
    crowd.tick(&mut 0, DT);
    crowd
}

/// Runs the game's frames until it has answered an order.
fn ask(viewer: &mut Viewer, order: ProfileOrder, frame: impl FnMut()) -> Option<Profile> {
    let mut answer = None;
    viewer.send(Order::Profile(order));
    viewer.until(frame, |_, tidings| {
        let Tidings::Profile { profiles, .. } = tidings else { return false };
        answer = profiles.first().cloned();
        true
    });
    answer
}

#[test]
fn it_finds_the_guard_that_keeps_a_crowd_awake_and_changes_nothing() {
    for is_one_followed in [false, true] {
        let (mut debugger, mut viewer) = Viewer::attach();
        let (mut crowd, mut twin) = (sentries(500, 1500), sentries(500, 1500));
        let tree = Tree::of(crowd.program());
        let (mut queries, mut unwatched_queries) = (0, 0);
        let mut frame = || {
            debugger.tick_crowd("guard", &mut crowd, &mut queries, DT);
            twin.tick(&mut unwatched_queries, DT);
        };
        if is_one_followed {
            viewer.follow(1999, &mut frame);
        }
        assert_eq!(ask(&mut viewer, ProfileOrder::Start, &mut frame), None);
        (0..200).for_each(|_| frame());
        let profile = ask(&mut viewer, ProfileOrder::Stop, &mut frame).unwrap();

        let awake = 500 * profile.frames;
        assert!(profile.frames > 200);
        assert_eq!(
            (profile.turns, profile.runs, profile.restless_runs),
            (2000 * profile.frames, awake, awake)
        );
        let [(guard, cost)] = profile.nodes[..] else { panic!("{:?}", profile.nodes) };
        assert_eq!(guard, tree.root.0 + 3, "{}", tree.module().node_name(NodeId(guard)));
        assert_eq!((cost.entries, cost.calls, cost.restless_runs), (0, awake, awake));
        assert_eq!((queries, crowd.checksum()), (unwatched_queries, twin.checksum()));
    }
}
