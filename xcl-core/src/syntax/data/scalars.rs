//! Reads the numbers of TOML, YAML and JSON exactly, and the other scalars of YAML that have no quotes.

use dashu_int::IBig;
use dashu_ratio::RBig;

use crate::value::Value;
use crate::value::error::{ValueError, too_many_digits};
use crate::value::number::{NotANumber, Number};

/// A number in a radix, without its prefix and without `_`. `None` if the text is no such number.
pub(super) fn number(text: &str, radix: u32, most_digits: usize) -> Option<Result<Value, ValueError>> {
    if radix == 10 {
        return match Number::parse(text, most_digits) {
            Ok(number) => Some(Ok(Value::number(number))),
            Err(NotANumber::TooLong) => Some(Err(too_many_digits(most_digits))),
            Err(NotANumber::Invalid) => None,
        };
    }
    if text.is_empty() || !text.chars().all(|c| c.is_digit(radix)) {
        return None;
    }
    if text.len() > most_digits {
        return Some(Err(too_many_digits(most_digits)));
    }
    Some(Ok(Value::number(RBig::from(IBig::from_str_radix(text, radix).ok()?))))
}

pub(crate) fn is_yaml_null(text: &str) -> bool {
    matches!(text, "" | "~" | "null" | "Null" | "NULL")
}

/// What a YAML scalar means where a bool is wanted.
pub(crate) fn yaml_bool(text: &str) -> Option<bool> {
    let is_any = |words: [&str; 4]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    (is_any(["true", "yes", "y", "on"]).then_some(true)).or(is_any(["false", "no", "n", "off"]).then_some(false))
}

/// What a YAML scalar means where a number is wanted. `None` if it is no number.
pub(crate) fn yaml_number(text: &str, most_digits: usize) -> Option<Result<Value, ValueError>> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let is_negative = text.starts_with('-');
    let radix = match unsigned.get(..2) {
        _ if matches!(text, ".nan" | ".NaN" | ".NAN") => return Some(Ok(f64::NAN.into())),
        _ if matches!(unsigned, ".inf" | ".Inf" | ".INF") => {
            return Some(Ok(if is_negative { f64::NEG_INFINITY } else { f64::INFINITY }.into()));
        }
        _ if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') => return None,
        Some("0x") => 16,
        Some("0o") => 8,
        Some("0b") => 2,
        _ => return number(&text.replace('_', ""), 10, most_digits),
    };
    let signed = |value: Value| value.as_number().filter(|_| is_negative).map_or(value, |own| Value::number(own.neg()));
    Some(number(&unsigned[2..].replace('_', ""), radix, most_digits)?.map(signed))
}

/// Whether a YAML scalar is a whole number with a leading zero, which YAML 1.1 reads as octal and 1.2 as decimal.
pub(crate) fn may_be_octal(text: &str) -> bool {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    unsigned.len() > 1
        && unsigned.starts_with('0')
        && unsigned.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_')
}

/// What a YAML scalar means where any value would do, by YAML 1.2's core schema. One that may be octal stays text.
pub(crate) fn yaml_any(text: &str, most_digits: usize) -> Result<Value, ValueError> {
    match text {
        _ if is_yaml_null(text) => Ok(Value::NULL),
        "true" | "True" | "TRUE" => Ok(true.into()),
        "false" | "False" | "FALSE" => Ok(false.into()),
        _ if may_be_octal(text) || text.contains('_') || text.contains("0b") => Ok(text.into()),
        // A hash such as `12e45678` is more likely text than a number beyond the limit.
        _ if text.len() <= most_digits => {
            Ok(yaml_number(text, most_digits).and_then(Result::ok).unwrap_or(text.into()))
        }
        _ => yaml_number(text, most_digits).unwrap_or(Ok(text.into())),
    }
}
