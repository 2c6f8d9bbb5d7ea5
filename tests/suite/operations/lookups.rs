//! What is read and never made, and the instances that it gives.

use super::cluster::{Cluster, Fault, NOTHING, database};
use crate::support::{assert_has, loader_for, problems};

fn with_tenants(tenants: &[&str]) -> Cluster {
    let cluster = Cluster::default();
    cluster.facts().tenants = tenants.iter().map(ToString::to_string).collect();
    cluster
}

#[tokio::test]
async fn a_lookup_feeds_for_each_and_one_key_touches_one_instance() {
    let cluster = with_tenants(&["acme", "bolt", "cora"]);
    let text =
        "roster \"all\" {}\ngrant \"g\" {\n  for_each = roster.all.tenants\n  database = database.t[each.key]\n}\n"
            .to_owned()
            + &database("t", "for_each = roster.all.tenants")
            + &database("spare", "disabled = length(roster.all.tenants) > 0");
    loader_for(cluster.registry(), &[("main.xcl", &cluster.with_server(&text))]).validate(".").unwrap();
    cluster.apply(&text).await.unwrap();
    assert_eq!(cluster.calls().iter().filter(|call| call.starts_with("look up")).count(), 1);
    assert_eq!(cluster.facts().owners.keys().collect::<Vec<_>>(), ["t-acme", "t-bolt", "t-cora"]);

    cluster.facts().tenants.remove(0);
    cluster.apply(&text).await.unwrap();
    assert_eq!(cluster.calls(), ["look up roster.all", "destroy grant.g[\"acme\"]", "destroy database.t[\"acme\"]"]);
    cluster.facts().owners.remove("t-bolt");
    assert_eq!(cluster.actions(&text).await, ["Create database.t[\"bolt\"]", "Replace grant.g[\"bolt\"]"]);
    assert_eq!(cluster.engine("").resources().await.unwrap().len(), 4);
}

#[tokio::test]
async fn a_lookup_that_fails_deletes_nothing() {
    let cluster = with_tenants(&["acme"]);
    let text = database("t", "for_each = roster.all.tenants") + "roster \"all\" {}";
    cluster.apply(&text).await.unwrap();
    cluster.fault("look up roster.all", Fault::Refuse);
    assert_eq!(problems(cluster.apply(&text).await), [("provider", 6)]);
    assert!(cluster.has("t-acme"));
}

#[tokio::test]
async fn a_lookup_that_waits_for_a_resource_is_read_in_the_apply() {
    for (input, owner) in [("filter = database.a.id", "id1x"), ("depends_on = [\"database.a\"]", "x")] {
        let cluster = with_tenants(&["x"]);
        let lookup = format!("{}roster \"r\" {{ {input} }}\n", database("a", ""));
        let text = lookup.clone() + &database("b", "owner = roster.r.tenants[0]");
        assert_has(cluster.plan(&text).await.unwrap(), &["owner = (known after apply)"]);
        let repeated = lookup + &database("t", "for_each = roster.r.tenants");
        assert_has(cluster.plan(&repeated).await.unwrap_err(), &["not known until"]);
        cluster.apply(&text).await.unwrap();
        assert_eq!(cluster.calls(), ["create database.a", "look up roster.r", "create database.b"]);
        assert_eq!(cluster.facts().owners["b"], owner);
        assert_eq!(cluster.actions(&text).await, NOTHING);
    }
}

#[tokio::test]
async fn a_failed_instance_stops_only_what_reads_that_instance() {
    let cluster = Cluster::default();
    let text = database("t", "for_each = [\"x\", \"y\"]")
        + &database("u", "for_each = [\"x\", \"y\"]\n  owner = database.t[each.key].id");
    cluster.fault("create database.t[\"x\"]", Fault::Refuse);
    assert_eq!(problems(cluster.apply(&text).await)[0], ("provider", 2));
    assert_eq!(cluster.facts().owners.keys().collect::<Vec<_>>(), ["t-y", "u-y"]);
    assert_eq!(cluster.facts().owners["u-y"], "id1");
}

#[tokio::test]
async fn a_lookup_waits_for_any_pending_change_of_what_it_depends_on() {
    let instances = |keys: &str| database("a", &format!("for_each = {keys}"));
    let update = (database("a", ""), database("a", "owner = \"app\""), "update database.a");
    let table = [
        ("depends_on = [database.a]", update.clone()),
        ("database = database.a", update.clone()),
        ("filter = local.zone", update),
        ("depends_on = [database.a]", (instances("[1, 2]"), instances("[1]"), "destroy database.a[\"2\"]")),
        ("depends_on = [database.a]", (database("a", ""), database("a", "disabled = true"), "destroy database.a")),
    ];
    for (input, (before, after, call)) in table {
        let cluster = with_tenants(&["old"]);
        let local = if input.contains("local") { "locals { zone = database.a.zone }\n" } else { "" };
        let rest = format!("{local}roster \"r\" {{ {input} }}\n") + &database("copy", "owner = roster.r.tenants[0]");
        cluster.apply(&(before + &rest)).await.unwrap();
        let engine = cluster.engine(&(after + &rest));
        let plan = engine.plan(".").await.unwrap();
        cluster.calls();
        cluster.facts().tenants = vec!["new".to_owned()];
        engine.apply(plan).await.unwrap();
        assert_eq!(cluster.calls(), [call, "look up roster.r", "update database.copy"], "{input}");
        assert_eq!(cluster.facts().owners["copy"], "new");
    }
}
