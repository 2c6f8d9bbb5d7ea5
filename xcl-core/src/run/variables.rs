//! The values that come from outside for the root's variables: files, the environment and the application.

use foldhash::HashMap;

use super::body::Decoder;
use crate::base::path::Segment;
use crate::base::text::clip;
use crate::convert::fit::is_opaque;
use crate::diagnostic::{Code, Problem};
use crate::expr::{Budget, Evaluator, Reach};
use crate::program::{Program, Scope};
use crate::schema::Sort;
use crate::value::Value;
use crate::value::error::ValueError;

/// Text from the environment or a command line as a value: a number or a bool only where that prints back the same.
pub fn typed_text(text: &str) -> Value {
    let exact = |value: Option<Value>| value.filter(|value| value.to_string() == text);
    let parsed = [text.parse::<bool>().ok().map(Value::from), text.parse::<i64>().ok().map(Value::from)];
    parsed.into_iter().find_map(exact).unwrap_or_else(|| text.into())
}

/// The error for a value that is given to no variable, and the variable that it was probably meant for.
pub(super) fn undeclared(scope: &Scope, name: &str) -> (ValueError, Option<usize>) {
    let names = scope.names(Sort::Variable);
    let near = names.and_then(|names| names.nearest(name));
    let error = ValueError::coded(Code::Variable, "a value is given for a variable that is not declared")
        .detailed(format!("a value is given for `{}`, but no such variable is declared", clip(name)));
    let error = match (near, names.and_then(|names| names.listing())) {
        (None, Some(listing)) => error.note(format!("the variables are: {listing}")),
        _ => error.suggest(near),
    };
    (error, near.and_then(|near| scope.find(Sort::Variable, near)))
}

/// The value of each root variable that is given one, by its node. One that is lost to a mistake is unknown.
pub(super) fn given(
    program: &Program,
    reach: Reach<'_>,
    budget: &mut Budget,
    problems: &mut Vec<Problem>,
) -> HashMap<usize, Value> {
    let (root, mut values) = (&program.units[program.instances[0].unit], HashMap::default());
    // The variable that a name means, or else the error for it, if that is certain.
    let find = |values: &mut HashMap<usize, Value>, name: &str| {
        root.scope.find(Sort::Variable, name).ok_or_else(|| {
            let (error, meant) = undeclared(&root.scope, name);
            values.extend(meant.map(|meant| (meant, Value::UNKNOWN)));
            (!root.scope.excuses("variable", &[name])).then_some(error)
        })
    };
    for file in &program.variable_files {
        let mut decoder =
            Decoder::new(Evaluator::new(&file.source, &program.schema, reach, &|_| None, budget), Value::NULL, &|_| {
                None
            });
        for item in &file.body.items {
            match (find(&mut values, &item.name), item.attribute()) {
                (Ok(variable), Some(attribute)) => {
                    let secret = !root.is_plain_variable(variable);
                    let (value, _) = decoder.inside(Segment::Field(item.name.clone()), |decoder| {
                        decoder.expression(&attribute.expr, secret)
                    });
                    values.insert(variable, value);
                }
                (Ok(variable), None) => _ = values.insert(variable, Value::UNKNOWN),
                (Err(Some(error)), Some(_)) => decoder.report(item.head, error),
                (Err(_), _) => {}
            }
        }
        problems.append(&mut decoder.problems);
    }
    let mut accept =
        |values: &mut HashMap<usize, Value>, variable: usize, origin: &str, value: Result<Value, ValueError>| {
            let checked = value.and_then(|value| match budget.admit(&value) {
                Ok(()) if is_opaque(&value) || !value.is_known() => {
                    Err(ValueError::invalid("it is NaN, or another value that the language cannot express"))
                }
                admitted => admitted.map(|()| value),
            });
            let refuse = |error: ValueError| {
                problems
                    .push(program.locate(variable, error.prefixed(&format!("cannot use {origin}: ")).into_problem()))
            };
            values.insert(variable, checked.map_err(refuse).unwrap_or(Value::UNKNOWN));
        };
    for (variable, declaration) in
        root.scope.declarations.iter().enumerate().filter(|(_, declaration)| declaration.sort == Sort::Variable)
    {
        let name = format!("XCL_VAR_{}", declaration.name);
        if let Some(text) = program.host.variable(&name).transpose() {
            accept(&mut values, variable, &name, text.map(|text| typed_text(&text)));
        }
    }
    let mut strays = Vec::new();
    for (name, value) in &program.values {
        match find(&mut values, name) {
            Ok(variable) => accept(&mut values, variable, "the application's value", Ok(value.clone())),
            Err(error) => strays.extend(error.map(ValueError::into_problem)),
        }
    }
    problems.append(&mut strays);
    values
}
