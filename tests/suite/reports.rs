//! Reports, as a user reads them.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::{assert_has, assert_lacks, load, loader};

#[test]
fn mistakes_of_every_kind() {
    let text = r#"variable "region" {
  description = "Where it runs"
}

app "web" {
  replcas = 3
  port    = 70000
  tags    = ["edge", cache.sesions.location]
  host    = substr("abc", "one", 2)

  listener "http" {
    port = 80
  }
  listener "http" {
    port = 81
  }
  volume {
    source = ["/tmp"]
  }
}

cache "sessions" {
  location = cache.old.location
}

cache "old" {
  disabled = true
}

cache "old" {}

databse "postgres" "main" {}
"#;
    assert_snapshot!(load(text).unwrap_err());
}

#[test]
fn a_cycle_shows_each_reference_on_it() {
    let files = [
        ("a.xcl", "app \"web\" {\n  image = app.api.image\n}\n"),
        (
            "b.xcl",
            "app \"api\" {\n  image      = \"x\"\n  depends_on = [\"cache.hot\"]\n}\n\ncache \"hot\" {\n  location = app.web.image\n}\n",
        ),
    ];
    let error = loader(&files).validate(".").unwrap_err();
    assert_eq!(error.to_string(), loader(&files).load(".").unwrap_err().to_string());
    assert_snapshot!(error);
}

#[test]
fn syntax_errors() {
    assert_snapshot!(load("app \"web\" {\n  image = 'nginx'\n  tags  = [\n    \"a\"\n    \"b\",\n  ]\n  host  = \"web\n}\n\ncache \"x\"\n{\n  \"location\" = \"y\",\n}\n").unwrap_err());
}

#[test]
fn excerpts_hide_what_may_be_a_secret() {
    let text = "app \"web\" {\n  image = \"x\"\n  token = \"s3cret${variable.gone}s3cret\" # was s3cret\n  tokne = 53017\n}\n\
        app \"api\" {\n  image = \"x\"\n  token = s3cret\n  host  = upper(sensitive(\"s3cret\"))\n}\n\
        app \"old\" {\n  image = \"x\"\n  token = \"s3\"cret\"\n}\n";
    let error = loader(&[("main.xcl", text), ("a.vars", "key = \"s3cret\"\n")]).load(".").unwrap_err();
    assert_lacks(
        format!("{error} {:?} {}", error.diagnostics(), json!(error.diagnostics())),
        &["s3", "cret\"", "53017"],
    );
    assert_snapshot!(error);
}

#[test]
fn a_secret_without_its_quotes_is_hidden_too() {
    for written in ["hvs.hunter2", "hunter2.x[0]", "\"Xy7${hunter2.x}\"", "\"${hunter2}\""] {
        let field = load(&format!("app \"web\" {{\n  image = \"x\"\n  token = {written}\n}}\n"));
        let files = [("main.xcl", "variable \"t\" { sensitive = true }"), ("a.vars", &format!("t = {written}"))];
        for error in [field.unwrap_err(), loader(&files).load(".").unwrap_err()] {
            assert_has(&error, &["names nothing"]);
            assert_lacks(format!("{error} {}", json!(error.diagnostics())), &["hunter2", "hvs", "Xy7"]);
        }
    }
}

#[test]
fn habits_from_elsewhere_get_advice() {
    let table = [
        ("output \"x\" { value = var.port }", "did you mean `variable.port`?"),
        ("output \"x\" { value = \"${HOME}/x\" }", "write `$${HOME}`"),
        ("output \"x\" {\n  value = 1\n  sensitive = true\n}", "value = sensitive(…)"),
        ("app \"x\" {\n  image = \"x\"\n  token = var.token\n}", "start it with `variable`?"),
        ("app \"x\" {\n  image = app.x.host\n}", "cannot refer to itself"),
    ];
    table.into_iter().for_each(|(text, advice)| assert_has(load(text).unwrap_err(), &[advice]));
    let config = load("app \"x\" { image = \"x\" }").unwrap();
    assert_has(config.value("app.x.image").unwrap_err(), &["is a part of `app.x`"]);
    assert_has(config.value("app").unwrap_err(), &["only the start of an address"]);
}

#[test]
fn a_diagnostic_serializes_under_the_names_of_its_accessors() {
    let error = load("app \"web\" {\n  imgae = \"x\"\n}\n").unwrap_err();
    let expected = json!([{
        "severity": "error", "code": "unknown_attribute", "message": "unknown attribute `imgae`", "file": "main.xcl", "line": 2, "column": 3,
        "end_line": 2, "end_column": 8, "entity": "app.web", "field": "imgae",
        "labels": [{ "message": "", "file": "main.xcl", "line": 2, "column": 3, "end_line": 2, "end_column": 8 }],
        "notes": ["did you mean `image`?"],
        "fixes": [{ "message": "write `image`", "edits": [{ "file": "main.xcl", "start": 14, "end": 19, "text": "image" }] }],
    }]);
    assert_eq!(json!(error.diagnostics()), expected);
    assert_eq!(format!("{error:?}"), error.to_string());
}

#[test]
fn control_characters_stay_text() {
    let report =
        load("app \"w\x1b[2J\" {\n  image = \"x\"\n  port = \"\x1b]0;t\x07\u{202e}\"\n}\n").unwrap_err().to_string();
    assert_lacks(&report, &["\x1b", "\x07", "\u{202e}"]);
    assert_has(&report, &["\\u{1b}[2J"]);
}

#[test]
fn a_report_shows_a_hundred_problems_and_counts_the_rest() {
    let error = load(
        &(0..500)
            .map(|i| format!("cache \"node{i}\" {{\n  location = cache.nod{i}.location\n}}\n"))
            .collect::<String>(),
    )
    .unwrap_err();
    assert_eq!(error.diagnostics().len(), 500);
    assert_eq!(error.to_string().matches("error[").count(), 100);
    assert_has(&error, &["500 problems, of which 100 are shown"]);
    assert_eq!(error.diagnostics()[417].notes(), ["did you mean `cache.node417`?"]);
}
