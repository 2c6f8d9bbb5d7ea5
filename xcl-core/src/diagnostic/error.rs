//! The library's error: every problem of one run, in source order.

use std::fmt;
use std::io::{IsTerminal, Write};

use foldhash::HashMap;

use super::{Code, Diagnostic, Problem, Severity, render_error};
use crate::base::limits::Limits;
use crate::base::sorting;

/// Everything that went wrong.
///
/// Both `Display` and `Debug` give the report, without colour, so `fn main() -> Result<(), xcl::Error>` reads well.
#[derive(Clone)]
pub struct Error {
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) shown: usize,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(render_error(self, false).trim_end())
    }
}

impl std::error::Error for Error {}

/// An error with only those of its problems that are wanted; `None` if none is.
pub fn only(mut error: Error, is_wanted: impl Fn(&Diagnostic) -> bool) -> Option<Error> {
    error.diagnostics.retain(is_wanted);
    (!error.diagnostics.is_empty()).then_some(error)
}

impl Error {
    /// Prints the report on standard error: in colour on a terminal, unless `NO_COLOR` is set.
    pub fn eprint(&self) {
        let is_refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        let mut stderr = std::io::stderr();
        let report = render_error(self, stderr.is_terminal() && !is_refused && !is_dumb);
        // With standard error closed there is nowhere to say so.
        let _ = stderr.write_all(report.as_bytes());
    }

    /// Every problem in source order, warnings included. At least one is an error, unless it comes from `Config::report`.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

/// With more different messages than this at one place in a module, its text is at fault, and not its inputs.
const MOST_VARIANTS: usize = 5;

/// Whether two messages differ in nothing but the use of a module that their addresses start with.
fn says_the_same(a: &Diagnostic, b: &Diagnostic) -> bool {
    let [from, to] = [a, b].map(|diagnostic| diagnostic.entity.as_deref().unwrap_or_default());
    let ends = from.chars().rev().zip(to.chars().rev());
    let shared: usize = ends.take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum();
    a.message == b.message || a.message.replace(&from[..from.len() - shared], &to[..to.len() - shared]) == b.message
}

/// Keeps one of the problems that a module's text causes in each of its uses.
fn without_repeats(problems: Vec<Problem>) -> Vec<Diagnostic> {
    // For each place, the first use with each message.
    let (mut places, mut variants) = (HashMap::default(), Vec::<Vec<&Diagnostic>>::new());
    let mut place_of = Vec::with_capacity(problems.len());
    for Problem(diagnostic) in &problems {
        // A variable without a value is a mistake of each block that uses the module, which its second label shows.
        let places_that_count = if diagnostic.code == Code::Variable { 2 } else { 1 };
        let labels: Vec<_> = diagnostic
            .labels
            .iter()
            .take(places_that_count)
            .map(|label| (&label.source.absolute, label.span.range()))
            .collect();
        // What happens to a resource is no mistake of its text.
        if labels.is_empty() || matches!(diagnostic.code, Code::Provider | Code::StalePlan) {
            place_of.push(None);
            continue;
        }
        let place = *places.entry((diagnostic.code, labels, &diagnostic.field)).or_insert(variants.len());
        variants.resize(variants.len().max(place + 1), Vec::new());
        let firsts = &mut variants[place];
        if firsts.len() <= MOST_VARIANTS && firsts.iter().all(|first| !says_the_same(first, diagnostic)) {
            firsts.push(diagnostic);
        }
        place_of.push(Some(place));
    }
    let is_kept = |(Problem(diagnostic), place): (&Problem, Option<usize>)| {
        let Some(firsts) = place.map(|place| &variants[place]) else { return true };
        let shown = if firsts.len() > MOST_VARIANTS { &firsts[..1] } else { firsts };
        shown.iter().any(|first| first.entity == diagnostic.entity)
    };
    let kept: Vec<bool> = problems.iter().zip(place_of).map(is_kept).collect();
    problems.into_iter().zip(kept).filter_map(|(problem, is_kept)| is_kept.then_some(*problem.0)).collect()
}

/// Puts problems in source order, without repeats.
fn arrange(problems: Vec<Problem>) -> Vec<Diagnostic> {
    let mut kept = without_repeats(problems);
    for diagnostic in &mut kept {
        diagnostic.guesses.extend(diagnostic.fixes.extract_if(.., |fix| !fix.is_certain()));
    }
    sorting::sort_by_key(&mut kept, |diagnostic| {
        let file = diagnostic.source.as_ref().map_or(u32::MAX, |source| source.id);
        (file, diagnostic.labels.first().map(|label| label.span.start))
    });
    kept
}

/// The error for problems of which at least one is an error.
pub fn failure(problems: Vec<Problem>) -> Error {
    Error { diagnostics: arrange(problems), shown: Limits::DEFAULT.problems_shown }
}

/// The warnings of a run that succeeded, or the error of one that did not.
pub fn conclude(problems: Vec<Problem>, limits: &Limits) -> Result<Vec<Diagnostic>, Error> {
    if problems.is_empty() {
        return Ok(Vec::new());
    }
    let diagnostics = arrange(problems);
    if diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
        return Err(Error { diagnostics, shown: limits.problems_shown });
    }
    Ok(diagnostics)
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
