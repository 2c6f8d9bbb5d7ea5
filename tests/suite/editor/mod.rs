//! The language server, in a process of its own. In these tests `§` marks the cursor.

mod clients;
mod completion;
mod diagnostics;
mod files;
mod forms;
mod help;
mod navigation;
mod neovim;
mod protocol;
mod robustness;
mod searches;

use serde_json::{Value as Json, json};
use xcl_tests::editor::{Client, position_after, uri};

use crate::support::Sandbox;

const SERVED: &str = env!("CARGO_BIN_EXE_served");
const CURSOR: char = '§';

/// An editor on a folder of files.
struct Editor {
    client: Client,
    sandbox: Sandbox,
    /// The file that was typed in last, its text, and the cursor in it.
    file: String,
    text: String,
    position: Json,
}

/// What an editor of today can do.
fn capabilities() -> Json {
    json!({ "textDocument": {
        "codeAction": { "codeActionLiteralSupport": {}, "isPreferredSupport": true },
        "completion": {
            "completionItem": { "snippetSupport": true, "documentationFormat": ["markdown"] },
            "completionItemKind": { "valueSet": Vec::from_iter(1..=25) },
        },
        "documentSymbol": { "hierarchicalDocumentSymbolSupport": true, "symbolKind": { "valueSet": Vec::from_iter(1..=26) } },
        "hover": { "contentFormat": ["markdown"] },
        "publishDiagnostics": { "relatedInformation": true },
        "rename": { "prepareSupport": true },
        "signatureHelp": { "signatureInformation": { "documentationFormat": ["markdown"] } },
    }})
}

fn whole_file() -> Json {
    json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 1_000_000, "character": 0 } })
}

/// The offset of a position in UTF-16.
fn offset(text: &str, position: &Json) -> usize {
    let mut offsets = text.char_indices().map(|(offset, _)| offset).chain([text.len()]);
    offsets.find(|offset| position_after(&text[..*offset]) == *position).expect("a position in the text")
}

fn edited(text: &str, edits: &Json) -> String {
    let mut changed = text.to_owned();
    for edit in edits.as_array().unwrap().iter().rev() {
        let range = offset(text, &edit["range"]["start"])..offset(text, &edit["range"]["end"]);
        changed.replace_range(range, edit["newText"].as_str().unwrap());
    }
    changed
}

impl Editor {
    fn new(files: &[(&str, &str)]) -> Editor {
        Editor::with_arguments(files, &[])
    }

    fn with_arguments(files: &[(&str, &str)], arguments: &[&str]) -> Editor {
        let sandbox = Sandbox::new(files);
        let client = Client::start(sandbox.command(SERVED, &["lsp"]).args(arguments));
        Editor::of(client, sandbox)
    }

    fn of(mut client: Client, sandbox: Sandbox) -> Editor {
        client.initialize(Some(&sandbox.path("")), capabilities());
        Editor { client, sandbox, file: String::new(), text: String::new(), position: Json::Null }
    }

    fn uri(&self, file: &str) -> String {
        uri(&self.sandbox.path(file))
    }

    fn name(&self, uri: &str) -> String {
        uri.strip_prefix(&self.uri("")).expect("a file of the folder").to_owned()
    }

    /// Gives a file a text, without saving it.
    fn type_in(&mut self, file: &str, marked: &str) -> &mut Editor {
        self.position = position_after(marked.split(CURSOR).next().unwrap());
        self.text = marked.replace(CURSOR, "");
        match self.file == file {
            true => self.client.change(&self.uri(file), json!([{ "text": self.text }])),
            false => self.client.open(&self.uri(file), &self.text),
        }
        self.file = file.to_owned();
        self
    }

    /// Opens a saved file, with the cursor in the first place that reads like `marked`.
    fn point_at(&mut self, file: &str, marked: &str) -> &mut Editor {
        let (text, plain) = (self.sandbox.read(file), marked.replace(CURSOR, ""));
        assert!(text.contains(&plain), "{plain:?} is not in {file}");
        self.type_in(file, &text.replacen(&plain, marked, 1))
    }

    /// The parameters of any request at the cursor.
    fn params(&self) -> Json {
        json!({
            "textDocument": { "uri": self.uri(&self.file) },
            "position": self.position,
            "range": whole_file(),
            "context": { "includeDeclaration": true },
        })
    }

    #[track_caller]
    fn ask(&mut self, request: &str) -> Json {
        self.client.ask(&format!("textDocument/{request}"), self.params())
    }

    /// Each problem as `file:line: message`, with lines from 1.
    fn problems(&mut self) -> Vec<String> {
        // The server finishes its check before it answers this.
        self.ask("codeAction");
        let mut problems = Vec::new();
        for (uri, diagnostics) in &self.client.diagnostics {
            for diagnostic in diagnostics {
                let line = diagnostic["range"]["start"]["line"].as_u64().unwrap() + 1;
                problems.push(format!("{}:{line}: {}", self.name(uri), diagnostic["message"].as_str().unwrap()));
            }
        }
        problems
    }

    /// Waits until the server, which is told nothing, has published so many problems.
    fn await_problems(&mut self, count: usize) {
        while self.client.diagnostics.values().flatten().count() != count {
            self.client.receive();
        }
    }

    /// The text of a file as the editor has it.
    fn text_of(&self, file: &str) -> String {
        if file == self.file { self.text.clone() } else { self.sandbox.read(file) }
    }
}
