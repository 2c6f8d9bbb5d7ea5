//! Moves an item into another file's text.

use super::ast::{
    Attribute, Block, Body, Content, Expr, ExprKind, For, ForDirective, IdCounts, IfDirective, Item, LoopVariables,
    Part, Section, Step, StepKind,
};
use crate::base::source::Span;

struct Mover<'a> {
    /// What is added to each offset. It wraps around for a move backwards.
    distance: u32,
    ids: &'a mut IdCounts,
}

/// Moves every span of an item, and gives it and its references the next of `ids`.
pub(crate) fn relocate(item: &mut Item, distance: u32, ids: &mut IdCounts) {
    Mover { distance, ids }.item(item);
}

impl Mover<'_> {
    fn span(&self, span: &mut Span) {
        span.start = span.start.wrapping_add(self.distance);
        span.end = span.end.wrapping_add(self.distance);
    }

    fn item(&mut self, Item { name: _, head, id, content }: &mut Item) {
        self.span(head);
        *id = self.ids.next_item();
        match content {
            Content::Attribute(Attribute { expr, span }) => {
                self.span(span);
                self.expression(expr);
            }
            Content::Block(Block { labels, braces, body }) => {
                self.span(braces);
                labels.iter_mut().for_each(|label| self.span(&mut label.span));
                body.items.iter_mut().for_each(|item| self.item(item));
            }
        }
    }

    fn expression(&mut self, expr: &mut Expr) {
        self.span(&mut expr.span);
        match &mut expr.kind {
            ExprKind::Literal(_) | ExprKind::Local(_) => {}
            ExprKind::Template(parts) => self.parts(parts),
            ExprKind::Reference(reference) => {
                self.span(&mut reference.root);
                reference.id = self.ids.next_reference();
                self.steps(&mut reference.steps);
            }
            ExprKind::Traverse(traversal) => {
                self.expression(&mut traversal.0);
                self.steps(&mut traversal.1);
            }
            ExprKind::Call(call) => {
                self.span(&mut call.name_span);
                self.expressions(&mut call.arguments);
            }
            ExprKind::List(items) | ExprKind::Broken(items) => self.expressions(items),
            ExprKind::Object(entries) => self.expressions(entries.as_flattened_mut()),
            ExprKind::Negate(inner) | ExprKind::Not(inner) => self.expression(inner),
            ExprKind::Binary(_, operands) => self.expressions(&mut **operands),
            ExprKind::Conditional(parts) => self.expressions(&mut **parts),
            ExprKind::For(each) => {
                let For { variables, collection, key, value, filter, grouped: _ } = &mut **each;
                self.variables(variables);
                [collection].into_iter().chain(key).chain([value]).chain(filter).for_each(|part| self.expression(part));
            }
        }
    }

    fn expressions(&mut self, expressions: &mut [Expr]) {
        expressions.iter_mut().for_each(|expr| self.expression(expr));
    }

    fn variables(&self, LoopVariables { key, value }: &mut LoopVariables) {
        key.iter_mut().chain([value]).for_each(|span| self.span(span));
    }

    fn parts(&mut self, parts: &mut [Part]) {
        for part in parts {
            match part {
                Part::Text(_) => {}
                Part::Interpolation(span, inner) => {
                    self.span(span);
                    self.expression(inner);
                }
                Part::If(directive) => {
                    let IfDirective { condition, then, otherwise, end } = &mut **directive;
                    self.expression(condition);
                    [then].into_iter().chain(otherwise).for_each(|section| self.section(section));
                    self.span(end);
                }
                Part::For(directive) => {
                    let ForDirective { variables, collection, body, end } = &mut **directive;
                    self.variables(variables);
                    self.expression(collection);
                    self.section(body);
                    self.span(end);
                }
            }
        }
    }

    fn section(&mut self, Section { tag, parts }: &mut Section) {
        self.span(tag);
        self.parts(parts);
    }

    fn steps(&mut self, steps: &mut [Step]) {
        for step in steps {
            self.span(&mut step.span);
            if let StepKind::Index(index) = &mut step.kind {
                self.expression(index);
            }
        }
    }
}

impl Item {
    /// A block's body, in a tree that layers are merged into.
    pub(crate) fn body_mut(&mut self) -> Option<&mut Body> {
        if let Content::Block(block) = &mut self.content { Some(&mut block.body) } else { None }
    }

    /// From its name to the end of its value or its body.
    pub(crate) fn extent(&self) -> Span {
        let end = match &self.content {
            Content::Attribute(attribute) => attribute.span.end.max(attribute.expr.span.end),
            Content::Block(block) => block.braces.end.max(block.body.items.last().map_or(0, |last| last.extent().end)),
        };
        Span { start: self.head.start, end: end.max(self.head.end) }
    }
}
