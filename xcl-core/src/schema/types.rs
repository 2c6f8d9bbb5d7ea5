//! The types of fields.

use serde::{Deserialize, Serialize};

use super::table::{Check, Validator};
use crate::base::text::Str;
use crate::value::Value;

/// A type without parts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scalar {
    /// Any value that holds no secret.
    Any,
    /// `true` or `false`.
    Bool,
    /// Text.
    String,
    /// One character.
    Char,
    /// A file's path.
    Path,
    /// A file's path, which starts at the directory of the file that it is written in.
    RelativePath,
    /// A length of time.
    Duration,
    /// An IP address.
    IpAddress,
    /// An IP address of version 4.
    Ipv4Address,
    /// An IP address of version 6.
    Ipv6Address,
    /// An IP address and a port.
    SocketAddress,
    /// A signed integer of this many bits.
    Signed(u32),
    /// An unsigned integer of this many bits.
    Unsigned(u32),
    /// A float of this many bits. With more than 64 it is any number, exactly.
    Float(u32),
}

impl Scalar {
    /// The least and the greatest value of an integer type.
    pub const fn range(self) -> Option<(i128, u128)> {
        match self {
            Scalar::Signed(bits @ 1..=128) => Some((i128::MIN >> (128 - bits), (i128::MAX >> (128 - bits)) as u128)),
            Scalar::Unsigned(bits @ 1..=128) => Some((0, u128::MAX >> (128 - bits))),
            _ => None,
        }
    }

    /// The type in a word or two.
    pub const fn noun(self) -> &'static str {
        match self {
            Scalar::Any => "any value",
            Scalar::Bool => "bool",
            Scalar::String => "string",
            Scalar::Char => "single character",
            Scalar::Path => "path",
            Scalar::RelativePath => "path, relative to the file",
            Scalar::Duration => "duration",
            Scalar::IpAddress => "IP address",
            Scalar::Ipv4Address => "IPv4 address",
            Scalar::Ipv6Address => "IPv6 address",
            Scalar::SocketAddress => "IP address and port",
            Scalar::Signed(_) | Scalar::Unsigned(_) => "whole number",
            Scalar::Float(_) => "number",
        }
    }
}

/// How a type that xcl cannot see into reads its value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    /// With its own `FromValue`.
    Own,
    /// From a string, with `FromStr`.
    Text,
    /// Through serde.
    Serde,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Type {
    Choice(Vec<Choice>),
    Optional(Box<Type>),
    List(Box<Type>),
    Set(Box<Type>),
    Map(Box<Type>),
    Tuple(Vec<Type>),
    Sensitive(Box<Type>),
    Restricted(Box<Type>, Restriction),
    /// A struct, or an enum with data.
    Struct(usize),
    /// An untagged enum. Each field of its struct is a variant.
    Untagged(usize),
    /// The address of an entity of one of these structs; of any entity if there are none.
    Ref(Vec<usize>),
    Foreign {
        name: Str,
        form: Form,
        #[serde(skip)]
        check: Option<Check>,
    },
    #[serde(untagged)]
    Scalar(Scalar),
}

/// What a value must be beyond being of its type.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Restriction {
    NonZero,
    /// A list of exactly this many elements.
    Length(usize),
    /// A map whose keys are of this type.
    Keys(Box<Type>),
    /// A list in which only the first of equal elements is kept.
    Distinct,
    /// It is an element of a map that keeps its written order. The map's own type is that of any other.
    InOrder,
    /// The address of an entity that has this keyword.
    Keyword(Str),
    /// The validator of a `Newtype`, which a schema from JSON lacks.
    Validator {
        #[serde(skip)]
        validate: Option<Validator>,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Choice {
    pub name: Str,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<Str>,
    pub doc: Str,
}

impl Type {
    /// The type that this one wraps or holds many of.
    pub fn inner(&self) -> Option<&Type> {
        match self {
            Type::Optional(inner)
            | Type::List(inner)
            | Type::Set(inner)
            | Type::Map(inner)
            | Type::Sensitive(inner)
            | Type::Restricted(inner, _) => Some(inner),
            _ => None,
        }
    }

    /// This type and each one inside it, outermost first. They end at a tuple.
    pub fn layers(&self) -> impl Iterator<Item = &Type> {
        std::iter::successors(Some(self), |layer| layer.inner())
    }

    /// This type and every one inside it, the members of tuples and the keys of maps too, but not a struct's fields.
    pub fn nested(&self) -> Vec<&Type> {
        let mut all = Vec::new();
        for layer in self.layers() {
            all.push(layer);
            match layer {
                Type::Tuple(members) => all.extend(members.iter().flat_map(Type::nested)),
                Type::Restricted(_, Restriction::Keys(keys)) => all.extend(keys.nested()),
                _ => {}
            }
        }
        all
    }

    /// The type without `Optional`, `Sensitive` and `Restricted` around it.
    pub fn bare(&self) -> &Type {
        match self {
            Type::Optional(inner) | Type::Sensitive(inner) | Type::Restricted(inner, _) => inner.bare(),
            _ => self,
        }
    }

    pub fn is_optional(&self) -> bool {
        match self {
            Type::Sensitive(inner) | Type::Restricted(inner, _) => inner.is_optional(),
            _ => matches!(self, Type::Optional(_)),
        }
    }

    /// Whether its values are secret as a whole.
    pub fn is_sensitive(&self) -> bool {
        match self {
            Type::Optional(inner) | Type::Restricted(inner, _) => inner.is_sensitive(),
            _ => matches!(self, Type::Sensitive(_)),
        }
    }

    /// The struct at its core.
    pub fn body(&self) -> Option<usize> {
        if let Some(Type::Struct(index)) = self.layers().last() { Some(*index) } else { None }
    }

    /// Whether it is a `Ref` or an `Address`, or a container of them.
    pub fn holds_refs(&self) -> bool {
        matches!(self.layers().last(), Some(Type::Ref(_)))
    }

    /// Whether it is the type of the elements of a map that keeps its written order.
    pub fn is_in_order(&self) -> bool {
        matches!(self, Type::Restricted(_, Restriction::InOrder))
    }

    /// The keyword that `to` gives its references, if it has any.
    pub fn keyword(&self) -> Option<&Str> {
        self.layers().find_map(|layer| match layer {
            Type::Restricted(_, Restriction::Keyword(keyword)) => Some(keyword),
            _ => None,
        })
    }

    /// Whether it is an untagged enum, or a container of one.
    pub fn holds_untagged(&self) -> bool {
        self.nested().iter().any(|inner| matches!(inner, Type::Untagged(_)))
    }

    /// The type of the part at a position in a list, a set, a map or a tuple.
    pub fn part(&self, position: usize) -> Option<&Type> {
        match self.bare() {
            Type::Tuple(members) => members.get(position),
            other => other.inner(),
        }
    }

    /// A list, a set, a map or a tuple of this type with each part changed. It stays secret if it is.
    pub fn map_parts(&self, value: &Value, mut change: impl FnMut(&Type, &Value) -> Value) -> Value {
        let mut position = 0;
        let changed = value.unmarked().map_parts(|part| {
            position += 1;
            self.part(position - 1).map_or_else(|| part.clone(), |ty| change(ty, part))
        });
        changed.marked_if(value.is_marked())
    }
}
