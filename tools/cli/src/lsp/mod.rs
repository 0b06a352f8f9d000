//! The language server: its loop, and which module answers what.

#![expect(clippy::mutable_key_type, reason = "a `Uri` is hashed and ordered by its text alone")]

mod analysis;
mod buffers;
mod callee;
mod completion;
mod context;
mod defaults;
mod diagnostics;
pub mod disk;
mod document;
mod editor;
mod explain;
mod formatting;
mod gather;
mod mentions;
mod navigation;
mod publisher;
mod rename;
mod uri;
mod workspace;

use std::error::Error;

use lsp_server::{Connection, ErrorCode, Message, Notification};
use lsp_types::notification::{self as told, Notification as _};
use lsp_types::request::{self as asked, Request as _};
use lsp_types::{
    InitializeParams, MessageType, Registration, RegistrationParams, ShowMessageParams, WatchKind,
};
use serde_json::{Value, from_value, json};

use crate::terminal;
use editor::{Editor, Refusal, Sent};
use publisher::Publisher;
pub use rename::is_name;
use workspace::Workspace;

/// The error is for the user to read.
type Answer<T> = Result<T, String>;

pub fn serve() -> Result<(), Box<dyn Error>> {
    let (connection, threads) = Connection::stdio();
    let (mut editor, parameters) = Editor::greet(connection, capabilities())?;
    watch_files(&editor, &parameters)?;
    let (mut workspace, mut publisher) = (Workspace::new(&parameters), Publisher::default());

    let (mut is_shut_down, mut has_exited) = (false, false);
    while !has_exited {
        // Messages come first. Diagnostics are worked out between them, a program at a time.
        let is_busy = publisher.is_busy() && !is_shut_down;
        match if is_busy { editor.poll() } else { editor.wait() } {
            None if is_busy => publish(&editor, &mut workspace, &mut publisher)?,
            None => break,
            Some(Message::Request(request)) if is_shut_down => {
                let refusal = Refusal(ErrorCode::InvalidRequest, "the server has shut down".into());
                editor.answer(request.id, Err(refusal))?
            }
            Some(Message::Request(request)) if request.method == asked::Shutdown::METHOD => {
                is_shut_down = true;
                editor.answer(request.id, Ok(Value::Null))?
            }
            Some(Message::Request(request)) => {
                editor.answer(request.id, answer(&mut workspace, request.method, request.params))?
            }
            Some(Message::Notification(Notification { method, params })) => {
                has_exited = method == told::Exit::METHOD;
                match take_in(&mut workspace, &method, params) {
                    Ok(true) => publisher.restart(),
                    Ok(false) => {}
                    // A notification has no answer, but editors log this stream.
                    Err(error) => terminal::warn(format_args!("cannot read `{method}`: {error}\n")),
                }
            }
            Some(Message::Response(_)) => {}
        }
    }
    drop(editor);
    threads.join()?;
    if has_exited && !is_shut_down { Err("`exit` came before `shutdown`".into()) } else { Ok(()) }
}

fn capabilities() -> Value {
    json!({
        "textDocumentSync": { "openClose": true, "change": 1, "save": true },
        "completionProvider": { "triggerCharacters": [".", "(", ":"] },
        "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": { "prepareProvider": true },
        "documentSymbolProvider": true,
        "documentFormattingProvider": true,
        "codeActionProvider": { "codeActionKinds": ["quickfix"] },
        "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
    })
}

/// Asks to be told of changes on disk, if the editor can tell of them.
fn watch_files(editor: &Editor, parameters: &InitializeParams) -> Sent {
    let workspace = parameters.capabilities.workspace.as_ref();
    let can_watch = workspace.and_then(|can| can.did_change_watched_files?.dynamic_registration);
    if can_watch != Some(true) {
        return Ok(());
    }
    // When a folder is moved or deleted, editors report the folder and not the files in it.
    let watchers =
        json!([{ "globPattern": "**/*.bt" }, { "globPattern": "**/*", "kind": WatchKind::Delete }]);
    let registration = Registration {
        id: "sources".into(),
        method: told::DidChangeWatchedFiles::METHOD.into(),
        register_options: Some(json!({ "watchers": watchers })),
    };
    editor
        .ask::<asked::RegisterCapability>(RegistrationParams { registrations: vec![registration] })
}

fn publish(editor: &Editor, workspace: &mut Workspace, publisher: &mut Publisher) -> Sent {
    for diagnostics in publisher.advance(workspace) {
        editor.tell::<told::PublishDiagnostics>(diagnostics)?;
    }
    if let Some(message) = workspace.take_warning() {
        editor
            .tell::<told::ShowMessage>(ShowMessageParams { typ: MessageType::WARNING, message })?;
    }
    Ok(())
}

fn answer(workspace: &mut Workspace, method: String, parameters: Value) -> Result<Value, Refusal> {
    fn with<R: asked::Request>(
        workspace: &mut Workspace,
        parameters: Value,
        handle: fn(&mut Workspace, R::Params) -> Answer<R::Result>,
    ) -> Result<Value, Refusal> {
        let parameters = from_value(parameters)
            .map_err(|error| Refusal(ErrorCode::InvalidParams, error.to_string()))?;
        let result = handle(workspace, parameters)
            .map_err(|message| Refusal(ErrorCode::RequestFailed, message))?;
        serde_json::to_value(result)
            .map_err(|error| Refusal(ErrorCode::InternalError, error.to_string()))
    }

    macro_rules! route {
        ($($sort:ident => $handle:path,)*) => {
            match &*method {
                $(asked::$sort::METHOD => with::<asked::$sort>(workspace, parameters, $handle),)*
                _ => Err(Refusal(ErrorCode::MethodNotFound, method)),
            }
        };
    }
    route! {
        Completion => completion::complete,
        HoverRequest => explain::hover,
        SignatureHelpRequest => explain::signature,
        GotoDefinition => navigation::definition,
        References => navigation::references,
        PrepareRenameRequest => rename::prepare,
        Rename => rename::rename,
        DocumentSymbolRequest => navigation::outline,
        Formatting => formatting::format,
        CodeActionRequest => diagnostics::fixes,
    }
}

/// Says whether diagnostics may have changed.
fn take_in(workspace: &mut Workspace, method: &str, parameters: Value) -> serde_json::Result<bool> {
    match method {
        told::DidOpenTextDocument::METHOD => {
            let opened: lsp_types::DidOpenTextDocumentParams = from_value(parameters)?;
            let document = opened.text_document;
            workspace.edit(document.uri, document.version, document.text);
            workspace.forget_disk();
        }
        told::DidChangeTextDocument::METHOD => {
            let mut changed: lsp_types::DidChangeTextDocumentParams = from_value(parameters)?;
            if let Some(change) = changed.content_changes.pop() {
                let document = changed.text_document;
                workspace.edit(document.uri, document.version, change.text);
            }
        }
        told::DidCloseTextDocument::METHOD => {
            let closed: lsp_types::DidCloseTextDocumentParams = from_value(parameters)?;
            workspace.close(&closed.text_document.uri);
        }
        told::DidSaveTextDocument::METHOD => workspace.forget_disk(),
        told::DidChangeWatchedFiles::METHOD => {
            let changed: lsp_types::DidChangeWatchedFilesParams = from_value(parameters)?;
            if !changed.changes.iter().any(|change| workspace.may_depend_on(&change.uri)) {
                return Ok(false);
            }
            workspace.forget_disk();
        }
        told::DidChangeWorkspaceFolders::METHOD => {
            let changed: lsp_types::DidChangeWorkspaceFoldersParams = from_value(parameters)?;
            workspace.change_folders(&changed.event);
        }
        _ => return Ok(false),
    }
    Ok(true)
}
