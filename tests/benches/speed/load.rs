//! Loading: beside hcl-rs, TOML and the reference; its growth; and its memory.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use figment::Figment;
use figment::providers::{Format as _, Toml};
use serde::{Deserialize, Serialize};
use xcl::{Format, Loader};
use xcl_tests::types::{App, Postgres, registry};
use xcl_tests::workload::{self, tables};

use crate::{best, in_turns};

fn loader() -> Loader {
    Loader::new(registry().unwrap())
}

fn texts(directory: &Path) -> impl Iterator<Item = String> {
    directory.read_dir().unwrap().map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap())
}

fn bare_parse(directory: &Path) {
    texts(directory).for_each(|text| drop(hcl_edit::parser::parse_body(&text).unwrap()));
}

/// The data of a `mixed` workload with every reference already resolved, as one TOML file has it.
#[derive(Serialize, Deserialize, xcl::Block)]
struct Flat {
    app: BTreeMap<String, FlatApp>,
    database: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize, xcl::Block)]
struct FlatApp {
    image: String,
    replicas: u32,
    host: Option<String>,
    tags: Vec<String>,
    ports: BTreeMap<String, u16>,
    labels: BTreeMap<String, String>,
    health: BTreeMap<String, String>,
    listener: BTreeMap<String, BTreeMap<String, u16>>,
    volume: Vec<BTreeMap<String, String>>,
}

fn as_toml(config: &xcl::Config) -> String {
    let flatten = |app: &App| FlatApp {
        image: app.image.clone(),
        replicas: app.replicas,
        host: app.host.clone(),
        tags: app.tags.clone(),
        ports: app.ports.clone().into_iter().collect(),
        labels: app.labels.clone(),
        health: app.health.iter().map(|health| ("path".to_owned(), health.path.clone())).collect(),
        listener: app
            .listeners
            .iter()
            .map(|(name, listener)| (name.clone(), [("port".to_owned(), listener.port)].into()))
            .collect(),
        volume: app
            .volumes
            .iter()
            .map(|volume| {
                [("name".to_owned(), volume.name.clone()), ("source".to_owned(), volume.source.clone())].into()
            })
            .collect(),
    };
    let database = config
        .all::<Postgres>()
        .map(|(_, database)| (database.meta.name().to_owned(), database.location.clone()))
        .collect();
    toml::to_string(&Flat {
        app: config.all::<App>().map(|(_, app)| (app.name.clone(), flatten(app))).collect(),
        database,
    })
    .unwrap()
}

fn printed(command: &mut Command) -> f64 {
    let output = command.output().unwrap();
    String::from_utf8_lossy(&output.stdout)
        .trim()
        .parse()
        .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)))
}

pub fn compare() {
    for count in [1000, 10_000] {
        let root = tempfile::tempdir().unwrap();
        let (directory, loader, file) =
            (workload::write("mixed", count, root.path()), loader(), root.path().join("flat.toml"));
        std::fs::write(&file, as_toml(&loader.load(&directory).unwrap())).unwrap();
        let read_toml = || toml::from_str::<Flat>(&std::fs::read_to_string(&file).unwrap()).unwrap();
        let (load, parse) = (|| loader.load(&directory).unwrap(), || bare_parse(&directory));
        let [ours, parse, toml] = in_turns(5, [&|| best(3, load), &|| best(3, parse), &|| best(3, read_toml)]);
        println!(
            "  mixed {count}: xcl {:.1} ms; {:.2} x the bare parse ({:.1} ms); {:.2} x toml ({:.1} ms)",
            ours * 1e3,
            ours / parse,
            parse * 1e3,
            ours / toml,
            toml * 1e3
        );
        let single = root.path().join("single.xcl");
        std::fs::write(&single, texts(&directory).collect::<String>()).unwrap();
        let [in_one, in_many] = in_turns(5, [&|| best(3, || loader.load(&single).unwrap()), &|| best(3, load)]);
        println!("  mixed {count} in one file: {:.1} ms; {:.2} x as long as in many", in_one * 1e3, in_one / in_many);
        if let Some(python) = std::env::var_os("XCL_REFERENCE_PYTHON").filter(|_| count == 1000) {
            let reference = printed(Command::new(python).arg("benches/reference.py").arg(&directory));
            println!("  mixed {count}: the reference takes {reference:.2} s, {:.0} x as long", reference / ours);
        }
    }
    let root = tempfile::tempdir().unwrap();
    let (directory, loader) = (workload::write("flat", 1, root.path()), loader());
    let file = directory.join("part00000.xcl");
    let text = format!("# One app.\n\n{}", std::fs::read_to_string(&file).unwrap());
    std::fs::write(&file, &text).unwrap();
    let (ours, parse) = (
        best(2000, || loader.load(&file).unwrap()),
        best(2000, || hcl_edit::parser::parse_body(&std::fs::read_to_string(&file).unwrap())),
    );
    println!(
        "  one file of {} lines: xcl {:.0} µs; the bare parse {:.0} µs",
        text.lines().count(),
        ours * 1e6,
        parse * 1e6
    );
}

/// The resolved data of `mixed` as TOML, YAML and JSON.
pub fn formats() {
    let root = tempfile::tempdir().unwrap();
    let [small, large] = [1000, 10_000].map(|count| {
        let directory = workload::write("mixed", count, &root.path().join(count.to_string()));
        toml::from_str::<Flat>(&as_toml(&loader().load(directory).unwrap())).unwrap()
    });
    for format in [Format::Toml, Format::Yaml, Format::Json] {
        let [small, large] = [("small", &small), ("large", &large)].map(|(name, flat)| {
            let file = root.path().join(format!("{name}.{format}"));
            std::fs::write(&file, xcl::to_string_in(format, flat).unwrap()).unwrap();
            file
        });
        let ours = |file: &Path| best(3, || xcl::from_path::<Flat>(file).unwrap());
        let [short, long] = in_turns(3, [&|| ours(&small), &|| ours(&large)]);
        println!("  {format}: 1,000 in {:.0} ms, 10,000 in {:.0} ms; {:.1} x", short * 1e3, long * 1e3, long / short);
        if format == Format::Toml {
            let figment = || Figment::from(Toml::file(&large)).extract::<Flat>().unwrap();
            let [ours, theirs] = in_turns(5, [&|| ours(&large), &|| best(3, figment)]);
            println!("  TOML 10,000: {:.2} x figment ({:.0} ms)", ours / theirs, theirs * 1e3);
        }
    }
}

/// Measures in a process of its own, so that no earlier run has shaped its heap.
pub fn alone(mode: &str, directory: &Path) {
    let loader = loader();
    if mode == "time" {
        return println!("{}", best(5, || loader.load(directory).map_err(|error| error.to_string())));
    }
    let _config = loader.load(directory).unwrap();
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    println!("{}", status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap());
}

fn measured_alone(mode: &str, directory: &Path) -> f64 {
    printed(Command::new(std::env::current_exe().unwrap()).arg(format!("alone-{mode}")).arg(directory))
}

/// The time to load what `write` writes under a directory of its own.
fn load_time(write: impl Fn(&Path) -> PathBuf) -> f64 {
    let root = tempfile::tempdir().unwrap();
    measured_alone("time", &write(root.path()))
}

pub fn growth() {
    let time = |shape, count| load_time(|root| workload::write(shape, count, root));
    for shape in workload::SHAPES {
        let [small, large] = in_turns(3, [&|| time(shape, 5000), &|| time(shape, 50_000)]);
        println!("  {shape}: 5,000 in {:.0} ms, 50,000 in {:.0} ms; {:.1} x", small * 1e3, large * 1e3, large / small);
    }
    let [repeated, written] = in_turns(3, [&|| time("instances", 50_000), &|| time("flat", 50_000)]);
    println!("  50,000 instances take {:.2} x as long as the same written out", repeated / written);
}

pub fn tables() {
    for asked in tables::USES {
        let time = |count| load_time(|root| tables::write(asked, count, root));
        let [small, large] = in_turns(2, [&|| time(1000), &|| time(10_000)]);
        println!(
            "  {}: 1,000 in {:.1} ms, 10,000 in {:.0} ms; {:.1} x",
            asked.name,
            small * 1e3,
            large * 1e3,
            large / small
        );
    }
}

pub fn memory() {
    let root = tempfile::tempdir().unwrap();
    let directory = workload::write("mixed", 100_000, root.path());
    let (kibibytes, source) =
        (measured_alone("memory", &directory), texts(&directory).map(|text| text.len()).sum::<usize>());
    println!(
        "  mixed 100,000: {:.0} MB at its peak, for {:.0} MB of source; {:.1} x",
        kibibytes * 1024e-6,
        source as f64 / 1e6,
        kibibytes * 1024.0 / source as f64
    );
}
