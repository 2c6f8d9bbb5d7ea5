//! What stands at a place in a text, told from the tokens before it.
//!
//! The tree has no node for a line that is still being typed. The tokens are always there, and the brackets that are
//! open at a place say all that an editor needs: which blocks and values enclose it, and which path leads up to it.

mod frame;
mod scanner;

use crate::base::source::Span;
use crate::base::text::Str;
pub(crate) use scanner::Scanner;

/// A name, or the text of a string that holds nothing else.
#[derive(Clone, Default)]
pub(crate) struct Word {
    pub text: Str,
    /// Without any quotes.
    pub span: Span,
    pub is_quoted: bool,
}

/// A value and the steps into it, such as `app.web.listener["http"]`.
#[derive(Clone, Default)]
pub(crate) struct Path {
    pub span: Span,
    pub steps: Vec<PathStep>,
}

#[derive(Clone)]
pub(crate) enum PathStep {
    /// The first word, `.name` or `["name"]`.
    Name(Word),
    /// Any other index; or, as the first step, a call or a value in brackets.
    Computed,
    Splat,
}

/// A variable of a `for`.
#[derive(Clone)]
pub(crate) struct ForVariable {
    pub name: Word,
    /// It is the first of two.
    pub is_key: bool,
    pub collection: Span,
}

/// An attribute, an object's entry or a block.
pub(crate) struct Entry {
    pub name: Word,
    /// A block has none.
    pub value: Option<Span>,
}

/// One of the things around a place.
#[derive(Clone, Copy)]
pub(crate) enum Enclosure<'a> {
    /// The body of the block with this keyword and these labels.
    Block(&'a [Word]),
    /// The value of an attribute, or of an object's entry.
    Value(&'a Word),
    Object,
    /// The element of a list at a position.
    Element(usize),
    Argument {
        function: &'a Word,
        position: usize,
    },
    /// The inside of `${…}` or `%{…}`.
    Template,
    /// A part of an expression that need not have the type of the whole, such as an operand or an index.
    Operand,
}

/// What a word at a place would be.
#[derive(Clone, Copy)]
pub(crate) enum Spot<'a> {
    /// The name of an attribute or a block, or an object's key.
    Name,
    /// A block's label, after these words.
    Label(&'a [Word]),
    /// The start of a value.
    Value,
    /// The name of a function that is called.
    Function,
    /// The next step of this path.
    Step(&'a Path),
    /// The name that a `for` gives a variable.
    ForVariable,
    /// Nothing that has a meaning: a comment, a number, free text, or the place of an operator.
    Nothing,
}

/// A place in a text.
pub(crate) struct Cursor<'a> {
    /// Outermost first.
    pub around: Vec<Enclosure<'a>>,
    pub spot: Spot<'a>,
    /// The word there, which may be empty.
    pub word: Word,
    /// The first few labels or named steps that follow the word.
    pub ahead: Vec<Word>,
    /// Those in scope, outermost first.
    pub variables: Vec<&'a ForVariable>,
    /// The offset after the `{` of the innermost body or object; 0 at the top level.
    pub body_start: u32,
}

impl PathStep {
    pub fn name(&self) -> Option<&str> {
        if let PathStep::Name(word) = self { Some(&word.text) } else { None }
    }
}
