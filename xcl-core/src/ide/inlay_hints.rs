//! The value of each attribute that is computed from others.

use std::ops::Range;
use std::path::Path;

use foldhash::HashMap;

use super::Workspace;
use super::analysis::FileView;
use super::context::{Context, Expected};
use super::values::{MOST_INSTANCES, UNSET};
use crate::base::source::Span;
use crate::run::inspect::Standpoint;
use crate::syntax::ast::{Attribute, Content, Expr, ExprKind, Item};
use crate::syntax::cursor::Scanner;
use crate::value::SENSITIVE;

/// The most characters of a value.
const WIDTH: usize = 80;

/// A value to show after an expression.
#[derive(Debug)]
pub struct InlayHint {
    /// The end of the expression.
    pub offset: usize,
    /// The value, or the first values of its instances with `|` between them.
    pub value: String,
}

impl Workspace {
    /// The hints in a range of a file.
    pub fn inlay_hints(&self, file: &Path, range: Range<usize>) -> Vec<InlayHint> {
        let Some(analysis) = self.analysis(file) else { return Vec::new() };
        let Some(file) = analysis.file(file) else { return Vec::new() };
        let mut scanner = Scanner::new(file.text());
        let mut standpoints = HashMap::default();
        let mut hints = Vec::new();
        for span in computed_values(file) {
            let offset = span.end as usize;
            if (range.start..=range.end).contains(&offset) {
                let context = Context::new(file, &scanner.cursor(span.start as usize - 1).around);
                let standpoints =
                    standpoints.entry(context.for_each).or_insert_with(|| file.standpoints(context.for_each));
                let value = hint(file, &context, standpoints, file.source.slice(span));
                hints.extend(value.map(|value| InlayHint { offset, value }));
            }
        }
        hints
    }
}

/// The values in a file that hold a reference, in written order. Those that a later layer replaces are left out.
fn computed_values(file: FileView<'_>) -> Vec<Span> {
    let mut attributes = Vec::new();
    let items = file.analysis.program.modules[file.module].files.iter().flat_map(|merged| &merged.parsed.body.items);
    // In a damaged block, any value may be another field's.
    for item in items.filter(|item| item.block().is_none_or(|block| !block.body.damaged)) {
        computed_attributes(item, &mut attributes);
    }
    let mut spans: Vec<Span> = attributes.iter().map(|attribute| attribute.span).collect();
    spans.retain(|span| span.file == file.source.id);
    spans.sort();
    spans
}

/// Adds the attributes in an item, at any depth, that hold a reference.
fn computed_attributes<'a>(item: &'a Item, found: &mut Vec<&'a Attribute>) {
    match &item.content {
        Content::Block(block) => block.body.items.iter().for_each(|item| computed_attributes(item, found)),
        Content::Attribute(attribute) => {
            let mut has_reference = false;
            attribute.expr.walk(&mut |expr: &Expr| has_reference |= matches!(expr.kind, ExprKind::Reference(_)));
            found.extend((has_reference && !attribute.expr.is_broken()).then_some(attribute));
        }
    }
}

/// `None` where the hint would say nothing that the text does not.
fn hint(file: FileView<'_>, context: &Context<'_>, standpoints: &[Standpoint], written: &str) -> Option<String> {
    if !matches!(context.expected, Expected::Value(_) | Expected::Inputs(_) | Expected::Anything) {
        return None;
    }
    let mut shown = Vec::new();
    for value in standpoints.iter().filter_map(|standpoint| file.value(standpoint, written)) {
        let text = match context.hides_value() {
            true if value.is_sensitive() => SENSITIVE.to_owned(),
            true => return None,
            false => file.show(&value, WIDTH),
        };
        if !shown.contains(&text) {
            shown.push(text);
        }
    }
    if let Some(last) = shown.get_mut(MOST_INSTANCES) {
        *last = "…".to_owned();
    }
    Some(shown.join(" | ")).filter(|hint| !hint.is_empty() && hint != UNSET && hint != written)
}
