//! Any text, as TOML, YAML and JSON, loads or gets a report, by itself and as a layer.
#![no_main]

#[path = "../src/proxy.rs"]
mod proxy;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use xcl::{Limits, Loader, MemoryFileSystem, Registry};

static PROXY: LazyLock<Registry> = LazyLock::new(|| proxy::registry().unwrap());

const BASE: &str = "labels = { a = \"b\" }\nreload = \"sh\"\napi {}\nupstream \"a\" { addrs = [] }";

#[derive(xcl::Block)]
struct Any {
    #[xcl(rest)]
    all: BTreeMap<String, xcl::Value>,
}

fn check<T>(result: Result<T, xcl::Error>) -> Option<T> {
    result.inspect_err(|error| assert!(error.to_string().contains("error["))).ok()
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let limits = Limits::new().evaluation(1 << 20).value_size(1 << 16).entities(1000).number_digits(500);
    for name in ["a.toml", "a.yaml", "a.json", "a.xcl.yaml"] {
        let files = MemoryFileSystem::new().with_file(name, text).with_file("base/main.xcl", BASE);
        let loader = |registry| Loader::new(registry).file_system(files.clone()).limits(limits.clone());
        check(loader(Registry::new()).load_as::<Any>(name));
        for result in [loader(PROXY.clone()).load(name), loader(PROXY.clone()).overlay(name).load("base")] {
            check(result).inspect(|config| _ = proxy::values(config));
        }
    }
});
