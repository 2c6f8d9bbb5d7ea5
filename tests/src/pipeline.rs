//! The types of a log pipeline, which the cases under `tests/cases/types` are written for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Map, Value as Json, json};
use xcl::{Block, Config, Entity, Finding, Newtype, Ref, Sensitive};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Newtype)]
pub struct Port(#[xcl(validate = not_zero)] pub u16);

fn not_zero(port: &u16) -> Result<(), &'static str> {
    if *port == 0 { Err("port 0 cannot be dialled") } else { Ok(()) }
}

#[derive(Debug, Clone, PartialEq, Serialize, Block)]
pub struct Token {
    pub token: Sensitive<String>,
    #[xcl(default = "Authorization")]
    pub header: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Block)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Auth {
    Anonymous,
    Basic { user: String, password: Sensitive<String> },
    Bearer(Token),
}

#[derive(Debug, Clone, PartialEq, Serialize, Block)]
#[xcl(tag = "codec")]
#[serde(tag = "codec", rename_all = "snake_case")]
pub enum Encoding {
    Text,
    Json {
        #[xcl(optional)]
        pretty: bool,
    },
    Csv {
        fields: Vec<String>,
        #[xcl(default = ',')]
        delimiter: char,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Block)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Check {
    Http {
        #[xcl(label)]
        name: String,
        path: String,
    },
    Tcp {
        #[xcl(label)]
        name: String,
        port: Port,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Block)]
pub struct Tls {
    #[xcl(relative)]
    #[serde(serialize_with = "last_two_steps")]
    pub ca_file: PathBuf,
}

#[derive(Debug, Clone, PartialEq, Serialize, Block)]
pub struct Socket {
    #[xcl(label)]
    pub name: String,
    /// The port to listen on.
    pub port: Port,
}

#[derive(Debug, Clone, PartialEq, Serialize, Entity)]
#[serde(untagged)]
pub enum Source {
    File {
        #[xcl(label)]
        name: String,
        /// The files to follow.
        include: Vec<String>,
    },
    Socket(Socket),
}

#[derive(Debug, Clone, PartialEq, Serialize, Entity)]
pub struct Transform {
    #[xcl(label)]
    pub name: String,
    pub inputs: Vec<Ref<(Source, Transform)>>,
    #[xcl(rest)]
    pub options: BTreeMap<String, xcl::Value>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Entity)]
#[serde(untagged)]
#[allow(clippy::large_enum_variant, reason = "a configuration has few sinks")]
pub enum Sink {
    Http {
        #[xcl(label)]
        name: String,
        #[xcl(optional)]
        inputs: Vec<Ref<(Source, Transform)>>,
        /// Where events are posted.
        url: String,
        #[xcl(default = 3)]
        retries: u8,
        #[xcl(default = Encoding::Text)]
        encoding: Encoding,
        #[xcl(block)]
        auth: Option<Auth>,
        #[xcl(block)]
        tls: Option<Tls>,
        #[xcl(block)]
        check: BTreeMap<String, Check>,
        #[xcl(optional)]
        on_status: BTreeMap<u16, String>,
        fallback: Option<Ref<Sink>>,
    },
    Console {
        #[xcl(label)]
        name: String,
        #[xcl(optional)]
        inputs: Vec<Ref<(Source, Transform)>>,
    },
}

fn last_two_steps<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    let steps: Vec<_> = path.iter().collect();
    steps[steps.len().saturating_sub(2)..].iter().collect::<PathBuf>().serialize(serializer)
}

fn ports_are_distinct(config: &Config) -> Vec<Finding> {
    let (mut users, mut findings) = (BTreeMap::new(), Vec::new());
    for (address, source) in config.all::<Source>() {
        let Source::Socket(socket) = source else { continue };
        let first = *users.entry(socket.port).or_insert(address);
        if first != address {
            findings.push(Finding::error(address, "port", "this port is taken").also(first, "port", "first used here"));
        }
    }
    findings
}

pub fn registry() -> Result<xcl::Registry, xcl::Error> {
    let mut registry = xcl::Registry::new();
    registry.register::<Source>("source")?;
    registry.register::<Transform>("transform")?;
    registry.register::<Sink>("sink")?;
    registry.rule(ports_are_distinct);
    Ok(registry)
}

fn collect<T: Entity + Serialize>(config: &Config, into: &mut Map<String, Json>) {
    into.extend(config.all::<T>().map(|(address, entity)| (address.to_string(), json!(entity))));
}

/// Every entity and output by address, and under `followed` what the references of each sink lead to.
pub fn values(config: &Config) -> Result<Json, xcl::Error> {
    let mut all = Map::new();
    collect::<Source>(config, &mut all);
    collect::<Transform>(config, &mut all);
    collect::<Sink>(config, &mut all);
    all.extend(config.outputs().map(|(address, value)| (address.to_string(), json!(value))));

    let mut followed = Map::new();
    for (address, sink) in config.all::<Sink>() {
        let (Sink::Http { inputs, .. } | Sink::Console { inputs, .. }) = sink;
        let sources = inputs.iter().filter(|input| config.get::<Source>(input.address()).is_some()).count();
        let fallback = match sink {
            Sink::Http { fallback: Some(other), .. } => json!(config.resolve(other)?)["name"].clone(),
            _ => Json::Null,
        };
        followed.insert(address.to_string(), json!({ "sources": sources, "fallback": fallback }));
    }
    all.insert("followed".into(), followed.into());

    Ok(all.into())
}
