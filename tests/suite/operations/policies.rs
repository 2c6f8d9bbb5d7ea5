//! `Registry::policy`, and the values that a plan shows it.

use serde_json::json;
use xcl::state::MemoryStore;
use xcl::{Action, Engine, Finding, Plan, Registry};

use super::machines::{Machines, vm};
use crate::support::{Sandbox, assert_has, assert_lacks, loader_for, problems};

/// No machine is deleted, none has the note "no", and a password is worth a warning.
fn policy(plan: &Plan) -> Vec<Finding> {
    let mut findings = Vec::new();
    for resource in plan.resources().iter().chain(plan.unchanged_resources()) {
        let field = |name| resource.after().and_then(|after| after.get(name)).filter(|value| !value.is_null());
        if resource.action() == Action::Delete {
            findings.push(Finding::error(resource.address(), "", "machines are kept"));
        } else if field("note").and_then(xcl::Value::as_str) == Some("no") {
            findings.push(Finding::error(resource.address(), "note", "not this note"));
        } else if let Some(password) = field("password") {
            findings.push(Finding::warning(resource.address(), "password", format!("{} is weak", password.reveal())));
        }
    }
    findings
}

#[tokio::test]
async fn a_policy_sees_every_plan_and_its_error_stops_it() {
    let (machines, store) = (Machines::default(), MemoryStore::new());
    let engine = |text: &str| {
        let mut registry = Registry::new();
        registry.provide("vm", machines.clone()).unwrap();
        registry.policy(policy);
        Engine::new(loader_for(registry, &[("main.xcl", text)]), store.clone())
    };
    assert_eq!(problems(engine(&vm("a", "note = \"no\"")).plan(".").await), [("validation", 2)]);

    let weak = engine(&vm("a", "password = \"hunter2\""));
    let config = weak.apply(weak.plan(".").await.unwrap()).await.unwrap();
    for warnings in [config.warnings(), weak.plan(".").await.unwrap().warnings()] {
        assert_has(warnings[0].to_string(), &["(sensitive)\" is weak"]);
        assert_lacks(warnings[0].to_string(), &["hunter2"]);
    }
    assert_has(engine("").plan(".").await.unwrap_err().to_string(), &["machines are kept"]);
    assert_has(weak.destroy().await.unwrap_err().to_string(), &["machines are kept"]);
    assert_eq!(machines.calls(), "create a1");
}

#[tokio::test]
async fn a_plan_has_each_value_before_and_after() {
    let machines = Machines::applied(&(vm("a", "password = \"hunter2\"") + &vm("b", ""))).await;
    let plan = machines.engine(&vm("a", "image = \"new\"\npassword = \"hunter2\"")).plan(".").await.unwrap();
    let resources = &serde_json::to_value(&plan).unwrap()["resources"];
    let fields = |side: &str| json!(["image", "id", "password"].map(|field| &resources[0][side][field]));
    assert_eq!(fields("before"), json!(["", "a1", "(sensitive)"]));
    assert_eq!(fields("after"), json!(["new", "(known after apply)", "(sensitive)"]));
    assert_eq!(resources[0]["unknown"], json!(["id"]));
    assert_eq!((&resources[1]["before"]["id"], &resources[1]["after"]), (&json!("b2"), &json!(null)));
}

#[test]
fn a_failed_apply_says_in_json_what_failed() {
    let sandbox = Sandbox::new(&[("main.xcl", "task \"ok\" {}\ntask \"bad\" { fault = \"error\" }")]);
    let ran = sandbox.tasks(&["apply", ".", "--yes", "--json"]);
    let report: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
    assert_eq!((ran.status, &report["failed"]), (1, &json!([{ "address": "task.bad", "operation": "create" }])));
    assert_eq!(report["diagnostics"][0]["message"], "cannot create task.bad: the task was told to fail");
}
