//! What many entities ask of one large table is worked out once, and gives what it would give each time.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use xcl::{FileSystem, Limits, Loader, MemoryFileSystem};
use xcl_tests::types::registry;
use xcl_tests::workload::tables;

use crate::support::{assert_has, assert_lacks, eval, load, loader, loader_for, output, problems};

/// The limit allows a few passes over the tables. One pass for each app would take ten times as much, or more.
#[test]
fn each_use_of_a_table_costs_in_proportion() {
    const APPS: usize = 2000;
    for asked in tables::USES {
        let root = tempfile::tempdir().unwrap();
        let each = if asked.name.starts_with("template") { 2000 } else { 200 };
        let loader = Loader::new(registry().unwrap()).limits(Limits::new().evaluation(each * APPS as u64));
        let config = loader.load(tables::write(asked, APPS, root.path()));
        let config = config.unwrap_or_else(|error| panic!("{}: {error}", asked.name));
        assert_eq!(
            config.value("app.a7").unwrap().get("settings").unwrap().to_string(),
            asked.seventh,
            "{}",
            asked.name
        );
    }
}

/// Gives an expression, in which `T` is a table of a thousand parts, three times over.
fn thrice(table: &str, expression: &str) -> String {
    let repeated = format!("[for turn in range(3) : {}]", expression.replace('T', "local.t"));
    let config = load(&format!("locals {{\n  t = {table}\n}}\n{}", output(&repeated))).unwrap();
    let results = config.value("output.x").unwrap().as_list().unwrap();
    assert!(results.iter().all(|result| result.to_string() == results[0].to_string()), "{expression}: {results:?}");
    results[0].to_string()
}

#[test]
fn a_kept_result_is_the_one_that_would_be_computed() {
    let numbers = "[for i in range(1000) : 999 - i % 500]";
    let records = r#"{ for i in range(1000) : "k${i}" => { port = i, tags = i == 700 ? ["a"] : [] } }"#;
    let table = [
        (numbers, "[index(T, 999), index(T, 500), index(T, 750)]", "[0, 499, 249]"),
        (
            numbers,
            r#"[contains(T, 500), contains(T, "500"), contains(T, 499), contains(T, 1000)]"#,
            "[true, false, false, false]",
        ),
        (numbers, "[max(T...), min(T...), min(1, T...), can(max(T))]", "[999, 500, 1, false]"),
        (numbers, r#"[(true ? T : [])[0], (true ? T : ["a"])[0], can(true ? T : [true])]"#, r#"[999, "999", false]"#),
        (numbers, r#"[coalesce(T, [1])[0], coalesce(T, ["a"])[0], coalesce([1], T)]"#, r#"[999, "999", [1]]"#),
        (numbers, "[T == reverse(T), T != reverse(T), T == reverse(reverse(T))]", "[false, true, true]"),
        (numbers, "[sum(T), sum(sensitive(T)), sum(T)]", "[749500, (sensitive), 749500]"),
        (records, r#"(true ? T : { a = { port = "p", tags = [] } }).k1"#, r#"{ port = "1", tags = [] }"#),
        (records, r#"(false ? T : { a = { port = 1, tags = [2] } }).a"#, r#"{ port = 1, tags = ["2"] }"#),
        (
            records,
            "[(values(T)[*].port)[1], (values(T)[*].tags)[1], (sensitive(values(T))[*].port)[1]]",
            "[1, [], (sensitive)]",
        ),
    ];
    for (table, expression, expected) in table {
        assert_eq!(thrice(table, expression), expected, "{expression}");
    }
}

#[test]
fn a_kept_mistake_is_reported_at_each_place_and_keeps_a_secret() {
    let text = "locals {\n  t = concat(range(1000), [\"hunter2\"])\n  a = sum(local.t)\n  b = sum(local.t)\n}\n";
    assert_eq!(problems(load(text)), [("function", 3), ("function", 4)]);
    let text = "locals {\n  t = concat(range(1000), [lower(\"HUNTER2\")])\n  a = can(sum(local.t))\n}\n\
                app \"a\" {\n  image = local.a\n  token = sum(local.t)\n}\n";
    assert_lacks(load(text).unwrap_err(), &["hunter2"]);
}

#[test]
fn a_programs_own_function_is_called_each_time() {
    let (mut registry, calls) = (registry().unwrap(), AtomicUsize::new(0));
    registry.function("next", move |_: Vec<u32>| calls.fetch_add(1, Ordering::Relaxed) as u32).unwrap();
    let main = format!("locals {{\n  t = range(1000)\n}}\n{}", output("[for i in range(3) : next(local.t)]"));
    let config = loader_for(registry, &[("main.xcl", &main)]).load(".").unwrap();
    assert_eq!(config.value("output.x").unwrap().to_string(), "[0, 1, 2]");
}

/// Counts the reads of the file `data`.
struct Counting(MemoryFileSystem, Arc<AtomicUsize>);

impl FileSystem for Counting {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        self.1.fetch_add(path.ends_with("data").into(), Ordering::Relaxed);
        self.0.read(path, limit)
    }

    fn list(&self, directory: &Path) -> io::Result<Vec<OsString>> {
        self.0.list(directory)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.0.canonicalize(path)
    }
}

#[test]
fn a_file_is_read_once_in_each_load() {
    let main =
        output(r#"[file("data"), file("./data"), template_file("data", { n = 1 }), template_file("data", { n = 2 })]"#);
    let files = MemoryFileSystem::new().with_file("main.xcl", main).with_file("data", "{{n}}");
    let reads = Arc::new(AtomicUsize::new(0));
    let loader = Loader::new(xcl::Registry::new()).file_system(Counting(files, reads.clone()));
    for loads in 1..=2 {
        assert_eq!(loader.load(".").unwrap().value("output.x").unwrap().to_string(), r#"["{{n}}", "{{n}}", "1", "2"]"#);
        assert_eq!(reads.load(Ordering::Relaxed), loads);
    }
}

#[test]
fn the_same_path_in_another_module_is_another_file() {
    let read = output(r#"[file("data"), template_file("data", {}), fileset(".", "*.txt")]"#);
    let main = format!("{read}module \"m\" {{ source = \"m\" }}\n");
    let files = [("main.xcl", &*main), ("data", "a"), ("a.txt", ""), ("m/main.xcl", &read), ("m/data", "b")];
    let config = loader(&files).load(".").unwrap();
    assert_eq!(config.value("output.x").unwrap().to_string(), r#"["a", "a", ["a.txt"]]"#);
    assert_eq!(config.value("module.m.output.x").unwrap().to_string(), r#"["b", "b", []]"#);
}

#[test]
fn results_that_all_differ_still_meet_the_limit() {
    let main = output("[for i in range(5000) : len(range(i))]");
    let small = loader(&[("main.xcl", &main)]).limits(Limits::new().evaluation(1 << 24).value_size(1 << 20));
    assert_has(small.load(".").unwrap_err(), &["the limit for evaluation"]);
    assert_eq!(eval("sum([for i in range(200) : len(range(i))])").unwrap(), 19900.into());
}
