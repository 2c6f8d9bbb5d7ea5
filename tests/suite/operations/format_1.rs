//! States that release 0.1.0's own `tasks` binary wrote, with a resource in each status.
//!
//! `ready` succeeded. The create of `refused` failed at once, and that of `claimed` after it had set its id. The
//! process was killed in the create of `killed`. The update of `updating` failed, as did the destroy of `destroying`.

use crate::stores::{postgres_sql, postgres_url};
use crate::support::{Ran, Sandbox, TASKS, assert_has, assert_lacks};

const KEY: &str = "AQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQE=";
const NAMES: [&str; 6] = ["ready", "updating", "destroying", "refused", "claimed", "killed"];
const FIXTURES: [(&str, Option<&str>); 2] = [("format-1-statuses", None), ("format-1-statuses-encrypted", Some(KEY))];

fn sandbox() -> Sandbox {
    let blocks = NAMES.map(|name| format!("task \"{name}\" {{ token = \"hunter2\" }}\n")).concat();
    let sandbox = Sandbox::new(&[("c/main.xcl", &(blocks + "output \"token\" { value = task.ready.token }"))]);
    NAMES.into_iter().for_each(|name| sandbox.write(&format!("{name}.task"), ""));
    sandbox
}

fn opens_whole_and_is_upgraded_by_the_first_commit(sandbox: &Sandbox, state: &str, key: Option<&str>) {
    let run = |state: &str, arguments: &[&str]| {
        let mut command = sandbox.command(TASKS, arguments);
        Ran::of(command.args(["--state", state]).envs(key.map(|key| ("XCL_STATE_KEY", key))))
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
    assert_has(&pulled, &["\"format\": 1", "destroying"]);
    sandbox.write("backup", pulled);
    run("copy.db", &["state", "push", "backup"]).ok();
    assert_eq!(actions("copy.db"), expected);

    // An upgrade that changes no status changes no plan.
    run(state, &["apply", "c", "--yes", "--target", "task.destroying"]).ok();
    let pulled = run(state, &["state", "pull"]).ok();
    assert_has(&pulled, &["\"format\": 2"]);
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
        let url = postgres_url("format_1");
        postgres_sql(&url, &std::fs::read_to_string(format!("fixtures/{fixture}.sql")).unwrap());
        postgres_sql(&url, "CREATE PUBLICATION everything FOR ALL TABLES");
        opens_whole_and_is_upgraded_by_the_first_commit(&sandbox(), &url, key);
    }
}
