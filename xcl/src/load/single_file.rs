//! One file at a time, without a registry.

use std::path::Path;

use xcl_core::diagnostic::Problem;
use xcl_core::render::text;
use xcl_core::run::single_file;

use super::disk;
use crate::{Block, Error, TextOptions};

/// Reads a text as one [`Block`], for a program that has one settings file.
///
/// The text may use expressions and the functions that touch nothing outside, but no references. For `env`, `file`
/// and functions of your own, use [`Loader::load_as`](crate::Loader::load_as). Warnings, such as that of a
/// `deprecated` field, are dropped; [`Loader::load_as_with_warnings`](crate::Loader::load_as_with_warnings) gives them.
///
/// ```
/// #[derive(xcl::Block)]
/// struct Settings {
///     port: u16,
///     #[xcl(default = "30s")]
///     timeout: std::time::Duration,
/// }
///
/// let settings: Settings = xcl::from_str("port = 8000 + 80")?;
/// assert_eq!((settings.port, settings.timeout.as_secs()), (8080, 30));
/// # Ok::<(), xcl::Error>(())
/// ```
pub fn from_str<T: Block>(text: &str) -> Result<T, Error> {
    single_file::read(disk::host().inline(text).map_err(Problem::into_error)?)
}

/// Reads a file as [`from_str`] reads a text. It drops warnings too.
pub fn from_path<T: Block>(path: impl AsRef<Path>) -> Result<T, Error> {
    single_file::read(disk::host().open(path.as_ref(), 0).map_err(Problem::into_error)?)
}

/// A [`Block`] as the text that [`from_str`] reads. Secrets are written as `(sensitive)`.
pub fn to_string<T: Block>(block: &T) -> Result<String, Error> {
    to_string_with(block, TextOptions::new())
}

/// Like [`to_string`], with options.
pub fn to_string_with<T: Block>(block: &T, options: TextOptions) -> Result<String, Error> {
    text::simple_file(T::__XCL_STRUCT, &block.to_value(), options).map_err(Problem::into_error)
}

/// Any HCL in HashiCorp's canonical style: two spaces, and `=` lined up.
///
/// Only the spaces between tokens change, and a last line gets its line break. A text with a syntax error is refused.
pub fn format(text: &str) -> Result<String, Error> {
    xcl_core::format(&disk::host().inline(text).map_err(Problem::into_error)?)
}
