//! The schema as a JSON Schema of draft 7, so that any editor completes and checks TOML, YAML and JSON files.
//!
//! Nothing is required in it, since another layer may give what a file leaves out.

use serde_json::{Map, Value as Json, json};

use crate::base::words::{DEPENDS_ON, DISABLED};
use crate::schema::body_rules::Count;
use crate::schema::{DefaultValue, Field, Form, Kind, Restriction, Role, Scalar, Schema, Struct, Type};

/// The JSON Schema of a data file for these types and settings.
pub fn json_schema(schema: &Schema) -> String {
    let mut root = schema.settings_body().map_or_else(|| closed(Map::new()), |settings| fields(schema, settings));
    for kind in &schema.kinds {
        root["properties"][kind.name.as_str()] = entities(schema, kind);
    }
    root["properties"]["$schema"] = json!({ "type": "string" });
    root["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    let definitions =
        schema.structs.iter().enumerate().map(|(index, body)| (name_of(schema, index), definition(schema, body)));
    root["definitions"] = Json::Object(definitions.collect());
    format!("{root:#}\n")
}

/// Two structs may have one name, so the name of a definition has the struct's place too.
fn name_of(schema: &Schema, body: usize) -> String {
    let name: String = schema.structs[body].name.chars().filter(char::is_ascii_alphanumeric).collect();
    format!("{name}-{body}")
}

fn link(schema: &Schema, body: usize) -> Json {
    json!({ "$ref": format!("#/definitions/{}", name_of(schema, body)) })
}

fn closed(properties: Map<String, Json>) -> Json {
    json!({ "type": "object", "properties": properties, "additionalProperties": false })
}

/// Tables by their names, or a list of tables that hold their names.
fn named(table: Json) -> Json {
    json!({ "type": ["object", "array"], "additionalProperties": table, "items": table })
}

/// What stands under the keyword of a kind.
fn entities(schema: &Schema, kind: &Kind) -> Json {
    if kind.subtype.is_empty() {
        return if kind.singleton { link(schema, kind.body) } else { named(link(schema, kind.body)) };
    }
    let kinds = schema.kinds.iter().filter(|other| other.name == kind.name);
    let subtypes =
        kinds.flat_map(|kind| [&kind.subtype].into_iter().chain(&kind.aliases).map(|name| (name.as_str(), kind.body)));
    let subtypes: Vec<(&str, usize)> = subtypes.collect();
    let one = variants(schema, &subtypes);
    let under_subtype =
        |&(name, body): &(&str, usize)| (name.to_owned(), json!({ "anyOf": [named(link(schema, body)), one] }));
    let mut all = named(one.clone());
    all["properties"] = Json::Object(subtypes.iter().map(under_subtype).collect());
    all
}

/// An enum in each of its forms: a table with the tag, a table whose one key is the variant, or that name alone.
fn variants(schema: &Schema, variants: &[(&str, usize)]) -> Json {
    let mut by_key = closed(variants.iter().map(|(name, body)| ((*name).to_owned(), link(schema, *body))).collect());
    by_key["maxProperties"] = json!(1);
    let mut bodies: Vec<usize> = variants.iter().map(|(_, body)| *body).collect();
    bodies.dedup();
    let names = json!({ "enum": variants.iter().map(|(name, _)| name).collect::<Vec<_>>() });
    json!({ "anyOf": bodies.into_iter().map(|body| link(schema, body)).chain([by_key, names]).collect::<Vec<_>>() })
}

fn definition(schema: &Schema, body: &Struct) -> Json {
    let mut definition = if body.untagged {
        json!({ "anyOf": body.fields.iter().map(|variant| of_type(schema, &variant.ty)).collect::<Vec<_>>() })
    } else if body.is_enum() {
        let names = body.variants.iter().flat_map(|variant| variant.names().map(|name| (name.as_str(), variant.body)));
        variants(schema, &names.collect::<Vec<_>>())
    } else if let Some(short) = body.shorthand_field() {
        json!({ "anyOf": [fields(schema, body), { "allOf": [of_type(schema, &short.ty)], "not": { "type": "object" } }] })
    } else {
        fields(schema, body)
    };
    describe(&mut definition, &body.doc);
    definition
}

fn fields(schema: &Schema, body: &Struct) -> Json {
    let mut properties = words(schema, body);
    for field in body.fields.iter().filter(|field| field.role != Role::Computed) {
        properties.extend(field.names().map(|name| (name.to_string(), of_field(schema, field))));
    }
    let mut object = closed(properties);
    if let Some(rest) = body.rest.as_ref().and_then(|rest| rest.ty.inner()) {
        object["additionalProperties"] = of_type(schema, rest);
    }
    object
}

/// The keys of a struct's table that are no fields: its tag, and an entity's name and words.
fn words(schema: &Schema, body: &Struct) -> Map<String, Json> {
    let mut words = Map::new();
    if let Some(variant) = body.variant_of.as_ref().filter(|_| !body.entity) {
        let known = schema.structs[variant.owner].variants.iter().filter(|known| known.name == variant.name);
        words.insert(
            body.tag.to_string(),
            json!({ "enum": known.flat_map(|known| known.names()).map(|name| name.as_str()).collect::<Vec<_>>() }),
        );
    }
    for kind in schema.kinds.iter().filter(|kind| std::ptr::eq(&schema.structs[kind.body], body)) {
        let disabled = json!({ "type": "boolean", "description": "Whether the entity is left out." });
        let own = [(DISABLED, disabled), (DEPENDS_ON, json!({ "type": "array", "items": { "type": "string" } }))];
        words.extend(
            own.into_iter().filter(|(word, _)| body.field(word).is_none()).map(|(word, ty)| (word.to_owned(), ty)),
        );
        words.extend(
            (!kind.singleton && body.label().is_none()).then(|| ("name".to_owned(), json!({ "type": "string" }))),
        );
        if !kind.subtype.is_empty() {
            let tag = words.entry(kind.tag()).or_insert(json!({ "enum": [] }));
            let names = [&kind.subtype].into_iter().chain(&kind.aliases).map(|name| json!(name.as_str()));
            tag["enum"].as_array_mut().into_iter().for_each(|all| all.extend(names.clone()));
        }
    }
    words
}

fn of_field(schema: &Schema, field: &Field) -> Json {
    let has_names = |body: &usize| schema.bodies(&schema.structs[*body]).any(|body| body.label().is_some());
    let ty = match field.ty.body().filter(|body| field.count() != Count::One && has_names(body)) {
        Some(body) => named(link(schema, body)),
        None => of_type(schema, &field.ty),
    };
    // Draft 7 passes over whatever stands beside a `$ref`.
    let mut property = if ty.get("$ref").is_some() { json!({ "allOf": [ty] }) } else { ty };
    describe(&mut property, &field.doc);
    if let Some(default) = default(field) {
        property["default"] = default;
    }
    if let Some(advice) = &field.deprecated {
        property["deprecated"] = json!(true);
        property["deprecationMessage"] = json!(advice.as_str());
    }
    property
}

fn default(field: &Field) -> Option<Json> {
    let default = field.default.as_ref().and_then(DefaultValue::get)?;
    let is_shown = !default.is_null() && !default.is_sensitive() && !field.secret;
    is_shown.then(|| serde_json::to_value(&default).ok())?
}

fn describe(schema: &mut Json, doc: &str) {
    if !doc.is_empty() {
        schema["description"] = json!(doc);
    }
}

fn of_type(schema: &Schema, ty: &Type) -> Json {
    match ty {
        Type::Scalar(scalar) => of_scalar(*scalar),
        Type::Choice(choices) => {
            let names = choices.iter().flat_map(|choice| [&choice.name].into_iter().chain(&choice.aliases));
            json!({ "enum": names.map(|name| name.as_str()).collect::<Vec<_>>() })
        }
        Type::Optional(inner) => json!({ "anyOf": [of_type(schema, inner), { "type": "null" }] }),
        Type::List(inner) | Type::Set(inner) => json!({ "type": "array", "items": of_type(schema, inner) }),
        Type::Map(inner) => json!({ "type": "object", "additionalProperties": of_type(schema, inner) }),
        Type::Tuple(members) => {
            let items: Vec<Json> = members.iter().map(|member| of_type(schema, member)).collect();
            json!({ "type": "array", "items": items, "minItems": members.len(), "maxItems": members.len() })
        }
        Type::Restricted(inner, Restriction::NonZero) => {
            json!({ "allOf": [of_type(schema, inner)], "not": { "const": 0 } })
        }
        Type::Restricted(inner, Restriction::Length(length)) => {
            json!({ "allOf": [of_type(schema, inner)], "minItems": length, "maxItems": length })
        }
        Type::Sensitive(inner) | Type::Restricted(inner, _) => of_type(schema, inner),
        Type::Struct(body) if schema.structs[*body].entity => json!({ "type": "string" }),
        Type::Struct(body) | Type::Untagged(body) => link(schema, *body),
        Type::Ref(_) => json!({ "type": "string" }),
        Type::Foreign { form: Form::Text, .. } => json!({ "type": ["string", "number", "boolean"] }),
        Type::Foreign { .. } => json!({}),
    }
}

fn of_scalar(scalar: Scalar) -> Json {
    match (scalar, scalar.range()) {
        (_, Some((least, most))) => {
            let mut integer = json!({ "type": "integer" });
            // A bound beyond 64 bits is more than most tools can read.
            i64::try_from(least).into_iter().for_each(|least| integer["minimum"] = json!(least));
            u64::try_from(most).into_iter().for_each(|most| integer["maximum"] = json!(most));
            integer
        }
        (Scalar::Any, _) => json!({}),
        (Scalar::Bool, _) => json!({ "type": "boolean" }),
        (Scalar::Float(_), _) => json!({ "type": "number" }),
        _ => json!({ "type": "string" }),
    }
}
