//! A scenario that `bt ui` saves passes, and fails once the program does something else.

use std::fs;

use serde_json::{Value, json};

use crate::bt;
use crate::ui::Ui;

fn save(ui: &Ui, name: &str) -> Value {
    ui.ask(json!({ "verb": "save_scenario", "name": name }))["error"].take()
}

/// Ticks, saves `saved.toml`, and gives its text.
fn play(ui: &Ui, ticks: usize) -> String {
    (0..ticks).for_each(|_| _ = ui.ask(json!({ "verb": "tick" })));
    assert_eq!(save(ui, "saved"), Value::Null);
    bt(&ui.folder, "test saved.toml").ok();
    ui.read("saved.toml")
}

/// Makes each change to a file in turn, and expects the saved scenario to fail with that message.
#[track_caller]
fn catches(ui: &Ui, file: &str, changes: &[(&str, &str, &str)]) {
    let (path, source) = (ui.folder.path().join(file), ui.read(file));
    for (old, new, message) in changes {
        assert!(source.contains(old), "{old}");
        fs::write(&path, source.replacen(old, new, 1)).unwrap();
        let error = bt(&ui.folder, "test saved.toml").failed();
        assert!(error.contains(message), "{old} to {new}: {error}");
    }
    fs::write(&path, source).unwrap();
}

#[test]
fn variables_arguments_and_logs_are_expected() {
    let source = r#"var total: int
        var spare: int
        action walk(speed: float)
        condition near(range: int)
        tree main { total += 1  near(3)  log("off", 1)  walk(2) }"#;
    let scenario = "[[step]]\nanswer = { near = true, walk = ['running', 'success'] }";
    let ui = Ui::open(&[("p.bt", source), ("p.toml", scenario)]);
    assert_eq!(
        play(&ui, 1),
        r#"source = "p.bt"
dt = "100ms"
seed = 0

[[step]]
answer = { near = true, walk = ["running", "success"] }
expect.status = "running"
expect.calls = ["start walk"]
expect.called = ["ask near(3)", "start walk(2)"]
expect.vars = { total = 1, spare = 0 }
expect.logs = ["off 1"]
"#
    );
    catches(
        &ui,
        "p.bt",
        &[
            ("+= 1", "+= 100", "expected `total` to be 1, but it is 100"),
            ("+= 1", "+= 1 spare = 2", "expected `spare` to be 0"),
            ("walk(2)", "walk(2.5)", "expected `start walk(2)`"),
            ("near(3)", "near(4)", "expected `ask near(3)`"),
            ("off", "on", "the logs differ"),
        ],
    );
}

#[test]
fn what_is_undone_later_in_a_run_of_ticks_is_expected() {
    let source = "var total: int
        action walk(speed: float)
        query speed(is_late: bool) -> float
        tree main {
            total += 1  wait(200ms)  total = 0
            walk(speed(now() > 3s && now() < 3.2s))
        }";
    let scenario = "[[step]]\nanswer = { walk = 'running', 'speed(true)' = 2 }
        dt = '50ms'\nticks = 100";
    let ui = Ui::open(&[("p.bt", source), ("p.toml", scenario)]);
    let saved = play(&ui, 100);
    assert_eq!(saved.matches("[[step]]").count(), 4, "{saved}");
    catches(
        &ui,
        "p.bt",
        &[("+= 1", "+= 100", "`total` to be 1"), ("3.2s", "3.1s", "expected `tick walk(2)`")],
    );
}

#[test]
fn awkward_values_are_expected_exactly() {
    // A type, a value, and another that is near it.
    let values = [
        ("float", "0.1", "0.10000001"),
        ("float", "3e38", "2e38"),
        ("float", "-3e9", "3e9"),
        ("float", "1e-40", "0"),
        ("float", "1.0 / 0", "-1.0 / 0"),
        ("float", "0.0 / 0", "0"),
        ("int", "-2147483647 - 1", "0"),
        ("vec3", "vec3(-0.1, 1e20, 0.0 / 0)", "vec3(-0.1, 1e20, 0)"),
        ("string", r#""it's \"so\" \\ (a.b), \n\t\0 नमस्ते""#, r#""it's""#),
        ("string", r#""e\u{301}""#, r#""e""#),
        ("string?", "none", r#""none""#),
        ("string?", r#""none""#, "none"),
        ("int?", "none", "0"),
        ("Mood", "Mood.calm", "Mood.wild"),
        ("duration", "-1.000000001s", "-1s"),
        ("handle?", "boss", "none"),
    ];
    let mut source = String::from("enum Mood { calm, wild }\nvar boss: handle?\n");
    let mut body = String::new();
    for (index, (ty, value, _)) in values.iter().enumerate() {
        source += &format!("var v{index}: {ty}\naction a{index}(x: {ty})\n");
        body += &format!("v{index} = {value}\na{index}({value})\nlog(v{index})\n");
    }
    // The strings stay in the program when their other uses are changed.
    let strings =
        values.iter().filter(|(ty, ..)| ty.starts_with("string")).map(|(_, value, _)| *value);
    source += &format!("tree main {{\n{body}log({})\n}}", Vec::from_iter(strings).join(", "));
    let ui = Ui::open(&[("p.bt", &source), ("p.toml", "[[step]]\nset = { boss = -2 }")]);
    play(&ui, 1);

    // A failure lists every variable that differs, but only the first call.
    for (index, (_, value, other)) in values.iter().enumerate() {
        let [old, new] = [value, other].map(|it| format!("v{index} = {it}\na{index}({it})"));
        fs::write(ui.folder.path().join("p.bt"), source.replacen(&old, &new, 1)).unwrap();
        let error = bt(&ui.folder, "test saved.toml").failed();
        for message in [format!("expected `v{index}` to be"), format!("expected `start a{index}(")]
        {
            assert!(error.contains(&message), "{value}: {error}");
        }
    }
}

#[test]
fn each_agent_the_group_and_attached_agents_are_expected() {
    let hero = r#"shared var kills: int
        var mana: int
        slot skill()
        tree main { kills += 1  mana += 2  log("hero")  skill() }"#;
    let skill = r#"shared var mana: int
        var target: string?
        var heat: int
        action burn(power: int)
        tree main { heat += 3  mana += 4  log("none")  burn(5) }"#;
    let scenario = "agent = [{ name = 'a' }, { name = 'b' }]
        [[step]]
        answer = { burn = 'running' }
        attach = { b.skill = 'skills/fire.bt' }
        ticks = 2
        [[step]]
        detach = ['b.skill']";
    let ui = Ui::open(&[("p.bt", hero), ("skills/fire.bt", skill), ("p.toml", scenario)]);
    let saved = play(&ui, 3);
    assert!(saved.contains("detach = [\"b.skill\"]") && saved.contains("halt b.burn"), "{saved}");
    catches(
        &ui,
        "p.bt",
        &[
            ("+= 1", "+= 100", "`kills` to be 2"),
            ("+= 2", "+= 100", "`a.mana` to be 2"),
            ("hero", "zero", "the logs differ"),
        ],
    );
    catches(
        &ui,
        "skills/fire.bt",
        &[
            ("+= 3", "+= 100", "`b.skill.heat` to be 3"),
            ("+= 4", "+= 100", "`b.skill.mana` to be 4"),
            ("burn(5)", "burn(6)", "`start b.burn(5)`"),
            ("\"none\"", "\"some\"", "the logs differ"),
        ],
    );
}

#[test]
fn a_name_may_be_in_any_script_but_is_never_a_path() {
    let ui = Ui::open(&[("in/p.bt", "tree main { success() }")]);
    assert_eq!(save(&ui, "early"), "there has been no tick to save");
    ui.ask(json!({ "verb": "tick" }));
    for name in ["परीक्षा", "ทดสอบที่๑", "می\u{200c}رود", "ボス・戦", "བོད་ཡིག"]
    {
        assert_eq!(save(&ui, name), Value::Null);
        bt(&ui.folder, &format!("test in/{name}.toml")).ok();
    }
    assert_eq!(save(&ui, "\u{1112}\u{1161}\u{11ab}.toml"), Value::Null);
    assert!(save(&ui, "한").as_str().unwrap().contains("exists"));
    for name in ["", " ", ".toml", "..", "../out", "..\\out", "a/b", "c:d", "a\0", "a\u{202e}b"] {
        assert!(save(&ui, name).as_str().unwrap().starts_with("a scenario"), "{name:?}");
    }
    assert_eq!(fs::read_dir(ui.folder.path()).unwrap().count(), 1);
    assert_eq!(fs::read_dir(ui.folder.path().join("in")).unwrap().count(), 7);
}
