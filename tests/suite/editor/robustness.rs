//! No text and no position makes a request fail, and no answer holds a secret.

use std::path::Path;

use serde_json::json;
use xcl_tests::editor::{Client, position_after};

use super::{CURSOR, Editor, SERVED};
use crate::support::{Sandbox, assert_lacks, root};

const REQUESTS: [&str; 10] = [
    "completion",
    "hover",
    "signatureHelp",
    "definition",
    "references",
    "prepareRename",
    "inlayHint",
    "codeAction",
    "documentSymbol",
    "formatting",
];

/// Every secret in it starts with `hunter`.
const SECRETS: &str = r#"variable "pw" {
  sensitive = true
  default   = "hunter1"
}
api { key="hunter2" }
locals {
  a = ["é${variable.pw}", sensitive({ k = "hunter3" })]
  b = "%{ for x in local.a }${x}%{ endfor }"
}
secret "s" {
  for_each = { k = "hunter4" }
  data = { k = each.value }
}
sink "http" "h" {
  url = local.a[1].k
  auth "bearer" { token="hunter5${secret.s.k.name}" }
}
output "o" {
  value = [secret.s["k"].data.k, settings.api.key, sink.http.h]
}
module "m" {
  source = "./m"
  variables = { pw = "hunter6${secret.s.k.name}" }
}
"#;
const SECRET_MODULE: &str = "variable \"pw\" { sensitive = true }\n";

/// All the answers at the cursor, as text.
pub(super) fn ask_everything(editor: &mut Editor) -> String {
    let mut answers: String = REQUESTS.iter().map(|request| editor.ask(request).to_string()).collect();
    let mut params = editor.params();
    params["newName"] = "renamed".into();
    let renamed = editor.client.request("textDocument/rename", params);
    assert_ne!(renamed["error"]["code"], -32603, "{}", editor.text);
    assert!(!editor.client.methods.drain(..).any(|method| method == "window/showMessage"), "{}", editor.text);
    answers += &json!([renamed, editor.client.diagnostics]).to_string();
    answers
}

fn prefixes(text: &str) -> impl Iterator<Item = &str> {
    text.char_indices().map(|(end, _)| &text[..end]).chain([text])
}

/// The configuration files under a directory of an example, by their paths in that example.
fn files_under(example: &Path, directory: &Path) -> Vec<String> {
    let mut files = Vec::new();
    for path in directory.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            files.extend(files_under(example, &path));
        } else if path.extension().is_some_and(|extension| extension == "xcl" || extension == "vars") {
            files.push(path.strip_prefix(example).unwrap().to_str().unwrap().to_owned());
        }
    }
    files
}

/// Types each file of an example anew. Every prefix is checked and completed, and asked everything after a mark.
fn type_example(name: &str, arguments: &[&str]) {
    let (example, sandbox) = (root().join("examples").join(name), Sandbox::new(&[]));
    let files = files_under(&example, &example);
    assert!(!files.is_empty());
    files.iter().for_each(|file| sandbox.write(file, std::fs::read(example.join(file)).unwrap()));
    let client = Client::start(sandbox.command(SERVED, &["lsp"]).args(arguments).env("EXAMPLE", name));
    let mut editor = Editor::of(client, sandbox);
    for file in &files {
        for prefix in prefixes(&editor.sandbox.read(file)) {
            editor.type_in(file, prefix);
            if prefix.ends_with(|c: char| c.is_alphanumeric() || c == ' ') {
                editor.ask("completion");
            } else {
                ask_everything(&mut editor);
            }
        }
    }
    // The types of the other examples are not at hand.
    assert_eq!(editor.problems().is_empty(), matches!(name, "shop" | "pipeline"));
}

#[test]
fn every_prefix_of_the_shop() {
    type_example("shop", &[]);
}

#[test]
fn every_prefix_of_the_pipeline() {
    type_example("pipeline", &["--overlay", "production.xcl"]);
}

#[test]
fn every_prefix_of_the_examples_with_providers() {
    type_example("site", &[]);
    type_example("postgres", &[]);
}

#[test]
fn no_answer_holds_a_secret_at_any_place() {
    let mut editor = Editor::new(&[("m/main.xcl", SECRET_MODULE)]);
    let text = SECRETS.replace("local.a[1].k", "\"u\"").replace("in local.a }", "in [variable.pw] }");
    assert_eq!(editor.type_in("main.xcl", &text).problems(), [""; 0]);
    for prefix in prefixes(&text) {
        editor.position = position_after(prefix);
        assert_lacks(ask_everything(&mut editor), &["hunter"]);
    }
}

#[test]
fn no_answer_holds_a_secret_while_it_is_typed() {
    let mut editor = Editor::new(&[("m/main.xcl", SECRET_MODULE)]);
    for prefix in prefixes(SECRETS) {
        assert_lacks(ask_everything(editor.type_in("main.xcl", prefix)), &["hunter"]);
    }
}

#[test]
fn a_variable_stays_secret_while_its_block_is_broken() {
    let mut editor = Editor::new(&[]);
    for variable in [
        "variable v {\n  default = \"hunter\"\n}\n  sensitive = true\n}\n",
        "variable v {\n  default = \"hunter\"\n  sensitive = \n}\n",
        "variable v {\n  default = \"hunter\"\n  sensitive = tru\n}\n",
        "variable v {\n  default = \"hunter\"\n  sensitve = true\n}\n",
        "variable v {\n  default = \"hunter\"\n  sensit\n}\n",
    ] {
        let text = format!("{variable}output o {{\n  value = variable.{CURSOR}v\n}}\n");
        assert_lacks(ask_everything(editor.type_in("main.xcl", &text)), &["hunter"]);
    }
}

#[test]
fn text_beyond_all_limits() {
    let mut editor = Editor::new(&[]);
    for piece in ["[", "{", "(", "\"${", "a {\n", "a.", "[for a in a : ", "\"%{ for a in a }", "}", "\0", "\r", "a "] {
        let text = format!("locals {{\n  a = {}a", piece.repeat(3000));
        assert!(ask_everything(editor.type_in("main.xcl", &text)).contains("\"severity\":1"), "{piece}");
    }
}
