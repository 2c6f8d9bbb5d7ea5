//! The ways in which a derived struct reads a field. Each is a trait with the same three items, so that the derive
//! writes the same calls for all, and so that a type that does not fit gets a message that names the fix.

use std::collections::{BTreeMap, HashMap};
use std::hash::BuildHasher;
use std::path::PathBuf;

use super::record::{Encoder, Fields, Record, Verdict};
use super::{Block, FromValue, ToValue};
use crate::schema::Scalar;
use crate::schema::table::{Struct, Type};
use crate::value::Value;
use crate::value::error::ValueError;
use crate::value::meta::Meta;

macro_rules! codec {
    ($(#[$attribute:meta])* $name:ident $({ $($more:tt)* })?) => {
        $(#[$attribute])*
        pub trait $name: Sized {
            /// The type's description.
            const TYPE: Type;
            $($($more)*)?

            /// Reads the field.
            fn decode(value: &Value) -> Result<Self, ValueError>;

            /// Writes the field.
            fn encode(&self) -> Value;
        }
    };
}

/// `decode` and `encode` for a type that has `FromValue` and `ToValue`.
macro_rules! by_value {
    () => {
        fn decode(value: &Value) -> Result<Self, ValueError> {
            Self::__xcl_read(value)
        }

        fn encode(&self) -> Value {
            self.to_value()
        }
    };
}

codec! {
    /// The type of an ordinary attribute.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` has no configuration form",
        label = "xcl cannot read this type",
        note = "for a type of another crate, write `#[xcl(from_str)]` if it has `FromStr`, `#[xcl(serde)]`, or `#[xcl(with = module)]`",
        note = "for your own, derive `xcl::Block`, `xcl::Choice` or `xcl::Newtype`, or implement `xcl::FromValue` and `xcl::ToValue`",
        note = "`IndexMap` and `IndexSet` need xcl's `indexmap` feature",
        note = "a `Ref` names types that derive `xcl::Entity`, and a map's key is a string, an integer, a `Choice` or a `Newtype`"
    )]
    Attribute
}

#[diagnostic::do_not_recommend]
impl<T: FromValue> Attribute for T {
    const TYPE: Type = <T as FromValue>::__XCL_TYPE;
    by_value!();
}

codec! {
    /// The type of a field marked `label`.
    #[diagnostic::on_unimplemented(message = "a label is a `String`, not `{Self}`", label = "write `String` here")]
    LabelField
}

impl LabelField for String {
    const TYPE: Type = <String as FromValue>::__XCL_TYPE;
    by_value!();
}

/// The type of a field marked `meta`.
#[diagnostic::on_unimplemented(
    message = "a `meta` field is an `xcl::Meta`, not `{Self}`",
    label = "write `xcl::Meta` here"
)]
pub trait MetaField {
    /// The field for this `Meta`.
    fn wrap(meta: Meta) -> Self;

    /// The field's `Meta`.
    fn meta(&self) -> &Meta;
}

impl MetaField for Meta {
    fn wrap(meta: Meta) -> Meta {
        meta
    }

    fn meta(&self) -> &Meta {
        self
    }
}

codec! {
    /// The type of a field marked `block`.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` is not a block",
        label = "`#[xcl(block)]` needs a `Block`, or an `Option`, `Vec`, `BTreeMap`, `HashMap` or `IndexMap` of one",
        note = "put `#[derive(xcl::Block)]` on the struct, or remove `block` to make this an attribute"
    )]
    BlockField {
        /// The struct of each block.
        const BODY: &'static Struct;
    }
}

macro_rules! block_fields {
    ($($ty:ty $([$hasher:ident])?),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Block $(, $hasher: BuildHasher + Default)?> BlockField for $ty {
            const TYPE: Type = <Self as FromValue>::__XCL_TYPE;
            const BODY: &'static Struct = T::__XCL_STRUCT;
            by_value!();
        }
    )*};
}
block_fields!(T, Option<T>, Vec<T>, BTreeMap<String, T>, HashMap<String, T, S>[S]);
#[cfg(feature = "indexmap")]
block_fields!(indexmap::IndexMap < String, T, S > [S]);

codec! {
    /// The type of a field marked `relative`.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` is not a path",
        label = "`#[xcl(relative)]` needs a `PathBuf`, or an `Option`, a list or a map of them"
    )]
    PathField
}

impl PathField for PathBuf {
    const TYPE: Type = Type::Scalar(Scalar::RelativePath);
    by_value!();
}

codec! {
    /// The type of a field marked `rest`.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` cannot take the other attributes",
        label = "`#[xcl(rest)]` needs a `BTreeMap` or a `HashMap` from `String` to a field type, such as `xcl::Value`"
    )]
    RestField
}

#[diagnostic::do_not_recommend]
impl<T: FromValue> RestField for BTreeMap<String, T> {
    const TYPE: Type = <Self as FromValue>::__XCL_TYPE;
    by_value!();
}

#[diagnostic::do_not_recommend]
impl<T: FromValue, S: BuildHasher + Default> RestField for HashMap<String, T, S> {
    const TYPE: Type = <Self as FromValue>::__XCL_TYPE;
    by_value!();
}

/// A type that is written as one string or number, and so can be the key of a map.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the key of a map",
    note = "a key is a string, an integer, a `Choice`, or a `Newtype` of one of them"
)]
pub trait MapKey: FromValue {}

/// The description of a `serde` or `with` field, which is read whole but may be optional or sensitive.
pub const fn serde_type(plain: &'static Type, secret: &'static Type, is_option: bool, is_sensitive: bool) -> Type {
    let inner = if is_sensitive { secret } else { plain };
    if is_option { Type::Optional(inner) } else { *inner }
}

/// Declares a trait for the types whose fields become their owner's, and implements it for those with a bound.
macro_rules! base {
    ($(#[$attribute:meta])* $name:ident for $bound:ident) => {
        $(#[$attribute])*
        pub trait $name: Sized {
            /// Its description.
            const BODY: &'static Struct;

            /// Reads its fields from among its owner's.
            fn decode(fields: &Fields<'_>) -> Result<Self, ValueError>;

            /// Writes its fields among its owner's.
            fn encode(&self, encoder: &mut Encoder);

            /// Runs its validator.
            fn validate(&self) -> Verdict;
        }

        #[diagnostic::do_not_recommend]
        impl<T: $bound> $name for T {
            const BODY: &'static Struct = T::__XCL_STRUCT;

            fn decode(fields: &Fields<'_>) -> Result<Self, ValueError> {
                <T as Record>::__xcl_decode(fields)
            }

            fn encode(&self, encoder: &mut Encoder) {
                Record::__xcl_encode(self, encoder);
            }

            fn validate(&self) -> Verdict {
                Record::__xcl_validate(self)
            }
        }
    };
}

base! {
    /// The type of a field marked `flatten`.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` cannot be flattened",
        label = "`#[xcl(flatten)]` needs a `Block`",
        note = "put `#[derive(xcl::Block)]` on the struct, and hold it without `Option`"
    )]
    Base for Block
}

base! {
    /// The type of a variant's one unnamed field.
    #[diagnostic::on_unimplemented(
        message = "a variant cannot wrap `{Self}`",
        label = "this needs a struct that derives `Block` or `Entity`",
        note = "for any other type, give the field a name: `Variant {{ value: … }}`"
    )]
    Wrapped for Record
}

/// A struct that is marked `default`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no `Default`",
    label = "`#[xcl(default)]` takes what is left out from the struct's `Default`",
    note = "implement `Default`, or give each field its own `default = …`"
)]
pub trait StructDefault {
    /// Its `Default`.
    fn struct_default() -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Default> StructDefault for T {
    fn struct_default() -> T {
        T::default()
    }
}

/// The type of a field that configuration does not set.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no `Default`",
    label = "a `computed` or `skip` field starts as its `Default`",
    note = "make the field an `Option`, or implement `Default`"
)]
pub trait Unset {
    /// Its value until the program sets it.
    fn unset() -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Default> Unset for T {
    fn unset() -> T {
        T::default()
    }
}
