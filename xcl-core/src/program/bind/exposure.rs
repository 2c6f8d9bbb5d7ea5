//! Which literals an excerpt may show. All are hidden until checking has found that they cannot be secrets.

use super::Checker;
use crate::base::suggest;
use crate::syntax::ast::{Attribute, ExprKind};

impl Checker<'_> {
    /// Lets excerpts show the value of an attribute that takes no secret, as far as it is certain to be that alone.
    pub(super) fn expose(&mut self, attribute: &Attribute) {
        // In a damaged block, any literal may be another field's.
        if self.current.damaged {
            return;
        }
        let mut shown = attribute.span;
        if attribute.expr.is_broken() {
            shown.end = shown.start + certain_length(self.source.slice(shown)) as u32;
        } else if attribute.expr.literal().is_none() {
            attribute.expr.walk(&mut |expr| {
                if let ExprKind::Call(call) = &expr.kind
                    && call.name != "sensitive"
                    && is_like_sensitive(&call.name)
                {
                    shown.end = shown.end.min(call.name_span.end);
                }
            });
        }
        self.plain.push(shown);
    }
}

fn is_like_sensitive(word: &str) -> bool {
    word.len() >= 6
        && word != "nonsensitive"
        && (word == "sensitive" || suggest::nearest(word, ["sensitive"]).is_some())
}

/// How much of a value with a syntax error is safe to show. The error may have made it swallow another attribute, or
/// torn a call of `sensitive` apart.
fn certain_length(text: &str) -> usize {
    let before_sign = &text[..text.find('=').unwrap_or(text.len())];
    let mut length = 0;
    for piece in before_sign.split_inclusive(|c: char| !c.is_alphanumeric()) {
        if is_like_sensitive(piece.trim_end_matches(|c: char| !c.is_alphanumeric())) {
            break;
        }
        length += piece.len();
    }
    length
}
