//! Strings and heredocs: escapes, interpolations, `~` and indentation.

use std::borrow::Cow;

use super::ast::{ExprKind, Part};
use super::parser::{Parsed, Parser};
use super::token::Kind;
use crate::base::source::Span;
use crate::base::text::Str;
use crate::value::Value;

/// A part of a string whose text may still be trimmed. A heredoc has a piece of text for each line.
enum Piece<'a> {
    Text(Cow<'a, str>),
    Sequence(Part),
}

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
        let scope = self.locals.len();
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
                pieces.push(Piece::Sequence(self.nested(self.span(index), |parser| parser.sequence(index, scope))?));
            }
            index = self.after(index);
        }
        self.locals.truncate(scope);
        if self.text(open).starts_with("<<-") {
            dedent(&mut pieces);
        }
        Ok(self.join(pieces))
    }

    /// Joins neighbouring text. Text that `~` emptied is kept: it makes the string more than one interpolation.
    fn join(&self, pieces: Vec<Piece<'_>>) -> ExprKind {
        let (mut parts, mut pending) = (Vec::with_capacity(pieces.len()), None::<Cow<'_, str>>);
        for piece in pieces {
            match (piece, &mut pending) {
                (Piece::Text(text), Some(before)) => before.to_mut().push_str(&text),
                (Piece::Text(text), None) => pending = Some(text),
                (Piece::Sequence(part), _) => {
                    parts.extend(pending.take().map(|text| Part::Text(self.owned(&text))).into_iter().chain([part]))
                }
            }
        }
        let last = pending.map(|text| self.owned(&text));
        if parts.is_empty() {
            return ExprKind::Literal(Value::string(last.unwrap_or_default()));
        }
        parts.extend(last.map(Part::Text));
        ExprKind::Template(parts.into())
    }

    /// `${…}` or `%{…}`. `scope` counts the `for` variables from outside the string.
    fn sequence(&mut self, open: usize, scope: usize) -> Parsed<Part> {
        let close = self.after(open) - 1;
        let span = self.span(open).to(self.span(close));
        if self.kind(open) == Kind::OpenInterpolation {
            return Ok(Part::Interpolation(span, self.expression(open + 1, close)?));
        }
        let keyword = self.skip_newlines(open + 1);
        let names = if self.kind(keyword + 2) == Kind::Comma { [keyword + 1, keyword + 3] } else { [keyword + 1; 2] };
        let inner = match self.text(keyword) {
            "if" => Some(self.expression(keyword + 1, close)?),
            "for" if names.iter().all(|name| self.kind(*name) == Kind::Ident) && self.is_word(names[1] + 1, "in") => {
                let collection = self.expression(names[1] + 2, close)?;
                if self.locals.len() - scope >= 2 * crate::base::limits::NESTING {
                    return Err(self.too_deep(span));
                }
                self.locals.extend(names.map(|name| Str::from(self.source.slice(self.tokens[name].span))));
                Some(collection)
            }
            "endfor" => {
                self.locals.truncate(self.locals.len().saturating_sub(2).max(scope));
                None
            }
            "else" | "endif" => None,
            _ => {
                return Err(self.error(span, "`%{` starts a template directive").note("write `%%{` for the text `%{`"));
            }
        };
        Ok(Part::Directive(span, inner))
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
                [b'\r', b'\n', ..] => ('\n', 2),
                [b'\\', ..] if quoted => escape(rest).ok_or_else(|| {
                    let at = self.span(index).end as usize - rest.len();
                    self.error(Span::new(at, at + 1), "this backslash starts no valid escape")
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

/// The character that the escape at the start of `text` stands for, and the escape's length.
fn escape(text: &str) -> Option<(char, usize)> {
    let end = match text.as_bytes().get(1)? {
        b'n' => return Some(('\n', 2)),
        b'r' => return Some(('\r', 2)),
        b't' => return Some(('\t', 2)),
        same @ (b'"' | b'\\') => return Some((char::from(*same), 2)),
        b'u' => 6,
        b'U' => 10,
        _ => return None,
    };
    let digits = text.get(2..end).filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
    Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, end))
}
