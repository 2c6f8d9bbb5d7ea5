//! Notices when something changes on the disk that a check has read.
//!
//! The editor is asked to tell of changes in its folders. Not every editor does, and a configuration may read files
//! anywhere, so the server also looks at them itself.

use serde_json::{Value as Json, json};

use super::server::{Server, Stage};
use super::stamps::stamp;
use super::uri;

impl Server<'_> {
    /// Asks for every change in the editor's folders, since a template may have any name.
    pub fn watch_folders(&mut self) {
        if self.supports("/workspace/didChangeWatchedFiles/dynamicRegistration") {
            let registration = json!({
                "id": "folders",
                "method": "workspace/didChangeWatchedFiles",
                "registerOptions": { "watchers": [{ "globPattern": "**/*" }] },
            });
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

    /// Follows the paths that the last check has read. Those that were followed before keep their stamps, so that a
    /// change during the check is not lost.
    pub fn follow_paths(&mut self) {
        let paths = self.documents.workspace.paths_read().into_iter();
        let stamped = paths.map(|path| {
            let known = self.stamps.get(&path).copied().unwrap_or_else(|| stamp(&path));
            (path, known)
        });
        self.stamps = stamped.collect();
    }

    pub fn look_at_disk(&mut self) {
        if self.stage == Stage::Running && self.stamps.iter().any(|(path, known)| stamp(path) != *known) {
            self.disk_changed();
        }
    }

    pub fn disk_changed(&mut self) {
        self.stamps.iter_mut().for_each(|(path, known)| *known = stamp(path));
        self.documents.workspace.notice_changes();
        self.changed(None);
    }
}
