//! A plugin's types in the language: settings, the language's own words, functions, reports and the tools.

use serde_json::json;

use super::{Project, thing};
use crate::support::{assert_has, assert_lacks};

fn settings(name: &str, directory: &str) -> String {
    format!("provider \"mock\" \"{name}\" {{\n  directory = {directory}\n  disabled  = true\n  meta      = \"m\"\n}}\n")
}

fn with_directories(text: &str) -> Project {
    let project = Project::with_mock(text);
    ["eu/.keep", "us/.keep", "main/.keep"].iter().for_each(|file| project.files.write(file, ""));
    project
}

#[test]
fn settings_are_picked_or_are_the_roots_default() {
    let repeated = "provider \"mock\" \"region\" {\n for_each = [\"eu\", \"us\"]\n directory = each.key\n}\n";
    let things = thing("a", "")
        + &thing("b", "provider = provider.mock.region[\"us\"]")
        + &thing("c", "provider = provider.mock.other");
    let module = "module \"m\" { source = \"./m\" }\n";
    let project = with_directories(
        &(things + module + repeated + &settings("default", "\"main\"") + &settings("other", "\"eu\"")),
    );
    project.files.write("m/main.xcl", thing("d", ""));
    project.apply().ok();
    let files = ["main/a.thing", "us/b.thing", "eu/c.thing", "main/d.thing"].map(|file| project.files.path(file));
    assert!(files.iter().all(|file| file.exists()));
    assert_eq!(project.actions(), [""; 0]);
    std::fs::remove_file(project.files.path("main.xcl")).unwrap();
    project.run(&["destroy", "--yes"]).ok();
    assert!(!files.iter().any(|file| file.exists()));
}

#[test]
fn settings_may_be_computed() {
    let first = thing("a", "provider = provider.mock.plain\nnote = \"eu\"") + "provider \"mock\" \"plain\" {}\n";
    let project = with_directories("");
    let text = first + &settings("default", "trimprefix(mock_thing.a.echo, \"I heard \")") + &thing("b", "list {}");
    project.step(&text, &["create mock_thing.a", "create mock_thing.b"]);
    assert!(project.files.path("eu/b.thing").exists());
    project.step("", &["delete mock_thing.a", "delete mock_thing.b"]);
    assert!(!project.files.path("eu/b.thing").exists());
}

#[test]
fn a_resource_that_gets_other_settings_is_not_forgotten_in_silence() {
    let both = settings("default", "\"eu\"") + &settings("us", "\"us\"");
    let project = with_directories(&(both.clone() + &thing("a", "")));
    project.apply().ok();
    project.write(&(both + &thing("a", "provider = provider.mock.us")));
    assert_has(project.run(&["plan", "."]).err, &["it was made with provider.mock.default"]);
}

#[test]
fn a_name_in_the_schema_is_the_plugins() {
    let project = Project::with_mock("");
    let body = "disabled = true\nmeta = { id = \"mock_thing.a\" }\nlist { disabled = true }";
    project.step(&thing("a", ""), &["create mock_thing.a"]);
    let outputs = "output \"o\" { value = [mock_thing.a.disabled, mock_thing.a.meta.id] }\n";
    project.step(&(thing("a", body) + outputs), &["update mock_thing.a"]);
    assert_eq!(project.run(&["output", "o", "--json"]).json()["output.o"], json!([true, "mock_thing.a"]));
    assert_eq!(project.run(&["show", "."]).ok().matches("disabled").count(), 2);
    project.run(&["state", "mv", "mock_thing.a", "mock_thing.b"]).ok();
    let saved = project.saved("mock_thing.b");
    assert_eq!([&saved["meta"]["id"], &saved["list"][0]["disabled"]], [&json!("mock_thing.a"), &json!(true)]);
    project.step(&thing("b", "for_each = []"), &["delete mock_thing.b"]);
}

#[test]
fn the_schema_finds_mistakes_and_the_plugin_finds_more() {
    let project = Project::with_mock(
        &(thing("a", "nmae = 1\nid = \"x\"\nsize = \"big\"")
            + &thing("b", "list {}\nlist {}\nlist {}")
            + "mock_thnig \"c\" {}\n"),
    );
    insta::assert_snapshot!("plugin_schema_report", project.run(&["validate", "."]).fails(1));
    project.write(
        &(thing("a", "mode = \"invalid\"\n  list {}\n  list { value = \"v\" }") + &thing("b", "mode = \"doubtful\"")),
    );
    insta::assert_snapshot!("plugin_own_report", project.run(&["plan", "."]).fails(1));
    project.write(&thing("b", "mode = \"doubtful\""));
    assert_eq!(project.apply().err.matches("the name is ugly").count(), 1);
    project.write(&(thing("b", "") + &settings("default", "\"nowhere\"")));
    assert_has(
        project.run(&["plan", "."]).fails(1),
        &["the plugin `mock` refuses provider.mock.default", "main.xcl:6:"],
    );
}

#[test]
fn a_mistake_in_the_default_settings_is_named() {
    let table = [
        (settings("default", "mock_thing.a.id"), "waits for its `default` settings"),
        ("provider \"mock\" \"default\" { for_each = [1] }".to_owned(), "has `for_each`, so one must be picked"),
        (settings("default", "[]"), "invalid `directory`"),
    ];
    for (text, error) in table {
        let report = Project::with_mock(&(thing("a", "") + &text)).apply().fails(1);
        assert_has(&report, &[error]);
        assert_eq!(report.matches("error[").count(), 1, "{report}");
    }
}

#[test]
fn settings_that_look_as_if_they_served_get_a_warning() {
    let project = with_directories(&(thing("a", "") + &settings("main", "\"main\"")));
    assert_has(project.run(&["validate", "."]).err, &["this block has no `provider`, so it gets empty settings"]);
    project.write(&(thing("a", "") + &settings("default", "\"main\"") + "module \"m\" { source = \"./m\" }"));
    project.files.write("m/main.xcl", thing("b", "") + &settings("default", "\"eu\""));
    let warnings = project.run(&["validate", "."]).err;
    assert_has(&warnings, &["so it gets the root's `default` settings", "module.m.mock_thing.b"]);
    assert_eq!(warnings.matches("warning[").count(), 1);
    assert_has(project.run(&["graph", "."]).ok(), &["[label = \"provider\"]"]);
}

#[test]
fn functions_are_called_but_not_to_validate() {
    let text = thing("a", "for_each = [provider::mock::glue(\"x\", 1)]\nnote = each.key");
    let project = Project::with_mock(&text);
    project.run(&["validate", "."]).ok();
    project.run(&["validate", "."]).ok();
    assert_eq!(project.starts().len(), 1);
    assert_eq!(project.actions(), ["create mock_thing.a[\"x1\"]"]);
    assert_eq!(project.run(&["eval", ".", "provider::mock::glue(\"a\", \"b\")"]).ok(), "\"ab\"\n");
    assert_eq!(project.run(&["eval", ".", "provider::mock::glue(sensitive(\"a\"))"]).ok(), "(sensitive)\n");
    assert_has(project.run(&["eval", ".", "provider::mock::glue()"]).fails(1), &["there is nothing to glue"]);
}

#[test]
fn the_tools_know_a_plugins_types() {
    let project = Project::with_mock("");
    let docs = project.run(&["docs"]).ok();
    assert_has(&docs, &["A thing.", "optional, or computed", "It is never stored.", "provider::mock::glue(string...)"]);
    project.write(&(project.run(&["new", "mock_thing"]).ok() + &project.run(&["new", "provider.mock"]).ok()));
    assert_eq!(project.run(&["validate", "."]).err, "");
    assert_lacks(project.run(&["show", "."]).ok(), &["(meta)", "(label)"]);
    assert_eq!(project.starts().len(), 1);
}

#[test]
fn a_program_has_a_plugins_types_beside_its_own() {
    #[derive(Clone, xcl::Entity)]
    struct Label {
        text: String,
    }
    let project = Project::with_mock("");
    let directory = project.files.path("").display().to_string();
    project.write(
        &(thing("a", "note = \"me\"")
            + &settings("default", &format!("{directory:?}"))
            + "label { text = mock_thing.a.echo }"),
    );
    let mut registry = xcl::Registry::new();
    registry.register::<Label>("label").unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let config = runtime.block_on(async {
        registry.plugin(super::MOCK)?;
        let engine = xcl::Engine::new(xcl::Loader::new(registry.clone()), xcl::state::MemoryStore::new());
        engine.apply(engine.plan(&directory).await?).await
    });
    assert_eq!(config.unwrap().find::<Label>("label").unwrap().text, "I heard me");
    assert!(!super::is_running(project.files.read("a.thing").rsplit(' ').next().unwrap()));
    let detached = xcl::Registry::from_json(&registry.to_json().unwrap()).unwrap();
    xcl::Loader::new(detached).validate(&directory).unwrap();
    assert_has(registry.plugin(super::MOCK).unwrap_err(), &["`provider.mock` is registered already"]);
}
