//! What it takes to destroy: `--allow-destroy`, and for a plan against the wrong state, someone who has seen it.

use xcl::PlanOptions;

use super::cluster::{Cluster, NOTHING, database};
use crate::support::{Ran, Sandbox, TASKS, assert_has, assert_lacks};

const TWO: &str = "task \"a\" {}\ntask \"b\" {}\n";

/// Runs a command that must be refused before any call, and gives its report.
fn refusal(sandbox: &Sandbox, arguments: &[&str]) -> String {
    sandbox.write("calls.log", "");
    let report = sandbox.tasks(arguments).fails(1);
    assert_eq!(sandbox.read("calls.log"), "", "{arguments:?}");
    report
}

#[test]
fn yes_alone_neither_deletes_nor_replaces() {
    let table = [
        ("", "delete task.b"),
        ("task \"a\" {}\ntask \"b\" { zone = \"eu\" }", "replace task.b: `zone` changes"),
        ("task \"a\" {}\ntask \"b\" { for_each = [] }", "delete task.b"),
    ];
    for (text, listed) in table {
        let sandbox = Sandbox::new(&[("main.xcl", TWO)]);
        sandbox.tasks(&["apply", ".", "--yes"]).ok();
        sandbox.write("main.xcl", text);
        assert_has(refusal(&sandbox, &["apply", ".", "--yes"]), &[listed, "--allow-destroy"]);
        assert_has(refusal(&sandbox, &["apply", ".", "--yes", "--json"]), &[listed]);
        sandbox.tasks(&["apply", ".", "--yes", "--allow-destroy"]).ok();
    }
}

#[test]
fn replace_covers_only_what_it_names_and_a_saved_plan_covers_all() {
    let sandbox = Sandbox::new(&[("main.xcl", "task \"a\" {}\ntask \"b\" { zone = task.a.id }\n")]);
    sandbox.tasks(&["apply", ".", "--yes"]).ok();
    let report = refusal(&sandbox, &["apply", ".", "--yes", "--replace", "task.a"]);
    assert_has(&report, &["replace task.b"]);
    assert_lacks(&report, &["task.a"]);
    sandbox.tasks(&["apply", ".", "--yes", "--replace", "task.a", "--replace", "task.b"]).ok();
    sandbox.write("main.xcl", "");
    sandbox.tasks(&["plan", ".", "--out", "saved"]).ok();
    assert_has(sandbox.tasks(&["apply", ".", "--plan", "saved"]).ok(), &["2 deleted"]);
}

fn environments() -> Sandbox {
    let sandbox = Sandbox::new(&[
        ("c/main.xcl", "variable \"zone\" { default = \"\" }\ntask \"a\" { zone = variable.zone }\ntask \"b\" {}\n"),
        ("env/staging.xcl", "task \"b\" { zone = \"staging\" }"),
        ("env/dev.xcl", "task \"b\" { zone = \"dev\" }"),
        ("env/staging.vars", "zone = \"staging\""),
    ]);
    sandbox.tasks(&[&["apply", "c", "--yes"], &STAGING[..]].concat()).ok();
    sandbox
}

const STAGING: [&str; 4] = ["--overlay", "env/staging.xcl", "--var-file", "env/staging.vars"];

#[test]
fn other_overlays_or_variable_files_make_a_destroying_plan_foreign() {
    let sandbox = environments();
    let table: [(&[&str], &str); 3] = [
        (&["--overlay", "env/dev.xcl", "--var-file", "env/staging.vars"], "other overlays: `../env/staging.xcl`"),
        (&STAGING[..2], "other variable files: `../env/staging.vars`, where this plan has none"),
        (&[], "other overlays"),
    ];
    for (layers, reason) in table {
        let with_layers = |command: &[&'static str]| [command, layers].concat();
        let plan = sandbox.tasks(&with_layers(&["plan", "c"])).ok();
        assert!(plan.starts_with("Warning: the state was applied with other"), "{plan}");
        assert_has(&sandbox.tasks(&with_layers(&["plan", "c", "--json"])).json()["foreign"], &[reason]);
        assert_has(refusal(&sandbox, &with_layers(&["apply", "c", "--yes", "--allow-destroy"])), &["foreign", reason]);
        assert_has(refusal(&sandbox, &with_layers(&["destroy", "c", "--yes"])), &["foreign", reason]);
    }
    sandbox.tasks(&["plan", "c", "--out", "saved"]).ok();
    assert_has(sandbox.tasks(&["apply", "c", "--plan", "saved"]).ok(), &["2 replaced"]);
    sandbox.tasks(&["destroy", "c", "--yes"]).ok();
}

#[test]
fn other_spellings_are_the_same_files_and_an_apply_with_targets_is_not_remembered() {
    let sandbox = environments();
    sandbox.tasks(&["apply", "c", "--yes", "--target", "task.a", "--var-file", "env/staging.vars"]).ok();
    let [overlay, state] = ["env/staging.xcl", ".xcl/state.db"].map(|name| sandbox.path(name).display().to_string());
    let arguments = ["apply", ".", "--yes", "--replace", "task.a", "--var-file", "../env/./staging.vars", "--overlay"];
    let mut apply = sandbox.command(TASKS, &arguments);
    Ran::of(apply.arg(overlay).env("XCL_STATE", state).current_dir(sandbox.path("c"))).ok();
    assert_has(sandbox.tasks(&["destroy", "--yes"]).ok(), &["2 deleted"]);
}

#[test]
fn two_repositories_that_each_apply_their_root_do_not_destroy_one_another() {
    let files =
        [("one/.git/HEAD", ""), ("one/main.xcl", TWO), ("two/.git/HEAD", ""), ("two/main.xcl", "task \"z\" {}")];
    let sandbox = Sandbox::new(&files);
    sandbox.tasks(&["apply", "one", "--yes"]).ok();
    for command in
        [&["apply", "two", "--allow-destroy"][..], &["destroy", "two"], &["apply", "two", "--target", "task.a"]]
    {
        assert_has(refusal(&sandbox, &[command, &["--yes"]].concat()), &["none of this configuration's resources"]);
    }
}

#[tokio::test]
async fn a_program_must_allow_a_foreign_plan() {
    let cluster = Cluster::default();
    cluster.apply(&database("a", "")).await.unwrap();
    assert_has(cluster.apply(&database("b", "")).await.unwrap_err(), &["foreign", "allow_another_project"]);
    assert_eq!(cluster.calls(), NOTHING);
    let plan = cluster.plan(&database("b", "")).await.unwrap();
    assert!(plan.is_for_another_project());
    cluster.engine("").apply(plan.allow_another_project()).await.unwrap();
    assert_eq!(cluster.calls(), ["destroy database.a", "create database.b"]);
}

#[tokio::test]
async fn instances_that_only_a_lookup_names_are_no_strangers_to_a_plan_with_targets() {
    let cluster = Cluster::default();
    cluster.facts().tenants = vec!["x".to_owned()];
    let tenants = "roster \"all\" {}\n".to_owned() + &database("t", "for_each = roster.all.tenants");
    cluster.apply(&(tenants.clone() + &database("old", ""))).await.unwrap();
    let text = tenants.replace("{}", "{ depends_on = [] }") + &database("new", "");
    cluster.apply_with(&text, PlanOptions::new().target("database.old")).await.unwrap();
    assert_eq!(cluster.calls(), ["destroy database.old"]);
}

#[test]
fn a_state_that_is_named_must_exist() {
    let sandbox = Sandbox::new(&[("main.xcl", TWO)]);
    let commands: [&[&str]; 7] = [
        &["destroy", "--yes"],
        &["destroy", ".", "--yes"],
        &["output"],
        &["state", "list"],
        &["state", "pull"],
        &["state", "rm", "task.a"],
        &["state", "show", "task.a"],
    ];
    for command in commands {
        assert_has(refusal(&sandbox, &[command, &["--state", "typo.db"]].concat()), &["there is no state in typo.db"]);
        Ran::of(sandbox.command(TASKS, command).env("XCL_STATE", "typo.db")).fails(1);
    }
    assert!(!sandbox.path("typo.db").exists());
    assert_has(sandbox.tasks(&["destroy", "--yes"]).fails(0), &["there is no state in .xcl"]);
}
