//! The problems of every open configuration, with their fixes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Location, TextEdit, Workspace};
use crate::diagnostic::{Code, Diagnostic, Fix, Severity};
use crate::program::Program;
use crate::run::{Evaluation, Purpose};

/// A problem at its place.
#[derive(Debug, Clone, PartialEq)]
pub struct Marker {
    /// Its place. One that has none is at the start of a file.
    pub location: Location,
    /// Whether it is an error.
    pub severity: Severity,
    /// Its kind.
    pub code: Code,
    /// What is wrong, with each note on a line of its own.
    pub message: String,
    /// The other places that it points at, and what it says there.
    pub related: Vec<(Location, String)>,
    /// The repairs that are offered.
    pub fixes: Vec<QuickFix>,
}

/// A repair.
#[derive(Debug, Clone, PartialEq)]
pub struct QuickFix {
    /// What it does.
    pub title: String,
    /// Its edits, in order.
    pub edits: Vec<TextEdit>,
}

impl Workspace {
    /// The problems of each configuration that has an open file, in all its files.
    ///
    /// `conclude` gives the problems of an evaluation, and adds those that the program's own rules find.
    pub fn diagnostics(&self, conclude: impl Fn(Evaluation) -> Vec<Diagnostic>) -> Vec<Marker> {
        let mut markers = Vec::new();
        let mut read = BTreeSet::new();
        let roots = self.roots_with_files(self.open_files());
        for (root, open) in &roots {
            let program = self.program(root);
            let problems = conclude(Evaluation::complete(program.clone(), Purpose::Validate));
            read.extend(self.paths_of(&program));
            markers.extend(problems.iter().map(|problem| self.marker(problem, open)));
        }
        // A change to the default configuration may make an open file a part of it.
        if let Some(default) = self.default_root().filter(|default| roots.iter().all(|(root, _)| root != default)) {
            read.extend(self.paths_of(&self.program(&default)));
        }
        self.read.replace(read);
        // Several roots may find the same in a module.
        markers.sort_by_cached_key(|marker| (marker.location.position(), marker.message.clone()));
        markers.dedup_by(|a, b| a.location == b.location && a.message == b.message);
        markers
    }

    /// What a configuration has read or looked for, under each name.
    fn paths_of(&self, program: &Program) -> impl Iterator<Item = PathBuf> {
        program.accesses().into_iter().flat_map(|(path, _)| [self.locate(&path), self.identity(&path), path])
    }

    /// A problem that is in no file is shown in an `open` one.
    fn marker(&self, problem: &Diagnostic, open: &Path) -> Marker {
        let in_files = problem.labels().iter().filter(|label| label.file().is_some());
        let mut places = in_files.map(|label| (Location::of(&label.source, label.span), label.message().to_owned()));
        let location = places.next().map(|(location, _)| location).unwrap_or_else(|| {
            let file = problem.file().map(|file| self.locate(file)).filter(|file| self.text(file).is_some());
            Location { file: file.unwrap_or(open.to_owned()), range: 0..0 }
        });
        let mut lines = vec![problem.message().to_owned()];
        // The text of a module or of a repeated block does not tell which instance is meant.
        let instance = problem.entity().filter(|address| address.starts_with("module.") || address.ends_with(']'));
        lines.extend(instance.map(|address| format!("in {address}")));
        lines.extend_from_slice(problem.notes());
        Marker {
            location,
            severity: problem.severity(),
            code: problem.code(),
            message: lines.join("\n"),
            related: places.collect(),
            fixes: problem.fixes().iter().chain(&problem.guesses).map(quick_fix).collect(),
        }
    }
}

fn quick_fix(fix: &Fix) -> QuickFix {
    let edits = fix.edits().iter();
    let edits = edits.map(|edit| TextEdit { location: Location::of(&edit.source, edit.span), text: edit.text.clone() });
    QuickFix { title: fix.message().to_owned(), edits: edits.collect() }
}
