//! Instances wherever an address is given or shown: lookups, text, the graph and the commands.

use serde_json::json;
use xcl::TextOptions;
use xcl_tests::types::{App, Postgres, registry};

use crate::support::{Sandbox, assert_has, assert_lacks, load, loader, problems};

const MAIN: &str = r#"
locals {
  regions = { eu = 3, us = 0, "a.b] \"c\"" = 1 }
}
database "postgres" "main" {
  for_each = local.regions
  disabled = each.value == 0
  location = each.key
}
app "web" {
  for_each = database.postgres.main
  image    = "web"
  replicas = local.regions[each.key]
  database = each.value
  listener = { for i in range(2) : "l${i}" => { port = 80 + i } }
}
app "worker" {
  for_each   = [7, 10]
  image      = app.web["eu"].name
  depends_on = [app.web["eu"], "database.postgres.main", local.regions, "database.postgres.main[\"us\"]"]
}
output "names" {
  value = [for a in app.web : a.name]
}
"#;

const SITES: [(&str, &str); 3] = [
    ("main.xcl", "module \"site\" {\n  source = \"site\"\n  for_each = [\"eu\"]\n}\n"),
    ("site/main.xcl", "module \"inner\" { source = \"../inner\" }\n"),
    ("inner/main.xcl", "app \"web\" {\n  for_each = [1]\n  image = \"i\"\n}\n"),
];

#[test]
fn a_key_is_found_however_it_is_written() {
    let config = load(MAIN).unwrap();
    let table = [
        (r#"app.web["eu"]"#, "web-eu"),
        ("app.web[eu]", "web-eu"),
        ("app.web['eu']", "web-eu"),
        (r#"app.web["\u0065u"]"#, "web-eu"),
        (r#"app.web["a.b] \"c\""]"#, "web-a_b___c_"),
        (r#"app.web['a.b] "c"']"#, "web-a_b___c_"),
        ("app.worker[7]", "worker-7"),
        (r#"app.worker["10"]"#, "worker-10"),
    ];
    for (address, name) in table {
        assert_eq!(config.find::<App>(address).unwrap().name, name, "{address}");
        assert_eq!(config.value(address).unwrap().get("meta").unwrap().get("name").unwrap(), &name.into());
        assert_has(config.entity_to_text(address, TextOptions::new()).unwrap(), &[&format!("app \"{name}\" {{")]);
        let parsed = registry().unwrap().address(address).unwrap();
        assert_eq!((parsed.name(), &config.get::<App>(&parsed).unwrap().name[..]), (Some(name), name));
        assert_eq!(
            config.origin(&format!("{address}.image")).map(|origin| origin.to_string().starts_with("main.xcl:")),
            Some(true)
        );
    }
    let config = loader(&SITES).load(".").unwrap();
    assert_eq!(config.find::<App>("module.site[eu].inner.app.web[1]").unwrap().name, "web-1");
    let (address, _) = config.all::<App>().next().unwrap();
    assert_eq!(address.to_string(), r#"module.site["eu"].inner.app.web["1"]"#);
    assert_eq!((address.modules().collect::<Vec<_>>(), address.key()), (vec!["site-eu", "inner"], Some("1")));
}

#[test]
fn an_address_that_names_no_instance_says_why() {
    let config = load(MAIN).unwrap();
    let table = [
        ("app.web", r#"has `for_each`; name one of its instances, such as `app.web["a.b] \"c\""]`"#),
        ("app.web[ue]", r#"did you mean `app.web["eu"]`?"#),
        ("app.web.eu", r#"did you mean `app.web["eu"]`?"#),
        ("app.web[eu].image", r#"is a part of `app.web["eu"]`"#),
        ("database.postgres.main[us]", "or it is disabled"),
        ("app.web[eu", "there is no"),
        ("local.regions", "there is no"),
    ];
    table.into_iter().for_each(|(address, why)| assert_has(config.find::<App>(address).unwrap_err(), &[why]));
    let config = loader(&SITES).load(".").unwrap();
    assert_has(config.value("module.site").unwrap_err(), &["only the start of an address"]);
}

#[test]
fn a_block_alone_stands_for_its_enabled_instances() {
    let preview = loader(&[("main.xcl", MAIN)]).validate(".").unwrap();
    assert_eq!(preview.value("database.postgres.main").unwrap(), &preview.eval("database.postgres.main").unwrap());
    let text = preview.entity_to_text("app.worker", TextOptions::new()).unwrap();
    let headers: Vec<&str> = text.lines().filter(|line| line.starts_with(['#', 'a'])).collect();
    assert_eq!(
        headers,
        [r#"# app.worker["7"]"#, r#"app "worker-7" {"#, r#"# app.worker["10"]"#, r#"app "worker-10" {"#]
    );
}

#[test]
fn text_loads_back_with_each_instance_as_a_block() {
    let config = load(MAIN).unwrap();
    let apps = |config: &xcl::Config| -> Vec<_> {
        let location = |app: &App| app.database.as_ref().map(|database| database.location.clone());
        config.all::<App>().map(|(_, app)| (location(app), App { database: None, ..app.clone() })).collect()
    };
    for references in [false, true] {
        let text = config.to_text(TextOptions::new().references(references)).unwrap();
        let again = load(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert_eq!(apps(&again), apps(&config));
        assert_eq!(again.all::<Postgres>().count(), 2);
        assert_eq!(again.value("output.names").unwrap(), config.value("output.names").unwrap());
        assert_eq!(
            again.value("app.worker-7").unwrap().get("depends_on").unwrap().to_string(),
            r#"["app.web-eu", "database.postgres.main-a_b___c_", "database.postgres.main-eu"]"#
        );
    }
    let shown = config.entity_to_text("app.worker[7]", TextOptions::new().computed(true)).unwrap();
    assert_has(shown, &[r#""app.web[\"eu\"]""#, "local.regions"]);
}

#[test]
fn an_entity_built_by_hand_has_the_text_of_its_instance() {
    let app = load(MAIN).unwrap().find::<App>("app.worker[7]").unwrap().clone();
    let text = registry().unwrap().to_text("app.worker[7]", &app, TextOptions::new()).unwrap();
    assert_eq!(load(&text).unwrap().find::<App>("app.worker-7").unwrap(), &app);
    assert_has(registry().unwrap().to_text("app.worker[8]", &app, TextOptions::new()).unwrap_err(), &["labels"]);
}

#[test]
fn depends_on_names_an_instance_that_exists() {
    let with = |entry: &str| {
        let text = format!(
            "cache \"a\" {{\n  for_each = [1]\n  location = 1\n}}\ncache \"b\" {{ location = 1 }}\n\
             runner {{\n  server = 1\n  depends_on = [{entry}]\n}}\n"
        );
        problems(load(&text))
    };
    for entry in ["cache.a", "cache.a[1]", r#"cache.a["1"]"#, r#""cache.a[1]""#] {
        assert_eq!(with(entry), [], "{entry}");
    }
    for entry in ["cache.a[2]", "cache.b[1]", "cache.a[1].location", r#""cache.a-1""#] {
        assert_eq!(with(entry), [("reference", 8)], "{entry}");
    }
}

#[test]
fn the_graph_joins_each_instance_to_what_it_reads() {
    let text = "cache \"c\" {\n  for_each = [\"a\", \"b\"]\n  location = 1\n}\n\
                app \"p\" {\n  for_each = cache.c\n  image = 1\n}\n\
                app \"one\" { image = cache.c[\"b\"].location }\n\
                output \"all\" { value = keys(app.p) }\n";
    let config = load(text).unwrap();
    let edges: Vec<String> = config.graph().edges().map(|(from, to, field)| format!("{from} {field} {to}")).collect();
    let expected = [
        r#"app.p["a"] for_each cache.c["a"]"#,
        r#"app.p["b"] for_each cache.c["b"]"#,
        r#"app.p for_each app.p["a"]"#,
        r#"app.p for_each app.p["b"]"#,
        r#"app.one image cache.c["b"]"#,
        "output.all value app.p",
    ];
    assert_eq!(edges, expected);
    assert_has(config.graph().to_dot(), &[r#"[label = "cache.c[\"a\"]"]"#]);
    assert_has(config.graph().to_mermaid(), &[r#"["cache.c#91;#34;a#34;#93;"]"#]);
    let modules = loader(&SITES).load(".").unwrap().graph().to_dot();
    assert_has(modules, &[r#"label = "module.site[\"eu\"].inner";"#]);
}

#[test]
fn the_commands_take_and_show_instances() {
    let sandbox = Sandbox::new(&[("c/main.xcl", MAIN)]);
    sandbox.write("schema.json", sandbox.tasks(&["schema"]).ok());
    for address in ["app.web[eu]", r#"app.web["eu"]"#] {
        assert_has(sandbox.tasks(&["show", "c", address]).ok(), &["# app.web[\"eu\"]\napp \"web-eu\" {"]);
        assert_eq!(sandbox.xcl(&["show", "c", address, "--json", "--schema", "schema.json"]).json()["replicas"], 3);
    }
    assert_eq!(sandbox.tasks(&["show", "c", "app.worker", "--json"]).json()["10"]["image"], "web-eu");
    assert_has(sandbox.tasks(&["show", "c", "app.worker", "--origins"]).ok(), &[r#"app.worker["10"].image"#]);
    assert_eq!(sandbox.tasks(&["show", "c", "--json"]).json()[r#"app.web["eu"]"#]["meta"]["key"], "eu");
    let evaluated = sandbox.tasks(&["eval", "c", "[keys(app.worker), app.web.eu.name, local.regions.eu]", "--json"]);
    assert_eq!(evaluated.json(), json!([["10", "7"], "web-eu", 3]));
    assert_has(sandbox.tasks(&["eval", "c", "each.key"]).fails(1), &["only in a block with `for_each`"]);
    assert_has(sandbox.tasks(&["graph", "c"]).ok(), &[r#"app.worker[\"7\"]"#, "local.regions"]);
}

#[test]
fn validate_names_the_instance_and_refuses_keys_that_wait_for_a_provider() {
    let sandbox = Sandbox::new(&[
        ("port/main.xcl", "app \"a\" {\n  for_each = [1, 70000]\n  image = 1\n  port = each.value\n}\n"),
        ("keys/main.xcl", "task \"t\" {}\ntask \"u\" { for_each = [task.t.id] }\n"),
        ("values/main.xcl", "task \"t\" {}\ntask \"u\" {\n  for_each = { a = task.t.id }\n  input = each.value\n}\n"),
    ]);
    let report: serde_json::Value = serde_json::from_str(&sandbox.tasks(&["validate", "port", "--json"]).out).unwrap();
    let entities: Vec<_> = report["diagnostics"].as_array().unwrap().iter().map(|found| &found["entity"]).collect();
    assert_eq!(entities, [r#"app.a["70000"]"#]);
    assert_has(sandbox.tasks(&["validate", "keys"]).fails(1), &["not known until a provider has run"]);
    assert_has(sandbox.tasks(&["show", "values", "task.u[a]"]).ok(), &["(known after apply)"]);
}

#[test]
fn a_secret_among_the_values_stays_one() {
    let text =
        "app \"a\" {\n  for_each = { k = sensitive(\"hunter2\") }\n  image = each.key\n  token = each.value\n}\n";
    let config = load(text).unwrap();
    let shown = [false, true].map(|references| config.to_text(TextOptions::new().references(references)).unwrap());
    assert_lacks(format!("{shown:?} {config:?} {}", config.value("app.a").unwrap()), &["hunter2"]);
    let error = load(&text.replace("image = each.key", "image = each.value")).unwrap_err();
    assert_has(&error, &["error[sensitive]"]);
    assert_lacks(error, &["hunter2"]);
}

#[test]
fn a_mistake_that_does_not_depend_on_the_key_is_reported_once() {
    let module = "variable \"v\" {}\napp \"a\" {\n  for_each = variable.v\n  image = each.key\n  port = \"x\"\n}\n";
    for (outer, inner) in [("[]", "[1]"), ("[1]", "[]"), ("range(20)", "range(20)")] {
        let main =
            format!("module \"m\" {{\n  source = \"m\"\n  for_each = {outer}\n  variables = {{ v = {inner} }}\n}}\n");
        let result = loader(&[("main.xcl", &main), ("m/main.xcl", module)]).load(".");
        assert_eq!(problems(result), [("invalid_value", 5)], "{outer} {inner}");
    }
}
