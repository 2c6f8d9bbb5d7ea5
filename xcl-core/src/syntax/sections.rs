//! Parses a large file in sections, on several threads.
//!
//! The text is cut after lines that hold only a `}`. Such a line may stand anywhere, in a heredoc too, but a section
//! that ends in the middle of something has a syntax error. A file with an error in any section is parsed whole.

use std::path::Path;
use std::sync::Arc;
use std::thread::ThreadId;

use foldhash::HashSet;

use super::ast::{Body, File, IdCounts, Item};
use super::parser::{Options, parse_whole};
use super::relocate::relocate;
use crate::base::parallel;
use crate::base::source::{BOM, Exposure, Source, Span};
use crate::diagnostic::Problem;

/// The fewest bytes of a section, the last aside.
const SECTION: usize = 32 << 10;
/// With fewer sections than this, no thread would be started for them.
const FEWEST_SECTIONS: usize = 6;

/// A section that is parsed as if it were a file.
struct Section {
    /// Where it starts in the file.
    start: u32,
    items: Vec<Item>,
    ids: IdCounts,
    exposure: Exposure,
    thread: ThreadId,
}

/// Parses a file as far as it can be, with every syntax error in it.
pub(crate) fn parse_file(source: Arc<Source>, options: Options) -> (File, Vec<Problem>) {
    match parse_sections(&source, options) {
        Some(sections) => (join(source, sections), Vec::new()),
        None => parse_whole(source, options),
    }
}

fn cut(text: &str) -> Vec<Span> {
    let ends_block = |at: usize| {
        let after = text[at..].strip_prefix("\n}")?;
        let next = after.strip_prefix('\n').or_else(|| after.strip_prefix("\r\n"))?;
        (!next.starts_with(BOM)).then_some(text.len() - next.len())
    };
    let (mut spans, mut start) = (Vec::new(), 0);
    while start < text.len() {
        let mut line_breaks = (start + SECTION..text.len()).filter(|at| text.as_bytes()[*at] == b'\n');
        let end = line_breaks.find_map(ends_block).unwrap_or(text.len());
        spans.push(Span::new(start, end));
        start = end;
    }
    spans
}

/// `None` if the file is small, or has a syntax error.
fn parse_sections(source: &Source, options: Options) -> Option<Vec<Section>> {
    let spans = cut(&source.text);
    if spans.len() < FEWEST_SECTIONS {
        return None;
    }
    let sections = parallel::map(spans.into_iter(), |span| {
        let alone = Source::new(None, Path::new(""), 0, source.slice(span).to_owned());
        let (file, problems) = parse_whole(alone, options);
        let exposure = std::mem::take(&mut *file.source.exposure());
        let thread = file.thread_of(0);
        let items = Arc::unwrap_or_clone(file.body).items.into();
        problems.is_empty().then_some(Section { start: span.start, items, ids: file.ids, exposure, thread })
    });
    let sections: Vec<Section> = sections.into_iter().collect::<Option<_>>()?;
    let mut attributes = sections.iter().flat_map(|section| &section.items).filter(|item| item.attribute().is_some());
    let mut names = HashSet::default();
    attributes.all(|attribute| names.insert(attribute.name.clone())).then_some(sections)
}

fn join(source: Arc<Source>, mut sections: Vec<Section>) -> File {
    let mut ids = IdCounts::default();
    let numbered = sections.iter_mut().map(|section| {
        let first = ids;
        ids.items += section.ids.items;
        ids.references += section.ids.references;
        (section, first)
    });
    parallel::map(numbered, |(section, mut ids)| {
        section.items.iter_mut().for_each(|item| relocate(item, section.start, &mut ids));
    });
    let mut items = Vec::with_capacity(sections.iter().map(|section| section.items.len()).sum());
    let (mut exposure, mut threads) = (Exposure::default(), Vec::new());
    for section in sections {
        let moved = |span: &Span| Span { start: span.start + section.start, end: span.end + section.start };
        exposure.plain.extend(section.exposure.plain.iter().map(moved));
        exposure.garbled.extend(section.exposure.garbled.iter().map(moved));
        exposure.find_literals = section.exposure.find_literals;
        threads.push((items.len(), section.thread));
        items.extend(section.items);
    }
    *source.exposure() = exposure;
    File { threads, ..File::new(source, Body { items: items.into(), damaged: false }, ids) }
}
