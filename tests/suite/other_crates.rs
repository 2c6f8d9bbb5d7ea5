//! The types of real crates as fields.

use std::collections::{BTreeMap, HashMap};

use http::{HeaderName, HeaderValue};
use secrecy::{ExposeSecret, SecretString};
use xcl::state::MemoryStore;
use xcl::{
    Block, Context, Engine, Entity, Loader, Newtype, Provider, ProviderError, Registry, Sensitive, TextOptions,
    from_str, to_string,
};

use crate::support::{assert_has, assert_lacks, loader_for, problems};

fn loader<T: Block + Send + Sync + 'static>(text: &str) -> Loader {
    let mut registry = Registry::new();
    registry.settings::<T>().unwrap();
    loader_for(registry, &[("main.xcl", text)])
}

#[test]
fn types_with_from_str_are_read_and_written() {
    #[derive(Debug, Block)]
    struct Settings {
        #[xcl(from_str)]
        url: url::Url,
        #[xcl(from_str)]
        patterns: Vec<regex::Regex>,
        #[xcl(from_str)]
        id: Option<uuid::Uuid>,
        #[xcl(from_str)]
        since: jiff::Timestamp,
        #[xcl(from_str, default = "1 MiB")]
        size: bytesize::ByteSize,
    }
    let text = r#"
        url      = "https://example.com/a"
        patterns = ["^a+$"]
        id       = "67e55044-10b1-426f-9247-bb680e5fe0c8"
        since    = "2024-01-02T03:04:05Z"
    "#;
    let settings: Settings = from_str(&to_string(&from_str::<Settings>(text).unwrap()).unwrap()).unwrap();
    assert_eq!((settings.url.path(), settings.size.as_u64()), ("/a", 1 << 20));
    assert!(settings.patterns[0].is_match("aa") && settings.id.is_some() && settings.since.as_second() > 0);
    let faulty = text.replace("https://", "").replace("^a+$", "(");
    assert_eq!(problems(from_str::<Settings>(&faulty)), [("invalid_value", 2), ("invalid_value", 3)]);
}

#[derive(Debug, Block)]
struct Limit {
    most: u8,
}

#[derive(Debug, Block)]
struct Headers {
    #[xcl(from_str, optional)]
    add: HashMap<HeaderName, HeaderValue>,
    #[xcl(from_str, optional)]
    limits: HashMap<HeaderName, Limit>,
    #[xcl(from_str, optional)]
    by_port: BTreeMap<u16, Vec<HeaderName>>,
    #[xcl(from_str, default = HeaderValue::from_static("xcl"))]
    server: HeaderValue,
    #[xcl(from_str)]
    via: Option<HeaderValue>,
}

#[test]
fn from_str_needs_no_display_and_serves_keys() {
    let text = "add = { X-Frame = \"deny\" }\nlimits = { cookie = { most = 1 } }\nby_port = { 80 = [\"host\"] }";
    let headers: Headers = from_str(text).unwrap();
    assert_eq!(headers.add[&HeaderName::from_static("x-frame")], "deny");
    assert_eq!((headers.limits[&http::header::COOKIE].most, &headers.by_port[&80][0]), (1, &http::header::HOST));
    assert!(headers.server == "xcl" && headers.via.is_none());
    assert_eq!(from_str::<Headers>("server = \"own\"").unwrap().server, "own");
    assert_has(from_str::<Headers>("add = { \"a b\" = \"c\" }").unwrap_err(), &["invalid HTTP header name"]);
    assert_has(from_str::<Headers>("add = { Via = \"a\", via = \"b\" }").unwrap_err(), &["another key means"]);
    assert_has(to_string(&headers).unwrap_err(), &["add", "`Display`"]);

    let config = loader::<Headers>(text).load(".").unwrap();
    let shown = config.to_text(TextOptions::new()).unwrap();
    assert_has(&shown, &["\"deny\""]);
    assert_eq!(from_str::<Headers>(&shown).unwrap().server, "xcl");
    let registry = loader::<Headers>("").registry().clone();
    from_str::<Headers>(&registry.template("settings").unwrap()).unwrap();
    Registry::from_json(&registry.to_json().unwrap()).unwrap();
}

#[derive(Debug, serde::Deserialize)]
struct Pool {
    size: u8,
    password: Option<Sensitive<String>>,
}

#[test]
fn serde_needs_no_serialize() {
    #[derive(Debug, Block)]
    struct Settings {
        #[xcl(serde)]
        pool: Option<Pool>,
    }
    assert_eq!(to_string(&Settings { pool: None }).unwrap(), "");
    let config = loader::<Settings>("pool = { size = \"2\", sise = 3 }").load(".").unwrap();
    let settings = config.settings::<Settings>().unwrap();
    assert_eq!(settings.pool.as_ref().unwrap().size, 2);
    assert_has(config.warnings()[0].message(), &["sise"]);
    assert_has(to_string(settings).unwrap_err(), &["pool", "`Serialize`"]);

    let config = loader::<Settings>("pool = { size = 2, password = \"hunter2\" }").load(".").unwrap();
    assert!(config.settings::<Settings>().unwrap().pool.as_ref().unwrap().password.is_some());
    assert_lacks(config.to_text(TextOptions::new()).unwrap(), &["hunter2"]);
}

mod status {
    use xcl::{FromValue, Value, ValueError};

    pub fn from_value(value: &Value) -> Result<http::StatusCode, ValueError> {
        http::StatusCode::from_u16(u16::from_value(value)?).map_err(ValueError::new)
    }

    pub fn to_value(status: &http::StatusCode) -> Value {
        status.as_u16().into()
    }
}

#[test]
fn with_names_a_module_that_reads_and_writes() {
    #[derive(Debug, PartialEq, Newtype)]
    struct Status(#[xcl(with = status)] http::StatusCode);

    #[derive(Debug, PartialEq, Block)]
    struct Settings {
        #[xcl(with = status, default = http::StatusCode::OK)]
        found: http::StatusCode,
        #[xcl(with = status)]
        missing: Option<http::StatusCode>,
        retried: Vec<Status>,
    }
    let settings: Settings = from_str("missing = 404\nretried = [503]").unwrap();
    assert_eq!((settings.found.as_u16(), settings.missing.unwrap().as_u16()), (200, 404));
    assert_eq!(from_str::<Settings>(&to_string(&settings).unwrap()).unwrap(), settings);
    assert_eq!(from_str::<Settings>("retried = []").unwrap().missing, None);
    assert_has(from_str::<Settings>("retried = [1]").unwrap_err(), &["retried[0]", "invalid status code"]);
}

#[derive(Debug, Block)]
struct Secrets {
    #[xcl(serde, sensitive)]
    password: SecretString,
    #[xcl(from_str, sensitive)]
    database: Option<url::Url>,
    #[xcl(with = status, sensitive)]
    code: Option<http::StatusCode>,
    #[xcl(optional)]
    title: String,
}

#[test]
fn a_foreign_type_that_is_marked_sensitive_shows_nowhere() {
    let text = "password = \"hunter2\"\ndatabase = sensitive(\"postgres://u:hunter2@h\")\n";
    let config = loader::<Secrets>(text).load(".").unwrap();
    let secrets = config.settings::<Secrets>().unwrap();
    assert_eq!(secrets.password.expose_secret(), "hunter2");
    assert_eq!((secrets.database.as_ref().unwrap().password(), secrets.code), (Some("hunter2"), None));

    let changed =
        loader::<Secrets>(text).env_prefix("APP").environment([("APP_PASSWORD", "hunter3")]).load(".").unwrap();
    let difference = changed.diff(&config);
    assert_eq!(difference[0].changes()[0].path(), "password");
    let value = config.value("settings").unwrap();
    let mut shown = vec![format!("{difference:?} {value} {}", serde_json::json!(value))];
    shown.push(config.to_text(TextOptions::new()).unwrap());
    shown.push(xcl::ToValue::to_value(secrets).to_string());
    for mistake in
        ["title = settings.password", "code = \"hunter2\"", "pasword = \"hunter2\"", "password = \"hunter2\""]
    {
        shown.push(loader::<Secrets>(&format!("{text}{mistake}")).load(".").unwrap_err().to_string());
    }
    shown.push(from_str::<Secrets>("password = [\"hunter2\"]\ndatabase = \"hunter2\"").unwrap_err().to_string());
    assert_lacks(shown.join("\n"), &["hunter"]);
}

#[derive(Debug, Clone, Entity)]
#[xcl(any_name)]
struct Account {
    #[xcl(label)]
    name: String,
    #[xcl(serde, sensitive)]
    password: SecretString,
    #[xcl(from_str, default = HeaderValue::from_static("xcl"))]
    agent: HeaderValue,
    #[xcl(computed)]
    saved: Option<usize>,
}

struct Accounts;

impl Provider for Accounts {
    type Entity = Account;

    async fn create(&self, _: &Context, account: &mut Account) -> Result<(), ProviderError> {
        account.saved = Some(account.password.expose_secret().len());
        Ok(())
    }

    async fn update(&self, _: &Context, old: &Account, new: &mut Account) -> Result<(), ProviderError> {
        Err(format!("{} to {}", old.password.expose_secret(), new.password.expose_secret()).into())
    }

    async fn destroy(&self, _: &Context, account: &Account) -> Result<(), ProviderError> {
        assert_eq!((account.password.expose_secret(), account.agent.as_bytes()), ("hunter2", &b"xcl"[..]));
        Ok(())
    }
}

#[tokio::test]
async fn a_type_that_is_only_read_goes_through_plans_and_state() {
    let store = MemoryStore::default();
    let engine = |text: &str| {
        let mut registry = Registry::new();
        registry.provide("account", Accounts).unwrap();
        Engine::new(loader_for(registry, &[("main.xcl", text)]), store.clone())
    };
    let text = "account \"ops@example.com\" { password = \"hunter2\" }";
    let plan = engine(text).plan(".").await.unwrap();
    assert_lacks(format!("{plan} {}", serde_json::json!(plan)), &["hunter"]);
    let config = engine(text).apply(plan).await.unwrap();
    assert_eq!(config.find::<Account>("account.\"ops@example.com\"").unwrap().saved, Some(7));
    assert!(!engine(text).plan(".").await.unwrap().has_changes());

    let moved = "moved {\n  from = account[\"ops@example.com\"]\n  to   = account[\"a.b\"]\n}\n";
    let renamed = engine(&format!("{moved}{}", text.replace("ops@example.com", "a.b")));
    let plan = renamed.plan(".").await.unwrap();
    assert_lacks(&plan, &["will be destroyed"]);
    assert_eq!(renamed.apply(plan).await.unwrap().find::<Account>("account[\"a.b\"]").unwrap().saved, Some(7));

    let other = engine(&text.replace("ops@example.com", "8080"));
    other.apply(other.plan(".").await.unwrap().allow_another_project()).await.unwrap();

    let changed = engine(&text.replace("hunter2", "hunter3").replace("ops@example.com", "8080"));
    assert_lacks(changed.apply(changed.plan(".").await.unwrap()).await.unwrap_err(), &["hunter"]);
}
