//! The schema as JSON, and a registry that is read from it.

use insta::assert_snapshot;
use xcl::Registry;
use xcl_tests::types::registry;

use crate::proxies::proxies;
use crate::support::{assert_has, assert_lacks, loader_for};

#[test]
fn a_registry_from_json_judges_every_case_alike() {
    let json = registry().unwrap().to_json().unwrap();
    let copy = Registry::from_json(&json).unwrap();
    assert_eq!((copy.to_json().unwrap(), copy.docs()), (json, registry().unwrap().docs()));
    for case in xcl_tests::cases::language() {
        let files: Vec<(&str, &str)> = case.files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
        let report = |registry| loader_for(registry, &files).validate(".").err().map(|error| error.to_string());
        assert_eq!(report(copy.clone()), report(registry().unwrap()), "{}", case.name);
    }
}

#[test]
fn a_registry_from_json_refuses_nothing_for_lack_of_the_programs_code() {
    let mut own = registry().unwrap();
    own.register::<crate::world::Node>("node").unwrap();
    let text = "node \"a\" { login = { user = \"u\", password = \"hunter2\" } }\ncache \"b\" { location = node.a.login.user }\n\
        runner {\n  server = 1\n  disabled = slugify(\"A\") == \"b\"\n}\n";
    let preview =
        loader_for(Registry::from_json(&own.to_json().unwrap()).unwrap(), &[("a.xcl", text)]).validate(".").unwrap();
    assert_lacks(format!("{preview:?}"), &["hunter2"]);
}

#[test]
fn the_schemas_json_is_pinned_and_checked() {
    let json = proxies().to_json().unwrap();
    assert_lacks(&json, &["hunter2"]);
    assert_snapshot!(serde_json::from_str::<serde_json::Value>(&json).unwrap().to_string().replace("},{", "},\n{"));
    let table = [
        ("\"version\": 1", "\"version\": 2", "version 2"),
        ("\"struct\": 1", "\"struct\": 99", "a struct does not exist"),
        ("\"unsigned\": 16", "\"unsigned\": 0", "bits"),
        ("{", "[", "line"),
    ];
    table.into_iter().for_each(|(good, bad, message)| {
        assert_has(Registry::from_json(&json.replace(good, bad)).unwrap_err(), &[message])
    });
}

#[test]
fn enums_and_references_are_judged_alike_from_json() {
    let own = xcl_tests::pipeline::registry().unwrap();
    let copy = Registry::from_json(&own.to_json().unwrap()).unwrap();
    assert_eq!((copy.to_json().unwrap(), copy.docs()), (own.to_json().unwrap(), own.docs()));
    for case in xcl_tests::cases::configurations("types") {
        let messages = |registry: &Registry| -> Vec<String> {
            let error = case.loader_for(registry.clone()).validate("config").err();
            let found = error.iter().flat_map(xcl::Error::diagnostics);
            // Validators and rules are the program's code.
            found.filter(|found| found.code() != xcl::Code::Validation).map(ToString::to_string).collect()
        };
        assert_eq!(messages(&copy), messages(&own), "{}", case.name);
    }
}
