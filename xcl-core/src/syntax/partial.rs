//! Keeps what can be read of a value with a syntax error, which is most often one that is still being typed.
//!
//! Its tokens are completed: a dot at the end goes, a missing operand gets a placeholder, and what is open is closed.
//! The tokens that are added are empty.

use super::ast::Expr;
use super::lexer::lex_part;
use super::parser::Parser;
use super::token::{Flaw, Kind, Token};
use crate::base::limits::NESTING;
use crate::base::source::Span;

#[derive(Default)]
struct Completed {
    tokens: Vec<Token>,
    /// The closing tokens that are due, innermost last.
    due: Vec<Kind>,
}

impl Completed {
    fn add_empty(&mut self, kind: Kind, at: Span) {
        self.tokens.push(Token { kind, span: at.before(), partner: 0 });
    }

    fn add(&mut self, token: Token) {
        match token.kind {
            Kind::Bad(_) => return self.add_empty(Kind::Ident, token.span),
            Kind::Newline if self.due.last() != Some(&Kind::CloseBrace) => return,
            Kind::Newline | Kind::Comma => self.end_operand(token.span),
            kind if kind.closes() => {
                let Some(inner) = self.due.iter().rev().take(NESTING).position(|due| *due == kind) else { return };
                self.close(inner, token.span);
                self.end_operand(token.span);
                self.due.pop();
            }
            kind => self.due.extend(kind.closer()),
        }
        self.tokens.push(token);
    }

    /// Closes this many of the innermost groups.
    fn close(&mut self, count: usize, at: Span) {
        for kind in self.due.split_off(self.due.len() - count).into_iter().rev() {
            self.end_operand(at);
            self.add_empty(kind, at);
        }
    }

    fn end_operand(&mut self, at: Span) {
        use Kind::*;
        let kind = |back: usize| self.tokens.len().checked_sub(back).map_or(End, |index| self.tokens[index].kind);
        match (kind(2), kind(1)) {
            (_, Dot) => _ = self.tokens.pop(),
            (Dot | OpenBracket, Star) => {}
            (before, OpenBracket) if before.ends_operand() => self.add_empty(Ident, at),
            (_, Operator | Star | Minus | Bang | Question | Colon | Arrow | Equals | OpenInterpolation) => {
                self.add_empty(Ident, at)
            }
            _ => {}
        }
    }
}

impl Parser<'_> {
    /// The parts of the faulty value in a range of tokens: the whole of it once completed, or else its references.
    pub(super) fn readable_parts(&mut self, start: usize, end: usize) -> Box<[Expr]> {
        let mut parser = Parser::of_tokens(self.source, self.options, self.ids, self.completed(start, end));
        let whole = match parser.extent(0) {
            (end, None) => parser.expression(0, end).ok(),
            _ => None,
        };
        whole.map_or_else(|| parser.references(), |whole| vec![whole]).into()
    }

    fn completed(&self, start: usize, end: usize) -> Vec<Token> {
        let mut completed = Completed::default();
        for token in &self.tokens[start..end] {
            match token.kind {
                Kind::Bad(Flaw::OpenSequence) => self.last_sequence(token.span).for_each(|inner| completed.add(inner)),
                _ => completed.add(*token),
            }
        }
        let last = self.span(end - 1).after();
        completed.close(completed.due.len(), last);
        completed.end_operand(last);
        completed.add_empty(Kind::End, last);
        completed.tokens
    }

    /// The tokens after the last `${` of a string that is never closed, on the same line.
    fn last_sequence(&self, string: Span) -> impl Iterator<Item = Token> {
        let written = self.source.slice(string);
        let start = written.rfind("${").map_or(written.len(), |at| at + 2);
        let code = written[start..].lines().next().unwrap_or_default().trim_end_matches('"');
        let start = string.start as usize + start;
        let tokens = lex_part(self.source, self.source.span(start, start + code.len()));
        tokens.into_iter().filter(|token| token.kind != Kind::End)
    }

    /// Each run of names with dots between them.
    fn references(&mut self) -> Vec<Expr> {
        self.locals.clear();
        self.depth = 0;
        let (mut found, mut start) = (Vec::new(), 0);
        while start < self.tokens.len() {
            let mut end = start + 1;
            if self.kind(start) == Kind::Ident {
                while self.kind(end) == Kind::Dot && self.kind(end + 1) == Kind::Ident {
                    end += 2;
                }
                if end > start + 1 {
                    found.extend(self.expression(start, end).ok());
                }
            }
            start = end;
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use crate::base::limits::Limits;
    use crate::base::source::Source;
    use crate::syntax::ast::ExprKind;
    use crate::syntax::{Options, parse_file};

    /// The references, the names of functions and the variables of `for` that are kept of a value.
    fn kept(value: &str) -> Vec<String> {
        let source = Source::new(None, Path::new(""), 0, format!("a = {value}\nb = 1\n"));
        let (file, problems) = parse_file(source.clone(), Options::language(&Limits::DEFAULT));
        assert_eq!((problems.len(), file.body.items.len()), (1, 2), "{value}");
        let mut spans = Vec::new();
        file.body.items[0].walk(&mut |expr| match &expr.kind {
            ExprKind::Reference(_) => spans.push(expr.span),
            ExprKind::Call(call) => spans.push(call.name_span),
            ExprKind::For(each) => spans.extend(each.variables.key.into_iter().chain([each.variables.value])),
            _ => {}
        });
        spans.into_iter().map(|span| source.slice(span).to_owned()).collect()
    }

    #[test]
    fn a_half_typed_value_keeps_its_parts() {
        let table: [(&str, &[&str]); 8] = [
            ("app.web.", &["app.web"]),
            ("f(local.a, ", &["f", "local.a"]),
            ("local.a + ", &["local.a"]),
            ("[f(app.web.), local.b]", &["f", "app.web", "local.b"]),
            ("\"x${app.web.}\"", &["app.web"]),
            ("\"x${app.web.\"", &["app.web"]),
            ("[for k, v in local.a : v.", &["k", "v", "local.a"]),
            ("local.a ? local.b", &["local.a", "local.b"]),
        ];
        for (value, expected) in table {
            assert_eq!(kept(value), expected, "{value}");
        }
    }
}
