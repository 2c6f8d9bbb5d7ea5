//! The options of `plan`, `apply` and `state`, on the built binary.

use super::process::{Running, slow};
use crate::support::{Ran, Sandbox, TASKS, assert_has, assert_lacks};

const TWO: &str = "task \"a\" {}\ntask \"b\" {}\n";
const WITH_SECRET: &str = "task \"a\" { token = \"hunter2\" }\ntask \"b\" {}\n";

fn calls(sandbox: &Sandbox, arguments: &[&str]) -> String {
    sandbox.write("calls.log", "");
    sandbox.tasks(arguments).ok();
    sandbox.read("calls.log").lines().filter(|call| !call.starts_with("created")).collect::<Vec<_>>().join(", ")
}

#[test]
fn targets_replacements_and_the_detailed_exit_status() {
    let sandbox = Sandbox::new(&[("c/main.xcl", TWO)]);
    let status = |more: &[&str]| sandbox.tasks(&[&["plan", "--detailed-exitcode"], more].concat()).status;
    assert_eq!(
        [&["c"][..], &["missing"], &[], &["c", "--nope"], &["c", "--var", "x"], &["--help"]].map(status),
        [2, 1, 1, 1, 1, 0]
    );
    assert_eq!(calls(&sandbox, &["apply", "c", "--yes", "--target", "task.b"]), "create task.b");
    assert_eq!(calls(&sandbox, &["apply", "c", "--yes"]), "create task.a");
    assert_eq!((status(&["c"]), calls(&sandbox, &["apply", "c"])), (0, String::new()));
    assert_eq!(calls(&sandbox, &["apply", "c", "--yes", "--replace", "task.a"]), "destroy task.a, create task.a");
    sandbox.write("a.task", "drifted");
    assert_eq!([status(&["c"]), status(&["c", "--no-refresh"])], [2, 0]);
    assert_eq!(calls(&sandbox, &["destroy", "c", "--yes", "--target", "task.b"]), "destroy task.b");
}

#[test]
fn a_saved_plan_is_applied_without_a_question_or_leaves_no_trace() {
    let sandbox =
        Sandbox::new(&[("c/main.xcl", TWO), ("elsewhere/c/main.xcl", TWO), ("other/main.xcl", "task \"z\" {}")]);
    sandbox.tasks(&["plan", "c", "--out", "saved"]).ok();
    assert_has(sandbox.tasks(&["apply", "other", "--plan", "saved"]).fails(1), &["cannot apply the saved plan"]);
    assert_has(sandbox.tasks(&["apply", "c", "--plan", "missing"]).fails(1), &["cannot read missing"]);
    sandbox.tasks(&["apply", "c", "--plan", "saved", "--target", "task.a"]).fails(2);
    assert!(!sandbox.path(".xcl").exists() && !sandbox.path("calls.log").exists());
    // Another checkout applies it, as the next job of a pipeline does.
    let mut apply = sandbox.command(TASKS, &["apply", "c", "--plan", "../saved", "--state", "../.xcl/state.db"]);
    Ran::of(apply.current_dir(sandbox.path("elsewhere"))).ok();
    assert_eq!(sandbox.tasks(&["state", "list"]).ok(), "task.a\ntask.b\n");
}

#[test]
fn one_project_is_not_applied_over_the_state_of_another() {
    let files = [("shop/main.xcl", TWO), ("blog/main.xcl", "task \"z\" {}"), ("fork/main.xcl", "task \"b\" {}")];
    let sandbox = Sandbox::new(&files);
    sandbox.tasks(&["apply", "shop", "--yes"]).ok();
    let planned = sandbox.tasks(&["plan", "blog"]);
    assert!(planned.out.starts_with("Warning: the state was applied from another path, `shop`"), "{}", planned.out);
    assert_has(
        sandbox.tasks(&["apply", "blog", "--yes"]).fails(1),
        &["another path, `shop`", "none of this configuration's resources"],
    );
    assert!(sandbox.path("a.task").exists() && !sandbox.path("z.task").exists());
    assert_has(sandbox.tasks(&["apply", "fork", "--yes", "--allow-destroy"]).fails(1), &["another path, `shop`"]);
    sandbox.tasks(&["plan", "fork", "--out", "saved"]).ok();
    assert_has(sandbox.tasks(&["apply", "fork", "--plan", "saved"]).fails(0), &["another path, `shop`"]);

    // Other spellings and other checkouts of the path are the same project.
    sandbox.write("fork/main.xcl", "");
    sandbox.write("checkout/fork/main.xcl", "");
    let state = sandbox.path(".xcl/state.db");
    for (directory, path) in [("", "./blog/../fork/"), ("fork", "."), ("checkout", "fork")] {
        let mut plan = sandbox.command(TASKS, &["plan", path]);
        let ran = Ran::of(plan.current_dir(sandbox.path(directory)).env("XCL_STATE", &state));
        assert_eq!((ran.err.as_str(), ran.out.starts_with("- task.b")), ("", true), "{}", ran.out);
    }
}

#[test]
fn in_a_repository_the_path_starts_at_its_root() {
    let files = [("one/.git/HEAD", ""), ("one/infra/main.xcl", TWO), ("two/.git/HEAD", ""), ("two/infra/main.xcl", "")];
    let sandbox = Sandbox::new(&files);
    sandbox.tasks(&["apply", "one/infra", "--yes"]).ok();
    assert_has(sandbox.tasks(&["state", "pull"]).json()["origin"].as_str().unwrap(), &["\"path\":\"infra\""]);
    assert_lacks(sandbox.tasks(&["apply", "two/infra", "--yes", "--allow-destroy"]).ok(), &["Warning"]);
}

#[test]
fn a_failed_apply_ends_with_an_account() {
    let text = "task \"ok\" {}\ntask \"bad\" { fault = \"error\" }\ntask \"after\" { input = task.bad.id }";
    let report = Sandbox::new(&[("main.xcl", text)]).tasks(&["apply", ".", "--yes"]).fails(1);
    let account = "The run did not finish.\n  Done: 1\n    create task.ok\n  Failed: 1\n    create task.bad; the next apply calls \
        create again, and destroys nothing\n  Not started: 1\n    create task.after\n\
        The next apply keeps what was done, and goes on with the rest.\n";
    assert!(report.ends_with(account), "{report}");
}

#[cfg(target_os = "linux")]
#[test]
fn the_question_says_how_many_resources_are_destroyed() {
    let sandbox = Sandbox::new(&[("main.xcl", TWO)]);
    sandbox.tasks(&["apply", ".", "--yes"]).ok();
    sandbox.write("main.xcl", "task \"b\" { zone = \"eu\" }");
    let line = format!("echo no | TERM=xterm script -qec '{TASKS} apply .' /dev/null");
    let shown = Ran::of(sandbox.command("sh", &["-c", &line]).env_remove("NO_COLOR")).out;
    assert_has(
        shown,
        &["\x1b[1;31m- task.a (delete: it is no longer configured)", "2 resources will be DESTROYED. Go ahead?"],
    );
}

#[test]
fn every_command_takes_the_address_of_an_instance() {
    let sandbox = Sandbox::new(&[("main.xcl", "task \"t\" { for_each = [\"eu\", \"a.b c\"] }")]);
    sandbox.tasks(&["apply", ".", "--yes"]).ok();
    assert_eq!(sandbox.tasks(&["state", "list"]).ok(), "task.t[\"a.b c\"]\ntask.t[\"eu\"]\n");
    for address in ["task.t[\"eu\"]", "task.t[eu]"] {
        assert_eq!(sandbox.tasks(&["state", "show", address, "--json"]).json()["id"], "id-t-eu-");
        assert_has(sandbox.tasks(&["state", "show", address]).ok(), &["id-t-eu-"]);
    }
    sandbox.tasks(&["state", "mv", "task.t[eu]", "task.t[us]"]).ok();
    sandbox.tasks(&["state", "rm", "task.t[\"a.b c\"]"]).ok();
    sandbox.tasks(&["state", "mv", "task.t", "task.u"]).ok();
    assert_eq!(sandbox.tasks(&["state", "list"]).ok(), "task.u[\"us\"]\n");
}

#[test]
fn a_connection_string_never_becomes_a_file_or_a_message() {
    let sandbox = Sandbox::new(&[("main.xcl", TWO)]);
    let nowhere = sandbox.path("no-socket").display().to_string();
    let places = [
        format!("host={nowhere} user=ops password=hunter3"),
        format!("password = 'hunter3 x' host={nowhere} colour=red"),
        "Password=hunter3;Host=db".to_owned(),
        "postgres:/ops:hunter3@db/app".to_owned(),
        "mysql://ops:hunter3@db/app".to_owned(),
    ];
    for place in places {
        assert_lacks(sandbox.tasks(&["apply", ".", "--yes", "--state", &place]).fails(1), &["hunter3"]);
        assert_eq!(sandbox.path("").read_dir().unwrap().count(), 1, "{place}");
    }
    sandbox.tasks(&["apply", ".", "--yes", "--state", "stage=prod.db"]).ok();
}

pub fn state_is_read_while_it_is_locked(state: &str) {
    let sandbox = Sandbox::new(&[("main.xcl", "task \"a\" {}\noutput \"id\" { value = task.a.id }\n")]);
    let tasks = |arguments: &[&str]| sandbox.tasks(&[arguments, &["--state", state]].concat());
    tasks(&["apply", ".", "--yes"]).ok();
    sandbox.write("slow.xcl", slow("b", 600_000));
    let run = Running::apply(&sandbox, state, "create task.b");
    let readings = [&["state", "list"][..], &["state", "show", "task.a"], &["state", "pull"], &["output"]].map(tasks);
    let refusals =
        [&["plan", "."][..], &["state", "rm", "task.a"], &["plan", ".", "--lock-timeout", "300ms"]].map(tasks);
    let process = run.0.id();
    let waited = std::thread::scope(|scope| {
        let waiting = scope.spawn(|| tasks(&["plan", ".", "--lock-timeout", "5m"]));
        std::thread::sleep(std::time::Duration::from_millis(300));
        run.kill();
        waiting.join().unwrap()
    });
    waited.ok();
    readings.into_iter().for_each(|ran| assert_has(ran.ok(), &["a"]));
    for refusal in refusals {
        assert_has(refusal.fails(1), &["locked by another run", "@", &format!("in process {process}, since 20")]);
    }
}

#[test]
fn sqlite_is_read_while_it_is_locked() {
    state_is_read_while_it_is_locked("state.db");
}

#[test]
fn pull_push_and_rekey() {
    let sandbox = Sandbox::new(&[("main.xcl", WITH_SECRET)]);
    let [old, new] = ["A", "B"].map(|letter| format!("{}A=", letter.repeat(42)));
    let with =
        |keys: &[(&str, &String)], arguments: &[&str]| Ran::of(sandbox.command(TASKS, arguments).envs(keys.to_vec()));
    assert_has(sandbox.tasks(&["state", "pull"]).fails(1), &["no state to pull"]);
    with(&[("XCL_STATE_KEY", &old)], &["apply", ".", "--yes"]).ok();
    sandbox.write("backup", sandbox.tasks(&["state", "pull"]).ok());
    assert_eq!(sandbox.tasks(&["state", "push", "backup", "--state", "copy.db"]).err, "");

    assert_has(with(&[("XCL_STATE_KEY", &old)], &["state", "rekey"]).fails(1), &["XCL_STATE_NEW_KEY is not set"]);
    with(&[("XCL_STATE_KEY", &old), ("XCL_STATE_NEW_KEY", &new)], &["state", "rekey"]).ok();
    assert_has(with(&[("XCL_STATE_KEY", &new)], &["plan", "."]).ok(), &["No changes"]);
    assert_has(sandbox.tasks(&["state", "push", "backup"]).fails(1), &["newer state", "--force"]);
    sandbox.tasks(&["state", "push", "backup", "--force"]).ok();
    assert_has(with(&[("XCL_STATE_KEY", &old)], &["plan", "."]).ok(), &["No changes"]);
}
