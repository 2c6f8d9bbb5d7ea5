//! Values as HCL text.

use std::fmt;

use super::number::Number;
use super::{Repr, SENSITIVE, UNKNOWN, Value};
use crate::base::identifier::is_identifier;
use crate::base::text::{clip, quote};

/// The longest list or object that is kept on one line.
const LINE_WIDTH: usize = 72;

/// An object's key: bare where that reads back as the same text.
pub(crate) fn key(text: &str) -> String {
    if is_identifier(text) && !matches!(text, "for" | "null" | "true" | "false") {
        text.to_owned()
    } else {
        quote(text)
    }
}

/// A scalar as a message quotes it.
pub(crate) fn brief(value: &Value) -> Option<String> {
    match &value.0 {
        Repr::String(_) | Repr::StandIn(_) => value.as_str().map(|text| quote(&clip(text))),
        Repr::Bool(_) | Repr::SmallNumber(_) | Repr::BigNumber(_) | Repr::Opaque(_) => Some(clip(&value.to_string())),
        _ => None,
    }
}

/// Why a value cannot be written as configuration, if it cannot.
pub(crate) fn without_text(value: &Value) -> Option<String> {
    match &value.0 {
        Repr::Opaque(what) => Some(what.to_string()),
        Repr::Unknown { .. } => Some(value.kind().to_owned()),
        Repr::Sensitive(inner) => without_text(inner).map(|_| "a sensitive value".to_owned()),
        _ => value.parts().iter().find_map(without_text),
    }
}

/// Joins the printed parts of a list or object: on one line if that is short, else on one line each.
pub(crate) fn enclose(is_list: bool, parts: Vec<String>, may_break: bool) -> String {
    let (open, close, comma) = if is_list { ('[', ']', ",") } else { ('{', '}', "") };
    let width: usize = parts.iter().map(|part| part.len() + 2).sum();
    if may_break && (width > LINE_WIDTH || parts.iter().any(|part| part.contains('\n'))) {
        let lines: String = parts.iter().map(|part| format!("  {}{comma}\n", part.replace('\n', "\n  "))).collect();
        return format!("{open}\n{lines}{close}");
    }
    let pad = if is_list || parts.is_empty() { "" } else { " " };
    format!("{open}{pad}{}{pad}{close}", parts.join(", "))
}

/// An expression that evaluates to `value`, with a marker for what is secret or unknown.
pub(crate) fn expression(value: &Value, may_break: bool) -> String {
    expression_with(value, may_break, &quote)
}

/// Like [`expression`], with each string and each key that may hold a placeholder written by `string`.
pub(crate) fn expression_with(value: &Value, may_break: bool, string: &dyn Fn(&str) -> String) -> String {
    let expression = |part: &Value| expression_with(part, may_break, string);
    match &value.0 {
        Repr::Null => "null".to_owned(),
        Repr::Bool(flag) => flag.to_string(),
        Repr::SmallNumber(small) => small.to_string(),
        Repr::BigNumber(big) => match Number::Big(big.clone()) {
            number if number.exact_decimals().is_some() => number.to_string(),
            _ => format!("{} / {}", big.numerator(), big.denominator()),
        },
        Repr::String(text) => string(text),
        Repr::StandIn(stand_in) => string(&stand_in.text),
        Repr::List(list) => enclose(true, list.items().iter().map(expression).collect(), may_break),
        Repr::Object(object) => {
            let key = |name: &str| if name.contains('{') { string(name) } else { key(name) };
            let entries = object.in_shown_order().map(|(name, part)| format!("{} = {}", key(name), expression(part)));
            enclose(false, entries.collect(), may_break)
        }
        Repr::Sensitive(_) => SENSITIVE.to_owned(),
        Repr::Unknown { .. } => UNKNOWN.to_owned(),
        Repr::Opaque(what) => what.to_string(),
    }
}

/// Prints as HCL on one line; with `{:#}`, long lists and objects take several.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_number() {
            Some(number) => write!(f, "{number}"),
            None => f.write_str(&expression(self, f.alternate())),
        }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
