//! Plugins that answer badly, die or hang, and runs that are cut off.

use std::os::unix::fs::PermissionsExt;

use super::{Project, ended, eventually, is_running, signal, thing};
use crate::support::{assert_has, assert_lacks};

#[test]
fn a_bad_answer_is_a_clear_error_and_what_was_made_stays_in_state() {
    let table = [
        ("partial", "it broke halfway", "replace"),
        ("nothing", "it exists already", "create"),
        ("wrong type", "the plugin `mock` has given a bad answer: `echo` is no string", "replace"),
        ("unknown", "the plugin `mock` has given a bad answer: a value is still unknown after the apply", "replace"),
        ("inconsistent", "the plugin `mock` has given a bad answer: `size` is not what it has planned", "replace"),
        ("garbage", "the plugin `mock` has given a bad answer: the value is damaged", "replace"),
        ("huge", "the plugin `mock` has given an answer of more than 64 MiB", "create"),
        ("crash", "the plugin `mock` has ended in the middle of the call (exit status: 2)", "create"),
    ];
    for (mode, error, next) in table {
        let project = Project::with_mock(&thing("a", &format!("mode = \"{mode}\"")));
        assert_has(project.apply().fails(1), &["cannot create mock_thing.a", error]);
        assert_eq!(project.run(&["state", "list"]).out, "mock_thing.a\n");
        project.step(&thing("a", ""), &[&format!("{next} mock_thing.a")]);
    }
}

#[test]
fn a_plan_must_be_what_is_configured() {
    let project = Project::with_mock(&thing("a", "mode = \"overrule\""));
    assert_has(project.apply().fails(1), &["it plans another `name` than is configured"]);
}

#[test]
fn the_old_sdk_may_return_what_it_has_not_planned() {
    let project = Project::with_mock(&thing("a", "mode = \"legacy\""));
    project.apply().ok();
    assert_eq!(project.saved("mock_thing.a")["size"], 99);
}

#[test]
fn a_failed_update_saves_how_far_it_came() {
    let project = Project::with_mock(&thing("a", ""));
    project.apply().ok();
    project.write(&thing("a", "mode = \"partial\"\nlist {}"));
    assert_has(project.apply().fails(1), &["cannot update mock_thing.a", "main.xcl:3:"]);
    assert!(project.saved("mock_thing.a")["list"][0]["id"].is_string());
    project.step(&thing("a", "list {}"), &["update mock_thing.a"]);
}

#[test]
fn a_crash_shows_its_cause_and_later_calls_get_a_new_process() {
    let project = Project::with_mock(&(thing("a", "mode = \"crash\"") + &thing("b", "")));
    let report = project.run(&["apply", ".", "--yes", "--parallelism", "1"]).fails(1);
    assert_has(&report, &["panic: cannot handle", "a line of the trace"]);
    assert_lacks(&report, &["\x1b"]);
    assert_lacks(report, &["chatter", "cannot create mock_thing.b"]);
    assert!(project.files.path("b.thing").exists());
}

#[test]
fn a_call_that_hangs_ends_at_the_timeout_with_the_log() {
    let project = Project::with_mock(&thing("a", "mode = \"hang\""));
    let report = project.run(&["apply", ".", "--yes", "--timeout", "5s"]).fails(1);
    assert_has(report, &["it timed out after 5s", "the plugin `mock` has not stopped", "waiting for the lock"]);
    assert!(!project.starts().iter().any(|process| is_running(process)));
}

#[test]
fn a_plugin_that_stops_answering_fails_its_calls() {
    let project = Project::with_mock(&thing("a", "mode = \"hang\""));
    let run = project.apply_until("a.thing");
    assert!(signal("STOP", project.starts().last().unwrap()));
    assert_has(ended(run).fails(1), &["the plugin `mock` has not answered for 20 s"]);
    assert!(!project.starts().iter().any(|process| is_running(process)));
}

#[test]
fn no_plugin_and_no_socket_outlives_a_killed_run() {
    let project = Project::new(&thing("a", "mode = \"hang\""))
        .with("mock", &format!("{} &\necho $! >>starts; wait", super::MOCK));
    let mut run = project.apply_until("a.thing");
    let sockets =
        || project.files.path("tmp").read_dir().unwrap().map(Result::unwrap).filter(|entry| entry.path().is_dir());
    assert_eq!(
        sockets().map(|directory| directory.metadata().unwrap().permissions().mode() & 0o777).collect::<Vec<_>>(),
        [0o700]
    );
    run.kill().unwrap();
    run.wait().unwrap();
    eventually(|| !project.starts().iter().any(|process| is_running(process)) && sockets().next().is_none());
    assert_has(project.run(&["plan", "."]).ok(), &["something may be left of it"]);
    assert_has(project.run(&["destroy", "--yes"]).err, &["is forgotten and not destroyed"]);
    assert!(project.files.path("a.thing").exists());
}

#[test]
fn a_program_that_is_no_plugin_is_named() {
    let table = [
        ("echo 'no such library' >&2; exit 3", "has ended without a handshake (exit status: 3); its log ends with:"),
        ("for i in $(seq 30); do printf '%0250d\\n' $i >&2; done; echo 'the last line' >&2", "the last line"),
        ("echo Hello; sleep 60", "has printed something other than a handshake"),
        ("yes | tr -d '\\n'", "has printed something other than a handshake"),
        ("echo '1|4|unix|/nowhere|grpc|'; sleep 60", "speaks neither version 5 nor version 6"),
        ("echo '1|6|tcp|127.0.0.1:1|grpc|'; sleep 60", "listens on no Unix socket"),
        ("echo '1|6|unix|main.xcl|grpc|'; sleep 60", "names a socket that does not exist"),
        ("sleep 60", "has given no handshake in 20 s"),
    ];
    for (script, error) in table {
        let project = Project::new("").with("odd", script);
        assert_has(
            project.run(&["validate", "."]).fails(1),
            &["terraform-provider-odd_v1.0.0", "the plugin `odd`", error],
        );
        assert!(!project.starts().iter().any(|process| is_running(process)));
    }
}

#[test]
fn a_function_that_hangs_is_an_error() {
    let project = Project::with_mock("output \"o\" {\n value = provider::mock::glue(\"hang\")\n}\n");
    assert_has(project.run(&["plan", "."]).fails(1), &["the plugin `mock` has not ended the call in 20 s"]);
}
