//! Checks what is open, publishes the problems, and offers their fixes.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use lsp_server::Notification;
use serde_json::{Value as Json, json};
use xcl_core::ide::Marker;
use xcl_core::run::Evaluation;

use super::documents::Places;
use super::positions::Range;
use super::server::{Published, Server, Stage};
use super::transport;
use crate::{Diagnostic, Error, Loader, Preview, Severity};

/// A check that is quicker than this follows each change at once. A slower one waits for a pause in the typing.
const QUICK: Duration = Duration::from_millis(25);
/// The most problems that are shown in one file.
const MOST: usize = 1000;

impl Server<'_> {
    pub fn owes_check(&self) -> bool {
        self.published.is_outdated && self.stage == Stage::Running
    }

    /// Notes that a document, or something on the disk, has changed.
    pub fn changed(&mut self, document: Option<PathBuf>) {
        self.published.is_outdated = true;
        self.published.edited.extend(document);
        if self.published.duration < QUICK {
            self.check();
        }
    }

    /// Publishes the problems of each file in which they have changed.
    pub fn check(&mut self) {
        let start = Instant::now();
        let markers = self.find_markers();
        let published = Published { markers, duration: start.elapsed(), ..Published::default() };
        let before = std::mem::replace(&mut self.published, published);
        let now = &self.published.markers;
        let differing =
            now.keys().chain(before.markers.keys()).filter(|file| now.get(*file) != before.markers.get(*file));
        let mut places = self.documents.places();
        for file in differing.chain(&before.edited).collect::<BTreeSet<_>>() {
            let markers = now.get(file).into_iter().flatten().take(MOST);
            let diagnostics: Vec<Json> = markers.map(|marker| diagnostic(marker, &mut places)).collect();
            let mut params = json!({ "uri": self.documents.uri(file), "diagnostics": diagnostics });
            if let Some(version) = self.documents.version(file) {
                params["version"] = version.into();
            }
            transport::send(Notification::new("textDocument/publishDiagnostics".to_owned(), params));
        }
        // A change in one file may change the values in another.
        if self.supports("/workspace/inlayHint/refreshSupport") {
            self.ask("workspace/inlayHint/refresh", Json::Null);
        }
    }

    fn find_markers(&self) -> BTreeMap<PathBuf, Vec<Marker>> {
        let find = || self.documents.workspace.diagnostics(|evaluation| problems(self.loader, evaluation));
        let markers = catch_unwind(AssertUnwindSafe(find)).unwrap_or_else(|_| {
            let message = "The program panicked while it checked the configuration. The server's log says where.";
            transport::send(Notification::new(
                "window/showMessage".to_owned(),
                json!({ "type": 1, "message": message }),
            ));
            Vec::new()
        });
        let mut by_file = BTreeMap::<PathBuf, Vec<Marker>>::new();
        for marker in markers {
            by_file.entry(marker.location.file.clone()).or_default().push(marker);
        }
        by_file
    }

    /// The fixes for the problems on the lines of a range.
    pub fn quick_fixes(&mut self, file: &Path, lines: Range) -> Json {
        if self.owes_check() {
            self.check();
        }
        let (mut places, mut actions) = (self.documents.places(), Vec::new());
        for marker in self.published.markers.get(file).into_iter().flatten() {
            let Range { start, end } = places.range(&marker.location);
            for fix in marker.fixes.iter().filter(|_| start.line <= lines.end.line && lines.start.line <= end.line) {
                actions.push(json!({
                    "title": fix.title,
                    "kind": "quickfix",
                    "isPreferred": true,
                    "diagnostics": [diagnostic(marker, &mut places)],
                    "edit": places.workspace_edit(&fix.edits),
                }));
            }
        }
        actions.into()
    }
}

/// The errors and warnings of `validate`.
fn problems(loader: &Loader, evaluation: Evaluation) -> Vec<Diagnostic> {
    let checked = Preview::of(evaluation).and_then(|preview| preview.checked(|done| loader.registry.run_rules(done)));
    checked.as_ref().map_or_else(Error::diagnostics, Preview::warnings).to_vec()
}

fn diagnostic(marker: &Marker, places: &mut Places<'_>) -> Json {
    let related = marker.related.iter();
    let related: Vec<Json> =
        related.map(|(place, message)| json!({ "location": places.location(place), "message": message })).collect();
    json!({
        "range": places.range(&marker.location),
        "severity": if marker.severity == Severity::Error { 1 } else { 2 },
        "code": marker.code.as_str(),
        "source": "xcl",
        "message": marker.message,
        "relatedInformation": related,
    })
}
