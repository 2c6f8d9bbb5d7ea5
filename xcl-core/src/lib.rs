//! The language behind the `xcl` crate. Use that instead: this one has no stable API.
//!
//! Data moves one way: text, `syntax`, `program` (declare, check, graph), `evaluation`, and then Rust types. Files
//! and the environment are reached only through a [`host::Host`].

mod address;
pub mod check;
mod conform;
pub mod diagnostic;
mod duration;
mod eval;
pub mod evaluation;
mod functions;
pub mod host;
pub mod lifecycle;
mod limits;
mod meta;
mod parallel;
pub mod plain;
pub mod program;
pub mod schema;
mod secrets;
mod sensitive;
mod source;
mod suggest;
mod syntax;
pub mod text;
pub mod tools;
pub mod typed;
mod value;

pub use address::Address;
pub use limits::Limits;
pub use meta::Meta;
pub use secrets::scrub;
pub use sensitive::Sensitive;
pub use source::Source;
pub use suggest::nearest;
pub use syntax::{format, highlight};
pub use typed::{Block, Entity, FromValue, ToValue};
pub use value::Value;
pub use value::error::ValueError;
