//! Applying resources that do nothing, in chains of ten, durably: beside OpenTofu's `terraform_data`.

use std::process::Command;

use xcl::state::SqliteStore;
use xcl::{Context, Engine, Entity, Loader, Provider, ProviderError, Registry};

use crate::best;

#[derive(Clone, Entity)]
struct Nothing {
    #[xcl(label)]
    name: String,
    input: String,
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

/// The best time of `apply` on a fresh directory, on the disk that holds `target`.
fn timed(file: &str, keyword: &str, count: usize, apply: impl Fn(&std::path::Path)) -> f64 {
    let input =
        |i: usize| if i.is_multiple_of(10) { "\"first\"".to_owned() } else { format!("terraform_data.r{}.id", i - 1) };
    let text: String = (0..count).map(|i| format!("{keyword} \"r{i}\" {{\n  input = {}\n}}\n", input(i))).collect();
    best(3, || {
        let directory = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        std::fs::write(directory.path().join(file), &text).unwrap();
        apply(directory.path());
    })
}

pub fn compare() {
    let [small, large] = [1000, 10_000].map(|count| {
        timed("main.xcl", "terraform_data", count, |directory| {
            let mut registry = Registry::new();
            registry.provide("terraform_data", Idle).unwrap();
            let engine = Engine::new(Loader::new(registry), SqliteStore::new(directory.join("state.db")));
            let config = tokio::runtime::Runtime::new()
                .unwrap()
                .block_on(async { engine.apply(engine.plan(directory).await?).await });
            assert_eq!(config.unwrap().all::<Nothing>().count(), count);
        })
    });
    println!("  1,000 in {small:.3} s, 10,000 in {large:.2} s; {:.1} x", large / small);
    if Command::new("tofu").arg("version").output().is_ok() {
        let tofu = timed("main.tf", "resource \"terraform_data\"", 1000, |directory| {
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
