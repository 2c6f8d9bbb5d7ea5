//! The differences between two values of one resource, by path.

use std::collections::BTreeSet;

use serde::Serialize;

use super::without_positions;
use crate::base::path::{Segment, spell};
use crate::base::text::Str;
use crate::schema::{Role, Schema, Sort, Struct, Type};
use crate::value::Value;

/// One difference in a resource.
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

/// How the configuration of a resource differs from the saved resource, computed fields aside.
pub fn configured_changes(schema: &Schema, sort: Sort, saved: &Value, value: &Value) -> Vec<Change> {
    let mut all = changes(schema, sort, Some(saved), Some(&super::with_computed(schema, sort, value, Some(saved))));
    all.retain(|change| !change.computed);
    all
}

fn is_empty(value: &Value) -> bool {
    value.is_null() || (value.parts().is_empty() && (value.as_list().is_some() || value.as_object().is_some()))
}

impl Differ<'_> {
    fn at(&mut self, segment: Segment, ty: Option<&Type>, old: &Value, new: &Value, within: Within) {
        self.path.push(segment);
        self.compare(ty, old, new, within);
        self.path.pop();
    }

    fn fields(&mut self, body: &Struct, old: &Value, new: &Value, within: Within) {
        // A block collected by name has its name in its path already.
        let is_keyed = matches!(self.path.last(), Some(Segment::Key(_)));
        for field in body.fields.iter().filter(|field| field.slot.is_some()) {
            let (old, new) = (old.field(&field.name), new.field(&field.name));
            let is_noise = (!self.exists && is_empty(old) && is_empty(new))
                || (field.role == Role::Label && is_keyed && (old.is_null() || new.is_null()));
            let own = Within {
                replace: within.replace || field.replace,
                computed: within.computed || field.role == Role::Computed,
                copy: false,
            };
            if !is_noise {
                self.at(
                    Segment::Field(field.name.clone()),
                    Some(&field.ty),
                    old,
                    new,
                    if within.copy { within } else { own },
                );
            }
        }
    }

    fn compare(&mut self, ty: Option<&Type>, old: &Value, new: &Value, within: Within) {
        if old == new && new.is_known() {
            return;
        }
        let before = self.changes.len();
        let both = |has_shape: fn(&Value) -> bool| [old, new].iter().all(|side| side.is_null() || has_shape(side));
        let (objects, lists) = (both(|side| side.as_object().is_some()), both(|side| side.as_list().is_some()));
        let (ty, both_present) = (ty.map(Type::bare), !old.is_null() && !new.is_null());
        let holds_structs = ty.is_some_and(|ty| ty.body().is_some());
        match ty {
            Some(Type::Struct(body)) if objects && self.schema.structs[*body].entity => {
                self.path.push(Segment::Field(Str::new_static("meta")));
                self.at(
                    Segment::Field(Str::new_static("id")),
                    None,
                    old.field("meta").field("id"),
                    new.field("meta").field("id"),
                    within,
                );
                self.path.pop();
                return self.fields(&self.schema.structs[*body], old, new, Within { copy: true, ..within });
            }
            Some(Type::Struct(body)) if objects => self.fields(&self.schema.structs[*body], old, new, within),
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
            }
            _ => {}
        }
        // Two copies of whole entities may differ only in what is ignored.
        let only_ignored =
            both_present && holds_structs && old.parts().len() == new.parts().len() && (objects || lists);
        let is_added_or_removed =
            !both_present && self.changes[before..].iter().all(|change| change.computed && !within.computed);
        if (self.changes.len() == before && !only_ignored) || is_added_or_removed {
            self.changes.truncate(before);
            let replace = self.exists
                && !within.computed
                && (within.replace || (!within.copy && self.replaces_inside(ty, old, new)));
            let secret = old.is_marked() || new.is_marked();
            let [old, new] = [old, new].map(|side| side.clone().marked_if(secret && !side.is_null()));
            self.changes.push(Change { path: spell(&self.path), old, new, replace, computed: within.computed });
        }
    }

    /// Whether a `replace` field may change inside a value that is shown as a whole.
    fn replaces_inside(&self, ty: Option<&Type>, old: &Value, new: &Value) -> bool {
        if !old.is_marked() && !new.is_marked() {
            return self.holds_replace(ty, 0);
        }
        let mut inside = Differ { path: Vec::new(), changes: Vec::new(), ..*self };
        inside.compare(ty, old.unmarked(), new.unmarked(), Within::default());
        inside.changes.iter().any(Change::forces_replacement)
    }

    fn holds_replace(&self, ty: Option<&Type>, depth: usize) -> bool {
        let body =
            ty.and_then(Type::body).map(|body| &self.schema.structs[body]).filter(|body| !body.entity && depth < 4);
        body.is_some_and(|body| {
            body.fields.iter().any(|field| field.replace || self.holds_replace(Some(&field.ty), depth + 1))
        })
    }
}
