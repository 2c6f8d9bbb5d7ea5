//! State in a PostgreSQL database.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use postgres::Client;
use xcl_core::diagnostic::{Code, Problem};

use super::store::{Connection, Request, Row, Stamp, Store, TABLES, Writes, check_version, damaged, locked};
use super::{StateStore, tls};
use crate::Error;

/// The advisory lock: "xcl" as a number, and the schema that holds the tables.
const LOCK: &str = "(7889772, hashtext(coalesce(current_schema(), '')))";

/// State in the current schema of a PostgreSQL database, for teams and for more than one machine.
///
/// A run holds an advisory lock for as long as it is connected.
#[derive(Clone)]
pub struct PostgresStore {
    config: postgres::Config,
    /// Whether the server's certificate is checked, and against which file of roots if not the system's.
    verify: Option<Option<PathBuf>>,
}

fn unusable(error: &dyn std::error::Error) -> Problem {
    let causes: Vec<String> =
        std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect();
    // The server's detail may quote a whole row.
    Problem::new(
        Code::State,
        format!("cannot use the state in PostgreSQL: {}", causes.join(": ").lines().next().unwrap_or_default()),
    )
}

impl PostgresStore {
    /// The store at a `postgres://` URL. It connects only when it is used.
    ///
    /// `sslmode` is `disable`, `prefer` (the default), `require` or `verify-full`, as in libpq; `verify-ca` is taken as
    /// `verify-full`. The server's certificate is checked for these two, and whenever `sslrootcert` is given,
    /// which makes `require` the default.
    pub fn new(url: &str) -> Result<Self, Error> {
        let (base, query) = url.split_once('?').unwrap_or((url, ""));
        let (mut kept, mut verify) = (Vec::new(), None);
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            match pair.split_once('=') {
                Some(("sslmode", "verify-ca" | "verify-full")) => {
                    kept.push("sslmode=require");
                    verify.get_or_insert(None);
                }
                Some(("sslrootcert", "system")) => verify = Some(None),
                Some(("sslrootcert", path)) => {
                    verify =
                        Some(Some(percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned().into()))
                }
                _ => kept.push(pair),
            }
        }
        // With `prefer`, a server could go around the check by offering no TLS.
        if verify.is_some() && !kept.iter().any(|pair| pair.starts_with("sslmode=")) {
            kept.push("sslmode=require");
        }
        let url = if kept.is_empty() { base.to_owned() } else { format!("{base}?{}", kept.join("&")) };
        // The parser's error may quote a piece of the password.
        let invalid = |_| {
            Problem::new(Code::State, "the PostgreSQL URL is not valid")
                .note("write: postgres://user:password@host:5432/database?sslmode=verify-full")
        };
        let mut config: postgres::Config = url.parse().map_err(|error| invalid(error).into_error())?;
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(Duration::from_secs(30));
        }
        Ok(PostgresStore { config, verify })
    }
}

impl fmt::Debug for PostgresStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PostgresStore")
            .field("hosts", &self.config.get_hosts())
            .field("database", &self.config.get_dbname())
            .finish_non_exhaustive()
    }
}

impl StateStore for PostgresStore {}

impl Store for PostgresStore {
    fn __xcl_connect(&self, _: Request) -> Result<Box<dyn Connection>, Problem> {
        let connector =
            tls::connector(self.verify.as_ref().map(Option::as_deref)).map_err(|error| unusable(&*error))?;
        let mut client = self.config.connect(connector).map_err(|error| unusable(&error))?;
        // With keep-alives, the server notices within a minute that a machine is gone, and frees its lock.
        let settings = "SET synchronous_commit = on; SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3";
        let lock = client
            .batch_execute(settings)
            .and_then(|()| client.query_one(&format!("SELECT pg_try_advisory_lock{LOCK}"), &[])?.try_get(0));
        if !lock.map_err(|error| unusable(&error))? {
            return Err(locked("PostgreSQL"));
        }
        Ok(Box::new(Open { client, is_empty: false }))
    }
}

struct Open {
    client: Client,
    /// It has no tables yet.
    is_empty: bool,
}

impl Open {
    fn rows(&mut self) -> Result<(Stamp, Vec<(String, Row)>), postgres::Error> {
        let stamp = self.client.query_one("SELECT lineage, serial, records FROM xcl_state", &[])?;
        let rows = self.client.query("SELECT address, record, value FROM xcl_records", &[])?;
        let rows =
            rows.iter().map(|row| Ok((row.try_get(0)?, Row { record: row.try_get(1)?, value: row.try_get(2)? })));
        Ok((
            Stamp { lineage: stamp.try_get(0)?, serial: stamp.try_get(1)?, records: stamp.try_get(2)? },
            rows.collect::<Result<_, _>>()?,
        ))
    }

    fn write(&mut self, stamp: &Stamp, writes: &Writes) -> Result<(), postgres::Error> {
        let mut transaction = self.client.transaction()?;
        if self.is_empty {
            transaction.batch_execute(TABLES)?;
        }
        let changed: Vec<&String> = writes.iter().map(|(address, _)| address).collect();
        let (addresses, (records, values)): (Vec<_>, (Vec<_>, Vec<_>)) = writes
            .iter()
            .filter_map(|(address, row)| row.as_ref().map(|row| (address, (&row.record, &row.value))))
            .unzip();
        transaction.execute("DELETE FROM xcl_records WHERE address = ANY($1)", &[&changed])?;
        transaction.execute(
            "INSERT INTO xcl_records SELECT * FROM unnest($1::text[], $2::text[], $3::text[])",
            &[&addresses, &records, &values],
        )?;
        transaction.execute(
            "UPDATE xcl_state SET lineage = $1, serial = $2, records = $3",
            &[&stamp.lineage, &stamp.serial, &stamp.records],
        )?;
        transaction.commit().inspect(|()| self.is_empty = false)
    }
}

impl Connection for Open {
    fn load(&mut self) -> Result<(Stamp, Vec<(String, Row)>), Problem> {
        let tables = "SELECT count(*) FROM pg_tables WHERE schemaname = current_schema() AND tablename IN ('xcl_state', 'xcl_records')";
        let mut number = |query| {
            self.client.query_one(query, &[]).and_then(|row| row.try_get::<_, i64>(0)).map_err(|error| unusable(&error))
        };
        match number(tables)? {
            0 => self.is_empty = true,
            1 => return Err(damaged("one of its two tables is missing")),
            _ => check_version(number("SELECT version FROM xcl_state")?)?,
        }
        if self.is_empty { Ok(Default::default()) } else { self.rows().map_err(|error| unusable(&error)) }
    }

    fn commit(&mut self, stamp: &Stamp, writes: &Writes) -> Result<(), Problem> {
        self.write(stamp, writes).map_err(|error| unusable(&error))
    }
}

/// Closing the connection frees the lock too, but only some moments later.
impl Drop for Open {
    fn drop(&mut self) {
        let _ = self.client.batch_execute(&format!("SELECT pg_advisory_unlock{LOCK}"));
    }
}
