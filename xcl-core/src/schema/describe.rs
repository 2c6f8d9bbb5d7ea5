//! Types in words, for messages and for the reference.

use super::{Form, Restriction, Scalar, Schema, Type};
use crate::base::text::quote;

impl Schema {
    /// A type in words: `list of string`.
    pub(crate) fn describe(&self, ty: &Type) -> String {
        match ty {
            Type::Scalar(scalar) => describe_scalar(*scalar, 0),
            Type::Choice(choices) => {
                let names: Vec<String> = choices.iter().map(|choice| quote(&choice.name)).collect();
                format!("one of {}", names.join(", "))
            }
            Type::Optional(inner) => self.describe(inner),
            Type::List(inner) => format!("list of {}", self.describe(inner)),
            Type::Set(inner) => format!("set of {}", self.describe(inner)),
            Type::Map(inner) => format!("map of {}", self.describe(inner)),
            Type::Tuple(members) => {
                let members: Vec<String> = members.iter().map(|member| self.describe(member)).collect();
                format!("[{}]", members.join(", "))
            }
            Type::Sensitive(inner) => format!("sensitive {}", self.describe(inner)),
            Type::Restricted(inner, restriction) => self.describe_restricted(inner, restriction),
            Type::Struct(index) if self.structs[*index].entity => format!("{} entity", self.titles_of(&[*index])),
            Type::Struct(index) if self.structs[*index].is_enum() => {
                let body = &self.structs[*index];
                let names: Vec<String> = body.variant_names().map(quote).collect();
                format!("object whose {} is one of {}", body.tag, names.join(", "))
            }
            Type::Struct(index) => match self.structs[*index].shorthand_field() {
                Some(field) => format!("{}, or object", self.describe_form(&field.ty)),
                None => "object".to_owned(),
            },
            Type::Untagged(index) => self.describe_variants(*index),
            Type::Ref(targets) if targets.is_empty() => "reference to any entity".to_owned(),
            Type::Ref(targets) => format!("reference to {}", self.titles_of(targets)),
            Type::Foreign { name, form: Form::Text, .. } => format!("string ({name})"),
            Type::Foreign { name, .. } => name.to_string(),
        }
    }

    /// The forms that an untagged enum takes: `"auto", or whole number from 0 to 255`.
    pub(crate) fn describe_variants(&self, untagged: usize) -> String {
        let mut forms: Vec<String> = Vec::new();
        for form in self.structs[untagged].fields.iter().map(|variant| self.describe_form(&variant.ty)) {
            if !forms.contains(&form) {
                forms.push(form);
            }
        }
        let last = forms.pop().unwrap_or_default();
        if forms.is_empty() { last } else { format!("{}, or {last}", forms.join(", ")) }
    }

    /// One form of a type that has several. It says nothing of elements that have several too, which may be that type.
    fn describe_form(&self, ty: &Type) -> String {
        let has_forms = |inner: &&Type| match inner {
            Type::Struct(index) => !self.structs[*index].shorthand.is_empty(),
            other => matches!(other, Type::Untagged(_)),
        };
        match ty.bare() {
            Type::Choice(choices) => choices.iter().map(|choice| quote(&choice.name)).collect::<Vec<_>>().join(", "),
            Type::List(_) | Type::Set(_) | Type::Tuple(_) if ty.nested().iter().any(has_forms) => "list".to_owned(),
            Type::Map(_) if ty.nested().iter().any(has_forms) => "map".to_owned(),
            Type::Struct(index) if self.structs[*index].shorthand.is_empty() && !self.structs[*index].entity => {
                let required = self.structs[*index].settable().filter(|field| field.is_required());
                match required.map(|field| field.name.as_str()).collect::<Vec<_>>().join(" and ") {
                    keys if keys.is_empty() => self.describe(ty),
                    keys => format!("object with {keys}"),
                }
            }
            _ => self.describe(ty),
        }
    }

    fn describe_restricted(&self, inner: &Type, restriction: &Restriction) -> String {
        let described = self.describe(inner);
        match (restriction, inner) {
            (Restriction::NonZero, Type::Scalar(unsigned @ Scalar::Unsigned(_))) => describe_scalar(*unsigned, 1),
            (Restriction::NonZero, _) => format!("{described}, not 0"),
            (Restriction::Length(length), _) => format!("{described}, of length {length}"),
            (Restriction::Keys(keys), _) => format!("{described}, by {}", self.describe(keys)),
            (Restriction::Keyword(keyword), _) => format!("reference to {keyword}"),
            (Restriction::InOrder, _) => format!("{described}, in order"),
            (Restriction::Distinct | Restriction::Validator { .. }, _) => described,
        }
    }

    /// The names that some entity structs are registered under: `source or database.postgres`.
    pub(crate) fn titles_of(&self, bodies: &[usize]) -> String {
        let mut titles = Vec::new();
        for &index in bodies {
            let body = &self.structs[index];
            let before = titles.len();
            for kind in self.kinds.iter().filter(|kind| self.is_of_type(kind, index)) {
                titles.push(if body.is_enum() { kind.name.to_string() } else { kind.title() });
            }
            if titles.len() == before {
                titles.push(body.name.to_string());
            }
        }
        titles.dedup();
        titles.join(" or ")
    }
}

/// An unsigned integer starts at `first`.
fn describe_scalar(scalar: Scalar, first: i128) -> String {
    match scalar.range() {
        Some((0, most)) if most <= u128::from(u16::MAX) => format!("whole number from {first} to {most}"),
        Some((0, _)) => format!("whole number from {first}"),
        Some((least, most)) if most <= u128::from(u16::MAX) => format!("whole number from {least} to {most}"),
        _ => scalar.noun().to_owned(),
    }
}
