//! What a table, a list and a scalar are, by the type that is wanted where they stand.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use xcl::Format::{Json as JSON, Toml, Yaml};
use xcl::{Block, Format, from_str_in};
use xcl_tests::proxy::{self, Command, Store, Threads};

use super::proxy_loader;
use crate::support::{assert_has, problems};

#[derive(Debug, Serialize, Block)]
struct Listener {
    #[xcl(label)]
    name: String,
    port: u16,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Foreign {
    version: String,
    count: u8,
}

#[derive(Debug, Serialize, Block)]
struct Shapes {
    text: Option<String>,
    on: Option<bool>,
    count: Option<i128>,
    ratio: Option<f64>,
    any: Option<xcl::Value>,
    holes: Option<Vec<Option<u8>>>,
    numbers: Option<Vec<u8>>,
    codes: Option<BTreeMap<u16, String>>,
    store: Option<Store>,
    threads: Option<Threads>,
    reload: Option<Command>,
    #[xcl(serde)]
    foreign: Option<Foreign>,
    #[xcl(block)]
    listener: Vec<Listener>,
    #[xcl(block)]
    site: BTreeMap<String, Listener>,
    #[xcl(block)]
    cache: Option<Store>,
}

#[test]
fn values() {
    let redis = json!({ "redis": { "url": "u" } });
    let table: [(Format, &str, &str, Json); 30] = [
        (Toml, "", "text", json!(null)),
        (Yaml, "# nothing", "text", json!(null)),
        (JSON, "", "text", json!(null)),
        (Toml, "text = 1979-05-27 07:32:00Z", "text", json!("1979-05-27T07:32:00Z")),
        (Toml, "text = \"e\\u0301\"", "text", json!("e\u{301}")),
        (Toml, "count = 0xff", "count", json!(255)),
        (Toml, "ratio = 1_0.5e-1", "ratio", json!(1.05)),
        (JSON, "{\"count\": 9007199254740993}", "count", json!(9007199254740993u64)),
        (Yaml, "text: 1.10", "text", json!("1.10")),
        (Yaml, "text: True", "text", json!("True")),
        (Yaml, "text: !!str ~", "text", json!("~")),
        (Yaml, "text: |\n  a\n  b\n", "text", json!("a\nb\n")),
        (Yaml, "on: yes", "on", json!(true)),
        (Yaml, "count: 0o17", "count", json!(15)),
        (Yaml, "any: [no, 1.50, ~, true]", "any", json!(["no", 1.5, null, true])),
        (Yaml, "holes: [1, ~]", "holes", json!([1, null])),
        (Yaml, "codes: { 404: gone }", "codes", json!({ "404": "gone" })),
        (Yaml, "store: !redis { url: u }", "store", redis.clone()),
        (Yaml, "cache: !redis { url: u }", "cache", redis.clone()),
        (Toml, "store.redis.url = \"u\"", "store", redis.clone()),
        (Toml, "[cache]\ntype = \"redis\"\nurl = \"u\"", "cache", redis),
        (Toml, "cache = \"memory\"", "cache", json!("memory")),
        (Yaml, "threads: 8", "threads", json!({ "count": 8 })),
        (Yaml, "threads: auto", "threads", json!("auto")),
        (Yaml, "reload: 1.10", "reload", json!({ "program": "1.10", "args": [] })),
        (Yaml, "foreign: { version: 1.10, count: 2 }", "foreign", json!({ "version": "1.10", "count": 2 })),
        (Toml, "[[listener]]\nname = \"a\"\nport = 1", "listener", json!([{ "name": "a", "port": 1 }])),
        (Toml, "[listener.a]\nport = 1", "listener", json!([{ "name": "a", "port": 1 }])),
        (Toml, "[site.a]\nport = 1", "site", json!({ "a": { "name": "a", "port": 1 } })),
        (Yaml, "site: [{ name: a, port: 1 }]", "site", json!({ "a": { "name": "a", "port": 1 } })),
    ];
    for (format, text, field, expected) in table {
        let read: Shapes = from_str_in(format, text).unwrap_or_else(|error| panic!("{text}\n{error}"));
        assert_eq!(json!(read)[field], expected, "{text}");
    }
}

#[test]
fn mistakes() {
    let table: [(Format, &str, &[&str]); 17] = [
        (Toml, "```toml\non = true\n```", &["fence of Markdown"]),
        (Toml, "on =\u{a0}true", &["no-break space"]),
        (Yaml, "on:\u{a0}true\ntext: a", &["no-break space"]),
        (Toml, "text = “a”", &["curly quotes"]),
        (JSON, "{\"ratio\": NaN}", &["JSON has no NaN"]),
        (Toml, "text = \"a\"\ntext = \"b\"", &["`text` is written twice", "first written here"]),
        (JSON, "{\"on\": true,\n\"on\": false}", &["`on` is written twice", "first written here"]),
        (Yaml, "text: a\n---\ntext: b", &["document"]),
        (Yaml, "- a", &["the file must be a table"]),
        (Yaml, "count: 0755", &["octal"]),
        (Yaml, "numbers: [1, ~]", &["null"]),
        (Yaml, "text: *gone", &["invalid YAML"]),
        (Yaml, "store:\n  reddis:\n    url: u", &["redis"]),
        (Toml, "[listener]\nport = 1", &["listener"]),
        (Toml, "[site.a]", &["port", "add: port = "]),
        (Yaml, "site:\n  a: {}", &["add: port: "]),
        (JSON, "{\"txet\": \"a\"}", &["did you mean `text`"]),
    ];
    for (format, text, parts) in table {
        assert_has(from_str_in::<Shapes>(format, text).unwrap_err(), parts);
    }
}

#[test]
fn the_extension_decides_in_any_letter_case() {
    let table = [("a.TOML", Toml), ("a.yml", Yaml), ("a.xcl.yaml", Yaml), ("a.jsonc", JSON), ("toml", Format::Hcl)];
    table.into_iter().for_each(|(name, format)| assert_eq!(Format::of_path(name), format));
}

#[test]
fn a_name_is_a_checked_reference() {
    let load = |route: &str| {
        let text = format!(
            "[upstream.a]\naddrs = []\n[plugin.limit.x]\nmax = 1\n[plugin.auth.x]\nkey = \"k\"\n[route.r]\n{route}"
        );
        proxy_loader(&[("p.toml", &text)]).load("p.toml")
    };
    let config = load("upstream = \"upstream.a\"\nplugins = [\"plugin.auth.x\"]").unwrap();
    assert_eq!(proxy::values(&config).unwrap()["route.r"]["plugins"], json!(["plugin.auth.x"]));
    assert_has(config.graph().to_mermaid(), &["route.r", "-->"]);
    assert_has(load("upstream = \"a\"\nplugins = [\"x\"]").unwrap_err(), &["plugin.auth.x", "plugin.limit.x"]);
    assert_eq!(problems(load("upstream = \"plugin.auth.x\"")), [("invalid_value", 8)]);
    assert_eq!(problems(load("upstream = \"b\"")), [("reference", 8)]);
}

#[test]
fn entities_take_disabled_and_depends_on_and_nothing_else_is_built_in() {
    let text = "upstream:\n  a: { addrs: [], disabled: yes }\n  b: { addrs: [], depends_on: [upstream.c] }\n  c: { addrs: [] }";
    let config = proxy_loader(&[("p.yaml", text)]).load("p.yaml").unwrap();
    assert_eq!(config.all::<proxy::Upstream>().count(), 2);
    let load = |text| proxy_loader(&[("p.yaml", text)]).load("p.yaml");
    assert_eq!(problems(load("output:\n  x: { value: 1 }")), [("unknown_attribute", 1)]);
    assert_eq!(problems(load("upstream:\n  a:\n    addrs: []\n    for_each: [x]")), [("unknown_attribute", 4)]);
}

#[test]
fn a_file_in_the_language_has_variables_modules_and_templates() {
    let main = "variable:\n  zone: { type: string, default: eu }\nmodule:\n  m: { source: ./m, variables: { n: 2 } }\nregion: ${variable.zone}-${module.m.output.twice}";
    let module = r#"{"variable": {"n": {}}, "output": {"twice": {"value": "${variable.n * 2}\t$${x}"}}}"#;
    let files = [("c/main.xcl.yaml", main), ("c/m/main.xcl.json", module), ("zone.toml", "zone = \"us\"")];
    let config = proxy_loader(&files).variables_file("zone.toml").load("c").unwrap();
    assert_eq!(config.settings::<proxy::Settings>().unwrap().region.as_deref(), Some("us-4\t${x}"));
}

#[test]
fn the_advice_for_a_toml_header_in_hcl_follows_the_schema() {
    let table = [
        ("[api]", "write `api {` in its place"),
        ("[labels.team]", "write `labels = {` and under it `team = {` in its place"),
        ("[[upstream]]", "write `upstream \"name\" {` in its place"),
        ("[plugin.limit.slow]", "write `plugin \"limit\" \"slow\" {` in its place"),
        ("[route.home.rewrite]", "write `route \"home\" {` and under it `rewrite = {` in its place"),
        ("[nothing]", "write a block in its place"),
    ];
    for (header, advice) in table {
        assert_has(proxy_loader(&[("p.xcl", header)]).load("p.xcl").unwrap_err(), &[advice, "ends in .toml"]);
    }
}

#[test]
fn a_rest_map_takes_any_key_and_leaves_null_out() {
    #[derive(Block)]
    struct Any {
        #[xcl(rest)]
        all: BTreeMap<String, xcl::Value>,
    }
    let read: Any = from_str_in(Yaml, "\"\": 1\ngone: ~\nlist: # a comment\n  - 2 # another").unwrap();
    assert_eq!(json!(read.all), json!({ "": 1, "list": [2] }));
    assert_has(from_str_in::<Any>(Toml, "\u{feff}\u{feff}a = 1").err().unwrap(), &["second byte order mark"]);
}
