//! The way from an entity or a value to one of its parts.

use super::text::{Str, quote, unquote};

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

/// The names, keys and indexes of a path that is written as [`spell`] writes it, as far as it is well formed.
pub(crate) fn words(mut text: &str) -> Vec<Str> {
    let mut words = Vec::new();
    while let Some((word, rest)) = first_word(text) {
        words.push(word);
        text = rest;
    }
    words
}

fn first_word(text: &str) -> Option<(Str, &str)> {
    let Some(inside) = text.strip_prefix('[') else {
        let text = text.strip_prefix('.').unwrap_or(text);
        let (name, rest) = text.split_at(text.find(['.', '[']).unwrap_or(text.len()));
        return (!name.is_empty()).then(|| (name.into(), rest));
    };
    if inside.starts_with('"') {
        let (key, rest) = unquote(inside)?;
        return Some((key.into(), rest.strip_prefix(']')?));
    }
    inside.split_once(']').map(|(index, rest)| (index.into(), rest))
}
