//! `run` and `test`, and the scenario format.

use std::fs;

use serde_json::json;

use crate::{bt, folder, json_lines, repository};

const PROGRAM: &str = r#"enum Mood { calm, angry }
var n: int  var f = 0.1  var d = 1500ms  var s = "x"  var v: vec3  var h: handle?  var m: Mood
event ping
action go(speed: float = 2, ref who: handle?)
condition near()
query size() -> float
slot job()
tree main { on(ping) { success() } }
tree walk { go(who: ref h) log("size", size(), random(0, 999999), "y") }
"#;

#[test]
fn every_case_and_example_passes() {
    assert!(
        bt(repository(), "test tools/cli/tests/cases").ok().ends_with("\n39 passed, 0 failed\n")
    );
    assert!(bt(repository(), "test examples").ok().ends_with("\n13 passed, 0 failed\n"));
    let programs = "slayer/slayer dungeon/dungeon key_mover/key_mover villager/villager skills/hero skills/fireball skills/heal crowd/citizen \
        squad/rifleman squad/grenadier squad/warlord";
    bt(
        repository().join("examples"),
        &format!("check --deny-warnings {}.bt", programs.replace(' ', ".bt ")),
    )
    .ok();
}

#[test]
fn the_examples_scenarios_notice_sabotage() {
    for (example, file, right, wrong) in [
        ("skills", "fireball.bt", "damage_enemy(40)", "damage_enemy(4000)"),
        ("skills", "fireball.bt", "\"flames\", 600ms", "\"flames\", 6s"),
        ("skills", "heal.bt", "channel(500ms)", "channel(5s)"),
        ("slayer", "slayer.bt", "speed: 3", "speed: 30"),
        ("slayer", "slayer.bt", "SIGHT = 6.0", "SIGHT = 60.0"),
        ("slayer", "slayer.bt", "in_range(enemy, REACH)", "in_range(enemy, SIGHT)"),
        ("dungeon", "dungeon.bt", "monster, ATTACK_RANGE", "monster, SEARCH_RANGE"),
        ("villager", "villager.bt", "go_to(Place.home)", "go_to(Place.tavern)"),
        ("villager", "villager.bt", "go_to(Place.field)", "go_to(Place.home)"),
        ("crowd", "citizen.bt", "speed: 6", "speed: 1.5"),
        ("squad", "soldier.bt", "play(Anim.reload", "play(Anim.throw"),
        ("squad", "soldier.bt", "play(Anim.flinch", "play(Anim.roar"),
        ("squad", "soldier.bt", "play(Anim.die", "play(Anim.flinch"),
        ("squad", "soldier.bt", "play(Anim.aim", "play(Anim.roar"),
        ("squad", "grenadier.bt", "play(Anim.throw", "play(Anim.aim"),
        ("squad", "warlord.bt", "play(Anim.roar", "play(Anim.die"),
        ("squad", "soldier.bt", "DAMAGE = 6", "DAMAGE = 600"),
        ("squad", "rifleman.bt", "DAMAGE = 8", "DAMAGE = 9"),
        ("squad", "grenadier.bt", "damage: 30", "damage: 3"),
        ("squad", "warlord.bt", "DAMAGE = 12", "DAMAGE = 13"),
        ("squad", "warlord.bt", "2 * DAMAGE", "3 * DAMAGE"),
        ("squad", "soldier.bt", "vec3(29, 0, 1)", "vec3(29, 0, 10)"),
        ("squad", "soldier.bt", "vec3(29, 0, 10)", "vec3(29, 0, 9)"),
        ("squad", "soldier.bt", "vec3(20, 0, 7)", "vec3(29, 0, 1)"),
        ("squad", "soldier.bt", "hide_at(CRATE)", "hide_at(WALL)"),
    ] {
        let copy = folder(&[]);
        for entry in fs::read_dir(repository().join("examples").join(example)).unwrap() {
            let (path, name) = entry.map(|entry| (entry.path(), entry.file_name())).unwrap();
            let text = fs::read_to_string(path).unwrap();
            let text = if name == file { text.replace(right, wrong) } else { text };
            fs::write(copy.path().join(name), text).unwrap();
        }
        assert!(bt(&copy, "test .").err.starts_with("error: step "), "{wrong}");
    }
}

#[test]
fn text_says_what_ran_and_what_was_halted_and_why() {
    let cases = [
        "halt_before_takeover",
        "cleanup_always_runs",
        "target_vanishes",
        "utility_hysteresis",
        "race_halts_the_loser",
    ];
    insta::assert_snapshot!(
        cases
            .map(|case| bt(repository().join("tools/cli/tests/cases"), &format!("run {case}.bt"))
                .ok())
            .join("\n")
    );
}

#[test]
fn jsonl_has_every_value_as_scenarios_write_it() {
    let scenario = r#"tree = "walk"
        [[step]]
        answer = { go = ["running", "success"], size = 3 }
        write = { go = { who = -1 } }
        set = { v = [1, 2.5, -inf], m = "angry", s = "y" }
        [[step]]
        halt = true
        ticks = 0
        [[step]]
        unset = ["h"]
        write = { go = {} }
        dt = "1min"
        ticks = 2"#;
    let lines = json_lines(
        &bt(folder(&[("a.bt", PROGRAM), ("a.toml", scenario)]), "run a.bt --format jsonl").ok(),
    );
    assert_eq!(
        lines[0]["vars"],
        json!({"n": 0, "f": 0.1, "d": "1.5s", "s": "y", "v": [1.0, 2.5, "-inf"], "h": u64::MAX, "m": "angry"})
    );
    assert_eq!(
        lines[1]["calls"],
        json!([{"call": "halt", "name": "go"}, {"call": "start", "name": "go", "args": [2.0, null], "result": "running"}])
    );
    assert_eq!(
        [&lines[2]["tick"], &lines[2]["status"], &lines[2]["time"], &lines[2]["vars"]["h"]],
        [&json!(3), &json!("success"), &json!("120.1s"), &json!(null)]
    );
    assert!(lines[2]["logs"][0].as_str().unwrap().starts_with("size 3 "));
}

#[test]
fn the_command_line_overrides_the_scenario() {
    let folder = folder(&[
        ("a.bt", PROGRAM),
        ("s.toml", "source = \"gone.bt\"\ntree = \"walk\"\nseed = 1\n[[step]]\nticks = 3"),
    ]);
    let run = |flags: &str| {
        json_lines(&bt(&folder, &format!("run a.bt --scenario s.toml --format jsonl {flags}")).ok())
    };
    assert_eq!(
        ["", "--ticks 0", "--ticks 2", "--ticks 5"].map(|flags| run(flags).len()),
        [3, 0, 2, 5]
    );
    assert_eq!(run("--seed 1"), run(""));
    assert_ne!(run("--seed 2"), run(""));
    assert_eq!(
        [&run("--dt 2s --tree main")[1]["time"], &run("--tree main")[1]["status"]],
        ["4s", "failure"]
    );
    assert_eq!(json_lines(&bt(&folder, "run a.bt --format jsonl").ok()).len(), 1);
}

#[test]
fn every_error_in_a_scenario_points_at_its_line() {
    let scenario = r#"dt = 100
sead = 1
[[step]]
anser = {}
[[step]]
answer = { og = "running", go = "runing", near = "yes", size = true }
write = { go = { speed = 1 } }
set = { n = 1.5, d = "5", s = "z", v = [1, 2], h = "1", m = "Angry", job.x = 1 }
unset = ["n"]
raise = ["pong"]
attach = { job = "gone.bt" }
detach = ["jbo"]
ticks = -1
expect = { state = "running", calls = ["go", "start near"] }
"#;
    insta::assert_snapshot!(
        bt(folder(&[("a.bt", PROGRAM), ("a.toml", scenario)]), "test a.toml").failed()
    );
}

#[test]
fn test_shows_each_difference_and_goes_on() {
    let wrong = r#"source = "../a.bt"
tree = "walk"
[[step]]
answer = { go = "failure" }
expect = { status = "running", calls = ["start go", "halt go"], logs = ["hello"], vars = { n = 1, h = "none", d = "1.5s" } }
"#;
    let files = [
        ("a.bt", PROGRAM),
        ("a.toml", "[[step]]\nexpect.status = \"failure\""),
        ("more/0 wrong.toml", wrong),
        ("Cargo.toml", "[package]"),
        ("more/empty.toml", "source = \"../a.bt\""),
    ];
    let output = bt(folder(&files), "test .");
    assert_eq!(output.status, 1);
    insta::assert_snapshot!(format!("{}\n{}", output.out, output.err).replace('\\', "/"));
}

#[test]
fn scenarios_are_read_however_they_were_saved() {
    let clean = "# Café\n[[step]]\nset = { \"café\" = \"crème brûlée\" }\nexpect = { calls = [\"start thé\"], vars = { \"café\" = \"crème brûlée\" } }\n";
    let folder = folder(&[(
        "a.bt",
        "var café: string action thé(s: string) tree main { thé(\"crème brûlée\") }",
    )]);
    let marked = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let texts = [
        marked.clone(),
        clean.replace('\n', "\r"),
        clean.replace(" = ", "\u{a0}=\u{3000}\t"),
        clean.replace('é', "e\u{301}"),
    ];
    for bytes in texts
        .map(String::into_bytes)
        .into_iter()
        .chain([marked.encode_utf16().flat_map(u16::to_le_bytes).collect()])
    {
        fs::write(folder.path().join("a.toml"), bytes).unwrap();
        bt(&folder, "test .").ok();
    }
    for (bytes, cause) in [
        (clean.replace("\"start thé\"", "“start thé”").into_bytes(), "curly quotes"),
        (clean.replace("set =", "set ＝").into_bytes(), "full-width"),
        (b"# \x93\x47\n".into(), "Shift-JIS"),
    ] {
        fs::write(folder.path().join("a.toml"), bytes).unwrap();
        assert!(bt(&folder, "test .").failed().contains(cause), "{cause}");
    }
}
