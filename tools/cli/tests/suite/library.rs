//! The standard library: its scenarios, and how the commands, the page and the editor show it.

use serde_json::{Value, json};

use crate::editor::{Editor, each, place};
use crate::ui::Ui;
use crate::{bt, folder, repository};

const CASES: &str = "tools/cli/tests/library";

const DINER: &str = "import \"std\"
var seats: int
var is_open = true
action greet() action eat() action pay() action look()
tree main {
    once { greet() }
    selector {
        chance(0) { look() }
        recover(0) { failure() look() }
        claim(ref seats) { while_true(is_open) { tidy_after { eat() pay() } } }
        every(1s) { look() }
    }
}";

const EVENING: &str = "[[step]]
answer = { eat = \"running\", pay = [\"running\", \"success\"] }
[[step]]
set = { seats = 1 }
[[step]]
set = { is_open = false }
ticks = 4";

#[test]
fn every_scenario_passes_with_no_warning() {
    let report = bt(repository(), &format!("test --coverage {CASES}")).ok();
    assert!(report.contains("\n39 passed, 0 failed\n") && !report.contains("<std>"), "{report}");
    bt(repository(), &format!("check --deny-warnings {CASES}")).ok();
    bt(repository(), &format!("fmt --check {CASES} compiler/src/std.bt")).ok();
}

#[test]
fn each_example_in_the_docs_calls_its_tree() {
    let host =
        "import \"std\" var is_hungry: bool var free_seats: int action greet() action taunt()
        action look_around() action eat() action walk_home() action whistle() action sit()
        action drive() action back_up() action dig() action stow_shovel()";
    let pieces = Vec::from_iter(bt_compiler::internal::library::TEXT.split("```").skip(1));
    assert_eq!(pieces.len(), 16);
    for pair in pieces.chunks(2) {
        let example = pair[0].strip_prefix("bt").unwrap().replace("///", "");
        let name = example.trim_start().split([' ', '(']).next().unwrap();
        assert!(pair[1].starts_with(&format!("\ntree {name}(")), "{name}");
        bt_compiler::compile_source(&format!("{host} tree main {{ {example} }}")).unwrap();
    }
}

#[test]
fn the_commands_show_a_call_as_one_node() {
    let folder = folder(&[("m.bt", DINER), ("m.toml", EVENING)]);
    let commands = [
        "graph",
        "run",
        "run --why 1",
        "run --why 2",
        "run --why 3",
        "run --why 6",
        "test --coverage",
    ];
    let shown = commands
        .map(|command| format!("$ {command}\n{}", bt(&folder, &format!("{command} m.bt")).ok()));
    assert!(!shown.concat().contains("<std>"));
    insta::assert_snapshot!(shown.join("\n"));
}

#[test]
fn expand_opens_the_calls() {
    let source = "import \"std\" var n = 1 tree main { claim(ref n) { running() } }";
    let folder = folder(&[("m.bt", source)]);
    let picture = "main\n└─ claim(ref n)\n   └─ when(count > 0, abort: lower)\n      ├─ count -= 1\n      \
        └─ finally(count += 1)\n         └─ body()\n            └─ running()\n";
    assert_eq!(bt(&folder, "graph m.bt --expand").ok(), picture);
    let why = bt(&folder, "run m.bt --why 1 --expand").ok();
    assert!(why.contains("`finally(count += 1)` is running  <std>:"), "{why}");
}

#[test]
fn the_page_adds_a_tree_with_its_import() {
    let ui = Ui::open(&[(
        "p.bt",
        "// A guard.\n\naction a()\nvar every: int\n\ntree main {\n    a()\n}\n",
    )]);
    let news = ui.news();
    let palette = news["version"]["editing"]["palette"].as_array().unwrap();
    let offered =
        Value::from_iter(palette.iter().filter(|entry| entry["group"] == "library").cloned());
    let all_but_hidden =
        ["once", "chance", "while_true", "with_background", "claim", "recover", "tidy_after"];
    assert_eq!(each(&offered, "name"), all_but_hidden);

    for edit in [
        json!({ "what": "wrap", "item": "a()", "entry": "recover" }),
        json!({ "what": "add", "at": "recover(1)", "place": "inside", "entry": "claim" }),
        json!({ "what": "argument", "item": "recover(1)", "name": "count", "text": "3" }),
    ] {
        assert_eq!(ui.edit(edit), Value::Null);
    }
    let expected = "// A guard.\n\nimport \"std\"\n\naction a()\nvar every: int\n\ntree main {\n    \
        recover(3) {\n        a()\n        claim(ref every) { success() }\n    }\n}\n";
    assert_eq!(ui.read("p.bt"), expected);
}

#[test]
fn the_page_opens_a_call_and_never_edits_its_inside() {
    let source = "import \"std\" action a() tree main { once { a() } }";
    let ui = Ui::open(&[("p.bt", source)]);
    let labels = || each(&ui.news()["version"]["program"]["items"], "label").join(", ");
    let toggle = |item: usize| {
        ui.ask(json!({ "verb": "open", "revision": ui.news()["revision"], "item": item }))["error"]
            .take()
    };
    assert_eq!(labels(), "main, once, a()");
    assert_eq!(toggle(2), "only a call of the standard library can be opened");
    assert_eq!(toggle(1), Value::Null);
    assert!(labels().ends_with("body(), a(), done = true, check(done)"), "{}", labels());
    for edit in [
        json!({ "what": "delete", "item": "check(done)" }),
        json!({ "what": "head", "item": "check(done)", "text": "success()" }),
        json!({ "what": "move", "item": "a()", "at": "selector", "place": "inside" }),
        json!({ "what": "move", "item": "done = true", "at": "once", "place": "before" }),
    ] {
        assert!(ui.edit(edit).to_string().contains("the standard library cannot be changed"));
    }
    assert_eq!(toggle(1), Value::Null);
    assert_eq!((labels(), ui.read("p.bt")), ("main, once, a()".into(), source.into()));
}

#[test]
fn the_editor_explains_the_trees_and_does_not_rename_them() {
    let mut editor = Editor::new(&[]);
    let text = |main: &str| format!("import \"std\"\nvar n: int\ntree main {{ {main} }}");
    let on_name = text("cla‸im(ref n) { success() }");
    let hover = editor.ask("hover", &on_name).to_string();
    assert!(
        hover.contains("tree claim(ref count: int, body: tree)")
            && hover.contains("Takes one from"),
        "{hover}"
    );
    let definition = editor.ask("definition", &on_name);
    assert_eq!(definition["uri"], editor.uri("main.bt"));
    assert!(place(&definition["range"]).starts_with("0:7"), "{definition}");
    assert_eq!(editor.ask("references", &on_name).as_array().unwrap().len(), 1);
    assert_eq!(editor.ask("definition", "import \"s‸td\""), Value::Null);

    let offered = editor.ask("completion", &text("‸"));
    assert!(each(&offered, "label").contains(&"tidy_after"));
    let signature = editor.ask("signatureHelp", &text("recover(‸) { success() success() }"));
    assert_eq!(signature["signatures"][0]["label"], "recover(count: int) { work remedy }");

    for main in ["on‸ce { n = 1 }", "recover(co‸unt: n) { success() success() }"] {
        let refusal = editor.rename("main.bt", &text(main), "other").unwrap_err();
        assert!(refusal.contains("is part of the standard library"), "{refusal}");
    }
    assert_eq!(editor.rename("main.bt", &text("once { ‸n = 1 }"), "every").unwrap().len(), 1);
    assert!(editor.rename("main.bt", &text("once { ‸n = 1 }"), "once").is_err());

    let fixes = editor.ask("codeAction", "tree main { on‸ce { success() } }");
    assert_eq!(each(&fixes, "title"), ["Add `import \"std\"`"]);
}
