//! The schema: plain data that drives checking, decoding, errors, docs and templates.

pub(crate) mod built_in;
mod json;
pub(crate) mod rules;
mod sort;
pub mod table;
mod types;

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::text::Str;
use crate::value::Value;
use crate::value::error::ValueError;
pub(crate) use built_in::Reading;
pub use sort::Sort;
use table::Validator;
pub(crate) use types::{Choice, Type};
pub use types::{Form, Scalar};

/// An entity as its Rust type.
pub type Typed = Box<dyn Any + Send + Sync>;

/// The types and functions of one program.
#[derive(Clone, Default)]
pub struct Schema {
    pub(crate) kinds: Vec<Kind>,
    pub(crate) structs: Vec<Struct>,
    pub(crate) functions: BTreeMap<Str, Function>,
    /// It was read from JSON, so a value may be unknown only because the program's code is not here.
    pub(crate) is_detached: bool,
}

/// A registered type.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Kind {
    pub name: Str,
    #[serde(default, skip_serializing_if = "Str::is_empty")]
    pub subtype: Str,
    pub singleton: bool,
    pub provider: bool,
    /// It is read in each plan, and never created or destroyed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lookup: bool,
    #[serde(rename = "struct")]
    pub body: usize,
    #[serde(skip)]
    pub build: Option<Build>,
}

pub(crate) type Build = fn(&Value) -> Result<Typed, ValueError>;

impl Kind {
    /// As it was registered: `database.postgres`.
    pub fn title(&self) -> String {
        if self.subtype.is_empty() { self.name.to_string() } else { format!("{}.{}", self.name, self.subtype) }
    }

    /// The header of a block of this type.
    pub fn header(&self, name: &str) -> String {
        let labels = [self.subtype.as_str(), if self.singleton { "" } else { name }]
            .into_iter()
            .filter(|label| !label.is_empty());
        labels.fold(self.name.to_string(), |header, label| format!("{header} \"{label}\""))
    }
}

/// A struct, with what is flattened into it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Struct {
    pub name: Str,
    pub doc: Str,
    pub entity: bool,
    pub fields: Vec<Field>,
    /// The sorted keys of its values. An entity has its built-in fields among them, and not its labels.
    #[serde(skip)]
    pub keys: Arc<[Str]>,
    #[serde(skip)]
    pub validate: Option<Validator>,
    #[serde(skip)]
    pub id: Option<TypeId>,
    /// Its fields are not known, as in `check_config!`.
    #[serde(skip)]
    pub open: bool,
}

impl Struct {
    /// The field with this name or alias, and its index.
    pub fn field(&self, name: &str) -> Option<(usize, &Field)> {
        self.fields.iter().enumerate().find(|(_, field)| field.names().any(|known| known == name))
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
        crate::value::collection::position(&self.keys, key)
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
    #[serde(skip)]
    pub validate: Option<Validator>,
    /// Its place among the struct's keys; an entity's label has none.
    #[serde(skip)]
    pub slot: Option<usize>,
    /// What is written for it may be, or may hold, a secret.
    #[serde(skip)]
    pub secret: bool,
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
            validate: None,
            slot: None,
            secret: false,
            reading: Reading::Typed,
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &Str> {
        std::iter::once(&self.name).chain(&self.aliases)
    }

    /// Whether it holds any number of blocks.
    pub fn is_repeated(&self) -> bool {
        self.role == Role::Block && matches!(self.ty, Type::List(_) | Type::Map(_))
    }

    pub fn is_required(&self) -> bool {
        matches!(self.role, Role::Attribute | Role::Block)
            && !(self.optional || self.default.is_some() || self.ty.is_optional() || self.is_repeated())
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
    /// Absent in a schema that was read from JSON: its results are unknown.
    #[serde(skip)]
    pub call: Option<Arc<Callback>>,
}

/// The body of an application's function. It is given as many arguments as it has parameters.
pub type Callback = dyn Fn(&[Value]) -> Result<Value, ValueError> + Send + Sync;

impl Schema {
    /// The names of the registered types.
    pub fn titles(&self) -> impl Iterator<Item = String> {
        self.kinds.iter().map(Kind::title)
    }

    /// Whether a provider looks after this sort.
    pub fn is_resource(&self, sort: Sort) -> bool {
        self.kind(sort).provider
    }

    /// An entity's value as its Rust type; `None` if it has none.
    pub fn build(&self, sort: Sort, value: &Value) -> Result<Option<Typed>, ValueError> {
        self.kind(sort).build.map(|build| build(value)).transpose()
    }

    /// A type in words: `list of string`.
    pub(crate) fn describe(&self, ty: &Type) -> String {
        match ty {
            Type::Scalar(scalar) => match scalar.range() {
                Some((least, most)) if most <= u128::from(u16::MAX) => format!("whole number from {least} to {most}"),
                Some((0, _)) => "whole number from 0".to_owned(),
                _ => scalar.noun().to_owned(),
            },
            Type::Choice(choices) => {
                let names: Vec<String> = choices.iter().map(|choice| crate::base::text::quote(&choice.name)).collect();
                format!("one of {}", names.join(", "))
            }
            Type::Optional(inner) => self.describe(inner),
            Type::List(inner) => format!("list of {}", self.describe(inner)),
            Type::Set(inner) => format!("set of {}", self.describe(inner)),
            Type::Map(inner) => format!("map of {}", self.describe(inner)),
            Type::Sensitive(inner) => format!("sensitive {}", self.describe(inner)),
            Type::Struct(index) if self.structs[*index].entity => {
                let kinds = self.kinds.iter().filter(|kind| kind.body == *index);
                let titles: Vec<String> = kinds.map(Kind::title).collect();
                format!(
                    "{} entity",
                    if titles.is_empty() { self.structs[*index].name.to_string() } else { titles.join(" or ") }
                )
            }
            Type::Struct(_) => "object".to_owned(),
            Type::Foreign { name, form: Form::Text, .. } => format!("string ({name})"),
            Type::Foreign { name, .. } => name.to_string(),
        }
    }
}
