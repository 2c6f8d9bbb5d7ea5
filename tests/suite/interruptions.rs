//! A real process that is killed, interrupted, or meets another.

use std::collections::BTreeSet;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::support::{Sandbox, TASKS, assert_has};

fn chains(count: usize, millis: u64) -> String {
    let input = |i: usize| if i.is_multiple_of(5) { "\"\"".to_owned() } else { format!("task.t{}.id", i - 1) };
    (0..count).map(|i| format!("task \"t{i}\" {{\n  input  = {}\n  millis = {millis}\n}}\n", input(i))).collect()
}

/// Starts a command, and waits until the provider has logged this many more calls or the command has ended.
fn start(sandbox: &Sandbox, arguments: &[&str], calls: usize) -> Child {
    let logged = || sandbox.read("calls.log").lines().count();
    let wanted = logged() + calls;
    let mut child = sandbox.command(TASKS, arguments).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    while logged() < wanted && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_micros(200));
    }
    child
}

fn existing(sandbox: &Sandbox) -> BTreeSet<String> {
    let names = sandbox.path("").read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter_map(|name| Some(format!("task.{}", name.strip_suffix(".task")?))).collect()
}

/// A server frees a dead client's lock a moment after it dies.
fn remembered(sandbox: &Sandbox, state: &str) -> BTreeSet<String> {
    let listed = std::iter::repeat_with(|| sandbox.tasks(&["state", "list", "--state", state]))
        .take(if state.contains("://") { 100 } else { 1 });
    listed
        .into_iter()
        .find(|ran| ran.status == 0)
        .expect("a dead process leaves no lock")
        .out
        .lines()
        .map(String::from)
        .collect()
}

fn kills_forget_no_resource(state: &str) {
    let sandbox = Sandbox::new(&[("main.xcl", &chains(200, 2))]);
    for (command, rounds) in [(&["apply", "."][..], 14), (&["destroy"][..], 6)] {
        let arguments = [command, &["--yes", "--state", state]].concat();
        for round in 0..rounds {
            let mut child = start(&sandbox, &arguments, 1 + round * 7 % 23);
            child.kill().unwrap();
            child.wait().unwrap();
            let forgotten: Vec<String> = existing(&sandbox).difference(&remembered(&sandbox, state)).cloned().collect();
            assert_eq!(forgotten, [""; 0], "after kill {round} of {command:?}");
        }
        sandbox.tasks(&arguments).ok();
        assert_eq!(existing(&sandbox).len(), if command[0] == "apply" { 200 } else { 0 });
        assert_eq!(existing(&sandbox), remembered(&sandbox, state));
    }
}

#[test]
fn kills_forget_no_resource_in_sqlite() {
    kills_forget_no_resource("state.db");
}

#[test]
#[ignore = "needs a PostgreSQL server"]
fn kills_forget_no_resource_in_postgres() {
    kills_forget_no_resource(&crate::stores::postgres_url("kills"));
}

#[test]
fn a_second_process_is_locked_out_and_a_cut_off_create_is_called_again() {
    let sandbox = Sandbox::new(&[("main.xcl", &chains(1, 600_000))]);
    let mut first = start(&sandbox, &["apply", ".", "--yes"], 1);
    let second = sandbox.tasks(&["apply", ".", "--yes"]);
    first.kill().unwrap();
    first.wait().unwrap();
    assert_has(second.fails(1), &["locked by another run"]);
    assert_has(
        sandbox.tasks(&["plan", "."]).ok(),
        &["+ task.t0 (create: its last create failed or was cut off before a claim"],
    );
}

#[test]
fn an_interrupt_lets_running_calls_finish() {
    ["INT", "TERM"].into_iter().for_each(interrupt);
}

fn interrupt(signal: &str) {
    let sandbox = Sandbox::new(&[("main.xcl", &chains(5, 1500))]);
    let child = start(&sandbox, &["apply", ".", "--yes"], 1);
    assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap().success());
    let ended = child.wait_with_output().unwrap();
    assert_eq!(ended.status.code(), Some(1));
    assert_has(String::from_utf8_lossy(&ended.stderr), &["the run was cancelled"]);
    let log = sandbox.read("calls.log");
    assert!(
        log.ends_with(&format!("created task.t{}\n", log.lines().count() / 2 - 1)) && log.lines().count() < 10,
        "{log}"
    );
    assert_eq!(sandbox.tasks(&["plan", ".", "--json"]).json()["summary"]["replace"], 0);
}
