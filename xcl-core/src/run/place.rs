//! Finds where a part of an entity's value is written.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

use super::Entry;
use crate::base::source::{Source, Sources, Span};
use crate::base::text::Str;
use crate::program::Program;
use crate::schema::body_rules::Count;
use crate::schema::{Field, Role, Schema, Struct, Type};
use crate::syntax::ast::{Block, Body, Content, Expr, ExprKind, Item};
use crate::value::Value;

/// Where the text has something for a path.
#[derive(Clone, Copy)]
pub(crate) enum Place {
    /// The attribute, or the nearest thing around it that gives its value.
    Written(Span),
    /// The text gives it no value. This is the null, or the block or object that lacks it.
    LeftOut(Span),
}

impl Place {
    pub fn span(self) -> Span {
        let (Place::Written(span) | Place::LeftOut(span)) = self;
        span
    }
}

/// Finds places in one program. It keeps an index of each body and object that it has looked into, so that asking for
/// all the parts of a large one takes time in proportion to its size.
pub struct Places {
    program: Arc<Program>,
    /// By where each body or object lies in memory.
    indexes: Mutex<HashMap<usize, Arc<Index>>>,
}

/// What a body or an object has under each name.
#[derive(Default)]
struct Index {
    names: HashMap<Str, Named>,
    has_computed_key: bool,
}

/// Positions among the items of a body, or the entries of an object.
#[derive(Default)]
struct Named {
    /// The attribute, the entry, or the first of the blocks.
    position: usize,
    /// The blocks, but for those with `disabled = true`.
    blocks: Vec<usize>,
    /// Those blocks by their labels.
    labelled: HashMap<Str, Vec<usize>>,
}

impl Places {
    /// Has looked into nothing yet.
    pub fn new(program: Arc<Program>) -> Places {
        Places { program, indexes: Mutex::default() }
    }

    /// The program.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The place of what a path such as `tls.ca_file` names in an entry, and the source that it lies in.
    pub(crate) fn find(&self, entry: &Entry, path: &[Str]) -> Option<(&Arc<Source>, Place)> {
        let site = self.program.site(entry.node?)?;
        let place = self.in_body(self.program.schema.body(entry.sort), site.item, &entry.value, path)?;
        Some((site.sources.of(place.span()), place))
    }

    fn index<T>(&self, container: &T, make: impl FnOnce() -> Index) -> Arc<Index> {
        let mut indexes = self.indexes.lock().unwrap_or_else(PoisonError::into_inner);
        indexes.entry(std::ptr::from_ref(container).addr()).or_insert_with(|| Arc::new(make())).clone()
    }

    fn in_body(&self, owner: &Struct, block: &Item, value: &Value, path: &[Str]) -> Option<Place> {
        let Some((name, further)) = path.split_first() else { return Some(Place::Written(block.head)) };
        let field = owner.field(name).map(|(_, field)| field);
        let (name, body) = (field.map_or(name, |field| &field.name), &block.block()?.body);
        let index = self.index(body, || Index::of_body(&self.program.schema, owner, body));
        let Some(named) = index.names.get(name) else {
            let is_in_header = owner.is_tag(name) || field.is_some_and(|field| field.role == Role::Label);
            return Some(if is_in_header { Place::Written(block.head) } else { Place::LeftOut(block.head) });
        };
        let (first, value) = (&body.items[named.position], value.field(name));
        Some(match (&first.content, field) {
            (Content::Attribute(attribute), _) => {
                // A set is sorted, so its elements are not where they are written.
                let is_set = field.is_some_and(|field| field.ty.layers().any(|layer| matches!(layer, Type::Set(_))));
                let path = if is_set { &[] } else { further };
                // A shorthand gives one field, and leaves the others out.
                let is_object = !matches!(attribute.expr.kind, ExprKind::Literal(_) | ExprKind::List(_));
                if let (Some(Type::Struct(inner)), Some(word), false) =
                    (field.map(|it| it.ty.bare()), path.first(), is_object)
                    && self.program.schema.structs[*inner].shorthand_field().is_some_and(|short| short.name != *word)
                {
                    return Some(Place::LeftOut(first.head.to(attribute.span)));
                }
                self.in_expression(&attribute.expr, first.head.to(attribute.span), value, path)
            }
            (Content::Block(_), Some(_)) if named.blocks.is_empty() => Place::LeftOut(block.head),
            (Content::Block(_), Some(field)) => {
                self.in_blocks(field, body, named, value, further).unwrap_or(Place::Written(block.head))
            }
            (Content::Block(_), None) => Place::Written(first.head),
        })
    }

    /// `None` if it is unsure which of the blocks is meant.
    fn in_blocks(&self, field: &Field, body: &Body, named: &Named, value: &Value, path: &[Str]) -> Option<Place> {
        // Where `disabled` is computed, more blocks may be written than the value has.
        let (candidates, value, path) = match (field.count(), path) {
            (Count::One, _) => (&named.blocks[..], value, path),
            (_, []) => return Some(Place::Written(body.items[*named.blocks.first()?].head)),
            (Count::List, [index, further @ ..]) => {
                let index: usize = index.parse().ok().filter(|_| named.blocks.len() == value.parts().len())?;
                (std::slice::from_ref(named.blocks.get(index)?), &value.parts()[index], further)
            }
            (Count::ByName, [name, further @ ..]) => (&named.labelled.get(name)?[..], value.field(name), further),
        };
        let [position] = candidates else { return None };
        let block = &body.items[*position];
        self.in_body(self.program.schema.block_struct(field, block.block()?)?, block, value, path)
    }

    /// The element or the entry that a path leads to in a list or an object that is written out. `whole` is the place
    /// of the expression with its name.
    fn in_expression(&self, expr: &Expr, whole: Span, value: &Value, path: &[Str]) -> Place {
        if expr.literal().is_some_and(Value::is_null) {
            return Place::LeftOut(whole);
        }
        let Some((word, further)) = path.split_first() else { return Place::Written(whole) };
        let value = value.unmarked();
        match (&expr.kind, word.parse::<usize>()) {
            // A list of references lacks the entities that are disabled.
            (ExprKind::List(items), Ok(index)) if items.len() == value.parts().len() && index < items.len() => {
                self.in_expression(&items[index], items[index].span, &value.parts()[index], further)
            }
            (ExprKind::Object(entries), _) => {
                let index = self.index(entries, || Index::of_object(entries));
                let Some([key, entry]) = index.names.get(word).map(|named| &entries[named.position]) else {
                    return if index.has_computed_key { Place::Written(whole) } else { Place::LeftOut(whole) };
                };
                // A later layer may have given the entry its value.
                let whole = if key.span.file == entry.span.file { key.span.to(entry.span) } else { entry.span };
                self.in_expression(entry, whole, value.field(word), further)
            }
            _ => Place::Written(whole),
        }
    }
}

impl Index {
    /// An item that is written with an alias counts under its field's name.
    fn of_body(schema: &Schema, owner: &Struct, body: &Body) -> Index {
        let mut index = Index::default();
        for (position, item) in body.items.iter().enumerate() {
            let field = owner.field(&item.name).map(|(_, field)| field);
            let name = field.map_or(&item.name, |field| &field.name).clone();
            let named = index.names.entry(name).or_insert_with(|| Named { position, ..Named::default() });
            if let (Some(field), Some(block)) = (field, item.block())
                && !is_written_disabled(schema, field, block)
            {
                named.blocks.push(position);
                if let Some(label) = schema.block_name(field, block) {
                    named.labelled.entry(label.clone()).or_default().push(position);
                }
            }
        }
        index
    }

    /// Of equal keys, the last counts.
    fn of_object(entries: &[[Expr; 2]]) -> Index {
        let mut index = Index::default();
        for (position, [key, _]) in entries.iter().enumerate() {
            match key.key_text() {
                Some(key) => _ = index.names.insert(key, Named { position, ..Named::default() }),
                None => index.has_computed_key = true,
            }
        }
        index
    }
}

/// Whether a block has the language's `disabled = true`.
fn is_written_disabled(schema: &Schema, field: &Field, block: &Block) -> bool {
    let switch = schema.block_struct(field, block).and_then(|fields| fields.switch(&block.body));
    switch.and_then(|switch| switch.expr.literal()).and_then(Value::as_bool) == Some(true)
}
