//! Fields that take an entity: whole, or as a reference to it.

use std::rc::Rc;

use super::Fitter;
use super::caller::EntityType;
use crate::base::text::clip;
use crate::base::words::DISABLED;
use crate::convert::reference::{meta_of, reference_to};
use crate::schema::{Kind, Schema, Type};
use crate::value::Value;
use crate::value::error::{ValueError, refuse_secret};
use crate::value::meta::DISABLED_SET_ASIDE;

/// Whether the type is a reference, and the value a disabled entity.
pub(super) fn is_disabled_target(ty: &Type, value: &Value) -> bool {
    match ty {
        Type::Restricted(inner, _) => is_disabled_target(inner, value),
        Type::Ref(_) => is_disabled(value) && meta_of(value).is_some(),
        _ => false,
    }
}

fn is_disabled(entity: &Value) -> bool {
    entity.field(DISABLED).as_bool() == Some(true) && entity.get(DISABLED_SET_ASIDE).is_none()
}

fn refuse_disabled(entity: &Value) -> ValueError {
    let address = entity.field("meta").field("id").as_str().unwrap_or_default();
    ValueError::invalid("the entity is disabled").detailed(format!("{} is disabled", clip(address)))
}

pub(super) fn refuse_secret_reference() -> ValueError {
    refuse_secret().note(
        "a function's result is sensitive if an entity that it is given holds a secret; a list that is written out, \
        or made by `for`, is not",
    )
}

pub(super) fn registered_types(schema: &Schema) -> Rc<[EntityType]> {
    let describe = |kind: &Kind| EntityType {
        name: kind.name.clone(),
        subtype: kind.subtype.clone(),
        id: schema.structs[kind.body].id,
    };
    schema.kinds.iter().map(describe).collect()
}

impl<'a> Fitter<'a> {
    /// Checks that a value is an enabled entity of one of these structs, or of any if there are none. `wanted` says so
    /// in words.
    fn check_entity(&self, bodies: &[usize], value: &Value, wanted: impl Fn() -> String) -> Result<(), ValueError> {
        let meta = meta_of(value).ok_or_else(|| no_entity(value, wanted()))?;
        let [name, subtype] = ["type", "subtype"].map(|key| meta.field(key).as_str().unwrap_or_default());
        let is_wanted = match &self.entity_types {
            Some(types) => {
                let found = types.iter().find(|known| known.name == name && known.subtype == subtype);
                // Outside a load, nothing tells which Rust type an entity has.
                found.is_none_or(|found| bodies.iter().any(|body| self.schema.structs[*body].id == found.id))
            }
            None => {
                let found = self.schema.kinds.iter().find(|kind| kind.name == name && kind.subtype == subtype);
                let found = found.ok_or_else(|| no_entity(value, wanted()))?;
                bodies.iter().any(|body| self.schema.is_of_type(found, *body))
            }
        };
        if !is_wanted && !bodies.is_empty() {
            let found = if subtype.is_empty() { name.to_owned() } else { format!("{name}.{subtype}") };
            return Err(ValueError::invalid(format!("expected {}, found an entity of type {found}", wanted())));
        }
        if is_disabled(value) { Err(refuse_disabled(value)) } else { Ok(()) }
    }

    /// A whole entity fits only a field of its own type, and only while it is enabled.
    pub(super) fn whole_entity(&mut self, body: usize, value: &Value) -> Result<Value, ValueError> {
        let wanted = || format!("a whole {} entity", self.schema.titles_of(&[body]));
        self.check_entity(&[body], value, wanted)?;
        if value.get(DISABLED).is_none() {
            let error = ValueError::invalid(format!("expected {}, found only a reference to one", wanted()));
            return Err(error.note("the field that this is read from holds an address alone; name the entity itself"));
        }
        Ok(self.object(self.schema.body_of(&self.schema.structs[body], value), value.to_object()?))
    }

    /// A reference keeps only the entity's `meta`, so that it costs the same whatever the entity holds.
    pub(super) fn reference(&mut self, targets: &[usize], value: &Value) -> Result<Value, ValueError> {
        let wanted = || match targets {
            [] => "an entity".to_owned(),
            _ => format!("an entity of type {}", self.schema.titles_of(targets)),
        };
        self.check_entity(targets, value, wanted)?;
        Ok(reference_to(meta_of(value).cloned().unwrap_or_default()))
    }
}

/// Checks that a value is an entity whose block has a keyword.
pub(super) fn check_keyword(keyword: &str, value: &Value) -> Result<(), ValueError> {
    let wanted = format!("an entity of type {keyword}");
    match meta_of(value).and_then(|meta| meta.field("type").as_str()) {
        Some(found) if found == keyword => Ok(()),
        Some(found) => Err(ValueError::invalid(format!("expected {wanted}, found an entity of type {found}"))),
        None => Err(no_entity(value, wanted)),
    }
}

/// The error for a value that is no entity. `wanted` says what the field takes.
fn no_entity(value: &Value, wanted: String) -> ValueError {
    let holds_entities = !value.parts().is_empty() && value.parts().iter().all(|part| meta_of(part).is_some());
    let error = value.unfit(wanted);
    match value.as_object() {
        _ if value.is_null() => error,
        Some(_) if holds_entities => {
            error.note("a block with `for_each` is an object of entities: pick one by its key")
        }
        None if holds_entities => error.note("this field takes one entity, so write it without brackets"),
        _ => error.note("write the entity's address alone, without quotes"),
    }
}
