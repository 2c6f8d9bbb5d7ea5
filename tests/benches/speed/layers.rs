//! How the time for layers and origins grows.

use std::collections::BTreeMap;

use xcl::{Block, Loader, MemoryFileSystem, Registry};

use crate::{best, in_turns};

#[derive(Block)]
struct Route {
    #[xcl(label)]
    name: String,
    weight: u32,
}

#[derive(Block)]
struct Settings {
    #[xcl(optional)]
    labels: BTreeMap<String, u32>,
    #[xcl(block)]
    route: BTreeMap<String, Route>,
}

fn loader(files: MemoryFileSystem) -> Loader {
    let mut registry = Registry::new();
    registry.settings::<Settings>().unwrap();
    Loader::new(registry).file_system(files).env_prefix("APP")
}

fn main_file(text: String) -> MemoryFileSystem {
    MemoryFileSystem::new().with_file("app/main.xcl", text)
}

fn route(n: usize) -> String {
    format!("route \"r{n}\" {{\n  weight = {n}\n}}\n")
}

/// The time to load, and to ask for the origin of each of the paths, as `show --origins` does.
fn origins(loader: &Loader, paths: &[String]) -> f64 {
    best(3, || {
        let config = loader.load("app").unwrap();
        paths.iter().for_each(|path| assert!(config.origin(path).is_some()));
    })
}

fn origins_of_blocks(count: usize) -> f64 {
    let paths: Vec<String> = (0..count).map(|n| format!("route.r{n}.weight")).collect();
    origins(&loader(main_file((0..count).map(route).collect())), &paths)
}

fn origins_of_instances(count: usize) -> f64 {
    let text = format!("module \"m\" {{\n  source = \"./m\"\n  for_each = range({count})\n}}\n");
    let files = main_file(text).with_file("app/m/main.xcl", "variable \"v\" { default = 1 }");
    origins(&loader(files), &(0..count).map(|n| format!("module.m[{n}].variable.v")).collect::<Vec<_>>())
}

fn environment(count: usize) -> f64 {
    let entries: String = (0..count).map(|n| format!("  k{n} = 0\n")).collect();
    let variables = (0..count).map(|n| (format!("APP_LABELS_K{n}"), "1"));
    let loader = loader(main_file(format!("labels = {{\n{entries}}}\n"))).environment(variables);
    best(3, || loader.load("app").unwrap())
}

fn overlays(count: usize) -> f64 {
    let files = (0..count).fold(main_file(String::new()), |files, n| files.with_file(format!("{n}.xcl"), route(n)));
    let loader = (0..count).fold(loader(files), |loader, n| loader.overlay(format!("{n}.xcl")));
    best(3, || loader.load("app").unwrap())
}

pub fn growth() {
    let compare = |name: &str, count: usize, time: fn(usize) -> f64| {
        let [small, large] = in_turns(3, [&|| time(count), &|| time(10 * count)]);
        println!("  {name}: {count} in {:.0} ms, ten times as many in {:.1} x", small * 1e3, large / small);
    };
    compare("origins of nested blocks", 10_000, origins_of_blocks);
    compare("origins of module instances", 10_000, origins_of_instances);
    compare("overrides from the environment into one map", 3000, environment);
    compare("overlays on one block", 5000, overlays);
}
