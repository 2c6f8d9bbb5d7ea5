//! Binds the attributes and blocks of a body to the fields of its struct.

use std::sync::Arc;

use foldhash::HashMap;

use super::Checker;
use crate::base::limits::BLOCK_DEPTH;
use crate::base::path::Segment;
use crate::base::source::{Source, Span};
use crate::base::suggest;
use crate::base::text::{Str, clip, quote};
use crate::convert::fit;
use crate::diagnostic::{Code, Problem};
use crate::program::bindings::Binding;
use crate::schema::{Field, Reading, Role, Sort, Struct, Type};
use crate::syntax::ast::{Attribute, Body, Content, Item};

/// The blocks and attributes met so far in one body.
#[derive(Default)]
struct Seen<'b> {
    /// By field, and for named blocks by name too.
    first: HashMap<(usize, Option<Str>), Span>,
    /// For each field of blocks, the first item and how many there are.
    blocks: Vec<Option<(&'b Item, usize)>>,
}

impl Checker<'_> {
    /// `depth` is 0 for the body of a top-level block.
    pub(super) fn body(&mut self, schema: &Struct, body: &Body, depth: usize) {
        let mut seen = Seen::default();
        for item in &body.items {
            let outer = self.path.len();
            self.path.push(Segment::Field(item.name.clone()));
            let binding = match schema.field(&item.name) {
                Some((index, field)) => self.field(item, index, field, &mut seen, depth),
                None => match self.word(schema, item, depth) {
                    Some(binding) => binding,
                    None if schema.open => self.open_item(item),
                    None => self.unknown(schema, item, depth),
                },
            };
            self.bindings.bind(item, binding);
            self.path.truncate(outer);
        }
    }

    /// An item of a struct that is not known here: only its references can be checked.
    fn open_item(&mut self, item: &Item) -> Binding {
        match &item.content {
            Content::Attribute(attribute) => self.attribute(attribute, true),
            // It may be the language's block, whose paths are no references.
            Content::Block(_) if item.name == "lifecycle" => {}
            Content::Block(block) => block.body.items.iter().for_each(|item| _ = self.open_item(item)),
        }
        Binding::None
    }

    fn unknown(&mut self, schema: &Struct, item: &Item, depth: usize) -> Binding {
        let fields = || schema.settable().filter(|field| field.deprecated.is_none()).map(|field| field.name.as_str());
        let listed = || fields().chain(["depends_on", "disabled"].into_iter().filter(|_| schema.entity));
        let near = suggest::nearest(&item.name, listed().chain(self.words(schema, depth)));
        let (code, what) =
            if item.block().is_some() { (Code::UnknownBlock, "block") } else { (Code::UnknownAttribute, "attribute") };
        let listing = || {
            Some(if self.current.sort == Some(Sort::Output) && item.name == "sensitive" {
                "an output is sensitive when its value is; to make it so, write: value = sensitive(…)".to_owned()
            } else if listed().next().is_some() {
                format!("expected one of: {}", suggest::listing(listed()))
            } else {
                "this block takes nothing".to_owned()
            })
        };
        if !self.current.damaged {
            let problem =
                Problem::new(code, format!("unknown {what} `{}`", clip(&item.name))).suggest_or(near, listing);
            self.report(item.head, problem);
        }
        match (near.and_then(|near| schema.field(near)), near) {
            (Some((index, _)), _) => Binding::Mistaken(index as u16),
            (None, Some("disabled" | "for_each")) => Binding::Unsure,
            _ => Binding::None,
        }
    }

    fn field<'b>(&mut self, item: &'b Item, index: usize, field: &Field, seen: &mut Seen<'b>, depth: usize) -> Binding {
        let secret = field.secret || (self.current.may_be_secret && field.reading != Reading::Typed);
        if let Some(attribute) = item.attribute().filter(|_| !secret) {
            self.expose(attribute);
        }
        if let Some(problem) = misplaced(item, field, depth) {
            self.report(item.head, problem);
            return Binding::Mistaken(index as u16);
        }
        if let Some(advice) = &field.deprecated {
            self.report(item.head, fit::deprecated(field, advice).into_problem().warning());
        }
        if !field.aliases.is_empty() || field.role == Role::Block {
            self.once(item, index, field, seen);
        }
        match (&item.content, field.ty.body()) {
            (Content::Attribute(attribute), _) => self.field_value(attribute, field, secret),
            (Content::Block(block), Some(body)) => self.body(&self.schema.structs[body], &block.body, depth + 1),
            (Content::Block(_), None) => {}
        }
        Binding::Field(index as u16)
    }

    fn field_value(&mut self, attribute: &Attribute, field: &Field, secret: bool) {
        match field.reading {
            Reading::Syntax => self.current.broken |= attribute.expr.is_broken(),
            // Most inputs are no secrets, so a word that names nothing is reported as anywhere else.
            Reading::ModuleInputs => self.expression(&attribute.expr, false),
            _ => self.expression(&attribute.expr, secret),
        }
    }

    /// Checks a block's labels, and that what may be written once is. It adds the block's place to the path.
    fn once<'b>(&mut self, item: &'b Item, index: usize, field: &Field, seen: &mut Seen<'b>) {
        seen.blocks.resize(seen.blocks.len().max(index + 1), None);
        let (first, count) = seen.blocks[index].get_or_insert((item, 0));
        if first.block().is_some() != item.block().is_some() {
            let problem = both_forms(self.source, item, first.head);
            return self.problems.push(problem.path(&self.path));
        }
        let mut label = None;
        if let Some(block) = item.block() {
            label = block.label(0).filter(|_| field.is_repeated());
            match (&field.ty, label) {
                (Type::Map(_), Some(label)) => self.path.push(Segment::Key(label.clone())),
                (Type::List(_), _) => self.path.push(Segment::Index(*count)),
                _ => {}
            }
            *count += 1;
            let body = field.ty.body().map(|body| &self.schema.structs[body]);
            if let Some(problem) =
                wrong_labels(item, field, block.labels.len(), body.is_some_and(|body| body.label().is_some()))
            {
                return self.report(item.head, problem);
            }
            // Whether a block that may be disabled is one too many is known when it is evaluated.
            let may_be_disabled =
                block.body.attribute("disabled").is_some() && body.is_some_and(|body| body.field("disabled").is_none());
            if may_be_disabled || !must_be_unique(field, label) {
                return;
            }
        }
        let first = *seen.first.entry((index, label.cloned())).or_insert(item.head);
        if first != item.head {
            self.problems.push(duplicate(self.source, item, field, first).path(&self.path));
        }
    }
}

/// Whether there may be only one block of a field with this label. Only a list takes any number without a name.
pub(crate) fn must_be_unique(field: &Field, label: Option<&Str>) -> bool {
    !matches!(field.ty, Type::List(_)) || label.is_some_and(|label| !label.is_empty())
}

fn misplaced(item: &Item, field: &Field, depth: usize) -> Option<Problem> {
    let name = &item.name;
    match (field.role, &item.content) {
        (Role::Attribute, Content::Attribute(_)) => None,
        (Role::Attribute, Content::Block(_)) => Some(not_a_block(name)),
        (Role::Block, _) if depth < BLOCK_DEPTH => None,
        (Role::Block, _) => Some(Problem::new(Code::Limit, too_deep(name, depth))),
        (Role::Computed, _) => Some(fit::set_computed(field).into_problem()),
        (Role::Label, _) => Some(Problem::new(
            Code::UnknownAttribute,
            format!("`{name}` comes from the block's label, and cannot be set"),
        )),
    }
}

/// The message for a block inside one that is `depth` deep, which is the most.
pub(crate) fn too_deep(name: &str, depth: usize) -> String {
    format!("{name} is nested {} blocks deep, and blocks nest at most {BLOCK_DEPTH} deep", depth + 1)
}

fn wrong_labels(item: &Item, field: &Field, count: usize, takes_name: bool) -> Option<Problem> {
    let name = &item.name;
    let (message, label) = match count {
        0 if matches!(field.ty, Type::Map(_)) => {
            (format!("{name} blocks are collected by name, and this one has none"), " \"name\"")
        }
        1.. if !takes_name => (format!("`{name}` blocks take no label"), ""),
        2.. => (format!("`{name}` blocks take one label, a name"), " \"name\""),
        _ => return None,
    };
    Some(Problem::new(Code::Label, message).note(format!("write: {name}{label} {{")))
}

fn both_forms(source: &Arc<Source>, item: &Item, first: Span) -> Problem {
    Problem::new(Code::DuplicateBlock, format!("`{}` is written both as a block and with `=`", item.name))
        .labelled(source, item.head, "written again here")
        .labelled(source, first, "first written here")
        .note("use one of the two forms; `concat` and `merge` join values")
}

/// The problem for an item that is one too many.
pub(crate) fn duplicate(source: &Arc<Source>, item: &Item, field: &Field, first: Span) -> Problem {
    let name = &item.name;
    let problem = match item.block().map(|block| block.label(0).filter(|_| field.is_repeated())) {
        Some(Some(label)) => {
            let (line, from) = source.position(first.start);
            let place = format!("{}:{line},{from}-{}", source.name(), source.position(first.end).1);
            let message =
                format!("Duplicate {name} name: A {name} named {} was already defined at {place}", quote(&clip(label)));
            Problem::new(Code::DuplicateBlock, message)
        }
        Some(None) => Problem::new(Code::DuplicateBlock, format!("there can be only one `{name}` block here")),
        None => {
            Problem::new(Code::Syntax, format!("the attribute `{}` is set twice, under two of its names", field.name))
        }
    };
    problem.labelled(source, item.head, "written again here").labelled(source, first, "first written here")
}

pub(super) fn not_a_block(name: &str) -> Problem {
    Problem::new(Code::UnknownBlock, format!("`{name}` is an attribute, not a block"))
        .note(format!("write it with `=`: {name} = …"))
}
