//! What xcl knows of an entity beside its fields.

use std::fmt;
use std::path::Path;
use std::sync::LazyLock;

use serde::Serialize;

use super::Value;
use super::collection::Role;
use super::keys::Keys;
use crate::base::address::Address;
use crate::base::text::Str;
use crate::base::words::{DEPENDS_ON, DISABLED};

/// The fields that every entity has beside its own.
pub(crate) const BUILT_IN: [&str; 3] = [DEPENDS_ON, DISABLED, "meta"];

/// Their keys in an entity of a run-time type that has a field of the same name.
pub(crate) const SET_ASIDE: [&str; 3] = ["(depends_on)", DISABLED_SET_ASIDE, META_SET_ASIDE];
pub(crate) const DISABLED_SET_ASIDE: &str = "(disabled)";
pub(crate) const META_SET_ASIDE: &str = "(meta)";

/// The keys of `meta` as a value, sorted.
pub(crate) static KEYS: LazyLock<Keys> =
    LazyLock::new(|| Keys::of(&["column", "file", "id", "line", "module", "name", "subtype", "type"]));

/// The keys of an instance's `meta`, which has its `key` too.
pub(crate) static INSTANCE_KEYS: LazyLock<Keys> =
    LazyLock::new(|| Keys::of(&["column", "file", "id", "key", "line", "module", "name", "subtype", "type"]));

/// An entity's identity and place, given to a field marked `#[xcl(meta)]`.
///
/// Two are equal whatever their file, line and column.
#[derive(Clone, Default, Eq, Serialize)]
#[serde(transparent)]
pub struct Meta(Box<Fields>);

/// Boxed, so that a struct with an `Option` of an entity stays small.
#[derive(Clone, Default, PartialEq, Eq, Serialize)]
#[serde(rename = "Meta")]
struct Fields {
    id: Str,
    name: Str,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<Str>,
    #[serde(rename = "type")]
    type_name: Str,
    subtype: Str,
    module: Str,
    file: Str,
    line: usize,
    column: usize,
    disabled: bool,
    depends_on: Vec<String>,
}

impl Meta {
    /// The entity's whole address.
    pub fn id(&self) -> &str {
        &self.0.id
    }

    /// The name; empty for a singleton. For an instance it is the label, such as `web-eu`.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The key, if the entity is an instance of a block with `for_each`.
    pub fn key(&self) -> Option<&str> {
        self.0.key.as_deref()
    }

    /// The block's keyword.
    pub fn type_name(&self) -> &str {
        &self.0.type_name
    }

    /// The subtype; empty if there is none.
    pub fn subtype(&self) -> &str {
        &self.0.subtype
    }

    /// The modules that hold the entity, as `a.b`; empty at the root.
    pub fn module(&self) -> &str {
        &self.0.module
    }

    /// The absolute path of the file; empty for an entity that was read from state.
    pub fn file(&self) -> &Path {
        Path::new(self.0.file.as_str())
    }

    /// The line of the block, from 1; 0 for an entity that was read from state.
    pub fn line(&self) -> usize {
        self.0.line
    }

    /// The column of the block, from 1; 0 for an entity that was read from state.
    pub fn column(&self) -> usize {
        self.0.column
    }

    /// The entity's `disabled`.
    pub fn disabled(&self) -> bool {
        self.0.disabled
    }

    /// The entity's `depends_on`, as written.
    pub fn depends_on(&self) -> &[String] {
        &self.0.depends_on
    }

    /// Reads the built-in fields of an entity's value.
    pub(crate) fn of(entity: &Value) -> Meta {
        let meta = entity.field("meta");
        let text = |key| meta.field(key).to_text().unwrap_or_default();
        let number = |key| meta.field(key).as_u64().unwrap_or(0) as usize;
        Meta(Box::new(Fields {
            id: text("id"),
            name: text("name"),
            key: meta.get("key").and_then(Value::as_str).map(Str::from),
            type_name: text("type"),
            subtype: text("subtype"),
            module: text("module"),
            file: text("file"),
            line: number("line"),
            column: number("column"),
            disabled: entity.field(DISABLED).as_bool().unwrap_or(false),
            depends_on: entity.field(DEPENDS_ON).parts().iter().filter_map(Value::as_str).map(String::from).collect(),
        }))
    }

    pub(crate) fn named(subtype: Str, name: Str) -> Meta {
        Meta(Box::new(Fields { subtype, name, ..Fields::default() }))
    }

    /// What `meta` reads as in configuration.
    pub(crate) fn into_value(self) -> Value {
        self.0.into_value()
    }
}

/// What `meta` reads as for the entity at an address, whose block starts at a line and a column.
pub(crate) fn value_at(address: &Address, file: Str, (line, column): (usize, usize)) -> Value {
    let fields = Fields {
        id: address.to_text(),
        name: address.name.label().clone(),
        key: address.name.key().cloned(),
        type_name: address.type_name.clone(),
        subtype: address.subtype.clone(),
        module: address.module_path(),
        file,
        line,
        column,
        ..Fields::default()
    };
    fields.into_value()
}

impl Fields {
    fn into_value(self) -> Value {
        let [file, id, module, name, subtype, type_name] =
            [self.file, self.id, self.module, self.name, self.subtype, self.type_name].map(Value::string);
        let (column, line) = (self.column.into(), self.line.into());
        match self.key.map(Value::string) {
            None => {
                Value::record(KEYS.clone(), vec![column, file, id, line, module, name, subtype, type_name], Role::Meta)
            }
            Some(key) => {
                let values = vec![column, file, id, key, line, module, name, subtype, type_name];
                Value::record(INSTANCE_KEYS.clone(), values, Role::Meta)
            }
        }
    }
}

impl PartialEq for Meta {
    fn eq(&self, other: &Meta) -> bool {
        (self.id(), self.disabled(), self.depends_on()) == (other.id(), other.disabled(), other.depends_on())
    }
}

impl fmt::Debug for Meta {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Fields { id, name, key, type_name, subtype, module, file, line, column, disabled, depends_on } = &*self.0;
        f.debug_struct("Meta")
            .field("id", id)
            .field("name", name)
            .field("key", key)
            .field("type_name", type_name)
            .field("subtype", subtype)
            .field("module", module)
            .field("file", file)
            .field("line", line)
            .field("column", column)
            .field(DISABLED, disabled)
            .field(DEPENDS_ON, depends_on)
            .finish()
    }
}
