//! Random changes, failures, kills and cut connections, among resources of which some are someone else's.
//!
//! Nothing of someone else's is destroyed, nothing of xcl's is destroyed unasked, and all that is left behind is named.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use xcl::state::{PostgresStore, SqliteStore, Status};
use xcl::{Engine, Plan, StateStore};

use super::cluster::{Cluster, Fault, database};
use super::postgres::CUT_CONNECTIONS;
use crate::stores::{postgres_sql, postgres_url};
use crate::support::Sandbox;

const NAMES: [&str; 7] = ["a", "b", "c", "d", "e", "theirs", "yours"];

/// They exist before xcl runs.
const FOREIGN: [&str; 2] = ["theirs", "yours"];

const METHODS: [&str; 4] = ["create", "create", "update", "destroy"];
const FAULTS: [Fault; 9] = [
    Fault::Refuse,
    Fault::Panic,
    Fault::Hang,
    Fault::HangAfterwards,
    Fault::HangAfterClaim,
    Fault::FailAfterwards,
    Fault::FailWithId,
    Fault::Cut,
    Fault::CutAfterClaim,
];

#[derive(Debug, Default)]
struct Round {
    /// The zone and the owner of each database that is configured.
    wanted: BTreeMap<&'static str, (u8, u8)>,
    faults: Vec<(&'static str, &'static str, Fault)>,
    parallelism: usize,
}

fn round() -> impl Strategy<Value = Round> {
    let name = || prop::sample::select(&NAMES[..]);
    let zone = prop_oneof![5 => Just(0), 1 => Just(1)];
    let wanted = prop::collection::btree_map(name(), (zone, 0..3u8), 4..=7);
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

/// What the test knows of the databases from one round to the next.
#[derive(Default)]
struct Ledger {
    /// The zone of each database whose create xcl has seen succeed, and that may so hold data.
    in_use: BTreeMap<String, u8>,
    /// Those that a warning has named as forgotten.
    named: BTreeSet<&'static str>,
}

impl Ledger {
    fn read_warnings(&mut self, plan: &Plan) {
        let says = |text: String| plan.warnings().iter().any(|warning| warning.message().contains(&text));
        self.named.extend(NAMES.into_iter().filter(|name| says(format!("database.{name} is forgotten"))));
    }

    async fn check(&mut self, cluster: &Cluster, engine: &Engine, round: &Round, calls: &[String]) {
        for name in calls.iter().filter_map(|call| call.strip_prefix("destroy database.")) {
            let is_asked = |zone| round.wanted.get(name).is_none_or(|(wanted, _)| wanted != zone);
            assert!(!FOREIGN.contains(&name), "{name} is someone else's");
            assert!(self.in_use.get(name).is_none_or(is_asked), "{name} was destroyed unasked");
        }
        let was_created = |name: &str| calls.contains(&format!("create database.{name}"));
        self.in_use.retain(|name, _| cluster.has(name) && !was_created(name));
        self.named.retain(|name| cluster.has(name));
        let mut remembered = BTreeSet::new();
        for saved in engine.resources().await.unwrap() {
            let name = saved.address().name().unwrap().to_owned();
            if saved.status() == Status::Ready && was_created(&name) {
                self.in_use.insert(name.clone(), round.wanted[name.as_str()].0);
            }
            remembered.insert(name);
        }
        for name in NAMES.into_iter().filter(|name| cluster.has(name) && !FOREIGN.contains(name)) {
            assert!(remembered.contains(name) || self.named.contains(name), "{name} was left behind in silence");
        }
    }
}

/// `cut` makes every commit of the running apply fail, and `mend` undoes that.
async fn play(rounds: &[Round], store: impl StateStore + Clone, cut: Arc<dyn Fn() + Send + Sync>, mend: impl Fn()) {
    let (cluster, mut ledger, last) = (Cluster::default(), Ledger::default(), Round::default());
    FOREIGN.into_iter().for_each(|name| cluster.make_by_hand(name, "someone"));
    cluster.facts().cut = Some(cut);
    for round in rounds.iter().chain([&last]) {
        let faults = round.faults.iter().map(|(method, name, fault)| (format!("{method} database.{name}"), *fault));
        cluster.facts().faults = faults.collect();
        cluster.calls();
        let engine = cluster.engine_in(store.clone(), &text(round));
        let engine = engine.parallelism(round.parallelism).lock_timeout(Duration::from_secs(60));
        let plan = engine.plan(".").await.unwrap().allow_another_project();
        ledger.read_warnings(&plan);
        cluster.until_it_hangs(engine.apply(plan)).await;
        // The calls that were dropped end now, and the lock is free once a plan gets it.
        tokio::task::yield_now().await;
        let calls = cluster.calls();
        drop(engine.plan(".").await.unwrap());
        mend();
        ledger.check(&cluster, &engine, round, &calls).await;
    }
    assert_eq!(cluster.engine_in(store, "").resources().await.unwrap().len(), 0);
    assert_eq!(FOREIGN.map(|name| cluster.facts().owners[name].clone()), ["someone"; 2]);
}

fn for_random_rounds(cases: u32, play: impl AsyncFn(&[Round])) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let config = Config { cases, failure_persistence: None, max_shrink_iters: 50, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let played = runner.run(&prop::collection::vec(round(), 6), |rounds| {
        runtime.block_on(play(&rounds));
        Ok(())
    });
    played.unwrap();
}

#[test]
fn in_sqlite() {
    const REFUSE_COMMITS: &str = "CREATE TRIGGER IF NOT EXISTS cut BEFORE UPDATE ON xcl_state
        BEGIN SELECT RAISE(ABORT, 'the disk is gone'); END";
    for_random_rounds(24, async |rounds| {
        let sandbox = Sandbox::new(&[]);
        let run_sql = |sql: &'static str| {
            let file = sandbox.path("state.db");
            move || rusqlite::Connection::open(&file).unwrap().execute_batch(sql).unwrap()
        };
        let store = SqliteStore::new(sandbox.path("state.db"));
        play(rounds, store, Arc::new(run_sql(REFUSE_COMMITS)), run_sql("DROP TRIGGER IF EXISTS cut")).await;
    });
}

#[test]
#[ignore = "needs a PostgreSQL server"]
fn in_postgres() {
    for_random_rounds(8, async |rounds| {
        let url = postgres_url("random_failures");
        let store = PostgresStore::new(&url).unwrap();
        play(rounds, store, Arc::new(move || drop(postgres_sql(&url, CUT_CONNECTIONS))), || ()).await;
    });
}
