//! Strings and heredocs: escapes, interpolations, `~` and indentation.

use std::borrow::Cow;

use super::ast::ExprKind;
use super::directive::Piece;
use super::parser::{Parsed, Parser};
use super::token::Kind;
use crate::base::text::unescape;
use crate::value::Value;

/// Removes the indentation that all lines share. A line of white space alone is neither measured nor trimmed.
fn dedent(pieces: &mut [Piece<'_>]) {
    let (mut indented, mut least, mut starts_line) = (Vec::new(), usize::MAX, true);
    for piece in pieces {
        let Piece::Text(text) = piece else {
            least = if std::mem::take(&mut starts_line) { 0 } else { least };
            continue;
        };
        let ends_line = text.ends_with('\n');
        if std::mem::replace(&mut starts_line, ends_line) && !(ends_line && text.trim_start().is_empty()) {
            least = least.min(text.chars().take_while(|c| c.is_whitespace()).count());
            indented.push(text);
        }
    }
    for text in indented {
        *text = text.chars().skip(least).collect();
    }
}

impl<'a> Parser<'a> {
    pub(super) fn template(&mut self, open: usize) -> Parsed<ExprKind> {
        let (close, quoted) = (self.after(open) - 1, self.kind(open) == Kind::OpenQuote);
        if quoted && close == open + 2 {
            return Ok(ExprKind::Literal(Value::string(self.owned(&self.unescape(open + 1, true)?))));
        }
        let mut pieces = self.pieces(open)?;
        if self.text(open).starts_with("<<-") {
            dedent(&mut pieces);
        }
        self.assemble(pieces)
    }

    /// The text and the sequences of a string, with the white space beside each `~` taken away.
    fn pieces(&mut self, open: usize) -> Parsed<Vec<Piece<'a>>> {
        let (close, quoted) = (self.after(open) - 1, self.kind(open) == Kind::OpenQuote);
        let (mut pieces, mut index) = (Vec::new(), open + 1);
        while index < close {
            if self.kind(index) == Kind::Text {
                let text = self.unescape(index, quoted)?;
                let strips = self.kind(index - 1) == Kind::CloseSequence && self.text(index - 1).starts_with('~');
                pieces.push(Piece::Text(if strips { text.trim_start().to_owned().into() } else { text }));
            } else {
                if let (true, Some(Piece::Text(before))) = (self.text(index).ends_with('~'), pieces.last_mut()) {
                    *before = before.trim_end().to_owned().into();
                }
                pieces.push(Piece::Sequence(index));
            }
            index = self.after(index);
        }
        Ok(pieces)
    }

    /// The text that a `Text` token stands for. Only a quoted string has escapes with a backslash.
    pub(super) fn unescape(&self, index: usize, quoted: bool) -> Parsed<Cow<'a, str>> {
        let raw = self.text(index);
        if !raw.bytes().any(|byte| matches!(byte, b'\\' | b'{' | b'\r')) {
            return Ok(raw.into());
        }
        let (mut text, mut rest) = (String::with_capacity(raw.len()), raw);
        while let Some(c) = rest.chars().next() {
            let (meant, length) = match rest.as_bytes() {
                [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => (c, 2),
                [b'\r', b'\n', ..] if !self.keeps_line_ends => ('\n', 2),
                [b'\\', ..] if quoted => unescape(rest).ok_or_else(|| {
                    let at = self.span(index).end as usize - rest.len();
                    self.error(self.source.span(at, at + 1), "this backslash starts no valid escape")
                        .note(r#"write \\ for a backslash; the other escapes are \n \r \t \" \uXXXX and \UXXXXXXXX"#)
                })?,
                _ => (c, c.len_utf8()),
            };
            text.push(meant);
            rest = &rest[length..];
        }
        Ok(text.into())
    }
}
