//! What the server sends to an editor that can do little, and what it takes from any.

use serde_json::{Value as Json, json};
use xcl_tests::editor::Client;

use super::{Editor, SERVED};
use crate::support::{Sandbox, assert_has, assert_lacks};

#[test]
fn an_editor_gets_only_what_it_has_offered() {
    let sandbox = Sandbox::new(&[]);
    let mut client = Client::start(&mut sandbox.command(SERVED, &["lsp"]));
    let offered = client.initialize(Some(&sandbox.path("")), json!({}));
    assert_eq!([&offered["renameProvider"], &offered["codeActionProvider"]], [true, false]);
    let mut editor = Editor { client, sandbox, file: String::new(), text: String::new(), position: Json::Null };

    let hover = editor.type_in("main.xcl", "api {\n  po§rt = 1\n}\nbucket \"a\" { regoin = \"eu\" }").ask("hover");
    assert_eq!(hover["contents"]["kind"], "plaintext");
    assert_has(&hover, &["Where the API listens."]);
    assert_lacks(&hover, &["```"]);
    assert_eq!(editor.ask("codeAction"), json!([]));
    let symbols = editor.ask("documentSymbol");
    let completions = editor.type_in("main.xcl", "§").ask("completion")["items"].take();
    for listed in [symbols, completions] {
        assert!(listed[0].is_object() && listed.as_array().unwrap().iter().all(|it| it["kind"].as_u64() <= Some(18)));
        assert_lacks(listed, &["markdown"]);
    }
}

#[test]
fn a_hover_shows_a_bar_as_it_is_and_a_surplus_argument_highlights_nothing() {
    let mut editor = Editor::new(&[]);
    let text = "variable \"v\" { default = \"a|b\" }\noutput \"o\" { value = variable.§v }";
    assert_lacks(editor.type_in("main.xcl", text).ask("hover")["contents"]["value"].as_str().unwrap(), &["\\|"]);
    let help = editor.type_in("main.xcl", "output \"o\" { value = upper(\"a\", §").ask("signatureHelp");
    assert_eq!(help["signatures"][0]["parameters"], json!([]));
}

#[test]
fn a_change_that_follows_the_close_is_ignored() {
    let mut editor = Editor::new(&[("main.xcl", "")]);
    let uri = editor.type_in("main.xcl", "").uri("main.xcl");
    editor.client.notify("textDocument/didClose", json!({ "textDocument": { "uri": uri } }));
    editor.client.change(&uri, json!([{ "text": "{" }]));
    assert_eq!(editor.problems(), [""; 0]);
}

#[test]
fn half_a_surrogate_pair_keeps_the_text_in_step() {
    let mut editor = Editor::new(&[]);
    let uri = editor.type_in("main.xcl", "bucket \"a\" { region = \"😀\" }").uri("main.xcl");
    let at = |start: u8, end: u8, text: &str| json!([{ "text": text, "range": { "start": { "line": 0, "character": start }, "end": { "line": 0, "character": end } } }]);
    editor.client.change(&uri, at(23, 24, ""));
    let params = json!({ "textDocument": { "uri": uri }, "contentChanges": at(23, 23, "HALF") });
    let message = json!({ "jsonrpc": "2.0", "method": "textDocument/didChange", "params": params });
    editor.client.send(message.to_string().replace("HALF", r"\\\\ud83d\ud83d").as_bytes());
    // The string now has seven characters of text and two halves.
    editor.client.change(&uri, at(32, 33, "\" == nope"));
    let problems = editor.problems();
    assert!(problems.len() == 1 && problems[0].contains("nope"), "{problems:?}");
}
