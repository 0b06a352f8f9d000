//! The page's edits to declarations, its choice of a tree, and edits that reach other programs.

use std::fs;

use serde_json::{Value, json};

use crate::ui::Ui;
use crate::{bt, native};

/// The edit that changes a field of a declaration as that is now.
fn change(ui: &Ui, declaration: &str, name: &str, text: &str) -> Value {
    let fields = declared(ui, declaration)["fields"].take();
    let was = &fields.as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()["text"];
    json!({ "what": "redeclare", "declaration": declaration, "name": name, "was": was, "text": text })
}

fn delete(ui: &Ui, name: &str) -> Value {
    json!({ "what": "undeclare", "declaration": name, "was": declared(ui, name)["text"] })
}

fn declared(ui: &Ui, name: &str) -> Value {
    let all = ui.news()["version"]["editing"]["declarations"].take();
    all.as_array().unwrap().iter().find(|it| it["name"] == name).unwrap().clone()
}

#[test]
fn each_kind_is_declared_and_deleted() {
    let main = "tree main {\n    success()\n}\n";
    let ui = Ui::open(&[("p.bt", main)]);
    let members = ["at: vec3", "speed: float = 2"];
    for (mut edit, text) in [
        (json!({ "kind": "variable", "ty": "float", "value": "1.5" }), "var x: float = 1.5"),
        (json!({ "kind": "constant", "value": "2s" }), "const x = 2s"),
        (json!({ "kind": "enum", "members": ["a", "b"] }), "enum x { a, b }"),
        (json!({ "kind": "event", "members": members }), "event x(at: vec3, speed: float = 2)"),
        (json!({ "kind": "action", "members": members }), "action x(at: vec3, speed: float = 2)"),
        (json!({ "kind": "condition" }), "condition x()"),
        (json!({ "kind": "query", "ty": "int?" }), "query x() -> int?"),
        (json!({ "kind": "slot" }), "slot x()"),
        (json!({ "kind": "tree", "members": ["n: int"] }), "tree x(n: int) {\n    success()\n}"),
    ] {
        (edit["what"], edit["name"]) = ("declare".into(), "x".into());
        assert_eq!(ui.edit(edit), Value::Null);
        let is_tree = text.starts_with("tree");
        let expected =
            if is_tree { format!("{main}\n{text}\n") } else { format!("{text}\n\n{main}") };
        assert_eq!(ui.read("p.bt"), expected);
        assert_eq!((ui.edit(delete(&ui, "x")), &*ui.read("p.bt")), (Value::Null, main));
    }
    assert!(ui.edit(delete(&ui, "main")).is_string());
    assert_eq!(ui.read("p.bt"), main);
}

#[test]
fn each_part_of_a_declaration_can_be_changed() {
    #[rustfmt::skip]
    let changes = [
        ("var x: int", "starting value", "5", "var x: int = 5"),
        ("var x: int  =  5", "starting value", "", "var x: int"),
        ("shared var x = 5", "type", "float", "shared var x: float = 5"),
        ("const x = 1", "value", "2", "const x = 2"),
        ("enum x { a }", "values", "a, b", "enum x { a, b }"),
        ("enum x { a } var v = x.a", "value 1", "b", "enum x { b } var v = x.b"),
        ("event x", "fields", "n: int", "event x(n: int)"),
        ("action x(n: int)", "parameters", "", "action x()"),
        ("tree x(n: int) { running() }", "parameters", "", "tree x { running() }"),
        ("tree x(n: int) { log(n) }", "parameter 1", "m", "tree x(m: int) { log(m) }"),
        ("query x() -> int", "result", "float", "query x() -> float"),
        ("query x() -> int", "body", "1 + 1", "query x() -> int = 1 + 1"),
        ("action x() tree t { x() }", "name", "y", "action y() tree t { y() }"),
    ];
    for (before, name, text, after) in changes {
        let file = |declaration| format!("{declaration} // x\ntree main {{ running() }}");
        let ui = Ui::open(&[("p.bt", &file(before))]);
        assert_eq!(
            (ui.edit(change(&ui, "x", name, text)), ui.read("p.bt")),
            (Value::Null, file(after))
        );
    }
}

#[test]
fn a_declaration_that_is_used_or_has_changed_on_disk_stays() {
    let ui = Ui::open(&[("p.bt", "var n = 1\nvar m = 1\ntree main { n += 1 }")]);
    assert_eq!(ui.edit(delete(&ui, "n")), "`n` is still used, at p.bt:3");
    let edits = [change(&ui, "m", "starting value", "2"), delete(&ui, "m")];
    let theirs = "var n = 1\nvar m = 7\ntree main { n += 1 }";
    fs::write(ui.folder.path().join("p.bt"), theirs).unwrap();
    for edit in edits {
        assert!(ui.edit(edit).to_string().contains("changed on disk"));
    }
    assert_eq!(ui.read("p.bt"), theirs);
}

#[test]
fn the_chosen_tree_outlives_a_restart_and_a_rename_but_not_its_deletion() {
    let source = "action a() tree main { running() } tree rest { a() } tree t(n: int) { log(n) }";
    let ui = Ui::open(&[("p.bt", source)]);
    let editing = || ui.news()["version"]["editing"].take();
    let choose =
        |name: &str| ui.ask(json!({ "verb": "choose_tree", "name": name }))["error"].take();
    let root = || ui.news()["version"]["program"]["items"][0]["id"].take();
    let main = root();
    assert_eq!(editing()["trees"], json!(["main", "rest"]));
    assert!(choose("t").is_string() && editing()["tree"] == "main");

    assert_eq!(choose("rest"), Value::Null);
    assert_eq!(ui.edit(change(&ui, "rest", "name", "nap")), Value::Null);
    for verb in ["restart", "tick"] {
        ui.ask(json!({ "verb": verb }));
    }
    ui.ask(json!({ "verb": "save_scenario", "name": "nap" }));
    assert!(ui.read("nap.toml").contains("start a"));
    bt(&ui.folder, "test nap.toml").ok();
    fs::remove_file(ui.folder.path().join("nap.toml")).unwrap();

    assert_eq!(ui.edit(delete(&ui, "nap")), Value::Null);
    assert_eq!((editing()["tree"].take(), root()), (json!("main"), main));
}

const SHARED: &str = "action shoot()\naction duck()\ntree fight { shoot() }\n";
const SNIPER: &str = "import \"../lib.bt\"\r\ntree main { duck() fight() }\n";

fn open_shared() -> Ui {
    Ui::open(&[
        ("p.bt", "import \"lib.bt\"\ntree main { fight() }\n"),
        ("lib.bt", SHARED),
        ("elite/sniper.bt", SNIPER),
        ("broken.bt", "import \"lib.bt\"\ntree main { duck() nonsense() }\n"),
        ("p.toml", "[[step]]\nanswer = { shoot = 'running' }"),
    ])
}

/// Sends a request, which must ask first, and agrees. Gives what was asked.
fn agree(ui: &Ui, mut request: Value) -> Value {
    let before = ui.read("lib.bt");
    request["confirmed"] = ui.ask(request.clone())["result"]["confirm"].take();
    assert_eq!(ui.read("lib.bt"), before);
    assert_eq!(ui.ask(request.clone())["error"], Value::Null);
    request["confirmed"].take()
}

#[test]
fn an_edit_that_breaks_another_program_waits_for_the_user() {
    let ui = open_shared();
    let harmless = json!({ "what": "duplicate", "item": "shoot()" });
    assert_eq!(ui.ask(ui.begin(harmless))["result"]["confirm"], Value::Null);
    let asked = agree(&ui, ui.begin(delete(&ui, "duck")));
    assert_eq!(asked.as_array().unwrap().len(), 1);
    assert!(
        asked[0]
            .as_str()
            .unwrap()
            .starts_with(&native("`elite/sniper.bt` would no longer compile"))
    );
    assert!(!ui.read("lib.bt").contains("duck"));
}

#[test]
fn a_rename_reaches_other_programs_and_one_undo_takes_all_of_it_back() {
    let ui = open_shared();
    let refusal = ui.edit(change(&ui, "duck", "name", "hide"));
    assert!(refusal.to_string().contains("broken.bt"), "{refusal}");
    fs::remove_file(ui.folder.path().join("broken.bt")).unwrap();

    let asked = agree(&ui, ui.begin(change(&ui, "duck", "name", "hide")));
    assert_eq!(asked, json!([native("`elite/sniper.bt` would be changed too.")]));
    assert_eq!(ui.read("elite/sniper.bt"), SNIPER.replace("duck", "hide"));
    agree(&ui, json!({ "verb": "undo" }));
    assert_eq!([ui.read("lib.bt"), ui.read("elite/sniper.bt")], [SHARED, SNIPER]);

    let asked =
        agree(&ui, ui.begin(json!({ "what": "rename", "item": "shoot()", "text": "fire" })));
    assert_eq!(asked, json!(["The scenario `p.toml` would no longer fit the program."]));
}

#[test]
fn a_declaration_goes_in_the_chosen_file() {
    let ui = open_shared();
    let files = ui.news()["version"]["editing"]["files"].take();
    assert_eq!(files, json!([{ "index": 0, "path": "p.bt" }, { "index": 1, "path": "lib.bt" }]));
    let declare =
        |file| json!({ "what": "declare", "kind": "action", "name": "hop", "file": file });
    assert_eq!(ui.edit(declare(9)), "the program has no such file");
    assert_eq!(ui.edit(declare(1)), Value::Null);
    assert_eq!(ui.read("lib.bt"), SHARED.replace("duck()", "duck()\naction hop()"));
}

#[test]
fn each_scenario_that_an_edit_would_break_is_named() {
    let uses = "[[step]]\nanswer = { duck = 'running' }";
    let ui = Ui::open(&[
        ("lib.bt", SHARED),
        ("lib.toml", uses),
        ("tests/far.toml", &format!("source = '../lib.bt'\n{uses}")),
        ("tests/unharmed.toml", "source = '../lib.bt'\n[[step]]"),
        ("other.bt", SHARED),
        ("other.toml", uses),
    ]);
    let asked = agree(&ui, ui.begin(delete(&ui, "duck")));
    let unfit = ["lib.toml", "tests/far.toml"].map(native);
    let unfit = unfit.map(|path| format!("The scenario `{path}` would no longer fit the program."));
    assert_eq!(asked, json!(unfit));
}

#[test]
fn what_was_played_and_what_is_to_come_follow_a_rename() {
    let ui = Ui::open(&[
        (
            "lib.bt",
            "var hp = 1\nshared var loot = 0\nevent hit\naction go(n: int)\n\
             tree main { selector { on(hit) { hp += 100 } go(hp) } }\n",
        ),
        (
            "lib.toml",
            "[[step]]\nanswer = { 'go(_)' = 'running' }\nset = { hp = 7, loot = 3 }\n\
             [[step]]\n[[step]]\nraise = ['hit']\nset = { hp = 8 }",
        ),
    ]);
    let tick = || {
        assert_eq!(ui.ask(json!({ "verb": "tick" }))["error"], Value::Null);
        let frame = ui.news()["frames"].as_array_mut().unwrap().pop().unwrap();
        json!([frame["status"], frame["variables"], frame["shared"]])
    };
    assert_eq!(tick(), json!(["running", ["7"], ["3"]]));
    ui.ask(json!({ "verb": "break", "key": "hp", "on": true }));
    agree(&ui, ui.begin(change(&ui, "hp", "name", "health")));
    for (old, new) in [("loot", "gold"), ("hit", "struck"), ("go", "walk")] {
        assert_eq!(ui.edit(change(&ui, old, "name", new)), Value::Null);
    }
    assert_eq!(ui.news()["breakpoints"], json!(["health"]));
    assert_eq!(tick(), json!(["running", ["7"], ["3"]]));
    assert_eq!(tick(), json!(["success", ["108"], ["3"]]));

    assert_eq!(ui.news()["sandbox"]["isEdited"], true);
    assert_eq!(ui.ask(json!({ "verb": "save_scenario", "name": "new" }))["error"], Value::Null);
    bt(&ui.folder, "test new.toml").ok();

    // The file still has the old names.
    assert_eq!(ui.ask(json!({ "verb": "restart" }))["error"], Value::Null);
    assert!(ui.news()["sandbox"]["misfit"].to_string().contains("unknown variable `hp`"));
    assert_eq!(tick(), json!(["success", ["1"], ["0"]]));
}

#[test]
fn a_scenario_that_does_not_fit_is_an_error_only_if_it_was_asked_for() {
    let ui = Ui::open(&[("p.bt", "tree main { running() }"), ("p.toml", "[[step]]\nset.gone = 1")]);
    assert!(ui.news()["sandbox"]["misfit"].to_string().contains("unknown variable `gone`"));
    let error = bt(&ui.folder, "ui --no-open p.bt --scenario p.toml").failed();
    assert!(error.contains("unknown variable `gone`"), "{error}");
}

#[test]
fn a_breakpoint_outlives_the_renaming_of_its_tree() {
    let ui = Ui::open(&[("p.bt", "action go()\ntree first { go() }\n")]);
    let go = || ui.news()["version"]["program"]["items"][1]["id"].take();
    ui.ask(json!({ "verb": "break", "key": go(), "on": true }));
    assert_eq!(ui.edit(change(&ui, "first", "name", "second")), Value::Null);
    assert_eq!(ui.news()["breakpoints"], json!([go()]));
}

#[test]
fn agents_that_are_not_shown_follow_their_files() {
    let gives =
        |n| format!("shared var given = 0 tree main {{ repeat {{ given = {n} wait(50ms) }} }}");
    let takes = |n| gives(n).replace("given", "taken");
    let ui = Ui::open(&[
        ("p.bt", "shared var given = 0 shared var taken = 0 slot job() tree main { job() }"),
        ("job.bt", &gives(1)),
        ("other.bt", &takes(1)),
        (
            "p.toml",
            "[[agent]]\nname = 'b'\nsource = 'other.bt'\n[[agent]]\nname = 'a'\n\
             [[step]]\nattach.a.job = 'job.bt'\nticks = 3\n[[step]]\nattach.a.job = 'job.bt'",
        ),
    ]);
    let tick = || {
        ui.news();
        ui.ask(json!({ "verb": "tick" }));
        ui.news()["frames"].as_array_mut().unwrap().pop().unwrap()["shared"].take()
    };
    let save = |name, text: &str| fs::write(ui.folder.path().join(name), text).unwrap();
    assert_eq!(tick(), json!(["1", "1"]));
    save("job.bt", &gives(2));
    assert_eq!(tick(), json!(["2", "1"]));
    save("other.bt", &takes(3));
    assert_eq!(tick(), json!(["2", "3"]));
    // The step that attaches it again gives the new version too.
    assert_eq!(tick(), json!(["2", "3"]));
    save("job.bt", "tree main { nonsense() }");
    assert!(ui.news()["version"]["diagnostics"].to_string().contains("nonsense"));
    assert_eq!(tick(), json!(["2", "3"]));
}
