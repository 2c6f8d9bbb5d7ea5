//! How one loaded configuration differs from another.

use foldhash::HashMap;
use serde::Serialize;

use super::diff::{Change, changes, output_changes};
use crate::base::address::Address;
use crate::convert::paths::Checkout;
use crate::run::Entry;
use crate::schema::{Schema, Sort};
use crate::value::Value;

/// How an entity, an output or the settings differ between two configurations.
///
/// It serializes as `address`, `kind` and `changes`. A secret that changed is among them, as `(sensitive)`.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Difference {
    address: Address,
    kind: DifferenceKind,
    changes: Vec<Change>,
}

/// Which of two configurations have what a [`Difference`] is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DifferenceKind {
    /// Only the newer.
    Added,
    /// Only the older.
    Removed,
    /// Both, with different values.
    Changed,
}

impl Difference {
    /// The address. That of the settings is `settings`.
    pub fn address(&self) -> &Address {
        &self.address
    }

    /// Whether it is added, removed or changed.
    pub fn kind(&self) -> DifferenceKind {
        self.kind
    }

    /// The values that differ, by path. The one path of an output is `value`.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }
}

/// One of two configurations that are compared.
pub struct Side<'a> {
    /// Its types.
    pub schema: &'a Schema,
    /// What it holds.
    pub entries: &'a [Entry],
    /// Where it lies.
    pub checkout: Checkout,
}

impl Side<'_> {
    fn compared(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.sort != Sort::Variable)
    }

    fn value(&self, entry: &Entry) -> Value {
        self.checkout.relative(self.schema, entry.sort, &entry.value)
    }

    fn changes(&self, entry: &Entry, old: Option<&Value>, new: Option<&Value>) -> Vec<Change> {
        match entry.sort {
            Sort::Output => output_changes(old, new),
            sort => changes(self.schema, sort, old, new),
        }
    }
}

/// What is removed, readers first, and then what is added or changed, dependencies first.
pub fn differences(older: &Side<'_>, newer: &Side<'_>) -> Vec<Difference> {
    let mut left: HashMap<&Address, &Entry> = older.compared().map(|entry| (&entry.address, entry)).collect();
    let mut present = Vec::new();
    for entry in newer.compared() {
        let old = left.remove(&entry.address).map(|old| older.value(old));
        let changes = newer.changes(entry, old.as_ref(), Some(&newer.value(entry)));
        let kind = if old.is_some() { DifferenceKind::Changed } else { DifferenceKind::Added };
        if old.is_none() || !changes.is_empty() {
            present.push(Difference { address: entry.address.clone(), kind, changes });
        }
    }
    let removed = older.entries.iter().rev().filter(|entry| left.contains_key(&entry.address)).map(|entry| {
        let changes = older.changes(entry, Some(&older.value(entry)), None);
        Difference { address: entry.address.clone(), kind: DifferenceKind::Removed, changes }
    });
    removed.chain(present).collect()
}
