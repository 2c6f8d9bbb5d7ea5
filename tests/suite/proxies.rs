//! Types with every option that the reference, a template or the schema's JSON shows.

use std::collections::BTreeMap;
use std::time::Duration;

use xcl::{Block, Choice, Entity, Registry, Sensitive};
use xcl_tests::types::{Layout, Postgres};

#[derive(Clone, Choice)]
enum Level {
    /// Only <b>errors</b>.
    Quiet,
    Loud,
}

#[derive(Clone, Block)]
struct Route {
    #[xcl(label)]
    name: String,
    /// Where | it *goes*.
    to: std::net::SocketAddr,
}

fn high(port: &u16) -> Result<(), &'static str> {
    if *port > 1024 { Ok(()) } else { Err("too low") }
}

/// # A proxy
///
/// It forwards `requests`.
#[derive(Clone, Entity)]
struct Proxy {
    #[xcl(label)]
    name: String,
    /// The port to listen on.
    #[xcl(validate = high, replace)]
    port: u16,
    level: Level,
    #[xcl(default = "30s", alias = "wait")]
    timeout: Duration,
    #[xcl(default = "hunter2")]
    key: Sensitive<String>,
    #[xcl(deprecated = "use `timeout`")]
    seconds: Option<u32>,
    database: Postgres,
    #[xcl(block)]
    route: BTreeMap<String, Route>,
    #[xcl(computed, volatile)]
    url: Option<String>,
}

pub fn proxies() -> Registry {
    let mut registry = Registry::new();
    registry.register::<Proxy>("proxy").unwrap();
    registry.register::<Postgres>("database.postgres").unwrap();
    registry.register::<Layout>("layout").unwrap();
    registry.documented_function("twice", "The text, two times.", |text: String| text.repeat(2)).unwrap();
    registry
}
