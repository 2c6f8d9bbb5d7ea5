//! The tokens of HCL.

use crate::base::source::Span;

/// The `repr` gives the variant a byte of its own, so that comparing kinds is one instruction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum Kind {
    Ident,
    Number,
    Newline,
    Comment,
    OpenQuote,
    CloseQuote,
    /// `<<END` and its line break.
    OpenHeredoc,
    /// The closing line, without its line break.
    CloseHeredoc,
    /// Literal text of a string, or of one line of a heredoc.
    Text,
    /// `${`, with its `~`.
    OpenInterpolation,
    /// `%{`, with its `~`.
    OpenDirective,
    /// The `}` of either, with its `~`.
    CloseSequence,
    OpenBrace,
    CloseBrace,
    OpenBracket,
    CloseBracket,
    OpenParen,
    CloseParen,
    Comma,
    Dot,
    Ellipsis,
    Colon,
    DoubleColon,
    Question,
    Equals,
    Arrow,
    Minus,
    Star,
    Bang,
    /// Any other binary operator.
    Operator,
    Bad(Flaw),
    End,
}

/// What is wrong with a stretch of text that is no token.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Flaw {
    OpenString,
    OpenSequence,
    OpenHeredoc,
    OpenComment,
    HeredocStart,
    SingleQuotes,
    CurlyQuotes,
    TripleQuotes,
    Number,
    Character,
    /// `${NAME:-default}` and its like, as the shell writes them.
    ShellExpansion,
    /// The line of a marker that a merge has left.
    Conflict,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Token {
    pub kind: Kind,
    pub span: Span,
    /// For an opening token in a well-formed value, the index of its closing one.
    pub partner: u32,
}

impl Kind {
    /// The token that closes this one, if this one opens.
    pub fn closer(self) -> Option<Kind> {
        Some(match self {
            Kind::OpenBrace => Kind::CloseBrace,
            Kind::OpenBracket => Kind::CloseBracket,
            Kind::OpenParen => Kind::CloseParen,
            Kind::OpenQuote => Kind::CloseQuote,
            Kind::OpenHeredoc => Kind::CloseHeredoc,
            Kind::OpenInterpolation | Kind::OpenDirective => Kind::CloseSequence,
            _ => return None,
        })
    }

    /// 1 for an opening bracket of any shape, -1 for a closing one. Quotes and heredocs do not count.
    pub fn nesting(self) -> isize {
        match self {
            Kind::OpenBrace | Kind::OpenBracket | Kind::OpenParen | Kind::OpenInterpolation | Kind::OpenDirective => 1,
            Kind::CloseBrace | Kind::CloseBracket | Kind::CloseParen | Kind::CloseSequence => -1,
            _ => 0,
        }
    }

    /// Whether an operand can end with this token.
    pub fn ends_operand(self) -> bool {
        matches!(self, Kind::Ident | Kind::Number) || (self.closes() && self != Kind::CloseSequence)
    }

    pub fn closes(self) -> bool {
        self.nesting() < 0 || matches!(self, Kind::CloseQuote | Kind::CloseHeredoc)
    }
}
