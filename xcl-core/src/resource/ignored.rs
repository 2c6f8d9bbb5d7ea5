//! What `ignore_changes` does to a configured value.

use crate::base::path::Segment;
use crate::run::Lifecycle;
use crate::value::Value;
use crate::value::meta::BUILT_IN;

/// The configured value, with what the resource has now at each path that its lifecycle ignores.
pub fn with_ignored(lifecycle: &Lifecycle, configured: &Value, present: &Value) -> Value {
    if let Some(present) = present.as_object().filter(|_| lifecycle.ignores_all) {
        return present
            .map(|key, part| if BUILT_IN.contains(&key.as_str()) { configured.field(key) } else { part }.clone());
    }
    lifecycle.ignore_changes.iter().fold(configured.clone(), |value, path| keep(path, &value, present))
}

fn keep(path: &[Segment], configured: &Value, present: &Value) -> Value {
    let Some((step, rest)) = path.split_first() else { return present.clone() };
    let (plain, had) = (configured.unmarked(), present.unmarked());
    let kept = match (step, plain.as_object(), plain.as_list()) {
        // A block that is only now added has no present value to keep.
        (Segment::Field(_), ..) if had.is_null() => return configured.clone(),
        (Segment::Field(name) | Segment::Key(name), Some(object), _) if object.get(name).is_some() => {
            if had.get(name).is_some() {
                object.map(|key, part| if key == name { keep(rest, part, had.field(name)) } else { part.clone() })
            } else if rest.is_empty() && matches!(step, Segment::Key(_)) {
                let others = object.cloned_in_order().filter(|(key, _)| key != name);
                Value::object_in_order(others.collect()).with_order_mattering(plain.order_matters())
            } else {
                return configured.clone();
            }
        }
        // A key that something else has added to a map stays.
        (Segment::Key(name), object, _) if rest.is_empty() && (object.is_some() || plain.is_null()) => {
            let Some(added) = had.get(name) else { return configured.clone() };
            let entries = object.into_iter().flat_map(|object| object.cloned_in_order());
            let with_added = Value::object_in_order(entries.chain([(name.clone(), added.clone())]).collect());
            with_added.with_order_mattering(plain.order_matters())
        }
        (Segment::Index(index), _, Some(list)) if *index < list.len().min(had.parts().len()) => {
            let mut list = list.to_vec();
            list[*index] = keep(rest, &list[*index], &had.parts()[*index]);
            Value::list(list)
        }
        _ => return configured.clone(),
    };
    kept.marked_if(configured.is_marked() || present.is_marked())
}
