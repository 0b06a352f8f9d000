//! `check`, `build`, `dis` and `bind`, and what all commands share.

use std::fs;
use std::process::Stdio;

use crate::{bt, command, folder, repository};

const GOOD: &str = "action wave()\ntree main { repeat { wave() } }\n";
const WARNED: &str = "var spare: int\ntree main { success() }\n";
const BAD: &str = "tree main {\n    wait(5)\n}\n";

#[test]
fn the_exit_status_tells_success_bad_input_and_a_wrong_command_line_apart() {
    let folder = folder(&[
        ("good.bt", GOOD),
        ("warned.bt", WARNED),
        ("bad.bt", BAD),
        ("junk.btc", "junk"),
        ("fails.bt", "tree main { failure() }"),
    ]);
    let cases = [
        ("check good.bt warned.bt", 0),
        ("run fails.bt", 0),
        ("check bad.bt good.bt", 1),
        ("check warned.bt --deny-warnings", 1),
        ("check good.bt --deny-warnings", 0),
        ("check absent.bt", 1),
        ("check .", 1),
        ("run junk.btc", 1),
        ("run good.bt --tree other", 1),
        ("run good.bt --scenario absent.toml", 1),
        ("test .", 1),
        ("", 2),
        ("check", 2),
        ("run good.bt --dt 5", 2),
        ("run good.bt --format xml", 2),
    ];
    for (arguments, status) in cases {
        let output = bt(&folder, arguments);
        assert_eq!(output.status, status, "{arguments}");
        assert!(status == 0 || output.out.is_empty() && !output.err.is_empty(), "{arguments}");
    }
    assert!(bt(&folder, "check bad.bt").failed().contains("bad.bt:2:10"));
}

#[test]
fn check_prints_json() {
    let output = bt(
        folder(&[("warned.bt", WARNED), ("bad.bt", BAD)]),
        "check --format json warned.bt bad.bt",
    );
    let all: serde_json::Value = serde_json::from_str(&output.out).unwrap();
    assert_eq!((output.status, output.err.as_str()), (1, ""));
    assert_eq!(
        [
            &all[0]["severity"],
            &all[0]["name"],
            &all[1]["severity"],
            &all[1]["file"],
            &all[1]["fix"]["text"]
        ],
        ["warning", "unused", "error", "bad.bt", "5s"]
    );
    assert_eq!([&all[1]["line"], &all[1]["column"], &all[1]["end_column"]], [2, 10, 11]);
}

#[test]
fn bytecode_runs_as_its_source_does() {
    let (out, source) = (folder(&[]), repository().join("examples/slayer"));
    let run =
        |file: &str| bt(&source, &format!("run {file} --scenario slayer.toml --format jsonl")).ok();
    for flags in ["", "--strip"] {
        let btc = out.path().join("slayer.bin");
        bt(&source, &format!("build slayer.bt -o {} {flags}", btc.display())).ok();
        assert_eq!(run(btc.to_str().unwrap()), run("slayer.bt"));
        assert_eq!(bt(&out, "dis slayer.bin").ok().contains("slayer.bt:"), flags.is_empty());
    }
}

#[test]
fn a_failed_build_leaves_the_old_output_and_no_build_overwrites_a_source() {
    let folder =
        folder(&[("good.bt", GOOD), ("bad.bt", BAD), ("warned.bt", WARNED), ("out.btc", "old")]);
    for arguments in [
        "build bad.bt -o out.btc",
        "build warned.bt -o out.btc --deny-warnings",
        "build good.bt -o ./good.bt",
        "build warned.bt -o good.bt",
        "graph warned.bt -o good.bt",
        "build good.bt -o no/such.btc",
    ] {
        bt(&folder, arguments).failed();
    }
    let read = |name: &str| fs::read(folder.path().join(name)).unwrap();
    assert_eq!((read("out.btc"), read("good.bt")), ("old".into(), GOOD.into()));
    bt(&folder, "build good.bt").ok();
    assert_eq!(
        (read("good.btc").starts_with(b"\0btc"), fs::read_dir(&folder).unwrap().count()),
        (true, 5)
    );
}

#[test]
fn check_searches_folders_and_a_scenario_is_not_taken_for_a_program() {
    let folder = folder(&[("a/good.bt", GOOD), ("a/good.toml", "[[step]]"), ("b/c/bad.bt", BAD)]);
    bt(&folder, "check a").ok();
    assert!(bt(&folder, "check .").failed().contains("bad.bt"));
    for command in ["check", "fmt", "run", "graph", "dis", "ui", "build", "bind --lang c -o out.h"]
    {
        assert!(
            bt(&folder, &format!("{command} a/good.toml")).failed().contains("this is a scenario"),
            "{command}"
        );
    }
}

#[test]
fn a_read_only_file_is_not_replaced() {
    let (source, folder) = ("tree  main { wait(1s) }", folder(&[]));
    let path = folder.path().join("locked.bt");
    fs::write(&path, source).unwrap();
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    assert!(bt(&folder, "fmt locked.bt").failed().contains("it is read-only"));
    assert_eq!(fs::read_to_string(path).unwrap(), source);
}

#[test]
fn dis_lists_code_beside_its_source() {
    let listings = ["", "--linked", "--stats"].map(|flags| {
        bt(repository(), &format!("dis tools/cli/tests/cases/cooldown_gates_a_takeover.bt {flags}"))
            .ok()
    });
    insta::assert_snapshot!(listings.join("\n"));
}

#[test]
fn a_closed_pipe_ends_a_run_quietly() {
    let folder = folder(&[("good.bt", GOOD)]);
    let mut child = command(folder.path(), "run good.bt --ticks 999999999999")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn bind_leaves_an_identical_file_untouched() {
    let folder = folder(&[("a.bt", "action go() tree main { go() }")]);
    let (header, long_ago) = (folder.path().join("a.h"), std::time::UNIX_EPOCH);
    let bind = || {
        bt(&folder, "bind a.bt --lang c -o a.h").ok();
        fs::metadata(&header).unwrap().modified().unwrap()
    };
    bind();
    fs::File::options().write(true).open(&header).unwrap().set_modified(long_ago).unwrap();
    assert_eq!(bind(), long_ago);
    fs::write(folder.path().join("a.bt"), "action run() tree main { run() }").unwrap();
    assert_ne!(bind(), long_ago);
}

#[test]
fn bind_writes_rust_glue_with_the_docs() {
    let folder =
        folder(&[("a.bt", "/// Waves a hand.\naction type(self: int) tree main { type(1) }")]);
    bt(&folder, "bind a.bt --lang rust -o a.rs").ok();
    let glue = fs::read_to_string(folder.path().join("a.rs")).unwrap();
    assert!(
        glue.contains(
            "/// Waves a hand.\n    fn type_(&mut self, call: ::bt_vm::Call, self_: i32)"
        ),
        "{glue}"
    );
}

#[test]
fn bind_writes_native_code_for_rust_or_says_why_not() {
    let large = format!("var n: int tree main {{ {} }}", "n += 1 ".repeat(3000));
    let folder = folder(&[("a.bt", "tree main { wait(1s) }"), ("large.bt", &large)]);
    let has_code = |command: &str| {
        let output = bt(&folder, &format!("bind {command} -o out.rs"));
        assert_eq!(output.status, 0, "{}", output.err);
        let glue = std::fs::read_to_string(folder.path().join("out.rs")).unwrap();
        (glue.contains("fn run_native"), output.err)
    };
    assert_eq!(has_code("a.bt --lang rust"), (false, String::new()));
    assert_eq!(has_code("a.bt --lang rust --native"), (true, String::new()));
    let warning = "warning: large.bt: the program keeps the interpreter: it has 3001 instructions, and native code is made for at most 3000\n";
    assert_eq!(has_code("large.bt --lang rust --native"), (false, warning.into()));
    let refused = bt(&folder, "bind a.bt --lang c --native -o a.h");
    assert!(refused.status == 2 && refused.err.contains("only for `--lang rust`"));
}

#[test]
fn bind_writes_managed_code_of_any_size_for_csharp_or_says_why_not() {
    let large = format!("var n: int tree main {{ {} }}", "n += 1 ".repeat(3000));
    let folder = folder(&[("large.bt", &large), ("library.bt", "action walk()")]);
    let output = bt(&folder, "bind large.bt --lang csharp --managed -o out.cs");
    assert_eq!((output.status, &*output.err), (0, ""));
    let glue = std::fs::read_to_string(folder.path().join("out.cs")).unwrap();
    assert_eq!(glue.matches("Operations.IntAdd(").count(), 3000);

    for (arguments, status, message) in [
        ("large.bt --lang rust", 2, "only for `--lang csharp`"),
        ("library.bt --lang csharp", 1, "no tree where an agent could start"),
    ] {
        let refused = bt(&folder, &format!("bind {arguments} --managed -o refused"));
        assert!(refused.status == status && refused.err.contains(message), "{}", refused.err);
        assert!(!folder.path().join("refused").exists());
    }
}
