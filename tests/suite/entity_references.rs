//! Fields that name an entity: `Ref` and `Address`.

use std::collections::{BTreeMap, BTreeSet};

use xcl::{Address, Config, Entity, Error, Limits, Ref, Registry};

use crate::support::{assert_has, loader_for, problems};

#[derive(Debug, Clone, Entity)]
struct Stage {
    #[xcl(label)]
    name: String,
    after: Option<Ref<Stage>>,
}

#[derive(Debug, Clone, Entity)]
struct Release {
    first: Ref<Stage>,
    #[xcl(optional)]
    all: BTreeSet<Ref<Stage>>,
    #[xcl(optional)]
    named: BTreeMap<String, Ref<Stage>>,
    anything: Option<Address>,
}

fn loader(text: &str) -> xcl::Loader {
    let mut registry = Registry::new();
    registry.register::<Stage>("stage").unwrap();
    registry.register::<Release>("release").unwrap();
    loader_for(registry, &[("main.xcl", text)])
}

fn load(release: &str) -> Result<Config, Error> {
    let stages = "stage \"b\" {}\nstage \"a\" {}\nstage \"off\" { disabled = true }";
    loader(&format!("release {{\n{release}\n}}\n{stages}")).load(".")
}

#[test]
fn references_stand_in_sets_and_maps_without_what_is_disabled() {
    let text = "first = stage.a\nall = [stage.b, stage.off, stage.a, stage.b]\nnamed = { x = stage.b, y = stage.off }\nanything = stage.b";
    let config = load(text).unwrap();
    let release: &Release = config.find("release").unwrap();
    assert_eq!(config.resolve(&release.first).unwrap().name, "a");
    assert_eq!(
        serde_json::json!([release.all, release.named]),
        serde_json::json!([["stage.a", "stage.b"], { "x": "stage.b" }])
    );
    assert_eq!(format!("{0} {0:?}", release.first), "stage.a Ref(stage.a)");
    let anything = release.anything.as_ref().unwrap();
    assert!(config.get::<Stage>(anything).is_some() && config.get::<Release>(anything).is_none());
}

#[test]
fn a_required_reference_takes_only_an_enabled_entity_of_its_type() {
    for (value, message) in [("stage.off", "stage.off is disabled"), ("\"stage.a\"", "without quotes"), ("{}", "stage")]
    {
        let error = load(&format!("first = {value}"));
        assert_has(error.as_ref().unwrap_err(), &[message]);
        assert_eq!(problems(error), [("invalid_value", 2)]);
    }
}

/// If a reference held what it names, the values would outgrow these limits within a few steps.
#[test]
fn a_chain_of_ten_thousand_references_costs_the_same_at_each_step() {
    let steps = (1..10_000).map(|step| format!("stage \"s{step}\" {{ after = stage.s{} }}\n", step - 1));
    let text = steps.rev().collect::<String>() + "stage \"s0\" {}";
    let config = loader(&text).limits(Limits::default().value_size(2048).value_depth(4)).load(".").unwrap();
    let last: &Stage = config.find("stage.s9999").unwrap();
    let chain = std::iter::successors(Some(last), |stage| Some(config.resolve(stage.after.as_ref()?).unwrap()));
    assert_eq!(chain.count(), 10_000);
}
