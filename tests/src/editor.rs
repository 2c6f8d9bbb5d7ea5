//! An editor's side of the Language Server Protocol, for a server in a process of its own.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value as Json, json};

/// After this long without a message, the server is taken to hang.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Client {
    process: Child,
    input: ChildStdin,
    messages: Receiver<Json>,
    last_id: u64,
    /// The last that were published for each URI.
    pub diagnostics: BTreeMap<String, Vec<Json>>,
    /// The method of each notification and request that the server has sent.
    pub methods: Vec<String>,
}

/// Only for paths that need no escapes.
pub fn uri(path: &Path) -> String {
    format!("file://{}", path.display())
}

/// The position at the end of a text, in UTF-16.
pub fn position_after(text: &str) -> Json {
    let last_line = text.rsplit('\n').next().unwrap_or_default();
    json!({ "line": text.matches('\n').count(), "character": last_line.encode_utf16().count() })
}

fn read_message(output: &mut impl BufRead) -> Option<Json> {
    let header: Vec<String> = output.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = header.first()?.strip_prefix("Content-Length: ").expect("nothing but messages on standard output");
    let mut body = Vec::new();
    output.take(length.parse().unwrap()).read_to_end(&mut body).unwrap();
    Some(serde_json::from_slice(&body).unwrap())
}

impl Client {
    pub fn start(command: &mut Command) -> Client {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, mut output) = (process.stdin.take().unwrap(), BufReader::new(process.stdout.take().unwrap()));
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || std::iter::from_fn(|| read_message(&mut output)).try_for_each(|it| sender.send(it)));
        Client { process, input, messages, last_id: 0, diagnostics: BTreeMap::new(), methods: Vec::new() }
    }

    /// Gives what the server can do.
    pub fn initialize(&mut self, folder: Option<&Path>, capabilities: Json) -> Json {
        let answer = self.ask("initialize", json!({ "rootUri": folder.map(uri), "capabilities": capabilities }));
        self.notify("initialized", json!({}));
        answer["capabilities"].clone()
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.input.write_all(bytes).unwrap();
    }

    pub fn send(&mut self, body: &[u8]) {
        self.write(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat());
    }

    pub fn notify(&mut self, method: &str, params: Json) {
        self.send(json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string().as_bytes());
    }

    pub fn open(&mut self, uri: &str, text: &str) {
        let document = json!({ "uri": uri, "languageId": "xcl", "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    /// Each change has a `text`, and a `range` unless that is the whole.
    pub fn change(&mut self, uri: &str, changes: Json) {
        let params = json!({ "textDocument": { "uri": uri, "version": 2 }, "contentChanges": changes });
        self.notify("textDocument/didChange", params);
    }

    /// The next message of any kind.
    pub fn receive(&mut self) -> Json {
        let message = self.messages.recv_timeout(PATIENCE).expect("the server has ended, or hangs");
        self.methods.extend(message["method"].as_str().map(String::from));
        if message["method"] == "textDocument/publishDiagnostics" {
            let (uri, diagnostics) = (&message["params"]["uri"], &message["params"]["diagnostics"]);
            self.diagnostics.insert(uri.as_str().unwrap().to_owned(), diagnostics.as_array().unwrap().clone());
        }
        message
    }

    /// The next response, with its `result` or its `error`.
    pub fn response(&mut self) -> Json {
        loop {
            let message = self.receive();
            if message["method"].is_null() {
                return message;
            }
        }
    }

    pub fn request(&mut self, method: &str, params: Json) -> Json {
        self.last_id += 1;
        let request = json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params });
        self.send(request.to_string().as_bytes());
        let response = self.response();
        assert_eq!(response["id"], self.last_id);
        response
    }

    /// The result of a request that must succeed.
    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Json) -> Json {
        let mut response = self.request(method, params.clone());
        assert!(response["error"].is_null(), "{method} {params}: {response}");
        response["result"].take()
    }

    /// Says `exit`, and gives the server's exit status.
    pub fn exit(&mut self) -> Option<i32> {
        self.notify("exit", Json::Null);
        self.process.wait().unwrap().code()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
