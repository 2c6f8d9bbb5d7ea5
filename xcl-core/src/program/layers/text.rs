//! Reads the text of an environment variable or a flag by the type of the field that it sets.

use crate::convert::fit::Fitter;
use crate::expr::{Budget, Evaluator, NoReferences, Reach};
use crate::host::Host;
use crate::schema::{Field, Form, Scalar, Schema, Type, ValueKind};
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
        Type::Struct(body) if !starts_with(&['{']) => match schema.structs[*body].shorthand_field() {
            Some(field) => read(schema, host, &field.ty, text),
            None => expression(schema, host, text),
        },
        Type::Untagged(index) => Ok(variant(schema, host, *index, text)),
        Type::Struct(_) | Type::Map(_) => expression(schema, host, text),
        Type::Foreign { form: Form::Serde | Form::Own, .. } if starts_with(&['[', '{']) => {
            Ok(expression(schema, host, text).unwrap_or_else(|_| text.into()))
        }
        Type::Scalar(Scalar::Any) | Type::Foreign { form: Form::Serde | Form::Own, .. } => Ok(typed_text(text)),
        _ => Ok(text.into()),
    }
}

/// Text for an untagged enum, as a value of the kind that the first variant which it fits takes.
fn variant(schema: &Schema, host: &Host, untagged: usize, text: &str) -> Value {
    if text.trim_start().starts_with(['[', '{'])
        && let Ok(value) = expression(schema, host, text)
        && ValueKind::of(&value).is_some_and(|kind| schema.variants_taking(untagged, kind).next().is_some())
    {
        return value;
    }
    let as_variant = |variant: &Field| {
        let value = read(schema, host, &variant.ty, text).ok()?;
        let mut fitter = Fitter::new(schema, &host.limits, Value::NULL);
        fitter.host = Some(host);
        fitter.field(variant, &value);
        let fits = fitter.errors.iter().all(ValueError::is_warning);
        fits.then(|| of_own_kind(schema, &variant.ty, value))
    };
    // Where none fits, a number is reported as the number that it was meant to be.
    let is_taken = |value: &Value| {
        ValueKind::of(value).is_some_and(|kind| schema.variants_taking(untagged, kind).next().is_some())
    };
    let unfit = || Some(typed_text(text)).filter(is_taken).unwrap_or_else(|| text.into());
    schema.structs[untagged].fields.iter().find_map(as_variant).unwrap_or_else(unfit)
}

/// Text as a file would hold it: like [`read`], with numbers and bools as such.
pub(crate) fn typed_value(schema: &Schema, host: &Host, ty: &Type, text: &str) -> Result<Value, ValueError> {
    let value = read(schema, host, ty, text)?;
    // A number that does not fit is written as the number that it was meant to be, and reported as that.
    let typed = |ty: &Type, value: &Value| match of_own_kind(schema, ty, value.clone()) {
        unfit if !schema.takes_kind(ty, ValueKind::String) => unfit.as_str().map_or(unfit.clone(), typed_text),
        value => value,
    };
    Ok(if value.as_list().is_some() { ty.map_parts(&value, typed) } else { typed(ty, &value) })
}

/// Text as the number or the bool that a type reads it as, if the type takes no strings.
fn of_own_kind(schema: &Schema, ty: &Type, value: Value) -> Value {
    match ty.bare() {
        Type::Scalar(scalar) if !schema.takes_kind(ty, ValueKind::String) => scalar.convert(&value).unwrap_or(value),
        Type::Struct(body) => match schema.structs[*body].shorthand_field() {
            Some(field) if value.as_str().is_some() => of_own_kind(schema, &field.ty, value),
            _ => value,
        },
        _ => value,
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
