//! One file at a time, without a registry.

use std::path::Path;
use std::sync::Arc;

use xcl_core::Source;
use xcl_core::diagnostic::Problem;
use xcl_core::host::Host;
use xcl_core::program::{Inputs, Program, Root};
use xcl_core::render::text;
use xcl_core::run::{Evaluation, Purpose};
use xcl_core::schema::{Schema, table};

use super::disk;
use crate::{Block, Config, Error, Format, TextOptions};

/// Reads a text as one [`Block`], for a program that has one settings file.
///
/// The text may use expressions, variables, locals and the functions that touch nothing outside. For `env`, `file`,
/// layers and functions of your own, use [`Loader::load_as`](crate::Loader::load_as). That also gives the warnings,
/// such as that of a `deprecated` field, which are dropped here.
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
    from_str_in(Format::Hcl, text)
}

/// Like [`from_str`], for a text in any format whose feature is on.
pub fn from_str_in<T: Block>(format: Format, text: &str) -> Result<T, Error> {
    load(disk::host().inline_in(format, text), T::__XCL_STRUCT)?.build_settings()
}

/// Reads a file as [`from_str`] reads a text, in the [`Format`] that its extension names. It drops warnings too.
pub fn from_path<T: Block>(path: impl AsRef<Path>) -> Result<T, Error> {
    load(disk::host().open(path.as_ref(), 0), T::__XCL_STRUCT)?.build_settings()
}

/// A load whose schema has only these settings, and whose host reaches nothing outside.
fn load(source: Result<Arc<Source>, Problem>, settings: &'static table::Struct) -> Result<Config, Error> {
    let schema = Schema::default().for_single_file(settings).map_err(Problem::into_error)?;
    let root = Root::Text(source.map_err(Problem::into_error)?);
    let program = Program::read(Arc::new(schema), Host::closed(), root, &Inputs::default());
    Config::of(Evaluation::complete(Arc::new(program), Purpose::Load))
}

/// A [`Block`] as the text that [`from_str`] reads. Secrets are written as `(sensitive)`.
pub fn to_string<T: Block>(block: &T) -> Result<String, Error> {
    to_string_with(block, TextOptions::new())
}

/// Like [`to_string`], with options.
pub fn to_string_with<T: Block>(block: &T, options: TextOptions) -> Result<String, Error> {
    text::simple_file(T::__XCL_STRUCT, &block.to_value(), options, Format::Hcl).map_err(Problem::into_error)
}

/// Like [`to_string`], in any format whose feature is on.
pub fn to_string_in<T: Block>(format: Format, block: &T) -> Result<String, Error> {
    text::simple_file(T::__XCL_STRUCT, &block.to_value(), TextOptions::new(), format).map_err(Problem::into_error)
}

/// Any HCL in HashiCorp's canonical style: two spaces, and `=` lined up.
///
/// Only the spaces between tokens change, and a last line gets its line break. A text with a syntax error is refused.
pub fn format(text: &str) -> Result<String, Error> {
    xcl_core::format(&disk::host().inline(text).map_err(Problem::into_error)?)
}
