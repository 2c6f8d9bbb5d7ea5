//! What plan and apply need to know about values: their computed parts, their differences and their stored form.

mod compared;
mod diff;
mod difference;
#[cfg(feature = "apply")]
mod ignored;
#[cfg(feature = "apply")]
mod references;
mod replacement;
#[cfg(feature = "apply")]
mod secrets;
#[cfg(feature = "apply")]
mod selection;
#[cfg(feature = "apply")]
mod stored;
#[cfg(feature = "apply")]
mod upgrade;

use std::collections::BTreeMap;

use crate::base::path::Segment;
use crate::convert::computed::map_computed;
use crate::schema::{Field, Schema, Sort};
use crate::value::error::ValueError;
pub use crate::value::order::is_same;
use crate::value::{Value, collection};
#[cfg(feature = "apply")]
pub use diff::mark_as_replacing;
pub use diff::{Change, changes, configured_changes};
pub use difference::{Difference, DifferenceKind, Side, differences};
#[cfg(feature = "apply")]
pub use ignored::with_ignored;
#[cfg(feature = "apply")]
pub use references::{references, replacing_references, with_entities_as, with_moves};
#[cfg(feature = "apply")]
pub use secrets::{computes_secret, secrets, without_write_only};
#[cfg(feature = "apply")]
pub use selection::Selection;
#[cfg(feature = "apply")]
pub use stored::{Seal, StoredAddress, decode, encode};
#[cfg(feature = "apply")]
pub use upgrade::{Upgraded, upgrade, version};

/// The configured value of a resource with the computed fields of another copy; null where that has none.
pub fn with_computed(schema: &Schema, sort: Sort, value: &Value, from: Option<&Value>) -> Value {
    map_computed(schema, schema.body(sort), value, from, &|_, computed| computed.cloned().unwrap_or_default())
}

/// What readers can count on while a resource waits for its update: its saved computed fields, unless volatile.
pub fn before_update(schema: &Schema, sort: Sort, value: &Value, saved: &Value) -> Value {
    let compute = |field: &Field, saved: Option<&Value>| match saved {
        Some(saved) if !field.volatile => saved.clone(),
        _ => Value::UNKNOWN.marked_if(field.ty.is_sensitive()),
    };
    map_computed(schema, schema.body(sort), value, Some(saved), &compute)
}

/// A resource that is left as it is: its saved fields, and its built-in ones as they are written now.
pub fn unchanged(schema: &Schema, sort: Sort, value: &Value, saved: &Value) -> Value {
    let is_own = |key: &str| schema.body(sort).type_of(key).is_some();
    let Some(object) = value.as_object() else { return saved.clone() };
    object.map(|key, part| {
        if is_own(key) && !without_positions(part).is_same(saved.field(key)) { saved.field(key) } else { part }.clone()
    })
}

/// An object with its keys in the order of a map that keeps one. Keys that the map lacks come last.
fn in_order_of(map: &Value, object: Value) -> Value {
    let (Some(ordered), Some(entries)) = (map.as_object().filter(|_| map.order_matters()), object.as_object()) else {
        return object;
    };
    let shared = ordered.in_written_order().filter_map(|(key, _)| Some((key.clone(), entries.get(key)?.clone())));
    Value::ordered_map(shared.chain(entries.cloned()).collect())
}

/// `saved` with what a provider's `read` changed. `before` and `after` are the Rust value on either side of it:
/// only their differences count, since a Rust type need not give back the very value that it was read from.
pub fn with_drift(saved: &Value, before: &Value, after: &Value) -> Value {
    if before.is_same(after) {
        return saved.clone();
    }
    let (old, was, is) = (saved.unmarked(), before.unmarked(), after.unmarked());
    let drifted = match (old.as_object().zip(was.as_object()), old.as_list().zip(was.as_list())) {
        (Some((old, was)), _) if is.as_object().is_some() => {
            let kept = old.iter().filter(|(key, _)| was.get(key).is_none() || is.get(key).is_some());
            let kept =
                kept.map(|(key, part)| (key.clone(), with_drift(part, before.unmarked().field(key), is.field(key))));
            let added = is.as_object().into_iter().flat_map(|is| is.cloned());
            let added = added.filter(|(key, part)| old.get(key).is_none() && was.get(key) != Some(part));
            let (keys, values): (Vec<_>, _) = kept.chain(added).collect::<BTreeMap<_, _>>().into_iter().unzip();
            in_order_of(is, Value::record(keys.into(), values, old.role))
        }
        (_, Some((old, was))) if old.len() == was.len() => {
            let mut pairs = old.iter().zip(was);
            is.map_parts(|is| pairs.next().map_or_else(|| is.clone(), |(old, was)| with_drift(old, was, is)))
        }
        _ => is.clone(),
    };
    drifted.marked_if(after.is_marked())
}

/// What a plan knew of a value, and from `now` only the parts that it did not.
pub fn as_planned(planned: &Value, now: &Value) -> Value {
    if planned.is_known() {
        return planned.clone();
    }
    let (then, plain) = (planned.unmarked(), now.unmarked());
    let is_same_shape = match (then.as_object(), plain.as_object()) {
        (Some(then), Some(now)) => then.keys == now.keys,
        _ => then.as_list().is_some_and(|then| plain.as_list().is_some_and(|now| then.len() == now.len())),
    };
    if !is_same_shape {
        return now.clone();
    }
    let mut known = then.parts().iter();
    plain.map_parts(|part| as_planned(known.next().unwrap_or(part), part)).marked_if(now.is_marked())
}

/// A provider's result as state can hold it: a field that the Rust type does not read back gets its value in `given`.
/// The error is that of the first such field.
pub fn storable(schema: &Schema, sort: Sort, result: Value, given: &Value) -> (Value, Option<ValueError>) {
    let Err(error) = schema.build(sort, &result) else { return (result, None) };
    let mended = match (error.0.path.first(), result.as_object()) {
        (Some(Segment::Field(name)), Some(object)) if result.field(name) != given.field(name) => {
            let reset = object.map(|key, part| if key == name { given.field(key) } else { part }.clone());
            storable(schema, sort, reset, given).0
        }
        _ => given.clone(),
    };
    (mended, Some(error))
}

/// The value without the file, line and column of any `meta` in it.
pub fn without_positions(value: &Value) -> Value {
    let plain = value.unmarked();
    let blanked = match plain.as_object() {
        Some(meta) if meta.role == collection::Role::Meta => meta.map(|key, part| match key.as_str() {
            "file" => "".into(),
            "line" | "column" => 0.into(),
            _ => part.clone(),
        }),
        _ => plain.map_parts(without_positions),
    };
    blanked.marked_if(value.is_marked())
}
