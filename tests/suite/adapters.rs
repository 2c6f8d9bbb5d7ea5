//! YAML defaults, outranked by an HCL file, outranked by the environment.

use figment::providers::{Env, Format, Yaml};
use serde::Deserialize;

use crate::support::{Sandbox, assert_has};

#[derive(Debug, PartialEq, Deserialize)]
struct Settings {
    server: Server,
}

#[derive(Debug, PartialEq, Deserialize)]
struct Server {
    host: String,
    port: u16,
    tags: Vec<String>,
    name: String,
}

const YAML: &str = "server:\n  host: yaml\n  port: 1\n  tags: []\n  name: yaml\n";
const HCL: &str = "server {\n  port = 2 * 4000\n  tags = [\"hcl\"]\n  name = \"hcl\"\n}\n";

fn expected() -> Settings {
    Settings {
        server: Server {
            host: "yaml".to_owned(),
            port: 8000,
            tags: vec!["hcl".to_owned()],
            name: "xcl-tests".to_owned(),
        },
    }
}

#[test]
fn with_config() {
    use config::{Config, Environment, File, FileFormat};
    use xcl::config::Hcl;
    let sandbox = Sandbox::new(&[("app.hcl", HCL), ("bad.hcl", "a = var.x")]);
    let environment = Environment::with_prefix("APP")
        .separator("_")
        .source(Some([("APP_SERVER_NAME".to_owned(), "xcl-tests".to_owned())].into()));
    let defaults = || Config::builder().add_source(File::from_str(YAML, FileFormat::Yaml));
    let file = |name| File::new(sandbox.path(name).to_str().unwrap(), Hcl);
    for layered in [
        defaults().add_source(file("app")),
        defaults().add_source(File::from_str(HCL, Hcl)),
        defaults().add_source(HCL.parse::<xcl::Document>().unwrap()),
    ] {
        assert_eq!(
            layered.add_source(environment.clone()).build().unwrap().try_deserialize::<Settings>().unwrap(),
            expected()
        );
    }
    assert_has(defaults().add_source(file("bad")).build().unwrap_err(), &["`var.x` is a reference", "bad.hcl:1:5"]);
}

#[test]
fn with_figment() {
    use figment::Figment;
    use xcl::figment::Hcl;
    let sandbox = Sandbox::new(&[("app.hcl", HCL), ("bad.hcl", "a = var.x")]);
    // Cargo sets CARGO_PKG_NAME for a test.
    let environment = Env::prefixed("CARGO_PKG_").only(&["name"]).map(|key| format!("server.{key}").into());
    let defaults = || Figment::from(Yaml::string(YAML));
    for layered in [
        defaults().merge(Hcl::file(sandbox.path("app.hcl"))),
        defaults().merge(Hcl::string(HCL)),
        defaults().merge(HCL.parse::<xcl::Document>().unwrap()),
    ] {
        assert_eq!(layered.merge(environment.clone()).extract::<Settings>().unwrap(), expected());
    }
    assert_has(
        defaults().merge(Hcl::file(sandbox.path("bad.hcl"))).extract::<Settings>().unwrap_err(),
        &["`var.x` is a reference", "bad.hcl:1:5"],
    );
}

#[test]
fn figments_number_is_no_text() {
    #[derive(Debug, Deserialize)]
    struct Release {
        version: String,
        #[serde(default)]
        pins: Vec<Option<String>>,
    }
    // This is how figment's `Env` reads a variable.
    let extract = |version: &str, pins: &str| {
        let layers = [("version", version), ("pins", pins)]
            .map(|(key, text)| (key, text.parse::<figment::value::Value>().unwrap()));
        xcl::figment::extract::<Release>(&layers.into_iter().fold(figment::Figment::new(), figment::Figment::merge))
            .map_err(|error| error.to_string())
    };
    assert_has(extract("1.10", "[]").unwrap_err(), &["version", "found a number", "quotes"]);
    assert_has(extract("v1", "[a, 007]").unwrap_err(), &["pins[1]", "found a number"]);
    let quoted = extract("\"1.10\"", "[\"007\"]").unwrap();
    assert_eq!((quoted.version.as_str(), quoted.pins), ("1.10", vec![Some("007".to_owned())]));
}
