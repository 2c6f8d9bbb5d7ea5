//! Applying `null_resource`s in chains of ten through the real provider, beside OpenTofu with the same provider.

use std::path::{Path, PathBuf};
use std::process::Command;

use xcl::state::SqliteStore;
use xcl::{Engine, Loader, Registry};

use crate::apply::timed;

fn chains(keyword: &str, count: usize) -> String {
    let input =
        |i: usize| if i.is_multiple_of(10) { "\"first\"".to_owned() } else { format!("null_resource.r{}.id", i - 1) };
    (0..count).map(|i| format!("{keyword} \"r{i}\" {{\n  triggers = {{ input = {} }}\n}}\n", input(i))).collect()
}

/// It includes registering the plugin and starting it.
fn time_to_apply(provider: &Path, count: usize) -> f64 {
    timed("main.xcl", &chains("null_resource", count), |directory| {
        let mut registry = Registry::new();
        registry.plugin(provider).unwrap();
        let engine = Engine::new(Loader::new(registry), SqliteStore::new(directory.join("state.db")));
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            engine.apply(engine.plan(directory).await.unwrap()).await.unwrap();
            assert_eq!(engine.resources().await.unwrap().len(), count);
        });
    })
}

/// The provider is named as one in development, so that no `init` is needed.
fn time_for_tofu(provider: &Path, count: usize) -> f64 {
    timed("main.tf", &chains("resource \"null_resource\"", count), |directory| {
        let overrides = format!(
            "provider_installation {{\n  dev_overrides {{ \"hashicorp/null\" = {:?} }}\n}}\n",
            provider.parent().unwrap()
        );
        std::fs::write(directory.join("tofurc"), overrides).unwrap();
        let mut tofu = Command::new("tofu");
        tofu.args(["apply", "-auto-approve"]).env("TF_CLI_CONFIG_FILE", "tofurc").current_dir(directory);
        assert!(tofu.output().unwrap().status.success());
    })
}

pub fn compare() {
    let Some(provider) = std::env::var_os("XCL_NULL_PROVIDER").map(PathBuf::from) else {
        return println!("  XCL_NULL_PROVIDER does not name the program terraform-provider-null");
    };
    let [small, large] = [1000, 10_000].map(|count| time_to_apply(&provider, count));
    println!("  1,000 in {small:.2} s, 10,000 in {large:.1} s; {:.1} x", large / small);
    if Command::new("tofu").arg("version").output().is_ok() {
        let tofu = time_for_tofu(&provider, 1000);
        println!("  OpenTofu takes {tofu:.2} s for 1,000, {:.1} x as long", tofu / small);
    }
}
