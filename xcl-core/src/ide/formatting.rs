//! The canonical style, as edits.

use std::path::Path;

use super::{Location, TextEdit, Workspace};
use crate::syntax::format;

impl Workspace {
    /// The edits that put a file in the canonical style; `None` if it has a syntax error.
    ///
    /// Only white space changes, and each edit is one run of it. So none holds a value, which could be a secret.
    pub fn format(&self, file: &Path) -> Option<Vec<TextEdit>> {
        let source = self.parse(file)?.source;
        let formatted = format(&source).ok()?;
        let (mut old, mut new) = (source.text(), formatted.as_str());
        let mut edits = Vec::new();
        loop {
            let start = source.text.len() - old.len();
            let (old_space, new_space) = (take_space(&mut old), take_space(&mut new));
            if old_space != new_space {
                let location = Location { file: file.to_owned(), range: start..start + old_space.len() };
                edits.push(TextEdit { location, text: new_space.to_owned() });
            }
            let Some(next) = old.chars().next() else { return new.is_empty().then_some(edits) };
            (old, new) = (&old[next.len_utf8()..], new.strip_prefix(next)?);
        }
    }
}

/// Takes the white space off the start of a text.
fn take_space<'a>(text: &mut &'a str) -> &'a str {
    let (space, rest) = text.split_at(text.len() - text.trim_start().len());
    *text = rest;
    space
}
