//! Advice for a value that does not fit its field, drawn from how it is written.

use crate::base::format::Format;
use crate::base::selector::Selector;
use crate::base::source::Sources;
use crate::diagnostic::Problem;
use crate::schema::{SETTINGS, Schema};
use crate::syntax::ast::{Expr, ExprKind};
use crate::value::Value;

/// The longest text that advice repeats.
const SHORT: usize = 60;

/// Whether a string holds what would be a reference without its quotes.
pub(super) fn is_quoted_reference(expr: &Expr, sources: &dyn Sources, schema: &Schema) -> bool {
    let Some(text) = expr.literal().and_then(Value::as_str) else { return false };
    let is_written_plainly =
        sources.slice(expr.span).strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) == Some(text);
    let Some(selector) =
        Selector::parse(text).filter(|_| is_written_plainly && sources.of(expr.span).format == Format::Hcl)
    else {
        return false;
    };
    let root = selector.steps[0].block.as_str();
    let is_singleton = schema.sorts().any(|(_, kind)| kind.name == root && kind.singleton);
    let is_keyword =
        matches!(root, "var" | "local" | "each" | SETTINGS) || schema.sorts().any(|(_, kind)| kind.name == root);
    is_singleton || (is_keyword && selector.steps.len() > 1)
}

pub(super) fn unquote(problem: Problem, expr: &Expr, sources: &dyn Sources) -> Problem {
    let problem = problem.without_notes().note("a reference is written without quotes; with them it is text");
    problem.fix_by_unquoting(sources, expr.span)
}

/// Advice for one value where a list is wanted. Its text is repeated only if it `may_be_shown`.
pub(super) fn make_list(problem: Problem, expr: &Expr, sources: &dyn Sources, may_be_shown: bool) -> Problem {
    let written = sources.slice(expr.span);
    let is_literal = matches!(expr.kind, ExprKind::Literal(_));
    if is_literal && written.contains([',', '[']) {
        return problem.note("write a list, with each element in quotes of its own: [\"a\", \"b\"]");
    }
    let shown = if is_literal && may_be_shown && written.len() <= SHORT { written } else { "…" };
    let problem = problem.note(format!("write a list, also for one element: [{shown}]"));
    // What a variable or a function gives may be wrong where it comes from.
    let is_one_value = match &expr.kind {
        ExprKind::Literal(_) | ExprKind::Template(_) | ExprKind::Object(_) => !written.starts_with("<<"),
        ExprKind::Reference(reference) => {
            !matches!(sources.slice(reference.root), "variable" | "local" | "each" | "module")
        }
        _ => false,
    };
    if is_one_value { problem.fix_by_bracketing(sources, expr.span) } else { problem }
}
