//! The lock on an SQLite state: a file beside it.
//!
//! SQLite's own lock would not do. A process loses it when any of its code closes the database's file, and it shuts out
//! readers.

use std::fs::{File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use super::beside;
use crate::engine::state::holder::Holder;

pub(super) struct Lock(File);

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
    let Some(mut file) = open(&path, state)? else { return Ok(Attempt::ReadOnly) };
    match file.try_lock() {
        Ok(()) => {
            // The name is a courtesy: a file that is open for reading only is locked without it.
            let _ = file.set_len(0).and_then(|()| file.write_all(Holder::this_run().to_text().as_bytes()));
            Ok(Attempt::Locked(Lock(file)))
        }
        Err(TryLockError::WouldBlock) => {
            Ok(Attempt::Refused(Holder::from_text(&io::read_to_string(file).unwrap_or_default())))
        }
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// Opens the lock file for writing, or failing that for reading, which is enough to lock it.
fn open(path: &Path, state: &Path) -> io::Result<Option<File>> {
    let is_forbidden =
        |error: &io::Error| matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem);
    match super::private_file().read(true).open(path) {
        Ok(file) => {
            share_owner(&file, state);
            Ok(Some(file))
        }
        Err(error) if is_forbidden(&error) => Ok(OpenOptions::new().read(true).open(path).ok()),
        Err(error) => Err(error),
    }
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

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = self.0.set_len(0);
        // Closing alone would leave it locked while a child that is just being started still shares the file.
        let _ = self.0.unlock();
    }
}
