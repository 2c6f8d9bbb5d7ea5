//! Finds the one type that several values can all be converted to.

use std::cmp::Ordering;

use super::error::{FaultKind, ValueError};
use super::{Repr, Value};
use crate::base::sorting;

/// What values must become to be of one type.
pub(crate) enum Common {
    /// They are of one type already.
    Same,
    Text,
    /// Lists of one length, or objects with the same keys.
    ByPosition(Vec<Common>),
    Elements(Box<Common>),
    /// An unknown value is among them, and may yet turn their numbers and bools into text.
    Unsure(Box<Common>),
}

impl Common {
    /// The common type of `values`. Null and unknown values fit anything.
    pub fn of(values: &[&Value]) -> Result<Common, ValueError> {
        let known = Common::of_known(values)?;
        Ok(if values.iter().any(|value| value.is_unknown()) { Common::Unsure(Box::new(known)) } else { known })
    }

    fn of_known(values: &[&Value]) -> Result<Common, ValueError> {
        let typed = values.iter().map(|value| value.unmarked()).filter(|value| !value.is_null() && !value.is_unknown());
        let typed: Vec<&Value> = typed.collect();
        let [first, _, ..] = typed[..] else { return Ok(Common::Same) };
        let is_scalar = |value: &&Value| {
            value.as_str().is_some() || matches!(value.0, Repr::Bool(_) | Repr::SmallNumber(_) | Repr::BigNumber(_))
        };
        if typed.iter().any(|value| value.rank() != first.rank()) {
            if typed.iter().all(is_scalar) && typed.iter().any(|value| value.as_str().is_some()) {
                return Ok(Common::Text);
            }
            return Err(no_common_type(typed));
        }
        if is_scalar(&first) {
            return Ok(Common::Same);
        }
        if are_unlike(&typed) {
            Common::of_parts(first, &typed.iter().flat_map(|value| value.parts()).collect::<Vec<_>>())
        } else {
            Common::by_position(&typed)
        }
    }

    /// For collections that [`are_unlike`], from the first of them and the parts of all.
    pub fn of_parts(first: &Value, parts: &[&Value]) -> Result<Common, ValueError> {
        match Common::of(parts) {
            Ok(Common::Same) => Ok(Common::Same),
            Ok(element) => Ok(Common::Elements(Box::new(element))),
            Err(mut error) => {
                if first.as_object().is_some() {
                    error.0.kind = FaultKind::UnlikeObjects;
                }
                Err(error)
            }
        }
    }

    /// For lists of one length, or objects with the same keys.
    fn by_position(collections: &[&Value]) -> Result<Common, ValueError> {
        let mut columns = Vec::new();
        let mut unlike_objects = None;
        for index in 0..collections[0].parts().len() {
            let column: Vec<&Value> = collections.iter().map(|value| &value.parts()[index]).collect();
            match Common::of(&column) {
                Ok(common) => columns.push(common),
                Err(error) if error.0.kind == FaultKind::UnlikeObjects => unlike_objects = Some(error),
                Err(error) => return Err(error),
            }
        }
        match unlike_objects {
            Some(error) => Err(error),
            None if columns.iter().all(|column| matches!(column, Common::Same)) => Ok(Common::Same),
            None => Ok(Common::ByPosition(columns)),
        }
    }

    /// Converts one of the values that this is the common type of.
    pub fn convert(&self, value: &Value) -> Value {
        let inner = value.unmarked();
        let converted = match self {
            Common::Same => return value.clone(),
            Common::Unsure(known) => without_convertible(&known.convert(inner)),
            Common::Text if inner.as_str().is_some() => inner.clone(),
            Common::Text => inner.to_text().map_or_else(|_| inner.clone(), Value::string),
            Common::Elements(element) => inner.convert_parts(|part| element.convert(part)),
            Common::ByPosition(columns) => {
                let mut columns = columns.iter();
                inner.convert_parts(|part| columns.next().unwrap_or(&Common::Same).convert(part))
            }
        };
        converted.marked_if(value.is_marked())
    }
}

fn no_common_type(mut values: Vec<&Value>) -> ValueError {
    sorting::sort_by_key(&mut values, |value| value.rank());
    values.dedup_by_key(|value| value.rank());
    let kinds: Vec<&str> = values.iter().map(|value| value.kind()).collect();
    ValueError::invalid(format!("{} have no common type", kinds.join(" and ")))
}

/// Whether values are all lists, of different lengths, or all objects, with different keys.
pub(crate) fn are_unlike(values: &[&Value]) -> bool {
    let [first, others @ ..] = values else { return false };
    let differs = |other: &&Value| match (&first.0, &other.0) {
        (Repr::Object(a), Repr::Object(b)) => a.keys != b.keys,
        _ => first.parts().len() != other.parts().len(),
    };
    others.iter().all(|other| other.rank() == first.rank()) && others.iter().any(differs)
}

/// Some of the values, which have the same common type as all of them, also together with others.
pub(crate) fn one_of_each_type(values: &[Value]) -> Vec<Value> {
    let mut values: Vec<&Value> = values.iter().collect();
    sorting::sort_by(&mut values, |a, b| order_by_type(a, b));
    values.dedup_by(|a, b| order_by_type(a, b).is_eq());
    values.into_iter().cloned().collect()
}

/// An order in which values are equal if they differ only in the content of their strings, numbers and bools.
fn order_by_type(a: &Value, b: &Value) -> Ordering {
    let (a, b) = (a.unmarked(), b.unmarked());
    let by_keys = || a.as_object().map(|object| &object.keys).cmp(&b.as_object().map(|object| &object.keys));
    let by_parts = || {
        let differing = a.parts().iter().zip(b.parts()).map(|(a, b)| order_by_type(a, b)).find(|order| order.is_ne());
        differing.unwrap_or(a.parts().len().cmp(&b.parts().len()))
    };
    a.rank().cmp(&b.rank()).then_with(by_keys).then_with(by_parts)
}

/// The value with each number and bool in it unknown.
fn without_convertible(value: &Value) -> Value {
    let inner = value.unmarked();
    let is_convertible = matches!(inner.0, Repr::Bool(_) | Repr::SmallNumber(_) | Repr::BigNumber(_));
    if is_convertible { Value::UNKNOWN } else { inner.map_parts(without_convertible) }.marked_if(value.is_marked())
}

/// The values, converted to their common type.
pub(crate) fn unify(values: &[Value]) -> Result<Vec<Value>, ValueError> {
    let common = Common::of(&values.iter().collect::<Vec<_>>())?;
    Ok(values.iter().map(|value| common.convert(value)).collect())
}

/// The set of these values, which is sorted and has no repeats.
pub(crate) fn to_set(mut values: Vec<Value>) -> Value {
    sorting::sort_by(&mut values, Value::order);
    values.dedup();
    Value::set(values)
}
