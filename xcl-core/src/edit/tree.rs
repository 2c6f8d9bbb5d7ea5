//! Where the keys and values of a file lie, in one form for every format.

use std::ops::Range;
use std::sync::Arc;

use super::route::{Step, StepKind, labels};
use crate::base::limits::Limits;
use crate::base::sorting;
use crate::base::source::Source;
use crate::base::text::Str;
use crate::diagnostic::{Error, conclude};
use crate::program::front_end::{self, Parsed};
use crate::syntax::ast::{Body, Content, Expr, ExprKind, Item};

pub(super) struct Node {
    /// For a TOML table that is not inline, its header or its key.
    pub range: Range<usize>,
    pub shape: Shape,
    pub members: Vec<Member>,
}

#[derive(PartialEq)]
pub(super) enum Shape {
    Null,
    /// A string, a number or a bool, as text.
    Scalar(Str),
    /// What HCL computes.
    Expression,
    List,
    Table,
    /// An HCL file, or the inside of a block.
    Body,
}

/// An entry of a table, an element of a list, or an attribute or a block of HCL.
pub(super) struct Member {
    /// For an element, its position.
    pub key: Str,
    /// Where the key is written. For an element it is empty, at the value's start.
    pub head: Range<usize>,
    /// The labels of a block.
    pub labels: Vec<Str>,
    pub value: Node,
}

/// How far a route leads into a file.
pub(super) struct Found<'t> {
    /// Each member on the way, with the node that holds it.
    pub chain: Vec<(&'t Node, &'t Member)>,
    /// The node at which it ends.
    pub node: &'t Node,
    /// How many steps lead there.
    pub steps: usize,
}

/// A file with a syntax error has no tree.
pub(super) fn parse(source: Arc<Source>, limits: &Limits) -> Result<Node, Error> {
    let whole = 0..source.text.len();
    match front_end::parse(source, limits, None) {
        Parsed::Items(file, problems) => conclude(problems, limits).map(|_| Node::of_body(&file.body, whole)),
        #[cfg(feature = "data")]
        Parsed::Tree(_, tree) => {
            conclude(tree.problems, limits)?;
            Ok(tree
                .root
                .map_or(Node { range: whole, shape: Shape::Null, members: Vec::new() }, |root| Node::of_data(&root)))
        }
    }
}

fn elements(values: impl Iterator<Item = Node>) -> Vec<Member> {
    let element = |(index, value): (usize, Node)| {
        Member::new(index.to_string().into(), value.range.start..value.range.start, value)
    };
    values.enumerate().map(element).collect()
}

impl Member {
    fn new(key: Str, head: Range<usize>, value: Node) -> Member {
        Member { key, head, labels: Vec::new(), value }
    }

    fn of_item(item: &Item) -> Member {
        let (labels, value) = match &item.content {
            Content::Attribute(attribute) => {
                (Vec::new(), Node { range: attribute.span.range(), ..Node::of_expr(&attribute.expr) })
            }
            Content::Block(block) => (
                block.labels.iter().map(|label| label.text.clone()).collect(),
                Node::of_body(&block.body, block.braces.range()),
            ),
        };
        Member { key: item.name.clone(), head: item.head.range(), labels, value }
    }

    pub fn is_block(&self) -> bool {
        self.value.shape == Shape::Body
    }
}

impl Node {
    fn of_body(body: &Body, range: Range<usize>) -> Node {
        Node { range, shape: Shape::Body, members: body.items.iter().map(Member::of_item).collect() }
    }

    fn of_expr(expr: &Expr) -> Node {
        let entry = |[key, value]: &[Expr; 2]| {
            let name = key.literal().and_then(|key| key.to_text().ok()).unwrap_or_default();
            Member::new(name, key.span.range(), Node::of_expr(value))
        };
        let (shape, members) = match &expr.kind {
            ExprKind::Literal(value) if value.is_null() => (Shape::Null, Vec::new()),
            ExprKind::Literal(value) => (value.to_text().map_or(Shape::Expression, Shape::Scalar), Vec::new()),
            ExprKind::List(items) => (Shape::List, elements(items.iter().map(Node::of_expr))),
            ExprKind::Object(entries) => (Shape::Table, entries.iter().map(entry).collect()),
            _ => (Shape::Expression, Vec::new()),
        };
        Node { range: expr.span.range(), shape, members }
    }

    #[cfg(feature = "data")]
    fn of_data(node: &crate::syntax::data::Node) -> Node {
        let node = node.untagged();
        let (shape, members) = match (node.table(), node.list()) {
            (Some(entries), _) => {
                let members = entries
                    .iter()
                    .map(|entry| Member::new(entry.key.clone(), entry.key_span.range(), Node::of_data(&entry.value)));
                (Shape::Table, members.collect())
            }
            (_, Some(items)) => (Shape::List, elements(items.iter().map(Node::of_data))),
            _ if node.is_null() => (Shape::Null, Vec::new()),
            _ => (node.text().map_or(Shape::Expression, Shape::Scalar), Vec::new()),
        };
        Node { range: node.span.range(), shape, members }
    }

    pub fn find(&self, steps: &[Step]) -> Found<'_> {
        let mut found = Found { chain: Vec::new(), node: self, steps: 0 };
        while let Some((member, taken)) = found.node.step(&steps[found.steps..]) {
            found.chain.push((found.node, member));
            (found.node, found.steps) = (&member.value, found.steps + taken);
        }
        found
    }

    /// The member that the first steps lead to, and how many of them that takes.
    fn step(&self, steps: &[Step]) -> Option<(&Member, usize)> {
        let step = steps.first()?;
        let mut named = self.members.iter().filter(|member| step.is_named(&member.key)).peekable();
        match (&step.kind, named.peek()) {
            (StepKind::Block { is_enum }, Some(first)) if first.is_block() => {
                if let Some(Step { kind: StepKind::Index(index), .. }) = steps.get(1) {
                    return Some((named.nth(*index)?, 2));
                }
                let wanted = labels(steps);
                let has_labels = |block: &&Member| {
                    let written = block.labels.iter().skip(usize::from(*is_enum));
                    written.len() >= wanted.len() && written.zip(wanted).all(|(label, step)| step.is_named(label))
                };
                Some((named.find(has_labels)?, 1 + wanted.len()))
            }
            (StepKind::Subtype, None) => self.step(&steps[1..]).map(|(member, taken)| (member, taken + 1)),
            (StepKind::Label(field), _) if self.shape == Shape::List => {
                let is_its_label =
                    |entry: &Member| entry.key == *field && entry.value.shape == Shape::Scalar(step.name.clone());
                Some((self.members.iter().find(|element| element.value.members.iter().any(is_its_label))?, 1))
            }
            (_, first) => Some((*first?, 1)),
        }
    }

    /// Each scalar and expression with its path, but for those at the path `except` and inside it.
    pub fn leaves<'t>(&'t self, text: &'t str, except: &[&str]) -> Vec<(Vec<&'t str>, &'t str)> {
        let (mut leaves, mut waiting) = (Vec::new(), vec![(Vec::new(), self)]);
        while let Some((path, node)) = waiting.pop() {
            match &node.shape {
                _ if path.starts_with(except) => {}
                Shape::Null => leaves.push((path, "")),
                Shape::Scalar(value) => leaves.push((path, value)),
                Shape::Expression => leaves.push((path, &text[node.range.clone()])),
                Shape::List | Shape::Table | Shape::Body => {
                    let inside =
                        |member: &'t Member| (path.iter().copied().chain(member.words()).collect(), &member.value);
                    waiting.extend(node.members.iter().map(inside));
                }
            }
        }
        sorting::sort(&mut leaves);
        leaves
    }
}

impl Member {
    /// Its key and its labels.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.key).chain(&self.labels).map(Str::as_str)
    }
}
