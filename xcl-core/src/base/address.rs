//! The name of an entity.

use std::fmt;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::text::Str;

/// Where an entity stands: its modules, type, subtype and name. It prints as the language writes it, such as
/// `module.site.database.postgres.main`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    pub(crate) modules: Arc<[Str]>,
    pub(crate) type_name: Str,
    /// Empty when there is none, as is `name`.
    pub(crate) subtype: Str,
    pub(crate) name: Str,
}

impl Address {
    /// The modules that hold the entity, outermost first.
    pub fn modules(&self) -> impl ExactSizeIterator<Item = &str> {
        self.modules.iter().map(Str::as_str)
    }

    /// The block's keyword, such as `database` or `output`.
    pub fn type_name(&self) -> &str {
        &self.type_name
    }

    /// The subtype, if the type has one.
    pub fn subtype(&self) -> Option<&str> {
        Some(self.subtype.as_str()).filter(|subtype| !subtype.is_empty())
    }

    /// The name; a singleton has none.
    pub fn name(&self) -> Option<&str> {
        Some(self.name.as_str()).filter(|name| !name.is_empty())
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nested = !self.modules.is_empty();
        // A module inside another is `module.a.b`: the keyword is written once.
        let type_name = Some(self.type_name()).filter(|name| !(nested && *name == "module"));
        let parts = nested.then_some("module").into_iter().chain(self.modules()).chain(type_name);
        let mut text = smol_str::SmolStrBuilder::new();
        for (index, part) in parts.chain(self.subtype()).chain(self.name()).enumerate() {
            text.push_str(if index == 0 { "" } else { "." });
            text.push_str(part);
        }
        f.pad(&text.finish())
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Address({self})")
    }
}

/// An address serializes as its text.
impl Serialize for Address {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Why `name` cannot name an entity, if it cannot.
pub(crate) fn name_fault(name: &str) -> Option<&'static str> {
    if name.is_empty() {
        Some("a name cannot be empty")
    } else if !name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_' || b == b'-') {
        Some("a name is made of the letters A to Z and a to z, digits, `_` and `-`")
    } else if name.bytes().all(|b| b.is_ascii_digit()) {
        Some("a name cannot be digits alone")
    } else if matches!(name, "resource" | "module" | "output" | "variable") {
        Some("`resource`, `module`, `output` and `variable` are reserved words")
    } else {
        None
    }
}
