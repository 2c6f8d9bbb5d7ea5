//! The schema: plain data that drives checking, decoding, errors, docs and templates.

pub(crate) mod body_rules;
pub(crate) mod built_in;
mod describe;
mod forms;
mod includes;
mod json;
pub(crate) mod rules;
mod run_time;
mod sort;
pub mod table;
mod types;
mod variants;
mod words;

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

pub(crate) use crate::base::address::SETTINGS;
use crate::base::text::{Str, quote};
use crate::value::error::ValueError;
use crate::value::keys::Keys;
use crate::value::{Value, collection};
use body_rules::Count;
pub(crate) use built_in::Reading;
pub(crate) use forms::ValueKind;
pub(crate) use run_time::{RunTimeField, RunTimeKind};
pub use sort::Sort;
use table::Validator;
pub(crate) use types::{Choice, Restriction, Type};
pub use types::{Form, Scalar};
pub(crate) use variants::{Variant, VariantOf};
pub(crate) use words::Level;

/// An entity as its Rust type.
pub type Typed = Box<dyn Any + Send + Sync>;

/// The types and functions of one program.
#[derive(Clone, Default)]
pub struct Schema {
    pub(crate) kinds: Vec<Kind>,
    pub(crate) structs: Vec<Struct>,
    pub(crate) functions: BTreeMap<Str, Function>,
    /// What the root's own attributes and blocks are read as.
    pub(crate) settings: Option<Kind>,
    /// The configuration is one file that is read as the settings, whose fields then win over every type.
    pub(crate) is_single_file: bool,
    /// It was read from JSON, so a value may be unknown only because the program's code is not here.
    pub(crate) is_detached: bool,
    /// An attribute, a block or a key that the program's types lack is only a warning.
    pub allows_unknown_keys: bool,
}

/// A registered type.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Kind {
    pub name: Str,
    #[serde(default, skip_serializing_if = "Str::is_empty")]
    pub subtype: Str,
    /// Other subtypes that mean this one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<Str>,
    /// The key that names the subtype in a table of a data file, if it is not `type`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tag: Option<Str>,
    pub singleton: bool,
    /// Its names are any text without control characters.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub any_name: bool,
    pub provider: bool,
    /// It is read in each plan, and never created or destroyed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lookup: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run_time: Option<RunTimeKind>,
    #[serde(rename = "struct")]
    pub body: usize,
    #[serde(skip)]
    pub build: Option<Build>,
    #[serde(skip)]
    pub version: table::Version,
}

pub(crate) type Build = fn(&Value) -> Result<Typed, ValueError>;

impl Kind {
    /// The kind of the settings, whose struct is at this place.
    pub fn settings(body: usize) -> Kind {
        Kind { name: Str::from_static_str(SETTINGS), singleton: true, body, ..Kind::default() }
    }

    /// The key that names the subtype in a table of a TOML, YAML or JSON file.
    #[cfg(feature = "data")]
    pub fn tag(&self) -> &str {
        self.tag.as_deref().unwrap_or(table::DEFAULT_TAG)
    }

    /// Whether a word is its subtype, or an alias of that.
    pub fn has_subtype(&self, word: &str) -> bool {
        self.subtype == word || self.aliases.iter().any(|alias| alias == word)
    }

    /// As it was registered: `database.postgres`.
    pub fn title(&self) -> String {
        if self.subtype.is_empty() { self.name.to_string() } else { format!("{}.{}", self.name, self.subtype) }
    }

    /// The header of a block of this type.
    pub fn header(&self, name: &str) -> String {
        let labels = [self.subtype.as_str(), if self.singleton { "" } else { name }]
            .into_iter()
            .filter(|label| !label.is_empty());
        labels.fold(self.name.to_string(), |header, label| format!("{header} {}", quote(label)))
    }
}

/// A struct with what is flattened into it, an enum with data, or one variant of that.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Struct {
    pub name: Str,
    pub doc: Str,
    pub entity: bool,
    pub fields: Vec<Field>,
    /// The map that takes the attributes that no field does. In a value, its entries stand beside the fields.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rest: Option<Box<Field>>,
    /// The key that names the variant, in an enum that is no entity and in its variants; else empty.
    #[serde(default, skip_serializing_if = "Str::is_empty")]
    pub tag: Str,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variants: Vec<Variant>,
    /// The name of the field that a value which is no object stands for; empty if there is none.
    #[serde(default, skip_serializing_if = "Str::is_empty")]
    pub shorthand: Str,
    /// It is an untagged enum, and each of its fields is a variant with the type that the variant takes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub untagged: bool,
    #[serde(skip)]
    pub variant_of: Option<VariantOf>,
    /// The sorted keys of its values, those of `rest` aside. A variant has its tag among them. An entity has its
    /// built-in fields, and not its labels.
    #[serde(skip)]
    pub keys: Keys,
    /// For an entity, the places of its [built-in fields](crate::value::meta::BUILT_IN) among the keys.
    #[serde(skip)]
    pub built_in_slots: [Option<usize>; 3],
    /// One of its fields takes only a certain number of blocks.
    #[serde(skip)]
    pub counts_blocks: bool,
    /// The index of the field that has each name or alias.
    #[serde(skip)]
    pub by_name: HashMap<Str, usize>,
    #[serde(skip)]
    pub validate: Option<Validator>,
    #[serde(skip)]
    pub id: Option<TypeId>,
    /// Its fields are not known, as in `check_config!`.
    #[serde(skip)]
    pub open: bool,
    /// If it is open, the names that it is assumed to have.
    #[serde(skip)]
    pub assumed: Vec<&'static str>,
}

impl Struct {
    /// The field with this name or alias, and its index.
    pub fn field(&self, name: &str) -> Option<(usize, &Field)> {
        let index = *self.by_name.get(name)?;
        Some((index, &self.fields[index]))
    }

    pub fn label(&self) -> Option<&Field> {
        self.fields.iter().rfind(|field| field.role == Role::Label)
    }

    /// The fields that configuration writes in a body.
    pub fn settable(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(|field| matches!(field.role, Role::Attribute | Role::Block))
    }

    /// The place of a key among `keys`.
    pub fn slot(&self, key: &str) -> Option<usize> {
        self.keys.position(key)
    }

    /// Whether a name is a field's, the tag or built in, so that `rest` does not take it.
    pub fn has_key(&self, name: &str) -> bool {
        self.slot(name).is_some() || self.field(name).is_some()
    }

    /// The type of what its values hold under a key.
    pub fn type_of(&self, key: &str) -> Option<&Type> {
        match self.field(key) {
            Some((_, field)) => Some(&field.ty),
            None if self.slot(key).is_some() => None,
            None => self.rest.as_ref()?.ty.inner(),
        }
    }

    /// An attribute that `rest` takes, as if it were an optional field.
    pub fn rest_field(&self, name: &Str) -> Option<Field> {
        let rest = self.rest.as_ref()?;
        let ty = Type::Optional(Box::new(rest.ty.inner()?.clone()));
        Some(Field { secret: rest.secret, holds_paths: rest.holds_paths, ..Field::attribute(name.clone(), ty) })
    }

    /// Its fields, and `rest` if it has one.
    pub fn all_fields(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().chain(self.rest.as_deref())
    }

    pub fn holds_secret(&self) -> bool {
        self.all_fields().any(|field| field.secret)
    }

    pub fn holds_paths(&self) -> bool {
        self.all_fields().any(|field| field.holds_paths)
    }

    /// The object of these values, which are in the order of `keys`. A variant's tag is filled in.
    pub fn value(&self, mut values: Vec<Value>, role: collection::Role) -> Value {
        if let Some(VariantOf { name, .. }) = &self.variant_of
            && let Some(slot) = self.slot(&self.tag)
        {
            values[slot] = Value::string(name.clone());
        }
        Value::record(self.keys.clone(), values, role)
    }

    /// One of its values with the entries of its `rest` map beside the fields.
    pub fn with_rest(&self, value: &Value, rest: &Value) -> Value {
        let (Some(own), Some(rest)) = (value.as_object(), rest.as_object()) else { return value.clone() };
        if rest.keys.is_empty() {
            return value.clone();
        }
        let entries: BTreeMap<Str, Value> = rest.cloned().chain(own.cloned()).collect();
        Value::record(entries.keys().cloned().collect(), entries.into_values().collect(), own.role)
    }

    /// The entries of one of its values that belong to `rest`.
    pub fn rest_entries<'v>(&self, value: &'v Value) -> impl Iterator<Item = (&'v Str, &'v Value)> {
        let object = value.as_object().filter(|_| self.rest.is_some());
        object.into_iter().flat_map(|object| object.iter()).filter(|(key, _)| !self.has_key(key))
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Field {
    pub name: Str,
    pub aliases: Vec<Str>,
    pub doc: Str,
    pub role: Role,
    #[serde(rename = "type")]
    pub ty: Type,
    /// Marked `optional`; a field is also not required if it has a default or its type takes null.
    pub optional: bool,
    pub default: Option<DefaultValue>,
    pub deprecated: Option<Str>,
    pub volatile: bool,
    pub replace: bool,
    /// A later layer adds to its list, or merges into its object.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub merge: bool,
    /// It names files to read beneath the one that holds it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub include: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run_time: Option<RunTimeField>,
    /// Whether it has a flag on the command line, and the flag's name if that is not the field's.
    #[serde(skip)]
    pub flag: Option<&'static str>,
    #[serde(skip)]
    pub short: Option<char>,
    #[serde(skip)]
    pub validate: Option<Validator>,
    /// Its place among the struct's keys; an entity's label has none.
    #[serde(skip)]
    pub slot: Option<usize>,
    /// What is written for it may be, or may hold, a secret.
    #[serde(skip)]
    pub secret: bool,
    /// It holds a path that is marked `relative`, at any depth.
    #[serde(skip)]
    pub holds_paths: bool,
    /// How what is written for it becomes its value. Only built-in blocks have fields that are not typed.
    #[serde(skip)]
    pub reading: Reading,
}

impl Field {
    /// A required attribute without options.
    pub fn attribute(name: Str, ty: Type) -> Field {
        Field {
            name,
            aliases: Vec::new(),
            doc: Str::default(),
            role: Role::Attribute,
            ty,
            optional: false,
            default: None,
            deprecated: None,
            volatile: false,
            replace: false,
            merge: false,
            include: false,
            run_time: None,
            flag: None,
            short: None,
            validate: None,
            slot: None,
            secret: false,
            holds_paths: false,
            reading: Reading::Typed,
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &Str> {
        std::iter::once(&self.name).chain(&self.aliases)
    }

    pub fn has_name(&self, name: &str) -> bool {
        self.name == name || self.aliases.iter().any(|alias| alias == name)
    }

    /// How many blocks it holds, if it is a field of blocks.
    pub fn count(&self) -> Count {
        match (self.role, &self.ty) {
            (Role::Block, Type::List(_)) => Count::List,
            (Role::Block, Type::Map(_)) => Count::ByName,
            _ => Count::One,
        }
    }

    /// Whether it holds any number of blocks.
    pub fn is_repeated(&self) -> bool {
        self.count() != Count::One
    }

    pub fn is_required(&self) -> bool {
        body_rules::is_required(
            self.role,
            self.count(),
            self.optional || self.default.is_some() || self.ty.is_optional(),
        )
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    Attribute,
    Block,
    Computed,
    Label,
}

#[derive(Clone)]
pub(crate) enum DefaultValue {
    Fixed(Value),
    /// Made anew each time that the field is left out.
    Made(fn() -> Value),
    /// The `Default` of the field's type, if it has one.
    OfType(fn() -> Option<Value>),
}

impl DefaultValue {
    pub fn get(&self) -> Option<Value> {
        match self {
            DefaultValue::Fixed(value) => Some(value.clone()),
            DefaultValue::Made(make) => Some(make()),
            DefaultValue::OfType(make) => make(),
        }
    }
}

/// A function of the application.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Function {
    pub doc: Str,
    pub parameters: Vec<Type>,
    /// The last parameter takes any number of arguments, or none.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_variadic: bool,
    /// It runs in another process, which is not started only to validate a configuration.
    #[serde(skip)]
    pub is_remote: bool,
    /// Absent in a schema that was read from JSON: its results are unknown.
    #[serde(skip)]
    pub call: Option<Arc<Callback>>,
}

impl Function {
    /// The type of each parameter in words.
    pub fn describe_parameters(&self, schema: &Schema) -> Vec<String> {
        let mut described: Vec<String> = self.parameters.iter().map(|ty| schema.describe(ty)).collect();
        described.last_mut().filter(|_| self.is_variadic).into_iter().for_each(|last| *last += "...");
        described
    }
}

/// The body of an application's function. It is given only a number of arguments that it takes.
pub type Callback = dyn Fn(&[Value]) -> Result<Value, ValueError> + Send + Sync;

impl Schema {
    /// The names of the registered types.
    pub fn titles(&self) -> impl Iterator<Item = String> {
        self.kinds.iter().map(Kind::title)
    }

    /// Whether a top-level block of an unknown type is only a warning. In a program that has providers it never is,
    /// since a resource whose keyword is misspelt would be destroyed.
    pub(crate) fn allows_unknown_types(&self) -> bool {
        self.allows_unknown_keys && !self.kinds.iter().any(|kind| kind.provider)
    }

    /// Whether a provider looks after this sort.
    pub fn is_resource(&self, sort: Sort) -> bool {
        self.kind(sort).provider
    }

    /// An entity's value as its Rust type; `None` if it has none.
    pub fn build(&self, sort: Sort, value: &Value) -> Result<Option<Typed>, ValueError> {
        self.kind(sort).build.map(|build| build(value)).transpose()
    }
}
