//! Shorthands, untagged enums and references by keyword.

use xcl::{Address, Block, Entity, Registry};
use xcl_tests::editor::Client;

use super::Editor;
use crate::support::{Sandbox, assert_has};

#[derive(Clone, Block)]
#[xcl(untagged)]
enum Source {
    /// Wherever it is found.
    Auto,
    Git {
        git: String,
        branch: Option<String>,
    },
    Local {
        path: String,
    },
}

#[derive(Clone, Block)]
#[xcl(shorthand = "enabled")]
struct Cache {
    enabled: bool,
    size: Option<u8>,
}

#[derive(Clone, Entity)]
#[xcl(any_name)]
struct Site {
    #[xcl(label)]
    name: String,
    source: Option<Source>,
    cache: Option<Cache>,
    #[xcl(to = "mirror")]
    fallback: Option<Address>,
}

#[derive(Clone, Entity)]
struct Mirror {
    #[xcl(label)]
    name: String,
}

fn editor() -> Editor {
    let mut registry = Registry::new();
    registry.register::<Site>("site").unwrap();
    registry.register::<Mirror>("mirror").unwrap();
    let declared = "site \"a.example\" {}\nmirror \"eu\" {}\n";
    let sandbox = Sandbox::new(&[("schema/all.json", &registry.to_json().unwrap()), ("declared.xcl", declared)]);
    let arguments = ["lsp", "--schema", "schema/all.json"];
    Editor::of(Client::start(&mut sandbox.command(env!("CARGO_BIN_EXE_standalone"), &arguments)), sandbox)
}

#[test]
fn completion_knows_each_form() {
    let mut editor = editor();
    let table: [(&str, &[&str], &[&str]); 6] = [
        ("source = §", &["auto"], &[]),
        ("source = { § }", &["git", "path"], &[]),
        ("source = { git = \"g\", § }", &["branch"], &["path"]),
        ("cache = §", &["true"], &[]),
        ("cache = { § }", &["enabled", "size"], &[]),
        ("fallback = mirror.§", &["eu"], &[]),
    ];
    for (line, offered, left_out) in table {
        let found = editor.type_in("main.xcl", &format!("site \"b\" {{\n  {line}\n}}")).ask("completion");
        let labels: Vec<&str> =
            found["items"].as_array().unwrap().iter().map(|it| it["label"].as_str().unwrap()).collect();
        let has = |word: &&str| {
            labels.iter().any(|label| label.trim_matches('"') == *word || label.contains(&format!("\"{word}\"")))
        };
        assert!(offered.iter().all(has) && !left_out.iter().any(has), "{line}: {labels:?}");
    }
}

#[test]
fn hover_and_problems_know_the_variants() {
    let mut editor = editor();
    assert_has(
        editor.type_in("main.xcl", "site \"b\" { source = \"au§to\" }").ask("hover"),
        &["Wherever it is found."],
    );
    let problems = editor.type_in("main.xcl", "site \"b\" { source = { git = \"g\", brnach = \"b\" } }").problems();
    assert_has(problems.join("\n"), &["brnach", "branch"]);
}
