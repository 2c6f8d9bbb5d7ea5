//! Lists, objects and `for` expressions.

use foldhash::HashMap;

use super::Evaluator;
use crate::base::source::Span;
use crate::base::text::{Str, clip, quote};
use crate::schema::ValueKind;
use crate::syntax::ast::{Expr, For};
use crate::value::Value;
use crate::value::collection::VALUE_BYTES;
use crate::value::error::ValueError;

/// What a `for` expression has gathered so far.
#[derive(Default)]
struct Gathered {
    items: Vec<Value>,
    entries: Vec<(Str, Value)>,
    /// In place of `entries`, after `...`.
    groups: Vec<(Str, Vec<Value>)>,
    /// The position of each key among the entries or the groups.
    positions: HashMap<Str, usize>,
    size: u64,
    secret: bool,
    /// A key or a filter is unknown, so the result is.
    unknown: bool,
}

fn to_key(value: &Value) -> Result<Str, ValueError> {
    value
        .to_text()
        .map_err(|_| ValueError::invalid(format!("{} cannot be the key of an object", value.kind())).about(value))
}

impl Evaluator<'_> {
    pub(super) fn list(&mut self, span: Span, items: &[Expr]) -> Value {
        let list = Value::list(items.iter().map(|item| self.evaluate(item)).collect());
        self.built(span, list, VALUE_BYTES)
    }

    pub(super) fn object(&mut self, span: Span, entries: &[[Expr; 2]]) -> Value {
        let (mut pairs, mut secret) = (Vec::with_capacity(entries.len()), false);
        for [key, value] in entries {
            let (key, value) = (self.operand(key, &mut secret, to_key), self.evaluate(value));
            pairs.extend(key.map(|key| (key, value)));
        }
        let object =
            if pairs.len() == entries.len() { self.budget.cache.key_sets.object(pairs) } else { Value::UNKNOWN };
        self.built(span, object, VALUE_BYTES).marked_if(secret)
    }

    /// Joins the lists of several layers, or merges their objects. Any other value replaces what is before it.
    pub(super) fn merged(&mut self, span: Span, layers: &[Expr]) -> Value {
        let values: Vec<Value> = layers.iter().map(|layer| self.evaluate(layer)).collect();
        let kind = values.last().and_then(ValueKind::of);
        let joins = |value: &Value| match kind {
            _ if value.is_unknown() => true,
            Some(ValueKind::List | ValueKind::Object) => ValueKind::of(value) == kind,
            _ => false,
        };
        let count = values.iter().rev().take_while(|value| joins(value)).count();
        let joined = &values[values.len() - count..];
        let merged = match kind {
            _ if values.last().is_some_and(|last| !joins(last)) => values[values.len() - 1].clone(),
            _ if joined.iter().any(Value::is_unknown) => Value::UNKNOWN,
            Some(ValueKind::List) => {
                Value::list(joined.iter().flat_map(|list| list.unmarked().parts()).cloned().collect())
            }
            _ => {
                let objects = joined.iter().filter_map(|object| object.unmarked().as_object());
                Value::object_in_order(objects.flat_map(|object| object.cloned_in_order()).collect())
            }
        };
        let (secret, bytes) = (joined.iter().any(Value::is_marked), VALUE_BYTES * merged.parts().len() as u64);
        self.merged_layers = joined.to_vec();
        self.built(span, merged, bytes).marked_if(secret)
    }

    pub(super) fn for_each(&mut self, span: Span, each: &For) -> Value {
        let collection = self.evaluate(&each.collection);
        let secret = collection.is_marked();
        if !self.is_iterable(&collection, each.collection.span) {
            return Value::UNKNOWN.marked_if(secret);
        }
        let (mut gathered, errors) = (Gathered { secret, ..Gathered::default() }, self.errors.len());
        for index in 0..collection.unmarked().parts().len() {
            self.enter_loop(&collection, index);
            self.gather(span, each, &mut gathered);
            self.leave_loop();
            // The same mistake would be made again for each element.
            if self.errors.len() > errors || self.budget.exhausted {
                return Value::UNKNOWN.marked_if(gathered.secret);
            }
        }
        let result = match each.key {
            _ if gathered.unknown => Value::UNKNOWN,
            None => Value::list(gathered.items),
            Some(_) if each.grouped => Value::object_in_order(
                gathered.groups.into_iter().map(|(key, values)| (key, Value::list(values))).collect(),
            ),
            Some(_) => self.budget.cache.key_sets.object(gathered.entries),
        };
        self.built(span, result, VALUE_BYTES).marked_if(gathered.secret)
    }

    /// Whether a `for` can go through a value. It is a mistake if not, unless the value is unknown.
    pub(super) fn is_iterable(&mut self, collection: &Value, span: Span) -> bool {
        let plain = collection.unmarked();
        let has_elements = plain.as_list().is_some() || plain.as_object().is_some();
        if !has_elements && !plain.is_unknown() {
            let error = ValueError::invalid(format!("`for` needs a list or an object, and this is {}", plain.kind()));
            self.fail(span, error.about(plain), collection.is_marked());
        }
        has_elements
    }

    /// Gives the variables of a `for` the key and the value of one element.
    pub(super) fn enter_loop(&mut self, collection: &Value, index: usize) {
        let (secret, plain) = (collection.is_marked(), collection.unmarked());
        let key = match plain.as_object() {
            Some(object) => Value::string(object.keys[index].clone()),
            None if plain.is_set() => plain.parts()[index].clone(),
            None => index.into(),
        };
        self.locals.extend([key.marked_if(secret), plain.parts()[index].clone().marked_if(secret)]);
    }

    pub(super) fn leave_loop(&mut self) {
        self.locals.truncate(self.locals.len() - 2);
    }

    fn gather(&mut self, span: Span, each: &For, gathered: &mut Gathered) {
        let wanted = each
            .filter
            .as_ref()
            .map_or(Some(true), |filter| self.operand(filter, &mut gathered.secret, Value::to_bool));
        gathered.unknown |= wanted.is_none();
        if wanted != Some(true) {
            return;
        }
        // A message about an element would tell that a secret filter let it through.
        let outer = self.secret;
        self.secret |= gathered.secret;
        let key = each.key.as_ref().map(|key| (key.span, self.operand(key, &mut gathered.secret, to_key)));
        let value = self.evaluate(&each.value);
        self.secret = outer;
        gathered.size = gathered.size.saturating_add(value.summary().size);
        self.charge(span, |budget| budget.room(gathered.size));
        match key {
            None => gathered.items.push(value),
            Some((_, None)) => gathered.unknown = true,
            Some((_, Some(key))) if each.grouped => {
                let position = *gathered.positions.entry(key.clone()).or_insert(gathered.groups.len());
                gathered.groups.extend((position == gathered.groups.len()).then(|| (key, Vec::new())));
                gathered.groups[position].1.push(value);
            }
            Some((span, Some(key))) if gathered.positions.contains_key(&key) => {
                let error = ValueError::invalid("two elements give the same key")
                    .detailed(format!("two elements give the key {}", quote(&clip(&key))));
                self.fail(span, error.note("write `...` after the value to gather them in a list"), gathered.secret);
            }
            Some((_, Some(key))) => {
                gathered.positions.insert(key.clone(), gathered.entries.len());
                gathered.entries.push((key, value));
            }
        }
    }
}
