//! The text of one file, places in it, and the table that leads from a place to its file.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::format::{Format, is_language_file};
use super::lines::ByteCounts;
use super::sorting;
use super::text::Str;

pub(crate) const BOM: &str = "\u{feff}";
/// From this many bytes on, a column is looked up in a table: a whole JSON file may be one line.
const LONG_LINE: usize = 1000;

/// Tells apart the sources of one configuration. They are numbered in the order of reading, which is also the order of
/// reports. A text that is read by itself has the number 0.
pub(crate) type FileId = u32;

/// A range of bytes in one [`Source`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, start: usize, end: usize) -> Span {
        Span { file, start: start as u32, end: end as u32 }
    }

    /// From the start of this span to the end of a later one. If `last` is not later in the same file, as a layer's
    /// value or a YAML alias's may not be, it is this span alone.
    pub fn to(self, last: Span) -> Span {
        if last.file == self.file && last.end >= self.start { Span { end: last.end, ..self } } else { self }
    }

    /// The empty span at its start.
    pub fn before(self) -> Span {
        Span { end: self.start, ..self }
    }

    /// The empty span at its end.
    pub fn after(self) -> Span {
        Span { start: self.end, ..self }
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
    /// Values with a syntax error that are known to be for no secret, so that a fix may put their words in quotes.
    pub quotable: BTreeSet<Span>,
    /// Hidden even if plain.
    pub secret: Vec<Span>,
    /// Secrets that a YAML alias may give to a plain field too, whose messages must not quote them.
    pub shared_secrets: BTreeSet<Span>,
    /// Set by the parser, and called only when an excerpt is printed. Without it, all of the text is hidden.
    pub find_literals: Option<fn(&Source) -> Literals>,
}

impl Exposure {
    /// Takes in the spans that a parser has collected.
    pub fn extend(&mut self, other: Exposure) {
        self.plain.extend(other.plain);
        self.garbled.extend(other.garbled);
        self.secret.extend(other.secret);
        self.shared_secrets.extend(other.shared_secrets);
    }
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
    /// The flag of this name, with its dashes.
    Flag(String),
    /// The default of a field.
    Default,
}

/// One file, or one text that came from no file.
pub struct Source {
    /// The path as diagnostics show it.
    pub(crate) path: Option<PathBuf>,
    /// The absolute path, as `meta.file` gives it.
    pub(crate) absolute: Str,
    /// Where `file` and `dir` work from.
    pub(crate) directory: PathBuf,
    pub(crate) id: FileId,
    pub(crate) text: String,
    pub(crate) format: Format,
    /// It is TOML, YAML or JSON whose strings are text as they stand, and which has no built-in blocks.
    pub(crate) is_data: bool,
    /// For a template that had to be unescaped, the string in another source that holds it.
    outer: Option<(Arc<Source>, Span)>,
    /// For a source that has no text, and only stands for where a value came from.
    pub(crate) giver: Option<Giver>,
    /// For a file that is not trusted, the directory outside of which it may read nothing.
    confined_to: OnceLock<PathBuf>,
    line_breaks: OnceLock<ByteCounts>,
    characters: OnceLock<ByteCounts>,
    exposure: Mutex<Exposure>,
}

impl Source {
    pub(crate) fn new(path: Option<PathBuf>, absolute: &Path, id: FileId, text: String) -> Arc<Source> {
        Arc::new(Source::unshared(path, absolute, id, text))
    }

    /// Marks it as not trusted, if there is a `directory` to confine it to. It must not have been evaluated yet.
    pub(crate) fn confine(&self, directory: Option<&Path>) {
        if let Some(directory) = directory {
            self.confined_to.get_or_init(|| directory.to_owned());
        }
    }

    /// If it is not trusted, the directory outside of which it may read nothing. It may not read the environment either.
    pub(crate) fn confined_to(&self) -> Option<&Path> {
        self.confined_to.get().map(PathBuf::as_path).or_else(|| self.outer.as_ref()?.0.confined_to())
    }

    fn unshared(path: Option<PathBuf>, absolute: &Path, id: FileId, text: String) -> Source {
        let format = path.as_ref().map_or(Format::Hcl, Format::of_path);
        Source {
            is_data: format != Format::Hcl && !path.as_deref().is_some_and(is_language_file),
            format,
            outer: None,
            characters: OnceLock::new(),
            path,
            absolute: absolute.to_string_lossy().into(),
            directory: absolute.parent().unwrap_or(absolute).to_owned(),
            id,
            text,
            giver: None,
            confined_to: OnceLock::new(),
            line_breaks: OnceLock::new(),
            exposure: Mutex::default(),
        }
    }

    /// A source without text, for a value that is written in no file.
    pub(crate) fn given(giver: Giver, id: FileId) -> Arc<Source> {
        Arc::new(Source { giver: Some(giver), ..Source::unshared(None, Path::new(""), id, String::new()) })
    }

    /// A text in a format that came from no file.
    pub(crate) fn in_format(format: Format, text: String) -> Arc<Source> {
        Arc::new(Source { format, is_data: format != Format::Hcl, ..Source::unshared(None, Path::new(""), 0, text) })
    }

    /// The unescaped text of the string at `span` in `outer`, so that it can be parsed as a template.
    #[cfg(feature = "data")]
    pub(crate) fn unescaped(outer: &Arc<Source>, span: Span, id: FileId, text: String) -> Arc<Source> {
        let source = Source::unshared(outer.path.clone(), Path::new(outer.absolute.as_str()), id, text);
        Arc::new(Source { outer: Some((outer.clone(), span)), ..source })
    }

    /// Whether a string of this TOML, YAML or JSON file is a template. In a data file none is.
    #[cfg(feature = "data")]
    pub(crate) fn is_template(&self, string: &str) -> bool {
        !self.is_data && (string.contains("${") || string.contains("%{"))
    }

    /// Whether its text is that of a file or of the caller, so that an edit can be made to it.
    pub(crate) fn is_as_written(&self) -> bool {
        self.giver.is_none() && self.outer.is_none()
    }

    pub(crate) fn span(&self, start: usize, end: usize) -> Span {
        Span::new(self.id, start, end)
    }

    pub(crate) fn whole(&self) -> Span {
        self.span(0, self.text.len())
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

    /// Whether a place lies in a value whose words a fix may put in quotes.
    pub(crate) fn may_quote(&self, place: Span) -> bool {
        let exposure = self.exposure();
        let before = exposure.quotable.range(..=Span { end: u32::MAX, ..place }).next_back();
        before.is_some_and(|value| place.end <= value.end)
    }

    pub(crate) fn exposure(&self) -> MutexGuard<'_, Exposure> {
        self.exposure.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Lets excerpts show these spans. Those with only layout between them are kept as one, which saves memory.
    pub(crate) fn expose(&self, spans: &[Span]) {
        let Exposure { plain, garbled, .. } = &mut *self.exposure();
        plain.extend(spans);
        if garbled.is_empty() {
            sorting::sort(plain);
            plain.dedup_by(|next, kept| {
                let between = self.text.as_bytes().get(kept.end as usize..next.start as usize).unwrap_or_default();
                let joins = between.iter().all(|byte| b" \t\r\n={}".contains(byte));
                kept.end = if joins { kept.end.max(next.end) } else { kept.end };
                joins
            });
            plain.shrink_to_fit();
        }
    }

    /// They are counted when they are first asked for.
    pub(crate) fn line_breaks(&self) -> &ByteCounts {
        self.line_breaks.get_or_init(|| ByteCounts::line_breaks(&self.text))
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
        self.span(start, if self.text[start..end].ends_with('\r') { end - 1 } else { end })
    }

    /// The line and the column in characters, both from 1.
    pub(crate) fn position(&self, offset: u32) -> (usize, usize) {
        let line = self.line(offset);
        let start = self.line_start(line).min(offset as usize);
        let column = match self.text.get(start..offset as usize) {
            Some(before) if before.len() < LONG_LINE => before.chars().count(),
            _ => {
                let characters = self.characters.get_or_init(|| ByteCounts::characters(&self.text));
                characters.before(&self.text, offset as usize) - characters.before(&self.text, start)
            }
        };
        (line, column + 1)
    }
}

/// Leads from a span to the source that it lies in. Layers put items of several files into one block, so code that
/// works on a block asks this for each span.
pub(crate) trait Sources: Sync {
    fn of(&self, span: Span) -> &Arc<Source>;

    fn slice(&self, span: Span) -> &str {
        &self.of(span).text[span.range()]
    }

    /// Where the user finds a span: for one in an unescaped template, at the string that holds the template.
    fn shown(&self, span: Span) -> (&Arc<Source>, Span) {
        let source = self.of(span);
        source.outer.as_ref().map_or((source, span), |(outer, string)| (outer, *string))
    }

    /// All the text of its file that comes before a span.
    fn text_before(&self, span: Span) -> &str {
        self.slice(Span { start: 0, end: span.start, ..span })
    }

    /// Hides a span from excerpts as a whole.
    fn garble(&self, span: Span) {
        self.of(span).exposure().garbled.push(span);
    }
}

/// For spans that all lie in this one source.
impl Sources for Arc<Source> {
    fn of(&self, _: Span) -> &Arc<Source> {
        self
    }
}

/// Sources whose ids follow one another, such as those of one module.
#[derive(Default)]
pub(crate) struct SourceTable {
    first: FileId,
    sources: Vec<Arc<Source>>,
}

impl SourceTable {
    pub fn starting_at(first: FileId) -> SourceTable {
        SourceTable { first, sources: Vec::new() }
    }

    pub fn ids(&self) -> Range<FileId> {
        self.first..self.first + self.sources.len() as FileId
    }

    /// The id that the source which is added next must have.
    pub fn next_id(&self) -> FileId {
        self.ids().end
    }

    pub fn push(&mut self, source: Arc<Source>) {
        debug_assert_eq!(source.id, self.next_id());
        self.sources.push(source);
    }
}

impl Sources for SourceTable {
    fn of(&self, span: Span) -> &Arc<Source> {
        &self.sources[(span.file - self.first) as usize]
    }
}

/// Leaves the text out, which may hold secrets.
impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").field("path", &self.path).finish_non_exhaustive()
    }
}
