//! The errors for text that is no token.

use std::ops::Range;

use crate::base::identifier::{is_shell_name, shell_name};
use crate::base::source::Span;
use crate::diagnostic::Problem;
use crate::syntax::parser::Parser;
use crate::syntax::token::{Flaw, Kind};

impl Parser<'_> {
    pub(in crate::syntax) fn flawed(&self, index: usize, flaw: Flaw) -> Problem {
        let span = self.span(index);
        let (message, advice) = match flaw {
            Flaw::OpenString if self.text(index).matches(['“', '”']).count() == 1 => return self.curly_end(span),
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
                "write `<<END` or `<<-END`, without quotes, at the end of the line",
            ),
            Flaw::SingleQuotes | Flaw::CurlyQuotes => return self.wrong_quotes(index, index..index + 1),
            Flaw::TripleQuotes => (
                "there are no strings in triple quotes",
                "write a heredoc: `<<-END` at the end of this line, then the text, then a line that holds only `END`",
            ),
            Flaw::ShellExpansion => return self.shell_expansion(index),
            Flaw::Conflict => (
                "a merge has left a conflict here",
                "keep the lines that are right, and remove the others and the markers <<<<<<<, ======= and >>>>>>>",
            ),
            Flaw::Number => (
                "this is not a number",
                "numbers are plain decimals; text such as \"30s\" or \"10.0.0.1\" needs quotes",
            ),
            Flaw::Character if self.text(index) == ";" => return self.semicolon(index),
            Flaw::Character => return self.stray_character(span),
        };
        self.error(span, message).note(advice)
    }

    /// The error for the string at `index`. Its fix also mends the other strings among these tokens.
    pub(super) fn wrong_quotes(&self, index: usize, tokens: Range<usize>) -> Problem {
        let (message, advice) = match self.kind(index) {
            Kind::Bad(Flaw::SingleQuotes) => {
                ("a string needs double quotes", "write \"…\" in place of the single quotes or backticks")
            }
            _ => ("these are curly quotes, as a word processor types them", "write straight double quotes: \"…\""),
        };
        let problem = self.error(self.span(index), message).note(advice);
        if self.wrong_quote_marks(index).is_none() {
            return problem;
        }
        let mut edits = Vec::new();
        for [first, last] in tokens.filter_map(|other| self.wrong_quote_marks(other)) {
            let inner_quotes = self.source.text[first.end as usize..last.start as usize].match_indices('"');
            let places = inner_quotes.map(|(at, _)| first.end as usize + at);
            edits.extend(places.map(|at| (self.source.span(at, at), "\\")).chain([(first, "\""), (last, "\"")]));
        }
        problem.fix(self.source, "write double quotes", edits)
    }

    /// The two marks around a string in the wrong quotes, if its text means the same in the right ones.
    fn wrong_quote_marks(&self, index: usize) -> Option<[Span; 2]> {
        let Kind::Bad(flaw @ (Flaw::SingleQuotes | Flaw::CurlyQuotes)) = self.kind(index) else { return None };
        let mut inside = self.text(index).chars();
        let (first, last) = (inside.next()?, inside.next_back()?);
        let (is_closed, special): (_, &[&str]) = match flaw {
            Flaw::SingleQuotes => (first == last, &["\\", "${", "%{"]),
            _ => ("“”‘’»\"".contains(last), &[]),
        };
        // A mark with a letter right after it is an apostrophe.
        let ends_here = !self.touches(index) || self.kind(index + 1) != Kind::Ident;
        if !is_closed || !ends_here || special.iter().any(|mark| inside.as_str().contains(mark)) {
            return None;
        }
        let Range { start, end } = self.span(index).range();
        Some([self.source.span(start, start + first.len_utf8()), self.source.span(end - last.len_utf8(), end)])
    }

    /// The error for a string that is never closed, and that holds one curly quote.
    fn curly_end(&self, string: Span) -> Problem {
        let start = string.start as usize + self.source.slice(string).find(['“', '”']).unwrap_or(0);
        let mark = self.source.span(start, start + '”'.len_utf8());
        self.error(string, "this string ends in a curly quote, as a word processor types it")
            .note("write a straight double quote: \"")
            .fix(self.source, "write a straight quote", [(mark, "\"")])
    }

    fn semicolon(&self, index: usize) -> Problem {
        let span = self.span(index);
        if index == 0 || self.kind(index - 1) == Kind::Newline {
            let problem = self.error(span, "`;` does not start a comment").note("write `#` in its place");
            return problem.fix_by_writing(self.source, span, "#");
        }
        let problem = self.error(span, "`;` does not end an attribute");
        match self.kind(index + 1) {
            Kind::Newline | Kind::End | Kind::CloseBrace => {
                problem.note("remove it").fix(self.source, "remove the `;`", [(span, "")])
            }
            _ => problem.note("put each attribute on a line of its own; a comment starts with `#`"),
        }
    }

    /// Lets excerpts show the name and the punctuation of each `${NAME:-default}` in a value. The default stays hidden.
    pub(in crate::syntax) fn show_shell_expansions(&mut self, value: Range<usize>) {
        let is_expansion = |index: usize| self.kind(index) == Kind::Bad(Flaw::ShellExpansion);
        if !value.clone().any(is_expansion) {
            return;
        }
        let mut shown = Vec::new();
        for index in value {
            let (written, Range { start, end }) = (self.text(index), self.span(index).range());
            if matches!(self.kind(index), Kind::OpenQuote | Kind::CloseQuote) {
                shown.push(self.span(index));
            } else if is_expansion(index) && is_shell_name(self.expanded_name(index)) {
                let opening = "${:".len() + self.expanded_name(index).len();
                shown.push(self.source.span(start, start + opening + usize::from(written[opening..].starts_with('-'))));
                shown.push(self.source.span(end - usize::from(written.ends_with('}')), end));
            }
        }
        self.exposure.plain.extend(shown);
    }

    fn expanded_name(&self, index: usize) -> &str {
        self.text(index)[2..].split(':').next().unwrap_or_default()
    }

    /// The error for `${NAME:-default}`.
    fn shell_expansion(&self, index: usize) -> Problem {
        let (span, name) = (self.span(index), shell_name(self.expanded_name(index)));
        let mut problem = self.error(span, format!("`${{{name}:-…}}` is how the shell gives a variable a default"));
        if !self.options.is_plain {
            problem = problem.note(format!(
                "to read the environment, write ${{env(\"{name}\") != \"\" ? env(\"{name}\") : \"<the default>\"}}"
            ));
        }
        problem.note("to keep the text as it is, write `$${` in place of `${`")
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
            '$' => (
                "`$` has a meaning only inside a string".to_owned(),
                "write the expression alone, without `${` and `}`; an environment variable is env(\"NAME\")".to_owned(),
            ),
            c if c.is_ascii() => {
                ("this character has no meaning outside a string".to_owned(), "put text in double quotes".to_owned())
            }
            c => (
                format!("the character U+{:04X} has no meaning outside a string", c as u32),
                "put text in double quotes, and write punctuation in ASCII".to_owned(),
            ),
        };
        let problem = self.error(span, message).note(advice);
        match c {
            '\u{a0}' | '\u{202f}' => problem.fix(self.source, "write an ordinary space", [(span, " ")]),
            _ => problem,
        }
    }
}
