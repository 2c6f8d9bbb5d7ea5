//! Tools for the people who write configuration, all made from the schema.

#[cfg(feature = "data")]
pub mod data;
#[cfg(feature = "flags")]
pub mod flags;
mod formats;
mod graph;
mod headings;
#[cfg(feature = "data")]
mod json_schema;
#[cfg(any(feature = "data", feature = "edit"))]
pub(crate) mod keys;
pub(crate) mod markdown;
mod purpose;
pub(crate) mod reference;
mod settings;
mod template;
pub mod text;

pub use graph::{Graph, graph, graph_of};
#[cfg(feature = "data")]
pub use json_schema::json_schema;
pub use reference::{built_in_functions, reference};
pub use template::template;
