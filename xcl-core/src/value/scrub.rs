//! Takes secrets out of text that the program wrote: a validator's or a provider's message.

use super::{SENSITIVE, Value};

fn collect(value: &Value, secret: bool, found: &mut Vec<String>) {
    let (secret, inner) = (secret || value.is_marked(), value.unmarked());
    if !secret && !inner.is_sensitive() {
        return;
    }
    if let (Ok(text), None) = (inner.to_text(), inner.as_bool()) {
        let json = serde_json::Value::from(text.as_str()).to_string();
        found.extend([text.to_string(), text.escape_debug().to_string(), json[1..json.len() - 1].to_owned()]);
    }
    inner.parts().iter().for_each(|part| collect(part, secret, found));
}

/// `text` with a marker for each secret of `values` that it quotes whole, plainly or escaped.
pub fn scrub<'a>(text: &str, values: impl IntoIterator<Item = &'a Value>) -> String {
    let mut secrets = Vec::new();
    values.into_iter().for_each(|value| collect(value, false, &mut secrets));
    let mut hidden = vec![false; text.len()];
    for (at, secret) in secrets.iter().flat_map(|secret| text.match_indices(secret.as_str())) {
        hidden[at..at + secret.len()].fill(true);
    }
    let mut clean = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        match (hidden[at], at > 0 && hidden[at - 1]) {
            (false, _) => clean.push(c),
            (true, false) => clean += SENSITIVE,
            (true, true) => {}
        }
    }
    clean
}
