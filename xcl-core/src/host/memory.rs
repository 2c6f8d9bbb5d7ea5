//! A file system without a disk.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{FileSystem, tidy};

/// Files held in memory. Clones see one another's writes, and a relative path starts at the root.
#[derive(Clone, Default)]
pub struct MemoryFileSystem {
    files: Arc<Mutex<BTreeMap<PathBuf, Vec<u8>>>>,
}

impl MemoryFileSystem {
    /// A file system without files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file, and the directories that lead to it. The result shares nothing with earlier clones.
    #[must_use]
    pub fn with_file(mut self, path: impl AsRef<Path>, contents: impl Into<Vec<u8>>) -> Self {
        if Arc::strong_count(&self.files) > 1 {
            let copy = self.files().clone();
            self.files = Arc::new(Mutex::new(copy));
        }
        self.files().insert(rooted(path.as_ref()), contents.into());
        self
    }

    fn files(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Vec<u8>>> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The first step of each wanted path below a directory.
    fn names(&self, directory: &Path, is_wanted: fn(&Path) -> bool) -> io::Result<Vec<OsString>> {
        let directory = self.canonicalize(directory)?;
        let files = self.files();
        if files.contains_key(&directory) {
            return Err(ErrorKind::NotADirectory.into());
        }
        let below = files.range(directory.clone()..).map_while(|(file, _)| file.strip_prefix(&directory).ok());
        let first_steps = below.filter(|path| is_wanted(path)).filter_map(|path| path.iter().next());
        let mut names: Vec<OsString> = first_steps.map(OsString::from).collect();
        names.dedup();
        Ok(names)
    }
}

impl std::fmt::Debug for MemoryFileSystem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.files().keys()).finish()
    }
}

fn rooted(path: &Path) -> PathBuf {
    tidy(&Path::new("/").join(path))
}

impl FileSystem for MemoryFileSystem {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let path = self.canonicalize(path)?;
        let files = self.files();
        let contents = files.get(&path).ok_or(ErrorKind::IsADirectory)?;
        Ok(contents[..contents.len().min(limit.try_into().unwrap_or(usize::MAX))].to_vec())
    }

    fn list(&self, directory: &Path) -> io::Result<Vec<OsString>> {
        self.names(directory, |below| below.iter().count() == 1)
    }

    fn list_directories(&self, directory: &Path) -> io::Result<Vec<OsString>> {
        self.names(directory, |below| below.iter().count() > 1)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        let path = rooted(path);
        let exists = self.files().range(path.clone()..).next().is_some_and(|(file, _)| file.starts_with(&path));
        if exists { Ok(path) } else { Err(io::Error::new(ErrorKind::NotFound, "no such file or directory")) }
    }

    fn write(&self, path: &Path, contents: &[u8]) -> io::Result<()> {
        self.files().insert(rooted(path), contents.to_vec());
        Ok(())
    }
}
