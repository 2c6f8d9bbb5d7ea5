//! Random graphs of machines, changed with random failures and kills.
//!
//! Every machine that exists is in state, old or new, and no order has a circle: an apply without a failure does all.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::machines::{Machines, Mishap};

const NAMES: [&str; 6] = ["a", "b", "c", "d", "e", "f"];
const METHODS: [&str; 3] = ["create", "update", "destroy"];
const MISHAPS: [Mishap; 4] = [Mishap::Refuse, Mishap::Hang, Mishap::FailAfterwards, Mishap::HangAfterwards];

#[derive(Debug, Clone)]
struct Block {
    image: u8,
    creates_first: bool,
    /// For each block before it: 0 to read its id in `peers`, 1 to be replaced with it, and else nothing.
    uses: Vec<u8>,
}

#[derive(Debug)]
struct Round {
    /// In another order each time, so that dependencies turn around.
    names: Vec<&'static str>,
    blocks: Vec<Block>,
    mishaps: Vec<(&'static str, &'static str, Mishap)>,
    parallelism: usize,
}

fn round() -> impl Strategy<Value = Round> {
    let block = (0..2u8, prop::bool::weighted(0.3), prop::collection::vec(0..5u8, NAMES.len()));
    let block = block.prop_map(|(image, creates_first, uses)| Block { image, creates_first, uses });
    let mishap =
        (prop::sample::select(&METHODS[..]), prop::sample::select(&NAMES[..]), prop::sample::select(&MISHAPS[..]));
    let parts = (
        Just(NAMES.to_vec()).prop_shuffle(),
        prop::collection::vec(block, 3..=6),
        prop::collection::vec(mishap, 0..4),
        1..4usize,
    );
    parts.prop_map(|(names, blocks, mishaps, parallelism)| Round { names, blocks, mishaps, parallelism })
}

fn address(name: &str) -> String {
    format!("{}.{name}", if name < "e" { "vm" } else { "disk" })
}

fn text(round: &Round) -> String {
    let mut text = String::new();
    for (place, (name, Block { image, creates_first, uses })) in round.names.iter().zip(&round.blocks).enumerate() {
        let ids = |how: u8| -> String {
            let used = round.names[..place].iter().zip(uses).filter(|(_, own)| **own == how);
            used.map(|(other, _)| format!("{}.id, ", address(other))).collect()
        };
        text += &format!(
            "{}\" {{\n  image = join(\"\", [{}{image}])\n  peers = [{}]\n  lifecycle {{ create_before_destroy = {creates_first} }}\n}}\n",
            address(name).replace('.', " \""),
            ids(1),
            ids(0),
        );
    }
    text
}

async fn play(rounds: &[Round]) {
    let machines = Machines::default();
    for round in rounds {
        let mishaps =
            round.mishaps.iter().map(|(method, name, mishap)| (format!("{method} {}", address(name)), *mishap));
        machines.facts().mishaps = mishaps.collect();
        let engine = machines.engine(&text(round)).parallelism(round.parallelism);
        let planned = machines.facts().mishaps.len();
        let plan = engine.plan(".").await.unwrap().allow_another_project();
        let result = machines.until_it_hangs(engine.apply(plan)).await;
        tokio::task::yield_now().await;
        let next = engine.plan(".").await.unwrap();
        if machines.facts().mishaps.len() == planned {
            result.unwrap().unwrap();
            assert!(!next.has_changes(), "{next}");
            assert_eq!(machines.facts().running.len(), round.blocks.len());
        }
        // A kill may cut off a create that has not claimed. State then has it without its id.
        let state = engine.pull().await.unwrap();
        let unclaimed = next.to_string().matches("before a claim").count();
        let lost: Vec<String> =
            machines.facts().running.iter().filter(|id| !state.contains(&format!("\\\"{id}\\\""))).cloned().collect();
        assert!(lost.len() <= unclaimed && (lost.is_empty() || round.parallelism > 1), "{lost:?} are not in state");
        machines.facts().running.retain(|id| !lost.contains(id));
    }
    machines.facts().mishaps.clear();
    machines.apply("").await.unwrap();
    assert_eq!((machines.listed().await.len(), machines.facts().running.len()), (0, 0));
}

#[test]
fn every_machine_is_in_state_and_no_order_has_a_circle() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let config = Config { cases: 40, failure_persistence: None, max_shrink_iters: 200, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let played = runner.run(&prop::collection::vec(round(), 6), |rounds| {
        runtime.block_on(play(&rounds));
        Ok(())
    });
    played.unwrap();
}
