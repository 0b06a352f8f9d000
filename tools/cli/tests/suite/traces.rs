//! What `bt run` and `bt dis --stats` tell of a program, and what no output may destroy.

use std::fs;

use crate::{bt, folder, repository};

fn run(source: &str, scenario: &str) -> String {
    bt(folder(&[("m.bt", source), ("m.toml", scenario)]), "run m.bt").ok()
}

#[test]
fn a_node_that_fails_on_none_says_so() {
    let source = "var target: handle? var delay: duration? var n: int var spare: handle?
        action chase(who: handle, with: handle?) condition near(who: handle) query range(of: handle) -> int
        tree main { selector {
            chase(target, spare) near(target) wait(delay) n = range(target) n = 1 / n
            timeout(delay) { running() } sequence { var t = target log(t) } chase(spare, none)
        } }";
    let lines = [
        "chase(target, spare) → failure: `target` is none",
        "near(target) → failure: `target` is none",
        "wait(delay) → failure: `delay` is none",
        "n = range(target) → failure: `target` is none",
        "n = 1 / n → failure: the result of a division is none",
        "timeout(delay) → failure: `delay` is none",
        "var t = target → failure: `target` is none",
        "start chase(#7, none) → failure",
    ];
    let out = run(source, "[[step]]\nset.spare = 7\nanswer.chase = \"failure\"");
    assert_eq!(out.lines().skip(2).map(str::trim).collect::<Vec<_>>(), lines);
}

#[test]
fn a_step_that_answers_running_is_seen_to_be_cut_short() {
    let source = "action free(n: int) tree main { finally(free(random(2, 2))) { success() } }";
    let out = run(source, "[[step]]\nanswer.free = \"running\"");
    let halt = "halt free: cut short, since the step of `finally(free(random(2, 2)))` at m.bt:1 must finish at once";
    assert!(out.contains(&format!("start free(2) → running\n  {halt}\n")), "{out}");
}

#[test]
fn a_halt_in_an_attached_agent_names_the_node_of_its_owner() {
    let out = bt(repository().join("examples/skills"), "run hero.bt").ok();
    assert!(out.contains("halt channel: `when(!stunned, abort: self)` at hero.bt:18 turned false"));
    assert!(out.contains("halt channel: the host halted the agent"), "{out}");
}

#[test]
fn a_recording_is_replayed_and_explained() {
    let fixtures = repository().join("bindings/debug/tests/fixtures");
    for name in ["v1.btr", "v2.btr"] {
        let out = bt(&fixtures, &format!("run {name}")).ok();
        assert!(out.starts_with(
            "a recording of guard 7, with 3 ticks\ntick 3 at 300ms: running\n  hp = 7\n"
        ));
        assert!(out.contains("halt wait(1min): `when(hp < 5)` at main.bt:2 took over"), "{out}");
        let why = bt(&fixtures, &format!("run {name} --why 4")).ok();
        assert!(why.contains("`when(hp < 5)` was false: hp = 6"), "{why}");
    }
    assert!(bt(&fixtures, "run v1.btr --why 2").failed().contains("it has ticks 3 to 5"));
    assert!(bt(&fixtures, "run v1.btr --seed 1").failed().contains("`--seed` does not apply"));
    assert!(bt(&fixtures, "dis v1.btr").failed().contains("this is a recording"));
}

#[test]
fn no_output_replaces_what_cannot_be_made_again() {
    let kept = [
        ("m.toml", "[[step]]"),
        ("bug.btr", "{}"),
        ("slot1", "\0bts"),
        ("squad1", "\0btg"),
        ("M.BT", ""),
    ];
    let folder = folder(&[&kept[..], &[("main.bt", "tree main { success() }")]].concat());
    for command in ["graph", "build", "bind --lang c"] {
        for (name, text) in kept {
            let error = bt(&folder, &format!("{command} main.bt -o {name}")).failed();
            assert!(error.contains("would overwrite"), "{error}");
            assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), text);
        }
    }
}

#[test]
fn update_puts_a_value_in_the_place_of_a_table() {
    let source = "var h: handle? var g: handle? var n: int tree main { n += 1 }";
    let scenario = "[[step]]\nset = { h = 7, g = 8 }\n\n# Held.\n[step.expect.vars.h] # at first\n\n\
        [[step]]\n[step.expect.vars]\nn = 0\n[step.expect.vars.g]\n\n[[step]]\nexpect.vars.h = {}\n";
    let folder = folder(&[("m.bt", source), ("m.toml", scenario)]);
    bt(&folder, "test --update m.toml").ok();
    let updated = "[[step]]\nset = { h = 7, g = 8 }\n\n[step.expect.vars]\n# Held.\nh = 7 # at first\n\n\
        [[step]]\n[step.expect.vars]\nn = 2\ng = 8\n\n[[step]]\nexpect.vars.h = 7\n";
    assert_eq!(fs::read_to_string(folder.path().join("m.toml")).unwrap(), updated);
    bt(&folder, "test m.toml").ok();
}

#[test]
fn a_long_list_of_calls_is_compared_and_updated_piece_by_piece() {
    let source = "action a() action b() tree main { a() b() }";
    let calls = "\"start a\",\n\"tick b\", # kept\n\"start b\",\n".repeat(700);
    let scenario = format!("[[step]]\nticks = 700\nexpect.calls = [\n{calls}]\n");
    let folder = folder(&[("m.bt", source), ("m.toml", &scenario)]);
    let error = bt(&folder, "test m.toml").failed();
    assert!(error.contains("- tick b") && !error.contains("+ start"), "{error}");
    bt(&folder, "test --update m.toml").ok();
    bt(&folder, "test m.toml").ok();
    let updated = fs::read_to_string(folder.path().join("m.toml")).unwrap();
    assert_eq!(updated.matches("\"start a\",\n    # kept\n    \"start b\"").count(), 700);
}

#[test]
fn only_an_else_if_is_drawn_as_one() {
    let draw = |rest: &str| {
        let source = format!("var x: bool tree main {{ if(x) {{ success() }} else {rest} }}");
        bt(folder(&[("m.bt", &source)]), "graph m.bt").ok()
    };
    assert!(!draw("{ // or else\n if(x) { failure() } }").contains("else if"));
    assert!(draw("/* note */ if(x) { failure() }").contains("else if"));
}

#[test]
fn stats_say_which_trees_and_nodes_the_bytes_are_for() {
    let six = |callee: &str| format!("selector {{ {} }}", format!("{callee}() ").repeat(6));
    let source = format!(
        "var hp: int action a() {{ var at: vec3 }}\ntree main {{ {} }}\ntree b {{ {} }}\n\
        tree strike {{ cooldown(1s) {{ a() }} }}",
        six("b"),
        six("strike")
    );
    let out = bt(folder(&[("m.bt", &source)]), "dis --stats m.bt").ok();
    let origins = "      12  the clock and bookkeeping\n       4  variables\n     300  tree strike\n     \
        288    cooldown(1s), in 36 copies  m.bt:4\n      12    a()  m.bt:4\n";
    assert!(out.contains("bytes per agent  316\n") && out.ends_with(origins), "{out}");
}
