//! The files as they would be if some texts were saved.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::FileSystem;

#[derive(Clone)]
pub(crate) struct Drafts {
    files: Arc<dyn FileSystem>,
    /// By their paths with links resolved.
    texts: BTreeMap<PathBuf, Arc<str>>,
}

impl Drafts {
    pub fn over(files: Arc<dyn FileSystem>) -> Drafts {
        Drafts { files, texts: BTreeMap::new() }
    }

    /// Neither the file nor its directory need exist.
    pub fn with(mut self, path: &Path, text: Arc<str>) -> Drafts {
        self.texts.insert(self.resolve(path), text);
        self
    }

    /// A path with the links resolved in as much of it as exists.
    fn resolve(&self, path: &Path) -> PathBuf {
        let resolve = |start: &Path| {
            let real = self.files.canonicalize(&Path::new(".").join(start)).ok()?;
            Some(real.components().chain(path.strip_prefix(start).ok()?.components()).collect())
        };
        path.ancestors().find_map(resolve).unwrap_or_else(|| path.to_owned())
    }
}

impl FileSystem for Drafts {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        match self.texts.get(&self.resolve(path)) {
            Some(text) => Ok(text.bytes().take(limit.try_into().unwrap_or(usize::MAX)).collect()),
            None => self.files.read(path, limit),
        }
    }

    fn list(&self, directory: &Path) -> io::Result<Vec<OsString>> {
        let real = self.resolve(directory);
        if self.texts.contains_key(&real) {
            return Err(ErrorKind::NotADirectory.into());
        }
        let drafts = self.texts.keys().filter(|file| file.parent() == Some(&real)).filter_map(|file| file.file_name());
        let mut names: Vec<OsString> = drafts.map(OsString::from).collect();
        match self.files.list(directory) {
            Ok(existing) => {
                names.retain(|name| !existing.contains(name));
                Ok([existing, names].concat())
            }
            Err(error) if names.is_empty() => Err(error),
            Err(_) => Ok(names),
        }
    }

    fn list_directories(&self, directory: &Path) -> io::Result<Vec<OsString>> {
        self.files.list_directories(directory)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.files.canonicalize(path).or_else(|error| {
            let real = self.resolve(path);
            if self.texts.keys().any(|file| file.starts_with(&real)) { Ok(real) } else { Err(error) }
        })
    }
}
