//! What the program's own rules see, and what they say.

use crate::base::address::Address;
use crate::base::path::{Segment, parse_start};
use crate::convert::computed::without_computed;
use crate::diagnostic::{Code, Diagnostic, Error, Problem, Severity, conclude};
use crate::program::Program;
use crate::run::{Entry, Evaluation, Places};
use crate::schema::Sort;
use crate::value::scrub::scrub;

/// A complaint of the program's about a configuration, for `Registry::rule` and `Config::report`.
///
/// It is reported as xcl's own problems are, with an excerpt at the attribute that it names, or else at the nearest
/// block that is written. A secret of the entities that it names is taken out of its text, if that quotes it whole.
#[derive(Debug, Clone)]
#[must_use]
pub struct Finding {
    severity: Severity,
    subject: Remark,
    others: Vec<Remark>,
    notes: Vec<String>,
}

/// A message about one field of one entity.
#[derive(Debug, Clone)]
struct Remark {
    address: Address,
    field: String,
    message: String,
}

impl Remark {
    fn new(address: &Address, field: impl Into<String>, message: impl Into<String>) -> Remark {
        Remark { address: address.clone(), field: field.into(), message: message.into() }
    }
}

impl Finding {
    /// An error. `field` is a path as reports print it, such as `listener["http"].port`, or empty for the whole block.
    pub fn error(address: &Address, field: impl Into<String>, message: impl Into<String>) -> Finding {
        let subject = Remark::new(address, field, message);
        Finding { severity: Severity::Error, subject, others: Vec::new(), notes: Vec::new() }
    }

    /// Like [`error`](Self::error), for something that stops nothing.
    pub fn warning(address: &Address, field: impl Into<String>, message: impl Into<String>) -> Finding {
        Finding { severity: Severity::Warning, ..Finding::error(address, field, message) }
    }

    /// Points at one more place, with a message of its own such as "first used here".
    pub fn also(mut self, address: &Address, field: impl Into<String>, message: impl Into<String>) -> Finding {
        self.others.push(Remark::new(address, field, message));
        self
    }

    /// Adds explanation or advice.
    pub fn note(mut self, note: impl Into<String>) -> Finding {
        self.notes.push(note.into());
        self
    }
}

/// A finding as a problem. `find` gives the entry at an address. Entries from state have no places.
pub fn problem_of<'e>(
    finding: Finding,
    places: Option<&Places>,
    find: impl Fn(&Address) -> Option<&'e Entry>,
) -> Problem {
    let Finding { severity, subject, others, notes } = finding;
    let named: Vec<&Entry> = [&subject].into_iter().chain(&others).filter_map(|remark| find(&remark.address)).collect();
    let clean = |text: &str| scrub(text, named.iter().map(|entry| &entry.value));
    let place_of = |remark: &Remark| {
        let path: Vec<_> = parse_start(&remark.field).0.iter().map(Segment::word).collect();
        let (source, place) = places?.find(find(&remark.address)?, &path)?;
        Some((source, place.span()))
    };

    let mut problem = Problem::new(Code::Validation, clean(&subject.message));
    problem = problem.entity(&subject.address).field(clean(&subject.field));
    let own_place = place_of(&subject);
    if let Some((source, span)) = own_place {
        problem = problem.at(source, span);
    }
    for other in &others {
        // The first label is taken for the problem's own place.
        problem = match place_of(other).filter(|_| own_place.is_some()) {
            Some((source, span)) => problem.labelled(source, span, clean(&other.message)),
            None => {
                let dot = if other.field.is_empty() { "" } else { "." };
                problem.note(clean(&format!("{}{dot}{}: {}", other.address, other.field, other.message)))
            }
        };
    }
    for note in &notes {
        problem = problem.note(clean(note));
    }
    if severity == Severity::Warning { problem.warning() } else { problem }
}

/// The entries as rules see them, with null for each field that a provider has yet to compute. An entry whose value is
/// still not known waits for the provider of another.
pub fn entries_for_rules(evaluation: &Evaluation) -> Vec<Entry> {
    let schema = evaluation.program().schema();
    let mut entries = evaluation.entries();
    for entry in entries.iter_mut().filter(|entry| matches!(entry.sort, Sort::Entity(_) | Sort::Settings)) {
        entry.value = without_computed(schema, schema.body(entry.sort), &entry.value);
    }
    entries
}

/// The warnings of a run with further problems among them, or the error if one of those is an error.
pub fn conclude_with(
    program: &Program,
    warnings: Vec<Diagnostic>,
    more: Vec<Problem>,
) -> Result<Vec<Diagnostic>, Error> {
    let earlier = warnings.into_iter().map(|warning| Problem(Box::new(warning)));
    conclude(earlier.chain(more).collect(), &program.host.limits)
}
