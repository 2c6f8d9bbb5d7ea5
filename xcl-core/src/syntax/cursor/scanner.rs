//! Reads tokens one after another, and keeps the brackets that are open.

use super::frame::{Bracket, Frame, Loop};
use super::{Cursor, Entry, Path, PathStep, Spot, Word};
use crate::base::limits::NESTING;
use crate::base::source::Span;
use crate::syntax::lexer::{lex, lex_start};
use crate::syntax::token::{Kind, Token};

/// With more brackets open than this, or more variables in one string, the text cannot be valid.
const DEEPEST: usize = 4 * NESTING;
/// The words of an address after its first.
const AHEAD: usize = 2;

/// Gives the [`Cursor`] at one offset after another, in a single pass.
pub(crate) struct Scanner<'a> {
    text: &'a str,
    /// They end with `End`.
    tokens: Vec<Token>,
    next: usize,
    /// The file is the first, and is never closed.
    frames: Vec<Frame>,
    /// The text has more `{` than `}`, so indentation must tell where a block ends.
    lacks_brace: bool,
    is_line_indented: bool,
    /// Where the body starts whose entries are asked for, and those entries once it is closed.
    wanted: u32,
    found: Option<Vec<Entry>>,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Scanner<'a> {
        let tokens = lex(0, text, true);
        let count = |kind| tokens.iter().filter(|token| token.kind == kind).count();
        Scanner {
            text,
            lacks_brace: count(Kind::OpenBrace) > count(Kind::CloseBrace),
            tokens,
            next: 0,
            frames: vec![Frame::default()],
            is_line_indented: false,
            wanted: 0,
            found: None,
        }
    }

    /// A scanner for what has been typed up to an offset, where a string may still be open.
    pub fn up_to(text: &'a str, offset: usize) -> Scanner<'a> {
        Scanner { tokens: lex_start(0, &text[..offset]), ..Scanner::new(text) }
    }

    /// The path that a text consists of, if it is nothing else.
    pub fn path(text: &str) -> Option<Path> {
        let mut scanner = Scanner::new(text);
        scanner.frames[0].bracket = Bracket::Parentheses;
        while scanner.read() {}
        let item = scanner.frames.swap_remove(0).item;
        item.path.filter(|_| !item.has_operator)
    }

    /// All the entries of the body or the object that starts at an offset.
    pub fn entries(mut self, body_start: u32) -> Vec<Entry> {
        self.wanted = body_start;
        while self.found.is_none() && self.read() {}
        if let Some(unclosed) = self.frames.iter_mut().find(|frame| frame.open_token.end == body_start) {
            unclosed.end_item();
            return std::mem::take(&mut unclosed.entries);
        }
        self.found.unwrap_or_default()
    }

    /// The place at an offset, which must not lie before one that was asked for earlier.
    pub fn cursor(&mut self, offset: usize) -> Cursor<'_> {
        let offset = offset as u32;
        while self.is_behind(offset) && self.read() {}
        self.recover();
        let token = self.tokens[self.next];
        let is_touched = token.span.start <= offset && token.kind != Kind::End;
        let mut word = match token.kind {
            Kind::Ident | Kind::Text if is_touched => self.word(self.next),
            _ => Word { span: Span { file: 0, start: offset, end: offset }, ..Word::default() },
        };
        let mut frames = &self.frames[..];
        if let [outer @ .., string] = frames
            && string.bracket == Bracket::String
            && string.length == 0
        {
            (frames, word.is_quoted) = (outer, true);
        }
        let spot = match frames {
            _ if is_touched && matches!(token.kind, Kind::Comment | Kind::Number | Kind::Bad(_)) => Spot::Nothing,
            _ if frames.len() > DEEPEST => Spot::Nothing,
            [.., outer, index] if word.is_quoted && index.bracket == Bracket::Index && index.length == 0 => {
                outer.item.path.as_ref().map_or(Spot::Nothing, Spot::Step)
            }
            _ => frames.last().map_or(Spot::Nothing, Frame::spot),
        };
        let is_call = is_touched && token.kind == Kind::Ident && self.kind(self.next + 1) == Kind::OpenParen;
        let mut around = Vec::new();
        for (depth, frame) in frames.iter().enumerate() {
            frame.enclose(frames.get(depth + 1).map(|inner| inner.bracket), &mut around);
        }
        Cursor {
            around,
            ahead: self.ahead(matches!(spot, Spot::Name | Spot::Label(_))),
            spot: if is_call && matches!(spot, Spot::Value) { Spot::Function } else { spot },
            word,
            variables: frames.iter().flat_map(|frame| &frame.variables).take(DEEPEST).collect(),
            body_start: frames.iter().rfind(|frame| frame.has_entries()).map_or(0, |frame| frame.open_token.end),
        }
    }

    /// Whether the next token lies before an offset. A word that ends there is still being typed.
    fn is_behind(&self, offset: u32) -> bool {
        let Token { kind, span, .. } = self.tokens[self.next];
        match kind {
            Kind::Ident | Kind::Text | Kind::Number | Kind::Comment | Kind::Bad(_) => span.end < offset,
            Kind::OpenQuote => span.start <= offset,
            _ => span.end <= offset,
        }
    }

    fn kind(&self, index: usize) -> Kind {
        self.tokens.get(index).map_or(Kind::End, |token| token.kind)
    }

    fn word(&self, index: usize) -> Word {
        let Token { kind, span, .. } = self.tokens[index];
        Word { text: self.text[span.range()].into(), span, is_quoted: kind == Kind::Text }
    }

    /// The labels of a header, or else the named steps of a path, that follow the next token.
    fn ahead(&self, is_header: bool) -> Vec<Word> {
        let (mut words, mut index) = (Vec::new(), self.next + 1);
        while words.len() < AHEAD {
            match self.kind(index) {
                Kind::Ident if is_header || self.kind(index - 1) == Kind::Dot => words.push(self.word(index)),
                Kind::Text => words.push(self.word(index)),
                Kind::OpenQuote | Kind::CloseQuote => {}
                Kind::Dot | Kind::OpenBracket | Kind::CloseBracket if !is_header => {}
                _ => break,
            }
            index += 1;
        }
        words
    }

    fn top(&mut self) -> &mut Frame {
        let last = self.frames.len() - 1;
        &mut self.frames[last]
    }

    /// Reads the next token. It gives `false` at the end, and where the nesting is beyond all limits.
    fn read(&mut self) -> bool {
        let Token { kind, span, .. } = self.tokens[self.next];
        if kind == Kind::End || self.frames.len() > DEEPEST {
            return false;
        }
        self.recover();
        if self.next > 0 && self.kind(self.next - 1) == Kind::Newline && kind != Kind::Newline {
            self.is_line_indented = self.tokens[self.next - 1].span.end < span.start;
        }
        match kind {
            Kind::Comment => {}
            Kind::Newline if self.top().has_entries() => self.top().end_item(),
            Kind::Newline => {}
            _ if kind.closer().is_some() => self.open(kind, span),
            _ if kind.closes() => self.close(kind, span),
            _ => {
                let word = matches!(kind, Kind::Ident | Kind::Text).then(|| self.word(self.next));
                let frame = self.top();
                match word {
                    Some(word) if kind == Kind::Ident => frame.name(word),
                    Some(text) => frame.word = Some(text),
                    None => frame.mark(kind, span),
                }
                count(frame, span);
            }
        }
        self.next += 1;
        true
    }

    /// Closes the brackets that the start of a line shows to have been left open by mistake.
    fn recover(&mut self) {
        let Some(before) = self.next.checked_sub(1).map(|before| self.tokens[before]) else { return };
        if before.kind != Kind::Newline || self.kind(self.next) != Kind::Ident {
            return;
        }
        let is_header = matches!(self.kind(self.next + 1), Kind::OpenQuote | Kind::OpenBrace);
        let in_first_column = before.span.end == self.tokens[self.next].span.start;
        let kept = if is_header && in_first_column && self.is_line_indented && self.lacks_brace {
            1
        } else if self.kind(self.next + 1) == Kind::Equals || (is_header && in_first_column) {
            1 + self.frames.iter().rposition(Frame::has_entries).unwrap_or_default()
        } else {
            return;
        };
        while self.frames.len() > kept {
            self.pop(before.span);
        }
        self.top().end_item();
    }

    fn open(&mut self, kind: Kind, open_token: Span) {
        let outer = self.top();
        let function = match outer.item.path.as_ref().map(|path| &path.steps[..]) {
            Some([PathStep::Name(function)]) if kind == Kind::OpenParen => Some(function.clone()),
            _ => None,
        };
        let bracket = match kind {
            Kind::OpenBrace if outer.is_in_head() && outer.bracket != Bracket::Object => Bracket::Block,
            Kind::OpenBrace => Bracket::Object,
            Kind::OpenBracket if outer.item.path.is_some() => Bracket::Index,
            Kind::OpenBracket => Bracket::List,
            Kind::OpenParen if function.is_some() => Bracket::Call,
            Kind::OpenParen => Bracket::Parentheses,
            Kind::OpenQuote => Bracket::String,
            Kind::OpenHeredoc => Bracket::Heredoc,
            Kind::OpenInterpolation => Bracket::Interpolation,
            _ => Bracket::Directive,
        };
        self.frames.push(Frame { bracket, open_token, word: function, ..Frame::default() });
    }

    /// A bracket that closes nothing inside the innermost block is passed over.
    fn close(&mut self, kind: Kind, closer: Span) {
        let ends_search = |frame: &Frame| frame.bracket.closer() == kind || frame.bracket == Bracket::Block;
        let found = self.frames.iter().rposition(ends_search);
        if let Some(depth) = found.filter(|depth| *depth > 0 && self.frames[*depth].bracket.closer() == kind) {
            while self.frames.len() > depth {
                self.pop(closer);
            }
        }
    }

    /// Closes the innermost bracket, which becomes a part of the item around it.
    fn pop(&mut self, closer: Span) {
        let Some(mut inner) = self.frames.pop() else { return };
        let span = inner.open_token.to(closer);
        let outer = self.top();
        let first_step = inner.item.path.as_ref().and_then(|path| path.steps.first());
        match inner.bracket {
            Bracket::Block => {
                let name = std::mem::take(&mut outer.item).head.into_iter().next();
                outer.entries.extend(name.map(|name| Entry { name, value: None }));
            }
            Bracket::Index => {
                let step = match (inner.word.take(), first_step) {
                    (Some(key), _) if inner.length == 1 => PathStep::Name(key),
                    (_, Some(PathStep::Splat)) => PathStep::Splat,
                    _ => PathStep::Computed,
                };
                outer.extend_path(step, span);
            }
            Bracket::Call => {
                let start = inner.word.as_ref().map_or(span, |function| function.span);
                outer.operand(PathStep::Computed, start.to(closer));
            }
            Bracket::Directive if matches!(inner.progress, Loop::Collection(_)) => {
                inner.start_loop_body(closer.start);
                outer.variables.append(&mut inner.variables);
            }
            Bracket::Directive if first_step.and_then(PathStep::name) == Some("endfor") => {
                outer.variables.pop();
                outer.variables.pop_if(|variable| variable.is_key);
            }
            Bracket::Directive | Bracket::Interpolation => {}
            // A key or a label that is more than a word has no name.
            _ if outer.is_in_head() => {
                let is_word = inner.bracket == Bracket::String && inner.length == 1;
                outer.item.head.push(inner.word.take().filter(|_| is_word).unwrap_or_default());
            }
            _ => {
                if outer.bracket == Bracket::Index && inner.bracket == Bracket::String && inner.length == 1 {
                    outer.word = inner.word.take();
                }
                outer.operand(PathStep::Computed, span);
            }
        }
        count(outer, span);
        if inner.open_token.end == self.wanted {
            inner.end_item();
            self.found = Some(inner.entries);
        }
    }
}

/// Counts a token or a pair of brackets as a part of a frame, and of the value that is being read there.
fn count(frame: &mut Frame, span: Span) {
    frame.length += 1;
    if let Some(value) = &mut frame.item.value {
        value.end = span.end;
    }
}
