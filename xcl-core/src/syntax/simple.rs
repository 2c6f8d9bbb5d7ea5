//! Reads the commonest expressions of several operands, which need no grammar: `a.b.c`, and `f(1, a.b)`.

use super::ast::{Call, Expr, ExprKind, Step, StepKind};
use super::lower::after_name;
use super::parser::{Parsed, Parser};
use super::token::Kind;

/// An expression of this many tokens or more goes through a skeleton, which has the limit for an expression.
const MOST_TOKENS: usize = 64;

impl Parser<'_> {
    /// The expression in a range of tokens, if it is a path or a call of operands and paths.
    pub(super) fn simple_expression(&mut self, from: usize, to: usize) -> Option<Parsed<Expr>> {
        if to - from >= MOST_TOKENS || self.kind(from) != Kind::Ident {
            return None;
        }
        if self.operand_end(from) == Some(to) {
            return Some(self.operand(from, to));
        }
        let is_call = self.kind(from + 1) == Kind::OpenParen && self.after(from + 1) == to;
        let count = if is_call { self.count_arguments(from + 2, to - 1) } else { None }?;
        let span = self.span(from).to(self.span(to - 1));
        Some(self.nested(span, |parser| parser.simple_call(from, count)).map(|kind| Expr { span, kind }))
    }

    /// The token after the operand at `start`, and after each `.name` if it is a name itself.
    fn operand_end(&self, start: usize) -> Option<usize> {
        let mut end = self.starts_atom(start).then(|| self.after(start))?;
        while self.kind(start) == Kind::Ident && self.kind(end) == Kind::Dot && self.kind(end + 1) == Kind::Ident {
            end += 2;
        }
        Some(end)
    }

    fn operand(&mut self, start: usize, end: usize) -> Parsed<Expr> {
        let base = self.atom(start)?;
        if self.after(start) == end {
            return Ok(base);
        }
        let step = |dot: usize| Step {
            span: self.span(dot).to(self.span(dot + 1)),
            kind: StepKind::Name(self.owned(self.text(dot + 1))),
        };
        let steps = (0..(end - start) / 2).map(|index| step(start + 1 + 2 * index)).collect();
        Ok(Expr { span: self.span(start).to(self.span(end - 1)), kind: after_name(base, steps) })
    }

    /// How many operands there are before the `)` at `close`, if only commas stand between them.
    fn count_arguments(&self, mut start: usize, close: usize) -> Option<usize> {
        let mut count = 0;
        while start < close {
            let end = self.operand_end(start).filter(|end| *end == close || self.kind(*end) == Kind::Comma)?;
            (start, count) = (end + 1, count + 1);
        }
        Some(count)
    }

    fn simple_call(&mut self, name: usize, count: usize) -> Parsed<ExprKind> {
        let (mut arguments, mut start) = (Vec::with_capacity(count), name + 2);
        while arguments.len() < count
            && let Some(end) = self.operand_end(start)
        {
            arguments.push(self.operand(start, end)?);
            start = end + 1;
        }
        let (name, name_span) = (self.text(name).into(), self.span(name));
        Ok(ExprKind::Call(Box::new(Call { name, name_span, arguments: arguments.into(), spread: false })))
    }
}
