//! Values and keys as each format writes them on one line.

use super::route::Step;
use crate::base::format::Format;
use crate::base::text::json_quote;
use crate::convert::reference::meta_of;
use crate::diagnostic::{Code, Problem};
use crate::render::keys::key_in;
use crate::render::text::reference_text;
use crate::schema::{Schema, Type};
use crate::value::{Value, print};

/// How one file writes its values.
#[derive(Clone, Copy)]
pub(super) struct Style<'a> {
    pub schema: &'a Schema,
    pub format: Format,
    /// Its strings are text as they stand, and not templates.
    pub is_data: bool,
}

impl Style<'_> {
    pub fn key(self, name: &str) -> String {
        key_in(self.format, name)
    }

    pub fn entry(self, name: &str, value: &str) -> String {
        let sign = if matches!(self.format, Format::Hcl | Format::Toml) { " =" } else { ":" };
        format!("{}{sign} {value}", self.key(name))
    }

    /// A value inside one table for each step.
    pub fn nested(self, steps: &[Step], value: &str) -> String {
        steps.iter().rev().fold(value.to_owned(), |inner, step| format!("{{ {} }}", self.entry(&step.name, &inner)))
    }

    /// A value without secrets. Where its type takes an entity, it is a reference.
    pub fn value(self, ty: Option<&Type>, value: &Value) -> Result<String, Problem> {
        let refuse = |what: String| Problem::new(Code::NoText, format!("{} cannot hold {what}", self.format));
        if let Some(reference) = self.reference(ty, value) {
            return Ok(reference);
        }
        let (is_list, parts) = match (value.as_list(), value.as_object()) {
            (Some(elements), _) => {
                let part = |(index, element)| self.value(ty.and_then(|ty| ty.bare().part(index)), element);
                (true, elements.iter().enumerate().map(part).collect::<Result<_, _>>()?)
            }
            (_, Some(object)) => {
                let mut entries = Vec::new();
                for (key, part) in object.iter() {
                    let part_type = ty.and_then(|ty| match ty.bare() {
                        Type::Struct(body) => self.schema.body_of(&self.schema.structs[*body], value).type_of(key),
                        other => other.inner(),
                    });
                    // TOML says null by leaving the key out.
                    if !(part.is_null() && self.format == Format::Toml) {
                        entries.push(self.entry(key, &self.value(part_type, part)?));
                    }
                }
                (false, entries)
            }
            _ if value.is_null() && self.format == Format::Toml => return Err(refuse("null".to_owned())),
            _ => return print::without_text(value).map_or_else(|| Ok(self.scalar(value)), |what| Err(refuse(what))),
        };
        Ok(print::enclose(is_list, parts, false))
    }

    fn scalar(self, value: &Value) -> String {
        match value.as_str() {
            Some(text) if self.is_data => json_quote(text),
            Some(text) if self.format != Format::Hcl => json_quote(&text.replace("${", "$${").replace("%{", "%%{")),
            _ => print::expression(value, false),
        }
    }

    /// An entity, its address or its name as a reference, if the type takes an entity.
    fn reference(self, ty: Option<&Type>, value: &Value) -> Option<String> {
        let kinds: Vec<_> =
            self.schema.kinds.iter().filter(|kind| ty.is_some_and(|ty| self.schema.takes_entity(ty, kind))).collect();
        let text = meta_of(value).map_or(value, |meta| meta.field("id")).as_str().filter(|_| !kinds.is_empty())?;
        let expression = match (self.schema.parse_address(text), &kinds[..]) {
            _ if self.is_data => return Some(json_quote(text)),
            (Some(address), _) if address.key().is_some() => address.to_string(),
            (Some(address), _) => reference_text(
                address.type_name(),
                address.subtype().unwrap_or_default(),
                address.name().unwrap_or_default(),
            ),
            (None, [kind]) => reference_text(&kind.name, &kind.subtype, text),
            (None, _) => return None,
        };
        Some(if self.format == Format::Hcl { expression } else { json_quote(&format!("${{{expression}}}")) })
    }
}
