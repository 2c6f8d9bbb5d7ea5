//! The formatter, the reference, templates, the graph and the schema's JSON.

use std::collections::BTreeMap;
use std::time::Duration;

use insta::assert_snapshot;
use xcl::{Block, Choice, Entity, Registry, Sensitive};
use xcl_tests::types::{Layout, Postgres, registry};

use crate::support::{assert_has, assert_lacks, loader, loader_for};

#[test]
fn the_canonical_style() {
    let table = [
        (
            "a=1\nlonger   =   2 # two\nb=3 // three\n\nc=4",
            "a      = 1\nlonger = 2 # two\nb      = 3 // three\n\nc = 4\n",
        ),
        (
            "a   \"b\"{\n\tx=[1,2,-3]\n      y={k=f (1 , g[0].h)}\nlist=[\n1,\n]\n}\n",
            "a \"b\" {\n  x = [1, 2, -3]\n  y = { k = f(1, g[0].h) }\n  list = [\n    1,\n  ]\n}\n",
        ),
        ("a=!b&&c>1?-1:x-1\n", "a = !b && c > 1 ? -1 : x-1\n"),
        ("a=[for k,v in[1]:\"${ v }  \"if k]\n", "a = [for k, v in [1] : \"${v}  \" if k]\n"),
        ("a {\nb=<<-E\n    x  =  1\n  E\n/* c\n d */\n}\n", "a {\n  b = <<-E\n    x  =  1\n  E\n  /* c\n d */\n}\n"),
        ("\u{feff}a=f([{\r\nb=1  \r\n}])\r\n", "\u{feff}a = f([{\r\n  b = 1\r\n}])\r\n"),
    ];
    table.into_iter().for_each(|(text, expected)| assert_eq!(xcl::format(text).unwrap(), expected));
}

#[derive(Clone, Choice)]
enum Level {
    /// Only <b>errors</b>.
    Quiet,
    Loud,
}

#[derive(Clone, Block)]
struct Route {
    #[xcl(label)]
    name: String,
    /// Where | it *goes*.
    to: std::net::SocketAddr,
}

fn high(port: &u16) -> Result<(), &'static str> {
    if *port > 1024 { Ok(()) } else { Err("too low") }
}

/// # A proxy
///
/// It forwards `requests`.
#[derive(Clone, Entity)]
struct Proxy {
    #[xcl(label)]
    name: String,
    /// The port to listen on.
    #[xcl(validate = high, replace)]
    port: u16,
    level: Level,
    #[xcl(default = "30s", alias = "wait")]
    timeout: Duration,
    #[xcl(default = "hunter2")]
    key: Sensitive<String>,
    #[xcl(deprecated = "use `timeout`")]
    seconds: Option<u32>,
    database: Postgres,
    #[xcl(block)]
    route: BTreeMap<String, Route>,
    #[xcl(computed, volatile)]
    url: Option<String>,
}

fn proxies() -> Registry {
    let mut registry = Registry::new();
    registry.register::<Proxy>("proxy").unwrap();
    registry.register::<Postgres>("database.postgres").unwrap();
    registry.register::<Layout>("layout").unwrap();
    registry.documented_function("twice", "The text, two times.", |text: String| text.repeat(2)).unwrap();
    registry
}

#[test]
fn the_reference_has_every_type_and_no_markup_of_the_users() {
    let docs = proxies().docs();
    assert_has(&docs, &["`substr(text: string, offset: number, length: number)`"]);
    assert_snapshot!(docs.split("\n### Strings").next().unwrap());
}

#[test]
fn a_template_validates_as_it_stands() {
    let names = [
        "app",
        "database.postgres",
        "database.mysql",
        "job",
        "cache",
        "runner",
        "secret",
        "layout",
        "variable",
        "output",
        "module",
    ];
    for (registry, name) in names.map(|name| (registry().unwrap(), name)).into_iter().chain([(proxies(), "proxy")]) {
        let text = registry.template(name).unwrap();
        assert_lacks(&text, &["disabled = true"]);
        loader_for(registry, &[("a.xcl", &text)]).validate(".").unwrap();
    }
    assert_snapshot!(proxies().template("proxy").unwrap());
    assert_has(proxies().template("prxy").unwrap_err(), &["did you mean `proxy`?"]);
}

#[test]
fn a_template_that_no_sample_fits_is_disabled() {
    #[derive(Clone, Entity)]
    struct Picky {
        #[xcl(from_str)]
        address: std::net::SocketAddrV6,
    }
    let mut registry = Registry::new();
    registry.register::<Picky>("picky").unwrap();
    let text = registry.template("picky").unwrap();
    assert_has(&text, &["disabled = true", "(required: string (SocketAddrV6))"]);
    loader_for(registry, &[("a.xcl", &text)]).validate(".").unwrap();
}

#[test]
fn the_graph_has_clusters_and_labels_that_stay_text() {
    let main = "module \"m\" {\n  source = \"m\"\n  variables = { v = cache.c.location }\n}\ncache \"c\" { location = 1 }\n\
        app \"a\" {\n  image = 1\n  listener \"\\\"]<b>|\" { port = module.m.output.o }\n}\n";
    let preview = loader(&[("a.xcl", main), ("m/a.xcl", "variable \"v\" {}\noutput \"o\" { value = variable.v }")])
        .validate(".")
        .unwrap();
    assert_snapshot!(format!("{}\n{}", preview.graph().to_dot(), preview.graph().to_mermaid()));
}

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
