//! Plain HCL as a layer for the [`figment`] crate.
//!
//! [`Hcl`] is a format like figment's own `Toml`. For the opt-ins of [`DocumentOptions`](crate::DocumentOptions),
//! open a [`Document`] and merge that: it is a `figment::Provider`. [`extract`] reads the result with xcl's conversions.

use std::path::Path;

use ::figment::providers::Format;
use ::figment::value::{Dict, Map};
use ::figment::{Error, Figment, Metadata, Profile, Provider};
use serde::de::DeserializeOwned;

use crate::Document;

/// The format of plain HCL: with `figment::providers::Format` in scope, `Hcl::file("app.hcl")` or `Hcl::string(text)`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Hcl;

#[allow(clippy::result_large_err, reason = "figment's traits ask for its error")]
fn read<T: DeserializeOwned>(document: Result<Document, crate::Error>) -> Result<T, Error> {
    document.and_then(|document| document.deserialize()).map_err(|error| error.to_string().into())
}

/// Like [`Figment::extract`], with the conversions that xcl makes and figment does not: `"5s"` for a `Duration`, and
/// `404` for a key that is a number, under `#[serde(flatten)]` and `#[serde(tag)]` too.
///
/// Like figment, it refuses a number for a string: by then `VERSION=1.10` is the number 1.1.
#[allow(clippy::result_large_err, reason = "it stands in for a method of figment's")]
pub fn extract<T: DeserializeOwned>(figment: &Figment) -> Result<T, Error> {
    xcl_core::convert::from_parsed_value(&figment.extract()?).map_err(|error| error.to_string().into())
}

impl Format for Hcl {
    type Error = Error;

    const NAME: &'static str = "HCL";

    fn from_str<T: DeserializeOwned>(text: &str) -> Result<T, Error> {
        read(text.parse())
    }

    fn from_path<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
        read(Document::open(path))
    }
}

impl Provider for Document {
    fn metadata(&self) -> Metadata {
        Metadata::named("HCL document")
    }

    fn data(&self) -> Result<Map<Profile, Dict>, Error> {
        Ok(Profile::Default.collect(read(Ok(self.clone()))?))
    }
}
