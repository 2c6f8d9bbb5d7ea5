//! State in an SQLite file.

mod lock;
mod tables;

use std::fs::{DirBuilder, OpenOptions};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{ErrorCode, MAIN_DB, OpenFlags};
use tempfile::TempDir;
use xcl_core::diagnostic::{Code, Problem};
use xcl_core::host::cause;

use super::holder::locked;
use super::store::{Access, Commit, Connection, Contents, Request, Store, damaged};
use super::{MemoryStore, StateStore};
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

    /// The file's one true path, which is never taken for `:memory:` or a URI; `None` if there is no file.
    fn locate(&self, access: Access) -> io::Result<Option<PathBuf>> {
        // An existing file is not opened here: closing it would drop any lock that SQLite holds in this process.
        if access == Access::Create && !self.path.try_exists()? {
            let mut directories = DirBuilder::new();
            #[cfg(unix)]
            std::os::unix::fs::DirBuilderExt::mode(&mut directories, 0o700);
            directories.recursive(true).create(self.path.parent().unwrap_or(&self.path))?;
            private_file().open(&self.path)?;
        }
        match self.path.canonicalize() {
            Ok(path) if path.is_dir() => Err(ErrorKind::IsADirectory.into()),
            Ok(path) => Ok(Some(path)),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error),
        }
    }
}

/// Opens a file for writing, and makes it for its owner alone if it does not exist.
fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.write(true).create(true).truncate(false);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// The path with something added to its last name.
fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

impl StateStore for SqliteStore {}

impl Store for SqliteStore {
    fn __xcl_connect(&self, Request(access): Request) -> Result<Box<dyn Connection>, Problem> {
        let unusable = |error| self.unusable(cause(&error));
        let Some(path) = self.locate(access).map_err(unusable)? else {
            return MemoryStore::new().__xcl_connect(Request(access));
        };
        // SQLite takes a file of one byte for an empty one.
        if path.metadata().is_ok_and(|file| file.len() == 1) {
            return Err(damaged(format_args!("{} is too short to be a state file", self.path.display())));
        }
        let lock = match access {
            Access::Read => None,
            Access::Lock | Access::Create => match lock::try_lock(&path).map_err(unusable)? {
                Attempt::Locked(lock) => Some(lock),
                Attempt::Refused(holder) => return Err(locked(self.path.display(), holder)),
                Attempt::ReadOnly => None,
            },
        };
        let database = open(&path).map_err(|error| self.unreadable(error.into()))?;
        Ok(Box::new(Open { database, store: self.clone(), path, is_written: false, lock }))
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
        self.database
            .execute_batch("PRAGMA journal_mode = DELETE; PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON;")?;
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
    fn load(&mut self) -> Result<Contents, Problem> {
        if self.is_read_only_with_log() {
            return self.load_copy();
        }
        // Under the lock no commit of another run is worth waiting for.
        let patience = if self.lock.is_some() { wait::<200> } else { wait::<5000> };
        let _ = self.database.busy_handler(Some(patience));
        match tables::load(&mut self.database) {
            Err(Failure::Sqlite(error))
                if matches!(error.sqlite_error_code(), Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen)) =>
            {
                self.load_copy()
            }
            contents => contents.map_err(|failure| self.store.unreadable(failure)),
        }
    }

    fn commit(&mut self, commit: &Commit) -> Result<(), Problem> {
        self.write(commit).map_err(|failure| match failure {
            Failure::Sqlite(error) => self.store.unusable(error),
            Failure::State(problem) => problem,
        })
    }
}
