//! What every other module builds on, and that knows nothing of the language's rules.

pub(crate) mod address;
pub(crate) mod format;
pub(crate) mod identifier;
pub(crate) mod limits;
mod lines;
pub(crate) mod parallel;
pub(crate) mod path;
pub(crate) mod selector;
pub(crate) mod sorting;
pub(crate) mod source;
pub(crate) mod suggest;
pub(crate) mod text;
pub(crate) mod words;
