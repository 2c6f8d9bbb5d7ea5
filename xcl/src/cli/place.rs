//! Finds the store that `--state` names.

use std::path::PathBuf;
use std::sync::Arc;

use xcl_core::diagnostic::Problem;

use super::terminal::warn;
use crate::engine::state::SqliteStore;
use crate::engine::state::store::Store;
use crate::{Code, Error};

/// The keywords of libpq of which a connection string has at least one.
const KEYWORDS: [&str; 9] =
    ["host", "hostaddr", "port", "dbname", "user", "password", "passfile", "sslmode", "service"];

/// Whether this is meant for PostgreSQL, well formed or not. It may hold a password, and must not become a file's name.
fn is_for_postgres(place: &str) -> bool {
    let mut before_signs =
        place.split('=').rev().skip(1).filter_map(|before| before.trim_end().rsplit([' ', '\t', '\n', ';']).next());
    place.starts_with("postgres:")
        || place.starts_with("postgresql:")
        || before_signs.any(|word| KEYWORDS.contains(&word.to_lowercase().as_str()))
}

fn unsupported(what: &str) -> Error {
    Problem::new(Code::State, format!("this program cannot keep state {what}"))
        .note("--state takes a file, or a postgres:// URL in a program that is built with xcl's `postgres` feature")
        .into_error()
}

pub(super) fn store_at(place: PathBuf, should_exist: bool) -> Result<Arc<dyn Store>, Error> {
    let text = place.to_string_lossy();
    if is_for_postgres(&text) {
        #[cfg(feature = "postgres")]
        return Ok(Arc::new(crate::engine::state::PostgresStore::new(&text)?));
        #[cfg(not(feature = "postgres"))]
        return Err(unsupported("in PostgreSQL"));
    }
    if let Some((scheme, _)) = text.split_once("://") {
        return Err(unsupported(&format!("at a {scheme}:// URL")));
    }
    if should_exist && !place.exists() {
        let problem = Problem::new(Code::State, format!("there is no state in {}", place.display()));
        let advice = "nothing was applied from this directory; --state names another place";
        warn(problem.warning().note(advice).into_error().diagnostics());
    }
    Ok(Arc::new(SqliteStore::new(place)))
}
