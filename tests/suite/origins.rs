//! Where values and files came from, and how two configurations differ.

use std::path::Path;

use serde_json::json;
use xcl::DifferenceKind;

use crate::settings::service;
use crate::support::assert_lacks;

const BASE: &str = r#"variable "zone" { default = "a" }
variable "team" {}
variable "size" {}
directory = "/srv"
labels = {
  team = variable.team
}
api {
  port = 1000
}
sink "http" "out" {
  for_each = ["eu"]
  url      = file("url")
  retries  = 1
  encoding = { codec = "json" }
  auth "anonymous" {}
}
module "m" { source = "../m" }
output "x" { value = { a = 1 } }
"#;

#[test]
fn origin_names_the_layer_that_gave_a_value() {
    let files = [
        ("c/main.xcl", BASE),
        ("c/url", "u"),
        ("c/team.vars", "\nteam = \"t\""),
        ("m/main.xcl", "\nsink \"console\" \"in\" { inputs = [] }"),
        ("prod.xcl", "sink \"http\" \"out\" {\n  retries = null\n}\napi {\n  port = 9\n}"),
    ];
    let loader = service(&files).overlay("prod.xcl").overlay_if_present("local.xcl").env_prefix("APP");
    let loader = loader.environment([("APP_API_KEY", "k"), ("XCL_VAR_size", "1")]);
    let config = loader.set("labels.tier", "x").load("c").unwrap();
    let table = [
        ("api.port", Some("prod.xcl:5")),
        ("settings.api.port", Some("prod.xcl:5")),
        ("api.key", Some("APP_API_KEY")),
        ("api.max_clients", Some("default")),
        ("data_dir", Some("c/main.xcl:4")),
        ("directory", Some("c/main.xcl:4")),
        ("labels.team", Some("c/main.xcl:6")),
        ("labels[\"tier\"]", Some("set")),
        ("sink.http.out[\"eu\"]", Some("c/main.xcl:11")),
        ("sink.http.out[eu].url", Some("c/main.xcl:13")),
        ("sink.http.out[\"eu\"].retries", Some("default")),
        ("sink.http.out[\"eu\"].encoding.pretty", Some("default")),
        ("sink.http.out[\"eu\"].auth.type", Some("c/main.xcl:16")),
        ("module.m.sink.console.in.inputs", Some("m/main.xcl:2")),
        ("output.x.a", Some("c/main.xcl:19")),
        ("variable.zone", Some("c/main.xcl:1")),
        ("variable.team", Some("c/team.vars:2")),
        ("variable.size", Some("XCL_VAR_size")),
        ("api.prot", None),
        ("labels.other", None),
        ("sink.http.gone.url", None),
        ("", None),
    ];
    for (path, expected) in table {
        assert_eq!(config.origin(path).map(|origin| origin.to_string()).as_deref(), expected, "{path}");
    }
    let [port, key, clients] = ["api.port", "api.key", "api.max_clients"].map(|path| config.origin(path).unwrap());
    assert_eq!((port.file(), port.line(), port.is_default()), (Some(Path::new("prod.xcl")), Some(5), false));
    assert_eq!((key.environment_variable(), clients.is_default()), (Some("APP_API_KEY"), true));

    for name in ["c", "c/main.xcl", "c/url", "c/team.vars", "m", "m/main.xcl", "prod.xcl", "local.xcl"] {
        assert!(config.files().iter().any(|path| path.ends_with(name)), "{name} in {:?}", config.files());
    }
    assert_eq!(config.files().len(), 8);
}

#[test]
fn diff_tells_what_changed_and_shows_no_secret() {
    let older = r#"
        api { key = "hunter1" }
        source "file" "same" { include = ["a"] }
        source "file" "gone" { include = [] }
        sink "console" "gone" { inputs = [source.file.gone] }
        sink "http" "out" {
          url    = "u"
          inputs = [source.file.same]
          tls { ca_file = "ca.pem" }
        }
        output "key" { value = settings.api.key }
        output "whole" { value = source.file.same }
    "#;
    let newer = r#"
        output "whole" { value = source.file.same }
        output "key" { value = settings.api.key }
        sink "http" "out" {
          url    = "v"
          inputs = [source.file.same]
          tls { ca_file = "ca.pem" }
        }
        source "socket" "new" { port = 1 }
        source "file" "same" { include = ["a"] }
        api { key = "hunter2" }
    "#;
    let loader = service(&[("old/main.xcl", older), ("new/other.xcl", newer)]);
    let [older, newer] = ["old", "new"].map(|path| loader.load(path).unwrap());
    let differences = newer.diff(&older);
    let summary = |difference: &xcl::Difference| {
        let paths: Vec<&str> = difference.changes().iter().map(xcl::Change::path).collect();
        (difference.address().to_string(), difference.kind(), paths.join(" "))
    };
    let expected = [
        ("sink.console.gone", DifferenceKind::Removed, "inputs"),
        ("source.file.gone", DifferenceKind::Removed, ""),
        ("settings", DifferenceKind::Changed, "api.key"),
        ("output.key", DifferenceKind::Changed, "value"),
        ("sink.http.out", DifferenceKind::Changed, "url"),
        ("source.socket.new", DifferenceKind::Added, "port"),
    ];
    let expected = expected.map(|(address, kind, paths)| (address.to_owned(), kind, paths.to_owned()));
    assert_eq!(differences.iter().map(summary).collect::<Vec<_>>(), expected);
    let change = json!({ "path": "api.key", "old": "(sensitive)", "new": "(sensitive)", "replace": false });
    assert_eq!(json!(differences[2]), json!({ "address": "settings", "kind": "changed", "changes": [change] }));
    assert_lacks(format!("{differences:?} {}", json!(differences)), &["hunter"]);
    assert_eq!(newer.diff(&newer), []);
}
