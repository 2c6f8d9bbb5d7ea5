//! What can stand unquoted as a name.

use unicode_ident::{is_xid_continue, is_xid_start};

pub(crate) fn starts_name(c: char) -> bool {
    c == '_' || is_xid_start(c)
}

pub(crate) fn continues_name(c: char) -> bool {
    c == '-' || is_xid_continue(c)
}

/// Whether text can stand unquoted as a name.
pub(crate) fn is_identifier(text: &str) -> bool {
    text.starts_with(starts_name) && text.chars().all(continues_name)
}

/// Whether a word is written as the names of environment variables are.
pub(crate) fn is_shell_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_uppercase())
        && word.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
}

/// What a message calls the environment variable of this name. Any other word could be a piece of a secret.
pub(crate) fn shell_name(word: &str) -> &str {
    if is_shell_name(word) { word } else { "NAME" }
}
