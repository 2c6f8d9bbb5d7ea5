//! The configuration that a program reads when it is given no path. It tells which files belong together, where a
//! directory alone does not: a program that reads one file may keep others, such as themes, beside it.

use std::path::{Path, PathBuf};

use super::Workspace;
use super::roots::Root;
use crate::host::FileSystem;
use crate::program::is_variable_file;
use crate::program::search::{Search, exact_path, places};

impl Workspace {
    /// The default configuration, if it reads a file or has a file beside it.
    pub(super) fn default_root(&self, search: &Search, file: &Path) -> Option<Root> {
        let is_directory = |path: &Path| self.buffers.list(path).is_ok();
        if exact_path(search).is_some_and(is_directory) {
            return None;
        }
        let found: Vec<PathBuf> = places(search, &self.host).into_iter().flat_map(|place| place.found).collect();
        let root = Root { path: found.first()?.clone(), is_default: true, ..Root::default() };
        let identity = self.identity(file);
        if self.program(&root).accesses().iter().any(|(read, _)| self.identity(read) == identity) {
            return Some(root);
        }
        let is_beside = |other: &PathBuf| !is_directory(other) && self.locate(other).parent() == file.parent();
        let added = Some(file.to_owned());
        // As a layer, it lacks nothing that the configuration has, and repeats nothing.
        let (variables, overlay) = if is_variable_file(file) { (added, None) } else { (None, added) };
        found.iter().any(is_beside).then_some(Root { variables, overlay, ..root })
    }
}
