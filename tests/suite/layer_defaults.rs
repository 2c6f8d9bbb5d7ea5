//! What layers and variables refuse or hide, so that no value is wrong and no secret shows.

use std::collections::BTreeMap;

use serde_json::json;
use xcl::{Block, Entity, Loader, Registry, Sensitive, Value};

use crate::support::{assert_has, assert_lacks, load, loader, loader_for, problems};

const ZONE: &str = "variable \"zone\" { default = \"a\" }\n";

#[test]
fn a_variable_that_the_environment_spells_another_way_is_an_error() {
    let text = format!("{ZONE}variable \"Max-size\" {{ default = 1 }}\nvariable \"ZONE2\" {{ default = 1 }}");
    let load = |name| loader(&[("main.xcl", &text)]).environment([(name, "b")]).load(".");
    let table = [
        ("XCL_VAR_ZONE", "XCL_VAR_zone"),
        ("xcl_var_zone", "XCL_VAR_zone"),
        ("XCL_VAR_max_size", "XCL_VAR_Max-size"),
        ("XCL_VAR_zone2", "XCL_VAR_ZONE2"),
    ];
    for (written, meant) in table {
        assert_has(load(written).unwrap_err(), &["error[variable]", written, meant]);
    }
    assert_eq!(load("XCL_VAR_zone").unwrap().value("variable.zone").unwrap().as_str(), Some("b"));
    assert!(load("XCL_VAR_of_another_configuration").is_ok());
}

#[test]
fn a_named_file_that_would_be_read_anyway_is_an_error() {
    let main = format!("{ZONE}module \"m\" {{ source = \"./m\" }}");
    let files = [
        ("app/main.xcl", &*main),
        ("app/dev.xcl", ""),
        ("app/dev.vars", ""),
        ("app/m/dev.xcl", ""),
        ("env/dev.vars", ""),
    ];
    let base = || loader(&files);
    let refused = [
        base().overlay("app/dev.xcl").load("app"),
        base().overlay("app/../app/dev.vars").load("app"),
        base().overlay("app/m/dev.xcl").load("app"),
        base().variables_file("app/dev.vars").load("app"),
        base().variables_file("app/dev.vars").load("app/main.xcl"),
        base().overlay("env").variables_file("env/dev.vars").load("app"),
    ];
    for result in refused {
        assert_has(result.unwrap_err(), &["would be read without being named", "move them"]);
    }
    base().overlay_if_present("app/dev.xcl").load("app").unwrap();
    base().overlay("app/dev.xcl").load("app/main.xcl").unwrap();
    base().variables_file("env/dev.vars").load("app").unwrap();
}

#[test]
fn no_layer_takes_the_mark_off_a_sensitive_variable() {
    let main =
        "variable \"pw\" {\n  default = \"otter\"\n  sensitive = true\n}\noutput \"n\" { value = variable.pw + 1 }";
    let base = |overlay: &str| {
        let overlay = format!("variable \"pw\" {{\n  {overlay}\n}}");
        loader(&[("app/main.xcl", main), ("over.xcl", &overlay)]).overlay("over.xcl").env_prefix("APP")
    };
    let unmarking = [
        base("sensitive = false"),
        base("sensitive = null"),
        base("sensitive = !true"),
        base("").set("variable.pw.sensitive", false),
        base("").environment([("APP_VARIABLE_PW_SENSITIVE", "false")]),
    ];
    for loader in unmarking {
        let error = loader.load("app").unwrap_err();
        assert_has(&error, &["cannot take `sensitive` away"]);
        assert_lacks(&error, &["otter"]);
    }
    for harmless in [base("sensitive = true"), base("").set_text("variable.pw.sensitive", "true")] {
        assert!(harmless.set("variable.pw.default", 1).load("app").unwrap().value("output.n").unwrap().is_sensitive());
    }
}

#[derive(Block)]
struct Shapes {
    #[xcl(optional)]
    free: Value,
    #[xcl(optional)]
    grid: Vec<Vec<u8>>,
}

#[test]
fn a_layer_sets_a_part_of_an_untyped_value_or_of_a_nested_list() {
    let text = "free = { a = { team = \"x\" }, list = [1, { b = 2 }] }\ngrid = [[1, 2], [3]]";
    let base = || loader_for(Registry::new(), &[("app.xcl", text)]).env_prefix("APP");
    let loader = base().environment([("APP_FREE_A_TEAM", "y"), ("APP_GRID_1_0", "4")]);
    let loader = loader.set("grid[0][1]", 9).set_text("free.list[1].b", "3").set_text("free.new.\"a.b\"", "007");
    let shapes = loader.load_as::<Shapes>("app.xcl").unwrap();
    assert_eq!(json!(shapes.free), json!({ "a": { "team": "y" }, "list": [1, { "b": 3 }], "new": { "a.b": "007" } }));
    assert_eq!(shapes.grid, [vec![1, 9], vec![4]]);
    assert_eq!(shapes.origin("grid[0][1]").unwrap().to_string(), "set");
    assert_eq!(shapes.origin("grid[0][0]").unwrap().to_string(), "app.xcl:2");

    let refusal = |path: &str| base().set(path, 1).load_as::<Shapes>("app.xcl").err().unwrap();
    assert_has(refusal("free.a.team.deeper"), &["nothing to set inside `free.a.team`"]);
    assert_has(refusal("free.list[2]"), &["there is no `2` in `free.list`"]);
    assert_has(refusal(&format!("free{}", ".a2".repeat(100_000))), &["the limit for nesting"]);
}

#[test]
fn the_version_of_a_module_gives_a_warning() {
    let files = [("main.xcl", "module \"m\" {\n  source = \"./m\"\n  version = \"1.2\"\n}"), ("m/main.xcl", "")];
    assert_has(&loader(&files).load(".").unwrap().warnings()[0], &["`version` has no effect", "main.xcl:3"]);
}

#[derive(Block)]
struct Vault {
    keys: Option<Sensitive<BTreeMap<String, u8>>>,
    names: Option<BTreeMap<String, u8>>,
}

#[test]
fn the_keys_of_a_secret_map_are_hidden() {
    let table = [
        "keys = { otter = [1] }",
        "keys = { a = 1, otter: 300 }",
        "keys = {\n  otter /* old */ = \"x\"\n}",
        "kyes = { otter = 1 }",
        "names = sensitive({ otter = 1 })",
        "variable \"v\" {\n  sensitive = true\n  type = map(number)\n  default = { otter = \"x\" }\n}",
    ];
    for text in table {
        let error = xcl::from_str::<Vault>(text).err().unwrap();
        assert_lacks(format!("{error} {}", json!(error.diagnostics())), &["otter"]);
    }
    assert_has(xcl::from_str::<Vault>("names = { otter = 300 }").err().unwrap(), &["names = { otter = 300 }"]);
}

#[derive(Clone, Entity)]
struct Harmless {
    #[xcl(label)]
    name: String,
    port: Option<u16>,
}

#[test]
fn the_value_of_a_misspelt_key_shows_only_where_no_field_takes_a_secret() {
    let harmless = |text: &str| {
        let mut registry = Registry::new();
        registry.register::<Harmless>("app").unwrap();
        Loader::load(&loader_for(registry, &[("main.xcl", text)]), ".")
    };
    assert_has(harmless("app \"a\" {\n  prot = 4711\n}").unwrap_err(), &["prot = 4711"]);
    let hidden = [
        harmless("variable \"a\" {\n  defualt = 4711\n}"),
        harmless("app \"a\" {\n  lifecycle {\n    prot = 4711\n  }\n}"),
        load("app \"a\" {\n  image = \"i\"\n  prot = 4711\n}"),
    ];
    for result in hidden {
        assert_lacks(result.as_ref().unwrap_err(), &["4711"]);
        assert!(problems(result).iter().any(|(code, _)| *code == "unknown_attribute"));
    }
}
