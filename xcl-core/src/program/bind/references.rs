//! The references and `depends_on` entries of a body, which become the edges of the graph.

use super::Checker;
use crate::base::path::{Segment, spell};
use crate::base::source::Span;
use crate::base::text::Str;
use crate::diagnostic::{Code, Problem};
use crate::expr::directive_error;
use crate::program::Edge;
use crate::program::resolve::{as_text, stray};
use crate::syntax::ast::{Expr, ExprKind, Target};
use crate::value::Value;

impl Checker<'_> {
    pub(super) fn depends_on(&mut self, list: &Expr) {
        let not_literal = || {
            Problem::new(
                Code::InvalidValue,
                "`depends_on` is a list of addresses in quotes, without references or functions",
            )
            .note("write: depends_on = [\"type.name\"]")
        };
        let entries = match &list.kind {
            ExprKind::List(entries) => entries,
            ExprKind::Broken => return self.broken = true,
            ExprKind::Literal(null) if null.is_null() => return,
            _ => return self.report(list.span, not_literal()),
        };
        for entry in entries {
            match entry
                .literal()
                .and_then(Value::as_str)
                .zip(self.resolver)
                .map(|(text, resolver)| resolver.entry(text))
            {
                Some(Ok(target)) => {
                    self.edges.push(Edge { target, span: entry.span, field: Str::new_static("depends_on") })
                }
                Some(Err(Some(problem))) => self.report(entry.span, problem),
                Some(Err(None)) => {}
                None => self.report(entry.span, not_literal()),
            }
        }
        self.depends_on = Some(Value::list(entries.iter().filter_map(Expr::literal).cloned().collect()));
    }

    /// Resolves the references in an expression. In a `secret` one, what starts with no type's name is taken for
    /// the secret without its quotes.
    pub fn expression(&mut self, expr: &mut Expr, secret: bool) {
        if let Some(directive) = expr.directive() {
            return self.report(directive, directive_error().into_problem());
        }
        self.broken |= matches!(expr.kind, ExprKind::Broken);
        if let ExprKind::Reference(reference) = &mut expr.kind {
            let root = self.source.slice(reference.root);
            let resolved = match self.resolver {
                Some(resolver) => resolver.reference(reference, self.source, expr.span),
                None => Err((expr.span, Some(stray(self.source, expr.span, reference, "this file can hold none")))),
            };
            match resolved {
                Ok(target) => self.add_edge(target, expr.span),
                Err((span, Some(_))) if secret && !self.schema.sorts().any(|(_, kind)| kind.name == root) => {
                    self.source.exposure().garbled.push(span);
                    let near = self.resolver.as_ref().and_then(|resolver| resolver.near_type(root));
                    let problem = Problem::new(Code::Reference, "this word names nothing");
                    self.report(
                        span,
                        match near.filter(|_| !reference.steps.is_empty()) {
                            Some(near) => problem.note(format!("did you mean to start it with `{near}`?")),
                            None => problem.note(as_text(self.source, span, "…")),
                        },
                    );
                }
                Err((span, Some(problem))) => self.report(span, problem),
                Err((_, None)) => self.broken = true,
            }
        }
        expr.children_mut(&mut |child| self.expression(child, secret));
    }

    fn add_edge(&mut self, target: Target, span: Span) {
        let field = match &self.path[..] {
            [Segment::Field(name)] => name.clone(),
            path => spell(path).into(),
        };
        if !self.edges.last().is_some_and(|last| last.target == target && last.field == field) {
            self.edges.push(Edge { target, span, field });
        }
    }
}
