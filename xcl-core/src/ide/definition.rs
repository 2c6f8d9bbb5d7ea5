//! Where what is named at a place is written.

use std::path::Path;

use super::context::{Context, Expected};
use super::mention::{Mention, Purpose};
use super::{Location, Workspace};
use crate::base::format::Format;
use crate::base::source::Span;
use crate::syntax::cursor::Scanner;

impl Workspace {
    /// The name in the declaration of what is named at an offset; there is one for each layer that writes it. For an
    /// attribute that is left out, it is the nearest block. A module's `source` leads to its files.
    pub fn definition(&self, file: &Path, offset: usize) -> Vec<Location> {
        if Format::of_path(file) != Format::Hcl {
            return self.word_in_data(file, offset).and_then(|word| word.declaration).into_iter().collect();
        }
        let Some(analysis) = self.analysis(file) else { return Vec::new() };
        let Some(file) = analysis.file(file) else { return Vec::new() };
        let mut scanner = Scanner::new(file.text());
        let cursor = scanner.cursor(offset);
        let context = Context::new(file, &cursor.around);
        if let Expected::ModuleSource(Some(module)) = context.expected {
            let files = analysis.files().filter(|other| other.module == module);
            return files.map(|other| Location::of(other.source, Span::default())).collect();
        }
        let subject = Mention::at(&cursor, &context, offset).and_then(|mention| mention.target.subject);
        let Some(mut subject) = subject else { return Vec::new() };
        loop {
            let mut found = file.occurrences(&subject);
            found.retain(|occurrence| occurrence.purpose == Purpose::Declares);
            if !found.is_empty() || subject.parts.pop().is_none() {
                return found.into_iter().map(|occurrence| occurrence.location).collect();
            }
        }
    }
}
