//! Where the [`Engine`](crate::Engine) remembers what it has made.

mod key;
mod memory;
#[cfg(feature = "postgres")]
mod postgres;
pub(crate) mod record;
pub(crate) mod session;
#[cfg(feature = "sqlite")]
mod sqlite;
#[cfg(feature = "postgres")]
mod tls;

pub use key::Key;
pub use memory::MemoryStore;
#[cfg(feature = "postgres")]
pub use postgres::PostgresStore;
pub use record::{SavedResource, Status};
#[cfg(feature = "sqlite")]
pub use sqlite::SqliteStore;

/// A place for state. One run holds it at a time, and a process that dies leaves no lock.
///
/// The trait is sealed: only the stores of this module implement it.
pub trait StateStore: store::Store {}

/// What a store does. It is not reachable from outside the crate.
pub(crate) mod store {
    use xcl_core::diagnostic::{Code, Problem};

    /// The format that this release writes, and the newest that it reads.
    #[cfg(any(feature = "sqlite", feature = "postgres"))]
    pub const VERSION: i64 = 1;

    /// The tables of every SQL store.
    #[cfg(any(feature = "sqlite", feature = "postgres"))]
    pub const TABLES: &str = "
        CREATE TABLE xcl_state (version BIGINT NOT NULL, lineage TEXT NOT NULL, serial BIGINT NOT NULL, records BIGINT NOT NULL);
        CREATE TABLE xcl_records (address TEXT PRIMARY KEY, record TEXT NOT NULL, value TEXT NOT NULL);
        INSERT INTO xcl_state VALUES (1, '', 0, 0);";

    /// Tells one state, and one moment of it, from every other.
    #[derive(Debug, Clone, Default, PartialEq, Eq)]
    pub struct Stamp {
        /// Chosen at random at the first commit.
        pub lineage: String,
        /// Counts the commits.
        pub serial: i64,
        /// Counts the rows, so that a lost one is noticed.
        pub records: i64,
    }

    #[derive(Clone)]
    pub struct Row {
        pub record: String,
        pub value: String,
    }

    /// Rows by address; `None` removes one.
    pub type Writes = Vec<(String, Option<Row>)>;

    /// No other crate can make one, and so none can call a store.
    pub struct Request {
        /// Otherwise state that does not exist stays so, and reads as empty.
        #[cfg_attr(not(feature = "sqlite"), expect(dead_code))]
        pub(crate) create: bool,
    }

    pub trait Store: std::fmt::Debug + Send + Sync + 'static {
        /// Takes the lock.
        #[doc(hidden)]
        fn __xcl_connect(&self, request: Request) -> Result<Box<dyn Connection>, Problem>;
    }

    /// A store while it is locked. It lives on a thread of its own, and may block.
    pub trait Connection {
        fn load(&mut self) -> Result<(Stamp, Vec<(String, Row)>), Problem>;

        /// Makes all the writes durable, or none.
        fn commit(&mut self, stamp: &Stamp, writes: &Writes) -> Result<(), Problem>;
    }

    pub fn locked(place: impl std::fmt::Display) -> Problem {
        Problem::new(Code::Locked, format!("the state in {place} is locked by another run"))
            .note("wait for that run to end; one that dies leaves no lock")
    }

    pub fn damaged(why: impl std::fmt::Display) -> Problem {
        Problem::new(Code::State, format!("the state is damaged: {why}"))
            .note("nothing was changed; restore it from a backup")
    }

    #[cfg(any(feature = "sqlite", feature = "postgres"))]
    pub fn check_version(version: i64) -> Result<(), Problem> {
        match version {
            VERSION => Ok(()),
            ..VERSION => Err(damaged(format_args!("it has no format {version}"))),
            _ => Err(Problem::new(
                Code::State,
                format!("the state has format {version}, and is newer than this program, which reads format {VERSION}"),
            )
            .note("nothing was changed; use the newer release that wrote it")),
        }
    }
}
