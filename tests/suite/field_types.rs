//! Every type that a field may have.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::num::{NonZeroI8, NonZeroU32};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use xcl::{Block, Choice, FromValue, Newtype, Sensitive, ToValue, Value, ValueError, from_str};

use crate::support::{Sandbox, assert_has, assert_lacks, problems};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Choice)]
pub enum Mode {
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
    assert_each_is_one_error::<All>(text, &table);
}

/// Each row replaces a good piece of the text with a bad one, and has a part of the message for that.
#[track_caller]
fn assert_each_is_one_error<T: Block + std::fmt::Debug>(text: &str, table: &[(&str, &str, &str)]) {
    for (good, bad, message) in table {
        let error = from_str::<T>(&text.replace(good, bad)).unwrap_err();
        assert_eq!(error.diagnostics().len(), 1, "{error}");
        assert_has(error, &[message]);
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Newtype)]
struct Slug(#[xcl(validate = lower_case)] String);

fn lower_case(text: &str) -> Result<(), String> {
    if text == text.to_lowercase() { Ok(()) } else { Err(format!("{text} has capitals")) }
}

#[test]
fn restricted_and_shared_types() {
    #[derive(Debug, PartialEq, Block)]
    struct More {
        sign: char,
        workers: NonZeroU32,
        step: NonZeroI8,
        four: Ipv4Addr,
        six: Ipv6Addr,
        shared: Arc<Vec<u8>>,
        name: Arc<str>,
        word: Box<str>,
        queue: VecDeque<bool>,
        colour: [u8; 3],
        pair: (String, Duration),
        by_code: HashMap<i16, bool>,
        by_mode: BTreeMap<Mode, u8>,
        by_slug: BTreeMap<Slug, u8>,
    }
    let text = r#"
        sign    = "é"
        workers = 16
        step    = -1
        four    = "10.0.0.1"
        six     = "::1"
        shared  = [1]
        name    = 7
        word    = "w"
        queue   = [true]
        colour  = [0, 128, "255"]
        pair    = ["keep", "1d12h"]
        by_code = { "-1" = true, 404 = false }
        by_mode = { round_robin = 1 }
        by_slug = { blog = 2 }
    "#;
    let expected = More {
        sign: 'é',
        workers: NonZeroU32::new(16).unwrap(),
        step: NonZeroI8::new(-1).unwrap(),
        four: Ipv4Addr::new(10, 0, 0, 1),
        six: Ipv6Addr::LOCALHOST,
        shared: vec![1].into(),
        name: "7".into(),
        word: "w".into(),
        queue: [true].into(),
        colour: [0, 128, 255],
        pair: ("keep".to_owned(), Duration::from_secs(36 * 3600)),
        by_code: [(-1, true), (404, false)].into(),
        by_mode: [(Mode::RoundRobin, 1)].into(),
        by_slug: [(Slug("blog".to_owned()), 2)].into(),
    };
    assert_eq!(from_str::<More>(text).unwrap(), expected);
    let written = xcl::to_string(&expected).unwrap();
    assert_has(&written, &["\"36h"]);
    assert_eq!(from_str::<More>(&written).unwrap(), expected);

    let table = [
        ("\"é\"", "\"\"", "character"),
        ("= 16", "= 0", "from 1 to"),
        ("= -1", "= 0", "0"),
        ("\"10.0.0.1\"", "\"::1\"", "IPv4"),
        ("= \"::1\"", "= \"10.0.0.1\"", "IPv6"),
        ("[0, 128, ", "[0, ", "3"),
        ("\"keep\", ", "", "2"),
        ("\"1d12h\"", "1", "pair[1]"),
        ("404 =", "x =", "whole number"),
        ("round_robin", "round_robbin", "did you mean `round_robin`?"),
        ("blog", "Blog", "Blog has capitals"),
    ];
    assert_each_is_one_error::<More>(text, &table);
}

#[test]
fn a_newtype_is_written_as_what_it_wraps() {
    #[derive(Debug, PartialEq, Newtype)]
    struct Peer(#[xcl(from_str)] std::net::SocketAddrV4);
    #[derive(Debug, PartialEq, Newtype)]
    struct Span {
        #[xcl(serde)]
        range: std::ops::Range<u8>,
    }
    #[derive(Debug, PartialEq, Newtype)]
    struct Key(Sensitive<Slug>);
    #[derive(Debug, PartialEq, Block)]
    struct Site {
        #[xcl(default = "home")]
        slug: Slug,
        aliases: Vec<Slug>,
        peer: Option<Peer>,
        span: Option<Span>,
        key: Option<Key>,
    }
    let text = "aliases = [\"a\"]\npeer = \"10.0.0.1:1\"\nspan = { start = 1, end = 2 }\nkey = \"hunter2\"";
    let site: Site = from_str(text).unwrap();
    assert_eq!((site.slug.0.as_str(), site.peer.as_ref().unwrap().0.port()), ("home", 1));
    assert_eq!(site.span, Some(Span { range: 1..2 }));
    assert_lacks(format!("{site:?} {}", xcl::to_string(&site).unwrap()), &["hunter2"]);

    let error = from_str::<Site>("aliases = [\n  \"a\",\n  \"B\",\n]\nkey = \"Hunter2\"");
    assert_lacks(error.as_ref().unwrap_err(), &["Hunter2"]);
    assert_eq!(problems(error), [("validation", 3), ("validation", 5)]);
    assert!(Slug::from_value(&"B".into()).is_err());
}

#[test]
fn a_relative_path_starts_at_its_file_or_at_the_working_directory() {
    #[derive(Debug, Block)]
    struct Files {
        #[xcl(relative)]
        key: Option<PathBuf>,
        #[xcl(relative)]
        more: Vec<PathBuf>,
        #[xcl(relative, default = "cache")]
        cache: PathBuf,
        plain: PathBuf,
    }
    let text = "key = \"tls/key\"\nmore = [\"../a\", \"/b\"]\nplain = \"c\"";
    let sandbox = Sandbox::new(&[("etc/app.xcl", text)]);
    let (directory, here) = (sandbox.path("etc").canonicalize().unwrap(), std::env::current_dir().unwrap());
    let files: Files = xcl::from_path(sandbox.path("etc/app.xcl")).unwrap();
    assert_eq!(files.key, Some(directory.join("tls/key")));
    assert_eq!(files.more, [directory.join("../a"), "/b".into()]);
    assert_eq!((files.cache, files.plain), (here.join("cache"), "c".into()));
    assert_eq!(from_str::<Files>(text).unwrap().key, Some(here.join("tls/key")));
}

#[test]
fn a_rest_map_takes_the_other_attributes_of_blocks_and_objects() {
    #[derive(Debug, PartialEq, Block)]
    struct Headers {
        host: Option<String>,
        #[xcl(rest, validate = at_most_two)]
        others: BTreeMap<String, Sensitive<u16>>,
    }
    fn at_most_two(map: &BTreeMap<String, Sensitive<u16>>) -> Result<(), &'static str> {
        if map.len() > 2 { Err("two at most") } else { Ok(()) }
    }
    #[derive(Debug, PartialEq, Block)]
    struct Request {
        #[xcl(block)]
        block: Headers,
        object: Option<Headers>,
    }
    let request: Request = from_str("block {\n  host = 1\n  pin = \"4711\"\n}\nobject = { \"a b\" = 4711 }").unwrap();
    assert_eq!(request.block, Headers { host: Some("1".to_owned()), others: [("pin".to_owned(), 4711.into())].into() });
    assert_lacks(xcl::to_string(&request).unwrap(), &["4711"]);
    let revealed = xcl::to_string_with(&request, xcl::TextOptions::new().reveal_secrets(true)).unwrap();
    assert_eq!(from_str::<Request>(&revealed).unwrap(), request);

    let error = from_str::<Request>("block {\n  pin = \"hunter2\"\n}\nobject = { a = 1, b = 2, c = 3 }");
    assert_lacks(error.as_ref().unwrap_err(), &["hunter2"]);
    assert_eq!(problems(error), [("invalid_value", 2), ("validation", 4)]);
}
