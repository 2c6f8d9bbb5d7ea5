//! One bracket that is open, and what has been read inside it so far.

use super::{Enclosure, Entry, ForVariable, Path, PathStep, Spot, Word};
use crate::base::source::Span;
use crate::syntax::token::Kind;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Bracket {
    #[default]
    File,
    Block,
    Object,
    List,
    Index,
    Call,
    Parentheses,
    String,
    Heredoc,
    Interpolation,
    Directive,
}

impl Bracket {
    pub fn closer(self) -> Kind {
        match self {
            Bracket::File => Kind::End,
            Bracket::Block | Bracket::Object => Kind::CloseBrace,
            Bracket::List | Bracket::Index => Kind::CloseBracket,
            Bracket::Call | Bracket::Parentheses => Kind::CloseParen,
            Bracket::String => Kind::CloseQuote,
            Bracket::Heredoc => Kind::CloseHeredoc,
            Bracket::Interpolation | Bracket::Directive => Kind::CloseSequence,
        }
    }
}

/// How far a `for` has got.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Loop {
    #[default]
    None,
    Names,
    /// The collection starts at this offset.
    Collection(u32),
    Body,
}

/// The attribute, block header, element or argument that is being read.
#[derive(Default)]
pub(super) struct Item {
    /// The name and any labels. A `for` keeps the names of its variables here.
    pub head: Vec<Word>,
    /// What has been read after `=`.
    pub value: Option<Span>,
    /// The operand that was read last, if nothing but a dot has followed it.
    pub path: Option<Path>,
    pub after_dot: bool,
    pub has_operator: bool,
    /// How many `?` lack their `:`.
    pub conditions: usize,
}

#[derive(Default)]
pub(super) struct Frame {
    pub bracket: Bracket,
    pub open_token: Span,
    pub item: Item,
    /// How many commas it has.
    pub position: usize,
    /// How many tokens and brackets stand directly in it.
    pub length: usize,
    /// The last string in it; in a string, its text; in a call, the function.
    pub word: Option<Word>,
    pub progress: Loop,
    pub variables: Vec<ForVariable>,
    pub entries: Vec<Entry>,
}

impl Frame {
    /// Whether it holds items that have names.
    pub fn has_entries(&self) -> bool {
        matches!(self.bracket, Bracket::File | Bracket::Block | Bracket::Object) && self.progress == Loop::None
    }

    /// Whether a word would be a name or a label, and no value.
    pub fn is_in_head(&self) -> bool {
        self.has_entries() && self.item.value.is_none()
    }

    pub fn end_item(&mut self) {
        let Item { head, value, .. } = std::mem::take(&mut self.item);
        if let (Some(name), Some(_)) = (head.into_iter().next(), value) {
            self.entries.push(Entry { name, value });
        }
    }

    /// Adds a step to the path after a dot, or else starts a path with it.
    pub fn operand(&mut self, step: PathStep, span: Span) {
        if !std::mem::take(&mut self.item.after_dot) {
            self.item.path = None;
        }
        self.extend_path(step, span);
    }

    pub fn extend_path(&mut self, step: PathStep, span: Span) {
        let path = self.item.path.get_or_insert(Path { span, steps: Vec::new() });
        path.steps.push(step);
        path.span.end = span.end;
    }

    pub fn name(&mut self, word: Word) {
        let takes_keyword = matches!(self.bracket, Bracket::List | Bracket::Object | Bracket::Directive);
        let is_first = takes_keyword && self.length == 0;
        let follows_operand = self.item.path.is_some() && !self.item.after_dot;
        match word.text.as_str() {
            "for" if is_first => self.progress = Loop::Names,
            "in" if self.progress == Loop::Names => self.progress = Loop::Collection(word.span.end),
            "if" if follows_operand || (is_first && self.bracket == Bracket::Directive) => self.operator(),
            _ if self.progress == Loop::Names || self.is_in_head() => self.item.head.push(word),
            _ => self.operand(PathStep::Name(word.clone()), word.span),
        }
    }

    fn operator(&mut self) {
        self.item.path = None;
        self.item.has_operator = true;
    }

    /// Reads a token that is neither a name nor a bracket.
    pub fn mark(&mut self, kind: Kind, span: Span) {
        let empty = span.after();
        match kind {
            Kind::Equals | Kind::Colon if self.is_in_head() => {
                self.item = Item { head: std::mem::take(&mut self.item.head), value: Some(empty), ..Item::default() }
            }
            Kind::Comma if self.progress == Loop::Names => {}
            Kind::Comma => {
                self.end_item();
                self.position += 1;
            }
            Kind::Dot => self.item.after_dot = self.item.path.is_some(),
            Kind::Star if self.item.after_dot => self.operand(PathStep::Splat, span),
            Kind::Star if self.bracket == Bracket::Index && self.length == 0 => self.operand(PathStep::Splat, span),
            Kind::Number | Kind::Bad(_) => self.operand(PathStep::Computed, span),
            Kind::Question => {
                self.item.conditions += 1;
                (self.item.path, self.item.has_operator) = (None, false);
            }
            Kind::Colon if self.item.conditions > 0 => {
                self.item.conditions -= 1;
                (self.item.path, self.item.has_operator) = (None, false);
            }
            Kind::Colon => self.start_loop_body(span.start),
            // The key that a `for` computes has no name.
            Kind::Arrow => self.item = Item { head: vec![Word::default()], value: Some(empty), ..Item::default() },
            _ => self.operator(),
        }
    }

    /// Brings the variables of a `for` into scope. Its collection ends at `end`.
    pub fn start_loop_body(&mut self, end: u32) {
        let Loop::Collection(start) = self.progress else { return self.operator() };
        let names = std::mem::take(&mut self.item).head;
        let has_key = names.len() > 1;
        for (index, name) in names.into_iter().take(2).enumerate() {
            self.variables.push(ForVariable {
                name,
                is_key: has_key && index == 0,
                collection: Span { file: 0, start, end },
            });
        }
        self.progress = Loop::Body;
    }

    /// What a word that came next would be.
    pub fn spot(&self) -> Spot<'_> {
        match &self.item.path {
            _ if matches!(self.bracket, Bracket::String | Bracket::Heredoc) => Spot::Nothing,
            _ if self.progress == Loop::Names => Spot::ForVariable,
            _ if self.is_in_head() && self.item.head.is_empty() => Spot::Name,
            _ if self.is_in_head() => Spot::Label(&self.item.head),
            Some(path) if self.item.after_dot => Spot::Step(path),
            Some(_) => Spot::Nothing,
            None => Spot::Value,
        }
    }

    /// Adds what it puts around a place, which may lie in an `inner` bracket.
    pub fn enclose<'a>(&'a self, inner: Option<Bracket>, around: &mut Vec<Enclosure<'a>>) {
        let position = self.position;
        around.extend(match (self.bracket, &self.word) {
            (Bracket::Object, _) => Some(Enclosure::Object),
            (Bracket::List, _) => Some(Enclosure::Element(position)),
            (Bracket::Call, Some(function)) => Some(Enclosure::Argument { function, position }),
            (Bracket::Index, _) => Some(Enclosure::Operand),
            (Bracket::Interpolation | Bracket::Directive, _) => Some(Enclosure::Template),
            _ => None,
        });
        if inner == Some(Bracket::Block) {
            return around.push(Enclosure::Block(&self.item.head));
        }
        let name = self.item.head.first().filter(|_| self.item.value.is_some());
        around.extend(name.map(Enclosure::Value));
        let is_computed_key = self.bracket == Bracket::Object && name.is_none() && !self.has_entries();
        if self.item.has_operator || is_computed_key || matches!(self.progress, Loop::Collection(_)) {
            around.push(Enclosure::Operand);
        }
    }
}
