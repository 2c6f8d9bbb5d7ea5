//! Finds the store that `--state` names.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use xcl_core::diagnostic::Problem;

use crate::engine::state::StateStore;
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

/// The error for a place that the user has named, and that holds no state.
pub(super) fn no_state_at(place: &Path) -> Problem {
    let text = place.to_string_lossy();
    let place = if is_for_postgres(&text) { "that PostgreSQL database and schema" } else { &text };
    Problem::new(Code::State, format!("there is no state in {place}"))
}

pub(super) fn store_at(place: PathBuf) -> Result<Arc<dyn StateStore>, Error> {
    let text = place.to_string_lossy();
    if is_for_postgres(&text) {
        return postgres(&text);
    }
    if let Some((scheme, _)) = text.split_once("://") {
        let problem = Problem::new(Code::State, format!("this program cannot keep state at a {scheme}:// URL"));
        return Err(problem.note("--state takes a file or a postgres:// URL").into_error());
    }
    sqlite(place)
}

#[cfg(feature = "postgres")]
fn postgres(connection: &str) -> Result<Arc<dyn StateStore>, Error> {
    Ok(Arc::new(crate::state::PostgresStore::new(connection)?))
}

#[cfg(not(feature = "postgres"))]
fn postgres(_connection: &str) -> Result<Arc<dyn StateStore>, Error> {
    Err(left_out("in PostgreSQL", "postgres"))
}

#[cfg(feature = "sqlite")]
fn sqlite(file: PathBuf) -> Result<Arc<dyn StateStore>, Error> {
    Ok(Arc::new(crate::state::SqliteStore::new(file)))
}

#[cfg(not(feature = "sqlite"))]
fn sqlite(_file: PathBuf) -> Result<Arc<dyn StateStore>, Error> {
    Err(left_out("in a file", "sqlite"))
}

#[cfg(not(all(feature = "postgres", feature = "sqlite")))]
fn left_out(place: &str, feature: &str) -> Error {
    Problem::new(Code::State, xcl_core::needs_feature(&format!("keeping state {place}"), feature))
        .note("--state or XCL_STATE names the place for state")
        .into_error()
}
