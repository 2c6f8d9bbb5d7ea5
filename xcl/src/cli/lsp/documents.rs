//! The open documents, and places in any file as the editor names them.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value as Json, json};
use xcl_core::ide::{Location, TextEdit, Workspace};

use super::positions::{Encoding, Lines, Range};
use super::uri;

pub(super) struct Documents {
    pub workspace: Workspace,
    pub encoding: Encoding,
    open: HashMap<PathBuf, Open>,
    /// The editor's name for each directory that it reaches through a link, by the real one.
    links: BTreeMap<PathBuf, PathBuf>,
}

struct Open {
    uri: String,
    version: Option<i64>,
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
        Documents { workspace, encoding: Encoding::default(), open: HashMap::new(), links: BTreeMap::new() }
    }

    pub fn path(&self, uri: &str) -> PathBuf {
        self.workspace.locate(&uri::to_path(uri))
    }

    pub fn uri(&self, file: &Path) -> String {
        if let Some(open) = self.open.get(file) {
            return open.uri.clone();
        }
        let mut links = self.links.iter().rev();
        let linked = links.find_map(|(real, link)| Some(link.join(file.strip_prefix(real).ok()?)));
        uri::of_path(linked.as_deref().unwrap_or(file))
    }

    pub fn version(&self, file: &Path) -> Option<i64> {
        self.open.get(file)?.version
    }

    pub fn add_folder(&mut self, uri: &str) {
        let folder = uri::to_path(uri);
        self.workspace.add_folder(&folder);
        self.note_link(folder);
    }

    fn note_link(&mut self, directory: PathBuf) {
        if let Some(real) = directory.canonicalize().ok().filter(|real| *real != directory) {
            self.links.insert(real, directory);
        }
    }

    pub fn open(&mut self, document: Document) -> PathBuf {
        let Document { uri, version, text } = document;
        let file = self.path(&uri);
        self.note_link(uri::to_path(&uri).parent().map(Path::to_owned).unwrap_or_default());
        self.workspace.set_text(&file, text.unwrap_or_default().into());
        self.open.insert(file.clone(), Open { uri, version });
        file
    }

    pub fn change(&mut self, document: Document, changes: Vec<Change>) -> PathBuf {
        let file = self.path(&document.uri);
        let mut whole = self.workspace.text(&file).unwrap_or_default().to_string();
        for Change { range, text } in changes {
            match range {
                Some(range) => {
                    whole.replace_range(Lines::new(whole.as_str().into(), self.encoding).offsets(range), &text)
                }
                None => whole = text,
            }
        }
        self.open(Document { text: Some(whole), ..document })
    }

    pub fn close(&mut self, uri: &str) {
        let file = self.path(uri);
        self.workspace.close(&file);
        self.open.remove(&file);
    }

    pub fn lines(&self, file: &Path) -> Lines {
        let lines = Lines::new(self.workspace.text(file).unwrap_or_default(), self.encoding);
        if self.open.contains_key(file) { lines } else { lines.without_byte_order_mark() }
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
        for edit in edits {
            changes.entry(self.documents.uri(&edit.location.file)).or_default().push(self.edit(edit));
        }
        json!({ "changes": changes })
    }
}
