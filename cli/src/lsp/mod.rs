//! The language server: the protocol around [`relayc_compiler::ide`].
//!
//! One thread answers in order. A file is checked only when no message is waiting, so fast typing
//! costs one check and not one for each key.

mod diagnostics;
mod lines;
mod navigation;
mod presentation;
mod uri;
mod workspace;

use gen_lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams,
};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use relayc_compiler::{Diagnostic, Fault};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::console;
use crate::failure::Outcome;
use workspace::Workspace;

/// The error is a sentence for the user.
type Answer<T> = Result<T, String>;

pub fn serve(connection: Connection) -> Outcome {
    let (id, client) = connection.initialize_start().map_err(broken)?;
    let about = json!({ "name": "relayc", "version": env!("CARGO_PKG_VERSION") });
    let send = |message: Message| connection.sender.send(message).map_err(broken);
    send(
        Response::new_ok(id, json!({ "capabilities": capabilities(), "serverInfo": about })).into(),
    )?;
    let (mut workspace, mut is_shut_down) = (Workspace::new(&client), false);
    for message in &connection.receiver {
        match message {
            Message::Notification(notice) if notice.method == "exit" => break,
            Message::Request(Request { id, .. }) if is_shut_down => {
                let (code, reason) = (ErrorCode::InvalidRequest, "the server has shut down");
                send(Response::new_err(id, code as i32, reason.to_owned()).into())?;
            }
            Message::Request(request) if request.method == "shutdown" => {
                is_shut_down = true;
                send(Response::new_ok(request.id, ()).into())?;
            }
            Message::Request(request) => send(answer(&mut workspace, request).into())?,
            Message::Notification(notice) => match take_note(&mut workspace, notice) {
                Ok(reply) => reply.into_iter().try_for_each(|reply| send(reply.into()))?,
                Err(error) => console::say(format!("a notification was malformed: {error}")),
            },
            Message::Response(_) => {}
        }
        while !is_shut_down
            && connection.receiver.is_empty()
            && let Some(notice) = diagnostics::next(&mut workspace)
        {
            send(notice.into())?;
        }
    }
    if is_shut_down { Ok(()) } else { Err(broken("it ended with no `shutdown`").into()) }
}

fn capabilities() -> Value {
    const INCREMENTAL: u8 = 2;
    json!({
        "textDocumentSync": { "openClose": true, "change": INCREMENTAL, "save": true },
        "codeActionProvider": { "codeActionKinds": ["quickfix"] },
        "completionProvider": { "triggerCharacters": [".", "("] },
        "definitionProvider": true,
        "documentFormattingProvider": true,
        "documentHighlightProvider": true,
        "documentSymbolProvider": true,
        "hoverProvider": true,
        "referencesProvider": true,
        "renameProvider": { "prepareProvider": true },
        "semanticTokensProvider": {
            "legend": { "tokenTypes": presentation::TOKEN_TYPES, "tokenModifiers": [] },
            "full": true,
        },
    })
}

fn answer(workspace: &mut Workspace, request: Request) -> Response {
    match request.method.strip_prefix("textDocument/").unwrap_or_default() {
        "codeAction" => call(workspace, request, diagnostics::fixes),
        "completion" => call(workspace, request, presentation::completions),
        "definition" => call(workspace, request, navigation::definition),
        "documentHighlight" => call(workspace, request, navigation::highlights),
        "documentSymbol" => call(workspace, request, presentation::outline),
        "formatting" => call(workspace, request, presentation::formatting),
        "hover" => call(workspace, request, presentation::hover),
        "prepareRename" => call(workspace, request, navigation::prepare_rename),
        "references" => call(workspace, request, navigation::references),
        "rename" => call(workspace, request, navigation::rename),
        "semanticTokens/full" => call(workspace, request, presentation::semantic_tokens),
        _ => {
            let reason = format!("relayc does not serve `{}`", request.method);
            Response::new_err(request.id, ErrorCode::MethodNotFound as i32, reason)
        }
    }
}

fn call<Parameters: DeserializeOwned, Reply: Serialize>(
    workspace: &mut Workspace,
    Request { id, params, .. }: Request,
    handler: fn(&mut Workspace, Parameters) -> Answer<Reply>,
) -> Response {
    match serde_json::from_value(params).map(|parameters| handler(workspace, parameters)) {
        Ok(Ok(reply)) => Response::new_ok(id, reply),
        Ok(Err(reason)) => Response::new_err(id, ErrorCode::RequestFailed as i32, reason),
        Err(error) => Response::new_err(id, ErrorCode::InvalidParams as i32, error.to_string()),
    }
}

/// Any other notification, such as a save, still leads to a look for files that have changed.
fn take_note(
    workspace: &mut Workspace,
    Notification { method, params }: Notification,
) -> serde_json::Result<Option<Notification>> {
    match method.as_str() {
        "textDocument/didOpen" => {
            let opened: DidOpenTextDocumentParams = serde_json::from_value(params)?;
            workspace.open(opened.text_document);
        }
        "textDocument/didChange" => {
            let changed: DidChangeTextDocumentParams = serde_json::from_value(params)?;
            workspace.change(changed.text_document, changed.content_changes);
        }
        "textDocument/didClose" => {
            let closed: DidCloseTextDocumentParams = serde_json::from_value(params)?;
            workspace.close(&closed.text_document.uri);
            return Ok(Some(diagnostics::notice(&closed.text_document.uri, None, Vec::new())));
        }
        _ => {}
    }
    Ok(None)
}

fn broken(cause: impl std::fmt::Display) -> Fault {
    Diagnostic::error("protocol", format!("the talk with the editor broke off: {cause}"))
        .help("an editor starts `relayc lsp` by itself; the manual's `docs/editors.md` shows how")
}
