//! State in an SQLite file.

mod file;
mod lock;
mod tables;

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{ErrorCode, MAIN_DB, OpenFlags};
use tempfile::TempDir;
use xcl_core::diagnostic::{Code, Problem};
use xcl_core::host::cause;

use super::holder::locked;
use super::store::{Access, Commit, Connection, Contents, StoreError, damaged};
use super::{MemoryStore, StateStore};
use file::{beside, private_file};
use lock::{Attempt, Lock};
use tables::Failure;

/// State in an SQLite file that only its owner can read. The file and its directory are made at the first apply.
///
/// Between commits that one file is the whole state. A run locks a file beside it, whose name ends in `.lock`.
#[derive(Debug, Clone)]
pub struct SqliteStore {
    path: PathBuf,
}

impl SqliteStore {
    /// The store at a path.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        SqliteStore { path: path.into() }
    }

    fn unusable(&self, why: impl std::fmt::Display) -> Problem {
        Problem::new(Code::State, format!("cannot use the state in {}: {why}", self.path.display()))
    }

    fn unreadable(&self, failure: Failure) -> Problem {
        let error = match failure {
            Failure::Sqlite(error) => error,
            Failure::State(problem) => return problem,
        };
        match error.sqlite_error_code() {
            // Release 0.1.0 holds SQLite's own lock for as long as it runs.
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => locked(self.path.display(), None),
            Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt | ErrorCode::Unknown) | None => {
                damaged(format_args!("{} is not a state file that can be read ({error})", self.path.display()))
            }
            Some(_) => self.unusable(error),
        }
    }

    /// SQLite takes a file of no byte or of one for an empty database.
    fn check_length(&self, path: &Path) -> Result<(), Problem> {
        match path.metadata().map_err(|error| self.unusable(cause(&error)))?.len() {
            0 => Err(damaged(format_args!("{} has zero bytes", self.path.display()))
                .note("if nothing was ever applied with this file, delete it")),
            1 => Err(damaged(format_args!("{} is too short to be a state file", self.path.display()))),
            _ => Ok(()),
        }
    }
}

impl StateStore for SqliteStore {
    fn connect(&self, access: Access) -> Result<Box<dyn Connection>, StoreError> {
        self.open(access).map_err(StoreError)
    }
}

impl SqliteStore {
    fn open(&self, access: Access) -> Result<Box<dyn Connection>, Problem> {
        let unusable = |error| self.unusable(cause(&error));
        let path = match file::find(&self.path).map_err(unusable)? {
            Some(path) => {
                self.check_length(&path)?;
                path
            }
            None if access == Access::Create => file::make_room(&self.path).map_err(unusable)?,
            None => return MemoryStore::new().connect(access).map_err(|StoreError(problem)| problem),
        };
        let lock = match access {
            Access::Read => None,
            Access::Lock | Access::Create => match lock::try_lock(&path).map_err(unusable)? {
                Attempt::Locked(lock) => Some(lock),
                Attempt::Refused(holder) => return Err(locked(self.path.display(), holder)),
                Attempt::ReadOnly => None,
            },
        };
        if access == Access::Create && !path.exists() {
            file::create(&path).map_err(unusable)?;
        }
        let lock_file = file::identity(&beside(&path, ".lock"));
        let database = open(&path).map_err(|error| self.unreadable(error.into()))?;
        Ok(Box::new(Open { database, store: self.clone(), path, is_written: false, lock_file, lock }))
    }
}

/// SQLite opens a file that may not be written for reading only.
fn open(path: &Path) -> rusqlite::Result<rusqlite::Connection> {
    rusqlite::Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)
}

/// Tries again every millisecond, for about this many. SQLite's own pauses grow so long that a reader would miss the
/// gaps between the commits of a busy run.
fn wait<const MILLISECONDS: i32>(attempts: i32) -> bool {
    std::thread::sleep(Duration::from_millis(1));
    attempts < MILLISECONDS
}

struct Open {
    database: rusqlite::Connection,
    store: SqliteStore,
    /// Canonical.
    path: PathBuf,
    is_written: bool,
    /// The identity of the lock file when it was locked.
    lock_file: Option<(u64, u64)>,
    /// Last, so that it is freed after the database is closed.
    lock: Option<Lock>,
}

impl Open {
    /// Whether SQLite would have to write beside a file that is read-only. Format 1 has a write-ahead log, and cannot
    /// be read without making one.
    fn is_read_only_with_log(&self) -> bool {
        let mut header = [0; 19];
        self.database.is_readonly(MAIN_DB).unwrap_or(false)
            && std::fs::File::open(&self.path).and_then(|mut file| file.read_exact(&mut header)).is_ok()
            && header[18] == 2
    }

    /// Reads a private copy, where SQLite is free to replay a log or to roll a journal back.
    fn load_copy(&self) -> Result<Contents, Problem> {
        let copy = || -> io::Result<(TempDir, PathBuf)> {
            let directory = tempfile::tempdir()?;
            let path = directory.path().join("state.db");
            for suffix in ["", "-wal", "-journal"].into_iter().filter(|suffix| beside(&self.path, suffix).exists()) {
                let mut original = std::fs::File::open(beside(&self.path, suffix))?;
                io::copy(&mut original, &mut private_file().open(beside(&path, suffix))?)?;
            }
            Ok((directory, path))
        };
        let (_directory, path) = copy().map_err(|error| self.store.unusable(cause(&error)))?;
        let contents = open(&path).map_err(Failure::from).and_then(|mut database| tables::load(&mut database));
        contents.map_err(|failure| self.store.unreadable(failure))
    }

    fn prepare_to_write(&mut self) -> Result<(), Failure> {
        self.database.busy_handler(Some(wait::<30_000>))?;
        // A journal lasts only as long as its commit, where a write-ahead log would hold part of the state.
        self.database.execute_batch("PRAGMA journal_mode = DELETE; PRAGMA secure_delete = ON;")?;
        // On macOS only `fullfsync` makes the drive write its cache.
        self.database.execute_batch("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON;")?;
        // A state that someone else made, such as a copy, is closed to other users. Only its owner can do that.
        #[cfg(unix)]
        let _ = std::fs::set_permissions(&self.path, std::os::unix::fs::PermissionsExt::from_mode(0o600));
        self.is_written = true;
        Ok(())
    }

    fn write(&mut self, commit: &Commit) -> Result<(), Failure> {
        if !self.lock.as_ref().is_some_and(Lock::allows_writing) || self.database.is_readonly(MAIN_DB)? {
            return Err(self.store.unusable("it is read-only, or its .lock file is").into());
        }
        if !self.is_written {
            self.prepare_to_write()?;
        }
        tables::commit(&mut self.database, commit)
    }
}

impl Connection for Open {
    fn load(&mut self) -> Result<Contents, StoreError> {
        if self.is_read_only_with_log() {
            return self.load_copy().map_err(StoreError);
        }
        // Under the lock no commit of another run is worth waiting for.
        let patience = if self.lock.is_some() { wait::<200> } else { wait::<5000> };
        let _ = self.database.busy_handler(Some(patience));
        match tables::load(&mut self.database) {
            Err(Failure::Sqlite(error))
                if matches!(error.sqlite_error_code(), Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen)) =>
            {
                self.load_copy().map_err(StoreError)
            }
            contents => contents.map_err(|failure| StoreError(self.store.unreadable(failure))),
        }
    }

    fn commit(&mut self, commit: &Commit) -> Result<(), StoreError> {
        self.write(commit).map_err(|failure| match failure {
            Failure::Sqlite(error) => StoreError(self.store.unusable(error)),
            Failure::State(problem) => StoreError(problem),
        })
    }

    /// Once the lock file is removed, another run can make and lock a new one.
    fn has_lost_lock(&mut self) -> bool {
        self.lock.is_some() && file::identity(&beside(&self.path, ".lock")) != self.lock_file
    }
}
