//! Has the editor say when something changes on the disk that a check has read.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::{Value as Json, json};

use super::server::Server;
use super::uri;

const METHOD: &str = "workspace/didChangeWatchedFiles";

impl Server<'_> {
    /// Asks for every change in the editor's folders, since a template may have any name.
    pub fn watch_folders(&mut self) {
        self.register("folders", vec!["**/*".into()]);
    }

    /// Asks for the changes in the directories outside those folders that the last check has read.
    pub fn watch_other_directories(&mut self) {
        let wanted: BTreeSet<PathBuf> = self.documents.workspace.other_directories();
        if wanted == self.watched || !self.supports("/workspace/didChangeWatchedFiles/relativePatternSupport") {
            return;
        }
        if !self.watched.is_empty() {
            // The protocol spells the key so.
            self.ask(
                "client/unregisterCapability",
                json!({ "unregisterations": [{ "id": "others", "method": METHOD }] }),
            );
        }
        let pattern = |directory: &PathBuf| json!({ "baseUri": self.documents.uri_on_disk(directory), "pattern": "*" });
        self.register("others", wanted.iter().map(pattern).collect());
        self.watched = wanted;
    }

    fn register(&mut self, id: &str, patterns: Vec<Json>) {
        if !patterns.is_empty() && self.supports("/workspace/didChangeWatchedFiles/dynamicRegistration") {
            let watchers: Json = patterns.into_iter().map(|pattern| json!({ "globPattern": pattern })).collect();
            let registration = json!({ "id": id, "method": METHOD, "registerOptions": { "watchers": watchers } });
            self.ask("client/registerCapability", json!({ "registrations": [registration] }));
        }
    }

    /// Whether a notification of changes has one that matters. A build makes many that do not.
    pub fn is_touched_by(&self, changes: &Json) -> bool {
        let matters = |change: &Json| {
            change["uri"].as_str().is_none_or(|uri| self.documents.workspace.depends_on(&uri::to_path(uri)))
        };
        changes.as_array().is_none_or(|changes| changes.is_empty() || changes.iter().any(matters))
    }
}
