//! Makes and takes apart the values that the public API of [`Value`] keeps closed.

use crate::base::address::Address;
use crate::base::limits::Limits;
use crate::base::sorting;
use crate::value::number::Number;
use crate::value::{Value, meta};

/// A value that is not known yet.
pub const UNKNOWN: Value = Value::UNKNOWN;

/// Whether the value itself is unknown, whatever its parts are.
pub fn is_unknown(value: &Value) -> bool {
    value.is_unknown()
}

/// Whether the value is a secret as a whole.
pub fn is_secret(value: &Value) -> bool {
    value.is_marked()
}

/// The value as a secret, unless it is null.
pub fn secret(value: Value) -> Value {
    let is_set = !value.is_null();
    value.marked_if(is_set)
}

/// The value without its own mark as a secret. Its parts keep theirs.
pub fn open(value: &Value) -> &Value {
    value.unmarked()
}

/// What an object, secret or not, has under a key; null if it has nothing.
pub fn field<'v>(value: &'v Value, key: &str) -> &'v Value {
    value.unmarked().field(key)
}

/// The elements of a list or the values of an object, secret or not.
pub fn parts(value: &Value) -> &[Value] {
    value.unmarked().parts()
}

/// A list or an object with each part changed. It stays a secret if it is one.
pub fn map_parts(value: &Value, change: impl FnMut(&Value) -> Value) -> Value {
    value.unmarked().map_parts(change).marked_if(value.is_marked())
}

/// An object with each entry changed. It stays a secret if it is one. Any other value stays as it is.
pub fn map_entries(value: &Value, mut change: impl FnMut(&str, &Value) -> Value) -> Value {
    let changed = value.unmarked().as_object().map(|object| object.map(|key, part| change(key, part)));
    changed.map_or_else(|| value.clone(), |changed| changed.marked_if(value.is_marked()))
}

/// The object of these entries. Of a repeated key the last wins.
pub fn object<K: AsRef<str>>(entries: impl IntoIterator<Item = (K, Value)>) -> Value {
    Value::object(entries.into_iter().map(|(key, value)| (key.as_ref().into(), value)).collect())
}

/// The set of these elements. Those with unknown parts may turn out to differ, so all of them are kept.
pub fn set(mut elements: Vec<Value>) -> Value {
    sorting::sort_by(&mut elements, Value::order);
    elements.dedup_by(|later, earlier| later == earlier && later.is_known());
    Value::set(elements)
}

/// The number that a decimal text spells.
pub fn number(text: &str) -> Option<Value> {
    Number::parse(text, Limits::DEFAULT.number_digits).ok().map(Value::number)
}

/// The address that a field of references holds.
pub fn address(reference: &Value) -> Option<Address> {
    crate::convert::reference::address_of(reference)
}

/// Whether a key of an entity of a run-time type is one of the language's own.
pub fn is_built_in(key: &str) -> bool {
    meta::BUILT_IN.contains(&key) || meta::SET_ASIDE.contains(&key)
}
