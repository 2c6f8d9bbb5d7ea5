//! Reads the text of an environment variable or a flag by the type of the field that it sets.

use crate::expr::{Budget, Evaluator, NoReferences, Reach};
use crate::host::Host;
use crate::schema::{Form, Scalar, Schema, Type};
use crate::syntax::ast::ExprKind;
use crate::syntax::{Options, parse_expression};
use crate::value::Value;
use crate::value::error::ValueError;

/// Text for a place that takes any value: a number or a bool only where that prints back the same.
pub(crate) fn typed_text(text: &str) -> Value {
    let exact = |value: Option<Value>| value.filter(|value| value.to_string() == text);
    let parsed = [text.parse::<bool>().ok().map(Value::from), text.parse::<i64>().ok().map(Value::from)];
    parsed.into_iter().find_map(exact).unwrap_or_else(|| text.into())
}

/// A scalar stays text, which its field converts as it does a string in a file. No error quotes the text.
pub(super) fn read(schema: &Schema, host: &Host, ty: &Type, text: &str) -> Result<Value, ValueError> {
    let starts_with = |brackets: &[char]| text.trim_start().starts_with(brackets);
    match ty.bare() {
        Type::List(_) | Type::Set(_) | Type::Tuple(_) if starts_with(&['[']) => expression(schema, host, text),
        Type::List(_) | Type::Set(_) | Type::Tuple(_) => {
            let items = text.split(',').map(str::trim).filter(|_| !text.trim().is_empty());
            let read_item = |(index, item): (usize, &str)| match ty.part(index) {
                Some(element) if !matches!(element.bare(), Type::List(_) | Type::Set(_) | Type::Tuple(_)) => {
                    read(schema, host, element, item)
                }
                _ => Ok(item.into()),
            };
            items.enumerate().map(read_item).collect::<Result<_, _>>().map(Value::list)
        }
        Type::Struct(body) if schema.structs[*body].is_enum() && !starts_with(&['{']) => Ok(text.into()),
        Type::Struct(_) | Type::Map(_) => expression(schema, host, text),
        Type::Foreign { form: Form::Serde | Form::Own, .. } if starts_with(&['[', '{']) => {
            Ok(expression(schema, host, text).unwrap_or_else(|_| text.into()))
        }
        Type::Scalar(Scalar::Any) | Type::Foreign { form: Form::Serde | Form::Own, .. } => Ok(typed_text(text)),
        _ => Ok(text.into()),
    }
}

/// The value of a text that is written as in a file of variables.
fn expression(schema: &Schema, host: &Host, text: &str) -> Result<Value, ValueError> {
    let invalid = || {
        ValueError::invalid("it is not a valid list or object")
            .note("write it as in a .vars file, with text in quotes: [\"a\", \"b\"], or { key = \"value\" }")
    };
    let source = host.inline(text).map_err(|_| invalid())?;
    let (expr, _) = parse_expression(&source, Options::language(&host.limits)).map_err(|_| invalid())?;
    let mut has_reference = false;
    expr.walk(&mut |expr| has_reference |= matches!(expr.kind, ExprKind::Reference(_)));
    if has_reference {
        return Err(invalid());
    }
    let mut budget = Budget::new(&host.limits, 1);
    let mut evaluator = Evaluator::new(&source, schema, Reach::World(host), &NoReferences, &mut budget);
    let value = evaluator.attribute(&expr, true);
    match evaluator.errors.into_iter().next() {
        Some((_, error)) => Err(error.redacted_if(true)),
        None => Ok(value),
    }
}
