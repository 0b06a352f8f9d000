//! `bt fmt`, `new`, `graph`, `completions`, `run --why`, and `test --coverage` and `--update`.

use std::fs;
use std::process::Stdio;

use crate::{bt, command, folder, repository};

const GUARD: &str = "\
var health: float = 35
var near: bool = true
condition sees()
action flee()
action slam()
action jab()

tree main {
    selector {
        when(health < 20 && sees()) { flee() }
        when(near) { cooldown(1.5s) { slam() } }
        limit(1) { jab() }
        running()
    }
}
";

#[test]
fn the_cases_and_examples_are_in_the_one_style() {
    let folders = "tools/cli/tests/cases tools/cli/templates examples benches bindings";
    assert_eq!(bt(repository(), &format!("fmt --check {folders}")).ok(), "");
}

#[test]
fn fmt_lays_out_everything_and_keeps_every_comment() {
    let long = "a_condition_with_a_long_name";
    let messy = format!(
        "// top\n\n\nimport   \"x.bt\";enum E{{a,b,}}enum F {{ a, // first\n b }}\nvar x:int?=-1--2;/* c */ const A=!(x<-1)\n\
         action f(ref a:int,b:E=E . a){{var s:int}}query q()->int\n/// doc\ntree main{{ // why\n\n\n\
         if(x>0){{f(ref x,b:E.b)}}else if(x<0){{x-=1}}else{{f(ref x)f(ref x)}}\n\n\n\
         when({long}>1&&{long}<2||{long}==3,abort:self){{/* only */}}\n\
         // bt: allow(unused)\nrepeat{{selector{{a()b()}}}}\n// last\n}}tree other{{a()}}// end"
    );
    let folder = folder(&[("a.bt", &messy)]);
    let check = bt(&folder, "fmt --check .");
    assert!(
        check.out.contains("\n+tree other {\n") && check.failed().contains("1 file would change")
    );
    assert_eq!(fs::read_to_string(folder.path().join("a.bt")).unwrap(), messy);
    bt(&folder, "fmt a.bt").ok();
    insta::assert_snapshot!(fs::read_to_string(folder.path().join("a.bt")).unwrap());
    bt(&folder, "fmt --check a.bt").ok();
}

#[test]
fn fmt_keeps_the_encoding_and_line_ends_and_leaves_a_broken_file_alone() {
    let utf16 = |text: &str| {
        [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
    };
    type Encode<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let encodings: [Encode; 4] = [
        &|text| text.replace('\n', "\r\n").into(),
        &|text| text.replace('\n', "\r").into(),
        &|text| format!("\u{feff}{text}").into(),
        &|text| utf16(&text.replace('\n', "\r\n")),
    ];
    let folder = folder(&[("broken.bt", "tree   main { wait(1s }")]);
    for encode in encodings {
        fs::write(folder.path().join("good.bt"), encode("/* 体\n*/tree t{a()}")).unwrap();
        assert!(bt(&folder, "fmt .").failed().contains("broken.bt:1:"));
        assert_eq!(
            fs::read(folder.path().join("good.bt")).unwrap(),
            encode("/* 体\n*/ tree t {\n    a()\n}\n")
        );
    }
    assert_eq!(
        fs::read_to_string(folder.path().join("broken.bt")).unwrap(),
        "tree   main { wait(1s }"
    );
}

#[test]
fn fmt_does_not_change_which_warnings_are_allowed() {
    let source = "var a: int; var b: int // bt: allow(unused)\n// bt: allow(unused)\nevent c event d\nvar x: int\n\
        tree main { when(x > 0) {\n x -= 1\n } // bt: allow(self_abort)\n if(x > 0) { log() } // one\n else { log() } }";
    let folder = folder(&[("a.bt", source)]);
    bt(&folder, "fmt a.bt").ok();
    bt(&folder, "fmt --check a.bt").ok();
    let warnings = bt(&folder, "check a.bt").err;
    assert_eq!(
        warnings
            .lines()
            .filter(|line| line.starts_with("warning"))
            .map(|line| &line[..19])
            .collect::<Vec<_>>(),
        ["warning[self_abort]"]
    );
    assert!(
        fs::read_to_string(folder.path().join("a.bt")).unwrap().contains("} // one\n    else {\n")
    );
}

#[test]
fn why_tells_what_happened_and_not_what_was_noted_afterwards() {
    let (fails, raises) = (
        "answer = { a = \"failure\" }\nraise = [\"e\"]",
        "answer = { a = \"running\" }\nraise = [\"e\"]",
    );
    for (body, step, tick, expected) in [
        ("selector { on(e) { a() } running() }", fails, 1, "`on(e)` failed"),
        (
            "selector { when(x == 0) { x = 1 a() } running() }",
            fails,
            1,
            "was true, but its body failed: x = 0",
        ),
        ("selector { when(x == 0) { x = 1 a() } running() }", raises, 2, "turned false: x = 1"),
        ("on(e) { a() }", raises, 2, "took its event again  "),
        (
            "selector { sequence { var l: int = n log(l) } running() }",
            fails,
            1,
            "`var l: int = n` failed: an initial value is none",
        ),
        ("limit(n) { a() }", fails, 1, "entries so far = 0, n = none"),
        ("check(x > 0 // hurt\n || n == 1)", fails, 1, "`check(x > 0 || n == 1)` was false"),
    ] {
        let source = format!("var x: int var n: int? event e action a() tree main {{ {body} }}");
        let folder =
            folder(&[("a.bt", &source), ("a.toml", &format!("[[step]]\n{step}\n").repeat(2))]);
        let explained = bt(&folder, &format!("run a.bt --why {tick}")).ok();
        assert!(explained.contains(expected), "{explained}");
    }
}

#[test]
fn fmt_takes_the_deepest_nesting_that_parses() {
    let source = format!("const A = {}1{}", "(".repeat(4000), ")".repeat(4000));
    let folder = folder(&[("a.bt", &source)]);
    bt(&folder, "fmt a.bt").ok();
    bt(&folder, "fmt --check a.bt").ok();
}

#[test]
fn new_passes_at_once_and_overwrites_nothing() {
    let folder = folder(&[("taken.toml", "mine")]);
    bt(&folder, "new ai/guard.v2").ok();
    bt(&folder, "check --deny-warnings ai/guard.v2.bt").ok();
    assert!(bt(&folder, "test --coverage ai").ok().ends_with("4 of 4 nodes entered\n"));
    assert!(bt(&folder, "new ai/guard.v2.bt").failed().contains("exists already"));
    assert!(bt(&folder, "new taken").failed().contains("taken.toml"));
    assert!(!folder.path().join("taken.bt").exists());
    assert!(bt(&folder, "new ai/").failed().contains("folder"));
}

#[test]
fn graph_draws_each_format_with_text_as_text() {
    let source = "var n: int tree main { selector { var a = 1 \
        if(n < a) { log(\"<b>&\\\"#;\") n = 1 } else if(n > 2) { other() } else { running() } failure() } } tree other { success() }";
    let folder = folder(&[("a.bt", source)]);
    let pictures = ["text", "dot", "mermaid"]
        .map(|format| bt(&folder, &format!("graph a.bt --format {format}")).ok());
    insta::assert_snapshot!(pictures.join("\n"));

    let svg = bt(&folder, "graph a.bt --format svg").ok();
    let document = roxmltree::Document::parse(&svg).unwrap();
    let labels = document
        .descendants()
        .filter(|node| node.has_tag_name("text"))
        .map(|node| node.text().unwrap());
    assert!(
        labels
            .eq(pictures[0].lines().map(|line| line.trim_start_matches(['│', '├', '└', '─', ' '])))
    );

    for (name, expected) in
        [("a.SVG", &svg), ("a.txt", &pictures[0]), ("a.dot", &pictures[1]), ("a.mmd", &pictures[2])]
    {
        bt(&folder, &format!("graph a.bt -o {name}")).ok();
        assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), *expected);
    }

    bt(&folder, "build a.bt --strip").ok();
    assert_eq!(bt(&folder, "graph a.btc --tree other").ok(), "other\n└─ success\n");
}

#[test]
fn no_two_boxes_of_a_picture_overlap() {
    let svg = bt(repository(), "graph examples/villager/villager.bt --format svg").ok();
    let document = roxmltree::Document::parse(&svg).unwrap();
    let boxes =
        document.descendants().filter(|node| node.has_tag_name("rect") && node.has_attribute("x"));
    let boxes: Vec<[f32; 4]> = boxes
        .map(|node| {
            ["x", "y", "width", "height"].map(|name| node.attribute(name).unwrap().parse().unwrap())
        })
        .collect();
    assert!(boxes.len() > 50);
    for (index, a) in boxes.iter().enumerate() {
        let is_apart = |b: &[f32; 4]| {
            (0..2).any(|axis| a[axis] + a[axis + 2] < b[axis] || b[axis] + b[axis + 2] < a[axis])
        };
        assert!(a[1] > 0.0 && boxes[..index].iter().all(is_apart), "{a:?}");
    }
}

#[test]
fn the_picture_in_the_readme_is_current() {
    let drawn = bt(repository(), "graph examples/slayer/slayer.bt --format svg").ok();
    assert_eq!(drawn, fs::read_to_string(repository().join("docs/slayer.svg")).unwrap());
}

#[test]
fn why_gives_the_reason_for_each_branch() {
    let scenario = "[[step]]\nticks = 4\n[[step]]\nanswer = { sees = true, flee = \"running\" }\nset = { health = 5 }\nticks = 2\n\
        [[step]]\nanswer = { sees = false }";
    let folder = folder(&[("guard.bt", GUARD), ("guard.toml", scenario)]);
    let ticks =
        [1, 4, 5, 6, 7, 17].map(|tick| bt(&folder, &format!("run guard.bt --why {tick}")).ok());
    insta::assert_snapshot!(ticks.join("\n"));
    assert!(bt(&folder, "run guard.bt --why 3 --ticks 2").failed().contains("no tick 3"));
    assert_eq!(bt(&folder, "run guard.bt --why 0").status, 2);
}

#[test]
fn why_names_an_event_that_nothing_took() {
    let source = "event noise tree main { wait(1s) wait_for(noise) }";
    let folder = folder(&[
        ("a.bt", source),
        ("a.toml", "[[step]]\n[[step]]\nraise = [\"noise\"]\nticks = 2"),
    ]);
    let is_named =
        |tick| bt(&folder, &format!("run a.bt --why {tick}")).ok().contains("raised `noise`");
    assert_eq!([1, 2, 3].map(is_named), [false, true, false]);
}

#[test]
fn coverage_lists_by_line_what_no_scenario_entered() {
    let folder = folder(&[
        ("ai/guard.bt", &format!("import \"../lib.bt\"\n{GUARD}")),
        ("lib.bt", "tree _spare(_n: int) {\n    wait(1s)\n}"),
        ("ai/guard.toml", "[[step]]"),
        ("ai/calm.toml", "source = \"guard.bt\"\n[[step]]\nset = { near = false }"),
    ]);
    let report = bt(&folder, "test --coverage ai").ok();
    let expected = "ai/guard.bt:11: never entered: flee()\nai/guard.bt:14: never entered: running()\n\
        ai/../lib.bt:2: never entered: wait(1s)\n7 of 10 nodes entered\n";
    assert!(report.replace('\\', "/").ends_with(expected), "{report}");
}

#[test]
fn update_rewrites_what_differs_and_keeps_every_comment() {
    let before = "# top\r\n[[step]] # one\r\nanswer = { slam = \"running\" }\r\nticks = 2\r\n\
        expect.calls = [ # all\r\n  \"start slam\", # kept\r\n  # above\r\n  \"halt slam\" # gone\r\n]\r\n\
        expect.status = 'success' # after\r\n\r\n[[step]]\r\nset = { health = 0.1 }\r\n\
        expect = { calls = [], vars = { health = 1, near =   true } }\r\n";
    let after = "# top\r\n[[step]] # one\r\nanswer = { slam = \"running\" }\r\nticks = 2\r\n\
        expect.calls = [ # all\r\n    \"start slam\", # kept\r\n    # above\r\n    # gone\r\n    \"tick slam\",\r\n]\r\n\
        expect.status = \"running\" # after\r\n\r\n[[step]]\r\nset = { health = 0.1 }\r\n\
        expect = { calls = [\"tick slam\"], vars = { health = 0.1, near =   true } }\r\n";
    let folder = folder(&[("guard.bt", GUARD), ("guard.toml", before)]);
    assert!(bt(&folder, "test --update .").ok().contains("0 passed, 1 updated, 0 failed"));
    assert_eq!(fs::read_to_string(folder.path().join("guard.toml")).unwrap(), after);
    bt(&folder, "test .").ok();

    fs::write(folder.path().join("guard.toml"), "[[step]]\nticks = 0\nexpect.status = \"running\"")
        .unwrap();
    assert!(bt(&folder, "test --update .").failed().contains("there has been no tick"));
    let folder = crate::folder(&[
        ("a.bt", "var s: string? = \"none\" tree main { s = none }"),
        ("a.toml", "[[step]]\nexpect.vars.s = \"none\""),
    ]);
    bt(&folder, "test --update .").ok();
    assert_eq!(
        fs::read_to_string(folder.path().join("a.toml")).unwrap(),
        "[[step]]\nexpect.vars.s = {}"
    );
}

#[test]
fn a_string_keeps_its_spaces_in_a_picture_and_can_be_expected_whatever_its_accents() {
    let source = "tree main { log(\"a   e\\u{301}\") }";
    let folder =
        folder(&[("a.bt", source), ("a.toml", "[[step]]\nexpect.logs = [\"a   \u{e9}\"]")]);
    bt(&folder, "test a.toml").ok();
    assert!(bt(&folder, "graph a.bt").ok().contains("\"a   e"));
}

#[test]
fn completions_know_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(bt(".", &format!("completions {shell}")).ok().contains("coverage"), "{shell}");
    }
}

#[test]
fn no_command_minds_a_closed_pipe() {
    let folder =
        folder(&[("guard.bt", GUARD), ("guard.toml", "[[step]]"), ("messy.bt", "event  a")]);
    for (arguments, status) in [
        ("completions bash", 0),
        ("graph guard.bt", 0),
        ("run guard.bt --why 1", 0),
        ("test --coverage .", 0),
        ("new other", 0),
        ("--help", 0),
        ("fmt --check messy.bt", 1),
    ] {
        let writer = std::io::pipe().unwrap().1;
        let output = command(folder.path(), arguments)
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert_eq!(
            output.status.code(),
            Some(status),
            "{arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}

#[test]
fn colour_is_only_for_those_who_want_it() {
    let folder = folder(&[("guard.bt", GUARD)]);
    let has_colour = |variables: &[&str]| {
        let mut command = command(folder.path(), "run guard.bt --why 1");
        command.env_remove("NO_COLOR").envs(variables.iter().map(|name| (name, "1")));
        command.output().unwrap().stdout.contains(&0x1b)
    };
    assert_eq!(
        [&[][..], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]].map(has_colour),
        [false, true, false]
    );
}
