//! Problems as they are typed, which configuration a file belongs to, and quick fixes.

use serde_json::json;
use xcl_tests::editor::Client;

use super::{Editor, SERVED, capabilities, edited};
use crate::support::{Ran, Sandbox, assert_has};

const NONE: [&str; 0] = [];
const MODULE: &str = "variable \"port\" {}\napp \"web\" {\n  image = \"i\"\n  port  = variable.port\n}\n";

fn using_module(source: &str, port: &str) -> String {
    format!("module \"m\" {{\n  source    = \"{source}\"\n  variables = {{ port = {port} }}\n}}\n")
}

#[track_caller]
fn assert_one(problems: Vec<String>, parts: &[&str]) {
    assert_eq!(problems.len(), 1, "{problems:?}");
    assert_has(&problems[0], parts);
}

#[test]
fn the_whole_configuration_is_checked_as_it_is_typed() {
    let saved = "app \"web\" { image = \"i\" }\n";
    let mut editor = Editor::new(&[("a.xcl", saved), ("b.xcl", "\noutput \"o\" { value = app.web.image }\n")]);
    assert_eq!(editor.type_in("a.xcl", saved).problems(), NONE);
    let renamed = saved.replace("web", "wbe");
    assert_one(editor.type_in("a.xcl", &renamed).problems(), &["b.xcl:2: `app.web` is not declared", "app.wbe"]);
    assert_eq!(editor.type_in("never-saved.xcl", saved).problems(), NONE);
    editor.client.notify("textDocument/didClose", json!({ "textDocument": { "uri": editor.uri("a.xcl") } }));
    assert_one(editor.problems(), &["never-saved.xcl:1: app.web is declared twice"]);

    editor.sandbox.write("a.xcl", "");
    editor.client.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert_eq!(editor.problems(), NONE);
    assert_one(editor.type_in("never-saved.xcl", "").problems(), &["b.xcl:2"]);
    editor.client.notify("textDocument/didClose", json!({ "textDocument": { "uri": editor.uri("never-saved.xcl") } }));
    assert_eq!(editor.problems(), NONE);
}

#[test]
fn a_large_configuration_is_checked_after_a_pause() {
    let apps: String = (0..3000).map(|index| format!("app \"a{index}\" {{ image = upper(\"i\") }}\n")).collect();
    let mut editor = Editor::new(&[("apps.xcl", &apps)]);
    assert_eq!(editor.type_in("main.xcl", "").problems(), NONE);
    editor.type_in("main.xcl", "app \"a1\" { image = \"i\" }\n");
    assert_has(editor.client.receive(), &["app.a1 is declared twice", "first declared here", "\"version\":2"]);
}

#[test]
fn the_programs_validators_and_rules_run() {
    let socket = |name: &str, port: u16| format!("source \"socket\" \"{name}\" {{\n  port = {port}\n}}\n");
    let mut editor = Editor::new(&[("a.xcl", &socket("a", 1))]);
    assert_one(editor.type_in("b.xcl", &socket("b", 0)).problems(), &["b.xcl:2", "port 0 cannot be dialled"]);
    assert_one(editor.type_in("b.xcl", &socket("b", 1)).problems(), &["b.xcl:2: this port is taken"]);
    let diagnostic = &editor.client.diagnostics[&editor.uri("b.xcl")][0];
    assert_eq!(diagnostic["severity"], 1);
    assert_has(&diagnostic["relatedInformation"], &["a.xcl", "first used here"]);
    assert_eq!(editor.type_in("b.xcl", &socket("b", 2)).problems(), NONE);
    assert!(!editor.sandbox.path(".xcl").exists());
}

#[test]
fn a_variable_without_a_value_is_unknown() {
    let text = r#"
variable "stage" { type = string }
variable "zones" {}
app "a" {
  image    = "i:${variable.stage}"
  disabled = variable.stage == "dev"
}
app "b" {
  for_each = variable.zones
  image    = app.a.image
}
"#;
    let mut editor = Editor::new(&[]);
    assert_eq!(editor.type_in("main.xcl", text).problems(), NONE);
    let wrong = format!("{text}app \"c\" {{\n  image = variable.stage\n  port  = \"x\"\n}}\n");
    assert_one(editor.type_in("main.xcl", &wrong).problems(), &["main.xcl:14", "`port`"]);
    let waits = "bucket \"b\" {}\napp \"a\" {\n  disabled = bucket.b.id == \"\"\n}\n";
    assert_one(editor.type_in("main.xcl", waits).problems(), &["not known until a provider has run"]);
}

#[test]
fn a_module_is_seen_through_the_roots_that_use_it() {
    let (above, beside) = (using_module("./modules/m", "80"), using_module("../../modules/m", "70000"));
    let mut editor = Editor::new(&[("main.xcl", &above), ("envs/prod/main.xcl", &beside), ("modules/m/a.xcl", MODULE)]);
    assert_one(
        editor.type_in("modules/m/a.xcl", MODULE).problems(),
        &["modules/m/a.xcl:4", "70000", "in module.m.app.web"],
    );
    assert_eq!(editor.type_in("envs/prod/main.xcl", "").problems(), NONE);
    assert_one(editor.type_in("modules/m/a.xcl", "").problems(), &["main.xcl:3", "`port`"]);
    // One that nothing uses is a configuration of its own.
    assert_eq!(editor.type_in("modules/m/a.xcl", MODULE).type_in("unused/a.xcl", MODULE).problems(), NONE);
}

#[test]
fn without_a_folder_the_root_is_found_above_or_beside_the_module() {
    for (root, source) in [("main.xcl", "./a/m"), ("a/root/main.xcl", "../m")] {
        let sandbox = Sandbox::new(&[(root, &using_module(source, "70000")), ("a/m/a.xcl", MODULE)]);
        let mut client = Client::start(&mut sandbox.command(SERVED, &["lsp"]));
        client.initialize(None, capabilities());
        client.open(&xcl_tests::editor::uri(&sandbox.path("a/m/a.xcl")), MODULE);
        assert_has(client.receive(), &["70000"]);
    }
}

#[test]
fn an_overlay_is_seen_through_its_root() {
    let overlay = "app \"web\" {\n  port = variable.port\n}\n";
    for (root, layer, given) in [
        ("main.xcl", "layers/prod.xcl", "layers/prod.xcl"),
        ("config/main.xcl", "prod/a.xcl", "prod"),
        ("config/main.xcl", "config/env/prod.xcl", "config/env/prod.xcl"),
    ] {
        let mut editor = Editor::with_arguments(&[(root, MODULE), (layer, overlay)], &["--overlay", given]);
        assert_eq!(editor.type_in(layer, overlay).problems(), NONE, "{layer}");
        let wrong = overlay.replace("variable.port", "70000");
        assert_one(editor.type_in(layer, &wrong).problems(), &[&format!("{layer}:2"), "70000"]);
    }
}

#[test]
fn a_problem_without_a_place_is_shown_in_an_open_file() {
    let mut editor = Editor::with_arguments(&[], &["--overlay", "absent.xcl"]);
    assert_one(editor.type_in("main.xcl", "").problems(), &["main.xcl:1: cannot read absent.xcl"]);
}

#[test]
fn a_quick_fix_mends_the_problem_on_its_line() {
    let mut editor = Editor::new(&[]);
    let valid = "app \"a\" {\r\n  image = /* 😀 */ upper(\"i\")\r\n  port = 1\r\n}\r\n";
    for (right, wrong) in [("upper", "uper"), ("port", "prot"), ("port =", "port:")] {
        let actions = editor.type_in("main.xcl", &valid.replace(right, wrong)).ask("codeAction");
        assert_eq!((actions.as_array().unwrap().len(), &actions[0]["kind"]), (1, &json!("quickfix")), "{wrong}");
        assert_eq!(edited(&editor.text, &actions[0]["edit"]["changes"][editor.uri("main.xcl")]), valid);
        let mut elsewhere = editor.params();
        elsewhere["range"]["start"]["line"] = 3.into();
        assert_eq!(editor.client.ask("textDocument/codeAction", elsewhere), json!([]));
    }
}

#[test]
fn the_editor_offers_what_the_command_does_not_dare() {
    let mut editor = Editor::new(&[("a.xcl", "variable \"db_test\" { default = \"t\" }\n")]);
    for (wrong, title) in
        [("host = variable.db_west§", "write `db_test`"), ("token = hunter2§", "put the text in quotes")]
    {
        let actions =
            editor.type_in("main.xcl", &format!("app \"a\" {{\n  image = \"i\"\n  {wrong}\n}}\n")).ask("codeAction");
        assert_eq!(actions[0]["title"], title);
    }
}

#[test]
fn the_standalone_binary_serves_a_schema() {
    let sandbox = Sandbox::new(&[]);
    sandbox.write("schema.json", Ran::of(&mut sandbox.command(SERVED, &["schema"])).ok());
    let arguments = ["lsp", "--schema", "schema.json", "--stdio"];
    let client = Client::start(&mut sandbox.command(env!("CARGO_BIN_EXE_standalone"), &arguments));
    let mut editor = Editor::of(client, sandbox);
    editor
        .type_in("main.xcl", "api { port = 1 }\nsink \"http\" \"a\" {\n  u§rl = repeat(\"a\", 2)\n  retires = 1\n}\n");
    assert_one(editor.problems(), &["main.xcl:4", "did you mean `retries`?"]);
    assert_has(editor.ask("hover"), &["Where events are posted."]);
    assert_has(editor.ask("completion"), &["retries", "reference to sink"]);
}

#[test]
fn toml_yaml_and_json_are_checked_too() {
    let table = [
        ("a.toml", "[app.web]\nimage = \"i\"\nprot = 1\n", "a.toml:3"),
        ("a.yaml", "app:\n  web: { image: i, prot: 1 }\n", "a.yaml:2"),
        ("a.xcl.json", "{\"app\": {\"web\": {\"image\": \"i\", \"prot\": 1}}}", "a.xcl.json:1"),
    ];
    for (name, text, place) in table {
        let mut editor = Editor::new(&[(name, "")]);
        assert_one(editor.type_in(name, text).problems(), &[place, "did you mean `port`"]);
        assert_eq!(editor.type_in(name, &text.replace("prot", "port")).problems(), NONE);
    }
}
