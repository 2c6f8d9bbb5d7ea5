//! The value of an attribute in a plain document: evaluated if it is constant, else refused or kept as text.

use crate::diagnostic::{Code, Problem};
use crate::eval::{Evaluator, directive_error};
use crate::source::Source;
use crate::syntax::ast::{Expr, ExprKind, Part};
use crate::value::Value;
use crate::value::error::ValueError;
use crate::value::print::clip;

/// The first reference or call in an expression, also in a branch not taken; failing that, a directive.
fn outside(expr: &Expr) -> Option<&Expr> {
    let (mut first, mut directive) = (None, None);
    expr.walk(&mut |inner| match inner.kind {
        ExprKind::Reference(_) | ExprKind::Call(_) => _ = first.get_or_insert(inner),
        _ if inner.directive().is_some() => _ = directive.get_or_insert(inner),
        _ => {}
    });
    first.or(directive)
}

/// Why an expression cannot be evaluated, if it cannot.
pub(super) fn refusal(expr: &Expr, source: &std::sync::Arc<Source>) -> Option<Problem> {
    let found = outside(expr)?;
    let (problem, span) = match &found.kind {
        ExprKind::Call(call) => (
            Problem::new(
                Code::Function,
                format!("`{}(…)` is a function call, and a plain document has no functions", clip(&call.name)),
            ),
            found.span,
        ),
        ExprKind::Reference(reference) => {
            let name = source.slice(found.span).split('[').next().unwrap_or(&reference.root);
            (
                Problem::new(
                    Code::Reference,
                    format!("`{}` is a reference, and a plain document has nothing to refer to", clip(name)),
                ),
                found.span,
            )
        }
        _ => (directive_error().into_problem(), found.directive().unwrap_or(found.span)),
    };
    Some(
        problem
            .at(source, span)
            .note("to keep such expressions as their text, use the `keep_expressions` option (--keep-expressions)"),
    )
}

/// Evaluates what is constant, and gives the rest as its text. Lists, objects and strings are taken part by part.
pub(super) fn keeping_text(expr: &Expr, evaluator: &mut Evaluator<'_>) -> Value {
    let source = evaluator.source;
    let written = |span| source.slice(span).replace("\r\n", "\n");
    let text_of = |expr: &Expr, evaluator: &mut Evaluator<'_>| {
        let value = keeping_text(expr, evaluator);
        let refuse = |error: ValueError| {
            evaluator.errors.extend((!value.is_unknown()).then(|| (expr.span, error.hushed_if(true))))
        };
        value.to_text().map_err(refuse).unwrap_or_default()
    };
    match &expr.kind {
        _ if outside(expr).is_none() => evaluator.attribute(expr, true),
        ExprKind::List(items) => Value::list(items.iter().map(|item| keeping_text(item, evaluator)).collect()),
        ExprKind::Object(entries) => Value::object(
            entries.iter().map(|[key, value]| (text_of(key, evaluator), keeping_text(value, evaluator))).collect(),
        ),
        ExprKind::Template(parts) => {
            let piece = |part: &Part| match part {
                Part::Text(text) => text.to_string(),
                Part::Interpolation(span, _) | Part::Directive(span, _) => written(*span),
            };
            parts.iter().map(piece).collect::<String>().into()
        }
        _ => written(expr.span).into(),
    }
}
