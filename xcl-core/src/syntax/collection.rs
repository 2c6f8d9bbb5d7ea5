//! Cuts lists and objects into their elements, so that time and memory stay linear in their length.

use super::ast::{Expr, ExprKind};
use super::parser::{Parsed, Parser};
use super::token::Kind;
use crate::value::Value;

impl Parser<'_> {
    /// The first token from `index` on, outside brackets, that `ends` accepts; or else `close`.
    fn find(&self, mut index: usize, close: usize, mut ends: impl FnMut(Kind) -> bool) -> usize {
        while index < close && !ends(self.kind(index)) {
            index = self.after(index);
        }
        index
    }

    /// The number of elements in the brackets at `open`, each of which `ends` ends.
    fn count(&self, open: usize, ends: impl Fn(Kind) -> bool) -> usize {
        let close = self.after(open) - 1;
        let next = |start: &usize| Some(self.skip_newlines(self.find(*start, close, &ends) + 1));
        std::iter::successors(Some(self.skip_newlines(open + 1)), next).take_while(|start| *start < close).count()
    }

    pub(super) fn list(&mut self, open: usize) -> Parsed<ExprKind> {
        let close = self.after(open) - 1;
        let (mut items, mut start) =
            (Vec::with_capacity(self.count(open, |kind| kind == Kind::Comma)), self.skip_newlines(open + 1));
        while start < close {
            let end = self.find(start, close, |kind| kind == Kind::Comma);
            items.push(self.expression(start, end)?);
            start = self.skip_newlines(end + 1);
        }
        Ok(ExprKind::List(items.into()))
    }

    pub(super) fn object(&mut self, open: usize) -> Parsed<ExprKind> {
        let close = self.after(open) - 1;
        let count = self.count(open, |kind| matches!(kind, Kind::Comma | Kind::Newline));
        let (mut entries, mut start) = (Vec::with_capacity(count), self.skip_newlines(open + 1));
        while start < close {
            let mut questions = 0;
            let sign = self.find(start, close, |kind| {
                questions += isize::from(kind == Kind::Question) - isize::from(kind == Kind::Colon);
                questions < 0 || matches!(kind, Kind::Equals | Kind::Comma | Kind::Newline)
            });
            if !matches!(self.kind(sign), Kind::Equals | Kind::Colon) {
                let problem = self.error(self.span(start), "this entry of an object has no `=`");
                return Err(problem.note("an object holds `key = value` entries, and no blocks"));
            }
            let end = self.find(sign + 1, close, |kind| matches!(kind, Kind::Comma | Kind::Newline));
            entries.push([self.key(start, sign)?, self.expression(sign + 1, end)?]);
            start = self.skip_newlines(end + 1);
        }
        Ok(ExprKind::Object(entries.into()))
    }

    fn key(&mut self, start: usize, end: usize) -> Parsed<Expr> {
        if self.kind(start) != Kind::Ident {
            return self.expression(start, end);
        }
        if end == start + 1 {
            let name = Value::string(self.owned(self.text(start)));
            return Ok(Expr { span: self.span(start), kind: ExprKind::Literal(name) });
        }
        let key = self.expression(start, end)?;
        if matches!(key.kind, ExprKind::Reference(_) | ExprKind::Traverse(..))
            && self.kind(start + 1) != Kind::OpenParen
        {
            let problem = self.error(key.span, "this key could be text or a reference");
            return Err(
                problem.note("put it in quotes for the text, or in parentheses for the value that it refers to")
            );
        }
        Ok(key)
    }
}
