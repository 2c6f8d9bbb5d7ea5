//! Reads a stored value as the program's types are today.

use std::collections::BTreeMap;

use crate::base::limits::Limits;
use crate::base::text::Str;
use crate::convert::fit::{Fitter, variant_of};
use crate::schema::{Schema, Sort, Struct, Type};
use crate::value::meta::BUILT_IN;
use crate::value::scrub::scrub;
use crate::value::{Value, collection};

/// A stored entity as today's struct has it.
pub struct Upgraded {
    /// Fields that were added have their defaults, fields and variants that were renamed are found by their aliases,
    /// and secrets are marked where the struct has them now.
    pub value: Value,
    /// The fields, such as `disk.serial`, that held a value and that the struct lacks. It is empty if the struct has a
    /// higher version, since that drops them on purpose.
    pub lost: Vec<String>,
}

/// The version that entities of this sort are saved with.
pub fn version(schema: &Schema, sort: Sort) -> u32 {
    schema.kind(sort).version.number
}

/// Reads an entity that was stored with a version. The error is that of the program's `upgrade`, without secrets.
pub fn upgrade(schema: &Schema, sort: Sort, stored: &Value, stored_version: u32) -> Result<Upgraded, String> {
    // Only its provider knows how such a type has changed.
    if schema.is_run_time(sort) {
        return Ok(Upgraded { value: stored.clone(), lost: Vec::new() });
    }
    let version = schema.kind(sort).version;
    let is_older = stored_version < version.number;
    let mut stored = stored.clone();
    if let (true, Some(convert), Some(object)) = (is_older, version.upgrade, stored.as_object()) {
        let (built_in, own): (Vec<_>, Vec<_>) = object.cloned().partition(|(key, _)| BUILT_IN.contains(&key.as_str()));
        let mut fields: BTreeMap<String, Value> = own.into_iter().map(|(key, part)| (key.to_string(), part)).collect();
        convert(stored_version, &mut fields).map_err(|message| scrub(&message, [&stored]))?;
        stored = Value::object(fields.into_iter().map(|(key, part)| (key.into(), part)).chain(built_in).collect());
    }
    let mut reader = Reader { schema, path: Vec::new(), lost: Vec::new() };
    let value = reader.fields(schema.body(sort), &stored);
    Ok(Upgraded { value, lost: if is_older { Vec::new() } else { reader.lost } })
}

/// Whether a value is null, empty, zero or false, so that nothing is lost with it.
fn says_nothing(value: &Value) -> bool {
    let value = value.unmarked();
    super::replacement::is_empty(value)
        || matches!(value.as_str(), Some("" | "0s"))
        || value.as_bool() == Some(false)
        || value.as_i64() == Some(0)
}

struct Reader<'a> {
    schema: &'a Schema,
    /// The names of the fields that lead to the value that is being read.
    path: Vec<&'a str>,
    lost: Vec<String>,
}

impl<'a> Reader<'a> {
    fn fields(&mut self, body: &'a Struct, stored: &Value) -> Value {
        self.note_lost_fields(body, stored);
        let values = body.keys.iter().map(|key| self.field(body, key, stored)).collect();
        let value = body.value(values, if body.entity { collection::Role::Entity } else { collection::Role::Plain });
        let Some(rest) = &body.rest else { return value };
        let entries = body.rest_entries(stored).map(|(key, part)| (key.clone(), part.clone()));
        body.with_rest(&value, &self.value(&rest.ty, &Value::object(entries.collect())))
    }

    fn field(&mut self, body: &'a Struct, key: &Str, stored: &Value) -> Value {
        let Some((_, field)) = body.field(key) else { return stored.field(key).clone() };
        let Some(value) = field.names().find_map(|name| stored.get(name)) else {
            return Fitter::new(self.schema, &Limits::DEFAULT, Value::NULL).omitted(field).unwrap_or_default();
        };
        self.path.push(&field.name);
        let value = self.value(&field.ty, value);
        self.path.pop();
        value
    }

    fn note_lost_fields(&mut self, body: &Struct, stored: &Value) {
        for (key, value) in stored.as_object().into_iter().flat_map(|object| object.iter()) {
            let is_read = match body.field(key) {
                // Where state has a field under two of its names, only the first is read.
                Some((_, field)) => {
                    field.slot.is_some() && field.names().find(|name| stored.get(name).is_some()) == Some(key)
                }
                None => body.slot(key).is_some() || body.rest.is_some(),
            };
            if !is_read && !says_nothing(value) {
                let path = [&self.path[..], &[key.as_str()]].concat().join(".");
                if !self.lost.contains(&path) {
                    self.lost.push(path);
                }
            }
        }
    }

    fn value(&mut self, ty: &Type, stored: &Value) -> Value {
        let (schema, plain) = (self.schema, stored.unmarked());
        match ty {
            _ if plain.is_null() => Value::NULL,
            Type::Optional(inner) | Type::Restricted(inner, _) => self.value(inner, stored),
            Type::Sensitive(inner) => self.value(inner, plain).marked_if(true),
            // State keeps a set as a list.
            Type::Set(inner) if plain.as_list().is_some() => {
                Value::set(plain.parts().iter().map(|part| self.value(inner, part)).collect())
            }
            Type::List(_) | Type::Set(_) | Type::Map(_) | Type::Tuple(_) => {
                ty.map_parts(plain, |ty, part| self.value(ty, part))
            }
            Type::Struct(index) if plain.as_object().is_some() => {
                match schema.body_of(&schema.structs[*index], plain) {
                    // Its variant is gone, so nothing says which of its parts are secrets but their own marks.
                    body if body.is_enum() => stored.clone(),
                    body => self.fields(body, plain),
                }
            }
            // It was saved when the field had the type that is now the struct's shorthand.
            Type::Struct(index) if schema.structs[*index].is_shorthand(stored) => {
                self.value(ty, &schema.structs[*index].expand_shorthand(stored))
            }
            Type::Untagged(index) => {
                let read = variant_of(schema, *index, stored).map(|variant| self.value(&variant.ty, stored));
                // If the variant is in doubt, what was a secret stays one.
                let may_be_secret = stored.is_sensitive() && schema.structs[*index].holds_secret();
                read.filter(|read| read.is_sensitive() || !may_be_secret).unwrap_or_else(|| stored.clone())
            }
            Type::Choice(choices) => {
                let renamed =
                    choices.iter().find(|choice| choice.aliases.iter().any(|alias| plain.as_str() == Some(alias)));
                renamed.map_or_else(|| stored.reveal(), |choice| Value::string(choice.name.clone()))
            }
            Type::Foreign { .. } => stored.clone(),
            _ => stored.reveal(),
        }
    }
}
