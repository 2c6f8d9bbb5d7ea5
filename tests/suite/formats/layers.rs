//! A data file as a later layer.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;
use serde_json::json;
use xcl::{Block, Registry};
use xcl_tests::proxy::{Command, Store};

use crate::support::{assert_has, loader_for};

#[derive(Debug, Serialize, Block)]
struct Rule {
    #[xcl(label)]
    name: String,
    weight: Option<u8>,
    #[xcl(relative)]
    file: Option<PathBuf>,
}

#[derive(Debug, Serialize, Block)]
struct Settings {
    colors: Option<BTreeMap<String, BTreeMap<String, String>>>,
    any: Option<xcl::Value>,
    store: Option<Store>,
    reload: Option<Command>,
    first: Option<Rule>,
    #[xcl(block)]
    rule: Vec<Rule>,
    #[xcl(default = Some(1))]
    limit: Option<u8>,
}

fn load(base: &str, later: (&str, &str)) -> Result<serde_json::Value, xcl::Error> {
    let loader = loader_for(Registry::new(), &[("/a/base.xcl", base), (&format!("/b/{}", later.0), later.1)]);
    Ok(json!(*loader.overlay(format!("/b/{}", later.0)).load_as::<Settings>("/a/base.xcl")?))
}

#[test]
fn tables_merge_at_any_depth_and_lists_replace() {
    let redis = "store = { type = \"redis\", url = \"a\" }";
    let table = [
        ("colors = { a = { x = 1, y = 2 } }", "colors.a.y = \"3\"", "/colors", json!({ "a": { "x": "1", "y": "3" } })),
        (
            "any = { a = { x = 1 }, l = [1] }",
            "any.a.y = 2\nany.l = [2]",
            "/any",
            json!({ "a": { "x": 1, "y": 2 }, "l": [2] }),
        ),
        ("any = 1", "any.a = 2", "/any", json!({ "a": 2 })),
        (redis, "store.url = \"b\"", "/store", json!({ "redis": { "url": "b" } })),
        (redis, "store = \"memory\"", "/store", json!("memory")),
        (redis, "store.type = \"memory\"", "/store", json!("memory")),
        ("reload = \"sh\"", "reload.args = [\"-c\"]", "/reload", json!({ "program": "sh", "args": ["-c"] })),
        ("rule \"a\" {}", "[[rule]]\nname = \"b\"", "/rule/0/name", json!("b")),
        ("rule \"a\" { weight = 1 }", "[rule.a]\nfile = \"/f\"", "/rule/0/weight", json!(1)),
        ("first = { name = \"a\", file = \"f\" }", "first.weight = 1", "/first/file", json!("/a/f")),
        ("first = { name = \"a\" }", "first.file = \"f\"", "/first/file", json!("/b/f")),
    ];
    for (base, later, pointer, expected) in table {
        let merged = load(base, ("later.toml", later)).unwrap_or_else(|error| panic!("{later}\n{error}"));
        assert_eq!(merged.pointer(pointer), Some(&expected), "{later}");
    }
}

#[test]
fn null_is_none_even_against_a_default() {
    assert_eq!(load("limit = 2", ("later.yaml", "limit: ~")).unwrap()["limit"], json!(null));
    assert_eq!(load("limit = 2", ("later.xcl", "limit = null")).unwrap()["limit"], json!(1));
}

#[test]
fn a_table_over_an_expression_shows_both_places() {
    let error = load("any = merge({ a = 1 }, {})", ("later.toml", "any.b = 2")).unwrap_err();
    assert_has(error, &["cannot be merged", "base.xcl:1", "later.toml:1"]);
}
