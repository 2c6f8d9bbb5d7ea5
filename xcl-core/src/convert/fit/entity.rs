//! Fields that take an entity: whole, or as a reference to it.

use super::Fitter;
use crate::base::text::clip;
use crate::convert::reference::{meta_of, reference_to};
use crate::schema::{Kind, Type};
use crate::value::Value;
use crate::value::error::{ValueError, refuse_secret};

/// Whether the type is a reference, and the value a disabled entity.
pub(super) fn is_disabled_target(ty: &Type, value: &Value) -> bool {
    match ty {
        Type::Restricted(inner, _) => is_disabled_target(inner, value),
        Type::Ref(_) => is_disabled(value) && meta_of(value).is_some(),
        _ => false,
    }
}

fn is_disabled(entity: &Value) -> bool {
    entity.field("disabled").as_bool() == Some(true)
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

impl<'a> Fitter<'a> {
    /// The kind of the entity that a value is. `wanted` says what the field takes.
    fn kind_of(&self, value: &Value, wanted: impl FnOnce() -> String) -> Result<&'a Kind, ValueError> {
        let text = |key| value.field("meta").field(key).as_str().unwrap_or_default();
        let kind = self.schema.kinds.iter().find(|kind| kind.name == text("type") && kind.subtype == text("subtype"));
        kind.ok_or_else(|| {
            let holds_entities = !value.parts().is_empty() && value.parts().iter().all(|part| meta_of(part).is_some());
            let error = value.unfit(wanted());
            match value.as_object() {
                _ if value.is_null() => error,
                Some(_) if holds_entities => {
                    error.note("a block with `for_each` is an object of entities: pick one by its key")
                }
                None if holds_entities => error.note("this field takes one entity, so write it without brackets"),
                _ => error.note("write the entity's address alone, without quotes"),
            }
        })
    }

    /// A whole entity fits only a field of its own type, and only while it is enabled.
    pub(super) fn whole_entity(&mut self, body: usize, value: &Value) -> Result<Value, ValueError> {
        let wanted = || format!("a whole {} entity", self.schema.titles_of(&[body]));
        let kind = self.kind_of(value, wanted)?;
        if !self.schema.is_of_type(kind, body) {
            return Err(other_type(&wanted(), kind));
        }
        if is_disabled(value) {
            return Err(refuse_disabled(value));
        }
        if value.get("disabled").is_none() {
            let error = ValueError::invalid(format!("expected {}, found only a reference to one", wanted()));
            return Err(error.note("the field that this is read from holds an address alone; name the entity itself"));
        }
        Ok(self.object(&self.schema.structs[kind.body], value.to_object()?))
    }

    /// A reference keeps only the entity's `meta`, so that it costs the same whatever the entity holds.
    pub(super) fn reference(&mut self, targets: &[usize], value: &Value) -> Result<Value, ValueError> {
        let wanted = || match targets {
            [] => "an entity".to_owned(),
            _ => format!("an entity of type {}", self.schema.titles_of(targets)),
        };
        let kind = self.kind_of(value, wanted)?;
        let meta = meta_of(value).ok_or_else(|| value.unfit(wanted()))?;
        if !targets.is_empty() && !targets.iter().any(|target| self.schema.is_of_type(kind, *target)) {
            return Err(other_type(&wanted(), kind));
        }
        if is_disabled(value) {
            return Err(refuse_disabled(value));
        }
        Ok(reference_to(meta.clone()))
    }
}

fn other_type(wanted: &str, found: &Kind) -> ValueError {
    ValueError::invalid(format!("expected {wanted}, found an entity of type {}", found.title()))
}
