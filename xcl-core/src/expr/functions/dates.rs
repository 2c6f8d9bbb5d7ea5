//! `formatdate` and `timeadd`.

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::arguments::{built, wrong};
use super::{Arguments, Outcome};
use crate::value::duration;
use crate::value::error::ValueError;

/// A time on the clock, and its offset in minutes, which is kept and never converted.
struct Timestamp {
    clock: DateTime,
    offset: i32,
}

/// Whether text has a digit wherever `shape` has `0`, and is otherwise the same.
fn has_shape(text: &str, shape: &str) -> bool {
    text.len() == shape.len()
        && text
            .bytes()
            .zip(shape.bytes())
            .all(|(c, wanted)| if wanted == b'0' { c.is_ascii_digit() } else { c == wanted })
}

impl Timestamp {
    /// Strict RFC 3339; jiff by itself accepts much more.
    fn parse(text: &str) -> Option<Timestamp> {
        let (seconds, rest) = text
            .split_at_checked(19)
            .filter(|(clock, _)| has_shape(clock, "0000-00-00T00:00:00") && !clock.ends_with("60"))?;
        let (fraction, zone) = rest.split_at(rest.find(['Z', '+', '-'])?);
        let digits = if fraction.is_empty() { "0" } else { fraction.strip_prefix('.')? };
        if digits.is_empty()
            || !digits.bytes().all(|digit| digit.is_ascii_digit())
            || !(zone == "Z" || has_shape(&zone[1..], "00:00"))
        {
            return None;
        }
        let number = |range, most| zone.get(range).unwrap_or("0").parse::<i32>().ok().filter(|number| *number <= most);
        let minutes = number(1..3, 23)? * 60 + number(4..6, 59)?;
        let clock = format!("{seconds}.{digits:.9}").parse().ok()?;
        (!zone.starts_with('Z') || zone == "Z")
            .then_some(Timestamp { clock, offset: if zone.starts_with('-') { -minutes } else { minutes } })
    }

    fn argument(arguments: &Arguments<'_>, index: usize) -> Result<Timestamp, ValueError> {
        arguments.read(index, |value| {
            Timestamp::parse(&value.to_text()?)
                .ok_or_else(|| value.unfit("an RFC 3339 timestamp such as \"2031-09-24T15:00:00Z\""))
        })
    }

    fn zone(&self, at_zero: Option<&str>, separator: &str) -> String {
        let (sign, minutes) = (if self.offset < 0 { '-' } else { '+' }, self.offset.abs());
        at_zero
            .filter(|_| minutes == 0)
            .map_or_else(|| format!("{sign}{:02}{separator}{:02}", minutes / 60, minutes % 60), String::from)
    }

    fn mnemonic(&self, run: &str) -> Option<String> {
        const PARTS: [(&str, &str); 19] = [
            ("YYYY", "%Y"),
            ("M", "%-m"),
            ("MM", "%m"),
            ("MMM", "%b"),
            ("MMMM", "%B"),
            ("D", "%-d"),
            ("DD", "%d"),
            ("EEE", "%a"),
            ("EEEE", "%A"),
            ("h", "%-H"),
            ("hh", "%H"),
            ("H", "%-I"),
            ("HH", "%I"),
            ("AA", "%p"),
            ("aa", "%P"),
            ("m", "%-M"),
            ("mm", "%M"),
            ("s", "%-S"),
            ("ss", "%S"),
        ];
        Some(match run {
            "YY" => format!("{:02}", self.clock.year() % 100),
            "Z" => self.zone(Some("Z"), ":"),
            "ZZZ" => self.zone(Some("UTC"), ""),
            "ZZZZ" => self.zone(None, ""),
            "ZZZZZ" => self.zone(None, ":"),
            _ => self.clock.strftime(PARTS.iter().find(|(name, _)| *name == run)?.1).to_string(),
        })
    }
}

pub(super) fn format(arguments: &mut Arguments<'_>) -> Outcome {
    let (pattern, time) = (arguments.text(0)?, Timestamp::argument(arguments, 1)?);
    let (mut text, mut rest, mut quoted) = (String::new(), pattern.as_str(), false);
    while let Some(c) = rest.chars().next() {
        let mut length = c.len_utf8();
        match c {
            '\'' if rest.starts_with("''") => {
                text.push(c);
                length = 2;
            }
            '\'' => quoted = !quoted,
            _ if quoted || !c.is_ascii_alphabetic() => text.push(c),
            _ => {
                length = rest.len() - rest.trim_start_matches(c).len();
                let run = &rest[..length];
                let unknown = || {
                    wrong(0, "a run of letters is no part of a date")
                        .because(crate::base::text::clip(run))
                        .note("put literal letters in '…'")
                };
                text += &time.mnemonic(run).ok_or_else(unknown)?;
            }
        }
        rest = &rest[length..];
    }
    if quoted { Err(wrong(0, "a `'` is never closed")) } else { built(text) }
}

pub(super) fn add(arguments: &mut Arguments<'_>) -> Outcome {
    let time = Timestamp::argument(arguments, 0)?;
    let nanos = duration::parse(&arguments.text(1)?).and_then(|nanos| i64::try_from(nanos).ok());
    let nanos = nanos.ok_or_else(|| {
        arguments.values[1].unfit(format_args!("{} of at most 292 years", duration::FORM)).at_argument(1)
    })?;
    let moved = time.clock.checked_add(SignedDuration::from_nanos(nanos)).ok().filter(|moved| moved.year() >= 0);
    let moved = moved.ok_or_else(|| ValueError::invalid("the result lies outside the years 0 to 9999"))?;
    built(format!("{}{}", moved.strftime("%Y-%m-%dT%H:%M:%S"), time.zone(Some("Z"), ":")))
}
