//! The session, positions, URIs, and messages that are wrong.

use serde_json::{Value as Json, json};
use xcl_tests::editor::{Client, uri};

use super::{Editor, SERVED};
use crate::support::{Ran, Sandbox, assert_has, assert_lacks};

fn start(sandbox: &Sandbox) -> Client {
    Client::start(&mut sandbox.command(SERVED, &["lsp"]))
}

fn range(start: (u32, u32), end: (u32, u32)) -> Json {
    json!({ "start": { "line": start.0, "character": start.1 }, "end": { "line": end.0, "character": end.1 } })
}

#[test]
fn a_session_starts_and_ends_as_the_protocol_says() {
    let sandbox = Sandbox::new(&[]);
    let mut client = start(&sandbox);
    assert_eq!(client.request("textDocument/hover", json!({}))["error"]["code"], -32002);
    client.initialize(None, json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } } }));
    assert_eq!(client.request("initialize", json!({}))["error"]["code"], -32600);
    assert_eq!(client.methods, ["client/registerCapability"]);
    assert_eq!(client.request("shutdown", Json::Null).get("result"), Some(&Json::Null));
    assert_eq!(client.request("textDocument/hover", json!({}))["error"]["code"], -32600);
    assert_eq!(client.exit(), Some(0));
    assert_eq!(start(&sandbox).exit(), Some(1));
    assert_eq!(Ran::of(&mut sandbox.command(SERVED, &["lsp"])).ok(), "");
}

#[test]
fn positions_are_utf_16_unless_the_editor_offers_utf_8() {
    let sandbox = Sandbox::new(&[]);
    let file = uri(&sandbox.path("main.xcl"));
    for (offered, name, column) in [(Json::Null, "utf-16", 29), (json!(["utf-32", "utf-8"]), "utf-8", 32)] {
        let mut client = start(&sandbox);
        let capabilities = client.initialize(None, json!({ "general": { "positionEncodings": offered } }));
        assert_eq!(capabilities["positionEncoding"], name);
        client.open(&file, "# 😀\r\noutput \"o\" { value = [\"é😀\", nope.x] }\r\n");
        let place = range((1, column), (1, column + 6));
        assert_eq!(client.receive()["params"]["diagnostics"][0]["range"], place);
        // Each change is made to what the one before it left.
        let changes = [(place, "1\n,  x"), (range((2, 3), (2, 4)), "2"), (range((9, 0), (9, 99)), "# end")];
        client.change(&file, changes.iter().map(|(range, text)| json!({ "range": range, "text": text })).collect());
        assert_eq!(client.receive()["params"]["diagnostics"], json!([]));
    }
}

#[test]
fn an_editor_that_can_do_little_gets_plain_answers() {
    let sandbox = Sandbox::new(&[]);
    let (mut client, file) = (start(&sandbox), uri(&sandbox.path("main.xcl")));
    client.initialize(None, json!({}));
    client.open(&file, "\nrunner {}\n");
    let params = json!({ "textDocument": { "uri": file }, "position": { "line": 0, "character": 0 } });
    let completions = client.ask("textDocument/completion", params.clone());
    assert_has(&completions, &[r#"app \"name\" {\n  image = \"\"\n}"#]);
    assert_lacks(&completions, &["insertTextFormat"]);
    assert_eq!(client.ask("textDocument/documentSymbol", params)[0]["location"]["uri"], file);
}

#[cfg(unix)]
#[test]
fn files_keep_the_editors_names() {
    let sandbox = Sandbox::new(&[("real ü/saved #1.xcl", "\u{feff}variable \"v\" {}\n")]);
    std::os::unix::fs::symlink(sandbox.path("real ü"), sandbox.path("a link")).unwrap();
    let directory = format!("{}/a%20link", uri(&sandbox.path("")).trim_end_matches('/'));
    let (mut client, file) = (start(&sandbox), format!("{directory}/%c3%a4.xcl"));
    client.initialize(None, json!({}));
    client.open(&file, "output \"o\" { value = variable.v }\n");
    assert_eq!(client.receive()["params"], json!({ "uri": file, "version": 1, "diagnostics": [] }));
    let params = json!({ "textDocument": { "uri": file }, "position": { "line": 0, "character": 30 } });
    let expected = json!([{ "uri": format!("{directory}/saved%20%231.xcl"), "range": range((0, 10), (0, 11)) }]);
    assert_eq!(client.ask("textDocument/definition", params), expected);

    client.open("untitled:Untitled-1", "app \"a\" {}\n");
    assert_has(client.receive(), &["untitled:Untitled-1", "missing required attribute `image`"]);
}

#[test]
fn no_malformed_message_ends_the_server() {
    let mut editor = Editor::new(&[]);
    editor.type_in("main.xcl", "app \"a\" { im§age = \"😀\" }");
    let deep = "[".repeat(100_000);
    for (body, code) in [
        (&b"{ \"password\": \"hunter2"[..], -32700),
        (b"\xff\xfe", -32700),
        (b"", -32700),
        (deep.as_bytes(), -32700),
        (b"[\"hunter2\"]", -32600),
        (br#"{ "id": 1, "method": 2 }"#, -32600),
        (br#"{ "id": 1.5, "method": "shutdown" }"#, -32600),
        (br#"{ "id": "a", "method": "nothing" }"#, -32601),
        (br#"{ "id": 1, "method": "textDocument/hover" }"#, -32602),
        (br#"{ "id": 1, "method": "textDocument/hover", "params": { "textDocument": "hunter2" } }"#, -32602),
    ] {
        editor.client.send(body);
        let response = editor.client.response();
        assert_eq!(response["error"]["code"], code, "{response}");
        assert_lacks(response, &["hunter2"]);
    }
    for header in ["nonsense\n", "Content-Length: x\r\n\r\n{}", "Content-Length: 99999999999999\r\n\r\n{}", "\r\n\r\n"]
    {
        editor.client.write(header.as_bytes());
        assert_has(editor.ask("hover"), &["container image"]);
    }
    for method in ["textDocument/didOpen", "textDocument/didChange", "textDocument/didClose", "$/cancelRequest"] {
        editor.client.notify(method, json!([1]));
        editor.client.notify(method, json!({ "textDocument": { "uri": editor.uri("absent/%00%ff") } }));
    }
    editor.position = json!({ "line": -1, "character": 0 });
    assert_eq!(editor.client.request("textDocument/hover", editor.params())["error"]["code"], -32602);
    for (line, character) in [(0, 20), (0, u64::MAX), (u64::MAX, u64::MAX)] {
        editor.position = json!({ "line": line, "character": character });
        super::robustness::ask_everything(&mut editor);
    }
}

#[test]
fn a_panic_of_the_program_does_not_end_the_server() {
    let sandbox = Sandbox::new(&[]);
    let client = Client::start(sandbox.command(SERVED, &["lsp"]).stderr(std::process::Stdio::null()));
    let mut editor = Editor::of(client, sandbox);
    editor.type_in("main.xcl", "locals {\n  §a = explode()\n}\n");
    assert_eq!(editor.client.request("textDocument/hover", editor.params())["error"]["code"], -32603);
    assert!(editor.client.methods.contains(&"window/showMessage".to_owned()));
    assert_has(editor.type_in("main.xcl", "locals {\n  §a = 1 + 1\n}\n").ask("hover"), &["= 2"]);
}
