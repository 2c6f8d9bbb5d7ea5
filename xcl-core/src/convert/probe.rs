//! Questions about a field's type that the derives leave to the compiler.

use std::fmt::{Debug, Display};
use std::marker::PhantomData;
use std::str::FromStr;

use serde::Serialize;

use super::field::MapKey;
use super::round_trip::{Same, print_alike};
use super::{Block, FromValue};
use crate::value::sensitive::Sensitive;

/// Asks about a type in constant code: an inherent constant applies where its bound holds, and else [`Otherwise`].
pub struct Probe<T>(PhantomData<T>);

/// The answers of a [`Probe`] whose bound does not hold.
pub trait Otherwise<T> {
    /// The type has no `Default`.
    const DEFAULT: Option<fn() -> T> = None;
    /// It has no `PartialEq`.
    const EQUAL: Option<Same<T>> = None;
    /// It has no `Debug`.
    const PRINT_ALIKE: Option<Same<T>> = None;
    /// It is no `Option`.
    const IS_OPTION: bool = false;
    /// It is no `Sensitive`.
    const IS_SENSITIVE: bool = false;
    /// It is no struct that derives `Block`.
    const IS_STRUCT: bool = false;
    /// It has no `FromValue`.
    const IS_NATIVE: bool = false;
    /// It is no [`MapKey`].
    const IS_KEY: bool = false;
    /// It has no `FromStr`.
    const PARSES: bool = false;
    /// It has no `Display`.
    const PRINTS: bool = false;
    /// It has no `Serialize`.
    const SERIALIZES: bool = false;
}

impl<T> Otherwise<T> for Probe<T> {}

impl<T: Default> Probe<T> {
    /// The type's `Default`.
    pub const DEFAULT: Option<fn() -> T> = Some(T::default);
}

impl<T: PartialEq> Probe<T> {
    /// The type's `==`.
    pub const EQUAL: Option<Same<T>> = Some(T::eq);
}

impl<T: Debug> Probe<T> {
    /// A comparison by the type's `Debug`.
    pub const PRINT_ALIKE: Option<Same<T>> = Some(print_alike);
}

impl<T: Block> Probe<T> {
    /// Whether it is a struct, and no enum.
    pub const IS_STRUCT: bool = T::__XCL_STRUCT.variants.is_empty();
}

macro_rules! has_trait {
    ($($answer:ident: $bound:path),*) => {$(
        impl<T: $bound> Probe<T> {
            /// It has the trait.
            pub const $answer: bool = true;
        }
    )*};
}
has_trait!(IS_NATIVE: FromValue, IS_KEY: MapKey, PARSES: FromStr, PRINTS: Display, SERIALIZES: Serialize);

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
