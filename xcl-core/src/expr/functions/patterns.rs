//! Regular expressions, in RE2's syntax.

use std::sync::Arc;

use foldhash::HashMap;
use regex::{Captures, Regex, RegexBuilder};

use super::arguments::{built, wrong};
use super::lookahead::Lookahead;
use super::{Arguments, Outcome};
use crate::base::text::Str;
use crate::expr::STEP;
use crate::value::Value;
use crate::value::error::ValueError;

/// The compiled size of one pattern, and what compiling one costs beside its length.
const SIZE: usize = 2 << 20;
const COMPILING: u64 = 1 << 16;
/// How many compiled patterns are kept.
const KEPT: usize = 64;

/// The patterns that were compiled last.
#[derive(Default)]
pub(crate) struct Patterns(HashMap<Str, Arc<Regex>>);

/// Whether text starts with `{2}`, `{2,}` or `{2,5}`. In RE2 any other brace is literal.
fn starts_repetition(text: &str) -> bool {
    let inside = text[1..].bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b',').count();
    text[1..].starts_with(|c: char| c.is_ascii_digit())
        && text[1 + inside..].starts_with('}')
        && text[..=inside].matches(',').count() < 2
}

/// The start of a pattern: how long it is, and how the regex crate spells it.
struct Part {
    length: usize,
    spelling: String,
}

impl Part {
    fn new(length: usize, spelling: impl Into<String>) -> Part {
        Part { length, spelling: spelling.into() }
    }

    /// The start of `text` as it is, up to the first `end`.
    fn through(text: &str, end: &str) -> Part {
        let length = text.find(end).map_or(text.len(), |at| at + end.len());
        Part::new(length, &text[..length])
    }
}

/// Rewrites where RE2 and the regex crate differ: escapes, classes and literal braces.
fn translate(pattern: &str) -> String {
    let (mut out, mut rest) = (String::new(), pattern);
    while let Some(c) = rest.chars().next() {
        let part = match c {
            '\\' => escape(rest),
            '[' => class(rest),
            '{' if !starts_repetition(rest) => Part::new(1, r"\{"),
            _ => Part::new(c.len_utf8(), c),
        };
        out += &part.spelling;
        rest = &rest[part.length..];
    }
    out
}

/// The escape that a text starts with. RE2's `\d`, `\w`, `\s` and `\b` know only ASCII.
fn escape(text: &str) -> Part {
    let Some(mark) = text[1..].chars().next() else { return Part::new(1, text) };
    let after = &text[1 + mark.len_utf8()..];
    let negation = if mark.is_ascii_uppercase() { "^" } else { "" };
    match mark {
        'd' | 'D' => Part::new(2, format!("[{negation}0-9]")),
        'w' | 'W' => Part::new(2, format!("[{negation}0-9A-Za-z_]")),
        's' | 'S' => Part::new(2, format!(r"[{negation}\t\n\f\r ]")),
        'b' | 'B' => Part::new(2, format!(r"(?-u:\{mark})")),
        '<' | '>' => Part::new(2, mark),
        'Q' => {
            let literal = after.split(r"\E").next().unwrap_or_default();
            Part::new(Part::through(text, r"\E").length, regex::escape(literal))
        }
        'p' | 'P' if after.starts_with("{^") => {
            let Part { length, spelling } = Part::through(text, "}");
            Part::new(length, format!(r"\{}{{{}", if mark == 'p' { 'P' } else { 'p' }, &spelling[4..]))
        }
        'p' | 'P' | 'x' if after.starts_with('{') => Part::through(text, "}"),
        'p' | 'P' | 'x' => {
            let letters = after.bytes().take(if mark == 'x' { 2 } else { 1 }).take_while(u8::is_ascii_alphanumeric);
            let length = 2 + letters.count();
            Part::new(length, &text[..length])
        }
        '0'..='7' => {
            let length = 1 + text[1..].bytes().take(3).take_while(|digit| matches!(digit, b'0'..=b'7')).count();
            // One digit alone, other than 0, would be a backreference, which neither has.
            let code = u32::from_str_radix(&text[1..length], 8).ok().filter(|_| length > 2 || mark == '0');
            Part::new(length, code.map_or(text[..length].to_owned(), |code| format!(r"\x{{{code:x}}}")))
        }
        _ => Part::new(text.len() - after.len(), format!(r"\{mark}")),
    }
}

/// The class that a text starts with. In RE2 classes do not nest and have no operators, a `]` at the start is a member,
/// and any character can be the end of a range.
fn class(text: &str) -> Part {
    let opening = if text.starts_with("[^") { "[^" } else { "[" };
    let mut class = Part::new(opening.len(), opening);
    let mut may_start_range = false;
    loop {
        let rest = &text[class.length..];
        let member = match rest.as_bytes() {
            [] => return class,
            [b']', ..] if class.length > opening.len() => return Part::new(class.length + 1, class.spelling + "]"),
            [b'-', next, ..] if may_start_range && *next != b']' => {
                may_start_range = false;
                let end = character(&rest[1..]);
                Part::new(1 + end.length, format!("-{}", end.spelling))
            }
            [b'[', b':', ..] if names_class(&rest[2..]) => {
                may_start_range = false;
                Part::through(rest, ":]")
            }
            bytes => {
                may_start_range = !matches!(bytes, [b'\\', mark, ..] if b"dDwWsSpP".contains(mark));
                character(rest)
            }
        };
        class.length += member.length;
        class.spelling += &member.spelling;
    }
}

/// Whether a text is the rest of a class such as `[:alpha:]`.
fn names_class(text: &str) -> bool {
    text.trim_start_matches(|c: char| c == '^' || c.is_ascii_lowercase()).starts_with(":]")
}

/// The escape or the plain character that a text inside a class starts with.
fn character(text: &str) -> Part {
    match text.chars().next().map_or(0, char::len_utf8) {
        _ if text.starts_with('\\') => escape(text),
        length => Part::new(length, regex::escape(&text[..length])),
    }
}

/// The compiled pattern, paid for together with one search of `text`. `index` is the pattern's argument.
fn compile(arguments: &mut Arguments<'_>, index: usize, pattern: &str, text: &str) -> Result<Arc<Regex>, ValueError> {
    let budget = &mut *arguments.budget;
    budget.spend((pattern.len() as u64).saturating_mul(text.len() as u64) / 16)?;
    if let Some(known) = budget.cache.patterns.0.get(pattern) {
        return Ok(known.clone());
    }
    budget.spend(COMPILING + 16 * STEP * pattern.len() as u64)?;
    let regex = Arc::new(RegexBuilder::new(&translate(pattern)).size_limit(SIZE).build().map_err(|error| {
        match error {
            regex::Error::Syntax(report) => {
                wrong(index, "it is not a valid pattern").because(report.rsplit("error: ").next().unwrap_or_default())
            }
            _ => ValueError::limit(format!("it compiles to more than {} MiB, the limit for a pattern", SIZE >> 20))
                .at_argument(index),
        }
    })?);
    if budget.cache.patterns.0.len() >= KEPT {
        budget.cache.patterns.0.clear();
    }
    budget.cache.patterns.0.insert(pattern.into(), regex.clone());
    Ok(regex)
}

/// The first `most` matches.
fn matches(arguments: &mut Arguments<'_>, most: usize) -> Result<Vec<Value>, ValueError> {
    let (pattern, text) = (arguments.text(0)?, arguments.text(1)?);
    let regex = compile(arguments, 0, &pattern, &text)?;
    let names: Vec<Str> = regex.capture_names().flatten().map(Str::from).collect();
    if !names.is_empty() && names.len() < regex.captures_len() - 1 {
        return Err(wrong(0, "it mixes named and unnamed groups"));
    }
    let (mut size, mut lookahead) = (0, Lookahead::new(regex.as_str(), &text));
    let describe = |found: Captures<'_>| {
        let mut groups = found
            .iter()
            .map(|group| group.map_or(Ok(Value::NULL), |group| built(group.as_str())))
            .collect::<Result<Vec<_>, _>>()?;
        let whole = groups.remove(0);
        let value = match (groups.is_empty(), names.is_empty()) {
            (true, _) => whole,
            (false, true) => Value::list(groups),
            (false, false) => Value::object(names.iter().cloned().zip(groups).collect()),
        };
        size += value.summary().size;
        arguments.budget.room(size)?;
        lookahead.pay(found.get_match().end(), arguments.budget).map(|()| value)
    };
    regex.captures_iter(&text).take(most).map(describe).collect()
}

pub(super) fn first(arguments: &mut Arguments<'_>) -> Outcome {
    matches(arguments, 1)?.pop().ok_or_else(|| ValueError::invalid("the pattern does not match the text"))
}

pub(super) fn all(arguments: &mut Arguments<'_>) -> Outcome {
    matches(arguments, usize::MAX).map(Value::list)
}

/// As in Go, `$01` is a name that no group has, and not the first group.
fn without_padded_numbers(replacement: &str) -> String {
    let (mut plain, mut rest) = (String::new(), replacement);
    while let Some((before, after)) = rest.split_once('$') {
        let name = after.strip_prefix('{').unwrap_or(after);
        let is_padded = matches!(name.as_bytes(), [b'0', b'0'..=b'9', ..]);
        let (taken, further) = after.split_at(after.len() - name.len() + usize::from(after.starts_with('$')));
        // No name of a group starts with a digit.
        plain.extend([before, "$", taken, if is_padded { "0_" } else { "" }]);
        rest = further;
    }
    plain + rest
}

pub(super) fn replace(arguments: &mut Arguments<'_>, text: &str, pattern: &str, replacement: &str) -> Outcome {
    let (mut replaced, mut done, groups) = (String::new(), 0, replacement.matches('$').count());
    let regex = compile(arguments, 1, pattern, text)?;
    let replacement = &without_padded_numbers(replacement);
    let mut lookahead = Lookahead::new(regex.as_str(), text);
    for found in regex.captures_iter(text) {
        let whole = found.get_match();
        arguments.room(replaced.len().saturating_add(groups.saturating_mul(whole.len())), 1)?;
        arguments.budget.spend(replacement.len() as u64)?;
        lookahead.pay(whole.end(), arguments.budget)?;
        replaced += &text[done..whole.start()];
        found.expand(replacement, &mut replaced);
        done = whole.end();
    }
    built(replaced + &text[done..])
}
