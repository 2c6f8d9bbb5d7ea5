//! The formats that a file may have, and how its name tells which.

use std::fmt;
use std::path::Path;

use super::text::needs_feature;

/// A format of configuration files. Each one but HCL needs the crate feature of its name.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// xcl's own syntax, which any name without one of the other extensions has.
    #[default]
    Hcl,
    /// `.toml`.
    Toml,
    /// `.yaml` and `.yml`, in YAML 1.2.
    Yaml,
    /// `.json` and `.jsonc`, with comments and trailing commas.
    Json,
}

/// The extensions of the formats other than HCL.
pub(crate) const DATA_EXTENSIONS: [(&str, Format); 5] = [
    ("toml", Format::Toml),
    ("yaml", Format::Yaml),
    ("yml", Format::Yaml),
    ("json", Format::Json),
    ("jsonc", Format::Json),
];

impl Format {
    /// The format that a file of this name is read in. The extension decides, in any letter case.
    pub fn of_path(path: impl AsRef<Path>) -> Format {
        let found = DATA_EXTENSIONS.iter().find(|(extension, _)| has_extension(path.as_ref(), extension));
        found.map_or(Format::Hcl, |(_, format)| *format)
    }

    /// The message that names its feature, if this build lacks it.
    pub(crate) fn why_left_out(self) -> Option<String> {
        let feature = match self {
            Format::Toml if !cfg!(feature = "toml") => "toml",
            Format::Yaml if !cfg!(feature = "yaml") => "yaml",
            Format::Json if !cfg!(feature = "json") => "json",
            _ => return None,
        };
        Some(needs_feature(&self.to_string(), feature))
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Format::Hcl => "HCL",
            Format::Toml => "TOML",
            Format::Yaml => "YAML",
            Format::Json => "JSON",
        })
    }
}

/// Whether a file's name ends in a dot and this extension, in any letter case.
pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    let name = path.as_os_str().as_encoded_bytes();
    let end = name.len().checked_sub(extension.len() + 1).map(|start| &name[start..]);
    end.is_some_and(|end| end[0] == b'.' && end[1..].eq_ignore_ascii_case(extension.as_bytes()))
}

/// Whether a file's name says that it is written in the language: `main.xcl`, or `main.xcl.json` and its like.
pub(crate) fn is_language_file(path: &Path) -> bool {
    match Format::of_path(path) {
        Format::Hcl => has_extension(path, "xcl"),
        _ => has_extension(&path.with_extension(""), "xcl"),
    }
}
