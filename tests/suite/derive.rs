//! The options of the derives.

use std::time::Duration;

use xcl::{Block, Choice, Entity, Meta, Registry, Sensitive, from_str};

use crate::field_types::Mode;
use crate::support::{assert_has, assert_lacks, loader_for, problems};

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
        (registry.function("two words", |text: String| text), "a name is made of"),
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

#[test]
fn rename_all_and_the_aliases_of_a_choice() {
    #[derive(Debug, PartialEq, Choice)]
    #[xcl(rename_all = "SCREAMING-KEBAB-CASE")]
    enum Level {
        #[xcl(alias = "warning")]
        OnlyWarn,
    }
    #[derive(Debug, PartialEq, Block)]
    #[xcl(rename_all = "kebab-case")]
    enum Output {
        RollingFile {
            max_size: u8,
        },
        #[xcl(rename_all = "PascalCase")]
        EventLog {
            source_name: String,
        },
    }
    #[derive(Debug, PartialEq, Block)]
    #[xcl(rename_all = "camelCase")]
    struct Log {
        log_level: Level,
        #[xcl(rename = "out")]
        all_outputs: Vec<Output>,
    }
    let text = r#"
        logLevel = "warning"
        out      = [{ type = "rolling-file", max_size = 1 }, { type = "event-log", SourceName = "x" }]
    "#;
    let outputs = vec![Output::RollingFile { max_size: 1 }, Output::EventLog { source_name: "x".to_owned() }];
    let log: Log = from_str(text).unwrap();
    assert_eq!(log, Log { log_level: Level::OnlyWarn, all_outputs: outputs });
    assert_has(xcl::to_string(&log).unwrap(), &["logLevel = \"ONLY-WARN\""]);
}

#[test]
fn a_struct_marked_default_fills_in_what_is_left_out() {
    #[derive(Debug, PartialEq, Block)]
    #[xcl(default)]
    struct Pool {
        size: u8,
        name: String,
        #[xcl(default = 9)]
        spare: u8,
    }
    impl Default for Pool {
        fn default() -> Pool {
            Pool { size: 4, name: "main".to_owned(), spare: 1 }
        }
    }
    assert_eq!(from_str::<Pool>("size = 2").unwrap(), Pool { size: 2, name: "main".to_owned(), spare: 9 });
}
