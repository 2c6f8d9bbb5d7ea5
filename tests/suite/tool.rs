//! The guide's first chapter, and the commands that read and change a user's settings.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::json;

use crate::docs::{fenced, read};
use crate::support::{Ran, Sandbox, assert_has};

/// Runs a line of the shell in the directory `project`, with the sandbox as the home directory.
fn shell(sandbox: &Sandbox, line: &str) -> Ran {
    sandbox.write("project/keep", "");
    let path = format!("{}:/usr/bin:/bin", Path::new(env!("CARGO_BIN_EXE_greet")).parent().unwrap().display());
    let mut command = sandbox.command("sh", &["-c", line]);
    command.env_clear().env("PATH", path).env("HOME", sandbox.path("")).env("XDG_CONFIG_DIRS", sandbox.path("etc"));
    Ran::of(command.current_dir(sandbox.path("project")))
}

#[test]
fn the_chapter_has_the_example_and_what_it_prints() {
    let (chapter, sandbox) = (read("docs/guide/1-a-tool.md"), Sandbox::new(&[]));
    assert!(read("examples/tool/main.rs").ends_with(fenced(&chapter, "rust,no_run")[0]));
    let session = format!("\n{}", fenced(&chapter, "console").concat());
    let steps: Vec<&str> = session.split("\n$ ").skip(1).collect();
    assert!(steps.len() > 10);
    for step in steps {
        let (line, expected) = step.split_once('\n').unwrap_or((step, ""));
        let ran = shell(&sandbox, line);
        assert_eq!((ran.out + &ran.err).trim_end(), expected.trim_end(), "{line}");
    }
}

#[test]
fn set_says_what_hides_it_and_saves_no_mistake_that_is_hidden() {
    let sandbox = Sandbox::new(&[("project/greet.toml", "greeting = \"project\"\n[style]\nmarks = 1")]);
    let run = |line| shell(&sandbox, line);
    run("GREET_STYLE_MARKS=1 greet config set style.marks 300").fails(1);
    assert!(!sandbox.path(".config").exists());
    assert_eq!(run("greet config set style.loud true").fails(0), "");
    assert_has(run("GREET_STYLE_LOUD=false greet config set style.loud true").fails(0), &["GREET_STYLE_LOUD outranks"]);
    assert_has(run("greet config set greeting user").fails(0), &["greet.toml:1 outranks"]);
    assert_has(run("greet config unset greeting").fails(0), &["still set by", "greet.toml:1"]);
    assert_eq!(sandbox.path(".config/greet/config.toml").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn every_path_is_optional_and_path_lists_the_places() {
    let sandbox = Sandbox::new(&[("etc/greet/greet.yaml", "greeting: system\n"), ("project/own.xcl", "")]);
    let run = |line| shell(&sandbox, line);
    assert_has(run("greet config validate").ok() + &run("greet config show settings").ok(), &["valid", "system"]);
    assert_eq!(run("greet config eval 'upper(settings.greeting)'").ok(), "\"SYSTEM\"\n");
    assert_eq!(run("greet config eval own.xcl settings.greeting").ok(), "\"Hello\"\n");
    assert_eq!(run("greet config get style --json").json(), json!({ "loud": false, "marks": 1 }));
    assert_has(run("greet config get styel").fails(1), &["did you mean `style`?"]);
    let places = run("greet config path --json").json();
    assert_eq!(places[0], json!({ "path": sandbox.path("etc/greet/greet.yaml"), "exists": true }));
    assert_has(run("greet config path").ok(), &["missing", ".config/greet/{config,greet}.{xcl,toml,"]);
    run("greet config set greeting own --config own.xcl").ok();
    assert_eq!(sandbox.read("project/own.xcl"), "greeting = \"own\"\n");
    assert_has(
        sandbox.tasks(&["get", "a"]).fails(2) + &sandbox.tasks(&["eval", "1"]).fails(2),
        &["--config", "<EXPRESSION>"],
    );
}

#[test]
fn edits_that_run_at_the_same_time_lose_nothing() {
    let sandbox = Sandbox::new(&[]);
    let sets =
        "greet config set greeting Hi & greet config set style.marks 2 & greet config set style.loud true & wait";
    for _ in 0..3 {
        assert_eq!(shell(&sandbox, &format!("rm -rf ~/.config; {sets}; greet Ada")).ok(), "HI, ADA!!\n");
    }
}
