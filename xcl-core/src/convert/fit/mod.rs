//! Fits a value to a type of the schema: converts it, applies defaults and validators, and keeps secrets in their
//! place. What is unknown stays unknown, so one pass serves `load`, `validate` and `plan`.

pub(crate) mod caller;
mod collections;
mod entity;
mod object;
pub(super) mod untagged;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::HashMap;

use super::paths;
use super::record::choose;
use crate::base::format::Format;
use crate::base::limits::Limits;
use crate::base::path::Segment;
use crate::diagnostic::Code;
use crate::host::Host;
use crate::schema::body_rules::Mistake;
use crate::schema::table::{Check, Validator};
use crate::schema::{Choice, Field, Form, Restriction, Role, Scalar, Schema, Struct, Type, ValueKind};
use crate::value::collection;
use crate::value::error::{FaultKind, ValueError, not_valid, refuse_secret};
use crate::value::{Repr, StandsFor, Value};
use caller::{Caller, EntityType, Load};
pub(crate) use untagged::{actual_type, variant_of};

/// How many errors of one value are collected.
const MOST_ERRORS: usize = 1000;

/// Gives the directory of the file that holds the part of a value at a path.
type DirectoryOf<'a> = &'a dyn Fn(&[Segment]) -> PathBuf;

pub(crate) struct Fitter<'a> {
    schema: &'a Schema,
    limits: &'a Limits,
    /// What a computed field reads as.
    computed: Value,
    /// Where a relative path starts; the working directory if this is empty.
    pub directory: &'a Path,
    /// The same for each part of a value, if layers in several directories may have written them.
    pub directory_of: Option<DirectoryOf<'a>>,
    /// That of the file in which the value is written, for advice.
    pub format: Format,
    /// What tells the home directory.
    pub host: Option<&'a Host>,
    /// The program's types, if `schema` has only the type that a `from_value` reads.
    entity_types: Option<Rc<[EntityType]>>,
    path: Vec<Segment>,
    /// The length that the path had where a secret began.
    secret_from: Option<usize>,
    /// Strings, numbers and bools are not converted into one another.
    is_exact: bool,
    /// A secret fits any type, and stays a secret.
    takes_secrets: bool,
    /// It only finds out whether a value fits a variant of an untagged enum.
    is_trying: bool,
    /// The value has been fitted before, so it may hold computed fields.
    pub is_rereading: bool,
    /// The variant that each list or object was found to be. Holding the value keeps its place from being used again.
    chosen: HashMap<untagged::Question, (usize, Value)>,
    /// Errors, and warnings.
    pub errors: Vec<ValueError>,
    /// The path of each number that became text.
    pub numbers_as_text: Vec<Vec<Segment>>,
}

impl<'a> Fitter<'a> {
    pub fn new(schema: &'a Schema, limits: &'a Limits, computed: Value) -> Self {
        Fitter {
            schema,
            format: Format::Hcl,
            limits,
            computed,
            directory: Path::new(""),
            directory_of: None,
            host: None,
            entity_types: None,
            path: Vec::new(),
            secret_from: None,
            is_exact: false,
            takes_secrets: false,
            is_trying: false,
            is_rereading: false,
            chosen: HashMap::default(),
            errors: Vec::new(),
            numbers_as_text: Vec::new(),
        }
    }

    /// Prepares to fit a value for a `from_value`, which may have been called during a load.
    pub fn take_part_in(&mut self, load: Option<&'a Load>) {
        self.entity_types = Some(load.map(|load| load.entity_types.clone()).unwrap_or_default());
        if let Some(load) = load {
            (self.directory, self.host) = (&load.directory, load.host.as_ref());
        }
    }

    /// Records an error at the current path, and gives the value that stands in for what failed.
    fn fail(&mut self, error: ValueError) -> Value {
        if error.0.kind == FaultKind::NumberAsText {
            self.numbers_as_text.push([&self.path[..], &error.0.path].concat());
            return Value::UNKNOWN;
        }
        let mut error = error.redacted_if(self.secret_from.is_some());
        let others = std::mem::take(&mut error.0.others);
        let shown = &self.path[..self.secret_from.unwrap_or(self.path.len())];
        error.0.path.splice(..0, shown.iter().cloned());
        self.errors.push(error);
        others.into_iter().for_each(|other| _ = self.fail(other));
        Value::UNKNOWN
    }

    /// Whether there has been no error since there were `count` errors and warnings.
    fn is_sound_since(&self, count: usize) -> bool {
        self.errors[count..].iter().all(ValueError::is_warning)
    }

    fn inside<T>(&mut self, segment: Segment, fit: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(segment);
        let result = fit(self);
        self.path.pop();
        result
    }

    pub fn value(&mut self, ty: &Type, value: &Value) -> Value {
        if self.errors.len() >= MOST_ERRORS && !self.is_sound_since(MOST_ERRORS - 1) {
            return Value::UNKNOWN;
        }
        if value.is_explicit_null() {
            return Value::NULL;
        }
        if is_converted(ty, value) {
            return value.clone();
        }
        if self.is_exact && ValueKind::of(value).is_some_and(|kind| !self.schema.takes_kind(ty, kind)) {
            return self.fail(ValueError::expected(self.schema.describe(ty), value));
        }
        let converted = self.try_value(ty, value).unwrap_or_else(|error| self.fail(error));
        if converted.as_str().is_some() && value.as_number().is_some() {
            self.numbers_as_text.push(self.path.clone());
        }
        converted
    }

    fn try_value(&mut self, ty: &Type, value: &Value) -> Result<Value, ValueError> {
        match ty {
            Type::Optional(inner) if self.is_left_out(inner, value) || entity::is_disabled_target(inner, value) => {
                Ok(Value::NULL)
            }
            Type::Optional(inner) => self.try_value(inner, value),
            Type::Sensitive(inner) => Ok(self.secret(inner, value)),
            Type::Restricted(inner, restriction) => self.restricted(inner, restriction, value),
            Type::Foreign { form: Form::Own | Form::Serde, check: Some(check), .. } if value.is_known() => {
                self.foreign(*check, value)
            }
            // Without the Rust type, it cannot be told which parts of a serde value are secrets.
            Type::Foreign { form: Form::Serde, check: None, .. } => Ok(Value::UNKNOWN),
            Type::Foreign { form: Form::Own | Form::Serde, .. } => Ok(value.clone()),
            Type::Untagged(index) => self.untagged(*index, value),
            Type::Struct(index) if self.schema.structs[*index].is_shorthand(value) => {
                Ok(self.shorthand(&self.schema.structs[*index], value))
            }
            // A secret list is a list of secrets. The keys of a secret map are secret, and no map's keys can be.
            Type::List(inner) if value.is_marked() && inner.is_sensitive() => {
                let spread = value.unmarked().map_parts(|item| item.clone().marked_if(true));
                self.try_value(ty, &spread).map_err(|error| error.redacted_if(true))
            }
            _ if value.is_marked() && ty.holds_refs() => Err(entity::refuse_secret_reference()),
            _ if value.is_marked() && self.takes_secrets => Ok(self.secret(ty, value)),
            _ if value.is_marked() => Err(refuse_secret()),
            Type::Scalar(Scalar::Any) if self.takes_secrets && !value.is_unknown() => Ok(value.clone()),
            _ if value.is_unknown() => Ok(Value::UNKNOWN),
            _ if self.secret_from.is_some() && value.stands_for(StandsFor::Unset) => Err(unset_secret()),
            Type::Scalar(Scalar::RelativePath) => {
                paths::written_in(&self.current_directory(), &value.to_text()?, self.host)
            }
            Type::Scalar(scalar) => scalar.convert(value),
            Type::Choice(choices) => choice(choices, value),
            Type::Foreign { check: Some(check), .. } => check(value, &mut Vec::new()),
            Type::Foreign { check: None, .. } => value.to_text().map(Value::string),
            Type::List(inner) => self.elements(inner, value).map(Value::list),
            Type::Set(inner) => self.set(inner, value),
            Type::Map(inner) => self.map(inner, value),
            Type::Tuple(members) => self.tuple(members, value),
            Type::Ref(targets) => self.reference(targets, value),
            Type::Struct(index) => match &self.schema.structs[*index] {
                body if body.entity => self.whole_entity(*index, value),
                body if body.is_enum() => self.variant(body, value),
                body => Ok(self.object(body, value.to_object()?)),
            },
        }
    }

    fn current_directory(&self) -> PathBuf {
        self.directory_of.map_or_else(|| self.directory.to_owned(), |directory_of| directory_of(&self.path))
    }

    /// Has a type that reads its own value do so.
    fn foreign(&mut self, check: Check, value: &Value) -> Result<Value, ValueError> {
        let load = Rc::new(Load {
            directory: self.current_directory(),
            host: self.host.cloned(),
            limits: self.limits.clone(),
            entity_types: self.entity_types.clone().unwrap_or_else(|| entity::registered_types(self.schema)),
            warnings: Default::default(),
        });
        let mut warnings = Vec::new();
        let calling = Caller::Load(load.clone()).enter();
        let checked = check(value, &mut warnings).map_err(|error| error.redacted_if(value.is_sensitive()));
        drop(calling);
        warnings.into_iter().chain(load.warnings.take()).for_each(|warning| _ = self.fail(warning));
        checked
    }

    /// Whether a value means that a field of this type is left out, here or inside a secret.
    fn is_left_out(&self, ty: &Type, value: &Value) -> bool {
        is_left_out(ty, value) || (self.secret_from.is_some() && value.stands_for(StandsFor::Unset))
    }

    fn secret(&mut self, ty: &Type, value: &Value) -> Value {
        let outer = self.secret_from;
        self.secret_from.get_or_insert(self.path.len());
        let secret = self.value(ty, &value.reveal());
        self.secret_from = outer;
        let is_set = !secret.is_null();
        secret.marked_if(is_set)
    }

    fn restricted(&mut self, ty: &Type, restriction: &Restriction, value: &Value) -> Result<Value, ValueError> {
        let errors = self.errors.len();
        let converted = match (restriction, ty) {
            (Restriction::NonZero, Type::Scalar(scalar)) if !value.is_unknown() => scalar.convert_nonzero(value)?,
            (Restriction::Keyword(keyword), _) if !value.is_unknown() && !value.is_marked() => {
                entity::check_keyword(keyword, value)?;
                self.try_value(ty, value)?
            }
            _ => self.try_value(ty, value)?,
        };
        match restriction {
            Restriction::Length(length) if !converted.is_unknown() => _ = converted.to_list_of(*length)?,
            Restriction::Distinct => return Ok(collections::distinct(ty, &converted)),
            Restriction::Keys(keys) => return Ok(self.keys(keys, &converted)),
            Restriction::Validator { validate } if self.is_sound_since(errors) => self.validate(*validate, &converted),
            _ => {}
        }
        Ok(converted)
    }

    /// The value that is written for a field, converted and validated.
    pub fn field(&mut self, field: &Field, value: &Value) -> Value {
        let errors = self.errors.len();
        let outer = std::mem::replace(&mut self.takes_secrets, field.run_time.is_some());
        let converted = self.value(&field.ty, value);
        self.takes_secrets = outer;
        if self.is_sound_since(errors) {
            self.validate(field.validate, &converted);
        }
        converted
    }

    /// Runs a struct's validator, once all that configuration gives it is known.
    pub fn validate_struct(&mut self, body: &Struct, value: &Value) {
        if body.counts_blocks {
            body.fields.iter().for_each(|field| self.count_blocks(field, value.field(&field.name)));
        }
        if body.validate.is_some() {
            self.validate(body.validate, &crate::convert::computed::without_computed(self.schema, body, value));
        }
    }

    /// A validator sees a `Sensitive` and must reveal it to quote it; what it quotes whole is taken out again.
    pub fn validate(&mut self, validator: Option<Validator>, value: &Value) {
        if let Some(validate) = validator
            && value.is_known()
            && let Err(message) = validate(value)
        {
            self.fail(not_valid(&message, value));
        }
    }
}

/// Whether a value means that a field of this type is left out. An environment variable that is not set is no secret,
/// not even an empty one.
pub(crate) fn is_left_out(ty: &Type, value: &Value) -> bool {
    value.is_null() || ((value.unmarked().is_null() || value.stands_for(StandsFor::Unset)) && ty.is_sensitive())
}

/// The error for a secret that is needed, and is read from an environment variable that is not set.
pub(crate) fn unset_secret() -> ValueError {
    ValueError::invalid("the environment variable that this secret is read from is not set")
}

/// The name of the choice that a value is, by its name or an alias.
fn choice(choices: &[Choice], value: &Value) -> Result<Value, ValueError> {
    let has_alias = |choice: &Choice| value.to_text().is_ok_and(|text| choice.aliases.contains(&text));
    let position = match choices.iter().position(has_alias) {
        Some(position) => position,
        None => choose(value, choices.iter().map(|choice| choice.name.as_str()))?,
    };
    Ok(Value::string(choices[position].name.clone()))
}

/// Whether a value is plainly what converting it would give, so that it can be shared and not copied.
fn is_converted(ty: &Type, value: &Value) -> bool {
    let all = |inner| value.parts().iter().all(|part| is_converted(inner, part));
    match (ty, &value.0) {
        (Type::Scalar(Scalar::String), Repr::String(_)) | (Type::Scalar(Scalar::Bool), Repr::Bool(_)) => true,
        (Type::Scalar(scalar), Repr::SmallNumber(number)) => {
            scalar.range().is_some_and(|(least, most)| i128::from(*number) >= least && *number.max(&0) as u128 <= most)
        }
        (Type::Optional(inner), _) => is_converted(inner, value),
        (Type::List(inner), Repr::List(_)) => !value.is_set() && all(inner),
        (Type::Map(inner), Repr::Object(object)) => {
            object.role == collection::Role::Plain && !value.order_matters() && !inner.is_in_order() && all(inner)
        }
        _ => false,
    }
}

pub(crate) fn deprecated(field: &Field, advice: &str) -> ValueError {
    let separator = if advice.is_empty() { "" } else { ": " };
    ValueError::coded(Code::Deprecated, format!("`{}` is deprecated{separator}{advice}", field.name)).warning()
}

/// The error for a required field that is left out, with its help and how to write it.
pub(crate) fn missing(schema: &Schema, field: &Field, format: Format) -> ValueError {
    let name = &field.name;
    let mut error = Mistake::Missing(field.role).error(name);
    let summary = field.doc.split("\n\n").next().unwrap_or_default().replace('\n', " ");
    if !summary.is_empty() {
        error = error.note(format!("{name}: {summary}"));
    }
    match (field.role, field.ty.body().map(|body| &schema.structs[body])) {
        (Role::Block, _) if format != Format::Hcl => error.note(format!("add the table `{name}`")),
        (Role::Block, Some(body)) if body.is_enum() => {
            error.note(format!("add: {name} \"<variant>\" {{ … }}")).note(body.variants_note())
        }
        (Role::Block, _) => error.note(format!("add: {name} {{ … }}")),
        _ if format == Format::Yaml => error.note(format!("add: {name}: <{}>", schema.describe(&field.ty))),
        _ if format == Format::Json => error.note(format!("add: \"{name}\": <{}>", schema.describe(&field.ty))),
        _ => error.note(format!("add: {name} = <{}>", schema.describe(&field.ty))),
    }
}

/// Whether a value holds something that the language cannot express.
pub(crate) fn is_opaque(value: &Value) -> bool {
    let inner = value.unmarked();
    matches!(inner.0, Repr::Opaque(_)) || inner.parts().iter().any(is_opaque)
}
