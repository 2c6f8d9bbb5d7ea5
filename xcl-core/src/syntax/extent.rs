//! Where a value ends: pairs its brackets, and finds where to resume when they do not pair.

use super::parser::Parser;
use super::token::{Flaw, Kind};
use crate::base::limits::NESTING;
use crate::base::source::Span;
use crate::diagnostic::Problem;

impl Parser<'_> {
    /// The token that ends the value at `start`, and the first flaw in it.
    ///
    /// Without a flaw, each opening token in the value knows its partner afterwards.
    pub(super) fn extent(&mut self, start: usize) -> (usize, Option<Problem>) {
        let (mut open, mut depth, mut first_flaw) = (Vec::<usize>::new(), 0, None);
        for index in start.. {
            let (kind, innermost) = (self.kind(index), open.last().copied());
            let mut flaw = |make: &dyn Fn() -> Problem| _ = first_flaw.get_or_insert_with(make);
            depth += kind.nesting();
            match (kind, innermost) {
                (Kind::End | Kind::Newline | Kind::Comma | Kind::CloseBrace, None) => return (index, first_flaw),
                (Kind::End | Kind::Newline, Some(opener)) if kind == Kind::End || self.resumes(opener, index + 1) => {
                    flaw(&|| self.never_closed(opener));
                    self.incomplete |= kind == Kind::End;
                    self.unclosed -=
                        open.iter().filter(|opener| self.kind(**opener) == Kind::OpenBrace).count() as isize;
                    return (index, first_flaw);
                }
                (Kind::Bad(bad), _) => {
                    flaw(&|| self.flawed(index, bad));
                    self.incomplete |= self.text(index).contains('\n');
                }
                _ if kind.closer().is_some() => {
                    if depth > NESTING as isize {
                        flaw(&|| self.too_deep(self.span(index)));
                    }
                    open.push(index);
                }
                (_, Some(opener)) if self.kind(opener).closer() == Some(kind) => {
                    self.tokens[opener].partner = index as u32;
                    open.pop();
                }
                (_, Some(opener)) if kind.closes() => {
                    flaw(&|| self.never_closed(opener));
                    let closed =
                        open.iter().rev().take(NESTING).position(|outer| self.kind(*outer).closer() == Some(kind));
                    // A `}` on a line of its own that closes nothing in the value closes the block around it.
                    if closed.is_none() && kind == Kind::CloseBrace && self.kind(index - 1) == Kind::Newline {
                        return (index - 1, first_flaw);
                    }
                    open.truncate(open.len() - 1 - closed.unwrap_or(0));
                }
                (_, None) if kind.closes() => {
                    flaw(&|| self.error(self.span(index), "this closes a bracket that was never opened"));
                }
                _ => {}
            }
        }
        (start, first_flaw)
    }

    /// Whether the line at `index` starts a new item, and so cannot be inside the bracket at `opener`.
    fn resumes(&self, opener: usize, index: usize) -> bool {
        let is_attribute = self.kind(index) == Kind::Ident && self.kind(index + 1) == Kind::Equals;
        match self.kind(opener) {
            Kind::OpenBracket | Kind::OpenParen => is_attribute || self.starts_outer_block(index),
            Kind::OpenBrace => self.unclosed > 0 && self.starts_outer_block(index),
            _ => false,
        }
    }

    /// Whether a block's header stands at `index`, in the first column.
    pub(super) fn starts_outer_block(&self, index: usize) -> bool {
        let in_header = |at: &usize| match self.kind(*at) {
            Kind::Ident => !matches!(self.text(*at), "in" | "if"),
            kind => matches!(kind, Kind::OpenQuote | Kind::Text | Kind::CloseQuote),
        };
        self.kind(index) == Kind::Ident
            && self.starts_line(index)
            && (index..).find(|at| !in_header(at)).is_some_and(|end| end > index && self.kind(end) == Kind::OpenBrace)
    }

    pub(super) fn starts_line(&self, index: usize) -> bool {
        self.source.text[..self.span(index).start as usize].ends_with('\n')
    }

    fn never_closed(&self, opener: usize) -> Problem {
        let what = match self.kind(opener) {
            Kind::OpenQuote | Kind::OpenHeredoc => "string".to_owned(),
            _ => format!("`{}`", self.text(opener)),
        };
        self.error(self.span(opener), format!("this {what} is never closed"))
    }

    pub(super) fn flawed(&self, index: usize, flaw: Flaw) -> Problem {
        let span = self.span(index);
        let (message, advice) = match flaw {
            Flaw::OpenString => (
                "this string is never closed",
                "end it with `\"` on the same line; for several lines use a heredoc (<<END)",
            ),
            Flaw::OpenSequence => {
                ("a `${` in this string is never closed", "end it with `}`, or write `$${` for the text `${`")
            }
            Flaw::OpenHeredoc => ("this heredoc is never closed", "end it with a line that holds only its marker"),
            Flaw::OpenComment => ("this comment is never closed", "end it with `*/`"),
            Flaw::HeredocStart => (
                "this heredoc does not start properly",
                "write `<<END` or `<<-END` with nothing after it on the line, not even a space",
            ),
            Flaw::SingleQuotes => {
                ("a string needs double quotes", "write \"…\" in place of the single quotes or backticks")
            }
            Flaw::CurlyQuotes => {
                ("these are curly quotes, as a word processor types them", "write straight double quotes: \"…\"")
            }
            Flaw::Number => (
                "this is not a number",
                "numbers are plain decimals; text such as \"30s\" or \"10.0.0.1\" needs quotes",
            ),
            Flaw::Character => return self.stray_character(span),
        };
        self.error(span, message).note(advice)
    }

    fn stray_character(&self, span: Span) -> Problem {
        let c = self.source.slice(span).chars().next().unwrap_or_default();
        let invisible = |name: &str| {
            (
                format!("{name} (U+{:04X}) stands outside a string", c as u32),
                "replace it with an ordinary space, or remove it".to_owned(),
            )
        };
        let (message, advice) = match c {
            '\u{a0}' | '\u{202f}' => invisible("a no-break space"),
            '\u{feff}' => invisible("a byte order mark"),
            '\r' => invisible("a carriage return without a line feed"),
            '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{ad}' => invisible("an invisible character"),
            c if c.is_whitespace() || c.is_control() => invisible("an unusual space or control character"),
            '&' | '|' => (format!("`{c}` alone is not an operator"), format!("write `{c}{c}`, or put text in quotes")),
            ';' => ("`;` does not end an attribute".to_owned(), "put each attribute on a line of its own".to_owned()),
            '$' => (
                "`$` has a meaning only inside a string".to_owned(),
                "write the expression alone, or in quotes as \"${…}\"".to_owned(),
            ),
            c if c.is_ascii() => {
                ("this character has no meaning outside a string".to_owned(), "put text in double quotes".to_owned())
            }
            c => (
                format!("the character U+{:04X} has no meaning outside a string", c as u32),
                "put text in double quotes, and write punctuation in ASCII".to_owned(),
            ),
        };
        self.error(span, message).note(advice)
    }
}
