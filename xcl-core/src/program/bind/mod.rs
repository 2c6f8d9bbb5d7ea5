//! Checks what can be checked without evaluating: that each attribute and block belongs where it stands, and that
//! each reference leads somewhere. It binds items to fields, and collects the edges of the graph.

mod references;
mod unit;

use std::sync::Arc;

use foldhash::HashMap;

use super::Edge;
use super::resolve::Resolver;
use crate::base::limits::BLOCK_DEPTH;
use crate::base::path::Segment;
use crate::base::source::{Source, Span};
use crate::base::suggest;
use crate::base::text::{Str, clip, quote};
use crate::convert::fit;
use crate::diagnostic::{Code, Problem};
use crate::schema::Reading;
use crate::schema::{Field, Role, Schema, Struct, Type};
use crate::syntax::ast::{Attribute, Binding, Body, Content, ExprKind, Item};
use crate::value::Value;
use crate::value::meta::BUILT_IN;
pub(super) use unit::{check_unit, check_variable_files};

/// Whether the body of a `variable` leaves no doubt that it is not sensitive.
pub(crate) fn is_plain_variable(body: &Body) -> bool {
    let is_harmless = |item: &Item| match item.name.as_str() {
        "sensitive" => {
            item.attribute().and_then(|attribute| attribute.expr.literal()).and_then(Value::as_bool) == Some(false)
        }
        name => matches!(name, "default" | "description" | "disabled" | "depends_on"),
    };
    !body.damaged && body.items.iter().all(is_harmless)
}

/// Whether what is written for a field may be a secret. A variable's default is one unless the variable is plain.
pub(crate) fn is_secret(field: &Field, body: &Body) -> bool {
    field.secret || (field.reading == Reading::VariableDefault && !is_plain_variable(body))
}

/// Checks entities one after another, or one file that is read as a block.
pub(crate) struct Checker<'a> {
    schema: &'a Schema,
    /// `None` where there are no references.
    resolver: Option<Resolver<'a>>,
    source: &'a Arc<Source>,
    /// A syntax error leaves unsure which block an item belongs to.
    pub damaged: bool,
    /// A syntax error stands in place of a value.
    broken: bool,
    path: Vec<Segment>,
    edges: Vec<Edge>,
    depends_on: Option<Value>,
    plain: Vec<Span>,
    problems: Vec<Problem>,
}

/// The blocks and attributes met so far in one body: by field, and for named blocks by name too.
#[derive(Default)]
struct Seen {
    first: HashMap<(usize, Option<Str>), Span>,
    counts: Vec<usize>,
}

impl<'a> Checker<'a> {
    pub fn new(schema: &'a Schema, resolver: Option<Resolver<'a>>, source: &'a Arc<Source>) -> Self {
        let (path, edges, plain, problems) = Default::default();
        Checker {
            schema,
            resolver,
            source,
            damaged: false,
            broken: false,
            path,
            edges,
            depends_on: None,
            plain,
            problems,
        }
    }

    pub fn finish(self) -> Vec<Problem> {
        self.source.expose(self.plain);
        self.problems
    }

    fn report(&mut self, span: Span, problem: Problem) {
        self.problems.push(problem.at(self.source, span).path(&self.path));
    }

    pub fn body(&mut self, schema: &Struct, body: &mut Body, depth: usize) {
        let mut seen = Seen::default();
        for position in 0..body.items.len() {
            let known =
                schema.field(&body.items[position].name).map(|(index, field)| (index, field, is_secret(field, body)));
            let (item, outer) = (&mut body.items[position], self.path.len());
            self.path.push(Segment::Field(item.name.clone()));
            item.binding = match known {
                Some((index, field, secret)) => self.field(item, index, field, secret, &mut seen, depth),
                None if schema.entity && BUILT_IN.contains(&item.name.as_str()) => self.built_in(item),
                None if schema.open => self.open_item(item),
                None => self.unknown(schema, item),
            };
            self.path.truncate(outer);
        }
    }

    /// An item of a struct that is not known here: only its references can be checked.
    fn open_item(&mut self, item: &mut Item) -> Binding {
        match &mut item.content {
            Content::Attribute(attribute) => self.attribute(attribute, true),
            Content::Block(block) => block.body.items.iter_mut().for_each(|item| _ = self.open_item(item)),
        }
        Binding::None
    }

    fn unknown(&mut self, schema: &Struct, item: &Item) -> Binding {
        let built_in = ["depends_on", "disabled"].into_iter().filter(|_| schema.entity);
        let names = || {
            schema
                .settable()
                .filter(|field| field.deprecated.is_none())
                .map(|field| field.name.as_str())
                .chain(built_in.clone())
        };
        let near = suggest::nearest(&item.name, names());
        let (code, what) =
            if item.block().is_some() { (Code::UnknownBlock, "block") } else { (Code::UnknownAttribute, "attribute") };
        let listing = || {
            Some(if schema.name == "output" && item.name == "sensitive" {
                "an output is sensitive when its value is; to make it so, write: value = sensitive(…)".to_owned()
            } else if names().next().is_some() {
                format!("expected one of: {}", suggest::listing(names()))
            } else {
                "this block takes nothing".to_owned()
            })
        };
        if !self.damaged {
            self.report(
                item.head,
                Problem::new(code, format!("unknown {what} `{}`", clip(&item.name))).suggest_or(near, listing),
            );
        }
        match near {
            // Whether the entity is meant to be evaluated is then not known.
            Some("disabled") if schema.entity => Binding::Unsure,
            _ => near
                .and_then(|near| schema.field(near))
                .map_or(Binding::None, |(index, _)| Binding::Mistaken(index as u16)),
        }
    }

    fn built_in(&mut self, item: &mut Item) -> Binding {
        let problem = match (item.name.as_str(), &mut item.content) {
            ("meta", _) => Problem::new(Code::Computed, "`meta` is filled in by xcl, and cannot be set"),
            (name, Content::Block(_)) => not_a_block(name),
            ("disabled", Content::Attribute(attribute)) => {
                self.attribute(attribute, false);
                return Binding::Disabled;
            }
            (_, Content::Attribute(attribute)) => {
                self.expose(attribute);
                self.depends_on(&attribute.expr);
                return Binding::None;
            }
        };
        self.report(item.head, problem);
        Binding::None
    }

    fn field(
        &mut self,
        item: &mut Item,
        index: usize,
        field: &Field,
        secret: bool,
        seen: &mut Seen,
        depth: usize,
    ) -> Binding {
        let name = &item.name;
        let misplaced = match (field.role, &item.content) {
            (Role::Attribute, Content::Attribute(_)) => None,
            (Role::Block, Content::Block(_)) if depth < BLOCK_DEPTH => None,
            (Role::Block, Content::Block(_)) => Some(Problem::new(
                Code::Limit,
                format!("{name} is nested {} blocks deep, and blocks nest at most {BLOCK_DEPTH} deep", depth + 1),
            )),
            (Role::Attribute, Content::Block(_)) => Some(not_a_block(name)),
            (Role::Block, Content::Attribute(_)) => Some(
                Problem::new(Code::UnknownAttribute, format!("`{name}` is a block, not an attribute"))
                    .note(format!("leave out the `=`: {name} {{ … }}")),
            ),
            (Role::Computed, _) => Some(fit::set_computed(field).into_problem()),
            (Role::Label, _) => Some(Problem::new(
                Code::UnknownAttribute,
                format!("`{name}` comes from the block's label, and cannot be set"),
            )),
        };
        if let (false, Content::Attribute(attribute)) = (secret, &item.content) {
            self.expose(attribute);
        }
        if let Some(problem) = misplaced {
            self.report(item.head, problem);
            return Binding::Mistaken(index as u16);
        }
        if let Some(advice) = &field.deprecated {
            self.report(item.head, fit::deprecated(field, advice).into_problem().warning());
        }
        if !field.aliases.is_empty() || field.role == Role::Block {
            self.once(item, index, field, seen);
        }
        match (&mut item.content, field.ty.body()) {
            (Content::Attribute(attribute), _) => {
                self.expression(&mut attribute.expr, secret && field.reading != Reading::ModuleInputs)
            }
            (Content::Block(block), Some(body)) => self.body(&self.schema.structs[body], &mut block.body, depth + 1),
            (Content::Block(_), None) => {}
        }
        Binding::Field(index as u16)
    }

    /// Checks a block's labels, and that what may be written once is. It adds the block's place to the path.
    fn once(&mut self, item: &Item, index: usize, field: &Field, seen: &mut Seen) {
        let (name, labels) = (&item.name, item.block().map_or(&[][..], |block| &block.labels));
        let takes_name = field.role == Role::Block
            && field.ty.body().is_some_and(|body| self.schema.structs[body].label().is_some());
        match (&field.ty, labels.first()) {
            (Type::Map(_), Some(label)) if field.is_repeated() => self.path.push(Segment::Key(label.clone())),
            (Type::List(_), _) if field.is_repeated() => {
                seen.counts.resize(seen.counts.len().max(index + 1), 0);
                self.path.push(Segment::Index(seen.counts[index]));
                seen.counts[index] += 1;
            }
            _ => {}
        }
        let wrong_labels = match labels {
            [] if field.is_repeated() && matches!(field.ty, Type::Map(_)) => {
                Some((format!("{name} blocks are collected by name, and this one has none"), " \"name\""))
            }
            [_, ..] if !takes_name => Some((format!("`{name}` blocks take no label"), "")),
            [_, _, ..] => Some((format!("`{name}` blocks take one label, a name"), " \"name\"")),
            _ => None,
        };
        if let Some((message, label)) = wrong_labels {
            return self.report(item.head, Problem::new(Code::Label, message).note(format!("write: {name}{label} {{")));
        }
        let label = labels.first().filter(|_| field.is_repeated());
        if field.is_repeated() && label.is_none_or(|label| label.is_empty() && matches!(field.ty, Type::List(_))) {
            return;
        }
        let first = *seen.first.entry((index, label.cloned())).or_insert(item.head);
        if first != item.head {
            let problem =
                self.duplicate(item, field, label, first).labelled(self.source, item.head, "written again here");
            self.problems.push(problem.labelled(self.source, first, "first written here").path(&self.path));
        }
    }

    fn duplicate(&self, item: &Item, field: &Field, label: Option<&Str>, first: Span) -> Problem {
        let name = &item.name;
        match label {
            Some(label) => {
                let ((line, from), (_, to)) = (self.source.position(first.start), self.source.position(first.end));
                let (label, file) = (quote(&clip(label)), self.source.name());
                Problem::new(
                    Code::DuplicateBlock,
                    format!(
                        "Duplicate {name} name: A {name} named {label} was already defined at {file}:{line},{from}-{to}"
                    ),
                )
            }
            None if item.block().is_some() => {
                Problem::new(Code::DuplicateBlock, format!("there can be only one `{name}` block here"))
            }
            None => Problem::new(
                Code::Syntax,
                format!("the attribute `{}` is set twice, under two of its names", field.name),
            ),
        }
    }

    /// Lets excerpts show a value, up to where a syntax error may have made it swallow another attribute.
    fn expose(&mut self, attribute: &Attribute) {
        let mut text = self.source.slice(attribute.span);
        if self.damaged {
            text = text.lines().next().unwrap_or_default();
        }
        if matches!(attribute.expr.kind, ExprKind::Broken) {
            let object = text.match_indices('{').map(|(at, _)| at).find(|at| !text[..*at].ends_with(['$', '%']));
            let before_objects = &text[..object.unwrap_or(text.len())];
            let assignment = [" = ", "=\"", "\t="].into_iter().filter_map(|sign| before_objects.find(sign)).min();
            text = &text[..assignment.unwrap_or(text.len())];
        }
        self.plain.push(Span { end: attribute.span.start + text.len() as u32, ..attribute.span });
    }

    pub fn attribute(&mut self, attribute: &mut Attribute, secret: bool) {
        if !secret {
            self.expose(attribute);
        }
        self.expression(&mut attribute.expr, secret);
    }
}

fn not_a_block(name: &str) -> Problem {
    Problem::new(Code::UnknownBlock, format!("`{name}` is an attribute, not a block"))
        .note(format!("write it with `=`: {name} = …"))
}
