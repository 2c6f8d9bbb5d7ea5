//! Finds what is written twice.

use std::hash::Hash;

use foldhash::HashMap;

/// The first value that was added under each key. Most often there is one key, which allocates nothing.
pub(crate) struct Firsts<K, V> {
    earliest: Option<(K, V)>,
    others: HashMap<K, V>,
}

impl<K, V> Default for Firsts<K, V> {
    fn default() -> Self {
        Firsts { earliest: None, others: HashMap::default() }
    }
}

impl<K: Copy + Eq + Hash, V: Copy> Firsts<K, V> {
    /// Gives the first value under this key, which is `value` if the key is new.
    pub fn add(&mut self, key: K, value: V) -> V {
        match *self.earliest.get_or_insert((key, value)) {
            (earliest, first) if earliest == key => first,
            _ => *self.others.entry(key).or_insert(value),
        }
    }
}
