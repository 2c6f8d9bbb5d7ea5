//! The text of one file, and places in it.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::lines::LineBreaks;
use super::text::Str;

pub(crate) const BOM: &str = "\u{feff}";

/// A range of bytes in a [`Source`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }

    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    /// The empty span at its start.
    pub fn before(self) -> Span {
        Span { start: self.start, end: self.start }
    }

    /// The empty span at its end.
    pub fn after(self) -> Span {
        Span { start: self.end, end: self.end }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// What an excerpt may show. Literals are hidden unless they are known not to be secrets.
#[derive(Clone, Default)]
pub(crate) struct Exposure {
    /// Shown as written: block headers, and the values of fields that are known and not sensitive.
    pub plain: Vec<Span>,
    /// Hidden whole unless plain: text that could not be parsed, where a secret may look like anything.
    pub garbled: Vec<Span>,
    /// Set by the parser, and called only when an excerpt is printed. Without it, all of the text is hidden.
    pub find_literals: Option<fn(&str) -> Literals>,
}

/// The parts of a text that could be secrets.
#[derive(Default)]
pub(crate) struct Literals {
    /// Strings, numbers and comments, which are hidden unless they are plain.
    pub doubtful: Vec<Span>,
    /// What `sensitive(…)` is given, which is always hidden.
    pub secret: Vec<Span>,
}

/// What gives a value that is written in no file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Giver {
    /// The environment variable of this name.
    Environment(String),
    /// The application, which sets this path.
    Application(String),
    /// The default of a field.
    Default,
}

/// A stretch of a joined text, which lasts until the next one starts.
struct Piece {
    start: u32,
    /// Where it was copied from.
    source: Arc<Source>,
    from: Span,
}

/// One file, or one text that came from no file. With layers, it may be joined from pieces of others.
pub struct Source {
    /// The path as diagnostics show it.
    pub(crate) path: Option<PathBuf>,
    /// The absolute path, as `meta.file` gives it.
    pub(crate) absolute: Str,
    /// Where `file` and `dir` work from.
    pub(crate) directory: PathBuf,
    /// Where the file stands in the order of reading, which is the order of reports.
    pub(crate) rank: usize,
    pub(crate) text: String,
    /// For a source that has no text, and only stands for where a value came from.
    pub(crate) giver: Option<Giver>,
    /// Empty unless it is joined.
    pieces: Vec<Piece>,
    line_breaks: OnceLock<LineBreaks>,
    exposure: Mutex<Exposure>,
}

impl Source {
    pub(crate) fn new(path: Option<PathBuf>, absolute: &Path, rank: usize, text: String) -> Arc<Source> {
        Arc::new(Source::unshared(path, absolute, rank, text))
    }

    fn unshared(path: Option<PathBuf>, absolute: &Path, rank: usize, text: String) -> Source {
        Source {
            path,
            absolute: absolute.to_string_lossy().into(),
            directory: absolute.parent().unwrap_or(absolute).to_owned(),
            rank,
            text,
            giver: None,
            pieces: Vec::new(),
            line_breaks: OnceLock::new(),
            exposure: Mutex::default(),
        }
    }

    pub(crate) fn given(giver: Giver) -> Arc<Source> {
        Arc::new(Source { giver: Some(giver), ..Source::unshared(None, Path::new(""), usize::MAX, String::new()) })
    }

    /// The sources that it is joined from, or else itself.
    pub(crate) fn parts(self: &Arc<Source>) -> impl Iterator<Item = &Arc<Source>> {
        self.pieces.iter().map(|piece| &piece.source).chain(self.pieces.is_empty().then_some(self))
    }

    /// The source in which a span of this one was written, and the span there. Whatever tells the user of a place,
    /// or works from a file's directory, asks this first.
    pub(crate) fn written(self: &Arc<Source>, span: Span) -> (&Arc<Source>, Span) {
        let before = self.pieces.partition_point(|piece| piece.start <= span.start);
        let Some(piece) = self.pieces[..before].last() else { return (self, span) };
        let moved = |offset: u32| (offset - piece.start).saturating_add(piece.from.start).min(piece.from.end);
        (&piece.source, Span { start: moved(span.start), end: moved(span.end.max(span.start)) })
    }

    /// The text.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn name(&self) -> String {
        self.path.as_ref().map_or_else(|| "<input>".to_owned(), |path| path.display().to_string())
    }

    pub(crate) fn slice(&self, span: Span) -> &str {
        &self.text[span.range()]
    }

    pub(crate) fn exposure(&self) -> MutexGuard<'_, Exposure> {
        self.exposure.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Hides a span from excerpts as a whole.
    pub(crate) fn garble(self: &Arc<Source>, span: Span) {
        let (source, span) = self.written(span);
        source.exposure().garbled.push(span);
    }

    /// Lets excerpts show these spans. Those with only layout between them are kept as one, which saves memory.
    pub(crate) fn expose(self: &Arc<Source>, mut spans: Vec<Span>) {
        if !self.pieces.is_empty() {
            let written = spans.into_iter().map(|span| self.written(span));
            return written.for_each(|(source, span)| source.exposure().plain.push(span));
        }
        let start = spans.iter().map(|span| span.start).min().unwrap_or_default();
        let end = spans.iter().map(|span| span.end).max().unwrap_or_default();
        let Exposure { plain, garbled, .. } = &mut *self.exposure();
        // A large file is exposed in pieces, and each needs to look only at the spans among its own.
        let first = plain.partition_point(|span| span.start < start);
        let among = first..first + plain[first..].partition_point(|span| span.start < end);
        spans.extend(&plain[among.clone()]);
        if garbled.is_empty() {
            self.join(&mut spans);
        }
        *plain = [&plain[..among.start], &spans, &plain[among.end..]].concat();
    }

    /// Sorts spans, and makes one of those with only layout between them.
    fn join(&self, spans: &mut Vec<Span>) {
        spans.sort();
        spans.dedup_by(|next, kept| {
            let between = self.text.as_bytes().get(kept.end as usize..next.start as usize).unwrap_or_default();
            let joins = between.iter().all(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n' | b'=' | b'{' | b'}'));
            kept.end = if joins { kept.end.max(next.end) } else { kept.end };
            joins
        });
    }

    /// They are counted when they are first asked for.
    pub(crate) fn line_breaks(&self) -> &LineBreaks {
        self.line_breaks.get_or_init(|| LineBreaks::of(&self.text))
    }

    /// The line of an offset, from 1.
    pub(crate) fn line(&self, offset: u32) -> usize {
        1 + self.line_breaks().before(&self.text, offset as usize)
    }

    fn line_start(&self, line: usize) -> usize {
        match line {
            1 if self.text.starts_with(BOM) => BOM.len(),
            1 => 0,
            _ => self.line_breaks().nth(&self.text, line - 2).map_or(self.text.len(), |at| at + 1),
        }
    }

    /// A line, without its line break.
    pub(crate) fn line_span(&self, line: usize) -> Span {
        let start = self.line_start(line);
        let end = self.line_breaks().nth(&self.text, line - 1).unwrap_or(self.text.len());
        Span::new(start, if self.text[start..end].ends_with('\r') { end - 1 } else { end })
    }

    /// The line and the column in characters, both from 1.
    pub(crate) fn position(&self, offset: u32) -> (usize, usize) {
        let line = self.line(offset);
        // Most blocks start their lines.
        if self.text.get(..offset as usize).is_some_and(|before| before.ends_with('\n')) {
            return (line, 1);
        }
        let before = self.text.get(self.line_start(line)..offset as usize).unwrap_or_default();
        (line, before.chars().count() + 1)
    }
}

/// Makes a source out of pieces of others. It has the path of the first.
pub(crate) struct Joiner(Source);

impl Joiner {
    /// Starts with all the text of a source, whose spans stay valid.
    pub fn after(first: &Arc<Source>) -> Joiner {
        Joiner::starting_with(first, Span::new(0, first.text.len()))
    }

    /// Starts with none of its text.
    pub fn at_start_of(first: &Arc<Source>) -> Joiner {
        Joiner::starting_with(first, Span::default())
    }

    fn starting_with(first: &Arc<Source>, span: Span) -> Joiner {
        let absolute = Path::new(first.absolute.as_str());
        let source = Source::unshared(first.path.clone(), absolute, first.rank, String::new());
        let mut joiner = Joiner(Source { directory: first.directory.clone(), ..source });
        joiner.append(first, span);
        joiner
    }

    /// Copies a span on a line of its own, and gives its place in the joined text.
    pub fn append(&mut self, source: &Arc<Source>, from: Span) -> Span {
        let Source { text, pieces, .. } = &mut self.0;
        let start = text.len();
        pieces.push(Piece { start: start as u32, source: source.clone(), from });
        *text += source.slice(from);
        text.push('\n');
        Span::new(start, text.len() - 1)
    }

    pub fn finish(self) -> Arc<Source> {
        Arc::new(self.0)
    }
}

/// Leaves the text out, which may hold secrets.
impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").field("path", &self.path).finish_non_exhaustive()
    }
}
