//! Functions that convert a value, catch an error or change a mark.

use super::Implementation::{Can, Mark, Try, Whole};
use super::{Arguments, BuiltIn, Outcome, function};
use crate::value::Value;
use crate::value::collection::Role;
use crate::value::error::ValueError;
use crate::value::unify::{to_set, unify};

pub(super) const FUNCTIONS: &[BuiltIn] = &[
    function(
        "can",
        &["expression: any"],
        "Whether the expression evaluates without an error. A limit is never caught.",
        Can,
    ),
    function("nonsensitive", &["value: any"], "The value as a plain one, whatever secrets it holds.", Mark(false)),
    function("sensitive", &["value: any"], "The value as a secret.", Mark(true)),
    function(
        "tobool",
        &["value: any"],
        "The value as a bool; null stays null.",
        Whole(|a| unless_null(a, |a| a.read(0, Value::to_bool).map(Value::from))),
    ),
    function(
        "tolist",
        &["list: list"],
        "The list with its elements converted to one type; null stays null.",
        Whole(|a| unless_null(a, |a| unified_elements(a).map(Value::list))),
    ),
    function(
        "tomap",
        &["object: object"],
        "The object with its values converted to one type; null stays null.",
        Whole(|a| unless_null(a, to_map)),
    ),
    function(
        "tonumber",
        &["value: any"],
        "The value as a number; null stays null.",
        Whole(|a| unless_null(a, |a| a.number(0).map(Value::number))),
    ),
    function(
        "toset",
        &["list: list"],
        "Like `tolist`, sorted and without repeats. In a `for`, the keys of a set are its elements.",
        Whole(|a| unless_null(a, |a| Ok(to_set(unified_elements(a)?)))),
    ),
    function(
        "tostring",
        &["value: any"],
        "The value as a string; null stays null.",
        Whole(|a| unless_null(a, |a| a.text(0).map(Value::string))),
    ),
    function(
        "try",
        &["expression: any", "more: any..."],
        "The first expression that evaluates without an error. A limit is never caught.",
        Try,
    ),
];

fn unless_null(arguments: &mut Arguments<'_>, convert: super::Run) -> Outcome {
    if arguments.values[0].is_null() { Ok(Value::NULL) } else { convert(arguments) }
}

fn unified_elements(arguments: &Arguments<'_>) -> Result<Vec<Value>, ValueError> {
    arguments.read(0, |list| unify(list.to_list()?))
}

fn to_map(arguments: &mut Arguments<'_>) -> Outcome {
    arguments.read(0, |value| {
        let object = value.to_object()?;
        Ok(object.with_converted(unify(object.values())?, Role::Plain))
    })
}
