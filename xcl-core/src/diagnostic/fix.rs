//! Repairs that come with a problem.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::{Diagnostic, Severity};
use crate::base::source::{Source, Span};

/// The one repair that is plainly meant for a problem. It holds no secret.
#[derive(Debug, Clone)]
pub struct Fix {
    pub(super) message: String,
    pub(super) edits: Vec<Edit>,
    pub(super) certainty: Certainty,
}

/// Whether a fix may be applied without anyone looking at it.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Certainty {
    Certain,
    /// Only an editor offers it.
    Guess,
    /// It makes text of a word. That is certain once checking has found that the text would be no secret.
    UnlessSecret,
}

/// A range of a file's bytes, and the text that takes its place.
#[derive(Debug, Clone)]
pub struct Edit {
    pub(crate) source: Arc<Source>,
    pub(crate) span: Span,
    pub(crate) text: String,
}

impl Fix {
    /// What it does, such as "write `retries`".
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The edits, which are made together. They are in written order, and do not overlap.
    pub fn edits(&self) -> &[Edit] {
        &self.edits
    }

    /// The answer is final once the files have been checked.
    pub(super) fn is_certain(&self) -> bool {
        match self.certainty {
            Certainty::Certain => true,
            Certainty::Guess => false,
            Certainty::UnlessSecret => self.edits.first().is_some_and(|edit| edit.source.may_quote(edit.span)),
        }
    }
}

impl Edit {
    /// The file, unless the text came from none.
    pub fn file(&self) -> Option<&Path> {
        self.source.path.as_deref()
    }

    /// The offset of the first byte that is replaced.
    pub fn start(&self) -> usize {
        self.span.start as usize
    }

    /// The offset after the last byte that is replaced. For an insertion it equals the start.
    pub fn end(&self) -> usize {
        self.span.end as usize
    }

    /// The new text.
    pub fn text(&self) -> &str {
        &self.text
    }
}

impl Serialize for Fix {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Fix", 2)?;
        fields.serialize_field("message", &self.message)?;
        fields.serialize_field("edits", &self.edits)?;
        fields.end()
    }
}

impl Serialize for Edit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Edit", 4)?;
        fields.serialize_field("file", &self.file().map(Path::to_string_lossy))?;
        fields.serialize_field("start", &self.start())?;
        fields.serialize_field("end", &self.end())?;
        fields.serialize_field("text", &self.text)?;
        fields.end()
    }
}

/// A file with fixes applied to its text.
pub struct FixedFile<'a> {
    /// Its path, with links resolved.
    pub path: PathBuf,
    /// The text that the problems were found in.
    pub before: &'a str,
    /// The text with the fixes.
    pub after: String,
    /// The problems whose fixes these are.
    pub fixed: Vec<&'a Diagnostic>,
}

/// The edits that are chosen for one file.
struct Chosen<'a> {
    text: &'a str,
    /// By their starts. No two touch.
    edits: BTreeMap<usize, &'a Edit>,
    fixed: Vec<&'a Diagnostic>,
}

impl Chosen<'_> {
    fn has_room_for(&self, edit: &Edit) -> bool {
        self.edits.range(..=edit.end()).next_back().is_none_or(|(_, before)| before.end() < edit.start())
    }

    fn edited(&self) -> String {
        let (mut text, mut done) = (String::with_capacity(self.text.len()), 0);
        for edit in self.edits.values() {
            text.extend([&self.text[done..edit.start()], edit.text()]);
            done = edit.end();
        }
        text + &self.text[done..]
    }
}

/// Applies the fixes of errors to the texts that they were found in. A fix that touches an earlier one is left out.
///
/// `resolve` gives the one path of a file that may have several.
pub fn apply_fixes(diagnostics: &[Diagnostic], resolve: impl Fn(&Path) -> Option<PathBuf>) -> Vec<FixedFile<'_>> {
    let mut files = BTreeMap::<PathBuf, Chosen<'_>>::new();
    for diagnostic in diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error) {
        let Some(edits @ [Edit { source, .. }, ..]) = diagnostic.fixes.first().map(Fix::edits) else { continue };
        let Some(path) = resolve(Path::new(source.absolute.as_str())) else { continue };
        let file =
            files.entry(path).or_insert(Chosen { text: &source.text, edits: BTreeMap::new(), fixed: Vec::new() });
        let is_same_text = std::ptr::eq(file.text, source.text.as_str()) || file.text == source.text;
        if is_same_text && edits.iter().all(|edit| Arc::ptr_eq(&edit.source, source) && file.has_room_for(edit)) {
            file.edits.extend(edits.iter().map(|edit| (edit.start(), edit)));
            file.fixed.push(diagnostic);
        }
    }
    let files = files.into_iter().filter(|(_, file)| !file.fixed.is_empty());
    files.map(|(path, file)| FixedFile { path, before: file.text, after: file.edited(), fixed: file.fixed }).collect()
}
