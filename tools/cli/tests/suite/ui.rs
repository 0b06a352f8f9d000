//! The server of `bt ui`. The page itself is tested in `tools/browser/`.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::process::{Child, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{bt, command, folder};

pub struct Ui {
    child: Child,
    pub folder: TempDir,
    host: String,
    token: String,
}

impl Ui {
    /// Opens the first file.
    pub fn open(files: &[(&str, &str)]) -> Self {
        let folder = folder(files);
        let mut command = command(folder.path(), &format!("ui --no-open {}", files[0].0));
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let address = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let ["http:", "", host, token, ""] = address.split('/').collect::<Vec<_>>()[..] else {
            panic!("{address}")
        };
        Self { child, folder, host: host.into(), token: token.into() }
    }

    fn http(&self, request: &str, headers: &str, body: &str) -> (u16, String) {
        let (mut stream, mut reply) = (TcpStream::connect(&self.host).unwrap(), String::new());
        let length = body.len();
        write!(stream, "{request} HTTP/1.1\r\n{headers}\r\nContent-Length: {length}\r\n\r\n{body}")
            .unwrap();
        stream.shutdown(Shutdown::Write).unwrap();
        stream.read_to_string(&mut reply).unwrap();
        (reply[9..12].parse().unwrap(), reply.split_once("\r\n\r\n").unwrap().1.into())
    }

    pub fn ask(&self, request: Value) -> Value {
        let (status, body) = self.http(
            &format!("POST /{}/api", self.token),
            &format!("Host: {}", self.host),
            &request.to_string(),
        );
        assert_eq!(status, 200, "{body}");
        serde_json::from_str(&body).unwrap()
    }

    pub fn news(&self) -> Value {
        self.ask(json!({ "verb": "news" }))["result"].take()
    }

    /// Boxes are given by their labels. Gives the error, if there is one.
    pub fn edit(&self, edit: Value) -> Value {
        self.ask(self.begin(edit))["error"].take()
    }

    /// The request for an edit that begins now. `a()#2` is the second box with that label.
    pub fn begin(&self, mut edit: Value) -> Value {
        let version = self.news()["version"].take();
        let items = version["program"]["items"].as_array().unwrap();
        for key in ["item", "at"] {
            if let Some(name) = edit.get_mut(key) {
                let given = name.as_str().unwrap();
                let (label, number) = given.split_once('#').unwrap_or((given, "1"));
                let mut alike = items.iter().filter(|item| item["label"] == label);
                let item = alike.nth(number.parse::<usize>().unwrap() - 1);
                *name = item.unwrap_or_else(|| panic!("no {given} in {items:?}"))["id"].clone();
            }
        }
        json!({ "verb": "edit", "since": version["editing"]["stamp"], "edit": edit })
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap()
    }
}

impl Drop for Ui {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

const DECLARATIONS: &str =
    "var n: int\nevent hit\naction a()\naction b(x: int = 1, y: int = 2)\ncondition c()\n";

#[test]
fn only_the_holder_of_the_token_at_our_own_origin_is_served() {
    let files = [("p.bt", "tree main { success() }")];
    let ui = Ui::open(&files);
    let (token, host) = (&ui.token, &ui.host);
    assert!(
        host.starts_with("127.0.0.1:") && token.len() == 32 && *token != Ui::open(&files).token
    );
    let (page, ours) = (format!("/{token}/"), format!("Host: {host}"));
    for (path, headers, status) in [
        (page.clone(), ours.clone(), 200),
        (page.clone(), format!("{ours}\r\nOrigin: http://{host}"), 200),
        (page.clone(), format!("{ours}\r\nOrigin: http://example.invalid"), 403),
        (page.clone(), format!("{ours}\r\nOrigin: null"), 403),
        (page.clone(), ours.replace("127.0.0.1", "example.invalid"), 403),
        (page.clone(), "Accept: */*".into(), 403),
        ("/".into(), ours.clone(), 403),
        ("//".into(), ours.clone(), 403),
        (format!("/{}/", &token[..31]), ours.clone(), 403),
        (format!("/{}x/", &token[..31]), ours.clone(), 403),
        (format!("{page}p.bt"), ours.clone(), 404),
        (format!("{page}../p.bt"), ours.clone(), 404),
    ] {
        assert_eq!(ui.http(&format!("GET {path}"), &headers, "").0, status, "{path} {headers}");
    }
    assert_eq!(ui.http(&format!("POST {page}api"), &ours, "{").0, 400);
    assert!(bt(".", "ui --attach 192.0.2.1:1").err.contains("only on loopback"));
}

#[test]
fn connections_that_stay_silent_hold_up_no_other() {
    let ui = Ui::open(&[("p.bt", "tree main { success() }")]);
    let mut silent: Vec<_> = (0..20).map(|_| TcpStream::connect(&ui.host).unwrap()).collect();
    write!(
        silent[0],
        "POST /{}/api HTTP/1.1\r\nHost: {}\r\nContent-Length: 9999\r\n\r\n",
        ui.token, ui.host
    )
    .unwrap();
    assert_eq!(ui.news()["version"]["title"], "p.bt");
}

#[test]
fn the_page_cannot_reach_other_files() {
    let source = "tree main { success() }\n";
    let ui = Ui::open(&[("in/p.bt", source), ("other.bt", "var secret: int")]);
    let refusal =
        ui.edit(json!({ "what": "declare", "name": "n", "ty": "int\nimport \"../other.bt\"" }));
    assert_eq!(
        (refusal, &*ui.read("in/p.bt")),
        (json!("imports cannot be changed from here"), source)
    );
    let refusal = ui.ask(json!({ "verb": "save_scenario", "name": "../out" }));
    assert!(refusal["error"].as_str().unwrap().contains("only letters"));
    assert!(!ui.folder.path().join("out.toml").exists());
}

#[test]
fn a_box_that_does_not_exist_is_an_error() {
    let ui = Ui::open(&[("p.bt", "tree main { success() }")]);
    let revision = ui.news()["revision"].take();
    assert!(
        ui.ask(json!({ "verb": "form", "revision": revision, "item": 99 }))["error"].is_string()
    );
    let mut request = ui.begin(json!({ "what": "delete", "item": "success()" }));
    request["edit"]["item"] = "/99".into();
    assert!(ui.ask(request)["error"].as_str().unwrap().contains("no longer in the program"));
    ui.ask(json!({ "verb": "why", "revision": revision, "tick": 0, "item": 99 }));
    assert_eq!(ui.news()["revision"], revision);
}

#[test]
fn an_edit_changes_little_and_keeps_the_look_of_the_file() {
    let moved = |item, place, at| json!({ "what": "move", "item": item, "place": place, "at": at });
    let added =
        |entry, place, at| json!({ "what": "add", "entry": entry, "place": place, "at": at });
    let argument =
        |item, name, text| json!({ "what": "argument", "item": item, "name": name, "text": text });
    let deleted = |item| json!({ "what": "delete", "item": item });
    for (before, edit, after) in [
        ("{  a()  b()  }", moved("b()", "before", "a()"), "{  b() a()  }"),
        (
            "{\n\ta() // one\n\t// two\n\tb()\n}",
            moved("a()", "after", "b()"),
            "{\n\t// two\n\tb()\n\ta() // one\n}",
        ),
        ("{\n  a()\n  b()\n}", added("wait", "after", "a()"), "{\n  a()\n  wait(1s)\n  b()\n}"),
        (
            "{\n  // one\n  a() // two\n  // three\n  b()\n}",
            deleted("a()"),
            "{\n  // three\n  b()\n}",
        ),
        ("{  repeat { a() } }", deleted("a()"), "{  repeat { success() } }"),
        ("{  repeat { success() } }", added("a", "inside", "repeat"), "{  repeat { a() } }"),
        ("{  if(n > 0) { a() } else { b() } }", deleted("else"), "{  if(n > 0) { a() } }"),
        (
            "{  if(n > 0) { a() } else { b() } }",
            added("c", "inside", "else"),
            "{  if(n > 0) { a() } else { b() c() } }",
        ),
        (
            "{  utility selector { score(1) { a() } } }",
            added("b", "after", "score(1)"),
            "{  utility selector { score(1) { a() } score(0.5) { b() } } }",
        ),
        (
            "{  a() }",
            json!({ "what": "wrap", "item": "a()", "entry": "timeout" }),
            "{  timeout(1s) { a() } }",
        ),
        ("{  b() }", argument("b()", "y", "n + 1"), "{  b(y: n + 1) }"),
        ("{  b(3, 4) }", argument("b(3, 4)", "y", ""), "{  b(3) }"),
        ("{  n = 1 }", json!({ "what": "head", "item": "n = 1", "text": "n += 2" }), "{  n += 2 }"),
    ] {
        for line_end in ["\n", "\r\n"] {
            let file = |body| format!("{DECLARATIONS}tree main {body}\n").replace('\n', line_end);
            let ui = Ui::open(&[("p.bt", &file(before))]);
            assert_eq!(
                (ui.edit(edit.clone()), ui.read("p.bt")),
                (Value::Null, file(after)),
                "{edit}"
            );
        }
    }
}

#[test]
fn typed_text_can_neither_lose_a_comment_nor_hide_a_node_in_one() {
    let source =
        format!("{DECLARATIONS}tree main {{\n    a() c()\n    b(x: 1, /* why */ y: 2)\n}}\n");
    let ui = Ui::open(&[("p.bt", &source)]);
    let b = "b(x: 1, y: 2)";
    for edit in [
        json!({ "what": "head", "item": "a()", "text": "a() // note" }),
        json!({ "what": "head", "item": b, "text": "b()" }),
        json!({ "what": "argument", "item": b, "name": "x", "text": "" }),
        json!({ "what": "argument", "item": b, "name": "y", "text": "" }),
    ] {
        assert!(ui.edit(edit).as_str().unwrap().contains("comment"));
    }
    assert_eq!(ui.read("p.bt"), source);
}

#[test]
fn none_is_saved_as_none_though_the_program_has_that_word() {
    let source = r#"var s: string? = "none" action a() action b() tree main { if(s != none) { a() } else { b() } }"#;
    let ui = Ui::open(&[("p.bt", source)]);
    ui.ask(json!({ "verb": "act", "deed": { "what": "set", "name": "s", "text": "none" } }));
    ui.ask(json!({ "verb": "tick" }));
    ui.ask(json!({ "verb": "save_scenario", "name": "p" }));
    let saved = ui.read("p.toml");
    assert!(saved.contains("s = {}") && saved.contains("start b"), "{saved}");
}

#[test]
fn a_saved_scenario_keeps_what_was_included_and_the_order_of_answers() {
    let source = format!("{DECLARATIONS}tree main {{ b(1) b(2) a() }}");
    let base = "[[step]]\nanswer = { b = 'failure', 'b(1, _)' = 'success' }\nfor = '200ms'";
    let top = "include = 'base.toml'
        [[step]]
        answer = { 'b(2, _)' = 'failure', b = 'failure' }
        ticks = 0
        [[step]]
        answer = { 'b(1, _)' = 'success', 'b(2, _)' = 'running' }";
    let ui = Ui::open(&[("p.bt", &source), ("base.toml", base), ("p.toml", top)]);
    assert_eq!(ui.news()["sandbox"]["ticksInScript"], 3);
    (0..3).for_each(|_| _ = ui.ask(json!({ "verb": "tick" })));
    ui.ask(json!({ "verb": "save_scenario", "name": "saved" }));
    let saved = ui.read("saved.toml");
    assert!(saved.contains("ticks = 2") && saved.contains("status = \"running\""), "{saved}");
    bt(&ui.folder, "test saved.toml").ok();
}

#[test]
fn a_node_moves_between_files_and_one_undo_restores_both() {
    let library = format!("{DECLARATIONS}tree rest {{ wait(1s) }}\n");
    let main = "import \"lib.bt\"\ntree main { a() rest() }\n";
    let ui = Ui::open(&[("p.bt", main), ("lib.bt", &library)]);
    assert_eq!(
        ui.edit(json!({ "what": "move", "item": "a()", "place": "before", "at": "wait(1s)" })),
        Value::Null
    );
    assert_eq!(
        [ui.read("p.bt"), ui.read("lib.bt")],
        [main.replace("a() ", ""), library.replace("wait", "a() wait")]
    );
    ui.ask(json!({ "verb": "undo", "revision": ui.news()["revision"] }));
    assert_eq!([ui.read("p.bt"), ui.read("lib.bt")], [main, &library]);
}

#[test]
fn everything_in_the_palette_can_be_added() {
    let source = format!("{DECLARATIONS}tree main {{ a() }}\n");
    let ui = Ui::open(&[("p.bt", &source)]);
    let (news, mut refused) = (ui.news(), Vec::new());
    let palette = news["version"]["editing"]["palette"].as_array().unwrap();
    for entry in palette {
        let error = ui
            .edit(json!({ "what": "add", "entry": entry["name"], "place": "before", "at": "a()" }));
        assert_eq!(error.is_null(), ui.read("p.bt") != source);
        refused.extend(error.is_string().then(|| entry["name"].as_str().unwrap()));
        ui.ask(json!({ "verb": "undo", "revision": ui.news()["revision"] }));
    }
    // A case, a weight and a score need their own sorts of parent, and a tree cannot call itself.
    assert!(palette.len() > 25);
    assert_eq!(refused, ["case", "weight", "score", "main"]);
}

#[test]
fn trees_that_take_blocks_are_edited_as_decorators_and_composites() {
    let library = "default tree special { a() }\ncondition low() = n < 1\n\
        tree slowly(limit: duration, body: tree) { timeout(limit) { body() } }\n\
        tree either(work: tree, after: tree) { work() after() }\n";
    let program = |body: &str| {
        format!("{DECLARATIONS}{library}tree special {{ {body} }}\ntree main {{ special() }}\n")
    };
    let ui = Ui::open(&[("p.bt", &program("b()"))]);
    let edits = [
        (json!({ "what": "wrap", "item": "b()", "entry": "slowly" }), "slowly(1s) { b() }"),
        (
            json!({ "what": "argument", "item": "slowly(1s)", "name": "limit", "text": "2s" }),
            "slowly(2s) { b() }",
        ),
        (
            json!({ "what": "add", "entry": "low", "at": "body()", "place": "inside" }),
            "slowly(2s) { b() low() }",
        ),
        (
            json!({ "what": "wrap", "item": "b()", "entry": "either" }),
            "slowly(2s) { either { b() success() } low() }",
        ),
        (
            json!({ "what": "add", "entry": "c", "at": "either", "place": "inside" }),
            "slowly(2s) { either { b() c() } low() }",
        ),
        (
            json!({ "what": "delete", "item": "b()" }),
            "slowly(2s) { either { success() c() } low() }",
        ),
        (
            json!({ "what": "add", "entry": "a", "at": "special()", "place": "inside" }),
            "slowly(2s) { either { success() c() } low() } a()",
        ),
    ];
    for (edit, body) in edits {
        assert_eq!(ui.edit(edit), Value::Null);
        assert_eq!(ui.read("p.bt"), program(body));
    }
    let refusal = ui.edit(json!({ "what": "add", "entry": "a", "at": "c()", "place": "after" }));
    assert!(refusal.as_str().unwrap().contains("one node for each of its blocks"), "{refusal}");
}
