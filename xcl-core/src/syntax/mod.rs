//! From text to a compact tree.
//!
//! The scanner (`lexer`, `extent`, `body`) goes first. It finds strings, heredocs, comments and brackets, splits a
//! file into its items and reports what is malformed, resuming at the next item. hcl-rs then parses each expression
//! from a masked copy (`skeleton`), and its tree is lowered at once (`lower`) and dropped. No type of hcl-rs leaves
//! this module. Of a value with a syntax error, `partial` keeps what can be read, and `advice` names the cause.

mod advice;
pub(crate) mod ast;
mod body;
mod collection;
pub(crate) mod cursor;
#[cfg(feature = "data")]
pub(crate) mod data;
mod directive;
mod extent;
mod format;
mod lexer;
mod lower;
mod parser;
mod partial;
mod sections;
mod skeleton;
mod spans;
mod template;
mod token;

pub(crate) use advice::TOML_HEADER;
pub use format::format;
pub(crate) use format::layout;
pub(crate) use parser::{Options, parse_expression, parse_template};
#[cfg(feature = "data")]
pub(crate) use parser::{parse_expression_in, parse_template_in};
pub(crate) use sections::parse_file;
#[cfg(feature = "data")]
pub(crate) use spans::comments;
pub use spans::highlight;
pub(crate) use spans::{end_of_line, literals};
