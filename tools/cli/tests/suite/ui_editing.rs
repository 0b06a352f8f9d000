//! The page's edits to nodes: what each does to the text and to the ids, and what can get in its way.

use std::fs;

use serde_json::{Value, json};

use crate::ui::Ui;

const DECLARATIONS: &str = "enum P { x, y }\nconst FAR = 9.5\nvar n: int\nvar p: P\nvar on: bool\n\
    event noise(at: vec3)\naction a()\naction b(x: int = 1)\naction go(to: vec3)\n\
    condition near(range: float)\ncondition find(ref found: int)\nquery far(x: int) -> float\n";

fn source(trees: &str) -> String {
    format!("{DECLARATIONS}tree main {{ {trees} }}\n")
}

fn open(body: &str) -> Ui {
    Ui::open(&[("p.bt", &source(body))])
}

fn on(what: &str, item: &str) -> Value {
    json!({ "what": what, "item": item })
}

fn typed(what: &str, item: &str, text: &str) -> Value {
    json!({ "what": what, "item": item, "text": text })
}

fn set(item: &str, name: &str, text: &str) -> Value {
    json!({ "what": "argument", "item": item, "name": name, "text": text })
}

fn add(entry: &str, place: &str, at: &str) -> Value {
    json!({ "what": "add", "entry": entry, "place": place, "at": at })
}

fn moved(item: &str, place: &str, at: &str) -> Value {
    json!({ "what": "move", "item": item, "place": place, "at": at })
}

fn ids(ui: &Ui) -> Vec<Value> {
    let items = ui.news()["version"]["program"]["items"].take();
    items.as_array().unwrap().iter().map(|item| item["id"].clone()).collect()
}

/// For each box below the root, its number among the old ids, or `+`.
fn origins(ui: &Ui, old: &[Value]) -> String {
    let number = |id| old.iter().position(|old| old == id).map_or("+".into(), |it| it.to_string());
    Vec::from_iter(ids(ui)[1..].iter().map(number)).join(" ")
}

#[test]
fn each_edit_changes_the_text_and_keeps_the_ids_through_undo_and_redo() {
    let paste = |text, at| json!({ "what": "paste", "text": text, "place": "after", "at": at });
    let wrap = |item, entry| json!({ "what": "wrap", "item": item, "entry": entry });
    let else_if = |item| json!({ "what": "else", "item": item, "has_condition": true });
    #[rustfmt::skip]
    let edits = [
        ("a() a() a()", on("delete", "a()#1"), "a() a()", "2 3"),
        ("a() a() a()", on("delete", "a()#2"), "a() a()", "1 3"),
        ("a() a()", add("a", "before", "a()#1"), "a() a() a()", "+ 1 2"),
        ("a() a() b()", moved("a()#1", "after", "b()"), "a() b() a()", "2 3 1"),
        ("b() b()", set("b()#1", "x", "2"), "b(2) b()", "1 2"),
        ("a() a()", typed("head", "a()#2", "b()"), "a() b()", "1 2"),
        ("repeat { a() }", wrap("repeat", "repeat"), "repeat { repeat { a() } }", "+ 1 2"),
        ("a()", wrap("a()", "utility selector"), "utility selector { score(0.5) { a() } }", "+ + 1"),
        ("repeat { a() } a()", on("duplicate", "repeat"), "repeat { a() } repeat { a() } a()", "1 2 + + 3"),
        ("success()", on("duplicate", "success()"), "success() success()", "1 +"),
        ("match(n) { case(0) { a() } }", on("duplicate", "case(0)"), "match(n) { case(0) { a() } case(1) { a() } }", "1 2 3 + +"),
        ("a() a()", paste("  b() a()\r\n", "a()#1"), "a() b() a() a()", "1 + + 2"),
        ("repeat { a() b() } a()", on("unwrap", "repeat"), "a() b() a()", "2 3 4"),
        ("selector { when(on) { a() b() } a() }", on("unwrap", "when(on)"), "selector { sequence { a() b() } a() }", "1 + 3 4 5"),
        ("if(on) { a() }", on("else", "if(on)"), "if(on) { a() } else { success() }", "1 2 + +"),
        ("if(on) { a() } else if(n > 0) { b() }", on("else", "if(on)"), "if(on) { a() } else if(n > 0) { b() } else { success() }", "1 2 3 4 + +"),
        ("if(on) { a() }", else_if("if(on)"), "if(on) { a() } else if(on) { success() }", "1 2 + +"),
        ("match(n) { case(0) { a() } }", on("else", "match(n)"), "match(n) { case(0) { a() } } else { success() }", "1 2 3 + +"),
        ("a() b()", add("var", "after", "b()"), "var local_1 = 0 a() b()", "+ 1 2"),
        ("var k = 1 var j = 2 a()", set("var k = 1 var j = 2", "local 2", ""), "var k = 1 a()", "1 2"),
        ("var k = 1 var j = 2 a()", set("var k = 1 var j = 2", "local 2", "var i: bool"), "var k = 1 var i: bool a()", "1 2"),
        ("var k = 1 n = k", typed("rename", "var k = 1", "j"), "var j = 1 n = j", "1 2"),
        // A placeholder gives way, on whichever side of it the node is dropped.
        ("selector { success() }", add("a", "after", "success()"), "selector { a() }", "1 +"),
        ("selector { success() } a()", moved("a()", "before", "success()"), "selector { a() }", "1 3"),
        ("repeat { var k = 1 success() }", add("a", "inside", "repeat"), "repeat { var k = 1 a() }", "1 2 +"),
        ("utility selector { score(0.5) {success()} }", add("a", "after", "score(0.5)"), "utility selector { score(0.5) { a() } }", "1 + +"),
        ("selector { a() success() }", add("b", "before", "success()"), "selector { a() b() success() }", "1 2 + 3"),
        ("check(near(1) && near(2))", set("check(near(1) && near(2))", "near 2.range", "FAR"), "check(near(1) && near(FAR))", "1"),
        ("finally(b(2)) { a() }", set("finally(b(2))", "b.x", ""), "finally(b()) { a() }", "1 2"),
        ("n = 1", set("n = 1", "variable", "p"), "p = p", "1"),
        ("n += 1", set("n += 1", "value", "n"), "n += n", "1"),
    ];
    for (before, edit, after, expected) in edits {
        let ui = open(before);
        let old = ids(&ui);
        assert_eq!(ui.edit(edit.clone()), Value::Null, "{edit}");
        assert_eq!((ui.read("p.bt"), &*origins(&ui, &old)), (source(after), expected), "{edit}");
        let new = ids(&ui);
        ui.ask(json!({ "verb": "undo" }));
        assert_eq!((ui.read("p.bt"), ids(&ui)), (source(before), old), "{edit}");
        ui.ask(json!({ "verb": "redo" }));
        assert_eq!(ids(&ui), new, "{edit}");
    }
}

#[test]
fn identical_siblings_change_places_and_each_call_keeps_its_own_boxes() {
    let ui = open("a() a()");
    let old = ids(&ui);
    ui.edit(moved("a()#1", "after", "a()#2"));
    assert_eq!(origins(&ui, &old), "2 1");

    let ui = open("t() t() } tree t { a() a()");
    let old = ids(&ui);
    ui.edit(on("delete", "a()#1"));
    assert_eq!(origins(&ui, &old), "1 3 4 6");
    ui.edit(on("delete", "t()#1"));
    assert_eq!(origins(&ui, &old), "4 6");
}

#[test]
fn an_edit_that_would_lose_something_is_refused() {
    let paste = |text| json!({ "what": "paste", "text": text, "place": "after", "at": "a()" });
    #[rustfmt::skip]
    let edits = [
        ("if(on) { a() } else { b() }", on("unwrap", "if(on)"), "`else` would be lost"),
        ("if(on) { a() } else { b() }", on("else", "if(on)"), "has an `else` already"),
        ("when(on) /* why */ { a() }", on("unwrap", "when(on)"), "remove a comment"),
        ("a()", on("else", "a()"), "only an `if` or a `match`"),
        ("a()", paste("} tree t { a()"), "does not hold nodes"),
        ("a()", paste("Dear Sir, …"), "does not hold nodes"),
        ("a()", paste("missing()"), "missing"),
        ("a()", typed("extract", "a()", "two words"), "is not a name"),
        ("a()", typed("extract", "a()", "b"), "declared twice"),
        ("a() b()", typed("rename", "a()", "b"), "would clash"),
        ("wait(1s)", typed("rename", "wait(1s)", "b"), "no name of the program's"),
    ];
    for (body, edit, refusal) in edits {
        let ui = open(body);
        let error = ui.edit(edit.clone());
        assert!(error.to_string().contains(refusal), "{edit}: {error}");
        assert_eq!(ui.read("p.bt"), source(body));
    }
}

#[test]
fn an_extracted_tree_is_passed_the_locals_that_it_names() {
    let inner = "race { go(noise.at) find(ref k) b(j + times) body() }";
    let before = format!(
        "t(2) {{ a() }} }} tree t(times: int, body: tree) {{ var k = 1 var j = 2 on(noise) {{ {inner} }}"
    );
    let ui = open(&before);
    let old = ids(&ui);
    assert_eq!(ui.edit(typed("extract", "race", "hunt")), Value::Null);
    let tree = "\ntree hunt(times: int, body: tree, ref k: int, j: int, noise_at: vec3) {\n    \
        race { go(noise_at) find(ref k) b(j + times) body() }\n}\n";
    let call = "hunt(times, ref k, j, noise.at) { body() }";
    assert_eq!(ui.read("p.bt"), source(&before.replace(inner, call)) + tree);
    assert_eq!(origins(&ui, &old), "1 2 3 + 4 5 6 7 8 + 9");
}

#[test]
fn pickers_offer_what_has_the_right_type_where_the_node_is() {
    let ui = open(
        "var k = 2 on(noise) { service(1s, find(ref n)) { go(noise.at) check(near(1)) p = P.x } }",
    );
    let choices = |label: &str, name: &str| {
        let news = ui.news();
        let mut items = news["version"]["program"]["items"].as_array().unwrap().iter();
        let item = items.position(|item| item["label"] == label).unwrap();
        let form = ui.ask(json!({ "verb": "form", "revision": news["revision"], "item": item }));
        let mut fields = form["result"]["fields"].as_array().unwrap().iter();
        fields.find(|field| field["name"] == name).unwrap()["choices"].clone()
    };
    let steps = json!(["a()", "b()", "go(vec3(0, 0, 0))", "near(1)", "find(ref n)"]);
    assert_eq!(choices("service(1s, find(ref n))", "step"), steps);
    assert_eq!(choices("service(1s, find(ref n))", "find.found"), json!(["ref n", "ref k"]));
    assert_eq!(choices("go(noise.at)", "to"), json!(["noise.at"]));
    assert_eq!(choices("check(near(1))", "condition"), json!(["on", "near(1)"]));
    assert_eq!(choices("check(near(1))", "near.range"), json!(["n", "k", "FAR", "far(1)"]));
    assert_eq!(choices("p = P.x", "value"), json!(["p", "P.x", "P.y"]));
}

#[test]
fn an_edit_that_began_before_another_editor_saved_goes_to_its_own_node_or_nowhere() {
    let longer = || set("wait(1s)", "duration", "5s");
    #[rustfmt::skip]
    let edits = [
        ("wait(1s) a()", longer(), "wait(9s) wait(1s) a()", Ok("wait(9s) wait(5s) a()")),
        ("wait(1s) a()", longer(), "wait(9s) a()", Err("`wait(9s)` has changed on disk")),
        ("wait(1s) a()", longer(), "a()", Err("no longer in the program")),
        ("wait(1s) a()", longer(), "wait(1s) wait(1s) a()", Err("changed on disk")),
        ("a() b()", moved("a()", "after", "b()"), "n = 1 a() b()", Ok("n = 1 b() a()")),
        ("repeat { a() } b()", moved("repeat", "after", "b()"), "repeat { a() n = 1 } b()", Ok("b() repeat { a() n = 1 }")),
        ("repeat { a() } b()", on("delete", "repeat"), "repeat { a() n = 1 } b()", Err("changed on disk")),
    ];
    for (before, edit, theirs, expected) in edits {
        let ui = open(before);
        let request = ui.begin(edit);
        fs::write(ui.folder.path().join("p.bt"), source(theirs)).unwrap();
        let error = ui.ask(request)["error"].take();
        assert_eq!(ui.read("p.bt"), source(expected.unwrap_or(theirs)), "{error}");
        assert!(error.to_string().contains(expected.err().unwrap_or("null")), "{theirs}: {error}");
    }
}

#[test]
fn only_the_edits_of_another_page_are_in_the_way() {
    for (second_page, expected) in [("one", "b(3)"), ("two", "b(2)")] {
        let ui = open("b()");
        let mut requests = ["2", "3"].map(|text| ui.begin(set("b()", "x", text)));
        (requests[0]["page"], requests[1]["page"]) = ("one".into(), second_page.into());
        requests.into_iter().for_each(|request| _ = ui.ask(request));
        assert_eq!(ui.read("p.bt"), source(expected));
    }
}

#[test]
fn a_node_that_can_never_run_and_any_new_warning_get_a_note() {
    let note = |body, edit| {
        let ui = open(body);
        ui.ask(ui.begin(edit))["result"]["note"].take()
    };
    let dead = "saved, but `b()` can never run there, as `running()` never fails";
    assert_eq!(note("selector { a() running() }", add("b", "inside", "selector")), dead);
    assert_eq!(note("selector { running() race { a() } }", add("b", "after", "a()")), dead);
    assert_eq!(note("selector { running() a() }", add("b", "before", "running()")), Value::Null);
    let warning = note("when(on) { n = 1 }", set("n = 1", "variable", "on"));
    assert!(warning.to_string().contains("saved, with a warning"), "{warning}");
}

#[test]
fn untouched_lines_keep_their_own_ends() {
    let file = |middle: &str| format!("action a()\r\n\ntree main {{\r  a()\n{middle}  a()\r\n}}\n");
    let utf16 = |text: String| {
        Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes))
    };
    for encode in [String::into_bytes, utf16] {
        let ui = open("a()");
        let path = ui.folder.path().join("p.bt");
        fs::write(&path, encode(file("  wait(1s)\r\n"))).unwrap();
        for (edit, middle) in [
            (set("wait(1s)", "duration", "2s"), "  wait(2s)\r\n"),
            (add("running", "after", "wait(2s)"), "  wait(2s)\r\n  running()\r\n"),
            (on("delete", "wait(2s)"), "  running()\r\n"),
        ] {
            assert_eq!(ui.edit(edit), Value::Null);
            assert_eq!(fs::read(&path).unwrap(), encode(file(middle)));
        }
    }
}

#[test]
fn a_pasted_tree_of_the_library_brings_its_import_and_a_copy_its_comments() {
    let ui = Ui::open(&[("p.bt", "tree main {\n    // Rest.\n    wait(1s)\n}\n")]);
    let text = ui.ask(json!({ "verb": "copy", "item": ids(&ui)[1] }))["result"].take();
    assert_eq!(text, "// Rest.\nwait(1s)");
    ui.edit(
        json!({ "what": "paste", "text": "once { wait(2s) }", "place": "inside", "at": "main" }),
    );
    let expected =
        "import \"std\"\n\ntree main {\n    // Rest.\n    wait(1s)\n    once { wait(2s) }\n}\n";
    assert_eq!(ui.read("p.bt"), expected);
}
