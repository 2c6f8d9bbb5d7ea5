//! A hand-written `FromValue` that builds on a derived one.

use std::collections::BTreeMap;
use std::path::PathBuf;

use xcl::{Block, Entity, FromValue, Ref, Registry, ToValue, Value, ValueError, from_str};

use crate::support::{assert_has, assert_lacks, loader_for, problems};

#[derive(Debug, Clone, PartialEq, Block)]
#[xcl(validate = has_no_file_on_port_7)]
struct Inner {
    #[xcl(alias = "p", default = 11, validate = at_most_10)]
    port: u16,
    #[xcl(relative)]
    file: Option<PathBuf>,
    #[xcl(deprecated = "use `port`")]
    old: Option<String>,
    key: Option<xcl::Sensitive<u8>>,
    after: Option<Ref<Job>>,
}

fn at_most_10(port: &u16) -> Result<(), &'static str> {
    if *port > 10 { Err("at most 10") } else { Ok(()) }
}

fn has_no_file_on_port_7(inner: &Inner) -> Result<(), &'static str> {
    if inner.port == 7 && inner.file.is_some() { Err("port 7 takes no file") } else { Ok(()) }
}

#[derive(Debug, Clone, PartialEq)]
struct Outer(Inner);

impl FromValue for Outer {
    fn from_value(value: &Value) -> Result<Self, ValueError> {
        Inner::from_value(value).map(Outer)
    }
}

impl ToValue for Outer {
    fn to_value(&self) -> Value {
        self.0.to_value()
    }
}

#[derive(Debug, Block)]
struct Settings {
    outer: Outer,
}

#[derive(Debug, Clone, Entity)]
struct Job {
    #[xcl(label)]
    name: String,
    outer: Option<Outer>,
}

#[derive(Clone, Entity)]
struct Queue {}

fn load(text: &str) -> Result<xcl::Config, xcl::Error> {
    let mut registry = Registry::new();
    registry.register::<Job>("job").unwrap();
    registry.register::<Queue>("queue").unwrap();
    loader_for(registry, &[("/etc/app/main.xcl", text)]).load("/etc/app")
}

#[test]
fn it_refuses_what_a_field_of_the_derived_type_refuses() {
    let table: [(&str, &[_]); 5] = [
        ("{ port = 99 }", &[("validation", 1)]),
        ("{ prot = 5 }", &[("unknown_attribute", 1)]),
        ("{ port = 7, file = \"a\" }", &[("validation", 1)]),
        ("{ file = 1.10 }", &[("invalid_value", 1)]),
        ("{\nport = 99\nkey = 4711\nprot = 1\n}", &[("validation", 2), ("invalid_value", 3), ("unknown_attribute", 4)]),
    ];
    for (written, expected) in table {
        let read = from_str::<Settings>(&format!("outer = {written}"));
        assert_lacks(
            read.as_ref().unwrap_err().diagnostics().iter().map(|it| it.message()).collect::<String>(),
            &["4711"],
        );
        assert_eq!(problems(read), expected, "{written}");
    }
}

#[test]
fn aliases_relative_paths_and_warnings_work() {
    let config = load("job \"a\" { outer = { p = 5, file = \"a.txt\", old = \"x\" } }").unwrap();
    let Outer(inner) = config.find::<Job>("job.a").unwrap().outer.clone().unwrap();
    assert_eq!((inner.port, inner.file), (5, Some("/etc/app/a.txt".into())));
    assert_has(&config.warnings()[0], &["`old` is deprecated"]);
}

#[test]
fn a_reference_must_lead_to_its_type() {
    let text = |target: &str| format!("queue {{}}\njob \"a\" {{}}\njob \"b\" {{ outer = {{ after = {target} }} }}");
    let config = load(&text("job.a")).unwrap();
    let Outer(inner) = config.find::<Job>("job.b").unwrap().outer.clone().unwrap();
    assert_eq!(config.resolve(&inner.after.unwrap()).unwrap().name, "a");
    assert_has(load(&text("queue")).unwrap_err(), &["found an entity of type queue"]);
}

#[test]
fn a_call_outside_a_load_checks_too_and_reads_back_what_to_value_wrote() {
    let object = |key: &str, number: u16| Value::from(BTreeMap::from([(key, number)]));
    assert_has(Inner::from_value(&object("port", 99)).unwrap_err(), &["port: at most 10"]);
    assert_eq!(Vec::<Inner>::from_value(&[object("p", 5)].into()).unwrap()[0].port, 5);

    // The default is one that the validator would refuse.
    let outer = from_str::<Settings>("outer = {}").unwrap().outer;
    assert_eq!(outer.0.port, 11);
    assert_eq!(Outer::from_value(&outer.to_value()).unwrap(), outer);
}
