//! State in an SQLite file.

use std::fs::{DirBuilder, OpenOptions};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{ErrorCode, OpenFlags};
use xcl_core::diagnostic::{Code, Problem};
use xcl_core::host::cause;

use super::store::{Connection, Request, Row, Stamp, Store, TABLES, Writes, check_version, damaged, locked};
use super::{MemoryStore, StateStore};

/// How long to wait for a run that is just ending.
const PATIENCE: Duration = Duration::from_millis(100);

/// State in an SQLite file that only its owner can read. The file and its directory are made at the first apply.
#[derive(Debug, Clone)]
pub struct SqliteStore {
    path: PathBuf,
}

impl SqliteStore {
    /// The store at a path.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        SqliteStore { path: path.into() }
    }

    fn failure(&self, error: &rusqlite::Error) -> Problem {
        match (error, error.sqlite_error_code()) {
            (_, Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked)) => locked(self.path.display()),
            (_, Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt | ErrorCode::Unknown) | None) => {
                damaged(format_args!("{} is not a state file that can be read ({error})", self.path.display()))
            }
            _ => self.unusable(error),
        }
    }

    fn unusable(&self, why: impl std::fmt::Display) -> Problem {
        Problem::new(Code::State, format!("cannot use the state in {}: {why}", self.path.display()))
    }
}

fn create_private(path: &Path) -> io::Result<()> {
    let (mut directories, mut file) = (DirBuilder::new(), OpenOptions::new());
    #[cfg(unix)]
    {
        std::os::unix::fs::DirBuilderExt::mode(&mut directories, 0o700);
        std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
    }
    directories.recursive(true).create(path.parent().unwrap_or(path))?;
    // An existing file is never opened here: closing it would drop the lock that SQLite may hold in this process.
    match file.write(true).create_new(true).open(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
        created => created.map(drop),
    }
}

/// Closes a state that someone else made, such as a copy, to other users. Only its owner can.
#[cfg(unix)]
fn make_private(database: &str) {
    for path in [database.to_owned(), format!("{database}-wal")] {
        let _ = std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o600));
    }
}

impl StateStore for SqliteStore {}

impl Store for SqliteStore {
    fn __xcl_connect(&self, request: Request) -> Result<Box<dyn Connection>, Problem> {
        // An absolute path is never taken for `:memory:` or a URI.
        let path = std::path::absolute(&self.path).map_err(|error| self.unusable(cause(&error)))?;
        let exists = if request.create { create_private(&path).map(|()| true) } else { path.try_exists() };
        if !exists.map_err(|error| self.unusable(cause(&error)))? {
            return MemoryStore::new().__xcl_connect(request);
        }
        // SQLite takes a file of one byte for an empty one.
        if path.metadata().is_ok_and(|file| file.len() == 1) {
            return Err(damaged(format_args!("{} is too short to be a state file", self.path.display())));
        }
        let open = || {
            let database = rusqlite::Connection::open_with_flags(
                &path,
                OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX,
            )?;
            database.busy_timeout(PATIENCE)?;
            // In exclusive mode the lock is the file's own, held until the connection closes or the process dies.
            database.execute_batch("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;")?;
            Ok(database)
        };
        Ok(Box::new(Open {
            database: open().map_err(|error| self.failure(&error))?,
            store: self.clone(),
            is_empty: false,
            is_written: false,
        }))
    }
}

struct Open {
    database: rusqlite::Connection,
    store: SqliteStore,
    /// It has no tables yet.
    is_empty: bool,
    is_written: bool,
}

impl Open {
    fn one<T: rusqlite::types::FromSql>(&self, query: &str) -> Result<T, Problem> {
        self.database.query_row(query, [], |row| row.get(0)).map_err(|error| self.store.failure(&error))
    }

    fn rows(&self) -> rusqlite::Result<(Stamp, Vec<(String, Row)>)> {
        let stamp =
            |row: &rusqlite::Row<'_>| Ok(Stamp { lineage: row.get(0)?, serial: row.get(1)?, records: row.get(2)? });
        let mut select = self.database.prepare("SELECT address, record, value FROM xcl_records")?;
        let rows = select
            .query_map([], |row| Ok((row.get(0)?, Row { record: row.get(1)?, value: row.get(2)? })))?
            .collect::<Result<_, _>>()?;
        Ok((self.database.query_one("SELECT lineage, serial, records FROM xcl_state", [], stamp)?, rows))
    }

    fn write(&mut self, stamp: &Stamp, writes: &Writes) -> rusqlite::Result<()> {
        if !std::mem::replace(&mut self.is_written, true) {
            #[cfg(unix)]
            self.database.path().into_iter().for_each(make_private);
        }
        if self.is_empty {
            self.database.pragma_update(None, "journal_mode", "WAL")?;
        }
        let transaction = self.database.transaction()?;
        if self.is_empty {
            transaction.execute_batch(TABLES)?;
        }
        for (address, row) in writes {
            match row {
                Some(row) => transaction
                    .prepare_cached("INSERT OR REPLACE INTO xcl_records VALUES (?, ?, ?)")?
                    .execute((address, &row.record, &row.value))?,
                None => transaction.prepare_cached("DELETE FROM xcl_records WHERE address = ?")?.execute([address])?,
            };
        }
        transaction.prepare_cached("UPDATE xcl_state SET lineage = ?, serial = ?, records = ?")?.execute((
            &stamp.lineage,
            stamp.serial,
            stamp.records,
        ))?;
        transaction.commit().inspect(|()| self.is_empty = false)
    }
}

impl Connection for Open {
    fn load(&mut self) -> Result<(Stamp, Vec<(String, Row)>), Problem> {
        self.is_empty = self.one::<i64>("SELECT count(*) FROM sqlite_schema")? == 0;
        if self.is_empty {
            return Ok(Default::default());
        }
        check_version(self.one("SELECT version FROM xcl_state")?)?;
        if self.one::<String>("PRAGMA integrity_check(1)")? != "ok" {
            return Err(damaged(format_args!("{} fails SQLite's integrity check", self.store.path.display())));
        }
        self.rows().map_err(|error| self.store.failure(&error))
    }

    fn commit(&mut self, stamp: &Stamp, writes: &Writes) -> Result<(), Problem> {
        self.write(stamp, writes).map_err(|error| self.store.unusable(error))
    }
}
