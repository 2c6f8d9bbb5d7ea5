//! A file system that remembers what it was asked for.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashSet;

use super::FileSystem;
use crate::base::sorting;

/// What was done with a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    /// It was read, or looked for in vain.
    Read,
    /// The directory was searched for a configuration's files.
    Searched,
    /// The directory was listed by a function.
    Listed,
    /// Its links were followed.
    Resolved,
}

/// Hands every call on to another file system.
pub(crate) struct Recorder {
    files: Arc<dyn FileSystem>,
    seen: Mutex<Vec<(PathBuf, Access)>>,
}

impl Recorder {
    pub(crate) fn new(files: Arc<dyn FileSystem>) -> Recorder {
        Recorder { files, seen: Mutex::default() }
    }

    /// Says that the directories listed so far were only searched for a configuration's files, but for those in which
    /// files of `other_names` count too.
    pub(crate) fn end_reading(&self, other_names: &[PathBuf]) {
        let other_names: HashSet<&PathBuf> = other_names.iter().collect();
        for (_, access) in
            self.seen().iter_mut().filter(|(path, access)| *access == Access::Listed && !other_names.contains(path))
        {
            *access = Access::Searched;
        }
    }

    /// All that was asked for, in order of path.
    pub(crate) fn accesses(&self) -> Vec<(PathBuf, Access)> {
        let mut seen = self.seen();
        sorting::sort(&mut seen);
        seen.dedup();
        seen.clone()
    }

    fn seen(&self) -> MutexGuard<'_, Vec<(PathBuf, Access)>> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn record(&self, path: &Path, access: Access) {
        self.seen().push((path.to_owned(), access));
    }
}

impl FileSystem for Recorder {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        self.record(path, Access::Read);
        self.files.read(path, limit)
    }

    fn list(&self, directory: &Path) -> io::Result<Vec<OsString>> {
        self.record(directory, Access::Listed);
        self.files.list(directory)
    }

    fn list_directories(&self, directory: &Path) -> io::Result<Vec<OsString>> {
        self.record(directory, Access::Listed);
        self.files.list_directories(directory)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        let resolved = self.files.canonicalize(path);
        self.record(path, if resolved.is_ok() { Access::Resolved } else { Access::Read });
        resolved
    }

    fn write(&self, path: &Path, contents: &[u8]) -> io::Result<()> {
        self.files.write(path, contents)
    }
}
