//! Values as JSON, in which a saved resource is handed to a plugin for its upgrade.
//!
//! The value may be older than its shape. The shape only says where a value stands together with its type.

use std::collections::BTreeMap;

use serde_json::value::RawValue;
use xcl_core::run_time::{Shape, values};

use super::{DEEPEST, types};
use crate::Value;

/// The shape of a part, if it is known.
fn shape_of_part<'s>(shape: Option<&'s Shape>, key: &str) -> Option<&'s Shape> {
    shape?.element().or_else(|| Some(&shape?.member(key)?.shape))
}

/// Secrets are written as they are.
pub(in crate::plugin) fn write(shape: Option<&Shape>, value: &Value) -> String {
    let value = values::open(value);
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    if shape == Some(&Shape::Any) && !value.is_null() {
        return format!(r#"{{"type":{},"value":{}}}"#, types::write(&types::of_value(value)), write(None, value));
    }
    if let Some(entries) = value.entries() {
        let entries: Vec<String> =
            entries.map(|(key, part)| format!("{}:{}", quoted(key), write(shape_of_part(shape, key), part))).collect();
        return format!("{{{}}}", entries.join(","));
    }
    match (value.as_list(), value.as_str()) {
        (Some(elements), _) => {
            let elements: Vec<String> =
                elements.iter().map(|element| write(shape_of_part(shape, ""), element)).collect();
            format!("[{}]", elements.join(","))
        }
        (_, Some(text)) => quoted(text),
        _ => value.to_string(),
    }
}

/// `None` if it is no JSON, or is nested too deep.
pub(in crate::plugin) fn read(shape: &Shape, bytes: &[u8]) -> Option<Value> {
    read_part(Some(shape), serde_json::from_slice(bytes).ok()?, 0)
}

/// Reads one level at a time, which keeps each number exact.
fn read_part(shape: Option<&Shape>, raw: &RawValue, depth: usize) -> Option<Value> {
    let text = raw.get();
    match text.as_bytes().first().filter(|_| depth <= DEEPEST)? {
        b'{' => {
            let entries: BTreeMap<String, &RawValue> = serde_json::from_str(text).ok()?;
            if let (Some(Shape::Any), Some(_), Some(inner)) = (shape, entries.get("type"), entries.get("value")) {
                return read_part(None, inner, depth + 1);
            }
            let entries =
                entries.iter().map(|(key, part)| Some((key, read_part(shape_of_part(shape, key), part, depth + 1)?)));
            entries.collect::<Option<Vec<_>>>().map(values::object)
        }
        b'[' => {
            let elements = serde_json::from_str::<Vec<&RawValue>>(text).ok()?.into_iter();
            elements
                .map(|element| read_part(shape_of_part(shape, ""), element, depth + 1))
                .collect::<Option<Vec<_>>>()
                .map(Value::from)
        }
        b'-' | b'0'..=b'9' => values::number(text),
        _ => serde_json::from_str(text).ok(),
    }
}
