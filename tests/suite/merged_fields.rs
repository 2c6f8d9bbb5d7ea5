//! Fields that are marked `merge`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use xcl::{Block, Loader, Registry, Sensitive};

use crate::support::{assert_has, assert_lacks, loader_for};

#[derive(Debug, Clone, PartialEq, Block)]
struct Rule {
    port: u16,
}

#[derive(Debug, Clone, Block)]
struct Settings {
    #[xcl(merge, default = vec![9])]
    ports: Vec<u16>,
    #[xcl(merge, optional)]
    labels: BTreeMap<String, String>,
    #[xcl(merge, optional, relative)]
    paths: Vec<PathBuf>,
    #[xcl(merge, block)]
    rule: Vec<Rule>,
    #[xcl(merge, optional)]
    keys: Vec<Sensitive<String>>,
}

fn layers(base: &str, overlay: &str) -> Loader {
    let mut registry = Registry::new();
    registry.settings::<Settings>().unwrap();
    loader_for(registry, &[("/etc/main.xcl", base), ("/home/own.xcl", overlay)]).overlay("/home/own.xcl")
}

fn loaded(loader: Loader) -> Settings {
    loader.load("/etc").unwrap().settings::<Settings>().unwrap().clone()
}

#[test]
fn a_later_layer_adds_to_a_list() {
    let table: [(&str, &str, &[u16]); 6] = [
        ("ports = [1]", "ports = [2, 1]", &[1, 2, 1]),
        ("ports = range(2)", "ports = [5]", &[0, 1, 5]),
        ("ports = [5]", "ports = range(2)", &[5, 0, 1]),
        ("", "ports = [2]", &[2]),
        ("ports = [1]", "ports = null", &[9]),
        ("ports = true ? null : []", "ports = [2]", &[2]),
    ];
    for (base, overlay, expected) in table {
        assert_eq!(loaded(layers(base, overlay)).ports, expected, "{base}, {overlay}");
    }
    let all = layers("ports = range(1)", "ports = [1]").env_prefix("APP").environment([("APP_PORTS", "2,3")]);
    assert_eq!(loaded(all.set_text("ports", "4")).ports, [0, 1, 2, 3, 4]);
    assert_eq!(loaded(layers("rule { port = 1 }", "rule { port = 2 }")).rule, [Rule { port: 1 }, Rule { port: 2 }]);
}

#[test]
fn a_later_layer_merges_into_an_object() {
    for base in ["labels = { a = 1, b = 1 }", "labels = merge({ a = 1 }, { b = 1 })"] {
        let labels = loaded(layers(base, "labels = { b = 2, c = 2 }")).labels;
        assert_eq!(format!("{labels:?}"), r#"{"a": "1", "b": "2", "c": "2"}"#);
    }
}

#[test]
fn each_part_keeps_the_file_of_its_layer() {
    for base in ["paths = [\"a\"]", "paths = split(\",\", \"a\")"] {
        assert_eq!(loaded(layers(base, "paths = [\"b\"]")).paths, ["/etc/a", "/home/b"].map(PathBuf::from));
    }
    let config = layers("ports = [1]", "\nports = [2]").load("/etc").unwrap();
    let origins = ["ports[0]", "ports[1]"].map(|path| config.origin(path).unwrap().to_string());
    assert_eq!(origins, ["/etc/main.xcl:1", "/home/own.xcl:2"]);
    for overlay in ["ports = [2]", "ports = range(2)"] {
        let report = layers("ports = [70000]", overlay).load("/etc").unwrap_err();
        assert_has(report, &["/etc/main.xcl:1", "ports = [70000]"]);
    }
    assert_lacks(layers("keys = [\"hunter2\", []]", "keys = [\"hunter2\"]").load("/etc").unwrap_err(), &["hunter2"]);
}
