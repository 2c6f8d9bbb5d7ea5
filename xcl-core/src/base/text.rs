//! Strings: how they are held, quoted and cut to fit a message.

use std::fmt::Write;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// Text that is cheap to clone, and that allocates nothing when it is short.
pub(crate) type Str = smol_str::SmolStr;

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

/// Users' text cut to a length that fits a message.
pub(crate) fn clip(text: &str) -> String {
    match text.char_indices().nth(BRIEF) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Appends a character, escaped if a terminal would act on it.
pub(crate) fn push_printable(text: &mut String, c: char) {
    if is_control(c) && c != '\t' { text.extend(c.escape_default()) } else { text.push(c) }
}
