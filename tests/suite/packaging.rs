//! What depending on xcl costs.

use std::collections::BTreeSet;
use std::process::Command;

use crate::support::{Ran, root};

/// The crates that xcl builds with these features.
fn crates(features: &str) -> BTreeSet<String> {
    let arguments =
        "tree --locked --offline --package=xcl --edges=normal,build --prefix=none --target=x86_64-unknown-linux-gnu";
    let mut command = Command::new(env!("CARGO"));
    let tree = Ran::of(command.args(arguments.split(' ')).args(["--features", features]).current_dir(root())).ok();
    tree.lines().filter_map(|line| line.split(' ').next()).map(String::from).collect()
}

/// A crate that is not listed fails the build. None is an async runtime, and none needs a C compiler.
#[test]
fn the_dependencies_without_features() {
    assert_eq!(crates(""), include_str!("../fixtures/dependencies.txt").lines().map(String::from).collect());
}

#[test]
fn a_feature_brings_no_heavy_crate_of_another() {
    let heavy = ["handlebars", "regex", "rusqlite", "tempfile", "tokio", "tokio-postgres", "tonic"];
    let table: [(&str, &[&str]); 9] = [
        ("functions", &["regex"]),
        ("handlebars", &["handlebars"]),
        ("edit", &["tempfile"]),
        ("cli", &["tempfile"]),
        ("watch,check", &[]),
        ("apply", &["tokio"]),
        ("sqlite", &["rusqlite", "tempfile", "tokio"]),
        ("plugins", &["tempfile", "tokio", "tonic"]),
        ("postgres", &["tokio", "tokio-postgres"]),
    ];
    for (features, expected) in table {
        let crates = crates(features);
        assert_eq!(heavy.into_iter().filter(|name| crates.contains(*name)).collect::<Vec<_>>(), expected, "{features}");
    }
}
