//! What state remembers of the configuration that it was last applied from.

use serde::{Deserialize, Serialize};
use xcl_core::diagnostic::Problem;

use super::store::{Header, unreadable};

/// The inputs of the last apply without targets.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct AppliedFrom {
    /// Empty if it is not known.
    pub path: String,
    /// The required ones. `None` if they are not known, as before format 3.
    pub overlays: Option<Vec<String>>,
    pub variable_files: Option<Vec<String>>,
}

impl AppliedFrom {
    /// Reads the `origin` of a header. Before format 3 that is the path alone.
    pub fn read(header: &Header) -> Result<AppliedFrom, Problem> {
        if header.format < 3 {
            return Ok(AppliedFrom { path: header.origin.clone(), ..AppliedFrom::default() });
        }
        serde_json::from_str(&header.origin).map_err(|_| unreadable("its origin"))
    }

    pub fn to_text(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}
