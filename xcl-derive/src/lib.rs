//! The macros of the `xcl` crate. Use them through that crate.
//!
//! A derive reads its options (`options`), rejects what is wrong (`model`) and emits one constant table with short
//! calls into `xcl::__private` (`expand`). It reports every mistake at once, and still emits its impls beside them, so
//! that uses of the type raise no further errors.

mod case;
#[cfg(feature = "check")]
mod check;
mod expand;
mod model;
mod options;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

use model::Derive;

/// Makes a struct or an enum a type that can be registered, and that top-level blocks declare. An enum's variants are
/// its subtypes.
///
/// It must be `Clone`, `Send` and `Sync`. The crate's front page lists the `#[xcl(…)]` options.
#[proc_macro_derive(Entity, attributes(xcl))]
pub fn derive_entity(input: TokenStream) -> TokenStream {
    expand::record::expand(&parse_macro_input!(input as DeriveInput), Derive::Entity).into()
}

/// Makes a struct a nested block, an object value, a flattened base or the root of a simple file. An enum is a block
/// whose first label is the variant, or an object whose `type` key is.
///
/// The crate's front page lists the `#[xcl(…)]` options.
#[proc_macro_derive(Block, attributes(xcl))]
pub fn derive_block(input: TokenStream) -> TokenStream {
    expand::record::expand(&parse_macro_input!(input as DeriveInput), Derive::Block).into()
}

/// Makes an enum of unit variants a string: each variant's name in snake case, or its `#[xcl(rename = "…")]`.
#[proc_macro_derive(Choice, attributes(xcl))]
pub fn derive_choice(input: TokenStream) -> TokenStream {
    expand::choice::expand(&parse_macro_input!(input as DeriveInput)).into()
}

/// Makes a struct of one field a field type, which is written as that field is.
///
/// The field takes `validate`, `from_str`, `serde` and `relative`, which then hold wherever the type is used.
#[proc_macro_derive(Newtype, attributes(xcl))]
pub fn derive_newtype(input: TokenStream) -> TokenStream {
    expand::newtype::expand(&parse_macro_input!(input as DeriveInput)).into()
}

/// The workings of `xcl::check_config!`, which passes its own crate's path first.
#[cfg(feature = "check")]
#[doc(hidden)]
#[proc_macro]
pub fn check_config(input: TokenStream) -> TokenStream {
    check::expand(&parse_macro_input!(input as check::Input)).unwrap_or_else(syn::Error::into_compile_error).into()
}
