//! State in a PostgreSQL database.

mod certificates;
mod connect;
mod options;
mod password_file;
mod servers;
mod service_file;
mod settings;
mod tables;
mod tls;

use std::fmt;

use tokio::runtime::Runtime;
use xcl_core::diagnostic::{Code, Problem};

use super::StateStore;
use super::store::{Access, Commit, Connection, Contents, StoreError};
use crate::Error;
use settings::Settings;
use tables::Tables;

/// State in a schema of a PostgreSQL database, for teams and for more than one machine.
///
/// The schema is the first on the `search_path` that has the tables, or else the first that exists. A run holds an
/// advisory lock for as long as it is connected.
#[derive(Clone)]
pub struct PostgresStore {
    settings: Settings,
}

impl PostgresStore {
    /// The store at a `postgres://` URL, or at libpq's `host=db user=ops`. It connects only when it is used.
    ///
    /// As in libpq, what is left out comes from the service, from `PGHOST` and its like, and from the password file.
    /// `sslmode` is `prefer` by default, and `verify-full` if `sslrootcert` is given here.
    pub fn new(url: &str) -> Result<Self, Error> {
        let settings = Settings::read(url, |name| std::env::var_os(name)).map_err(Problem::into_error)?;
        connect::check(&settings).map_err(Problem::into_error)?;
        Ok(PostgresStore { settings })
    }
}

impl fmt::Debug for PostgresStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PostgresStore")
            .field("hosts", &self.settings.get("host"))
            .field("database", &self.settings.get("dbname"))
            .finish_non_exhaustive()
    }
}

fn refusal(why: impl fmt::Display) -> Problem {
    Problem::new(Code::State, format!("cannot use the state in PostgreSQL: {why}"))
}

fn unusable(error: impl std::error::Error) -> Problem {
    refusal(describe(&error))
}

/// An error with its causes, on one line.
fn describe(error: &dyn std::error::Error) -> String {
    let causes: Vec<String> =
        std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect();
    // The server's detail, on the lines that follow, may quote a whole row.
    causes.join(": ").lines().next().unwrap_or_default().to_owned()
}

impl StateStore for PostgresStore {
    fn connect(&self, access: Access) -> Result<Box<dyn Connection>, StoreError> {
        self.open(access).map_err(StoreError)
    }
}

impl PostgresStore {
    fn open(&self, access: Access) -> Result<Box<dyn Connection>, Problem> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(unusable)?;
        let tables = runtime.block_on(async {
            let mut tables = Tables::find(connect::connect(&self.settings).await?).await?;
            if access != Access::Read {
                tables.lock().await?;
            }
            Ok(tables)
        });
        match tables {
            Ok(tables) => Ok(Box::new(Open { tables, runtime })),
            Err(problem) => {
                // A look-up of the host's name may still be running.
                runtime.shutdown_background();
                Err(problem)
            }
        }
    }
}

struct Open {
    tables: Tables,
    /// It drives the connection, and runs only while a request does.
    runtime: Runtime,
}

impl Connection for Open {
    fn load(&mut self) -> Result<Contents, StoreError> {
        self.runtime.block_on(self.tables.load()).map_err(StoreError)
    }

    fn commit(&mut self, commit: &Commit) -> Result<(), StoreError> {
        self.runtime.block_on(self.tables.commit(commit)).map_err(StoreError)
    }

    fn has_lost_lock(&mut self) -> bool {
        self.runtime.block_on(self.tables.has_lost_lock())
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        self.runtime.block_on(self.tables.unlock());
    }
}
