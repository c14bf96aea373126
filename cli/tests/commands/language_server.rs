//! `relayc lsp`, through the protocol.

use std::io::BufReader;
use std::process::{Child, ChildStdout, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::Folder;

const SOURCE: &str = "use std::{Adder};
/// Zählt 🙂
chip Main(in größe[4], out y[4]) {
    /* 🙂 */ let add = Adder<4>(a: größe, b: gröse, cin: 0);
    y -- add.sum;
}
";

struct Editor {
    folder: Folder,
    server: Child,
    answers: BufReader<ChildStdout>,
    uri: String,
}

impl Editor {
    fn open(name: &str, text: &str) -> Self {
        let folder = Folder::new("");
        let mut server =
            folder.command("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (answers, uri) = (
            BufReader::new(server.stdout.take().unwrap()),
            format!("file://{}", folder.path(name).display()),
        );
        let mut editor = Self { folder, server, answers, uri };
        editor.request("initialize", json!({"capabilities": {}}));
        editor.notify("initialized", json!({}));
        let document =
            json!({"uri": editor.uri, "languageId": "relay", "version": 1, "text": text});
        editor.notify("textDocument/didOpen", json!({"textDocument": document}));
        editor
    }

    fn send(&mut self, message: impl Into<Message>) {
        message.into().write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn notify(&mut self, method: &str, parameters: Value) {
        self.send(Notification::new(method.to_owned(), parameters));
    }

    /// The next message that has this key.
    fn receive(&mut self, key: &str) -> Value {
        loop {
            let message =
                serde_json::to_value(Message::read(&mut self.answers).unwrap().unwrap()).unwrap();
            assert!(message.get("error").is_none(), "{message}");
            if let Some(value) = message.get(key) {
                return value.clone();
            }
        }
    }

    fn request(&mut self, method: &str, parameters: Value) -> Value {
        self.send(Request::new(1.into(), method.to_owned(), parameters));
        self.receive("result")
    }

    fn ask(&mut self, method: &str, [line, character]: [u32; 2], mut more: Value) -> Value {
        more["textDocument"] = json!({"uri": self.uri});
        more["position"] = json!({"line": line, "character": character});
        self.request(&format!("textDocument/{method}"), more)
    }

    fn edit(&mut self, range: &Value, text: &Value) {
        let changes = json!([{"range": range, "text": text}]);
        let document = json!({"uri": self.uri, "version": 2});
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": changes}),
        );
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        self.server.wait().unwrap();
    }
}

fn range(line: u32, start: u32, end: u32) -> Value {
    json!({"start": {"line": line, "character": start}, "end": {"line": line, "character": end}})
}

#[test]
fn a_typo_is_marked_in_utf_16_and_its_fix_mends_it() {
    let mut editor = Editor::open("main.relay", SOURCE);
    let diagnostics = editor.receive("params")["diagnostics"].clone();
    assert_eq!(diagnostics[0]["range"], range(3, 45, 50));
    let actions = editor.ask(
        "codeAction",
        [0, 0],
        json!({"range": range(3, 46, 46), "context": {"diagnostics": diagnostics}}),
    );
    let edit = actions[0]["edit"]["changes"][&editor.uri][0].clone();
    editor.edit(&edit["range"], &edit["newText"]);
    assert_eq!(editor.receive("params")["diagnostics"], json!([]));
}

#[test]
fn names_lead_to_their_definitions_and_uses() {
    let mut editor = Editor::open("main.relay", &SOURCE.replace("gröse", "größe"));
    assert!(editor.ask("definition", [3, 25], json!({})).to_string().contains("arithmetic.relay"));
    assert!(editor.ask("hover", [3, 25], json!({})).to_string().contains("out sum[N]"));
    let uses = editor.ask("references", [2, 14], json!({"context": {"includeDeclaration": true}}));
    assert_eq!(uses.as_array().unwrap().len(), 3);
    let renamed = editor.ask("rename", [2, 14], json!({"newName": "x"}));
    assert_eq!(
        renamed["changes"][&editor.uri][1],
        json!({"range": range(3, 35, 40), "newText": "x"})
    );
    assert_eq!(editor.ask("documentSymbol", [0, 0], json!({}))[0]["name"], "Main");
    assert!(
        editor.ask("semanticTokens/full", [0, 0], json!({}))["data"].as_array().unwrap().len() > 50
    );
}

#[test]
fn half_written_code_is_completed() {
    let mut editor = Editor::open("main.relay", &SOURCE.replace("add.sum;", "add."));
    assert!(editor.ask("completion", [4, 13], json!({})).to_string().contains("\"cout\""));
}

#[test]
fn source_is_formatted_and_boards_are_checked() {
    let mut editor = Editor::open("main.relay", "chip  Main(){}");
    let edits =
        editor.ask("formatting", [0, 0], json!({"options": {"tabSize": 4, "insertSpaces": true}}));
    assert!(edits[0]["newText"].is_string(), "{edits}");
    assert_eq!(editor.folder.read("main.relay"), "");
    let mut editor = Editor::open("x.board", "*--/--@");
    assert_eq!(editor.receive("params")["diagnostics"][0]["range"], range(0, 3, 4));
}
