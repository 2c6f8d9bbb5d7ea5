//! Parts of a text picked by their tokens alone: for hiding in excerpts, and for colouring.

use super::lexer::{lex, lex_template};
use super::token::{Flaw, Kind, Token};
use crate::base::source::{FileId, Literals, Source, Span};
use crate::value::{SENSITIVE, UNKNOWN};

/// The spans that may hold a secret, and those that certainly do: what `sensitive(…)` is given.
///
/// Comments are among the first, since an old password is often kept in one. So are the bare keys of objects, since all
/// of a sensitive map is secret.
pub(crate) fn literals(file: FileId, text: &str) -> Literals {
    literals_among(text, lex(file, text, true))
}

/// Like [`literals`], for a template file.
pub(super) fn template_literals(source: &Source) -> Literals {
    literals_among(&source.text, lex_template(source, source.whole(), true))
}

fn literals_among(text: &str, tokens: Vec<Token>) -> Literals {
    let mut literals = Literals::default();
    let (mut secret_depth, mut after_sensitive) = (0, false);
    for (index, token) in tokens.iter().enumerate() {
        let written = &text[token.span.range()];
        if secret_depth > 0 || (after_sensitive && token.kind == Kind::OpenParen) {
            secret_depth += token.kind.nesting();
        }
        if !matches!(token.kind, Kind::Newline | Kind::Comment) {
            after_sensitive = token.kind == Kind::Ident && written == "sensitive";
        }
        let span = match token.kind {
            Kind::Text | Kind::Number | Kind::Bad(Flaw::Number) => token.span,
            Kind::Ident if is_key(&tokens, index) => token.span,
            Kind::Bad(Flaw::Character) => continue,
            Kind::Comment | Kind::Bad(_) => {
                let mark =
                    if written.starts_with(['/', '<']) { 2 } else { written.chars().next().map_or(0, char::len_utf8) };
                Span { start: token.span.start + mark as u32, ..token.span }
            }
            _ => continue,
        };
        if secret_depth > 0 { &mut literals.secret } else { &mut literals.doubtful }.push(span);
    }
    literals
}

/// Whether the name at an index starts an entry of an object. An attribute's name looks the same, but the parser has
/// exposed that.
fn is_key(tokens: &[Token], index: usize) -> bool {
    let is_code = |token: &&Token| token.kind != Kind::Comment;
    let before = tokens[..index].iter().rfind(is_code).map(|token| token.kind);
    let after = tokens[index + 1..].iter().find(is_code).map(|token| token.kind);
    matches!(before, Some(Kind::OpenBrace | Kind::Comma | Kind::Newline))
        && matches!(after, Some(Kind::Equals | Kind::Colon))
}

/// The comments of an HCL source.
#[cfg(feature = "data")]
pub(crate) fn comments(source: &Source) -> Vec<Span> {
    let tokens = lex(source.id, &source.text, true).into_iter();
    tokens.filter(|token| token.kind == Kind::Comment).map(|token| token.span).collect()
}

/// Configuration text with ANSI colours.
pub fn highlight(text: &str) -> String {
    let tokens = lex(0, text, true);
    let (mut painted, mut done) = (String::with_capacity(2 * text.len()), 0);
    for (index, token) in tokens.iter().enumerate() {
        let mut range = token.span.range();
        if range.start < done {
            continue;
        }
        let starts_line = index == 0 || tokens[index - 1].kind == Kind::Newline;
        let marker = [SENSITIVE, UNKNOWN].into_iter().find(|marker| text[range.start..].starts_with(marker));
        let colour = match (token.kind, marker) {
            (Kind::OpenParen, Some(marker)) => {
                range.end = range.start + marker.len();
                "33"
            }
            (Kind::OpenQuote | Kind::Text | Kind::CloseQuote, _) => "32",
            (Kind::Number, _) => "36",
            (Kind::Ident, _) if tokens[index + 1].kind == Kind::Equals => continue,
            (Kind::Ident, _) if matches!(&text[range.clone()], "true" | "false" | "null") => "36",
            (Kind::Ident, _) if starts_line => "1;34",
            _ => continue,
        };
        painted += &format!("{}\x1b[{colour}m{}\x1b[0m", &text[done..range.start], &text[range.clone()]);
        done = range.end;
    }
    painted + &text[done..]
}

/// Where the spaces and comments from `offset` on end: at the line break, or at the next token if there is one.
pub(crate) fn end_of_line(text: &str, offset: usize) -> usize {
    let mut rest = &text[offset..];
    loop {
        rest = rest.trim_start_matches([' ', '\t']);
        match rest.strip_prefix("/*").and_then(|comment| comment.split_once("*/")) {
            Some((_, after)) => rest = after,
            None if rest.starts_with('#') || rest.starts_with("//") => {
                return text.len() - rest.len() + rest.lines().next().map_or(0, str::len);
            }
            None => return text.len() - rest.len(),
        }
    }
}
