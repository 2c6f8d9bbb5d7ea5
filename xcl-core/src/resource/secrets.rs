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
