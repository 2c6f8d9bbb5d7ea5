//! Random changes, failures and kills. Nothing that xcl made is forgotten, and nothing is destroyed unasked.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use xcl::state::Status;
use xcl::{Action, Address};

use super::cluster::{Cluster, Fault, NOTHING, database};

const NAMES: [&str; 5] = ["a", "b", "c", "d", "e"];
const METHODS: [&str; 3] = ["create", "update", "destroy"];
const FAULTS: [Fault; 6] =
    [Fault::Refuse, Fault::Panic, Fault::Hang, Fault::HangAfterwards, Fault::FailAfterwards, Fault::FailWithId];

/// It exists before xcl runs, and is in every configuration but the last.
const FOREIGN: &str = "theirs";

#[derive(Debug)]
struct Round {
    /// The zone and the owner of each database that is configured.
    wanted: BTreeMap<&'static str, (u8, u8)>,
    faults: Vec<(&'static str, &'static str, Fault)>,
    parallelism: usize,
}

fn round() -> impl Strategy<Value = Round> {
    let name = || prop::sample::select(&NAMES[..]);
    let zone = prop_oneof![5 => Just(0), 1 => Just(1)];
    let wanted = prop::collection::btree_map(name(), (zone, 0..3u8), 3..=5);
    let fault = (prop::sample::select(&METHODS[..]), name(), prop::sample::select(&FAULTS[..]));
    (wanted, prop::collection::vec(fault, 0..6), 1..4usize).prop_map(|(wanted, faults, parallelism)| Round {
        wanted,
        faults,
        parallelism,
    })
}

/// Each database waits for the one before it, in pairs.
fn text(round: &Round) -> String {
    let mut text = String::new();
    let mut previous = None;
    for (name, (zone, owner)) in &round.wanted {
        let depends_on = previous.map(|other| format!("\"database.{other}\"")).unwrap_or_default();
        text += &database(name, &format!("zone = {zone}\n  owner = {owner}\n  depends_on = [{depends_on}]"));
        previous = previous.xor(Some(name));
    }
    text
}

async fn play(rounds: &[Round]) {
    let cluster = Cluster::default();
    cluster.make_by_hand(FOREIGN, "someone");
    cluster.apply(&database(FOREIGN, "")).await.unwrap_err();
    // The zone of each database whose create xcl has seen succeed, and that may so hold data.
    let mut in_use = BTreeMap::new();
    for round in rounds {
        let faults = round.faults.iter().map(|(method, name, fault)| (format!("{method} database.{name}"), *fault));
        cluster.facts().faults = faults.collect();
        cluster.calls();
        let engine = cluster.engine(&(text(round) + &database(FOREIGN, ""))).parallelism(round.parallelism);
        let plan = engine.plan(".").await.unwrap();
        let retries = plan
            .resources()
            .iter()
            .filter(|resource| resource.action() == Action::Create && resource.reason().is_some());
        let retries: Vec<Address> = retries.map(|resource| resource.address().clone()).collect();
        let was_killed = cluster.until_it_hangs(engine.apply(plan)).await.is_none();
        // The calls that were dropped end now, and the lock is free once a plan gets it.
        tokio::task::yield_now().await;
        let calls = cluster.calls();
        drop(engine.plan(".").await.unwrap());

        for name in calls.iter().filter_map(|call| call.strip_prefix("destroy database.")) {
            let is_asked = |zone| round.wanted.get(name).is_none_or(|(wanted, _)| wanted != zone);
            assert!(name != FOREIGN && in_use.get(name).is_none_or(is_asked), "{name} was destroyed unasked");
        }
        let was_created = |name: &str| calls.contains(&format!("create database.{name}"));
        in_use.retain(|name: &String, _| cluster.has(name) && !was_created(name));
        let mut remembered = BTreeSet::new();
        for saved in engine.resources().await.unwrap() {
            let name = saved.address().name().unwrap().to_owned();
            // xcl never takes for its own what a create that was tried again left at a kill. An operator removes it.
            if was_killed && saved.status() == Status::Creating && retries.contains(saved.address()) && name != FOREIGN
            {
                cluster.facts().owners.remove(&name);
            }
            if saved.status() == Status::Ready && was_created(&name) {
                in_use.insert(name.clone(), round.wanted[name.as_str()].0);
            }
            remembered.insert(name);
        }
        let forgotten: Vec<String> =
            cluster.facts().owners.keys().filter(|name| !remembered.contains(*name)).cloned().collect();
        assert!(forgotten.iter().all(|name| name == FOREIGN), "{forgotten:?} were forgotten");
    }
    cluster.facts().faults.clear();
    cluster.apply("").await.unwrap();
    assert_eq!(cluster.actions("").await, NOTHING);
    assert_eq!(cluster.facts().owners, [(FOREIGN.to_owned(), "someone".to_owned())].into());
}

#[test]
fn no_resource_is_forgotten_and_none_is_destroyed_unasked() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let config = Config { cases: 24, failure_persistence: None, max_shrink_iters: 50, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let played = runner.run(&prop::collection::vec(round(), 6), |rounds| {
        runtime.block_on(play(&rounds));
        Ok(())
    });
    played.unwrap();
}
