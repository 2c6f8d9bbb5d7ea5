//! The strings that are more than text: the name of an entity, and in a file of the language a template.

use std::sync::Arc;

use super::Lowerer;
use super::values::Wanted;
use crate::base::source::{Source, Span};
use crate::diagnostic::Problem;
use crate::schema::Type;
use crate::syntax::ast::{Expr, ExprKind, IdCounter, QuotedReference, Reference};
use crate::syntax::{Options, parse_expression_in, parse_template_in};

type Parse = fn(&Arc<Source>, Span, Options, &IdCounter) -> Result<Expr, Problem>;

impl Lowerer<'_> {
    /// `None` if the string at `span` is text as it stands.
    pub(super) fn string(&mut self, text: &str, span: Span, wanted: Wanted<'_>) -> Option<Expr> {
        if wanted.is_syntax && !self.source.is_data {
            return Some(self.parse_inside(text, span, parse_expression_in));
        }
        self.template(text, span).or_else(|| self.reference(text, span, wanted.ty?))
    }

    /// `None` in a data file, and for a string without `${` or `%{`.
    pub(super) fn template(&mut self, text: &str, span: Span) -> Option<Expr> {
        self.source.is_template(text).then(|| self.parse_inside(text, span, parse_template_in))
    }

    /// `None` unless the type takes entities.
    fn reference(&self, text: &str, span: Span, ty: &Type) -> Option<Expr> {
        let quoted = QuotedReference { text: text.into(), kinds: self.schema.kinds_taken_by(ty)?.into() };
        let id = self.ids.next_reference();
        let reference = Reference { root: span, steps: Box::new([]), id, quoted: Some(Box::new(quoted)) };
        Some(Expr { span, kind: ExprKind::Reference(Box::new(reference)) })
    }

    /// Parses the text of the string at `span` as HCL: where it stands if the file has it letter for letter, and else
    /// from a source of its own.
    fn parse_inside(&mut self, text: &str, span: Span, parse: Parse) -> Expr {
        let written = self.source.slice(span);
        let inside = written.get(1..written.len().saturating_sub(1));
        let start = [(written, 0), (inside.unwrap_or_default(), 1)].into_iter().find(|(own, _)| *own == text);
        let parsed = match start.map(|(_, quote)| span.start as usize + quote) {
            Some(start) => parse(self.source, self.source.span(start, start + text.len()), self.options, self.ids),
            None => {
                let source = Source::unescaped(self.source, span, self.texts.sources().next_id(), text.to_owned());
                let ids = IdCounter::default();
                let parsed = parse(&source, source.whole(), self.options, &ids);
                self.texts.add(source, ids.counts());
                parsed
            }
        };
        // Which part of the string is a secret would take HCL's tokens to tell.
        if text.contains("sensitive") {
            self.exposure.secret.push(span);
        }
        let kind = parsed.map(|expr| expr.kind).unwrap_or_else(|problem| {
            self.problems.push(problem);
            ExprKind::Broken(Box::new([]))
        });
        Expr { span, kind }
    }
}
