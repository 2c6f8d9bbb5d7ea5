//! What only the types have that are described at run time, and have no Rust type.

use serde::{Deserialize, Serialize};

use super::{Field, Kind, Schema, Sort};
use crate::base::words::DEFAULT_SETTINGS;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct RunTimeKind {
    /// The place of the kind whose entities are its provider's settings; `None` for that kind itself.
    pub settings: Option<u32>,
}

/// A field of such a type. It takes a secret whatever its type is, and keeps it one.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RunTimeField {
    /// If it is not written, its provider may give it a value.
    pub is_filled: bool,
    /// Its provider gets it, and state does not.
    pub is_write_only: bool,
    pub least_blocks: u32,
    /// 0 if there is no limit.
    pub most_blocks: u32,
}

impl Field {
    pub fn is_filled_by_provider(&self) -> bool {
        self.run_time.is_some_and(|field| field.is_filled)
    }

    pub fn is_write_only(&self) -> bool {
        self.run_time.is_some_and(|field| field.is_write_only)
    }

    /// Whether it is a list of blocks that must not be empty.
    pub fn needs_blocks(&self) -> bool {
        self.run_time.is_some_and(|field| field.least_blocks > 0)
    }
}

impl Kind {
    /// The header of a block to show as an example. A provider's settings get the name under which they are used unasked.
    pub fn sample_header(&self, name: &str) -> String {
        let is_settings = self.run_time.as_ref().is_some_and(|kind| kind.settings.is_none());
        self.header(if is_settings { DEFAULT_SETTINGS } else { name })
    }
}

impl Schema {
    /// Whether a type was described at run time. The provider of such a type plans its own changes.
    pub fn is_run_time(&self, sort: Sort) -> bool {
        self.kind(sort).run_time.is_some()
    }

    /// The sort of the entities that hold the settings for a run-time type's provider.
    pub(crate) fn provider_settings(&self, sort: Sort) -> Option<Sort> {
        self.kind(sort).run_time.as_ref()?.settings.map(Sort::Entity)
    }
}
