//! What the next apply does after each kind of failure. None of them is a reason to destroy.

use std::time::Duration;

use xcl::{CancellationToken, PlanOptions};

use super::cluster::{Cluster, Fault, GRANT, NOTHING, database};
use crate::support::{assert_has, problems};
use crate::world::apply;

async fn with_database() -> Cluster {
    let cluster = Cluster::default();
    cluster.apply(&database("a", "")).await.unwrap();
    cluster
}

/// Lets one call of an apply fail, or cuts the apply off in it.
async fn disturb(cluster: &Cluster, text: &str, call: &str, fault: Fault) {
    if matches!(fault, Fault::Hang | Fault::HangAfterwards | Fault::HangAfterClaim) {
        return cluster.kill(text, call, fault).await;
    }
    cluster.fault(call, fault);
    assert_has(cluster.apply(text).await.unwrap_err(), &[&format!("cannot {call}"), "the next apply"]);
}

#[tokio::test]
async fn an_update_is_tried_again_even_if_nothing_differs() {
    for fault in [Fault::Refuse, Fault::Panic, Fault::FailAfterwards, Fault::Hang, Fault::HangAfterwards] {
        for next in [database("a", ""), database("a", "owner = \"app\""), String::new()] {
            let cluster = with_database().await;
            disturb(&cluster, &database("a", "owner = \"app\""), "update database.a", fault).await;
            cluster.apply(&next).await.unwrap();
            let call = if next.is_empty() { "destroy database.a" } else { "update database.a" };
            assert_eq!(cluster.calls_and_reads(), ["read database.a", call], "{fault:?}");
            assert_eq!(cluster.actions(&next).await, NOTHING);
        }
    }
}

#[tokio::test]
async fn a_create_without_a_claim_is_called_again_and_never_reads_or_destroys() {
    for fault in [None, Some(Fault::Refuse), Some(Fault::Panic)] {
        let cluster = Cluster::default();
        cluster.make_by_hand("a", "someone");
        for _ in 0..2 {
            fault.into_iter().for_each(|fault| cluster.fault("create database.a", fault));
            assert_has(cluster.apply(&database("a", "")).await.unwrap_err(), &["calls create again"]);
            assert_eq!(cluster.calls_and_reads(), ["create database.a"]);
        }
        let destroy = cluster.engine("").plan_destroy().await.unwrap();
        assert_has(&destroy.warnings()[0], &["database.a is forgotten"]);
        assert_eq!(cluster.actions("").await, ["Forget database.a"]);
        assert_has(&cluster.apply("").await.unwrap().warnings()[0], &["database.a is forgotten"]);
        assert_eq!((cluster.calls_and_reads().len(), cluster.has("a")), (0, true));
        assert_eq!(cluster.engine("").resources().await.unwrap().len(), 0);
    }
}

#[tokio::test]
async fn a_create_that_claimed_is_replaced_or_destroyed() {
    for fault in [Fault::FailAfterwards, Fault::FailWithId, Fault::HangAfterClaim] {
        let cluster = Cluster::default();
        disturb(&cluster, &database("a", ""), "create database.a", fault).await;
        let plan = cluster.plan(&database("a", "")).await.unwrap();
        assert_eq!(plan.resources()[0].reason(), Some("its last apply failed or was cut off"));
        cluster.apply(&database("a", "")).await.unwrap();
        assert_eq!(cluster.calls(), ["destroy database.a", "create database.a"]);

        let cluster = Cluster::default();
        disturb(&cluster, &database("a", ""), "create database.a", fault).await;
        cluster.engine("").destroy().await.unwrap();
        assert!(!cluster.has("a"));
    }
}

#[tokio::test]
async fn only_an_operator_has_an_unclaimed_resource_replaced() {
    let cluster = Cluster::default();
    cluster.make_by_hand("a", "someone");
    cluster.apply(&database("a", "")).await.unwrap_err();
    cluster.apply_with(&database("a", ""), PlanOptions::new().replace("database.a")).await.unwrap();
    assert_eq!(cluster.calls(), ["destroy database.a", "create database.a"]);
}

#[tokio::test]
async fn after_a_destroy_what_is_still_there_and_configured_is_kept() {
    for (fault, is_left) in [(Fault::Refuse, true), (Fault::Hang, true), (Fault::HangAfterwards, false)] {
        for doom in [String::new(), database("a", "zone = \"b\"")] {
            let cluster = with_database().await;
            disturb(&cluster, &doom, "destroy database.a", fault).await;
            assert_eq!(cluster.actions("").await, ["Delete database.a"]);
            cluster.apply(&database("a", "")).await.unwrap();
            assert_eq!(cluster.calls(), if is_left { &NOTHING[..] } else { &["create database.a"] });
            assert_eq!(cluster.engine("").resources().await.unwrap()[0].status(), xcl::state::Status::Ready);
        }
    }
}

#[tokio::test]
async fn a_failed_destroy_does_not_hide_what_was_unfinished_before_it() {
    let cluster = Cluster::default();
    disturb(&cluster, &database("a", ""), "create database.a", Fault::FailAfterwards).await;
    disturb(&cluster, "", "destroy database.a", Fault::Refuse).await;
    assert_eq!(cluster.actions(&database("a", "")).await, ["Replace database.a"]);
}

#[tokio::test]
async fn a_dependent_is_still_told_after_an_apply_has_stopped_before_it() {
    let monitor = "monitor \"m\" { depends_on = [\"database.a\"] }\n";
    for (change, news) in [("owner = \"app\"", "told Update database.a"), ("zone = \"b\"", "told Replace database.a")] {
        let cluster = Cluster::default();
        cluster.apply(&(database("a", "") + monitor)).await.unwrap();
        let text = database("a", change) + monitor;
        cluster.apply_with(&text, PlanOptions::new().target("database.a")).await.unwrap();
        disturb(&cluster, &text, "update monitor.m", Fault::Refuse).await;
        cluster.apply(&text).await.unwrap();
        assert_eq!(cluster.calls(), ["update monitor.m", news]);
        assert_eq!(cluster.actions(&text).await, NOTHING);
    }
}

#[tokio::test]
async fn a_replace_ref_follows_its_entity_across_a_stop() {
    let cluster = Cluster::default();
    let text = database("a", "") + GRANT;
    cluster.apply(&text).await.unwrap();
    cluster.apply(&(database("a", "zone = \"b\"") + GRANT)).await.unwrap();
    assert_eq!(cluster.calls(), ["destroy grant.g", "destroy database.a", "create database.a", "create grant.g"]);

    cluster.facts().owners.clear();
    assert_eq!(cluster.actions(&text).await, ["Create database.a", "Replace grant.g"]);
    cluster.apply_with(&text, PlanOptions::new().target("database.a")).await.unwrap();
    assert_has(cluster.plan(&text).await.unwrap(), &["grant.g (replace: it belongs to database.a"]);
    cluster.apply(&text).await.unwrap();
    assert_eq!(cluster.actions(&(database("a", "owner = \"app\"") + GRANT)).await, ["Update database.a"]);
}

#[tokio::test]
async fn a_call_that_takes_too_long_is_cancelled_and_then_dropped() {
    let cluster = Cluster::default();
    cluster.fault("create database.a", Fault::Yield);
    cluster.fault("create database.b", Fault::Hang);
    let text = database("a", "") + &database("b", "") + &database("c", "");
    let error = apply(&cluster.engine(&text).parallelism(3).timeout(Duration::from_millis(300))).await.unwrap_err();
    assert_has(
        error,
        &["database.a: it timed out after 300ms: gave up", "database.b: it timed out after 300ms, and was dropped"],
    );
    cluster.apply(&text).await.unwrap();
    assert_eq!(cluster.calls(), ["create database.a", "create database.b"]);
}

#[tokio::test]
async fn changed_calls_run_at_the_same_time() {
    let cluster = Cluster::default();
    let text = "monitor \"a\" {}\nmonitor \"b\" {}";
    cluster.apply(text).await.unwrap();
    // The first ends only once the second has been called.
    cluster.fault("changed monitor.a", Fault::Yield);
    cluster.fault("changed monitor.b", Fault::Hang);
    assert!(cluster.until_it_hangs(cluster.engine(text).parallelism(2).plan(".")).await.is_none());
    assert_eq!(cluster.calls(), ["changed monitor.a", "changed monitor.b"]);
}

#[tokio::test]
async fn a_read_that_fails_or_is_cancelled_plans_nothing() {
    let cluster = Cluster::default();
    let text = database("a", "") + GRANT;
    cluster.apply(&text).await.unwrap();
    cluster.fault("read database.a", Fault::Refuse);
    assert_eq!(problems(cluster.plan(&text).await), [("provider", 2)]);
    let token = CancellationToken::new();
    let engine = cluster.engine(&text).cancellation(token.clone());
    let engine = engine.on_event(move |_| token.cancel());
    assert_eq!(problems(engine.plan(".").await), [("cancelled", 0)]);
}
