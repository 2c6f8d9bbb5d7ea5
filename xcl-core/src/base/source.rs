//! The text of one file, and places in it.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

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
#[derive(Default)]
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

/// One file, or one text that came from no file.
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
    lines: OnceLock<Vec<u32>>,
    exposure: Mutex<Exposure>,
}

impl Source {
    pub(crate) fn new(path: Option<PathBuf>, absolute: &Path, rank: usize, text: String) -> Arc<Source> {
        Arc::new(Source {
            path,
            absolute: absolute.to_string_lossy().into(),
            directory: absolute.parent().unwrap_or(absolute).to_owned(),
            rank,
            text,
            lines: OnceLock::new(),
            exposure: Mutex::default(),
        })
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

    /// Lets excerpts show these spans. Those with only layout between them are kept as one, which saves memory.
    pub(crate) fn expose(&self, spans: Vec<Span>) {
        let Exposure { plain, garbled, .. } = &mut *self.exposure();
        plain.extend(spans);
        if garbled.is_empty() {
            plain.sort();
            plain.dedup_by(|next, kept| {
                let between = self.text.as_bytes().get(kept.end as usize..next.start as usize).unwrap_or_default();
                let joins =
                    between.iter().all(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n' | b'=' | b'{' | b'}'));
                kept.end = if joins { kept.end.max(next.end) } else { kept.end };
                joins
            });
        }
        *plain = plain.to_vec();
    }

    fn line_starts(&self) -> &[u32] {
        self.lines.get_or_init(|| {
            let first = if self.text.starts_with(BOM) { BOM.len() as u32 } else { 0 };
            std::iter::once(first).chain(self.text.match_indices('\n').map(|(at, _)| at as u32 + 1)).collect()
        })
    }

    /// The line of an offset, from 1.
    pub(crate) fn line(&self, offset: u32) -> usize {
        self.line_starts().partition_point(|start| *start <= offset).max(1)
    }

    /// A line, without its line break.
    pub(crate) fn line_span(&self, line: usize) -> Span {
        let starts = self.line_starts();
        let start = starts[line - 1] as usize;
        let end = starts.get(line).map_or(self.text.len(), |next| *next as usize - 1);
        Span::new(start, if self.text[start..end].ends_with('\r') { end - 1 } else { end })
    }

    /// The line and the column in characters, both from 1.
    pub(crate) fn position(&self, offset: u32) -> (usize, usize) {
        let line = self.line(offset);
        let before = self.text.get(self.line_starts()[line - 1] as usize..offset as usize).unwrap_or_default();
        (line, before.chars().count() + 1)
    }
}

/// Leaves the text out, which may hold secrets.
impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").field("path", &self.path).finish_non_exhaustive()
    }
}
