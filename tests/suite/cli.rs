//! Each command, on the built binaries.

use std::process::Stdio;

use serde_json::json;

use crate::support::{Ran, Sandbox, TASKS, assert_has, assert_lacks};

const MAIN: &str = r#"variable "n" {
  default = 1
}

task "a" {
  input = variable.n + 1
  token = "hunter2"
}

output "id" {
  value = task.a.id
}

output "token" {
  value = task.a.token
}
"#;

fn sandbox() -> Sandbox {
    Sandbox::new(&[("c/main.xcl", MAIN), ("bad/main.xcl", "task \"a\" {\n  inptu = 1\n}\n"), ("prod.vars", "n = 5")])
}

#[test]
fn validate_show_eval_and_graph_with_the_types_and_with_their_schema() {
    let sandbox = sandbox();
    sandbox.write("schema.json", sandbox.tasks(&["schema"]).ok());
    type Runner<'a> = &'a dyn Fn(&[&str]) -> Ran;
    let runners: [Runner<'_>; 2] = [&|arguments| sandbox.tasks(arguments), &|arguments| {
        sandbox.xcl(&[arguments, &["--schema", "schema.json"]].concat())
    }];
    for run in runners {
        assert_has(run(&["validate", "c"]).ok(), &["valid"]);
        assert_eq!(run(&["validate", "c", "--json"]).json(), json!({ "diagnostics": [] }));
        assert_has(run(&["validate", "bad"]).fails(1), &["bad/main.xcl:2:3", "did you mean `input`?"]);
        let invalid = run(&["validate", "bad", "--json"]);
        assert_eq!(
            (
                invalid.status,
                &serde_json::from_str::<serde_json::Value>(&invalid.out).unwrap()["diagnostics"][0]["line"]
            ),
            (1, &json!(2))
        );

        assert_has(
            run(&["show", "c"]).ok(),
            &["token  = (sensitive)", "id     = (known after apply)", "output \"id\""],
        );
        assert_eq!(run(&["show", "c", "--json"]).json()["output.token"], "(sensitive)");
        assert_eq!(run(&["show", "c", "task.a", "--json", "--var-file", "prod.vars"]).json()["input"], "6");
        assert_has(run(&["show", "c", "task.b"]).fails(1), &["there is no `task.b`"]);

        assert_eq!(run(&["eval", "c", "[variable.n, task.a.id]", "--var", "n=7"]).ok(), "[7, (known after apply)]\n");
        assert_eq!(run(&["eval", "c", "-1", "--json"]).json(), -1);
        assert_has(run(&["eval", "c", "task.a.inpt"]).fails(1), &["did you mean `input`?"]);

        assert_has(run(&["graph", "c"]).ok(), &["digraph", "[label = \"input\"]"]);
        assert_has(run(&["graph", "c", "--format", "mermaid"]).ok(), &["flowchart", "-->|\"input\"|"]);
        assert_has(run(&["docs"]).ok(), &["### `task`", "makes create do that"]);
        sandbox.write("new/main.xcl", run(&["new", "task"]).ok());
        run(&["validate", "new"]).ok();
    }
    assert!(!sandbox.path(".xcl").exists() && !sandbox.path("calls.log").exists());
}

#[test]
fn plan_apply_output_state_and_destroy() {
    let sandbox = sandbox();
    assert_has(
        sandbox.tasks(&["plan", "c", "--no-encryption"]).ok(),
        &["+ task.a (create)", "+ id = (known after apply)", "Plan: 1 to create"],
    );
    assert_has(sandbox.tasks(&["apply", "c", "--no-encryption"]).fails(1), &["--yes"]);
    assert!(!sandbox.path(".xcl").exists() && !sandbox.path("calls.log").exists());

    let applied = sandbox.tasks(&["apply", "c", "--yes", "--parallelism", "2", "--no-encryption"]);
    assert_has(applied.ok(), &["task.a: create started", "Applied: 1 created", "output.token = (sensitive)"]);
    assert_eq!(
        sandbox.tasks(&["output", "--json"]).json(),
        json!({ "output.id": "id-a-", "output.token": "(sensitive)" })
    );
    assert_eq!(
        sandbox.tasks(&["output", "id"]).ok() + &sandbox.tasks(&["output", "output.token"]).ok(),
        "id-a-\n(sensitive)\n"
    );
    assert_eq!(sandbox.tasks(&["output", "--reveal", "output.token"]).ok(), "hunter2\n");
    sandbox.tasks(&["output", "--reveal"]).fails(2);

    let updated = sandbox.tasks(&["apply", "c", "--yes", "--json", "--var", "n=2", "--no-encryption"]).json();
    let [task] = &updated["resources"].as_array().unwrap()[..] else { panic!("{updated}") };
    assert_eq!(
        json!([task["address"], task["action"], task["changes"], task["before"]["input"], task["after"]["input"]]),
        json!(["task.a", "update", [{ "path": "input", "old": "2", "new": "3", "replace": false }], "2", "3"])
    );
    assert_has(sandbox.tasks(&["state", "show", "task.a"]).ok(), &["id     = \"id-a-\"", "token  = (sensitive)"]);
    sandbox.tasks(&["state", "mv", "task.a", "task.b"]).ok();
    assert_eq!(sandbox.tasks(&["state", "list"]).ok(), "task.b\n");
    sandbox.tasks(&["state", "rm", "task.b"]).ok();
    assert_eq!(sandbox.tasks(&["state", "list", "--json"]).json(), json!([]));

    sandbox.tasks(&["apply", "c", "--yes", "--no-encryption"]).ok();
    sandbox.tasks(&["destroy"]).fails(1);
    assert_has(sandbox.tasks(&["destroy", "--yes"]).ok(), &["- task.a (delete)", "Destroyed: 1"]);
    assert!(!sandbox.path("a.task").exists());
}

#[test]
fn the_key_comes_from_the_environment_and_a_panic_is_a_problem() {
    let sandbox = sandbox();
    let with_key = |key: &str, arguments: &[&str]| Ran::of(sandbox.command(TASKS, arguments).env("XCL_STATE_KEY", key));
    assert_has(with_key("short", &["plan", "c"]).fails(1), &["32 bytes in Base64"]);
    assert_eq!(with_key(&format!("{}=", "A".repeat(43)), &["apply", "c", "--yes"]).err, "");
    assert_has(sandbox.tasks(&["plan", "c"]).fails(1), &["no key is given"]);

    sandbox.write("p/main.xcl", "task \"p\" { fault = \"panic\" }");
    let report = sandbox.tasks(&["apply", "p", "--yes", "--state", "p.db"]).fails(1);
    assert_has(&report, &["the provider panicked: the task was told to panic", "p/main.xcl:1:1"]);
    assert_lacks(&report, &["thread"]);
}

#[test]
fn fmt_rewrites_what_it_can_and_leaves_the_rest() {
    let sandbox = Sandbox::new(&[
        ("d/a.xcl", "a=1\n"),
        ("d/sub/b.vars", "b=2\n"),
        ("d/c.hcl", "c = 3\n"),
        ("d/notes.txt", "n=4\n"),
        ("e/bad.hcl", "a=\n"),
    ]);
    let checked = sandbox.xcl(&["fmt", "--check", "d"]);
    assert_eq!(
        (checked.status, checked.out.as_str(), sandbox.read("d/a.xcl").as_str()),
        (1, "d/a.xcl\nd/sub/b.vars\n", "a=1\n")
    );
    assert_has(sandbox.tasks(&["fmt", "e", "d"]).fails(1), &["e/bad.hcl:1:3"]);
    assert_eq!(
        ["d/a.xcl", "d/sub/b.vars", "d/notes.txt", "e/bad.hcl"].map(|name| sandbox.read(name)),
        ["a = 1\n", "b = 2\n", "n=4\n", "a=\n"]
    );
    assert_eq!(sandbox.xcl(&["fmt", "--check", "d"]).ok(), "");
}

#[test]
fn get_set_and_remove() {
    let sandbox = Sandbox::new(&[
        ("v.hcl", "ui = true # on\nlistener \"tcp\" {\n  address = \"a\"\n}\n"),
        ("j.hcl", "t { a = \"${X}\" }\nt { a = 2 }\n"),
    ]);
    assert_eq!(sandbox.xcl(&["get", "v.hcl", "listener.tcp.address"]).ok(), "a\n");
    assert_eq!(sandbox.xcl(&["get", "v.hcl"]).json(), json!({ "ui": true, "listener": { "tcp": { "address": "a" } } }));
    for (value, written) in [
        ("8200", "8200"),
        ("-1.5", "-1.5"),
        ("1.10", "\"1.10\""),
        ("[\"a\"]", "[\"a\"]"),
        ("0.0.0.0:1", "\"0.0.0.0:1\""),
        ("false", "false"),
    ] {
        sandbox.xcl(&["set", "v.hcl", "ui", value]).ok();
        assert_has(sandbox.read("v.hcl"), &[&format!("ui = {written} # on")]);
    }
    sandbox.xcl(&["set", "v.hcl", "ui", "1", "--string"]).ok();
    sandbox.xcl(&["remove", "v.hcl", "listener.tcp.address"]).ok();
    assert_eq!(sandbox.read("v.hcl"), "ui = \"1\" # on\nlistener \"tcp\" {\n}\n");
    assert_has(sandbox.xcl(&["remove", "v.hcl", "gone"]).fails(1), &["there is no key gone"]);
    assert_has(sandbox.xcl(&["get", "j.hcl"]).fails(1), &["--list t", "--keep-expressions"]);
    assert_eq!(sandbox.xcl(&["get", "j.hcl", "t[0].a", "--list", "t", "--keep-expressions"]).ok(), "${X}\n");
}

#[test]
fn help_completions_and_wrong_usage() {
    let sandbox = sandbox();
    assert_has(sandbox.tasks(&["--help"]).ok(), &["Usage: tasks", "Getting started", "apply"]);
    assert_has(sandbox.xcl(&["--help"]).ok(), &["Usage: xcl", "Examples"]);
    assert_has(
        sandbox.tasks(&["completions", "bash"]).ok() + &sandbox.xcl(&["completions", "zsh"]).ok(),
        &["--var-file", "#compdef xcl"],
    );
    for arguments in
        [&[][..], &["nope"], &["plan"], &["plan", "c", "--parallelism", "0"], &["plan", "c", "--var", "hunter2"]]
    {
        assert_lacks(sandbox.tasks(arguments).fails(2), &["hunter2"]);
    }
}

#[test]
fn a_closed_pipe_ends_quietly_and_cuts_no_apply_short() {
    let sandbox = Sandbox::new(&[("main.xcl", "task \"a\" {}")]);
    for arguments in [&["docs"][..], &["completions", "bash"], &["--help"], &["apply", ".", "--yes"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Ran::of(sandbox.command(TASKS, arguments).stdout(Stdio::from(writer)));
        assert_eq!((ran.status, ran.err.as_str()), (0, ""));
    }
    assert!(sandbox.path("a.task").exists());
}

/// `script` gives a command a terminal.
#[cfg(target_os = "linux")]
#[test]
fn a_terminal_gets_colour_and_a_question() {
    let sandbox = sandbox();
    let on_terminal = |command: &str, typed: &str| {
        let line = format!("echo {typed} | TERM=xterm script -qec \"{command}\" /dev/null").replace("TASKS", TASKS);
        Ran::of(sandbox.command("sh", &["-c", &line]).env_remove("NO_COLOR"))
    };
    assert_has(
        on_terminal("TASKS show c", "").out + &on_terminal("TASKS validate bad", "").out,
        &["\x1b[32m", "\x1b[0m"],
    );
    assert_lacks(
        on_terminal("NO_COLOR=1 TASKS show c", "").out + &on_terminal("NO_COLOR=1 TASKS validate bad", "").out,
        &["\x1b"],
    );
    assert_has(on_terminal("TASKS apply c --no-encryption", "no").out, &["Go ahead?", "not confirmed"]);
    assert!(!sandbox.path("a.task").exists());
    assert_has(on_terminal("TASKS apply c --no-encryption", "yes").ok(), &["create finished", "Applied: 1 created"]);
}

#[tokio::test]
async fn a_program_can_mount_it_with_its_own_store_and_arguments() {
    let store = xcl::state::MemoryStore::new();
    let cli = |arguments: &[&str]| {
        xcl::cli::Cli::new(crate::support::loader(&[("a.xcl", "output \"o\" { value = 1 }")]))
            .store(store.clone())
            .args(arguments)
    };
    assert_eq!(tokio::spawn(cli(&["apply", ".", "--yes"]).run_async()).await.unwrap(), std::process::ExitCode::SUCCESS);
    assert_eq!(cli(&["output", "o"]).run(), std::process::ExitCode::SUCCESS);
}

#[test]
fn what_would_pass_unnoticed_is_said() {
    let sandbox = sandbox();
    assert_has(sandbox.tasks(&["graph", "c", "--json"]).fails(2), &["`graph` has no --json form"]);
    assert_has(sandbox.tasks(&["--json", "docs"]).fails(2), &["`docs` has no --json form"]);
    assert_has(sandbox.xcl(&["validate", "c"]).fails(1), &["unknown block type `task`", "--schema FILE"]);
    for command in [&["state", "list"][..], &["output"], &["destroy", "--yes"]] {
        assert_has(sandbox.tasks(command).fails(0), &["there is no state in .xcl/state.db"]);
    }
    assert_lacks(sandbox.tasks(&["new", "module"]).ok(), &["# # ("]);
}

#[test]
fn set_keeps_numbers_exact_and_loses_no_edit_to_another() {
    let sandbox = Sandbox::new(&[("f.hcl", "")]);
    let numbers = "[18446744073709551617, { k = 0.12345678901234567890123 }]";
    sandbox.xcl(&["set", "f.hcl", "a", &numbers.replace("k =", "\"k\":")]).ok();
    assert_eq!(sandbox.read("f.hcl"), format!("a = {numbers}\n"));
    std::thread::scope(|scope| {
        for key in (0..12).map(|i| format!("k{i}")) {
            scope.spawn(|| sandbox.xcl(&["set", "f.hcl", &{ key }, "1"]).ok());
        }
    });
    assert_eq!(sandbox.read("f.hcl").lines().count(), 13);
}

/// It runs itself again, in a process that has a malformed key.
#[test]
fn the_key_is_read_even_when_the_loader_has_its_own_environment() {
    if std::env::var("XCL_STATE_KEY").as_deref() == Ok("short") {
        let cli = xcl::cli::Cli::new(crate::support::loader(&[])).store(xcl::state::MemoryStore::new());
        return assert_eq!(cli.args(["state", "list"]).run(), std::process::ExitCode::FAILURE);
    }
    let mut again = std::process::Command::new(std::env::current_exe().unwrap());
    let ran = Ran::of(again.arg("the_key_is_read_even").env("XCL_STATE_KEY", "short"));
    assert_has(ran.fails(0), &["not 32 bytes in Base64"]);
}

#[test]
fn wrong_usage_never_quotes_a_secret() {
    let sandbox = sandbox();
    let lines = [
        "validate c --var pw hunter2",
        "validate --var pw hunter2",
        "--var pw hunter2 validate c",
        "validate c --var=pw hunter2",
        "validate c --var pw= hunter2",
        "validate c --var pw = hunter2",
        "validate c --var pw=two hunter2",
        "validate c --var pw=two --hunter2",
        "validate c --var pw=two -hunter2",
        "validate c --var pw:hunter2==",
        "validate c --var pw:hunter2",
        "validate c --var pw.hunter2=x",
        "validate c --varhunter2",
        "validate c -var pw=hunter2",
        "validate c pw=hunter2",
        "pw=hunter2 validate c",
        "validate c --json=pw=hunter2",
        "validate c --set api.key hunter2",
        "validate c --set api.key:hunter2==",
        "validate c --set api.keys[0]:hunter2==",
        "validate c --set api.keys[hunter2==",
        "completions --var pw=two hunter2",
        "eval c upper(two hunter2",
        "state list --state host=db password=hunter2",
        "state list postgres://ops:hunter2@db",
        "set f.hcl token two hunter2",
        "set f.hcl token --hunter2",
    ];
    for line in lines {
        let arguments: Vec<&str> = line.split(' ').collect();
        for ran in [sandbox.tasks(&arguments), sandbox.xcl(&arguments)] {
            // `-hunter2` starts with `-h`, which asks for help.
            assert!(ran.status == 2 || line.ends_with(" -hunter2"), "{line}: {}", ran.err);
            assert_lacks(ran.out + &ran.err, &["hunter2"]);
        }
    }
    // Base64 ends in `=`, so by itself it reads as a name with a value.
    for option in ["--var", "--set"] {
        for secret in ["hunter2==", "hunter2=", "task.a.hunter2=="] {
            let ran = sandbox.tasks(&["validate", "c", option, secret]);
            assert_ne!(ran.status, 0);
            assert_lacks(ran.out + &ran.err, &["hunter2"]);
        }
    }
    let error = |arguments: &[&str]| sandbox.tasks(arguments).fails(2);
    assert_has(error(&["validate", "c", "--var", "pw", "hunter2"]), &["--var name=value"]);
    assert_has(error(&["validate", "c", "--var", "hunter2"]), &["--var takes NAME=VALUE"]);
    assert_has(error(&["state", "list", "--state", "host=db", "password=hunter2"]), &["in quotes"]);
    assert_has(error(&["validate", "c", "--var", "n=1", "--jsn"]), &["(hidden)", "'--json'"]);
    assert_has(error(&["validate", "c", "--jsn"]), &["'--jsn'", "'--json'"]);
    assert_has(error(&["valdate", "c"]), &["'valdate'", "'validate'"]);
}

#[test]
fn a_program_without_providers_has_no_commands_for_resources() {
    let sandbox = sandbox();
    let shop =
        |arguments: &[&str]| Ran::of(sandbox.command(env!("CARGO_BIN_EXE_served"), arguments).env("EXAMPLE", "shop"));
    for arguments in [&["--help"][..], &["help", "validate"], &["completions", "bash"]] {
        let text = shop(arguments).ok();
        assert_has(&text, &["validate"]);
        assert_lacks(&text, &["destroy", "apply", "plan", "--state", "--yes"]);
    }
    assert_has(shop(&["apply", "c"]).fails(2), &["only a program that has providers", "`apply` feature"]);
    assert_has(sandbox.tasks(&["completions", "bash"]).ok(), &["destroy", "--state"]);
}
