//! The name of an entity.

use std::fmt::{self, Write};
use std::sync::Arc;

use lean_string::LeanString;
use serde::{Serialize, Serializer};

use super::path::{Segment, is_bare, spell};
use super::text::{Str, is_control, quote};

/// Where an entity stands: its modules, type, subtype and name, with the key of each that `for_each` repeats. It
/// prints as the language writes it, such as `module.site["eu"].database.postgres.main`. A name with other marks
/// than `_` and `-`, which only a type with `any_name` has, prints in quotes: `upstream."api.example.com"`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    pub(crate) modules: Arc<[Name]>,
    pub(crate) type_name: Str,
    /// Empty when there is none, as is `name`.
    pub(crate) subtype: Str,
    pub(crate) name: Name,
}

/// The name of a block, or of one instance of it: `web`, or `web["eu"]`.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Name {
    /// The name in the block's header.
    pub block: Str,
    instance: Option<Arc<InstanceName>>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct InstanceName {
    key: Str,
    label: Str,
}

impl Name {
    pub fn new(block: Str, key: Option<Str>) -> Name {
        let instance = key.map(|key| Arc::new(InstanceName { label: instance_label(&block, &key), key }));
        Name { block, instance }
    }

    pub fn key(&self) -> Option<&Str> {
        self.instance.as_ref().map(|instance| &instance.key)
    }

    /// Gives the last step a key. If that has one already, the earlier key was a name, as in `upstream["a.b"]["eu"]`.
    pub fn add_key(steps: &mut Vec<Name>, key: Str) -> Option<()> {
        let last = steps.pop()?;
        steps.extend(last.key().map(|_| Name::new(last.block.clone(), None)));
        steps.push(Name::new(last.key().unwrap_or(&last.block).clone(), Some(key)));
        Some(())
    }

    /// What programs get as the name: `web`, or `web-eu`.
    pub fn label(&self) -> &Str {
        self.instance.as_ref().map_or(&self.block, |instance| &instance.label)
    }

    fn write(&self, text: &mut impl Write) -> fmt::Result {
        if is_bare(&self.block) || self.block.is_empty() {
            text.write_str(&self.block)?;
        } else {
            text.write_str(&spell([&Segment::Field(self.block.clone())]))?;
        }
        match self.key() {
            Some(key) => write!(text, "[{}]", quote(key)),
            None => Ok(()),
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f)
    }
}

/// A key is any text, and programs rely on a label being a valid name.
fn instance_label(block: &str, key: &str) -> Str {
    let mut label = LeanString::new();
    label.push_str(block);
    label.push('-');
    for c in key.chars() {
        match c {
            _ if c.is_ascii_alphanumeric() || c == '-' => label.push(c),
            _ if c.is_ascii() => label.push('_'),
            _ => _ = write!(label, "u{:04x}", u32::from(c)),
        }
    }
    label.into()
}

/// The word that the address of the settings consists of.
pub(crate) const SETTINGS: &str = "settings";

impl Address {
    /// The address of a program's settings, for a `Finding` about one of them.
    pub fn settings() -> Address {
        let type_name = Str::from_static_str(SETTINGS);
        Address { modules: [].into(), type_name, subtype: Str::default(), name: Name::default() }
    }

    /// The modules that hold the entity, outermost first. An instance of a module is given by its label, such as
    /// `site-eu`.
    pub fn modules(&self) -> impl ExactSizeIterator<Item = &str> {
        self.modules.iter().map(|module| module.label().as_str())
    }

    /// The block's keyword, such as `database` or `output`.
    pub fn type_name(&self) -> &str {
        &self.type_name
    }

    /// The subtype, if the type has one.
    pub fn subtype(&self) -> Option<&str> {
        Some(self.subtype.as_str()).filter(|subtype| !subtype.is_empty())
    }

    /// The name; a singleton has none. For an instance it is the label, such as `web-eu`.
    pub fn name(&self) -> Option<&str> {
        Some(self.name.label().as_str()).filter(|name| !name.is_empty())
    }

    /// The key, if the entity is an instance of a block with `for_each`.
    pub fn key(&self) -> Option<&str> {
        self.name.key().map(Str::as_str)
    }

    /// The labels of the modules, as `meta.module` gives them: `site-eu.inner`.
    pub(crate) fn module_path(&self) -> Str {
        if self.modules.is_empty() { Str::default() } else { self.modules().collect::<Vec<_>>().join(".").into() }
    }

    /// The steps of an address, which is a path in which each name has at most one key. There is at least one.
    pub(crate) fn steps(path: &[Segment]) -> Option<Vec<Name>> {
        let mut steps: Vec<Name> = Vec::new();
        for segment in path {
            match segment {
                Segment::Field(name) => steps.push(Name::new(name.clone(), None)),
                key => Name::add_key(&mut steps, key.word())?,
            }
        }
        (!steps.is_empty()).then_some(steps)
    }

    fn write(&self, text: &mut impl Write) -> fmt::Result {
        text.write_str(if self.modules.is_empty() { &self.type_name } else { "module" })?;
        for module in self.modules.iter() {
            write!(text, ".{module}")?;
        }
        // A module inside another is `module.a.b`: the keyword is written once.
        if !self.modules.is_empty() && self.type_name != "module" {
            write!(text, ".{}", self.type_name)?;
        }
        if !self.subtype.is_empty() {
            text.write_char('.')?;
            text.write_str(&self.subtype)?;
        }
        if !self.name.block.is_empty() {
            text.write_char('.')?;
            self.name.write(text)?;
        }
        Ok(())
    }

    /// The address as it prints.
    pub(crate) fn to_text(&self) -> Str {
        let mut text = LeanString::new();
        _ = self.write(&mut text);
        text.into()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if f.width().is_none() && f.precision().is_none() {
            return self.write(f);
        }
        let mut text = String::new();
        self.write(&mut text)?;
        f.pad(&text)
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

/// The address of the block that an instance belongs to: `app.web` for `app.web["eu"]`. `None` for any other entity.
pub fn repeated_block(instance: &Address) -> Option<Address> {
    instance.key()?;
    Some(Address { name: Name::new(instance.name.block.clone(), None), ..instance.clone() })
}

/// Why `name` cannot name an entity of a type with `any_name`, if it cannot.
pub(crate) fn any_name_fault(name: &str) -> Option<&'static str> {
    if name.is_empty() {
        name_fault(name)
    } else {
        name.contains(is_control).then_some("a name cannot hold a control character")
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
