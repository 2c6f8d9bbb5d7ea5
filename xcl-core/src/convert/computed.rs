//! Finds and sets the computed fields of a value, at any depth.

use super::fit::untagged::actual_type;
use crate::schema::{Field, Role, Schema, Struct, Type};
use crate::value::Value;

/// Decides a computed field's value from the field, and its value in another copy if that has one.
type Compute<'a> = &'a dyn Fn(&Field, Option<&Value>) -> Value;

/// `value` with each computed field, at any depth, set by `compute` from its counterpart in `other`.
pub(crate) fn map_computed(
    schema: &Schema,
    body: &Struct,
    value: &Value,
    other: Option<&Value>,
    compute: Compute<'_>,
) -> Value {
    let Some(object) = value.as_object() else { return value.clone() };
    // What was computed for another variant means nothing to this one.
    let other = other.filter(|other| std::ptr::eq(schema.body_of(body, other), schema.body_of(body, value)));
    let body = schema.body_of(body, value);
    object.map(|key, part| {
        let counterpart = other.and_then(|other| other.get(key));
        match (body.field(key), body.type_of(key)) {
            (Some((_, field)), _) if field.role == Role::Computed || part.is_left_to_provider() => {
                compute(field, counterpart)
            }
            (_, Some(ty)) => map_inside(schema, ty, part, counterpart, compute),
            (_, None) => part.clone(),
        }
    })
}

fn map_inside(schema: &Schema, ty: &Type, value: &Value, other: Option<&Value>, compute: Compute<'_>) -> Value {
    let may_hold_computed = match ty.layers().last() {
        // A whole entity's computed fields are its own provider's.
        Some(Type::Struct(body)) => !schema.structs[*body].entity,
        core => matches!(core, Some(Type::Tuple(_) | Type::Untagged(_))),
    };
    if !may_hold_computed {
        return value.clone();
    }
    // What was computed for another variant means nothing to this one.
    let is_same_variant = |other: &&Value| std::ptr::eq(actual_type(schema, ty, other), actual_type(schema, ty, value));
    let (other, ty) = (other.filter(is_same_variant), actual_type(schema, ty, value));
    let plain = value.unmarked();
    let other = other.map(Value::unmarked);
    let mapped = match (ty.bare(), plain.as_object()) {
        (Type::Struct(body), _) if schema.structs[*body].entity => plain.clone(),
        (Type::Struct(body), _) => map_computed(schema, &schema.structs[*body], plain, other, compute),
        (Type::Map(inner), Some(object)) => {
            object.map(|key, part| map_inside(schema, inner, part, other.and_then(|other| other.get(key)), compute))
        }
        _ => {
            let others = other.and_then(Value::as_list).unwrap_or_default();
            let mut position = 0;
            ty.map_parts(plain, |ty, part| {
                position += 1;
                map_inside(schema, ty, part, counterpart(schema, ty, part, position - 1, others), compute)
            })
        }
    };
    mapped.marked_if(value.is_marked())
}

/// The element of `others` that is the same one as `element`. A named block is the same wherever it moves in its list.
fn counterpart<'v>(
    schema: &Schema,
    ty: &Type,
    element: &Value,
    position: usize,
    others: &'v [Value],
) -> Option<&'v Value> {
    let name = |block: &Value| {
        let label = schema.body_of(&schema.structs[ty.body()?], block).label()?;
        block.get(&label.name).filter(|name| name.as_str() != Some("")).cloned()
    };
    let own = name(element);
    match others.get(position) {
        Some(in_place) if name(in_place) == own => Some(in_place),
        _ if own.is_some() => others.iter().find(|other| name(other) == own),
        _ => None,
    }
}

/// The value with null for what is computed, as a validator sees it.
pub(crate) fn without_computed(schema: &Schema, body: &Struct, value: &Value) -> Value {
    if value.is_known() || body.untagged {
        value.clone()
    } else {
        map_computed(schema, body, value, None, &|_, _| Value::NULL)
    }
}
