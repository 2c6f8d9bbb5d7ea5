//! Why a value does not fit, before it is given a place in a file.

use std::fmt;
use std::sync::Arc;

use super::Value;
use super::print::brief;
use super::scrub::scrub;
use crate::base::limits::Limits;
use crate::base::path::{Segment, spell};
use crate::base::source::{Source, Span};
use crate::base::suggest::Correction;
use crate::diagnostic::{Code, Problem};

/// Why a [`Value`] does not fit a type: the error of `FromValue`.
///
/// xcl reports it at the attribute, and leaves its text out when the value is a secret.
#[derive(Clone)]
pub struct ValueError(pub(crate) Box<Fault>);

impl fmt::Display for ValueError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.path_prefix(), self.message())
    }
}

impl std::error::Error for ValueError {}

#[derive(Clone)]
pub(crate) struct Fault {
    pub code: Code,
    pub kind: FaultKind,
    /// It stops nothing.
    pub is_warning: bool,
    /// The message without any part of a value.
    pub safe_message: String,
    /// The message for when no secret is involved.
    pub detailed_message: Option<String>,
    /// What to write instead. It may derive from a value.
    pub suggestion: Option<Correction>,
    /// Advice that holds no part of a value.
    pub notes: Vec<String>,
    /// The part of the value that is at fault, outermost first.
    pub path: Vec<Segment>,
    /// The argument at fault, when a function fails.
    pub argument: Option<usize>,
    /// Its place, if that lies in a template file and not in the expression that is evaluated.
    pub place: Option<(Arc<Source>, Span)>,
    /// Further errors in the same value, since `FromValue` can return only one.
    pub others: Vec<ValueError>,
}

/// What a caller may need to know of an error beyond its code, so that it never has to read the message.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FaultKind {
    /// Null stands where a value is needed.
    Null,
    /// Values have no common type, and objects in them that have different keys are the only reason.
    UnlikeObjects,
    /// The key at the end of its path is at fault, not the value under it.
    Key,
    /// One value stands where a list of such is needed.
    NotAList,
    /// No mistake, but a number that was read as text, which may have lost digits that it was written with.
    NumberAsText,
    /// It needs a feature that the program is built without.
    LeftOut,
    Other,
}

impl ValueError {
    /// An error with this message, such as `"ports below 1024 are reserved"`.
    pub fn new(message: impl fmt::Display) -> Self {
        ValueError::invalid("the value is not accepted").detailed(message.to_string())
    }

    #[cold]
    pub(crate) fn coded(code: Code, safe_message: impl Into<String>) -> Self {
        ValueError(Box::new(Fault {
            code,
            kind: FaultKind::Other,
            is_warning: false,
            safe_message: safe_message.into(),
            detailed_message: None,
            suggestion: None,
            notes: Vec::new(),
            path: Vec::new(),
            argument: None,
            place: None,
            others: Vec::new(),
        }))
    }

    /// What a type adds to its warnings when it has read the number at a path as text.
    pub(crate) fn number_as_text(path: Vec<Segment>) -> Self {
        let mut remark = ValueError::invalid("a number is read as text").warning();
        (remark.0.kind, remark.0.path) = (FaultKind::NumberAsText, path);
        remark
    }

    /// The error for a problem in a template file, which quotes no value.
    pub(crate) fn of_problem(Problem(problem): Problem) -> Self {
        let mut error = ValueError::coded(problem.code(), problem.message());
        error.0.notes = problem.notes().to_vec();
        error.0.place = problem.labels().first().map(|label| (label.source.clone(), label.span));
        error
    }

    /// Places it in a template file, unless it lies in one that this one includes.
    pub(crate) fn in_file(mut self, source: &Arc<Source>, span: Span) -> Self {
        self.0.place.get_or_insert_with(|| (source.clone(), span));
        self
    }

    #[cold]
    pub(crate) fn invalid(safe_message: impl Into<String>) -> Self {
        ValueError::coded(Code::InvalidValue, safe_message)
    }

    #[cold]
    pub(crate) fn limit(message: impl Into<String>) -> Self {
        ValueError::coded(Code::Limit, message)
    }

    /// The error for a function or a module in a text that is read without a loader.
    pub(crate) fn reads_outside(code: Code) -> Self {
        ValueError::coded(code, "it reads from outside, which is not allowed here")
            .note("the program can allow it by loading with `Loader::load_as`")
    }

    #[cold]
    pub(crate) fn expected(wanted: impl fmt::Display, found: &Value) -> Self {
        let error = ValueError::invalid(format!("expected {wanted}, found {}", found.kind())).about(found);
        match brief(found) {
            Some(shown) => error.detailed(format!("expected {wanted}, found {shown}")),
            None => error,
        }
    }

    /// Adds the message to show when no secret is involved.
    pub(crate) fn detailed(mut self, message: String) -> Self {
        self.0.detailed_message = Some(message);
        self
    }

    /// Names the value that is at fault, which decides the error's kind.
    pub(crate) fn about(mut self, value: &Value) -> Self {
        if value.unmarked().is_null() {
            self.0.kind = FaultKind::Null;
        }
        self
    }

    /// Says that the key at the end of its path is at fault.
    pub(crate) fn blame_key(&mut self) {
        self.0.kind = FaultKind::Key;
    }

    /// Whether it belongs at the key that ends its path, rather than at the value under it.
    pub(crate) fn is_about_key(&self) -> bool {
        self.0.kind == FaultKind::Key
            || matches!(self.0.code, Code::UnknownAttribute | Code::Computed | Code::Deprecated)
    }

    pub(crate) fn warning(mut self) -> Self {
        self.0.is_warning = true;
        self
    }

    pub(crate) fn is_warning(&self) -> bool {
        self.0.is_warning
    }

    /// Adds a reason that may quote a value.
    pub(crate) fn because(self, reason: impl fmt::Display) -> Self {
        let message = format!("{}: {reason}", self.message());
        self.detailed(message)
    }

    /// Names what was probably meant, if anything is.
    pub(crate) fn correct(mut self, correction: Option<Correction>) -> Self {
        self.0.suggestion = correction;
        self
    }

    pub(crate) fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    #[cold]
    pub(crate) fn inside(mut self, segment: Segment) -> Self {
        self.0.others.iter_mut().for_each(|other| other.0.path.insert(0, segment.clone()));
        self.0.path.insert(0, segment);
        self
    }

    pub(crate) fn at_argument(mut self, index: usize) -> Self {
        self.0.argument = Some(index);
        self
    }

    pub(crate) fn prefixed(mut self, prefix: &str) -> Self {
        self.0.safe_message.insert_str(0, prefix);
        if let Some(detailed) = &mut self.0.detailed_message {
            detailed.insert_str(0, prefix);
        }
        self
    }

    /// Drops all that could tell something of the value, if it is a secret.
    pub(crate) fn redacted_if(mut self, secret: bool) -> Self {
        if secret {
            (self.0.detailed_message, self.0.suggestion) = (None, None);
            self.0.path.clear();
            self.0.others.clear();
        }
        self
    }

    pub(crate) fn is_limit(&self) -> bool {
        self.0.code == Code::Limit
    }

    /// The error of a function for which the program lacks a feature.
    pub(crate) fn left_out(what: &str, feature: &str) -> ValueError {
        let mut error = ValueError::coded(Code::Function, crate::base::text::needs_feature(what, feature));
        error.0.kind = FaultKind::LeftOut;
        error
    }

    /// Whether `try` and `can` catch it. A limit or a missing feature says nothing about the configuration's values, and
    /// to catch one would give the same file other values in another program.
    pub(crate) fn can_be_caught(&self) -> bool {
        !self.is_limit() && self.0.kind != FaultKind::LeftOut
    }

    pub(crate) fn message(&self) -> &str {
        self.0.detailed_message.as_ref().unwrap_or(&self.0.safe_message)
    }

    /// What `Display` writes before the message: `volume[0].source: `, or nothing.
    fn path_prefix(&self) -> String {
        if self.0.path.is_empty() { String::new() } else { format!("{}: ", spell(&self.0.path)) }
    }

    pub(crate) fn into_problem(self) -> Problem {
        let problem = Problem::new(self.0.code, self.message()).correct(self.0.suggestion.clone());
        let mut problem = if self.0.is_warning { problem.warning() } else { problem };
        if let Some((source, span)) = &self.0.place {
            problem = problem.at(source, *span);
        }
        self.0.notes.into_iter().fold(problem, Problem::note)
    }
}

impl fmt::Debug for ValueError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ValueError").field(&self.to_string()).finish()
    }
}

pub(crate) fn too_many_digits(limit: usize) -> ValueError {
    ValueError::limit(format!("this number has more than {limit} digits, the limit for a number"))
}

pub(crate) fn refuse_secret() -> ValueError {
    ValueError::coded(Code::Sensitive, "the value is sensitive, and this field is not")
        .note("only a field that is declared sensitive takes a secret; nonsensitive(…) makes a value plain")
}

pub(crate) fn too_deep(limits: &Limits) -> ValueError {
    ValueError::limit(format!("this value is nested more than {} deep, the limit for a value", limits.value_depth))
}

/// The error for what a validator says of a value.
pub(crate) fn not_valid(message: &str, value: &Value) -> ValueError {
    ValueError::coded(Code::Validation, "the value is not valid").detailed(scrub(message, [value]))
}
