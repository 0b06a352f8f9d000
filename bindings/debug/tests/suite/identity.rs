//! A game uses names and keys again, and a debugger must never take one agent for another.

use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bt_debug::Debugger;
use bt_debug::internal::{AgentName, Ending, Order, Recording, Setting, Tidings, tick_member};
use bt_vm::internal::native::Native;
use bt_vm::{
    Agent, Answer, Binding, Bindings, Crowd, Dispatch, Duration, Leaf, Program, Reload, Request,
    Restore, Status, Storage, Unbound,
};

use crate::viewer::Viewer;

type Leaves = Bindings<()>;

/// No time passes, so no clock can tell two agents apart.
const ZERO: Duration = Duration::ZERO;
const DT: Duration = Duration::from_millis(100);
const SOURCE: &str = "var hp: int = 9 tree main { wait(1min) }";

fn link(source: &str) -> Program<Leaves> {
    Program::new(&bt_compiler::compile_source(source).unwrap(), Bindings::new()).unwrap()
}

fn hp(agent: &Agent<Leaves, impl Storage<Leaves>>) -> i32 {
    agent.get(agent.program().var::<i32>("hp").unwrap()).unwrap()
}

/// The numbers of the recorded ticks of `guard 0`.
fn recorded(debugger: &Debugger) -> Vec<u64> {
    let recording = Recording::read(&debugger.recording("guard", 0).unwrap()).unwrap();
    recording.frames.iter().map(|frame| frame.tick).collect()
}

#[test]
fn the_next_agent_in_a_place_of_a_crowd_gets_nothing_of_the_last() {
    let program = link(SOURCE);
    type Way = fn(&mut Crowd<Leaves>, &Crowd<Leaves>);
    let ways: [Way; 3] = [
        |crowd, _| {
            crowd.despawn(crowd.id_at(0).unwrap(), &mut ()).unwrap();
            crowd.spawn(0);
        },
        // After a rollback, the next agent has the very same id.
        |crowd, empty| {
            let id = crowd.id_at(0).unwrap();
            crowd.copy_from(empty).unwrap();
            assert_eq!(crowd.spawn(0), id);
        },
        |crowd, empty| {
            *crowd = Restore::new(empty.program()).crowd(&crowd.save(), &mut ()).unwrap().0;
        },
    ];
    for (replace, is_one_by_one) in ways.iter().flat_map(|way| [(way, false), (way, true)]) {
        let tick = |debugger: &mut Debugger, crowd: &mut Crowd<Leaves>| match crowd.id_at(0) {
            Some(id) if is_one_by_one => {
                tick_member(debugger, "guard", (crowd, id), &mut (), ZERO).unwrap();
            }
            _ => debugger.tick_crowd("guard", crowd, &mut (), ZERO),
        };
        let ((mut debugger, mut viewer), mut crowd) = (Viewer::attach(), Crowd::new(&program));
        let empty = crowd.snapshot();
        crowd.spawn(0);
        debugger.record("guard", 0, 100);
        viewer.follow(0, || tick(&mut debugger, &mut crowd));

        replace(&mut crowd, &empty);
        tick(&mut debugger, &mut crowd);
        assert_eq!(recorded(&debugger), [1]);
        viewer.set_in_vain(Ending::Despawned, || tick(&mut debugger, &mut crowd));
        assert_eq!(hp(&crowd.get(crowd.id_at(0).unwrap()).unwrap()), 9);
    }
}

#[test]
fn the_next_agent_with_a_key_gets_nothing_of_the_last() {
    /// It may give back the former agent, which then stays alive.
    type Way = fn(&mut Agent<Leaves>) -> Option<Agent<Leaves>>;
    let keep: Way = |agent| Some(mem::replace(agent, agent.snapshot()));
    let drop: Way = |agent| {
        *agent = Agent::new(agent.program(), 0);
        None
    };
    let reset: Way = |agent| {
        agent.reset(&mut (), 0);
        None
    };
    let ways = [(keep, Ending::Replaced), (drop, Ending::Despawned), (reset, Ending::Despawned)];
    for (replace, ending) in ways {
        let ((mut debugger, mut viewer), mut agent) =
            (Viewer::attach(), Agent::new(&link(SOURCE), 0));
        debugger.record("guard", 0, 100);
        viewer.follow(0, || _ = debugger.tick("guard", &mut agent, &mut (), ZERO));

        let _former = replace(&mut agent);
        debugger.tick("guard", &mut agent, &mut (), ZERO);
        assert_eq!(recorded(&debugger), [1]);
        viewer.set_in_vain(ending, || _ = debugger.tick("guard", &mut agent, &mut (), ZERO));
        assert_eq!(hp(&agent), 9);

        // Choosing the name again follows the agent that has it now.
        viewer.follow(0, || _ = debugger.tick("guard", &mut agent, &mut (), ZERO));
        viewer.send(Order::Set("hp".into(), Setting::Int(2)));
        viewer.until(
            || _ = debugger.tick("guard", &mut agent, &mut (), ZERO),
            |_, tidings| matches!(tidings, Tidings::Frame(frame) if frame.variables == ["2"]),
        );
    }
}

#[test]
fn an_order_that_waits_for_a_paused_agent_ends_with_it() {
    let ((mut debugger, mut viewer), mut crowd) = (Viewer::attach(), Crowd::new(&link(SOURCE)));
    let id = crowd.spawn_with_key(0, 77);
    viewer.follow(77, || debugger.tick_crowd("guard", &mut crowd, &mut (), ZERO));
    crowd.pause(id).unwrap();
    viewer.send(Order::Set("hp".into(), Setting::Int(1)));
    // A round of the list gives the game the time to hear the order.
    crowd.spawn_with_key(0, 78);
    viewer.until(
        || debugger.tick_crowd("guard", &mut crowd, &mut (), ZERO),
        |viewer, _| viewer.keys.contains(&78),
    );

    crowd.despawn(id, &mut ()).unwrap();
    let next = crowd.spawn_with_key(0, 77);
    viewer.until(
        || debugger.tick_crowd("guard", &mut crowd, &mut (), ZERO),
        |_, tidings| matches!(tidings, Tidings::Refusal(_)),
    );
    assert_eq!(hp(&crowd.get(next).unwrap()), 9);
}

#[test]
fn a_borrowed_agent_is_told_from_the_last_by_its_clock() {
    let ((mut debugger, mut viewer), mut crowd) = (Viewer::attach(), Crowd::new(&link(SOURCE)));
    let mut tick = |crowd: &mut Crowd<Leaves>| {
        crowd.advance(DT).for_each_including_sleepers(|mut agent, dt| {
            debugger.tick("guard", &mut agent, &mut (), dt);
        });
    };
    let id = crowd.spawn(0);
    viewer.until(|| tick(&mut crowd), |viewer, _| viewer.keys.contains(&0));
    viewer.follow(0, || tick(&mut crowd));
    crowd.despawn(id, &mut ()).unwrap();
    let next = crowd.spawn(0);
    viewer.set_in_vain(Ending::Replaced, || tick(&mut crowd));
    assert_eq!(hp(&crowd.get(next).unwrap()), 9);
}

#[test]
fn a_dropped_agent_is_reported_though_the_game_ticks_no_more_and_its_recording_stays() {
    let ((mut debugger, mut viewer), mut agent) = (Viewer::attach(), Agent::new(&link(SOURCE), 0));
    debugger.record("guard", 0, 1);
    viewer
        .until(|| _ = debugger.tick("guard", &mut agent, &mut (), DT), |it, _| it.keys.len() == 1);
    viewer.follow(0, || _ = debugger.tick("guard", &mut agent, &mut (), DT));
    drop(agent);
    viewer.until(|| {}, |_, tidings| matches!(tidings, Tidings::Ended(1, Ending::Despawned)));
    viewer.until(|| {}, |viewer, _| viewer.keys.is_empty());
    assert_eq!(recorded(&debugger).len(), 1);
}

#[test]
fn an_agent_is_still_followed_after_a_rollback_or_a_reload_but_its_ticks_begin_anew() {
    let ((mut debugger, mut viewer), mut crowd) = (Viewer::attach(), Crowd::new(&link(SOURCE)));
    let id = crowd.spawn(0);
    debugger.record("guard", 0, 100);
    debugger.tick_crowd("guard", &mut crowd, &mut (), DT);
    let earlier = crowd.snapshot();
    viewer.follow(0, || debugger.tick_crowd("guard", &mut crowd, &mut (), DT));

    let reload = Reload::new(crowd.program(), &link(&SOURCE.replace("1min", "2min")));
    for value in [1, 2] {
        match value {
            1 => crowd.copy_from(&earlier).unwrap(),
            _ => _ = crowd.reload(&reload, &mut ()),
        }
        debugger.tick_crowd("guard", &mut crowd, &mut (), DT);
        assert!(matches!(recorded(&debugger)[..], [tick] if tick > 1));
        viewer.until(|| {}, |_, tidings| matches!(tidings, Tidings::Following(..)));
        viewer.send(Order::Set("hp".into(), Setting::Int(value)));
        viewer.until(
            || debugger.tick_crowd("guard", &mut crowd, &mut (), DT),
            |_, it| matches!(it, Tidings::Frame(frame) if frame.variables == [value.to_string()]),
        );
        assert_eq!(hp(&crowd.get(id).unwrap()), value);
    }
}

#[test]
fn a_large_crowd_is_listed_once_and_then_only_its_changes() {
    let ((mut debugger, mut viewer), mut crowd) = (Viewer::attach(), Crowd::new(&link(SOURCE)));
    let ids = Vec::from_iter((0..100_000).map(|seed| crowd.spawn(seed)));
    let mut tick = |crowd: &mut Crowd<Leaves>| debugger.tick_crowd("guard", crowd, &mut (), ZERO);
    viewer.until(|| tick(&mut crowd), |viewer, _| viewer.keys.len() == 100_000);
    crowd.despawn(ids[5], &mut ()).unwrap();
    crowd.spawn_with_key(0, u64::MAX);
    viewer.until(|| tick(&mut crowd), |viewer, _| viewer.keys.contains(&u64::MAX));
    assert_eq!((viewer.keys.contains(&5), viewer.keys_sent), (false, 100_002));
    drop(crowd);
    viewer.until(|| {}, |viewer, _| viewer.keys.is_empty());
}

#[test]
fn a_viewer_of_the_first_release_hears_only_what_it_knows() {
    let (mut debugger, mut viewer) = Viewer::greet([Order::Hello(1)]);
    let mut crowd = Crowd::new(&link(SOURCE));
    let id = crowd.spawn(0);
    let mut hear = |viewer: &mut Viewer, crowd: &mut Crowd<Leaves>, awaited: &str| {
        let is_awaited = |_: &Viewer, tidings: &Tidings| {
            let line = serde_json::to_string(tidings).unwrap();
            let kind = line.split('"').nth(1).unwrap();
            assert!(["agent", "following", "frame", "refusal"].contains(&kind), "{line}");
            line.contains(awaited)
        };
        viewer.until(|| debugger.tick_crowd("guard", crowd, &mut (), DT), is_awaited);
    };
    hear(&mut viewer, &mut crowd, r#"{"agent":["guard",0]}"#);
    viewer.send(Order::Follow(AgentName("guard".into(), 0)));
    viewer.send(Order::Set("hp".into(), Setting::Int(2)));
    hear(&mut viewer, &mut crowd, r#""variables":["2"]"#);
    crowd.despawn(id, &mut ()).unwrap();
    hear(&mut viewer, &mut crowd, "the agent is gone");
}

/// Counts the ticks of its agents, asleep or not: each asks its binding for generated code.
struct TickCounter(Arc<AtomicUsize>);

impl Binding for TickCounter {
    fn bind(&self, _: Leaf<'_>) -> Result<u32, Unbound> {
        Err(Unbound::Missing)
    }

    fn native(&self) -> Option<Native> {
        self.0.fetch_add(1, Ordering::Relaxed);
        None
    }
}

impl Dispatch<()> for TickCounter {
    fn act(&self, _: &mut (), _: &mut Request<'_>) -> Status {
        unreachable!("the program has no leaves")
    }

    fn halt(&self, _: &mut (), _: &mut Request<'_>) {}

    fn query(&self, _: &mut (), _: &mut Request<'_>) -> Answer {
        unreachable!("the program has no leaves")
    }

    fn ask(&self, _: &mut (), _: &mut Request<'_>) -> bool {
        unreachable!("the program has no leaves")
    }
}

#[test]
fn only_the_watched_sleepers_of_a_crowd_are_woken() {
    let (ticks, bytecode) = (Arc::<AtomicUsize>::default(), bt_compiler::compile_source(SOURCE));
    let program = Program::new(&bytecode.unwrap(), TickCounter(ticks.clone())).unwrap();
    let ((mut debugger, mut viewer), mut crowd) = (Viewer::attach(), Crowd::new(&program));
    (0..1000).for_each(|seed| _ = crowd.spawn(seed));
    debugger.record("guard", 0, 1);
    viewer.follow(500, || debugger.tick_crowd("guard", &mut crowd, &mut (), ZERO));
    assert!(ticks.swap(0, Ordering::Relaxed) >= 1000);

    let last = recorded(&debugger)[0];
    debugger.tick_crowd("guard", &mut crowd, &mut (), DT);
    assert!(ticks.load(Ordering::Relaxed) < 20, "{ticks:?}");
    assert_eq!(recorded(&debugger), [last + 1]);
    viewer.until(|| {}, |_, tidings| matches!(tidings, Tidings::Frame(frame) if frame.clock > 0));
}
