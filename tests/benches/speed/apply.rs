//! Applying resources that do nothing, in chains of ten, durably: beside OpenTofu's `terraform_data`.

use std::process::Command;

use xcl::state::SqliteStore;
use xcl::{Context, Engine, Entity, Loader, PlanOptions, Provider, ProviderError, Registry};

use crate::best;

#[derive(Clone, Entity)]
struct Nothing {
    #[xcl(label)]
    name: String,
    input: String,
    #[xcl(optional, replace)]
    image: String,
    #[xcl(computed)]
    id: String,
}

struct Idle;

impl Provider for Idle {
    type Entity = Nothing;

    async fn create(&self, _: &Context, nothing: &mut Nothing) -> Result<(), ProviderError> {
        nothing.id = nothing.name.clone();
        Ok(())
    }

    async fn update(&self, _: &Context, _: &Nothing, _: &mut Nothing) -> Result<(), ProviderError> {
        Ok(())
    }

    async fn destroy(&self, _: &Context, _: &Nothing) -> Result<(), ProviderError> {
        Ok(())
    }
}

/// Resources in chains of ten.
fn chains(keyword: &str, count: usize) -> String {
    let input =
        |i: usize| if i.is_multiple_of(10) { "\"first\"".to_owned() } else { format!("terraform_data.r{}.id", i - 1) };
    (0..count).map(|i| format!("{keyword} \"r{i}\" {{\n  input = {}\n}}\n", input(i))).collect()
}

/// Two repeated blocks. Each instance of the second reads one of the first by its key.
fn keyed(count: usize) -> String {
    let block = |name: &str, input: &str| {
        format!("terraform_data \"{name}\" {{\n  for_each = range({})\n  input    = {input}\n}}\n", count / 2)
    };
    block("first", "each.key") + &block("second", "terraform_data.first[each.key].id")
}

fn median_of_five(time: impl FnMut(usize) -> f64) -> f64 {
    let mut times: Vec<f64> = (1..=5).map(time).collect();
    times.sort_by(f64::total_cmp);
    times[2]
}

/// The median time of `apply` on a fresh directory, on the disk that holds `target`.
pub fn timed(file: &str, text: &str, apply: impl Fn(&std::path::Path)) -> f64 {
    median_of_five(|_| {
        let directory = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        std::fs::write(directory.path().join(file), text).unwrap();
        best(1, || apply(directory.path()))
    })
}

fn engine(directory: &std::path::Path) -> Engine {
    let mut registry = Registry::new();
    registry.provide("terraform_data", Idle).unwrap();
    Engine::new(Loader::new(registry), SqliteStore::new(directory.join("state.db")))
}

fn time_to_apply(text: &str, count: usize) -> f64 {
    timed("main.xcl", text, |directory| {
        let engine = engine(directory);
        let config = tokio::runtime::Runtime::new()
            .unwrap()
            .block_on(async { engine.apply(engine.plan(directory).await?).await });
        assert_eq!(config.unwrap().all::<Nothing>().count(), count);
    })
}

/// The time of a plan in which each resource is a target of its own.
fn time_to_plan_targets(count: usize) -> f64 {
    timed("main.xcl", &chains("terraform_data", count), |directory| {
        let options = (0..count).map(|i| format!("terraform_data.r{i}")).fold(PlanOptions::new(), PlanOptions::target);
        let plan = tokio::runtime::Runtime::new().unwrap().block_on(engine(directory).plan_with(directory, options));
        assert_eq!(plan.unwrap().resources().len(), count);
    })
}

/// The median of five applies that each replace every third resource and update its reader. Every other one of those
/// is created before it is destroyed.
fn time_to_replace(count: usize) -> f64 {
    let directory = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let (engine, runtime) = (engine(directory.path()), tokio::runtime::Runtime::new().unwrap());
    let apply = |image: usize| {
        let text = chains("terraform_data", count);
        let blocks = text.split_inclusive("}\n").enumerate().map(|(i, block)| {
            let more =
                format!("  image = {image}\n  lifecycle {{ create_before_destroy = {} }}\n}}\n", i.is_multiple_of(2));
            if i.is_multiple_of(3) { block.replace("}\n", &more) } else { block.to_owned() }
        });
        std::fs::write(directory.path().join("main.xcl"), blocks.collect::<String>()).unwrap();
        best(1, || runtime.block_on(async { engine.apply(engine.plan(directory.path()).await?).await }).unwrap())
    };
    apply(0);
    median_of_five(apply)
}

pub fn compare() {
    let [small, large] = [1000, 10_000].map(time_to_replace);
    println!(
        "  with replacements, the median of five: 1,000 in {small:.3} s, 10,000 in {large:.2} s; {:.1} x",
        large / small
    );
    let [small, large] = [400, 4000].map(time_to_plan_targets);
    println!("  a plan with as many targets: 400 in {small:.3} s, 4,000 in {large:.3} s; {:.1} x", large / small);
    let [small, large] = [1000, 10_000].map(|count| time_to_apply(&keyed(count), count));
    println!("  instances read by key: 1,000 in {small:.2} s, 10,000 in {large:.2} s; {:.1} x", large / small);
    let [small, large] = [1000, 10_000].map(|count| time_to_apply(&chains("terraform_data", count), count));
    println!("  1,000 in {small:.3} s, 10,000 in {large:.2} s; {:.1} x", large / small);
    if Command::new("tofu").arg("version").output().is_ok() {
        let tofu = timed("main.tf", &chains("resource \"terraform_data\"", 1000), |directory| {
            assert!(
                Command::new("tofu")
                    .args(["apply", "-auto-approve"])
                    .current_dir(directory)
                    .output()
                    .unwrap()
                    .status
                    .success()
            );
        });
        println!("  OpenTofu takes {tofu:.2} s for 1,000, {:.1} x as long", tofu / small);
    }
}
