//! What each file held when a load read it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::hash::{DefaultHasher, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use xcl_core::program::is_configuration_file;

use crate::{FileSystem, Format};

/// Enough of a file's contents to tell whether they have changed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Content {
    Empty,
    Hash(u64),
}

/// By the paths that the load asked for.
pub(super) type Contents = BTreeMap<PathBuf, Content>;

impl Content {
    fn of(path: &Path, bytes: &[u8]) -> Content {
        // `echo "$UNSET" > app.xcl` leaves a line break.
        let is_blank = bytes.trim_ascii().is_empty()
            && (path.file_name().is_some_and(is_configuration_file) || Format::of_path(path) != Format::Hcl);
        if bytes.is_empty() || is_blank {
            return Content::Empty;
        }
        let mut hasher = DefaultHasher::new();
        hasher.write(bytes);
        Content::Hash(hasher.finish())
    }
}

/// A file system that hands every call on to another, and notes what each file held.
#[derive(Clone)]
pub(super) struct Observer {
    files: Arc<dyn FileSystem>,
    contents: Arc<Mutex<Contents>>,
}

impl Observer {
    pub fn new(files: Arc<dyn FileSystem>) -> Observer {
        Observer { files, contents: Arc::default() }
    }

    pub fn contents(&self) -> Contents {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl FileSystem for Observer {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let bytes = self.files.read(path, limit)?;
        let content = Content::of(path, &bytes);
        self.contents.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned(), content);
        Ok(bytes)
    }

    fn list(&self, directory: &Path) -> io::Result<Vec<OsString>> {
        self.files.list(directory)
    }

    fn list_directories(&self, directory: &Path) -> io::Result<Vec<OsString>> {
        self.files.list_directories(directory)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.files.canonicalize(path)
    }
}
