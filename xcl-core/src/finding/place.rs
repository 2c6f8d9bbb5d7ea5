//! Finds where a part of an entity's value is written.

use std::sync::Arc;

use crate::base::path::words;
use crate::base::source::{Source, Span};
use crate::base::text::Str;
use crate::program::Program;
use crate::run::Entry;
use crate::schema::body_rules::Count;
use crate::schema::{Field, Schema, Struct, Type};
use crate::syntax::ast::{Block, Body, Content, Expr, ExprKind, Item};
use crate::value::Value;

/// The place of the attribute at a path such as `tls.ca_file`, or else of the nearest thing around it that is written.
pub(super) fn place<'p>(program: &'p Program, entry: &Entry, path: &str) -> Option<(&'p Arc<Source>, Span)> {
    let site = program.site(entry.node?)?;
    let schema = &*program.schema;
    let inside = in_body(schema, schema.body(entry.sort), site.body, &entry.value, &words(path));
    Some((site.source, inside.unwrap_or(site.item.head)))
}

/// `None` if the body does not have the first step of the path.
fn in_body(schema: &Schema, owner: &Struct, body: &Body, value: &Value, path: &[Str]) -> Option<Span> {
    let (name, further) = path.split_first()?;
    let field = owner.field(name).map(|(_, field)| field);
    let is_sought = |item: &&Item| field.map_or(item.name == *name, |field| field.has_name(&item.name));
    let items: Vec<&Item> = body.items.iter().filter(is_sought).collect();
    let value = value.field(field.map_or(name, |field| &field.name));
    let first = items.first()?;
    match (&first.content, field) {
        (Content::Attribute(attribute), _) => {
            // A set is sorted, so its elements are not where they are written.
            let is_set = field.is_some_and(|field| field.ty.layers().any(|layer| matches!(layer, Type::Set(_))));
            let inside = if is_set { None } else { in_expression(&attribute.expr, value, further) };
            Some(inside.unwrap_or(first.head.to(attribute.span)))
        }
        (Content::Block(_), Some(field)) => in_blocks(schema, field, &items, value, further),
        (Content::Block(_), None) => Some(first.head),
    }
}

fn in_blocks(schema: &Schema, field: &Field, items: &[&Item], value: &Value, path: &[Str]) -> Option<Span> {
    let mut blocks: Vec<(Span, &Block)> = items.iter().filter_map(|item| Some((item.head, item.block()?))).collect();
    blocks.retain(|(_, block)| !is_written_disabled(schema, field, block));
    // Where `disabled` is computed, more blocks may be written than the value has, and then it is unsure which is meant.
    let (value, path) = match (field.count(), path) {
        (Count::One, _) => (value, path),
        (_, []) => return Some(blocks.first()?.0),
        (Count::List, [index, further @ ..]) => {
            let index: usize = index.parse().ok().filter(|_| blocks.len() == value.parts().len())?;
            blocks = vec![*blocks.get(index)?];
            (&value.parts()[index], further)
        }
        (Count::ByName, [name, further @ ..]) => {
            blocks.retain(|(_, block)| schema.block_name(field, block) == Some(name));
            (value.field(name), further)
        }
    };
    let [(head, block)] = blocks[..] else { return None };
    Some(in_body(schema, schema.block_struct(field, block)?, &block.body, value, path).unwrap_or(head))
}

/// Whether a block has the language's `disabled = true`.
fn is_written_disabled(schema: &Schema, field: &Field, block: &Block) -> bool {
    let written = block.body.attribute("disabled").and_then(|attribute| attribute.expr.literal());
    written.and_then(Value::as_bool) == Some(true)
        && schema.block_struct(field, block).is_some_and(|body| body.field("disabled").is_none())
}

/// The element or the entry that a path leads to in a list or an object that is written out.
fn in_expression(expr: &Expr, value: &Value, path: &[Str]) -> Option<Span> {
    let (word, further) = path.split_first()?;
    let value = value.unmarked();
    let (span, expr, part) = match &expr.kind {
        // A list of references lacks the entities that are disabled.
        ExprKind::List(elements) if elements.len() == value.parts().len() => {
            let index: usize = word.parse().ok()?;
            let element = elements.get(index)?;
            (element.span, element, &value.parts()[index])
        }
        ExprKind::Object(entries) => {
            let is_sought = |key: &Expr| key.literal().is_some_and(|key| key.to_text().is_ok_and(|key| key == *word));
            let [key, entry] = entries.iter().rfind(|[key, _]| is_sought(key))?;
            (key.span.to(entry.span), entry, value.field(word))
        }
        _ => return None,
    };
    Some(in_expression(expr, part, further).unwrap_or(span))
}
