//! Numbers such as `1.10` and `007`, which are written where text is wanted and would print with other digits.

use foldhash::HashSet;

use super::locate::locate;
use crate::base::format::Format;
use crate::base::path::Segment;
use crate::base::source::{Sources, Span};
use crate::diagnostic::{Code, Problem};
use crate::program::variable_type::VariableType;
use crate::schema::{Restriction, Type};
use crate::syntax::ast::{Expr, ExprKind};

/// The problem of the number at a place.
pub(crate) fn problem(sources: &dyn Sources, span: Span) -> Problem {
    Problem::new(Code::InvalidValue, "this number would not keep its digits as text")
        .at(sources, span)
        .note("put it in quotes, so that it stays as it is written")
        .fix_by_quoting(sources, &[span])
}

/// Adds the place of each such number that gives the value at a path in an expression.
pub(super) fn at_path(sources: &dyn Sources, expr: &Expr, path: &[Segment], found: &mut Vec<Span>) {
    let (expr, followed) = locate(expr, path, false);
    let path = &path[followed..];
    match &expr.kind {
        ExprKind::Conditional(parts) => parts[1..].iter().for_each(|result| at_path(sources, result, path, found)),
        ExprKind::Call(call) if call.name == "sensitive" => {
            call.arguments.iter().for_each(|secret| at_path(sources, secret, path, found));
        }
        _ if path.is_empty() && loses_digits(sources, expr) => found.push(expr.span),
        _ => {}
    }
}

/// The expression with each of these numbers as the text that a YAML file has for it, where quotes are optional.
/// `None` if none of them is in such a file.
pub(super) fn respelt(sources: &dyn Sources, expr: &Expr, numbers: &[Span]) -> Option<Expr> {
    fn respell(sources: &dyn Sources, expr: &mut Expr, numbers: &HashSet<Span>, count: &mut usize) {
        match &mut expr.kind {
            ExprKind::List(items) => items.iter_mut().for_each(|item| respell(sources, item, numbers, count)),
            ExprKind::Object(entries) => entries.iter_mut().for_each(|[_, own]| respell(sources, own, numbers, count)),
            ExprKind::Literal(value) if value.as_number().is_some() && numbers.contains(&expr.span) => {
                *value = sources.slice(expr.span).into();
                *count += 1;
            }
            _ => {}
        }
    }
    let in_yaml = numbers.iter().copied().filter(|span| sources.of(*span).format == Format::Yaml);
    let numbers: HashSet<Span> = in_yaml.collect();
    let (mut expr, mut count) = ((!numbers.is_empty()).then(|| expr.clone())?, 0);
    respell(sources, &mut expr, &numbers, &mut count);
    (count > 0).then_some(expr)
}

/// Adds the place of each such number that is a key in the value of a field, unless the field has keys that are numbers.
pub(super) fn in_keys(sources: &dyn Sources, expr: &Expr, ty: &Type, found: &mut Vec<Span>) {
    let takes_numbers = |ty: &Type| match ty {
        Type::Restricted(_, Restriction::Keys(keys)) => {
            matches!(keys.bare(), Type::Scalar(key) if key.range().is_some())
        }
        _ => false,
    };
    match &expr.kind {
        ExprKind::List(items) => items.iter().for_each(|item| in_keys(sources, item, ty, found)),
        ExprKind::Object(entries) => {
            for [key, value] in entries {
                if loses_digits(sources, key) && !ty.nested().into_iter().any(takes_numbers) {
                    found.push(key.span);
                }
                in_keys(sources, value, ty, found);
            }
        }
        _ => {}
    }
}

/// Adds the place of each such number that a variable's type makes a string.
pub(super) fn in_variable(sources: &dyn Sources, expr: &Expr, ty: &VariableType<'_>, found: &mut Vec<Span>) {
    match (ty, &expr.kind) {
        (VariableType::String, _) => at_path(sources, expr, &[], found),
        (VariableType::List(ty) | VariableType::Set(ty), ExprKind::List(items)) => {
            items.iter().for_each(|item| in_variable(sources, item, ty, found));
        }
        (VariableType::Tuple(types), ExprKind::List(items)) => {
            items.iter().zip(types).for_each(|(item, ty)| in_variable(sources, item, ty, found));
        }
        (VariableType::Map(ty), ExprKind::Object(entries)) => {
            entries.iter().for_each(|[_, value]| in_variable(sources, value, ty, found));
        }
        (VariableType::Object(members), ExprKind::Object(_)) => {
            for member in members {
                if let (value, 1) = locate(expr, &[Segment::Field(member.name.clone())], false) {
                    in_variable(sources, value, &member.ty, found);
                }
            }
        }
        _ => {}
    }
}

fn loses_digits(sources: &dyn Sources, expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Negate(operand) => loses_digits(sources, operand),
        ExprKind::Literal(value) => value.as_number().is_some_and(|number| {
            // A value that the program or the environment gives has no text.
            let written = sources.slice(expr.span);
            written.starts_with(|c: char| c.is_ascii_digit() || c == '-') && written != number.to_string()
        }),
        _ => false,
    }
}
