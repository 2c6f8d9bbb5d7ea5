//! Untagged enums: which variant a value is.
//!
//! The kind of the value picks the variant. Among several that take its kind, it is the first that fits without any
//! conversion, or else the first that fits. Nothing in the result says which it was, so [`variant_of`] works that out
//! again from the result, and fitting makes sure that the two agree.

use std::cmp::Reverse;

use super::Fitter;
use crate::base::limits::Limits;
use crate::base::suggest;
use crate::schema::{Field, Schema, Struct, Type, ValueKind};
use crate::value::Value;
use crate::value::error::{ValueError, refuse_secret};

/// An untagged enum, the place of a list or an object in memory, and whether nothing may be converted.
pub(super) type Question = (usize, usize, bool);

fn candidates<'s>(schema: &'s Schema, untagged: usize, value: &Value) -> Vec<&'s Field> {
    ValueKind::of(value).into_iter().flat_map(|kind| schema.variants_taking(untagged, kind)).collect()
}

/// The variant that a fitted value is.
pub(crate) fn variant_of<'s>(schema: &'s Schema, untagged: usize, value: &Value) -> Option<&'s Field> {
    let candidates = candidates(schema, untagged, value);
    if candidates.len() < 2 {
        return candidates.first().copied();
    }
    let mut fitter = Fitter::new(schema, &Limits::DEFAULT, Value::NULL);
    // The answer must be the same in a schema that has only this enum, so the types of entities do not count.
    fitter.take_part_in(None);
    (fitter.is_exact, fitter.is_rereading) = (true, true);
    let is_unchanged = |variant: &&&Field| matches!(fitter.try_variant(variant, value), Ok(again) if again == *value);
    // A struct does not fit again if one of its defaults is a value that configuration could not write.
    let has_its_keys = |variant: &&&Field| match (variant.ty.bare(), value.unmarked().as_object()) {
        (Type::Struct(body), Some(object)) => schema.body_of(&schema.structs[*body], value).keys == object.keys,
        _ => false,
    };
    let found = candidates.iter().find(is_unchanged).or_else(|| candidates.iter().find(has_its_keys));
    // A value from state may be of an earlier version of its struct.
    found.or_else(|| candidates.iter().min_by_key(|variant| Reverse(likeness(schema, variant, value)))).copied()
}

/// The type that a fitted value has where `ty` is wanted: that of its variant if `ty` is an untagged enum, else `ty`.
pub(crate) fn actual_type<'s>(schema: &'s Schema, ty: &'s Type, value: &Value) -> &'s Type {
    let Type::Untagged(index) = ty.bare() else { return ty };
    let value = &if ty.is_sensitive() { value.reveal() } else { value.clone() };
    variant_of(schema, *index, value).map_or(ty, |variant| actual_type(schema, &variant.ty, value))
}

impl<'a> Fitter<'a> {
    pub(super) fn untagged(&mut self, index: usize, value: &Value) -> Result<Value, ValueError> {
        let body = &self.schema.structs[index];
        if value.is_marked() && !body.holds_secret() {
            return Err(refuse_secret());
        }
        if value.is_unknown() {
            return Ok(Value::UNKNOWN.marked_if(body.holds_secret()));
        }
        let candidates = candidates(self.schema, index, value);
        let variant = self.choose(index, &candidates, value).ok_or_else(|| self.fits_no_variant(index, value))?;
        let errors = self.errors.len();
        let converted = self.field(variant, value);
        if !self.is_sound_since(errors) {
            self.explain_refusal(index, variant, value, errors);
            return Ok(converted);
        }
        // What is not known yet may rule this variant out.
        if candidates.len() > 1 && !value.is_known() {
            return Ok(Value::UNKNOWN.marked_if(body.holds_secret()));
        }
        if !self.is_trying && !converted.is_unknown() {
            check_distinct(self.schema, index, variant, &converted)?;
        }
        self.validate_struct(body, &converted);
        Ok(converted)
    }

    /// The variant that fits, or else the nearest. The answer is kept, or enums inside enums would take exponential time.
    fn choose(&mut self, index: usize, candidates: &[&'a Field], value: &Value) -> Option<&'a Field> {
        if candidates.len() < 2 {
            return candidates.first().copied();
        }
        let question = value.unmarked().place().map(|place| (index, place, self.is_exact));
        if let Some((position, _)) = question.and_then(|question| self.chosen.get(&question)) {
            return Some(candidates[*position]);
        }
        let position = self.best_position(candidates, value);
        self.chosen.extend(question.map(|question| (question, (position, value.clone()))));
        Some(candidates[position])
    }

    fn best_position(&mut self, candidates: &[&'a Field], value: &Value) -> usize {
        let was_exact = std::mem::replace(&mut self.is_exact, true);
        let exact = candidates.iter().position(|variant| self.try_variant(variant, value).is_ok());
        self.is_exact = was_exact;
        if exact.is_some() || was_exact {
            return exact.unwrap_or_default();
        }
        let mut distances = Vec::new();
        for (position, variant) in candidates.iter().enumerate() {
            match self.try_variant(variant, value) {
                Ok(_) => return position,
                Err(errors) => distances.push((Reverse(likeness(self.schema, variant, value)), errors, position)),
            }
        }
        distances.into_iter().min().map_or(0, |(.., position)| position)
    }

    /// The value as a variant holds it, or the number of its errors. Nothing is recorded.
    fn try_variant(&mut self, variant: &Field, value: &Value) -> Result<Value, usize> {
        let earlier = (std::mem::take(&mut self.errors), std::mem::take(&mut self.numbers_as_text), self.is_trying);
        self.is_trying = true;
        let converted = self.field(variant, value);
        let errors = self.errors.iter().filter(|error| !error.is_warning()).count();
        (self.errors, self.numbers_as_text, self.is_trying) = earlier;
        if errors == 0 { Ok(converted) } else { Err(errors) }
    }

    /// The error that lists the forms. If it is near the name of any variant, the value was probably meant as that.
    fn fits_no_variant(&self, index: usize, value: &Value) -> ValueError {
        let body = &self.schema.structs[index];
        let near = value.as_str().and_then(|text| suggest::correction(text, names(body)));
        let mut error = ValueError::expected(self.schema.describe_variants(index), value).correct(near);
        // It may be a variant's secret, written in place of the whole object.
        if body.holds_secret() {
            error.0.detailed_message = None;
        }
        error
    }

    /// Makes the errors from `first` on, which are those of the nearest variant, tell of the others too.
    fn explain_refusal(&mut self, index: usize, variant: &Field, value: &Value, first: usize) {
        let body = &self.schema.structs[index];
        if matches!(variant.ty.bare(), Type::Choice(_)) && variant.validate.is_none() && !value.is_marked() {
            self.errors.truncate(first);
            self.fail(self.fits_no_variant(index, value));
        } else if value.unmarked().parts().is_empty() && body.fields.len() > 1 {
            let note = format!("it takes: {}", self.schema.describe_variants(index));
            for error in &mut self.errors[first..] {
                error.0.notes.push(note.clone());
                error.0.detailed_message.take_if(|_| body.holds_secret());
            }
        }
    }
}

/// The strings that the variants of an untagged enum take by name.
fn names(body: &Struct) -> impl Iterator<Item = &str> {
    let choices = body.fields.iter().flat_map(|variant| match variant.ty.bare() {
        Type::Choice(choices) => &choices[..],
        _ => &[],
    });
    choices.map(|choice| choice.name.as_str())
}

/// How much a value looks like a variant that it does not fit: two for each name that is right, one for each near it.
fn likeness(schema: &Schema, variant: &Field, value: &Value) -> usize {
    let score = |name: &str, known: &[&str]| match known.contains(&name) {
        true => 2,
        false => usize::from(suggest::nearest(name, known.iter().copied()).is_some()),
    };
    match (variant.ty.bare(), value.as_object(), value.as_str()) {
        (Type::Struct(body), Some(object), _) => {
            let body = schema.body_of(&schema.structs[*body], value);
            let known: Vec<&str> = body.keys.iter().map(|key| key.as_str()).collect();
            object.keys.iter().take(super::MOST_ERRORS).map(|key| score(key, &known)).sum()
        }
        (Type::Choice(choices), _, Some(text)) => {
            2 * score(text, &choices.iter().map(|choice| choice.name.as_str()).collect::<Vec<_>>())
        }
        // Text that is near no name is more likely meant for another variant, whose error says more.
        (_, _, Some(_)) => 1,
        _ => 0,
    }
}

/// Refuses a fitted value that would be read as another variant than the one that it was fitted to.
fn check_distinct(schema: &Schema, index: usize, variant: &Field, converted: &Value) -> Result<(), ValueError> {
    match variant_of(schema, index, converted) {
        Some(other) if !std::ptr::eq(other, variant) => {
            let message = format!("this fits the variant `{}`, but cannot be told from `{}`", variant.name, other.name);
            Err(ValueError::invalid(message).note("the program must give its untagged enum variants that differ more"))
        }
        _ => Ok(()),
    }
}
