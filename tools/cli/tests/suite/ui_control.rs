//! What the server of `bt ui` does with `match`, cursors, and events with data.

use serde_json::{Value, json};

use crate::bt;
use crate::ui::Ui;

const DECLARATIONS: &str = "enum P { x, y }\nvar n: int\nvar p: P\nevent hit\n\
    event noise(at: vec3, near: bool, loud: float = 1)\naction a()\naction b()\ncondition c()\n";

fn open(tree: &str) -> Ui {
    Ui::open(&[("p.bt", &format!("{DECLARATIONS}tree main {{ {tree} }}"))])
}

#[test]
fn an_edit_makes_what_a_match_or_a_raise_needs() {
    let add = |entry, place, at| json!({ "what": "add", "entry": entry, "place": place, "at": at });
    let set =
        |item, name, text| json!({ "what": "argument", "item": item, "name": name, "text": text });
    let delete = |item| json!({ "what": "delete", "item": item });
    let one = "match(p) { case(P.x) { a() } } else { b() }";
    let all = "match(p) { case(P.x, P.y) { a() } }";
    #[rustfmt::skip]
    let edits = [
        ("a()", add("match", "after", "a()"), Ok("a() match(p) { case(P.x) { success() } } else { success() }")),
        ("a()", json!({ "what": "wrap", "item": "a()", "entry": "match" }), Ok("match(p) { case(P.x) { a() } } else { success() }")),
        (one, add("b", "inside", "match(p)"), Ok("match(p) { case(P.x) { a() } case(P.y) { b() } } else { b() }")),
        (one, add("case", "before", "case(P.x)"), Ok("match(p) { case(P.y) { success() } case(P.x) { a() } } else { b() }")),
        (one, add("a", "inside", "else"), Ok("match(p) { case(P.x) { a() } } else { b() a() }")),
        (one, delete("case(P.x)"), Ok("match(p) { case(P.x) { success() } } else { b() }")),
        (one, add("case", "after", "a()"), Err("a `case` goes in a `match`")),
        (all, add("b", "inside", "match(p)"), Err("no value left")),
        ("match(n) { case(0) { a() } } else { b() }", delete("else"), Ok("match(n) { case(0) { a() } }")),
        ("match(n) { case(0, 2) { a() } } b()", json!({ "what": "move", "item": "b()", "place": "inside", "at": "match(n)" }),
            Ok("match(n) { case(0, 2) { a() } case(1) { b() } }")),
        ("match(n) { case(0, 2) { a() } }", set("case(0, 2)", "value 2", "3"), Ok("match(n) { case(0, 3) { a() } }")),
        ("raise(hit)", set("raise(hit)", "event", "noise"), Ok("raise(noise, at: vec3(0, 0, 0), near: c())")),
        ("raise(noise, none, true)", set("raise(noise, none, true)", "loud", "2"), Ok("raise(noise, none, true, loud: 2)")),
        ("on(hit) { a() }", set("on(hit)", "within", "2s"), Ok("on(hit, within: 2s) { a() }")),
        ("resuming sequence { a() }", set("resuming sequence", "at", "ref n"), Ok("resuming sequence(at: ref n) { a() }")),
    ];
    for (tree, edit, expected) in edits {
        let ui = open(tree);
        let (error, text) = (ui.edit(edit.clone()), ui.read("p.bt"));
        match expected {
            Ok(expected) => {
                let body = text.split_once("tree main {").unwrap().1.strip_suffix('}').unwrap();
                assert_eq!((body.trim(), error), (expected, Value::Null), "{edit}");
            }
            Err(refusal) => assert!(error.to_string().contains(refusal), "{edit}: {error}"),
        }
    }
}

#[test]
fn a_raise_from_the_palette_has_the_data_that_its_event_needs() {
    let ui = Ui::open(&[(
        "p.bt",
        "event e(n: int, who: handle?, t: duration = 1s) tree main { running() }",
    )]);
    let edit = json!({ "what": "add", "entry": "raise", "place": "before", "at": "running()" });
    assert_eq!(ui.edit(edit), Value::Null);
    assert!(ui.read("p.bt").contains("raise(e, n: 1, who: none) running()"));
}

#[test]
fn the_inspector_offers_only_what_would_compile() {
    let ui = open("on(noise) { match(p) { case(P.x) { a() } } else { b() } }");
    let choices = |item: usize| {
        let form =
            ui.ask(json!({ "verb": "form", "revision": ui.news()["revision"], "item": item }));
        let fields = form["result"]["fields"].as_array().unwrap().iter();
        Value::from_iter(
            fields.map(|field| (field["name"].as_str().unwrap(), field["choices"].clone())),
        )
    };
    let on = json!({ "event": ["hit", "noise"], "where": ["noise.near"], "within": [], "force": ["true", "false"] });
    assert_eq!(
        [1, 2, 3].map(choices),
        [
            on,
            json!({ "subject": ["n", "p", "noise.at", "noise.near", "noise.loud"] }),
            json!({ "value": ["P.y"] })
        ]
    );
}

#[test]
fn a_raise_with_data_is_played_and_saved() {
    let ui = open("on(noise) { running() }");
    let raise = |data: Value| {
        let deed = json!({ "what": "raise", "name": "noise", "data": data });
        ui.ask(json!({ "verb": "act", "deed": deed }))["error"].take()
    };
    assert_eq!(raise(json!([])), "`noise.at` needs a value of type `vec3`");
    assert_eq!(raise(json!(["1 2", "true"])), "`1 2` is not a value of type `vec3`");
    assert_eq!(raise(json!(["1 2 3", "true", ""])), Value::Null);
    ui.ask(json!({ "verb": "tick" }));
    let why = ui.ask(json!({ "verb": "why", "revision": ui.news()["revision"], "tick": 1 }));
    assert!(why.to_string().contains("at = vec3(1, 2, 3), near = true, loud = 1"), "{why}");

    ui.ask(json!({ "verb": "save_scenario", "name": "heard" }));
    let saved = ui.read("heard.toml");
    assert!(
        saved.contains("raise = [{ noise = { at = [1.0, 2.0, 3.0], near = true, loud = 1.0 } }]"),
        "{saved}"
    );
    bt(&ui.folder, "test heard.toml").ok();
}
