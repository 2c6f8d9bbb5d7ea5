//! Types that can be written in several forms: untagged enums, and structs that have a shorthand.
//!
//! The kind of a value decides which form it is. The value of an untagged enum is that of its variant, with nothing
//! added; the value of a struct is always the whole object.

use super::{Field, Form, Scalar, Schema, Struct, Type};
use crate::value::Value;

/// What a value is, before any conversion.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ValueKind {
    String,
    Number,
    Bool,
    List,
    Object,
}

impl ValueKind {
    /// `None` for null, and for a value that is not known.
    pub fn of(value: &Value) -> Option<ValueKind> {
        let value = value.unmarked();
        let kinds = [
            (value.as_str().is_some(), ValueKind::String),
            (value.as_f64().is_some() || value.as_non_finite().is_some(), ValueKind::Number),
            (value.as_bool().is_some(), ValueKind::Bool),
            (value.as_list().is_some(), ValueKind::List),
            (value.as_object().is_some(), ValueKind::Object),
        ];
        kinds.into_iter().find_map(|(is_of_kind, kind)| is_of_kind.then_some(kind))
    }
}

impl Struct {
    /// The field that a value which is no object stands for.
    pub fn shorthand_field(&self) -> Option<&Field> {
        if self.shorthand.is_empty() { None } else { self.field(&self.shorthand).map(|(_, field)| field) }
    }
}

impl Schema {
    /// Whether a type takes values of a kind without converting them.
    pub(crate) fn takes_kind(&self, ty: &Type, kind: ValueKind) -> bool {
        match ty.bare() {
            Type::Scalar(Scalar::Any) | Type::Foreign { form: Form::Own | Form::Serde, .. } => true,
            Type::Scalar(Scalar::Bool) => kind == ValueKind::Bool,
            Type::Scalar(Scalar::Signed(_) | Scalar::Unsigned(_) | Scalar::Float(_)) => kind == ValueKind::Number,
            Type::List(_) | Type::Set(_) | Type::Tuple(_) => kind == ValueKind::List,
            Type::Map(_) | Type::Ref(_) => kind == ValueKind::Object,
            Type::Untagged(index) => self.variants_taking(*index, kind).next().is_some(),
            Type::Struct(index) => {
                let body = &self.structs[*index];
                kind == ValueKind::Object
                    || (kind == ValueKind::String && body.is_enum() && !body.entity)
                    || body.shorthand_field().is_some_and(|field| self.takes_kind(&field.ty, kind))
            }
            _ => kind == ValueKind::String,
        }
    }

    /// The variants of an untagged enum that a value of this kind may be, in order.
    pub(crate) fn variants_taking(&self, untagged: usize, kind: ValueKind) -> impl Iterator<Item = &Field> {
        self.structs[untagged].fields.iter().filter(move |variant| self.takes_kind(&variant.ty, kind))
    }

    /// The types that a value of this kind may have where `ty` is wanted: those of the variants that take the kind, or
    /// `ty` itself if it is no untagged enum.
    pub(crate) fn types_taking<'s>(&'s self, ty: &'s Type, kind: ValueKind) -> Vec<&'s Type> {
        let Type::Untagged(index) = ty.bare() else { return vec![ty] };
        self.variants_taking(*index, kind).flat_map(|variant| self.types_taking(&variant.ty, kind)).collect()
    }

    /// Whether a struct or an untagged enum is one of its own forms, so that reading a value of it would never end.
    pub(super) fn is_its_own_form(&self, index: usize) -> bool {
        let (mut seen, mut waiting) = (vec![false; self.structs.len()], vec![index]);
        while let Some(next) = waiting.pop() {
            let body = &self.structs[next];
            for form in body.fields.iter().filter(|field| body.untagged || field.name == body.shorthand) {
                if let Type::Struct(inner) | Type::Untagged(inner) = form.ty.bare()
                    && !std::mem::replace(&mut seen[*inner], true)
                {
                    waiting.push(*inner);
                }
            }
        }
        seen[index]
    }
}
