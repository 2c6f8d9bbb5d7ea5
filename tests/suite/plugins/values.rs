//! What a host owes a plugin: the proposed state, unknown values, private data, upgrades, imports and the order.

use serde_json::json;

use super::{MOCK, Project, thing};
use crate::support::assert_has;

const BLOCKS: &str = r#"
  login = { user = "ada" }
  extra = { a = [1, "two", null], big = 123456789012345678901234567890 }
  single { value = "s" }
  list { value = "l0" }
  list { value = "l1" }
  map "k" { value = "m" }
  set { value = "b" }
  set { value = "a" }
"#;

#[test]
fn each_nesting_of_blocks_keeps_its_computed_values() {
    let project = Project::with_mock("");
    project.step(&thing("a", BLOCKS), &["create mock_thing.a"]);
    let before = project.saved("mock_thing.a");
    assert_eq!(
        (&before["map"]["k"]["value"], &before["list"][1]["value"], &before["size"]),
        (&json!("m"), &json!("l1"), &json!(1))
    );
    assert!([&before["group"]["id"], &before["login"]["id"], &before["single"]["id"]].iter().all(|id| id.is_string()));
    assert_has(
        project.run(&["state", "show", "mock_thing.a"]).ok(),
        &["123456789012345678901234567890", "map \"k\" {"],
    );

    let reordered = BLOCKS.replace("set { value = \"b\" }", "set { value = \"a\" }\nset { value = \"b\" }");
    project.step(&thing("a", &reordered), &[]);
    project.step(&thing("a", &format!("{BLOCKS}set {{ value = \"0\" }}\nmap \"j\" {{}}")), &["update mock_thing.a"]);
    let after = project.saved("mock_thing.a");
    assert_eq!(after["set"].as_array().unwrap().len(), 3);
    assert!(before["set"].as_array().unwrap().iter().all(|element| after["set"].as_array().unwrap().contains(element)));
    assert_eq!(
        [&after["id"], &after["map"]["k"], &after["list"]],
        [&before["id"], &before["map"]["k"], &before["list"]]
    );

    project.step(&thing("a", ""), &["update mock_thing.a"]);
    let after = project.saved("mock_thing.a");
    assert_eq!(
        [&after["single"], &after["list"], &after["map"], &after["login"]],
        [&json!(null), &json!([]), &json!({}), &json!(null)]
    );
    project.step("", &["delete mock_thing.a"]);
}

#[test]
fn a_plan_shows_what_the_plugin_plans() {
    let project =
        Project::with_mock(&(thing("a", "") + &thing("b", "size = mock_thing.a.size + 1\nnote = mock_thing.a.id")));
    insta::assert_snapshot!("plugin_create", project.run(&["plan", "."]).ok());
    project.apply().ok();
    assert_eq!(project.saved("mock_thing.b")["note"], project.saved("mock_thing.a")["id"]);
    project.write(&project.files.read("main.xcl").replace("name = \"a\"", "name = \"c\""));
    assert_has(
        project.run(&["plan", "."]).ok(),
        &["mock_thing.a (replace: `name` changes)", "\"a\" -> \"c\" # forces replacement", "~ mock_thing.b"],
    );
    project.run(&["plan", ".", "--out", "plan"]).ok();
    project.run(&["apply", ".", "--plan", "plan"]).ok();
    assert_eq!(project.saved("mock_thing.b")["note"], project.saved("mock_thing.a")["id"]);
}

/// A value that is left to the plugin keeps the present one. A value that is only unknown must not.
#[test]
fn an_unknown_value_is_not_taken_for_one_that_is_left_out() {
    let project = Project::with_mock("");
    project.step(&thing("a", "size = 1 / 3"), &["create mock_thing.a"]);
    project.step(&thing("a", ""), &[]);
    project.step(
        &(thing("a", "size = length(mock_thing.b.id)") + &thing("b", "")),
        &["create mock_thing.b", "update mock_thing.a"],
    );
    assert_eq!(project.saved("mock_thing.a")["size"], project.saved("mock_thing.b")["id"].as_str().unwrap().len());
}

#[test]
fn lifecycle_moves_and_targets_hold() {
    let project = Project::with_mock("");
    let guarded = |note: &str, lifecycle: &str| thing("a", &format!("note = \"{note}\"\nlifecycle {{ {lifecycle} }}"));
    project.step(&guarded("1", "ignore_changes = [note]"), &["create mock_thing.a"]);
    project.step(&guarded("2", "ignore_changes = [note]"), &[]);
    project.step(&guarded("3", "ignore_changes = all").replace("name = \"a\"", "name = \"z\""), &[]);
    project.step(
        &guarded("1", "create_before_destroy = true").replace("name = \"a\"", "name = \"b\""),
        &["replace mock_thing.a"],
    );
    assert!(project.files.path("b.thing").exists() && !project.files.path("a.thing").exists());
    let moved = thing("b", "note = \"1\"\nlifecycle { prevent_destroy = true }")
        + "moved {\n from = mock_thing.a\n to = mock_thing.b\n}\n";
    project.step(&moved, &["move mock_thing.b"]);
    project.write(&(moved + &thing("c", "note = mock_thing.b.echo") + &thing("d", "")));
    assert_has(project.run(&["apply", ".", "--yes", "--target", "mock_thing.c"]).ok(), &["1 created"]);
    assert_eq!(project.saved("mock_thing.c")["note"], "I heard 1");
    assert_has(project.run(&["destroy", "--yes"]).fails(1), &["prevent_destroy"]);
}

#[test]
fn a_resource_is_imported_by_its_id() {
    let import = |how: &str| thing("a", "") + &format!("import {{\n  to = mock_thing.a\n  {how}\n}}\n");
    let project = Project::with_mock(&import("id = \"a\""));
    assert_has(project.apply().fails(1), &["its provider does not find it", "check the `id`"]);
    for (how, error) in [("", "missing required attribute `id`"), ("values = {}", "this import takes no `values`")] {
        project.write(&import(how));
        assert_has(project.run(&["validate", "."]).fails(1), &[error]);
    }
    project.files.write("a.thing", "someone's");
    project.step(&import("id = \"a\""), &["import mock_thing.a"]);
    assert_eq!(
        (project.saved("mock_thing.a")["id"].as_str(), project.files.read("a.thing").as_str()),
        (Some("imported"), "someone's")
    );
    project.run(&["destroy", "--yes"]).ok();
    assert!(!project.files.path("a.thing").exists());
}

#[test]
fn a_later_version_upgrades_what_is_saved_and_an_earlier_one_refuses_it() {
    let later = format!("MOCK_VERSION=1 exec {MOCK}");
    let both = |size: &str| thing("a", &format!("{size} = 5\nextra = [1]\nnote = sensitive(\"hunter2\")"));
    let project = Project::with_mock(&(both("size") + &thing("b", "")));
    project.apply().ok();
    let project = project.with("mock", &later);
    project.run(&["destroy", "--yes", "--target", "mock_thing.b"]).ok();
    project.step(&both("bytes"), &[]);
    let saved = project.saved("mock_thing.a");
    assert_eq!([&saved["bytes"], &saved["extra"], &saved["note"]], [&json!(5), &json!([1]), &json!("(sensitive)")]);
    let project = project.with("mock", &format!("exec {MOCK}"));
    assert_has(project.run(&["destroy", "--yes"]).fails(1), &["a newer version of the plugin `mock` has saved it"]);
    assert!(project.files.path("a.thing").exists());
}

/// The mock's create overwrites, as many providers' do.
#[test]
fn a_create_waits_for_what_its_plugin_destroys() {
    let named = |block: &str, name: &str, mode: &str| {
        format!("mock_thing \"{block}\" {{\n name = \"{name}\"\n mode = \"{mode}\"\n}}\n")
    };
    let project = Project::with_mock(&(named("a", "x", "slow to go") + &named("b", "y", "") + &thing("stays", "")));
    project.apply().ok();
    project.step(
        &(named("a", "y", "slow to go") + &named("b", "x", "") + &thing("stays", "")),
        &["replace mock_thing.a", "replace mock_thing.b"],
    );
    project.step(
        &(named("c", "y", "") + &named("b", "x", "") + &thing("stays", "")),
        &["create mock_thing.c", "delete mock_thing.a"],
    );
}

#[test]
fn a_renamed_block_is_not_created_until_its_old_resource_is_gone() {
    let named = |block: &str| {
        format!("mock_thing \"{block}\" {{\n name = \"x\"\n lifecycle {{\n create_before_destroy = true\n }}\n}}\n")
            + &thing("stays", "")
    };
    let project = Project::with_mock(&named("a"));
    project.apply().ok();
    project.step(&named("b"), &["create mock_thing.b", "delete mock_thing.a"]);
    assert!(project.files.path("x.thing").exists());

    std::fs::write(project.files.path("x.busy"), "").unwrap();
    project.write(&named("c"));
    assert_has(project.apply().fails(1), &["it is busy"]);
    assert_eq!(project.run(&["state", "list"]).out, "mock_thing.b\nmock_thing.stays\n");
}

#[test]
fn the_plan_says_when_a_dependent_makes_a_resource_create_first() {
    let text = |name: &str| {
        format!("mock_thing \"a\" {{\n name = \"{name}\"\n}}\n")
            + &thing("b", "note = mock_thing.a.id\nlifecycle {\n create_before_destroy = true\n}")
    };
    let project = Project::with_mock(&text("x"));
    project.apply().ok();
    project.write(&text("y"));
    assert_has(project.run(&["plan", "."]).ok(), &["`create_before_destroy` of what depends on it holds for it too"]);
}
