//! Files that have several names, files that change on the disk, and data files.

use serde_json::json;
use xcl_tests::editor::Client;

use super::{Editor, SERVED};
use crate::support::{Sandbox, assert_has};

#[cfg(unix)]
#[test]
fn a_file_that_is_linked_into_two_roots_is_one_file() {
    let user = "output \"o\" { value = variable.zone }\n";
    let files = [("a/main.xcl", user), ("b/main.xcl", user), ("a/shared.xcl", "variable \"zone\" {}\n")];
    let mut editor = Editor::new(&files);
    std::os::unix::fs::symlink("../a/shared.xcl", editor.sandbox.path("b/shared.xcl")).unwrap();
    assert_eq!(editor.type_in("a/shared.xcl", "variable \"other\" {}\n").problems().len(), 2);

    editor.type_in("a/shared.xcl", "\n\nvariable \"zo§ne\" {}\n");
    let mut params = editor.params();
    params["newName"] = "area".into();
    let changes = editor.client.ask("textDocument/rename", params)["changes"].take();
    let edited = changes.as_object().unwrap().iter();
    let edited = edited.map(|(uri, edits)| {
        format!("{} {} {}", editor.name(uri), edits.as_array().unwrap().len(), edits[0]["range"]["start"]["line"])
    });
    assert_eq!(edited.collect::<Vec<_>>(), ["a/main.xcl 1 0", "a/shared.xcl 1 2", "b/main.xcl 1 0"]);
}

#[cfg(unix)]
#[test]
fn a_file_that_is_open_under_two_names_keeps_each_text() {
    let mut editor = Editor::new(&[("real/main.xcl", "")]);
    std::os::unix::fs::symlink("real", editor.sandbox.path("link")).unwrap();
    let other = editor.uri("link/main.xcl");
    editor.type_in("real/main.xcl", "\nbucket \"a\" { nope = 1 }");
    editor.client.open(&other, "");
    editor.client.notify("textDocument/didClose", json!({ "textDocument": { "uri": other } }));
    let problems = editor.problems();
    assert!(problems.len() == 1 && problems[0].starts_with("real/main.xcl:2"), "{problems:?}");
}

#[test]
fn a_colon_is_spelt_as_the_editor_spells_it() {
    let mut editor = Editor::new(&[("c:/other.xcl", "bucket \"a\" { nope = 1 }")]);
    editor.type_in("c%3A/main.xcl", "").problems();
    let names: Vec<String> = editor.client.diagnostics.keys().map(|uri| editor.name(uri)).collect();
    assert_eq!(names, ["c%3A/main.xcl", "c%3A/other.xcl"]);
}

#[test]
fn whatever_a_load_reads_is_followed() {
    let mut editor = Editor::new(&[("texts/page.tpl", "${"), ("main.xcl", "")]);
    let tell = |editor: &mut Editor, name: &str| {
        let changes = json!({ "changes": [{ "uri": editor.uri(name), "type": 2 }] });
        editor.client.notify("workspace/didChangeWatchedFiles", changes);
        editor.problems().len()
    };
    assert_eq!(
        editor.type_in("main.xcl", "output \"o\" { value = templatefile(\"texts/page.tpl\", {}) }").problems().len(),
        1
    );
    editor.sandbox.write("texts/page.tpl", "mended");
    assert_eq!(tell(&mut editor, "texts/page.tpl"), 0);
    std::fs::remove_dir_all(editor.sandbox.path("texts")).unwrap();
    assert_eq!(tell(&mut editor, "texts"), 1);
}

#[test]
fn changes_that_the_editor_does_not_tell_of_are_followed_also_outside_its_folders() {
    let (mut editor, outside) = (Editor::new(&[]), Sandbox::new(&[]));
    let text = format!("output \"o\" {{ value = file({:?}) }}", outside.path("new/texts/page.txt"));
    assert_eq!(editor.type_in("main.xcl", &text).problems().len(), 1);
    outside.write("new/texts/page.txt", "made");
    editor.await_problems(0);
    std::fs::rename(outside.path("new"), outside.path("old")).unwrap();
    editor.await_problems(1);
    editor.sandbox.write("more.xcl", "bucket \"a\" { nope = 1 }");
    editor.await_problems(2);
}

#[test]
fn a_change_to_what_no_load_reads_starts_no_check() {
    let sandbox = Sandbox::new(&[("main.xcl", ""), ("target/debug/app", "")]);
    let mut client = Client::start(&mut sandbox.command(SERVED, &["lsp"]));
    client.initialize(Some(&sandbox.path("")), json!({ "workspace": { "inlayHint": { "refreshSupport": true } } }));
    let mut editor = Editor { client, sandbox, file: String::new(), text: String::new(), position: json!(null) };
    editor.type_in("main.xcl", "").problems();
    let changes = json!({ "changes": [{ "uri": editor.uri("target/debug/app"), "type": 2 }] });
    editor.client.notify("workspace/didChangeWatchedFiles", changes);
    editor.problems();
    assert_eq!(editor.client.methods, ["textDocument/publishDiagnostics", "workspace/inlayHint/refresh"]);
}

#[test]
fn a_removed_folder_no_longer_uses_a_module() {
    let root = "module \"m\" { source = \"../../lib/m\" }\nbucket \"a\" { nope = 1 }";
    let mut editor = Editor::new(&[("apps/one/main.xcl", root), ("lib/m/main.xcl", "")]);
    assert_eq!(editor.type_in("lib/m/main.xcl", "").problems().len(), 1);
    let event = json!({ "event": { "added": [], "removed": [{ "uri": editor.uri("") }] } });
    editor.client.notify("workspace/didChangeWorkspaceFolders", event);
    assert_eq!(editor.problems(), [""; 0]);
}

#[test]
fn a_data_file_has_hover_and_definition() {
    let table = [
        (
            "app.toml",
            "[api]\nport = 1\n[database.postgres.main]\nlocation = \"l\"\n[app.web]\nimage = \"i\"\ndatabase = \"main\"",
            2,
        ),
        (
            "app.yaml",
            "api:\n  port: 1\ndatabase:\n  postgres:\n    main: { location: l }\napp:\n  web: { image: i, database: \"main\" }",
            4,
        ),
        (
            "app.json",
            "{ \"api\": { \"port\": 1 },\n\"database\": { \"postgres\": { \"main\": { \"location\": \"l\" } } },\n\"app\": { \"web\": { \"image\": \"i\", \"database\": \"main\" } } }",
            1,
        ),
    ];
    for (name, text, line) in table {
        let mut editor = Editor::new(&[]);
        assert_has(editor.type_in(name, &text.replace("port", "po§rt")).ask("hover"), &["Where the API listens."]);
        let (before, after) = text.rsplit_once("main").unwrap();
        let found = editor.type_in(name, &format!("{before}ma§in{after}")).ask("definition");
        assert_eq!(found[0]["range"]["start"]["line"], line, "{name}: {found} {:?}", editor.problems());
        assert_has(editor.ask("hover"), &["database.postgres"]);
    }
}

#[test]
fn files_beside_the_default_file_are_no_part_of_its_configuration() {
    let theme = "log_level = \"debug\"\n";
    let sandbox = Sandbox::new(&[("app.xcl", theme), ("dark.xcl", theme), ("light.xcl", theme)]);
    let mut command = sandbox.command(SERVED, &["lsp", "--clientProcessId=1"]);
    let mut editor = Editor::of(Client::start(command.env("DEFAULT_PATH", "app.xcl")), sandbox);
    for file in ["app.xcl", "dark.xcl", "light.xcl"] {
        assert_eq!(editor.type_in(file, theme).problems(), [""; 0]);
    }
    let problems = editor.type_in("dark.xcl", "log_levle = \"debug\"").problems();
    assert!(problems.len() == 1 && problems[0].starts_with("dark.xcl:1"), "{problems:?}");
    assert_has(editor.type_in("dark.xcl", "api { po§rt = 1 }").ask("hover"), &["Where the API listens."]);
}
