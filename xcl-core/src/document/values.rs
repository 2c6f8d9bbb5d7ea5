//! The value of an attribute in a plain document: evaluated if it is constant, else refused or kept as text.

use std::collections::BTreeSet;
use std::ops::Bound;

use crate::base::source::{Source, Span};
use crate::base::text::{clip, quote};
use crate::diagnostic::{Code, Problem};
use crate::expr::Evaluator;
use crate::program::resolve::stray;
use crate::syntax::ast::{Expr, ExprKind, Part};
use crate::value::Value;
use crate::value::error::ValueError;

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
            (stray(source, found.span, reference, "a plain document has nothing to refer to"), found.span)
        }
        _ => (
            Problem::new(Code::Syntax, "a plain document has no template directives (`%{ … }`)")
                .note("write `%%{` for the text `%{`"),
            found.directive().unwrap_or(found.span),
        ),
    };
    Some(
        problem
            .at(source, span)
            .note("to keep such expressions as their text, use the `keep_expressions` option (--keep-expressions)"),
    )
}

/// Evaluates what is constant, and gives the rest as its text. Lists, objects and strings are taken part by part.
/// `kept` gets the place of each expression and placeholder that is left as text.
pub(super) fn keeping_text(expr: &Expr, evaluator: &mut Evaluator<'_>, kept: &mut Vec<Span>) -> Value {
    let source = evaluator.sources;
    let mut written = |span| {
        kept.push(span);
        source.slice(span).replace("\r\n", "\n")
    };
    let text_of = |expr: &Expr, evaluator: &mut Evaluator<'_>, kept: &mut Vec<Span>| {
        let value = keeping_text(expr, evaluator, kept);
        let refuse = |error: ValueError| {
            evaluator.errors.extend((!value.is_unknown()).then(|| (expr.span, error.redacted_if(true))))
        };
        value.to_text().map_err(refuse).unwrap_or_default()
    };
    match &expr.kind {
        _ if outside(expr).is_none() => evaluator.attribute(expr, true),
        ExprKind::List(items) => Value::list(items.iter().map(|item| keeping_text(item, evaluator, kept)).collect()),
        ExprKind::Object(entries) => Value::object(
            entries
                .iter()
                .map(|[key, value]| (text_of(key, evaluator, kept), keeping_text(value, evaluator, kept)))
                .collect(),
        ),
        ExprKind::Template(parts) => {
            let mut text = String::new();
            write_parts(parts, &mut text, &mut written);
            text.into()
        }
        _ => written(expr.span).into(),
    }
}

/// Appends the text of a string's parts, with each `${…}` and `%{…}` as `written` gives it.
fn write_parts(parts: &[Part], text: &mut String, written: &mut dyn FnMut(Span) -> String) {
    for part in parts {
        let (sections, last) = match part {
            Part::Text(literal) => {
                *text += literal;
                continue;
            }
            Part::Interpolation(span, _) => ([None, None], *span),
            Part::If(directive) => ([Some(&directive.then), directive.otherwise.as_ref()], directive.end),
            Part::For(directive) => ([Some(&directive.body), None], directive.end),
        };
        for section in sections.into_iter().flatten() {
            *text += &written(section.tag);
            write_parts(&section.parts, text, written);
        }
        *text += &written(last);
    }
}

/// A string as HCL, with each of `kept`, the expressions and placeholders of the value that it replaces, left live.
/// Any other `${` is text.
pub(super) fn restoring(text: &str, kept: &BTreeSet<String>) -> String {
    const OPENINGS: [&str; 2] = ["${", "%{"];
    if kept.contains(text) && !OPENINGS.iter().any(|opening| text.starts_with(opening)) {
        return text.to_owned();
    }
    let inside_quotes = |text: &str| {
        let quoted = quote(text);
        quoted[1..quoted.len() - 1].to_owned()
    };
    let (mut written, mut done) = (String::new(), 0);
    for (at, _) in text.match_indices(['$', '%']) {
        // No placeholder starts with another, so the only one that can fit is the last that sorts before the rest.
        let rest = &text[at..];
        let before = kept.range::<str, _>((Bound::Unbounded, Bound::Included(rest))).next_back();
        if let Some(placeholder) = before.filter(|placeholder| at >= done && rest.starts_with(placeholder.as_str())) {
            // A `$` or `%` right before the same sign would make the placeholder an escape.
            let sign = char::from(text.as_bytes()[at]);
            written += &match text[done..at].strip_suffix(sign) {
                Some(start) => format!("{}\\u{:04x}", inside_quotes(start), u32::from(sign)),
                None => inside_quotes(&text[done..at]),
            };
            written += placeholder;
            done = at + placeholder.len();
        }
    }
    format!("\"{written}{}\"", inside_quotes(&text[done..]))
}
