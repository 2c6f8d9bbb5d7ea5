//! Fits a value to a type of the schema: converts it, applies defaults and validators, and keeps secrets in their
//! place. What is unknown stays unknown, so one pass serves `load`, `validate` and `plan`.

use std::sync::Arc;

use super::record::choose;
use crate::base::limits::Limits;
use crate::base::path::Segment;
use crate::base::suggest;
use crate::base::text::{Str, clip};
use crate::diagnostic::Code;
use crate::schema::table::Validator;
use crate::schema::{DefaultValue, Field, Form, Role, Scalar, Schema, Struct, Type};
use crate::value::collection::{self, Object};
use crate::value::error::{ValueError, refuse_secret};
use crate::value::meta::BUILT_IN;
use crate::value::number::Number;
use crate::value::scrub::scrub;
use crate::value::unify::as_set;
use crate::value::{Repr, Value};

/// How many errors of one value are collected.
const MOST_ERRORS: usize = 1000;

pub(crate) struct Fitter<'a> {
    schema: &'a Schema,
    limits: &'a Limits,
    /// What a computed field reads as.
    computed: Value,
    path: Vec<Segment>,
    /// The length that the path had where a secret began.
    secret_from: Option<usize>,
    /// Errors, and warnings with the code `Deprecated`.
    pub errors: Vec<ValueError>,
}

impl<'a> Fitter<'a> {
    pub fn new(schema: &'a Schema, limits: &'a Limits, computed: Value) -> Self {
        Fitter { schema, limits, computed, path: Vec::new(), secret_from: None, errors: Vec::new() }
    }

    fn fail(&mut self, error: ValueError) -> Value {
        let mut error = error.redacted_if(self.secret_from.is_some());
        error.0.path.splice(..0, self.path[..self.secret_from.unwrap_or(self.path.len())].iter().cloned());
        self.errors.push(error);
        Value::UNKNOWN
    }

    fn inside<T>(&mut self, segment: Segment, fit: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(segment);
        let result = fit(self);
        self.path.pop();
        result
    }

    pub fn value(&mut self, ty: &Type, value: &Value) -> Value {
        if self.errors.len() >= MOST_ERRORS {
            return Value::UNKNOWN;
        }
        if is_converted(ty, value) {
            return value.clone();
        }
        self.try_value(ty, value).unwrap_or_else(|error| self.fail(error))
    }

    fn try_value(&mut self, ty: &Type, value: &Value) -> Result<Value, ValueError> {
        Ok(match ty {
            Type::Optional(inner) if value.is_null() || (value.unmarked().is_null() && inner.is_sensitive()) => {
                Value::NULL
            }
            Type::Optional(inner) => return self.try_value(inner, value),
            Type::Sensitive(inner) => {
                let outer = self.secret_from;
                self.secret_from.get_or_insert(self.path.len());
                let secret = self.value(inner, &value.reveal());
                self.secret_from = outer;
                secret.clone().marked_if(!secret.is_null())
            }
            Type::Foreign { form: Form::Own | Form::Serde, check, .. } => match check {
                Some(check) if value.is_known() => {
                    check(value).map_err(|error| error.redacted_if(value.is_sensitive()))?
                }
                // Without the Rust type, it cannot be told which parts of a serde value are secrets.
                None if matches!(ty, Type::Foreign { form: Form::Serde, .. }) => Value::UNKNOWN,
                _ => value.clone(),
            },
            // A secret list is a list of secrets. The keys of a secret map are secret, and no map's keys can be.
            Type::List(inner) if value.is_marked() && inner.is_sensitive() => {
                let spread = value.unmarked().map_parts(|item| item.clone().marked_if(true));
                return self.try_value(ty, &spread).map_err(|error| error.redacted_if(true));
            }
            _ if value.is_marked() => return Err(refuse_secret()),
            _ if value.is_unknown() => Value::UNKNOWN,
            Type::Scalar(scalar) => scalar.convert(value)?,
            Type::Choice(choices) => {
                Value::string(choices[choose(value, choices.iter().map(|choice| choice.name.as_str()))?].name.clone())
            }
            Type::Foreign { check: Some(check), .. } => check(value)?,
            Type::Foreign { check: None, .. } => Value::string(value.to_text()?),
            Type::List(inner) | Type::Set(inner) => {
                let items = value.to_list()?.iter().enumerate();
                let items: Vec<Value> = items
                    .map(|(index, item)| self.inside(Segment::Index(index), |this| this.value(inner, item)))
                    .collect();
                match ty {
                    Type::Set(_) if items.iter().all(Value::is_known) => Value::list(as_set(items)),
                    Type::Set(_) => Value::UNKNOWN,
                    _ => Value::list(items),
                }
            }
            Type::Map(inner) => {
                let object = value.to_object()?;
                let items = object
                    .iter()
                    .map(|(key, item)| self.inside(Segment::Key(key.clone()), |this| this.value(inner, item)));
                Value::record(object.keys.clone(), items.collect(), collection::Role::Plain)
            }
            Type::Struct(index) => {
                let body = &self.schema.structs[*index];
                if body.entity {
                    self.check_entity(ty, *index, value)?;
                }
                self.object(body, value.to_object()?)
            }
        })
    }

    /// A whole entity fits only a field of its own type, and only while it is enabled.
    fn check_entity(&self, ty: &Type, body: usize, value: &Value) -> Result<(), ValueError> {
        let text = |key| value.field("meta").field(key).as_str().unwrap_or_default();
        let wanted = || format!("a whole {}", self.schema.describe(ty));
        match self.schema.kinds.iter().find(|kind| kind.name == text("type") && kind.subtype == text("subtype")) {
            None => Err(value.unfit(wanted()).note("write the entity's address alone, without quotes")),
            Some(kind) if kind.body != body => {
                Err(ValueError::invalid(format!("expected {}, found an entity of type {}", wanted(), kind.title())))
            }
            Some(_) if value.field("disabled").as_bool() == Some(true) => {
                Err(ValueError::invalid("the entity is disabled").detailed(format!("{} is disabled", clip(text("id")))))
            }
            Some(_) => Ok(()),
        }
    }

    fn object(&mut self, body: &Struct, given: &Object) -> Value {
        // Only a value that was made for this very struct has its keys.
        if Arc::ptr_eq(&given.keys, &body.keys)
            && (given.summary.sensitive || !body.fields.iter().any(|field| field.secret))
        {
            return given.map(|_, value| value.clone());
        }
        if self.path.len() > self.limits.value_depth {
            return self.fail(crate::value::error::too_deep(self.limits));
        }
        let errors = self.errors.len();
        let misspelt = self.unknown_keys(body, given);
        let mut values: Vec<Value> = body.keys.iter().map(|key| given.get(key).cloned().unwrap_or_default()).collect();
        for field in &body.fields {
            let Some(slot) = field.slot else { continue };
            let mut written = field.names().filter_map(|name| given.get(name)).filter(|value| !value.is_null());
            let segment = Segment::Field(field.name.clone());
            values[slot] = match (written.next(), written.next()) {
                (Some(_), Some(_)) => {
                    self.fail(ValueError::invalid(format!("`{}` is set twice, under two of its names", field.name)))
                }
                (Some(value), _) if field.role == Role::Computed && body.entity => value.clone(),
                (Some(_), _) if field.role == Role::Computed => self.fail(set_computed(field).inside(segment)),
                (Some(value), _) => self.inside(segment, |this| {
                    if let Some(advice) = &field.deprecated {
                        this.fail(deprecated(field, advice));
                    }
                    this.field(field, value)
                }),
                (None, _) if misspelt.contains(&field.name.as_str()) => Value::UNKNOWN,
                (None, _) => self.inside(segment, |this| {
                    this.omitted(field).unwrap_or_else(|| this.fail(missing(this.schema, field)))
                }),
            };
        }
        let value = Value::record(body.keys.clone(), values, collection::Role::Plain);
        if self.errors[errors..].iter().all(|error| error.0.code == Code::Deprecated) {
            self.validate_struct(body, &value);
        }
        value
    }

    /// Reports the keys that are no fields, and gives the names that they were probably meant to be.
    fn unknown_keys<'s>(&mut self, body: &'s Struct, given: &Object) -> Vec<&'s str> {
        let is_entity =
            given.get("meta").and_then(Value::as_object).is_some_and(|meta| meta.role == collection::Role::Meta);
        let is_built_in = |key: &Str| (is_entity || body.entity) && BUILT_IN.contains(&key.as_str());
        let names = || body.settable().map(|field| field.name.as_str());
        let mut meant = Vec::new();
        for key in given.keys.iter().filter(|key| body.field(key).is_none() && !is_built_in(key)).take(MOST_ERRORS) {
            let near = suggest::nearest(key, names());
            let error = ValueError::coded(Code::UnknownAttribute, "unknown key")
                .detailed(format!("unknown key `{}`", clip(key)));
            let error = if near.is_some() {
                error.suggest(near)
            } else {
                error.note(format!("the keys are: {}", suggest::listing(names())))
            };
            self.fail(error.inside(Segment::Field(key.clone())));
            meant.extend(near);
        }
        meant
    }

    /// The value that is written for a field, converted and validated.
    pub fn field(&mut self, field: &Field, value: &Value) -> Value {
        let errors = self.errors.len();
        let converted = self.value(&field.ty, value);
        if self.errors.len() == errors {
            self.validate(field.validate, &converted);
        }
        converted
    }

    /// What a field reads as when it is left out; `None` if it is required.
    pub fn omitted(&mut self, field: &Field) -> Option<Value> {
        let default = || field.default.as_ref().and_then(DefaultValue::get);
        Some(match (field.role, &field.ty) {
            (Role::Label, _) => Value::from(""),
            (Role::Computed, ty) => self.computed.clone().marked_if(!self.computed.is_null() && ty.is_sensitive()),
            (_, Type::Struct(index)) if field.optional => {
                let body = &self.schema.structs[*index];
                let needs_default = body.entity || body.fields.iter().any(Field::is_required);
                match needs_default.then(default).flatten() {
                    Some(default) => default,
                    None => self.value(&field.ty, &Value::object(Vec::new())),
                }
            }
            (_, ty) => match (default(), ty) {
                (Some(default), _) => default,
                (None, Type::List(_)) if field.is_repeated() => Value::list(Vec::new()),
                (None, Type::Map(_)) if field.is_repeated() => Value::object(Vec::new()),
                _ if field.is_required() => return None,
                _ => Value::NULL,
            },
        })
    }

    /// Runs a struct's validator, once all that configuration gives it is known.
    pub fn validate_struct(&mut self, body: &Struct, value: &Value) {
        if body.validate.is_some() {
            self.validate(body.validate, &crate::convert::computed::without_computed(self.schema, body, value));
        }
    }

    /// A validator sees a `Sensitive` and must reveal it to quote it; what it quotes whole is taken out again.
    pub fn validate(&mut self, validator: Option<Validator>, value: &Value) {
        if let Some(Err(message)) = validator.filter(|_| value.is_known()).map(|validate| validate(value)) {
            self.fail(ValueError::coded(Code::Validation, "the value is not valid").detailed(scrub(&message, [value])));
        }
    }
}

/// Whether a value is plainly what converting it would give, so that it can be shared and not copied.
fn is_converted(ty: &Type, value: &Value) -> bool {
    let all = |inner| value.parts().iter().all(|part| is_converted(inner, part));
    match (ty, &value.0) {
        (Type::Scalar(Scalar::String), Repr::String(_)) | (Type::Scalar(Scalar::Bool), Repr::Bool(_)) => true,
        (Type::Scalar(scalar), Repr::Number(Number::Small(number))) => {
            scalar.range().is_some_and(|(least, most)| i128::from(*number) >= least && *number.max(&0) as u128 <= most)
        }
        (Type::Optional(inner), _) => is_converted(inner, value),
        (Type::List(inner), Repr::List(_)) => all(inner),
        (Type::Map(inner), Repr::Object(object)) => object.role == collection::Role::Plain && all(inner),
        _ => false,
    }
}

pub(crate) fn set_computed(field: &Field) -> ValueError {
    ValueError::coded(Code::Computed, format!("`{}` is computed, and cannot be set", field.name))
        .note("its provider gives it a value, which other blocks can read")
}

pub(crate) fn deprecated(field: &Field, advice: &str) -> ValueError {
    let separator = if advice.is_empty() { "" } else { ": " };
    ValueError::coded(Code::Deprecated, format!("`{}` is deprecated{separator}{advice}", field.name))
}

pub(crate) fn missing(schema: &Schema, field: &Field) -> ValueError {
    let name = &field.name;
    let (code, what, form) = match field.role {
        Role::Block => (Code::MissingBlock, "block", format!("{name} {{ … }}")),
        _ => (Code::MissingAttribute, "attribute", format!("{name} = <{}>", schema.describe(&field.ty))),
    };
    let error = ValueError::coded(code, format!("missing required {what} `{name}`"));
    let summary = field.doc.split("\n\n").next().unwrap_or_default().replace('\n', " ");
    let error = if summary.is_empty() { error } else { error.note(format!("{name}: {summary}")) };
    error.note(format!("add: {form}"))
}

/// Whether a value holds something that the language cannot express.
pub(crate) fn is_opaque(value: &Value) -> bool {
    let inner = value.unmarked();
    matches!(inner.0, Repr::Opaque(_)) || inner.parts().iter().any(is_opaque)
}
