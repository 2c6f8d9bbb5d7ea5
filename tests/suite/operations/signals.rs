//! A lost terminal, an interrupt that comes too late to matter, and a call that takes long.

use super::process::{Running, slow};
use crate::support::{Sandbox, TASKS, assert_has, assert_lacks};

fn two_in_turn() -> Sandbox {
    Sandbox::new(&[("main.xcl", &(slow("a", 2000) + "task \"b\" { input = task.a.id }"))])
}

/// `env` sets what the process does on a hangup, whatever the tests were started with.
#[cfg(target_os = "linux")]
fn start(sandbox: &Sandbox, disposition: &str) -> Running {
    Running::start(sandbox, sandbox.command("env", &[disposition, TASKS, "apply", ".", "--yes"]), "create task.a")
}

#[cfg(target_os = "linux")]
#[test]
fn a_lost_terminal_lets_running_calls_finish_however_often_it_is_announced() {
    let sandbox = two_in_turn();
    let run = start(&sandbox, "--default-signal=HUP");
    run.signal("HUP");
    std::thread::sleep(std::time::Duration::from_millis(100));
    run.signal("HUP");
    assert_has(run.wait().fails(1), &["the run was cancelled", "Done: 1\n    create task.a", "Not started: 1"]);
    assert_has(sandbox.tasks(&["plan", "."]).ok(), &["1 to create, 0 to update, 0 to replace"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_process_that_was_started_to_ignore_a_lost_terminal_does() {
    let sandbox = two_in_turn();
    let run = start(&sandbox, "--ignore-signal=HUP");
    run.signal("HUP");
    assert_lacks(run.wait().ok(), &["Cancelling"]);
    assert!(sandbox.path("b.task").exists());
}

#[test]
fn an_apply_whose_calls_all_finish_succeeds_after_an_interrupt() {
    let sandbox = Sandbox::new(&[("main.xcl", &slow("a", 2000))]);
    let run = Running::apply(&sandbox, "state.db", "create task.a");
    run.signal("INT");
    assert_has(run.wait().ok(), &["Cancelling", "Applied: 1 created"]);
}

#[test]
fn a_second_interrupt_stops_at_once_and_names_what_is_cut_off() {
    let sandbox = Sandbox::new(&[("main.xcl", &slow("a", 600_000))]);
    let mut run = Running::apply(&sandbox, "state.db", "create task.a");
    while run.0.try_wait().unwrap().is_none() {
        run.signal("INT");
        std::thread::sleep(std::time::Duration::from_millis(500));
    }
    assert_has(run.wait().fails(1), &["stopped while calls were running", "Cut off: 1\n    create task.a"]);
}

#[test]
fn a_log_says_that_a_long_call_is_still_running() {
    let sandbox = Sandbox::new(&[("main.xcl", &slow("a", 600_000))]);
    let ran = sandbox.tasks(&["apply", ".", "--yes", "--timeout", "7s"]);
    assert_has(&ran.out, &["task.a: create still running after 10s"]);
    assert_has(ran.fails(1), &["timed out after 7s, and was dropped"]);
}
