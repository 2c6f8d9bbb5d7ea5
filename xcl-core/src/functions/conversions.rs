//! Functions that convert a value, catch an error or change a mark.

use super::Implementation::{Can, Mark, Try, Whole};
use super::{Arguments, BuiltIn, Outcome, extra};
use crate::value::Value;

pub(super) const FUNCTIONS: &[BuiltIn] = &[
    extra(
        "can",
        &["expression: any"],
        "Whether the expression evaluates without an error. A limit is never caught.",
        Can,
    ),
    extra("nonsensitive", &["value: any"], "The value as a plain one, whatever secrets it holds.", Mark(false)),
    extra("sensitive", &["value: any"], "The value as a secret.", Mark(true)),
    extra(
        "tobool",
        &["value: any"],
        "The value as a bool; null stays null.",
        Whole(|a| unless_null(a, |a| a.read(0, Value::to_bool).map(Value::from))),
    ),
    extra(
        "tonumber",
        &["value: any"],
        "The value as a number; null stays null.",
        Whole(|a| unless_null(a, |a| a.number(0).map(Value::number))),
    ),
    extra(
        "tostring",
        &["value: any"],
        "The value as a string; null stays null.",
        Whole(|a| unless_null(a, |a| a.text(0).map(Value::string))),
    ),
    extra(
        "try",
        &["expression: any", "more: any..."],
        "The first expression that evaluates without an error. A limit is never caught.",
        Try,
    ),
];

fn unless_null(arguments: &mut Arguments<'_>, convert: super::Run) -> Outcome {
    if arguments.values[0].is_null() { Ok(Value::NULL) } else { convert(arguments) }
}
