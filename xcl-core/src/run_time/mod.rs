//! Types that are plain data: adding one to a schema, and describing a Rust type as one.

mod describe;
mod fitting;
mod register;
pub mod values;

pub use crate::base::path::{Segment, spell};
use crate::base::sorting;
pub use describe::{Described, DescribedType, describe};
pub use fitting::{Fault, call_function, entity, upgraded};
pub use register::{Purpose, register_function, register_settings, register_type};

/// The attribute that picks a provider's settings.
pub const PROVIDER: &str = crate::base::words::PROVIDER;

/// What a value is made of.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Shape {
    /// Any value.
    #[default]
    Any,
    /// Text.
    String,
    /// Any number.
    Number,
    /// `true` or `false`.
    Bool,
    /// Elements in order.
    List(Box<Shape>),
    /// Distinct elements in no order.
    Set(Box<Shape>),
    /// Elements by any keys.
    Map(Box<Shape>),
    /// One element of each of these shapes.
    Tuple(Vec<Shape>),
    /// These members, in order of name.
    Object(Vec<Member>),
}

impl Shape {
    /// The object of these members, in any order.
    pub fn object(mut members: Vec<Member>) -> Shape {
        sorting::sort_by(&mut members, |a, b| a.name.cmp(&b.name));
        Shape::Object(members)
    }

    /// The shape of the elements of a list, a set or a map.
    pub fn element(&self) -> Option<&Shape> {
        if let Shape::List(inner) | Shape::Set(inner) | Shape::Map(inner) = self { Some(inner) } else { None }
    }

    /// The members of an object; none for any other shape.
    pub fn members(&self) -> &[Member] {
        if let Shape::Object(members) = self { members } else { &[] }
    }

    /// The member of an object that has this name.
    pub fn member(&self, name: &str) -> Option<&Member> {
        self.members()
            .binary_search_by(|member| member.name.as_str().cmp(name))
            .ok()
            .map(|place| &self.members()[place])
    }
}

/// Who gives a member its value.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Source {
    /// The configuration must.
    Required,
    /// The configuration may.
    #[default]
    Optional,
    /// The configuration may, and else the provider does.
    Either,
    /// Only the provider does.
    Computed,
}

/// How a member that is written as nested blocks differs from an attribute.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Blocks {
    /// The fewest blocks of a list or a set.
    pub least: u32,
    /// The most; 0 if there is no limit.
    pub most: u32,
    /// A single block that is left out reads as an empty one, and not as null.
    pub is_never_null: bool,
}

/// An attribute of an object, or its nested blocks of one name.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Member {
    /// Its name.
    pub name: String,
    /// Its help.
    pub doc: String,
    /// What it holds. For blocks that is an object, or a list, a set or a map of objects.
    pub shape: Shape,
    /// Who gives it its value.
    pub source: Source,
    /// `None` for an attribute.
    pub blocks: Option<Blocks>,
    /// It is an attribute whose objects have members with options of their own, as a block's have.
    pub is_nested: bool,
    /// Its value is always a secret.
    pub is_secret: bool,
    /// Its provider gets it, and state does not.
    pub is_write_only: bool,
    /// The advice for those who still use it, which may be empty.
    pub deprecated: Option<String>,
}

/// What a function takes.
#[derive(Debug, Clone, Default)]
pub struct Signature {
    /// Its name.
    pub name: String,
    /// Its help.
    pub doc: String,
    /// Each is required, or takes null.
    pub parameters: Vec<Member>,
    /// The last parameter takes any number of arguments, or none.
    pub is_variadic: bool,
}
