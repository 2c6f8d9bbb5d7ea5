//! The editor's messages: those that start and end a session, and the notifications that change what is open.

use std::panic::{AssertUnwindSafe, catch_unwind};

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::documents::{Change, Document};
use super::positions::Encoding;
use super::requests::Refusal;
use super::server::{Server, Stage};
use super::transport::{self, Incoming};

/// The parameters of a notification about a document.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Notice {
    text_document: Document,
    #[serde(default)]
    content_changes: Vec<Change>,
}

fn uris(folders: &Json) -> impl Iterator<Item = &str> {
    folders.as_array().into_iter().flatten().filter_map(|folder| folder["uri"].as_str())
}

impl Server<'_> {
    pub fn receive(&mut self, incoming: Incoming) {
        match incoming {
            Incoming::Message(Message::Request(request)) => self.request(request),
            Incoming::Message(Message::Notification(notification)) => self.notification(notification),
            Incoming::Message(Message::Response(_)) => {}
            Incoming::Malformed(id, code) => transport::refuse(&id, code),
        }
    }

    fn request(&mut self, Request { id, method, params }: Request) {
        let answer = match (self.stage, method.as_str()) {
            (Stage::Starting, "initialize") => Ok(self.initialize(&params)),
            (Stage::Starting, _) => Err(Refusal::new(ErrorCode::ServerNotInitialized, "`initialize` comes first")),
            (Stage::Running, "initialize") => Err(Refusal::new(ErrorCode::InvalidRequest, "the server has started")),
            (Stage::Running, "shutdown") => {
                self.stage = Stage::ShutDown;
                Ok(Json::Null)
            }
            // The program's own validators and functions run in here.
            (Stage::Running, _) => catch_unwind(AssertUnwindSafe(|| self.answer(&method, params)))
                .unwrap_or_else(|_| Err(Refusal::new(ErrorCode::InternalError, "the program panicked"))),
            _ => Err(Refusal::new(ErrorCode::InvalidRequest, "the server is shut down")),
        };
        transport::send(match answer {
            Ok(result) => Response { id, response_result: Ok(result) },
            Err(Refusal { code, message }) => Response::new_err(id, code as i32, message),
        });
    }

    fn initialize(&mut self, params: &Json) -> Json {
        self.stage = Stage::Running;
        self.capabilities = params["capabilities"].clone();
        if self.offers("/general/positionEncodings", Encoding::Utf8.name()) {
            self.documents.encoding = Encoding::Utf8;
        }
        self.add_folders(&params["workspaceFolders"]);
        self.add_folders(&json!([{ "uri": params["rootUri"] }]));
        let fixes = if self.takes_quick_fixes() { json!({ "codeActionKinds": ["quickfix"] }) } else { false.into() };
        let prepares = self.supports("/textDocument/rename/prepareSupport");
        let rename = if prepares { json!({ "prepareProvider": true }) } else { true.into() };
        json!({
            "serverInfo": { "name": "xcl", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": self.documents.encoding.name(),
                // 2 is "incremental".
                "textDocumentSync": { "openClose": true, "change": 2, "save": true },
                "codeActionProvider": fixes,
                "completionProvider": { "triggerCharacters": [".", "\""] },
                "definitionProvider": true,
                "documentFormattingProvider": true,
                "documentSymbolProvider": true,
                "hoverProvider": true,
                "inlayHintProvider": true,
                "referencesProvider": true,
                "renameProvider": rename,
                "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
                "workspaceSymbolProvider": true,
                "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
            },
        })
    }

    fn add_folders(&mut self, folders: &Json) {
        uris(folders).for_each(|uri| self.documents.add_folder(uri));
    }

    fn notification(&mut self, Notification { method, params }: Notification) {
        match method.as_str() {
            "exit" => self.stage = Stage::Exited { was_shut_down: self.stage == Stage::ShutDown },
            _ if self.stage != Stage::Running => {}
            "initialized" => self.watch_folders(),
            "workspace/didChangeWatchedFiles" if !self.is_touched_by(&params["changes"]) => {}
            "workspace/didChangeWatchedFiles" | "workspace/didChangeWorkspaceFolders" | "textDocument/didSave" => {
                uris(&params["event"]["removed"]).for_each(|uri| self.documents.remove_folder(uri));
                self.add_folders(&params["event"]["added"]);
                self.disk_changed();
            }
            _ => {
                let Ok(Notice { text_document, content_changes }) = serde_json::from_value(params) else { return };
                let edited = Some(text_document.uri.clone()).filter(|_| method != "textDocument/didClose");
                match method.as_str() {
                    "textDocument/didOpen" => self.documents.open(text_document),
                    "textDocument/didChange" => self.documents.change(text_document, content_changes),
                    "textDocument/didClose" => self.documents.close(&text_document.uri),
                    _ => return,
                }
                self.changed(edited);
            }
        }
    }
}
