//! Real providers: random, local, null, tls, time and postgresql, in the directory that `XCL_TEST_PLUGINS` names.

use std::process::Command;

use serde_json::json;

use super::{Project, ended, eventually, is_running, signal};
use crate::docs::{fenced, read};
use crate::support::{Ran, assert_has, assert_lacks};

/// A project with these providers, each behind a script that notes its process id.
fn project(names: &[&str], text: &str) -> Project {
    let directory = std::env::var("XCL_TEST_PLUGINS").expect("XCL_TEST_PLUGINS names the providers");
    names.iter().fold(Project::new(text), |project, name| {
        let found =
            Ran::of(Command::new("find").args([&directory, "-name", &format!("terraform-provider-{name}_*")])).ok();
        project.with(name, &format!("exec {}", found.trim()))
    })
}

#[test]
#[ignore = "needs XCL_TEST_PLUGINS"]
fn the_manuals_example_is_made_drifts_and_goes() {
    let (page, project) = (read("docs/plugins.md"), project(&["random", "local", "time"], ""));
    let examples = fenced(&page, "hcl");
    examples.iter().for_each(|example| assert_eq!(xcl::format(example).unwrap(), *example));
    project.step(examples[0], &["create local_file.env", "create random_password.app", "create random_pet.name"]);
    let written = project.files.read("out/app.env");
    assert_lacks(project.run(&["state", "pull"]).ok(), &[written.trim().rsplit('=').next().unwrap()]);
    std::fs::remove_file(project.files.path("out/app.env")).unwrap();
    project.step(examples[0], &["create local_file.env"]);
    assert_eq!(project.files.read("out/app.env"), written);
    project.step(&examples[0].replace("= 24", "= 30"), &["replace local_file.env", "replace random_password.app"]);
    project.run(&["destroy", "--yes"]).ok();
    assert!(!project.files.path("out/app.env").exists());

    let project = super::peers::project(&["random", "local", "time", "postgresql"], &examples[1..4].concat());
    project.run(&["validate", "."]).ok();
}

#[test]
#[ignore = "needs XCL_TEST_PLUGINS"]
fn certificates_lookups_imports_and_functions() {
    let text = r#"
        tls_private_key "k" { algorithm = "ED25519" }
        tls_self_signed_cert "c" {
          private_key_pem       = tls_private_key.k.private_key_pem
          validity_period_hours = 24
          allowed_uses          = ["server_auth"]
          subject { common_name = "a" }
        }
        data "tls_certificate" "c" { content = tls_self_signed_cert.c.cert_pem }
        time_static "t" { rfc3339 = "2020-02-12T06:36:13Z" }
        random_integer "n" {
          min = 1
          max = 50
        }
        import {
          to = random_integer.n
          id = "15,1,50"
        }
        null_resource "each" {
          for_each = toset([provider::time::rfc3339_parse("2020-02-12T06:36:13Z").month_name])
          triggers = { n = random_integer.n.result, key = tls_private_key.k.private_key_pem }
        }
        output "o" { value = [data.tls_certificate.c.certificates[0].subject, time_static.t.year, null_resource.each["February"].triggers] }
    "#;
    let project = project(&["tls", "time", "random", "null"], "");
    let created = [
        "create null_resource.each[\"February\"]",
        "create time_static.t",
        "create tls_private_key.k",
        "create tls_self_signed_cert.c",
    ];
    project.step(text, &[&created[..], &["import random_integer.n"]].concat());
    assert_eq!(
        project.run(&["output", "--json"]).json()["output.o"],
        json!(["CN=a", 2020, { "key": "(sensitive)", "n": "15" }])
    );
    assert_lacks(project.run(&["state", "pull"]).ok(), &["PRIVATE KEY"]);
    project.step(&text.replace("\"a\"", "\"b\""), &["replace tls_self_signed_cert.c"]);
    project.write(&text.replace("ED25519", "ED1"));
    assert_has(project.run(&["plan", "."]).fails(1), &["main.xcl:2:", "value must be one of"]);
    project.run(&["destroy", "--yes"]).ok();
}

#[test]
#[ignore = "needs XCL_TEST_PLUGINS and XCL_TEST_POSTGRES"]
fn a_generated_password_logs_in_and_shows_nowhere() {
    let port = url::Url::parse(&std::env::var("XCL_TEST_POSTGRES").unwrap()).unwrap().port().unwrap();
    let text = format!(
        r#"
        provider "postgresql" "default" {{
          host     = "127.0.0.1"
          port     = {port}
          username = "postgres"
        }}
        random_password "app" {{
          length  = 24
          special = false
        }}
        postgresql_role "app" {{
          name     = "plugged"
          login    = true
          roles    = ["with_password"]
          password = random_password.app.result
        }}
        postgresql_role "batch" {{
          name                = "plugged_batch"
          login               = true
          roles               = ["with_password"]
          password_wo         = "written-only"
          password_wo_version = "1"
        }}
        postgresql_schema "app" {{
          name  = "plugged"
          owner = postgresql_role.app.name
        }}
        output "password" {{ value = random_password.app.result }}
        "#
    );
    let project = project(&["postgresql", "random"], &text);
    let log_in = |user: &str, password: &str| {
        postgres::Client::connect(
            &format!("host=127.0.0.1 port={port} dbname=postgres user={user} password={password}"),
            postgres::NoTls,
        )
        .is_ok()
    };
    let apply = || {
        let shown = project.run(&["apply", ".", "--yes", "--allow-destroy", "--verbose"]);
        let password = project.run(&["output", "password", "--reveal"]).ok().trim().to_owned();
        let state = project.run(&["state", "pull"]).ok() + &project.run(&["plan", ".", "--json"]).ok();
        assert_lacks(shown.err.clone() + &shown.ok() + &state, &[&password, "written-only"]);
        assert_eq!(project.actions(), [""; 0]);
        password
    };
    let first = apply();
    assert!(log_in("plugged", &first) && !log_in("plugged", "wrong") && log_in("plugged_batch", "written-only"));
    project.write(&text.replace("length  = 24", "length = 30"));
    assert_eq!(project.actions(), ["replace random_password.app", "update postgresql_role.app"]);
    assert!(log_in("plugged", &apply()) && !log_in("plugged", &first));
    project.run(&["destroy", "--yes"]).ok();
    assert!(!log_in("plugged_batch", "written-only"));
}

const SLOW: &str = r#"
    local_file "first" {
      filename = "first"
      content  = "made"
    }
    time_sleep "slow" {
      create_duration = "10m"
      depends_on      = [local_file.first]
    }
"#;

/// Applies until the slow create is in state, and then cuts it off.
fn cut_off(cut: impl Fn(&Project, &str)) -> Ran {
    let project = project(&["local", "time"], SLOW);
    project.run(&["plan", "."]).ok();
    let before = project.starts().len();
    let run = project.apply_until("first");
    // Both plugins start once for the plan, and once for the apply.
    eventually(|| {
        project.starts().len() == before + 4 && project.run(&["state", "list"]).out.contains("time_sleep.slow")
    });
    cut(&project, &run.id().to_string());
    let ran = ended(run);
    eventually(|| !project.starts().iter().any(|process| is_running(process)));
    project.step(&SLOW.replace("10m", "1ms"), &["create time_sleep.slow"]);
    ran
}

#[test]
#[ignore = "needs XCL_TEST_PLUGINS"]
fn an_apply_survives_a_kill_of_the_plugin() {
    let ran = cut_off(|project, _| assert!(signal("KILL", project.starts().last().unwrap())));
    assert_has(ran.fails(1), &["cannot create time_sleep.slow: the plugin `time` has ended", "signal: 9"]);
}

#[test]
#[ignore = "needs XCL_TEST_PLUGINS"]
fn an_apply_survives_a_kill_of_xcl() {
    assert_eq!(cut_off(|_, run| assert!(signal("KILL", run))).status, -1);
}

#[test]
#[ignore = "needs XCL_TEST_PLUGINS"]
fn an_interruption_stops_the_plugins_calls() {
    assert_has(cut_off(|_, run| assert!(signal("INT", run))).fails(1), &["cannot create time_sleep.slow"]);
}

#[test]
#[ignore = "needs XCL_TEST_PLUGINS"]
fn a_short_secret_and_a_secret_key_come_back_hidden() {
    let text = r#"
        variable "word" {
          sensitive = true
          default   = "s3cr3t"
        }
        random_pet "name" {
          prefix = variable.word
        }
        data "null_data_source" "keyed" {
          inputs = { (variable.word) = "x" }
        }
        output "name" {
          value = random_pet.name.id
        }
        output "keyed" {
          value = data.null_data_source.keyed.outputs
        }
    "#;
    let project = project(&["random", "null"], text);
    let shown = project.apply().ok() + &project.run(&["output"]).ok();
    assert_has(&shown, &["name = (sensitive)", "keyed = (sensitive)"]);
    assert_lacks(shown, &["s3cr3t"]);
}
