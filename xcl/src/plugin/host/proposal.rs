//! The *proposed new state*, from which a plugin plans: the configuration, with the resource's present value for each
//! computed attribute that is not configured.

use std::collections::HashMap;

use xcl_core::run_time::values::{self, field};
use xcl_core::run_time::{Member, Shape, Source};

use crate::Value;
use crate::plugin::protocol::normal::{map_members, normal, without};

fn is_computed(member: &Member) -> bool {
    member.blocks.is_none() && matches!(member.source, Source::Computed | Source::Either)
}

/// Both values are normal, and hold no secrets.
pub(super) fn proposed(shape: &Shape, config: &Value, prior: &Value) -> Value {
    map_members(shape, config, prior, &|member, config, prior| match &member.shape {
        _ if is_computed(member) && config.is_null() => {
            Some(if was_configured(member, prior) { config } else { prior }.clone())
        }
        Shape::Set(element) if !element.members().is_empty() => Some(proposed_set(element, config, prior)),
        _ => None,
    })
}

/// Whether a value holds something that only a configuration can have given it. Leaving it out then removes it.
fn was_configured(member: &Member, prior: &Value) -> bool {
    let (object, objects) = match member.shape.element() {
        Some(object) => (object, values::parts(prior)),
        None => (&member.shape, std::slice::from_ref(prior)),
    };
    let has_configured = |object_value: &Value| {
        object.members().iter().any(|inner| {
            let part = field(object_value, &inner.name);
            !part.is_null() && (!is_computed(inner) || was_configured(inner, part))
        })
    };
    member.is_nested && member.source == Source::Either && objects.iter().any(has_configured)
}

/// The elements of a set have no place, so each is paired with a prior one that it could have become.
fn proposed_set(element: &Shape, config: &Value, prior: &Value) -> Value {
    let configured_part = |value: &Value| without(element, value, is_computed).to_string();
    let mut candidates: HashMap<String, Vec<&Value>> = HashMap::new();
    values::parts(prior).iter().for_each(|prior| candidates.entry(configured_part(prior)).or_default().push(prior));
    values::map_parts(config, |config| {
        let Some(similar) = candidates.get_mut(&configured_part(config)) else { return config.clone() };
        let place = similar.iter().position(|prior| normal(element, &proposed(element, config, prior)) == **prior);
        place.map_or_else(|| config.clone(), |place| similar.remove(place).clone())
    })
}

/// What is known of a new resource without its plugin: what is configured.
pub(super) fn unplanned(shape: &Shape, config: &Value) -> Value {
    map_members(shape, config, &Value::default(), &|member, config, _| {
        let is_left_out = config.is_null() || (member.blocks.is_some() && values::parts(config).is_empty());
        is_left_out.then_some(values::UNKNOWN)
    })
}
