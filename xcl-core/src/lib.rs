//! The language behind the `xcl` crate. Use that instead: this one has no stable API.
//!
//! Each module imports only those declared before it. docs/architecture.md is the map.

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

pub mod document;

pub mod render;

pub mod compile_time;

pub mod ide;

pub use base::address::{Address, repeated_block};
pub use base::limits::Limits;
pub use base::source::Source;
pub use base::suggest::nearest;
pub use convert::reference::Ref;
pub use convert::{Block, Entity, FromValue, ToValue};
pub use syntax::{format, highlight};
pub use value::Value;
pub use value::error::ValueError;
pub use value::meta::Meta;
pub use value::scrub::scrub;
pub use value::sensitive::Sensitive;
pub use value::ser::with_exact_numbers;
