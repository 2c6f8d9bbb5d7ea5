//! What an operator may ask of a plan.

use serde::{Deserialize, Serialize};

/// What [`Engine::plan_with`](crate::Engine::plan_with) does differently from a plain plan.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[must_use]
pub struct PlanOptions {
    pub(in crate::engine) targets: Vec<String>,
    pub(in crate::engine) replacements: Vec<String>,
    pub(in crate::engine) skips_reads: bool,
}

impl PlanOptions {
    /// The options of a plain plan.
    pub fn new() -> Self {
        Self::default()
    }

    /// Plans only this resource, block or module, and what it needs. It can be given several times.
    pub fn target(mut self, address: impl Into<String>) -> Self {
        self.targets.push(address.into());
        self
    }

    /// Replaces this resource, or those of this block or module, whatever their status. `prevent_destroy` still holds.
    pub fn replace(mut self, address: impl Into<String>) -> Self {
        self.replacements.push(address.into());
        self
    }

    /// With `false`, saved resources are trusted and not read. Lookups and imports still are.
    pub fn refresh(mut self, reads: bool) -> Self {
        self.skips_reads = !reads;
        self
    }
}
