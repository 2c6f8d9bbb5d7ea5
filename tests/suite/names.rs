//! Names that are any text, references by keyword, and the spellings of a duration.

use std::time::Duration;

use xcl::{Address, Block, Entity, Loader, Registry, from_str};

use crate::support::{assert_has, loader_for, problems};

#[derive(Debug, Clone, Entity)]
#[xcl(any_name)]
struct Upstream {
    #[xcl(label)]
    name: String,
    #[xcl(default = 80)]
    port: u16,
}

#[derive(Debug, Clone, Entity)]
#[xcl(any_name, tag = "category")]
enum Plugin {
    Limit,
    Cache,
}

#[derive(Debug, Clone, Entity)]
struct Location {
    #[xcl(label)]
    name: String,
    #[xcl(to = "plugin", optional)]
    plugins: Vec<Address>,
    upstream: Option<xcl::Ref<Upstream>>,
}

fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.register::<Upstream>("upstream").unwrap();
    registry.register::<Plugin>("plugin").unwrap();
    registry.register::<Location>("location").unwrap();
    registry
}

fn loader(text: &str) -> Loader {
    loader_for(registry(), &[("main.xcl", text)])
}

const PROXY: &str = r#"
upstream "api.example.com" {}
upstream "8080" { port = upstream["api.example.com"].port + 1 }
plugin "limit" "10/s" {}
location "root" {
  plugins    = [plugin.limit["10/s"]]
  upstream   = upstream["8080"]
  depends_on = [plugin.limit["10/s"], upstream["api.example.com"]]
}
"#;

#[test]
fn a_name_may_be_any_text() {
    let config = loader(PROXY).set("upstream.\"api.example.com\".port", 1).load(".").unwrap();
    let addresses: Vec<String> = config.all::<Upstream>().map(|(address, _)| address.to_string()).collect();
    assert!(addresses.contains(&"upstream.\"api.example.com\"".to_owned()), "{addresses:?}");
    for address in ["upstream.\"api.example.com\"", "upstream[\"api.example.com\"]"] {
        assert_eq!(config.find::<Upstream>(address).unwrap().name, "api.example.com");
        assert_eq!(registry().address(address).unwrap().name(), Some("api.example.com"));
    }
    assert_eq!(config.find::<Upstream>("upstream.8080").unwrap().port, 2);
    assert_eq!(config.origin("upstream.8080.port").unwrap().line(), Some(3));
    let text = config.to_text(Default::default()).unwrap();
    assert!(loader(&text).load(".").unwrap().diff(&config).is_empty(), "{text}");
    let copy = Registry::from_json(&registry().to_json().unwrap()).unwrap();
    loader_for(copy, &[("main.xcl", PROXY)]).validate(".").unwrap();
    let misspelt = PROXY.replace("= upstream[\"api.example.com\"].port", "= upstream[\"api.exmaple.com\"].port");
    assert_has(loader(&misspelt).load(".").unwrap_err(), &["`upstream[\"api.exmaple.com\"]` is not declared"]);
    for refused in ["upstream \"a\\nb\" {}", "upstream \"\" {}", "location \"a.b\" {}"] {
        assert_eq!(problems(loader(refused).load(".")), [("label", 1)]);
    }
}

#[test]
fn to_takes_the_entities_of_one_keyword() {
    let text = PROXY.replace("= [plugin.limit[\"10/s\"]]", "= [upstream[\"8080\"]]");
    assert_has(loader(&text).load(".").unwrap_err(), &["expected an entity of type plugin", "upstream"]);
    assert_has(registry().docs(), &["reference to plugin"]);
}

#[test]
fn a_duration_has_the_spellings_of_humantime() {
    #[derive(Debug, Block)]
    struct Wait {
        time: Duration,
    }
    let read = |text| from_str::<Wait>(&format!("time = \"{text}\"")).map(|wait| wait.time.as_secs()).ok();
    let table = [("1m 30s", 90), ("2min", 120), ("1w", 604_800), ("2 hours 1 sec", 7201), ("1day", 86_400)];
    table.into_iter().for_each(|(text, seconds)| assert_eq!(read(text), Some(seconds), "{text}"));
    ["1M", "1month", "1y", "1 2s", "1m 30"].into_iter().for_each(|text| assert_eq!(read(text), None, "{text}"));
}
