//! The tree of a file. Checking does not change it: what that learns is kept in tables beside it, by the `id` of each
//! item and reference.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::base::source::{Source, Span};
use crate::base::text::Str;
use crate::value::Value;

#[derive(Clone)]
pub(crate) struct File {
    pub source: Arc<Source>,
    pub body: Arc<Body>,
    /// How many ids its items and its references have.
    pub ids: IdCounts,
    pub has_syntax_error: bool,
    /// A syntax error may have hidden whole top-level items.
    pub incomplete: bool,
}

impl File {
    /// A file without syntax errors.
    pub fn new(source: Arc<Source>, body: Body, ids: IdCounts) -> File {
        File { source, body: Arc::new(body), ids, has_syntax_error: false, incomplete: false }
    }

    /// A file of which nothing could be parsed.
    pub fn unreadable(source: Arc<Source>) -> File {
        let file = File::new(source, Body { damaged: true, ..Body::default() }, IdCounts::default());
        File { has_syntax_error: true, incomplete: true, ..file }
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct IdCounts {
    pub items: u32,
    pub references: u32,
}

/// Hands out the ids of one file, which several threads may parse at once.
#[derive(Default)]
pub(crate) struct IdCounter {
    items: AtomicU32,
    references: AtomicU32,
}

impl IdCounter {
    pub fn next_item(&self) -> u32 {
        self.items.fetch_add(1, Ordering::Relaxed)
    }

    pub fn next_reference(&self) -> u32 {
        self.references.fetch_add(1, Ordering::Relaxed)
    }

    pub fn counts(&self) -> IdCounts {
        IdCounts { items: self.items.load(Ordering::Relaxed), references: self.references.load(Ordering::Relaxed) }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Body {
    pub items: Box<[Item]>,
    /// A syntax error in it, at any depth, leaves unsure which item belongs where.
    pub damaged: bool,
}

/// An attribute or a block.
#[derive(Clone)]
pub(crate) struct Item {
    pub name: Str,
    /// An attribute's name, or a block's keyword and labels.
    pub head: Span,
    /// Tells it from the other items of the file that `head` lies in.
    pub id: u32,
    pub content: Content,
}

#[derive(Clone)]
pub(crate) enum Content {
    Attribute(Attribute),
    Block(Block),
}

#[derive(Clone)]
pub(crate) struct Attribute {
    pub expr: Expr,
    /// The whole value, with any parentheses around it.
    pub span: Span,
}

#[derive(Clone)]
pub(crate) struct Block {
    pub labels: Box<[Label]>,
    /// From `{` to `}`.
    pub braces: Span,
    pub body: Body,
}

#[derive(Clone)]
pub(crate) struct Label {
    pub text: Str,
    /// With its quotes, if it has any.
    pub span: Span,
}

impl Item {
    /// Calls `visit` on every expression in it, at any depth.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        match &self.content {
            Content::Attribute(attribute) => attribute.expr.walk(visit),
            Content::Block(block) => block.body.items.iter().for_each(|item| item.walk(visit)),
        }
    }

    /// Where its name is written. That of a block with labels is taken to have no quotes.
    pub fn name_span(&self) -> Span {
        if self.block().is_none_or(|block| block.labels.is_empty()) {
            return self.head;
        }
        Span { end: self.head.end.min(self.head.start + self.name.len() as u32), ..self.head }
    }

    pub fn attribute(&self) -> Option<&Attribute> {
        if let Content::Attribute(attribute) = &self.content { Some(attribute) } else { None }
    }

    pub fn body_mut(&mut self) -> Option<&mut Body> {
        if let Content::Block(block) = &mut self.content { Some(&mut block.body) } else { None }
    }

    pub fn block(&self) -> Option<&Block> {
        if let Content::Block(block) = &self.content { Some(block) } else { None }
    }
}

impl Block {
    /// The label at an index, if there is one.
    pub fn label(&self, index: usize) -> Option<&Str> {
        self.labels.get(index).map(|label| &label.text)
    }
}

impl Body {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.items.iter().filter(|item| item.name == name).find_map(Item::attribute)
    }
}

#[derive(Clone)]
pub(crate) struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Clone)]
pub(crate) enum ExprKind {
    Literal(Value),
    Template(Box<[Part]>),
    List(Box<[Expr]>),
    /// Keys and values; a bare key is a string literal.
    Object(Box<[[Expr; 2]]>),
    /// A variable of a `for`, by its place among those in scope. Each `for` adds a key and a value.
    Local(usize),
    Reference(Box<Reference>),
    Traverse(Box<(Expr, Box<[Step]>)>),
    Call(Box<Call>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary(Operator, Box<[Expr; 2]>),
    /// The condition and the two results.
    Conditional(Box<[Expr; 3]>),
    For(Box<For>),
    /// What several layers write for a field that is marked `merge`, if any of it is computed. No text parses as this.
    Merged(Box<[Expr]>),
    /// A syntax error, already reported, with the parts around it that could be read. They are never evaluated.
    Broken(Box<[Expr]>),
}

#[derive(Clone)]
pub(crate) enum Part {
    Text(Str),
    /// `${…}` and its expression.
    Interpolation(Span, Expr),
    If(Box<IfDirective>),
    For(Box<ForDirective>),
}

/// A `%{…}`, and the parts from there to the next one of the same directive.
#[derive(Clone)]
pub(crate) struct Section {
    pub tag: Span,
    pub parts: Box<[Part]>,
}

#[derive(Clone)]
pub(crate) struct IfDirective {
    pub condition: Expr,
    pub then: Section,
    pub otherwise: Option<Section>,
    /// The `%{ endif }`.
    pub end: Span,
}

#[derive(Clone)]
pub(crate) struct ForDirective {
    pub variables: LoopVariables,
    pub collection: Expr,
    pub body: Section,
    /// The `%{ endfor }`.
    pub end: Span,
}

/// Where a `for` names its variables.
#[derive(Clone, Copy)]
pub(crate) struct LoopVariables {
    pub key: Option<Span>,
    pub value: Span,
}

impl LoopVariables {
    pub fn spans(self) -> impl Iterator<Item = Span> {
        self.key.into_iter().chain([self.value])
    }
}

impl Part {
    /// Calls `visit` on each expression in it that lies in no other, in written order.
    fn expressions<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        let (own, first, second) = match self {
            Part::Text(_) => return,
            Part::Interpolation(_, inner) => return visit(inner),
            Part::If(directive) => (&directive.condition, &directive.then, directive.otherwise.as_ref()),
            Part::For(directive) => (&directive.collection, &directive.body, None),
        };
        visit(own);
        for section in [first].into_iter().chain(second) {
            section.parts.iter().for_each(|part| part.expressions(visit));
        }
    }
}

#[derive(Clone)]
pub(crate) struct Reference {
    /// Its first word.
    pub root: Span,
    pub steps: Box<[Step]>,
    /// Tells it from the other references of the file that `root` lies in.
    pub id: u32,
    /// Present if it is a string of a TOML, YAML or JSON file. `root` is then the whole string, and it has no steps.
    pub quoted: Option<Box<QuotedReference>>,
}

/// A string that names an entity, by its address or by its name alone.
#[derive(Clone)]
pub(crate) struct QuotedReference {
    pub text: Str,
    /// The places in the schema of the types that its field takes.
    pub kinds: Box<[u32]>,
}

#[derive(Clone)]
pub(crate) struct Step {
    pub span: Span,
    pub kind: StepKind,
}

#[derive(Clone)]
pub(crate) enum StepKind {
    Name(Str),
    Index(Box<Expr>),
    /// Applies this many of the following steps to each element.
    Splat(usize),
}

impl Step {
    /// The name that the step spells out, with a dot or as a quoted index.
    pub fn name(&self) -> Option<&str> {
        match &self.kind {
            StepKind::Name(name) => Some(name),
            StepKind::Index(index) => index.literal()?.as_str(),
            StepKind::Splat(_) => None,
        }
    }
}

#[derive(Clone)]
pub(crate) struct Call {
    pub name: Str,
    pub name_span: Span,
    pub arguments: Box<[Expr]>,
    /// The last argument is followed by `...`.
    pub spread: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
}

#[derive(Clone)]
pub(crate) struct For {
    pub variables: LoopVariables,
    pub collection: Expr,
    /// Present when an object is built.
    pub key: Option<Expr>,
    pub value: Expr,
    pub filter: Option<Expr>,
    /// Values with one key are gathered in a list.
    pub grouped: bool,
}

impl Expr {
    /// Calls `visit` on each expression directly inside this one, in written order.
    pub fn children<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        let indexes = |steps: &'a [Step]| {
            steps.iter().filter_map(|step| if let StepKind::Index(index) = &step.kind { Some(&**index) } else { None })
        };
        match &self.kind {
            ExprKind::Literal(_) | ExprKind::Local(_) => {}
            ExprKind::Reference(reference) => indexes(&reference.steps).for_each(visit),
            ExprKind::Traverse(traversal) => [&traversal.0].into_iter().chain(indexes(&traversal.1)).for_each(visit),
            ExprKind::Template(parts) => parts.iter().for_each(|part| part.expressions(visit)),
            ExprKind::List(items) | ExprKind::Merged(items) | ExprKind::Broken(items) => items.iter().for_each(visit),
            ExprKind::Object(entries) => entries.iter().flatten().for_each(visit),
            ExprKind::Call(call) => call.arguments.iter().for_each(visit),
            ExprKind::Negate(inner) | ExprKind::Not(inner) => visit(inner),
            ExprKind::Binary(_, operands) => operands.iter().for_each(visit),
            ExprKind::Conditional(parts) => parts.iter().for_each(visit),
            ExprKind::For(each) => {
                let For { collection, key, value, filter, .. } = &**each;
                [collection].into_iter().chain(key).chain([value]).chain(filter).for_each(visit);
            }
        }
    }

    pub fn literal(&self) -> Option<&Value> {
        if let ExprKind::Literal(value) = &self.kind { Some(value) } else { None }
    }

    /// What it spells as the key of an object, unless it is computed.
    pub fn key_text(&self) -> Option<Str> {
        self.literal()?.to_text().ok()
    }

    /// Whether a syntax error stands in its place.
    pub fn is_broken(&self) -> bool {
        matches!(self.kind, ExprKind::Broken(_))
    }

    /// Calls `visit` on this expression and each one inside it, outermost first.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        visit(self);
        self.children(&mut |child| child.walk(visit));
    }

    /// The first `%{…}` of a string.
    pub fn directive(&self) -> Option<Span> {
        let ExprKind::Template(parts) = &self.kind else { return None };
        parts.iter().find_map(|part| match part {
            Part::If(directive) => Some(directive.then.tag),
            Part::For(directive) => Some(directive.body.tag),
            Part::Text(_) | Part::Interpolation(..) => None,
        })
    }
}
