//! A PostgreSQL state, on a server as teams run it.

use super::command_line::state_is_read_while_it_is_locked;
use super::process::{Running, slow};
use crate::stores::{postgres_sql, postgres_url};
use crate::support::{Sandbox, assert_has};

/// Ends every other connection to the current database.
pub const CUT_CONNECTIONS: &str = "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
    WHERE datname = current_database() AND pid != pg_backend_pid()";

fn with_search_path(url: &str, path: &str) -> String {
    format!("{url}&options=-csearch_path%3D{path}")
}

fn two_in_turn(millis: u64) -> Sandbox {
    Sandbox::new(&[("main.xcl", &(slow("a", millis) + "task \"b\" { input = task.a.id }"))])
}

#[test]
#[ignore = "needs a PostgreSQL server"]
fn it_is_read_while_it_is_locked() {
    state_is_read_while_it_is_locked(&postgres_url("read_while_locked"));
}

#[test]
#[ignore = "needs a PostgreSQL server"]
fn a_search_path_without_a_schema_is_no_empty_state() {
    let url = with_search_path(&postgres_url("no_schema"), "misspelt");
    assert_has(two_in_turn(0).tasks(&["plan", ".", "--state", &url]).fails(1), &["search_path names no schema"]);
}

#[test]
#[ignore = "needs a PostgreSQL server"]
fn a_schema_that_is_created_later_hides_neither_the_state_nor_its_lock() {
    let (url, sandbox) = (postgres_url("later_schema"), two_in_turn(600_000));
    let run = Running::apply(&sandbox, &url, "create task.a");
    postgres_sql(&url, "CREATE SCHEMA AUTHORIZATION CURRENT_USER; CREATE SCHEMA other");
    let plan = |url: &str| sandbox.tasks(&["plan", ".", "--state", url]);
    let (refused, elsewhere) = (plan(&url), plan(&with_search_path(&url, "other")));
    run.kill();
    assert_has(refused.fails(1), &["locked by another run"]);
    assert_has(elsewhere.ok(), &["no state yet"]);
    assert_eq!(sandbox.tasks(&["state", "list", "--state", &url]).ok(), "task.a\n");
}

#[test]
#[ignore = "needs a PostgreSQL server"]
fn neither_an_idle_timeout_nor_a_publication_stops_an_apply() {
    let url = postgres_url("idle");
    postgres_sql(
        &url,
        "CREATE PUBLICATION everything FOR ALL TABLES; ALTER DATABASE idle SET idle_session_timeout = 1000",
    );
    assert_has(two_in_turn(2500).tasks(&["apply", ".", "--yes", "--state", &url]).ok(), &["2 created"]);
}

#[test]
#[ignore = "needs a PostgreSQL server"]
fn a_lost_connection_starts_no_more_calls_and_says_what_is_not_saved() {
    let (url, sandbox) = (postgres_url("lost"), two_in_turn(2000));
    let run = Running::apply(&sandbox, &url, "create task.a");
    postgres_sql(&url, CUT_CONNECTIONS);
    assert_has(run.wait().fails(1), &["create of task.a succeeded, and that could not be saved", "id = \"id-a-\""]);
    assert!(!sandbox.path("b.task").exists());
}

#[test]
#[ignore = "needs a PostgreSQL server"]
fn no_commit_goes_over_the_serial_of_another_run() {
    let (url, sandbox) = (postgres_url("overtaken"), two_in_turn(2000));
    let run = Running::apply(&sandbox, &url, "create task.a");
    postgres_sql(&url, "UPDATE xcl_state SET serial = 100");
    assert_has(run.wait().fails(1), &["another run has changed the state"]);
    assert_eq!(sandbox.tasks(&["state", "pull", "--state", &url]).json()["serial"], 100);
}

#[test]
#[ignore = "needs a PostgreSQL server"]
fn a_run_that_loses_its_lock_cancels_its_calls() {
    let (url, sandbox) = (postgres_url("lost_lock"), Sandbox::new(&[("main.xcl", "task \"a\" { fault = \"yield\" }")]));
    let run = Running::apply(&sandbox, &url, "create task.a");
    postgres_sql(&url, CUT_CONNECTIONS);
    assert_has(run.wait().fails(1), &["lost its lock", "the task has given up"]);
}

#[test]
#[ignore = "needs a PostgreSQL server"]
fn a_commit_that_waits_for_a_table_lock_shows_and_can_be_stopped() {
    let (url, sandbox) = (postgres_url("stalled"), two_in_turn(1500));
    let run = Running::apply(&sandbox, &url, "create task.a");
    let mut other = postgres::Client::connect(url.split('?').next().unwrap(), postgres::NoTls).unwrap();
    other.batch_execute("BEGIN; LOCK xcl_state IN EXCLUSIVE MODE").unwrap();
    assert_has(run.stop_once_it_waits_for_the_store(), &["while it waited for the store"]);
    // The server frees the lock although the commit is still held up.
    sandbox.tasks(&["plan", ".", "--lock-timeout", "1m", "--state", &url]).ok();
}

#[test]
#[ignore = "needs a PostgreSQL server"]
fn a_database_without_a_state_cannot_be_destroyed() {
    let url = postgres_url("no_state");
    assert_has(
        Sandbox::new(&[]).tasks(&["destroy", "--yes", "--state", &url]).fails(1),
        &["there is no state in that"],
    );
}
