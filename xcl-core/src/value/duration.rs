//! Durations as text: `1h30m`, `250ms`.

use std::time::Duration;

use dashu_int::IBig;

use super::number::Number;

const SECOND: u128 = 1_000_000_000;
const UNITS: [(&str, u128); 6] =
    [("h", 3600 * SECOND), ("m", 60 * SECOND), ("s", SECOND), ("ms", 1_000_000), ("us", 1000), ("ns", 1)];

/// A field takes days too, as 24 hours each. No duration is printed with them.
const DAY: (&str, u128) = ("d", 24 * 3600 * SECOND);

/// How a field's duration is written, for messages.
pub(crate) const FIELD_FORM: &str = "a duration such as \"1m30s\" (units: d, h, m, s, ms, us, ns)";

/// How a duration without days is written, for messages.
#[cfg(feature = "functions")]
pub(crate) const FORM: &str = "a duration such as \"1m30s\" (units: h, m, s, ms, us, ns)";

/// The nanoseconds in an optional sign and decimal numbers that each have a unit, or a bare `0`.
#[cfg(feature = "functions")]
pub(crate) fn parse(text: &str) -> Option<i128> {
    parse_with(text, &[])
}

fn parse_with(text: &str, more_units: &[(&str, u128)]) -> Option<i128> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest.is_empty() || rest == "0" {
        return (rest == "0").then_some(0);
    }
    let in_number = |c: char| c.is_ascii_digit() || c == '.';
    let mut total = 0i128;
    while !rest.is_empty() {
        let (amount, after) = rest.split_at(rest.find(|c| !in_number(c))?);
        let (unit, after) = after.split_at(after.find(in_number).unwrap_or(after.len()));
        let unit = if matches!(unit, "\u{b5}s" | "\u{3bc}s") { "us" } else { unit };
        let &(_, scale) = UNITS.iter().chain(more_units).find(|(name, _)| *name == unit)?;
        let nanos = Number::parse(amount, 100).ok()?.mul(&IBig::from(scale).into()).ratio().trunc();
        total = total.checked_add(nanos.try_into().ok()?)?;
        rest = after;
    }
    Some(if text.starts_with('-') { -total } else { total })
}

/// A duration as a field reads it.
pub(crate) fn from_text(text: &str) -> Option<Duration> {
    let nanos = u128::try_from(parse_with(text, &[DAY])?).ok()?;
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
