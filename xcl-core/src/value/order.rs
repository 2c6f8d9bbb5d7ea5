//! The order in which the entries of an object were written.
//!
//! The language walks and compares objects in the order of their keys. Only a field whose type keeps an order, such as
//! an `IndexMap`, is read in written order. Its value says that the order matters, and is printed and saved in it.

use super::Value;
use super::collection::{Object, Role};
use super::keys::Keys;
use crate::base::sorting::sort_by;
use crate::base::text::Str;

impl Object {
    pub fn in_written_order(&self) -> impl ExactSizeIterator<Item = (&Str, &Value)> {
        self.keys.written_order().map(|position| (&self.keys[position], &self.values()[position]))
    }

    /// In written order where that matters, and else in the order of the keys.
    pub fn in_shown_order(&self) -> impl ExactSizeIterator<Item = (&Str, &Value)> {
        self.keys.shown_order().map(|position| (&self.keys[position], &self.values()[position]))
    }

    pub fn cloned_in_order(&self) -> impl Iterator<Item = (Str, Value)> {
        self.in_written_order().map(|(key, value)| (key.clone(), value.clone()))
    }
}

impl Value {
    /// An object that remembers the order of its entries. A repeated key has its first place and its last value.
    pub(crate) fn object_in_order(entries: Vec<(Str, Value)>) -> Value {
        if entries.is_sorted_by(|a, b| a.0 < b.0) {
            return Value::object(entries);
        }
        let mut sorted: Vec<(usize, (Str, Value))> = entries.into_iter().enumerate().collect();
        let mut written = vec![None; sorted.len()];
        sort_by(&mut sorted, |(_, a), (_, b)| a.0.cmp(&b.0));
        let (mut keys, mut values) = (Vec::with_capacity(sorted.len()), Vec::with_capacity(sorted.len()));
        for (place, (key, value)) in sorted {
            if keys.last() == Some(&key) {
                values.pop();
            } else {
                written[place] = Some(keys.len() as u32);
                keys.push(key);
            }
            values.push(value);
        }
        Value::record(Keys::written_as(keys, written.into_iter().flatten().collect()), values, Role::Plain)
    }

    /// The value of a map that keeps its order.
    pub(crate) fn ordered_map(entries: Vec<(Str, Value)>) -> Value {
        Value::object_in_order(entries).with_order_mattering(true)
    }

    pub(crate) fn order_matters(&self) -> bool {
        self.as_object().is_some_and(|object| object.keys.order_matters())
    }

    /// An object as the value of a map that keeps its order, or of one that does not. Any other value stays as it is.
    pub(crate) fn with_order_mattering(self, matters: bool) -> Value {
        match self.as_object() {
            Some(object) if object.keys.order_matters() != matters && !object.keys.is_empty() => {
                Value::record(object.keys.copy(matters), object.values().to_vec(), object.role)
            }
            _ => self,
        }
    }

    /// Whether two maps that keep their order have the keys that they share in different orders.
    pub(crate) fn is_reordered(&self, other: &Value) -> bool {
        fn shared_keys<'a>(own: &'a Object, other: &'a Object) -> impl Iterator<Item = &'a Str> {
            own.in_written_order().map(|(key, _)| key).filter(|key| other.position(key).is_some())
        }
        let (Some(own), Some(other)) = (self.unmarked().as_object(), other.unmarked().as_object()) else {
            return false;
        };
        own.keys.order_matters() && other.keys.order_matters() && !shared_keys(own, other).eq(shared_keys(other, own))
    }

    /// Whether two values are equal, and have the same order wherever that matters.
    pub(crate) fn is_same(&self, other: &Value) -> bool {
        self == other && self.has_order_of(other)
    }

    fn has_order_of(&self, equal: &Value) -> bool {
        let (own, other) = (self.unmarked(), equal.unmarked());
        let mut parts = own.parts().iter().zip(other.parts());
        own.place() == other.place() || (!own.is_reordered(other) && parts.all(|(own, other)| own.has_order_of(other)))
    }
}

/// Whether two values are equal, and have the same order in each map that keeps one.
pub fn is_same(first: &Value, second: &Value) -> bool {
    first.is_same(second)
}
