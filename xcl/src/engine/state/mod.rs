//! Where the [`Engine`](crate::Engine) remembers what it has made.

pub(crate) mod applied_from;
pub(crate) mod backup;
pub(crate) mod digest;
mod holder;
pub(crate) mod key;
mod memory;
#[cfg(feature = "postgres")]
mod postgres;
pub(crate) mod record;
pub(crate) mod records;
pub(crate) mod session;
#[cfg(feature = "sqlite")]
mod sqlite;
pub(crate) mod store;
pub(crate) mod wait;

pub use key::Key;
pub use memory::MemoryStore;
#[cfg(feature = "postgres")]
pub use postgres::PostgresStore;
pub use record::{SavedResource, Status};
#[cfg(feature = "sqlite")]
pub use sqlite::SqliteStore;
pub use store::{Access, Commit, Connection, Contents, Header, Row, StateStore, StoreError};
