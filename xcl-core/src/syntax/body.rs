//! Splits a file into attributes and blocks, and carries on after one that is malformed.

use foldhash::HashMap;

use super::ast::{Attribute, Block, Body, Content, Expr, ExprKind, Item, Label};
use super::parser::{Parsed, Parser};
use super::token::{Flaw, Kind};
use crate::base::identifier::is_identifier;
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
                _ => match self.item(depth) {
                    Ok(item) => {
                        damaged |= item.block().is_some_and(|block| block.body.damaged);
                        after_error = self.problems.len() > errors && item.block().is_none();
                        self.items.push(item);
                    }
                    Err(problem) => {
                        // What follows a broken value is most likely the rest of it.
                        if !after_error || self.kind(start + 1) == Kind::Colon {
                            self.problems.push(problem);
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

    /// Passes over a line that is no item, with any brackets that it opens.
    fn skip_line(&mut self, start: usize) {
        let first = if self.kind(start) == Kind::CloseBrace { start + 1 } else { start };
        self.at = self.extent(first).0;
        while self.kind(self.at) == Kind::Comma {
            self.at = self.extent(self.at + 1).0;
        }
        // A label's open quote has swallowed the `{` of its block.
        let last = self.at.saturating_sub(1).max(start);
        if self.kind(last) == Kind::Bad(Flaw::OpenString)
            && self.text(last).trim_end().ends_with('{')
            && self.unclosed < 0
        {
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
            self.exposure.garbled.push(Span { start: from, end: self.span(self.at).start.max(from) });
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
        if self.kind(start) == Kind::CloseBrace {
            return Err(self.error(self.span(start), "this `}` closes no block"));
        }
        let (name, after_name) =
            self.word(start).unwrap_or_else(|| Err(self.unexpected(start, "an attribute or a block")))?;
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
                let problem =
                    self.error(head, "`{` stands on the line after this block's header, which only HCL 1 allows");
                self.problems.push(problem.note(format!("move it up: {} {{", clip(self.source.slice(head)))));
            }
            Content::Block(self.block(labels, head, brace, depth + 1))
        };
        let item = Item { name, head, id: self.ids.next_item(), content };
        self.end_item(&item, start, depth);
        Ok(item)
    }

    fn malformed(&self, start: usize, after_name: usize, next: usize) -> Problem {
        match self.kind(next) {
            Kind::Colon if next == after_name => {
                self.error(self.span(next), "an attribute is set with `=`, not `:`").note("write: name = value")
            }
            Kind::Bad(flaw) => self.flawed(next, flaw),
            _ if self.kind(start) != Kind::Ident => self.unexpected(start, "an attribute or a block"),
            Kind::Equals => self.error(self.span(next), "a block takes no `=`, and an attribute takes no labels"),
            Kind::Dot if next == after_name => self
                .error(self.span(next), "an attribute's name cannot hold a dot")
                .note("nest a block, or use an object: name = { key = value }"),
            _ if next == after_name => self.unexpected(next, "`=` or `{` after a name"),
            _ => self.unexpected(next, "`{` after a block's labels").note("an attribute needs `=`: name = value"),
        }
    }

    fn quoted_name(&self, name: &str, span: Span, is_attribute: bool) -> Problem {
        let (what, rest) = if is_attribute { ("attribute name", "= …") } else { ("block type", "{ … }") };
        let fix = if is_identifier(name) {
            format!("remove the quotes: {} {rest}", clip(name))
        } else {
            format!(
                "only an object's keys can be any text, so put `=` before the `{{` around it: name = {{ {} = … }}",
                clip(self.source.slice(span))
            )
        };
        self.error(span, format!("a quoted {what} is allowed only in HCL 1")).note(fix)
    }

    fn attribute(&mut self, start: usize) -> Attribute {
        let (end, flaw) = self.extent(start);
        self.at = end;
        let span = self.span(start).to(self.span(end.max(start + 1) - 1));
        let span = if end == start { Span { end: span.start, ..span } } else { span };
        let expr = flaw.map_or_else(|| self.expression(start, end), Err).unwrap_or_else(|problem| {
            self.problems.push(problem);
            self.locals.clear();
            self.depth = 0;
            self.exposure.garbled.push(span);
            Expr { span, kind: ExprKind::Broken }
        });
        Attribute { expr, span }
    }

    /// Checks that the item that began at `start` has its line to itself, or is the one attribute in `a { b = 1 }`.
    fn end_item(&mut self, item: &Item, start: usize, depth: usize) {
        let follows_brace = depth > 0 && self.kind(start - 1) == Kind::OpenBrace;
        let is_sound = match &item.content {
            Content::Attribute(attribute) => !matches!(attribute.expr.kind, ExprKind::Broken),
            Content::Block(block) => !block.body.damaged,
        };
        let (span, next) = (self.span(self.at), self.kind(self.at));
        self.at += usize::from(next == Kind::Comma);
        let problem = match next {
            _ if !is_sound => return,
            Kind::Comma => {
                let what = if item.block().is_some() { "a block" } else { "an attribute" };
                self.error(span, format!("a comma after {what} is allowed only in HCL 1"))
                    .note("remove the comma, and give each attribute and block a line of its own")
            }
            Kind::CloseBrace if follows_brace && item.block().is_none() => return,
            Kind::End => return,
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
        if self.kind(self.at) == Kind::CloseBrace {
            self.at += 1;
        } else {
            self.unclosed -= 1;
            self.incomplete = true;
            body.damaged = true;
            // An error inside may have swallowed the brace.
            if self.problems.len() == errors {
                let problem = self.error(self.span(open), "this block is never closed");
                self.problems.push(problem.note("a `}` is missing, at its end or somewhere inside it"));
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
