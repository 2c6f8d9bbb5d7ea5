//! Looks at the whole of a value that could not be parsed, for a cause that its first flaw does not show.

use std::ops::Range;

use crate::base::identifier::shell_name;
use crate::base::source::Span;
use crate::diagnostic::{Certainty, Code, Problem};
use crate::syntax::parser::Parser;
use crate::syntax::token::{Flaw, Kind};

const IN_QUOTES: &str = "write text in double quotes: \"…\"";

impl Parser<'_> {
    /// The error for the value in a range of tokens, where parsing has `found` a problem.
    pub(in crate::syntax) fn explain_value(&self, value: Range<usize>, found: Problem) -> Problem {
        if found.0.code() != Code::Syntax {
            return found;
        }
        if value.is_empty() {
            return self.missing_value(value.start, found);
        }
        let first_flaw = value.clone().find(|index| matches!(self.kind(*index), Kind::Bad(_)));
        let cause = match first_flaw.map(|index| (index, self.kind(index))) {
            Some((index, Kind::Bad(Flaw::SingleQuotes | Flaw::CurlyQuotes))) => Some(self.wrong_quotes(index, value)),
            Some((index, _)) if self.text(index) == "$" => {
                self.bare_placeholder(index, value).or_else(|| self.shell_variable(index))
            }
            Some((index, _)) if self.text(index) == "|" && self.ends_line(index + 1) => Some(self.yaml_text(index)),
            Some((index, Kind::Bad(Flaw::Number))) => self.bad_numbers(index, value),
            Some(_) => self.unquoted_text(value),
            None => self
                .borrowed_syntax(value.clone())
                .or_else(|| self.missing_commas(value.clone()))
                .or_else(|| self.unquoted_text(value)),
        };
        cause.unwrap_or(found)
    }

    /// `end` is the token right after the `=`.
    fn missing_value(&self, end: usize, found: Problem) -> Problem {
        let next = self.skip_newlines(end);
        match self.kind(next) {
            Kind::Minus => found.note("`-` starts an element only in YAML; write a list: name = [\"a\", \"b\"]"),
            Kind::OpenBrace | Kind::OpenBracket | Kind::OpenHeredoc if self.is_blank_between(end - 1, next) => found
                .note("a value starts on the line of its `=`")
                .fix(self.source, "move the value up", [(self.gap(end - 1, next), " ")]),
            _ if !self.is_blank_between(end - 1, end) => {
                found.note("`#` and `//` start a comment, so text that starts with one needs quotes")
            }
            _ => found.note("write a value after `=`: \"\" is empty text, and null leaves the attribute out"),
        }
    }

    /// `${type.name}` as a whole value, without the string around it.
    fn bare_placeholder(&self, dollar: usize, value: Range<usize>) -> Option<Problem> {
        let (inside, last) = (dollar + 2..value.end - 1, value.end - 1);
        let is_reference =
            inside.len() > 1 && inside.clone().all(|index| matches!(self.kind(index), Kind::Ident | Kind::Dot));
        if dollar != value.start || self.kind(dollar + 1) != Kind::OpenBrace || !is_reference {
            return None;
        }
        let marks = [self.span(dollar).to(self.span(dollar + 1)), self.span(last)];
        let problem = self.error(marks[0], "`${` has a meaning only inside a string");
        let problem = problem.note("write the reference alone, without `${` and `}`");
        Some(problem.fix(self.source, "remove `${` and `}`", marks.map(|mark| (mark, ""))))
    }

    /// `$NAME` or `${NAME}` outside a string.
    fn shell_variable(&self, dollar: usize) -> Option<Problem> {
        let name = match [1, 2, 3].map(|ahead| self.kind(dollar + ahead)) {
            _ if self.options.is_plain => return None,
            [Kind::Ident, next, _] if next != Kind::Dot => dollar + 1,
            [Kind::OpenBrace, Kind::Ident, Kind::CloseBrace | Kind::Colon] => dollar + 2,
            _ => return None,
        };
        let problem = self.error(self.span(dollar), "`$` and a name is how the shell reads a variable");
        Some(problem.note(format!("to read the environment, write env(\"{}\")", shell_name(self.text(name)))))
    }

    fn yaml_text(&self, bar: usize) -> Problem {
        self.error(self.span(bar), "`|` starts text of several lines only in YAML")
            .note("write a heredoc: `<<-END` in its place, and after the text a line that holds only `END`")
    }

    /// The value's first flaw is a word that starts with a digit.
    fn bad_numbers(&self, first: usize, value: Range<usize>) -> Option<Problem> {
        let (span, written) = (self.span(first), self.text(first));
        if written.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_') {
            let marks = written.match_indices('_').map(|(at, _)| span.start as usize + at);
            let problem = self.error(span, "a number is written without `_`").note("remove each `_`");
            return Some(problem.fix(
                self.source,
                "remove each `_`",
                marks.map(|at| (self.source.span(at, at + 1), "")),
            ));
        }
        if ["0x", "0o", "0b"].iter().any(|prefix| written.starts_with(prefix)) {
            return None;
        }
        let stands_alone = |index: &usize| {
            use Kind::*;
            self.kind(*index) == Bad(Flaw::Number)
                && matches!(self.kind(index - 1), OpenBracket | OpenParen | Comma | Equals | Newline)
                && matches!(self.kind(index + 1), CloseBracket | CloseParen | CloseBrace | Comma | Newline)
        };
        if value.len() == 1 || !stands_alone(&first) {
            return self.unquoted_text(value);
        }
        let words: Vec<Span> = value.filter(stands_alone).map(|index| self.span(index)).collect();
        Some(self.quote_words(self.flawed(first, Flaw::Number), &words))
    }

    /// A word for a sensitive field is more likely the name of a secret than the secret itself.
    fn quote_words(&self, problem: Problem, words: &[Span]) -> Problem {
        let certainty = if self.options.is_plain { Certainty::Certain } else { Certainty::UnlessSecret };
        problem.fix_by_quoting(self.source, words).with_certainty(certainty)
    }

    /// Operators and placeholders as other languages write them.
    fn borrowed_syntax(&self, value: Range<usize>) -> Option<Problem> {
        let is_code = self.is_code(value.clone());
        value.clone().find_map(|index| {
            let follows_operand = index > value.start && self.kind(index - 1).ends_operand();
            let (message, advice) = match (self.kind(index), self.text(index)) {
                (Kind::OpenInterpolation, _) if self.is_doubled_brace(index) => (
                    "`${{ … }}` is the placeholder of another tool",
                    "write `${ … }` for an expression, or `$${{` to keep the text as it is",
                ),
                (Kind::Ident, "if") if index == value.start || self.has_else(index, value.end) => {
                    ("there is no `if` expression", "write: condition ? this : that")
                }
                (Kind::Ident, "and" | "or") if follows_operand && is_code => {
                    ("`and` and `or` are not operators", "write `&&` for and, `||` for or, and `!` for not")
                }
                (Kind::Ident, "not") if index == value.start && is_code => {
                    ("`not` is not an operator", "write `!` in its place")
                }
                (Kind::OpenParen | Kind::OpenBrace, _) if !follows_operand && self.starts_list(index) => {
                    ("a list is written in square brackets", "write: [a, b]")
                }
                (Kind::Dot, _)
                    if self.kind(index + 1) == Kind::OpenQuote && self.kind(index - 1) == Kind::CloseQuote =>
                {
                    ("`.` does not join strings", "write one string, with each value inside `${…}`")
                }
                (Kind::Dot, _) if self.kind(index + 1) == Kind::Ident && self.kind(index + 2) == Kind::OpenParen => {
                    ("a value has no methods", "call a function with the value as its argument: upper(value)")
                }
                _ => return None,
            };
            Some(self.error(self.span(index), message).note(advice))
        })
    }

    /// Whether one plain value and a comma follow the bracket at `open`.
    fn starts_list(&self, open: usize) -> bool {
        let first = self.skip_newlines(open + 1);
        self.starts_atom(first) && self.kind(self.after(first)) == Kind::Comma
    }

    /// Whether the sequence at `open` is `${{ a.b }}`, whose braces hold no object.
    fn is_doubled_brace(&self, open: usize) -> bool {
        let after_name = (open + 2..).find(|index| !matches!(self.kind(*index), Kind::Ident | Kind::Dot));
        self.kind(open + 1) == Kind::OpenBrace
            && self.kind(open + 2) == Kind::Ident
            && after_name.is_some_and(|index| self.kind(index) == Kind::CloseBrace)
    }

    /// Whether an `if` is that of `a if b else c`.
    fn has_else(&self, word: usize, end: usize) -> bool {
        let in_condition = |index: &usize| !self.kind(*index).closes() && !self.is_word(*index, "if");
        (word + 1..end).take_while(in_condition).any(|index| self.is_word(index, "else"))
    }

    /// Whether the value holds more than words, and so is no sentence without its quotes.
    fn is_code(&self, mut value: Range<usize>) -> bool {
        value.any(|index| self.kind(index) != Kind::Ident || matches!(self.text(index), "true" | "false"))
    }

    fn missing_commas(&self, value: Range<usize>) -> Option<Problem> {
        let (mut open, mut places, mut previous) = (Vec::new(), Vec::new(), value.start);
        for index in value.filter(|index| self.kind(*index) != Kind::Newline) {
            if open.last().is_some_and(|open_token| self.lacks_comma(*open_token, previous, index)) {
                places.push(self.span(previous).after());
            }
            if self.kind(index).closer().is_some() {
                open.push(index);
            } else if self.kind(index).closes() {
                open.pop();
            }
            previous = index;
        }
        let problem = self.error(*places.first()?, "a comma is missing here");
        let problem = problem.note("put a comma between one element and the next, also at the end of a line");
        Some(problem.fix(self.source, "add the comma", places.into_iter().map(|place| (place, ","))))
    }

    /// Whether one element ends at `last` and another starts at `next`, in the brackets at `open_token`.
    fn lacks_comma(&self, open_token: usize, last: usize, next: usize) -> bool {
        let kinds = [self.kind(last), self.kind(next)];
        let is_next_line = next > last + 1;
        if !kinds[0].ends_operand() || !self.starts_atom(next) || self.touches(last) && !is_next_line {
            return false;
        }
        // Two words on one line are more likely text, and `[` goes on as an index.
        let is_apart = kinds[1] != Kind::OpenBracket
            && (is_next_line
                || kinds[0] == kinds[1] && kinds[0] == Kind::Number
                || kinds[0].closes()
                || self.kind(last - 1) == Kind::Dot);
        match self.kind(open_token) {
            Kind::OpenBrace => !is_next_line && kinds[1] == Kind::Ident && self.kind(next + 1) == Kind::Equals,
            Kind::OpenBracket => is_apart && !self.opens_for(open_token) && !self.kind(open_token - 1).ends_operand(),
            Kind::OpenParen => is_apart && self.kind(open_token - 1) == Kind::Ident,
            _ => false,
        }
    }

    /// A whole value such as `nginx:1.27`, `30s`, `/var/log` or `hello world`.
    fn unquoted_text(&self, value: Range<usize>) -> Option<Problem> {
        let mut span = self.span(value.start).to(self.span(value.end - 1));
        let mut rest = self.source.slice(self.gap(value.end - 1, value.end));
        // The `//` of a URL has started a comment.
        if rest.starts_with("//") && self.kind(value.end - 1) == Kind::Colon {
            let length = rest.find(char::is_whitespace).unwrap_or(rest.len());
            span.end += length as u32;
            rest = &rest[length..];
        }
        let written = self.source.slice(span);
        let marks = if written.contains("://") { "_-./:@~+*%?&=#" } else { "_-./:@~+*%" };
        let is_one_word = written.chars().all(|c| c.is_alphanumeric() || marks.contains(c))
            && !written.ends_with(['.', ':', '+', '-', '*']);
        let is_word = |index: usize| self.kind(index) == Kind::Ident;
        let is_sentence =
            value.len() > 1 && (value.start + 1..value.end).all(is_word) && !self.text(value.start).contains('.');
        if !(is_one_word || is_sentence && matches!(self.kind(value.start), Kind::Ident | Kind::Number)) {
            return None;
        }
        let problem = self.error(span, "this text needs quotes").note(IN_QUOTES);
        let may_be_reference =
            is_word(value.start) && self.kind(value.start + 1) == Kind::Dot && is_word(value.start + 2);
        if may_be_reference {
            return Some(problem.note("a reference inside text is written as \"${type.name}\", and an index as [0]"));
        }
        Some(if rest.starts_with(['#', '/']) { problem } else { self.quote_words(problem, &[span]) })
    }
}
