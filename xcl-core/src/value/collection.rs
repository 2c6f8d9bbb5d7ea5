//! Lists and objects, each with a summary of what it holds so that no question walks it.

use std::ops::Deref;
use std::sync::LazyLock;

use triomphe::ThinArc;

use super::keys::{Keys, share};
use super::{Repr, Value, number};
use crate::base::sorting;
use crate::base::text::Str;

/// What one value counts towards the size limit, beside its text and its parts.
pub(crate) const VALUE_BYTES: u64 = 24;

/// Facts about a value and all its parts. It is packed so that an object's role fits in the same two words.
#[derive(Debug, Clone, Copy, Default)]
#[repr(Rust, packed(4))]
pub(crate) struct Summary {
    pub size: u64,
    pub depth: u16,
    pub sensitive: bool,
    pub unknown: bool,
}

impl Summary {
    /// That of an empty list or object.
    const EMPTY: Summary = Summary { size: VALUE_BYTES, depth: 1, sensitive: false, unknown: false };

    fn of_secret(inner: &Value) -> Summary {
        Summary { sensitive: true, ..inner.summary() }
    }

    fn of(parts: &[Value]) -> Summary {
        let mut all = Summary::EMPTY;
        for part in parts {
            let part = part.summary();
            all.size = all.size.saturating_add(part.size);
            all.depth = all.depth.max(part.depth.saturating_add(1));
            all.sensitive |= part.sensitive;
            all.unknown |= part.unknown;
        }
        all
    }
}

/// `None` is the empty list. It is the commonest, and threads would compete to count its clones.
#[derive(Debug, Clone)]
pub(crate) struct List(Option<ThinArc<ListHeader, Value>>);

#[derive(Debug)]
struct ListHeader {
    summary: Summary,
    /// In a `for`, the keys of a set are its elements. In every other way it is a list.
    is_set: bool,
}

impl List {
    pub fn items(&self) -> &[Value] {
        self.0.as_ref().map_or(&[], |list| &list.slice)
    }

    fn summary(&self) -> Summary {
        self.0.as_ref().map_or(Summary::EMPTY, |list| list.header.header.summary)
    }
}

/// What an object stands for. It is not part of the value: equality ignores it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Plain,
    /// An entity exactly as it was evaluated.
    Entity,
    /// An entity's `meta`, whose position plans and state ignore.
    Meta,
    /// The instances of a block with `for_each`, by key.
    Instances,
}

/// Values under sorted, distinct keys. Objects of one struct share their keys. `None` is `{}`, as for a list.
#[derive(Debug, Clone)]
pub(crate) struct Object(Option<ThinArc<ObjectHeader, Value>>);

#[derive(Debug)]
pub(crate) struct ObjectHeader {
    pub keys: Keys,
    pub role: Role,
    pub summary: Summary,
}

impl Deref for Object {
    type Target = ObjectHeader;

    fn deref(&self) -> &ObjectHeader {
        static EMPTY: LazyLock<ObjectHeader> =
            LazyLock::new(|| ObjectHeader { keys: Keys::default(), role: Role::Plain, summary: Summary::EMPTY });
        self.0.as_ref().map_or_else(|| &*EMPTY, |object| &object.header.header)
    }
}

impl Object {
    /// In the order of their keys.
    pub fn values(&self) -> &[Value] {
        self.0.as_ref().map_or(&[], |object| &object.slice)
    }

    pub fn position(&self, key: &str) -> Option<usize> {
        self.keys.position(key)
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.position(key).map(|index| &self.values()[index])
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Str, &Value)> {
        self.keys.iter().zip(self.values())
    }

    pub fn cloned(&self) -> impl Iterator<Item = (Str, Value)> {
        self.iter().map(|(key, value)| (key.clone(), value.clone()))
    }

    /// An object with the same keys and role, and other values.
    pub fn map(&self, mut change: impl FnMut(&Str, &Value) -> Value) -> Value {
        Value::record(self.keys.clone(), self.iter().map(|(key, value)| change(key, value)).collect(), self.role)
    }

    /// An object with the same keys, and values that were converted to some type. Sharing the keys of a struct is the
    /// proof that an object fits that struct, so the keys are shared only if no value has changed.
    pub fn with_converted(&self, values: Vec<Value>, role: Role) -> Value {
        let is_same = |(old, new): (&Value, &Value)| old.is_sensitive() == new.is_sensitive() && old == new;
        let is_unchanged = self.values().iter().zip(&values).all(is_same);
        Value::record(
            if is_unchanged { self.keys.clone() } else { self.keys.copy(self.keys.order_matters()) },
            values,
            role,
        )
    }
}

/// Sorts entries by their keys. Of a repeated key the last is kept.
pub(crate) fn sort_entries(entries: &mut Vec<(Str, Value)>) {
    if !entries.is_sorted_by(|a, b| a.0 < b.0) {
        entries.reverse();
        sorting::sort_by(entries, |a, b| a.0.cmp(&b.0));
        entries.dedup_by(|later, kept| later.0 == kept.0);
    }
}

impl Value {
    pub(crate) fn list(items: Vec<Value>) -> Value {
        Value::list_or_set(items, false)
    }

    /// A set of elements that are already sorted and distinct.
    pub(crate) fn set(items: Vec<Value>) -> Value {
        Value::list_or_set(items, true)
    }

    fn list_or_set(items: Vec<Value>, is_set: bool) -> Value {
        let header = ListHeader { summary: Summary::of(&items), is_set };
        Value(Repr::List(List((!items.is_empty()).then(|| share(header, items)))))
    }

    /// Whether it is a set that has elements.
    pub(crate) fn is_set(&self) -> bool {
        matches!(&self.0, Repr::List(List(Some(list))) if list.header.header.is_set)
    }

    /// An object of entries in any order; of a repeated key the last wins.
    pub(crate) fn object(mut entries: Vec<(Str, Value)>) -> Value {
        if entries.is_empty() {
            return Value(Repr::Object(Object(None)));
        }
        sort_entries(&mut entries);
        let keys = entries.iter_mut().map(|entry| std::mem::take(&mut entry.0)).collect();
        Value::record(keys, entries.into_iter().map(|entry| entry.1).collect(), Role::Plain)
    }

    /// An object of keys that are already sorted and distinct.
    pub(crate) fn record(keys: Keys, values: Vec<Value>, role: Role) -> Value {
        let mut summary = Summary::of(&values);
        summary.size = summary.size.saturating_add(keys.bytes());
        Value(Repr::Object(Object(Some(share(ObjectHeader { keys, role, summary }, values)))))
    }

    #[inline(always)]
    pub(crate) fn summary(&self) -> Summary {
        let scalar = |extra: usize| Summary { size: VALUE_BYTES + extra as u64, ..Summary::default() };
        match &self.0 {
            Repr::Null | Repr::Bool(_) | Repr::SmallNumber(_) | Repr::Opaque(_) => scalar(0),
            Repr::BigNumber(big) => scalar(number::bits(big) / 3),
            Repr::String(text) => scalar(text.len()),
            Repr::StandIn(stand_in) => scalar(stand_in.text.len()),
            Repr::List(list) => list.summary(),
            Repr::Object(object) => object.summary,
            Repr::Unknown { .. } => Summary { unknown: true, ..scalar(0) },
            Repr::Sensitive(inner) => Summary::of_secret(inner),
        }
    }

    /// Where a list or an object lies in memory, which is the same for its clones. An empty one may lie nowhere.
    pub(crate) fn place(&self) -> Option<usize> {
        match &self.0 {
            Repr::List(List(Some(list))) => Some(list.as_ptr().addr()),
            Repr::Object(Object(Some(object))) => Some(object.as_ptr().addr()),
            _ => None,
        }
    }

    /// Whether this is a list or an object that has no clone.
    pub(crate) fn is_unshared(&self) -> bool {
        match &self.0 {
            Repr::List(List(Some(list))) => ThinArc::strong_count(list) == 1,
            Repr::Object(Object(Some(object))) => ThinArc::strong_count(object) == 1,
            _ => false,
        }
    }

    /// A list or object with each part changed; any other value as it is.
    pub(crate) fn map_parts(&self, mut change: impl FnMut(&Value) -> Value) -> Value {
        match &self.0 {
            Repr::List(list) => Value::list_or_set(list.items().iter().map(change).collect(), self.is_set()),
            Repr::Object(object) => object.map(|_, part| change(part)),
            _ => self.clone(),
        }
    }

    /// Like `map_parts`, for a change that may give the parts other types.
    pub(crate) fn convert_parts(&self, convert: impl FnMut(&Value) -> Value) -> Value {
        match self.as_object() {
            Some(object) => object.with_converted(object.values().iter().map(convert).collect(), object.role),
            None => self.map_parts(convert),
        }
    }

    /// The elements of a list or the values of an object; empty for anything else.
    pub(crate) fn parts(&self) -> &[Value] {
        match &self.0 {
            Repr::List(list) => list.items(),
            Repr::Object(object) => object.values(),
            _ => &[],
        }
    }
}
