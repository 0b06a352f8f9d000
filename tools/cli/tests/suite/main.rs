//! The `bt` binary, as a user runs it.

mod archetypes;
mod authoring;
mod coming_from;
mod commands;
mod control;
mod editor;
mod folders;
mod group_tools;
mod groups;
mod includes;
mod library;
mod lsp;
mod lsp_control;
mod lsp_reuse;
mod lsp_workspace;
mod manual;
mod patterns;
mod profile;
mod raises;
mod reasons;
mod reuse;
mod scenarios;
mod traces;
mod ui;
mod ui_control;
mod ui_declaring;
mod ui_editing;
mod ui_saving;
mod watch;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

struct Output {
    status: i32,
    out: String,
    err: String,
}

fn repository() -> PathBuf {
    std::path::absolute(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).unwrap()
}

fn command(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bt"));
    command.current_dir(folder).args(arguments.split_whitespace()).env_remove("CLICOLOR_FORCE");
    command
}

fn bt(folder: impl AsRef<Path>, arguments: &str) -> Output {
    let output = command(folder.as_ref(), arguments).output().unwrap();
    let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
    Output {
        status: output.status.code().unwrap(),
        out: text(output.stdout),
        err: text(output.stderr),
    }
}

impl Output {
    #[track_caller]
    fn ok(self) -> String {
        assert_eq!(self.status, 0, "{}{}", self.out, self.err);
        self.out
    }

    #[track_caller]
    fn failed(self) -> String {
        assert_eq!(self.status, 1, "{}{}", self.out, self.err);
        self.err
    }
}

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

/// A path as this platform writes it.
fn native(path: &str) -> String {
    path.replace('/', std::path::MAIN_SEPARATOR_STR)
}

fn json_lines(text: &str) -> Vec<serde_json::Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
