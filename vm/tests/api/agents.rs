//! One agent: its blackboard, its stack, sleep, observation, and a host that panics.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use bt_vm::{
    Agent, Bindings, Call, Duration, ErrorKind, Handle, LinkOptions, Program, Status, Value, Var,
    Vec3,
};

use crate::{DT, Host, agent, link, link_with, set};

#[test]
fn variables_are_typed() {
    let program = link(
        r#"enum Mood { calm, angry } var hp = 5 var at: vec3? var who: handle? var word = "a" var mood: Mood tree main { log("b") }"#,
    );
    let mut agent = Agent::new(&program, 0);
    agent.set(program.var("at").unwrap(), Some(Vec3::new(1.0, 2.0, 3.0))).unwrap();
    agent.set(program.var("who").unwrap(), Some(Handle(u64::MAX))).unwrap();
    agent.set(program.var("word").unwrap(), program.literal("b").unwrap()).unwrap();
    agent.set(program.var("mood").unwrap(), Value::Enum("angry".into())).unwrap();
    let shown: Vec<String> =
        agent.variables().map(|(name, value)| format!("{name} = {value}")).collect();
    assert_eq!(
        shown,
        ["hp = 5", "at = vec3(1, 2, 3)", "who = #18446744073709551615", "word = b", "mood = angry"]
    );

    assert_eq!(program.var::<f32>("hp").unwrap_err().to_string(), "`hp` is `int`, not `float`");
    assert_eq!(program.var::<Handle>("who").unwrap_err().kind(), ErrorKind::WrongType);
    assert_eq!(
        program.var::<i32>("mp").unwrap_err().to_string(),
        "the program has no variable named `mp`"
    );
    for (name, value) in [
        ("hp", Value::None),
        ("hp", Value::Float(1.0)),
        ("word", Value::String(Arc::from("c"))),
        ("mood", Value::Enum("sad".into())),
    ] {
        assert_eq!(
            agent.set(program.var(name).unwrap(), value).unwrap_err().kind(),
            ErrorKind::WrongType
        );
    }
    assert_eq!(agent.get(program.var::<i32>("hp").unwrap()), Ok(5));
}

#[test]
fn a_var_or_event_serves_any_program_that_has_it_and_no_other() {
    let first = link("var a = 1 var b = 2 event e tree main { success() }");
    let (a, b, e) =
        (first.var::<i32>("a").unwrap(), first.var::<i32>("b").unwrap(), first.event("e").unwrap());
    let mut second =
        agent(r#"var b = 7 var a = 0.5 event d event e tree main { on(e) { log("e") } }"#);
    assert_eq!((second.get(b), second.get(a).unwrap_err().kind()), (Ok(7), ErrorKind::UnknownName));
    second.raise(e).unwrap();
    assert_eq!(Host::default().tick(&mut second), "e");
    assert_eq!(
        agent("tree main { success() }").raise(e).unwrap_err().kind(),
        ErrorKind::UnknownName
    );
}

#[test]
fn the_stack_runs_from_the_root_to_each_leaf() {
    let mut agent = agent(
        "action a() action b()\ntree main { when(true) { both() } }\ntree both { parallel {\n a()\n timeout(1s) { b() } } }",
    );
    assert!(agent.stack().is_empty() && !agent.is_running());
    agent.tick(&mut Host::default(), DT);
    let stack = agent.stack();
    let stack: Vec<_> = stack
        .iter()
        .map(|node| (node.depth(), node.source().unwrap().text(), node.source().unwrap().line()))
        .collect();
    assert_eq!(
        stack,
        [
            (0, "main", 2),
            (1, "when(true)", 2),
            (2, "both()", 2),
            (3, "parallel", 3),
            (4, "a()", 4),
            (4, "timeout(1s)", 5),
            (5, "b()", 5)
        ]
    );
}

#[test]
fn an_agent_says_how_long_it_sleeps() {
    let mut agent = agent(
        "var alert: bool var unwatched: int event ping tree main { selector { when(alert) { running() } wait(5s) } }",
    );
    let host = &mut Host::default();
    assert_eq!(agent.sleeps_for(), Duration::ZERO);
    agent.tick(host, DT);
    agent.tick(host, Duration::from_secs(1));
    assert_eq!(agent.sleeps_for(), Duration::from_secs(4));

    set(&mut agent, "unwatched", Value::Int(1));
    set(&mut agent, "alert", Value::Bool(false));
    assert_eq!(agent.sleeps_for(), Duration::from_secs(4));
    agent.raise(agent.program().event("ping").unwrap()).unwrap();
    assert_eq!(agent.sleeps_for(), Duration::ZERO);

    set(&mut agent, "alert", Value::Bool(true));
    (0..2).for_each(|_| _ = agent.tick(host, DT));
    assert_eq!(agent.sleeps_for(), Duration::MAX);
}

#[test]
fn a_cooldown_that_gates_an_earlier_branch_ends_a_sleep() {
    let mut agent = agent(
        r#"tree main { repeat { selector { when(true) { cooldown(2s) { log("now") } } running() } } }"#,
    );
    (0..3).for_each(|_| _ = agent.tick(&mut Host::default(), DT));
    assert_eq!(agent.sleeps_for(), Duration::from_millis(1800));
}

#[test]
fn time_never_runs_backwards_or_overflows() {
    let (mut agent, host) = (agent("tree main { wait(1s) }"), &mut Host::default());
    assert_eq!(
        (agent.tick(host, Duration::from_secs(-5)), agent.clock()),
        (Status::Running, Duration::ZERO)
    );
    assert_eq!(
        [agent.tick(host, std::time::Duration::MAX), agent.tick(host, Duration::MAX)],
        [Status::Success; 2]
    );
    assert_eq!(agent.clock(), Duration::MAX);
}

#[test]
fn the_observer_hears_of_entries_ends_and_halts_with_their_causes() {
    let source = "var alert: bool action a() tree main { selector { when(alert) { success() } timeout(1s) { a() } } }";
    let (mut agent, mut host) =
        (Agent::new(&link_with(source, LinkOptions::new().observe(true)), 0), Host::default());
    assert_eq!(
        host.tick(&mut agent),
        "main: Entered, selector: Entered, when: Entered, when: Ended(Failure), timeout: Entered, a: Entered, start a"
    );
    set(&mut agent, "alert", Value::Bool(true));
    assert!(
        host.tick(&mut agent)
            .starts_with("halt a, a: TakenOver by when, timeout: TakenOver by when, when: Entered")
    );
    set(&mut agent, "alert", Value::Bool(false));
    host.tick(&mut agent);
    agent.tick(&mut host, Duration::from_secs(1));
    assert!(host.take().starts_with("halt a, a: TimedOut by timeout, timeout: Ended(Failure)"));
    host.tick(&mut agent);
    agent.halt(&mut host);
    assert!(host.take().ends_with("selector: Host by the host, main: Host by the host"));
}

#[test]
fn resetting_halts_and_forgets_everything() {
    let (mut agent, mut host) = (
        agent("var n: int action a() tree main { limit(1) { n = random(1, 1000) a() } }"),
        Host::default(),
    );
    let fresh = agent.checksum();
    host.tick(&mut agent);
    agent.reset(&mut host, 0);
    assert_eq!((host.take(), agent.checksum()), ("halt a".into(), fresh));
}

#[test]
fn after_a_leaf_panics_the_agent_can_be_reset_or_ticked() {
    let source = "var n: int action slow() action risky(n: int) tree main { n += 1 parallel { timeout(9s) { slow() } sequence { wait(100ms) risky(n) } } }";
    let leaves = Bindings::new()
        .action("slow", |calls: &mut Vec<bool>, call: Call| {
            calls.push(call.is_start());
            Status::Running
        })
        .action("risky", |_: &mut Vec<bool>, _: Call, _: i32| -> Status {
            panic!("the leaf fails")
        });
    let program = Program::new(&bt_compiler::compile_source(source).unwrap(), leaves).unwrap();
    let (mut agent, mut calls) = (Agent::new(&program, 0), Vec::new());
    agent.tick(&mut calls, DT);
    assert!(catch_unwind(AssertUnwindSafe(|| agent.tick(&mut calls, DT))).is_err());

    assert!(!agent.is_running());
    assert_eq!(
        (agent.tick(&mut calls, DT), &calls[..]),
        (Status::Running, &[true, false, true][..])
    );
    agent.reset(&mut calls, 0);
    assert_eq!(agent.checksum(), Agent::new(&program, 0).checksum());
}

#[test]
fn state_is_not_copied_between_programs() {
    let source = "tree main { running() }";
    assert_eq!(
        agent(source).copy_from(&agent(source)).unwrap_err().kind(),
        ErrorKind::WrongProgram
    );
}

#[test]
fn a_variable_that_is_declared_with_the_wrong_rust_type_is_refused() {
    let mut agent = agent("var flag: bool var next = 7 var maybe: float? tree main { running() }");
    let (vector, plain) = (Var::declared("flag", "bool", 0), Var::declared("maybe", "float?", 2));
    let errors = [
        agent.set(vector, Vec3::new(1.0, 2.0, 3.0)),
        agent.get(vector).map(drop),
        agent.set(plain, 1.0_f32),
        agent.get(Var::<Option<Vec3>>::declared("next", "int", 0)).map(drop),
    ];
    assert_eq!(errors.map(|result| result.unwrap_err().kind()), [ErrorKind::WrongType; 4]);
    let values: Vec<Value> = agent.variables().map(|(_, value)| value).collect();
    assert_eq!(values, [Value::Bool(false), Value::Int(7), Value::None]);
}
