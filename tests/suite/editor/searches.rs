//! A program that has a search or a default path, and files that include others.

use xcl_tests::editor::Client;

use super::{Editor, SERVED};
use crate::support::{Sandbox, assert_has};

const NONE: [&str; 0] = [];
const SEARCH: &[(&str, &str)] = &[("SEARCH", "term")];
const THEME: &str = "colour = \"red\"\n";

/// The program requires the setting `shell`, so a theme that is checked by itself has an error.
fn terminal(files: &[(&str, &str)], environment: &[(&str, &str)]) -> Editor {
    let sandbox = Sandbox::new(files);
    let mut command = sandbox.command(SERVED, &["lsp"]);
    command.env("EXAMPLE", "terminal").envs(environment.iter().copied());
    command.env("XDG_CONFIG_DIRS", sandbox.path("system")).env("XDG_CONFIG_HOME", sandbox.path("user"));
    Editor::of(Client::start(&mut command), sandbox)
}

#[track_caller]
fn assert_sound(editor: &mut Editor, files: &[&str]) {
    for file in files {
        assert_eq!(editor.point_at(file, "§").problems(), NONE, "{file}");
    }
}

#[test]
fn all_that_a_search_finds_is_one_configuration() {
    let files = [
        ("system/term/config.toml", "shell = \"sh\"\n"),
        ("user/term/config.xcl", THEME),
        ("user/term/conf.d/a.yaml", "colour: blue\n"),
        ("user/term/conf.d/b.xcl", THEME),
        ("user/term/conf.d/c.xcl", THEME),
        (".term.toml", THEME),
    ];
    let mut editor = terminal(&files, SEARCH);
    assert_sound(&mut editor, &files.map(|(name, _)| name));
    assert_has(editor.point_at(".term.toml", "col§our").ask("hover"), &["The colour of the text."]);
    assert_has(editor.type_in("user/term/conf.d/new.xcl", "§").ask("completion"), &["colour"]);
    assert_has(editor.type_in("system/term/config.toml", "").problems().concat(), &["shell"]);
}

#[test]
fn a_projects_file_is_trusted_no_more_than_in_a_load() {
    let mut editor = terminal(&[], SEARCH);
    assert_has(editor.type_in("term.xcl", "shell = env(\"EXAMPLE\")").problems().concat(), &["term.xcl:1"]);
}

#[test]
fn a_file_that_a_search_has_looked_for_is_followed() {
    let mut editor = terminal(&[], SEARCH);
    assert_eq!(editor.type_in("elsewhere/dark.toml", THEME).problems().len(), 1);
    editor.sandbox.write("user/term/config.toml", "shell = \"sh\"\nimport = [\"../../elsewhere/dark.toml\"]\n");
    editor.await_problems(0);
}

#[test]
fn themes_belong_to_the_default_configuration_whether_it_includes_them_or_not() {
    let files = [
        ("user/term/config.xcl", "shell = \"sh\"\nimport = [\"../../themes/dark.xcl\"]\n"),
        ("themes/dark.xcl", THEME),
        ("themes/light.xcl", THEME),
        ("themes/pale.toml", THEME),
    ];
    for default in [SEARCH, &[("DEFAULT_PATH", "user/term/config.xcl")], &[("DEFAULT_PATH", "user/term")]] {
        let mut editor = terminal(&files, default);
        assert_sound(&mut editor, &["themes/dark.xcl", "themes/light.xcl", "themes/pale.toml"]);
        assert_has(editor.type_in("themes/light.xcl", "color = \"red\"").problems().concat(), &["light.xcl:1"]);
    }
}

#[test]
fn an_included_file_is_seen_through_a_configuration_that_is_above_it_or_open() {
    let files = [
        ("a/main.xcl", "shell = \"sh\"\nimport = [\"themes/dark.xcl\"]\n"),
        ("a/themes/dark.xcl", THEME),
        ("a/themes/light.xcl", THEME),
        ("c/term.toml", "shell = \"sh\"\nimport = [\"../b/middle.toml\"]\n"),
        ("b/middle.toml", "import = [\"inner.yaml\"]\n"),
        ("b/inner.yaml", "colour: blue\n"),
    ];
    let mut editor = terminal(&files, &[]);
    assert_sound(&mut editor, &["a/themes/dark.xcl", "c/term.toml", "b/middle.toml", "b/inner.yaml"]);
    let problems = editor.type_in("b/inner.yaml", "color: blue\n").problems();
    assert!(problems.len() == 1 && problems[0].starts_with("b/inner.yaml:1"), "{problems:?}");
}

#[test]
fn a_module_of_the_default_configuration_is_renamed_in_its_other_roots_too() {
    let user = |source: &str| {
        format!(
            "shell = \"sh\"\nmodule \"m\" {{ source = \"{source}\" }}\noutput \"o\" {{ value = module.m.output.url }}\n"
        )
    };
    let module = "output \"url\" { value = 1 }\n";
    let files = [
        ("term.xcl", &*user("./lib")),
        ("dark.xcl", "shell = \"zsh\"\n"),
        ("other/main.xcl", &user("../lib")),
        ("lib/main.xcl", module),
    ];
    let mut editor = terminal(&files, &[("DEFAULT_PATH", "term.xcl")]);
    assert_eq!(editor.point_at("lib/main.xcl", "u§rl").problems(), NONE);
    let mut params = editor.params();
    params["newName"] = "address".into();
    let changes = editor.client.ask("textDocument/rename", params)["changes"].take();
    let edited: Vec<String> = changes.as_object().unwrap().keys().map(|uri| editor.name(uri)).collect();
    assert_eq!(edited, ["lib/main.xcl", "other/main.xcl", "term.xcl"]);
}
