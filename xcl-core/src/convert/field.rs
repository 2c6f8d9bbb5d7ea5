//! The ways in which a derived struct reads a field. Each is a trait with the same three items, so that the derive
//! writes the same calls for all, and so that a type that does not fit gets a message that names the fix.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::hash::BuildHasher;
use std::marker::PhantomData;
use std::str::FromStr;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::record::{Encoder, Fields, Record, Verdict};
use super::{Block, FromValue, ToValue};
use crate::schema::Form;
use crate::schema::table::{Struct, Type};
use crate::value::error::{ValueError, refuse_secret};
use crate::value::meta::Meta;
use crate::value::sensitive::Sensitive;
use crate::value::{Value, de, ser};

macro_rules! codec {
    ($(#[$attribute:meta])* $name:ident $(<$path:ident>)? $({ $($more:tt)* })?) => {
        $(#[$attribute])*
        pub trait $name $(<$path>)?: Sized {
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
            Self::from_value(value)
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
        note = "for a type of another crate, write `#[xcl(from_str)]` if it has `FromStr` and `Display`, or `#[xcl(serde)]`",
        note = "for your own, derive `xcl::Block` or `xcl::Choice`, or implement `xcl::FromValue` and `xcl::ToValue`"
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
        label = "`#[xcl(block)]` needs a `Block`, or an `Option`, `Vec`, `BTreeMap` or `HashMap` of one",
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

codec! {
    /// The type of a field marked `from_str`. `Path` is inferred: it tells a container from what it holds.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` cannot be read from a string",
        label = "`#[xcl(from_str)]` needs `FromStr` and `Display`",
        note = "the type may stand inside `Option`, `Vec`, a set, a map or `Sensitive`; for a serde type write `#[xcl(serde)]`"
    )]
    TextField<Path>
}

/// A type with `FromStr` and `Display`.
pub trait Parsed: FromStr<Err: Display> + Display {}

impl<T: FromStr<Err: Display> + Display> Parsed for T {}

/// References read the text as it is written, since `Display` may round what it prints.
#[diagnostic::do_not_recommend]
impl<T: Parsed> TextField<()> for T {
    const TYPE: Type = Type::Foreign(Form::Text, std::any::type_name::<T>, |value| {
        <T as TextField<()>>::decode(value).and(value.to_text().map(Value::string))
    });

    fn decode(value: &Value) -> Result<T, ValueError> {
        value.to_text()?.parse().map_err(ValueError::new)
    }

    fn encode(&self) -> Value {
        self.to_string().into()
    }
}

codec! {
    /// The type of a field marked `serde`.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` cannot go through serde",
        label = "`#[xcl(serde)]` needs `Serialize` and `Deserialize`"
    )]
    SerdeField
}

#[diagnostic::do_not_recommend]
impl<T: Serialize + DeserializeOwned> SerdeField for T {
    const TYPE: Type = Type::Foreign(Form::Serde, std::any::type_name::<T>, |value| {
        adopt_marks(value, &ser::to_value(&de::from_value::<T>(value)?)?)
    });

    fn decode(value: &Value) -> Result<T, ValueError> {
        de::from_value(value)
    }

    fn encode(&self) -> Value {
        ser::to_value(self).unwrap_or_else(|_| Value::opaque("a value that does not serialize"))
    }
}

/// The value as it is written, which serializing might not give back whole, marked where its type keeps a secret.
/// A secret in any other place is refused.
fn adopt_marks(written: &Value, typed: &Value) -> Result<Value, ValueError> {
    if !typed.is_sensitive() {
        return if written.is_sensitive() { Err(refuse_secret()) } else { Ok(written.clone()) };
    }
    let counterparts: Option<Vec<&Value>> = match (written.as_object(), typed.as_object()) {
        (Some(written), Some(typed)) => written.keys.iter().map(|key| typed.get(key)).collect(),
        _ => typed
            .as_list()
            .filter(|items| written.as_list().map(<[Value]>::len) == Some(items.len()))
            .map(|items| items.iter().collect()),
    };
    let Some(counterparts) = counterparts else { return Ok(written.reveal().marked_if(true)) };
    let parts = written.parts().iter().zip(counterparts).map(|(written, typed)| adopt_marks(written, typed));
    let mut parts = parts.collect::<Result<Vec<_>, _>>()?.into_iter();
    Ok(written.map_parts(|_| parts.next().unwrap_or_default()))
}

/// The description of a `serde` field, which is read whole but may be optional or sensitive.
pub const fn serde_type(plain: &'static Type, secret: &'static Type, is_option: bool, is_sensitive: bool) -> Type {
    let inner = if is_sensitive { secret } else { plain };
    if is_option { Type::Optional(inner) } else { *inner }
}

/// The type of a field marked `flatten`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be flattened",
    label = "`#[xcl(flatten)]` needs a `Block`",
    note = "put `#[derive(xcl::Block)]` on the struct, and hold it without `Option`"
)]
pub trait Base: Sized {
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
impl<T: Block> Base for T {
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

/// Asks about a type in constant code: an inherent constant applies where its bound holds, and else [`Otherwise`].
pub struct Probe<T>(PhantomData<T>);

/// The answers of a [`Probe`] whose bound does not hold.
pub trait Otherwise<T> {
    /// The type has no `Default`.
    const DEFAULT: Option<fn() -> T> = None;
    /// It is no `Option`.
    const IS_OPTION: bool = false;
    /// It is no `Sensitive`.
    const IS_SENSITIVE: bool = false;
    /// It is no `Block`.
    const IS_BLOCK: bool = false;
}

impl<T> Otherwise<T> for Probe<T> {}

impl<T: Default> Probe<T> {
    /// The type's `Default`.
    pub const DEFAULT: Option<fn() -> T> = Some(T::default);
}

impl<T: Block> Probe<T> {
    /// It is a `Block`.
    pub const IS_BLOCK: bool = true;
}

impl<T> Probe<Option<T>> {
    /// It is an `Option`.
    pub const IS_OPTION: bool = true;
}

impl<T> Probe<Sensitive<T>> {
    /// It is a `Sensitive`.
    pub const IS_SENSITIVE: bool = true;
}

impl<T> Probe<Option<Sensitive<T>>> {
    /// It is a `Sensitive` that may be left out.
    pub const IS_SENSITIVE: bool = true;
}
