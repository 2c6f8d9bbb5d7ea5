//! The library's error: every problem of one run, in source order.

use std::fmt;

use foldhash::HashMap;

use super::{Code, Diagnostic, Problem, Severity, render_error};
use crate::limits::Limits;

/// Everything that went wrong.
///
/// Both `Display` and `Debug` give the report, without colour, so `fn main() -> Result<(), xcl::Error>` reads well.
#[derive(Clone)]
pub struct Error {
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) shown: usize,
}

impl Error {
    /// Every problem in source order, warnings included. At least one is an error.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

/// Puts problems in source order, and keeps one of those that a module's text causes in each of its uses.
fn arrange(problems: Vec<Problem>) -> Vec<Diagnostic> {
    let mut kept: Vec<Diagnostic> = Vec::with_capacity(problems.len());
    let mut first_entity = HashMap::default();
    for Problem(diagnostic) in problems {
        let places: Vec<_> =
            diagnostic.labels.iter().map(|label| (label.source.absolute.clone(), label.span)).collect();
        // What happens to a resource is no mistake of its text.
        if !places.is_empty() && !matches!(diagnostic.code, Code::Provider | Code::StalePlan) {
            let key = (diagnostic.code, places, diagnostic.field.clone());
            if *first_entity.entry(key).or_insert_with(|| diagnostic.entity.clone()) != diagnostic.entity {
                continue;
            }
        }
        kept.push(*diagnostic);
    }
    kept.sort_by_key(|diagnostic| {
        let rank = diagnostic.source.as_ref().map_or(usize::MAX, |source| source.rank);
        (rank, diagnostic.labels.first().map(|label| label.span.start))
    });
    kept
}

/// The error for problems of which at least one is an error.
pub fn failure(problems: Vec<Problem>) -> Error {
    Error { diagnostics: arrange(problems), shown: Limits::DEFAULT.problems_shown }
}

/// The warnings of a run that succeeded, or the error of one that did not.
pub fn conclude(problems: Vec<Problem>, limits: &Limits) -> Result<Vec<Diagnostic>, Error> {
    let diagnostics = arrange(problems);
    if diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
        return Err(Error { diagnostics, shown: limits.problems_shown });
    }
    Ok(diagnostics)
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(render_error(self, false).trim_end())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
