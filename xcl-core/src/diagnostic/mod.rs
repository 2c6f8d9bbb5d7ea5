//! Problems, and the one error type that carries them.

mod code;
mod error;
mod excerpt;
mod fix;
#[cfg(feature = "edit")]
mod fixing;
mod offer;
mod problem;
mod report;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use crate::base::source::{Source, Span};
pub use code::Code;
pub use error::{Error, conclude, failure, only};
pub(crate) use fix::Certainty;
pub use fix::{Edit, Fix};
#[cfg(feature = "edit")]
pub use fixing::{FixedFile, apply_fixes};
pub use problem::Problem;
pub use report::{printable, render, render_error};

/// Whether a problem stops the work.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Severity {
    /// The work failed.
    Error,
    /// The work went on.
    Warning,
}

/// A place that a [`Diagnostic`] points at, and what it says there.
#[derive(Debug, Clone)]
pub struct Label {
    pub(crate) source: Arc<Source>,
    pub(crate) span: Span,
    message: String,
}

impl Label {
    /// What the label says; it may be empty.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The file, unless the text came from none.
    pub fn file(&self) -> Option<&Path> {
        self.source.path.as_deref()
    }

    /// The line, from 1.
    pub fn line(&self) -> usize {
        self.source.line(self.span.start)
    }

    /// The column in characters, from 1.
    pub fn column(&self) -> usize {
        self.source.position(self.span.start).1
    }

    /// The line on which the place ends.
    pub fn end_line(&self) -> usize {
        self.source.line(self.span.end)
    }

    /// The column after the place's last character.
    pub fn end_column(&self) -> usize {
        self.source.position(self.span.end).1
    }
}

/// One problem. `Display` gives its report, with an excerpt of the source.
#[derive(Debug, Clone)]
pub struct Diagnostic {
    severity: Severity,
    code: Code,
    message: String,
    /// The file, also when there is no place in it.
    source: Option<Arc<Source>>,
    /// The first is the problem's own place.
    labels: Vec<Label>,
    entity: Option<String>,
    field: Option<String>,
    notes: Vec<String>,
    fixes: Vec<Fix>,
    /// The fixes that only an editor offers.
    pub(crate) guesses: Vec<Fix>,
    /// It becomes a fix when the problem gets its place.
    misspelling: Option<offer::Misspelling>,
    /// It is about a limit that no program can raise.
    pub(crate) is_fixed_limit: bool,
}

impl Diagnostic {
    /// Whether this is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The kind of problem.
    pub fn code(&self) -> Code {
        self.code
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The file, without `.` or `..` steps.
    pub fn file(&self) -> Option<&Path> {
        self.source.as_ref()?.path.as_deref()
    }

    /// The line, from 1.
    pub fn line(&self) -> Option<usize> {
        self.labels.first().map(Label::line)
    }

    /// The column in characters, from 1.
    pub fn column(&self) -> Option<usize> {
        self.labels.first().map(Label::column)
    }

    /// The line on which the problem's place ends.
    pub fn end_line(&self) -> Option<usize> {
        self.labels.first().map(Label::end_line)
    }

    /// The column after the last character of the problem's place.
    pub fn end_column(&self) -> Option<usize> {
        self.labels.first().map(Label::end_column)
    }

    /// The address of the entity that has the problem.
    pub fn entity(&self) -> Option<&str> {
        self.entity.as_deref()
    }

    /// The path of the field within the entity, such as `volume[1].source`; in a plain document, the key.
    pub fn field(&self) -> Option<&str> {
        self.field.as_deref()
    }

    /// The places that the problem points at, its own first.
    pub fn labels(&self) -> &[Label] {
        &self.labels
    }

    /// Further explanation and advice.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The repair, where one is plainly meant.
    pub fn fixes(&self) -> &[Fix] {
        &self.fixes
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(render([self], false).trim_end())
    }
}

impl Serialize for Label {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Label", 6)?;
        fields.serialize_field("message", &self.message)?;
        fields.serialize_field("file", &self.file().map(Path::to_string_lossy))?;
        fields.serialize_field("line", &self.line())?;
        fields.serialize_field("column", &self.column())?;
        fields.serialize_field("end_line", &self.end_line())?;
        fields.serialize_field("end_column", &self.end_column())?;
        fields.end()
    }
}

impl Serialize for Diagnostic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Diagnostic", 13)?;
        fields.serialize_field("severity", &self.severity)?;
        fields.serialize_field("code", &self.code)?;
        fields.serialize_field("message", &self.message)?;
        fields.serialize_field("file", &self.file().map(Path::to_string_lossy))?;
        fields.serialize_field("line", &self.line())?;
        fields.serialize_field("column", &self.column())?;
        fields.serialize_field("end_line", &self.end_line())?;
        fields.serialize_field("end_column", &self.end_column())?;
        fields.serialize_field("entity", &self.entity)?;
        fields.serialize_field("field", &self.field)?;
        fields.serialize_field("labels", &self.labels)?;
        fields.serialize_field("notes", &self.notes)?;
        fields.serialize_field("fixes", &self.fixes)?;
        fields.end()
    }
}
