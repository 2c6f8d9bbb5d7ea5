//! `check_config!`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use xcl_tests::cases::{configurations, expressions, language};

use crate::support::{Ran, root};

fn copy(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for path in from.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let target = to.join(path.file_name().unwrap());
        if path.is_dir() { copy(&path, &target) } else { _ = std::fs::copy(&path, target).unwrap() }
    }
}

/// The crate that trybuild compiles its cases in, and whose manifest the macro's paths start at.
fn trybuild_crate() -> std::path::PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("tests").join("trybuild/xcl-tests")
}

#[test]
fn each_message() {
    copy(Path::new("ui/check/config"), &trybuild_crate().join("config"));
    let cases = trybuild::TestCases::new();
    cases.compile_fail("ui/check/faulty.rs");
    cases.compile_fail("ui/check/misuse.rs");
    cases.pass("ui/check/sound.rs");
}

/// Checks a crate with one invocation for each case, and gives the error of each that has one.
fn errors_by_case(directory: &Path) -> BTreeMap<usize, String> {
    let checked = Ran::of(
        Command::new(env!("CARGO"))
            .args(["check", "--offline", "--message-format=json", "--target-dir=target"])
            .current_dir(directory),
    );
    let messages =
        checked.out.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()["message"].take());
    let errors = messages.filter(|message| message["level"] == "error" && message["spans"][0].is_object());
    let of_case = |text: String| {
        (text.split("cases/").nth(1).and_then(|rest| rest.split('/').next()?.parse().ok()).expect(&text), text)
    };
    let errors: BTreeMap<usize, String> =
        errors.map(|error| of_case(error["message"].as_str().unwrap().to_owned())).collect();
    assert_eq!(errors.is_empty(), checked.status == 0, "{}", checked.err);
    errors
}

/// The types that some cases are written for.
struct Types {
    /// The module of `xcl_tests` that has them.
    module: &'static str,
    /// As `check_config!` is given them.
    arguments: &'static str,
    registry: fn() -> Result<xcl::Registry, xcl::Error>,
}

const SHOP: Types = Types {
    module: "types",
    arguments: "app = App, database.postgres = Postgres, database.mysql = Mysql, job = Job, cache = Cache, \
        runner = Runner, secret = Secret, layout = Layout",
    registry: xcl_tests::types::registry,
};

const PIPELINE: Types = Types {
    module: "pipeline",
    arguments: "source = Source, transform = Transform, sink = Sink",
    registry: xcl_tests::pipeline::registry,
};

#[test]
fn it_accepts_each_valid_case_and_names_the_lines_that_load_names() {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("check-cases");
    let write = |name: &str, text: &str| {
        std::fs::create_dir_all(directory.join(name).parent().unwrap()).unwrap();
        std::fs::write(directory.join(name), text).unwrap();
    };
    let _ = std::fs::remove_dir_all(directory.join("cases"));
    let groups = [(language(), &SHOP), (expressions(), &SHOP), (configurations("types"), &PIPELINE)];
    let mut cases = Vec::new();
    for (group, (members, types)) in groups.into_iter().enumerate() {
        cases.extend(members.into_iter().map(|case| (group, case, types)));
    }
    let mut source = String::new();
    for (index, (_, case, types)) in cases.iter().enumerate() {
        case.files.iter().for_each(|(name, text)| write(&format!("cases/{index}/config/{name}"), text));
        writeln!(source, "xcl::check_config!(\"cases/{index}/config\", {});", types.arguments).unwrap();
    }
    for Types { module, .. } in [SHOP, PIPELINE] {
        let path = root().join(format!("tests/src/{module}.rs"));
        writeln!(source, "#[path = {path:?}]\npub mod {module};\nuse {module}::*;").unwrap();
    }
    write("src/lib.rs", &source);
    let dependencies = format!(
        "xcl = {{ path = {:?}, default-features = false, features = [\"check\"] }}\nserde = \"1\"\nserde_json = \"1\"",
        root().join("xcl")
    );
    write(
        "Cargo.toml",
        &format!("[package]\nname = \"cases\"\nedition = \"2024\"\n[workspace]\n[dependencies]\n{dependencies}\n"),
    );
    std::fs::copy(root().join("Cargo.lock"), directory.join("Cargo.lock")).unwrap();

    let errors = errors_by_case(&directory);
    let (mut invalid, mut caught) = ([0; 3], [0; 3]);
    for (index, (group, case, types)) in cases.iter().enumerate() {
        let message = errors.get(&index);
        let Err(error) = case.loader_for((types.registry)().unwrap()).load("config") else {
            assert_eq!(message, None, "{}", case.name);
            continue;
        };
        invalid[*group] += 1;
        caught[*group] += usize::from(message.is_some());
        let place = |found: &xcl::Diagnostic| {
            format!(
                "cases/{index}/{}{}: ",
                found.file().unwrap_or(Path::new("")).display(),
                found.line().map(|line| format!(":{line}")).unwrap_or_default()
            )
        };
        for line in message.iter().flat_map(|message| message.lines().skip(1)) {
            assert!(
                error.diagnostics().iter().any(|found| line.trim_start().starts_with(&place(found))),
                "{}: {line}\n{error}",
                case.name
            );
        }
    }
    assert_eq!((caught, invalid), ([138, 84, 29], [173, 243, 43]), "docs/check.md gives these counts");

    // Only a checked file changes here, and the crate is checked again.
    let sound = (0..).find(|index| !errors.contains_key(index)).unwrap();
    write(&format!("cases/{sound}/config/main.xcl"), "app \"web\" {}\n");
    assert!(errors_by_case(&directory)[&sound].contains("missing required attribute `image`"));
}
