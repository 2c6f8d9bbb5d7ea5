//! An SQLite state, as people handle a file.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;

use rusqlite::Connection;
use sha2::{Digest, Sha256};
use xcl::state::{Key, SqliteStore};

use super::cluster::{Cluster, Fault, GRANT, database};
use super::process::{Running, slow};
use crate::support::{Ran, Sandbox, TASKS, assert_has};
use crate::world::apply;

fn list(sandbox: &Sandbox, state: &str) -> String {
    sandbox.tasks(&["state", "list", "--state", state]).ok()
}

#[test]
fn after_a_kill_the_one_file_is_the_whole_state() {
    let sandbox = Sandbox::new(&[("main.xcl", "task \"a\" {}\n")]);
    sandbox.tasks(&["apply", ".", "--yes", "--state", "state.db"]).ok();
    fs::copy(sandbox.path("state.db"), sandbox.path("backup.db")).unwrap();
    sandbox.write("more.xcl", "task \"b\" {}\ntask \"c\" {\n  input = task.b.id\n  millis = 600000\n}\n");
    Running::apply(&sandbox, "state.db", "create task.c").kill();
    fs::copy(sandbox.path("state.db"), sandbox.path("copy.db")).unwrap();
    fs::copy(sandbox.path("backup.db"), sandbox.path("state.db")).unwrap();
    assert_eq!([list(&sandbox, "copy.db"), list(&sandbox, "state.db")], ["task.a\ntask.b\ntask.c\n", "task.a\n"]);
}

#[tokio::test]
async fn the_lock_holds_under_any_spelling_and_after_the_process_has_read_the_file() {
    let (cluster, sandbox) = (Cluster::default(), Sandbox::new(&[("empty/main.xcl", "")]));
    symlink("state.db", sandbox.path("link.db")).unwrap();
    symlink(".", sandbox.path("here")).unwrap();
    cluster.fault("create database.a", Fault::Hang);
    let engine = cluster.engine_in(SqliteStore::new(sandbox.path("state.db")), &database("a", ""));
    let mut run = Box::pin(apply(&engine));
    assert!(cluster.until_it_hangs(&mut run).await.is_none());
    fs::read(sandbox.path("state.db")).unwrap();
    for spelling in ["state.db", "link.db", "here/empty/../state.db"] {
        assert_has(sandbox.tasks(&["plan", "empty", "--state", spelling]).fails(1), &["locked by another run"]);
    }
}

/// Release 0.1.0 takes SQLite's own lock and no other.
#[test]
fn a_run_that_knows_no_lock_file_is_noticed_and_never_overwritten() {
    let sandbox = Sandbox::new(&[("main.xcl", &(slow("a", 2000) + "task \"b\" { input = task.a.id }"))]);
    let run = Running::apply(&sandbox, "state.db", "create task.a");
    let other = Connection::open(sandbox.path("state.db")).unwrap();
    other.execute_batch("UPDATE xcl_state SET serial = 100").unwrap();
    let report = run.wait().fails(1);
    assert_has(report, &["another run has changed the state", "create of task.a succeeded", "id = \"id-a-\""]);
    assert!(!sandbox.path("b.task").exists());
    assert_eq!(other.query_one("SELECT serial FROM xcl_state", [], |row| row.get(0)), Ok(100));

    other.execute_batch("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT").unwrap();
    assert_has(sandbox.tasks(&["apply", ".", "--yes", "--state", "state.db"]).fails(1), &["locked by another run"]);
}

#[test]
fn a_read_only_state_is_listed_shown_and_planned_against() {
    let sandbox = Sandbox::new(&[("c/main.xcl", "task \"ready\" {}\n")]);
    sandbox.tasks(&["apply", "c", "--yes", "--state", "states/new.db"]).ok();
    sandbox.write("c/more.xcl", "task \"more\" {}\n");
    sandbox.write("states/old.db", fs::read("fixtures/format-1-statuses.db").unwrap());
    fs::remove_file(sandbox.path("states/new.db.lock")).unwrap();
    fs::copy(TASKS, sandbox.path("tasks")).unwrap();
    let set_mode = |name: &str, mode| fs::set_permissions(sandbox.path(name), PermissionsExt::from_mode(mode)).unwrap();
    for (name, mode) in [("", 0o755), ("states/new.db", 0o444), ("states/old.db", 0o444), ("states", 0o555)] {
        set_mode(name, mode);
    }
    let is_root = sandbox.path("").metadata().unwrap().uid() == 0;
    for state in ["states/new.db", "states/old.db"] {
        let run = |arguments: &[&str]| {
            let mut command = sandbox.command(sandbox.path("tasks").to_str().unwrap(), arguments);
            // No file is read-only for root.
            if is_root {
                command.uid(65534).gid(65534);
            }
            Ran::of(command.args(["--state", state]).env_remove("TMPDIR"))
        };
        assert_has(
            run(&["state", "list"]).ok() + &run(&["state", "show", "task.ready"]).ok(),
            &["task.ready", "id-ready-"],
        );
        assert_has(run(&["plan", "c"]).ok(), &["+ task.more"]);
        assert_has(run(&["apply", "c", "--yes", "--target", "task.more"]).fails(1), &["read-only"]);
    }
    assert_eq!(sandbox.path("states").read_dir().unwrap().count(), 2);
    set_mode("states", 0o755);
}

#[tokio::test]
async fn a_flipped_bit_gives_an_error_or_the_same_plan() {
    let (cluster, sandbox) = (Cluster::default(), Sandbox::new(&[]));
    let text = database("a", "token = \"x\"") + GRANT + &database("t", "for_each = range(6)");
    let engine = cluster.engine_in(SqliteStore::new(sandbox.path("state.db")), &text).key(Key::new([1; 32]));
    apply(&engine).await.unwrap();
    let (sound, expected) = (fs::read(sandbox.path("state.db")).unwrap(), engine.plan(".").await.unwrap().to_string());
    let used: Vec<usize> = (0..sound.len()).filter(|at| sound[*at] != 0).collect();
    let mut named = 0;
    for flip in 0..300 {
        let mut damaged = sound.clone();
        damaged[used[flip * 7919 % used.len()]] ^= 1 << (flip % 8);
        sandbox.write("state.db", damaged);
        match engine.plan(".").await {
            Ok(plan) => assert_eq!(plan.to_string(), expected, "flip {flip}"),
            Err(error) => named += usize::from(error.to_string().contains("the row of ")),
        }
    }
    assert!(named > 150, "{named}");
}

/// The checksum as docs/state.md defines it.
fn checksum(parts: [&str; 3]) -> String {
    let mut digest = Sha256::new();
    for part in parts {
        digest.update((part.len() as u64).to_be_bytes());
        digest.update(part);
    }
    digest.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

#[tokio::test]
async fn a_ciphertext_opens_only_at_its_own_address_and_path() {
    let sandbox = Sandbox::new(&[]);
    let text = "node \"a\" {\n  token = \"one\"\n  login = { user = \"u\", password = \"two\" }\n}\nnode \"b\" { token = \"three\" }";
    let engine =
        crate::world::World::default().engine(SqliteStore::new(sandbox.path("state.db")), text).key(Key::new([1; 32]));
    apply(&engine).await.unwrap();
    let database = Connection::open(sandbox.path("state.db")).unwrap();
    let row = |address: &str| -> (String, String) {
        let query = "SELECT record, value FROM xcl_records WHERE address = ?";
        database.query_one(query, [address], |row| row.try_into()).unwrap()
    };
    let ciphertexts = |value: &str| -> Vec<String> {
        value.split("\"encrypted\":\"").skip(1).map(|rest| rest.split('"').next().unwrap().to_owned()).collect()
    };
    let (record, value) = row("node.a");
    let (own, other) = (ciphertexts(&value), ciphertexts(&row("node.b").1));
    for (stand_in, opens) in [(&own[0], false), (&other[0], false), (&own[1], true)] {
        let swapped = value.replace(&own[1], stand_in);
        let update = "UPDATE xcl_records SET value = ?, checksum = ? WHERE address = 'node.a'";
        database.execute(update, [&swapped, &checksum(["node.a", &record, &swapped])]).unwrap();
        match engine.config().await {
            Ok(_) => assert!(opens),
            Err(error) => assert_has(error, &["node.a", if opens { "no error" } else { "belongs in another place" }]),
        }
    }
}

#[test]
fn a_file_of_zero_bytes_is_an_error_and_is_never_left() {
    let sandbox = Sandbox::new(&[("main.xcl", "task \"a\" { token = \"x\" }"), ("emptied.db", "")]);
    for command in [&["plan", "."][..], &["apply", ".", "--yes"], &["destroy", "--yes"], &["state", "list"]] {
        assert_has(
            sandbox.tasks(&[command, &["--state", "emptied.db"]].concat()).fails(1),
            &["zero bytes", "delete it"],
        );
    }
    // This run has made its state, and ends before its first commit.
    sandbox.tasks(&["apply", ".", "--yes", "--state", "state.db"]).fails(1);
    assert!(sandbox.path("state.db").metadata().unwrap().len() > 0);
    assert_has(sandbox.tasks(&["plan", ".", "--no-encryption", "--state", "state.db"]).ok(), &["no state yet"]);
}

#[test]
fn a_run_whose_lock_file_is_removed_cancels_its_calls() {
    let sandbox = Sandbox::new(&[("main.xcl", "task \"a\" { fault = \"yield\" }")]);
    let run = Running::apply(&sandbox, "state.db", "create task.a");
    fs::remove_file(sandbox.path("state.db.lock")).unwrap();
    assert_has(run.wait().fails(1), &["lost its lock", "the task has given up"]);
}

#[test]
fn a_commit_that_waits_shows_and_can_be_stopped() {
    let sandbox = Sandbox::new(&[("main.xcl", &slow("a", 1500))]);
    let run = Running::apply(&sandbox, "state.db", "create task.a");
    let other = Connection::open(sandbox.path("state.db")).unwrap();
    other.execute_batch("BEGIN EXCLUSIVE").unwrap();
    assert_has(run.stop_once_it_waits_for_the_store(), &["while it waited for the store"]);
}

#[tokio::test]
async fn a_key_of_a_record_that_this_program_does_not_know_is_never_dropped() {
    let (cluster, sandbox) = (Cluster::default(), Sandbox::new(&[]));
    let engine = cluster.engine_in(SqliteStore::new(sandbox.path("state.db")), &database("a", ""));
    apply(&engine).await.unwrap();
    let file = Connection::open(sandbox.path("state.db")).unwrap();
    let query = "SELECT record, value FROM xcl_records WHERE address = 'database.a'";
    let (record, value): (String, String) = file.query_one(query, [], |row| row.try_into()).unwrap();
    let record = record.replacen('{', "{\"later\":1,", 1);
    let update = "UPDATE xcl_records SET record = ?, checksum = ? WHERE address = 'database.a'";
    file.execute(update, [&record, &checksum(["database.a", &record, &value])]).unwrap();
    assert_has(apply(&engine).await.unwrap_err(), &["the row of database.a cannot be read", "newer program"]);
}
