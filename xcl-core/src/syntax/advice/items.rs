//! The errors for a line that is neither an attribute nor a block.

use crate::base::identifier::is_identifier;
use crate::base::source::Span;
use crate::base::text::clip;
use crate::diagnostic::Problem;
use crate::syntax::ast::Item;
use crate::syntax::parser::Parser;
use crate::syntax::token::{Flaw, Kind};

/// The words that other languages put before the name that they set.
const DECLARING_WORDS: [&str; 8] = ["export", "set", "let", "var", "const", "local", "variable", "ENV"];

impl Parser<'_> {
    /// The error for a line that starts with no name.
    pub(in crate::syntax) fn nameless(&self, start: usize) -> Problem {
        let problem = |message: &str, advice: &str| self.error(self.span(start), message).note(advice);
        match (self.kind(start), self.kind(start + 1), self.kind(start + 2)) {
            (Kind::CloseBrace, ..) => {
                problem("this `}` closes no block", "remove it, or the one before it that ends its block too early")
            }
            (Kind::OpenBracket, Kind::Ident, _) | (Kind::OpenBracket, Kind::OpenBracket, Kind::Ident) => {
                self.toml_table(start)
            }
            (Kind::OpenBrace, ..)
                if self.items.is_empty() && self.problems.is_empty() && self.indentation(start) == 0 =>
            {
                problem(
                    "this looks like JSON, and the file is read as HCL",
                    "for { \"type\": { \"name\": { … } } }, write `type \"name\" { … }`, with one `key = value` on each line",
                )
            }
            (Kind::Minus, Kind::Minus, Kind::Minus) => {
                problem("`---` starts a document only in YAML", "remove the line")
            }
            (Kind::Minus, Kind::Minus, _) => problem("`--` does not start a comment", "write `#` in its place"),
            (Kind::Minus, ..) => {
                problem("`-` starts an element of a list only in YAML", "write: name = [\"a\", \"b\"]")
            }
            (Kind::Number, Kind::Equals, _) => {
                problem("only an object's keys can be numbers", "put `=` before the `{` around it: name = { 1 = … }")
            }
            _ => self.unexpected(start, "an attribute or a block"),
        }
    }

    /// How many tokens at the start of a faulty line are names and punctuation, and so no piece of a secret.
    pub(in crate::syntax) fn readable_start(&self, start: usize) -> usize {
        use Kind::*;
        let is_in_name = |kind: &Kind| matches!(kind, Ident | Dot | OpenQuote | Text | CloseQuote);
        let run = |from: usize| (from..).map(|index| self.kind(index)).take_while(is_in_name).count();
        let length = run(start);
        match (self.kind(start), self.kind(start + 1), self.kind(start + length)) {
            (OpenBracket, OpenBracket, _) if self.kind(start + 2) == Ident => {
                self.table_length(start, 2 + run(start + 2))
            }
            (OpenBracket, Ident, _) => self.table_length(start, 1 + run(start + 1)),
            (Minus, ..) => (start..).take_while(|index| self.kind(*index) == Minus).count(),
            (OpenBrace | Bad(Flaw::Character | Flaw::Conflict), ..) => 1,
            // Two quotes that touch are more likely one string that holds a quote.
            (Ident, OpenQuote, _) if self.touches(start) => 0,
            (Ident, _, Equals) if self.kind(start + length + 1) == OpenBrace => length + 2,
            (Ident | OpenQuote, _, Equals | Colon | OpenBrace) if !self.ends_line(start + length + 1) => length + 1,
            (Ident, _, Colon | OpenBrace) => length + 1,
            (Ident, Number | OpenQuote | OpenBracket | Bad(Flaw::SingleQuotes), _) if !self.touches(start) => 1,
            _ => 0,
        }
    }

    /// The length of a TOML table's header, if only closing brackets follow the first `length` tokens of its line.
    fn table_length(&self, start: usize, length: usize) -> usize {
        let closers = (start + length..).take_while(|index| self.kind(*index) == Kind::CloseBracket).count();
        if self.ends_line(start + length + closers) { length + closers } else { 0 }
    }

    fn toml_table(&self, start: usize) -> Problem {
        let in_header = |index: &usize| !self.ends_line(*index);
        let end = (start..).take_while(in_header).last().unwrap_or(start);
        self.error(self.span(start).to(self.span(end)), TOML_HEADER)
            .note("write a block in its place: `name {` or `type \"name\" {`, and `}` after the last of its attributes")
    }

    /// The error for a name, and any labels, that neither `=` nor `{` follows. `next` is the token after them.
    pub(in crate::syntax) fn malformed(&self, start: usize, after_name: usize, next: usize) -> Problem {
        let has_labels = next > after_name;
        match self.kind(next) {
            Kind::Colon if self.ends_line(next + 1) => self
                .error(self.span(next), "`:` and indentation nest only in YAML")
                .note("write a block in braces, with `name = value` on each line: `a { … }` for `a:`, and `a \"b\" { … }` for a named `b:` under it")
                .note("write a list as `name = [\"a\", \"b\"]`, and a map as `name = { key = \"a\" }`"),
            Kind::Colon | Kind::Arrow if !has_labels => self.wrong_sign(start, next),
            Kind::Operator if !has_labels && self.text(next) == "==" => self.wrong_sign(start, next),
            Kind::Bad(flaw) => self.flawed(next, flaw),
            _ if self.kind(start) != Kind::Ident => self.unexpected(start, "an attribute or a block"),
            Kind::Equals => self.labels_before_sign(start, next),
            Kind::Dot if !has_labels => self.dotted_name(start),
            _ if self.lacks_brace(next) => self
                .error(self.span(start).to(self.span(next - 1)), "this block has no `{`")
                .note("add `{` at the end of the line")
                .fix(self.source, "add `{`", [(self.span(next - 1).after(), " {")]),
            _ => self.missing_sign(after_name, next),
        }
    }

    /// Whether the line that ends at `next` is a header, as the indentation and a `}` too many suggest.
    pub(in crate::syntax) fn lacks_brace(&self, next: usize) -> bool {
        self.kind(next) == Kind::Newline
            && self.unclosed < 0
            && matches!(self.kind(next - 1), Kind::Ident | Kind::CloseQuote)
            && self.indentation(self.skip_newlines(next)) > self.indentation(next - 1)
    }

    /// `:`, `:=`, `=>` or `==` in place of `=`.
    fn wrong_sign(&self, start: usize, sign: usize) -> Problem {
        let last = if self.kind(sign + 1) == Kind::Equals && self.touches(sign) { sign + 1 } else { sign };
        let span = self.span(sign).to(self.span(last));
        let advice = match self.kind(start) {
            Kind::OpenQuote => "write: name = value, with no quotes around the name and no comma after the value",
            _ => "write: name = value, with text in double quotes",
        };
        let space = |is_missing: bool| if is_missing { " " } else { "" };
        let text = format!("{}={}", space(self.touches(sign - 1)), space(self.touches(last)));
        let problem = self.error(span, format!("an attribute is set with `=`, not `{}`", self.source.slice(span)));
        // A line such as `https://…` is the rest of something else.
        if self.touches(sign - 1) && self.ends_line(last + 1) {
            return problem.note(advice);
        }
        problem.note(advice).fix(self.source, "write `=`", [(span, text)])
    }

    fn labels_before_sign(&self, start: usize, sign: usize) -> Problem {
        if sign == start + 2 && DECLARING_WORDS.contains(&self.text(start)) {
            return self
                .error(self.span(start), format!("`{}` does not declare a name here", self.text(start)))
                .note("an attribute is `name = value` alone")
                .note("to name a value, write `locals { name = value }`, and read it as local.name")
                .note("for one that can be set from outside, write `variable \"name\" { default = value }`");
        }
        let problem = self.error(self.span(sign), "a block takes no `=`, and an attribute takes no labels");
        if self.kind(sign + 1) != Kind::OpenBrace || self.kind(sign - 1) != Kind::CloseQuote {
            return problem.note("write `name = value`, or `type \"name\" { … }`");
        }
        let span = Span { end: self.span(sign + 1).start, ..self.span(sign) };
        let span = if self.is_blank_between(sign, sign + 1) { span } else { self.span(sign) };
        problem.note("remove the `=`").fix(self.source, "remove the `=`", [(span, "")])
    }

    fn dotted_name(&self, start: usize) -> Problem {
        let mut end = start + 1;
        while self.kind(end) == Kind::Dot && self.kind(end + 1) == Kind::Ident {
            end += 2;
        }
        if self.kind(end) != Kind::OpenBrace {
            return self
                .error(self.span(start + 1), "an attribute's name cannot hold a dot")
                .note("for `a.b = value`, write `a = { b = value }`, which sets a nested block or a map alike");
        }
        let span = self.span(start).to(self.span(end - 1));
        let header = header_of(self.source.slice(span));
        self.error(span, "a block's header has labels, not dots")
            .note(format!("write: {} {{", clip(&header)))
            .fix_by_writing(self.source, span, &header)
    }

    fn missing_sign(&self, after_name: usize, next: usize) -> Problem {
        let problem = match next == after_name {
            true => self.unexpected(next, "`=` or `{` after a name"),
            false => self.unexpected(next, "`{` after a block's labels"),
        };
        let problem = problem.note("an attribute needs `=`: name = value");
        // A word or a string could also be the label of a block that lacks its braces, but not in the first column.
        let is_value = match self.kind(after_name) {
            Kind::Number | Kind::OpenBracket => !self.touches(after_name - 1),
            Kind::OpenQuote => next <= after_name + 3 && self.ends_line(next) && self.indentation(after_name) > 0,
            _ => matches!(self.text(after_name), "true" | "false") && self.ends_line(after_name + 1),
        };
        if !is_value {
            return problem;
        }
        problem.fix(self.source, "add `=`", [(self.span(after_name - 1).after(), " =")])
    }

    pub(in crate::syntax) fn quoted_name(&self, name: &str, span: Span, is_attribute: bool) -> Problem {
        let (what, rest) = if is_attribute { ("attribute name", "= …") } else { ("block type", "{ … }") };
        let problem = self.error(span, format!("a quoted {what} is allowed only in HCL 1"));
        if is_identifier(name) {
            return problem
                .note(format!("remove the quotes: {} {rest}", clip(name)))
                .fix_by_unquoting(self.source, span);
        }
        problem.note(format!(
            "only an object's keys can be any text, so put `=` before the `{{` around it: name = {{ {} = … }}",
            clip(self.source.slice(span))
        ))
    }

    /// The error for a header whose last token is `last`, and whose `{` is on a later line.
    pub(in crate::syntax) fn brace_on_next_line(&self, head: Span, last: usize, brace: usize) -> Problem {
        let edits = match self.is_blank_between(last, brace) {
            true => vec![(self.gap(last, brace), " ")],
            false => vec![(head.after(), " {"), (self.span(brace), "")],
        };
        self.error(head, "`{` stands on the line after this block's header, which only HCL 1 allows")
            .note(format!("move it up: {} {{", clip(self.source.slice(head))))
            .fix(self.source, "move the `{` up", edits)
    }

    pub(in crate::syntax) fn comma_after(&self, item: &Item, comma: usize) -> Problem {
        let what = if item.block().is_some() { "a block" } else { "an attribute" };
        let span = self.span(comma);
        let is_last = self.ends_line(comma + 1) || self.kind(comma + 1) == Kind::CloseBrace;
        if !is_last && item.block().is_none() && self.kind(comma + 2) != Kind::Equals {
            return self.error(span, "several values need brackets around them").note("write a list: name = [a, b]");
        }
        let problem = self
            .error(span, format!("a comma after {what} is allowed only in HCL 1"))
            .note("remove the comma, and give each attribute and block a line of its own");
        if is_last { problem.fix(self.source, "remove the comma", [(span, "")]) } else { problem }
    }

    /// The error for the block that opens at `open`, and that must have ended before the token `next`.
    pub(in crate::syntax) fn unclosed_block(&self, open: usize, next: usize) -> Problem {
        let last = (open..next).rfind(|index| self.kind(*index) != Kind::Newline).unwrap_or(open);
        let line = self.source.line(self.span(last).end);
        self.error(self.span(open), "this block is never closed")
            .note(format!("a `}}` is missing; going by the indentation, it belongs after line {line}"))
    }
}

/// The message for a line such as `[colors.primary]`. A reader that has the schema makes its advice exact.
pub(crate) const TOML_HEADER: &str = "this is the header of a TOML table, and HCL has blocks";

/// The header of the block that a path such as `app.web` stands for.
fn header_of(path: &str) -> String {
    let mut words = path.split('.').map(str::trim);
    let keyword = words.next().unwrap_or_default().to_owned();
    words.fold(keyword, |header, label| format!("{header} \"{label}\""))
}
