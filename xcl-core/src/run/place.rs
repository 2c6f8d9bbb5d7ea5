//! Finds where a part of an entity's value is written.

use std::sync::Arc;

use super::Entry;
use crate::base::source::{Source, Span};
use crate::base::text::Str;
use crate::program::Program;
use crate::schema::body_rules::Count;
use crate::schema::{Field, Role, Schema, Struct, Type};
use crate::syntax::ast::{Block, Content, Expr, ExprKind, Item};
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

/// The place of what a path such as `tls.ca_file` names in an entry.
pub(crate) fn place<'p>(program: &'p Program, entry: &Entry, path: &[Str]) -> Option<(&'p Arc<Source>, Place)> {
    let site = program.site(entry.node?)?;
    let schema = &*program.schema;
    Some((site.source, in_body(schema, schema.body(entry.sort), site.item, &entry.value, path)?))
}

fn in_body(schema: &Schema, owner: &Struct, block: &Item, value: &Value, path: &[Str]) -> Option<Place> {
    let Some((name, further)) = path.split_first() else { return Some(Place::Written(block.head)) };
    let field = owner.field(name).map(|(_, field)| field);
    let is_sought = |item: &&Item| field.map_or(item.name == *name, |field| field.has_name(&item.name));
    let items: Vec<&Item> = block.block()?.body.items.iter().filter(is_sought).collect();
    let value = value.field(field.map_or(name, |field| &field.name));
    let Some(first) = items.first() else {
        let is_in_header = *name == owner.tag || field.is_some_and(|field| field.role == Role::Label);
        return Some(if is_in_header { Place::Written(block.head) } else { Place::LeftOut(block.head) });
    };
    Some(match (&first.content, field) {
        (Content::Attribute(attribute), _) => {
            // A set is sorted, so its elements are not where they are written.
            let is_set = field.is_some_and(|field| field.ty.layers().any(|layer| matches!(layer, Type::Set(_))));
            in_expression(&attribute.expr, first.head.to(attribute.span), value, if is_set { &[] } else { further })
        }
        (Content::Block(_), Some(field)) => {
            let mut blocks = items.clone();
            blocks.retain(|item| item.block().is_some_and(|block| !is_written_disabled(schema, field, block)));
            match blocks.is_empty() {
                true => Place::LeftOut(block.head),
                false => in_blocks(schema, field, blocks, value, further).unwrap_or(Place::Written(block.head)),
            }
        }
        (Content::Block(_), None) => Place::Written(first.head),
    })
}

/// `None` if it is unsure which of the blocks is meant.
fn in_blocks(schema: &Schema, field: &Field, mut blocks: Vec<&Item>, value: &Value, path: &[Str]) -> Option<Place> {
    // Where `disabled` is computed, more blocks may be written than the value has.
    let (value, path) = match (field.count(), path) {
        (Count::One, _) => (value, path),
        (_, []) => return Some(Place::Written(blocks.first()?.head)),
        (Count::List, [index, further @ ..]) => {
            let index: usize = index.parse().ok().filter(|_| blocks.len() == value.parts().len())?;
            blocks = vec![*blocks.get(index)?];
            (&value.parts()[index], further)
        }
        (Count::ByName, [name, further @ ..]) => {
            blocks.retain(|item| item.block().and_then(|block| schema.block_name(field, block)) == Some(name));
            (value.field(name), further)
        }
    };
    let [block] = blocks[..] else { return None };
    in_body(schema, schema.block_struct(field, block.block()?)?, block, value, path)
}

/// Whether a block has the language's `disabled = true`.
fn is_written_disabled(schema: &Schema, field: &Field, block: &Block) -> bool {
    let written = block.body.attribute("disabled").and_then(|attribute| attribute.expr.literal());
    written.and_then(Value::as_bool) == Some(true)
        && schema.block_struct(field, block).is_some_and(|body| body.field("disabled").is_none())
}

/// The element or the entry that a path leads to in a list or an object that is written out. `whole` is the place of
/// the expression with its name.
fn in_expression(expr: &Expr, whole: Span, value: &Value, path: &[Str]) -> Place {
    if expr.literal().is_some_and(Value::is_null) {
        return Place::LeftOut(whole);
    }
    let Some((word, further)) = path.split_first() else { return Place::Written(whole) };
    let value = value.unmarked();
    match (&expr.kind, word.parse::<usize>()) {
        // A list of references lacks the entities that are disabled.
        (ExprKind::List(elements), Ok(index)) if elements.len() == value.parts().len() && index < elements.len() => {
            in_expression(&elements[index], elements[index].span, &value.parts()[index], further)
        }
        (ExprKind::Object(entries), _) => {
            let is_sought = |key: &Expr| key.literal().is_some_and(|key| key.to_text().is_ok_and(|key| key == *word));
            match entries.iter().rfind(|[key, _]| is_sought(key)) {
                // A later layer may have given the entry its value.
                Some([_, entry]) if entry.span.start > whole.end => {
                    in_expression(entry, entry.span, value.field(word), further)
                }
                Some([key, entry]) => in_expression(entry, key.span.to(entry.span), value.field(word), further),
                None if entries.iter().all(|[key, _]| key.literal().is_some()) => Place::LeftOut(whole),
                None => Place::Written(whole),
            }
        }
        _ => Place::Written(whole),
    }
}
