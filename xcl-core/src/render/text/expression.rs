//! The value of a field as an expression.

use super::{Writer, reference_text};
use crate::base::path::Segment;
use crate::base::text::{Str, quote};
use crate::convert::fit::{actual_type, is_opaque};
use crate::diagnostic::Problem;
use crate::schema::{Kind, Role, Struct, Type};
use crate::value::print::{self, enclose};
use crate::value::{StandsFor, Value};

/// Whether a type holds structs or entities, which are not written as they print.
fn has_structure(ty: &Type) -> bool {
    ty.nested().iter().any(|inner| matches!(inner, Type::Struct(_) | Type::Untagged(_) | Type::Ref(_)))
}

impl Writer<'_> {
    /// Whether a value, those of structs in it aside, has text that would be loaded as another value.
    pub(super) fn is_rounded(&self, ty: &Type, value: &Value) -> bool {
        fn holds_rounded(value: &Value) -> bool {
            value.stands_for(StandsFor::Rounded) || value.unmarked().parts().iter().any(holds_rounded)
        }
        let is_only_read = self.options.computed || (value.is_marked() && !self.options.reveal);
        !is_only_read && holds_rounded(value) && !has_structure(actual_type(self.schema, ty, value))
    }

    pub(super) fn expression(&mut self, ty: Option<&Type>, value: &Value) -> Result<String, Problem> {
        let value = &if self.options.reveal { value.reveal() } else { value.clone() };
        let schema = self.schema;
        let ty = ty.map(|ty| actual_type(schema, ty, value));
        if ty.is_some_and(|ty| self.is_rounded(ty, value)) {
            return Err(self.no_text("a value that prints as text which reads back as another value"));
        }
        let ty = ty.map(Type::bare).filter(|ty| has_structure(ty) && !value.is_marked());
        match (ty, value.as_object()) {
            (Some(Type::Ref(_)), Some(_)) => self.address(value, |_| true),
            (Some(Type::Struct(body)), Some(_)) if schema.structs[*body].entity => {
                self.address(value, |kind| schema.is_of_type(kind, *body))
            }
            (Some(Type::Struct(body)), Some(_)) => self.object(schema.body_of(&schema.structs[*body], value), value),
            (Some(Type::Map(inner)), Some(object)) => {
                let mut entries = Vec::new();
                for (key, part) in object.in_shown_order() {
                    entries.push(format!("{} = {}", print::key(key), self.expression(Some(inner), part)?));
                }
                Ok(enclose(false, entries, true))
            }
            (Some(ty), _) if value.as_list().is_some() => {
                let mut elements = Vec::new();
                for (position, part) in value.parts().iter().enumerate() {
                    elements.push(self.expression(ty.part(position), part)?);
                }
                Ok(enclose(true, elements, true))
            }
            _ => match print::without_text(value).filter(|_| !self.options.computed && is_opaque(value)) {
                Some(what) => Err(self.no_text(what)),
                None => Ok(print::expression(value, true)),
            },
        }
    }

    /// A struct as an object. A variant that has nothing more to say is its name alone.
    fn object(&mut self, body: &Struct, value: &Value) -> Result<String, Problem> {
        let mut entries = Vec::new();
        for field in &body.fields {
            let part = value.field(&field.name);
            self.path.push(Segment::Field(field.name.clone()));
            let is_needed = match field.role {
                Role::Label => part.as_str() != Some(""),
                _ => self.is_needed(field, part)?,
            };
            if is_needed {
                entries.push(format!("{} = {}", print::key(&field.name), self.expression(Some(&field.ty), part)?));
            }
            self.path.pop();
        }
        for (key, part) in body.rest_entries(value) {
            entries.push(format!("{} = {}", print::key(key), self.rest_entry(body, key, part)?));
        }
        if let Some(variant) = &body.variant_of {
            if entries.is_empty() {
                return Ok(quote(&variant.name));
            }
            entries.insert(0, format!("{} = {}", print::key(&body.tag), quote(&variant.name)));
        }
        Ok(enclose(false, entries, true))
    }

    /// The value of one entry of a struct's `rest` map.
    pub(super) fn rest_entry(&mut self, body: &Struct, key: &Str, value: &Value) -> Result<String, Problem> {
        if value.is_null() {
            return Err(self.no_text("nothing, among the other attributes of a block,"));
        }
        self.expression(body.type_of(key), value)
    }

    /// A whole entity or a `Ref` is written as a reference. `is_possible` says which types the field takes.
    fn address(&self, entity: &Value, is_possible: impl Fn(&Kind) -> bool) -> Result<String, Problem> {
        let meta = |key| entity.field("meta").field(key).as_str().unwrap_or_default();
        let fits = |key, known: &Str| meta(key).is_empty() || meta(key) == known;
        let is_its_kind =
            |kind: &&Kind| is_possible(kind) && fits("type", &kind.name) && fits("subtype", &kind.subtype);
        let mut kinds = self.schema.kinds.iter().filter(is_its_kind);
        let kind = kinds.next().filter(|kind| kinds.next().is_none() && kind.singleton == meta("name").is_empty());
        let kind = kind.ok_or_else(|| self.no_text("a whole entity without an address"))?;
        if !meta("id").is_empty() && meta("module") != self.module {
            return if self.options.computed {
                Ok(meta("id").to_owned())
            } else {
                Err(self.no_text("a whole entity from another module"))
            };
        }
        Ok(reference_text(&kind.name, &kind.subtype, meta("name")))
    }
}
