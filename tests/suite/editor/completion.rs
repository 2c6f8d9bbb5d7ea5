//! What is offered at a place, in which order, and what it writes.

use serde_json::{Value as Json, json};

use super::{Editor, edited};

const DECLARED: &str = r#"
variable "zone" { default = "eu" }
variable "size" { default = 3 }
variable "db" {
  default = { host = "h", "read only" = true, limits = { low = 1 } }
}
variable "vault" {
  default   = { hidden_key = 1 }
  sensitive = true
}
locals {
  teams = { red = { lead = "r" } }
}
source "file" "logs" { include = [] }
sink "console" "out" {}
database "postgres" "main" { location = "l" }
runner { server = "s" }
app "web" {
  image = "i"
  listener "http" { port = 80 }
}
app "many" {
  for_each = ["a", "b"]
  image    = "i"
}
module "site" {
  source    = "./site"
  variables = { title = "t" }
}
"#;

const MODULE: &str = r#"
variable "theme" { default = "dark" }
variable "title" {}
bucket "files" {}
output "url" { value = { scheme = "https" } }
"#;

fn editor() -> Editor {
    Editor::new(&[("declared.xcl", DECLARED), ("site/main.xcl", MODULE)])
}

fn items(editor: &mut Editor) -> Vec<Json> {
    let mut items = editor.ask("completion")["items"].as_array().unwrap().clone();
    items.sort_by_key(|item| item["sortText"].as_str().unwrap().to_owned());
    items
}

/// The labels in order, those of functions aside.
fn offered(editor: &mut Editor) -> String {
    let items = items(editor);
    let labels = items.iter().filter(|item| item["kind"] != 3).map(|item| item["label"].as_str().unwrap());
    labels.collect::<Vec<_>>().join(", ")
}

/// An expectation that ends in `…` is only the start.
#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let (mut editor, mut wrong) = (editor(), String::new());
    for (text, expected) in cases {
        for text in [text.to_string(), format!("\u{feff}# ü😀\r\n{}", text.replace('\n', "\r\n"))] {
            let found = offered(editor.type_in("main.xcl", &text));
            if !expected.strip_suffix('…').map_or(found == *expected, |start| found.starts_with(start)) {
                wrong += &format!("{text:?}\n  expected {expected}\n  found    {found}\n");
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn types_subtypes_and_variants() {
    check(&[
        ("§", r#"source, source "file", source "socket", transform, sink, sink "http", sink "console", app, …"#),
        ("sink \"§\"", "http, console"),
        ("sink \"ht§", "http, console"),
        ("sink §", "http, console"),
        ("sink \"http\" \"§\"", ""),
        ("sink \"http\" \"a\" {\n  auth \"§\" {\n  }\n}", "anonymous, basic, bearer"),
        ("sink \"http\" \"a\" {\n  encoding = \"§\"\n}", "text, json, csv"),
        ("sink \"http\" \"a\" {\n  encoding = { codec = \"§\" }\n}", "text, json, csv"),
        ("log_level = \"§\"", "debug, info"),
        ("log_level = §", "debug, info, …"),
        ("app \"a\" {\n  debug = §\n}", "true, false, …"),
        ("variable \"a\" {\n  type = list(§)\n}", "string, number, bool, any"),
    ]);
}

#[test]
fn the_fields_that_are_not_written_yet() {
    check(&[
        ("source \"file\" \"a\" {\n  §\n}", "include, disabled, depends_on, for_each"),
        ("source \"file\" \"a\" {\n  disabled = false\n  de§\n  include = []\n}", "depends_on, for_each"),
        ("source \"file\" \"a\" {\n  incl§ude = []\n}", "include, …"),
        ("bucket \"a\" {\n  §", "region, disabled, depends_on, for_each, lifecycle"),
        (
            "bucket \"a\" {\n  lifecycle {\n    §\n  }\n}",
            "prevent_destroy, create_before_destroy, ignore_changes, replace_triggered_by",
        ),
        ("bucket \"a\" {\n  lifecycle {\n    ignore_changes = [§]\n  }\n}", "region"),
        ("runner {\n  §\n}", "server, listen, disabled, depends_on"),
        ("sink \"http\" \"a\" {\n  auth \"basic\" {\n    user = \"u\"\n    §\n  }\n}", "password, disabled"),
        ("sink \"http\" \"a\" {\n  encoding = { § }\n}", "codec"),
        ("sink \"http\" \"a\" {\n  encoding = { §, codec = \"csv\" }\n}", "fields, delimiter"),
        ("app \"a\" {\n  default_endpoint = { port = 1, § }\n}", "tls"),
        ("app \"a\" {\n  listener = { for n in [\"a\"] : n => { § } }\n}", "port, tls"),
        ("app \"a\" {\n  labels = { § }\n}", ""),
        ("api {\n  §\n}", "port, key, disabled"),
        ("variable \"a\" {\n  validation {\n    §\n  }\n}", "condition, error_message"),
        ("module \"m\" {\n  variables = { § }\n  source = \"./site\"\n}", "title, theme"),
        ("module \"m\" {\n  source = \"./site\"\n  variables = {\n    title = 1\n    th§\n", "theme"),
    ]);
    let mut editor = editor();
    let text = "app \"a\" {\n  health { path = \"/\" }\n  listener \"x\" { port = 1 }\n  §\n}";
    let found = offered(editor.type_in("main.xcl", text));
    assert!(found.contains("listener") && !found.contains("health") && !found.contains(" endpoint"), "{found}");
    let found = offered(editor.type_in("main.xcl", "log_level = \"info\"\n§"));
    assert!(found.contains(", api") && !found.contains("log_level"), "{found}");
    assert!(!offered(editor.type_in("site/other.xcl", "§")).contains("api"));
}

#[test]
fn references_step_by_step_with_those_that_fit_first() {
    check(&[
        ("sink \"console\" \"a\" {\n  inputs = [§]\n}", "source, …"),
        ("sink \"http\" \"a\" {\n  fallback = §\n}", "sink, …"),
        ("app \"a\" {\n  database = §\n}", "database, …"),
        ("sink \"console\" \"a\" {\n  inputs = [source.§]\n}", "file"),
        ("sink \"console\" \"a\" {\n  inputs = [source.file.l§\n}", "logs"),
        ("app \"a\" {\n  image = app.§\n}", "web, many, a"),
        ("app \"a\" {\n  port = database.postgres.main.§\n}", "port, location, depends_on, disabled, meta"),
        ("app \"a\" {\n  host = database.postgres.main.§\n}", "location, port, …"),
        ("app \"a\" {\n  port = variable.§\n}", "size, db, vault, zone"),
        ("app \"a\" {\n  host = variable.§\n}", "zone, …"),
        ("app \"a\" {\n  host = variable.db.§\n}", "host, limits, read only"),
        ("app \"a\" {\n  host = variable.db[\"li§\"]\n}", "host, limits, read only"),
        ("app \"a\" {\n  host = variable.vault.§\n}", ""),
        ("app \"a\" {\n  host = runner.§\n}", "server, listen, …"),
        ("app \"a\" {\n  port = app.web.listener.§\n}", "http"),
        ("app \"a\" {\n  port = app.web.listener[\"http\"].§\n}", "port, …"),
        ("app \"a\" {\n  tags = app.web.volume[*].§\n}", "source, name"),
        ("app \"a\" {\n  host = app.web.meta.§\n}", "file, id, …"),
        ("app \"a\" {\n  host = app.many.§\n}", "a, b"),
        ("app \"a\" {\n  host = app.many[variable.zone].§\n}", "image, host, …"),
        ("app \"a\" {\n  host = module.site.§\n}", "output"),
        ("app \"a\" {\n  host = module.site.output.§\n}", "url"),
        ("app \"a\" {\n  host = module.site.output.url.§\n}", "scheme"),
        ("app \"a\" {\n  port = settings.api.§\n}", "port, key"),
        ("app \"a\" {\n  host = merge(variable.db.limits, { high = 2 }).§\n}", "high, low"),
        ("app \"a\" {\n  host = each.value.§\n  for_each = local.teams\n}", "lead"),
        ("app \"a\" {\n  for_each = app.many\n  host = each.value.§\n}", "image, …"),
        ("app \"a\" {\n  for_each = [\"x\"]\n  host = §\n}", "each, …"),
        ("app \"a\" {\n  tags = [for key, team in local.teams : §]\n}", "team, key, …"),
        ("app \"a\" {\n  tags = [for team in local.teams : team.§]\n}", "lead"),
        ("app \"a\" {\n  tags = [for l in app.web.listener : l.name if l.§\n}", "port, tls, name"),
        ("app \"a\" {\n  depends_on = [app.§]\n}", "web, many, a"),
        ("app \"a\" {\n  depends_on = [app.web.§]\n}", ""),
        ("app \"a\" {\n  depends_on = [\"database.postgres.§\"]\n}", "main"),
        ("import {\n  to = module.site.§\n}", "bucket"),
    ]);
}

#[test]
fn in_strings_and_in_broken_text() {
    check(&[
        ("app \"a\" {\n  image = \"x-${local.§}\"\n}", "teams"),
        ("app \"a\" {\n  image = \"x-${local.§\n}\n", "teams"),
        ("app \"a\" {\n  image = \"${upper(\"${local.t§", "teams"),
        ("app \"a\" {\n  image = <<-END\n    ${local.§}\n  END\n}", "teams"),
        ("app \"a\" {\n  image = \"%{ for team in local.teams }${team.§}%{ endfor }\"\n}", "lead"),
        ("app \"a\" {\n  image = \"%{ for team in local.teams }%{ endfor }${team.§}\"\n}", ""),
        ("app \"a\" {\n  image = \"local.§\"\n}", ""),
        ("app \"a\" {\n  image = \"$${local.§}\"\n}", ""),
        ("app \"a\" {\n  # local.§\n}", ""),
        ("app \"a\" {\n  port = 1§\n}", ""),
        ("app \"a\" {\n  image = \"i\"§\n}", ""),
        ("app \"a\" {\n  tags = [1,\n  image = \"open\n  health {\n    §\n  }\n}", "path, interval, disabled"),
        ("app \"a\" {\n  image = \"i\"\n\nbucket \"b\" {\n  §\n}", "region, …"),
    ]);
}

#[test]
fn files_of_variables() {
    let mut editor = editor();
    assert_eq!(offered(editor.type_in("a.vars", "size = 1\n§\ndb = {}")), "zone, vault");
    assert_eq!(offered(editor.type_in("a.vars", "size = §")), "");
    assert_eq!(offered(editor.type_in("a.vars", "size = variable.§")), "");
    assert_eq!(offered(editor.type_in("environments/prod.vars", "z§")), "zone, size, db, vault");
}

#[test]
fn an_overlay_writes_again_what_the_root_has() {
    let files = [("main.xcl", "log_level = \"info\"\nsink \"console\" \"out\" {}\n"), ("prod.xcl", "")];
    let mut editor = Editor::with_arguments(&files, &["--overlay", "prod.xcl"]);
    assert!(!offered(editor.type_in("other.xcl", "§")).contains("log_level"));
    assert_eq!(offered(editor.type_in("other.xcl", "sink \"console\" \"§\"")), "");
    assert!(offered(editor.type_in("prod.xcl", "§")).contains("log_level"));
    assert_eq!(offered(editor.type_in("prod.xcl", "sink \"console\" \"o§\" {}")), "out");
}

#[test]
fn what_a_completion_writes() {
    let mut editor = editor();
    for (text, label, expected) in [
        ("ap§", "app", "app \"${1:name}\" {\n  image = \"${2}\"\n}"),
        ("§", "source \"file\"", "source \"file\" \"${1:name}\" {\n  include = [${2}]\n}"),
        ("§", "runner", "runner {\n  server = \"${1}\"\n}"),
        ("source \"§\"", "socket", "source \"socket\" \"${1:name}\" {\n  port = ${2}\n}"),
        ("source \"§\" \"a\" {}", "socket", "source \"socket\" \"a\" {}"),
        ("sink http a {\n§", "check \"tcp\"", "sink http a {\ncheck \"tcp\" \"${1:name}\" {\n  port = ${2}\n}"),
        ("sink http a { ur§ }", "url", "sink http a { url =  }"),
        ("sink http a { ur§ = 1 }", "url", "sink http a { url = 1 }"),
        ("sink http a { encoding = \"§\" }", "csv", "sink http a { encoding = { codec = \"csv\", fields = [${1}] } }"),
        ("log_level = d§", "debug", "log_level = \"debug\""),
        ("log_level = \"d§\"", "debug", "log_level = \"debug\""),
        ("app a { host = \"😀${rep§}\" }", "repeat", "app a { host = \"😀${repeat(${1})}\" }"),
        ("app a { host = up§ }", "upper", "app a { host = upper(${1}) }"),
        ("app a { host = app.many.§ }", "a", "app a { host = app.many[\"a\"] }"),
        ("app a { host = variable.db.re§ }", "read only", "app a { host = variable.db[\"read only\"] }"),
        ("app a { depends_on = [\"app.w§\"] }", "web", "app a { depends_on = [\"app.web\"] }"),
    ] {
        let items = items(editor.type_in("main.xcl", text));
        let item = items.iter().find(|item| item["label"] == label).unwrap_or_else(|| panic!("no {label} in {text}"));
        assert_eq!(edited(&editor.text, &json!([item["textEdit"]])), expected);
        assert_eq!(item["insertTextFormat"] == 2, expected.contains("${1"), "{text}");
    }
}

#[test]
fn a_long_list_is_narrowed_by_what_is_typed() {
    let buckets: String = (0..1500).map(|index| format!("bucket \"b{index}\" {{}}\n")).collect();
    let mut editor = Editor::new(&[("buckets.xcl", &buckets)]);
    let all = editor.type_in("main.xcl", "output o { value = bucket.§ }").ask("completion");
    assert_eq!((&all["isIncomplete"], all["items"].as_array().unwrap().len()), (&json!(true), 1000));
    assert_eq!(offered(editor.type_in("main.xcl", "output o { value = bucket.b1499§ }")), "b1499");
}
