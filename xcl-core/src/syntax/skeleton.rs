//! The masked copy of an expression that hcl-rs parses.
//!
//! Each name, number, string, heredoc, list and object becomes the placeholder `x`, and comments and line breaks
//! go. hcl-rs so decides the grammar (precedence, calls, traversals, conditionals, `for`) and never meets what it
//! misreads or is slow on. Operands and operators are checked to alternate first, because on a stray one it
//! backtracks in exponential time.

use std::rc::Rc;

use hcl_edit::expr::Expression;

use super::parser::{Parsed, Parser};
use super::token::Kind;
use crate::base::limits::OPERATORS;
use crate::base::parallel;
use crate::base::source::Span;
use crate::diagnostic::{Code, Problem};

/// hcl-rs needs some 300 bytes for each token, and a list or an object is one token to it.
const MOST_TOKENS: usize = 1_000_000;
/// With more nesting than this, hcl-rs runs on a stack of its own: it takes up to 50 KiB a level in a debug build.
const SHALLOW: usize = 10;
const OWN_STACK: usize = 16 << 20;
/// The length up to which a skeleton's tree is remembered, and the number of trees for one file.
const SHORT: usize = 64;
const MOST_TREES: usize = 256;

pub(super) struct Skeleton {
    text: String,
    /// For each byte of `text`, the index of the token that it stands for.
    pub owners: Vec<u32>,
    depth: Depth,
}

/// Follows how deep hcl-rs recurses: once for each open bracket, and for each sign or `?` of an unfinished operand.
#[derive(Default)]
struct Depth {
    current: usize,
    deepest: usize,
    /// The depth just inside each bracket that is open.
    open: Vec<usize>,
}

impl Depth {
    /// `is_prefix` says that the token stands where an operand starts.
    fn pass(&mut self, kind: Kind, is_prefix: bool) {
        match kind {
            Kind::OpenParen | Kind::OpenBracket | Kind::OpenBrace => {
                self.current += 1;
                self.open.push(self.current);
            }
            Kind::CloseParen | Kind::CloseBracket | Kind::CloseBrace => self.current = self.open.pop().unwrap_or(1) - 1,
            Kind::Comma => self.current = self.open.last().copied().unwrap_or_default(),
            Kind::Question => self.current += 1,
            Kind::Minus | Kind::Bang => self.current += usize::from(is_prefix),
            _ => {}
        }
        self.deepest = self.deepest.max(self.current);
    }
}

/// What an error of hcl-rs is about. Only its wording tells, and only this type reads that.
#[derive(Debug, PartialEq)]
enum Complaint<'a> {
    TooDeep,
    TooManyOperators,
    /// What it names is missing.
    Expected(&'a str),
    Other,
}

impl Complaint<'_> {
    fn of(message: &str) -> Complaint<'_> {
        match message.split_once("expected ") {
            _ if message.contains("nesting depth") => Complaint::TooDeep,
            _ if message.contains("binary operation") => Complaint::TooManyOperators,
            Some((_, wanted)) if wanted != "token" && wanted.len() < 40 => Complaint::Expected(wanted),
            _ => Complaint::Other,
        }
    }
}

impl Parser<'_> {
    /// Whether the `[` or `{` at `index` starts a `for` expression.
    pub(super) fn opens_for(&self, index: usize) -> bool {
        matches!(self.kind(index), Kind::OpenBracket | Kind::OpenBrace)
            && self.is_word(self.skip_newlines(index + 1), "for")
    }

    /// Whether the token starts an operand that hcl-rs sees as one placeholder.
    pub(super) fn starts_atom(&self, index: usize) -> bool {
        match self.kind(index) {
            Kind::Ident | Kind::Number | Kind::OpenQuote | Kind::OpenHeredoc => true,
            Kind::OpenBracket | Kind::OpenBrace => !self.opens_for(index),
            _ => false,
        }
    }

    pub(super) fn skeleton(&self, from: usize, to: usize) -> Parsed<Skeleton> {
        let mut skeleton =
            Skeleton { text: String::with_capacity(SHORT), owners: Vec::with_capacity(SHORT), depth: Depth::default() };
        let (mut index, mut previous, mut wants_operand, mut opened_for) = (from, Kind::End, true, false);
        while index < to {
            let kind = self.kind(index);
            let is_atom = wants_operand && !opened_for && self.starts_atom(index);
            let (text, leaves_operand_wanted) = match kind {
                Kind::Ident if opened_for => ("for ", true),
                _ if previous == Kind::Dot && !matches!(kind, Kind::Ident | Kind::Number | Kind::Star) => {
                    return Err(self.unexpected(index, "a name after `.`"));
                }
                _ if previous == Kind::DoubleColon && kind != Kind::Ident => {
                    return Err(self.unexpected(index, "a function's name after `::`"));
                }
                _ if is_atom => ("x", false),
                // Directly after a placeholder, a minus would be part of its name.
                Kind::Minus => (if wants_operand { "-" } else { " -" }, true),
                Kind::Star if previous == Kind::Dot || (previous == Kind::OpenBracket && wants_operand) => ("*", false),
                Kind::CloseParen if matches!(previous, Kind::OpenParen | Kind::Comma) => (")", false),
                Kind::Bang | Kind::OpenParen | Kind::OpenBracket | Kind::OpenBrace if wants_operand => {
                    (self.text(index), true)
                }
                _ if wants_operand => return Err(self.unexpected(index, "a value")),
                Kind::Ident if self.text(index) == "in" => (" in ", true),
                Kind::Ident if self.text(index) == "if" => (" if ", true),
                Kind::OpenParen | Kind::DoubleColon if previous == Kind::Ident => (self.text(index), true),
                Kind::CloseParen => (")", false),
                Kind::CloseBracket => ("]", false),
                Kind::CloseBrace => ("}", false),
                Kind::Ellipsis => ("...", false),
                Kind::Operator
                | Kind::Star
                | Kind::Question
                | Kind::Colon
                | Kind::Comma
                | Kind::Arrow
                | Kind::Dot
                | Kind::OpenBracket => (self.text(index), true),
                _ => return Err(self.after_value(index)),
            };
            skeleton.text += text;
            skeleton.owners.resize(skeleton.text.len(), index as u32);
            if skeleton.text.len() > MOST_TOKENS {
                let message =
                    format!("this expression has more than {MOST_TOKENS} tokens, the limit for one expression");
                return Err(Problem::fixed_limit(message).at(self.source, self.span(from)));
            }
            if !is_atom {
                skeleton.depth.pass(kind, wants_operand);
            }
            opened_for = wants_operand && !is_atom && self.opens_for(index);
            (previous, wants_operand) = (kind, leaves_operand_wanted);
            index = self.skip_newlines(if is_atom { self.after(index) } else { index + 1 });
            if is_atom && kind.closer().is_some() {
                previous = Kind::CloseQuote;
            }
        }
        if wants_operand {
            let advice = "to go on over several lines, put the whole expression in parentheses";
            let problem = self.unexpected(to, "a value");
            return Err(if self.kind(to) == Kind::Newline { problem.note(advice) } else { problem });
        }
        Ok(skeleton)
    }

    fn after_value(&self, index: usize) -> Problem {
        let advice = match self.kind(index) {
            Kind::Equals => "`==` compares; an attribute needs a line of its own",
            _ => "a comma separates the elements of a list, and an attribute needs a line of its own",
        };
        self.unexpected(index, "an operator or the end of the value").note(advice)
    }

    /// The tree of a skeleton. Most expressions of a file have one of a few, so the short ones are remembered.
    pub(super) fn grammar(&mut self, skeleton: &Skeleton, whole: Span) -> Parsed<Rc<Expression>> {
        if let Some(known) = self.trees.get(&skeleton.text) {
            return Ok(known.clone());
        }
        let tree = Rc::new(self.parse_skeleton(skeleton, whole)?);
        if skeleton.text.len() <= SHORT && self.trees.len() < MOST_TREES {
            self.trees.insert(skeleton.text.clone(), tree.clone());
        }
        Ok(tree)
    }

    /// Has hcl-rs parse a skeleton. Of its error only the message and the offset are used.
    fn parse_skeleton(&self, skeleton: &Skeleton, whole: Span) -> Parsed<Expression> {
        let parse = || hcl_edit::parser::parse_expr(&skeleton.text);
        let parsed = if skeleton.depth.deepest <= SHALLOW {
            parse()
        } else {
            parallel::on_own_stack(OWN_STACK, parse).ok_or_else(|| {
                Problem::new(Code::Limit, "there is no memory for a stack to parse this on").at(self.source, whole)
            })?
        };
        parsed.map_err(|error| {
            let index = skeleton.owners[error.location().offset().min(skeleton.owners.len() - 1)] as usize;
            match Complaint::of(error.message()) {
                Complaint::TooDeep => self.too_deep(self.span(index)),
                Complaint::TooManyOperators => self.too_many_operators(self.span(index)),
                Complaint::Expected(wanted) => {
                    self.error(self.span(index), format!("the expression is incomplete: expected {wanted}"))
                }
                Complaint::Other => self.unexpected(index, "the end of the value"),
            }
        })
    }

    pub(super) fn too_many_operators(&self, span: Span) -> Problem {
        let message = format!("this chains more than {OPERATORS} operators, the limit for one expression");
        Problem::fixed_limit(message).at(self.source, span)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wording_of_hcl_rs_is_what_complaints_are_told_by() {
        let table = [
            (format!("{}x{}", "(".repeat(100), ")".repeat(100)), Complaint::TooDeep),
            (format!("x{}", "+x".repeat(200)), Complaint::TooManyOperators),
            ("x?x".to_owned(), Complaint::Expected("`:`")),
            ("x:x".to_owned(), Complaint::Other),
        ];
        for (skeleton, expected) in table {
            let parse = move || hcl_edit::parser::parse_expr(&skeleton).unwrap_err().message().to_owned();
            let message = std::thread::Builder::new().stack_size(OWN_STACK).spawn(parse).unwrap().join().unwrap();
            assert_eq!(Complaint::of(&message), expected, "{message}");
        }
    }
}
