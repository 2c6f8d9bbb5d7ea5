//! A schema as versioned JSON, and back.
//!
//! What calls serde_json is `#[inline]`, so that serde's code for the schema is compiled only in a program that uses it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{DefaultValue, Field, Function, Kind, Role, Scalar, Schema, Struct, Type};
use crate::base::identifier::is_identifier;
use crate::base::text::Str;
use crate::diagnostic::{Code, Problem};
use crate::value::meta::BUILT_IN;
use crate::value::{SENSITIVE, Value};

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Document {
    version: u64,
    types: Vec<Kind>,
    structs: Vec<Struct>,
    functions: BTreeMap<Str, Function>,
    /// The place of their struct.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    settings: Option<usize>,
}

#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

/// In an object of its own, so that a default of null is told from no default.
#[derive(Serialize, Deserialize)]
struct Wrapped {
    value: Value,
}

impl Serialize for DefaultValue {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.get().map(|value| Wrapped { value }).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for DefaultValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        /// A secret default was written as its marker, and stays a secret whose value is not known.
        fn restore(value: &Value) -> Value {
            if value.as_str() == Some(SENSITIVE) { Value::UNKNOWN.marked_if(true) } else { value.map_parts(restore) }
        }
        Wrapped::deserialize(deserializer).map(|wrapped| DefaultValue::Fixed(restore(&wrapped.value)))
    }
}

impl Schema {
    /// The schema as JSON.
    #[inline]
    pub fn to_json(&self) -> Result<String, Problem> {
        let Schema { kinds: types, structs, functions, settings, .. } = self.clone();
        let settings = settings.map(|settings| settings.body);
        serde_json::to_string_pretty(&Document { version: VERSION, types, structs, functions, settings })
            .map_err(|error| Problem::new(Code::Schema, format!("cannot write the schema: a default is {error}")))
    }

    /// The schema that some JSON describes. It has no Rust types, validators or function bodies.
    #[inline]
    pub fn from_json(json: &str) -> Result<Schema, Problem> {
        Schema::read(json.trim_start_matches(crate::base::source::BOM))
            .map_err(|why| Problem::new(Code::Schema, format!("cannot read the schema: {why}")))
    }

    #[inline]
    fn read(json: &str) -> Result<Schema, String> {
        let Versioned { version } = serde_json::from_str(json).map_err(|error| error.to_string())?;
        if version != VERSION {
            return Err(format!("it is of version {version}, and this release reads version {VERSION}"));
        }
        let Document { types, structs, functions, settings, .. } =
            serde_json::from_str(json).map_err(|error| error.to_string())?;
        let mut schema = Schema { structs, is_detached: true, ..Schema::default() };
        for body in &schema.structs {
            schema.check_struct(body).map_err(|why| format!("in the struct {}, {why}", body.name))?;
        }
        (0..schema.structs.len()).for_each(|index| schema.link_variants(index));
        schema.structs.iter_mut().for_each(Struct::lay_out);
        schema.check_structs(0)?;
        schema.mark_fields(0);
        for kind in types {
            schema
                .new_kind(&kind.title(), kind.singleton)
                .map_err(|why| format!("for the type `{}`, {why}", kind.title()))?;
            if kind.name.contains('.')
                || !schema.structs.get(kind.body).is_some_and(|body| body.entity && !body.is_enum())
            {
                return Err(format!("the type `{}` has no entity struct", kind.title()));
            }
            if kind.run_time.as_ref().and_then(|kind| kind.settings).is_some_and(|at| at as usize >= schema.kinds.len())
            {
                return Err(format!("the provider of the type `{}` has no settings", kind.title()));
            }
            schema.kinds.push(kind);
        }
        if let Some(body) = settings {
            if schema.structs.get(body).is_none_or(|body| body.entity || body.is_enum()) {
                return Err("the settings have no struct".to_owned());
            }
            schema.settings = Some(Kind::settings(body));
        }
        for (name, function) in functions {
            let checked = schema
                .check_function_name(&name)
                .and_then(|()| function.parameters.iter().try_for_each(|ty| schema.check_type(ty)));
            checked.map_err(|why| format!("for the function `{name}`, {why}"))?;
            schema.functions.insert(name, function);
        }
        Ok(schema)
    }

    fn check_struct<'a>(&self, body: &'a Struct) -> Result<(), String> {
        let mut names: BTreeSet<&str> = BUILT_IN.into_iter().filter(|_| body.entity).collect();
        if body.fields.len() > usize::from(u16::MAX) {
            return Err("there are too many fields".to_owned());
        }
        self.check_variants(body)?;
        names.extend([body.tag.as_str()]);
        if let Some(rest) = &body.rest {
            self.check_type(&rest.ty).map_err(|why| format!("for `{}`, {why}", rest.name))?;
            if !matches!(rest.ty, Type::Map(_)) {
                return Err(format!("`{}` takes the other attributes, and is no map", rest.name));
            }
        }
        for field in &body.fields {
            // A run-time type may have any name for a field.
            let is_valid = |name: &'a Str| (is_identifier(name) || body.untagged) && names.insert(name);
            if field.run_time.is_none() && !field.names().all(is_valid) {
                return Err(format!("a name of `{}` is invalid, reserved or used twice", field.name));
            }
            self.check_type(&field.ty)
                .and_then(|()| self.check_role(field))
                .map_err(|why| format!("for `{}`, {why}", field.name))?;
        }
        Ok(())
    }

    fn check_variants(&self, body: &Struct) -> Result<(), &'static str> {
        if body.is_enum() && (body.all_fields().next().is_some() || body.entity != body.tag.is_empty()) {
            return Err("an enum has no fields, and has a tag unless it is an entity");
        }
        let is_sound =
            |variant: &Struct| !variant.is_enum() && variant.entity == body.entity && variant.tag == body.tag;
        if !body.variants.iter().all(|variant| self.structs.get(variant.body).is_some_and(is_sound)) {
            return Err("a variant has no struct that fits its enum");
        }
        Ok(())
    }

    fn check_type(&self, ty: &Type) -> Result<(), &'static str> {
        for ty in ty.nested() {
            match ty {
                Type::Struct(index) | Type::Untagged(index)
                    if self.structs.get(*index).is_none_or(|body| body.untagged != matches!(ty, Type::Untagged(_))) =>
                {
                    return Err("a struct does not exist");
                }
                Type::Ref(targets) if targets.iter().any(|index| *index >= self.structs.len()) => {
                    return Err("a struct does not exist");
                }
                Type::Scalar(integer @ (Scalar::Signed(_) | Scalar::Unsigned(_))) if integer.range().is_none() => {
                    return Err("an integer has 1 to 128 bits");
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn check_role(&self, field: &Field) -> Result<(), &'static str> {
        let element = match &field.ty {
            Type::Optional(inner) | Type::List(inner) | Type::Map(inner) => inner,
            other => other,
        };
        match (field.role, element.bare()) {
            (Role::Block, Type::Struct(index)) if !self.structs[*index].entity => Ok(()),
            (Role::Block, _) => Err("a block's type is a struct, or an option, list or map of one"),
            _ => Ok(()),
        }
    }
}
