//! Types of other crates: fields that are marked `from_str`, `serde` or `with`, and `sensitive` beside those.
//!
//! Such a type need not have `Display` or `Serialize`. The derive asks a [`Probe`](super::probe::Probe) what it has,
//! and gives the answer as a constant parameter, which selects the impl.

mod serde_check;
mod text;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::record::Decoded;
use crate::schema::Form;
use crate::schema::table::Type;
use crate::value::{Value, de, ser};
pub use text::*;

/// A [`SerdeField`] with `Serialize`.
pub const SERIALIZED: u8 = 0;
const ONLY_READ: u8 = 1;
const OPTION_ONLY_READ: u8 = 2;

/// Which impl of [`SerdeField`] a type has.
pub const fn serde_mode(serializes: bool, is_option: bool) -> u8 {
    match (serializes, is_option) {
        (true, _) => SERIALIZED,
        (false, false) => ONLY_READ,
        (false, true) => OPTION_ONLY_READ,
    }
}

/// The type of a field marked `serde`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot go through serde",
    label = "`#[xcl(serde)]` needs `Deserialize`",
    note = "for a type that has neither that nor `FromStr`, write `#[xcl(with = module)]`"
)]
pub trait SerdeField<const MODE: u8>: Sized {
    /// The type's description.
    const TYPE: Type;
    /// Whether a value of it can be written.
    const WRITES: bool = MODE == SERIALIZED;

    /// Reads the field.
    fn decode(value: &Value) -> Decoded<Self>;

    /// Writes the field.
    fn encode(&self) -> Value;
}

macro_rules! serde_fields {
    ($($mode:ident for $ty:ty where [$($bounds:tt)*]: $check:ident, |$this:pat_param| $encode:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: $($bounds)*> SerdeField<$mode> for $ty {
            const TYPE: Type = Type::Foreign(Form::Serde, std::any::type_name::<Self>, serde_check::$check::<Self>);

            fn decode(value: &Value) -> Decoded<Self> {
                de::from_value(value)
            }

            fn encode(&self) -> Value {
                let $this = self;
                $encode
            }
        }
    )*};
}

serde_fields! {
    SERIALIZED for T where [Serialize + DeserializeOwned]: check,
        |typed| ser::to_value(typed).unwrap_or_else(|_| Value::opaque("a value that does not serialize"));
    ONLY_READ for T where [DeserializeOwned]: check_by_reading, |_| Value::unwritable();
    OPTION_ONLY_READ for Option<T> where [DeserializeOwned]: check_by_reading,
        |option| option.as_ref().map_or(Value::NULL, |_| Value::unwritable());
}

/// The form of a field marked `with`.
pub const OWN_FORM: Form = Form::Own;

/// The type of a field marked `with`, whose module reads and writes a `T`.
#[diagnostic::on_unimplemented(
    message = "this module reads `{T}`, and the field is `{Self}`",
    label = "`#[xcl(with = …)]` needs a module for the field's type, or for what its `Option` holds",
    note = "for a list or a map of them, put `with` on the field of a `Newtype`"
)]
pub trait WithField<T>: Sized {
    /// Reads the field.
    fn decode(value: &Value, from_value: fn(&Value) -> Decoded<T>) -> Decoded<Self>;

    /// Writes the field.
    fn encode(&self, to_value: fn(&T) -> Value) -> Value;
}

impl<T> WithField<T> for T {
    fn decode(value: &Value, from_value: fn(&Value) -> Decoded<T>) -> Decoded<T> {
        from_value(value)
    }

    fn encode(&self, to_value: fn(&T) -> Value) -> Value {
        to_value(self)
    }
}

impl<T> WithField<T> for Option<T> {
    fn decode(value: &Value, from_value: fn(&Value) -> Decoded<T>) -> Decoded<Option<T>> {
        if value.unmarked().is_null() { Ok(None) } else { from_value(value).map(Some) }
    }

    fn encode(&self, to_value: fn(&T) -> Value) -> Value {
        self.as_ref().map_or(Value::NULL, to_value)
    }
}

/// Reads a foreign type that is marked `sensitive`.
pub fn decode_secret<T>(value: &Value, decode: fn(&Value) -> Decoded<T>) -> Decoded<T> {
    decode(&value.reveal()).map_err(|error| error.redacted_if(true))
}

/// The value of a foreign type that is marked `sensitive`.
pub fn as_secret(value: Value) -> Value {
    let is_set = !value.is_null();
    value.reveal().marked_if(is_set)
}

/// The description of a foreign type that is marked `sensitive`.
pub const fn secret_type(plain: &'static Type) -> Type {
    if plain.is_sensitive() { *plain } else { Type::Sensitive(plain) }
}
