//! The differences between two values of one resource, by path.

use std::collections::BTreeSet;

use serde::Serialize;

use super::compared::{self, Key, with_addresses};
use super::replacement::{forces_replacement, is_empty};
use super::without_positions;
use crate::base::path::{Segment, spell};
use crate::base::text::Str;
use crate::convert::fit::actual_type;
use crate::schema::{Role, Schema, Sort, Struct, Type};
use crate::value::Value;

/// One difference in a resource, or in another entity.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Change {
    path: String,
    old: Value,
    new: Value,
    replace: bool,
    #[serde(skip)]
    computed: bool,
}

impl Change {
    /// The path of what changes, such as `listener["http"].port`.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The value before; null for something that is added.
    pub fn old_value(&self) -> &Value {
        &self.old
    }

    /// The value after; null for something that is removed. In a plan it may not be known yet.
    pub fn new_value(&self) -> &Value {
        &self.new
    }

    /// Whether the field is marked `replace`, so that this change replaces the resource.
    pub fn forces_replacement(&self) -> bool {
        self.replace
    }

    /// Whether the field is the provider's, not the configuration's.
    pub fn is_computed(&self) -> bool {
        self.computed
    }
}

/// What the fields around a value say about it.
#[derive(Clone, Copy, Default)]
struct Within {
    replace: bool,
    computed: bool,
    /// It is part of another entity, whose own options do not count here.
    copy: bool,
}

struct Differ<'a> {
    schema: &'a Schema,
    /// Whether the resource exists on both sides; if not, nothing forces a replacement.
    exists: bool,
    path: Vec<Segment>,
    changes: Vec<Change>,
}

/// How a resource differs, computed fields included. Either side is `None` where the resource does not exist.
pub fn changes(schema: &Schema, sort: Sort, old: Option<&Value>, new: Option<&Value>) -> Vec<Change> {
    let mut differ = Differ { schema, exists: old.is_some() && new.is_some(), path: Vec::new(), changes: Vec::new() };
    let [old, new] = [old, new].map(|side| side.map(without_positions).unwrap_or_default());
    differ.fields(schema.body(sort), &old, &new, Within::default());
    differ.changes
}

/// Marks the changes that lie at one of these paths, inside one or around one, as forcing a replacement.
#[cfg(feature = "apply")]
pub fn mark_as_replacing(changes: &mut [Change], paths: &[String]) {
    let is_within = |inner: &str, outer: &str| {
        inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    };
    for change in changes {
        change.replace |= paths.iter().any(|path| is_within(&change.path, path) || is_within(path, &change.path));
    }
}

/// How an output differs. Either side is `None` where it does not exist.
pub(super) fn output_changes(old: Option<&Value>, new: Option<&Value>) -> Vec<Change> {
    let [old, new] = [old, new].map(|side| side.map(without_positions).unwrap_or_default());
    if old == new {
        return Vec::new();
    }
    let secret = old.is_sensitive() || new.is_sensitive();
    let [old, new] = [old, new].map(|side| side.clone().marked_if(secret && !side.is_null()));
    vec![Change { path: "value".to_owned(), old, new, replace: false, computed: false }]
}

/// How the configuration of a resource differs from the saved resource, computed fields aside.
pub fn configured_changes(schema: &Schema, sort: Sort, saved: &Value, value: &Value) -> Vec<Change> {
    let mut all = changes(schema, sort, Some(saved), Some(&super::with_computed(schema, sort, value, Some(saved))));
    all.retain(|change| !change.computed);
    all
}

impl<'a> Differ<'a> {
    fn at(&mut self, segment: Segment, ty: Option<&Type>, old: &Value, new: &Value, within: Within) {
        self.path.push(segment);
        self.compare(ty, old, new, within);
        self.path.pop();
    }

    fn fields(&mut self, body: &Struct, old: &Value, new: &Value, within: Within) {
        // A block collected by name has its name in its path already.
        let is_keyed = matches!(self.path.last(), Some(Segment::Key(_)));
        if !body.tag.is_empty() {
            self.at(Segment::Field(body.tag.clone()), None, old.field(&body.tag), new.field(&body.tag), within);
        }
        for Key { name, field, ty } in compared::keys(self.schema, body, old, new) {
            let (old, new) = (old.field(name), new.field(name));
            let is_noise = (!self.exists && is_empty(old) && is_empty(new))
                || (field.role == Role::Label && is_keyed && (old.is_null() || new.is_null()));
            let own = Within {
                replace: within.replace || (field.replace && !(is_empty(old) && is_empty(new))),
                computed: within.computed || field.role == Role::Computed,
                copy: false,
            };
            if !is_noise {
                self.at(Segment::Field(name.clone()), Some(ty), old, new, if within.copy { within } else { own });
            }
        }
    }

    fn compare(&mut self, ty: Option<&Type>, old: &Value, new: &Value, within: Within) {
        if old.is_same(new) && new.is_known() {
            return;
        }
        let ty = ty.map(|ty| self.shared_variant(ty, old, new));
        if let Some(ty) = ty.filter(|ty| ty.nested().iter().any(|inner| matches!(inner, Type::Ref(_)))) {
            return self.compare(None, &with_addresses(ty, old), &with_addresses(ty, new), within);
        }
        let before = self.changes.len();
        let both = |has_shape: fn(&Value) -> bool| [old, new].iter().all(|side| side.is_null() || has_shape(side));
        let (objects, lists) = (both(|side| side.as_object().is_some()), both(|side| side.as_list().is_some()));
        let (ty, both_present) = (ty.map(Type::bare), !old.is_null() && !new.is_null());
        let holds_structs = ty.is_some_and(|ty| ty.body().is_some());
        match ty {
            Some(Type::Struct(body)) if objects && self.schema.structs[*body].entity => {
                self.path.push(Segment::Field(Str::from_static_str("meta")));
                self.at(
                    Segment::Field(Str::from_static_str("id")),
                    None,
                    old.field("meta").field("id"),
                    new.field("meta").field("id"),
                    within,
                );
                self.path.pop();
                return self.fields(&self.schema.structs[*body], old, new, Within { copy: true, ..within });
            }
            Some(Type::Struct(body)) if objects => self.fields(&self.schema.structs[*body], old, new, within),
            // Another order is a change of the whole map.
            _ if old.is_reordered(new) => {}
            // Another variant is one change, whatever keys the two have in common.
            Some(Type::Untagged(_)) => {}
            _ if objects && (both_present || holds_structs) => {
                let keys: BTreeSet<&Str> =
                    [old, new].into_iter().filter_map(Value::as_object).flat_map(|object| object.keys.iter()).collect();
                for key in keys {
                    self.at(
                        Segment::Key(key.clone()),
                        ty.and_then(Type::inner),
                        old.field(key),
                        new.field(key),
                        within,
                    );
                }
            }
            _ if lists && holds_structs => {
                let element = |side: &Value, index| side.parts().get(index).cloned().unwrap_or_default();
                for index in 0..old.parts().len().max(new.parts().len()) {
                    self.at(
                        Segment::Index(index),
                        ty.and_then(Type::inner),
                        &element(old, index),
                        &element(new, index),
                        within,
                    );
                }
                // Named blocks that only move in their list differ by position, and are still the same blocks.
                if !within.replace && !self.replaces(ty, old, new) {
                    self.changes[before..].iter_mut().for_each(|change| change.replace = false);
                }
            }
            _ => {}
        }
        // Two copies of whole entities may differ only in what is ignored.
        let only_ignored = both_present
            && holds_structs
            && !old.is_reordered(new)
            && old.parts().len() == new.parts().len()
            && (objects || lists);
        let is_added_or_removed =
            !both_present && self.changes[before..].iter().all(|change| change.computed && !within.computed);
        if (self.changes.len() == before && !only_ignored) || is_added_or_removed {
            self.changes.truncate(before);
            let replace =
                self.exists && !within.computed && (within.replace || (!within.copy && self.replaces(ty, old, new)));
            let secret = old.is_marked() || new.is_marked();
            let [old, new] = [old, new].map(|side| side.clone().marked_if(secret && !side.is_null()));
            self.changes.push(Change { path: spell(&self.path), old, new, replace, computed: within.computed });
        }
    }

    /// For an untagged enum, the type of the variant that both sides are, if there is one. Else `ty` itself.
    fn shared_variant<'t>(&self, ty: &'t Type, old: &Value, new: &Value) -> &'t Type
    where
        'a: 't,
    {
        let (was, is) = (actual_type(self.schema, ty, old), actual_type(self.schema, ty, new));
        match (old.is_null(), new.is_null()) {
            (true, _) => is,
            _ if new.is_null() || std::ptr::eq(was, is) => was,
            _ => ty,
        }
    }

    fn replaces(&self, ty: Option<&Type>, old: &Value, new: &Value) -> bool {
        ty.is_some_and(|ty| forces_replacement(self.schema, ty, old, new))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::*;

    /// A type with a name that replaces, a map, and a list of blocks whose `zone` replaces.
    fn schema() -> Schema {
        let field = |name: &str, role: &str, ty: Json, replace: bool| {
            json!({ "name": name, "aliases": [], "doc": "", "role": role, "type": ty, "optional": true,
                    "default": null, "deprecated": null, "volatile": false, "replace": replace })
        };
        let own = [
            field("name", "attribute", json!("string"), true),
            field("labels", "attribute", json!({ "map": "string" }), false),
            field("disk", "block", json!({ "list": { "struct": 1 } }), false),
            field("id", "computed", json!("string"), false),
        ];
        let disk =
            [field("size", "attribute", json!("string"), false), field("zone", "attribute", json!("string"), true)];
        let structs = json!([
            { "name": "Node", "doc": "", "entity": true, "fields": own },
            { "name": "Disk", "doc": "", "entity": false, "fields": disk },
        ]);
        let types = json!([{ "name": "node", "singleton": false, "provider": true, "struct": 0 }]);
        Schema::from_json(&json!({ "version": 1, "types": types, "structs": structs, "functions": {} }).to_string())
            .unwrap()
    }

    /// The path of each change, with `!` after one that replaces.
    fn paths(old: Json, new: Json) -> Vec<String> {
        let [old, new]: [Value; 2] = [old, new].map(|side| serde_json::from_value(side).unwrap());
        let found = changes(&schema(), Sort::Entity(0), Some(&old), Some(&new));
        found.iter().map(|change| format!("{}{}", change.path, if change.replace { "!" } else { "" })).collect()
    }

    #[test]
    fn a_change_is_named_by_its_deepest_path() {
        assert_eq!(paths(json!({ "name": "a" }), json!({ "name": "a" })), [""; 0]);
        assert_eq!(paths(json!({ "name": "a", "id": "1" }), json!({ "name": "b", "id": "2" })), ["name!", "id"]);
        let labels = |labels: Json| json!({ "labels": labels });
        let changed = paths(labels(json!({ "a": "1", "b": "1" })), labels(json!({ "b": "1", "c": "1" })));
        assert_eq!(changed, ["labels[\"a\"]", "labels[\"c\"]"]);
    }

    #[test]
    fn an_added_block_replaces_only_if_it_has_a_value_that_does() {
        let disks = |disks: Json| json!({ "disk": disks });
        assert_eq!(paths(disks(json!([])), disks(json!([{ "size": "1" }]))), ["disk[0].size"]);
        assert_eq!(paths(disks(json!([])), disks(json!([{ "zone": "eu" }]))), ["disk[0].zone!"]);
    }
}
