//! Plugins made with `xcl::plugin::serve`. Each story runs with xcl as the host, and in CI with OpenTofu too.

use std::process::Command;

use serde_json::{Value as Json, json};

use super::Project;
use crate::support::{Ran, assert_has, assert_lacks};

const SITE: &str = env!("CARGO_BIN_EXE_site-plugin");
const DEPOT: &str = env!("CARGO_BIN_EXE_depot");

/// A project with one plugin. Its configurations are written for xcl, and translated for OpenTofu.
struct Host {
    project: Project,
    plugin: &'static str,
    is_tofu: bool,
}

impl Host {
    fn new(plugin: &'static str, script: &str, is_tofu: bool) -> Host {
        let host = Host { project: Project::new(""), plugin, is_tofu };
        host.install(script);
        let overrides =
            format!("provider_installation {{\n dev_overrides {{ \"example.com/test/{plugin}\" = \"plugins\" }}\n}}\n");
        host.project.files.write("tofurc", overrides);
        host
    }

    fn install(&self, script: &str) {
        self.project.install(&format!("plugins/terraform-provider-{}", self.plugin), script);
    }

    fn tofu(&self, arguments: &[&str]) -> Ran {
        Ran::of(
            self.project
                .files
                .command("tofu", arguments)
                .env("TF_CLI_CONFIG_FILE", "tofurc")
                .env("TF_CLI_ARGS", "-no-color"),
        )
    }

    fn write(&self, text: &str) {
        let name = self.plugin;
        let line = |line: &str| {
            if line.starts_with(&format!("{name}_")) {
                format!("resource {line}\n")
            } else {
                line.replace("\"default\" ", "") + "\n"
            }
        };
        let required = format!(
            "terraform {{\n required_providers {{\n {name} = {{ source = \"example.com/test/{name}\" }}\n }}\n}}\n"
        );
        self.project.files.write("main.tf", required + &text.lines().map(line).collect::<String>());
        self.project.write(text);
    }

    fn actions(&self) -> Vec<String> {
        if !self.is_tofu {
            return self.project.actions();
        }
        self.tofu(&["plan", "-out=plan"]).ok();
        let plan = self.tofu(&["show", "-json", "plan"]).json();
        let action = |change: &Json| match change["change"]["actions"].as_array().unwrap()[..] {
            [ref only] if only == "no-op" || only == "read" => None,
            [ref only] => Some(format!("{} {}", only.as_str()?, change["address"].as_str()?)),
            _ => Some(format!("replace {}", change["address"].as_str()?)),
        };
        let mut actions: Vec<String> =
            plan["resource_changes"].as_array().into_iter().flatten().filter_map(action).collect();
        actions.sort();
        actions
    }

    fn apply(&self) -> Ran {
        if self.is_tofu { self.tofu(&["apply", "-auto-approve"]) } else { self.project.apply() }
    }

    /// Applies a configuration as `Project::step` does, and gives all that the apply has printed.
    fn step(&self, text: &str, actions: &[&str]) -> String {
        self.write(text);
        assert_eq!(self.actions(), actions);
        let Ran { status, out, err } = self.apply();
        assert_eq!((status, self.actions()), (0, Vec::new()), "{out}{err}");
        out + &err
    }

    fn failure(&self, text: &str) -> String {
        self.write(text);
        self.apply().fails(1)
    }

    fn output(&self) -> Json {
        match self.is_tofu {
            true => self.tofu(&["output", "-json", "result"]).json(),
            false => self.project.run(&["output", "result", "--json"]).json()["output.result"].take(),
        }
    }

    fn destroy(&self) {
        if self.is_tofu { self.tofu(&["destroy", "-auto-approve"]) } else { self.project.run(&["destroy", "--yes"]) }
            .ok();
    }
}

const A_SITE: &str = r#"
site_directory "root" {
  name = "root"
  path = "site"
}
site_password "database" { name = "database" }
site_file "environment" {
  name    = "environment"
  path    = "${site_directory.root.absolute}/service.env"
  content = "PASSWORD=${site_password.database.value} PORT=${site_server.web.port}"
}
site_server "web" {
  name     = "web"
  greeting = "Hello"
  lifecycle { create_before_destroy = true }
}
output "result" { value = [site_server.web.port, site_password.database.length] }
"#;

fn greeting(port: &Json) -> Option<String> {
    use std::io::Write;
    let mut stream = std::net::TcpStream::connect(("127.0.0.1", port.as_u64().unwrap() as u16)).ok()?;
    stream.write_all(b"GET / HTTP/1.0\r\n\r\n").ok()?;
    Some(std::io::read_to_string(stream).ok()?.lines().last()?.to_owned())
}

fn the_site_is_made_changed_and_destroyed(is_tofu: bool) {
    let host = Host::new("site", &format!("exec {SITE}"), is_tofu);
    let all = [
        "create site_directory.root",
        "create site_file.environment",
        "create site_password.database",
        "create site_server.web",
    ];
    let mut shown = host.step(A_SITE, &all);
    let first = host.output();
    assert_eq!((greeting(&first[0]).as_deref(), &first[1]), (Some("Hello"), &json!(24)));
    let written = host.project.files.read("site/service.env");

    host.project.files.write("site/service.env", "tampered");
    shown += &host.step(A_SITE, &["update site_file.environment"]);
    assert_eq!(host.project.files.read("site/service.env"), written);
    shown += &host.step(&A_SITE.replace("Hello", "Hi"), &["replace site_server.web", "update site_file.environment"]);
    let second = host.output();
    assert_eq!([greeting(&first[0]), greeting(&second[0])], [None, Some("Hi".to_owned())]);
    assert_lacks(shown, &[&written["PASSWORD=".len()..][..24]]);

    host.destroy();
    assert!(!host.project.files.path("site").exists() && greeting(&second[0]).is_none());
}

const SETTINGS: &str = "provider \"depot\" \"default\" {\n directory = \"store\"\n key = \"hunter2\"\n}\n";

const A_PARCEL: &str = r#"
depot_parcel "a" {
  name     = "books"
  content  = "one"
  keep_for = "90s"
  tags     = ["b", "a"]
  extra    = tolist(["x"])
  sender   = { city = "Ulm", pin = "hunter2" }
  stop { city = "Bonn" }
  seal "ada" {}
}
data "depot_shelf" "all" { depends_on = [depot_parcel.a] }
output "result" {
  value = [
    depot_parcel.a.weight, depot_parcel.a.size, depot_parcel.a.sender.country, depot_parcel.a.stop[0].code,
    depot_parcel.a.seal["ada"].text, data.depot_shelf.all.parcels, provider::depot::postage(250),
  ]
}
"#;

fn depot(is_tofu: bool) -> Host {
    let host = Host::new("depot", &format!("exec {DEPOT}"), is_tofu);
    std::fs::create_dir(host.project.files.path("store")).unwrap();
    host
}

fn settings_blocks_lookups_and_functions_are_served(is_tofu: bool) {
    let (host, text) = (depot(is_tofu), SETTINGS.to_owned() + A_PARCEL);
    let shown = host.step(&text, &["create depot_parcel.a"]);
    assert_has(&shown, &["the depot closes at noon"]);
    assert_eq!(host.output(), json!([3, 3, "DE", "BONN", "sealed by ada", 1, 3]));
    host.project.files.write("store/books", "");
    host.step(&text, &["update depot_parcel.a"]);
    host.step(&text.replace("90s", "1m30s"), &[]);
    host.step(&text.replace("\"one\"", "\"three\"\nweight = 4"), &["update depot_parcel.a"]);
    assert_eq!(host.output(), json!([4, 5, "DE", "BONN", "sealed by ada", 1, 3]));
    host.step(&text.replace("Bonn", "Kiel"), &["replace depot_parcel.a"]);
    host.step(&text.replace("Bonn", "Kiel").replace("books", "toys"), &["replace depot_parcel.a"]);
    assert_eq!((host.project.files.read("store/toys").as_str(), host.output()[5].as_u64()), ("one", Some(1)));
    host.destroy();
    assert!(!host.project.files.path("store/toys").exists());
}

fn failures_claim_only_what_was_made(is_tofu: bool) {
    let host = depot(is_tofu);
    let parcel = |body: &str| format!("{SETTINGS}depot_parcel \"a\" {{\n name = \"a\"\n {body}\n}}\n");
    assert_has(host.failure(&parcel("content = \"x\"\nweight = 31")), &["it is too heavy", "weight = 31"]);
    assert_has(host.failure(&parcel("content = \"refused\"")), &["the depot is closed"]);
    let report = host.failure(&parcel("content = \"panic\""));
    assert_has(&report, &["the key (sensitive) is wrong"]);
    assert_eq!(host.actions(), ["create depot_parcel.a"]);
    assert_has(host.failure(&parcel("content = \"half\"")), &["the label fell off"]);
    host.step(&parcel("content = \"whole\""), &["replace depot_parcel.a"]);
}

fn a_structs_upgrade_serves(is_tofu: bool) {
    let host = depot(is_tofu);
    host.step(&format!("{SETTINGS}depot_note \"a\" {{ kilos = 2 }}"), &["create depot_note.a"]);
    host.install(&format!("DEPOT=second exec {DEPOT}"));
    host.step(&format!("{SETTINGS}depot_note \"a\" {{ grams = 2000 }}"), &[]);
}

macro_rules! with_both_hosts {
    ($($story:ident)*) => {
        mod to_xcl {$(
            #[test]
            fn $story() {
                super::$story(false)
            }
        )*}

        mod to_opentofu {$(
            #[test]
            #[ignore = "needs `tofu` on the PATH"]
            fn $story() {
                super::$story(true)
            }
        )*}
    };
}

with_both_hosts! {
    the_site_is_made_changed_and_destroyed
    settings_blocks_lookups_and_functions_are_served
    failures_claim_only_what_was_made
    a_structs_upgrade_serves
}

#[test]
fn what_the_protocol_cannot_express_is_refused_by_name() {
    let start = |variant: &str| Ran::of(Command::new(DEPOT).env("DEPOT", variant)).fails(1);
    assert_has(start("unservable"), &["`odd` takes any attribute into `others`", "`odd.parcel` is a reference"]);
    assert_has(start("misnamed"), &["`stock.count` has a name that OpenTofu keeps for itself"]);
    assert_has(start(""), &["This is the plugin `depot`"]);
    let project = Project::new("").with("depot", &format!("DEPOT=misnamed exec {DEPOT}"));
    assert_has(project.run(&["validate", "."]).fails(1), &["`stock.count`"]);
}
