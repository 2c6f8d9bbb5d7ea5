//! The program's own rules, and the reports for what it finds.

use insta::assert_snapshot;
use xcl::{Config, Finding, Severity};
use xcl_tests::pipeline::{self, Auth, Sink};

use crate::support::{assert_has, assert_lacks, loader_for, problems};

const TEXT: &str = r#"sink "http" "out" {
  url      = "https://logs.example"
  fallback = sink.console.tty
  encoding = {
    codec = "csv"
    fields = [
      "a",
      "b",
    ]
  }
  auth "bearer" {
    token = "hunter2"
  }
  check "tcp" "open" {
    disabled = true
    port     = 1
  }
  check "http" "open" {
    path = "/up"
  }
}
sink "console" "tty" {}
"#;

fn loader(rule: fn(&Config) -> Vec<Finding>) -> xcl::Loader {
    let mut registry = pipeline::registry().unwrap();
    registry.rule(rule);
    loader_for(registry, &[("main.xcl", TEXT)])
}

fn address(text: &str) -> xcl::Address {
    pipeline::registry().unwrap().address(text).unwrap()
}

#[test]
fn a_finding_stands_at_its_attribute_or_at_the_nearest_thing_that_is_written() {
    let config = loader(|_| Vec::new()).load(".").unwrap();
    let table = [
        ("url", 2),
        ("", 1),
        ("name", 1),
        ("retries", 1),
        ("tls.ca_file", 1),
        ("no.such[field", 1),
        ("encoding.delimiter", 4),
        ("encoding.fields", 6),
        ("encoding.fields[1]", 8),
        ("auth", 11),
        ("auth.header", 11),
        ("auth.token", 12),
        ("check[\"open\"]", 18),
        ("check[\"open\"].path", 19),
    ];
    for (path, line) in table {
        let error = config.report([Finding::error(&address("sink.http.out"), path, "wrong")]);
        assert_lacks(&error, &["hunter2"]);
        assert_eq!(problems::<()>(Err(error)), [("validation", line)], "{path}");
    }
}

#[test]
fn a_report_has_every_place_and_no_secret() {
    let config = loader(|_| Vec::new()).load(".").unwrap();
    let out = address("sink.http.out");
    let Some(Sink::Http { auth: Some(Auth::Bearer(bearer)), .. }) = config.get(&out) else { panic!("no token") };
    let findings = [
        Finding::warning(&address("sink.console.gone"), "inputs", "it has no place").also(&out, "url", "nor has this"),
        Finding::error(&out, "auth.token", format!("{} has expired", bearer.token.reveal()))
            .also(&address("sink.console.tty"), "", "events go here instead")
            .note("ask for a new token"),
    ];
    assert_snapshot!(config.report(findings));
}

#[test]
fn rules_run_in_load_and_in_validate() {
    let warns = loader(|config| {
        config.all::<Sink>().map(|(address, _)| Finding::warning(address, "inputs", "nothing leads here")).collect()
    });
    let (config, preview) = (warns.load(".").unwrap(), warns.validate(".").unwrap());
    for warnings in [config.warnings(), preview.warnings()] {
        let found: Vec<_> = warnings.iter().map(|found| (found.severity(), found.line())).collect();
        assert_eq!(found, [(Severity::Warning, Some(1)), (Severity::Warning, Some(22))]);
    }

    let refuses = loader(|config| {
        let edges = config.graph().edges().filter(|(_, _, field)| *field == "fallback");
        edges.map(|(from, to, field)| Finding::error(from, field, format!("{to} is too slow"))).collect()
    });
    assert_has(refuses.validate(".").unwrap_err(), &["sink.console.tty is too slow"]);
    assert_eq!(problems(refuses.load(".")), [("validation", 3)]);
}
