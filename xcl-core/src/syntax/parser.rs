//! The state that the parts of the parser share, and its entry points.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use hcl_edit::expr::Expression;

use super::ast::{Expr, File, IdCounter, IdCounts, Item};
use super::lexer::{lex_part, lex_template};
use super::spans::{literals, template_literals};
use super::token::{Kind, Token};
use crate::base::limits::{Limits, NESTING};
use crate::base::source::{Exposure, Source, Span};
use crate::base::text::{Str, nfc};
use crate::diagnostic::{Code, Problem};
use crate::host::SAVE_AS_UTF8;

#[derive(Clone, Copy)]
pub(crate) struct Options {
    /// It is a plain document, which has no functions, and whose text is not normalised to NFC.
    pub is_plain: bool,
    pub number_digits: usize,
}

impl Options {
    pub fn language(limits: &Limits) -> Options {
        Options { is_plain: false, number_digits: limits.number_digits }
    }

    pub fn plain(limits: &Limits) -> Options {
        Options { is_plain: true, ..Options::language(limits) }
    }
}

/// The first mistake in a value ends the parsing of that value.
pub(super) type Parsed<T> = Result<T, Problem>;

pub(super) struct Parser<'a> {
    pub source: &'a Arc<Source>,
    pub options: Options,
    /// CRLF in a string's text stays as it is, as it does in a template file.
    pub keeps_line_ends: bool,
    /// Names and strings are normalised to NFC.
    normalises: bool,
    pub tokens: Vec<Token>,
    pub problems: Vec<Problem>,
    pub exposure: Exposure,
    /// The next token of the body being read.
    pub at: usize,
    /// How many more `{` than `}` the file has that no error has accounted for yet.
    pub unclosed: isize,
    pub incomplete: bool,
    pub ids: &'a IdCounter,
    /// The names of the `for` variables in scope.
    pub locals: Vec<Str>,
    /// The nesting, and the binary operators, around the expression being read.
    pub depth: usize,
    pub operators: usize,
    /// What hcl-rs made of each skeleton so far.
    pub trees: HashMap<String, Rc<Expression>>,
    /// The items of the bodies that are open. A finished body moves its own into an allocation of their exact size.
    pub items: Vec<Item>,
    /// The brackets that are open in the value whose end is sought. It is kept for its allocation.
    pub open_brackets: Vec<usize>,
}

impl<'a> Parser<'a> {
    /// A parser for one part of a source, or for the whole.
    pub fn new(source: &'a Arc<Source>, part: Span, options: Options, ids: &'a IdCounter) -> Self {
        let mut parser = Parser::of_tokens(source, options, ids, lex_part(source, part));
        // ASCII without escapes is in that form already.
        let text = source.slice(part);
        parser.normalises &= !text.is_ascii() || text.contains('\\');
        parser
    }

    pub fn of_tokens(source: &'a Arc<Source>, options: Options, ids: &'a IdCounter, tokens: Vec<Token>) -> Self {
        let opens =
            |token: &Token| isize::from(token.kind == Kind::OpenBrace) - isize::from(token.kind == Kind::CloseBrace);
        Parser {
            source,
            options,
            keeps_line_ends: false,
            normalises: !options.is_plain,
            unclosed: tokens.iter().map(opens).sum(),
            tokens,
            problems: Vec::new(),
            exposure: Exposure::default(),
            at: 0,
            incomplete: false,
            ids,
            locals: Vec::new(),
            depth: 0,
            operators: 0,
            trees: HashMap::default(),
            items: Vec::new(),
            open_brackets: Vec::new(),
        }
    }

    pub fn kind(&self, index: usize) -> Kind {
        self.tokens.get(index).map_or(Kind::End, |token| token.kind)
    }

    pub fn span(&self, index: usize) -> Span {
        self.tokens[index.min(self.tokens.len() - 1)].span
    }

    pub fn text(&self, index: usize) -> &'a str {
        self.source.slice(self.span(index))
    }

    pub fn is_word(&self, index: usize, word: &str) -> bool {
        self.kind(index) == Kind::Ident && self.text(index) == word
    }

    pub fn owned(&self, text: &str) -> Str {
        if self.normalises { nfc(text) } else { text.into() }
    }

    /// The first token from `index` on that is not a line break.
    pub fn skip_newlines(&self, index: usize) -> usize {
        (index..).find(|index| self.kind(*index) != Kind::Newline).unwrap_or(index)
    }

    /// The token after this one, or after the group that it opens.
    pub fn after(&self, index: usize) -> usize {
        1 + if self.kind(index).closer().is_some() { self.tokens[index].partner as usize } else { index }
    }

    pub fn error(&self, span: Span, message: impl Into<String>) -> Problem {
        Problem::new(Code::Syntax, message).at(self.source, span)
    }

    /// Says what is `wanted` at a token. It never quotes a word, which may be part of a secret.
    pub fn unexpected(&self, index: usize, wanted: &str) -> Problem {
        let found = match self.kind(index) {
            Kind::Bad(flaw) => return self.flawed(index, flaw),
            Kind::Ident => "a name".to_owned(),
            Kind::Number => "a number".to_owned(),
            Kind::Newline => "the end of the line".to_owned(),
            Kind::End => "the end of the file".to_owned(),
            Kind::OpenQuote | Kind::OpenHeredoc | Kind::Text | Kind::CloseQuote | Kind::CloseHeredoc => {
                "a string".to_owned()
            }
            _ => format!("`{}`", self.text(index)),
        };
        self.error(self.span(index), format!("expected {wanted}, found {found}"))
    }

    pub fn too_deep(&self, span: Span) -> Problem {
        too_deep().at(self.source, span)
    }

    /// Reads something one level deeper.
    pub fn nested<T>(&mut self, span: Span, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= NESTING {
            return Err(self.too_deep(span));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }
}

pub(super) fn too_deep() -> Problem {
    Problem::fixed_limit(format!("this is nested more than {NESTING} deep, the limit for nesting"))
}

/// Tells excerpts that a source is HCL, and so how to find its literals.
pub(super) fn hide_as_hcl(source: &Source) {
    source.exposure().find_literals = Some(|source| literals(source.id, &source.text));
}

/// What makes a whole file unreadable, where its lines cannot be told apart.
pub(super) fn unreadable(source: &Arc<Source>) -> Option<Problem> {
    let text = &source.text;
    let problem = if text.contains('\0') {
        Problem::new(
            Code::Encoding,
            format!("cannot read {}: it holds NUL bytes, so it is not UTF-8 text", source.name()),
        )
        .note(SAVE_AS_UTF8)
    } else if !text.contains('\n') && text.contains('\r') {
        Problem::new(Code::Syntax, format!("cannot read {}: its lines end in a carriage return alone", source.name()))
            .note("save the file with LF or CRLF line ends")
    } else {
        return None;
    };
    Some(problem.in_file(source))
}

/// Parses a file in one piece.
pub(super) fn parse_whole(source: Arc<Source>, options: Options) -> (File, Vec<Problem>) {
    let ids = IdCounter::default();
    let mut parser = Parser::new(&source, source.whole(), options, &ids);
    let body = parser.body(0);
    let Parser { incomplete, exposure, problems, .. } = parser;
    source.exposure().extend(exposure);
    (File { has_syntax_error: !problems.is_empty(), incomplete, ..File::new(source, body, ids.counts()) }, problems)
}

/// Parses a text that is one expression.
pub(crate) fn parse_expression(source: &Arc<Source>, options: Options) -> Parsed<(Expr, IdCounts)> {
    hide_as_hcl(source);
    let ids = IdCounter::default();
    Ok((parse_expression_in(source, source.whole(), options, &ids)?, ids.counts()))
}

/// Parses a part of a source as one expression.
pub(crate) fn parse_expression_in(source: &Arc<Source>, part: Span, options: Options, ids: &IdCounter) -> Parsed<Expr> {
    let mut parser = Parser::new(source, part, options, ids);
    let start = parser.skip_newlines(0);
    let (end, flaw) = parser.extent(start);
    flaw.map_or(Ok(()), Err)?;
    match parser.skip_newlines(end) {
        rest if parser.kind(rest) == Kind::End => parser.expression(start, end),
        rest => Err(parser.unexpected(rest, "the end of the expression")),
    }
}

/// Parses a template file, all of which is the text of one string.
pub(crate) fn parse_template(source: &Arc<Source>, options: Options) -> Parsed<Expr> {
    let garbled = vec![source.whole()];
    *source.exposure() = Exposure { garbled, find_literals: Some(template_literals), ..Exposure::default() };
    parse_template_in(source, source.whole(), options, &IdCounter::default())
}

/// Parses a part of a source as the text of one string, in which a backslash is no escape.
pub(crate) fn parse_template_in(source: &Arc<Source>, part: Span, options: Options, ids: &IdCounter) -> Parsed<Expr> {
    let mut parser = Parser::of_tokens(source, options, ids, lex_template(source, part, false));
    parser.keeps_line_ends = true;
    match parser.extent(0) {
        (_, Some(flaw)) => Err(flaw),
        (end, None) => parser.expression(0, end),
    }
}
