//! The language server: its loop, and which module answers what.

#![expect(clippy::mutable_key_type, reason = "a `Uri` is hashed and ordered by its text alone")]

mod analysis;
mod completion;
mod context;
mod diagnostics;
mod document;
mod explain;
mod formatting;
mod navigation;
mod workspace;

use std::error::Error;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self as told, Notification as _};
use lsp_types::request::{self as asked};
use lsp_types::{InitializeParams, PublishDiagnosticsParams};
use serde_json::json;

use diagnostics::Published;
use workspace::Workspace;

/// The error is for the user to read.
type Answer<T> = Result<T, String>;

pub fn serve() -> Result<(), Box<dyn Error>> {
    let (connection, threads) = Connection::stdio();
    let parameters: InitializeParams = serde_json::from_value(connection.initialize(json!({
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
    }))?)?;
    let (mut workspace, mut published) = (Workspace::new(&parameters), Published::default());

    let mut is_stale = false;
    for message in &connection.receiver {
        match message {
            Message::Request(request) if connection.handle_shutdown(&request)? => break,
            Message::Request(request) => {
                connection.sender.send(answer(&mut workspace, request).into())?
            }
            Message::Notification(notification) => {
                is_stale |= take_in(&mut workspace, notification)
            }
            Message::Response(_) => {}
        }
        // Keys that were typed meanwhile come first.
        if connection.receiver.is_empty() && std::mem::take(&mut is_stale) {
            for (uri, diagnostics) in published.update(&mut workspace) {
                let parameters =
                    PublishDiagnosticsParams { version: workspace.version(&uri), uri, diagnostics };
                connection.sender.send(
                    Notification::new(told::PublishDiagnostics::METHOD.into(), parameters).into(),
                )?;
            }
        }
    }
    drop(connection);
    Ok(threads.join()?)
}

fn answer(workspace: &mut Workspace, request: Request) -> Response {
    fn with<R: asked::Request>(
        workspace: &mut Workspace,
        request: Request,
        handle: fn(&mut Workspace, R::Params) -> Answer<R::Result>,
    ) -> Response {
        match serde_json::from_value(request.params).map(|parameters| handle(workspace, parameters))
        {
            Ok(Ok(result)) => Response::new_ok(request.id, result),
            Ok(Err(message)) => {
                Response::new_err(request.id, ErrorCode::RequestFailed as i32, message)
            }
            Err(error) => {
                Response::new_err(request.id, ErrorCode::InvalidParams as i32, error.to_string())
            }
        }
    }

    macro_rules! route {
        ($($sort:ident => $handle:path,)*) => {
            match &*request.method {
                $(<asked::$sort as asked::Request>::METHOD => with::<asked::$sort>(workspace, request, $handle),)*
                _ => Response::new_err(request.id, ErrorCode::MethodNotFound as i32, request.method),
            }
        };
    }
    route! {
        Completion => completion::complete,
        HoverRequest => explain::hover,
        SignatureHelpRequest => explain::signature,
        GotoDefinition => navigation::definition,
        References => navigation::references,
        PrepareRenameRequest => navigation::prepare_rename,
        Rename => navigation::rename,
        DocumentSymbolRequest => navigation::outline,
        Formatting => formatting::format,
        CodeActionRequest => diagnostics::fixes,
    }
}

/// Says whether diagnostics may have changed.
fn take_in(workspace: &mut Workspace, notification: Notification) -> bool {
    fn read<N: told::Notification>(notification: &Notification) -> Option<N::Params> {
        (notification.method == N::METHOD)
            .then(|| serde_json::from_value(notification.params.clone()).ok())?
    }

    if let Some(change) = read::<told::DidChangeTextDocument>(&notification) {
        let (document, text) = (change.text_document, change.content_changes.last());
        text.into_iter()
            .for_each(|text| workspace.edit(document.uri.clone(), document.version, &text.text));
    } else if let Some(opened) = read::<told::DidOpenTextDocument>(&notification) {
        workspace.edit(
            opened.text_document.uri,
            opened.text_document.version,
            &opened.text_document.text,
        );
        workspace.scan();
    } else if let Some(closed) = read::<told::DidCloseTextDocument>(&notification) {
        workspace.close(&closed.text_document.uri);
    } else if [told::DidSaveTextDocument::METHOD, told::DidChangeWatchedFiles::METHOD]
        .contains(&&*notification.method)
    {
        workspace.scan();
    } else {
        return false;
    }
    true
}
