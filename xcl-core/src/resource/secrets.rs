//! The secrets that a resource holds, or will hold.

use std::cell::Cell;

use crate::convert::computed::map_computed;
use crate::schema::{Schema, Sort, Struct, Type};
use crate::value::Value;

/// What each secret in a value holds. It may not be known yet.
pub fn secrets(value: &Value) -> Vec<&Value> {
    if value.is_marked() {
        return Vec::from_iter(Some(value.unmarked()).filter(|secret| !secret.is_null()));
    }
    value.parts().iter().filter(|part| part.is_sensitive()).flat_map(secrets).collect()
}

/// Whether an entity has a computed field that is declared to hold a secret, at any depth.
pub fn computes_secret(schema: &Schema, sort: Sort, value: &Value) -> bool {
    let found = Cell::new(false);
    map_computed(schema, schema.body(sort), value, None, &|field, _| {
        found.set(found.get() || (field.secret && declares_secret(schema, &field.ty, &mut Vec::new())));
        Value::NULL
    });
    found.get()
}

/// An entity's value with null for each field that state must not hold.
pub fn without_write_only(schema: &Schema, sort: Sort, value: &Value) -> Value {
    if schema.is_run_time(sort) { blank_write_only(schema, schema.body(sort), value) } else { value.clone() }
}

fn blank_write_only(schema: &Schema, body: &Struct, value: &Value) -> Value {
    let Some(object) = value.unmarked().as_object() else { return value.clone() };
    let blanked = object.map(|key, part| match body.field(key) {
        Some((_, field)) if field.is_write_only() => Value::NULL,
        Some((_, field)) => blank_inside(schema, &field.ty, part),
        None => part.clone(),
    });
    blanked.marked_if(value.is_marked())
}

fn blank_inside(schema: &Schema, ty: &Type, value: &Value) -> Value {
    match ty.bare() {
        Type::Struct(body) => blank_write_only(schema, &schema.structs[*body], value),
        _ if ty.body().is_some() => ty.map_parts(value, |ty, part| blank_inside(schema, ty, part)),
        _ => value.clone(),
    }
}

/// `seen` has the structs that were searched already, since a struct may hold itself.
fn declares_secret(schema: &Schema, ty: &Type, seen: &mut Vec<usize>) -> bool {
    ty.nested().into_iter().any(|ty| match ty {
        Type::Struct(index) if !seen.contains(index) => {
            seen.push(*index);
            let mut fields = schema.bodies(&schema.structs[*index]).flat_map(Struct::all_fields);
            fields.any(|field| declares_secret(schema, &field.ty, seen))
        }
        other => matches!(other, Type::Sensitive(_)),
    })
}
