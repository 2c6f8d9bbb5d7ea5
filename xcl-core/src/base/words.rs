//! The names of the attributes and blocks that are the language's own. A program's field of the same name comes first.

pub(crate) const DISABLED: &str = "disabled";
pub(crate) const DEPENDS_ON: &str = "depends_on";
pub(crate) const FOR_EACH: &str = "for_each";
pub(crate) const LIFECYCLE: &str = "lifecycle";
pub(crate) const VALIDATION: &str = "validation";

/// The keyword of a run-time provider's settings, and the attribute that picks them.
pub(crate) const PROVIDER: &str = "provider";
/// The name of the settings that serve where none are picked.
pub(crate) const DEFAULT_SETTINGS: &str = "default";
