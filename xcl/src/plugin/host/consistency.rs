//! Whether a plugin keeps its word. No answer here quotes a value.

use xcl_core::run_time::values::{self, field, open};
use xcl_core::run_time::{Segment, Shape, spell};

use crate::Value;

/// The path of a member in which `actual` is not what `promised` knew.
pub(super) fn broken_promise(shape: &Shape, promised: &Value, actual: &Value) -> Option<String> {
    let mut path = first_difference(shape, promised, actual)?;
    path.reverse();
    Some(spell(&path))
}

/// The path runs from the inside out.
fn first_difference(shape: &Shape, promised: &Value, actual: &Value) -> Option<Vec<Segment>> {
    let (promised, actual) = (open(promised), open(actual));
    let (promised_parts, actual_parts) = (values::parts(promised), values::parts(actual));
    match shape {
        _ if values::is_unknown(promised) || promised == actual => None,
        Shape::Object(members) if promised.entries().is_some() && actual.entries().is_some() => {
            members.iter().find_map(|member| {
                let mut path =
                    first_difference(&member.shape, field(promised, &member.name), field(actual, &member.name))?;
                path.push(Segment::Field(member.name.as_str().into()));
                Some(path)
            })
        }
        _ if promised.is_known() => Some(Vec::new()),
        // Nothing tells which element an unknown one of a set has become.
        Shape::Set(_) => None,
        _ if promised_parts.len() != actual_parts.len() => Some(Vec::new()),
        _ => {
            let inner = shape.element().unwrap_or(&Shape::Any);
            promised_parts
                .iter()
                .zip(actual_parts)
                .find_map(|(promised, actual)| first_difference(inner, promised, actual))
        }
    }
}

/// An attribute that is configured, and that a plan gives neither that value nor the one that it has.
pub(super) fn overruled<'s>(shape: &'s Shape, config: &Value, prior: &Value, planned: &Value) -> Option<&'s str> {
    let attributes =
        shape.members().iter().filter(|member| member.blocks.is_none() && !member.is_nested && !member.is_write_only);
    attributes.map(|member| member.name.as_str()).find(|name| {
        let [config, prior, planned] = [config, prior, planned].map(|value| field(value, name));
        !config.is_null() && config.is_known() && planned != config && (planned != prior || prior.is_null())
    })
}

/// Whether the part at a path differs between two values.
pub(super) fn differs_at(path: &[Segment], prior: &Value, planned: &Value) -> bool {
    let part_of = |whole: &Value| {
        path.iter().fold(whole.clone(), |value, segment| match segment {
            _ if values::is_unknown(&value) => value,
            Segment::Field(name) | Segment::Key(name) => field(&value, name).clone(),
            Segment::Index(index) => values::parts(&value).get(*index).cloned().unwrap_or_default(),
        })
    };
    part_of(prior) != part_of(planned)
}
