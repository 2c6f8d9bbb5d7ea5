//! The builder of diagnostics, kept apart so that it is no part of the public API.

use std::sync::Arc;

use super::{Code, Diagnostic, Edit, Error, Fix, Label, Severity};
use crate::base::path::{Segment, spell};
use crate::base::source::{Giver, Source, Span};
use crate::base::text::clip;

/// The most characters of a message: one from a library or a program may quote a whole input.
const LONGEST: usize = 2000;

/// A diagnostic under construction.
#[derive(Debug, Clone)]
#[must_use]
pub struct Problem(pub(crate) Box<Diagnostic>);

fn bounded(mut text: String) -> String {
    if let Some((end, _)) = text.char_indices().nth(LONGEST) {
        text.replace_range(end.., "…");
    }
    text
}

impl Problem {
    /// An error without a place.
    pub fn new(code: Code, message: impl Into<String>) -> Problem {
        Problem(Box::new(Diagnostic {
            severity: Severity::Error,
            code,
            message: bounded(message.into()),
            source: None,
            labels: Vec::new(),
            entity: None,
            field: None,
            notes: Vec::new(),
            fixes: Vec::new(),
            is_fixed_limit: false,
        }))
    }

    /// The error for a limit that is not among the adjustable `Limits`.
    pub(crate) fn fixed_limit(message: impl Into<String>) -> Problem {
        let mut problem = Problem::new(Code::Limit, message);
        problem.0.is_fixed_limit = true;
        problem
    }

    /// Makes it a warning.
    pub fn warning(mut self) -> Problem {
        self.0.severity = Severity::Warning;
        self
    }

    /// Adds explanation or advice.
    pub fn note(mut self, note: impl Into<String>) -> Problem {
        self.0.notes.push(bounded(note.into()));
        self
    }

    /// Names the nearest name, if there is one.
    pub fn suggest(self, near: Option<&str>) -> Problem {
        match near {
            Some(near) => self.note(format!("did you mean `{}`?", clip(near))),
            None => self,
        }
    }

    /// Names the entity that has the problem.
    pub fn entity(mut self, address: impl ToString) -> Problem {
        self.0.entity = Some(bounded(address.to_string()));
        self
    }

    /// Names the field that has the problem.
    pub fn field(mut self, path: String) -> Problem {
        self.0.field = Some(bounded(path)).filter(|path| !path.is_empty());
        self
    }

    /// Whether it stops the work.
    pub fn is_error(&self) -> bool {
        self.0.severity == Severity::Error
    }

    /// The error that has this one problem.
    pub fn into_error(self) -> Error {
        super::failure(vec![self])
    }

    pub(crate) fn path<'a>(self, path: impl IntoIterator<Item = &'a Segment>) -> Problem {
        self.field(spell(path))
    }

    /// Names the nearest name, or failing that adds the note that `otherwise` makes.
    pub(crate) fn suggest_or(self, near: Option<&str>, otherwise: impl FnOnce() -> Option<String>) -> Problem {
        if near.is_some() {
            return self.suggest(near);
        }
        match otherwise() {
            Some(note) => self.note(note),
            None => self,
        }
    }

    /// Offers a repair: each edit is a span and its new text. No part of it may be copied from a value.
    pub(crate) fn fix<T: Into<String>>(
        mut self,
        source: &Arc<Source>,
        message: impl Into<String>,
        edits: impl IntoIterator<Item = (Span, T)>,
    ) -> Problem {
        let edit = |(span, text): (Span, T)| {
            let (source, span) = source.written(span);
            Edit { source: source.clone(), span, text: text.into() }
        };
        let mut edits: Vec<Edit> = edits.into_iter().map(edit).collect();
        if edits.iter().any(|edit| edit.source.giver.is_some()) {
            return self;
        }
        edits.sort_by_key(|edit| edit.span);
        self.0.fixes.push(Fix { message: message.into(), edits });
        self
    }

    /// Offers to write `text` in place of a span.
    pub(crate) fn fix_by_writing(self, source: &Arc<Source>, span: Span, text: &str) -> Problem {
        self.fix(source, format!("write `{}`", clip(text)), [(span, text)])
    }

    /// Offers to put double quotes around each span.
    pub(crate) fn fix_by_quoting(self, source: &Arc<Source>, spans: &[Span]) -> Problem {
        let edges = spans.iter().flat_map(|span| [span.before(), span.after()]);
        self.fix(source, "put the text in quotes", edges.map(|edge| (edge, "\"")))
    }

    pub(crate) fn in_file(mut self, source: &Arc<Source>) -> Problem {
        self.0.source.get_or_insert_with(|| source.clone());
        self
    }

    pub(crate) fn at(self, source: &Arc<Source>, span: Span) -> Problem {
        self.labelled(source, span, "")
    }

    /// Adds a place; the first one added is the problem's own. A value that no file holds is named in a note.
    pub(crate) fn labelled(mut self, source: &Arc<Source>, span: Span, message: impl Into<String>) -> Problem {
        let (source, span) = source.written(span);
        match &source.giver {
            Some(Giver::Environment(name)) => {
                return self.note(format!("it is set by the environment variable {name}"));
            }
            Some(Giver::Application(path)) => return self.note(format!("it is set by the override of `{path}`")),
            Some(Giver::Default) => return self,
            None => {}
        }
        self.0.labels.push(Label { source: source.clone(), span, message: bounded(message.into()) });
        self.in_file(source)
    }
}
