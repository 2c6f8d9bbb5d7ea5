//! Runs a store through what the engine relies on.

use xcl_core::diagnostic::Problem;

use crate::state::store::FORMAT;
use crate::state::{Access, Commit, Connection, Contents, Header, Row, StoreError};
use crate::{Code, Error, StateStore};

/// Checks that a store keeps what is committed, commits all or nothing, and lets one run hold it at a time. The error
/// says what it does not do.
///
/// The store must be empty, and holds no usable state afterwards. This blocks. It cannot test that a commit survives a
/// crash, or that the lock of a process that dies is freed.
///
/// ```
/// xcl::testing::check_store(&xcl::state::MemoryStore::new())?;
/// # Ok::<(), xcl::Error>(())
/// ```
pub fn check_store(store: &dyn StateStore) -> Result<(), Error> {
    // As in a run, the store gets a thread outside any runtime.
    let result = std::thread::scope(|scope| scope.spawn(|| check(store)).join());
    result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map_err(|StoreError(problem)| problem.into_error())
}

fn require(is_so: bool, otherwise: &str) -> Result<(), StoreError> {
    if is_so { Ok(()) } else { Err(StoreError(Problem::new(Code::State, format!("the store {otherwise}")))) }
}

fn require_contents(connection: &mut dyn Connection, expected: &Contents, otherwise: &str) -> Result<(), StoreError> {
    let mut found = connection.load()?;
    found.rows.sort_by(|a, b| a.key().cmp(b.key()));
    require(found == *expected, otherwise)
}

/// The commit that writes and removes some rows, and what a store holds after it.
fn step(before: &Contents, written: &[(&str, &str)], removed: &[&str]) -> (Commit, Contents) {
    let written: Vec<Row> =
        written.iter().map(|(key, value)| Row::new((*key).into(), "{}".into(), (*value).into())).collect();
    let is_kept = |row: &&Row| !removed.contains(&row.key()) && written.iter().all(|new| new.key() != row.key());
    let mut rows: Vec<Row> = before.rows.iter().filter(is_kept).chain(&written).cloned().collect();
    rows.sort_by(|a, b| a.key().cmp(b.key()));
    let (serial, count) = (before.header.serial + 1, rows.len() as i64);
    let header = Header { format: FORMAT, lineage: "test".into(), serial, count, ..Header::default() }.with_checksum();
    let removed = removed.iter().map(ToString::to_string).collect();
    (Commit { before: before.header.clone(), after: header.clone(), removed, written }, Contents { header, rows })
}

fn check(store: &dyn StateStore) -> Result<(), StoreError> {
    let empty = Contents::default();
    for access in [Access::Read, Access::Lock] {
        require_contents(&mut *store.connect(access)?, &empty, "does not read as empty before the first commit")?;
    }

    let mut run = store.connect(Access::Create)?;
    let long = "long ".repeat(100_000);
    let rows = [("app.a", "1"), ("app.A", "2"), ("app.b[\"../ü'%\"] (old 1)", "\"\\n ü\""), ("app.c", &long)];
    let (commit, first) = step(&empty, &rows, &[]);
    run.commit(&commit)?;
    require_contents(&mut *run, &first, "does not give back what was committed")?;
    require_contents(&mut *store.connect(Access::Read)?, &first, "does not show a reader the last commit")?;
    for access in [Access::Lock, Access::Create] {
        let is_refused = store.connect(access).is_err_and(|error| error.is_locked());
        require(is_refused, "does not refuse a second run with `StoreError::locked`")?;
    }
    require(!run.has_lost_lock(), "says that it has lost a lock which it holds")?;

    let (commit, second) = step(&first, &[("app.a", "3"), ("app.d", "4")], &["app.c", "app.never"]);
    run.commit(&commit)?;
    require_contents(&mut *run, &second, "does not replace and remove just the rows that a commit names")?;

    let (stale, _) = step(&first, &[("app.e", "5")], &["app.a"]);
    require(run.commit(&stale).is_err(), "takes a commit that starts from an older header")?;
    require_contents(&mut *run, &second, "keeps a part of a commit that it has refused")?;

    drop(run);
    let next_run = store.connect(Access::Lock);
    require(!next_run.as_ref().is_err_and(StoreError::is_locked), "keeps the lock of a connection that was dropped")?;
    require_contents(&mut *next_run?, &second, "does not show the next run the last commit")
}
