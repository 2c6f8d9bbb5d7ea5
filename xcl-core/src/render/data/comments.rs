//! Carries the comments of a file into another text, each with the item, key or element that it stands at.

use std::collections::BTreeMap;

use crate::base::format::Format;
use crate::base::source::{Source, Span};
use crate::base::text::push_printable;
use crate::syntax::ast::{Body, Content, Expr, ExprKind, File};
use crate::syntax::{comments, data};

/// The lines of a file's comments without their signs, by the offset of what they belong to.
pub(super) struct Comments {
    above: BTreeMap<u32, Vec<String>>,
    beside: BTreeMap<u32, Vec<String>>,
}

/// Each comment on a line that starts with `#`.
pub(super) fn comment_lines(comments: &[String]) -> String {
    comments.iter().map(|line| format!("#{line}\n")).collect()
}

impl Comments {
    /// A comment belongs to the first thing that starts on its line, or else to the next thing that starts.
    pub fn of(file: &File) -> Comments {
        let source = &file.source;
        let mut starts = Vec::new();
        starts_in_body(&file.body, &mut starts);
        starts.sort();
        let mut found = Comments { above: BTreeMap::new(), beside: BTreeMap::new() };
        for comment in if source.format == Format::Hcl { comments(source) } else { data::comments(source) } {
            let line_start = source.line_span(source.line(comment.start)).start;
            let (side, start) = match starts.get(starts.partition_point(|start| *start < line_start)) {
                Some(start) if *start < comment.start => (&mut found.beside, *start),
                next => (&mut found.above, next.copied().unwrap_or(u32::MAX)),
            };
            side.entry(start).or_default().extend(lines(source, comment));
        }
        found
    }

    /// Takes the comments above what starts at a span, and those at the end of its line.
    pub fn take(&mut self, span: Span) -> (Vec<String>, Vec<String>) {
        (self.above.remove(&span.start).unwrap_or_default(), self.beside.remove(&span.start).unwrap_or_default())
    }

    /// Takes all the comments that are left.
    pub fn rest(&mut self) -> Vec<String> {
        let (above, beside) = (std::mem::take(&mut self.above), std::mem::take(&mut self.beside));
        beside.into_values().chain(above.into_values()).flatten().collect()
    }
}

fn lines(source: &Source, comment: Span) -> impl Iterator<Item = String> {
    let written = source.slice(comment);
    let inside = written.strip_prefix("/*").map(|inside| inside.trim_end_matches("*/"));
    let text = inside.or(written.strip_prefix("//")).or(written.strip_prefix('#')).unwrap_or(written);
    text.split('\n').map(|line| {
        let mut printable = String::new();
        line.trim_end().chars().for_each(|c| push_printable(&mut printable, c));
        printable
    })
}

fn starts_in_body(body: &Body, starts: &mut Vec<u32>) {
    for item in &body.items {
        starts.push(item.head.start);
        match &item.content {
            Content::Attribute(attribute) => starts_in_value(&attribute.expr, starts),
            Content::Block(block) => starts_in_body(&block.body, starts),
        }
    }
}

fn starts_in_value(expr: &Expr, starts: &mut Vec<u32>) {
    expr.walk(&mut |part| match &part.kind {
        ExprKind::List(items) => starts.extend(items.iter().map(|item| item.span.start)),
        ExprKind::Object(entries) => starts.extend(entries.iter().map(|[key, _]| key.span.start)),
        _ => {}
    });
}
