//! Functions that encode and decode text.

use std::fmt::Write;

use foldhash::HashMap;
use serde_json::value::RawValue;

use super::Implementation::{self, Whole};
use super::arguments::{built, wrong};
#[cfg(feature = "functions")]
use super::hashes;
use super::{Arguments, BuiltIn, Outcome, function};
use crate::base::sorting::sort_by_key;
use crate::base::source::BOM;
use crate::base::text::nfc;
use crate::expr::{self, Budget};
use crate::value::error::ValueError;
use crate::value::{Repr, Value};

pub(super) const FUNCTIONS: &[BuiltIn] = &[
    function(
        "base64decode",
        &["text: string"],
        "The UTF-8 text that some standard Base64 encodes.",
        optional!(Whole, base64_decode),
    ),
    function(
        "base64encode",
        &["text: string"],
        "The text's UTF-8 bytes in standard Base64.",
        optional!(Whole, base64_encode),
    ),
    function(
        "csvdecode",
        &["text: string"],
        "The rows of CSV with a header, each an object of strings.",
        optional!(Whole, super::csv::decode),
    ),
    function(
        "formatdate",
        &["pattern: string", "timestamp: string"],
        "An RFC 3339 timestamp in a pattern such as `YYYY-MM-DD hh:mm`.",
        optional!(Whole, super::dates::format),
    ),
    function(
        "jsondecode",
        &["text: string"],
        "The value that strict JSON describes, with exact numbers.",
        Whole(json_decode),
    ),
    function(
        "jsonencode",
        &["value: any"],
        "The value as compact JSON with sorted keys.",
        Whole(|a| built(to_json(&a.values[0]))),
    ),
    function(
        "md5",
        &["text: string"],
        "The MD5 digest of the text, in hexadecimal.",
        optional!(Whole, hashes::of_text::<hashes::Md5>),
    ),
    function(
        "sha1",
        &["text: string"],
        "The SHA-1 digest of the text, in hexadecimal.",
        optional!(Whole, hashes::of_text::<hashes::Sha1>),
    ),
    function(
        "sha256",
        &["text: string"],
        "The SHA-256 digest of the text, in hexadecimal.",
        optional!(Whole, hashes::of_text::<hashes::Sha256>),
    ),
    function(
        "sha512",
        &["text: string"],
        "The SHA-512 digest of the text, in hexadecimal.",
        optional!(Whole, hashes::of_text::<hashes::Sha512>),
    ),
    function(
        "timeadd",
        &["timestamp: string", "duration: string"],
        "An RFC 3339 timestamp moved by a duration such as `-1h30m`.",
        optional!(Whole, super::dates::add),
    ),
    function("urlencode", &["text: string"], "The text escaped for a URL's query.", Whole(url_encode)),
    function(
        "yamldecode",
        &["text: string"],
        "The value of one YAML document, in which `yes` and `no` are bools.",
        optional!(Whole, super::yaml::decode, "yaml"),
    ),
    function(
        "yamlencode",
        &["value: any"],
        "The value as YAML with sorted keys.",
        optional!(Whole, super::yaml::encode, "yaml"),
    ),
];

pub(super) fn to_json(value: &Value) -> String {
    let mut json = String::new();
    write_json(value, &mut json);
    json
}

fn write_json(value: &Value, json: &mut String) {
    match &value.0 {
        Repr::String(text) => write_json_string(text, json),
        Repr::StandIn(stand_in) => write_json_string(&stand_in.text, json),
        Repr::List(_) | Repr::Object(_) => {
            let keys = value.as_object().map(|object| &object.keys);
            json.push(if keys.is_some() { '{' } else { '[' });
            for (index, part) in value.parts().iter().enumerate() {
                json.extend((index > 0).then_some(','));
                if let Some(keys) = keys {
                    write_json_string(&keys[index], json);
                    json.push(':');
                }
                write_json(part, json);
            }
            json.push(if keys.is_some() { '}' } else { ']' });
        }
        _ => _ = write!(json, "{value}"),
    }
}

/// Beyond what JSON needs, the characters that could end an HTML script are escaped.
fn write_json_string(text: &str, json: &mut String) {
    for c in serde_json::Value::from(text).to_string().chars() {
        match c {
            '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => _ = write!(json, "\\u{:04x}", c as u32),
            c => json.push(c),
        }
    }
}

fn json_decode(arguments: &mut Arguments<'_>) -> Outcome {
    let text = arguments.text(0)?;
    from_json(parse_json(text.trim_start_matches(BOM))?, 0, arguments.budget)
}

fn parse_json<'a, T: serde::Deserialize<'a>>(text: &'a str) -> Result<T, ValueError> {
    serde_json::from_str(text).map_err(|error| wrong(0, "it is not valid JSON").because(error))
}

/// Reads one level at a time, so that each number is still its text.
fn from_json(raw: &RawValue, depth: usize, budget: &mut Budget) -> Outcome {
    let text = raw.get();
    budget.spend(expr::STEP + text.len() as u64 / 4)?;
    match text.as_bytes().first() {
        Some(b'[' | b'{') if depth >= budget.limits.value_depth => Err(crate::value::error::too_deep(&budget.limits)),
        Some(b'[') => {
            let items = parse_json::<Vec<&RawValue>>(text)?.into_iter().map(|item| from_json(item, depth + 1, budget));
            items.collect::<Result<_, _>>().map(Value::list)
        }
        Some(b'{') => {
            let mut entries = Vec::from_iter(parse_json::<HashMap<String, &RawValue>>(text)?);
            // Each is a slice of the text, so this is their written order.
            sort_by_key(&mut entries, |(_, item)| item.get().as_ptr());
            entries
                .into_iter()
                .map(|(key, item)| Ok((nfc(&key), from_json(item, depth + 1, budget)?)))
                .collect::<Result<_, _>>()
                .map(Value::object_in_order)
        }
        Some(b'"') => built(parse_json::<String>(text)?),
        Some(b't' | b'f' | b'n') => parse_json(text),
        _ => {
            let number = Value::from(text).to_number(budget.limits.number_digits)?;
            budget.compute(number.bits()).map(|()| Value::number(number))
        }
    }
}

fn url_encode(arguments: &mut Arguments<'_>) -> Outcome {
    let mut encoded = String::new();
    for byte in arguments.text(0)?.bytes() {
        match byte {
            b' ' => encoded.push('+'),
            _ if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) => encoded.push(byte.into()),
            _ => _ = write!(encoded, "%{byte:02X}"),
        }
    }
    built(encoded)
}

#[cfg(feature = "functions")]
fn base64_encode(arguments: &mut Arguments<'_>) -> Outcome {
    built(base64::Engine::encode(&base64::prelude::BASE64_STANDARD, arguments.text(0)?.as_bytes()))
}

#[cfg(feature = "functions")]
fn base64_decode(arguments: &mut Arguments<'_>) -> Outcome {
    let text = arguments.text(0)?.replace(['\r', '\n'], "");
    let bytes =
        base64::Engine::decode(&base64::prelude::BASE64_STANDARD, text).map_err(|_| wrong(0, "it is not Base64"))?;
    built(String::from_utf8(bytes).map_err(|_| wrong(0, "what it encodes is not UTF-8 text"))?)
}
