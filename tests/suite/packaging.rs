//! What depending on xcl costs.

use std::collections::BTreeSet;
use std::process::Command;

use crate::support::{Ran, root};

/// A crate that is not listed fails the build. None is an async runtime or a C library; `cc` is there for the few
/// lines of assembly in the stack guard of Handlebars's parser.
#[test]
fn the_dependencies_under_default_features() {
    let arguments = [
        "tree",
        "--locked",
        "--offline",
        "--package=xcl",
        "--edges=normal,build",
        "--prefix=none",
        "--target=x86_64-unknown-linux-gnu",
    ];
    let tree = Ran::of(Command::new(env!("CARGO")).args(arguments).current_dir(root())).ok();
    let found: BTreeSet<&str> = tree.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(found, include_str!("../fixtures/dependencies.txt").lines().collect());
}
