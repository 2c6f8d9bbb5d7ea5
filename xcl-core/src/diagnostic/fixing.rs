//! Applies fixes to the texts of files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::fix::{Edit, Fix};
use super::{Diagnostic, Severity};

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
