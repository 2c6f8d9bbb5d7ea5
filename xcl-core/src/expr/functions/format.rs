//! `format` and `formatlist`.

use dashu_int::ops::UnsignedAbs;
use unicode_segmentation::UnicodeSegmentation;

use super::arguments::{built, wrong};
use super::encoding::to_json;
use super::{Arguments, Outcome};
use crate::expr::Budget;
use crate::value::Value;
use crate::value::error::{ValueError, too_many_digits};
use crate::value::number::{Number, plain_decimal};

/// `%`, flags, width, `.precision`, `[n]` and a verb.
struct Directive<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    position: Option<usize>,
    verb: char,
}

fn take<'a>(rest: &mut &'a str, wanted: impl Fn(char) -> bool) -> &'a str {
    let taken;
    (taken, *rest) = rest.split_at(rest.find(|c| !wanted(c)).unwrap_or(rest.len()));
    taken
}

fn take_number(rest: &mut &str) -> usize {
    take(rest, |c| c.is_ascii_digit())
        .bytes()
        .fold(0, |number: usize, digit| number.saturating_mul(10).saturating_add((digit - b'0').into()))
}

fn take_char(rest: &mut &str, wanted: char) -> bool {
    rest.strip_prefix(wanted).map(|after| *rest = after).is_some()
}

impl<'a> Directive<'a> {
    /// Reads what follows a `%`.
    fn parse(rest: &mut &'a str) -> Option<Directive<'a>> {
        let (flags, width) = (take(rest, |c| "+-#0 ".contains(c)), take_number(rest));
        let precision = take_char(rest, '.').then(|| take_number(rest));
        let position = take_char(rest, '[').then(|| take_number(rest));
        if position.is_some_and(|position| position == 0 || !take_char(rest, ']')) {
            return None;
        }
        let verb = rest.chars().next().filter(|verb| "sqtdboxXfeEgGv".contains(*verb))?;
        *rest = &rest[1..];
        Some(Directive { flags, width, precision, position, verb })
    }

    fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    /// Pads to the width. Zeros go between a sign and its digits.
    fn pad(&self, sign: &str, text: &str, zeros: bool) -> String {
        let missing =
            if self.width == 0 { 0 } else { self.width.saturating_sub(sign.len() + text.graphemes(true).count()) };
        match (self.has('-'), zeros) {
            (true, _) => [sign, text, &" ".repeat(missing)].concat(),
            (false, true) => [sign, &"0".repeat(missing), text].concat(),
            (false, false) => [&" ".repeat(missing), sign, text].concat(),
        }
    }

    fn write(&self, value: &Value, budget: &mut Budget) -> Result<String, ValueError> {
        let text = match (self.verb, value.as_number()) {
            ('t', _) => return Ok(value.to_bool()?.to_string()),
            ('s' | 'q', _) => {
                let text: String =
                    value.to_text()?.graphemes(true).take(self.precision.unwrap_or(usize::MAX)).collect();
                if self.verb == 'q' { to_json(&text.into()) } else { text }
            }
            ('v', _) if !self.has('#') && value.as_str().is_some() => value.to_text()?.into(),
            ('v', Some(number)) if !self.has('#') => {
                format!("{}{}", if number.is_negative() { "-" } else { "" }, general(&number, None))
            }
            ('v', _) => to_json(value),
            _ => {
                let (number, limit) = (value.to_number(budget.limits.number_digits)?, budget.limits.number_digits);
                let precision = self.precision.unwrap_or(0);
                if precision > limit {
                    return Err(too_many_digits(limit));
                }
                budget.compute(number.bits() + 4 * precision)?;
                return self.write_number(&number).ok_or_else(|| value.unfit("a whole number"));
            }
        };
        Ok(self.pad("", &text, self.has('0')))
    }

    /// `None` for a fraction under a verb for whole numbers.
    fn write_number(&self, number: &Number) -> Option<String> {
        let sign = [(number.is_negative(), "-"), (self.has('+'), "+"), (self.has(' '), " ")]
            .into_iter()
            .find(|(applies, _)| *applies);
        let (sign, decimals) = (sign.map_or("", |(_, sign)| sign), self.precision.unwrap_or(6));
        let (prefix, digits) = match self.verb.to_ascii_lowercase() {
            'f' => {
                let digits = format!("{:0>1$}", number.scaled(decimals as isize).to_string(), decimals + 1);
                ("", plain_decimal(&digits, (digits.len() - decimals - 1) as isize))
            }
            'e' => {
                let (digits, power) = number.digits(Some(decimals + 1));
                ("", exponential(&format!("{digits:0<0$}", decimals + 1), power))
            }
            'g' => ("", general(number, self.precision)),
            _ if !number.is_integer() => return None,
            verb => {
                let (prefix, radix) = [('b', ("0b", 2)), ('o', ("0", 8)), ('x', ("0x", 16))]
                    .into_iter()
                    .find(|(known, _)| *known == verb)
                    .map_or(("", 10), |(_, base)| base);
                let is_blank = self.precision == Some(0) && *number == Number::ZERO;
                let digits = match number {
                    _ if is_blank => String::new(),
                    Number::Small(small) if radix == 10 => i64::unsigned_abs(*small).to_string(),
                    _ => number.ratio().trunc().unsigned_abs().in_radix(radix).to_string(),
                };
                (
                    if self.has('#') { prefix } else { "" },
                    "0".repeat(self.precision.unwrap_or(0).saturating_sub(digits.len())) + &digits,
                )
            }
        };
        let zeros = self.has('0') && (self.precision.is_none() || "feEgG".contains(self.verb));
        let padded = self.pad(&[sign, prefix].concat(), &digits, zeros);
        Some(if self.verb.is_ascii_uppercase() { padded.to_ascii_uppercase() } else { padded })
    }
}

fn exponential(digits: &str, power: isize) -> String {
    format!("{}e{power:+03}", plain_decimal(digits, 0))
}

/// The magnitude in the fewest digits, with an exponent if it is very large or small.
fn general(number: &Number, precision: Option<usize>) -> String {
    let precision = precision.map(|precision| precision.max(1));
    let (digits, power) = number.digits(precision);
    if power < -4 || power >= precision.unwrap_or(6) as isize {
        exponential(&digits, power)
    } else {
        plain_decimal(&digits, power)
    }
}

/// The pattern with `values` written into it. They are the call's arguments from the second on.
fn render(pattern: &str, values: &[&Value], budget: &mut Budget) -> Result<String, ValueError> {
    let (mut text, mut rest, mut next, mut used) = (String::new(), pattern, 0, 0);
    loop {
        text += take(&mut rest, |c| c != '%');
        if !take_char(&mut rest, '%') {
            break;
        }
        if take_char(&mut rest, '%') {
            text.push('%');
            continue;
        }
        let malformed = || {
            wrong(0, "a `%` starts no valid directive")
                .note("write `%%` for a percent sign; the verbs are s q t d b o x X f e E g G v")
        };
        let directive = Directive::parse(&mut rest).ok_or_else(malformed)?;
        next = directive.position.unwrap_or(next + 1);
        used = used.max(next);
        let value = values
            .get(next - 1)
            .ok_or_else(|| wrong(0, format!("it asks for more values than the {} given", values.len())))?;
        budget.room((text.len() as u64).saturating_add(directive.width as u64))?;
        budget.read(value)?;
        text += &directive.write(value, budget).map_err(|error| error.at_argument(next))?;
    }
    if used < values.len() {
        return Err(wrong(used + 1, "the pattern does not use it"));
    }
    Ok(text)
}

pub(super) fn format(arguments: &mut Arguments<'_>) -> Outcome {
    let values: Vec<&Value> = arguments.values[1..].iter().collect();
    built(render(&arguments.text(0)?, &values, arguments.budget)?)
}

pub(super) fn format_list(arguments: &mut Arguments<'_>) -> Outcome {
    let (pattern, values) = (arguments.text(0)?, &arguments.values[1..]);
    let length = values.iter().find_map(Value::as_list).map_or(1, <[Value]>::len);
    if let Some(uneven) = values.iter().position(|value| value.as_list().is_some_and(|list| list.len() != length)) {
        return Err(wrong(uneven + 1, "it is not as long as the list before it"));
    }
    let (mut lines, mut size) = (Vec::with_capacity(length), 0);
    for index in 0..length {
        let row: Vec<&Value> = values.iter().map(|value| value.as_list().map_or(value, |list| &list[index])).collect();
        arguments.budget.spend((pattern.len() + row.len()) as u64)?;
        let line = render(&pattern, &row, arguments.budget)?;
        size += line.len();
        arguments.room(size, 1)?;
        lines.push(built(line)?);
    }
    Ok(Value::list(lines))
}
