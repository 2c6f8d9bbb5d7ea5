//! Plans for a part of a configuration, asked-for replacements, plans without reads, and outputs in a plan.

use serde_json::json;
use xcl::PlanOptions;

use super::cluster::{Cluster, GRANT, NOTHING, actions_of, database};
use crate::support::{assert_has, assert_lacks};

fn estate() -> String {
    database("a", "")
        + GRANT
        + &database("t", "for_each = [\"x\", \"y\"]")
        + &database("u", "for_each = [\"x\", \"y\"]\n  owner = database.t[each.key].id")
        + "module \"m\" { source = \"m\" }\noutput \"id\" { value = database.a.id }\n"
}

#[tokio::test]
async fn a_target_brings_what_it_needs_and_no_more() {
    let table: [(&str, &[&str]); 6] = [
        ("database.a", &["database.a"]),
        ("grant.g", &["database.a", "grant.g"]),
        ("database.t", &["database.t[\"x\"]", "database.t[\"y\"]"]),
        ("database.u[y]", &["database.t[\"y\"]", "database.u[\"y\"]"]),
        ("module.m", &["module.m.database.d"]),
        ("output.id", &["database.a"]),
    ];
    for (target, created) in table {
        let cluster = Cluster::default();
        cluster.apply_with(&estate(), PlanOptions::new().target(target)).await.unwrap();
        assert_eq!(cluster.calls(), created.iter().map(|address| format!("create {address}")).collect::<Vec<_>>());
        assert_eq!(cluster.actions(&estate()).await.len(), 7 - created.len());
    }
}

#[tokio::test]
async fn what_is_no_target_is_neither_read_nor_deleted() {
    let cluster = Cluster::default();
    cluster.apply(&estate()).await.unwrap();
    let config = cluster.apply_with("", PlanOptions::new().target("database.u[\"x\"]")).await.unwrap();
    assert_eq!(cluster.calls_and_reads(), ["read database.u[\"x\"]", "destroy database.u[\"x\"]"]);
    assert_eq!(config.outputs().count(), 1);

    let engine = cluster.engine("");
    let plan = engine.plan_destroy_with(None, PlanOptions::new().target("database.a")).await.unwrap();
    assert_eq!(actions_of(&plan), ["Delete grant.g", "Delete database.a"]);
    engine.apply(plan).await.unwrap();
    assert_eq!(engine.resources().await.unwrap().len(), 4);
}

#[tokio::test]
async fn an_address_that_names_nothing_is_an_error() {
    let cluster = Cluster::default();
    let table = [
        (PlanOptions::new().target("database.aa"), "there is no `database.aa` to target"),
        (PlanOptions::new().target("database.t[\"z\"]"), "to target"),
        (PlanOptions::new().replace("grant.gg"), "did you mean `grant.g`?"),
        (PlanOptions::new().replace("server.main"), "to replace"),
        (PlanOptions::new().target("database..a"), "is not an address"),
    ];
    for (options, message) in table {
        assert_has(cluster.apply_with(&estate(), options).await.unwrap_err(), &[message]);
        assert_eq!(cluster.calls(), NOTHING);
    }
}

#[tokio::test]
async fn a_replacement_is_asked_for_and_reads_are_left_out() {
    let cluster = Cluster::default();
    cluster.apply(&estate()).await.unwrap();
    cluster.make_by_hand("a", "drifted");
    cluster.apply_with(&estate(), PlanOptions::new().replace("database.t[x]").refresh(false)).await.unwrap();
    let calls = ["destroy database.t[\"x\"]", "create database.t[\"x\"]", "update database.u[\"x\"]"];
    assert_eq!(cluster.calls_and_reads(), calls);
}

#[tokio::test]
async fn a_changed_output_of_the_root_is_a_change() {
    let cluster = Cluster::default();
    let output = |name: &str, value: &str| format!("output \"{name}\" {{ value = {value} }}\n");
    cluster.facts().password = "hunter2".to_owned();
    let before =
        [output("same", "1"), output("changed", "1"), output("gone", "1"), output("secret", "server.main.password")];
    cluster.apply(&before.concat()).await.unwrap();
    assert!(!cluster.plan(&before.concat()).await.unwrap().has_changes());
    let after = [output("same", "1"), output("changed", "2"), output("new", "3"), output("secret", "\"hunter22\"")];
    let plan = cluster.plan(&after.concat()).await.unwrap();
    assert!(plan.has_changes());
    assert_lacks(format!("{plan} {}", json!(plan)), &["hunter2", "No changes"]);
    let expected = json!([
        { "address": "output.changed", "old": 1, "new": 2 },
        { "address": "output.gone", "old": 1, "new": null },
        { "address": "output.new", "old": null, "new": 3 },
        { "address": "output.secret", "old": "(sensitive)", "new": "(sensitive)" },
    ]);
    assert_eq!(json!(plan)["output_changes"], expected);
    cluster.apply(&after.concat()).await.unwrap();
    assert!(!cluster.plan(&after.concat()).await.unwrap().has_changes());
}

#[tokio::test]
async fn an_apply_without_changes_commits_nothing() {
    let cluster = Cluster::default();
    cluster.apply(&estate()).await.unwrap();
    let before = cluster.engine("").pull().await.unwrap();
    cluster.apply(&estate()).await.unwrap();
    assert_eq!(cluster.engine("").pull().await.unwrap(), before);
}

/// What a destroy of one target takes along, or its refusal.
async fn destroyed_with(users: &str, target: &str) -> Result<Vec<String>, xcl::Error> {
    let cluster = Cluster::default();
    let text = database("a", "") + &database("disk", "for_each = [\"x\", \"y\"]") + users;
    cluster.apply(&(text + "locals { ids = { for key, disk in database.disk : key => disk.id } }")).await.unwrap();
    let plan = cluster.engine("").plan_destroy_with(None, PlanOptions::new().target(target)).await?;
    let names = plan.resources().iter().map(|resource| resource.address().name().unwrap().to_owned());
    Ok(names.filter(|name| name.starts_with("user")).collect())
}

#[tokio::test]
async fn a_destroy_takes_an_instance_along_only_if_it_depends_on_the_target() {
    let users = |body: &str| database("user", &format!("for_each = [\"x\", \"y\"]\n{body}"));
    let (both, by_key) = (&["user-y", "user-x"][..], "owner = lookup(database.disk, each.key).id");
    let table = [
        (users("owner = database.disk[each.key].id"), "database.disk[x]", &["user-x"][..]),
        (users("owner = database.disk[\"x\"].id"), "database.disk[x]", both),
        (users("depends_on = [database.disk]"), "database.disk[x]", both),
        (users(by_key), "database.disk", both),
        (users(by_key), "database.a", &[]),
        (users(&format!("{by_key}\nzone = database.a.id")), "database.a", both),
        (database("user", "owner = jsonencode(local.ids)"), "database.disk[x]", &["user"]),
    ];
    for (text, target, taken) in table {
        assert_eq!(destroyed_with(&text, target).await.unwrap(), taken, "{text}");
    }
    for body in [by_key, "owner = local.ids[each.key]", "owner = database.disk[lower(each.key)].id"] {
        let refusal = destroyed_with(&users(body), "database.disk[x]").await.unwrap_err();
        assert_has(refusal, &["cannot be told", "database.user[\"x\"], database.user[\"y\"]"]);
    }
}
