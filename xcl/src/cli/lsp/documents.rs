//! The open documents, and places in any file as the editor names them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value as Json, json};
use xcl_core::ide::{Location, TextEdit, Workspace};

use super::positions::{Encoding, Lines, Range, replace_range};
use super::uri;

pub(super) struct Documents {
    pub workspace: Workspace,
    pub encoding: Encoding,
    /// The one that was used last comes last. A file that links give several names may be here several times.
    open: Vec<Open>,
    /// The editor's name for each directory that it reaches through a link, by the real one.
    links: BTreeMap<PathBuf, PathBuf>,
    /// The editor writes `%3A` for a colon in a path.
    escapes_colons: bool,
}

struct Open {
    uri: String,
    file: PathBuf,
    /// What all the names of the file lead to.
    identity: PathBuf,
    version: Option<i64>,
    text: Arc<str>,
}

/// A document as a message names it.
#[derive(Deserialize)]
pub(super) struct Document {
    pub uri: String,
    pub version: Option<i64>,
    pub text: Option<String>,
}

/// Without a range, it is the whole text.
#[derive(Deserialize)]
pub(super) struct Change {
    range: Option<Range>,
    text: String,
}

impl Documents {
    pub fn new(workspace: Workspace) -> Documents {
        let (encoding, open, links, escapes_colons) = Default::default();
        Documents { workspace, encoding, open, links, escapes_colons }
    }

    pub fn path(&self, uri: &str) -> PathBuf {
        self.workspace.locate(&uri::to_path(uri))
    }

    /// The documents that are open for a file under any of its names. The first is the one whose text counts.
    fn opened(&self, file: &Path) -> impl Iterator<Item = &Open> {
        let identity = self.workspace.identity(file);
        self.open.iter().rev().filter(move |open| open.identity == identity)
    }

    /// The URI of the text that the workspace has for a file.
    pub fn uri(&self, file: &Path) -> String {
        self.opened(file).next().map_or_else(|| self.uri_on_disk(file), |open| open.uri.clone())
    }

    pub fn uri_on_disk(&self, file: &Path) -> String {
        let mut links = self.links.iter().rev();
        let linked = links.find_map(|(real, link)| Some(link.join(file.strip_prefix(real).ok()?)));
        uri::of_path(linked.as_deref().unwrap_or(file), self.escapes_colons)
    }

    /// Every URI under which the editor has the text that the workspace has for a file.
    pub fn uris(&self, file: &Path) -> Vec<String> {
        let Some(latest) = self.opened(file).next() else { return vec![self.uri_on_disk(file)] };
        self.opened(file).filter(|open| open.text == latest.text).map(|open| open.uri.clone()).collect()
    }

    fn position(&self, uri: &str) -> Option<usize> {
        let path = uri::to_path(uri);
        self.open.iter().position(|open| uri::to_path(&open.uri) == path)
    }

    pub fn version(&self, uri: &str) -> Option<i64> {
        self.open[self.position(uri)?].version
    }

    pub fn add_folder(&mut self, uri: &str) {
        self.workspace.add_folder(&uri::to_path(uri));
        self.note_spelling(uri, uri::to_path(uri));
    }

    pub fn remove_folder(&mut self, uri: &str) {
        self.workspace.remove_folder(&uri::to_path(uri));
    }

    /// Learns from a URI how the editor names a directory.
    fn note_spelling(&mut self, uri: &str, directory: PathBuf) {
        self.escapes_colons |= uri.contains("%3A") || uri.contains("%3a");
        let real = self.workspace.identity(&directory);
        if real != directory {
            self.links.insert(real, directory);
        }
    }

    pub fn open(&mut self, document: Document) {
        let Document { uri, version, text } = document;
        let (file, text) = (self.path(&uri), Arc::<str>::from(text.unwrap_or_default()));
        self.note_spelling(&uri, uri::to_path(&uri).parent().map(Path::to_owned).unwrap_or_default());
        self.workspace.set_text(&file, text.clone());
        if let Some(position) = self.position(&uri) {
            self.open.remove(position);
        }
        self.open.push(Open { uri, identity: self.workspace.identity(&file), file, version, text });
    }

    /// Makes a document's text the one that counts for its file, and says whether that is another text.
    pub fn focus(&mut self, uri: &str) -> bool {
        let Some(focused) = self.position(uri).map(|position| self.open.remove(position)) else { return false };
        let differs = self.workspace.text(&focused.file).is_none_or(|text| text != focused.text);
        if differs {
            self.workspace.set_text(&focused.file, focused.text.clone());
        }
        self.open.push(focused);
        differs
    }

    /// VS Code may send a document's last change after it has closed that, which must not open it again.
    pub fn change(&mut self, document: Document, changes: Vec<Change>) {
        let Some(position) = self.position(&document.uri) else { return };
        let mut whole = self.open[position].text.to_string();
        for Change { range, text } in changes {
            match range {
                Some(range) => replace_range(&mut whole, range, &text, self.encoding),
                None => whole = text,
            }
        }
        self.open(Document { text: Some(whole), ..document });
    }

    pub fn close(&mut self, uri: &str) {
        let Some(closed) = self.position(uri).map(|position| self.open.remove(position)) else { return };
        self.workspace.close(&closed.file);
        for other in self.open.iter().filter(|other| other.identity == closed.identity) {
            self.workspace.set_text(&other.file, other.text.clone());
        }
    }

    pub fn lines(&self, file: &Path) -> Lines {
        let lines = Lines::new(self.workspace.text(file).unwrap_or_default(), self.encoding);
        if self.opened(file).next().is_some() { lines } else { lines.without_byte_order_mark() }
    }

    pub fn places(&self) -> Places<'_> {
        Places { documents: self, lines: HashMap::new() }
    }
}

/// Writes the locations of one answer, and reads each file once for that.
pub(super) struct Places<'a> {
    documents: &'a Documents,
    lines: HashMap<PathBuf, Lines>,
}

impl Places<'_> {
    pub fn range(&mut self, location: &Location) -> Range {
        let lines = self.lines.entry(location.file.clone()).or_insert_with(|| self.documents.lines(&location.file));
        lines.range(&location.range)
    }

    pub fn location(&mut self, location: &Location) -> Json {
        json!({ "uri": self.documents.uri(&location.file), "range": self.range(location) })
    }

    pub fn edit(&mut self, edit: &TextEdit) -> Json {
        json!({ "range": self.range(&edit.location), "newText": edit.text })
    }

    pub fn workspace_edit(&mut self, edits: &[TextEdit]) -> Json {
        let mut changes = BTreeMap::<String, Vec<Json>>::new();
        // A file that has several names is edited once, under the first.
        let (mut uris, mut done) = (HashMap::new(), HashSet::new());
        for edit in edits {
            let identity = self.documents.workspace.identity(&edit.location.file);
            let uri = uris.entry(identity).or_insert_with(|| self.documents.uri(&edit.location.file)).clone();
            if done.insert((uri.clone(), &edit.location.range, &edit.text)) {
                changes.entry(uri).or_default().push(self.edit(edit));
            }
        }
        json!({ "changes": changes })
    }
}
