//! Finds and sets the computed fields of a value, at any depth.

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
    object.map(|key, part| {
        let counterpart = other.and_then(|other| other.get(key));
        match body.field(key) {
            Some((_, field)) if field.role == Role::Computed => compute(field, counterpart),
            Some((_, field)) => map_inside(schema, &field.ty, part, counterpart, compute),
            None => part.clone(),
        }
    })
}

fn map_inside(schema: &Schema, ty: &Type, value: &Value, other: Option<&Value>, compute: Compute<'_>) -> Value {
    // A whole entity's computed fields are its own provider's.
    let Some(body) = ty.body().map(|body| &schema.structs[body]).filter(|body| !body.entity) else {
        return value.clone();
    };
    let (plain, other) = (value.unmarked(), other.map(Value::unmarked));
    let mapped = match (ty.bare(), plain.as_object()) {
        (Type::Map(inner), Some(object)) => {
            object.map(|key, part| map_inside(schema, inner, part, other.and_then(|other| other.get(key)), compute))
        }
        (Type::List(inner) | Type::Set(inner), _) => {
            let (others, mut position) = (other.and_then(Value::as_list).unwrap_or_default(), 0);
            let name = |block: &Value| {
                body.label().and_then(|label| block.get(&label.name).cloned()).filter(|name| name.as_str() != Some(""))
            };
            plain.map_parts(|part| {
                position += 1;
                // A named block is the same block wherever it moves in its list.
                let in_place = others.get(position - 1).filter(|other| name(other) == name(part));
                let counterpart = in_place.or_else(|| {
                    name(part).and_then(|own| others.iter().find(|other| name(other).as_ref() == Some(&own)))
                });
                map_inside(schema, inner, part, counterpart, compute)
            })
        }
        _ => map_computed(schema, body, plain, other, compute),
    };
    mapped.marked_if(value.is_marked())
}

/// The value with null for what is computed, as a validator sees it.
pub(crate) fn without_computed(schema: &Schema, body: &Struct, value: &Value) -> Value {
    if value.is_known() { value.clone() } else { map_computed(schema, body, value, None, &|_, _| Value::NULL) }
}
