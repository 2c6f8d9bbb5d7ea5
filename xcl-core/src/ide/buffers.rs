//! The files that an editor has open, laid over those on the disk.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::host::{FileSystem, or_current};

#[derive(Clone)]
pub(super) struct Buffers {
    pub disk: Arc<dyn FileSystem>,
    /// An open file need not exist on the disk, and neither need its directory.
    pub texts: BTreeMap<PathBuf, Arc<str>>,
    /// The text that was given last for each file, by its [`identity`](Self::identity), which all links to it share.
    pub latest: BTreeMap<PathBuf, Arc<str>>,
}

impl Buffers {
    /// A path as a configuration knows it: with the links of its directory resolved, as far as that exists.
    pub fn locate(&self, path: &Path) -> PathBuf {
        let (Some(directory), Some(name)) = (path.parent(), path.file_name()) else { return path.to_owned() };
        self.disk.canonicalize(or_current(directory)).unwrap_or_else(|_| self.locate(directory)).join(name)
    }

    /// The path that all the names of a file lead to.
    pub fn identity(&self, path: &Path) -> PathBuf {
        self.disk.canonicalize(path).unwrap_or_else(|_| self.locate(path))
    }

    /// The unsaved text of a file that is open under any of its names.
    pub fn text(&self, path: &Path) -> Option<&Arc<str>> {
        self.latest.get(&self.identity(path)).or_else(|| self.texts.get(path))
    }
}

impl FileSystem for Buffers {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        match self.text(path) {
            Some(text) => Ok(text.as_bytes()[..limit.min(text.len() as u64) as usize].to_vec()),
            None => self.disk.read(path, limit),
        }
    }

    fn list(&self, directory: &Path) -> io::Result<Vec<OsString>> {
        if self.texts.contains_key(directory) {
            return Err(ErrorKind::NotADirectory.into());
        }
        let open = self.texts.keys().filter(|file| file.parent() == Some(directory));
        let mut names: Vec<OsString> = open.filter_map(|file| file.file_name()).map(OsString::from).collect();
        match self.disk.list(directory) {
            Ok(saved) => names.extend(saved),
            Err(error) if names.is_empty() => return Err(error),
            Err(_) => {}
        }
        names.sort();
        names.dedup();
        Ok(names)
    }

    fn list_directories(&self, directory: &Path) -> io::Result<Vec<OsString>> {
        self.disk.list_directories(directory)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.disk.canonicalize(path).or_else(|error| {
            let unsaved = self.locate(path);
            if self.texts.keys().any(|file| file.starts_with(&unsaved)) { Ok(unsaved) } else { Err(error) }
        })
    }
}
