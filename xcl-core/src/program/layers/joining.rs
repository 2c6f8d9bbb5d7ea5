//! Joins what two layers write for one value.

use super::draft::DraftValue;
use crate::base::source::Span;
use crate::schema::{Schema, Type};

/// A table that a later layer has where an earlier one has an expression, which has no keys until it is evaluated.
pub(super) struct Clash {
    pub table: Span,
    pub expression: Span,
}

/// Adds what a later layer writes for a field that is marked `merge` to what is written for it so far.
pub(super) fn add_to(schema: &Schema, ty: &Type, earlier: &mut DraftValue, mut later: DraftValue) {
    let body = if let Type::Struct(body) = ty.bare() { Some(&schema.structs[*body]) } else { None };
    if let Some(body) = body {
        earlier.expand_shorthand(body);
        later.expand_shorthand(body);
    }
    let span = later.span();
    match (earlier, later) {
        (DraftValue::List(own_span, items), DraftValue::List(_, added)) => {
            *own_span = span;
            items.extend(added);
        }
        (DraftValue::Object(object), DraftValue::Object(added))
            if !object.has_computed_key && !added.has_computed_key =>
        {
            object.span = span;
            for (key, value) in added.entries {
                let name = key.key_text().unwrap_or_default();
                let field = body.and_then(|body| body.field(&name)).map(|(_, field)| field);
                match (object.position(&name, field), field) {
                    (Some(position), Some(field)) if field.merge => {
                        add_to(schema, &field.ty, &mut object.entries[position].1, value)
                    }
                    (Some(position), _) => object.entries[position].1 = value,
                    (None, _) => _ = object.push(&name, key.span, value),
                }
            }
        }
        (earlier, later) if earlier.literal().is_some() || later.literal().is_some() => *earlier = later,
        (DraftValue::Merged(own_span, layers), later) => {
            *own_span = span;
            layers.push(later);
        }
        (earlier, later) => *earlier = DraftValue::Merged(span, vec![earlier.clone(), later]),
    }
}
