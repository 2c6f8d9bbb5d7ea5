//! Parses a large file in sections, on several threads.
//!
//! The text is cut after lines that hold only a `}`. Such a line may stand anywhere, in a heredoc too, but a section
//! that ends in the middle of something has a syntax error. A file with an error in any section is parsed whole.

use std::sync::Arc;

use foldhash::HashSet;

use super::ast::{Body, File, IdCounter, Item};
use super::parser::{Options, Parser, hide_as_hcl, parse_whole, unreadable};
use crate::base::parallel;
use crate::base::source::{Source, Span};
use crate::diagnostic::Problem;

/// The fewest bytes of a section, the last aside.
const SECTION: usize = 32 << 10;
/// With fewer sections than this, no thread would be started for them.
const FEWEST_SECTIONS: usize = 6;

/// Parses a file as far as it can be, with every syntax error in it.
pub(crate) fn parse_file(source: Arc<Source>, options: Options) -> (File, Vec<Problem>) {
    if let Some(problem) = unreadable(&source) {
        return (File::unreadable(source), vec![problem]);
    }
    hide_as_hcl(&source);
    match parse_in_sections(&source, options) {
        Some(file) => (file, Vec::new()),
        None => parse_whole(source, options),
    }
}

fn cut(source: &Source) -> Vec<Span> {
    let text = source.text();
    let ends_block = |at: usize| {
        let after = text[at..].strip_prefix("\n}")?;
        let next = after.strip_prefix('\n').or_else(|| after.strip_prefix("\r\n"))?;
        Some(text.len() - next.len())
    };
    let (mut spans, mut start) = (Vec::new(), 0);
    while start < text.len() {
        let mut line_breaks = (start + SECTION..text.len()).filter(|at| text.as_bytes()[*at] == b'\n');
        let end = line_breaks.find_map(ends_block).unwrap_or(text.len());
        spans.push(source.span(start, end));
        start = end;
    }
    spans
}

/// `None` if the file is small, or has a syntax error.
fn parse_in_sections(source: &Arc<Source>, options: Options) -> Option<File> {
    let spans = cut(source);
    if spans.len() < FEWEST_SECTIONS {
        return None;
    }
    let ids = IdCounter::default();
    let sections = parallel::map(spans.into_iter(), |span| {
        let mut parser = Parser::new(source, span, options, &ids);
        let body = parser.body(0);
        parser.problems.is_empty().then_some((body, parser.exposure))
    });
    let (bodies, exposures): (Vec<_>, Vec<_>) = sections.into_iter().collect::<Option<_>>()?;
    let items: Box<[Item]> = bodies.into_iter().flat_map(|body| body.items).collect();
    let mut names = HashSet::default();
    if !items.iter().filter(|item| item.attribute().is_some()).all(|attribute| names.insert(attribute.name.clone())) {
        return None;
    }
    exposures.into_iter().for_each(|exposure| source.exposure().extend(exposure));
    Some(File::new(source.clone(), Body { items, damaged: false }, ids.counts()))
}
