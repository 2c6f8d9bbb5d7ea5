//! What tells that a file or a directory has changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// How each path was when it was last looked at; `None` if it was missing.
pub(super) type Stamps = BTreeMap<PathBuf, Option<Stamp>>;

/// The time of a directory changes with the names in it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
    created: Option<SystemTime>,
}

pub(super) fn stamp(path: &Path) -> Option<Stamp> {
    let found = path.metadata().ok()?;
    Some(Stamp { length: found.len(), modified: found.modified().ok(), created: found.created().ok() })
}
