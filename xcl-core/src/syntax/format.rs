//! HashiCorp's canonical style. Only the spaces between tokens change, and a last line gets its line break.

use std::sync::Arc;

use unicode_segmentation::UnicodeSegmentation;

use super::lexer::lex;
use super::parser::Options;
use super::sections::parse_file;
use super::token::{Kind, Token};
use crate::base::limits::Limits;
use crate::base::source::{BOM, Source, Span};
use crate::diagnostic::{Error, failure};

/// A wider cell is not lined up with, so that one long line cannot inflate all its neighbours.
const WIDEST: usize = 500;

/// The text in canonical style; an error if it is not valid HCL.
pub fn format(source: &Arc<Source>) -> Result<String, Error> {
    let (_, problems) = parse_file(source.clone(), Options::plain(&Limits::DEFAULT));
    if !problems.is_empty() {
        return Err(failure(problems));
    }
    Ok(layout(&source.text))
}

/// One line: what stands before `=`, what stands from it on, and the comment and line break that end it.
#[derive(Default)]
struct Line<'a> {
    text: String,
    value: Option<String>,
    comment: Option<&'a str>,
    line_break: &'a str,
}

/// Lays out any text that is made of HCL's tokens.
pub(crate) fn layout(text: &str) -> String {
    let tokens = with_whole_heredocs(lex(0, text, true));
    let mut indents = Indents::default();
    let lines = tokens.split_inclusive(|token| token.kind == Kind::Newline);
    let mut lines: Vec<Line<'_>> = lines.map(|line| split_line(text, line, &mut indents)).collect();
    align(&mut lines, |line| line.value.as_deref());
    align(&mut lines, |line| line.comment);
    let first_break = lines.first().map(|line| line.line_break).filter(|line_break| !line_break.is_empty());
    if let Some(last) = lines.last_mut().filter(|last| !last.text.is_empty()) {
        last.line_break = first_break.unwrap_or("\n");
    }
    let mut laid_out = String::from(if text.starts_with(BOM) { BOM } else { "" });
    laid_out.extend(lines.iter().flat_map(|line| [line.text.as_str(), line.line_break]));
    laid_out
}

/// Makes all that is inside a heredoc one token of text, so that its bytes stay as they are.
fn with_whole_heredocs(tokens: Vec<Token>) -> Vec<Token> {
    let (mut kept, mut depth) = (Vec::<Token>::with_capacity(tokens.len()), 0);
    for token in tokens {
        match (token.kind, depth, kept.last()) {
            (Kind::CloseHeredoc, 1, Some(open_token)) => {
                let span = Span { start: open_token.span.end, end: token.span.start, ..token.span };
                kept.extend([Token { kind: Kind::Text, span, partner: 0 }, token]);
            }
            (_, 0, _) => kept.push(token),
            _ => {}
        }
        depth += isize::from(token.kind == Kind::OpenHeredoc) - isize::from(token.kind == Kind::CloseHeredoc);
    }
    kept
}

fn split_line<'a>(text: &'a str, line: &[Token], indents: &mut Indents) -> Line<'a> {
    let written = |token: &Token| &text[token.span.range()];
    let net = |tokens: &[Token]| tokens.iter().map(|token| token.kind.nesting()).sum::<isize>();
    let Some((last, mut tokens)) = line.split_last() else { return Line::default() };
    let mut split = Line { line_break: written(last), ..Line::default() };
    if let [before @ .., comment] = tokens
        && !before.is_empty()
        && comment.kind == Kind::Comment
        && !written(comment).starts_with("/*")
    {
        (tokens, split.comment) = (before, Some(written(comment)));
    }
    if tokens.is_empty() {
        return split;
    }
    split.text = "  ".repeat(indents.level(net(tokens)));
    // A value that goes on over the next lines is not lined up with its neighbours.
    let sign = tokens
        .iter()
        .position(|token| token.kind == Kind::Equals)
        .filter(|sign| *sign > 0 && net(&tokens[*sign..]) == 0);
    let (name, value) = tokens.split_at(sign.unwrap_or(tokens.len()));
    split.text += &spaced(text, name);
    split.value = sign.map(|_| spaced(text, value));
    split
}

/// For each level of indentation, how many brackets its line left open.
#[derive(Default)]
struct Indents(Vec<isize>);

impl Indents {
    /// The level of a line that opens `net` more brackets than it closes.
    fn level(&mut self, mut net: isize) -> usize {
        while let Some(open) = self.0.pop_if(|_| net < 0) {
            net += open;
            if net > 0 {
                self.0.push(net);
                return self.0.len();
            }
        }
        let level = self.0.len();
        self.0.extend((net > 0).then_some(net));
        level
    }
}

/// Appends a cell to each line that has one, at the same column within each run of such lines.
fn align<'a>(lines: &mut [Line<'a>], cell: impl for<'b> Fn(&'b Line<'a>) -> Option<&'b str>) {
    let width = |line: &Line<'_>| line.text.graphemes(true).count();
    for run in lines.chunk_by_mut(|a, b| cell(a).is_some() && cell(b).is_some()).filter(|run| cell(&run[0]).is_some()) {
        let column = run.iter().map(width).filter(|width| *width <= WIDEST).max().unwrap_or(0);
        for line in run {
            let padded = " ".repeat(column.saturating_sub(width(line)) + 1) + cell(line).unwrap_or_default();
            line.text += &padded;
        }
    }
}

fn spaced(text: &str, tokens: &[Token]) -> String {
    let mut line = String::new();
    for (index, token) in tokens.iter().enumerate() {
        let written = &text[token.span.range()];
        line += written;
        let before = index.checked_sub(1).map(|before| tokens[before].kind);
        let is_in = written == "in" && before == Some(Kind::Ident);
        if tokens.get(index + 1).is_some_and(|next| space_between(before, token.kind, next.kind, is_in)) {
            line.push(' ');
        }
    }
    line
}

fn space_between(before: Option<Kind>, this: Kind, next: Kind, is_in: bool) -> bool {
    use Kind::*;
    match (this, next) {
        (Text | OpenQuote | OpenHeredoc, _) | (_, Text | CloseQuote | CloseHeredoc) => false,
        // Closed up, these would read as other tokens: `1.0`, `...`, `//`.
        (Number, Dot | Ellipsis) => next == Dot && before != Some(Dot),
        (Dot, Number) if before == Some(Number) => true,
        (_, Comment) if this != OpenBrace && this.nesting() > 0 => false,
        (_, Comment) => true,
        (Ident, OpenParen) | (Dot | DoubleColon, _) | (_, Dot | DoubleColon | Comma | Ellipsis) => false,
        (Comma, _) => true,
        (Ident, _) if is_in => true,
        (Ident | Number, OpenBracket) | (Bang, _) => false,
        (_, OpenBracket) if this.nesting() < 0 => false,
        (Minus, _) => !matches!(
            before,
            None | Some(
                OpenParen
                    | OpenBrace
                    | OpenBracket
                    | Equals
                    | Colon
                    | Comma
                    | Question
                    | Operator
                    | Minus
                    | Star
                    | Bang
            )
        ),
        (OpenBrace, CloseBrace) | (CloseSequence, OpenInterpolation | OpenDirective) => false,
        (OpenBrace, _)
        | (_, CloseBrace)
        | (OpenInterpolation | OpenDirective, OpenBrace)
        | (CloseBrace, CloseSequence) => true,
        _ => this.nesting() <= 0 && next.nesting() >= 0,
    }
}
