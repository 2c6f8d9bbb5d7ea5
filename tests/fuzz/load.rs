//! Any text loads or gets a report, and what loads can be written back.
#![no_main]

#[path = "../src/types.rs"]
mod types;

use std::sync::LazyLock;

use xcl::{Limits, Loader, MemoryFileSystem, Registry, TextOptions};

static REGISTRY: LazyLock<Registry> = LazyLock::new(|| types::registry().unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    // A form feed separates the files.
    let names = ["main.xcl", "m/main.xcl", "a.vars", "t"];
    let files = names
        .iter()
        .zip(text.split('\x0c'))
        .fold(MemoryFileSystem::new(), |files, (name, text)| files.with_file(name, text));
    let limits = Limits::new().evaluation(1 << 20).value_size(1 << 16).entities(1000).number_digits(500);
    match Loader::new(REGISTRY.clone()).file_system(files).environment::<&str, &str>([]).limits(limits).load(".") {
        Ok(config) => {
            types::values(&config);
            if let Ok(text) = config.to_text(TextOptions::new().reveal_secrets(true).references(true)) {
                assert!(xcl::format(&text).is_ok(), "{text}");
            }
        }
        Err(error) => {
            assert!(error.to_string().contains("error[") && serde_json::to_string(error.diagnostics()).is_ok())
        }
    }
});
