//! Finds the secrets in what a plugin returns. The protocol carries no marks, so they are put back from what it was given.

use std::collections::{BTreeMap, BTreeSet};

use xcl_core::resource;
use xcl_core::run_time::Shape;
use xcl_core::run_time::values::{self, is_secret, secret};

use crate::engine::redact::{collect_texts, hide_secrets};
use crate::plugin::protocol::normal::map_members;
use crate::{Sensitive, Value};

/// A shorter secret is found inside other texts by chance, so only a text that equals it counts.
const SHORTEST_CONTAINED: usize = 8;

/// Where a value has secrets. A plugin may put a list in another order, so all its elements count as one place.
#[derive(Default)]
struct Places {
    is_whole: bool,
    keys: BTreeMap<String, Places>,
    elements: Option<Box<Places>>,
}

impl Places {
    fn add(&mut self, value: &Value) {
        if !value.is_sensitive() {
            return;
        }
        self.is_whole |= is_secret(value);
        for (key, part) in value.entries().into_iter().flatten().filter(|(_, part)| part.is_sensitive()) {
            self.keys.entry(key.to_owned()).or_default().add(part);
        }
        value.as_list().into_iter().flatten().for_each(|element| self.elements.get_or_insert_default().add(element));
    }

    fn mark(&self, value: &Value) -> Value {
        match &self.elements {
            _ if self.is_whole => secret(value.clone()),
            // What is not known yet, or has another form now, may hold any of the secrets inside.
            _ if values::is_unknown(value) && (self.elements.is_some() || !self.keys.is_empty()) => {
                secret(value.clone())
            }
            Some(elements) if value.as_list().is_some() => values::map_parts(value, |element| elements.mark(element)),
            _ => values::map_entries(value, |key, part| {
                self.keys.get(key).map_or_else(|| part.clone(), |inner| inner.mark(part))
            }),
        }
    }
}

/// A plugin's result with its secrets marked: what its schema calls one, what stands where `given` has one, and each
/// text that quotes a secret of the result, of `given` or of `others`.
pub(super) fn mark(shape: &Shape, result: &Value, given: &Value, others: &[&Value]) -> Value {
    let mut places = Places::default();
    places.add(given);
    let declared = map_members(shape, result, &Value::default(), &|member, part, _| {
        member.is_secret.then(|| secret(part.clone()))
    });
    let marked = places.mark(&declared);
    let mut secrets = BTreeSet::new();
    for value in others.iter().copied().chain([given, &marked]) {
        resource::secrets(value).into_iter().for_each(|secret| collect_texts(&secret.reveal(), &mut secrets));
    }
    if secrets.is_empty() {
        return marked;
    }
    let long = secrets.iter().filter(|text| text.len() >= SHORTEST_CONTAINED);
    let long: Vec<Value> = long.map(|text| Sensitive::new(text.as_str()).into()).collect();
    // Accessors do not see into a secret, so these are the texts that were given plainly.
    let mut plain = BTreeSet::new();
    collect_texts(given, &mut plain);
    mark_texts(&marked, &|text| !plain.contains(text) && (secrets.contains(text) || hide_secrets(text, &long) != text))
}

fn mark_texts(value: &Value, quotes_secret: &dyn Fn(&str) -> bool) -> Value {
    match value.as_str() {
        _ if is_secret(value) => value.clone(),
        Some(text) if quotes_secret(text) => secret(value.clone()),
        _ => values::map_parts(value, |part| mark_texts(part, quotes_secret)),
    }
}
