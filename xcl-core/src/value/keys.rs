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

/// Sorted, distinct keys.
#[derive(Debug, Clone)]
pub(crate) struct Keys(ThinArc<KeysHeader, Str>);

#[derive(Debug)]
struct KeysHeader {
    /// The length of all the keys.
    bytes: u64,
    /// The Rust type whose `to_value` made the object, if one did.
    made_by: Option<fn() -> TypeId>,
}

impl Keys {
    pub fn of(names: &[&'static str]) -> Keys {
        names.iter().copied().map(Str::from_static_str).collect()
    }

    pub fn new(keys: Vec<Str>, made_by: Option<fn() -> TypeId>) -> Keys {
        Keys(share(KeysHeader { bytes: keys.iter().map(|key| key.len() as u64).sum(), made_by }, keys))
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
