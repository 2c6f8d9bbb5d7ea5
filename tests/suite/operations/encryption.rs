//! No secret is stored in the clear unasked, and none shows in a provider's error.

use std::os::unix::fs::PermissionsExt;

use xcl::state::{Key, MemoryStore, SqliteStore};
use xcl::{Block, Context, Engine, Entity, Provider, ProviderError, Registry, Sensitive, StateStore};

use crate::support::{Sandbox, assert_has, assert_lacks, loader_for, problems};
use crate::world::apply;

#[derive(Clone, Block)]
struct Login {
    password: Sensitive<String>,
}

/// Its create fails with its `error`, if it has one.
#[derive(Clone, Entity)]
struct Account {
    password: Option<Sensitive<String>>,
    error: Option<String>,
}

#[derive(Clone, Entity)]
struct Generated {
    #[xcl(computed)]
    login: Option<Login>,
}

struct Accounts;

impl Provider for Accounts {
    type Entity = Account;

    async fn create(&self, _: &Context, account: &mut Account) -> Result<(), ProviderError> {
        account.error.clone().map_or(Ok(()), |error| Err(error.into()))
    }

    async fn update(&self, _: &Context, _: &Account, _: &mut Account) -> Result<(), ProviderError> {
        Ok(())
    }

    async fn destroy(&self, _: &Context, _: &Account) -> Result<(), ProviderError> {
        Ok(())
    }
}

fn engine(store: impl StateStore, text: &str) -> Engine {
    let mut registry = Registry::new();
    registry.provide("account", Accounts).unwrap();
    registry.provide("generated", crate::stores::Idle::<Generated>::default()).unwrap();
    Engine::new(loader_for(registry, &[("main.xcl", text)]), store)
}

const SECRET: &str = "account { password = \"hunter2\" }\n";

#[tokio::test]
async fn a_plan_that_would_store_a_secret_needs_a_key() {
    let output =
        "variable \"v\" {\n  default = \"hunter2\"\n  sensitive = true\n}\noutput \"o\" { value = [variable.v] }";
    for (text, holder) in [(SECRET, "account"), ("generated {}", "generated"), (output, "output.o")] {
        let sandbox = Sandbox::new(&[]);
        let keyless = engine(SqliteStore::new(sandbox.path("state.db")), text);
        assert_has(keyless.plan(".").await.unwrap_err(), &[&format!("a secret of {holder},"), "XCL_STATE_KEY"]);
        let with_key = keyless.clone().key(Key::new([1; 32]));
        assert_eq!(problems(keyless.apply(with_key.plan(".").await.unwrap()).await), [("state_key", 0)]);
        assert!(!sandbox.path("state.db").exists());
        assert_eq!(apply(&engine(MemoryStore::new(), text)).await.unwrap().warnings().len(), 0);
        assert_eq!(apply(&keyless.without_encryption()).await.unwrap().warnings().len(), 0);
    }
}

#[tokio::test]
async fn a_state_with_secrets_in_the_clear_opens_and_takes_no_more() {
    let sandbox = Sandbox::new(&[]);
    let engine = |text: &str| engine(SqliteStore::new(sandbox.path("state.db")), text);
    apply(&engine("account {}")).await.unwrap();
    apply(&engine(SECRET).without_encryption()).await.unwrap();
    assert_has(&apply(&engine(SECRET)).await.unwrap().warnings()[0], &["not encrypted"]);
    assert_eq!(problems(engine(&SECRET.replace('2', "3")).plan(".").await), [("state_key", 0)]);
    engine("").destroy().await.unwrap();
}

#[test]
fn the_state_directory_is_ignored_by_git_and_a_saved_plan_is_private() {
    let sandbox = Sandbox::new(&[("main.xcl", "task \"a\" { token = \"hunter2\" }"), ("older", "")]);
    assert_has(sandbox.tasks(&["apply", ".", "--yes"]).fails(1), &["--no-encryption"]);
    assert_eq!(sandbox.read("calls.log"), "");
    for name in ["newer", "older"] {
        sandbox.tasks(&["plan", ".", "--no-encryption", "--out", name]).ok();
        assert_eq!(sandbox.path(name).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
    sandbox.tasks(&["apply", ".", "--yes", "--no-encryption"]).ok();
    assert_eq!(sandbox.read(".xcl/.gitignore"), "*\n");
}

#[tokio::test]
async fn a_providers_error_hides_a_secret_in_each_encoding() {
    let password = "p/ä<s\"s ?>😀~w";
    let table = [
        ("JSON", r#"p/ä<s\"s ?>😀~w"#),
        ("JSON in ASCII", r#"p\/\u00e4\u003Cs\"s ?\u003e\ud83d\ude00~w"#),
        ("JSON in JSON", r#"p/\\u00e4<s\\\"s ?>😀~w"#),
        ("a URL", "p%2F%C3%A4%3Cs%22s%20%3F%3E%F0%9F%98%80~w"),
        ("a form", "p/%c3%a4%3cs%22s+%3f%3e%f0%9f%98%80%7ew"),
        ("Base64", "cC/DpDxzInMgPz7wn5iAfnc="),
        ("Base64 for URLs", "cC_DpDxzInMgPz7wn5iAfnc"),
        ("Base64 in a URL", "cC%2FDpDxzInMgPz7wn5iAfnc%3D"),
        ("Base64 after 4 bytes", "YWRhOnAvw6Q8cyJzID8+8J+YgH53"),
        ("Base64 after 5 bytes", "cm9vdDpwL8OkPHMicyA/PvCfmIB+d0BkYg=="),
    ];
    for (name, encoded) in table {
        let text =
            format!("account {{\n  password = {password:?}\n  error = {:?}\n}}", format!("sent {encoded}, got 401"));
        let failure = apply(&engine(MemoryStore::new(), &text)).await.unwrap_err();
        assert_eq!(failure.diagnostics()[0].message(), "cannot create account: sent (sensitive), got 401", "{name}");
    }
    let text = "account {\n  password = \"a\"\n  error = \"YQ is 100% \\\\ fine\"\n}";
    assert_lacks(
        apply(&engine(MemoryStore::new(), text)).await.unwrap_err().diagnostics()[0].message(),
        &["sensitive"],
    );
}
