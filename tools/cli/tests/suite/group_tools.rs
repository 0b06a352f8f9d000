//! Groups in `run`, `dis`, `graph`, `fmt`, the language server, and the server of `bt ui`.

use std::fs;

use bt_debug::Debugger;
use bt_vm::{Agent, Bindings, Duration, Group, Program};
use serde_json::{Value, json};

use crate::editor::{Editor, each, edited};
use crate::groups::{AGENTS, CHIEF, RAIDER};
use crate::ui::Ui;
use crate::{bt, folder, json_lines};

const BARKER: &str = "shared var tokens: int = 1
shared var ready: duration
action bark()
action shoot()

tree main {
    selector {
        cooldown(1s, timer: ref ready) { bark() }
        when(tokens > 0, abort: lower) {
            tokens -= 1
            finally(tokens += 1) { shoot() }
        }
        running()
    }
}
";
const PAIR: &str = "agent = [{ name = 'a' }, { name = 'b' }]
    [[step]]\nanswer.shoot = 'running'\nticks = 2\n[[step]]\nhalt.b = true";

#[test]
fn a_run_says_which_agent_did_what_to_the_group() {
    let folder = folder(&[("m.bt", BARKER), ("m.toml", PAIR)]);
    let outputs = ["run m.bt", "run m.bt --why 2", "dis m.bt", "dis m.bt --stats", "graph m.bt"];
    insta::assert_snapshot!(outputs.map(|command| bt(&folder, command).ok()).join("\n"));

    let lines = json_lines(&bt(&folder, "run m.bt --format jsonl").ok());
    let brief = |line: &Value| {
        json!([line["tick"], line["agent"], line["shared"]["tokens"], line["shared_changes"]])
    };
    let expected = json!([
        [1, "a", 1, { "ready": "1.1s" }],
        [1, "b", 0, { "tokens": 0 }],
        [2, "a", 0, {}],
        [2, "b", 0, {}],
        [3, "a", 0, { "tokens": 0 }],
        [3, "b", 0, { "tokens": 1 }],
    ]);
    assert_eq!(lines.iter().map(brief).collect::<Value>(), expected);
    assert_eq!(lines[5]["calls"], json!([{ "call": "halt", "name": "shoot" }]));
}

#[test]
fn a_recording_has_the_shared_variables_and_timers_on_the_clock_of_the_group() {
    let source = "shared var n: int shared var ready: duration
        tree main { cooldown(1s, timer: ref ready) { n += 1 } }";
    let bytecode = bt_compiler::compile_source(source).unwrap();
    let program = Program::new(&bytecode, Bindings::<Group>::new().group(|group, _| group));
    let (mut agent, mut group) =
        (Agent::new(&program.unwrap(), 0), Group::new([&bytecode]).unwrap());
    let mut debugger = Debugger::new();
    debugger.record("guard", 0, 9);
    for _ in 0..2 {
        group.advance(Duration::from_millis(300));
        debugger.tick("guard", &mut agent, &mut group, Duration::ZERO);
    }
    let folder = folder(&[]);
    fs::write(folder.path().join("a.btr"), debugger.recording("guard", 0).unwrap()).unwrap();
    assert_eq!(bt(&folder, "run a.btr").ok().matches("  shared n = 1\n").count(), 1);
    let why = bt(&folder, "run a.btr --why 2").ok();
    assert!(why.contains("is cooling for another 700ms"), "{why}");
}

#[test]
fn the_page_watches_one_agent_of_a_scenario_and_saves_them_all() {
    let scenario = format!("{AGENTS}[[step]]\nanswer.shoot = 'running'\nwrite.look.found = 3");
    let ui = Ui::open(&[("m.bt", RAIDER), ("chief.bt", CHIEF), ("m.toml", &scenario)]);
    let tell = |request: Value| assert_eq!(ui.ask(request)["error"], Value::Null);
    let act = |deed: Value| tell(json!({ "verb": "act", "deed": deed }));
    assert_eq!(ui.news()["sandbox"]["agents"], json!(["a", "b", "chief"]));
    tell(json!({ "verb": "tick" }));
    tell(json!({ "verb": "watch", "agent": 1 }));
    act(json!({ "what": "set", "name": "tokens", "text": "4" }));
    act(json!({ "what": "set", "name": "health", "text": "2" }));
    act(json!({ "what": "halt" }));
    tell(json!({ "verb": "tick" }));
    let frame = ui.news()["frames"][2].take();
    assert_eq!(json!([frame["variables"][0], frame["shared"][0]]), json!(["2", "3"]));

    tell(json!({ "verb": "watch", "agent": 2 }));
    assert_eq!(ui.news()["version"]["title"], "chief.bt");
    let declare = |name: &str, ty: &str| {
        ui.edit(json!({ "what": "declare", "name": name, "ty": ty, "shared": true }))
    };
    assert_eq!(declare("calm", "event"), "only a variable can be shared");
    assert_eq!(declare("calm", "bool"), Value::Null);
    assert_eq!(ui.read("chief.bt"), CHIEF.replace("= 5\n", "= 5\nshared var calm: bool\n"));
    assert_eq!(ui.news()["frames"][0]["shared"], json!(["\"charge\"", "3", "false"]));

    tell(json!({ "verb": "save_scenario", "name": "saved" }));
    assert!(ui.read("saved.toml").contains(r#"["tick a.shoot", "start b.shoot", "#));
    bt(&ui.folder, "test saved.toml").ok();
    tell(json!({ "verb": "restart" }));
    let news = ui.news();
    assert_eq!(
        json!([news["sandbox"]["following"], news["frames"][0]["shared"][1]]),
        json!([2, "1"])
    );
    assert_eq!(ui.ask(json!({ "verb": "watch", "agent": 3 }))["error"], "there is no such agent");
}

#[test]
fn editing_offers_shared_variables_but_not_in_a_where() {
    let source = "shared var alarm: bool shared var ready: duration event hit
        tree main { on(hit) { cooldown(1s) { check(true) } } }";
    let ui = Ui::open(&[("m.bt", source)]);
    let news = ui.news();
    let choices = |label: &str, name: &str| {
        let items = news["version"]["program"]["items"].as_array().unwrap();
        let item = items.iter().position(|item| item["label"] == label).unwrap();
        let form = ui.ask(json!({ "verb": "form", "revision": news["revision"], "item": item }));
        let fields = form["result"]["fields"].as_array().unwrap();
        fields.iter().find(|field| field["name"] == name).unwrap()["choices"].clone()
    };
    assert_eq!(choices("check(true)", "condition"), json!(["alarm"]));
    assert_eq!(choices("cooldown(1s)", "timer"), json!(["ref ready"]));
    assert_eq!(choices("on(hit)", "where"), json!([]));
    let palette = &news["version"]["editing"]["palette"];
    assert!(["match(alarm)", "alarm = alarm"].iter().all(|it| each(palette, "head").contains(it)));
}

#[test]
fn the_language_server_completes_explains_and_renames_shared_variables() {
    let mut editor = Editor::new(&[]);
    let declarations = "shared var tokens = 2\nvar shared: int\n";
    for (typed, offered, not_offered) in [
        ("‸", "shared var", "tokens"),
        ("shared ‸", "var", "tree"),
        ("shared var alarm: ‸", "bool", "var"),
        ("tree t { when(‸", "tokens", "shared var"),
        ("tree t { ‸", "tokens", "shared var"),
        ("tree t {\nshared = 1 log(‸", "shared", "tree"),
    ] {
        let items = editor.ask("completion", &format!("{declarations}{typed}"));
        let labels = each(&items, "label");
        assert!(labels.contains(&offered) && !labels.contains(&not_offered), "{typed}: {labels:?}");
    }
    let text = format!("{declarations}tree main {{ tok‸ens -= shared }}");
    let hover = editor.ask("hover", &text);
    let expected = "shared var tokens: int = 2\n```\nIt belongs to the agent's group";
    assert!(hover["contents"]["value"].as_str().unwrap().contains(expected), "{hover}");
    let outline = editor.ask("documentSymbol", &text);
    assert_eq!(each(&outline, "detail")[..2], ["shared var tokens: int = 2", "var shared: int"]);

    let mut at = editor.edit("main.bt", &text);
    at["newName"] = "turns".into();
    let changes = editor.request("textDocument/rename", at).unwrap()["changes"].take();
    let text = text.replace('‸', "");
    assert_eq!(edited(&text, &changes[editor.uri("main.bt")]), text.replace("tokens", "turns"));
}

#[test]
fn the_formatter_keeps_shared_with_its_var() {
    let formatted = bt_grammar::format("var shared:int shared\nvar  n=1 tree t{shared=n}").unwrap();
    assert_eq!(formatted, "var shared: int\nshared var n = 1\n\ntree t {\n    shared = n\n}\n");
}
