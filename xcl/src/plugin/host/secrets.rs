//! Finds the secrets in what a plugin returns. The protocol carries no marks, so they are put back from what it was given.

use std::collections::{BTreeMap, BTreeSet};

use xcl_core::resource;
use xcl_core::run_time::Shape;
use xcl_core::run_time::values::{self, is_secret, secret};

use crate::engine::redact::{collect_texts, hide_secrets};
use crate::plugin::protocol::normal::map_members;
use crate::{Sensitive, Value};

/// A shorter secret is found inside other words by chance, so it counts only where it stands apart.
const SHORTEST_CONTAINED: usize = 8;
/// A shorter secret counts only as a whole text.
const SHORTEST_WORD: usize = 4;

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
        resource::secrets(value).into_iter().for_each(|secret| collect_words(&secret.reveal(), &mut secrets));
    }
    if secrets.is_empty() {
        return marked;
    }
    let long = secrets.iter().filter(|text| text.len() >= SHORTEST_CONTAINED);
    let long: Vec<Value> = long.map(|text| Sensitive::new(text.as_str()).into()).collect();
    let short: Vec<_> =
        secrets.iter().filter(|text| (SHORTEST_WORD..SHORTEST_CONTAINED).contains(&text.len())).collect();
    // Accessors do not see into a secret, so these are the texts that were given plainly.
    let mut plain = BTreeSet::new();
    collect_words(given, &mut plain);
    let quotes_secret = |text: &str| {
        !plain.contains(text)
            && (secrets.contains(text)
                || short.iter().any(|secret| has_word(text, secret))
                || hide_secrets(text, &long) != text)
    };
    values::map_parts(&marked, |part| mark_texts(part, &quotes_secret))
}

/// Adds the texts of a value, and the keys of its maps.
pub(super) fn collect_words(value: &Value, words: &mut BTreeSet<String>) {
    match (value.entries(), value.as_list()) {
        (Some(entries), _) => entries.for_each(|(key, part)| {
            words.extend((!key.is_empty()).then(|| key.to_owned()));
            collect_words(part, words);
        }),
        (_, Some(elements)) => elements.iter().for_each(|element| collect_words(element, words)),
        _ => collect_texts(value, words),
    }
}

/// Whether a text has a word with no letter or digit on either side.
fn has_word(text: &str, word: &str) -> bool {
    text.match_indices(word).any(|(at, _)| {
        !text[..at].ends_with(char::is_alphanumeric) && !text[at + word.len()..].starts_with(char::is_alphanumeric)
    })
}

/// A key cannot be marked, so its whole map is.
fn mark_texts(value: &Value, quotes_secret: &dyn Fn(&str) -> bool) -> Value {
    let keys = value.entries().into_iter().flatten().map(|(key, _)| key);
    if is_secret(value) {
        value.clone()
    } else if keys.chain(value.as_str()).any(quotes_secret) {
        secret(value.clone())
    } else {
        values::map_parts(value, |part| mark_texts(part, quotes_secret))
    }
}
