//! `run --watch` and `bind --watch`.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, io, thread};

use crate::{bt, command, folder};

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

/// A command that watches, with all that it has printed.
struct Watch {
    _running: Running,
    lines: mpsc::Receiver<String>,
    seen: String,
}

impl Watch {
    fn start(folder: &Path) -> Self {
        Self::of(folder, "run a.bt --watch --dt 10ms")
    }

    fn of(folder: &Path, arguments: &str) -> Self {
        let (reader, writer) = io::pipe().unwrap();
        let mut watch = command(folder, arguments);
        watch.stdin(Stdio::null()).stdout(writer.try_clone().unwrap()).stderr(writer);
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            BufReader::new(reader)
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Self { _running: Running(watch.spawn().unwrap()), lines, seen: String::new() }
    }

    fn wait_for(&mut self, wanted: &str) {
        while !self.seen.lines().last().is_some_and(|line| line.contains(wanted)) {
            let line = self.lines.recv_timeout(Duration::from_secs(60));
            self.seen +=
                &(line.unwrap_or_else(|_| panic!("no `{wanted}` in:\n{}", self.seen)) + "\n");
        }
    }

    /// Saves a file, and gives what is printed from then until a line has `wanted`.
    fn after_saving(&mut self, path: &Path, text: &str, wanted: &str) -> &str {
        self.seen.clear();
        fs::write(path, text).unwrap();
        self.wait_for(wanted);
        &self.seen
    }
}

#[test]
fn an_agent_in_a_slot_is_reloaded_and_its_owner_goes_on() {
    let job = |n| format!("action go(n: int) tree main {{ go({n}) }}");
    let folder = folder(&[
        ("a.bt", "slot job() action hum() tree main { parallel { hum() job() } }"),
        ("job.bt", &job(1)),
        ("a.toml", "[[step]]\nattach.job = 'job.bt'\nanswer = { go = 'running', hum = 'running' }"),
    ]);
    let mut watch = Watch::start(folder.path());
    watch.wait_for("go(1)");
    let seen = watch.after_saving(&folder.path().join("job.bt"), &job(2), "go(2)");
    assert!(seen.contains("reloaded") && !seen.contains("halt"), "{seen}");
}

#[test]
fn an_edit_moves_the_running_agent_and_a_broken_one_changes_nothing() {
    let files = [
        ("a.bt", "import \"b.bt\" action go(n: int) tree main { go(SPEED) }"),
        ("b.bt", "const SPEED = 1"),
        ("a.toml", "[[step]]\nanswer = { 'go(SPEED)' = 'running', 'go(2)' = 'running' }"),
    ];
    let folder = folder(&files);
    let mut watch = Watch::start(folder.path());
    watch.wait_for("tick go(1)");
    fs::write(folder.path().join("b.bt"), "const SPEED = ").unwrap();
    watch.wait_for("still running the program as it was");
    fs::write(folder.path().join("b.bt"), "const SPEED = 2").unwrap();
    watch.wait_for("still running: go");
    watch.wait_for("tick go(2)");
    let seen = &watch.seen;
    assert_eq!(
        (seen.matches("start go").count(), seen.matches("halt go").count()),
        (1, 0),
        "{seen}"
    );
}

#[test]
fn an_edit_to_the_source_of_any_agent_is_followed_and_the_group_keeps_its_values() {
    let other = "shared var n: int action go(n: float) tree main { go(n + 1) }";
    let scenario = "agent = [{ name = 'a' }, { name = 'b', source = 'b.bt' }]
        [[step]]\nset.n = 5\nanswer.go = 'running'";
    let main = "shared var n: int tree main { running() }";
    let folder = folder(&[("a.bt", main), ("b.bt", other), ("a.toml", scenario)]);
    let mut watch = Watch::start(folder.path());
    watch.wait_for("tick go(6)");
    fs::write(folder.path().join("b.bt"), other.replace("n: int", "n: float")).unwrap();
    watch.wait_for("the shared `n` is `int` in one of the programs, and `float` in another");
    fs::write(folder.path().join("b.bt"), other.replace("+ 1", "+ 2")).unwrap();
    watch.wait_for("b: still running: go");
    watch.wait_for("shared variables kept: n");
    watch.wait_for("tick go(7)");
}

const BIND: &str = "bind a.bt --lang csharp -o out/a.cs --watch";

#[test]
fn glue_follows_the_file_and_its_imports_and_outlives_their_errors() {
    let main = "import \"b.bt\" tree main { go() }";
    let folder = folder(&[("a.bt", main), ("b.bt", "action go()"), ("out/a.cs", "")]);
    let path = |name| folder.path().join(name);
    let glue = || fs::read_to_string(path("out/a.cs")).unwrap();
    let mut watch = Watch::of(folder.path(), BIND);
    watch.wait_for("up to date out/a.cs");
    let first = glue();
    assert!(first.contains(" Go("), "{first}");

    let said = watch.after_saving(&path("b.bt"), "\naction go(", "out/a.cs is left as it was");
    assert!(said.contains("b.bt:2"), "{said}");
    assert_eq!(glue(), first);

    // An import that is not there yet is watched too.
    watch.after_saving(&path("b.bt"), "import \"c.bt\" action go()", "is left as it was");
    watch.after_saving(&path("c.bt"), "var ammo: int", "up to date");
    assert!(glue().contains(" Ammo"));

    watch.after_saving(&path("a.bt"), "action stay() tree main { stay() }", "up to date");
    bt(&folder, "bind a.bt --lang csharp -o once.cs").ok();
    assert_eq!(glue(), fs::read_to_string(path("once.cs")).unwrap());
}

#[test]
fn watching_for_glue_outlives_a_missing_file_and_an_output_that_cannot_be_written() {
    let folder = folder(&[]);
    let source = folder.path().join("a.bt");
    let mut watch = Watch::of(folder.path(), BIND);
    watch.wait_for("is left as it was");
    watch.after_saving(&source, "tree main { wait(1s) }", "its folder does not exist");
    fs::create_dir(folder.path().join("out")).unwrap();
    watch.after_saving(&source, "tree main { wait(2s) }", "up to date");
    assert!(folder.path().join("out/a.cs").is_file());
}

#[test]
fn a_scenario_is_not_watched_for_glue() {
    let refusal = bt(folder(&[("a.toml", "")]), "bind a.toml --lang c -o a.h --watch").failed();
    assert!(refusal.contains("this is a scenario") && !refusal.contains("watching"), "{refusal}");
}
