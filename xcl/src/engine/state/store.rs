//! What a store does. Nothing here can be reached from outside the crate.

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
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    /// 0 if nothing was ever committed.
    pub format: i64,
    /// Chosen at random at the first commit.
    pub lineage: String,
    /// Counts the commits.
    pub serial: i64,
    /// Counts the rows, so that a lost one is noticed.
    pub count: i64,
    /// What it was last applied from, as the text of an `AppliedFrom`.
    pub origin: String,
    pub checksum: String,
}

impl Header {
    pub fn with_checksum(mut self) -> Header {
        self.checksum = Digest::of(&[&self.lineage, &self.origin]);
        self
    }
}

/// One record as a store keeps it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub address: String,
    pub record: String,
    pub value: String,
    pub checksum: String,
}

impl Row {
    pub fn new(address: String, record: String, value: String) -> Row {
        let checksum = Digest::of(&[&address, &record, &value]);
        Row { address, record, value, checksum }
    }
}

/// All that a store holds. Format 1 has no checksums, so its store computes them as it reads.
#[derive(Clone, Default, PartialEq)]
pub struct Contents {
    pub header: Header,
    pub rows: Vec<Row>,
}

impl Contents {
    /// Checks the checksums and the number of rows.
    pub fn verify(&self) -> Result<(), Problem> {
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
pub struct Commit {
    /// The commit is refused unless the store still has this lineage and serial.
    pub before: Header,
    pub after: Header,
    pub removed: Vec<String>,
    pub written: Vec<Row>,
}

/// What a run wants of a store.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// The last commit, without the lock.
    Read,
    /// The lock. State that does not exist stays so, and reads as empty.
    Lock,
    /// The lock, on a state that is made if it does not exist.
    Create,
}

/// No other crate can make one, and so none can call a store.
pub struct Request(pub(crate) Access);

pub trait Store: fmt::Debug + Send + Sync + 'static {
    /// Opens the store, and takes the lock if that is asked for.
    #[doc(hidden)]
    fn __xcl_connect(&self, request: Request) -> Result<Box<dyn Connection>, Problem>;

    /// Whether nothing of it outlasts the process, so that its secrets need no key.
    #[doc(hidden)]
    fn __xcl_is_in_memory(&self) -> bool {
        false
    }
}

/// An open store. It lives on a thread of its own, and may block.
pub trait Connection {
    /// Reads everything, as one commit left it.
    fn load(&mut self) -> Result<Contents, Problem>;

    /// Makes all of it durable, or none.
    fn commit(&mut self, commit: &Commit) -> Result<(), Problem>;

    /// Whether the lock that it has taken is known to be gone. It is asked often, and must not wait for a server.
    fn has_lost_lock(&mut self) -> bool {
        false
    }
}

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
