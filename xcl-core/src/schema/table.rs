//! The constant description of a type that the derives emit. Registration turns it into a [`Schema`](super::Schema).

use std::any::TypeId;
use std::collections::BTreeMap;

use super::{Form, Scalar};
use crate::value::Value;
use crate::value::error::ValueError;

/// Decodes a value and runs the program's validator on it.
pub type Validator = fn(&Value) -> Result<(), String>;

/// Checks a value against a type that xcl cannot see into, and gives the value that references read. It adds any
/// warnings to the list.
pub type Check = fn(&Value, &mut Vec<ValueError>) -> Result<Value, ValueError>;

/// The program's function that brings the saved fields of an entity up from an older version.
pub type Upgrade = fn(u32, &mut BTreeMap<String, Value>) -> Result<(), String>;

/// An entity's `version` and `upgrade`.
#[derive(Clone, Copy)]
pub struct Version {
    /// The version that state saves beside each entity of the type.
    pub number: u32,
    /// What an entity that was saved with a lower number goes through.
    pub upgrade: Option<Upgrade>,
}

impl Version {
    /// The version of a type that names none.
    pub const FIRST: Version = Version { number: 1, upgrade: None };
}

impl Default for Version {
    fn default() -> Version {
        Version::FIRST
    }
}

/// The key that names a variant or a subtype, unless `tag` gives another.
pub(crate) const DEFAULT_TAG: &str = "type";

/// What a field holds.
#[derive(Clone, Copy)]
pub enum Type {
    /// A single value, or any.
    Scalar(Scalar),
    /// One of these strings.
    Choice(&'static [Choice]),
    /// May be null.
    Optional(&'static Type),
    /// A list.
    List(&'static Type),
    /// A sorted list without repeats.
    Set(&'static Type),
    /// An object with any keys.
    Map(&'static Type),
    /// A list with one element of each of these types.
    Tuple(&'static [Type]),
    /// Not every value of a type.
    Restricted(&'static Type, Restriction),
    /// The address of an entity of one of these types; of any entity if there are none.
    Ref(&'static [fn() -> &'static Struct]),
    /// A secret.
    Sensitive(&'static Type),
    /// A derived struct or enum. It is behind a function, since constants that name each other are a cycle to rustc.
    Struct(fn() -> &'static Struct),
    /// A type that reads its value itself: its form, its Rust name and its check.
    Foreign(Form, fn() -> &'static str, Check),
}

/// What a value must be beyond being of its type.
#[derive(Clone, Copy)]
pub enum Restriction {
    /// A number other than zero.
    NonZero,
    /// A list of exactly this many elements.
    Length(usize),
    /// A map whose keys are of this type.
    Keys(&'static Type),
    /// A list in which only the first of equal elements is kept.
    Distinct,
    /// Any value, as an element of a map that keeps its written order.
    InOrder,
    /// What the validators of a `Newtype` accept.
    Validator(Validator),
}

/// One variant of a `Choice`.
#[derive(Clone, Copy)]
pub struct Choice {
    /// Its name in configuration.
    pub name: &'static str,
    /// Other names that it accepts.
    pub aliases: &'static [&'static str],
    /// Its doc comment.
    pub doc: &'static str,
}

impl Type {
    /// The type without `Option`, `Sensitive` and any restriction around it.
    pub const fn bare(&self) -> &Type {
        match self {
            Type::Optional(inner) | Type::Sensitive(inner) | Type::Restricted(inner, _) => inner.bare(),
            _ => self,
        }
    }

    /// The type inside every list, map, `Option`, `Sensitive` and restriction.
    pub const fn innermost(&self) -> &Type {
        match self.bare() {
            Type::List(inner) | Type::Set(inner) | Type::Map(inner) => inner.innermost(),
            other => other,
        }
    }

    /// Whether it takes null.
    pub const fn is_optional(&self) -> bool {
        match self {
            Type::Sensitive(inner) | Type::Restricted(inner, _) => inner.is_optional(),
            _ => matches!(self, Type::Optional(_)),
        }
    }

    /// Whether it is `Sensitive`, or a container of that.
    pub const fn is_sensitive(&self) -> bool {
        match self {
            Type::Optional(inner)
            | Type::List(inner)
            | Type::Set(inner)
            | Type::Map(inner)
            | Type::Restricted(inner, _) => inner.is_sensitive(),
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
    /// From the attributes that no other field takes.
    Rest,
    /// From the whole value: it is what a variant of an untagged enum wraps.
    Whole,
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
    /// Whether a later layer adds to it.
    pub merge: bool,
    /// Whether it names files to read beneath the one that holds it.
    pub include: bool,
    /// Whether it has a flag on the command line, and the flag's name if that is not the field's.
    pub flag: Option<&'static str>,
    /// The flag's one-letter form.
    pub short: Option<char>,
    /// The keyword of the entities that its `Address` may name; empty for any.
    pub to: &'static str,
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
        merge: false,
        include: false,
        flag: None,
        short: None,
        to: "",
        validate: None,
    };
}

/// One variant of an enum with data.
#[derive(Clone, Copy)]
pub struct Variant {
    /// Its name in configuration.
    pub name: &'static str,
    /// Other names that it accepts.
    pub aliases: &'static [&'static str],
    /// Its fields.
    pub body: Struct,
}

impl Variant {
    /// What it wraps, if it is such a variant of an untagged enum.
    pub(crate) const fn wrapped(&self) -> Option<&'static Field> {
        match self.body.fields {
            [field @ Field { role: Role::Whole, .. }] => Some(field),
            _ => None,
        }
    }
}

/// A derived struct, an enum with data, or one variant of that.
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
    /// Whether it is marked `any_name`.
    pub any_name: bool,
    /// Whether it is marked `untagged`.
    pub untagged: bool,
    /// The field that a value which is no object stands for; empty if there is none.
    pub shorthand: &'static str,
    /// In an `Entity`, the key that names the subtype in a table of a data file.
    pub subtype_key: &'static str,
    /// Its fields, in written order.
    pub fields: &'static [Field],
    /// The key that names the variant, in a `Block` that is an enum and in its variants; else empty.
    pub tag: &'static str,
    /// An enum's variants. It has no fields of its own.
    pub variants: &'static [Variant],
    /// Its validator and those of the structs flattened into it, if there is any.
    pub validate: Option<Validator>,
}

impl Struct {
    /// A struct without fields or options, to start from.
    pub const PLAIN: Struct = Struct {
        name: "",
        doc: "",
        id: TypeId::of::<()>,
        entity: false,
        singleton: false,
        any_name: false,
        untagged: false,
        shorthand: "",
        subtype_key: DEFAULT_TAG,
        fields: &[],
        tag: "",
        variants: &[],
        validate: None,
    };

    /// How many label, `meta` or `rest` fields it has, through `flatten`.
    pub const fn count(&self, role: Role) -> usize {
        let mut count = 0;
        let mut fields = self.fields;
        while let [field, others @ ..] = fields {
            count += match (field.role, role) {
                (Role::Flatten(base), _) => base.count(role),
                (Role::Label, Role::Label) | (Role::Meta, Role::Meta) | (Role::Rest, Role::Rest) => 1,
                _ => 0,
            };
            fields = others;
        }
        count
    }

    /// Whether an entity of this type has no name.
    pub const fn is_singleton(&self) -> bool {
        self.singleton || (self.variants.is_empty() && self.count(Role::Label) + self.count(Role::Meta) == 0)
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
