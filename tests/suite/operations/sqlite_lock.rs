//! The files that lock an SQLite state and name the run that holds it.

use std::fs::{self, File};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;

use super::process::{Running, slow};
use crate::support::{Ran, Sandbox, TASKS, assert_has};

/// NFS refuses an exclusive lock on a file that is open for reading only.
#[test]
fn a_run_that_cannot_write_the_lock_file_takes_a_shared_lock_and_only_reads() {
    let sandbox = Sandbox::new(&[("c/main.xcl", "task \"a\" {}\n")]);
    sandbox.tasks(&["apply", "c", "--yes", "--state", "state.db"]).ok();
    sandbox.write("c/more.xcl", "task \"b\" {}\n");
    fs::set_permissions(sandbox.path("state.db.lock"), PermissionsExt::from_mode(0o444)).unwrap();
    // No file is read-only for root, so another user runs a copy of the program.
    let is_root = sandbox.path("").metadata().unwrap().uid() == 0;
    fs::copy(TASKS, sandbox.path("tasks")).unwrap();
    if is_root {
        ["", "state.db"].iter().for_each(|name| chown(sandbox.path(name), Some(65534), None).unwrap());
    }
    let run = |arguments: &[&str]| {
        let mut command = sandbox.command(sandbox.path("tasks").to_str().unwrap(), arguments);
        if is_root {
            command.uid(65534).gid(65534);
        }
        Ran::of(command.args(["--state", "state.db"]))
    };
    let other = File::open(sandbox.path("state.db.lock")).unwrap();
    other.lock_shared().unwrap();
    assert_has(run(&["plan", "c"]).ok(), &["+ task.b"]);
    assert_has(run(&["apply", "c", "--yes"]).fails(1), &["read-only", ".lock"]);
    assert!(!sandbox.path("b.task").exists());
    other.lock().unwrap();
    assert_has(run(&["plan", "c"]).fails(1), &["locked by another run"]);
}

/// On Windows nobody else can read a file that is locked.
#[test]
fn the_holder_is_named_without_reading_the_locked_file() {
    let sandbox = Sandbox::new(&[("main.xcl", &slow("a", 600_000))]);
    let plan = || sandbox.tasks(&["plan", ".", "--state", "state.db"]);
    let run = Running::apply(&sandbox, "state.db", "create task.a");
    let (refused, locked_text) = (plan(), sandbox.read("state.db.lock"));
    run.kill();
    assert_has(refused.fails(1), &["holds it, in process"]);
    assert_eq!(locked_text, "");
    plan().ok();
    assert!(!sandbox.path("state.db.holder").exists());
}
