//! Corners of the language that random programs seldom reach, and its random draws.

use bt_vm::{Agent, Status, Value};

use crate::{DT, Host, agent, link, set};

/// How often each first line is logged, over many seeds.
fn tally(tree: &str, lines: &[&str]) -> Vec<f64> {
    const RUNS: u64 = 20_000;
    let program = link(&format!("tree main {{ {tree} }}"));
    let logs: Vec<String> =
        (0..RUNS).map(|seed| Host::default().tick(&mut Agent::new(&program, seed))).collect();
    assert_eq!(logs.iter().find(|log| !lines.contains(&log.as_str())), None);
    lines
        .iter()
        .map(|line| logs.iter().filter(|log| log == line).count() as f64 / RUNS as f64)
        .collect()
}

fn assert_near(found: &[f64], expected: &[f64]) {
    // Over three standard deviations of a share of 20,000.
    assert!(
        found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 0.012),
        "{found:?} for {expected:?}"
    );
}

#[test]
fn children_are_drawn_in_proportion_to_their_weights() {
    let tree = "random selector { weight(6) { log(1) } log(2) weight(0) { log(0) } weight(3) { log(3) } weight(-1) { log(0) } }";
    assert_near(&tally(tree, &["1", "2", "3"]), &[0.6, 0.1, 0.3]);
    let orders = ["1, 2, 3", "1, 3, 2", "2, 1, 3", "2, 3, 1", "3, 1, 2", "3, 2, 1"];
    assert_near(&tally("random sequence { log(1) log(2) log(3) }", &orders), &[1.0 / 6.0; 6]);
    let weighted = [0.25, 0.25, 1.0 / 6.0, 1.0 / 12.0, 1.0 / 6.0, 1.0 / 12.0];
    assert_near(
        &tally("random sequence { weight(2) { log(1) } log(2) log(3) }", &orders),
        &weighted,
    );
}

#[test]
fn random_is_uniform_with_both_ends_included() {
    assert_near(&tally("log(random(2, -1))", &["-1", "0", "1", "2"]), &[0.25; 4]);
    assert_near(
        &tally("log(random(0s, 0.000002ms))", &["0s", "0.000001ms", "0.000002ms"]),
        &[1.0 / 3.0; 3],
    );
    assert_near(&tally("log(int(random(5.0, 1.0)))", &["1", "2", "3", "4"]), &[0.25; 4]);
}

#[test]
fn the_generator_is_splitmix64() {
    // The top 32 bits of that generator's first two outputs from state 0, as `int`s counted from the least.
    let [first, second] = [0xe220_a839_u32, 0x6e78_9e6a]
        .map(|bits| (i64::from(bits) + i64::from(i32::MIN)).to_string());
    let mut agent = agent("tree main { log(random(-2147483648, 2147483647)) }");
    assert_eq!([0; 2].map(|_| Host::default().tick(&mut agent)), [first, second]);
    assert_eq!(
        Host::default().tick(&mut crate::agent("tree main { log(random(10.0, 20.0)) }")),
        "18.833109"
    );
}

#[test]
fn a_utility_child_is_able_only_if_a_whole_path_is_open() {
    let tree = |body: &str| {
        format!(
            "var on = true var off: bool action a() tree main {{ utility selector {{ score(2) {{ {body} }} score(1) {{ a() }} }} }}"
        )
    };
    let bodies = [
        ("when(on) { when(!on) { success() } }", false),
        ("selector { when(!on) { success() } when(!on) { success() } }", false),
        ("selector { when(on) { when(!on) { success() } } when(off) { success() } }", true),
        ("when(off) { var x = 0 when(x > 0) { success() } }", true),
    ];
    for (body, is_able) in bodies {
        let (mut agent, mut host) = (agent(&tree(body)), Host::default());
        host.tick(&mut agent);
        set(&mut agent, "off", Value::Bool(true));
        assert_eq!(host.tick(&mut agent).starts_with("halt a"), is_able, "{body}");
    }
}

#[test]
fn a_child_whose_own_ableness_is_stuck_does_not_disturb_the_running_one() {
    let source = "var go: bool action a() tree main { utility selector { score(2) { when(true) { when(go) { log(1) } } } score(1) { a() } } }";
    let (mut agent, mut host) = (agent(source), Host::default());
    assert_eq!([host.tick(&mut agent), host.tick(&mut agent)], ["start a", "tick a"]);
    set(&mut agent, "go", Value::Bool(true));
    assert_eq!(host.tick(&mut agent), "halt a, 1");
}

#[test]
fn none_through_a_plain_parameter_fails_the_node_that_needs_it() {
    for node in [
        "if(flag) { success() }",
        "check(!flag)",
        "wait_until(flag || true)",
        "when(true && flag) { success() }",
    ] {
        let source = format!(
            "var maybe: bool? tree main {{ t(maybe) }} tree t(flag: bool) {{ log(0) {node} }}"
        );
        let mut host = Host::default();
        assert_eq!(
            (agent(&source).tick(&mut host, DT), host.take()),
            (Status::Failure, "0".into()),
            "{node}"
        );
    }
}

/// The calls of three ticks of a selector whose last child is `a()`. `go` is true from the second.
fn over_a(earlier: &str) -> [String; 3] {
    let (mut agent, mut host) = (
        agent(&format!("var go: bool action a() tree main {{ selector {{ {earlier} a() }} }}")),
        Host::default(),
    );
    [false, true, true].map(|go| {
        set(&mut agent, "go", Value::Bool(go));
        host.tick(&mut agent)
    })
}

#[test]
fn a_head_path_ends_before_a_gate_that_names_a_local() {
    for body in [
        "var x = 1 when(x > 0) { log(1) }",
        "var x = 1 limit(x) { log(1) }",
        "var t = 0s cooldown(1s, timer: ref t) { log(1) }",
    ] {
        assert_eq!(over_a(&format!("when(go) {{ {body} }}"))[1], "halt a, 1", "{body}");
    }
    // Without that `when`, the path is no trigger.
    let cut =
        "cooldown(100ms) { var x = 1 when(x > 0) { force_failure { race { a() success() } } } }";
    assert_eq!(over_a(&format!("when(false) {{ a() }} {cut}"))[1..], ["tick a"; 2]);
}

#[test]
fn a_guard_that_passes_before_a_later_test_fails_is_noted() {
    for composite in ["sequence", "reactive sequence"] {
        let earlier = format!("{composite} {{ when(go) {{ log(1) }} check(!go) running() }}");
        assert_eq!(over_a(&earlier), ["start a", "halt a, 1, start a", "tick a"], "{composite}");
    }
}

#[test]
fn clean_up_gets_the_values_of_its_entry() {
    let mut host = Host::succeeding(&["free"]);
    assert_eq!(
        host.tick(&mut agent(
            "var n = 1 action free(n: int) tree main { finally(free(n)) { n = 2 } }"
        )),
        "start free 1"
    );
}

#[test]
fn nothing_is_beyond_infinity() {
    let source = "const INF = 1.0 / 0 var f = INF var g = -INF tree main { check(!(f > INF) && !(g < -INF) && f >= INF) log(1) }";
    assert_eq!(Host::default().tick(&mut agent(source)), "1");
}

#[test]
fn a_declaration_hides_the_built_in_of_its_name() {
    let source = "action wait(n: int) query min(a: int, b: int) -> int? var tree = 2 var length = 1.0
        tree main { var action = tree log(min(1, 2), length(vec3(3, 4, 0)) * length) wait(action) }";
    assert_eq!(Host::default().tick(&mut agent(source)), "none 5, start wait 2");
}

#[test]
fn an_on_takes_over_on_every_raise_even_if_its_body_fails() {
    let source =
        "event ping action a() tree main { selector { on(ping) { log(1) failure() } a() } }";
    let (mut agent, mut host) = (agent(source), Host::default());
    host.tick(&mut agent);
    for _ in 0..3 {
        agent.raise(agent.program().event("ping").unwrap()).unwrap();
        assert_eq!(host.tick(&mut agent), "halt a, 1, start a");
    }
}

#[test]
fn the_largest_count_is_a_count() {
    let mut agent = agent("var n = 2147483647 tree main { repeat(n) { log(1) } }");
    assert_eq!([0; 2].map(|_| Host::default().tick(&mut agent)), ["1", "1"]);
}

#[test]
fn a_constant_none_is_no_truth_value() {
    let source = "const NOTHING = 1 / 0 query q(n: int) -> bool tree main { t() } tree t(flag: bool? = none) { u(flag) } tree u(flag: bool) { selector { if(flag) { log(1) } else { log(2) } log(NOTHING) } }";
    assert_eq!(Host::default().tick(&mut agent(source)), "none");
}

#[test]
fn an_ordering_with_a_constant_none_is_false() {
    let source = "var n: int? = 1 var m: int tree main { check(!(n < 1 / 0) && !(n >= 1 / 0) && m != 1 / 0) log(1) }";
    assert_eq!(Host::default().tick(&mut agent(source)), "1");
}

#[test]
fn an_agent_can_start_at_a_tree_that_another_calls() {
    let source = "tree main { log(0) inner() } tree inner { var n = 2 timeout(1s) { log(n) wait(100ms) } log(3) }";
    let mut agent =
        Agent::new(&crate::link_with(source, bt_vm::LinkOptions::new().tree("inner")), 0);
    assert_eq!([0; 2].map(|_| Host::default().tick(&mut agent)), ["2", "3"]);
}

#[test]
fn a_bare_none_fails_the_node_that_needs_it_and_not_the_call() {
    let source = "var n = 1 tree main { t(none) } tree t(x: int) { log(x) selector { n = x n = none log(n) } }";
    assert_eq!(Host::default().tick(&mut agent(source)), "none, 1");
}

#[test]
fn a_trigger_fires_again_after_closing_in_a_selector_below_other_gates() {
    let source = "var go: bool action a() tree main { when(true) { limit(9) { selector { when(go) { log(1) failure() } a() } } } }";
    let (mut agent, mut host) = (agent(source), Host::default());
    let calls = [false, true, false, true].map(|go| {
        set(&mut agent, "go", Value::Bool(go));
        host.tick(&mut agent)
    });
    assert_eq!(calls, ["start a", "halt a, 1, start a", "tick a", "halt a, 1, start a"]);
}

#[test]
fn an_action_is_halted_though_its_argument_is_none() {
    let (mut agent, mut host) =
        (agent("var n: int? = 1 action a(n: int) tree main { a(n) }"), Host::default());
    host.tick(&mut agent);
    set(&mut agent, "n", Value::None);
    assert_eq!((agent.tick(&mut host, DT), host.take()), (Status::Failure, "halt a".into()));
}

#[test]
fn a_reversed_range_of_floats_gives_the_same_draw() {
    assert_eq!(
        Host::default().tick(&mut agent("tree main { log(random(20.0, 10.0)) }")),
        "18.833109"
    );
}

#[test]
fn an_on_that_was_open_when_its_branch_failed_is_noted_as_closed() {
    let branch = "sequence { selector { success() on(ping) { success() } } failure() }";
    let source = format!("event ping action a() tree main {{ selector {{ {branch} a() }} }}");
    let (mut agent, mut host) = (agent(&source), Host::default());
    let calls = [0; 2].map(|_| {
        agent.raise(agent.program().event("ping").unwrap()).unwrap();
        host.tick(&mut agent)
    });
    assert_eq!(calls, ["start a", "halt a, start a"]);
}
