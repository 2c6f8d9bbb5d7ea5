//! Secrets on their way through a plugin, which knows nothing of them.

use super::{Project, thing};
use crate::support::{Ran, assert_has, assert_lacks};

const SECRET: &str = "hunter2-hunter2";

fn everything_shown(project: &Project) -> String {
    let commands: [&[&str]; 7] = [
        &["show", "."],
        &["plan", "."],
        &["plan", ".", "--json"],
        &["apply", ".", "--yes", "--allow-destroy", "--json"],
        &["state", "show", "mock_thing.a"],
        &["state", "pull"],
        &["output"],
    ];
    commands.iter().map(|arguments| project.run(arguments)).map(|ran| ran.out + &ran.err).collect()
}

#[test]
fn any_attribute_takes_a_secret_and_keeps_it() {
    let bodies = [
        "note = S",
        "meta = { plain = \"visible\", key = S }",
        "extra = [{ a = S }]",
        "set { value = S }\nset { value = \"a\" }",
        "map \"k\" { value = \"${S}!\" }",
        "list = sensitive([{ value = S }])",
        "login = { user = \"visible\", pin = nonsensitive(S) }",
        "token = nonsensitive(S)",
        "note = S\nmode = \"partial\"",
        "note = S\nmode = \"crash\"",
    ];
    for body in bodies {
        let secret = format!("locals {{ s = sensitive(\"{SECRET}\") }}\noutput \"all\" {{ value = mock_thing.a }}\n");
        let project = Project::with_mock(&(thing("a", &body.replace('S', "local.s")) + &secret));
        let shown = everything_shown(&project);
        assert_has(&shown, &["(sensitive)", if body.contains("mode") { "cannot create" } else { "\"outputs\"" }]);
        assert_eq!(shown.contains("visible"), body.contains("visible"));
        project.write(&thing("a", ""));
        assert_lacks(shown + &everything_shown(&project), &[SECRET]);
    }
}

#[test]
fn a_value_that_becomes_a_secret_is_hidden_in_state() {
    let project = Project::with_mock(&thing("a", &format!("note = \"{SECRET}\"")));
    project.apply().ok();
    project.write(&thing("a", &format!("note = sensitive(\"{SECRET}\")\nsize = 2")));
    assert_lacks(project.run(&["plan", ".", "--json"]).ok(), &[SECRET]);
    project.apply().ok();
    assert_lacks(project.run(&["state", "pull"]).ok(), &[SECRET]);
}

#[test]
fn a_write_only_attribute_reaches_the_plugin_and_never_state() {
    for mode in ["plain", "partial", "crash"] {
        let project = Project::with_mock(&thing("a", &format!("token = \"{SECRET}\"\nmode = \"{mode}\"")));
        Ran::of(project.command(&["apply", ".", "--yes", "--no-encryption"]).env_remove("XCL_STATE_KEY"));
        assert_has(project.files.read("a.thing"), &[SECRET]);
        let state = project.run(&["state", "pull"]).ok();
        assert_has(&state, &["mock_thing.a"]);
        assert_lacks(state, &[SECRET]);
    }
}

#[test]
fn the_settings_secrets_and_the_key_stay_hidden() {
    let settings =
        format!("provider \"mock\" \"default\" {{\n directory = \"nowhere\"\n password = \"{SECRET}\"\n}}\n");
    let project =
        Project::new(&(settings + &thing("a", ""))).with("mock", &format!("env >environment; exec {}", super::MOCK));
    let report = project.apply().fails(1);
    assert_has(&report, &["the password was \"(sensitive)\""]);
    assert_lacks(report + &project.files.read("environment"), &[SECRET, super::KEY]);
}

#[test]
fn a_secret_needs_a_key() {
    let project = Project::with_mock(&thing("a", "note = sensitive(\"x\")"));
    let report = Ran::of(project.command(&["apply", ".", "--yes"]).env_remove("XCL_STATE_KEY")).fails(1);
    assert_has(report, &["would store a secret of mock_thing.a"]);
}
