//! Any text loads or gets a report, under any layers, and what loads can be written back.
#![no_main]

#[path = "../src/pipeline.rs"]
mod pipeline;
#[path = "../src/service.rs"]
mod service;
#[path = "../src/types.rs"]
mod types;

use std::sync::LazyLock;

use xcl::{Config, Limits, Loader, MemoryFileSystem, Registry, TextOptions};

static PLAIN: LazyLock<Registry> = LazyLock::new(|| types::registry().unwrap());
static SERVICE: LazyLock<Registry> = LazyLock::new(|| service::registry().unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    // A form feed separates the files. Each line of the last is a name in the environment, or else a `set`.
    let names = ["main.xcl", "layers/over.xcl", "m/main.xcl", "a.vars", "t", "overrides"];
    let files = names.iter().zip(text.split('\x0c'));
    let files = files.fold(MemoryFileSystem::new(), |files, (name, text)| files.with_file(name, text));
    let overrides = text.split('\x0c').nth(5).unwrap_or_default().lines().filter_map(|line| line.split_once('='));
    let (environment, sets): (Vec<_>, Vec<_>) = overrides.partition(|(name, _)| name.starts_with("A_"));
    let limits = Limits::new().evaluation(1 << 20).value_size(1 << 16).entities(1000).number_digits(500);
    let load = |registry: &Registry| {
        let loader = Loader::new(registry.clone()).file_system(files.clone()).limits(limits.clone());
        let loader = loader.overlay_if_present("layers").env_prefix("A").environment(environment.clone());
        let result = sets.iter().fold(loader, |loader, (path, text)| loader.set_text(*path, *text)).load(".");
        if let Err(error) = &result {
            assert!(error.to_string().contains("error[") && serde_json::to_string(error.diagnostics()).is_ok());
        }
        result.ok().inspect(write_back)
    };
    if let Some(config) = load(&PLAIN) {
        types::values(&config);
    }
    if let Some(config) = load(&SERVICE) {
        service::values(&config).unwrap();
    }
});

fn write_back(config: &Config) {
    assert!(config.diff(config).is_empty());
    if let Ok(text) = config.to_text(TextOptions::new().reveal_secrets(true).references(true)) {
        assert!(xcl::format(&text).is_ok(), "{text}");
    }
}
