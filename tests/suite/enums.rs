//! Enums with data, beyond the cases in `tests/cases/types`.

use insta::assert_snapshot;
use xcl::{Block, Entity, Ref, Registry, TextOptions};
use xcl_tests::pipeline;

use crate::support::{assert_has, assert_lacks, loader_for, problems};

#[derive(Debug, Clone, PartialEq, Entity)]
struct Disk {
    #[xcl(label)]
    name: String,
    size: u8,
}

#[derive(Debug, Clone, PartialEq, Entity)]
#[xcl(validate = Volume::check)]
enum Volume {
    #[xcl(alias = "hdd")]
    Disk(Disk),
    Memory,
    Mirror {
        #[xcl(alias = "source")]
        of: Box<Volume>,
        spare: Option<Ref<Volume>>,
    },
}

impl Volume {
    fn check(&self) -> Result<(), &'static str> {
        match self {
            Volume::Mirror { of, .. } if **of == Volume::Memory => Err("memory cannot be mirrored"),
            _ => Ok(()),
        }
    }
}

fn volumes() -> Registry {
    let mut registry = Registry::new();
    registry.register::<Volume>("volume").unwrap();
    registry
}

fn load(text: &str) -> Result<xcl::Config, xcl::Error> {
    loader_for(volumes(), &[("main.xcl", text)]).load(".")
}

#[test]
fn a_variant_may_wrap_an_entity_have_an_alias_and_be_taken_whole() {
    let text = r#"
        volume "hdd" "a" { size = 1 }
        volume "memory" "b" {}
        volume "mirror" "c" {
          source = volume.hdd.a
          spare  = volume.memory.b
        }
        output "size" { value = volume.mirror.c.source.size }
    "#;
    let config = load(text).unwrap();
    let addresses: Vec<String> = config.all::<Volume>().map(|(address, _)| address.to_string()).collect();
    assert_eq!(addresses, ["volume.disk.a", "volume.memory.b", "volume.mirror.c"]);
    let mirror: &Volume = config.find("volume.mirror.c").unwrap();
    let Volume::Mirror { of, spare: Some(spare) } = mirror else { panic!("{mirror:?}") };
    assert_eq!(**of, Volume::Disk(Disk { name: "a".to_owned(), size: 1 }));
    assert_eq!(config.resolve(spare).unwrap(), &Volume::Memory);
    assert_eq!(config.value("output.size").unwrap(), &1.into());

    let written = volumes().to_text("volume.mirror.d", mirror, TextOptions::new()).unwrap();
    assert_eq!(written, "volume \"mirror\" \"d\" {\n  of    = volume.disk.a\n  spare = volume.memory.b\n}\n");
    assert_has(volumes().to_text("volume.memory.d", mirror, TextOptions::new()).unwrap_err(), &["labels"]);
}

#[test]
fn an_enums_validator_sees_each_variant() {
    let error = load("volume \"memory\" \"a\" {}\nvolume \"mirror\" \"b\" { of = volume.memory.a }");
    assert_eq!(problems(error), [("validation", 2)]);
}

#[test]
fn an_enum_is_registered_without_a_subtype_and_is_no_whole_file() {
    assert_has(Registry::new().register::<Volume>("volume.disk").unwrap_err(), &["register it as `volume`"]);
    assert_has(volumes().register::<Disk>("volume.hdd").unwrap_err(), &["is taken"]);
    assert_has(xcl::from_str::<pipeline::Auth>("").unwrap_err(), &["make the enum a field"]);
}

#[test]
fn a_generic_enum_holds_itself() {
    #[derive(Debug, PartialEq, Block)]
    enum Filter<T> {
        Equals {
            value: T,
        },
        Any {
            #[xcl(block)]
            of: Vec<Filter<T>>,
        },
    }
    #[derive(Debug, PartialEq, Block)]
    struct Query {
        #[xcl(block)]
        filter: Filter<u8>,
    }
    let text = "filter \"any\" {\n  of \"equals\" {\n    value = 1\n  }\n\n  of \"any\" {}\n}\n";
    let query: Query = xcl::from_str(text).unwrap();
    assert_eq!(query.filter, Filter::Any { of: vec![Filter::Equals { value: 1 }, Filter::Any { of: vec![] }] });
    assert_eq!(xcl::to_string(&query).unwrap(), text);
    assert_has(xcl::from_str::<Query>("").unwrap_err(), &["missing required block `filter`", "equals, any"]);
}

#[test]
fn the_text_of_each_valid_case_loads_to_the_same_values() {
    let registry = || pipeline::registry().unwrap();
    let mut count = 0;
    for case in xcl_tests::cases::configurations("types") {
        let Ok(config) = case.loader_for(registry()).load("config") else { continue };
        // Text is flat, and has neither modules nor instances.
        if case.files.len() > 1 || case.files[0].1.contains("for_each") {
            continue;
        }
        assert_lacks(config.to_text(TextOptions::new()).unwrap(), &["hunter2"]);
        let text = config.to_text(TextOptions::new().reveal_secrets(true)).unwrap();
        let again = loader_for(registry(), &[("config/main.xcl", &text)]).load("config").expect(&text);
        let sinks =
            |config: &xcl::Config| config.all::<pipeline::Sink>().map(|(_, sink)| sink.clone()).collect::<Vec<_>>();
        assert_eq!(sinks(&again), sinks(&config), "{}", case.name);
        assert_eq!(again.to_text(TextOptions::new().reveal_secrets(true)).unwrap(), text, "{}", case.name);
        count += 1;
    }
    assert!(count > 20, "only {count} cases were written");
}

#[test]
fn mistakes_in_enums() {
    let text = r#"sink "http" "out" {
  url      = "https://logs.example"
  encoding = { codec = "text", pretty = true }
  auth "baisc" {}
  check {}
  check "tcp" {}
}

sink "console" "tty" {
  url = "https://logs.example"
}
"#;
    assert_snapshot!(loader_for(pipeline::registry().unwrap(), &[("main.xcl", text)]).load(".").unwrap_err());
}
