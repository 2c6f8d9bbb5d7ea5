//! The one form in which values are compared and sent, and walking two values of one shape together.

use xcl_core::run_time::values::{self, field, open};
use xcl_core::run_time::{Member, Shape};

use crate::Value;

/// A value with just the members of its shape, each set in order, and no null for blocks that are only absent. Secrets
/// stay secrets.
pub(in crate::plugin) fn normal(shape: &Shape, value: &Value) -> Value {
    let plain = open(value);
    let parts = || values::parts(value).iter();
    let normalized = match shape {
        Shape::Object(members) if plain.entries().is_some() => values::object(
            members.iter().map(|member| (&member.name, normal_member(member, field(plain, &member.name)))),
        ),
        Shape::Set(inner) if plain.as_list().is_some() => {
            values::set(parts().map(|part| normal(inner, part)).collect())
        }
        Shape::List(inner) | Shape::Map(inner) => values::map_parts(plain, |part| normal(inner, part)),
        // A fraction such as 1/3 travels as a decimal, and comes back as one.
        Shape::Number if plain.as_f64().is_some() => {
            values::number(&plain.to_string()).unwrap_or_else(|| plain.clone())
        }
        _ => plain.clone(),
    };
    if values::is_secret(value) { values::secret(normalized) } else { normalized }
}

fn normal_member(member: &Member, value: &Value) -> Value {
    let nothing = || values::object::<&str>([]);
    match (member.blocks.filter(|_| value.is_null()), &member.shape) {
        (Some(_), Shape::List(_) | Shape::Set(_)) => Vec::<Value>::new().into(),
        (Some(_), Shape::Map(_)) => nothing(),
        (Some(blocks), object) if blocks.is_never_null => normal(object, &nothing()),
        _ => normal(&member.shape, value),
    }
}

/// A value with its members changed, at any depth. `change` gets a member, its value, and what `other` has in the same
/// place. Where it gives `None`, the members inside that value are changed.
pub(in crate::plugin) fn map_members(
    shape: &Shape,
    value: &Value,
    other: &Value,
    change: &impl Fn(&Member, &Value, &Value) -> Option<Value>,
) -> Value {
    match shape {
        Shape::Object(_) => values::map_entries(value, |key, part| {
            let (Some(member), other) = (shape.member(key), field(other, key)) else { return part.clone() };
            change(member, part, other).unwrap_or_else(|| map_members(&member.shape, part, other, change))
        }),
        Shape::Map(inner) => {
            values::map_entries(value, |key, part| map_members(inner, part, field(other, key), change))
        }
        Shape::List(inner) | Shape::Set(inner) => {
            let (mut others, none) = (values::parts(other).iter(), Value::default());
            values::map_parts(value, |part| map_members(inner, part, others.next().unwrap_or(&none), change))
        }
        _ => value.clone(),
    }
}

/// A value with null for each member of which `is_dropped` says so.
pub(in crate::plugin) fn without(shape: &Shape, value: &Value, is_dropped: impl Fn(&Member) -> bool) -> Value {
    normal(
        shape,
        &map_members(shape, value, &Value::default(), &|member, _, _| is_dropped(member).then(Value::default)),
    )
}

/// A value with null for each part that is not known.
pub(in crate::plugin) fn without_unknown(value: &Value) -> Value {
    match value.is_known() {
        true => value.clone(),
        false if values::is_unknown(value) => Value::default(),
        false => values::map_parts(value, without_unknown),
    }
}
