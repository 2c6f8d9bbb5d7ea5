//! Lists, sets, tuples and maps.

use foldhash::HashSet;

use super::Fitter;
use super::entity::is_disabled_target;
use crate::base::path::Segment;
use crate::base::sorting;
use crate::base::text::clip;
use crate::schema::Type;
use crate::value::error::{FaultKind, ValueError};
use crate::value::unify::to_set;
use crate::value::{Value, collection};

impl Fitter<'_> {
    /// The elements of a list, without the disabled entities among references.
    pub(super) fn elements(&mut self, ty: &Type, value: &Value) -> Result<Vec<Value>, ValueError> {
        let items = value.to_list().map_err(|mut error| {
            let takes_objects = matches!(ty.bare(), Type::Struct(_) | Type::Ref(_) | Type::Map(_));
            if !value.is_null() && (value.as_object().is_none() || takes_objects) {
                error.0.kind = FaultKind::NotAList;
            }
            error
        })?;
        let mut fitted = Vec::with_capacity(items.len());
        for (index, item) in items.iter().enumerate() {
            if !is_disabled_target(ty, item) {
                fitted.push(self.inside(Segment::Index(index), |this| this.value(ty, item)));
            }
        }
        Ok(fitted)
    }

    pub(super) fn set(&mut self, ty: &Type, value: &Value) -> Result<Value, ValueError> {
        let mut items = self.elements(ty, value)?;
        if !items.iter().all(Value::is_known) {
            return Ok(Value::UNKNOWN.marked_if(self.takes_secrets && value.is_sensitive()));
        }
        if !matches!(ty.bare(), Type::Ref(_)) {
            return Ok(to_set(items));
        }
        // References are equal and ordered by their addresses, wherever their blocks are written.
        let address = |reference: &Value| reference.field("meta").field("id").clone();
        sorting::sort_by(&mut items, |a, b| address(a).order(&address(b)));
        items.dedup_by_key(|reference| address(reference));
        Ok(Value::set(items))
    }

    pub(super) fn tuple(&mut self, members: &[Type], value: &Value) -> Result<Value, ValueError> {
        let items = value.to_list_of(members.len())?.iter().zip(members).enumerate();
        let fitted = items.map(|(index, (item, ty))| self.inside(Segment::Index(index), |this| this.value(ty, item)));
        Ok(Value::list(fitted.collect()))
    }

    pub(super) fn map(&mut self, ty: &Type, value: &Value) -> Result<Value, ValueError> {
        let object = value.to_object()?;
        if object.values().iter().any(|item| is_disabled_target(ty, item)) {
            let enabled = object.cloned_in_order().filter(|(_, item)| !is_disabled_target(ty, item));
            return self.map(ty, &Value::object_in_order(enabled.collect()));
        }
        let items =
            object.iter().map(|(key, item)| self.inside(Segment::Key(key.clone()), |this| this.value(ty, item)));
        Ok(object.with_converted(items.collect(), collection::Role::Plain).with_order_mattering(ty.is_in_order()))
    }

    /// A map with each key converted to a type, and then written as text again.
    pub(super) fn keys(&mut self, ty: &Type, map: &Value) -> Value {
        let Some(object) = map.as_object() else { return map.clone() };
        let mut entries = Vec::with_capacity(object.keys.len());
        let mut seen = HashSet::default();
        // A key is always written as text.
        let was_exact = std::mem::take(&mut self.is_exact);
        for (written, item) in object.in_written_order() {
            let errors = self.errors.len();
            self.inside(Segment::Key(written.clone()), |this| {
                let converted = this.value(ty, &Value::string(written.clone()));
                let key = converted.to_text().unwrap_or_else(|_| written.clone());
                if !seen.insert(key.clone()) {
                    let error = ValueError::invalid("another key means the same");
                    this.fail(error.detailed(format!("another key means `{}` too", clip(&key))));
                }
                entries.push((key, item.clone()));
            });
            self.errors[errors..].iter_mut().for_each(ValueError::blame_key);
        }
        self.is_exact = was_exact;
        Value::object_in_order(entries).with_order_mattering(map.order_matters())
    }
}

/// A fitted list of this type, with only the first of its equal elements.
pub(super) fn distinct(ty: &Type, list: &Value) -> Value {
    let Some(items) = list.as_list().filter(|_| list.is_known()) else { return Value::UNKNOWN };
    // References are equal by their addresses.
    let identity =
        |index: &usize| if ty.holds_refs() { items[*index].field("meta").field("id") } else { &items[*index] };
    let mut kept: Vec<usize> = (0..items.len()).collect();
    sorting::sort_by(&mut kept, |a, b| identity(a).order(identity(b)));
    kept.dedup_by(|a, b| identity(a) == identity(b));
    sorting::sort(&mut kept);
    Value::list(kept.into_iter().map(|index| items[index].clone()).collect())
}
