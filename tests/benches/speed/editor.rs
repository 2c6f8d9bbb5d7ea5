//! A completion after an edit beside a whole `validate`. The completion is timed as an editor sees it: from sending
//! the edit to a server in another process, to having read the answer.

use std::cell::RefCell;
use std::process::Command;
use std::time::Instant;

use serde_json::json;
use xcl_tests::editor::{Client, position_after, uri};
use xcl_tests::{types, workload};

use crate::{best, in_turns};

/// What is typed in a new block, and a label that its completion must have.
const TYPED: [(&str, &str); 4] =
    [("", "image"), ("host = app.", "a1"), ("host = app.a9999.", "host"), ("port = app.a9999.listener.", "http")];

pub fn compare() {
    let root = tempfile::tempdir().unwrap();
    let directory = workload::write("mixed", 10_000, root.path());
    let loader = xcl::Loader::new(types::registry().unwrap());
    let file = directory.join("part00050.xcl");
    let (text, file) = (std::fs::read_to_string(&file).unwrap(), uri(&file));

    let mut client = Client::start(Command::new(env!("CARGO_BIN_EXE_tasks")).arg("lsp").env("WORLD", root.path()));
    client.initialize(Some(root.path()), json!({}));
    client.open(&file, &text);
    client.receive();
    let client = RefCell::new(client);

    for (typed, label) in TYPED {
        let complete = || {
            let client = &mut *client.borrow_mut();
            let before = format!("{text}\napp \"new\" {{\n  {typed}");
            let start = Instant::now();
            client.change(&file, json!([{ "text": format!("{before}\n}}\n") }]));
            let params = json!({ "textDocument": { "uri": file }, "position": position_after(&before) });
            let answer = client.ask("textDocument/completion", params);
            let seconds = start.elapsed().as_secs_f64();
            assert!(answer["items"].as_array().unwrap().iter().any(|item| item["label"] == label));
            // The next round has to parse the file again, and must not meet the check that follows an edit.
            client.change(&file, json!([{ "text": text }]));
            let place = position_after("");
            let params = json!({ "textDocument": { "uri": file }, "range": { "start": place, "end": place } });
            client.ask("textDocument/codeAction", params);
            seconds
        };
        let validate = || best(1, || loader.validate(&directory).unwrap());
        let [completion, validation] = in_turns(7, [&complete, &validate]);
        println!(
            "  completion after `{typed}`: {:.1} ms; {:.2} x a whole validate ({:.1} ms)",
            completion * 1e3,
            completion / validation,
            validation * 1e3
        );
    }
}
