//! Finds the part of an expression that a part of its value comes from.

use crate::base::path::Segment;
use crate::syntax::ast::{Expr, ExprKind};
use crate::value::Value;

/// The part of an expression that gives the value at `path`, and how much of the path it accounts for.
/// For a key that is itself the mistake, it is the key.
pub(crate) fn locate<'e>(mut expr: &'e Expr, path: &[Segment], at_key: bool) -> (&'e Expr, usize) {
    for (depth, segment) in path.iter().enumerate() {
        let inner = match (&expr.kind, segment) {
            (ExprKind::List(items), Segment::Index(index)) => items.get(*index),
            (ExprKind::Object(entries), Segment::Field(name) | Segment::Key(name)) => {
                let is_sought = |key: &Value| key.to_text().is_ok_and(|text| text == *name);
                let entry = entries.iter().rfind(|[key, _]| key.literal().is_some_and(is_sought));
                entry.map(|[key, value]| if at_key && depth + 1 == path.len() { key } else { value })
            }
            _ => None,
        };
        let Some(inner) = inner else { return (expr, depth) };
        expr = inner;
    }
    (expr, path.len())
}

/// Like [`locate`], for an expression that may be `Merged`. `values` are those of its last layers, which were joined.
pub(crate) fn locate_in_layers<'e>(
    expr: &'e Expr,
    values: &[Value],
    path: &[Segment],
    at_key: bool,
) -> (&'e Expr, usize) {
    let (ExprKind::Merged(layers), [first, rest @ ..]) = (&expr.kind, path) else { return locate(expr, path, at_key) };
    let mut start: usize = values.iter().map(|value| value.parts().len()).sum();
    for (layer, value) in layers.iter().rev().zip(values.iter().rev()) {
        start -= value.parts().len();
        match first {
            Segment::Index(index) if *index >= start => {
                return locate(layer, &[&[Segment::Index(index - start)], rest].concat(), at_key);
            }
            Segment::Field(name) | Segment::Key(name) if value.get(name).is_some() => {
                return locate(layer, path, at_key);
            }
            _ => {}
        }
    }
    (expr, 0)
}
