//! Makes the values that Rust types read out of values of their [described](super::describe) shapes.

use super::describe::NAME;
use crate::base::address::{Address, Name};
use crate::base::limits::Limits;
use crate::base::path::Segment;
use crate::base::text::Str;
use crate::convert::ToValue;
use crate::convert::fit::Fitter;
use crate::diagnostic::Code;
use crate::resource;
use crate::schema::body_rules::Count;
use crate::schema::{Role, Schema, Sort, Struct, Type};
use crate::value::error::ValueError;
use crate::value::{Value, meta};

/// What is wrong with a part of a value.
pub struct Fault {
    /// Where it lies.
    pub path: Vec<Segment>,
    /// It quotes no secret.
    pub message: String,
    /// It stops nothing.
    pub is_warning: bool,
    /// A validator refuses the value, which fits its type all the same.
    pub is_from_validator: bool,
}

impl From<ValueError> for Fault {
    fn from(error: ValueError) -> Fault {
        let message = error.0.notes.iter().fold(error.message().to_owned(), |text, note| format!("{text}; {note}"));
        Fault {
            message,
            is_warning: error.is_warning(),
            is_from_validator: error.0.code == Code::Validation,
            path: error.0.path,
        }
    }
}

/// The address and the value of the entity that a described value stands for. Each `Ref` in it names `settings`.
pub fn entity(schema: &Schema, sort: Sort, given: &Value, settings: Option<&Address>) -> (Address, Value, Vec<Fault>) {
    let (address, whole) = completed(schema, sort, given, settings);
    let mut fitter = Fitter::new(schema, &Limits::DEFAULT, Value::NULL);
    fitter.is_rereading = true;
    let body = schema.body(sort);
    let value = whole.as_object().map(|object| fitter.object(body, object)).unwrap_or_default();
    let errors = fitter.errors.len();
    if let Some(label) = body.label().filter(|_| !given.field(NAME).is_null()) {
        fitter.validate(label.validate, given.field(NAME));
        fitter.errors[errors..].iter_mut().for_each(|error| error.0.path = vec![Segment::Field(NAME.into())]);
    }
    (address, value, fitter.errors.into_iter().map(Fault::from).collect())
}

/// A described value that was saved with a version, as the struct is today. The error says why it cannot be read.
pub fn upgraded(schema: &Schema, sort: Sort, saved: &Value, version: u32) -> Result<Value, String> {
    let (_, whole) = completed(schema, sort, saved, None);
    let upgraded = resource::upgrade(schema, sort, &whole, version)?;
    if !upgraded.lost.is_empty() {
        return Err(format!(
            "it has a value for `{}`, which this version of the plugin lacks",
            upgraded.lost.join("`, `")
        ));
    }
    let name = saved.get(NAME).filter(|_| !schema.kind(sort).singleton).map(|name| (NAME.into(), name.clone()));
    let entries = upgraded.value.as_object().into_iter().flat_map(|object| object.cloned());
    Ok(Value::object(entries.chain(name).collect()))
}

/// Calls one of the program's functions. The error has the place of the argument at fault, if it is one.
pub fn call_function(schema: &Schema, name: &str, arguments: &[Value]) -> Result<Value, (Option<usize>, String)> {
    let function = schema.functions.get(name).filter(|function| function.parameters.len() == arguments.len());
    let Some((function, call)) = function.and_then(|function| Some((function, function.call.as_ref()?))) else {
        return Err((None, format!("there is no function `{name}` with {} parameters", arguments.len())));
    };
    let mut converted = Vec::new();
    for (index, (ty, argument)) in function.parameters.iter().zip(arguments).enumerate() {
        let mut fitter = Fitter::new(schema, &Limits::DEFAULT, Value::NULL);
        converted.push(fitter.value(ty, argument));
        if let Some(error) = fitter.errors.iter().find(|error| !error.is_warning()) {
            return Err((Some(index), error.to_string()));
        }
    }
    let takes_secret = converted.iter().any(Value::is_sensitive);
    match call(&converted) {
        Ok(result) if result.is_sensitive() && !takes_secret => {
            Err((None, "its result is a secret, and the protocol cannot say so".to_owned()))
        }
        Ok(result) => Ok(result),
        Err(error) => Err((error.0.argument, error.redacted_if(takes_secret).to_string())),
    }
}

/// A described entity with what its description leaves out: its `meta`, its `Ref`s, and the labels in its maps of blocks.
fn completed(schema: &Schema, sort: Sort, given: &Value, settings: Option<&Address>) -> (Address, Value) {
    let kind = schema.kind(sort);
    let has_name = !kind.singleton && (kind.provider || kind.lookup);
    let name = if has_name { given.field(NAME).as_str().unwrap_or("…") } else { "default" };
    let name = Name::new(if kind.singleton { "" } else { name }.into(), None);
    let address = Address { modules: [].into(), type_name: kind.name.clone(), subtype: kind.subtype.clone(), name };
    let completer = Completer { schema, settings: settings.map(ToValue::to_value).unwrap_or_default() };
    let mut entries = completer.entries(schema.body(sort), given);
    entries.retain(|(key, _)| !has_name || key != NAME);
    let meta = meta::value_at(&address, Str::default(), (0, 0));
    entries.extend(meta::BUILT_IN.map(Str::from_static_str).into_iter().zip([Value::NULL, false.into(), meta]));
    (address, Value::object(entries))
}

struct Completer<'a> {
    schema: &'a Schema,
    /// A reference.
    settings: Value,
}

impl Completer<'_> {
    /// What is null, or a list of no blocks, is left out.
    fn entries(&self, body: &Struct, given: &Value) -> Vec<(Str, Value)> {
        let mut entries = Vec::new();
        for (key, part) in given.as_object().into_iter().flat_map(|object| object.iter()) {
            let completed = match body.field(key) {
                _ if part.is_null() => continue,
                Some((_, field)) if field.is_repeated() && part.parts().is_empty() && part.is_known() => continue,
                Some((_, field)) if field.count() == Count::ByName => match part.as_object() {
                    Some(blocks) => {
                        blocks.map(|name, block| self.value(field.ty.inner().unwrap_or(&field.ty), block, Some(name)))
                    }
                    None => part.clone(),
                },
                Some((_, field)) => self.value(&field.ty, part, None),
                None => part.clone(),
            };
            entries.push((key.clone(), completed));
        }
        let references =
            body.fields.iter().filter(|field| field.role == Role::Attribute && matches!(field.ty.bare(), Type::Ref(_)));
        entries.extend(references.map(|field| (field.name.clone(), self.settings.clone())));
        entries
    }

    /// `name` is the key of a block in a map.
    fn value(&self, ty: &Type, given: &Value, name: Option<&Str>) -> Value {
        let Type::Struct(body) = ty.bare() else {
            return if ty.body().is_some() {
                ty.map_parts(given, |ty, part| self.value(ty, part, None))
            } else {
                given.clone()
            };
        };
        let body = self.schema.body_of(&self.schema.structs[*body], given);
        if given.as_object().is_none() {
            return given.clone();
        }
        let mut entries = self.entries(body, given);
        entries.extend(body.label().zip(name).map(|(label, name)| (label.name.clone(), Value::string(name.clone()))));
        Value::object(entries)
    }
}
