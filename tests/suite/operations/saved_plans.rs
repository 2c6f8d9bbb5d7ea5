//! A saved plan is carried out exactly, or refused before any change.

use xcl::{Error, PlanOptions};

use super::cluster::{Cluster, NOTHING, database};
use crate::support::{assert_has, assert_lacks};

fn wanted() -> String {
    database("a", "token = \"hunter2\"") + &database("b", "") + &database("c", "owner = database.b.id")
}

/// A cluster with one database, and the saved plan for `wanted`.
async fn planned() -> (Cluster, String) {
    let cluster = Cluster::default();
    cluster.facts().password = "swordfish".to_owned();
    cluster.apply(&database("a", "token = \"hunter1\"")).await.unwrap();
    let saved = cluster.plan(&wanted()).await.unwrap().save();
    (cluster, saved)
}

async fn apply_saved(cluster: &Cluster, text: &str, saved: &str) -> Result<(), Error> {
    cluster.calls();
    let engine = cluster.engine(text);
    engine.apply(engine.restore_plan(".", saved).await?).await.map(drop)
}

#[tokio::test]
async fn it_holds_no_secret_and_applies_once() {
    let (cluster, saved) = planned().await;
    assert_lacks(&saved, &["hunter", "swordfish"]);
    assert_has(&saved, &["~ database.a (update)"]);
    apply_saved(&cluster, &wanted(), &format!("\u{feff}{}", saved.replace('\n', "\r\n"))).await.unwrap();
    assert_eq!(cluster.calls(), ["update database.a", "create database.b", "create database.c"]);
    assert_has(apply_saved(&cluster, &wanted(), &saved).await.unwrap_err(), &["the state has changed"]);
}

#[tokio::test]
async fn any_other_plan_is_refused() {
    let (cluster, saved) = planned().await;
    let others = [
        wanted().replace("hunter2", "hunter3"),
        wanted().replace("database.b.id", "upper(database.b.id)"),
        wanted() + &database("d", ""),
        wanted() + "output \"o\" { value = 1 }",
        String::new(),
    ];
    for other in others {
        assert_has(apply_saved(&cluster, &other, &saved).await.unwrap_err(), &["cannot apply the saved plan"]);
        assert_eq!(cluster.calls(), NOTHING);
    }
    cluster.make_by_hand("a", "drifted");
    assert_has(apply_saved(&cluster, &wanted(), &saved).await.unwrap_err(), &["where a plan now has"]);
    let (stranger, _) = planned().await;
    assert_has(apply_saved(&stranger, &wanted(), &saved).await.unwrap_err(), &["another state"]);
}

#[tokio::test]
async fn a_damaged_or_foreign_file_is_refused() {
    let (cluster, saved) = planned().await;
    let table = [
        (String::new(), "is not what `plan --out` writes"),
        (saved[..saved.len() / 2].to_owned(), "damaged"),
        (saved.replace("database.b", "database.z"), "damaged"),
        (saved.replace("\"skips_reads\": false", "\"skips_reads\": true"), "damaged"),
        (saved.replace("\"xcl_plan\": 1", "\"xcl_plan\": 2"), "another release"),
        (cluster.engine("").pull().await.unwrap(), "is not what `plan --out` writes"),
    ];
    for (file, message) in table {
        assert_has(apply_saved(&cluster, &wanted(), &file).await.unwrap_err(), &[message]);
        assert_eq!(cluster.calls_and_reads(), NOTHING);
    }
}

#[tokio::test]
async fn it_keeps_its_options_and_can_be_a_destroy() {
    let (cluster, _) = planned().await;
    let options = PlanOptions::new().target("database.a").replace("database.a");
    let saved = cluster.engine(&wanted()).plan_with(".", options).await.unwrap().save();
    apply_saved(&cluster, &wanted(), &saved).await.unwrap();
    assert_eq!(cluster.calls(), ["destroy database.a", "create database.a"]);
    let saved = cluster.engine("").plan_destroy().await.unwrap().save();
    apply_saved(&cluster, &wanted(), &saved).await.unwrap();
    assert_eq!(cluster.calls(), ["destroy database.a"]);
}
