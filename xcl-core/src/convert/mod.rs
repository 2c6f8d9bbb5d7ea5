//! Between values and Rust types.

pub mod checked;
pub(crate) mod computed;
mod containers;
pub mod field;
pub(crate) mod fit;
pub mod foreign;
pub mod function;
pub mod paths;
pub mod probe;
pub mod record;
pub mod reference;
mod register;
pub mod round_trip;
mod scalars;

use crate::schema::Form;
use crate::schema::table::{Type, Version};
use crate::value::Value;
pub use crate::value::de::from_parsed_value;
use crate::value::error::ValueError;
use fit::caller::Caller;
use record::Record;

/// A type that is read from a [`Value`]. With [`ToValue`], it makes a type of your own a field type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read from configuration",
    note = "derive `xcl::Block`, `xcl::Choice` or `xcl::Newtype` for it, or implement `xcl::FromValue` and `xcl::ToValue`"
)]
pub trait FromValue: ToValue + Sized {
    /// The type's description; the default is that of a type that xcl cannot see into.
    #[doc(hidden)]
    const __XCL_TYPE: Type = Type::Foreign(Form::Own, std::any::type_name::<Self>, |value, _| {
        Self::from_value(value).map(|typed| typed.to_value())
    });

    /// Reads the value. Build on the implementations for the standard types, which convert as the language does
    /// and refuse a secret, and on those of derived types, which check all that a field of their type does.
    fn from_value(value: &Value) -> Result<Self, ValueError>;

    /// Reads a value that has been fitted to the type already, and so is not checked again.
    #[doc(hidden)]
    fn __xcl_read(value: &Value) -> Result<Self, ValueError> {
        let _calling = matches!(Self::__XCL_TYPE, Type::Foreign(..)).then(|| Caller::Build.enter());
        Self::from_value(value)
    }
}

/// A type that can be written as a [`Value`], which [`FromValue`] reads back as an equal one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be written as a value of the language",
    note = "derive `xcl::Block`, `xcl::Choice` or `xcl::Newtype` for it, or implement `xcl::FromValue` and `xcl::ToValue`"
)]
pub trait ToValue {
    /// The value.
    fn to_value(&self) -> Value;
}

/// A type that is registered, and that top-level blocks declare. Implement it with `#[derive(Entity)]`.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an entity", note = "put `#[derive(xcl::Entity)]` on it")]
pub trait Entity: Record + Clone + Send + Sync {
    /// Its `version` and `upgrade`.
    #[doc(hidden)]
    const __XCL_VERSION: Version = Version::FIRST;
}

/// A nested block, an object value, a flattened base or the root of a simple file. Implement it with
/// `#[derive(Block)]`.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a block", note = "put `#[derive(xcl::Block)]` on it")]
pub trait Block: Record {}

impl<T: Block> Block for Box<T> {}

impl<T: Block> Block for std::sync::Arc<T> {}

impl<T: ToValue + ?Sized> ToValue for &T {
    fn to_value(&self) -> Value {
        (**self).to_value()
    }
}
