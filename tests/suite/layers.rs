//! Overlays, the environment and what the application sets.

use std::collections::BTreeMap;
use std::path::PathBuf;

use proptest::prelude::*;
use serde_json::{Value as Json, json};
use xcl::{Block, Entity, Error, Loader, Registry, Sensitive, Value};
use xcl_tests::cases::configurations;
use xcl_tests::service;

use crate::language::run_with;
use crate::settings::service;
use crate::support::{assert_has, assert_lacks, loader_for, problems};

#[derive(Debug, Clone, Block)]
struct Route {
    #[xcl(label)]
    name: String,
    #[xcl(optional)]
    weight: u8,
    path: Option<String>,
}

#[derive(Debug, Clone, Block)]
struct Limits {
    cpu: u8,
    memory: u16,
}

#[derive(Debug, Clone, Entity)]
struct App {
    #[xcl(label)]
    name: String,
    #[xcl(alias = "picture")]
    image: Option<String>,
    #[xcl(default = 1)]
    replicas: u8,
    #[xcl(default = Limits { cpu: 1, memory: 64 })]
    limits: Limits,
    #[xcl(optional)]
    ports: Vec<u16>,
    #[xcl(optional)]
    labels: BTreeMap<String, String>,
    #[xcl(relative)]
    certificate: Option<PathBuf>,
    password: Option<Sensitive<String>>,
    pins: Option<Sensitive<Vec<u16>>>,
    #[xcl(block)]
    quota: Option<Limits>,
    #[xcl(block)]
    route: Vec<Route>,
    #[xcl(block)]
    site: BTreeMap<String, Route>,
}

fn apps(files: &[(&str, &str)]) -> Loader {
    let mut registry = Registry::new();
    registry.register::<App>("app").unwrap();
    loader_for(registry, files).env_prefix("MY")
}

fn web(body: &str) -> String {
    format!("app \"web\" {{\n{}\n}}\n", body.replace(';', "\n"))
}

/// A loader for `c`, in which `app.web` has one body, under an overlay in which it has another.
fn layered(base: &str, overlay: &str) -> Loader {
    apps(&[("c/main.xcl", &web(base)), ("over/prod.xcl", &web(overlay))]).overlay("over/prod.xcl")
}

#[track_caller]
fn read(loader: &Loader, expression: &str) -> Json {
    json!(loader.validate("c").unwrap().eval(expression).unwrap())
}

#[test]
fn the_pipelines_cases() {
    run_with(configurations("layers"), 19, |case| {
        let mut loader = xcl::Loader::new(service::registry()?).env_prefix("PIPELINE").file_system(case.file_system());
        loader = loader.environment(case.environment.clone());
        loader = loader.overlay_if_present("config/layers/prod.xcl").overlay_if_present("config/layers/local.xcl");
        loader = case.variables.iter().fold(loader, |loader, (path, value)| loader.set(path, value.clone()));
        service::values(&loader.load("config")?)
    });
}

#[test]
fn an_overlay_merges_by_the_schema() {
    let names = "[for r in app.web.route : \"${r.name}${r.weight}\"]";
    let table = [
        ("picture = \"a\"", "image = \"b\"", "app.web.image", json!("b")),
        ("replicas = 5", "replicas = null", "app.web.replicas", json!(1)),
        ("labels = { a = 1 }", "labels = { b = 2 }", "app.web.labels", json!({ "b": "2" })),
        ("quota {;cpu = 1;memory = 2;}", "quota { cpu = 3 }", "app.web.quota", json!({ "cpu": 3, "memory": 2 })),
        ("quota { cpu = 1 }", "quota = null", "app.web.quota", json!(null)),
        ("quota { cpu = 1 }", "quota { disabled = true }", "app.web.quota", json!(null)),
        ("quota {;disabled = true;cpu = 1;memory = 2;}", "quota { disabled = null }", "app.web.quota.cpu", json!(1)),
        ("quota { cpu = 1 }", "quota = { cpu = 3, memory = 4 }", "app.web.quota.cpu", json!(3)),
        ("route = [{ name = \"a\" }]", "route \"b\" {}", names, json!(["b0"])),
        (
            "route \"a\" {};route \"b\" {}",
            "route \"c\" {};route \"a\" { weight = 1 }",
            names,
            json!(["a1", "b0", "c0"]),
        ),
        ("route { weight = 1 };route { weight = 2 }", "route { weight = 3 }", names, json!(["3"])),
        ("site \"a\" { weight = 1 }", "site \"a\" { path = \"/\" }", "app.web.site.a.weight", json!(1)),
        ("disabled = true;replicas = 2", "disabled = false", "app.web.replicas", json!(2)),
        ("for_each = [\"a\"]", "image = each.key", "app.web[\"a\"].image", json!("a")),
        ("for_each = [\"a\"]", "for_each = null", "app.web.name", json!("web")),
        ("image = app.gone.image", "image = \"b\"", "app.web.image", json!("b")),
    ];
    for (base, overlay, expression, expected) in table {
        assert_eq!(read(&layered(base, overlay), expression), expected, "{base} under {overlay}");
    }
}

#[test]
fn an_overlay_reaches_locals_variables_and_modules_and_works_from_its_own_directory() {
    let base = r#"
        variable "tag" { default = "1" }
        variable "size" {}
        locals {
          name  = "base"
          image = "${local.name}:${variable.tag}"
        }
        module "m" { source = "missing" }
        app "web" {
          image    = local.image
          replicas = variable.size
          labels   = { own = file("text") }
        }
    "#;
    let overlay = r#"
        variable "tag" { default = "2" }
        locals {
          name = local.more
          more = "over"
        }
        module "m" { source = "inner" }
        app "web" {
          certificate = "tls.pem"
          site "a" { path = file("text") }
        }
    "#;
    let files = [
        ("c/main.xcl", base),
        ("c/size.vars", "size = 1"),
        ("c/text", "of c"),
        ("over/a.xcl", overlay),
        ("over/size.vars", "size = 2"),
        ("over/text", "of over"),
        ("over/inner/main.xcl", "output \"x\" { value = 7 }"),
    ];
    let loader = apps(&files).overlay("over");
    let all = "[app.web.image, app.web.replicas, app.web.labels.own, app.web.site.a.path, module.m.output.x]";
    assert_eq!(read(&loader, all), json!(["over:2", 2, "of c", "of over", 7]));
    assert_eq!(read(&loader, "[app.web.certificate, app.web.meta.file]"), json!(["/over/tls.pem", "/c/main.xcl"]));
}

#[test]
fn an_optional_overlay_beside_the_configuration_is_read_once_and_a_missing_one_is_named() {
    let loader = apps(&[("c/a.xcl", &web("replicas = 2")), ("c/main.xcl", &web("replicas = 1"))]);
    assert_eq!(
        read(&loader.clone().overlay_if_present("c/../c/a.xcl").overlay_if_present("c/a.xcl/b"), "app.web.replicas"),
        2
    );
    let error = loader.overlay_if_present("c/a.xcl").overlay("prod.xcl").load("c").unwrap_err();
    assert_eq!(error.diagnostics().len(), 1);
    assert_has(error, &["cannot read prod.xcl"]);
}

#[test]
fn each_layer_answers_for_its_own_mistakes() {
    let base = "app \"web\" {\n  replicsa = 1\n  quota {\n    cpu = 1\n  }\n}\n";
    let overlay = "\u{feff}# é\r\napp \"web\" {\r\n  image = app.wbe.image\r\n  ports = [1, \"${upper(1, 2)}\"]\r\n  \
                   password = hunter2\r\n  quota {\r\n    cpu = null\r\n  }\r\n}\r\napp \"web\" {}";
    let loader = apps(&[("c/main.xcl", base), ("prod.xcl", overlay)]).overlay("prod.xcl");
    let environment = [("MY_APP_WEB_REPLICAS", "many"), ("MY_APP_WEB_LABELS", "a=1"), ("MY_APP_WBE_IMAGE", "x")];
    let loader = loader.environment(environment).set("app.web.limits.cpu", 300).set("app.web.imaeg", "x");
    let error = loader.set("app.web", 1).set("app.web.image.tag", 1).set("a..[", 1).load("c").unwrap_err();
    assert_lacks(&error, &["hunter2"]);
    insta::assert_snapshot!(error);
}

#[test]
fn the_environment_is_read_by_type_and_reaches_any_attribute() {
    let base =
        "labels = { team = \"a\", tier = \"b\" };quota = { cpu = 1, memory = 2 };route \"a\" {};site \"eu-west\" {}";
    let table = [
        ("MY_APP_WEB_IMAGE", " 007 ", "app.web.image", json!(" 007 ")),
        ("MY_APP_WEB_PICTURE", "", "app.web.image", json!("")),
        ("MY__APP__WEB__REPLICAS", "3", "app.web.replicas", json!(3)),
        ("MY_APP_WEB_PORTS", "80, 443", "app.web.ports", json!([80, 443])),
        ("MY_APP_WEB_PORTS", "[for p in [1] : p + 1]", "app.web.ports", json!([2])),
        ("MY_APP_WEB_PORTS", "", "app.web.ports", json!([])),
        ("MY_APP_WEB_LABELS", "{ x = \"y\" }", "app.web.labels", json!({ "x": "y" })),
        ("MY_APP_WEB_LABELS_TEAM", "z", "app.web.labels", json!({ "team": "z", "tier": "b" })),
        ("MY_APP_WEB_LIMITS_CPU", "4", "app.web.limits", json!({ "cpu": 4, "memory": 64 })),
        ("MY_APP_WEB_QUOTA_CPU", "4", "app.web.quota", json!({ "cpu": 4, "memory": 2 })),
        ("MY_APP_WEB_ROUTE_0_WEIGHT", "4", "app.web.route[0].weight", json!(4)),
        ("MY_APP_WEB_ROUTE_A_WEIGHT", "4", "app.web.route[0].weight", json!(4)),
        ("MY_APP_WEB_SITE_EU_WEST_WEIGHT", "4", "app.web.site[\"eu-west\"].weight", json!(4)),
        ("MY_APP_WEB_DISABLED", "true", "app.web.disabled", json!(true)),
    ];
    for (name, text, expression, expected) in table {
        let loader = layered(base, "").environment([(name, text), ("MYSELF", "1"), ("OTHER_APP_WEB_IMAGE", "x")]);
        assert_eq!(read(&loader, expression), expected, "{name}");
        assert!(loader.load("c").unwrap().warnings().is_empty(), "{name}");
    }
}

#[test]
fn a_variant_is_chosen_by_its_name_and_then_given_its_fields() {
    let sink = |auth: &str| service(&[("c/main.xcl", &format!("sink \"http\" \"a\" {{\n  url = \"u\"\n  {auth}\n}}"))]);
    let fields = [("MY_SINK_HTTP_A_AUTH_USER", "ops"), ("MY_SINK_HTTP_A_AUTH_PASSWORD", "hunter2")];
    let variant = [("MY_SINK_HTTP_A_AUTH", "basic")];
    let table = [
        sink("").environment(fields.into_iter().chain(variant)),
        sink("auth \"anonymous\" {}").environment(fields.into_iter().chain(variant)),
        sink("auth = \"basic\"").environment(fields),
        sink("")
            .set("sink.http.a.auth", "basic")
            .set("sink.http.a.auth.user", "ops")
            .set("sink.http.a.auth.password", "p"),
    ];
    for loader in table.map(|loader| loader.env_prefix("MY")) {
        let expected = json!({ "type": "basic", "user": "ops", "password": "(sensitive)" });
        assert_eq!(read(&loader, "sink.http.a.auth"), expected);
        assert!(loader.load("c").unwrap().warnings().is_empty());
    }
    let other = sink("auth = \"anonymous\"").set("sink.http.a.auth.password", "hunter2").load("c").unwrap_err();
    assert_has(&other, &["there is nothing to set inside `sink.http.a.auth`"]);
    assert_lacks(other, &["hunter2"]);
}

#[test]
fn two_underscores_settle_an_ambiguous_name() {
    let loader = service(&[(
        "c/main.xcl",
        "transform \"a\" {\n  inputs = []\n  b_c = 1\n}\ntransform \"a_b\" {\n  inputs = []\n  c = 1\n}",
    )]);
    let with = |name: &str| loader.clone().env_prefix("my_").environment([(name, "2")]);
    assert_has(with("MY_TRANSFORM_A_B_C").load("c").unwrap_err(), &["`transform.a.b_c` and `transform.a_b.c`", "`__`"]);
    assert_eq!(read(&with("MY_TRANSFORM_A__B_C"), "[transform.a.b_c, transform.a_b.c]"), json!([2, 1]));
    assert_eq!(read(&with("MY_TRANSFORM_A_B__C"), "[transform.a.b_c, transform.a_b.c]"), json!([1, 2]));
}

#[test]
fn set_keeps_types_and_the_last_one_wins() {
    let loader = layered("replicas = 2", "").environment([("MY_APP_WEB_REPLICAS", "3")]);
    let loader = loader.set("app.web.replicas", 4).set_text("app[\"web\"].replicas", "5");
    let loader =
        loader.set("app.web.labels[\"a.b\"]", "${x}").set("app.web.site.new.weight", 1).set("app.web.ports", [1, 2]);
    let loader = loader.set("app.web.ports[1]", 3).set("app.web.quota.cpu", 1).set("app.web.quota.memory", 2);
    let all = "[app.web.replicas, app.web.labels, app.web.site.new.weight, app.web.ports, app.web.quota.memory]";
    assert_eq!(read(&loader, all), json!([5, { "a.b": "${x}" }, 1, [1, 3], 2]));
    assert_eq!(read(&loader.clone().set("app.web.replicas", Value::default()), "app.web.replicas"), 1);
    assert_eq!(problems(loader.set("app.web.replicas", f64::NAN).load("c")), [("invalid_value", 0)]);

    let computed = layered("quota = merge({ cpu = 1 }, { memory = 2 })", "").set("app.web.quota.cpu", 2);
    assert_has(computed.load("c").unwrap_err(), &["cannot set `app.web.quota.cpu`", "as a whole"]);
}

#[test]
fn no_layer_shows_a_secret() {
    let errors: [Result<_, Error>; 7] = [
        layered("", "").environment([("MY_APP_WEB_PINS", "hunter2")]).load("c"),
        layered("", "").environment([("MY_APP_WEB_PINS", "[hunter2]")]).load("c"),
        layered("", "").environment([("MY_APP_WEB_PINS", "[tonumber(\"hunter2\")]")]).load("c"),
        layered("", "").set("app.web.pins", ["hunter2"]).load("c"),
        layered("", "").set("app.web.pasword", "hunter2").load("c"),
        layered("password = \"hunter2\" ?", "password = \"other\"").load("c"),
        apps(&[
            ("c/main.xcl", "variable \"key\" { sensitive = true }"),
            ("prod.xcl", "variable \"key\" { default = tonumber(\"hunter2\") }"),
        ])
        .overlay("prod.xcl")
        .load("c"),
    ];
    for error in errors.map(Result::unwrap_err) {
        assert_lacks(format!("{error} {}", json!(error.diagnostics())), &["hunter2"]);
    }
    assert_lacks(format!("{:?}", apps(&[]).set("app.web.password", "hunter2")), &["hunter2"]);
}

#[test]
fn many_blocks_are_merged_and_matched() {
    let blocks =
        |replicas| (0..5000).map(|n| format!("app \"a{n}\" {{ replicas = {replicas} }}\n")).collect::<String>();
    let names = (0..5000).step_by(2).map(|n| (format!("MY_APP_A{n}_IMAGE"), "x"));
    let loader = apps(&[("c/main.xcl", &blocks(1)), ("prod.xcl", &blocks(2))]).overlay("prod.xcl").environment(names);
    let config = loader.load("c").unwrap();
    assert_eq!(config.all::<App>().filter(|(_, app)| app.replicas == 2 && app.image.is_some()).count(), 2500);
}

proptest! {
    #![proptest_config(crate::properties::seeded(200))]

    #[test]
    fn a_damaged_overlay_is_reported_inside_its_file(cut in 0..160usize, length in 0..12usize, junk in "[\"{}$%\\[é= \n]{0,2}") {
        let whole = web("image = \"%{ if true }${upper(\"é\")}%{ endif }\";route \"a\" {;weight = [for n in [1] : n][0];};site \"b\" { path = <<EOT;x;EOT;}");
        let kept = whole.chars().take(cut).chain(junk.chars()).chain(whole.chars().skip(cut + length));
        let overlay: String = kept.collect();
        let loader = apps(&[("c/main.xcl", &web("route \"a\" {}")), ("prod.xcl", &overlay)]).overlay("prod.xcl");
        for found in loader.load("c").err().iter().flat_map(Error::diagnostics) {
            prop_assert_eq!(found.file(), Some("prod.xcl".as_ref()), "{}", found);
            prop_assert!(found.end_line() <= Some(overlay.split('\n').count()), "{}", found);
        }
    }
}
