//! Why a value does not fit, before it is given a place in a file.

use std::fmt;

use super::Value;
use super::path::{Segment, spell};
use super::print::brief;
use crate::diagnostic::{Code, Problem};

/// Why a [`Value`] does not fit a type: the error of `FromValue`.
///
/// xcl reports it at the attribute, and leaves its text out when the value is a secret.
#[derive(Clone)]
pub struct ValueError(pub(crate) Box<Fault>);

#[derive(Clone)]
pub(crate) struct Fault {
    pub code: Code,
    /// The message without any part of a value.
    pub discreet: String,
    /// The message for when no secret is involved.
    pub open: Option<String>,
    /// What to write instead. It may derive from a value.
    pub suggestion: Option<String>,
    /// Advice that holds no part of a value.
    pub notes: Vec<String>,
    /// The part of the value that is at fault, outermost first.
    pub path: Vec<Segment>,
    /// The argument at fault, when a function fails.
    pub argument: Option<usize>,
}

impl ValueError {
    /// An error with this message, such as `"ports below 1024 are reserved"`.
    pub fn new(message: impl fmt::Display) -> Self {
        ValueError::invalid("the value is not accepted").openly(message.to_string())
    }

    pub(crate) fn coded(code: Code, discreet: impl Into<String>) -> Self {
        let discreet = discreet.into();
        let (notes, path) = (Vec::new(), Vec::new());
        ValueError(Box::new(Fault { code, discreet, open: None, suggestion: None, notes, path, argument: None }))
    }

    pub(crate) fn invalid(discreet: impl Into<String>) -> Self {
        ValueError::coded(Code::InvalidValue, discreet)
    }

    pub(crate) fn limit(message: impl Into<String>) -> Self {
        ValueError::coded(Code::Limit, message)
    }

    pub(crate) fn expected(wanted: impl fmt::Display, found: &Value) -> Self {
        let error = ValueError::invalid(format!("expected {wanted}, found {}", found.kind()));
        match brief(found) {
            Some(shown) => error.openly(format!("expected {wanted}, found {shown}")),
            None => error,
        }
    }

    pub(crate) fn openly(mut self, message: String) -> Self {
        self.0.open = Some(message);
        self
    }

    /// Adds a reason that may quote a value.
    pub(crate) fn because(self, reason: impl fmt::Display) -> Self {
        let message = format!("{}: {reason}", self.message());
        self.openly(message)
    }

    pub(crate) fn suggest(mut self, near: Option<&str>) -> Self {
        self.0.suggestion = near.map(str::to_owned);
        self
    }

    pub(crate) fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    pub(crate) fn inside(mut self, segment: Segment) -> Self {
        self.0.path.insert(0, segment);
        self
    }

    pub(crate) fn at_argument(mut self, index: usize) -> Self {
        self.0.argument = Some(index);
        self
    }

    pub(crate) fn prefixed(mut self, prefix: &str) -> Self {
        self.0.discreet.insert_str(0, prefix);
        if let Some(open) = &mut self.0.open {
            open.insert_str(0, prefix);
        }
        self
    }

    /// Drops all that could tell something of the value, if it is a secret.
    pub(crate) fn hushed_if(mut self, secret: bool) -> Self {
        if secret {
            (self.0.open, self.0.suggestion) = (None, None);
            self.0.path.clear();
        }
        self
    }

    pub(crate) fn is_limit(&self) -> bool {
        self.0.code == Code::Limit
    }

    pub(crate) fn message(&self) -> &str {
        self.0.open.as_ref().unwrap_or(&self.0.discreet)
    }

    pub(crate) fn into_problem(self) -> Problem {
        let problem = Problem::new(self.0.code, self.message()).suggest(self.0.suggestion.as_deref());
        self.0.notes.into_iter().fold(problem, Problem::note)
    }
}

impl fmt::Display for ValueError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.0.path.is_empty() {
            write!(f, "{}: ", spell(&self.0.path))?;
        }
        f.write_str(self.message())
    }
}

impl fmt::Debug for ValueError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ValueError").field(&self.to_string()).finish()
    }
}

impl std::error::Error for ValueError {}
