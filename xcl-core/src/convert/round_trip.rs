//! Rust values that do not come back whole from being written as a [`Value`] and read again: those whose `Display`
//! rounds, and those with fields that are skipped.

use std::any::TypeId;
use std::fmt::Debug;

use crate::base::sorting;
use crate::schema::Form;
use crate::schema::table::Type;
use crate::value::error::ValueError;
use crate::value::keys::Keys;
use crate::value::{StandsFor, Value};

/// Tells whether two values of a type are the same.
pub type Same<T> = fn(&T, &T) -> bool;

/// Writes a `from_str` or `serde` field, and marks the result if it would be read back as another value. The first of
/// `comparisons` that the type has tells that.
pub fn encode_foreign<T>(
    typed: &T,
    ty: &Type,
    encode: fn(&T) -> Value,
    decode: fn(&Value) -> Result<T, ValueError>,
    comparisons: [Option<Same<T>>; 2],
) -> Value {
    let value = encode(typed);
    let same = comparisons[0].or(comparisons[1]);
    let survives = decode(&value).is_ok_and(|read| same.is_none_or(|same| same(typed, &read)));
    if survives { value } else { mark_as_inexact(&value, matches!(ty.bare(), Type::Foreign(Form::Serde, ..))) }
}

/// A serde type may skip some of its fields on purpose, so the text inside its objects does not count as rounded.
pub(super) fn mark_as_inexact(value: &Value, is_serde: bool) -> Value {
    let plain = value.unmarked();
    let marked = match (plain.as_str(), plain.as_object()) {
        (Some(text), _) => Value::stand_in(text, StandsFor::Rounded),
        (_, Some(object)) if is_serde => {
            let keys = Keys::new(object.keys.to_vec(), Some(TypeId::of::<()>));
            Value::record(keys, object.values().to_vec(), object.role)
        }
        _ => plain.map_parts(|part| mark_as_inexact(part, is_serde)),
    };
    marked.marked_if(value.is_marked())
}

/// Compares by `Debug`, for a type that has no `PartialEq`. The lines are sorted, since a hash map has no fixed order.
pub(super) fn print_alike<T: Debug>(a: &T, b: &T) -> bool {
    fn sorted_lines(text: &str) -> Vec<&str> {
        let mut lines: Vec<&str> = text.lines().collect();
        sorting::sort(&mut lines);
        lines
    }
    sorted_lines(&format!("{a:#?}")) == sorted_lines(&format!("{b:#?}"))
}

/// Whether a field's value was made from a Rust value that it may not give back. What configuration writes never is.
pub(super) fn may_be_inexact(ty: &Type, value: &Value) -> bool {
    let plain = value.unmarked();
    match (ty.bare(), plain.as_object()) {
        (Type::Struct(_) | Type::Foreign(Form::Serde, ..), Some(object)) => object.keys.made_by().is_some(),
        (Type::List(inner) | Type::Set(inner) | Type::Map(inner), _) => {
            plain.parts().iter().any(|part| may_be_inexact(inner, part))
        }
        (Type::Tuple(members), _) => members.iter().zip(plain.parts()).any(|(ty, part)| may_be_inexact(ty, part)),
        (ty @ (Type::Foreign(Form::Serde, ..) | Type::Struct(_)), None) if plain.as_list().is_some() => {
            plain.parts().iter().any(|part| may_be_inexact(ty, part))
        }
        _ => plain.stands_for(StandsFor::Rounded),
    }
}
