//! The lock on an SQLite state: a file beside it.
//!
//! SQLite's own lock would not do. A process loses it when any of its code closes the database's file, and it shuts out
//! readers.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::beside;
use crate::engine::state::holder::Holder;

pub(super) struct Lock {
    file: File,
    /// The file that names this run; `None` if the lock is only for reading.
    name: Option<PathBuf>,
}

pub(super) enum Attempt {
    Locked(Lock),
    /// Another run has it.
    Refused(Option<Holder>),
    /// There is no lock file, and this user cannot make one: the state can only be read.
    ReadOnly,
}

/// Tries to lock the state at a canonical path.
pub(super) fn try_lock(state: &Path) -> io::Result<Attempt> {
    let path = beside(state, ".lock");
    // The name has a file of its own, since on Windows nobody else can read a file that is locked.
    let name = beside(state, ".holder");
    let (file, is_writable) = match super::private_file().open(&path) {
        Ok(file) => (file, true),
        Err(error) if matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem) => {
            let Ok(file) = File::open(&path) else { return Ok(Attempt::ReadOnly) };
            (file, false)
        }
        Err(error) => return Err(error),
    };
    // NFS gives an exclusive lock only on a file that is open for writing. A shared one still keeps writers out.
    match if is_writable { file.try_lock() } else { file.try_lock_shared() } {
        Ok(()) if is_writable => {
            share_owner(&file, state);
            // The name is a courtesy, and the lock holds without it.
            let _ = write_name(&name);
            Ok(Attempt::Locked(Lock { file, name: Some(name) }))
        }
        Ok(()) => Ok(Attempt::Locked(Lock { file, name: None })),
        Err(TryLockError::WouldBlock) => Ok(Attempt::Refused(read_name(&name))),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// Makes a new file, and so never writes through a link that stands in its place.
fn write_name(path: &Path) -> io::Result<()> {
    let _ = fs::remove_file(path);
    File::create_new(path)?.write_all(Holder::this_run().to_text().as_bytes())
}

fn read_name(path: &Path) -> Option<Holder> {
    path.is_file().then(|| Holder::from_text(&fs::read_to_string(path).ok()?))?
}

/// Gives the lock file to the state's owner, who would be shut out after a run by root.
#[cfg(unix)]
fn share_owner(file: &File, state: &Path) {
    use std::os::unix::fs::{MetadataExt, fchown};

    // A link in its place must not get another file given away.
    let is_own = file.metadata().is_ok_and(|lock| {
        lock.nlink() == 1 && beside(state, ".lock").symlink_metadata().is_ok_and(|entry| entry.ino() == lock.ino())
    });
    if let (true, Ok(state)) = (is_own, state.metadata()) {
        let _ = fchown(file, Some(state.uid()), Some(state.gid()));
    }
}

#[cfg(not(unix))]
fn share_owner(_: &File, _: &Path) {}

impl Lock {
    /// Whether no other run can hold the lock too.
    pub fn allows_writing(&self) -> bool {
        self.name.is_some()
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if let Some(name) = &self.name {
            let _ = fs::remove_file(name);
        }
        // Closing alone would leave it locked while a child that is just being started still shares the file.
        let _ = self.file.unlock();
    }
}
