//! Where a value ends: pairs its brackets, and finds where to resume when they do not pair.

use super::parser::Parser;
use super::token::Kind;
use crate::base::limits::NESTING;
use crate::diagnostic::Problem;

/// Lines that are indented further than this count as equal.
const DEEPEST_INDENTATION: usize = 256;
/// How far the first line after a `{` is looked for.
const MOST_BLANK_LINES: usize = 64;

impl Parser<'_> {
    /// The token that ends the value at `start`, and the first flaw in it.
    ///
    /// Without a flaw, each opening token in the value knows its partner afterwards.
    pub(super) fn extent(&mut self, start: usize) -> (usize, Option<Problem>) {
        // Most values are a plain string.
        if self.kind(start) == Kind::OpenQuote
            && [1, 2, 3].map(|ahead| self.kind(start + ahead)) == [Kind::Text, Kind::CloseQuote, Kind::Newline]
        {
            self.tokens[start].partner = start as u32 + 2;
            return (start + 3, None);
        }
        let mut open = std::mem::take(&mut self.open_brackets);
        let found = self.pair_brackets(start, &mut open);
        open.clear();
        self.open_brackets = open;
        found
    }

    fn pair_brackets(&mut self, start: usize, open: &mut Vec<usize>) -> (usize, Option<Problem>) {
        let (mut depth, mut first_flaw) = (0, None);
        for index in start.. {
            let (kind, innermost) = (self.kind(index), open.last().copied());
            let mut flaw = |make: &dyn Fn() -> Problem| _ = first_flaw.get_or_insert_with(make);
            depth += kind.nesting();
            match (kind, innermost) {
                (Kind::Ident | Kind::Dot | Kind::Text, _) => {}
                (Kind::End | Kind::Newline | Kind::Comma | Kind::CloseBrace, None) => return (index, first_flaw),
                (Kind::End | Kind::Newline, Some(open_token))
                    if kind == Kind::End || self.resumes(open_token, index + 1) =>
                {
                    flaw(&|| self.never_closed(open_token));
                    self.incomplete |= kind == Kind::End;
                    self.unclosed -=
                        open.iter().filter(|open_token| self.kind(**open_token) == Kind::OpenBrace).count() as isize;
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
                (_, Some(open_token)) if self.kind(open_token).closer() == Some(kind) => {
                    self.tokens[open_token].partner = index as u32;
                    open.pop();
                }
                (_, Some(open_token)) if kind.closes() => {
                    flaw(&|| self.never_closed(open_token));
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

    /// Whether the line at `index` starts a new item, and so cannot be inside the bracket at `open_token`.
    fn resumes(&self, open_token: usize, index: usize) -> bool {
        let is_attribute = self.kind(index) == Kind::Ident && self.kind(index + 1) == Kind::Equals;
        match self.kind(open_token) {
            Kind::OpenBracket | Kind::OpenParen => is_attribute || self.starts_outer_block(index),
            Kind::OpenBrace if self.unclosed > 0 => {
                self.starts_outer_block(index) || self.lies_outside(index, open_token)
            }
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

    /// The indentation of a token's line, in characters.
    pub(super) fn indentation(&self, index: usize) -> usize {
        let line = self.source.slice(self.source.line_span(self.source.line(self.span(index).start)));
        line.bytes().take(DEEPEST_INDENTATION).take_while(|byte| matches!(byte, b' ' | b'\t')).count()
    }

    /// Whether the indentation puts the line that starts at `index` after the end of the braces that open at `open_token`.
    /// It says nothing where the lines between the braces are not indented.
    pub(super) fn lies_outside(&self, index: usize, open_token: usize) -> bool {
        let (own, outer) = (self.indentation(index), self.indentation(open_token));
        match self.kind(index) {
            _ if self.kind(index - 1) != Kind::Newline => false,
            Kind::CloseBrace => own < outer,
            Kind::Ident if own <= outer => {
                let first = (open_token + 1..).take(MOST_BLANK_LINES).find(|at| self.kind(*at) != Kind::Newline);
                first.is_some_and(|first| first == open_token + 1 || self.indentation(first) > outer)
            }
            _ => false,
        }
    }

    fn never_closed(&self, open_token: usize) -> Problem {
        let closer = match self.kind(open_token) {
            Kind::OpenQuote | Kind::OpenHeredoc => {
                return self.error(self.span(open_token), "this string is never closed");
            }
            Kind::OpenBracket => ']',
            Kind::OpenParen => ')',
            _ => '}',
        };
        self.error(self.span(open_token), format!("this `{}` is never closed", self.text(open_token)))
            .note(format!("add the `{closer}` that ends it"))
    }
}
