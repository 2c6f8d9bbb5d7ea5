//! Adds fixes to a problem.

use super::{Certainty, Edit, Fix, Problem};
use crate::base::format::Format;
use crate::base::identifier::is_identifier;
use crate::base::sorting;
use crate::base::source::{Sources, Span};
use crate::base::suggest::Correction;
use crate::base::text::{clip, quote};

/// A correction for a problem that has no place yet.
#[derive(Debug, Clone)]
pub(super) struct Misspelling {
    correction: Correction,
    /// Where the name is written, if that is not the problem's own place.
    span: Option<Span>,
}

impl Problem {
    /// Offers a repair in HCL: each edit is a span and its new text. No part of it may be copied from a value.
    pub(crate) fn fix<T: Into<String>>(
        self,
        sources: &dyn Sources,
        message: impl Into<String>,
        edits: impl IntoIterator<Item = (Span, T)>,
    ) -> Problem {
        let edits: Vec<(Span, String)> = edits.into_iter().map(|(span, text)| (span, text.into())).collect();
        let is_hcl = edits.iter().all(|(span, _)| sources.of(*span).format == Format::Hcl);
        if is_hcl { self.fix_in_any_format(sources, message.into(), edits) } else { self }
    }

    /// Like `fix`, for a repair that means the same in TOML, YAML and JSON.
    fn fix_in_any_format(mut self, sources: &dyn Sources, message: String, edits: Vec<(Span, String)>) -> Problem {
        let edit = |(span, text)| Edit { source: sources.of(span).clone(), span, text };
        let mut edits: Vec<Edit> = edits.into_iter().map(edit).collect();
        if edits.iter().any(|edit| !edit.source.is_as_written()) {
            return self;
        }
        sorting::sort_by_key(&mut edits, |edit| edit.span);
        self.0.fixes.push(Fix { message, edits, certainty: Certainty::Certain });
        self
    }

    /// Says how certain the fix is that was offered last.
    pub(crate) fn with_certainty(mut self, certainty: Certainty) -> Problem {
        if let Some(fix) = self.0.fixes.last_mut() {
            fix.certainty = certainty;
        }
        self
    }

    /// Offers to write `text` in place of a span.
    pub(crate) fn fix_by_writing(self, sources: &dyn Sources, span: Span, text: &str) -> Problem {
        self.fix(sources, format!("write `{}`", clip(text)), [(span, text)])
    }

    /// Offers to put double quotes around each span.
    pub(crate) fn fix_by_quoting(self, sources: &dyn Sources, spans: &[Span]) -> Problem {
        let edges = spans.iter().flat_map(|span| [span.before(), span.after()]);
        let (message, edits) = ("put the text in quotes", edges.map(|edge| (edge, "\"".to_owned())));
        // In a template of a JSON file, the quotes would end the string.
        match spans.iter().all(|span| sources.of(*span).is_data) {
            true => self.fix_in_any_format(sources, message.to_owned(), edits.collect()),
            false => self.fix(sources, message, edits),
        }
    }

    /// Offers to remove the quotes that a span starts and ends with.
    pub(crate) fn fix_by_unquoting(self, sources: &dyn Sources, span: Span) -> Problem {
        let quotes = [Span { end: span.start + 1, ..span }, Span { start: span.end - 1, ..span }];
        self.fix(sources, "remove the quotes", quotes.map(|quote| (quote, "")))
    }

    /// Offers to put square brackets around a span.
    pub(crate) fn fix_by_bracketing(self, sources: &dyn Sources, span: Span) -> Problem {
        self.fix(sources, "make it a list", [(span.before(), "["), (span.after(), "]")])
    }

    /// Names the likely name, if there is one. It is offered as a fix if the problem's place turns out to be the
    /// misspelt name itself, and not something that computes it.
    pub(crate) fn correct(self, correction: Option<Correction>) -> Problem {
        self.correct_at(None, correction)
    }

    /// Like `correct`, or failing that adds the note that `otherwise` makes.
    pub(crate) fn correct_or(self, correction: Option<Correction>, otherwise: impl FnOnce() -> String) -> Problem {
        if correction.is_some() { self.correct(correction) } else { self.note(otherwise()) }
    }

    /// Like `correct`, for a name that may have a `span` of its own.
    pub(crate) fn correct_at(mut self, span: Option<Span>, correction: Option<Correction>) -> Problem {
        let Some(correction) = correction else { return self };
        self = self.suggest(Some(&correction.meant));
        self.0.misspelling = Some(Misspelling { correction, span });
        self
    }

    pub(super) fn fix_misspelling(mut self, sources: &dyn Sources, place: Span) -> Problem {
        match self.0.misspelling.take() {
            Some(Misspelling { correction, span }) => {
                self.fix_by_correcting(sources, span.unwrap_or(place), &correction)
            }
            None => self,
        }
    }

    /// Offers a certain correction, if the span holds the name alone: as `name`, `.name`, `"name"` or `["name"]`.
    pub(crate) fn fix_by_correcting(self, sources: &dyn Sources, span: Span, correction: &Correction) -> Problem {
        let Correction { written, meant, is_certain, is_guess } = correction;
        let Some((before, after)) =
            sources.of(span).text.get(span.range()).and_then(|text| text.split_once(written.as_str()))
        else {
            return self;
        };
        let is_subtraction = meant.replace(" - ", "-") == *written;
        let fits = match (before, after) {
            ("" | ".", "") => is_identifier(meant) || is_subtraction,
            ("'", "'") => is_identifier(meant),
            ("\"", "\"") | ("[\"", "\"]") => quote(meant) == format!("\"{meant}\"") && !is_subtraction,
            _ => false,
        };
        if !fits || !is_certain {
            return self;
        }
        let start = span.start as usize + before.len();
        self.fix_in_any_format(
            sources,
            format!("write `{}`", clip(meant)),
            vec![(Span::new(span.file, start, start + written.len()), meant.to_string())],
        )
        .with_certainty(if *is_guess { Certainty::Guess } else { Certainty::Certain })
    }
}
