//! The page's edits to declarations, its choice of a tree, and edits that reach other programs.

use std::fs;

use serde_json::{Value, json};

use crate::bt;
use crate::ui::Ui;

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
    assert!(asked[0].as_str().unwrap().starts_with("`elite/sniper.bt` would no longer compile"));
    assert!(!ui.read("lib.bt").contains("duck"));
}

#[test]
fn a_rename_reaches_other_programs_and_one_undo_takes_all_of_it_back() {
    let ui = open_shared();
    let refusal = ui.edit(change(&ui, "duck", "name", "hide"));
    assert!(refusal.to_string().contains("broken.bt"), "{refusal}");
    fs::remove_file(ui.folder.path().join("broken.bt")).unwrap();

    let asked = agree(&ui, ui.begin(change(&ui, "duck", "name", "hide")));
    assert_eq!(asked, json!(["`elite/sniper.bt` would be changed too."]));
    assert_eq!(ui.read("elite/sniper.bt"), SNIPER.replace("duck", "hide"));
    agree(&ui, json!({ "verb": "undo" }));
    assert_eq!([ui.read("lib.bt"), ui.read("elite/sniper.bt")], [SHARED, SNIPER]);

    let asked =
        agree(&ui, ui.begin(json!({ "what": "rename", "item": "shoot()", "text": "fire" })));
    assert_eq!(asked, json!(["The scenario `p.toml` would no longer fit the program."]));
}
