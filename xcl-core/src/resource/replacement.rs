//! When a change to the fields inside a value replaces its resource.

use std::collections::{BTreeMap, BTreeSet};

use super::compared::{self, Key};
use crate::base::text::Str;
use crate::convert::fit::actual_type;
use crate::schema::{Role, Schema, Struct, Type};
use crate::value::Value;

/// Null, or a list or an object with nothing in it.
pub(super) fn is_empty(value: &Value) -> bool {
    value.is_null() || (value.parts().is_empty() && (value.as_list().is_some() || value.as_object().is_some()))
}

/// Whether a `replace` field somewhere inside a value of this type differs, or is unknown. The fields of a block that
/// is absent count as null.
pub(super) fn forces_replacement(schema: &Schema, ty: &Type, old: &Value, new: &Value) -> bool {
    let (old, new) = (old.unmarked(), new.unmarked());
    if let Type::Tuple(members) = ty.bare() {
        let member = |side: &Value, index| side.parts().get(index).cloned().unwrap_or_else(|| side.clone());
        return members
            .iter()
            .enumerate()
            .any(|(index, ty)| forces_replacement(schema, ty, &member(old, index), &member(new, index)));
    }
    if matches!(ty.layers().last(), Some(Type::Untagged(_))) {
        return untagged_forces_replacement(schema, ty, old, new);
    }
    let Some(index) = ty.body() else { return false };
    let body = &schema.structs[index];
    // The options of a whole entity are about its own resource.
    if body.entity || (old.is_same(new) && new.is_known()) {
        return false;
    }
    if new.is_unknown() {
        return has_replace_field(schema, index, &mut BTreeSet::new());
    }
    let pairs = match ty.bare() {
        Type::Map(_) => pairs_by_key(old, new),
        Type::List(_) | Type::Set(_) => pairs_in_list(schema, body, old, new),
        _ => return fields_force_replacement(schema, body, old, new),
    };
    let Some(element) = ty.bare().inner() else { return false };
    pairs.iter().any(|[old, new]| forces_replacement(schema, element, old, new))
}

/// For an untagged enum, or a container of one. Another variant takes the fields of the old one away, and adds its own.
fn untagged_forces_replacement(schema: &Schema, ty: &Type, old: &Value, new: &Value) -> bool {
    let element = |side: &Value, index| side.parts().get(index).cloned().unwrap_or_default();
    let pairs = match (ty.bare(), ty.layers().last()) {
        (_, Some(Type::Untagged(index))) if new.is_unknown() => {
            return has_replace_field(schema, *index, &mut BTreeSet::new());
        }
        (Type::Map(_), _) => pairs_by_key(old, new),
        (Type::List(_) | Type::Set(_), _) => (0..old.parts().len().max(new.parts().len()))
            .map(|index| [element(old, index), element(new, index)])
            .collect(),
        _ => {
            let (was, is) = (actual_type(schema, ty, old), actual_type(schema, ty, new));
            let forces =
                |variant: &Type, old, new| !std::ptr::eq(variant, ty) && forces_replacement(schema, variant, old, new);
            let nothing = Value::NULL;
            return if std::ptr::eq(was, is) {
                forces(is, old, new)
            } else {
                forces(was, old, &nothing) || forces(is, &nothing, new)
            };
        }
    };
    ty.bare().inner().is_some_and(|inner| pairs.iter().any(|[old, new]| forces_replacement(schema, inner, old, new)))
}

fn fields_force_replacement(schema: &Schema, body: &Struct, old: &Value, new: &Value) -> bool {
    let keys = compared::keys(schema, body, old, new).into_iter();
    keys.filter(|key| key.field.role != Role::Computed).any(|Key { name, field, ty }| {
        let (old, new) = (old.field(name), new.field(name));
        if field.replace {
            !new.is_known() || !(old.is_same(new) || is_empty(old) && is_empty(new))
        } else {
            forces_replacement(schema, ty, old, new)
        }
    })
}

/// `seen` has the structs that were searched already, since a struct may hold itself.
fn has_replace_field(schema: &Schema, index: usize, seen: &mut BTreeSet<usize>) -> bool {
    let body = &schema.structs[index];
    if body.entity || !seen.insert(index) {
        return false;
    }
    let mut configured = schema.bodies(body).flat_map(Struct::all_fields).filter(|field| field.role != Role::Computed);
    configured.any(|field| match field.ty.layers().last() {
        Some(Type::Struct(inner) | Type::Untagged(inner)) => field.replace || has_replace_field(schema, *inner, seen),
        _ => field.replace,
    })
}

fn pairs_by_key(old: &Value, new: &Value) -> Vec<[Value; 2]> {
    let objects = [old, new].into_iter().filter_map(Value::as_object);
    let keys: BTreeSet<&Str> = objects.flat_map(|object| object.keys.iter()).collect();
    keys.into_iter().map(|key| [old.field(key).clone(), new.field(key).clone()]).collect()
}

/// Pairs blocks by name where they have one, and otherwise by position.
fn pairs_in_list(schema: &Schema, body: &Struct, old: &Value, new: &Value) -> Vec<[Value; 2]> {
    let mut by_name: BTreeMap<&str, [Vec<&Value>; 2]> = BTreeMap::new();
    for (side, list) in [old, new].into_iter().enumerate() {
        for block in list.parts() {
            let name = schema
                .body_of(body, block.unmarked())
                .label()
                .and_then(|label| block.unmarked().field(&label.name).as_str());
            by_name.entry(name.unwrap_or_default()).or_default()[side].push(block);
        }
    }
    let mut pairs = Vec::new();
    for [old, new] in by_name.into_values() {
        for index in 0..old.len().max(new.len()) {
            pairs.push([&old, &new].map(|side| side.get(index).copied().cloned().unwrap_or_default()));
        }
    }
    pairs
}
