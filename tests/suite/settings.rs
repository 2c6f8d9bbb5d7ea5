//! The root's own attributes and blocks, beside the entities and in a single file.

use xcl::{Block, Finding, Loader, Registry, Sensitive, TextOptions};
use xcl_tests::service::{Settings, registry};

use crate::support::{assert_has, assert_lacks, loader_for, problems};

pub fn service(files: &[(&str, &str)]) -> Loader {
    loader_for(registry().unwrap(), files)
}

#[derive(Debug, Block)]
#[xcl(validate = ordered)]
struct Range {
    low: u8,
    high: u8,
}

fn ordered(range: &Range) -> Result<(), &'static str> {
    if range.low <= range.high { Ok(()) } else { Err("low is above high") }
}

fn with_range(text: &str) -> Loader {
    let mut registry = Registry::new();
    registry.settings::<Range>().unwrap();
    loader_for(registry, &[("main.xcl", text)])
}

#[test]
fn a_setting_reads_another_and_an_entity_that_reads_a_third() {
    let text = r#"
        directory = "/srv/${settings.api.port}"
        tags      = source.file.own.include
        api { port = 80 }
        source "file" "own" { include = [settings.directory] }
        output "all" { value = settings.tags }
    "#;
    let config = service(&[("main.xcl", text)]).load(".").unwrap();
    assert_eq!(config.settings::<Settings>().unwrap().tags, ["/srv/80"]);
    assert_eq!(config.value("settings").unwrap().get("data_dir").unwrap().as_str(), Some("/srv/80"));
    assert_has(config.graph().to_dot(), &["settings.api", "settings.data_dir", "settings.tags"]);
    assert_lacks(config.graph().to_dot(), &["settings.retention"]);
}

#[test]
fn each_mistake_is_one_error() {
    type Expected = &'static [(&'static str, usize)];
    let table: [(&str, Expected); 9] = [
        ("low = 1", &[("missing_attribute", 1)]),
        (
            "low = 1\nhihg = 2\noutput \"x\" {\n  disabled = settings.high > 1\n  value = 1\n}",
            &[("unknown_attribute", 2)],
        ),
        ("low = 3\nhigh = 2", &[("validation", 1)]),
        ("low = 300\nhigh = settings.low", &[("invalid_value", 1)]),
        ("low = settings.high\nhigh = settings.low", &[("cycle", 1)]),
        ("low = 1\nhigh = settings.lwo", &[("reference", 2)]),
        ("low = 1\nhigh = 2\nsettings {\n}", &[("unknown_type", 3)]),
        ("low = 1\nhigh {\n}", &[("unknown_block", 2)]),
        ("output \"x\" {\n  value = 1\nlow = 1\nhigh = 2", &[("syntax", 1)]),
    ];
    for (text, expected) in table {
        assert_eq!(problems(with_range(text).load(".")), expected, "{text}");
    }
}

#[test]
fn reports_name_the_file_and_the_cure() {
    let files = [
        ("a.xcl", "tags = [\"a\"]\napi {\n}\napy {\n}\nmodule \"m\" { source = \"m\" }\n"),
        ("b.xcl", "tags = [\"b\"]\napi {\n  prot = 1\n}\ndata_dir = log_level\nstorage {\n}\n"),
        ("m/main.xcl", "retention = \"1h\"\noutput \"x\" { value = settings.tags }\n"),
    ];
    insta::assert_snapshot!(service(&files).load(".").unwrap_err());
}

#[test]
fn asking_for_other_settings_is_an_error() {
    let config = service(&[("main.xcl", "")]).load(".").unwrap();
    assert_has(config.settings::<Range>().unwrap_err(), &["not of the type Range"]);
    let without = loader_for(Registry::new(), &[("main.xcl", "")]).load(".").unwrap();
    assert_has(without.settings::<Range>().unwrap_err(), &["Registry::settings"]);
    assert_has(registry().unwrap().settings::<Range>().unwrap_err(), &["Range", "Settings"]);
}

#[test]
fn a_type_or_a_field_keeps_a_word_of_the_language() {
    #[derive(Clone, xcl::Entity)]
    struct Own {
        #[xcl(label)]
        name: String,
        size: u8,
    }
    #[derive(Block)]
    struct Inner {
        size: u8,
    }
    #[derive(Block)]
    struct Words {
        #[xcl(block)]
        import: Inner,
    }
    let mut registry = Registry::new();
    registry.register::<Own>("settings").unwrap();
    registry.settings::<Words>().unwrap();
    let text = "settings \"a\" { size = 1 }\nimport { size = settings.a.size + 1 }";
    let config = loader_for(registry, &[("main.xcl", text)]).load(".").unwrap();
    assert_eq!(config.settings::<Words>().unwrap().import.size, 2);
    assert_eq!(config.find::<Own>("settings.a").unwrap().name, "a");
}

#[test]
fn rules_see_the_settings_and_point_into_them() {
    let mut registry = registry().unwrap();
    let address = registry.address("settings").unwrap();
    registry.rule(move |config| {
        let is_low = config.settings::<Settings>().unwrap().api.port.0 < 1024;
        Vec::from_iter(is_low.then(|| Finding::error(&address, "api.port", "this port needs root")))
    });
    let files = [("c/main.xcl", "api {\n  port = 8080\n}"), ("prod.xcl", "\napi {\n  port = 80\n}")];
    let loader = loader_for(registry, &files).overlay("prod.xcl");
    for error in [loader.load("c").unwrap_err(), loader.validate("c").unwrap_err()] {
        assert_has(error, &["this port needs root", "prod.xcl:3:3"]);
    }
}

#[test]
fn configuration_text_starts_with_the_settings_and_loads_back() {
    let text = "sink \"console\" \"out\" {}\napi {\n  key = \"hunter2\"\n}\ntags = [sink.console.out.name]\n";
    let config = service(&[("main.xcl", text)]).load(".").unwrap();
    insta::assert_snapshot!(config.to_text(TextOptions::new()).unwrap());
    for references in [false, true] {
        let again = config.to_text(TextOptions::new().reveal_secrets(true).references(references)).unwrap();
        assert_eq!(service(&[("main.xcl", &again)]).load(".").unwrap().diff(&config), []);
    }
}

#[test]
fn the_tools_know_the_settings() {
    let registry = registry().unwrap();
    let template = registry.template("settings").unwrap();
    insta::assert_snapshot!(template);
    service(&[("main.xcl", &template)]).load(".").unwrap();
    assert_has(
        registry.docs(),
        &["## Settings", "Where buffers are kept.", "| `api.max_clients` | `API_MAX_CLIENTS` |"],
    );

    let detached = Registry::from_json(&registry.to_json().unwrap()).unwrap();
    let loader = loader_for(detached, &[("main.xcl", "api { port = 70000 }\nlog_level = \"warn\"")]);
    assert_eq!(problems(loader.validate(".")), [("invalid_value", 1)]);
    // A block is written for a file of its own, whatever the settings require.
    assert_lacks(with_range("").registry().template("variable").unwrap(), &["disabled"]);
}

#[derive(Debug, Block)]
struct Single {
    host: String,
    url: Option<String>,
    token: Option<Sensitive<String>>,
    #[xcl(block)]
    output: Option<Range>,
}

#[test]
fn a_single_file_has_variables_locals_and_layers() {
    let text = r#"
        variable "zone" { default = "a" }
        locals { domain = "example.com" }
        host = "${variable.zone}.${local.domain}"
        url  = "https://${settings.host}"
        output {
          low  = 1
          high = 2
        }
    "#;
    let files = [("app.conf", text), ("zone.vars", "zone = \"b\""), ("prod.xcl", "output { high = 9 }")];
    let loader = loader_for(Registry::new(), &files).environment([("APP_TOKEN", "t")]).env_prefix("APP");
    let single = loader.overlay("prod.xcl").set("output.low", 4).load_as::<Single>("app.conf").unwrap().into_inner();
    assert_eq!((single.host.as_str(), single.url.as_deref()), ("b.example.com", Some("https://b.example.com")));
    assert_eq!(single.output.map(|range| (range.low, range.high)), Some((4, 9)));
    assert_eq!(single.token.unwrap().reveal(), "t");
}

#[test]
fn a_single_file_without_variables_ignores_their_sources() {
    let files = [("app.xcl", "host = \"h\""), ("other.xcl", "?"), ("other.vars", "zone = ")];
    let loader = loader_for(Registry::new(), &files).variable("zone", 1).variables_file("missing.vars");
    assert_eq!(loader.load_as::<Single>("app.xcl").unwrap().host, "h");
    assert_eq!(problems(loader.load_as::<Single>("missing.xcl")), [("io", 0)]);
    assert_eq!(problems(loader.load_as::<Single>(".")), [("io", 0)]);
    let unknown =
        loader_for(Registry::new(), &[("app.xcl", "host = \"h\"\nstorage {\n}")]).load_as::<Single>("app.xcl");
    assert_eq!(problems(unknown), [("unknown_block", 2)]);
}
