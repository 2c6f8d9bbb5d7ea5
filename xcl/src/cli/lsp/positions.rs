//! Between byte offsets and the protocol's lines and characters.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// What a position counts within its line.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Position {
    pub line: usize,
    pub character: usize,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Range {
    pub start: Position,
    pub end: Position,
}

/// A text, and where its lines start.
pub(super) struct Lines {
    text: Arc<str>,
    encoding: Encoding,
    starts: Vec<usize>,
    /// For each character beyond ASCII: the offset after it, and how many fewer units than bytes there are up to it.
    wide: Vec<(usize, usize)>,
}

impl Encoding {
    pub fn name(self) -> &'static str {
        if self == Encoding::Utf8 { "utf-8" } else { "utf-16" }
    }

    pub fn width(self, c: char) -> usize {
        if self == Encoding::Utf8 { c.len_utf8() } else { c.len_utf16() }
    }
}

/// Makes one of the editor's changes. If that cuts a character of two UTF-16 units in half, each half becomes U+FFFD,
/// so that later positions still fit.
pub(super) fn replace_range(text: &mut String, range: Range, new: &str, encoding: Encoding) {
    let mut lines = Lines::new(text.as_str().into(), encoding);
    for position in [range.start, range.end] {
        let offset = lines.offset(position);
        let is_pair = text[offset..].starts_with(|c: char| c.len_utf16() == 2);
        if encoding == Encoding::Utf16 && is_pair && lines.position(offset).character < position.character {
            text.replace_range(offset..offset + 4, "\u{fffd}\u{fffd}");
            lines = Lines::new(text.as_str().into(), encoding);
        }
    }
    text.replace_range(lines.offsets(range), new);
}

impl Lines {
    pub fn new(text: Arc<str>, encoding: Encoding) -> Lines {
        let (mut starts, mut wide, mut saved) = (vec![0], Vec::new(), 0);
        for (offset, c) in text.char_indices() {
            if c == '\n' || (c == '\r' && !text[offset..].starts_with("\r\n")) {
                starts.push(offset + 1);
            } else if !c.is_ascii() {
                saved += c.len_utf8() - encoding.width(c);
                wide.push((offset + c.len_utf8(), saved));
            }
        }
        Lines { text, encoding, starts, wide }
    }

    /// For a file on the disk: an editor that opens it takes its byte order mark away.
    pub fn without_byte_order_mark(mut self) -> Lines {
        self.starts[0] = self.text.len() - self.text.strip_prefix('\u{feff}').unwrap_or(&self.text).len();
        self
    }

    /// A position beyond its line or the text is the end of that, and one inside a character is its start.
    pub fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.starts.get(position.line) else { return self.text.len() };
        let mut units = 0;
        let is_beyond = |c: char| {
            units += self.encoding.width(c);
            units > position.character || matches!(c, '\r' | '\n')
        };
        self.text[start..].find(is_beyond).map_or(self.text.len(), |length| start + length)
    }

    pub fn offsets(&self, range: Range) -> std::ops::Range<usize> {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        start.min(end)..start.max(end)
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = offset.clamp(self.starts[0], self.text.len());
        let line = self.starts.partition_point(|start| *start <= offset) - 1;
        Position { line, character: self.units_before(offset) - self.units_before(self.starts[line]) }
    }

    pub fn range(&self, offsets: &std::ops::Range<usize>) -> Range {
        Range { start: self.position(offsets.start), end: self.position(offsets.end) }
    }

    fn units_before(&self, offset: usize) -> usize {
        let before = &self.wide[..self.wide.partition_point(|(end, _)| *end <= offset)];
        offset - before.last().map_or(0, |(_, saved)| *saved)
    }
}
