//! Dotted keys: `path."secret/*".policy`, `listener.tcp[1].address`.

use crate::base::path::Segment;
use crate::base::text::{clip, is_control};
use crate::diagnostic::{Code, Problem};

fn is_bare(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '-'
}

/// The segments of a key; none for the empty key, which is the whole document.
pub(super) fn parse(key: &str) -> Result<Vec<Segment>, Problem> {
    segments(key).ok_or_else(|| {
        Problem::new(Code::Edit, format!("`{}` is not a valid key", clip(key)))
            .note("join segments with dots, and quote one that is not made of letters, digits, `_` and `-`: path.\"secret/*\".policy")
    })
}

fn segments(mut rest: &str) -> Option<Vec<Segment>> {
    let mut segments = Vec::new();
    while !rest.is_empty() {
        if let Some(inside) = rest.strip_prefix('[').filter(|_| !segments.is_empty()) {
            let index;
            (index, rest) = inside.split_once(']').filter(|(index, _)| !index.starts_with('+'))?;
            segments.push(Segment::Index(index.parse().ok()?));
            continue;
        }
        rest = if segments.is_empty() { rest } else { rest.strip_prefix('.')? };
        let (name, length) = if rest.starts_with('"') {
            let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
            (strings.next()?.ok()?.into(), strings.byte_offset())
        } else {
            let length = Some(rest.find(|c| !is_bare(c)).unwrap_or(rest.len())).filter(|length| *length > 0)?;
            (rest[..length].into(), length)
        };
        segments.push(Segment::Key(name));
        rest = &rest[length..];
    }
    Some(segments)
}

/// A key that [`parse`] reads back as the same segments. A quoted segment has JSON's escapes.
pub(super) fn spell(segments: &[Segment]) -> String {
    let mut key = String::new();
    for segment in segments {
        match segment {
            Segment::Index(index) => key += &format!("[{index}]"),
            Segment::Field(name) | Segment::Key(name) => {
                key.extend((!key.is_empty()).then_some('.'));
                if !name.is_empty() && name.chars().all(is_bare) {
                    key += name;
                    continue;
                }
                for c in serde_json::Value::from(name.as_str()).to_string().chars() {
                    if is_control(c) { key += &format!("\\u{:04x}", c as u32) } else { key.push(c) }
                }
            }
        }
    }
    key
}
