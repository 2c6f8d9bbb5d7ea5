//! The language behind the `xcl` crate. Use that instead: this one has no stable API.
//!
//! Each module imports only those declared before it. docs/architecture.md is the map.

// A helper that only a gated module uses needs no gate of its own, since the compiler emits no code for it. A build with
// every feature still reports what is really unused.
#![cfg_attr(
    not(all(feature = "apply", feature = "check", feature = "edit", feature = "ide")),
    allow(dead_code, unused_imports)
)]

mod base;

pub mod diagnostic;

mod value;

pub mod host;

mod syntax;

pub mod schema;

pub mod convert;

mod expr;

pub mod program;

pub mod run;

pub mod finding;

pub mod resource;

#[cfg(feature = "run-time")]
pub mod run_time;

pub mod document;

pub mod render;

#[cfg(feature = "edit")]
pub mod edit;

pub mod compile_time;

#[cfg(feature = "ide")]
pub mod ide;

pub use base::address::{Address, repeated_block};
pub use base::format::Format;
pub use base::limits::Limits;
pub use base::source::Source;
pub use base::suggest::nearest;
pub use base::text::needs_feature;
pub use convert::reference::Ref;
pub use convert::{Block, Entity, FromValue, ToValue};
pub use program::search::Search;
pub use syntax::{format, highlight};
pub use value::Value;
pub use value::error::ValueError;
pub use value::meta::Meta;
pub use value::scrub::scrub;
pub use value::sensitive::Sensitive;
pub use value::ser::with_exact_numbers;
