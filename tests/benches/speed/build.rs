//! Build times, in a crate of its own: clean, for 200 derives beside serde's, and for `check_config!`.

use std::path::Path;
use std::process::Command;

use crate::best;

/// How one library spells the same types.
struct Derives {
    derive: &'static str,
    optional: &'static str,
    /// The attribute that makes an enum an object with a `type` key.
    tagged: &'static str,
    untagged: &'static str,
    /// What gives a struct a shorthand. Serde has no such attribute, so there the struct is a plain one.
    shorthand: &'static str,
    /// The crate that has `from_str`.
    reader: &'static str,
}

const OURS: Derives = Derives {
    derive: "xcl::Block",
    optional: "xcl(optional)",
    tagged: "",
    untagged: "#[xcl(untagged)]",
    shorthand: "#[xcl(shorthand = \"a\")]",
    reader: "xcl",
};

const SERDE: Derives = Derives {
    derive: "serde::Deserialize",
    optional: "serde(default)",
    tagged: "#[serde(tag = \"type\", rename_all = \"snake_case\")]",
    untagged: "#[serde(untagged)]",
    shorthand: "",
    reader: "serde_json",
};

impl Derives {
    /// 150 structs that are each read, and 50 enums, each of which is a field of one struct in three. Every other
    /// enum is untagged, and one struct in five has a shorthand.
    fn source(&self) -> String {
        let Derives { derive, optional, tagged, untagged, shorthand, reader } = self;
        let header = format!("#[allow(dead_code)] #[derive({derive})]");
        let first = format!("a: String, b: u32, c: Option<String>, #[{optional}] d: Vec<String>");
        let second = format!("e: Option<u16>, #[{optional}] f: bool, h: std::path::PathBuf");
        let mut source = String::new();
        for i in 0..50 {
            let tagged = if i % 2 == 0 { tagged } else { untagged };
            source += &format!("{header} {tagged} pub enum E{i} {{ A, B {{ {first} }}, C {{ {second}, g: f64 }} }}\n");
        }
        for i in 0..150 {
            let last = if i % 3 == 0 { format!("E{}", i / 3) } else { "f64".to_owned() };
            let shorthand = if i % 5 == 0 { shorthand } else { "" };
            source += &format!("{header} {shorthand} pub struct S{i} {{ {first}, {second}, g: {last} }}\n");
            source += &format!("pub fn read{i}(text: &str) -> Option<S{i}> {{ {reader}::from_str(text).ok() }}\n");
        }
        source
    }
}

pub fn compare() {
    let (root, tests) =
        (tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")));
    let write = |name: &str, text: &str| std::fs::write(root.path().join(name), text).unwrap();
    let manifest = |options: &str| {
        let dependencies =
            format!("xcl = {{ path = {:?}, {options} }}\nserde = \"1\"\nserde_json = \"1\"", tests.join("../xcl"));
        write(
            "Cargo.toml",
            &format!(
                "[package]\nname = \"timed\"\nedition = \"2024\"\n[lib]\npath = \"lib.rs\"\n[workspace]\n[dependencies]\n{dependencies}\n"
            ),
        );
    };
    let time = |runs, command: &str, source: &str| {
        best(runs, || {
            write("lib.rs", source);
            let mut cargo = Command::new(env!("CARGO"));
            let status = cargo
                .args([command, "--quiet", "--offline", "--target-dir=target"])
                .env("CARGO_INCREMENTAL", "0")
                .current_dir(root.path())
                .status();
            assert!(status.unwrap().success());
        })
    };
    std::fs::copy(tests.join("../Cargo.lock"), root.path().join("Cargo.lock")).unwrap();
    for (features, options) in [
        ("`functions` and `handlebars`", "features = [\"functions\", \"handlebars\"]"),
        ("no features", "features = []"),
    ] {
        let _ = std::fs::remove_dir_all(root.path().join("target"));
        manifest(options);
        println!("  a clean debug build with {features}: {:.0} s", time(1, "build", ""));
    }

    let ours = time(2, "build", &OURS.source());
    let serde = time(2, "build", &SERDE.source());
    println!(
        "  200 types of 8 fields, a quarter of them enums, each read once: xcl::Block {ours:.1} s; \
         serde::Deserialize with serde_json {serde:.1} s; ratio {:.2}",
        ours / serde
    );

    manifest("default-features = false, features = [\"check\"]");
    let config = xcl_tests::workload::write("mixed", 56, root.path());
    let lines = std::fs::read_to_string(config.join("part00000.xcl")).unwrap().lines().count();
    let types = format!("#[path = {:?}] pub mod types;\n", tests.join("src/types.rs"));
    let without = time(4, "check", &types);
    let with = time(
        3,
        "check",
        &format!("{types}xcl::check_config!(\"config\", app = types::App, database.postgres = types::Postgres);"),
    );
    println!(
        "  check_config! of {lines} lines adds {:.2} s to `cargo check` ({without:.2} s without it)",
        with - without
    );
}
