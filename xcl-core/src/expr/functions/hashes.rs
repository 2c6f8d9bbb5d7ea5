//! Digests of texts and of files, and a file in Base64.

pub(super) use md5::Md5;
pub(super) use sha1::Sha1;
use sha2::Digest;
pub(super) use sha2::{Sha256, Sha512};

use super::arguments::{FILE_ACCESS, built, host, path, unreadable};
use super::{Arguments, Outcome};
use crate::value::error::ValueError;

fn hexadecimal<D: Digest>(bytes: &[u8]) -> Outcome {
    built(D::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect::<String>())
}

pub(super) fn of_text<D: Digest>(arguments: &mut Arguments<'_>) -> Outcome {
    hexadecimal::<D>(arguments.text(0)?.as_bytes())
}

pub(super) fn of_file<D: Digest>(arguments: &mut Arguments<'_>) -> Outcome {
    hexadecimal::<D>(&file_bytes(arguments)?)
}

pub(super) fn file_in_base64(arguments: &mut Arguments<'_>) -> Outcome {
    built(base64::Engine::encode(&base64::prelude::BASE64_STANDARD, file_bytes(arguments)?))
}

/// The file that the first argument names, which need not be text.
fn file_bytes(arguments: &mut Arguments<'_>) -> Result<Vec<u8>, ValueError> {
    let (written, path) = (arguments.text(0)?, path(arguments)?);
    let bytes = host(arguments)?.read_bytes(&path).map_err(|error| unreadable(&written, error))?;
    arguments.budget.spend(FILE_ACCESS + bytes.len() as u64).map(|()| bytes)
}
