//! What two values of one struct are compared by. They may be different variants, and have different `rest` keys.

use std::collections::BTreeSet;

use crate::base::text::Str;
use crate::schema::{Field, Schema, Struct, Type};
use crate::value::Value;

/// A key that either value may have.
pub(super) struct Key<'a> {
    pub name: &'a Str,
    /// The field whose options hold for it: its own, or `rest`.
    pub field: &'a Field,
    pub ty: &'a Type,
}

/// The keys of the new value's fields, then those that only the old value has.
pub(super) fn keys<'a>(schema: &'a Schema, body: &'a Struct, old: &'a Value, new: &'a Value) -> Vec<Key<'a>> {
    let mut keys = Vec::new();
    let mut seen = BTreeSet::new();
    for value in [new, old] {
        let body = schema.body_of(body, value);
        let own = body.fields.iter().filter(|field| field.slot.is_some());
        let own = own.map(|field| Key { name: &field.name, field, ty: &field.ty });
        let rest = body.rest_entries(value).filter_map(|(name, _)| {
            let field = body.rest.as_deref()?;
            Some(Key { name, field, ty: field.ty.inner()? })
        });
        keys.extend(own.chain(rest).filter(|key| seen.insert(key.name)));
    }
    keys
}

/// A value with the address in place of each `Ref` in it, those inside structs aside.
pub(super) fn with_addresses(ty: &Type, value: &Value) -> Value {
    match (ty.bare(), value.unmarked().get("meta")) {
        (Type::Ref(_), Some(meta)) => meta.field("id").clone().marked_if(value.is_marked()),
        _ => ty.map_parts(value, with_addresses),
    }
}
