//! A PostgreSQL state, on a server as teams run it.

use super::command_line::state_is_read_while_it_is_locked;
use super::process::{Running, slow};
use crate::stores::{postgres_sql, postgres_url};
use crate::support::{Sandbox, assert_has};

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
    postgres_sql(
        &url,
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = 'lost' AND pid != pg_backend_pid()",
    );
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
