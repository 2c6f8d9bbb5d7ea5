//! Takes secrets out of a provider's error, also where an API has quoted them in an encoded form.

use std::collections::BTreeSet;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD};
use xcl_core::resource;

use crate::{Sensitive, Value};

/// How many encodings inside one another are undone, as for a URL in JSON that is quoted in JSON.
const DEEPEST: usize = 3;

/// Fewer Base64 characters than this are found in ordinary words.
const SHORTEST_BASE64: usize = 4;

/// The message with a marker for each secret of `values` that it quotes whole: plainly, escaped as in JSON,
/// URL-encoded or in Base64.
pub(crate) fn hide_secrets(message: &str, values: &[Value]) -> String {
    let mut secrets = BTreeSet::new();
    values.iter().flat_map(resource::secrets).for_each(|secret| collect_texts(&secret.reveal(), &mut secrets));
    let spellings: Vec<Value> = spellings(message, &secrets).into_iter().map(|s| Sensitive::new(s).into()).collect();
    xcl_core::scrub(message, values.iter().chain(&spellings))
}

/// Adds the text of each string and number in a value that holds no secret.
pub(crate) fn collect_texts(value: &Value, texts: &mut BTreeSet<String>) {
    match value.as_str() {
        Some("") => {}
        Some(text) => _ = texts.insert(text.to_owned()),
        None if value.as_f64().is_some() => _ = texts.insert(value.to_string()),
        None => {
            value.as_list().into_iter().flatten().for_each(|part| collect_texts(part, texts));
            value.entries().into_iter().flatten().for_each(|(_, part)| collect_texts(part, texts));
        }
    }
}

/// The parts of a message that are one of the secrets, once they are decoded.
fn spellings<'m>(message: &'m str, secrets: &BTreeSet<String>) -> BTreeSet<&'m str> {
    let mut found = BTreeSet::new();
    let mut readings = vec![Reading { text: message.to_owned(), starts: (0..=message.len()).collect() }];
    for depth in 0..=DEEPEST {
        for reading in &readings {
            let ranges = secrets.iter().flat_map(|secret| occurrences(&reading.text, secret));
            found.extend(ranges.filter_map(|(start, end)| message.get(reading.starts[start]..reading.starts[end])));
        }
        if depth == DEEPEST || secrets.is_empty() {
            break;
        }
        let decoders = [json_escape, percent_escape, form_escape];
        readings = readings.iter().flat_map(|reading| decoders.map(|next| reading.decoded(next))).flatten().collect();
    }
    found
}

/// Where a text has a secret, plainly or in Base64.
fn occurrences(text: &str, secret: &str) -> Vec<(usize, usize)> {
    let mut found: Vec<_> = text.match_indices(secret).map(|(at, _)| (at, at + secret.len())).collect();
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/-_".contains(c);
    for form in base64_forms(secret) {
        // The characters on either side hold some bits of the secret, so the whole run is hidden.
        for (at, _) in text.match_indices(&form) {
            if found.last().is_none_or(|(start, end)| !(*start..*end).contains(&at)) {
                let after = text[at..].trim_start_matches(is_base64).trim_start_matches('=');
                found.push((text[..at].trim_end_matches(is_base64).len(), text.len() - after.len()));
            }
        }
    }
    found
}

/// The characters that a secret alone decides, when it is encoded as a part of a longer text such as `user:password`.
/// They depend on how many bytes come before it.
fn base64_forms(secret: &str) -> BTreeSet<String> {
    let mut forms = BTreeSet::new();
    for before in 0..3 {
        let bytes = [&[0; 2][..before], secret.as_bytes()].concat();
        for alphabet in [BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD] {
            forms.insert(alphabet.encode(&bytes)[(before * 8).div_ceil(6)..bytes.len() * 8 / 6].to_owned());
        }
    }
    forms.retain(|form| form.len() >= SHORTEST_BASE64);
    forms
}

/// Gives the character that a text starts with an escape for, and the length of that escape.
type Decoder = fn(&str) -> Option<(char, usize)>;

/// The message with some escapes undone.
struct Reading {
    text: String,
    /// For each byte of `text`, and for its end, the place in the message that it comes from.
    starts: Vec<usize>,
}

impl Reading {
    /// `None` if the text has no escape of this kind.
    fn decoded(&self, decode: Decoder) -> Option<Reading> {
        let (mut text, mut starts, mut at) = (String::new(), Vec::new(), 0);
        while let Some(plain) = self.text[at..].chars().next() {
            let (character, length) = decode(&self.text[at..]).unwrap_or((plain, plain.len_utf8()));
            text.push(character);
            starts.resize(text.len(), self.starts[at]);
            at += length;
        }
        starts.push(self.starts[at]);
        (text != self.text).then_some(Reading { text, starts })
    }
}

fn json_escape(text: &str) -> Option<(char, usize)> {
    let rest = text.strip_prefix('\\')?;
    // A character beyond the first plane takes two `\u` escapes.
    let lengths: &[usize] = if rest.starts_with('u') { &[6, 12] } else { &[2] };
    lengths.iter().find_map(|&length| {
        let character = serde_json::from_str(&format!("\"{}\"", text.get(..length)?)).ok()?;
        Some((character, length))
    })
}

fn percent_escape(text: &str) -> Option<(char, usize)> {
    let mut bytes = Vec::new();
    while bytes.len() < 4 {
        let digits = text.get(bytes.len() * 3..)?.strip_prefix('%')?.get(..2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        if let Ok(decoded) = std::str::from_utf8(&bytes) {
            return Some((decoded.chars().next()?, bytes.len() * 3));
        }
    }
    None
}

/// In a form, a space is `+`.
fn form_escape(text: &str) -> Option<(char, usize)> {
    if text.starts_with('+') { Some((' ', 1)) } else { percent_escape(text) }
}
