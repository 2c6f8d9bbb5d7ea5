//! Types as the protocol writes them: `"string"`, or `["list", "number"]`.

use serde_json::{Value as Json, json};
use xcl_core::run_time::{Member, Shape, values};

use crate::Value;

/// `None` if the bytes are no type.
pub(super) fn read(bytes: &[u8]) -> Option<Shape> {
    from_json(&serde_json::from_slice(bytes).ok()?)
}

fn from_json(json: &Json) -> Option<Shape> {
    let (kind, inner) = match json {
        Json::Array(parts) => (parts.first()?.as_str()?, parts.get(1)?),
        word => (word.as_str()?, &Json::Null),
    };
    let member =
        |(name, ty): (&String, &Json)| Some(Member { name: name.clone(), shape: from_json(ty)?, ..Member::default() });
    Some(match kind {
        "dynamic" => Shape::Any,
        "string" => Shape::String,
        "number" => Shape::Number,
        "bool" => Shape::Bool,
        "list" => Shape::List(from_json(inner)?.into()),
        "set" => Shape::Set(from_json(inner)?.into()),
        "map" => Shape::Map(from_json(inner)?.into()),
        "tuple" => Shape::Tuple(inner.as_array()?.iter().map(from_json).collect::<Option<_>>()?),
        "object" => Shape::object(inner.as_object()?.iter().map(member).collect::<Option<_>>()?),
        _ => return None,
    })
}

pub(super) fn write(shape: &Shape) -> String {
    to_json(shape).to_string()
}

fn to_json(shape: &Shape) -> Json {
    match shape {
        Shape::Any => json!("dynamic"),
        Shape::String => json!("string"),
        Shape::Number => json!("number"),
        Shape::Bool => json!("bool"),
        Shape::List(inner) => json!(["list", to_json(inner)]),
        Shape::Set(inner) => json!(["set", to_json(inner)]),
        Shape::Map(inner) => json!(["map", to_json(inner)]),
        Shape::Tuple(shapes) => json!(["tuple", Json::from_iter(shapes.iter().map(to_json))]),
        Shape::Object(members) => {
            json!([
                "object",
                Json::from_iter(members.iter().map(|member| (member.name.clone(), to_json(&member.shape))))
            ])
        }
    }
}

/// The shape that a value has if it is written out: a list is a tuple, and a map an object.
pub(super) fn of_value(value: &Value) -> Shape {
    let value = values::open(value);
    let member =
        |(name, part): (&str, &Value)| Member { name: name.to_owned(), shape: of_value(part), ..Member::default() };
    match (value.as_list(), value.entries()) {
        (Some(elements), _) => Shape::Tuple(elements.iter().map(of_value).collect()),
        (_, Some(entries)) => Shape::object(entries.map(member).collect()),
        _ if value.as_str().is_some() => Shape::String,
        _ if value.as_f64().is_some() => Shape::Number,
        _ if value.as_bool().is_some() => Shape::Bool,
        _ => Shape::Any,
    }
}
