//! Structs and enums that are written as object values, and fields that are left out.

use std::path::Path;

use super::{Fitter, MOST_ERRORS, deprecated, missing, unset_secret};
use crate::base::path::Segment;
use crate::base::suggest;
use crate::base::text::{Str, clip};
use crate::convert::paths;
use crate::convert::reference::meta_of;
use crate::diagnostic::Code;
use crate::schema::body_rules::{Mistake, Written, check_form};
use crate::schema::{DefaultValue, Field, Role, Struct, Type};
use crate::value::collection::{self, Object};
use crate::value::error::{ValueError, refuse_secret, too_deep};
use crate::value::meta::{BUILT_IN, META_SET_ASIDE, SET_ASIDE};
use crate::value::{StandsFor, Value};

impl Struct {
    /// Whether a value stands for the struct's shorthand field: it is no object, or it is an entity for that field.
    pub(crate) fn is_shorthand(&self, value: &Value) -> bool {
        let Some(field) = self.shorthand_field() else { return false };
        match value.unmarked() {
            plain if plain.as_object().is_some() => field.ty.holds_refs() && meta_of(plain).is_some(),
            _ if value.is_unknown() => value.is_marked() && field.secret,
            plain => !plain.is_null(),
        }
    }

    /// The object that a shorthand stands for.
    pub(crate) fn expand_shorthand(&self, value: &Value) -> Value {
        Value::object(vec![(self.shorthand.clone(), value.clone())])
    }
}

impl Fitter<'_> {
    /// A struct of which only the shorthand field is written. What is wrong with that lies in the value itself.
    pub(super) fn shorthand(&mut self, body: &Struct, value: &Value) -> Value {
        let (errors, numbers, depth) = (self.errors.len(), self.numbers_as_text.len(), self.path.len());
        let whole = body.expand_shorthand(value);
        let converted = whole.as_object().map(|object| self.object(body, object)).unwrap_or_default();
        let paths = self.errors[errors..].iter_mut().map(|error| &mut error.0.path);
        for path in paths.chain(&mut self.numbers_as_text[numbers..]) {
            if path.get(depth) == Some(&Segment::Field(body.shorthand.clone())) {
                path.remove(depth);
            }
        }
        converted
    }

    /// An enum: an object whose tag names the variant, or that name alone.
    pub(super) fn variant(&mut self, body: &Struct, value: &Value) -> Result<Value, ValueError> {
        if value.as_str().is_some() {
            let variant = self.named_variant(body, value).map_err(|mut error| {
                // It may be a variant's secret, written in place of the whole object.
                if self.schema.bodies(body).any(Struct::holds_secret) {
                    error.0.detailed_message = None;
                }
                error
            })?;
            let needed: Vec<&str> =
                variant.fields.iter().filter(|field| field.is_required()).map(|field| field.name.as_str()).collect();
            if !needed.is_empty() {
                let entries: String = needed.iter().map(|name| format!(", {name} = …")).collect();
                let error = ValueError::invalid(format!("this variant needs `{}`", needed.join("`, `")));
                return Err(error.note(format!("write it as an object: {{ {} = \"…\"{entries} }}", body.tag)));
            }
            return Ok(self.object(variant, Value::object(Vec::new()).to_object()?));
        }
        let Some(object) = value.as_object() else {
            return Err(value.unfit("an object, or the name of a variant").note(body.variants_note()));
        };
        let tag = value.field(&body.tag);
        if tag.is_null() {
            let near = suggest::nearest_sorted(&body.tag, &object.keys);
            let error = match near.filter(|key| self.schema.bodies(body).all(|other| other.field(key).is_none())) {
                Some(key) => unknown_key(Mistake::Unknown(Written::Key), key)
                    .correct(suggest::correction(key, [body.tag.as_str()])),
                None => Mistake::NoTag.error(&body.tag),
            };
            return Err(error.note(body.variants_note()));
        }
        if tag.is_unknown() && !tag.is_marked() {
            return Ok(Value::UNKNOWN);
        }
        let variant = self.named_variant(body, tag).map_err(|error| error.inside(Segment::Field(body.tag.clone())))?;
        Ok(self.object(variant, object))
    }

    fn named_variant<'s>(&self, body: &Struct, name: &Value) -> Result<&'s Struct, ValueError>
    where
        Self: 's,
    {
        if name.is_marked() {
            return Err(refuse_secret());
        }
        let name = name.to_text().map_err(|error| error.note(body.variants_note()))?;
        self.schema.variant(body, &name).ok_or_else(|| {
            let error = Mistake::UnknownVariant(Written::Key).error_quoting(&clip(&name));
            error.correct(suggest::correction(&name, body.variant_names())).note(body.variants_note())
        })
    }

    pub fn object(&mut self, body: &Struct, given: &Object) -> Value {
        // Only a value that was made for this very struct has its keys.
        if given.keys.is_shared_with(&body.keys) && (given.summary.sensitive || !body.holds_secret()) {
            return given.map(|_, value| value.clone());
        }
        if self.path.len() > self.limits.value_depth {
            return self.fail(too_deep(self.limits));
        }
        let errors = self.errors.len();
        let strays = stray_keys(body, given);
        let misspelt = if body.rest.is_some() { Vec::new() } else { self.unknown_keys(body, &strays, &given.keys) };
        let mut values: Vec<Value> = body.keys.iter().map(|key| given.get(key).cloned().unwrap_or_default()).collect();
        for field in &body.fields {
            if let Some(slot) = field.slot {
                values[slot] = self.entry(body, field, given, misspelt.contains(&field.name.as_str()));
            }
        }
        let mut value = body.value(values, collection::Role::Plain);
        if let Some(rest) = &body.rest {
            let entries = strays.iter().filter_map(|key| Some(((*key).clone(), given.get(key)?)));
            let rest_value = self.rest(rest, entries);
            if self.is_sound_since(errors) {
                self.validate(rest.validate, &rest_value);
            }
            value = body.with_rest(&value, &rest_value);
        }
        if self.is_sound_since(errors) {
            self.validate_struct(body, &value);
        }
        value
    }

    /// The map that a `rest` field holds. An entry that is null is left out, as any optional attribute is.
    fn rest<'v>(&mut self, field: &Field, entries: impl Iterator<Item = (Str, &'v Value)>) -> Value {
        let mut fitted = Vec::new();
        let ty = field.ty.inner().unwrap_or(&field.ty);
        for (key, value) in entries {
            if !self.is_left_out(ty, value) {
                fitted.push((key.clone(), self.inside(Segment::Field(key), |this| this.value(ty, value))));
            }
        }
        Value::object(fitted)
    }

    /// The value of one field of an object. If it `is_misspelt`, its absence is reported already.
    fn entry(&mut self, body: &Struct, field: &Field, given: &Object, is_misspelt: bool) -> Value {
        let mut written =
            field.names().filter_map(|name| given.get(name)).filter(|value| !self.is_left_out(&field.ty, value));
        let (value, again) = (written.next(), written.next());
        if again.is_some() {
            return self.fail(Mistake::SetTwice(Written::Key).error(&field.name));
        }
        self.inside(Segment::Field(field.name.clone()), |this| match (value, check_form(field.role, Written::Key, 0)) {
            (None, _) if is_misspelt => Value::UNKNOWN,
            (None, _) => this.omitted(field).unwrap_or_else(|| {
                let is_unset = given.get(&field.name).is_some_and(|value| value.stands_for(StandsFor::Unset));
                this.fail(if is_unset { unset_secret() } else { missing(this.schema, field, this.format) })
            }),
            // A whole entity comes with what its provider has computed.
            (Some(value), Some(Mistake::Computed)) if body.entity || this.is_rereading => this.value(&field.ty, value),
            (Some(_), Some(mistake)) => this.fail(mistake.error(&field.name)),
            (Some(value), None) => {
                if let Some(advice) = &field.deprecated {
                    this.fail(deprecated(field, advice));
                }
                this.field(field, value)
            }
        })
    }

    /// Reports the keys that are no fields, and gives the names that they were probably meant to be.
    fn unknown_keys<'s>(&mut self, body: &'s Struct, keys: &[&Str], given: &[Str]) -> Vec<&'s str> {
        let names = || body.settable().map(|field| field.name.as_str());
        let mut meant = Vec::new();
        for key in keys.iter().take(MOST_ERRORS) {
            let near = suggest::nearest(key, names());
            let correction = suggest::correction(key, names()).map(|correction| correction.unless_in(given));
            let mut error = match self.schema.variant_with(body, key) {
                Some(variant) => unknown_key(Mistake::OfOtherVariant(Written::Key, variant), key),
                None => unknown_key(Mistake::Unknown(Written::Key), key),
            };
            error = match near {
                Some(_) => error.correct(correction),
                None if names().next().is_none() => error.note("this takes no other key"),
                None => error.note(format!("the keys are: {}", suggest::listing(names()))),
            };
            if self.schema.allows_unknown_keys {
                self.fail(error.warning());
            } else {
                self.fail(error);
                meant.extend(near);
            }
        }
        meant
    }

    /// Reports a field that has fewer or more blocks than it takes.
    pub(super) fn count_blocks(&mut self, field: &Field, blocks: &Value) {
        let (Some(limits), Some(blocks)) = (field.run_time, blocks.unmarked().as_list()) else { return };
        let (name, count) = (&field.name, blocks.len());
        let (code, bound, limit) = match (limits.least_blocks as usize, limits.most_blocks as usize) {
            (least, _) if count < least => (Code::MissingBlock, "at least", least),
            (_, most) if most > 0 && count > most => (Code::DuplicateBlock, "at most", most),
            _ => return,
        };
        let noun = if limit == 1 { "block" } else { "blocks" };
        let error = ValueError::coded(code, format!("this takes {bound} {limit} `{name}` {noun}, and has {count}"));
        self.fail(error.inside(Segment::Field(name.clone())));
    }

    /// What a field reads as when it is left out; `None` if it is required.
    pub fn omitted(&mut self, field: &Field) -> Option<Value> {
        match (field.role, &field.ty) {
            (_, ty) if field.is_filled_by_provider() && !self.computed.is_null() => {
                Some(Value::LEFT_TO_PROVIDER.marked_if(ty.is_sensitive()))
            }
            (Role::Label, _) => Some(Value::from("")),
            (Role::Computed, ty) => {
                Some(self.computed.clone().marked_if(!self.computed.is_null() && ty.is_sensitive()))
            }
            (_, Type::Struct(index)) if field.optional => {
                let body = &self.schema.structs[*index];
                let needs_default = body.entity || body.is_enum() || body.fields.iter().any(Field::is_required);
                let default = if needs_default { self.default(field) } else { None };
                Some(default.unwrap_or_else(|| self.value(&field.ty, &Value::object(Vec::new()))))
            }
            (_, ty) => match (self.default(field), ty) {
                (Some(default), _) => Some(default),
                (None, Type::List(_)) if field.is_repeated() => Some(Value::list(Vec::new())),
                (None, Type::Map(_)) if field.is_repeated() => Some(Value::object(Vec::new())),
                _ if field.is_required() => None,
                _ => Some(Value::NULL),
            },
        }
    }

    /// A field's default. No file holds it, so a relative path in it starts at the working directory.
    fn default(&self, field: &Field) -> Option<Value> {
        let default = field.default.as_ref().and_then(DefaultValue::get)?;
        // Registration leaves a string default that holds a path as it is written.
        if field.holds_paths && matches!(field.default, Some(DefaultValue::Fixed(_))) && default.as_str().is_some() {
            let mut fitter = Fitter::new(self.schema, self.limits, self.computed.clone());
            fitter.host = self.host;
            return Some(fitter.value(&field.ty, &default));
        }
        let join = |path: &str| paths::written_in(Path::new(""), path, self.host).ok();
        Some(paths::map_field(self.schema, field, &default, &join))
    }
}

/// The keys that are none of the struct's own. Those that are built into an entity do not count.
fn stray_keys<'v>(body: &Struct, given: &'v Object) -> Vec<&'v Str> {
    let meta = given.get(META_SET_ASIDE).or_else(|| given.get("meta")).and_then(Value::as_object);
    let is_entity = body.entity || meta.is_some_and(|meta| meta.role == collection::Role::Meta);
    let is_built_in = |key: &Str| is_entity && BUILT_IN.iter().chain(&SET_ASIDE).any(|name| key == name);
    given.keys.iter().filter(|key| !body.has_key(key) && !is_built_in(key)).collect()
}

fn unknown_key(mistake: Mistake<'_>, key: &str) -> ValueError {
    mistake.error_quoting(&clip(key)).inside(Segment::Field(key.into()))
}
