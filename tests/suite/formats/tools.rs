//! The commands on TOML, YAML and JSON.

use crate::support::{Ran, Sandbox, assert_has};

const TOML: &str = r#"# The proxy of the shop.
workers = 2 # few
labels = { team = "web" }

[upstream."api.example.com"]
addrs = [
  "10.0.0.1:80", # the old one
  "10.0.0.2:80",
]

[plugin.slow]
category = "limit"
max = 10

# Where it goes.
[route.home]
upstream = "api.example.com"
plugins = ["slow"]
"#;

fn proxy(sandbox: &Sandbox, arguments: &[&str]) -> Ran {
    Ran::of(&mut sandbox.command(env!("CARGO_BIN_EXE_proxy"), arguments))
}

#[test]
fn fix_mends_each_format() {
    let table =
        [("a.toml", "workers = 2\n"), ("a.yaml", "api:\n  port: 1\nworkers: 2\n"), ("a.json", "{\"workers\": 2}")];
    for (name, text) in table {
        let sandbox = Sandbox::new(&[(name, &text.replace("workers", "wrokers"))]);
        proxy(&sandbox, &["validate", "--fix", name]).ok();
        assert_eq!(sandbox.read(name), text);
    }
}

#[test]
fn show_and_graph() {
    let sandbox = Sandbox::new(&[("a.toml", TOML)]);
    assert_has(proxy(&sandbox, &["show", "a.toml", "--origins"]).ok(), &["workers", "a.toml:2"]);
    assert_has(proxy(&sandbox, &["graph", "a.toml"]).ok(), &["route.home", "plugin.limit.slow", "->"]);
}

#[test]
fn convert_keeps_order_and_comments_and_makes_references() {
    let sandbox = Sandbox::new(&[("a.toml", TOML)]);
    let converted = proxy(&sandbox, &["convert", "a.toml", "b.xcl"]);
    assert_has(&converted.err, &["`labels` now replaces"]);
    converted.ok();
    proxy(&sandbox, &["convert", "b.xcl", "c.yaml"]).ok();
    proxy(&sandbox, &["convert", "c.yaml", "d.json"]).ok();
    proxy(&sandbox, &["convert", "c.yaml", "e.toml"]).ok();
    insta::assert_snapshot!(["b.xcl", "c.yaml", "d.json", "e.toml"].map(|name| sandbox.read(name)).join("\n---\n"));
}

#[test]
fn convert_refuses_what_would_lose_something() {
    let table = [
        ("a.xcl", "workers = 1 + 1", "b.toml", "cannot hold an expression"),
        ("a.yaml", "pid_file: ~", "b.xcl", "its default would hold"),
        ("a.yaml", "pid_file: ~", "b.toml", "TOML has no null"),
        ("a.toml", "region = \"e\\u0301\"", "b.xcl", "NFC"),
        ("a.toml", "wrokers = 1", "b.xcl", "did you mean"),
        ("a.toml", "workers = 1", "kept.json", "exists already"),
    ];
    for (from, text, to, cause) in table {
        let sandbox = Sandbox::new(&[(from, text), ("kept.json", "")]);
        assert_has(proxy(&sandbox, &["convert", from, to]).fails(1), &[cause]);
        assert_eq!(sandbox.read(to), "");
    }
}

#[cfg(unix)]
#[test]
fn convert_keeps_the_permissions() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::new(&[("a.toml", "api.token = \"hunter2\"")]);
    std::fs::set_permissions(sandbox.path("a.toml"), std::fs::Permissions::from_mode(0o640)).unwrap();
    proxy(&sandbox, &["convert", "a.toml", "a.xcl"]).ok();
    assert_eq!(sandbox.path("a.xcl").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_has(sandbox.read("a.xcl"), &["hunter2"]);
}

#[test]
fn new_writes_each_format_and_it_loads() {
    let sandbox = Sandbox::new(&[]);
    let mut all = Vec::new();
    for format in ["toml", "yaml", "json"] {
        for name in ["settings", "route"] {
            all.push(proxy(&sandbox, &["new", name, "--format", format]).ok());
            sandbox.write(&format!("a.{format}"), all.last().unwrap());
            proxy(&sandbox, &["validate", &format!("a.{format}")]).ok();
        }
    }
    insta::assert_snapshot!(all.join("\n---\n"));
}

#[test]
fn the_json_schema() {
    insta::assert_snapshot!(proxy(&Sandbox::new(&[]), &["schema", "--format", "json-schema"]).ok());
}
