//! TOML, YAML and JSON.

mod layers;
mod limits;
mod round_trip;
mod secrets;
mod shapes;
mod tools;

use serde_json::{Value as Json, json};
use xcl::Loader;
use xcl_tests::cases::{Case, configurations};
use xcl_tests::proxy;

use crate::language::run_with;
use crate::support::loader_for;

fn proxy_loader(files: &[(&str, &str)]) -> Loader {
    loader_for(proxy::registry().unwrap(), files)
}

/// Reads `proxy.*`, or else the directory, under the files of `conf.d`.
fn load_case(case: &Case) -> Result<Json, xcl::Error> {
    let names = || case.files.iter().map(|(name, _)| name);
    let own = names().find(|name| name.starts_with("proxy.")).map_or("", String::as_str);
    let loader = case.loader_for(proxy::registry()?).env_prefix("PROXY").drop_ins("config/conf.d");
    proxy::values(&loader.load(format!("config/{own}"))?)
}

#[test]
fn the_proxys_cases() {
    run_with(configurations("formats"), 13, load_case);
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let outcome = |case: &Case| {
        load_case(case).unwrap_or_else(|error| {
            error.diagnostics().iter().map(|found| json!([found.message(), found.line(), found.column()])).collect()
        })
    };
    for mut case in configurations("formats") {
        let clean = outcome(&case);
        for (_, text) in &mut case.files {
            let plain = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
            *text = format!("\u{feff}{}", plain.trim_end().replace('\n', "\r\n"));
        }
        assert_eq!(outcome(&case), clean, "{}", case.name);
    }
}
