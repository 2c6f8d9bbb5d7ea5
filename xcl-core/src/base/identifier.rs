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
