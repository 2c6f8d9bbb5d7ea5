//! States that the `tasks` binaries of earlier releases wrote, in formats 1 and 2, with a resource in each status.
//!
//! `ready` succeeded. The create of `refused` failed at once, and that of `claimed` after it had set its id. The
//! process was killed in the create of `killed`. The update of `updating` failed or was killed, and the destroy of
//! `destroying` failed.

use crate::stores::{postgres_sql, postgres_url};
use crate::support::{Ran, Sandbox, TASKS, assert_has, assert_lacks};

const KEY: &str = "AQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQE=";
const NAMES: [&str; 6] = ["ready", "updating", "destroying", "refused", "claimed", "killed"];
const FIXTURES: [(&str, Option<&str>); 4] = [
    ("format-1-statuses", None),
    ("format-1-statuses-encrypted", Some(KEY)),
    ("format-2-statuses", None),
    ("format-2-statuses-encrypted", Some(KEY)),
];

fn sandbox() -> Sandbox {
    let blocks = NAMES.map(|name| format!("task \"{name}\" {{ token = \"hunter2\" }}\n")).concat();
    let sandbox = Sandbox::new(&[("c/main.xcl", &(blocks + "output \"token\" { value = task.ready.token }"))]);
    NAMES.into_iter().for_each(|name| sandbox.write(&format!("{name}.task"), ""));
    sandbox
}

fn opens_whole_and_is_upgraded_by_the_first_commit(sandbox: &Sandbox, state: &str, key: Option<&str>) {
    let run = |state: &str, arguments: &[&str]| {
        let mut command = sandbox.command(TASKS, arguments);
        Ran::of(command.args(["--no-encryption", "--state", state]).envs(key.map(|key| ("XCL_STATE_KEY", key))))
    };
    let actions = |state| -> Vec<String> {
        let plan = run(state, &["plan", "c", "--json"]).json();
        let resources = plan["resources"].as_array().unwrap().iter();
        resources.map(|resource| format!("{} {}", resource["action"], resource["address"]).replace('"', "")).collect()
    };
    let expected = ["update task.updating", "create task.refused", "replace task.claimed", "create task.killed"];
    assert_eq!(actions(state), expected);
    assert_eq!(run(state, &["state", "list"]).ok().lines().count(), 6);
    assert_eq!(run(state, &["output", "token", "--reveal"]).ok(), "hunter2\n");
    let pulled = run(state, &["state", "pull"]).ok();
    assert_has(&pulled, &["destroying"]);
    assert_lacks(&pulled, &["\"format\": 3"]);
    sandbox.write("backup", pulled);
    run("copy.db", &["state", "push", "backup"]).ok();
    assert_eq!(actions("copy.db"), expected);

    // An upgrade that changes no status changes no plan.
    run(state, &["apply", "c", "--yes", "--target", "task.destroying"]).ok();
    let pulled = run(state, &["state", "pull"]).ok();
    assert_has(&pulled, &["\"format\": 3"]);
    assert_lacks(&pulled, if key.is_some() { &["hunter2"] } else { &["encrypted"] });
    assert_eq!(actions(state), expected);
    assert_has(run(state, &["destroy", "--yes"]).fails(0), &["task.refused is forgotten", "task.killed is forgotten"]);
    assert_eq!(
        NAMES.map(|name| sandbox.path(&format!("{name}.task")).exists()),
        [false, false, false, true, false, true]
    );
}

#[test]
fn in_sqlite() {
    for (fixture, key) in FIXTURES {
        let sandbox = sandbox();
        sandbox.write("state.db", std::fs::read(format!("fixtures/{fixture}.db")).unwrap());
        opens_whole_and_is_upgraded_by_the_first_commit(&sandbox, "state.db", key);
        // The byte that says whether the file has a write-ahead log.
        assert_eq!(std::fs::read(sandbox.path("state.db")).unwrap()[18], 1);
    }
}

#[test]
#[ignore = "needs a PostgreSQL server"]
fn in_postgres_under_a_publication() {
    for (fixture, key) in FIXTURES {
        let url = postgres_url("older_formats");
        postgres_sql(&url, &std::fs::read_to_string(format!("fixtures/{fixture}.sql")).unwrap());
        postgres_sql(&url, "CREATE PUBLICATION everything FOR ALL TABLES");
        opens_whole_and_is_upgraded_by_the_first_commit(&sandbox(), &url, key);
    }
}

#[test]
fn format_2_is_pushed_without_its_key() {
    let sandbox = sandbox();
    sandbox.write("state.db", std::fs::read("fixtures/format-2-statuses-encrypted.db").unwrap());
    sandbox.write("backup", sandbox.tasks(&["state", "pull", "--state", "state.db"]).ok());
    sandbox.tasks(&["state", "push", "backup", "--state", "copy.db"]).ok();
    let mut output = sandbox.command(TASKS, &["output", "token", "--reveal", "--state", "copy.db"]);
    assert_eq!(Ran::of(output.env("XCL_STATE_KEY", KEY)).ok(), "hunter2\n");
}

/// In this state each `picked` reads `task.disk[each.key]`, and each `user` reads `lookup(task.nic, each.key)`.
#[test]
fn a_destroy_with_targets_guesses_nothing_that_format_2_did_not_record() {
    let sandbox = Sandbox::new(&[]);
    sandbox.write(".xcl/state.db", std::fs::read("fixtures/format-2-instances.db").unwrap());
    let destroy = |target| sandbox.tasks(&["destroy", "--yes", "--target", target]);
    assert_has(destroy("task.nic[a]").fails(1), &["cannot be told", "task.user[\"b\"]"]);
    destroy("task.disk[a]").ok();
    assert_eq!(sandbox.read("calls.log"), "destroy task.picked[\"a\"]\ndestroy task.disk[\"a\"]\n");
    assert_eq!(sandbox.tasks(&["output"]).ok(), "");
}
