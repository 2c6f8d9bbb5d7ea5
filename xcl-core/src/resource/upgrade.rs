//! Reads a stored value as the program's types are today.

use crate::base::limits::Limits;
use crate::base::text::Str;
use crate::convert::fit::Fitter;
use crate::schema::{Schema, Sort, Struct, Type};
use crate::value::{Value, collection};

/// A stored value as today's struct has it: fields that were added have their defaults, fields and variants that were
/// renamed are found by their aliases, fields that are gone are dropped, and secrets are marked where the struct has
/// them now.
pub fn upgrade(schema: &Schema, sort: Sort, stored: &Value) -> Value {
    if matches!(sort, Sort::Entity(_)) { upgrade_struct(schema, schema.body(sort), stored) } else { stored.clone() }
}

fn upgrade_struct(schema: &Schema, body: &Struct, stored: &Value) -> Value {
    let upgrade_key = |key: &Str| {
        let Some((_, field)) = body.field(key) else { return stored.field(key).clone() };
        match field.names().find_map(|name| stored.get(name)) {
            Some(value) => upgrade_value(schema, &field.ty, value),
            None => Fitter::new(schema, &Limits::DEFAULT, Value::NULL).omitted(field).unwrap_or_default(),
        }
    };
    let role = if body.entity { collection::Role::Entity } else { collection::Role::Plain };
    let value = body.value(body.keys.iter().map(upgrade_key).collect(), role);
    let Some(rest) = &body.rest else { return value };
    let entries = body.rest_entries(stored).map(|(key, part)| (key.clone(), part.clone()));
    body.with_rest(&value, &upgrade_value(schema, &rest.ty, &Value::object(entries.collect())))
}

fn upgrade_value(schema: &Schema, ty: &Type, stored: &Value) -> Value {
    let plain = stored.unmarked();
    match ty {
        _ if plain.is_null() => Value::NULL,
        Type::Optional(inner) | Type::Restricted(inner, _) => upgrade_value(schema, inner, stored),
        Type::Sensitive(inner) => upgrade_value(schema, inner, plain).marked_if(true),
        // State keeps a set as a list.
        Type::Set(inner) if plain.as_list().is_some() => {
            Value::set(plain.parts().iter().map(|part| upgrade_value(schema, inner, part)).collect())
        }
        Type::List(_) | Type::Set(_) | Type::Map(_) | Type::Tuple(_) => {
            ty.map_parts(plain, |ty, part| upgrade_value(schema, ty, part))
        }
        Type::Struct(index) if plain.as_object().is_some() => match schema.body_of(&schema.structs[*index], plain) {
            // Its variant is gone, so nothing says which of its parts are secrets but their own marks.
            body if body.is_enum() => stored.clone(),
            body => upgrade_struct(schema, body, plain),
        },
        Type::Choice(choices) => {
            let renamed =
                choices.iter().find(|choice| choice.aliases.iter().any(|alias| plain.as_str() == Some(alias)));
            renamed.map_or_else(|| stored.reveal(), |choice| Value::string(choice.name.clone()))
        }
        Type::Foreign { .. } => stored.clone(),
        _ => stored.reveal(),
    }
}
