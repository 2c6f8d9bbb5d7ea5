//! Strings: how they are held, quoted and cut to fit a message.

use std::fmt::Write;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// Text that is cheap to clone, and that allocates nothing up to 16 bytes.
pub(crate) type Str = lean_string::LeanStr;

/// The characters of a value or a name that a message quotes.
const BRIEF: usize = 60;

/// Text in Unicode's composed form, which is how the language holds what it writes or builds.
pub(crate) fn nfc(text: &str) -> Str {
    if text.is_ascii() || is_nfc_quick(text.chars()) == IsNormalized::Yes { text.into() } else { text.nfc().collect() }
}

/// Whether a character can move a terminal's cursor or reorder what it shows.
pub(crate) fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// A string literal that reads back as exactly `text`.
pub(crate) fn quote(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    out.push('"');
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\n' => out += "\\n",
            '\r' => out += "\\r",
            '\t' => out += "\\t",
            '$' | '%' if chars.peek() == Some(&'{') => out.extend([c, c]),
            c if is_control(c) => _ = write!(out, "\\u{:04x}", c as u32),
            c => out.push(c),
        }
    }
    out.push('"');
    out
}

/// A string as JSON writes it, which TOML and YAML read as the same text.
pub(crate) fn json_quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' | '\n' | '\r' | '\t' => quoted.extend(c.escape_default()),
            c if is_control(c) || matches!(c, '\u{fffe}' | '\u{ffff}') => _ = write!(quoted, "\\u{:04x}", c as u32),
            c => quoted.push(c),
        }
    }
    quoted + "\""
}

/// Reads the string literal that `text` starts with, as [`quote`] writes it, and gives what follows it too.
pub(crate) fn unquote(text: &str) -> Option<(String, &str)> {
    let mut rest = text.strip_prefix('"')?;
    let mut read = String::new();
    loop {
        let (meant, length) = match rest.as_bytes() {
            [b'"', ..] => return Some((read, &rest[1..])),
            [b'$', b'$', b'{', ..] => ('$', 2),
            [b'%', b'%', b'{', ..] => ('%', 2),
            [b'\\', ..] => unescape(rest)?,
            _ => rest.chars().next().map(|c| (c, c.len_utf8()))?,
        };
        read.push(meant);
        rest = &rest[length..];
    }
}

/// The character that the escape at the start of `text` stands for, and the escape's length.
pub(crate) fn unescape(text: &str) -> Option<(char, usize)> {
    let end = match text.as_bytes().get(1)? {
        b'n' => return Some(('\n', 2)),
        b'r' => return Some(('\r', 2)),
        b't' => return Some(('\t', 2)),
        same @ (b'"' | b'\\') => return Some((char::from(*same), 2)),
        b'u' => 6,
        b'U' => 10,
        _ => return None,
    };
    let digits = text.get(2..end).filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
    Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, end))
}

/// Users' text cut to a length that fits a message.
#[cold]
pub(crate) fn clip(text: &str) -> String {
    match text.char_indices().nth(BRIEF) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Says that `what` cannot be had in this build.
pub fn needs_feature(what: &str, feature: &str) -> String {
    format!("{what} needs xcl's `{feature}` feature, which this program is built without")
}

/// Appends a character, escaped if a terminal would act on it.
pub(crate) fn push_printable(text: &mut String, c: char) {
    if is_control(c) && c != '\t' { text.extend(c.escape_default()) } else { text.push(c) }
}
