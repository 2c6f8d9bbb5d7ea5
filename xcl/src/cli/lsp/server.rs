//! What the server knows during a session with one editor.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use lsp_server::Request;
use serde_json::{Value as Json, json};
use xcl_core::ide::{Marker, Workspace};

use super::documents::Documents;
use super::transport;
use crate::Loader;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Starting,
    Running,
    ShutDown,
    Exited { was_shut_down: bool },
}

pub(super) struct Server<'a> {
    pub loader: &'a Loader,
    pub stage: Stage,
    pub documents: Documents,
    pub published: Published,
    /// What the editor says that it can do.
    pub capabilities: Json,
    requests_sent: i32,
}

/// What the editor has been told.
#[derive(Default)]
pub(super) struct Published {
    pub markers: BTreeMap<PathBuf, Vec<Marker>>,
    pub is_outdated: bool,
    /// The files that were edited since. They are published even if their problems are the same.
    pub edited: BTreeSet<PathBuf>,
    /// How long the last check took.
    pub duration: Duration,
}

impl Server<'_> {
    pub fn new(loader: &Loader) -> Server<'_> {
        let workspace = Workspace::new(loader.registry.schema.clone(), loader.host.clone(), loader.inputs.clone());
        Server {
            loader,
            stage: Stage::Starting,
            documents: Documents::new(workspace),
            published: Published::default(),
            capabilities: Json::Null,
            requests_sent: 0,
        }
    }

    /// Whether the editor has the capability at a JSON pointer.
    pub fn supports(&self, capability: &str) -> bool {
        self.capabilities.pointer(capability) == Some(&Json::Bool(true))
    }

    /// Sends a request whose answer makes no difference.
    pub fn ask(&mut self, method: &str, params: Json) {
        self.requests_sent = self.requests_sent.wrapping_add(1);
        transport::send(Request::new(self.requests_sent.into(), method.to_owned(), params));
    }
}

pub(super) fn markdown(text: &str) -> Json {
    json!({ "kind": "markdown", "value": text })
}
