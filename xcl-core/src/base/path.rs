//! The way from an entity or a value to one of its parts.

use super::text::{Str, quote};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Segment {
    /// A field of a struct: `.port`.
    Field(Str),
    /// A key of a map, or a block's name: `["http"]`.
    Key(Str),
    /// A position in a list: `[0]`.
    Index(usize),
}

/// A path as the language writes it: `listener["http"].port`.
pub(crate) fn spell<'a>(path: impl IntoIterator<Item = &'a Segment>) -> String {
    let mut text = String::new();
    for segment in path {
        match segment {
            Segment::Field(name) if text.is_empty() => text += name,
            Segment::Field(name) => text += &format!(".{name}"),
            Segment::Key(key) => text += &format!("[{}]", quote(key)),
            Segment::Index(index) => text += &format!("[{index}]"),
        }
    }
    text
}
