//! Binding leaves by name.

use std::sync::Arc;

use bt_vm::{
    Agent, Bindings, Call, Duration, Enum, ErrorKind, Handle, LinkOptions, Program, RunId, Status,
};

use crate::DT;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mood {
    Calm,
    Angry,
}

impl Enum for Mood {
    const NAME: &'static str = "Mood";
    const VALUES: &'static [(Self, &'static str)] = &[(Self::Calm, "calm"), (Self::Angry, "angry")];

    fn index(self) -> usize {
        self as usize
    }
}

fn link<H>(source: &str, leaves: Bindings<H>) -> Result<Program<Bindings<H>>, bt_vm::Error> {
    Program::new(&bt_compiler::compile_source(source).unwrap(), leaves)
}

#[test]
fn every_missing_or_mistyped_leaf_is_reported_at_once() {
    let source = "action a(x: float) action b() { var t: duration } condition c(ref h: handle?) query d() -> int action e() action f() slot s() var h: handle? tree main { a(1) b() c(ref h) log(d()) e() f() }";
    let leaves = Bindings::<()>::new()
        .action("a", |_: &mut (), _: Call, _: i32| Status::Success)
        .action("b", |_: &mut (), _: Call, _: &mut Duration| Status::Success)
        .halt("b", |_: &mut (), _: Call, _: &mut i32| ())
        .condition("c", |_: &mut (), _: Call, _: Option<Handle>| true)
        .condition("d", |_: &mut (), _: Call| true)
        .halt("e", |_: &mut (), _: Call| ());
    let error = link(source, leaves).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unbound);
    assert_eq!(
        error.to_string().lines().skip(1).map(str::trim).collect::<Vec<_>>(),
        [
            "`a` is action(int); it should be action(float)",
            "`b` is action(ref duration) with a halt(ref int) that does not take its scratch variables; it should be action(ref duration)",
            "`c` is condition(handle?); it should be condition(ref handle?)",
            "`d` is condition(); it should be query() -> int",
            "`e` is missing; it should be action()",
            "`f` is missing; it should be action()",
        ]
    );
}

#[test]
fn strings_enums_refs_and_many_arguments_reach_the_host() {
    let source = r#"enum Mood { calm, angry } var mood: Mood var n = 6
        action say(text: string, ref mood: Mood, a: int, b: int, c: int, d: int = 4) query name() -> string? query strange() -> string
        tree main { say("hi", ref mood, 1, 2, n) log(mood, name(), strange()) }"#;
    let leaves = Bindings::<Vec<String>>::new()
        .action(
            "say",
            |said: &mut Vec<String>,
             _: Call,
             text: Arc<str>,
             mood: &mut Mood,
             a: i32,
             b: i32,
             c: i32,
             d: i32| {
                said.push(format!("{text} {mood:?} {a}{b}{c}{d}"));
                *mood = Mood::Angry;
                Status::Success
            },
        )
        .query("name", |_: &mut Vec<String>, _: Call| Some(Arc::<str>::from("hi")))
        .query("strange", |_: &mut Vec<String>, _: Call| Arc::<str>::from("not a literal"))
        .log(|said, log| said.push(log.to_string()));
    let mut said = Vec::new();
    Agent::new(&link(source, leaves).unwrap(), 0).tick(&mut said, DT);
    assert_eq!(said, ["hi Calm 1264", "angry hi none"]);
}

#[test]
fn simultaneous_runs_have_their_own_ids_and_scratch_state() {
    type Seen = Vec<(RunId, i32)>;
    let source = "action count() { var n = 10 } tree main { parallel { count() sequence { wait(100ms) count() } } }";
    let leaves = Bindings::<Seen>::new()
        .action("count", |seen: &mut Seen, call: Call, n: &mut i32| {
            assert_eq!((call.key(), call.dt()), (9, DT));
            seen.push((call.run(), *n));
            *n += 1;
            Status::Running
        })
        .halt("count", |seen: &mut Seen, call: Call, n: &mut i32| seen.push((call.run(), -*n)));
    let (mut agent, mut seen) =
        (Agent::new(&link(source, leaves).unwrap(), 0).with_key(9), Seen::new());
    (0..2).for_each(|_| _ = agent.tick(&mut seen, DT));
    agent.halt(&mut seen);
    agent.tick(&mut seen, DT);
    let (first, second) = (seen[0].0, seen[2].0);
    assert_ne!(first, second);
    assert_eq!(
        seen,
        [(first, 10), (first, 11), (second, 10), (first, -12), (second, -11), (first, 10)]
    );
}

#[test]
fn an_agent_starts_at_main_else_at_the_first_tree_else_where_it_is_told() {
    let root = |source: &str, options: LinkOptions<'_>| {
        let program =
            Program::with_options(&bt_compiler::compile_source(source).unwrap(), (), options);
        program.map(|program| program.root().name().to_owned()).map_err(|error| error.to_string())
    };
    let (default, source) =
        (LinkOptions::new(), "tree p(n: int) { b() } tree a { p(1) } tree b { success() }");
    assert_eq!(root(source, default).unwrap(), "a");
    assert_eq!(root(&format!("{source} tree main {{ a() }}"), default).unwrap(), "main");
    assert_eq!(root(source, default.tree("b")).unwrap(), "b");
    assert_eq!(
        root(source, default.tree("p")).unwrap_err(),
        "an agent cannot start at `p`, which has parameters; it can start at `a`, `b`"
    );
    assert!(root("action a()", default).unwrap_err().contains("no tree without parameters"));
}
