//! Names the cause of a syntax error, which is most often a habit from another format, and offers the repair.
//!
//! The parser cannot tell which values are secrets. So no message here quotes one, and a fix only adds or removes
//! punctuation.

mod items;
mod tokens;
mod values;

pub(crate) use items::TOML_HEADER;

use super::parser::Parser;
use super::token::Kind;
use crate::base::source::Span;

impl Parser<'_> {
    /// What lies between two tokens.
    fn gap(&self, before: usize, after: usize) -> Span {
        self.span(before).after().to(self.span(after).before())
    }

    /// Whether only white space, and no comment, lies between two tokens.
    fn is_blank_between(&self, before: usize, after: usize) -> bool {
        self.source.slice(self.gap(before, after)).trim().is_empty()
    }

    /// Whether nothing lies between a token and the next.
    fn touches(&self, index: usize) -> bool {
        self.gap(index, index + 1).range().is_empty()
    }

    pub(super) fn ends_line(&self, index: usize) -> bool {
        matches!(self.kind(index), Kind::Newline | Kind::End)
    }
}
