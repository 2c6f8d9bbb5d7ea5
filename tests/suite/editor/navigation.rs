//! Definition, references and rename.

use serde_json::Value as Json;

use super::{Editor, edited, offset};
use crate::support::assert_has;

const MAIN: &str = r#"api {
  port = 1
}
variable "web" { default = { host = "web" } }
locals {
  tag = variable.web.host
}
app "web" {
  image = "app.web" # app.web
  listener "http" { port = settings.api.port }
}
app "user" {
  image      = "${app.web.image}-${app["web"].replicas}-${local.tag}"
  tags       = [for app in [{ web = 1 }] : app.web]
  port       = app.web.listener.http.port
  depends_on = [app.web, "app.web", "module.one", runner]
}
runner { server = module.one.output.url }
module "one" {
  source    = "./m"
  variables = { size = 1 }
}
module "many" {
  for_each  = ["url"]
  source    = "./m"
  variables = merge({}, { "size" = 2 })
}
output "url" {
  value = [module.many["url"].output.url, [for m in module.many : m.output.url]]
}
"#;
const MODULE: &str = "variable \"size\" {}\nbucket \"web\" {}\noutput \"url\" { value = variable.size }\n";
const OTHER_ROOT: &str = "module \"m\" {\n  source    = \"../m\"\n  variables = { size = 3 }\n}\n";
const OVERLAY: &str = "api {\n  port = 2\n}\napp \"web\" {\n  image = \"new\"\n}\napp \"user\" {\n  port = 1\n}\n";

fn editor() -> Editor {
    Editor::new(&[("main.xcl", MAIN), ("a.vars", "web = { host = 1 }\n"), ("m/m.xcl", MODULE), ("b/b.xcl", OTHER_ROOT)])
}

/// The locations of an answer, each as `file:line text`.
fn places(editor: &mut Editor, request: &str) -> String {
    let found = editor.ask(request);
    let place = |location: &Json| {
        let (file, range) = (editor.name(location["uri"].as_str().unwrap()), &location["range"]);
        let text = editor.text_of(&file);
        let word = &text[offset(&text, &range["start"])..offset(&text, &range["end"])];
        format!("{}:{} {word}", file.trim_end_matches(".xcl"), range["start"]["line"].as_u64().unwrap() + 1)
    };
    found.as_array().unwrap().iter().map(place).collect::<Vec<_>>().join(", ")
}

/// Renames what is at the cursor and saves the files; or gives the refusal.
fn rename(editor: &mut Editor, name: &str) -> Result<(), String> {
    let mut params = editor.params();
    params["newName"] = name.into();
    let response = editor.client.request("textDocument/rename", params);
    for (uri, edits) in response["result"]["changes"].as_object().ok_or(response["error"].to_string())? {
        let file = editor.name(uri);
        editor.sandbox.write(&file, edited(&editor.text_of(&file), edits));
    }
    let file = editor.file.clone();
    assert_eq!(editor.point_at(&file, "§").problems(), [""; 0]);
    Ok(())
}

#[test]
fn definition_leads_to_where_it_is_written() {
    let mut editor = editor();
    for (file, place, expected) in [
        ("main.xcl", "${app.w§eb.image", "main:8 web"),
        ("main.xcl", "${§app.web.image", "main:8 web"),
        ("main.xcl", "app.web.im§age", "main:9 image"),
        ("main.xcl", ".repl§icas", "main:8 web"),
        ("main.xcl", "listener.ht§tp", "main:10 http"),
        ("main.xcl", "http.po§rt", "main:10 port"),
        ("main.xcl", "settings.api.po§rt", "main:2 port"),
        ("main.xcl", "local.ta§g", "main:6 tag"),
        ("main.xcl", ": a§pp.web", "main:14 app"),
        ("main.xcl", ", \"a§pp.web\"", "main:8 web"),
        ("main.xcl", "\"module.o§ne\"", "main:19 one"),
        ("main.xcl", "run§ner]", "main:18 runner"),
        ("main.xcl", "one.output.u§rl", "m/m:3 url"),
        ("main.xcl", "m.output.u§rl", "m/m:3 url"),
        ("main.xcl", "si§ze = 1", "m/m:1 size"),
        ("main.xcl", "\"./§m\"", "m/m:1 "),
        ("main.xcl", "# app.w§eb", ""),
        ("main.xcl", "image = \"app.w§eb\"", ""),
        ("a.vars", "w§eb", "main:4 web"),
    ] {
        assert_eq!(places(editor.point_at(file, place), "definition"), expected, "{place}");
    }
}

#[test]
fn references_cross_files_modules_and_roots() {
    let mut editor = editor();
    for (file, place, expected) in [
        ("main.xcl", "app \"w§eb\"", "main:8 web, main:13 web, main:13 web, main:15 web, main:16 web, main:16 web"),
        ("main.xcl", "variable.w§eb", "a.vars:1 web, main:4 web, main:6 web"),
        ("main.xcl", "module \"o§ne\"", "main:16 one, main:18 one, main:19 one"),
        ("main.xcl", "si§ze = 1", "b/b:3 size, m/m:1 size, m/m:3 size, main:21 size, main:26 size"),
        ("main.xcl", "po§rt = 1", "main:2 port, main:10 port"),
        ("m/m.xcl", "\"u§rl\"", "m/m:3 url, main:18 url, main:29 url, main:29 url"),
    ] {
        assert_eq!(places(editor.point_at(file, place), "references"), expected, "{place}");
    }
    editor.sandbox.write("environments/prod.vars", "web = {}\n");
    assert_has(
        places(editor.point_at("environments/prod.vars", "§").point_at("a.vars", "§web"), "references"),
        &["prod.vars:1"],
    );
    let mut params = editor.point_at("m/m.xcl", "\"u§rl\"").params();
    params["context"]["includeDeclaration"] = false.into();
    assert_eq!(editor.client.ask("textDocument/references", params).as_array().unwrap().len(), 3);
}

#[test]
fn every_rename_leaves_the_configuration_valid() {
    for (file, place, old, count) in [
        ("main.xcl", "\"app.w§eb\", ", "web", 6),
        ("a.vars", "w§eb", "web", 3),
        ("main.xcl", "t§ag =", "tag", 2),
        ("main.xcl", "for a§pp", "app", 2),
        ("m/m.xcl", "variable.si§ze", "size", 5),
        ("main.xcl", "one.output.u§rl", "url", 4),
    ] {
        let mut editor = editor();
        let range = editor.point_at(file, place).ask("prepareRename");
        assert_eq!(&editor.text[offset(&editor.text, &range["start"])..offset(&editor.text, &range["end"])], old);
        rename(&mut editor, "fresh").unwrap();
        let all = ["main.xcl", "a.vars", "m/m.xcl", "b/b.xcl"].map(|file| editor.sandbox.read(file)).concat();
        assert_eq!((all.matches("fresh").count(), all.contains("moved")), (count, false), "{place}");
    }
}

#[test]
fn renaming_a_resource_adds_its_moved_block() {
    let text = "bucket \"a\" {\r\n} # kept\r\nimport {\r\n  to = bucket.a\r\n}\r\n";
    let moved = |from: &str, to: &str| {
        let block = format!("# kept\r\n\r\nmoved {{\r\n  from = bucket.{from}\r\n  to   = bucket.{to}\r\n}}");
        text.replace("\"a\"", &format!("\"{to}\""))
            .replace("bucket.a", &format!("bucket.{to}"))
            .replace("# kept", &block)
    };
    let mut editor = Editor::new(&[("main.xcl", text)]);
    rename(editor.point_at("main.xcl", "\"§a\""), "b").unwrap();
    assert_eq!(editor.text, moved("a", "b"));
    rename(editor.point_at("main.xcl", "\"§b\""), "a").unwrap();
    assert_eq!(editor.text, moved("b", "a"));

    let mut editor = self::editor();
    rename(editor.point_at("main.xcl", "module.o§ne.output"), "first").unwrap();
    assert_has(&editor.text, &["}\n\nmoved {\n  from = module.one\n  to   = module.first\n}\nmodule \"many\""]);
}

#[test]
fn overlays_are_searched_and_renamed_in_too() {
    let files = [("main.xcl", MAIN), ("m/m.xcl", MODULE), ("layers/prod.xcl", OVERLAY)];
    let mut editor = Editor::with_arguments(&files, &["--overlay", "layers/prod.xcl"]);
    assert_eq!(places(editor.point_at("main.xcl", "api.po§rt"), "definition"), "main:2 port, layers/prod:2 port");
    rename(editor.point_at("layers/prod.xcl", "\"w§eb\""), "www").unwrap();
    assert_eq!(editor.text, OVERLAY.replace("web", "www"));
    // The overlay replaces this expression, which must still be right without it.
    assert_has(editor.sandbox.read("main.xcl"), &["app.www.listener.http.port"]);
}

#[test]
fn a_rename_that_cannot_be_right_is_refused() {
    let mut editor = editor();
    for (place, name, why) in [
        ("app \"w§eb\"", "user", "taken"),
        ("app \"w§eb\"", "a b", "a name starts with"),
        ("app \"w§eb\"", "output", "reserved"),
        ("for §m in", "module", "taken"),
        ("app.web.im§age", "x", "can be renamed"),
        ("run§ner {", "x", "can be renamed"),
        ("many[\"u§rl\"]", "x", "can be renamed"),
    ] {
        assert_has(rename(editor.point_at("main.xcl", place), name).unwrap_err(), &[why]);
    }
    assert_eq!(editor.ask("prepareRename"), Json::Null);
    editor.sandbox.write("hidden.xcl", "output \"o\" {\n  value = values(module.many)[0].output.url\n}\n");
    assert_has(
        rename(editor.point_at("m/m.xcl", "\"u§rl\""), "x").unwrap_err(),
        &["would cause an error", "hidden.xcl:2"],
    );
}
