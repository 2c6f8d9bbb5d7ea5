//! Every option of the derives, and every field type.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::num::NonZeroU8;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use xcl::{Block, Choice, Entity, FromValue, Meta, Registry, Sensitive, ToValue, Value, ValueError, from_str};

use crate::support::{assert_has, assert_lacks, loader_for, problems};

#[derive(Debug, Clone, Copy, PartialEq, Choice)]
enum Mode {
    RoundRobin,
    HTTPProxy,
    #[xcl(rename = "v1.2")]
    Old,
}

#[derive(Debug, Clone, PartialEq)]
struct Port(u16);

impl FromValue for Port {
    fn from_value(value: &Value) -> Result<Self, ValueError> {
        Some(u16::from_value(value)?)
            .filter(|port| *port >= 1024)
            .map(Port)
            .ok_or_else(|| ValueError::new("ports below 1024 are reserved"))
    }
}

impl ToValue for Port {
    fn to_value(&self) -> Value {
        self.0.into()
    }
}

#[test]
fn field_types() {
    #[derive(Debug, PartialEq, Block)]
    struct All {
        wide: u128,
        low: i8,
        ratio: f32,
        path: PathBuf,
        ip: IpAddr,
        socket: SocketAddr,
        wait: Duration,
        boxed: Box<bool>,
        sorted: BTreeSet<u8>,
        hashed: HashSet<String>,
        holes: Vec<Option<u8>>,
        modes: HashMap<String, Mode>,
        port: Port,
        pins: Vec<Sensitive<u32>>,
    }
    let text = r#"
        wide   = 340282366920938463463374607431768211455
        low    = "-128"
        ratio  = 0.1
        path   = "/srv"
        ip     = "::1"
        socket = "10.0.0.1:80"
        wait   = "1m30.5s"
        boxed  = "true"
        sorted = [3, "1", 3]
        hashed = [1]
        holes  = [null, 1]
        modes  = { a = "round_robin", b = "http_proxy", c = "v1.2" }
        port   = "8080"
        pins   = sensitive([1])
    "#;
    let all: All = from_str(text).unwrap();
    let expected = All {
        wide: u128::MAX,
        low: i8::MIN,
        ratio: 0.1,
        path: "/srv".into(),
        ip: "::1".parse().unwrap(),
        socket: ([10, 0, 0, 1], 80).into(),
        wait: Duration::from_millis(90_500),
        boxed: Box::new(true),
        sorted: [1, 3].into(),
        hashed: ["1".to_owned()].into(),
        holes: vec![None, Some(1)],
        modes: [("a", Mode::RoundRobin), ("b", Mode::HTTPProxy), ("c", Mode::Old)]
            .map(|(key, mode)| (key.to_owned(), mode))
            .into(),
        port: Port(8080),
        pins: vec![1.into()],
    };
    assert_eq!(all, expected);
    assert_eq!(
        from_str::<All>(&xcl::to_string_with(&all, xcl::TextOptions::new().reveal_secrets(true)).unwrap()).unwrap(),
        all
    );

    let table = [
        ("\"-128\"", "-129", "from -128 to 127"),
        ("= 0.1", "= 1e39", "a number from"),
        ("\"::1\"", "\"host\"", "an IP address"),
        ("\"1m30.5s\"", "90", "a duration"),
        ("\"1m30.5s\"", "\"-1s\"", "a duration"),
        ("round_robin", "round_robbin", "did you mean `round_robin`?"),
        ("\"8080\"", "80", "ports below 1024 are reserved"),
        ("\"8080\"", "sensitive(8080)", "sensitive"),
    ];
    for (good, bad, message) in table {
        let error = from_str::<All>(&text.replace(good, bad)).unwrap_err();
        assert_eq!(error.diagnostics().len(), 1, "{error}");
        assert_has(error, &[message]);
    }
}

#[test]
fn defaults() {
    type Maybe = Option<u8>;

    #[derive(Debug, PartialEq, Block)]
    struct Pool {
        #[xcl(default = 4)]
        size: u8,
    }
    #[derive(Debug, Default, PartialEq, Block)]
    struct Strict {
        port: u16,
    }
    #[derive(Debug, PartialEq, Block)]
    struct Settings {
        aliased: Maybe,
        #[xcl(default = "30s")]
        wait: Duration,
        #[xcl(default = Some(3))]
        retries: Option<u8>,
        #[xcl(default = f64::INFINITY)]
        most: f64,
        #[xcl(default = Mode::Old)]
        mode: Mode,
        #[xcl(block, optional)]
        pool: Pool,
        #[xcl(optional)]
        spare: Pool,
        #[xcl(optional)]
        strict: Strict,
        #[xcl(optional)]
        key: Sensitive<String>,
        #[xcl(computed)]
        id: String,
        #[xcl(skip)]
        cache: std::cell::Cell<u8>,
        #[xcl(block)]
        next: Option<Box<Self>>,
    }
    let settings: Settings = from_str("retries = null\nnext {\n  wait = \"1h\"\n}").unwrap();
    assert_eq!(settings.next.as_ref().unwrap().wait.as_secs(), 3600);
    let expected = Settings {
        aliased: None,
        wait: Duration::from_secs(30),
        retries: Some(3),
        most: f64::INFINITY,
        mode: Mode::Old,
        pool: Pool { size: 4 },
        spare: Pool { size: 4 },
        strict: Strict { port: 0 },
        key: Sensitive::default(),
        id: String::new(),
        cache: 0.into(),
        next: None,
    };
    assert_eq!(Settings { next: None, ..settings }, expected);
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Login {
    pub user: String,
    pub password: Sensitive<String>,
}

#[test]
fn foreign_types() {
    #[derive(Debug, PartialEq, Block)]
    struct Foreign {
        #[xcl(from_str, default = "127.0.0.1")]
        bind: Ipv4Addr,
        #[xcl(from_str)]
        peers: Option<BTreeMap<String, Vec<Ipv4Addr>>>,
        #[xcl(from_str, sensitive)]
        pin: Option<Sensitive<NonZeroU8>>,
        #[xcl(serde)]
        pair: Option<(u8, char)>,
        #[xcl(serde)]
        login: Option<Login>,
    }
    let text = "peers = { a = [\"10.0.0.1\"] }\npin = 7\npair = [1, \"x\"]\nlogin = { user = \"u\", password = sensitive(\"hunter2\") }";
    let foreign: Foreign = from_str(text).unwrap();
    assert_eq!((foreign.bind, foreign.pair), (Ipv4Addr::LOCALHOST, Some((1, 'x'))));
    assert_eq!(foreign.peers.as_ref().unwrap()["a"], [Ipv4Addr::new(10, 0, 0, 1)]);
    assert_eq!(foreign.login.as_ref().unwrap().password.reveal(), "hunter2");
    assert_lacks(
        format!("{foreign:?} {} {}", xcl::to_string(&foreign).unwrap(), serde_json::json!(foreign.login)),
        &["hunter2"],
    );
    assert_eq!(foreign.to_value().reveal().get("login").unwrap().get("password"), Some(&"hunter2".into()));

    let error = from_str::<Foreign>(
        "bind = \"x\"\npin = \"hunter2\"\npair = [1]\nlogin = { user = sensitive(\"hunter2\"), password = \"hunter2\" }",
    );
    assert_lacks(error.as_ref().unwrap_err(), &["hunter2"]);
    assert_eq!(problems(error), [("invalid_value", 1), ("invalid_value", 2), ("invalid_value", 3), ("sensitive", 4)]);
}

fn even(number: &u8) -> Result<(), &'static str> {
    if number.is_multiple_of(2) { Ok(()) } else { Err("it must be even") }
}

fn long(secret: &Sensitive<String>) -> Result<(), String> {
    if secret.reveal().len() > 8 { Ok(()) } else { Err(format!("{} is too short", secret.reveal())) }
}

#[derive(Debug, Clone, Block)]
#[xcl(validate = Range::check)]
struct Range {
    #[xcl(label)]
    name: String,
    #[xcl(validate = even, alias = "min", alias = "least")]
    low: u8,
    high: u8,
}

impl Range {
    fn check(&self) -> Result<(), String> {
        if self.low <= self.high { Ok(()) } else { Err(format!("{} is upside down", self.name)) }
    }
}

#[derive(Debug, Clone, Entity)]
struct Gauge {
    #[xcl(flatten)]
    range: Range,
    #[xcl(validate = long, default = "long enough")]
    key: Sensitive<String>,
    #[xcl(deprecated = "use `high`")]
    r#type: Option<u8>,
}

fn gauges(text: &str) -> Result<xcl::Config, xcl::Error> {
    let mut registry = Registry::new();
    registry.register::<Gauge>("gauge")?;
    loader_for(registry, &[("main.xcl", text)]).load(".")
}

#[test]
fn validators_report_at_the_attribute_or_the_block() {
    let error = gauges(
        "gauge \"a\" {\n  low = 1\n  high = 2\n  key = \"pw4711\"\n}\ngauge \"b\" {\n  low = 4\n  high = 2\n}\n",
    );
    assert_has(error.as_ref().unwrap_err(), &["it must be even", "(sensitive) is too short", "b is upside down"]);
    assert_lacks(error.as_ref().unwrap_err(), &["pw4711"]);
    assert_eq!(problems(error), [("validation", 2), ("validation", 4), ("validation", 6)]);
}

#[test]
fn aliases_work_in_blocks_and_references_and_deprecation_warns() {
    let config =
        gauges("gauge \"a\" {\n  min = 2\n  high = 2\n  type = 1\n}\noutput \"x\" {\n  value = gauge.a.least\n}\n")
            .unwrap();
    let gauge: &Gauge = config.find("gauge.a").unwrap();
    assert_eq!((gauge.range.low, gauge.r#type, gauge.key.reveal().as_str()), (2, Some(1), "long enough"));
    assert_eq!(config.value("output.x").unwrap(), &2.into());
    assert_has(&config.warnings()[0], &["warning[deprecated]: `type` is deprecated: use `high`", "main.xcl:4:3"]);
    assert_eq!(problems(gauges("gauge \"a\" {\n  min = 2\n  low = 2\n  high = 2\n}\n")), [("syntax", 3)]);
}

#[test]
fn generic_and_recursive_types() {
    #[derive(Debug, Clone, PartialEq, Block)]
    struct Tree<T> {
        value: T,
        #[xcl(block)]
        child: Vec<Tree<T>>,
    }
    #[derive(Debug, Clone, Entity)]
    struct Forest<B, T, const N: usize>
    where
        T: PartialEq,
    {
        #[xcl(block)]
        tree: Option<B>,
        #[xcl(optional)]
        extra: T,
    }
    let mut registry = Registry::new();
    registry.register::<Forest<Tree<u8>, String, 1>>("forest").unwrap();
    let config =
        loader_for(registry, &[("a.xcl", "forest {\n  tree {\n    value = 1\n    child { value = \"2\" }\n  }\n}\n")])
            .load(".")
            .unwrap();
    let forest: &Forest<Tree<u8>, String, 1> = config.find("forest").unwrap();
    assert_eq!((forest.tree.as_ref().unwrap().child[0].value, forest.extra.as_str()), (2, ""));
}

#[test]
fn registration_refuses_what_only_it_can_know() {
    #[derive(Clone, Entity)]
    #[xcl(singleton)]
    struct Only {
        #[xcl(meta)]
        meta: Meta,
    }
    #[derive(Clone, Entity)]
    struct BadDefault {
        #[xcl(default = "soon")]
        wait: Duration,
    }
    use xcl_tests::types::{App, Mysql};
    let mut registry = xcl_tests::types::registry().unwrap();
    let table = [
        (registry.register::<App>("app"), "is taken"),
        (registry.register::<App>("app.big"), "is taken"),
        (registry.register::<App>("database"), "is taken"),
        (registry.register::<App>("module"), "a word of the language"),
        (registry.register::<App>("a b"), "`type.subtype`"),
        (registry.register::<Mysql>("mysql"), "two labels"),
        (registry.register::<Only>("only.one"), "a singleton has no subtype"),
        (registry.register::<BadDefault>("bad"), "the default of `wait`"),
        (registry.function("upper", |text: String| text), "a built-in function"),
        (registry.function("slugify", |text: String| text), "registered already"),
    ];
    table.into_iter().for_each(|(result, message)| assert_has(result.unwrap_err(), &[message]));
    registry.register::<Only>("only").unwrap();
    let config = loader_for(registry, &[("a.xcl", "only {}")]).load(".").unwrap();
    assert_eq!(config.find::<Only>("only").unwrap().meta.id(), "only");
}

#[test]
fn mistakes_in_a_schema_are_compile_errors() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("ui/derive/*.rs");
    cases.pass("ui/hygiene.rs");
}

#[test]
fn a_bound_on_entity_brings_no_common_name_into_scope() {
    trait Own {
        const TYPE: u8 = 1;
        const STRUCT: u8 = 2;

        fn validate(&self) -> u8 {
            4
        }

        fn encode(&self) -> u8 {
            8
        }
    }
    #[derive(Clone, xcl::Entity)]
    #[xcl(singleton)]
    struct Thing {}
    impl Own for Thing {}
    fn sum<T: xcl::Entity + Own>(thing: T) -> u8 {
        T::TYPE + T::STRUCT + thing.validate() + thing.encode()
    }
    assert_eq!(sum(Thing {}), 15);
}
