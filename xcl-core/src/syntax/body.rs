//! Splits a file into attributes and blocks, and carries on after one that is malformed.

use std::ops::Range;

use foldhash::HashMap;

use super::ast::{Attribute, Block, Body, Content, Expr, ExprKind, Item, Label};
use super::parser::{Parsed, Parser};
use super::token::{Flaw, Kind};
use crate::base::limits::NESTING;
use crate::base::source::Span;
use crate::base::text::{Str, clip};
use crate::diagnostic::{Code, Problem};

/// How many syntax errors of one file are collected.
const MOST_ERRORS: usize = 100_000;
/// Up to this many items, repeated attributes are found by comparing each with each.
const FEW: usize = 16;

impl Parser<'_> {
    /// The items up to the `}` or the end of the file, which is left unread. The top level is depth 0.
    pub(super) fn body(&mut self, depth: usize) -> Body {
        let (first, mut damaged) = (self.items.len(), false);
        let open_token = self.at.saturating_sub(1);
        let (mut indented, mut after_error) = (false, false);
        loop {
            self.at = self.skip_newlines(self.at);
            let (start, errors) = (self.at, self.problems.len());
            match self.kind(start) {
                Kind::End => break,
                Kind::CloseBrace if depth > 0 => break,
                _ if errors >= MOST_ERRORS => self.stop_reading(),
                // With a `}` missing, a block in the first column is taken to start the next entity.
                _ if depth > 0 && self.unclosed > 0 && indented && self.starts_outer_block(start) => break,
                _ if depth > 0 && self.unclosed > 0 && self.lies_outside(start, open_token) => break,
                _ => match self.item(depth) {
                    Ok(item) => {
                        damaged |= item.block().is_some_and(|block| block.body.damaged);
                        after_error = self.problems.len() > errors && item.block().is_none();
                        self.items.push(item);
                    }
                    Err(problem) => {
                        // What follows a broken value is most likely the rest of it.
                        let is_conflict = self.kind(start) == Kind::Bad(Flaw::Conflict);
                        let has_own_cause = self.kind(start + 1) == Kind::Colon || !problem.0.fixes().is_empty();
                        if !after_error || is_conflict || has_own_cause {
                            self.problems.push(problem);
                        }
                        if !after_error || is_conflict {
                            self.show_readable_start(start);
                        }
                        self.skip_line(start);
                        (damaged, after_error) = (true, true);
                        if depth == 0 {
                            self.lost_at_top_level(start);
                        }
                    }
                },
            }
            indented = !self.starts_line(start);
        }
        let mut items = self.items.drain(first..).collect();
        self.drop_repeats(&mut items);
        Body { items: items.into(), damaged }
    }

    fn stop_reading(&mut self) {
        let message = format!("the file has more than {MOST_ERRORS} syntax errors, the limit for one file");
        self.problems.push(Problem::fixed_limit(message).at(self.source, self.span(self.at)));
        self.at = self.tokens.len() - 1;
        self.incomplete = true;
    }

    fn lost_at_top_level(&mut self, start: usize) {
        self.incomplete = true;
        // A `}` too many means that the block before it ended early.
        let kind = self.kind(start);
        let last_block = self.items.iter_mut().rev().take(FEW).find(|item| item.block().is_some());
        if let (Kind::CloseBrace, Some(Item { content: Content::Block(block), .. })) = (kind, last_block) {
            block.body.damaged = true;
        }
    }

    /// Lets excerpts show the name that a faulty line starts with.
    fn show_readable_start(&mut self, start: usize) {
        if let Some(last) = self.readable_start(start).checked_sub(1) {
            let mut shown = self.span(start).to(self.span(start + last));
            shown.end += u32::from(self.source.text[shown.end as usize..].starts_with(' '));
            self.exposure.plain.push(shown);
        }
    }

    /// Passes over a line that is no item, with any brackets that it opens.
    fn skip_line(&mut self, start: usize) {
        let first = if self.kind(start) == Kind::CloseBrace { start + 1 } else { start };
        self.at = self.extent(first).0;
        while self.kind(self.at) == Kind::Comma {
            self.at = self.extent(self.at + 1).0;
        }
        let last = self.at.saturating_sub(1).max(start);
        // A label's open quote may have swallowed the `{` of its block.
        let swallows_brace =
            self.kind(last) == Kind::Bad(Flaw::OpenString) && self.text(last).trim_end().ends_with('{');
        if self.kind(last) == Kind::Colon {
            self.skip_indented_lines(start);
        } else if (swallows_brace && self.unclosed < 0) || self.lacks_brace(self.at) {
            self.unclosed += 1;
            self.at = (self.closing_brace(self.at) + 1).min(self.tokens.len() - 1);
        }
        let kept = match (self.kind(start), self.kind(start + 1)) {
            (Kind::Ident, Kind::Colon) => 2,
            (Kind::Ident, Kind::Bad(Flaw::CurlyQuotes)) => 1,
            _ => 0,
        };
        let from = self.span(start + kept).start;
        // One stray mark can be shown; anything longer may be a piece of a secret.
        if self.at > start + 1 || !matches!(self.kind(start), Kind::CloseBrace | Kind::CloseBracket | Kind::CloseParen)
        {
            self.exposure.garbled.push(self.source.span(from as usize, self.span(self.at).start.max(from) as usize));
        }
    }

    /// Passes over the lines that YAML would take to belong to the one that has the token `start`.
    fn skip_indented_lines(&mut self, start: usize) {
        let indentation = self.indentation(start);
        loop {
            let next = self.skip_newlines(self.at);
            let belongs = self.kind(next) == Kind::Minus || self.indentation(next) > indentation;
            if !belongs || matches!(self.kind(next), Kind::End | Kind::CloseBrace) {
                return;
            }
            self.at = self.extent(next).0.max(next + 1);
        }
    }

    /// A name or a label, bare or quoted, and the token after it.
    fn word(&self, index: usize) -> Option<Parsed<(Str, usize)>> {
        Some(match (self.kind(index), self.kind(index + 1), self.kind(index + 2)) {
            (Kind::Ident, ..) => Ok((self.owned(self.text(index)), index + 1)),
            (Kind::OpenQuote, Kind::CloseQuote, _) => Ok((Str::default(), index + 2)),
            (Kind::OpenQuote, Kind::Text, Kind::CloseQuote) => {
                self.unescape(index + 1, true).map(|text| (self.owned(&text), index + 3))
            }
            (Kind::OpenQuote, ..) => Err(self.error(self.span(index), "a label is plain text, and cannot hold `${…}`")),
            _ => return None,
        })
    }

    fn item(&mut self, depth: usize) -> Parsed<Item> {
        let start = self.at;
        let (name, after_name) = self.word(start).unwrap_or_else(|| Err(self.nameless(start)))?;
        let (mut labels, mut next) = (Vec::new(), after_name);
        while let Some(label) = self.word(next) {
            let (label, after) = label?;
            labels.reserve_exact(usize::from(labels.len() < 2));
            labels.push(Label { text: label, span: self.span(next).to(self.span(after - 1)) });
            next = after;
        }
        let (head, brace) = (self.span(start).to(self.span(next - 1)), self.skip_newlines(next));
        let is_attribute = labels.is_empty() && self.kind(next) == Kind::Equals;
        if !is_attribute && self.kind(brace) != Kind::OpenBrace {
            return Err(self.malformed(start, after_name, next));
        }
        self.exposure.plain.push(head);
        if self.kind(start) == Kind::OpenQuote {
            self.problems.push(self.quoted_name(&name, self.span(start).to(self.span(after_name - 1)), is_attribute));
        }
        let content = if is_attribute {
            Content::Attribute(self.attribute(next + 1))
        } else {
            if brace > next {
                self.problems.push(self.brace_on_next_line(head, next - 1, brace));
            }
            Content::Block(self.block(labels, head, brace, depth + 1))
        };
        let item = Item { name, head, id: self.ids.next_item(), content };
        self.end_item(&item, start, depth);
        Ok(item)
    }

    fn attribute(&mut self, start: usize) -> Attribute {
        let (end, flaw) = self.extent(start);
        self.at = end;
        let span = self.span(start).to(self.span(end.max(start + 1) - 1));
        let span = if end == start { Span { end: span.start, ..span } } else { span };
        let expr = flaw.map_or_else(|| self.expression(start, end), Err).unwrap_or_else(|problem| {
            self.locals.clear();
            self.depth = 0;
            self.broken_value(start..end, span, problem)
        });
        Attribute { expr, span }
    }

    /// Reports a value that could not be parsed, and gives what stands in its place.
    fn broken_value(&mut self, tokens: Range<usize>, mut span: Span, problem: Problem) -> Expr {
        self.problems.push(self.explain_value(tokens.clone(), problem));
        let parts = self.readable_parts(tokens.start, tokens.end);
        self.show_shell_expansions(tokens.clone());
        let expr = Expr { span, kind: ExprKind::Broken(parts) };
        if tokens.len() == 1 && self.text(tokens.start) == "|" {
            self.skip_indented_lines(tokens.start);
            span.end = self.span(self.at).start;
        }
        self.exposure.garbled.push(span);
        expr
    }

    /// Checks that the item that began at `start` has its line to itself, or is the one attribute in `a { b = 1 }`.
    fn end_item(&mut self, item: &Item, start: usize, depth: usize) {
        let follows_brace = depth > 0 && self.kind(start - 1) == Kind::OpenBrace;
        let is_sound = match &item.content {
            Content::Attribute(attribute) => !attribute.expr.is_broken(),
            Content::Block(block) => !block.body.damaged,
        };
        let (span, next) = (self.span(self.at), self.kind(self.at));
        self.at += usize::from(next == Kind::Comma);
        let problem = match next {
            _ if !is_sound => return,
            Kind::Comma => self.comma_after(item, self.at - 1),
            Kind::CloseBrace if follows_brace && item.block().is_none() => return,
            Kind::End => return,
            Kind::Bad(flaw) if item.block().is_some() && self.ends_line(self.at + 1) => {
                self.at += 1;
                self.flawed(self.at - 1, flaw)
            }
            _ if follows_brace => self
                .error(item.head, "a block on one line holds one attribute, and closes on that line")
                .note("start a new line after `{`"),
            Kind::Newline => return,
            Kind::CloseBrace if depth == 0 || self.kind(start - 1) == Kind::Comma => return,
            Kind::CloseBrace => self.error(span, "this `}` needs a line of its own"),
            _ => self.unexpected(self.at, "the end of the line after a block"),
        };
        self.problems.push(problem);
    }

    /// The `}` that closes the block whose body starts at `first`, by count alone; or else the end of the file.
    fn closing_brace(&self, first: usize) -> usize {
        let mut depth = 1;
        let closes = |index: &usize| {
            depth +=
                isize::from(self.kind(*index) == Kind::OpenBrace) - isize::from(self.kind(*index) == Kind::CloseBrace);
            depth == 0
        };
        (first..self.tokens.len()).find(closes).unwrap_or(self.tokens.len() - 1)
    }

    fn block(&mut self, labels: Vec<Label>, head: Span, open: usize, depth: usize) -> Block {
        let errors = self.problems.len();
        let mut body = if depth > NESTING {
            self.problems.push(self.too_deep(head));
            self.at = self.closing_brace(open + 1);
            Body { damaged: true, ..Body::default() }
        } else {
            self.at = open + 1;
            self.body(depth)
        };
        let braces = self.span(open).to(self.span(self.at));
        // With a `}` missing, one that is indented less than this block is taken to close a block around it.
        if self.kind(self.at) == Kind::CloseBrace && !(self.unclosed > 0 && self.lies_outside(self.at, open)) {
            self.at += 1;
        } else {
            self.unclosed -= 1;
            self.incomplete = true;
            body.damaged = true;
            // An error inside may have swallowed the brace.
            if self.problems.len() == errors {
                self.problems.push(self.unclosed_block(open, self.at));
            }
        }
        Block { labels: labels.into(), braces, body }
    }

    /// Reports and removes each attribute that was set before in the same body.
    fn drop_repeats(&mut self, items: &mut Vec<Item>) {
        let attributes = || items.iter().filter(|item| item.attribute().is_some());
        let repeats = |(index, item): (usize, &Item)| attributes().take(index).any(|other| other.name == item.name);
        if items.len() <= FEW && !attributes().enumerate().any(repeats) {
            return;
        }
        let mut seen = HashMap::default();
        items.retain(|item| {
            let first = if item.attribute().is_some() {
                *seen.entry(item.name.clone()).or_insert(item.head)
            } else {
                item.head
            };
            if first != item.head {
                let problem = Problem::new(Code::Syntax, format!("the attribute `{}` is set twice", clip(&item.name)));
                self.problems.push(problem.labelled(self.source, item.head, "set again here").labelled(
                    self.source,
                    first,
                    "first set here",
                ));
            }
            first == item.head
        });
    }
}
