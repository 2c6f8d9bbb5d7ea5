//! One configuration that the editor checks.

use std::path::{Path, PathBuf};

use crate::base::format::is_language_file;

/// A configuration.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Root {
    /// Its directory, or its one file.
    pub path: PathBuf,
    /// A file of variables that lies apart from it.
    pub variables: Option<PathBuf>,
    /// It is all that the program's default path or search finds, of which `path` is the first.
    pub is_default: bool,
    /// A file that is merged over it.
    pub overlay: Option<PathBuf>,
}

impl Root {
    /// Whether a file is read as a part of the root itself.
    pub fn owns(&self, file: &Path) -> bool {
        self.path == file || (is_language_file(file) && file.parent() == Some(&self.path))
    }
}
