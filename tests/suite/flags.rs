//! Flags for settings, names in the environment that are passed over or name a file, and unknown keys as warnings.

use std::collections::BTreeMap;
use std::time::Duration;

use clap::{CommandFactory, Parser};
use xcl::{Block, Choice, Error, Flags, Loaded, Loader, Registry, Sensitive, Severity};

use crate::support::{assert_has, assert_lacks, loader_for};

#[derive(Debug, PartialEq, Choice)]
enum Level {
    Debug,
    Info,
}

#[derive(Debug, Block)]
struct Api {
    /// The port of the admin interface.
    #[xcl(default = 8080)]
    port: u16,
    /// Serve over TLS.
    #[xcl(default = true)]
    tls: bool,
    /// What a client must present.
    token: Option<Sensitive<String>>,
}

#[derive(Debug, Block)]
struct Limit {
    rate: u32,
}

#[derive(Debug, Block)]
struct Settings {
    /// How many requests are served at once.
    #[xcl(flag, short = 'w', default = 4)]
    workers: u8,
    /// How much is logged.
    #[xcl(flag = "log", default = Level::Info)]
    level: Level,
    /// How long a request may take.
    #[xcl(flag, default = "30s")]
    read_timeout: Duration,
    /// A tag for the metrics.
    #[xcl(flag = "tag", optional)]
    tags: Vec<String>,
    /// A header for every answer.
    #[xcl(flag = "header", optional)]
    headers: BTreeMap<String, String>,
    #[xcl(block, optional, flag)]
    api: Api,
    region: Option<String>,
    region_file: Option<String>,
    limit: Option<Limit>,
}

#[derive(Debug, Parser)]
#[command(name = "proxy")]
struct Arguments {
    #[command(flatten)]
    flags: Flags<Settings>,
}

fn loader(text: &str, environment: &[(&str, &str)]) -> Loader {
    let files = [("app.xcl", text), ("other.xcl", "workers = 7"), ("token", "\u{feff}hunter2 \n\r\n")];
    loader_for(Registry::new(), &files).environment(environment.iter().copied()).env_prefix("PROXY")
}

fn load(text: &str, environment: &[(&str, &str)], flags: &str) -> Result<Loaded<Settings>, Error> {
    let arguments = Arguments::try_parse_from(["proxy"].into_iter().chain(flags.split_whitespace())).unwrap();
    assert_lacks(format!("{arguments:?}"), &["hunter2"]);
    loader(text, environment).flags(&arguments.flags).load_as("app.xcl")
}

#[test]
fn only_a_flag_that_is_given_counts_and_it_outranks_the_environment() {
    let text = "workers = 1\ntags = [\"file\"]\nheaders = { a = \"1\" }\napi {\n  port = 2\n  tls = false\n}";
    let plain = load(text, &[], "").unwrap();
    assert_eq!((plain.workers, plain.api.port, plain.api.tls, plain.tags.len()), (1, 2, false, 1));

    let flags = "-w 9 --log debug --tag a,b --tag 007 --header x.y=z=1 --no-api-tls --api-tls --set region=eu";
    let settings = load(text, &[("PROXY_WORKERS", "5")], flags).unwrap();
    assert_eq!((settings.workers, &settings.level, settings.api.tls), (9, &Level::Debug, true));
    assert_eq!(format!("{:?} {:?}", settings.tags, settings.headers), r#"["a,b", "007"] {"a": "1", "x.y": "z=1"}"#);
    let origins = ["workers", "api.port", "api.tls", "region"].map(|path| settings.origin(path).unwrap().to_string());
    assert_eq!(origins, ["--workers", "app.xcl:5", "--api-tls", "--set"]);

    assert!(!load("", &[], "--api-tls --no-api-tls").unwrap().api.tls);
    assert_eq!(load(text, &[], "--config other.xcl").unwrap().workers, 7);
    assert_has(load("", &[], "--workers 300").unwrap_err(), &["0 to 255", "set by --workers"]);
    assert_has(load("", &[], "--config gone.xcl").unwrap_err(), &["gone.xcl"]);
}

#[test]
fn help_has_the_comment_the_default_and_the_name_in_the_environment() {
    insta::assert_snapshot!(Arguments::command().render_long_help());
    let renamed = |prefix| Arguments::command().mut_args(Flags::<Settings>::env_in_help(prefix)).render_help();
    assert_has(renamed(Some("APP")), &["[env: APP_API_TOKEN_FILE]"]);
    assert_lacks(renamed(None), &["[env"]);
}

#[test]
fn a_secret_comes_from_a_file_less_its_last_line_break() {
    let token = |settings: Loaded<Settings>| settings.api.token.as_ref().unwrap().reveal().clone();
    let named = [("PROXY_API_TOKEN_FILE", "token")];
    assert_eq!(token(load("", &[], "--api-token-file token").unwrap()), "hunter2 \n");
    assert_eq!(token(load("", &named, "").unwrap()), "hunter2 \n");
    let settings = load("", &named, "").unwrap();
    assert_eq!(settings.origin("api.token").unwrap().to_string(), "PROXY_API_TOKEN_FILE");
    assert!(settings.files().iter().any(|file| file.ends_with("token")));

    for arguments in [["proxy", "--api-token=hunter2"], ["proxy", "--set=hunter2"]] {
        assert_lacks(Arguments::try_parse_from(arguments).unwrap_err(), &["hunter2"]);
    }
    let both = load("", &[named[0], ("PROXY_API_TOKEN", "hunter2")], "").unwrap_err();
    let missing = load("", &[("PROXY_API_TOKEN_FILE", "hunter2")], "").unwrap_err();
    assert_has(&both, &["both PROXY_API_TOKEN and PROXY_API_TOKEN_FILE"]);
    assert_has(&missing, &["cannot read its file", "PROXY_API_TOKEN_FILE"]);
    assert_lacks(format!("{both}{missing}"), &["hunter2"]);

    let field = load("", &[("PROXY_REGION_FILE", "token")], "").unwrap();
    assert_eq!((field.region.as_deref(), field.region_file.as_deref()), (None, Some("token")));
}

#[test]
fn kubernetes_links_empty_values_and_ignored_names_are_passed_over() {
    let environment = [
        ("PROXY_API_PORT", "tcp://10.0.0.9:8080"),
        ("PROXY_PORT", "udp://10.0.0.9:53"),
        ("PROXY_SERVICE_HOST", "10.0.0.9"),
        ("PROXY_API_SERVICE_PORT_HTTP", "80"),
        ("PROXY_API_PORT_8080_TCP_ADDR", "10.0.0.9"),
        ("PROXY_WORKERS", ""),
        ("PROXY_READ_TIMEOUT", ""),
        ("PROXY_API_TOKEN_FILE", ""),
        ("PROXY_REGION", ""),
        ("PROXY_TAGS", ""),
        ("PROXY_VERSION", "1"),
        ("PROXY_API_PROT", "1"),
    ];
    let loader = loader("workers = 1\ntags = [\"a\"]", &environment).env_ignore(["PROXY_VERSION"]);
    let settings = loader.load_as::<Settings>("app.xcl").unwrap();
    assert_eq!((settings.workers, settings.api.port, settings.read_timeout.as_secs()), (1, 8080, 30));
    assert_eq!((settings.region.as_deref(), settings.tags.len()), (Some(""), 0));
    assert_eq!(settings.warnings().len(), 1);
    assert_has(&settings.warnings()[0], &["PROXY_API_PROT"]);
    assert_has(load("", &[("PROXY_WORKERS", "tcp://10.0.0.9:1")], "").unwrap_err(), &["PROXY_WORKERS"]);
}

#[test]
fn unknown_keys_can_be_warnings() {
    let lenient = |text: &str| loader(text, &[]).allow_unknown_keys().load_as::<Settings>("app.xcl");
    let text = "wrokers = 8\nport = 1\nlater \"a\" { key = nothing.here }\napi {\n  count = \"hunter2\"\n  port = 2\n}\n\
        limit = { rate = 3, key = \"hunter2\" }";
    let settings = lenient(text).unwrap();
    assert_eq!((settings.workers, settings.api.port, settings.limit.as_ref().unwrap().rate), (4, 2, 3));
    assert_eq!(settings.warnings().iter().map(|found| found.line().unwrap()).collect::<Vec<_>>(), [1, 2, 3, 5, 8]);
    let report = lenient(&format!("{text}\nregion = []")).unwrap_err();
    assert_has(&report, &["did you mean `workers`?"]);
    assert_lacks(&report, &["hunter2"]);

    // What the misspelt key was meant for is still missing, and the language's own blocks stay strict.
    for text in ["limit = { rte = 3 }", "variable \"a\" {\n  default = 1\n  sensitiv = true\n}"] {
        assert!(lenient(text).unwrap_err().diagnostics().iter().any(|found| found.severity() == Severity::Error));
    }
}

#[test]
fn an_unknown_type_is_a_warning_unless_a_resource_may_be_meant() {
    let load = |registry: Registry, text: &str| loader_for(registry, &[("a.xcl", text)]).allow_unknown_keys().load(".");
    let types = || xcl_tests::types::registry().unwrap();
    assert_eq!(load(types(), "later \"a\" {}\ndatabase \"later\" \"a\" {}\nstray = 1").unwrap().warnings().len(), 3);
    assert_has(load(types(), "later \"a\" {}\noutput \"o\" { value = later.a.id }").unwrap_err(), &["error["]);

    let mut providers = Registry::new();
    providers.provide("node", crate::world::World::default()).unwrap();
    assert_eq!(load(providers.clone(), "node \"a\" { later = 1 }").unwrap().warnings().len(), 1);
    for text in
        ["noed \"a\" {}", "node \"a\" { for_eahc = [1] }", "node \"a\" {\n  lifecycle { prevent_destory = true }\n}"]
    {
        assert!(load(providers.clone(), text).is_err(), "{text}");
    }
}
