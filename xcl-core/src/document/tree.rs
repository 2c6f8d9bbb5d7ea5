//! The tree of keys that a document's blocks and attributes spell out.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Leniency, key, values};
use crate::base::path::Segment;
use crate::base::source::{Source, Span};
use crate::base::text::{Str, clip};
use crate::diagnostic::{Code, Problem};
use crate::expr::{Budget, Evaluator, NoReferences, Reach};
use crate::schema::Schema;
use crate::syntax::ast::{Attribute, Block, Body, Content, Expr, ExprKind, File, Item};
use crate::value::Value;

pub(super) enum Node {
    Attribute {
        head: Span,
        span: Span,
        value: Value,
        parts: Parts,
        /// The expressions and placeholders that are kept as their text.
        kept: Box<[Span]>,
    },
    Group(Group),
    /// The blocks of a type that is a list, with the same labels.
    List(Vec<Node>),
}

/// Where the elements or entries of a literal list or object are written.
#[derive(Default)]
pub(super) struct Parts(Vec<(Segment, Span, Parts)>);

/// The top level, a block, or a prefix that labelled blocks share.
#[derive(Default)]
pub(super) struct Group {
    pub children: BTreeMap<Str, Node>,
    /// The header of the first block that leads here.
    pub head: Span,
    /// Present unless this is only a prefix.
    pub body: Option<Layout>,
}

/// What an edit needs to know of a body.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub head: Span,
    /// `None` for the top level.
    pub braces: Option<Span>,
    pub first_item: Option<Span>,
    /// The last attribute's name and value.
    pub last_attribute: Option<(Span, Span)>,
}

impl Parts {
    fn of(expr: &Expr) -> Parts {
        Parts(match &expr.kind {
            ExprKind::List(items) => items
                .iter()
                .enumerate()
                .map(|(index, item)| (Segment::Index(index), item.span, Parts::of(item)))
                .collect(),
            ExprKind::Object(entries) => {
                let entry = |[key, value]: &[Expr; 2]| {
                    Some((Segment::Key(key.literal()?.to_text().ok()?), key.span.to(value.span), Parts::of(value)))
                };
                entries.iter().filter_map(entry).collect()
            }
            _ => Vec::new(),
        })
    }

    fn locate(&self, path: &[Segment]) -> Option<Span> {
        let (first, rest) = path.split_first()?;
        let first = if let Segment::Field(name) = first { &Segment::Key(name.clone()) } else { first };
        self.0
            .iter()
            .rfind(|(segment, ..)| segment == first)
            .map(|(_, span, inner)| inner.locate(rest).unwrap_or(*span))
    }
}

impl Node {
    pub fn value(&self) -> Value {
        match self {
            Node::Attribute { value, .. } => value.clone(),
            Node::Group(group) => {
                Value::object(group.children.iter().map(|(name, child)| (name.clone(), child.value())).collect())
            }
            Node::List(blocks) => Value::list(blocks.iter().map(Node::value).collect()),
        }
    }

    pub fn head(&self) -> Span {
        match self {
            Node::Attribute { head, .. } | Node::Group(Group { head, .. }) => *head,
            Node::List(blocks) => blocks.first().map(Node::head).unwrap_or_default(),
        }
    }

    pub fn child(&self, segment: &Segment) -> Option<&Node> {
        match (self, segment) {
            (Node::Group(group), Segment::Field(name) | Segment::Key(name)) => group.children.get(name),
            (Node::List(blocks), Segment::Index(index)) => blocks.get(*index),
            _ => None,
        }
    }

    /// Where a path is written, as nearly as can be told. `at_name` asks for an attribute's name, not its value.
    pub fn locate(&self, path: &[Segment], at_name: bool) -> Option<Span> {
        match self {
            Node::Attribute { span, parts, .. } if !(at_name && path.is_empty()) => parts.locate(path).or(Some(*span)),
            _ => path.first().and_then(|first| self.child(first)?.locate(&path[1..], at_name)).or(Some(self.head())),
        }
    }

    pub fn attributes(&self, path: &mut Vec<Segment>, visit: &mut dyn FnMut(&[Segment], Span)) {
        let children: Vec<(Segment, &Node)> = match self {
            Node::Attribute { head, .. } => return visit(path, *head),
            Node::Group(group) => {
                group.children.iter().map(|(name, child)| (Segment::Key(name.clone()), child)).collect()
            }
            Node::List(blocks) => {
                blocks.iter().enumerate().map(|(index, block)| (Segment::Index(index), block)).collect()
            }
        };
        for (segment, child) in children {
            path.push(segment);
            child.attributes(path, visit);
            path.pop();
        }
    }
}

struct Builder<'a> {
    source: &'a Arc<Source>,
    leniency: &'a Leniency,
    evaluator: Evaluator<'a>,
    path: Vec<Segment>,
    problems: Vec<Problem>,
}

pub(super) fn build(file: &File, leniency: &Leniency) -> (Node, Vec<Problem>) {
    let (schema, mut budget) = (Schema::default(), Budget::new(&leniency.limits, file.source.text.len() / 16));
    let mut evaluator = Evaluator::new(&file.source, &schema, Reach::Nothing, &NoReferences, &mut budget);
    evaluator.normalises = false;
    let mut builder = Builder { source: &file.source, leniency, evaluator, path: Vec::new(), problems: Vec::new() };
    let mut root = Group::default();
    builder.body(&mut root, &file.body, Span::default(), None);
    (Node::Group(root), builder.problems)
}

impl Builder<'_> {
    fn body(&mut self, group: &mut Group, body: &Body, head: Span, braces: Option<Span>) {
        let last_attribute = body.items.iter().rev().find_map(|item| Some((item.head, item.attribute()?.span)));
        group.body =
            Some(Layout { head, braces, first_item: body.items.first().map(|item| item.head), last_attribute });
        for item in &body.items {
            let outer = self.path.len();
            self.path.push(Segment::Key(item.name.clone()));
            match &item.content {
                Content::Attribute(attribute) => self.attribute(group, item, attribute),
                Content::Block(block) => self.block(group, item, block),
            }
            self.path.truncate(outer);
        }
    }

    fn report(&mut self, problem: Problem) {
        self.problems.push(problem.field(key::spell(&self.path)));
    }

    fn clash(&mut self, item: &Item, first: Span) {
        let problem =
            Problem::new(Code::DuplicateBlock, format!("two different things have the key {}", key::spell(&self.path)));
        self.report(problem.labelled(self.source, item.head, "this one").labelled(self.source, first, "and this one"));
    }

    fn attribute(&mut self, group: &mut Group, item: &Item, attribute: &Attribute) {
        if let Some(first) = group.children.get(&item.name) {
            return self.clash(item, first.head());
        }
        let mut kept = Vec::new();
        let value = match attribute.expr.literal() {
            Some(literal) => literal.clone(),
            None if self.leniency.keep_expressions => {
                values::keeping_text(&attribute.expr, &mut self.evaluator, &mut kept)
            }
            None => match values::refusal(&attribute.expr, self.source) {
                Some(refusal) => return self.report(refusal),
                None => self.evaluator.attribute(&attribute.expr, true),
            },
        };
        self.evaluator.charge(attribute.span, |budget| budget.read(&value));
        for (span, error) in std::mem::take(&mut self.evaluator.errors) {
            self.report(error.into_problem().at(self.source, span));
        }
        let node = Node::Attribute {
            head: item.head,
            span: attribute.span,
            value,
            parts: Parts::of(&attribute.expr),
            kept: kept.into(),
        };
        group.children.insert(item.name.clone(), node);
    }

    fn block(&mut self, mut group: &mut Group, item: &Item, block: &Block) {
        if self.path.len() + block.labels.len() >= self.leniency.limits.value_depth {
            return self.report(
                crate::value::error::too_deep(&self.leniency.limits).into_problem().at(self.source, item.head),
            );
        }
        let fresh = || Node::Group(Group { head: item.head, ..Group::default() });
        let mut name = &item.name;
        for label in block.labels.iter().map(|label| &label.text) {
            group = match group.children.entry(name.clone()).or_insert_with(fresh) {
                Node::Group(prefix) => prefix,
                other => return self.clash(item, other.head()),
            };
            self.path.push(Segment::Key(label.clone()));
            name = label;
        }
        let is_list = self.leniency.lists.contains(item.name.as_str());
        match group
            .children
            .entry(name.clone())
            .or_insert_with(|| if is_list { Node::List(Vec::new()) } else { fresh() })
        {
            Node::List(blocks) if is_list => {
                let mut element = Group { head: item.head, ..Group::default() };
                self.path.push(Segment::Index(blocks.len()));
                self.body(&mut element, &block.body, item.head, Some(block.braces));
                blocks.push(Node::Group(element));
            }
            Node::Group(Group { body: Some(first), .. }) if !is_list => {
                let first = first.head;
                self.repeated(item, block, first);
                self.body(&mut Group::default(), &block.body, item.head, Some(block.braces));
            }
            Node::Group(own) if !is_list => self.body(own, &block.body, item.head, Some(block.braces)),
            other => self.clash(item, other.head()),
        }
    }

    fn repeated(&mut self, item: &Item, block: &Block, first: Span) {
        let name = clip(&item.name);
        let problem = match block.labels.is_empty() {
            true => Problem::new(
                Code::RepeatedBlock,
                format!("the `{name}` block is repeated, and repeated blocks have no key"),
            ),
            false => Problem::new(
                Code::DuplicateBlock,
                format!("two `{name}` blocks have the same labels, and so the same key"),
            ),
        };
        let advice = format!(
            "to read every `{name}` block as an element of a list, name the type in the `list` option (--list {name})"
        );
        self.report(
            problem
                .labelled(self.source, item.head, "written again here")
                .labelled(self.source, first, "first written here")
                .note(advice),
        );
    }
}
