//! Each limit holds in each format.

use std::collections::BTreeMap;

use xcl::Format::{Json, Toml, Yaml};
use xcl::{Block, Code, Limits, Registry, from_str_in};

use crate::support::loader_for;

#[derive(Debug, Block)]
struct Any {
    #[xcl(rest)]
    all: BTreeMap<String, xcl::Value>,
}

#[test]
fn nesting_digits_and_aliases() {
    let deep = |open: &str, close: &str| open.repeat(100_000) + "1" + &close.repeat(100_000);
    let doubling = |line: fn(usize) -> String| (1..64).map(line).collect::<String>();
    let table = [
        (Toml, format!("a = {}", deep("[", "]"))),
        (Toml, format!("a = {}", deep("{a=", "}"))),
        (Toml, format!("{}a = 1", "a.".repeat(100_000))),
        (Toml, format!("[{}a]", "a.".repeat(100_000))),
        (Toml, format!("a = 1.{}", "7".repeat(1_000_000))),
        (Toml, "a = 1e999999999".to_owned()),
        (Json, format!("{{\"a\": {}}}", deep("[", "]"))),
        (Json, deep("{\"a\":", "}")),
        (Json, format!("{{\"a\": {}}}", "7".repeat(1_000_000))),
        (Json, "{\"a\": 1e999999999}".to_owned()),
        (Yaml, format!("a: {}", deep("[", "]"))),
        (Yaml, format!("a:\n{}1", "- ".repeat(100_000))),
        (Yaml, format!("a: {}", "7".repeat(1_000_000))),
        (Yaml, "a0: &a0 [x]\n".to_owned() + &doubling(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1))),
        (
            Yaml,
            "a0: &a0 {}\n".to_owned()
                + &doubling(|n| format!("a{n}: &a{n} {{ x: *a{0}, y: {{ <<: *a{0} }} }}\n", n - 1)),
        ),
        (
            Yaml,
            "a0: &a0 []\n".to_owned() + &(1..1000).map(|n| format!("a{n}: &a{n} [*a{}]\n", n - 1)).collect::<String>(),
        ),
    ];
    for (format, text) in table {
        let error = from_str_in::<Any>(format, &text).map(|any| any.all.len()).unwrap_err();
        assert_eq!(error.diagnostics()[0].code(), Code::Limit, "{:.40}\n{:.600}", text, error.to_string());
    }
}

#[test]
fn the_size_of_a_file() {
    let limits = Limits::default().file_size(8);
    for (name, text) in [("a.toml", "a = 12345678"), ("a.yaml", "a: 12345678"), ("a.json", "{\"a\": 12345678}")] {
        let error =
            loader_for(Registry::new(), &[(name, text)]).limits(limits.clone()).load_as::<Any>(name).unwrap_err();
        assert_eq!(error.diagnostics()[0].code(), Code::Limit);
    }
}
