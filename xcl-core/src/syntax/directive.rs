//! Builds the tree of a string from its pieces: `${…}`, and `%{ if }` and `%{ for }` with what they enclose.

use std::borrow::Cow;
use std::vec::IntoIter;

use super::ast::{ExprKind, ForDirective, IfDirective, Part, Section};
use super::parser::{Parsed, Parser};
use super::token::Kind;
use crate::base::source::Span;
use crate::diagnostic::Problem;
use crate::value::Value;

/// A part of a string whose text may still be trimmed. A heredoc has a piece of text for each line.
pub(super) enum Piece<'a> {
    Text(Cow<'a, str>),
    /// `${…}` or `%{…}`, by its opening token.
    Sequence(usize),
}

/// `%{ else }`, `%{ endif }` or `%{ endfor }`.
struct Closing<'a> {
    keyword: &'a str,
    span: Span,
}

impl<'a> Parser<'a> {
    pub(super) fn assemble(&mut self, pieces: Vec<Piece<'a>>) -> Parsed<ExprKind> {
        let (parts, closing) = self.parts(&mut pieces.into_iter())?;
        if let Some(Closing { keyword, span }) = closing {
            let opening = if keyword == "endfor" { "for" } else { "if" };
            let problem = self.error(span, format!("this `%{{ {keyword} }}` has no `%{{ {opening} … }}` before it"));
            return Err(problem.note("write `%%{` for the text `%{`"));
        }
        Ok(match &*parts {
            [] => ExprKind::Literal("".into()),
            [Part::Text(only)] => ExprKind::Literal(Value::string(only.clone())),
            _ => ExprKind::Template(parts),
        })
    }

    /// The parts up to the next closing tag, or to the string's end. Neighbouring text is joined. Text that `~` emptied
    /// is kept: it makes the string more than one interpolation.
    fn parts(&mut self, pieces: &mut IntoIter<Piece<'a>>) -> Parsed<(Box<[Part]>, Option<Closing<'a>>)> {
        let (mut parts, mut text, mut closing) = (Vec::new(), None::<Cow<'_, str>>, None);
        while closing.is_none()
            && let Some(piece) = pieces.next()
        {
            match (piece, &mut text) {
                (Piece::Text(more), Some(text)) => text.to_mut().push_str(&more),
                (Piece::Text(first), None) => text = Some(first),
                (Piece::Sequence(open), _) => {
                    parts.extend(text.take().map(|text| Part::Text(self.owned(&text))));
                    closing = self.closing(open)?;
                    if closing.is_none() {
                        parts.push(self.nested(self.span(open), |parser| parser.sequence(open, pieces))?);
                    }
                }
            }
        }
        parts.extend(text.map(|text| Part::Text(self.owned(&text))));
        Ok((parts.into(), closing))
    }

    /// The span from the token at `open` to its partner.
    fn tag(&self, open: usize) -> Span {
        self.span(open).to(self.span(self.after(open) - 1))
    }

    fn closing(&self, open: usize) -> Parsed<Option<Closing<'a>>> {
        let word = self.skip_newlines(open + 1);
        let keyword = self.text(word);
        if self.kind(open) != Kind::OpenDirective || !matches!(keyword, "else" | "endif" | "endfor") {
            return Ok(None);
        }
        match self.skip_newlines(word + 1) {
            next if self.kind(next) == Kind::CloseSequence => Ok(Some(Closing { keyword, span: self.tag(open) })),
            next if keyword == "else" && self.is_word(next, "if") => Err(self
                .error(self.tag(open), "there is no `else if`")
                .note("nest them: %{ if a }…%{ else }%{ if b }…%{ endif }%{ endif }")),
            next => Err(self.unexpected(next, &format!("`}}` after `{keyword}`"))),
        }
    }

    /// An interpolation, or a whole directive with the pieces that it encloses.
    fn sequence(&mut self, open: usize, pieces: &mut IntoIter<Piece<'a>>) -> Parsed<Part> {
        if self.kind(open) == Kind::OpenInterpolation {
            return Ok(Part::Interpolation(self.tag(open), self.expression(open + 1, self.after(open) - 1)?));
        }
        match self.text(self.skip_newlines(open + 1)) {
            "if" => self.if_directive(open, pieces),
            "for" => self.for_directive(open, pieces),
            _ => Err(self
                .error(self.tag(open), "`%{` starts a template directive")
                .note("write `%%{` for the text `%{`; the directives are if, else, endif, for and endfor")),
        }
    }

    fn if_directive(&mut self, open: usize, pieces: &mut IntoIter<Piece<'a>>) -> Parsed<Part> {
        let condition = self.expression(self.skip_newlines(open + 1) + 1, self.after(open) - 1)?;
        let (parts, mut closing) = self.parts(pieces)?;
        let then = Section { tag: self.tag(open), parts };
        let mut otherwise = None;
        if let Some(Closing { keyword: "else", span }) = closing {
            let (parts, after_else) = self.parts(pieces)?;
            otherwise = Some(Section { tag: span, parts });
            closing = after_else;
        }
        let end = self.expect_end(then.tag, "if", closing)?;
        Ok(Part::If(Box::new(IfDirective { condition, then, otherwise, end })))
    }

    fn for_directive(&mut self, open: usize, pieces: &mut IntoIter<Piece<'a>>) -> Parsed<Part> {
        let next = |index: usize| self.skip_newlines(index + 1);
        let first = next(next(open));
        let has_key = self.kind(first) == Kind::Ident && self.kind(next(first)) == Kind::Comma;
        let (key, value) = if has_key { (Some(first), next(next(first))) } else { (None, first) };
        let keyword = next(value);
        if self.kind(value) != Kind::Ident || !self.is_word(keyword, "in") {
            let problem = self.error(self.tag(open), "this is not a `for` directive");
            return Err(problem.note("write: %{ for item in list }…%{ endfor }"));
        }
        let collection = self.expression(keyword + 1, self.after(open) - 1)?;
        let variables = self.enter_loop(key, value)?;
        let (parts, closing) = self.parts(pieces)?;
        self.leave_loop();
        let body = Section { tag: self.tag(open), parts };
        let end = self.expect_end(body.tag, "for", closing)?;
        Ok(Part::For(Box::new(ForDirective { variables, collection, body, end })))
    }

    /// The span of the tag that ends the directive at `opening`, whose first word is `keyword`.
    fn expect_end(&self, opening: Span, keyword: &str, closing: Option<Closing<'_>>) -> Result<Span, Problem> {
        match closing {
            Some(found) if found.keyword.strip_prefix("end") == Some(keyword) => Ok(found.span),
            Some(found) => Err(self
                .error(found.span, format!("expected `%{{ end{keyword} }}`, found `%{{ {} }}`", found.keyword))
                .labelled(self.source, opening, "this is still open")),
            None => Err(self
                .error(opening, format!("this `%{{ {keyword} }}` is never closed"))
                .note(format!("end it with `%{{ end{keyword} }}`, in the same string"))),
        }
    }
}
