//! No report shows a secret of a TOML, YAML or JSON file, however the file is broken.

use proptest::prelude::*;
use serde_json::json;

use super::proxy_loader;
use crate::secrets::{INSERTED, leaks, tokens};
use crate::support::assert_has;

const FILES: [(&str, &str); 4] = [
    (
        "p.toml",
        "workers = 2\napi = { port = 1, token = \"hunter2\" }\n\n[plugin.auth.a]\nkey = '''\nhunter2\nhunter3 = 1\n'''\n\n\
         [plugin.b]\ncategory = \"auth\"\nkey = 4711 # was hunter1\n",
    ),
    (
        "p.yaml",
        "workers: 2\napi:\n  port: 1\n  token: &t hunter2 # was hunter1\nplugin:\n  auth:\n    a:\n      key: |\n        hunter2\n        \
         hunter3: 1\n    b: { key: *t }\n    c:\n      key: \"hunter2\n        hunter3\"\n",
    ),
    ("p.json", r#"{"workers": 2, "api": {"token": "hunter2", "port": 1}, "plugin": {"auth": {"a": {"key": 4711}}}}"#),
    ("p.xcl.json", "{\n  \"api\": {\"token\": \"${upper(\\\"hunter2\\\")}\", \"port\": 1},\n  \"workers\": 2\n}\n"),
];

fn report(name: &str, text: &str) -> String {
    match proxy_loader(&[(name, text)]).load(name) {
        Ok(config) => json!(config.warnings()).to_string(),
        Err(error) => format!("{error}\n{}", json!(error.diagnostics())),
    }
}

/// The report, and the file with one token replaced. `@` stands for the token itself.
fn broken(file: usize, token: usize, replacement: &str) -> (String, String) {
    let mut parts = tokens(FILES[file].1);
    let at = token % parts.len();
    let replacement = replacement.replace('@', parts[at]);
    parts[at] = &replacement;
    (report(FILES[file].0, &parts.concat()), parts.concat())
}

#[test]
fn the_files_are_valid_as_they_stand() {
    FILES.iter().for_each(|(name, text)| assert_eq!(report(name, text), "[]"));
}

#[test]
fn with_any_token_left_out() {
    let each = |file: usize| (0..tokens(FILES[file].1).len()).map(move |token| broken(file, token, "").0);
    let found: Vec<String> = (0..FILES.len()).flat_map(each).filter(|shown| leaks(shown)).collect();
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn a_secret_is_hidden_where_its_anchor_stands() {
    let shown = report("p.yaml", "workers: &t hunter2\napi:\n  token: *t\n");
    assert_has(&shown, &["workers: "]);
    assert!(!leaks(&shown), "{shown}");
}

#[test]
fn plain_values_beside_a_secret_stay_in_view() {
    let shown = report("p.json", r#"{"api": {"token": "hunter2", "port": 99999}}"#);
    assert_has(shown, &[r#"{"api": {"token": ***, "port": 99999}}"#]);
}

proptest! {
    #![proptest_config(crate::properties::seeded(3000))]

    #[test]
    fn with_a_token_replaced_or_added(
        file in 0..FILES.len(),
        token in 0..1000usize,
        inserted in prop_oneof![prop::sample::select(&INSERTED[..]), prop::sample::select(&[":", "- ", "&", "*", "!", "'", "|", "  "][..])],
        kept in prop::sample::select(&["", "@"][..]),
    ) {
        let (shown, text) = broken(file, token, &format!("{inserted}{kept}"));
        prop_assert!(!leaks(&shown), "{text}\n{shown}");
    }
}
