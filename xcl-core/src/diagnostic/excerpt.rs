//! The lines that a report shows: without secrets, without control characters, and cut to a readable width.

use std::ops::Range;

use codespan_reporting::files::{Error, Files};
use foldhash::HashMap;

use crate::base::sorting;
use crate::base::source::{Source, Span};
use crate::base::text::push_printable;

/// What stands for hidden text.
const MASK: &str = "***";
/// The bytes of a long line that are shown before and after a place in it.
const BEFORE: u32 = 100;
const AFTER: u32 = 140;

/// Sorts spans and joins those that touch.
fn merged(mut spans: Vec<Span>) -> Vec<Span> {
    sorting::sort(&mut spans);
    spans.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    spans
}

/// The sorted spans of a source that no report may show.
pub(super) fn hidden(source: &Source) -> Vec<Span> {
    let exposure = source.exposure();
    let Some(find_literals) = exposure.find_literals else { return vec![source.whole()] };
    let literals = find_literals(source);
    let plain = merged(exposure.plain.clone());
    let mut hidden = [literals.secret, exposure.secret.clone()].concat();
    for mut span in literals.doubtful.into_iter().chain(exposure.garbled.iter().copied()) {
        let (first, end) = (plain.partition_point(|shown| shown.end <= span.start), span.end);
        for shown in plain[first..].iter().take_while(|shown| shown.start < end) {
            hidden.push(Span { end: shown.start, ..span });
            span.start = shown.end;
        }
        hidden.push(span);
    }
    hidden.retain(|span| span.start < span.end);
    merged(hidden)
}

/// The lines of one source that one diagnostic points at, as a text of their own.
pub(super) struct Excerpt {
    name: String,
    text: String,
    /// The range of each line in `text`, and its number in the source.
    lines: Vec<(Range<usize>, usize)>,
    /// For each character shown: its offset in the source, and in `text`.
    offsets: Vec<(u32, usize)>,
    /// The source's column for each offset in `text` where a label starts.
    columns: HashMap<usize, usize>,
}

impl Excerpt {
    pub fn new(source: &Source, hidden: &[Span], places: &[Span]) -> Excerpt {
        let mut name = String::new();
        source.name().chars().for_each(|c| push_printable(&mut name, c));
        let mut excerpt =
            Excerpt { name, text: String::new(), lines: vec![], offsets: vec![], columns: HashMap::default() };
        let window =
            |place: &Span| Span { start: place.start.saturating_sub(BEFORE), end: place.start + AFTER, ..*place };
        let mut sorted = places.to_vec();
        sorting::sort(&mut sorted);
        for in_line in sorted.chunk_by(|a, b| source.line(a.start) == source.line(b.start)) {
            let (line, windows) = (source.line(in_line[0].start), in_line.iter().map(window).collect());
            // codespan fills a gap of one line with that line, and marks a longer one as a break.
            if excerpt.lines.last().is_some_and(|(_, last)| last + 1 < line) {
                (0..2).for_each(|_| excerpt.end_line(excerpt.text.len(), line));
            }
            let start = excerpt.text.len();
            excerpt.copy_line(source, hidden, source.line_span(line), &merged(windows));
            excerpt.end_line(start, line);
        }
        for place in places {
            excerpt.columns.insert(excerpt.range(source, *place).start, source.position(place.start).1);
        }
        excerpt
    }

    fn end_line(&mut self, start: usize, number: usize) {
        self.text.push('\n');
        self.lines.push((start..self.text.len(), number));
    }

    fn copy_line(&mut self, source: &Source, hidden: &[Span], line: Span, windows: &[Span]) {
        let mut done = line.start;
        self.offsets.push((line.start, self.text.len()));
        for window in windows {
            let mut masked = None;
            for at in window.start.max(line.start)..window.end.min(line.end) {
                let Some(c) = source.text.get(at as usize..).and_then(|rest| rest.chars().next()) else { continue };
                if at > done {
                    self.text.push('…');
                }
                done = at + c.len_utf8() as u32;
                let cover = hidden.get(hidden.partition_point(|span| span.end <= at)).filter(|span| span.start <= at);
                if cover.is_none() || cover != masked {
                    self.offsets.push((at, self.text.len()));
                    match cover {
                        Some(_) => self.text += MASK,
                        None => push_printable(&mut self.text, c),
                    }
                }
                masked = cover;
            }
        }
        self.offsets.push((done, self.text.len()));
        if done < line.end {
            self.text.push('…');
        }
    }

    /// Where a place stands in the excerpt. One that runs over several lines is cut at the end of its first.
    pub fn range(&self, source: &Source, place: Span) -> Range<usize> {
        let line = source.line_span(source.line(place.start));
        let (start, end) = (place.start.clamp(line.start, line.end), place.end.clamp(line.start, line.end));
        let last_up_to = |at| self.offsets.partition_point(|(offset, _)| *offset <= at).saturating_sub(1);
        let after = self.offsets.partition_point(|(offset, _)| *offset < end).min(last_up_to(line.end));
        let first = self.offsets[last_up_to(start)].1;
        first..self.offsets[after].1.max(first)
    }
}

/// The excerpts of one diagnostic, as codespan's files.
pub(super) struct Excerpts(pub Vec<Excerpt>);

impl<'a> Files<'a> for Excerpts {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, file: usize) -> Result<&'a str, Error> {
        Ok(&self.0[file].name)
    }

    fn source(&'a self, file: usize) -> Result<&'a str, Error> {
        Ok(&self.0[file].text)
    }

    fn line_index(&'a self, file: usize, offset: usize) -> Result<usize, Error> {
        Ok(self.0[file].lines.partition_point(|(range, _)| range.start <= offset).saturating_sub(1))
    }

    fn line_number(&'a self, file: usize, index: usize) -> Result<usize, Error> {
        self.0[file].lines.get(index).map(|(_, number)| *number).ok_or(Error::FileMissing)
    }

    fn column_number(&'a self, file: usize, _: usize, offset: usize) -> Result<usize, Error> {
        Ok(self.0[file].columns.get(&offset).copied().unwrap_or(1))
    }

    fn line_range(&'a self, file: usize, index: usize) -> Result<Range<usize>, Error> {
        self.0[file].lines.get(index).map(|(range, _)| range.clone()).ok_or(Error::FileMissing)
    }
}
