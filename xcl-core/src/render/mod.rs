//! Tools for the people who write configuration, all made from the schema.

mod graph;
mod headings;
pub(crate) mod markdown;
mod reference;
mod settings;
mod template;
pub mod text;

pub use graph::{Graph, graph, graph_of};
pub use reference::{built_in_functions, reference};
pub use template::template;
