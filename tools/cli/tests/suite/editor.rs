//! Plays an editor to `bt lsp`. In a text, `‸` marks the cursor.

use std::collections::HashMap;
use std::io::BufReader;
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{command, folder};

pub struct Editor {
    folder: TempDir,
    pub server: Child,
    output: BufReader<ChildStdout>,
    version: i32,
    pub diagnostics: HashMap<String, Value>,
}

impl Editor {
    pub fn new(files: &[(&str, &str)]) -> Self {
        Self::start(folder(files), "", json!({}))
    }

    /// The workspace is `root`, within `folder`.
    pub fn start(folder: TempDir, root: &str, capabilities: Value) -> Self {
        let mut server = command(folder.path(), "lsp")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let mut editor = Self { folder, server, output, version: 0, diagnostics: HashMap::new() };
        editor
            .request(
                "initialize",
                json!({ "capabilities": capabilities, "rootUri": editor.uri(root) }),
            )
            .unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn uri(&self, name: &str) -> String {
        let folder = self.folder.path().canonicalize().unwrap().display().to_string();
        // On Windows it has a drive letter: `file:///C:/Temp`.
        let folder = folder.replace(r"\\?\", "/").replace('\\', "/");
        format!("file://{folder}/{}", name.replace(' ', "%20"))
    }

    pub fn notify(&mut self, method: &str, parameters: Value) {
        Message::from(Notification::new(method.into(), parameters))
            .write(self.server.stdin.as_mut().unwrap())
            .unwrap();
    }

    pub fn request(&mut self, method: &str, parameters: Value) -> Result<Value, String> {
        Message::from(Request::new(1.into(), method.into(), parameters))
            .write(self.server.stdin.as_mut().unwrap())
            .unwrap();
        loop {
            let response = serde_json::to_value(self.read()).unwrap();
            if let Some(message) = response["error"]["message"].as_str() {
                return Err(message.into());
            } else if response["id"] == 1 {
                return Ok(response["result"].clone());
            }
        }
    }

    pub fn read(&mut self) -> Message {
        let message = Message::read(&mut self.output).unwrap().expect("the server has stopped");
        if let Message::Notification(Notification { method, params }) = &message
            && method == "textDocument/publishDiagnostics"
        {
            self.diagnostics.insert(params["uri"].as_str().unwrap().into(), params.clone());
        }
        message
    }

    /// Puts text in a buffer, waits for its diagnostics, and gives the cursor's place.
    pub fn edit(&mut self, name: &str, text: &str) -> Value {
        let (uri, before) = (self.uri(name), text.split('‸').next().unwrap());
        self.version += 1;
        let document = json!({ "uri": uri, "languageId": "bt", "version": self.version, "text": text.replace('‸', "") });
        match self.diagnostics.get(&uri).is_some_and(|published| published["version"].is_number()) {
            true => self.notify(
                "textDocument/didChange",
                json!({ "textDocument": document, "contentChanges": [document] }),
            ),
            false => self.notify("textDocument/didOpen", json!({ "textDocument": document })),
        }
        while self
            .diagnostics
            .get(&uri)
            .is_none_or(|published| published["version"] != self.version)
        {
            self.read();
        }
        self.request("$/flush", Value::Null).unwrap_err();
        let position = json!({ "line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().encode_utf16().count() });
        let context = json!({ "includeDeclaration": true, "diagnostics": [] });
        json!({ "textDocument": { "uri": uri }, "position": position, "range": { "start": position, "end": position }, "context": context })
    }

    pub fn ask(&mut self, what: &str, text: &str) -> Value {
        let mut at = self.edit("main.bt", text);
        if ["completion", "signatureHelp"].contains(&what) {
            at["context"].take();
        }
        self.request(&format!("textDocument/{what}"), at).unwrap()
    }

    /// Gives the URI of each file that would change.
    pub fn rename(&mut self, file: &str, text: &str, name: &str) -> Result<Vec<String>, String> {
        let mut at = self.edit(file, text);
        at["newName"] = name.into();
        let edit = self.request("textDocument/rename", at)?;
        let mut uris = Vec::from_iter(edit["changes"].as_object().unwrap().keys().cloned());
        uris.sort();
        Ok(uris)
    }

    pub fn messages(&self, name: &str) -> Vec<&str> {
        let diagnostics = self.diagnostics[&self.uri(name)]["diagnostics"].as_array().unwrap();
        diagnostics
            .iter()
            .map(|diagnostic| diagnostic["message"].as_str().unwrap().lines().next().unwrap())
            .collect()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        if std::thread::panicking() {
            return self.server.kill().unwrap();
        }
        if self.server.try_wait().unwrap().is_some() {
            return;
        }
        self.request("shutdown", Value::Null).unwrap();
        self.notify("exit", Value::Null);
        assert!(self.server.wait().unwrap().success());
    }
}

pub fn place(range: &Value) -> String {
    format!(
        "{}:{}-{}",
        range["start"]["line"], range["start"]["character"], range["end"]["character"]
    )
}

pub fn each<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
}

/// ASCII text after some edits, which must be in order. They may be `null`.
pub fn edited(text: &str, edits: &Value) -> String {
    let offset = |position: &Value| {
        let [line, column] =
            ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
        text.split_inclusive('\n').take(line).map(str::len).sum::<usize>() + column
    };
    let mut result = text.to_owned();
    for edit in edits.as_array().into_iter().flatten().rev() {
        let range = offset(&edit["range"]["start"])..offset(&edit["range"]["end"]);
        result.replace_range(range, edit["newText"].as_str().unwrap());
    }
    result
}
