//! Questions about a field's type that the derives leave to the compiler.

use std::fmt::Debug;
use std::marker::PhantomData;

use super::Block;
use super::round_trip::{Same, print_alike};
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
