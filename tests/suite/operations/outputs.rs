//! After a run with targets, no output tells of what is no longer so.

use xcl::PlanOptions;

use super::cluster::{Cluster, Fault, database};
use crate::support::assert_has;

fn text(zone: u8) -> String {
    let outputs = [
        ("id", "local.id"),
        ("both", "\"${database.a.id} ${database.b.owner}\""),
        ("other", "database.b.id"),
        ("looked_up", "roster.r.tenants[0]"),
    ];
    database("a", &format!("zone = {zone}"))
        + &database("b", &format!("owner = \"owner{zone}\""))
        + "locals { id = database.a.id }\nroster \"r\" { filter = database.a.id }\n"
        + &outputs.map(|(name, value)| format!("output \"{name}\" {{ value = {value} }}\n")).concat()
}

async fn applied() -> Cluster {
    let cluster = Cluster::default();
    cluster.facts().tenants = vec![String::new()];
    cluster.apply(&text(1)).await.unwrap();
    cluster
}

async fn saved_outputs(cluster: &Cluster) -> Vec<String> {
    let config = cluster.engine("").config().await.unwrap();
    let mut outputs: Vec<String> = config.outputs().map(|(address, value)| format!("{address} = {value}")).collect();
    outputs.sort();
    outputs
}

fn target() -> PlanOptions {
    PlanOptions::new().target("database.a")
}

const OTHER: &str = "output.other = \"id2\"";

#[tokio::test]
async fn an_output_follows_the_target_and_nothing_that_was_not_applied() {
    let cluster = applied().await;
    let plan = cluster.engine(&text(2)).plan_with(".", target()).await.unwrap();
    assert_has(plan, &["~ output.id = \"id1\" -> (known after apply)", "- output.looked_up"]);
    cluster.apply_with(&text(2), target()).await.unwrap();
    assert_eq!(cluster.calls(), ["destroy database.a", "create database.a"]);
    assert_eq!(saved_outputs(&cluster).await, ["output.both = \"id3 owner1\"", "output.id = \"id3\"", OTHER]);
}

#[tokio::test]
async fn an_output_that_cannot_be_evaluated_is_dropped() {
    let failed = applied().await;
    failed.fault("create database.a", Fault::Refuse);
    failed.apply_with(&text(2), target()).await.unwrap_err();

    let killed = applied().await;
    killed.fault("create database.a", Fault::Hang);
    assert!(killed.until_it_hangs(killed.apply_with(&text(2), target())).await.is_none());

    let deleted = applied().await;
    deleted.apply_with(&database("b", ""), target()).await.unwrap();

    let destroyed = applied().await;
    let engine = destroyed.engine("");
    engine.apply(engine.plan_destroy_with(None, target()).await.unwrap()).await.unwrap();
    for cluster in [failed, killed, deleted, destroyed] {
        assert_eq!(saved_outputs(&cluster).await, [OTHER]);
    }
}
