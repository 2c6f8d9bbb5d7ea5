//! Build times, in a crate of its own: clean, for 200 derives beside serde's, and for `check_config!`.

use std::path::Path;
use std::process::Command;

use crate::best;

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
    for (features, options) in
        [("default features", "default-features = true"), ("no features", "default-features = false")]
    {
        let _ = std::fs::remove_dir_all(root.path().join("target"));
        manifest(options);
        println!("  a clean debug build with {features}: {:.0} s", time(1, "build", ""));
    }

    let structs = |derive: &str, optional: &str| -> String {
        let fields = format!(
            "a: String, b: u32, c: Option<String>, #[{optional}] d: Vec<String>, e: Option<u16>, #[{optional}] f: bool, g: f64, h: std::path::PathBuf"
        );
        (0..200).map(|i| format!("#[allow(dead_code)] #[derive({derive})] pub struct S{i} {{ {fields} }}\n")).collect()
    };
    let used = |read: &str| {
        (0..200)
            .map(|i| format!("pub fn read{i}(text: &str) -> Option<S{i}> {{ {read}::from_str(text).ok() }}\n"))
            .collect::<String>()
    };
    let ours = time(2, "build", &(structs("xcl::Block", "xcl(optional)") + &used("xcl")));
    let serde = time(2, "build", &(structs("serde::Deserialize", "serde(default)") + &used("serde_json")));
    println!(
        "  200 structs of 8 fields, each read once: xcl::Block {ours:.1} s; serde::Deserialize with serde_json {serde:.1} s"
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
