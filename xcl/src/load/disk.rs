//! The real file system.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use xcl_core::host::{Environment, FileSystem, Host};

struct Disk;

struct ProcessEnvironment;

impl Environment for ProcessEnvironment {
    fn get(&self, name: &str) -> Option<OsString> {
        std::env::var_os(name)
    }

    fn all(&self) -> Vec<(String, OsString)> {
        std::env::vars_os().map(|(name, value)| (name.to_string_lossy().into_owned(), value)).collect()
    }
}

/// The disk and the process's environment.
pub(crate) fn host() -> Host {
    Host { environment: Arc::new(ProcessEnvironment), ..Host::new(Arc::new(Disk)) }
}

fn would_wait() -> io::Error {
    io::Error::new(ErrorKind::InvalidInput, "it is a pipe or a terminal, which could wait for ever, and not a file")
}

/// Whether an entry is a directory, or a link to one.
fn is_directory(entry: &fs::DirEntry) -> bool {
    !entry.file_type().is_ok_and(|kind| kind.is_file()) && entry.path().is_dir()
}

fn names(directory: &Path, is_wanted: fn(&fs::DirEntry) -> bool) -> io::Result<Vec<OsString>> {
    // Callers tell a file by this kind of error, which on Unix `read_dir` gives itself.
    if !cfg!(unix) && !fs::metadata(directory)?.is_dir() {
        return Err(ErrorKind::NotADirectory.into());
    }
    let entries = directory.read_dir()?.collect::<io::Result<Vec<_>>>()?;
    Ok(entries.iter().filter(|entry| is_wanted(entry)).map(fs::DirEntry::file_name).collect())
}

impl FileSystem for Disk {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let metadata = fs::metadata(path)?;
        #[cfg(unix)]
        if std::os::unix::fs::FileTypeExt::is_fifo(&metadata.file_type()) {
            return Err(would_wait());
        }
        let file = File::open(path)?;
        if !metadata.is_file() && file.is_terminal() {
            return Err(would_wait());
        }
        let mut bytes = Vec::with_capacity(metadata.len().min(limit).try_into().unwrap_or(0));
        file.take(limit).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn list(&self, directory: &Path) -> io::Result<Vec<OsString>> {
        names(directory, |entry| !is_directory(entry))
    }

    fn list_directories(&self, directory: &Path) -> io::Result<Vec<OsString>> {
        names(directory, is_directory)
    }

    /// On Windows, the standard library would give a `\\?\` path, which few programs take and `/` cannot extend.
    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        dunce::canonicalize(path)
    }

    #[cfg(feature = "edit")]
    fn write(&self, path: &Path, contents: &[u8]) -> io::Result<()> {
        super::saving::replace(path, contents, false)
    }
}
