//! Moves an item into another file's text.

use crate::base::source::Span;
use crate::syntax::ast::{Attribute, Block, Body, Content, Expr, ExprKind, IdCounts, Item, Part, Step};

struct Mover<'a> {
    /// What is added to each offset. It wraps around for a move backwards.
    distance: u32,
    ids: &'a mut IdCounts,
}

/// Moves every span of an item, and gives it and its references the next of `ids`.
pub(super) fn relocate(item: &mut Item, distance: u32, ids: &mut IdCounts) {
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
            ExprKind::Template(parts) => parts.iter_mut().for_each(|part| self.part(part)),
            ExprKind::Reference(reference) => {
                self.span(&mut reference.root);
                reference.id = self.ids.next_reference();
                self.steps(&mut reference.steps);
            }
            ExprKind::Traverse(traversal) => self.steps(&mut traversal.1),
            ExprKind::Call(call) => self.span(&mut call.name_span),
            ExprKind::Literal(_)
            | ExprKind::List(_)
            | ExprKind::Object(_)
            | ExprKind::Local(_)
            | ExprKind::Negate(_)
            | ExprKind::Not(_)
            | ExprKind::Binary(..)
            | ExprKind::Conditional(_)
            | ExprKind::For(_)
            | ExprKind::Broken => {}
        }
        expr.children_mut(&mut |child| self.expression(child));
    }

    fn part(&self, part: &mut Part) {
        match part {
            Part::Text(_) => {}
            Part::Interpolation(span, _) | Part::Directive(span, _) => self.span(span),
        }
    }

    fn steps(&self, steps: &mut [Step]) {
        steps.iter_mut().for_each(|step| self.span(&mut step.span));
    }
}

impl Item {
    /// A block's body, in a tree that layers are merged into.
    pub(super) fn body_mut(&mut self) -> Option<&mut Body> {
        if let Content::Block(block) = &mut self.content { Some(&mut block.body) } else { None }
    }

    /// From its name to the end of its value or its body.
    pub(super) fn extent(&self) -> Span {
        let end = match &self.content {
            Content::Attribute(attribute) => attribute.span.end.max(attribute.expr.span.end),
            Content::Block(block) => block.braces.end.max(block.body.items.last().map_or(0, |last| last.extent().end)),
        };
        Span { start: self.head.start, end: end.max(self.head.end) }
    }
}
