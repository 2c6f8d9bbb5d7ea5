//! Settings and layers on the command line and in plans.

use serde_json::json;
use xcl::state::MemoryStore;
use xcl::{Block, Engine, Registry};
use xcl_tests::service::registry;

use crate::support::{Ran, Sandbox, assert_has, assert_lacks, loader_for};
use crate::world::{World, actions, apply};

const MAIN: &str = "variable \"zone\" { default = \"a\" }\ntags = [variable.zone]\n\napi {\n  key = \"hunter2\"\n}\n\n\
    sink \"http\" \"out\" {\n  url = \"http://localhost:${settings.api.port}\"\n  check \"tcp\" \"up\" { port = 1 }\n}\n";

fn run(arguments: &[&str]) -> Ran {
    let schema = registry().unwrap().to_json().unwrap();
    let sandbox =
        Sandbox::new(&[("c/main.xcl", MAIN), ("prod.xcl", "api {\n  port = 443\n}\n"), ("schema.json", &schema)]);
    sandbox.xcl(&[arguments, &["--schema", "schema.json"]].concat())
}

#[test]
fn commands_take_overlays_and_overrides() {
    let url = |layers: &[&str]| run(&[&["eval", "c", "sink.http.out.url", "--json"], layers].concat()).json();
    assert_eq!(url(&[]), "http://localhost:8686");
    assert_eq!(url(&["--overlay", "prod.xcl"]), "http://localhost:443");
    assert_eq!(url(&["--set", "api.port=1", "--overlay", "prod.xcl", "--set", "api.port=2"]), "http://localhost:2");
    assert_eq!(run(&["show", "c", "--json", "--set", "tags=x,y=z"]).json()["settings"]["tags"], json!(["x", "y=z"]));
    assert_has(run(&["validate", "c", "--set", "api.prot=1"]).fails(1), &["`api.port`"]);
    assert_has(run(&["graph", "c", "--overlay", "gone.xcl"]).fails(1), &["cannot read gone.xcl"]);
    assert_lacks(run(&["validate", "c", "--set", "hunter2"]).fails(2), &["hunter2"]);
}

#[test]
fn show_says_where_each_value_came_from() {
    insta::assert_snapshot!(run(&["show", "c", "--origins", "--overlay", "prod.xcl", "--set", "log_level=debug"]).ok());
    let expected = json!([{ "path": "variable.zone", "value": "a", "origin": "c/main.xcl:1" }]);
    assert_eq!(run(&["show", "c", "variable.zone", "--origins", "--json"]).json(), expected);
}

#[derive(Block)]
struct Region {
    zone: String,
    first: Option<String>,
}

#[tokio::test]
async fn a_plan_sees_the_layers_and_orders_resources_through_a_setting() {
    let (world, store) = (World::default(), MemoryStore::new());
    let engine = |zone: &str| {
        let mut registry = Registry::new();
        registry.settings::<Region>().unwrap();
        registry.provide("node", world.clone()).unwrap();
        let text = "first = node.a.id\nnode \"b\" { input = settings.first }\nnode \"a\" { input = settings.zone }";
        Engine::new(loader_for(registry, &[("main.xcl", text)]).set("zone", zone), store.clone())
    };
    let config = apply(&engine("eu")).await.unwrap();
    let region: &Region = config.settings().unwrap();
    assert_eq!((region.zone.as_str(), region.first.as_deref()), ("eu", Some("id1")));
    assert_eq!(world.calls(), ["create a", "create b"]);
    assert_eq!(actions(&engine("eu")).await, [""; 0]);
    assert_eq!(actions(&engine("us")).await, ["Update node.a"]);
    assert_has(engine("eu").config().await.unwrap().settings::<Region>().err().unwrap(), &["state"]);
    engine("eu").destroy().await.unwrap();
    assert_eq!(world.calls(), ["destroy b", "destroy a"]);
}
