//! Plain HCL as a layer for the [`config`] crate.
//!
//! [`Hcl`] is a format for `config::File`. For the opt-ins of [`DocumentOptions`], open a [`Document`] and add that:
//! it is a `config::Source`.

use ::config::{ConfigError, FileStoredFormat, Format, Map, Source, Value, ValueKind};

use crate::{Document, DocumentOptions};

/// The format of plain HCL: `File::new("app.hcl", Hcl)`, or `File::from_str(text, Hcl)`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Hcl;

fn convert(value: &crate::Value, origin: Option<&String>) -> Value {
    let scalar = value.as_bool().map(ValueKind::Boolean).or_else(|| value.as_str().map(ValueKind::from));
    let number = || {
        value
            .as_i64()
            .map(ValueKind::I64)
            .or(value.as_u64().map(ValueKind::U64))
            .or(value.as_f64().map(ValueKind::Float))
    };
    let list = || Some(ValueKind::Array(value.as_list()?.iter().map(|item| convert(item, origin)).collect()));
    let object = || value.entries().map(|_| ValueKind::Table(table(value, origin)));
    Value::new(origin, scalar.or_else(number).or_else(list).or_else(object).unwrap_or(ValueKind::Nil))
}

fn table(object: &crate::Value, origin: Option<&String>) -> Map<String, Value> {
    object.entries().into_iter().flatten().map(|(key, value)| (key.to_owned(), convert(value, origin))).collect()
}

impl Format for Hcl {
    fn parse(
        &self,
        uri: Option<&String>,
        text: &str,
    ) -> Result<Map<String, Value>, Box<dyn std::error::Error + Send + Sync>> {
        let source = crate::load::disk::host().named(uri.map(std::path::Path::new), text);
        Ok(table(DocumentOptions::new().read(source)?.value(), uri))
    }
}

impl FileStoredFormat for Hcl {
    fn file_extensions(&self) -> &'static [&'static str] {
        &["hcl"]
    }
}

impl Source for Document {
    fn clone_into_box(&self) -> Box<dyn Source + Send + Sync> {
        Box::new(self.clone())
    }

    fn collect(&self) -> Result<Map<String, Value>, ConfigError> {
        Ok(table(self.value(), None))
    }
}
