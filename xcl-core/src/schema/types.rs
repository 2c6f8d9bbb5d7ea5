//! The types of fields.

use serde::{Deserialize, Serialize};

use super::table::Check;
use crate::base::text::Str;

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
    /// A file's path.
    Path,
    /// A length of time.
    Duration,
    /// An IP address.
    IpAddress,
    /// An IP address and a port.
    SocketAddress,
    /// A signed integer of this many bits.
    Signed(u32),
    /// An unsigned integer of this many bits.
    Unsigned(u32),
    /// A float of this many bits.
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
            Scalar::Path => "path",
            Scalar::Duration => "duration",
            Scalar::IpAddress => "IP address",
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
    Sensitive(Box<Type>),
    Struct(usize),
    Foreign {
        name: Str,
        form: Form,
        #[serde(skip)]
        check: Option<Check>,
    },
    #[serde(untagged)]
    Scalar(Scalar),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Choice {
    pub name: Str,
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
            | Type::Sensitive(inner) => Some(inner),
            _ => None,
        }
    }

    /// This type and each one inside it, outermost first.
    pub fn layers(&self) -> impl Iterator<Item = &Type> {
        std::iter::successors(Some(self), |layer| layer.inner())
    }

    /// The type without `Optional` and `Sensitive` around it.
    pub fn bare(&self) -> &Type {
        self.layers().find(|layer| !matches!(layer, Type::Optional(_) | Type::Sensitive(_))).unwrap_or(self)
    }

    pub fn is_optional(&self) -> bool {
        matches!(self.layers().find(|layer| !matches!(layer, Type::Sensitive(_))), Some(Type::Optional(_)))
    }

    /// Whether its values are secret as a whole.
    pub fn is_sensitive(&self) -> bool {
        matches!(self.layers().find(|layer| !matches!(layer, Type::Optional(_))), Some(Type::Sensitive(_)))
    }

    /// The struct at its core.
    pub fn body(&self) -> Option<usize> {
        if let Some(Type::Struct(index)) = self.layers().last() { Some(*index) } else { None }
    }
}
