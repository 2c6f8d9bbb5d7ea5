//! The constant description of a type that the derives emit. Registration turns it into a [`Schema`](super::Schema).

use std::any::TypeId;

use super::{Form, Scalar};
use crate::value::Value;
use crate::value::error::ValueError;

/// Decodes a value and runs the program's validator on it.
pub type Validator = fn(&Value) -> Result<(), String>;

/// Checks a value against a type that xcl cannot see into, and gives the value that references read.
pub type Check = fn(&Value) -> Result<Value, ValueError>;

/// What a field holds.
#[derive(Clone, Copy)]
pub enum Type {
    /// A single value, or any.
    Scalar(Scalar),
    /// One of these strings; each comes with its help.
    Choice(&'static [(&'static str, &'static str)]),
    /// May be null.
    Optional(&'static Type),
    /// A list.
    List(&'static Type),
    /// A sorted list without repeats.
    Set(&'static Type),
    /// An object with any keys.
    Map(&'static Type),
    /// A secret.
    Sensitive(&'static Type),
    /// A derived struct. It is behind a function, since constants that name each other are a cycle to rustc.
    Struct(fn() -> &'static Struct),
    /// A type that reads its value itself: its form, its Rust name and its check.
    Foreign(Form, fn() -> &'static str, Check),
}

impl Type {
    /// The type without `Option` and `Sensitive` around it.
    pub const fn bare(&self) -> &Type {
        match self {
            Type::Optional(inner) | Type::Sensitive(inner) => inner.bare(),
            _ => self,
        }
    }

    /// Whether it takes null.
    pub const fn is_optional(&self) -> bool {
        match self {
            Type::Sensitive(inner) => inner.is_optional(),
            _ => matches!(self, Type::Optional(_)),
        }
    }

    /// Whether it is `Sensitive`, or a container of that.
    pub const fn is_sensitive(&self) -> bool {
        match self {
            Type::Optional(inner) | Type::List(inner) | Type::Set(inner) | Type::Map(inner) => inner.is_sensitive(),
            _ => matches!(self, Type::Sensitive(_)),
        }
    }
}

/// How a field gets its value.
#[derive(Clone, Copy)]
pub enum Role {
    /// From `name = value`.
    Attribute,
    /// From nested blocks.
    Block,
    /// From the provider.
    Computed,
    /// From the block's header.
    Label,
    /// It receives `Meta`.
    Meta,
    /// Its struct's fields are this one's own.
    Flatten(&'static Struct),
}

/// What a field is when it is left out.
#[derive(Clone, Copy)]
pub enum Fallback {
    /// Null if its type takes that; else the field is required.
    None,
    /// The type's `Default` if it has one; a `Block` is decoded from an empty body.
    Optional(fn() -> Option<Value>),
    /// A Rust expression.
    Expression(fn() -> Value),
    /// A string, read as configuration would be.
    Text(&'static str),
}

/// One field of a struct.
#[derive(Clone, Copy)]
pub struct Field {
    /// Its name in configuration.
    pub name: &'static str,
    /// Other names that it accepts.
    pub aliases: &'static [&'static str],
    /// Its doc comment.
    pub doc: &'static str,
    /// How it gets its value.
    pub role: Role,
    /// What it holds.
    pub ty: Type,
    /// What it is when left out.
    pub fallback: Fallback,
    /// The advice that its warning gives.
    pub deprecated: Option<&'static str>,
    /// Whether an update may change its computed value.
    pub volatile: bool,
    /// Whether a change replaces the resource.
    pub replace: bool,
    /// The program's validator.
    pub validate: Option<Validator>,
}

impl Field {
    /// A field without options, to start from.
    pub const PLAIN: Field = Field {
        name: "",
        aliases: &[],
        doc: "",
        role: Role::Attribute,
        ty: Type::Scalar(Scalar::String),
        fallback: Fallback::None,
        deprecated: None,
        volatile: false,
        replace: false,
        validate: None,
    };
}

/// A derived struct.
#[derive(Clone, Copy)]
pub struct Struct {
    /// Its Rust name.
    pub name: &'static str,
    /// Its doc comment.
    pub doc: &'static str,
    /// What tells it from other structs.
    pub id: fn() -> TypeId,
    /// Whether it derives `Entity`.
    pub entity: bool,
    /// Whether it is marked `singleton`.
    pub singleton: bool,
    /// Its fields, in written order.
    pub fields: &'static [Field],
    /// Its validator and those of the structs flattened into it, if there is any.
    pub validate: Option<Validator>,
}

impl Struct {
    /// How many label fields and how many `meta` fields it has, through `flatten`.
    pub const fn labels_and_metas(&self) -> (usize, usize) {
        let (mut labels, mut metas, mut fields) = (0, 0, self.fields);
        while let [field, rest @ ..] = fields {
            let (more_labels, more_metas) = match field.role {
                Role::Label => (1, 0),
                Role::Meta => (0, 1),
                Role::Flatten(base) => base.labels_and_metas(),
                _ => (0, 0),
            };
            (labels, metas, fields) = (labels + more_labels, metas + more_metas, rest);
        }
        (labels, metas)
    }

    /// Whether an entity of this type has no name.
    pub const fn is_singleton(&self) -> bool {
        self.singleton || matches!(self.labels_and_metas(), (0, 0))
    }

    /// Calls `visit` on each field, through `flatten`.
    pub(crate) fn each_field(&self, visit: &mut dyn FnMut(&'static Field)) {
        for field in self.fields {
            match field.role {
                Role::Flatten(base) => base.each_field(visit),
                _ => visit(field),
            }
        }
    }
}
