//! One line of what a survey finds.

use super::{SCALARS, Seen, bit};
use crate::diagnostic::printable;
use crate::value::Value;

/// An [`Item`](super::Item) that owns its parts.
#[derive(Debug)]
pub struct Row {
    /// `file:line`.
    pub at: String,
    /// The name of an attribute, block, key or step; for a problem, its message.
    pub name: String,
    /// A scalar's text, a nested block's first label, or a subtype.
    pub text: String,
    /// A nested block's second label.
    pub second_label: String,
    /// What it is.
    pub seen: Seen,
    /// A block's items, a value's parts or a reference's steps.
    pub parts: Vec<Row>,
}

impl Row {
    pub(super) fn new(at: &str, name: &str, seen: Seen, parts: Vec<Row>) -> Row {
        Row { at: printable(at), name: printable(name), text: String::new(), second_label: String::new(), seen, parts }
    }
}

/// Rows with the file's id and the line that each is sorted by.
pub(super) type Rows = Vec<((u32, usize), Row)>;

/// A bit for each type of `SCALARS` that a value converts to.
pub(super) fn fitting_scalars(value: &Value) -> u32 {
    SCALARS.into_iter().filter(|scalar| scalar.convert(value).is_ok()).map(|scalar| 1 << bit(scalar)).sum()
}
