//! Lets small objects with the same keys share them, as the objects of one struct do.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashMap;

use super::Value;
use super::collection::Role;
use super::keys::Keys;
use crate::base::text::Str;

/// An object with more keys than this has its own.
const MOST_KEYS: usize = 16;
/// How many sets of keys are remembered.
const PLACES: u64 = 256;

/// The keys of recent objects. Each set has the place that its hash gives it, until another takes that.
#[derive(Default)]
pub(crate) struct KeySets(HashMap<u64, Keys>);

impl KeySets {
    /// Like [`Value::object_in_order`].
    pub fn object(&mut self, entries: Vec<(Str, Value)>) -> Value {
        if !(1..=MOST_KEYS).contains(&entries.len()) {
            return Value::object_in_order(entries);
        }
        let keys = || entries.iter().map(|(key, _)| key);
        let mut hasher = self.0.hasher().build_hasher();
        keys().for_each(|key| key.hash(&mut hasher));
        let known = self.0.entry(hasher.finish() % PLACES).or_default();
        if !known.written_order().map(|position| &known[position]).eq(keys()) {
            let object = Value::object_in_order(entries);
            *known = object.as_object().map(|object| object.keys.clone()).unwrap_or_default();
            return object;
        }
        let mut values = vec![Value::NULL; entries.len()];
        known.written_order().zip(entries).for_each(|(position, (_, value))| values[position] = value);
        Value::record(known.clone(), values, Role::Plain)
    }
}
