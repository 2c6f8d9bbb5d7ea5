//! What the server knows during a session with one editor.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use lsp_server::Request;
use serde_json::Value as Json;
use xcl_core::ide::{Marker, Workspace};

use super::documents::Documents;
use super::stamps::Stamps;
use super::transport;
use crate::{Loader, Search};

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
    /// Of what the last check has read.
    pub stamps: Stamps,
    requests_sent: i32,
}

/// What the editor has been told.
#[derive(Default)]
pub(super) struct Published {
    /// By URI.
    pub markers: BTreeMap<String, Vec<Marker>>,
    pub is_outdated: bool,
    /// The documents that were edited since. They are published even if their problems are the same.
    pub edited: BTreeSet<String>,
    /// How long the last check took.
    pub duration: Duration,
}

impl Server<'_> {
    pub fn new(loader: &Loader, default: Option<Search>) -> Server<'_> {
        let workspace =
            Workspace::new(loader.registry.schema.clone(), loader.host.clone(), loader.inputs.clone(), default);
        Server {
            loader,
            stage: Stage::Starting,
            documents: Documents::new(workspace),
            published: Published::default(),
            capabilities: Json::Null,
            stamps: Stamps::new(),
            requests_sent: 0,
        }
    }

    /// Sends a request whose answer makes no difference.
    pub fn ask(&mut self, method: &str, params: Json) {
        self.requests_sent = self.requests_sent.wrapping_add(1);
        transport::send(Request::new(self.requests_sent.into(), method.to_owned(), params));
    }
}
