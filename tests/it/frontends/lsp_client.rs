//! As much of an editor as the tests need.

use std::collections::BTreeMap;
use std::io::BufReader;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use lsp_server::{Message, Notification, Request, ResponseError};
use serde_json::{Value, json};

use crate::support::{BINARY, Scratch};

pub struct Editor {
    server: Child,
    messages: Receiver<Message>,
    root: PathBuf,
    diagnostics: BTreeMap<String, Vec<Value>>,
    counter: i32,
}

impl Editor {
    pub fn start(scratch: &Scratch) -> Self {
        let mut command = Command::new(BINARY);
        let mut server =
            command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| Message::read(&mut output).unwrap())
                .try_for_each(|one| sender.send(one).ok())
        });
        let root = scratch.path().canonicalize().unwrap();
        let mut editor = Self { server, messages, root, diagnostics: BTreeMap::new(), counter: 0 };
        editor
            .request("initialize", json!({"capabilities": {}, "rootUri": editor.uri("")}))
            .unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        format!("file://{}", self.root.join(name).display()).replace(' ', "%20")
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params).into());
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        self.counter += 1;
        self.send(Request::new(self.counter.into(), method.into(), params).into());
        loop {
            if let Message::Response(response) = self.receive() {
                return response.response_result;
            }
        }
    }

    fn send(&mut self, message: Message) {
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    pub fn receive(&mut self) -> Message {
        let message =
            self.messages.recv_timeout(Duration::from_secs(120)).expect("the server is silent");
        if let Message::Notification(Notification { params, .. }) = &message
            && let Some(diagnostics) = params["diagnostics"].as_array()
        {
            self.diagnostics.insert(params["uri"].as_str().unwrap().into(), diagnostics.clone());
        }
        message
    }

    pub fn open(&mut self, name: &str, text: &str) {
        let document =
            json!({"uri": self.uri(name), "languageId": "yaml", "version": 0, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub fn change(&mut self, name: &str, text: &str) {
        self.counter += 1;
        let document = json!({"uri": self.uri(name), "version": self.counter});
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": [{"text": text}]}),
        );
    }

    /// `didSave` or `didClose`.
    pub fn tell(&mut self, event: &str, name: &str) {
        self.notify(
            &format!("textDocument/{event}"),
            json!({"textDocument": {"uri": self.uri(name)}}),
        );
    }

    /// The quick fixes on a line, from 1.
    pub fn actions(&mut self, name: &str, line: usize) -> Vec<Value> {
        let at = json!({"line": line - 1, "character": 0});
        let params = json!({
            "textDocument": {"uri": self.uri(name)}, "range": {"start": at, "end": at}, "context": {"diagnostics": []},
        });
        self.request("textDocument/codeAction", params).unwrap().as_array().unwrap().clone()
    }

    /// The server checks all that is pending before it answers a request.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        self.actions(name, 1);
        self.diagnostics.get(&self.uri(name)).cloned().unwrap_or_default()
    }

    pub fn rules(&mut self, name: &str) -> Vec<String> {
        let rule =
            |diagnostic: &Value| diagnostic["code"].as_str().unwrap_or("input error").to_owned();
        self.diagnostics(name).iter().map(rule).collect()
    }

    pub fn quit(mut self) {
        self.request("shutdown", Value::Null).unwrap();
        self.notify("exit", Value::Null);
        assert!(self.server.wait().unwrap().success());
    }
}

/// The text after an action's one insertion.
pub fn apply(action: &Value, text: &str) -> String {
    let edit = &action["edit"]["changes"].as_object().unwrap().values().next().unwrap()[0];
    let index = |key: &str| edit["range"]["start"][key].as_u64().unwrap() as usize;
    let mut lines: Vec<Vec<u16>> =
        text.split_inclusive('\n').map(|line| line.encode_utf16().collect()).collect();
    let at = index("character");
    lines[index("line")].splice(at..at, edit["newText"].as_str().unwrap().encode_utf16());
    String::from_utf16(&lines.concat()).unwrap()
}
