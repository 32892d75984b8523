//! The language server, over standard input and output.

mod diagnostics;
mod ignore;
mod scope;
mod uri;
mod workspace;

use std::time::Duration;

use gen_lsp_types::{
    CodeActionParams, DidChangeTextDocumentParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, DidSaveTextDocumentParams, TextDocumentContentChangeEvent,
};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, from_value, json};

use self::workspace::Workspace;

/// How long typing must pause before a check.
const PAUSE: Duration = Duration::from_millis(150);

/// Serves until the editor leaves. Returns whether it asked for a shutdown first.
pub fn serve() -> Result<bool, String> {
    let (connection, threads) = Connection::stdio();
    let (id, params) = connection.initialize_start().map_err(|error| error.to_string())?;
    connection.initialize_finish(id, introduction()).map_err(|error| error.to_string())?;
    let mut server = Server { workspace: Workspace::new(&params), connection, is_shut_down: false };
    server.run();
    let is_shut_down = server.is_shut_down;
    drop(server);
    threads.join().map_err(|error| format!("lost the editor: {error}"))?;
    Ok(is_shut_down)
}

fn introduction() -> Value {
    const WHOLE_TEXT: u8 = 1;
    json!({
        "capabilities": {
            "positionEncoding": "utf-16",
            "textDocumentSync": {"openClose": true, "change": WHOLE_TEXT, "save": true},
            "codeActionProvider": {"codeActionKinds": ["quickfix"]},
        },
        "serverInfo": {"name": "probity", "version": env!("CARGO_PKG_VERSION")},
    })
}

struct Server {
    connection: Connection,
    workspace: Workspace,
    is_shut_down: bool,
}

impl Server {
    fn run(&mut self) {
        loop {
            let message = match self.connection.receiver.recv_timeout(PAUSE) {
                Ok(message) => Ok(message),
                Err(_) => {
                    self.refresh();
                    self.connection.receiver.recv()
                }
            };
            match message {
                Ok(Message::Request(request)) => self.answer(request),
                Ok(Message::Notification(note)) if note.method == "exit" => return,
                Ok(Message::Notification(note)) => {
                    if let Err(error) = self.note(note) {
                        let params =
                            json!({"type": 2, "message": format!("bad notification: {error}")});
                        self.send(Notification::new("window/logMessage".into(), params));
                    }
                }
                Ok(Message::Response(_)) => {}
                Err(_) => return,
            }
        }
    }

    fn note(&mut self, note: Notification) -> serde_json::Result<()> {
        match note.method.as_str() {
            "textDocument/didOpen" => {
                let document = from_value::<DidOpenTextDocumentParams>(note.params)?.text_document;
                self.workspace.open(document.uri, document.version, document.text);
            }
            "textDocument/didChange" => {
                let mut params: DidChangeTextDocumentParams = from_value(note.params)?;
                if let Some(
                    TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument(whole),
                ) = params.content_changes.pop()
                {
                    let document = params.text_document;
                    self.workspace.change(
                        &document.text_document_identifier.uri,
                        document.version,
                        whole.text,
                    );
                }
            }
            "textDocument/didSave" => {
                from_value::<DidSaveTextDocumentParams>(note.params)?;
                self.workspace.disk_changed();
            }
            "textDocument/didClose" => {
                let params: DidCloseTextDocumentParams = from_value(note.params)?;
                self.workspace.close(&params.text_document.uri);
            }
            "workspace/didChangeWatchedFiles" => self.workspace.disk_changed(),
            _ => {}
        }
        Ok(())
    }

    fn answer(&mut self, Request { id, method, params }: Request) {
        let result = match method.as_str() {
            _ if self.is_shut_down => {
                Err((ErrorCode::InvalidRequest, "the server is shut down".to_owned()))
            }
            "shutdown" => {
                self.refresh();
                self.is_shut_down = true;
                Ok(Value::Null)
            }
            "textDocument/codeAction" => match from_value::<CodeActionParams>(params) {
                Ok(params) => {
                    self.refresh();
                    Ok(json!(self.workspace.actions(&params)))
                }
                Err(error) => Err((ErrorCode::InvalidParams, error.to_string())),
            },
            _ => Err((ErrorCode::MethodNotFound, format!("probity does not answer {method}"))),
        };
        self.send(match result {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        });
    }

    fn refresh(&mut self) {
        if self.is_shut_down {
            return;
        }
        for params in self.workspace.refresh() {
            self.send(Notification::new("textDocument/publishDiagnostics".into(), params));
        }
    }

    /// If the editor is gone, the next read ends the loop.
    fn send(&self, message: impl Into<Message>) {
        let _ = self.connection.sender.send(message.into());
    }
}
