//! That the optimisations happen. The random programs show that they change no trace.

use bt_vm::{Agent, Duration, LinkOptions, Status, Value};

use crate::{DT, Host, link, link_with, set};

fn listing(source: &str) -> Vec<String> {
    link(source).listing().map(|(_, line)| line).collect()
}

fn has(source: &str, instruction: &str) -> bool {
    listing(source).iter().any(|line| line.starts_with(instruction))
}

#[test]
fn plain_control_flow_leaves_no_instruction() {
    let nested = "condition c() tree main { invert { selector { force_failure { t() } failure() } } } tree t { sequence { success() c() } }";
    assert_eq!(listing(nested), ["ask not c() else -> success", "jump -> success"]);
}

#[test]
fn comparisons_with_constants_are_fused() {
    let fused = [
        ("i < 3", "test_word"),
        ("3 >= i", "test_word"),
        ("i != 3", "test_word"),
        ("e == E.b", "test_word"),
        ("f > 1", "test_float"),
        ("f != 1", "test_float"),
        ("f * 2 > 1", "test_float"),
        ("b", "test_flag"),
        ("!b", "test_flag"),
        ("h == none", "test_flag"),
        ("i > 1 && (b || !(f <= 2))", "test_word"),
        ("c()", "ask"),
    ];
    for (condition, instruction) in fused {
        let source = format!(
            "enum E {{ a, b }} var i: int var f: float var b: bool var h: handle? var e: E condition c() tree main {{ check({condition}) }}"
        );
        assert!(
            has(&source, instruction) && !has(&source, "compare"),
            "{condition}: {:?}",
            listing(&source)
        );
    }
}

#[test]
fn only_computed_arguments_take_instructions() {
    let calls = |arguments: &str| {
        let declarations =
            "var x: float var y: float condition c(a: float, b: float, ref r: float)";
        let mut lines = listing(&format!("{declarations} tree main {{ c({arguments}) }}"));
        lines.truncate(lines.iter().position(|line| line.starts_with("ask")).unwrap());
        lines
    };
    assert_eq!(calls("x, 2, ref y"), [""; 0]);
    assert_eq!(
        calls("x * 2 + y, -x, ref y"),
        [
            "linear t0 = ([12] * 2 + -0) * 1",
            "apply t0 = FloatAdd(t0, [16])",
            "apply t4 = FloatNegate([12])"
        ]
    );
}

#[test]
fn a_straight_line_is_one_instruction_only_where_that_gives_the_same_bits() {
    type Formula = fn(f32) -> f32;
    let forms: [(&str, Formula, bool); 14] = [
        ("x * 0.3", |x| x * 0.3, true),
        ("0.3 * x", |x| 0.3 * x, true),
        ("x * 0.3 + 7", |x| x * 0.3 + 7.0, true),
        ("7 + 0.3 * x", |x| 7.0 + 0.3 * x, true),
        ("x - 0.0", |x| x - 0.0, true),
        ("0.0 - x", |x| 0.0 - x, true),
        ("1 - x * 0.3", |x| 1.0 - x * 0.3, true),
        ("x * (1 - 0.3 * x)", |x| x * (1.0 - 0.3 * x), true),
        ("(1 - 0.3 * x) * x", |x| (1.0 - 0.3 * x) * x, true),
        ("x * x", |x| x * x, true),
        ("x / 8", |x| x / 8.0, true),
        ("x / 3", |x| x / 3.0, false),
        ("x / 1.5", |x| x / 1.5, false),
        ("x / 1.0000001", |x| x / 1.0000001, false),
    ];
    for (formula, compute, is_linear) in forms {
        let source = format!("var x: float var y: float tree main {{ y = {formula} }}");
        let is_fused = has(&source, "linear") && !has(&source, "apply");
        assert_eq!(is_fused, is_linear, "{formula}: {:?}", listing(&source));
        let program = link(&source);
        let mut agent = Agent::new(&program, 0);
        for x in [0.0, -0.0, 1e-45, 0.1, 5.0, -7.0, f32::MAX] {
            set(&mut agent, "x", Value::Float(x));
            agent.tick(&mut Host::default(), DT);
            let y = agent.get(program.var::<f32>("y").unwrap()).unwrap();
            assert_eq!(y.to_bits(), compute(x).to_bits(), "{formula} for {x}");
        }
    }
}

#[test]
fn the_most_temporaries_that_an_expression_can_need_are_there() {
    let parameters: String = (0..32).map(|index| format!("p{index}: vec3?, ")).collect();
    for depth in [1, 3, 254] {
        let calls = format!("q({}", "-v, ".repeat(31)).repeat(depth);
        let source = format!(
            "var v: vec3? = vec3(1, 2, 3) query q({parameters}) -> vec3 tree main {{ v = {calls}v{} }}",
            ")".repeat(depth)
        );
        let mut agent = Agent::new(&link(&source), 0);
        let mut host = Host::succeeding(&["q"]);
        host.tick(&mut agent);
        assert_eq!(host.queries.len(), depth);
        let computed = Value::Vec3([-1.0, -2.0, -3.0].into());
        assert!(
            host.queries
                .iter()
                .all(|arguments| arguments[..31].iter().all(|each| *each == computed))
        );
    }
}

#[test]
fn chains_of_tests_on_one_key_become_tables() {
    let branches = |keys: &[i32], shape: &str| {
        keys.iter().map(|key| shape.replace('K', &key.to_string())).collect::<String>()
    };
    let shapes = [
        ("selector { ", "sequence { check(k == K) log(K) } ", "}"),
        ("selector { ", "when(K == k) { log(K) } ", "}"),
        ("", "if(k == K) { log(K) } else ", "{ failure() }"),
    ];
    for (keys, instruction) in
        [([-1, 0, 2, 3], "switch"), ([i32::MIN, -7, 900, i32::MAX], "search")]
    {
        for (before, shape, after) in shapes {
            let source =
                format!("var k: int tree main {{ {before}{}{after} }}", branches(&keys, shape));
            assert!(listing(&source)[0].starts_with(instruction), "{source}");
            let mut agent = Agent::new(&link(&source), 0);
            for key in keys.into_iter().chain([1, 4, -2]) {
                set(&mut agent, "k", Value::Int(key));
                assert_eq!(
                    Host::default().tick(&mut agent),
                    if keys.contains(&key) { key.to_string() } else { String::new() }
                );
            }
        }
    }
    assert!(!has("var k: int tree main { check(k == 1 || k == 2 || k == 3) }", "switch"));
}

#[test]
fn triggers_are_prefiltered_at_the_edges_of_their_ranges() {
    for (condition, closed, open) in [
        ("f < 0", -0.0, -1e-45),
        ("f >= 0", -1e-45, -0.0),
        ("f <= -0.0", 1e-45, 0.0),
        ("f > -2", f32::NAN, -1.5),
        ("f == 1", -1.0, 1.0),
    ] {
        let source = format!(
            "var f: float action a() tree main {{ selector {{ when({condition}) {{ success() }} a() }} }}"
        );
        // On entry, in the scan, and in the prefilter.
        assert_eq!(
            listing(&source).iter().filter(|line| line.starts_with("test_float")).count(),
            3
        );
        let (mut agent, mut host) = (Agent::new(&link(&source), 0), Host::default());
        let calls = [closed, closed, open].map(|value| {
            set(&mut agent, "f", Value::Float(value));
            host.tick(&mut agent)
        });
        assert_eq!(calls, ["start a", "tick a", "halt a"], "{condition}");
    }
}

#[test]
fn any_of_many_triggers_takes_over() {
    let branches: String =
        (1..=70).map(|key| format!("when(k == {key}) {{ log({key}) failure() }} ")).collect();
    let mut agent = Agent::new(
        &link(&format!("var k: int action a() tree main {{ selector {{ {branches} a() }} }}")),
        0,
    );
    let mut host = Host::default();
    host.tick(&mut agent);
    for key in (1..=70).chain([1, 33]) {
        set(&mut agent, "k", Value::Int(key));
        assert_eq!(
            [host.tick(&mut agent), host.tick(&mut agent)],
            [format!("halt a, {key}, start a"), "tick a".into()]
        );
    }
}

#[test]
fn code_grows_linearly_with_guards_leaves_and_nesting() {
    let shapes: [fn(usize) -> String; 5] = [
        |size| {
            format!(
                "selector {{ when({}k > 0) {{ a() }} {} }}",
                "k > 1 && ".repeat(30),
                "a() ".repeat(9 * size)
            )
        },
        |size| {
            format!("utility selector {{ {} }}", "score(k) { when(k > 0) { a() } } ".repeat(size))
        },
        |size| {
            format!("{}{}{}", "when(k > 0) { ".repeat(size), "a() ".repeat(size), "}".repeat(size))
        },
        |size| {
            format!(
                "{}a(){}",
                "selector { when(k > 1) { ".repeat(size),
                " } when(k > 2) { a() } a() }".repeat(size)
            )
        },
        |size| {
            format!(
                "reactive selector {{ {} }}",
                "reactive sequence { check(k > 0) a() } ".repeat(size)
            )
        },
    ];
    for shape in shapes {
        let [small, large] = [25, 100].map(|size| {
            link(&format!("var k: int action a() tree main {{ {} }}", shape(size)))
                .stats()
                .code_bytes
        });
        assert!(large <= small * 9 / 2, "{small} to {large} bytes for {}", shape(1));
    }
}

#[test]
fn an_agent_holds_only_what_can_be_live_at_once() {
    let bytes = |tree: &str| {
        link(&format!("var b: bool action a() tree main {{ {tree} }}")).stats().agent_bytes
    };
    let (bare, timed) = (bytes("a()"), "timeout(1s) { a() } ");
    assert_eq!(bare, 8 + 4 + 1);
    assert_eq!(bytes("reactive sequence { check(b) a() }"), bare);
    // A wake time and a skip word come with the first guard or wait.
    let guarded = bare + 8 + 4;
    assert_eq!(bytes("when(b) { reactive sequence { check(b) a() } }"), guarded);
    assert_eq!(bytes(&timed.repeat(9)), guarded + 12);
    assert_eq!(bytes(&format!("race {{ {} }}", timed.repeat(2))), guarded + 2 * (4 + 12));
    assert_eq!(bytes("wait(random(1s, 2s))"), guarded + 2 * 8);
}

#[test]
fn only_optimised_programs_sleep_and_they_poll_what_the_host_may_change() {
    let sleep = |tree: &str, options: LinkOptions<'_>| {
        let mut agent = Agent::new(
            &link_with(
                &format!("var b: bool condition c() action a() tree main {{ {tree} }}"),
                options,
            ),
            0,
        );
        assert_eq!([0; 2].map(|_| agent.tick(&mut Host::default(), DT)), [Status::Running; 2]);
        agent.sleeps_for() > Duration::ZERO
    };
    let fast = LinkOptions::new();
    for tree in [
        "wait(1s)",
        "wait_until(b)",
        "parallel { wait(1s) running() }",
        "reactive selector { sequence { check(b) a() } wait(1s) }",
    ] {
        assert_eq!(
            [fast, fast.optimize(false), fast.observe(true)].map(|options| sleep(tree, options)),
            [true, false, false],
            "{tree}"
        );
    }
    for tree in [
        "race { wait(1s) a() }",
        "when(!c()) { wait(1s) }",
        "wait_until(now() > 1s)",
        "race { wait(1s) repeat { success() } }",
    ] {
        assert!(!sleep(tree, fast), "{tree}");
    }
}

#[test]
fn a_write_wakes_an_agent_only_if_it_crosses_a_threshold() {
    let wakes = |condition: &str, from: Value, to: Value| {
        let ty = if matches!(from, Value::Int(_)) { "int" } else { "float" };
        let source = format!("var x: {ty} tree main {{ wait_until({condition}) }}");
        let mut agent = Agent::new(&link(&source), 0);
        set(&mut agent, "x", from);
        assert_eq!(agent.tick(&mut Host::default(), DT), Status::Running, "{condition}");
        set(&mut agent, "x", to);
        agent.sleeps_for() == Duration::ZERO
    };
    let many = (1..=9).map(|bound| format!("x > {bound}0")).collect::<Vec<_>>().join(" && ");
    for (condition, from, to, expected) in [
        ("x > 5", i32::MIN, 5, false),
        ("x > 5", 5, 6, true),
        ("x == 5", 4, 3, false),
        ("x == 5", 6, 5, true),
        ("x != 5", 5, 4, true),
        ("x < -3 || x >= 9", 8, -3, false),
        ("x < -3 || x >= 9", 8, -4, true),
        ("x > 5 && x * 2 > 5", 0, 1, true),
        (&many[10..], 0, 20, false),
        (&many, 0, 1, true),
    ] {
        assert_eq!(wakes(condition, Value::Int(from), Value::Int(to)), expected, "{condition}");
    }
    for (condition, from, to, expected) in [
        ("x < -1", 7.0, -1.0, false),
        ("x < -1", -1.0, -1.000001, true),
        ("x > 0", -0.0, 0.0, false),
        ("x >= 0", -1e-45, -0.0, true),
        ("x > 0", f32::NAN, f32::INFINITY, true),
    ] {
        assert_eq!(wakes(condition, Value::Float(from), Value::Float(to)), expected, "{condition}");
    }
}

#[test]
fn a_score_wakes_an_agent_only_if_it_is_read_again() {
    for (selector, wakes) in [("utility", true), ("priority", false)] {
        let children = "score(x) { a() } score(1) { wait(1min) }";
        let source =
            format!("var x: float action a() tree main {{ {selector} selector {{ {children} }} }}");
        let (mut agent, mut host) = (Agent::new(&link(&source), 0), Host::default());
        assert_eq!([0; 2].map(|_| host.tick(&mut agent)), ["", ""]);
        assert!(agent.sleeps_for() > Duration::ZERO, "{selector}");
        set(&mut agent, "x", Value::Float(2.0));
        assert_eq!(agent.sleeps_for() == Duration::ZERO, wakes, "{selector}");
        assert_eq!(host.tick(&mut agent), if wakes { "start a" } else { "" });
    }
}

#[test]
fn guards_that_are_skipped_above_a_running_action_still_end_it() {
    let source = "var k: int action a() tree main { timeout(1s) { when(k < 5) { a() } } }";
    for (k, ticks) in [(4, 10), (5, 3)] {
        let (mut agent, mut host) = (Agent::new(&link(source), 0), Host::default());
        assert_eq!([0; 3].map(|_| host.tick(&mut agent)), ["start a", "tick a", "tick a"]);
        set(&mut agent, "k", Value::Int(k));
        (3..ticks).for_each(|_| assert_eq!(host.tick(&mut agent), "tick a"));
        assert_eq!(host.tick(&mut agent), "halt a");
    }
}
