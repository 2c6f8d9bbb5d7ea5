//! Binds the attributes and blocks of a body to the fields of its struct.

use foldhash::{HashMap, HashSet};

use super::Checker;
use super::bare_words::Wanted;
use crate::base::path::Segment;
use crate::base::source::{Sources, Span};
use crate::base::suggest;
use crate::base::text::{Str, clip};
use crate::base::words::LIFECYCLE;
use crate::convert::fit;
use crate::diagnostic::Problem;
use crate::program::bindings::Binding;
use crate::program::statements::address_with_keys;
use crate::schema::body_rules::{Count, Header, Mistake, Written, check_form, check_labels, goes_to_rest, if_repeated};
use crate::schema::{Field, Reading, Role, Scalar, Sort, Struct, Type};
use crate::syntax::ast::{Attribute, Block, Body, Content, Item};

/// What one body has had so far for a field that takes blocks or has aliases.
struct Seen<'b> {
    field: usize,
    first: &'b Item,
    blocks: usize,
    /// The header of the first item with each name. An attribute has none, and neither have some blocks.
    by_name: HashMap<Option<&'b Str>, Span>,
}

impl Checker<'_> {
    /// `depth` is 0 for the body of a top-level block.
    pub(super) fn body(&mut self, schema: &Struct, body: &Body, depth: usize) {
        self.items(schema, body, depth, |_| true);
    }

    /// Checks those items of a body that `is_checked` picks.
    pub(super) fn items(&mut self, schema: &Struct, body: &Body, depth: usize, is_checked: impl Fn(&Item) -> bool) {
        let mut seen = Vec::new();
        for item in body.items.iter().filter(|item| is_checked(item)) {
            let outer = self.path.len();
            self.path.push(Segment::Field(item.name.clone()));
            let binding = match schema.field(&item.name) {
                Some((index, field)) => self.field(item, index, field, &mut seen, depth),
                None => match self.word(schema, item, depth) {
                    Some(binding) => binding,
                    None if schema.open => self.open_item(item),
                    None if is_rest(schema, body, item) => self.rest(schema, item),
                    None => self.unknown(schema, body, item, depth),
                },
            };
            if let Some(broken) = item.attribute().filter(|attribute| attribute.expr.is_broken()) {
                self.expose_field_names(schema, broken.span);
            }
            self.bindings.bind(item, binding);
            self.path.truncate(outer);
        }
    }

    /// An item of a struct that is not known here: only its references can be checked.
    fn open_item(&mut self, item: &Item) -> Binding {
        match &item.content {
            Content::Attribute(attribute) => self.attribute(attribute, true),
            // It may be the language's block, whose paths are no references, or one that is refused.
            Content::Block(_) if item.name == LIFECYCLE || item.name == "dynamic" => {}
            Content::Block(block) => block.body.items.iter().for_each(|item| _ = self.open_item(item)),
        }
        Binding::None
    }

    fn rest(&mut self, schema: &Struct, item: &Item) -> Binding {
        if let (Some(rest), Some(attribute)) = (&schema.rest, item.attribute()) {
            if let Some(advice) = &rest.deprecated {
                let field = Field::attribute(item.name.clone(), rest.ty.clone());
                self.report(item.head, fit::deprecated(&field, advice).into_problem());
            }
            self.attribute(attribute, rest.secret);
        }
        Binding::Rest
    }

    fn field<'b>(
        &mut self,
        item: &'b Item,
        index: usize,
        field: &Field,
        seen: &mut Vec<Seen<'b>>,
        depth: usize,
    ) -> Binding {
        let secret = field.secret || (self.current.may_be_secret && field.reading != Reading::Typed);
        let may_hold_unknown_keys = self.schema.allows_unknown_keys
            && field.ty.nested().iter().any(|ty| matches!(ty, Type::Struct(_) | Type::Untagged(_)));
        match item.attribute() {
            Some(attribute) if !secret && !may_hold_unknown_keys => self.expose(attribute),
            Some(attribute) if field.reading == Reading::Typed => self.expose_structure(&field.ty, &attribute.expr),
            Some(attribute) if field.reading == Reading::ModuleInputs => self.expose_keys(&attribute.expr),
            _ => {}
        }
        if let Some(mistake) = check_form(field.role, written(item), depth) {
            let mut problem = mistake.problem(&item.name);
            if matches!(mistake, Mistake::NotABlock) && takes_object(field) {
                problem = self.fix_as_object(item, problem);
            }
            self.report(item.head, problem);
            return Binding::Mistaken(index as u16);
        }
        if let Some(advice) = &field.deprecated {
            self.report(item.head, fit::deprecated(field, advice).into_problem());
        }
        if !field.aliases.is_empty() || field.role == Role::Block {
            self.once(item, index, field, seen);
        }
        match &item.content {
            Content::Attribute(attribute) => self.field_value(attribute, field, secret),
            Content::Block(block) => match self.schema.block_struct(field, block) {
                Some(schema) => self.body(schema, &block.body, depth + 1),
                None => _ = self.open_item(item),
            },
        }
        Binding::Field(index as u16)
    }

    /// Offers the `=` that makes a block an object, and each block in it too.
    fn fix_as_object(&self, item: &Item, problem: Problem) -> Problem {
        let mut names = Vec::new();
        match collect_block_names(item, &mut names) {
            Some(()) => problem.fix(self.sources, "add `=`", names.into_iter().map(|name| (name.after(), " ="))),
            None => problem,
        }
    }

    fn field_value(&mut self, attribute: &Attribute, field: &Field, secret: bool) {
        self.wanted = Wanted::of(self.schema, &field.ty);
        self.is_for_sensitive_variable = self.gives_sensitive_variable(field);
        match field.reading {
            Reading::Syntax if self.current.sort == Some(Sort::Import) && !attribute.expr.is_broken() => {
                // The keys of the address may be computed.
                address_with_keys(&attribute.expr, self.sources, &mut |key| {
                    self.expression(key, false);
                    Some(Str::default())
                });
            }
            Reading::Syntax => self.current.broken |= attribute.expr.is_broken(),
            // Most inputs are no secrets, so a word that names nothing is reported as anywhere else.
            Reading::ModuleInputs => self.expression(&attribute.expr, false),
            _ => self.expression(&attribute.expr, secret),
        }
        (self.wanted, self.is_for_sensitive_variable) = (Wanted::default(), None);
    }

    /// Checks a block's labels, and that what may be written once is. It adds the block's place to the path.
    fn once<'b>(&mut self, item: &'b Item, index: usize, field: &Field, seen: &mut Vec<Seen<'b>>) {
        let place = seen.iter().position(|seen| seen.field == index).unwrap_or_else(|| {
            seen.push(Seen { field: index, first: item, blocks: 0, by_name: HashMap::default() });
            seen.len() - 1
        });
        let Seen { first, blocks: count, by_name, .. } = &mut seen[place];
        if written(first) != written(item) {
            let problem = repeated(Mistake::BothForms.problem(&item.name), self.sources, item.head, first.head);
            return self.problems.push(problem.path(&self.path));
        }
        let mut name = None;
        if let Some(block) = item.block() {
            name = self.schema.block_name(field, block).filter(|_| field.is_repeated());
            match (field.count(), name) {
                (Count::ByName, Some(name)) => self.path.push(Segment::Key(name.clone())),
                (Count::List, _) => self.path.push(Segment::Index(*count)),
                _ => {}
            }
            *count += 1;
            let Some(schema) = self.schema.block_struct(field, block) else {
                return self.wrong_variant(item, block, field);
            };
            let variant = schema.variant_of.as_ref().map(|variant| variant.name.as_str());
            let header = Header { variant, takes_name: schema.label().is_some() };
            if let Some(mistake) = check_labels(field.count(), header, self.schema.block_names(field, block).len()) {
                return self.report(item.head, mistake.problem(&item.name));
            }
            // Whether a block that may be disabled is one too many is known when it is evaluated.
            if schema.switch(&block.body).is_some() || !must_be_unique(field, name) {
                return;
            }
        }
        let first = *by_name.entry(name).or_insert(item.head);
        if first != item.head {
            self.problems.push(duplicate(self.sources, item, field, name, first).path(&self.path));
        }
    }

    /// Reports a block of an enum whose first label is missing, or names no variant.
    fn wrong_variant(&mut self, item: &Item, block: &Block, field: &Field) {
        let Some(body) = field.ty.body().map(|body| &self.schema.structs[body]) else { return };
        let Some(label) = block.labels.first() else {
            let problem = Mistake::NoVariantLabel.problem(&item.name);
            let advice = format!("write: {} \"<variant>\" {{", item.name);
            return self.report(item.head, problem.note(advice).note(body.variants_note()));
        };
        let problem = Mistake::UnknownVariant(Written::Block).problem(&clip(&label.text));
        let near = suggest::correction(&label.text, body.variant_names());
        self.report(label.span, problem.correct(near).note(body.variants_note()));
    }
}

pub(super) fn written(item: &Item) -> Written {
    if item.block().is_some() { Written::Block } else { Written::Attribute }
}

fn takes_object(field: &Field) -> bool {
    matches!(
        field.ty.bare(),
        Type::Map(_) | Type::Struct(_) | Type::Untagged(_) | Type::Scalar(Scalar::Any) | Type::Foreign { .. }
    )
}

/// Adds the names of a block and of those in it. `None` if one has a label or is repeated, as no object's key can be.
fn collect_block_names(item: &Item, names: &mut Vec<Span>) -> Option<()> {
    let Some(block) = item.block() else { return Some(()) };
    let keys: HashSet<&Str> = block.body.items.iter().map(|inner| &inner.name).collect();
    if !block.labels.is_empty() || keys.len() < block.body.items.len() {
        return None;
    }
    names.push(item.head);
    block.body.items.iter().try_for_each(|inner| collect_block_names(inner, names))
}

/// Whether a `rest` map takes an item of `body` that is no field.
fn is_rest(schema: &Struct, body: &Body, item: &Item) -> bool {
    if schema.rest.is_none() || schema.has_key(&item.name) {
        return false;
    }
    let required = schema.fields.iter().filter(|field| field.is_required());
    let near =
        suggest::nearest(&item.name, required.map(|field| field.name.as_str())).and_then(|near| schema.field(near));
    goes_to_rest(
        written(item),
        near.is_some_and(|(_, field)| !body.items.iter().any(|other| field.has_name(&other.name))),
    )
}

/// Whether there may be only one block of a field with this name.
pub(crate) fn must_be_unique(field: &Field, name: Option<&Str>) -> bool {
    if_repeated(field.count(), name.map_or("", Str::as_str)).is_some()
}

/// The problem for an item that is one too many. `name` is that of a block among others of its field.
pub(crate) fn duplicate(sources: &dyn Sources, item: &Item, field: &Field, name: Option<&Str>, first: Span) -> Problem {
    let problem = match (item.block(), name) {
        (None, _) => Mistake::SetTwice(Written::Attribute).problem(&field.name),
        (Some(_), None) => Mistake::SecondBlock.problem(&item.name),
        (Some(_), Some(name)) => {
            let error = Mistake::SameName(name).error(&item.name);
            let source = sources.of(first);
            let (line, from) = source.position(first.start);
            let place = format!("{}:{line},{from}-{}", source.name(), source.position(first.end).1);
            Problem::new(error.0.code, format!("{} at {place}", error.message()))
        }
    };
    repeated(problem, sources, item.head, first)
}

fn repeated(problem: Problem, sources: &dyn Sources, again: Span, first: Span) -> Problem {
    problem.labelled(sources, again, "written again here").labelled(sources, first, "first written here")
}
