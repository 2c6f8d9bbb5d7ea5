//! What a store does.

use std::fmt;

use serde::{Deserialize, Serialize};
use xcl_core::diagnostic::{Code, Problem};

use super::digest::Digest;

/// The format that this release writes, and the newest that it reads.
pub const FORMAT: i64 = 3;

/// Makes the tables of an SQL store, for a state that holds nothing.
#[cfg(any(feature = "sqlite", feature = "postgres"))]
pub const CREATE_TABLES: &str = "
    CREATE TABLE xcl_state (
        version BIGINT PRIMARY KEY, lineage TEXT NOT NULL, serial BIGINT NOT NULL, records BIGINT NOT NULL,
        origin TEXT NOT NULL, checksum TEXT NOT NULL);
    CREATE TABLE xcl_records (address TEXT PRIMARY KEY, record TEXT NOT NULL, value TEXT NOT NULL, checksum TEXT NOT NULL);
    INSERT INTO xcl_state VALUES (3, '', 0, 0, '', '');";

/// Gives the tables of format 1 the columns of the later formats.
#[cfg(any(feature = "sqlite", feature = "postgres"))]
pub const UPGRADE_TABLES: &str = "
    ALTER TABLE xcl_state ADD COLUMN origin TEXT NOT NULL DEFAULT '';
    ALTER TABLE xcl_state ADD COLUMN checksum TEXT NOT NULL DEFAULT '';
    ALTER TABLE xcl_records ADD COLUMN checksum TEXT NOT NULL DEFAULT '';";

/// What holds for a state as a whole. It tells one state, and one moment of it, from every other.
///
/// A store keeps it in any form that serde can write and read back. One that holds nothing gives the default.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    /// 0 if nothing was ever committed.
    pub(crate) format: i64,
    /// Chosen at random at the first commit.
    pub(crate) lineage: String,
    /// Counts the commits.
    pub(crate) serial: i64,
    /// Counts the rows, so that a lost one is noticed.
    pub(crate) count: i64,
    /// What it was last applied from, as the text of an `AppliedFrom`.
    pub(crate) origin: String,
    pub(crate) checksum: String,
}

impl Header {
    pub(crate) fn with_checksum(mut self) -> Header {
        self.checksum = Digest::of(&[&self.lineage, &self.origin]);
        self
    }
}

/// One record of a state. A store keeps it under its [key](Self::key), in any form that serde can write and read back.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    pub(crate) address: String,
    pub(crate) record: String,
    pub(crate) value: String,
    pub(crate) checksum: String,
}

/// It shows the key alone, since the value may hold a secret in the clear.
impl fmt::Debug for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Row").field("key", &self.address).finish_non_exhaustive()
    }
}

impl Row {
    /// What tells it from the other rows of its state. It may be any text.
    pub fn key(&self) -> &str {
        &self.address
    }

    pub(crate) fn new(address: String, record: String, value: String) -> Row {
        let checksum = Digest::of(&[&address, &record, &value]);
        Row { address, record, value, checksum }
    }
}

/// All that a store holds.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Contents {
    /// That of the last commit.
    pub header: Header,
    /// In any order.
    pub rows: Vec<Row>,
}

impl Contents {
    /// Checks the checksums and the number of rows.
    pub(crate) fn verify(&self) -> Result<(), Problem> {
        for row in &self.rows {
            if row.checksum != Digest::of(&[&row.address, &row.record, &row.value]) {
                let address = &row.address;
                return Err(damaged(format_args!("the row of {address} does not match its checksum")).entity(address));
            }
        }
        let Header { format, count, .. } = self.header;
        if self.rows.len() as i64 != count {
            return Err(damaged(format_args!("it should hold {count} records, and holds {}", self.rows.len())));
        }
        if format != 0 && self.header != self.header.clone().with_checksum() {
            return Err(damaged("its name and origin do not match their checksum"));
        }
        Ok(())
    }
}

/// One step from a state to the next.
#[derive(Debug)]
#[non_exhaustive]
pub struct Commit {
    /// The commit is refused, with [`StoreError::overtaken`], unless the store still has this header.
    pub before: Header,
    /// The header from now on.
    pub after: Header,
    /// The keys of the rows to remove, before any is written. The store may lack some of them.
    pub removed: Vec<String>,
    /// Each takes the place of the row with its key, if there is one.
    pub written: Vec<Row>,
}

/// What a run wants of a store.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// The last commit, without the lock.
    Read,
    /// The lock. State that does not exist stays so, and reads as empty.
    Lock,
    /// The lock, on a state that is made if it does not exist.
    Create,
}

/// A place for state. One run holds it at a time, and a process that dies must leave no lock for good.
///
/// A store keeps a [`Header`] and some [`Row`]s, and need not understand them: the engine checks them, and encrypts
/// their secrets. [`check_store`](crate::testing::check_store) tests one.
pub trait StateStore: fmt::Debug + Send + Sync + 'static {
    /// Opens the store, and takes the lock if that is asked for. It does not wait for a lock that another run holds, but
    /// gives [`StoreError::locked`].
    ///
    /// It is called on a thread of its own and outside any async runtime, so it may block, or start one.
    fn connect(&self, access: Access) -> Result<Box<dyn Connection>, StoreError>;

    /// Whether nothing of it outlasts the process, so that its secrets need no key.
    fn is_in_memory(&self) -> bool {
        false
    }
}

/// An open store. It stays on the thread that opened it, and may block. Dropping it frees its lock.
pub trait Connection {
    /// Reads everything, as one commit left it.
    fn load(&mut self) -> Result<Contents, StoreError>;

    /// Makes all of it durable, or none.
    fn commit(&mut self, commit: &Commit) -> Result<(), StoreError>;

    /// Whether the lock that it has taken is known to be gone. It is asked often, and must not wait for a server.
    fn has_lost_lock(&mut self) -> bool {
        false
    }
}

/// Why a store cannot do what it is asked.
#[derive(Clone)]
pub struct StoreError(pub(crate) Problem);

impl StoreError {
    /// Any failure. The text is shown as it is, so it must hold no password.
    pub fn new(why: impl fmt::Display) -> StoreError {
        StoreError(Problem::new(Code::State, format!("cannot use the state's store: {why}")))
    }

    /// Another run holds the lock of the state in `place`. The engine asks again until its
    /// [lock timeout](crate::Engine::lock_timeout).
    pub fn locked(place: impl fmt::Display) -> StoreError {
        StoreError(super::holder::locked(place, None))
    }

    /// The store's header is not the one that a commit starts from.
    pub fn overtaken() -> StoreError {
        StoreError(overtaken())
    }

    pub(crate) fn is_locked(&self) -> bool {
        self.0.clone().into_error().diagnostics().iter().any(|problem| problem.code() == Code::Locked)
    }
}

impl fmt::Display for StoreError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.clone().into_error().diagnostics().iter().try_for_each(|problem| f.write_str(problem.message()))
    }
}

impl fmt::Debug for StoreError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("StoreError").field(&self.to_string()).finish()
    }
}

impl std::error::Error for StoreError {}

pub fn damaged(why: impl fmt::Display) -> Problem {
    Problem::new(Code::State, format!("the state is damaged: {why}"))
        .note("nothing was changed; restore it from a backup")
}

/// The error for a part that matches its checksum, and still cannot be read.
pub fn unreadable(part: impl fmt::Display) -> Problem {
    damaged(format_args!("{part} cannot be read")).note("if a newer program has written the state, use that program")
}

/// The refusal of a commit whose state is no longer the one that was read.
pub fn overtaken() -> Problem {
    Problem::new(Code::State, "another run has changed the state since this one read it")
        .note("what that run saved is left as it is")
}

pub fn check_format(format: i64) -> Result<(), Problem> {
    match format {
        1..=FORMAT => Ok(()),
        ..1 => Err(damaged(format_args!("there is no format {format}"))),
        _ => Err(Problem::new(
            Code::State,
            format!("the state has format {format}, and is newer than this program, which reads format {FORMAT}"),
        )
        .note("nothing was changed; use the newer release that wrote it")),
    }
}
