//! Scenarios with several agents, and with shared variables.

use std::fs;

use tempfile::TempDir;

use crate::{bt, folder};

pub const RAIDER: &str = r#"shared var tokens: int = 1
shared var order: string = "hold"
var health: int = 9
var target: handle?
event hit(damage: int = 1)
condition look(ref found: handle?)
query range(of: int) -> int
action shoot(far: int)
action hide()
slot skill()

tree main {
    force_success { look(ref target) }
    selector {
        on(hit) { health -= hit.damage log("ouch", health) }
        when(tokens > 0, abort: lower) {
            tokens -= 1
            finally(tokens += 1) { shoot(range(2)) }
        }
        skill()
        hide()
    }
}

tree roll { health = random(0, 1000000) }
"#;
pub const CHIEF: &str = r#"shared var order: string
shared var tokens: int = 5
var rage: int
action shout()
tree main { order = "charge" shout() }
"#;
const SKILL: &str = "shared var casts: int var mana: int = 3 action cast()
    tree main { casts += 1 mana -= 1 cast() }";
pub const AGENTS: &str =
    "agent = [{ name = 'a' }, { name = 'b' }, { name = 'chief', source = 'chief.bt' }]\n";

fn squad(scenario: &str) -> TempDir {
    folder(&[("m.bt", RAIDER), ("chief.bt", CHIEF), ("skill.bt", SKILL), ("m.toml", scenario)])
}

#[test]
fn a_key_is_for_the_agent_that_it_names_or_for_all_that_have_it() {
    let steps = r#"
        [[step]]
        answer = { b.look = false, shoot = "running", hide = "running", "range(2)" = 7, b."range(_)" = 8 }
        write = { look = { found = 1 }, b.look = { found = 2 } }
        set = { b.target = 3, health = 5, b.health = 6, rage = 1 }
        expect.calls = ["start a.shoot", "start b.hide", "start chief.shout"]
        expect.called = ["ask a.look(none)", "start shoot(7)", "ask b.look"]
        expect.never = ["start b.shoot"]
        expect.status = { a = "running", chief = "success" }
        expect.vars = { a.health = 5, "b.health" = 6, a.target = 1, b.target = 2, order = "charge" }

        [[step]]
        raise = [{ a.hit = { damage = 2 } }]
        expect.running = ["b.shoot(8)"]
        expect.logs = { a = ["ouch 3"], b = [] }
        expect.always = "tokens == 0 && a.health < b.health && chief.order == \"charge\""

        [[step]]
        raise = ["hit"]
        write = {}
        unset = ["target"]
        set = { order = "hold" }
        expect = { logs = ["ouch 2", "ouch 5"], status = "success", vars = { target = "none" } }

        [[step]]
        attach = { skill = "skill.bt" }
        answer = { b = { cast = "running" }, a.hide = "failure" }
        set = { a.tokens = 0, b.skill.mana = 9 }
        for = "200ms"
        expect.vars = { casts = 3, a.skill.mana = 1, b.skill.mana = 8 }
        expect.always = { b = "health == 5", chief = "rage == 1" }

        [[step]]
        halt = { a = true, b = false }
        ticks = 0
        expect.running = ["b.cast"]

        [[step]]
        detach = ["b.skill"]
        ticks = 0
        expect = { calls = ["halt b.cast"], vars = { skill.mana = 1 } }"#;
    bt(squad(&format!("{AGENTS}{steps}")), "test m.toml").ok();
}

#[test]
fn a_lone_agent_shares_a_group_with_what_is_attached_to_it() {
    let scenario = r#"
        [[step]]
        set = { tokens = 0, casts = 4 }
        attach.skill = "skill.bt"
        expect = { calls = ["start cast"], vars = { casts = 5, skill.casts = 5 }, always = "tokens == 0" }"#;
    let folder = squad(scenario);
    bt(&folder, "test m.toml").ok();
    bt(&folder, "build m.bt --strip -o m.btc").ok();
    fs::write(folder.path().join("m.toml"), format!("source = 'm.btc'\n{scenario}")).unwrap();
    bt(&folder, "test m.toml").ok();
}

#[test]
fn an_agent_has_the_tree_and_the_seed_of_the_scenario_unless_it_says_otherwise() {
    let scenario = r#"
        tree = "roll"
        seed = 3
        agent = [
            { name = "a" },
            { name = "b", seed = 3 },
            { name = "c", seed = 4 },
            { name = "d", source = "m.bt" },
        ]
        [[step]]
        expect = { always = "a.health == b.health && a.health != c.health", calls = ["start d.shoot"] }"#;
    bt(squad(scenario), "test m.toml").ok();
}

#[test]
fn programs_may_have_different_values_of_one_enum() {
    let program = |values: &str, body: &str| {
        format!(
            "enum Mode {{ {values} }} shared var mode: Mode var own: Mode tree main {{ {body} }}"
        )
    };
    let scenario = r#"
        agent = [{ name = "a" }, { name = "b", source = "b.bt" }]
        [[step]]
        set.mode = "wild"
        expect.vars = { mode = "mad", a.own = "wild" }
        expect.always = "b.own == Mode.mad"
        [[step]]
        expect.always = "a.own != b.own""#;
    let folder = folder(&[
        ("m.bt", &program("calm, wild", "own = mode")),
        ("b.bt", &program("wild, calm, mad", "mode = Mode.mad own = mode")),
        ("m.toml", scenario),
    ]);
    bt(&folder, "test m.toml").ok();
}

#[test]
fn each_wrong_agent_is_an_error_at_its_line() {
    let mut errors = String::new();
    for agents in [
        "agent = []",
        "[agent]\nname = 'a'",
        "agent = [\n{ name = 'a' },\n{ name = 'a' },\n{ seed = 1 },\n{ name = 'a.b' },\n{ name = 'c', sead = 1 },\n{ name = 'd', source = 'x.bt' },\n]",
        "agent = [\n{ name = 'health' },\n{ name = 'tokens' },\n{ name = 'skill' },\n{ name = 'hit' },\n{ name = 'a', tree = 'rol' },\n{ name = 'b', source = 'odd.bt' },\n]",
        "[[step]]\nattach.skill = 'odd.bt'",
        "[[step]]\nhalt = { a = true }",
    ] {
        let folder = squad(&format!("{agents}\n[[step]]"));
        let odd = "shared var tokens: float tree main { tokens = 1 }";
        fs::write(folder.path().join("odd.bt"), odd).unwrap();
        errors += &bt(&folder, "test m.toml").failed();
    }
    errors += &bt(folder(&[("m.toml", "[[agent]]\nname = 'a'\n[[step]]")]), "test m.toml").failed();
    insta::assert_snapshot!(errors);
}

#[test]
fn a_name_that_no_agent_has_is_an_error_at_its_line() {
    let steps = r#"[[step]]
answer.c.shoot = "running"
answer.chief.shoot = "running"
answer.shot = "running"
write.c.look = { found = 1 }
halt.c = true
detach = ["chief.skill"]
attach.c.skill = "skill.bt"
set.c.health = 1
set.chief.health = 1
set.helth = 1
set.order = "flee"
unset = ["c.target"]
raise = ["chief.hit", { c.hit = {} }]
expect.status.c = "running"
expect.vars.b.skill.mana = 1
expect.running = ["c.shoot"]
expect.never = ["start chief.hide"]
expect.calls = ["start shoot"]
expect.logs = {}
expect.always.a = "rage > 0"
expect.always.b = "chief.health > 0"
"#;
    insta::assert_snapshot!(bt(squad(&format!("{AGENTS}{steps}")), "test m.toml").failed());
}

#[test]
fn a_failure_says_which_agent() {
    let steps = r#"[[step]]
answer.shoot = "running"
set.b.health = 0
expect.status = "running"
expect.vars.health = 9
expect.always = "health > 0"
expect.running = ["b.shoot"]
expect.called = ["start b.shoot"]
"#;
    insta::assert_snapshot!(bt(squad(&format!("{AGENTS}{steps}")), "test m.toml").failed());
}

#[test]
fn update_rewrites_a_key_only_if_its_agents_agree() {
    let step = |expect: &str| {
        format!("{AGENTS}[[step]]\nanswer.shoot = 'running'\nexpect = {{ {expect} }}\n")
    };
    let folder = squad(&step(
        "calls = [], running = [], status.b = 'failure', vars = { health = 1, tokens = 1 }",
    ));
    let read = || fs::read_to_string(folder.path().join("m.toml")).unwrap();
    bt(&folder, "test --update m.toml").ok();
    let updated = r#"calls = ["start a.shoot", "start b.hide", "start chief.shout"], running = ["a.shoot(0)"], status.b = "success", vars = { health = 9, tokens = 0 }"#;
    assert_eq!(read(), step(updated));

    fs::write(folder.path().join("m.toml"), step("status = 'failure'")).unwrap();
    assert!(bt(&folder, "test --update m.toml").failed().contains("`--update` changed nothing"));
    assert_eq!(read(), step("status = 'failure'"));
}

#[test]
fn agents_are_included_or_replaced_and_all_their_sources_are_covered() {
    let base =
        "agent = [{ name = 'a', source = '../m.bt' }, { name = 'b', source = '../chief.bt' }]
        [[step]]\nexpect.called = ['start a.shoot']";
    let folder = folder(&[
        ("m.bt", RAIDER),
        ("chief.bt", CHIEF),
        ("tests/base.toml", base),
        ("tests/more.toml", "include = 'base.toml'\n[[step]]\nexpect.running = []"),
        (
            "tests/other.toml",
            "include = 'base.toml'\nsource = '../m.bt'\nagent = [{ name = 'a' }, { name = 'z' }]
            [[step]]\nexpect.calls = ['start a.shoot', 'start z.shoot']",
        ),
    ]);
    let out = bt(&folder, "test --coverage tests").ok();
    assert!(out.contains("3 passed") && out.contains("m.bt:21: never entered: hide()"), "{out}");
    assert!(out.ends_with("10 of 15 nodes entered\n"), "{out}");
}

#[test]
fn always_reads_a_shared_variable_that_only_an_attached_program_declares() {
    let scenario = |ticks| {
        format!("[[step]]\nattach.job = 'job.bt'\nticks = {ticks}\nexpect.always = 'stock <= most'")
    };
    let folder = folder(&[
        ("p.bt", "var most = 2 slot job() tree main { job() }"),
        ("job.bt", "shared var stock: int tree main { stock += 1 }"),
        ("p.toml", &scenario(2)),
        ("more.toml", &format!("source = 'p.bt'\n{}", scenario(3))),
    ]);
    bt(&folder, "test p.toml").ok();
    let error = bt(&folder, "test more.toml").failed();
    assert!(error.contains("tick 3") && error.contains("stock = 3"), "{error}");
}
