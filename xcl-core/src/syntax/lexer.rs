//! Text to tokens, without recursion and without failing: what is malformed becomes a `Bad` token.

use super::token::{Flaw, Kind, Token};
use crate::base::identifier::{continues_name, is_identifier, starts_name};
use crate::base::source::{BOM, FileId, Source, Span};

/// What the lexer is inside of, with the index of the token that opened it.
#[derive(Clone, Copy)]
enum Mode {
    /// The text of a template file, where `open_token` starts the latest sequence.
    File {
        open_token: usize,
    },
    Quote {
        open_token: usize,
    },
    Heredoc {
        open_token: usize,
        marker: Span,
    },
    Sequence {
        braces: usize,
    },
}

struct Lexer<'a> {
    file: FileId,
    text: &'a str,
    at: usize,
    tokens: Vec<Token>,
    modes: Vec<Mode>,
    keep_comments: bool,
    /// The first marker of a merge conflict has been met, and its second not yet.
    in_conflict: bool,
}

/// The tokens of a text, ending with `End`.
pub(super) fn lex(file: FileId, text: &str, keep_comments: bool) -> Vec<Token> {
    Lexer::new(file, text, 0, keep_comments).finish()
}

/// The tokens of a part of a source, as if its text ended there. Comments are left out.
pub(super) fn lex_part(source: &Source, part: Span) -> Vec<Token> {
    Lexer::new(source.id, &source.text[..part.end as usize], part.start as usize, false).finish()
}

/// The tokens of a text that goes on, with its comments. A string that is open at its end is no flaw.
pub(super) fn lex_start(file: FileId, text: &str) -> Vec<Token> {
    let mut lexer = Lexer::new(file, text, 0, true);
    lexer.read_text();
    lexer.emit(Kind::End, 0);
    lexer.tokens
}

/// The tokens of a template, which are those of a heredoc whose markers are empty.
pub(super) fn lex_template(source: &Source, part: Span, keep_comments: bool) -> Vec<Token> {
    let mut lexer = Lexer::new(source.id, &source.text[..part.end as usize], part.start as usize, keep_comments);
    lexer.emit(Kind::OpenHeredoc, 0);
    lexer.modes.push(Mode::File { open_token: 0 });
    lexer.run();
    lexer.emit(Kind::CloseHeredoc, 0);
    lexer.emit(Kind::End, 0);
    lexer.tokens
}

/// The length of the `${NAME:…}` that a text starts with. No expression starts with a name and one colon.
fn shell_expansion(text: &str) -> Option<usize> {
    let inside = text.strip_prefix("${").filter(|inside| inside.starts_with(starts_name))?;
    let after_name = &inside[name_length(inside)..];
    let rest = after_name.strip_prefix(':').filter(|rest| !rest.starts_with(':'))?;
    let end = rest.find(['}', '\n', '\r', '"']).unwrap_or(rest.len());
    Some(text.len() - rest.len() + end + usize::from(rest[end..].starts_with('}')))
}

/// For each byte, whether it is an ASCII character that a name may hold.
const IS_IN_NAMES: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
        byte += 1;
    }
    table
};

/// The length of the name that a text starts with. Most names are ASCII, and need no decoding.
fn name_length(text: &str) -> usize {
    match text.bytes().position(|byte| !IS_IN_NAMES[usize::from(byte)]) {
        Some(end) if text.as_bytes()[end].is_ascii() => end,
        _ => text.find(|c| !continues_name(c)).unwrap_or(text.len()),
    }
}

/// The length of the text that a string starts with, up to the first byte that may mean more than itself.
fn ordinary_length(bytes: &[u8]) -> usize {
    bytes.iter().position(|byte| matches!(byte, b'"' | b'$' | b'%' | b'\\' | b'\r' | b'\n')).unwrap_or(bytes.len())
}

impl<'a> Lexer<'a> {
    fn new(file: FileId, text: &'a str, start: usize, keep_comments: bool) -> Self {
        let at = if start == 0 && text.starts_with(BOM) { BOM.len() } else { start };
        let tokens = Vec::with_capacity((text.len() - start) / 4);
        Lexer { file, text, at, tokens, modes: Vec::new(), keep_comments, in_conflict: false }
    }

    fn finish(mut self) -> Vec<Token> {
        self.run();
        self.emit(Kind::End, 0);
        self.tokens
    }

    fn read_text(&mut self) {
        while self.at < self.text.len() {
            match self.modes.last_mut() {
                Some(Mode::Quote { .. }) => self.quoted(),
                Some(&mut Mode::Heredoc { marker, .. }) => self.heredoc(marker),
                Some(Mode::File { open_token }) => {
                    *open_token = self.tokens.len();
                    self.template_text(false);
                }
                _ => self.code(),
            }
        }
    }

    fn run(&mut self) {
        self.read_text();
        match self.modes[..] {
            [Mode::Quote { open_token } | Mode::Heredoc { open_token, .. } | Mode::File { open_token }, _, ..] => {
                self.give_up(open_token, Flaw::OpenSequence)
            }
            [Mode::Quote { open_token }] => self.give_up(open_token, Flaw::OpenString),
            [Mode::Heredoc { open_token, .. }] => self.give_up(open_token, Flaw::OpenHeredoc),
            _ => {}
        }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn bytes(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// The rest of the line, without its line break.
    fn line(&self) -> &'a str {
        self.rest().lines().next().unwrap_or_default()
    }

    fn emit(&mut self, kind: Kind, length: usize) {
        if kind != Kind::Comment || self.keep_comments {
            self.tokens.push(Token { kind, span: Span::new(self.file, self.at, self.at + length), partner: 0 });
        }
        self.at += length;
    }

    /// Makes one bad token of everything from `open_token` on.
    fn give_up(&mut self, open_token: usize, flaw: Flaw) {
        self.tokens.truncate(open_token + 1);
        self.tokens[open_token].kind = Kind::Bad(flaw);
        self.tokens[open_token].span.end = self.at as u32;
    }

    fn code(&mut self) {
        self.at += self.bytes().iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        let (kind, length) = match self.bytes() {
            [] => return,
            [b'\n', ..] => (Kind::Newline, 1),
            [b'\r', b'\n', ..] => (Kind::Newline, 2),
            [b'#', ..] | [b'/', b'/', ..] => (Kind::Comment, self.line().len()),
            [b'/', b'*', ..] => match self.rest()[2..].find("*/") {
                Some(end) => (Kind::Comment, end + 4),
                None => (Kind::Bad(Flaw::OpenComment), self.rest().len()),
            },
            [b'<', b'<', b'<', ..] | [b'=', b'=', b'=', ..] | [b'>', b'>', b'>', ..] | [b'|', b'|', b'|', ..]
                if self.at_conflict_marker() =>
            {
                self.conflict()
            }
            [b'"', b'"', b'"', ..] if self.tokens.last().is_some_and(|token| token.kind == Kind::Equals) => {
                let end = self.rest()[3..].find("\"\"\"");
                (Kind::Bad(Flaw::TripleQuotes), end.map_or(3, |end| end + 6))
            }
            [b'"', ..] => return self.open_quote(),
            [b'<', b'<', ..] => return self.open_heredoc(),
            [b'0'..=b'9', ..] => self.number(),
            [b'{', ..] | [b'}', ..] | [b'~', b'}', ..] => self.brace(),
            [b'[', ..] => (Kind::OpenBracket, 1),
            [b']', ..] => (Kind::CloseBracket, 1),
            [b'(', ..] => (Kind::OpenParen, 1),
            [b')', ..] => (Kind::CloseParen, 1),
            [b',', ..] => (Kind::Comma, 1),
            [b'.', b'.', b'.', ..] => (Kind::Ellipsis, 3),
            [b'.', ..] => (Kind::Dot, 1),
            [b':', b':', ..] => (Kind::DoubleColon, 2),
            [b':', ..] => (Kind::Colon, 1),
            [b'?', ..] => (Kind::Question, 1),
            [b'=' | b'!' | b'<' | b'>', b'=', ..] | [b'&', b'&', ..] | [b'|', b'|', ..] => (Kind::Operator, 2),
            [b'=', b'>', ..] => (Kind::Arrow, 2),
            [b'=', ..] => (Kind::Equals, 1),
            [b'-', ..] => (Kind::Minus, 1),
            [b'*', ..] => (Kind::Star, 1),
            [b'!', ..] => (Kind::Bang, 1),
            [b'+' | b'/' | b'%' | b'<' | b'>', ..] => (Kind::Operator, 1),
            _ => self.word(),
        };
        self.emit(kind, length);
    }

    fn at_conflict_marker(&self) -> bool {
        let starts_line = matches!(&self.text[..self.at], "" | BOM) || self.text[..self.at].ends_with('\n');
        starts_line && ["<<<<<<<", "|||||||", "=======", ">>>>>>>"].iter().any(|mark| self.rest().starts_with(mark))
    }

    /// A conflict is one flaw. Its first side is read, and the other passed over, so that the braces still pair.
    fn conflict(&mut self) -> (Kind, usize) {
        let rest = self.rest();
        let is_first = rest.starts_with('<');
        if !std::mem::replace(&mut self.in_conflict, is_first) || is_first {
            return (Kind::Bad(Flaw::Conflict), self.line().len());
        }
        let last_line = if rest.starts_with('>') { 0 } else { rest.find("\n>>>>>>>").map_or(rest.len(), |at| at + 1) };
        (Kind::Comment, last_line + rest[last_line..].lines().next().map_or(0, str::len))
    }

    fn brace(&mut self) -> (Kind, usize) {
        match (self.bytes()[0], self.modes.last_mut()) {
            (b'{', Some(Mode::Sequence { braces })) => *braces += 1,
            (first, Some(Mode::Sequence { braces: 0 })) => {
                self.modes.pop();
                return (Kind::CloseSequence, if first == b'~' { 2 } else { 1 });
            }
            (b'~', _) => return (Kind::Bad(Flaw::Character), 1),
            (_, Some(Mode::Sequence { braces })) => *braces -= 1,
            _ => {}
        }
        (if self.bytes()[0] == b'{' { Kind::OpenBrace } else { Kind::CloseBrace }, 1)
    }

    /// A name, or else something that is not HCL. Text in the wrong quotes is one token.
    fn word(&self) -> (Kind, usize) {
        let rest = self.rest();
        let first = rest.chars().next().unwrap_or_default();
        if starts_name(first) {
            return (Kind::Ident, name_length(rest));
        }
        let (flaw, closers): (Flaw, &[char]) = match first {
            '\'' | '`' => (Flaw::SingleQuotes, &['\'', '`', '\n']),
            '“' | '”' | '„' | '‘' | '’' | '«' => (Flaw::CurlyQuotes, &['“', '”', '‘', '’', '»', '"', '\n']),
            _ => return (Kind::Bad(Flaw::Character), first.len_utf8()),
        };
        let length = match rest.char_indices().skip(1).find(|(_, c)| closers.contains(c)) {
            Some((at, '\n')) => at,
            Some((at, closer)) => at + closer.len_utf8(),
            None => rest.len(),
        };
        (Kind::Bad(flaw), length)
    }

    fn number(&self) -> (Kind, usize) {
        let bytes = self.bytes();
        let digits = |from: usize| bytes.iter().skip(from).take_while(|byte| byte.is_ascii_digit()).count();
        let exponent = |from: usize| match bytes[from..] {
            [b'e' | b'E', b'0'..=b'9', ..] => 1 + digits(from + 1),
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => 2 + digits(from + 2),
            _ => 0,
        };
        let is_index = self.tokens.last().is_some_and(|token| token.kind == Kind::Dot);
        let mut end = digits(0);
        if bytes.get(end) == Some(&b'.') && (digits(end + 1) > 0 || (!is_index && exponent(end + 1) > 0)) {
            end += 1 + digits(end + 1);
        }
        end += exponent(end);
        match bytes[end..] {
            [b'.', b'0'..=b'9', ..] | [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
                let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_');
                (Kind::Bad(Flaw::Number), end + bytes[end..].iter().take_while(is_part).count())
            }
            _ => (Kind::Number, end),
        }
    }

    /// Most strings are ordinary text, and are read whole.
    fn open_quote(&mut self) {
        let open_token = self.tokens.len();
        self.emit(Kind::OpenQuote, 1);
        let length = ordinary_length(self.bytes());
        if length > 0 && self.bytes().get(length) == Some(&b'"') {
            self.emit(Kind::Text, length);
            self.emit(Kind::CloseQuote, 1);
        } else {
            self.modes.push(Mode::Quote { open_token });
        }
    }

    fn open_heredoc(&mut self) {
        let rest = self.rest();
        let start = if rest.starts_with("<<-") { 3 } else { 2 };
        let end = rest[start..].find(|c| !continues_name(c)).map_or(rest.len(), |length| start + length);
        let line_end = end + rest[end..].bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        let line_break = ["\n", "\r\n"].into_iter().find(|line_break| rest[line_end..].starts_with(line_break));
        let (true, Some(line_break)) = (is_identifier(&rest[start..end]), line_break) else {
            return self.emit(Kind::Bad(Flaw::HeredocStart), end);
        };
        let marker = Span::new(self.file, self.at + start, self.at + end);
        self.modes.push(Mode::Heredoc { open_token: self.tokens.len(), marker });
        self.emit(Kind::OpenHeredoc, line_end + line_break.len());
    }

    fn heredoc(&mut self, marker: Span) {
        let starts_line = self.text.as_bytes()[self.at - 1] == b'\n';
        if starts_line && self.line().trim() == &self.text[marker.range()] {
            self.modes.pop();
            return self.emit(Kind::CloseHeredoc, self.line().len());
        }
        self.template_text(false);
    }

    fn quoted(&mut self) {
        match self.bytes() {
            [b'"', ..] => {
                self.modes.pop();
                self.emit(Kind::CloseQuote, 1);
            }
            [b'\n', ..] | [b'\r', b'\n', ..] => self.unclosed_quote(),
            _ => self.template_text(true),
        }
    }

    /// A string ran into the end of its line. Strings around it that began on this line end here too.
    fn unclosed_quote(&mut self) {
        let line_start = self.text[..self.at].rfind('\n').map_or(0, |at| at + 1);
        let Some(Mode::Quote { open_token: mut first }) = self.modes.pop() else { return };
        let spans_lines = (self.tokens[first].span.start as usize) < line_start;
        let mut flaw = if spans_lines { Flaw::OpenSequence } else { Flaw::OpenString };
        while let [.., Mode::Quote { open_token }, Mode::Sequence { .. }] = self.modes[..]
            && self.tokens[open_token].span.start as usize >= line_start
        {
            self.modes.truncate(self.modes.len() - 2);
            (first, flaw) = (open_token, Flaw::OpenSequence);
        }
        self.give_up(first, flaw);
    }

    /// Literal text up to a sequence, the string's end or the line's end; or the sequence's opening.
    fn template_text(&mut self, quoted: bool) {
        let bytes = self.bytes();
        let mut end = 0;
        loop {
            end += match bytes[end..] {
                [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => 3,
                [] | [b'$' | b'%', b'{', ..] => break,
                [b'"' | b'\n', ..] | [b'\r', b'\n', ..] if quoted => break,
                [b'\\', b'"' | b'\\', ..] if quoted => 2,
                [b'\n', ..] => return self.emit(Kind::Text, end + 1),
                _ => 1 + ordinary_length(&bytes[end + 1..]),
            };
        }
        if end > 0 {
            return self.emit(Kind::Text, end);
        }
        if let Some(length) = shell_expansion(self.rest()) {
            return self.emit(Kind::Bad(Flaw::ShellExpansion), length);
        }
        self.modes.push(Mode::Sequence { braces: 0 });
        let kind = if bytes[0] == b'$' { Kind::OpenInterpolation } else { Kind::OpenDirective };
        self.emit(kind, if bytes.get(2) == Some(&b'~') { 3 } else { 2 });
    }
}

#[cfg(test)]
mod tests {
    use super::Kind::*;
    use super::*;

    fn kinds(text: &str) -> Vec<Kind> {
        lex(0, text, false).iter().map(|token| token.kind).filter(|kind| *kind != End).collect()
    }

    #[test]
    fn a_brace_inside_a_sequence_does_not_end_it() {
        let expected = [OpenQuote, Text, OpenInterpolation, OpenBrace, CloseBrace, CloseSequence, Text, CloseQuote];
        assert_eq!(kinds(r#""a${{}~}$${b}""#), expected);
    }

    #[test]
    fn a_heredoc_ends_only_at_a_line_that_is_its_marker() {
        assert_eq!(kinds("<<E \t\nE x\n  E \na"), [OpenHeredoc, Text, CloseHeredoc, Newline, Ident]);
    }

    #[test]
    fn a_flaw_is_one_token_and_the_next_line_is_read() {
        let table = [
            ("\"open", Flaw::OpenString),
            ("\"${a\"", Flaw::OpenSequence),
            ("'a b'", Flaw::SingleQuotes),
            ("10.0.0.1", Flaw::Number),
            ("<<<<<<< HEAD", Flaw::Conflict),
        ];
        for (text, flaw) in table {
            assert_eq!(kinds(&format!("{text}\nnext")), [Bad(flaw), Newline, Ident], "{text}");
        }
    }

    #[test]
    fn every_prefix_gives_tokens_in_order_on_character_boundaries() {
        let text = "\u{feff}é = <<-É\r\n %{ if “x” ~}${A:-é}\n É\n<<<<<<< a\nb = \"\"\"é\n=======\n>>>>>>> é\n/* é";
        for prefix in text.char_indices().map(|(end, _)| &text[..end]) {
            let source = Source::new(None, "".as_ref(), 0, prefix.to_owned());
            for tokens in [lex(0, prefix, true), lex_template(&source, source.whole(), true)] {
                assert!(tokens.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start), "{prefix}");
                assert!(tokens.iter().all(|token| prefix.get(token.span.range()).is_some()), "{prefix}");
            }
        }
    }
}
