//! Paths, and the one grammar that reads and prints them: for addresses, `set`, origins, findings and documents.
//!
//! ```text
//! app.web["eu"].listener[0].labels."a.b"
//! ```
//!
//! A name runs up to the next `.` or `[`, or else is a JSON string. Brackets hold an index, or a key as a string of
//! the language. Since a shell takes double quotes away, a key may also have single quotes or none.

use std::fmt::Write;

use super::text::{Str, json_quote, quote, unescape, unquote};

/// One step of a path.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Segment {
    /// A field of a struct: `.port`.
    Field(Str),
    /// A key of a map, or a block's name: `["http"]`.
    Key(Str),
    /// A position in a list: `[0]`.
    Index(usize),
}

impl Segment {
    /// The name, key or index as text, for where only the schema can tell which of them is meant.
    pub fn word(&self) -> Str {
        match self {
            Segment::Field(name) | Segment::Key(name) => name.clone(),
            Segment::Index(index) => index.to_string().into(),
        }
    }
}

/// The text that `parse` reads back as this path.
pub fn spell<'a>(path: impl IntoIterator<Item = &'a Segment>) -> String {
    let mut text = String::new();
    for segment in path {
        match segment {
            Segment::Field(name) => {
                text.extend((!text.is_empty()).then_some('.'));
                push_name(&mut text, name);
            }
            Segment::Key(key) => _ = write!(text, "[{}]", quote(key)),
            Segment::Index(index) => _ = write!(text, "[{index}]"),
        }
    }
    text
}

/// Whether a name is written without quotes.
pub(crate) fn is_bare(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
}

fn push_name(text: &mut String, name: &str) {
    if is_bare(name) {
        return *text += name;
    }
    *text += &json_quote(name);
}

/// The segments of a path, or `None` if it is malformed. The empty text is the empty path.
pub(crate) fn parse(text: &str) -> Option<Vec<Segment>> {
    let (segments, rest) = parse_start(text);
    rest.is_empty().then_some(segments)
}

/// The [word](Segment::word) of each segment of a path; none if it is malformed.
pub(crate) fn words(text: &str) -> Vec<Str> {
    parse(text).unwrap_or_default().iter().map(Segment::word).collect()
}

/// The segments of a path as far as it is well formed, and the text that follows them.
pub(crate) fn parse_start(mut text: &str) -> (Vec<Segment>, &str) {
    let mut segments = Vec::new();
    loop {
        let next = match text.strip_prefix('[') {
            Some(inside) => bracketed(inside),
            None if segments.is_empty() => name(text),
            None => text.strip_prefix('.').and_then(name),
        };
        let Some((segment, rest)) = next else { return (segments, text) };
        segments.push(segment);
        text = rest;
    }
}

fn name(text: &str) -> Option<(Segment, &str)> {
    if let Some(inside) = text.strip_prefix('"') {
        return json_string(inside).map(|(name, rest)| (Segment::Field(name.into()), rest));
    }
    let (name, rest) = text.split_at(text.find(['.', '[']).unwrap_or(text.len()));
    (!name.is_empty()).then(|| (Segment::Field(name.into()), rest))
}

/// `text` starts after the `[`.
fn bracketed(text: &str) -> Option<(Segment, &str)> {
    let (key, rest) = match text.chars().next()? {
        '"' => unquote(text)?,
        '\'' => text[1..].split_once('\'').map(|(key, rest)| (key.to_owned(), rest))?,
        _ => {
            let (bare, rest) = text.split_once(']')?;
            let index = bare.parse().ok().filter(|index: &usize| index.to_string() == bare);
            return Some((index.map_or_else(|| Segment::Key(bare.into()), Segment::Index), rest));
        }
    };
    Some((Segment::Key(key.into()), rest.strip_prefix(']')?))
}

/// `text` starts after the opening quote. JSON's escapes are the language's, with three more and surrogate pairs.
fn json_string(mut text: &str) -> Option<(String, &str)> {
    let mut units = Vec::new();
    loop {
        let (meant, length) = match text.as_bytes() {
            [b'"', ..] => return Some((String::from_utf16(&units).ok()?, &text[1..])),
            [b'\\', b'u', ..] => {
                units.push(u16::from_str_radix(text.get(2..6).filter(|hex| !hex.starts_with('+'))?, 16).ok()?);
                text = &text[6..];
                continue;
            }
            [b'\\', b'/', ..] => ('/', 2),
            [b'\\', b'b', ..] => ('\u{8}', 2),
            [b'\\', b'f', ..] => ('\u{c}', 2),
            [b'\\', ..] => unescape(text)?,
            _ => text.chars().next().map(|c| (c, c.len_utf8()))?,
        };
        units.extend_from_slice(meant.encode_utf16(&mut [0; 2]));
        text = &text[length..];
    }
}
