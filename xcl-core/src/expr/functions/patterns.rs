//! Regular expressions, in RE2's syntax.

use std::sync::Arc;
use std::time::Instant;

use foldhash::HashMap;
use regex::{Captures, Regex, RegexBuilder};

use super::arguments::{built, wrong};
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

/// Rewrites where RE2 and the regex crate differ: ASCII classes, `\Q…\E`, octal, literal braces, and no nested classes.
fn translate(pattern: &str) -> String {
    let (mut out, mut rest, mut in_class) = (String::new(), pattern, false);
    while let Some(c) = rest.chars().next() {
        let through = |end: &str| rest.find(end).map_or(rest.len(), |at| at + end.len());
        let (length, replacement): (usize, Option<String>) = match (c, rest[c.len_utf8()..].chars().next()) {
            ('\\', Some(class @ ('d' | 'D' | 'w' | 'W' | 's' | 'S'))) => {
                let members = match class.to_ascii_lowercase() {
                    'd' => "0-9",
                    'w' => "0-9A-Za-z_",
                    _ => r"\t\n\f\r ",
                };
                (2, Some(format!("[{}{members}]", if class.is_ascii_uppercase() { "^" } else { "" })))
            }
            ('\\', Some(edge @ ('b' | 'B'))) => (2, Some(format!(r"(?-u:\{edge})"))),
            ('\\', Some(plain @ ('<' | '>'))) => (2, Some(plain.into())),
            ('\\', Some('Q')) => {
                (through(r"\E"), Some(regex::escape(rest[2..].split(r"\E").next().unwrap_or_default())))
            }
            ('\\', Some('p' | 'P' | 'x')) if rest[2..].starts_with('{') => (through("}"), None),
            ('\\', Some(first @ '0'..='7')) => {
                let digits = rest[1..].bytes().take(3).take_while(|digit| matches!(digit, b'0'..=b'7')).count();
                // One digit alone, other than 0, would be a backreference, which neither has.
                let code = u32::from_str_radix(&rest[1..=digits], 8).ok().filter(|_| digits > 1 || first == '0');
                (1 + digits, code.map(|code| format!(r"\x{{{code:x}}}")))
            }
            ('-', _) if in_class && out.ends_with('-') && !out.ends_with(r"\-") => (1, Some(r"\-".to_owned())),
            ('\\', Some(escaped)) => (1 + escaped.len_utf8(), None),
            ('[', Some(':'))
                if in_class
                    && rest[2..].trim_start_matches(|c: char| c == '^' || c.is_ascii_lowercase()).starts_with(":]") =>
            {
                (through(":]"), None)
            }
            ('[' | '&' | '~', _) if in_class => (1, Some(format!(r"\{c}"))),
            ('[', _) => {
                in_class = true;
                (["[^]", "[]", "["].into_iter().find(|start| rest.starts_with(start)).map_or(1, str::len), None)
            }
            (']', _) => {
                in_class = false;
                (1, None)
            }
            ('{', _) if !starts_repetition(rest) => (1, Some(r"\{".to_owned())),
            _ => (c.len_utf8(), None),
        };
        out += replacement.as_deref().unwrap_or(&rest[..length]);
        rest = &rest[length..];
    }
    out
}

/// The compiled pattern, paid for together with one search of `text`. `index` is the pattern's argument.
fn compile(arguments: &mut Arguments<'_>, index: usize, pattern: &str, text: &str) -> Result<Arc<Regex>, ValueError> {
    let budget = &mut *arguments.budget;
    budget.spend((pattern.len() as u64).saturating_mul(text.len() as u64) / 16)?;
    if let Some(known) = budget.patterns.0.get(pattern) {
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
    if budget.patterns.0.len() >= KEPT {
        budget.patterns.0.clear();
    }
    budget.patterns.0.insert(pattern.into(), regex.clone());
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
    let (mut size, mut last) = (0, Instant::now());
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
        let rest = text.len() - found.get_match().end();
        arguments.budget.room(size).and_then(|()| pay_for_search(arguments, rest, &mut last)).map(|()| value)
    };
    regex.captures_iter(&text).take(most).map(describe).collect()
}

/// Each search may have read on to the end of the text, which makes all of them together quadratic. Nothing tells
/// whether it did, so it pays for the rest of the text or for the time since the last one, whichever is less.
fn pay_for_search(arguments: &mut Arguments<'_>, rest: usize, last: &mut Instant) -> Result<(), ValueError> {
    let since = std::mem::replace(last, Instant::now());
    arguments.budget.spend(STEP + (rest as u128).min((*last - since).as_nanos()) as u64 / 4)
}

pub(super) fn first(arguments: &mut Arguments<'_>) -> Outcome {
    matches(arguments, 1)?.pop().ok_or_else(|| ValueError::invalid("the pattern does not match the text"))
}

pub(super) fn all(arguments: &mut Arguments<'_>) -> Outcome {
    matches(arguments, usize::MAX).map(Value::list)
}

pub(super) fn replace(arguments: &mut Arguments<'_>, text: &str, pattern: &str, replacement: &str) -> Outcome {
    let (mut replaced, mut done, groups) = (String::new(), 0, replacement.matches('$').count());
    let (regex, mut last) = (compile(arguments, 1, pattern, text)?, Instant::now());
    for found in regex.captures_iter(text) {
        let whole = found.get_match();
        arguments.room(replaced.len().saturating_add(groups.saturating_mul(whole.len())), 1)?;
        arguments.budget.spend(replacement.len() as u64)?;
        pay_for_search(arguments, text.len() - whole.end(), &mut last)?;
        replaced += &text[done..whole.start()];
        found.expand(replacement, &mut replaced);
        done = whole.end();
    }
    built(replaced + &text[done..])
}
