//! The builder of diagnostics, kept apart so that it is no part of the public API.

use std::sync::Arc;

use super::{Code, Diagnostic, Error, Label, Severity};
use crate::base::path::{Segment, spell};
use crate::base::source::{Giver, Source, Sources, Span};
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
    #[cold]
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
            guesses: Vec::new(),
            misspelling: None,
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

    /// The address of the entity that has the problem, if it names one.
    pub fn subject(&self) -> Option<&str> {
        self.0.entity.as_deref()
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

    /// Drops the advice so far, for a better one.
    pub(crate) fn without_notes(mut self) -> Problem {
        self.0.notes.clear();
        self
    }

    pub(crate) fn in_file(mut self, source: &Arc<Source>) -> Problem {
        self.0.source.get_or_insert_with(|| source.clone());
        self
    }

    pub(crate) fn at(self, sources: &dyn Sources, span: Span) -> Problem {
        self.labelled(sources, span, "")
    }

    /// Adds a place; the first one added is the problem's own. A value that no file holds is named in a note.
    pub(crate) fn labelled(mut self, sources: &dyn Sources, span: Span, message: impl Into<String>) -> Problem {
        self = self.fix_misspelling(sources, span);
        let (source, span) = sources.shown(span);
        match &source.giver {
            Some(Giver::Environment(name)) => {
                return self.note(format!("it is set by the environment variable {name}"));
            }
            Some(Giver::Application(path)) => return self.note(format!("it is set by the override of `{path}`")),
            Some(Giver::Flag(flag)) => return self.note(format!("it is set by {flag}")),
            Some(Giver::Default) => return self,
            None => {}
        }
        self.0.labels.push(Label { source: source.clone(), span, message: bounded(message.into()) });
        self.in_file(source)
    }
}
