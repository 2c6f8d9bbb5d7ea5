//! The keys of an object, which objects of one shape share.

use std::any::TypeId;
use std::cmp::Ordering;
use std::ops::Deref;

use triomphe::{HeaderWithLength, ThinArc};

use crate::base::text::Str;

/// A header and some items, shared, in one allocation behind one pointer.
pub(super) fn share<H, T>(header: H, items: Vec<T>) -> ThinArc<H, T> {
    triomphe::Arc::into_thin(triomphe::Arc::from_header_and_vec(HeaderWithLength::new(header, items.len()), items))
}

/// Sorted, distinct keys. The order in which they were written is kept beside them, and equality ignores it.
#[derive(Debug, Clone)]
pub(crate) struct Keys(ThinArc<KeysHeader, Str>);

#[derive(Debug)]
struct KeysHeader {
    /// The length of all the keys.
    bytes: u64,
    /// The Rust type whose `to_value` made the object, if one did.
    made_by: Option<fn() -> TypeId>,
    /// The positions of the keys in written order; empty if that is their sorted order.
    written: Box<[u32]>,
    /// They are those of a map that keeps its order, so that another order is a change.
    order_matters: bool,
}

impl Keys {
    pub fn of(names: &[&'static str]) -> Keys {
        names.iter().copied().map(Str::from_static_str).collect()
    }

    pub fn new(keys: Vec<Str>, made_by: Option<fn() -> TypeId>) -> Keys {
        Keys::with_header(keys, made_by, Box::default(), false)
    }

    /// `written` has the position of each key, in written order.
    pub fn written_as(keys: Vec<Str>, written: Box<[u32]>) -> Keys {
        Keys::with_header(keys, None, written, false)
    }

    /// The same keys in the same written order, which no other object shares.
    pub fn copy(&self, order_matters: bool) -> Keys {
        Keys::with_header(self.to_vec(), None, self.0.header.header.written.clone(), order_matters)
    }

    fn with_header(keys: Vec<Str>, made_by: Option<fn() -> TypeId>, written: Box<[u32]>, order_matters: bool) -> Keys {
        let bytes = keys.iter().map(|key| key.len() as u64).sum();
        Keys(share(KeysHeader { bytes, made_by, written, order_matters }, keys))
    }

    pub fn order_matters(&self) -> bool {
        self.0.header.header.order_matters
    }

    /// The position of the key that was written after `count` others.
    pub fn written_after(&self, count: usize) -> usize {
        self.0.header.header.written.get(count).map_or(count, |position| *position as usize)
    }

    /// The positions of the keys, in written order.
    pub fn written_order(&self) -> impl ExactSizeIterator<Item = usize> {
        (0..self.len()).map(|count| self.written_after(count))
    }

    /// The positions of the keys as they are printed: in written order where that matters, and else sorted.
    pub fn shown_order(&self) -> impl ExactSizeIterator<Item = usize> {
        (0..self.len()).map(|count| if self.order_matters() { self.written_after(count) } else { count })
    }

    pub fn bytes(&self) -> u64 {
        self.0.header.header.bytes
    }

    pub fn made_by(&self) -> Option<TypeId> {
        self.0.header.header.made_by.map(|id| id())
    }

    /// Whether one is a clone of the other.
    pub fn is_shared_with(&self, other: &Keys) -> bool {
        self.0.as_ptr() == other.0.as_ptr()
    }

    /// The place of a key. Among a few, the first byte leads to it, or close to it.
    pub fn position(&self, key: &str) -> Option<usize> {
        if self.len() > 32 {
            return self.binary_search_by(|candidate| candidate.as_str().cmp(key)).ok();
        }
        let start =
            if self.len() > 4 { self.partition_point(|other| other.bytes().next() < key.bytes().next()) } else { 0 };
        (start..self.len()).find(|index| self[*index] == key)
    }
}

impl Deref for Keys {
    type Target = [Str];

    fn deref(&self) -> &[Str] {
        &self.0.slice
    }
}

impl From<Vec<Str>> for Keys {
    fn from(keys: Vec<Str>) -> Keys {
        Keys::new(keys, None)
    }
}

impl FromIterator<Str> for Keys {
    fn from_iter<I: IntoIterator<Item = Str>>(keys: I) -> Keys {
        Vec::from_iter(keys).into()
    }
}

impl Default for Keys {
    fn default() -> Keys {
        Vec::new().into()
    }
}

impl PartialEq for Keys {
    fn eq(&self, other: &Keys) -> bool {
        self.is_shared_with(other) || **self == **other
    }
}

impl Eq for Keys {}

impl Ord for Keys {
    fn cmp(&self, other: &Keys) -> Ordering {
        if self.is_shared_with(other) { Ordering::Equal } else { (**self).cmp(other) }
    }
}

impl PartialOrd for Keys {
    fn partial_cmp(&self, other: &Keys) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
