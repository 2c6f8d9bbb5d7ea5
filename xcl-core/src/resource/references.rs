//! The entities that a resource's value names.

use std::collections::HashMap;

use super::compared::{self, Key};
use crate::base::address::Address;
use crate::convert::fit::actual_type;
use crate::convert::reference::meta_of;
use crate::schema::{Role, Schema, Sort, Struct, Type};
use crate::value::Value;
use crate::value::meta;

/// The address in the `meta` of a whole entity or of a `Ref`.
fn named_address(value: &Value) -> Option<&str> {
    meta_of(value.unmarked())?.get("id")?.unmarked().as_str()
}

/// The address of each `Ref` in a value. A `Ref` is an entity with nothing but its `meta`.
pub fn references(value: &Value) -> Vec<&str> {
    let mut found = Vec::new();
    collect(value, &mut found);
    found
}

fn collect<'a>(value: &'a Value, found: &mut Vec<&'a str>) {
    let parts = value.unmarked().parts();
    match named_address(value) {
        Some(address) if parts.len() == 1 => found.push(address),
        _ => parts.iter().for_each(|part| collect(part, found)),
    }
}

/// A value in which each whole entity is what `stand_in` gives for its address, if it gives anything. No position is
/// left in it.
pub fn with_entities_as(value: &Value, stand_in: &dyn Fn(&str) -> Option<Value>) -> Value {
    let plain = value.unmarked();
    let replaced = match named_address(plain) {
        Some(address) => stand_in(address).unwrap_or_else(|| plain.clone()),
        None => plain.map_parts(|part| with_entities_as(part, stand_in)),
    };
    super::without_positions(&replaced).marked_if(value.is_marked())
}

/// The address of each `Ref` that stands in a `replace` field of a resource.
pub fn replacing_references<'a>(schema: &Schema, sort: Sort, value: &'a Value) -> Vec<&'a str> {
    let mut found = Vec::new();
    collect_in_struct(schema, schema.body(sort), value, &mut found);
    found
}

fn collect_in_struct<'a>(schema: &Schema, body: &Struct, value: &'a Value, found: &mut Vec<&'a str>) {
    let keys = compared::keys(schema, body, value, value).into_iter();
    for Key { name, field, ty } in keys.filter(|key| key.field.role != Role::Computed) {
        match value.get(name) {
            Some(part) if field.replace => collect(part, found),
            Some(part) => collect_in_type(schema, ty, part, found),
            None => {}
        }
    }
}

fn collect_in_type<'a>(schema: &Schema, ty: &Type, value: &'a Value, found: &mut Vec<&'a str>) {
    let ty = actual_type(schema, ty, value);
    let body = ty.body().map(|body| &schema.structs[body]).filter(|body| !body.entity);
    match (ty.bare().inner(), body) {
        (Some(element), _) if body.is_some() || ty.holds_untagged() => {
            value.unmarked().parts().iter().for_each(|part| collect_in_type(schema, element, part, found));
        }
        (None, Some(body)) => collect_in_struct(schema, body, value.unmarked(), found),
        _ => {}
    }
}

/// A stored value after entities have moved: each entity and each `Ref` in it has its new address. `moves` is keyed by
/// the text of the old addresses.
pub fn with_moves(stored: &Value, moves: &HashMap<String, Address>) -> Value {
    let plain = stored.unmarked();
    let destination = named_address(plain).and_then(|address| moves.get(address));
    let moved = match (destination, meta_of(plain)) {
        (Some(to), Some(meta)) => plain.map_parts(|part| {
            if std::ptr::eq(part, meta) {
                meta::value_at(to, Default::default(), (0, 0))
            } else {
                with_moves(part, moves)
            }
        }),
        _ => plain.map_parts(|part| with_moves(part, moves)),
    };
    moved.marked_if(stored.is_marked())
}
