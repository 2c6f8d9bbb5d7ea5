//! Hover, inlay hints, signature help, symbols and formatting.

use serde_json::{Value as Json, json};

use super::{Editor, edited, offset};
use crate::support::assert_has;

const MAIN: &str = r#"log_level = "debug"
api {
  port = variable.base + 1
}
variable "base" {
  type        = number
  default     = 8000
  description = "The *first* port."
}
variable "unset" {}
locals {
  ports = { a = 1, b = 2 }
  twice = [for key, port in local.ports : port * 2]
}
bucket "files" {
  lifecycle {
    ignore_changes = [region]
  }
}
source "file" "logs" { include = ["x"] }
sink "http" "out" {
  inputs  = [source.file.logs]
  url     = "http://${upper(app.web.image)}:${settings.api.port}"
  retries = 1 + 1
  auth "anonymous" {}
}
app "web" {
  image = "web"
  host  = bucket.files.id
  tags  = [variable.unset, local.ports["a"]]
  ratio = variable.unset
  listener "http" {
    port = variable.base
  }
  depends_on = [bucket.files]
}
app "many" {
  for_each = local.ports
  image    = "i"
  port     = each.value
}
module "one" {
  source    = "./m"
  variables = { size = app.web.replicas }
}
module "two" {
  source    = "./m"
  variables = { size = 5 }
}
"#;
const MODULE: &str =
    "variable \"size\" { description = \"How many.\" }\noutput \"double\" {\n  value = variable.size * 2\n}\n";

fn editor() -> Editor {
    Editor::new(&[("main.xcl", MAIN), ("m/main.xcl", MODULE)])
}

/// Each line that has a hint, with the hint in it.
fn hints(editor: &mut Editor) -> Vec<String> {
    let hints = editor.ask("inlayHint");
    let line = |hint: &Json| {
        let before = editor.text[..offset(&editor.text, &hint["position"])].lines().last().unwrap();
        format!("{} {}", before.split_whitespace().next().unwrap(), hint["label"].as_str().unwrap())
    };
    hints.as_array().unwrap().iter().map(line).collect()
}

#[test]
fn hover_gives_the_doc_comment_the_type_the_default_and_the_value() {
    let (mut editor, mut shown) = (editor(), String::new());
    for place in [
        "u§rl  ",
        "§retries",
        "por§t = variable.base + 1",
        "\"de§bug\"",
        "buck§et \"files\"",
        "\"anony§mous\"",
        "life§cycle",
        "[reg§ion]",
        "variable.ba§se + 1",
        "§variable.base + 1",
        "variable.un§set",
        "tw§ice",
        "po§rt * 2",
        "up§per",
        "app.w§eb.image",
        "app.web.ima§ge",
        "settings.api.po§rt",
        "files.i§d",
        "ports[\"§a\"]",
        "each.val§ue",
        "si§ze = 5",
        "\"w§eb\"\n  host",
        "1 §+ 1",
    ] {
        let hover = editor.point_at("main.xcl", place).ask("hover");
        shown += &format!("=== {place:?}\n{}\n", hover["contents"]["value"].as_str().unwrap_or("nothing"));
    }
    insta::assert_snapshot!(shown);
}

#[test]
fn a_hint_gives_the_value_of_what_is_computed_from_others() {
    let mut editor = editor();
    assert_eq!(hints(editor.type_in("m/main.xcl", MODULE)), ["value = 4 | 10"]);
    assert_eq!(
        hints(editor.type_in("main.xcl", &MAIN.replace("variable.unset", "1"))),
        [
            "port = 8001",
            "twice = [2, 4]",
            "url = \"http://WEB:8001\"",
            "host = (known after apply)",
            "tags = [1, 1]",
            "port = 8000",
            "port = 1 | 2",
            "variables = { size = 2 }",
        ]
    );
    let unset = "variable v {}\napp a {\n  image = variable.v\n  tags = [variable.v]\n}\n";
    assert_eq!(hints(editor.type_in("main.xcl", unset)), ["tags = [(unknown)]"]);
    let long = "locals {\n  a = range(1000)\n  b = local.a\n}\n";
    assert!(hints(editor.type_in("main.xcl", long))[0].ends_with("21, 2…"));
}

#[test]
fn values_are_those_after_the_overlays() {
    let base = "locals {\n  n = 1\n}\napp a {\n  for_each = [\"k\"]\n  image = local.n\n  port = local.n\n}\n";
    let overlay = "api {\n  port = local.n\n}\nlocals {\n  n = 2\n}\napp a {\n  image = each.key\n}\n";
    let mut editor = Editor::with_arguments(&[("main.xcl", base), ("layers/a.xcl", overlay)], &["--overlay", "layers"]);
    assert_eq!(hints(editor.type_in("main.xcl", base)), ["port = 2"]);
    assert_eq!(hints(editor.type_in("layers/a.xcl", overlay)), ["port = 2", "image = \"k\""]);
    assert_has(editor.point_at("layers/a.xcl", "im§age").ask("hover"), &["The container image to run."]);
}

#[test]
fn signature_help_follows_the_arguments() {
    let mut editor = Editor::new(&[]);
    for (call, label, active) in [
        ("repeat(§", "repeat(string, whole number from 0 to 255)", 0),
        ("repeat(\"a, b\", §)", "repeat(", 1),
        ("repeat(upper(\"§", "upper(", 0),
        ("\"${repeat(upper(\"a\"), [1, 2, §", "repeat(", 1),
        ("format(\"%s\",\n 1, 2, 3§)", "format(", 1),
    ] {
        let help = editor.type_in("main.xcl", &format!("output o {{\n  value = {call}\n}}")).ask("signatureHelp");
        assert!(help["signatures"][0]["label"].as_str().unwrap().starts_with(label), "{call}: {help}");
        assert_eq!(help["activeParameter"], active, "{call}");
    }
    let help = editor.type_in("main.xcl", "a = repeat(§").ask("signatureHelp");
    assert_eq!(help["signatures"][0]["parameters"][0]["label"], "string");
    assert_eq!(help["signatures"][0]["documentation"]["value"], "A text, again and again.");
    assert_eq!(editor.type_in("main.xcl", "a = upper(\"a\") §").ask("signatureHelp"), Json::Null);
}

#[test]
fn symbols_are_the_blocks_and_what_they_hold() {
    let names =
        |symbols: &Json| Json::from_iter(symbols.as_array().unwrap().iter().map(|symbol| symbol["name"].clone()));
    let mut editor = editor();
    let symbols = editor.type_in("main.xcl", MAIN).ask("documentSymbol");
    assert_eq!((&symbols[7]["name"], &symbols[7]["range"]["end"]["line"]), (&json!("sink.http.out"), &json!(25)));
    assert_eq!(names(&symbols[7]["children"]), json!(["inputs", "url", "retries", "auth.anonymous"]));
    let found = editor.client.ask("workspace/symbol", json!({ "query": "IZE" }));
    assert_eq!(
        (names(&found), &found[0]["location"]["uri"]),
        (json!(["variable.size"]), &json!(editor.uri("m/main.xcl")))
    );
    assert_eq!(
        names(&editor.client.ask("workspace/symbol", json!({ "query": "tw" }))),
        json!(["local.twice", "module.two"])
    );
}

#[test]
fn formatting_is_that_of_fmt() {
    let mut editor = Editor::new(&[]);
    for text in
        ["app \"a\"{\r\nimage=\"😀 x\"   # ü  \r\n\tport  =[1,2]\r\n}", "a = <<-E\n   x  \n  E\nbb=1\n", MAIN, ""]
    {
        let edits = editor.type_in("main.xcl", text).ask("formatting");
        assert_eq!(edited(text, &edits), xcl::format(text).unwrap());
    }
    assert_eq!(editor.type_in("main.xcl", "a=").ask("formatting"), Json::Null);
}
