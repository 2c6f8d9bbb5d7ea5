//! Functions on numbers.

use dashu_int::IBig;

use super::Implementation::Whole;
use super::arguments::wrong;
use super::{Arguments, BuiltIn, Outcome, function};
use crate::value::Value;
use crate::value::error::{ValueError, too_many_digits};
use crate::value::number::Number;

pub(super) const FUNCTIONS: &[BuiltIn] = &[
    function(
        "abs",
        &["number: number"],
        "The number without its sign.",
        Whole(|a| Ok(Value::number(a.number(0)?.abs()))),
    ),
    function(
        "ceil",
        &["number: number"],
        "The nearest whole number that is not less.",
        Whole(|a| Ok(Value::number(a.number(0)?.ratio().ceil()))),
    ),
    function(
        "floor",
        &["number: number"],
        "The nearest whole number that is not greater.",
        Whole(|a| Ok(Value::number(a.number(0)?.ratio().floor()))),
    ),
    function(
        "log",
        &["number: number", "base: number"],
        "The logarithm, computed in 64-bit floats.",
        Whole(|a| in_floats(a, |number, base| number.ln() / base.ln())),
    ),
    function(
        "max",
        &["number: number", "more: number..."],
        "The greatest of the numbers.",
        Whole(|a| extreme(a, Number::max)),
    ),
    function(
        "min",
        &["number: number", "more: number..."],
        "The least of the numbers.",
        Whole(|a| extreme(a, Number::min)),
    ),
    function(
        "parseint",
        &["text: string", "base: number"],
        "Reads a whole number in a base from 2 to 62.",
        Whole(parse_int),
    ),
    function(
        "pow",
        &["number: number", "power: number"],
        "The number raised to the power, computed in 64-bit floats.",
        Whole(|a| in_floats(a, f64::powf)),
    ),
    function(
        "signum",
        &["number: number"],
        "-1, 0 or 1, by the number's sign.",
        Whole(|a| Ok((a.number(0)?.cmp(&Number::ZERO) as i8).into())),
    ),
    function("sum", &["numbers: list"], "The total of a list that is not empty.", Whole(sum)),
];

fn in_floats(arguments: &mut Arguments<'_>, compute: fn(f64, f64) -> f64) -> Outcome {
    let result = Number::from_float(compute(arguments.number(0)?.to_f64(), arguments.number(1)?.to_f64()));
    result
        .map(Value::number)
        .ok_or_else(|| ValueError::invalid("the result is undefined, or beyond the limit of a 64-bit float"))
}

fn extreme(arguments: &mut Arguments<'_>, pick: fn(Number, Number) -> Number) -> Outcome {
    let first = arguments.number(0)?;
    (1..arguments.values.len())
        .try_fold(first, |best, index| Ok(pick(best, arguments.number(index)?)))
        .map(Value::number)
}

fn sum(arguments: &mut Arguments<'_>) -> Outcome {
    let (mut total, digits) = (Number::ZERO, arguments.budget.limits.number_digits);
    if arguments.list(0)?.is_empty() {
        return Err(wrong(0, "the list is empty"));
    }
    for element in arguments.list(0)? {
        total = total.add(&element.to_number(digits).map_err(|error| error.at_argument(0))?);
        arguments.budget.compute(total.bits())?;
    }
    Ok(Value::number(total))
}

fn parse_int(arguments: &mut Arguments<'_>) -> Outcome {
    let text = arguments.read(0, |value| value.as_str().ok_or_else(|| value.unfit("a string")))?;
    let base = arguments.integer(1)?;
    if !(2..=62).contains(&base) {
        return Err(wrong(1, "a base is from 2 to 62"));
    }
    let (digits, limit) = (text.strip_prefix(['+', '-']).unwrap_or(text), arguments.budget.limits.number_digits);
    // Even in base 2, four digits are worth more than one decimal digit.
    if digits.trim_start_matches('0').len() > 4 * limit {
        return Err(too_many_digits(limit));
    }
    arguments.budget.compute(6 * digits.trim_start_matches('0').len())?;
    let worth = |c: char| {
        c.to_digit(36).map(|digit| i64::from(digit) + if base > 36 && c.is_ascii_uppercase() { 26 } else { 0 })
    };
    let magnitude =
        digits.chars().try_fold(IBig::ZERO, |number, c| Some(number * base + worth(c).filter(|digit| *digit < base)?));
    let invalid = || arguments.values[0].unfit("a whole number in that base").at_argument(0);
    let magnitude = magnitude.filter(|_| !digits.is_empty()).ok_or_else(invalid)?;
    Ok(Value::number(if text.starts_with('-') { -magnitude } else { magnitude }))
}
