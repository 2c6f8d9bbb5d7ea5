//! `--env NAME`.

use crate::support::{Sandbox, assert_has};

const FILES: [(&str, &str); 3] = [
    ("c/main.xcl", "task \"a\" { input = \"base\" }\noutput \"input\" { value = task.a.input }"),
    ("c/env/prod/main.xcl", "task \"a\" { input = \"prod\" }"),
    ("env/dev.xcl", "task \"a\" { input = \"dev\" }"),
];

#[test]
fn an_environment_has_its_overlay_and_its_state() {
    let sandbox = Sandbox::new(&FILES);
    for name in ["prod", "dev"] {
        assert_has(sandbox.tasks(&["show", "c", "--env", name]).ok(), &[name]);
        sandbox.tasks(&["apply", "c", "--yes", "--env", name]).ok();
        assert!(sandbox.path(&format!(".xcl/{name}.db")).exists());
    }
    assert_eq!(
        ["prod", "dev"].map(|name| sandbox.tasks(&["--env", name, "output", "input"]).ok()),
        ["prod\n", "dev\n"]
    );
    assert!(!sandbox.path(".xcl/state.db").exists());
    sandbox.tasks(&["apply", "c", "--yes", "--env", "dev", "--state", "other.db"]).ok();
    assert!(sandbox.path("other.db").exists());
}

#[test]
fn a_misspelt_environment_does_nothing() {
    let sandbox = Sandbox::new(&FILES);
    assert_has(sandbox.tasks(&["apply", "c", "--yes", "--env", "prd"]).fails(1), &["c/env/prd"]);
    assert_has(sandbox.tasks(&["destroy", "--yes", "--env", "prd"]).fails(1), &["there is no state in .xcl/prd.db"]);
    for name in ["../prod", "state", ""] {
        sandbox.tasks(&["apply", "c", "--yes", "--env", name]).fails(2);
    }
    assert!(!sandbox.path(".xcl").exists() && !sandbox.path("calls.log").exists());
}
