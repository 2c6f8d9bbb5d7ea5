//! `replace_triggered_by`, and `ignore_changes = all`.

use xcl::PlanOptions;
use xcl::state::Key;

use super::machines::{Machines, Mishap, vm};
use crate::support::{assert_has, assert_lacks};

fn text(source: &str, entries: &str) -> String {
    vm("a", source) + &vm("user", &format!("lifecycle {{ replace_triggered_by = [{entries}] }}"))
}

#[tokio::test]
async fn a_change_of_what_is_named_replaces() {
    let table = [
        ("vm.a.note", "note = 2", true),
        ("vm.a.note", "peers = [2]", false),
        ("vm.a", "peers = [2]", true),
        ("vm.a", "depends_on = []", false),
        ("vm.a.id", "note = 2", false),
        ("vm.a.id", "image = 2", true),
    ];
    for (entry, change, is_replaced) in table {
        let machines = Machines::applied(&text("", entry)).await;
        machines.apply(&text(change, entry)).await.unwrap();
        assert_eq!(machines.calls().contains("destroy user2"), is_replaced, "{entry}, {change}");
        assert!(!machines.engine(&text(change, entry)).plan(".").await.unwrap().has_changes());
    }
}

#[tokio::test]
async fn a_trigger_outlasts_an_apply_that_stops_and_a_new_entry_triggers_nothing() {
    for entry in ["vm.a", "vm.a.note"] {
        let machines = Machines::applied(&text("note = 1", "")).await;
        machines.apply(&text("note = 1", entry)).await.unwrap();
        assert_eq!(machines.calls(), "");
        machines.apply_with(&text("note = 2", entry), PlanOptions::new().target("vm.a")).await.unwrap();
        machines.mishap("destroy vm.user", Mishap::Refuse);
        machines.apply(&text("note = 2", entry)).await.unwrap_err();
        let plan = machines.engine(&text("note = 2", entry)).plan(".").await.unwrap();
        assert_has(plan, &[&format!("vm.user (replace: `{entry}` in its `replace_triggered_by` changes")]);
    }
}

#[tokio::test]
async fn a_secret_triggers_and_is_encrypted() {
    let machines = Machines::default();
    let engine = |password| {
        machines.engine(&text(&format!("password = \"{password}\""), "vm.a.password")).key(Key::new([1; 32]))
    };
    crate::world::apply(&engine("hunter2")).await.unwrap();
    assert_lacks(engine("").pull().await.unwrap(), &["hunter2"]);
    assert_eq!(crate::world::actions(&engine("hunter2")).await, [""; 0]);
    assert_eq!(crate::world::actions(&engine("hunter3")).await, ["Update vm.a", "Replace vm.user"]);
}

#[tokio::test]
async fn a_trigger_is_a_list_of_references() {
    for (entries, message) in [("\"vm.a\"", "a list of references"), ("vm.b", "vm.b"), ("vm.a.nite", "`note`")] {
        assert_has(Machines::default().apply(&text("", entries)).await.unwrap_err(), &[message]);
    }
}

#[tokio::test]
async fn all_changes_can_be_ignored() {
    let text =
        |number: u8| vm("a", &format!("image = {number}\nnote = {number}\nlifecycle {{ ignore_changes = all }}"));
    let machines = Machines::applied(&text(1)).await;
    machines.apply(&text(2)).await.unwrap();
    assert_eq!(machines.calls(), "");
    let config = machines.apply_with(&text(2), PlanOptions::new().replace("vm.a")).await.unwrap();
    assert_eq!(config.value("vm.a").unwrap().get("image"), Some(&"2".into()));
}
