//! A build that lacks features: what is there works, and what is left out is an error that names its feature.
//!
//! The other tests of the public API are in the package `tests`, which has every feature. `cargo test --package xcl` runs
//! these with none.

use std::time::Duration;

use xcl::{Block, Error, Loader, MemoryFileSystem, Registry, Sensitive, Value};

#[derive(Debug, Block)]
struct Settings {
    url: String,
    #[xcl(default = "30s")]
    timeout: Duration,
    #[xcl(block)]
    api: Api,
}

#[derive(Debug, Block)]
struct Api {
    port: u16,
    token: Option<Sensitive<String>>,
}

fn loader(registry: Registry, text: &str) -> Loader {
    let files = MemoryFileSystem::new().with_file("app.xcl", text).with_file("text", "${1 + 1}");
    Loader::new(registry).file_system(files).environment([("APP_API_PORT", "9000")])
}

fn evaluate(registry: Registry, expression: &str) -> Result<Value, Error> {
    loader(registry, "").validate("app.xcl")?.eval(expression)
}

#[test]
fn settings_load_with_their_layers_and_references() {
    let text = "url = \"http://${lower(\"HOST\")}:${settings.api.port}\"\napi {\n  port = 80\n  token = \"t\"\n}\n";
    let settings = loader(Registry::new(), text).env_prefix("APP").load_as::<Settings>("app.xcl").unwrap();
    assert_eq!((settings.url.as_str(), settings.timeout), ("http://host:9000", Duration::from_secs(30)));
    assert_eq!((settings.api.port, settings.api.token.as_ref().unwrap().reveal().as_str()), (9000, "t"));
    assert_eq!(settings.origin("api.port").unwrap().to_string(), "APP_API_PORT");
}

#[test]
fn a_report_has_every_mistake_with_its_fix_and_no_secret() {
    let error =
        xcl::from_str::<Settings>("ulr = \"u\"\napi {\n  port = 99999\n  token = [\"hunter2\"]\n}\n").unwrap_err();
    assert_eq!(error.diagnostics().iter().map(|found| found.line().unwrap()).collect::<Vec<_>>(), [1, 3, 4]);
    assert_eq!(error.diagnostics()[0].fixes()[0].edits()[0].text(), "url");
    assert!(!error.to_string().contains("hunter2"));
}

#[test]
fn a_document_is_read() {
    assert_eq!("api { port = 2 * 40 }".parse::<xcl::Document>().unwrap().get("api.port"), Some(&80.into()));
}

#[test]
fn a_function_works_or_names_its_feature() {
    let functions = Some("`functions` feature").filter(|_| !cfg!(feature = "functions"));
    let table = [
        (r#"jsondecode(jsonencode([1]))"#, None),
        (r#"templatefile("text", {})"#, None),
        (r#"replace("a", "a", "b")"#, None),
        (r#"replace("a", "/a/", "b")"#, functions),
        (r#"regex("a", "a")"#, functions),
        (r#"regexall("a", "a")"#, functions),
        (r#"fileset(".", "*")"#, functions),
        (r#"formatdate("YYYY", "2020-01-01T00:00:00Z")"#, functions),
        (r#"timeadd("2020-01-01T00:00:00Z", "1h")"#, functions),
        (r#"csvdecode("a")"#, functions),
        (r#"sha256("a")"#, functions),
        (r#"base64encode("a")"#, functions),
        (r#"base64decode("YQ==")"#, functions),
        (r#"template_file("text", {})"#, Some("`handlebars` feature").filter(|_| !cfg!(feature = "handlebars"))),
    ];
    for (call, lacking) in table {
        // If `try` hid the error, one file would give other values in a program with fewer features.
        for expression in [call.to_owned(), format!("try({call}, 0)"), format!("can({call})")] {
            match (evaluate(Registry::new(), &expression), lacking) {
                (Ok(_), None) => {}
                (Err(error), Some(feature)) => assert!(error.to_string().contains(feature), "{error}"),
                (result, _) => panic!("{expression}: {result:?}"),
            }
        }
    }
}

#[test]
fn a_program_can_supply_a_function_that_is_left_out() {
    let mut registry = Registry::new();
    registry.function("sha256", |text: String| text.len()).unwrap();
    assert_eq!(evaluate(registry, r#"sha256("abc")"#).unwrap(), 3.into());
}

#[cfg(not(any(feature = "edit", feature = "watch")))]
#[test]
fn a_method_names_its_feature() {
    trybuild::TestCases::new().compile_fail("tests/ui/left_out.rs");
}

/// It runs itself again as the program, to read what that prints.
#[cfg(all(feature = "cli", feature = "apply", not(any(feature = "sqlite", feature = "postgres"))))]
#[test]
fn a_store_names_its_feature() {
    if std::env::var_os("XCL_STATE").is_some() {
        let cli = xcl::cli::Cli::new(Loader::default()).store(xcl::state::MemoryStore::new());
        return assert_eq!(cli.args(["state", "list"]).run(), std::process::ExitCode::FAILURE);
    }
    for (state, feature) in [("state.db", "`sqlite` feature"), ("postgres://db.invalid", "`postgres` feature")] {
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        let output = again.arg("a_store_names").env("XCL_STATE", state).output().unwrap();
        assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains(feature), "{output:?}");
    }
}
