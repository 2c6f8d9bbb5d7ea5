//! Checks what is open, publishes the problems, and offers their fixes.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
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
    pub fn changed(&mut self, document: Option<String>) {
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
        // An editor may take two URIs for one file, so those that have gone are cleared first.
        let gone = before.markers.keys().filter(|uri| !now.contains_key(*uri) && !before.edited.contains(*uri));
        let differing = now.keys().filter(|uri| now.get(*uri) != before.markers.get(*uri));
        let mut places = self.documents.places();
        for uri in gone.chain(differing.chain(&before.edited).collect::<BTreeSet<_>>()) {
            let markers = now.get(uri).into_iter().flatten().take(MOST);
            let diagnostics: Vec<Json> = markers.map(|marker| self.diagnostic(marker, &mut places)).collect();
            let mut params = json!({ "uri": uri, "diagnostics": diagnostics });
            if let Some(version) = self.documents.version(uri) {
                params["version"] = version.into();
            }
            transport::send(Notification::new("textDocument/publishDiagnostics".to_owned(), params));
        }
        self.follow_paths();
        // A change in one file may change the values in another.
        if self.supports("/workspace/inlayHint/refreshSupport") {
            self.ask("workspace/inlayHint/refresh", Json::Null);
        }
    }

    fn find_markers(&self) -> BTreeMap<String, Vec<Marker>> {
        let find = || self.documents.workspace.diagnostics(|evaluation| problems(self.loader, evaluation));
        let markers = catch_unwind(AssertUnwindSafe(find)).unwrap_or_else(|_| {
            let message = "The program panicked while it checked the configuration. The server's log says where.";
            transport::send(Notification::new(
                "window/showMessage".to_owned(),
                json!({ "type": 1, "message": message }),
            ));
            Vec::new()
        });
        let mut by_uri = BTreeMap::<String, Vec<Marker>>::new();
        for of_file in markers.chunk_by(|a, b| a.location.file == b.location.file) {
            for uri in self.documents.uris(&of_file[0].location.file) {
                by_uri.entry(uri).or_default().extend_from_slice(of_file);
            }
        }
        // A file that has several names may have the same problem under each.
        for markers in by_uri.values_mut() {
            let mut seen = HashSet::new();
            markers.retain(|marker| seen.insert((marker.location.range.clone(), marker.message.clone())));
        }
        by_uri
    }

    /// The fixes for the problems on the lines of a range.
    pub fn quick_fixes(&mut self, file: &Path, lines: Range) -> Json {
        if self.owes_check() {
            self.check();
        }
        let (mut places, mut actions) = (self.documents.places(), Vec::new());
        let markers = self.published.markers.get(&self.documents.uri(file)).filter(|_| self.takes_quick_fixes());
        for marker in markers.into_iter().flatten() {
            let Range { start, end } = places.range(&marker.location);
            for fix in marker.fixes.iter().filter(|_| start.line <= lines.end.line && lines.start.line <= end.line) {
                let mut action = json!({
                    "title": fix.title,
                    "kind": "quickfix",
                    "diagnostics": [self.diagnostic(marker, &mut places)],
                    "edit": places.workspace_edit(&fix.edits),
                });
                if self.supports("/textDocument/codeAction/isPreferredSupport") {
                    action["isPreferred"] = true.into();
                }
                actions.push(action);
            }
        }
        actions.into()
    }

    fn diagnostic(&self, marker: &Marker, places: &mut Places<'_>) -> Json {
        let mut diagnostic = json!({
            "range": places.range(&marker.location),
            "severity": if marker.severity == Severity::Error { 1 } else { 2 },
            "code": marker.code.as_str(),
            "source": "xcl",
            "message": marker.message,
        });
        if self.supports("/textDocument/publishDiagnostics/relatedInformation") {
            let related = marker.related.iter();
            diagnostic["relatedInformation"] = related
                .map(|(place, message)| json!({ "location": places.location(place), "message": message }))
                .collect();
        }
        diagnostic
    }
}

/// The errors and warnings of `validate`.
fn problems(loader: &Loader, evaluation: Evaluation) -> Vec<Diagnostic> {
    let checked = Preview::of(evaluation).and_then(|preview| preview.checked(|done| loader.registry.run_rules(done)));
    checked.as_ref().map_or_else(Error::diagnostics, Preview::warnings).to_vec()
}
