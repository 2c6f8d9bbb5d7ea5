//! Durations as text: `1h30m`, `250ms`.

use std::time::Duration;

use dashu_int::IBig;

use super::number::Number;

const SECOND: u128 = 1_000_000_000;
const UNITS: [(&str, u128); 6] =
    [("h", 3600 * SECOND), ("m", 60 * SECOND), ("s", SECOND), ("ms", 1_000_000), ("us", 1000), ("ns", 1)];

const DAY: u128 = 24 * 3600 * SECOND;

/// The further spellings that a field takes, which are those of the humantime crate. Months and years have no fixed
/// length, and are not among them.
const FIELD_UNITS: [(&[&str], u128); 8] = [
    (&["w", "wk", "wks", "week", "weeks"], 7 * DAY),
    (&["d", "day", "days"], DAY),
    (&["hr", "hrs", "hour", "hours"], 3600 * SECOND),
    (&["min", "mins", "minute", "minutes"], 60 * SECOND),
    (&["sec", "secs", "second", "seconds"], SECOND),
    (&["msec", "millis"], 1_000_000),
    (&["usec"], 1000),
    (&["nsec", "nanos"], 1),
];

/// How a field's duration is written, for messages.
pub(crate) const FIELD_FORM: &str = "a duration such as \"1m30s\" (units: w, d, h, m, s, ms, us, ns)";

/// How a duration without days is written, for messages.
#[cfg(feature = "functions")]
pub(crate) const FORM: &str = "a duration such as \"1m30s\" (units: h, m, s, ms, us, ns)";

/// The nanoseconds in an optional sign and decimal numbers that each have a unit, or a bare `0`.
#[cfg(feature = "functions")]
pub(crate) fn parse(text: &str) -> Option<i128> {
    parse_with(text, false)
}

/// A field takes more units, and spaces around each.
fn parse_with(text: &str, is_field: bool) -> Option<i128> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest.is_empty() || rest == "0" {
        return (rest == "0").then_some(0);
    }
    let in_number = |c: char| c.is_ascii_digit() || c == '.';
    let mut total = 0i128;
    while !rest.is_empty() {
        let (amount, after) = rest.split_at(rest.find(|c| !in_number(c))?);
        let (unit, after) = after.split_at(after.find(in_number).unwrap_or(after.len()));
        let scale = scale_of(if is_field { unit.trim() } else { unit }, is_field)?;
        let nanos = Number::parse(amount, 100).ok()?.mul(&IBig::from(scale).into()).ratio().trunc();
        total = total.checked_add(nanos.try_into().ok()?)?;
        rest = after;
    }
    Some(if text.starts_with('-') { -total } else { total })
}

/// The nanoseconds in one of a unit.
fn scale_of(unit: &str, is_field: bool) -> Option<u128> {
    let unit = if matches!(unit, "\u{b5}s" | "\u{3bc}s") { "us" } else { unit };
    let usual = UNITS.iter().find(|(name, _)| *name == unit).map(|(_, scale)| *scale);
    usual.or_else(|| FIELD_UNITS.iter().find(|(names, _)| is_field && names.contains(&unit)).map(|(_, scale)| *scale))
}

/// A duration as a field reads it.
pub(crate) fn from_text(text: &str) -> Option<Duration> {
    let nanos = u128::try_from(parse_with(text.trim(), true)?).ok()?;
    Some(Duration::new((nanos / SECOND).try_into().ok()?, (nanos % SECOND) as u32))
}

pub(crate) fn to_text(duration: Duration) -> String {
    let mut left = duration.as_nanos();
    let mut text = String::new();
    for (unit, scale) in UNITS {
        if left >= scale {
            text += &format!("{}{unit}", left / scale);
            left %= scale;
        }
    }
    if text.is_empty() { "0s".to_owned() } else { text }
}
