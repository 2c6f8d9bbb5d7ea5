//! Diagnostics as text, drawn by codespan-reporting.

use std::sync::Arc;

use codespan_reporting::diagnostic as codespan;
use codespan_reporting::term::termcolor::Buffer;
use codespan_reporting::term::{Config, Styles, StylesWriter, emit_to_write_style};
use foldhash::HashMap;

use super::excerpt::{Excerpt, Excerpts, hidden};
use super::{Diagnostic, Error, Severity};
use crate::base::source::{Source, Span};
use crate::base::text::push_printable;

/// Users' text made safe for a terminal: control characters other than line breaks and tabs are escaped.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    text.chars().for_each(|c| if c == '\n' { safe.push(c) } else { push_printable(&mut safe, c) });
    safe
}

/// The hidden spans of each source met so far.
type Hidden = HashMap<*const Source, Vec<Span>>;

fn to_codespan(diagnostic: &Diagnostic, known: &mut Hidden) -> (Excerpts, codespan::Diagnostic<usize>) {
    let mut sources: Vec<&Arc<Source>> = Vec::new();
    let (mut excerpts, mut labels) = (Vec::new(), Vec::new());
    for label in &diagnostic.labels {
        let file = sources.iter().position(|source| Arc::ptr_eq(source, &label.source)).unwrap_or(sources.len());
        if file == sources.len() {
            let here = diagnostic.labels.iter().filter(|other| Arc::ptr_eq(&other.source, &label.source));
            let hidden = known.entry(Arc::as_ptr(&label.source)).or_insert_with(|| hidden(&label.source));
            excerpts.push(Excerpt::new(&label.source, hidden, &here.map(|other| other.span).collect::<Vec<_>>()));
            sources.push(&label.source);
        }
        let style = if labels.is_empty() { codespan::LabelStyle::Primary } else { codespan::LabelStyle::Secondary };
        let range = excerpts[file].range(&label.source, label.span);
        labels.push(codespan::Label::new(style, file, range).with_message(printable(&label.message)));
    }
    let context = match (&diagnostic.entity, &diagnostic.field) {
        (Some(entity), Some(field)) => Some(format!("in {entity}, at {field}")),
        (Some(entity), None) => Some(format!("in {entity}")),
        (None, field) => field.as_ref().map(|field| format!("at {field}")),
    };
    let severity = match diagnostic.severity {
        Severity::Error => codespan::Severity::Error,
        Severity::Warning => codespan::Severity::Warning,
    };
    let report = codespan::Diagnostic::new(severity)
        .with_code(diagnostic.code)
        .with_message(printable(&diagnostic.message).replace('\n', "\n  "))
        .with_labels(labels)
        .with_notes(context.iter().chain(&diagnostic.notes).map(|note| printable(note)).collect());
    (Excerpts(excerpts), report)
}

/// The report of some diagnostics, each followed by an empty line.
pub fn render<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>, colour: bool) -> String {
    let mut buffer = if colour { Buffer::ansi() } else { Buffer::no_color() };
    let (config, styles, mut known) = (Config::default(), Styles::default(), Hidden::default());
    for diagnostic in diagnostics {
        let (files, report) = to_codespan(diagnostic, &mut known);
        // Writing to memory does not fail, and the excerpts hold every line that is asked for.
        let _ = emit_to_write_style(&mut StylesWriter::new(&mut buffer, &styles), &config, &files, &report);
    }
    String::from_utf8_lossy(buffer.as_slice()).into_owned()
}

/// The report of an error: as many problems as the limit shows, errors before warnings, and their count.
pub fn render_error(error: &Error, colour: bool) -> String {
    let is_error = |diagnostic: &&Diagnostic| diagnostic.severity == Severity::Error;
    let (all, errors) = (error.diagnostics.len(), error.diagnostics.iter().filter(is_error).count());
    let mut warnings_left = error.shown.saturating_sub(errors);
    let has_room = |diagnostic: &&Diagnostic| {
        is_error(diagnostic) || warnings_left.checked_sub(1).inspect(|left| warnings_left = *left).is_some()
    };
    let mut report = render(error.diagnostics.iter().filter(has_room).take(error.shown), colour);
    if all > error.shown {
        report += &format!("{all} problems, of which {} are shown: the limit for a report\n", error.shown);
    } else if errors > 1 {
        report += &format!("{errors} errors\n");
    }
    report
}
