//! Maps and sets that keep their written order.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use xcl::state::MemoryStore;
use xcl::{Block, Config, Context, Engine, Entity, Loader, Provider, ProviderError, Registry, from_str, to_string};

use crate::support::loader_for;

#[derive(Debug, Clone, Block)]
struct Route {
    #[xcl(label)]
    name: String,
}

#[derive(Debug, Clone, Block)]
struct Settings {
    #[xcl(optional)]
    rules: IndexMap<String, u8>,
    #[xcl(optional, merge)]
    by_port: IndexMap<u16, String>,
    #[xcl(optional)]
    hosts: IndexSet<String>,
    #[xcl(block)]
    route: IndexMap<String, Route>,
    #[xcl(serde, optional)]
    foreign: IndexMap<String, u8>,
    #[xcl(optional)]
    sorted: BTreeMap<String, u8>,
}

fn loader(text: &str, overlay: &str) -> Loader {
    let mut registry = Registry::new();
    registry.settings::<Settings>().unwrap();
    loader_for(registry, &[("main.xcl", text), ("env/own.xcl", overlay)]).overlay("env/own.xcl")
}

fn load(text: &str) -> Config {
    loader(text, "").load(".").unwrap()
}

fn spelt<'a>(keys: impl IntoIterator<Item = &'a String>) -> String {
    keys.into_iter().map(String::as_str).collect()
}

#[test]
fn a_map_is_in_written_order_however_it_is_made() {
    let table = [
        "{ c = 1, a = \"2\", b = 3 }",
        "local.rules",
        "merge({ c = 1, a = 2 }, { b = 3, c = 4 })",
        "zipmap([\"c\", \"a\", \"b\"], [1, 2, 3])",
        "{ for key in [\"c\", \"a\", \"b\"] : key => 1 }",
        "jsondecode(\"{\\\"c\\\": 1, \\\"a\\\": 2, \\\"b\\\": 3}\")",
        "true ? local.rules : {}",
        "tomap(local.rules)",
    ];
    for rules in table {
        let text = format!(
            "locals {{\n  other = {{ a = 1, b = 1, c = 1 }}\n  rules = {{ c = 1, a = 2, b = 3 }}\n}}\nrules = {rules}"
        );
        assert_eq!(spelt(load(&text).settings::<Settings>().unwrap().rules.keys()), "cab", "{rules}");
    }
}

#[test]
fn the_order_survives_text() {
    let text = "rules = { b = 1, a = 2 }\nforeign = { b = 1, a = 2 }\nhosts = [\"b\", \"a\", \"b\"]\nroute \"b\" {}\nroute \"a\" {}";
    let from_rust = to_string(&from_str::<Settings>(text).unwrap()).unwrap();
    for text in [text, &from_rust, &load(text).to_text(Default::default()).unwrap()] {
        let Settings { rules, foreign, hosts, route, .. } = from_str(text).unwrap();
        assert_eq!(
            [spelt(rules.keys()), spelt(foreign.keys()), spelt(&hosts), spelt(route.keys())],
            ["ba"; 4],
            "{text}"
        );
    }
}

#[test]
fn a_layer_adds_at_the_end() {
    let layers = loader(
        "by_port = { 9 = \"a\", 1 = \"b\" }\nroute \"z\" {}",
        "by_port = { 5 = \"c\", 9 = \"d\" }\nroute \"y\" {}",
    );
    let config = layers.set("by_port.2", "e").load(".").unwrap();
    let settings = config.settings::<Settings>().unwrap();
    assert_eq!([spelt(settings.by_port.values()), spelt(settings.route.keys())], ["dbce", "zy"]);
}

#[test]
fn the_language_ignores_the_order() {
    let config = load(
        "rules = { b = 1, a = 2 }\nhosts = keys(settings.rules)\nsorted = settings.rules == { a = 2, b = 1 } ? {} : { x = 1 }",
    );
    let settings = config.settings::<Settings>().unwrap();
    assert_eq!((spelt(&settings.hosts).as_str(), settings.sorted.len()), ("ab", 0));
}

#[test]
fn another_order_is_a_change_where_the_type_keeps_one() {
    let changed = |old: &str, new: &str| {
        let differences = load(new).diff(&load(old));
        differences.iter().flat_map(|it| it.changes()).map(|change| change.path().to_owned()).collect::<Vec<_>>()
    };
    for (name, expected) in [("rules", &["rules"][..]), ("foreign", &["foreign"]), ("sorted", &[])] {
        assert_eq!(changed(&format!("{name} = {{ a = 1, b = 2 }}"), &format!("{name} = {{ b = 2, a = 1 }}")), expected);
    }
    assert_eq!(changed("route \"a\" {}\nroute \"b\" {}", "route \"b\" {}\nroute \"a\" {}"), ["route"]);
    assert_eq!(changed("rules = { b = 1, a = 2 }", "rules = { b = 1, a = 3 }"), ["rules[\"a\"]"]);
}

#[derive(Debug, Clone, Entity)]
struct Firewall {
    rules: IndexMap<String, bool>,
}

/// It expects to be given the old rules in the order in which they were applied.
struct Firewalls;

impl Provider for Firewalls {
    type Entity = Firewall;

    async fn create(&self, _: &Context, _: &mut Firewall) -> Result<(), ProviderError> {
        Ok(())
    }

    async fn update(&self, _: &Context, old: &Firewall, new: &mut Firewall) -> Result<(), ProviderError> {
        assert_eq!([spelt(old.rules.keys()), spelt(new.rules.keys())], ["ba", "ab"]);
        Ok(())
    }

    async fn destroy(&self, _: &Context, _: &Firewall) -> Result<(), ProviderError> {
        Ok(())
    }
}

#[tokio::test]
async fn state_keeps_the_order() {
    let store = MemoryStore::default();
    let (first, second) = ("b = true, a = false", "a = false, b = true");
    for (rules, has_changes) in [(first, true), (first, false), (second, true), (second, false)] {
        let mut registry = Registry::new();
        registry.provide("firewall", Firewalls).unwrap();
        let text = format!("firewall {{\n  rules = {{ {rules} }}\n}}");
        let engine = Engine::new(loader_for(registry, &[("main.xcl", &text)]), store.clone());
        let plan = engine.plan(".").await.unwrap();
        assert_eq!(plan.has_changes(), has_changes, "{plan}");
        engine.apply(plan).await.unwrap();
    }
}
