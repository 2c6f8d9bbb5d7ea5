//! Evaluates nested blocks.

use foldhash::HashMap;

use super::body::Decoder;
use crate::base::path::Segment;
use crate::base::source::Span;
use crate::base::text::Str;
use crate::base::words::DISABLED;
use crate::program::bind::body::{duplicate, must_be_unique};
use crate::program::bindings::Binding;
use crate::schema::{Field, Struct, Type};
use crate::syntax::ast::{Attribute, Block, Body, Item};
use crate::value::Value;
use crate::value::collection::Role;

impl Decoder<'_> {
    /// A whole block as a value.
    pub fn block(&mut self, schema: &Struct, body: &Body, labels: &[Value], head: Span) -> Value {
        let problems = self.problems.len();
        let value = schema.value(self.fields(schema, body, labels, head), Role::Plain);
        let value = self.with_rest(schema, value, body, head);
        let has_stray_item = self.bindings.items(body, Binding::None).next().is_some();
        if !has_stray_item && self.is_sound_since(problems) {
            self.validate(schema, &value, head);
        }
        value
    }

    /// The value of a field from its blocks. `owner` is the header of the block that holds them.
    pub(super) fn blocks<'i>(&mut self, field: &Field, items: impl Iterator<Item = &'i Item>, owner: Span) -> Value {
        let problems = self.problems.len();
        let mut blocks: Vec<(Str, Value)> = Vec::new();
        let mut first = None;
        let mut switched = Switched::default();
        for (item, block) in items.filter_map(|item| Some((item, item.block()?))) {
            let Some(schema) = self.evaluator.schema.block_struct(field, block) else {
                // Checking has reported its variant.
                switched.is_undecided = true;
                continue;
            };
            let name = self.evaluator.schema.block_name(field, block).cloned();
            let segment = match field.ty {
                Type::List(_) => Some(Segment::Index(blocks.len())),
                Type::Map(_) => Some(Segment::Key(name.clone().unwrap_or_default())),
                _ => None,
            };
            let outer = self.path.len();
            self.path.extend(segment);
            if self.is_enabled(field, item, block, &mut switched) {
                let label = name.clone().map(Value::string);
                self.depth += 1;
                blocks.push((name.unwrap_or_default(), self.block(schema, &block.body, label.as_slice(), item.head)));
                self.depth -= 1;
                first.get_or_insert(item.head);
            }
            self.path.truncate(outer);
        }
        let value = match field.ty {
            _ if switched.is_undecided => return Value::UNKNOWN,
            _ if blocks.is_empty() => return self.omitted(field, owner),
            Type::List(_) => Value::list(blocks.into_iter().map(|(_, block)| block).collect()),
            Type::Map(ref element) => {
                self.evaluator.budget.cache.key_sets.object(blocks).with_order_mattering(element.is_in_order())
            }
            _ => blocks.pop().map_or(Value::UNKNOWN, |(_, block)| block),
        };
        if field.validate.is_some() && self.is_sound_since(problems) {
            self.fit_at(first.unwrap_or_default(), |fitter| fitter.validate(field.validate, &value));
        }
        value
    }

    /// Evaluates a block's `disabled`, and reports a block that has one and turns out to be one too many.
    fn is_enabled<'i>(&mut self, field: &Field, item: &'i Item, block: &'i Block, switched: &mut Switched<'i>) -> bool {
        let written = self.bindings.items(&block.body, Binding::Disabled).next().and_then(Item::attribute);
        let disabled = match written {
            _ if self.bindings.items(&block.body, Binding::Unsure).next().is_some() => None,
            Some(written) => {
                self.inside(Segment::Field(Str::from_static_str(DISABLED)), |this| this.nested_disabled(written))
            }
            None => Some(false),
        };
        switched.is_undecided |= disabled.is_none();
        if disabled != Some(false) {
            return false;
        }
        let label = self.evaluator.schema.block_name(field, block).filter(|_| field.is_repeated());
        if must_be_unique(field, label)
            && let Some(first) = switched.add(label, item.head, written.is_some())
        {
            self.problems.push(duplicate(self.evaluator.sources, item, field, label, first).path(&self.path));
        }
        true
    }

    /// `None` if it is faulty, or not known yet.
    fn nested_disabled(&mut self, written: &Attribute) -> Option<bool> {
        let (value, failed) = self.expression(&written.expr, false);
        match value.to_bool() {
            Ok(disabled) => Some(disabled),
            Err(_) if value.is_null() => Some(false),
            Err(_) if failed || (value.is_unknown() && !value.is_marked()) => None,
            Err(error) => {
                self.report_about(&written.expr, written.span, error.prefixed("invalid `disabled`: "));
                None
            }
        }
    }
}

/// The enabled blocks of one field so far. Checking has compared those without `disabled` with one another.
#[derive(Default)]
struct Switched<'i> {
    /// It cannot be told whether one of the blocks is enabled, or what it is.
    is_undecided: bool,
    by_label: HashMap<Option<&'i Str>, Enabled>,
}

#[derive(Clone, Copy)]
struct Enabled {
    head: Span,
    has_switch: bool,
}

impl<'i> Switched<'i> {
    /// Adds a block, and gives the header of an earlier one with its label, unless checking has reported that.
    fn add(&mut self, label: Option<&'i Str>, head: Span, has_switch: bool) -> Option<Span> {
        let earlier = *self.by_label.entry(label).or_insert(Enabled { head, has_switch });
        (earlier.head != head && (earlier.has_switch || has_switch)).then_some(earlier.head)
    }
}
