//! A reverse proxy's types, which have the shapes that programs with TOML and YAML files have.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Map, Value as Json, json};
use xcl::{Block, Config, Entity, Ref, Registry, Sensitive};

#[derive(Debug, Clone, Serialize, Entity)]
#[xcl(any_name)]
pub struct Upstream {
    #[xcl(label)]
    pub name: String,
    pub addrs: Vec<String>,
    #[xcl(default = "30s")]
    #[serde(serialize_with = "seconds")]
    pub timeout: Duration,
}

#[derive(Debug, Clone, Serialize, Entity)]
#[xcl(tag = "category")]
#[serde(untagged)]
pub enum Plugin {
    Limit {
        #[xcl(label)]
        name: String,
        max: u32,
    },
    Auth {
        #[xcl(label)]
        name: String,
        key: Sensitive<String>,
    },
}

#[derive(Debug, Clone, Serialize, Entity)]
pub struct Route {
    #[xcl(label)]
    pub name: String,
    pub upstream: Ref<Upstream>,
    #[xcl(optional)]
    pub plugins: Vec<Ref<Plugin>>,
    /// The first pattern that matches wins.
    #[xcl(optional)]
    #[serde(serialize_with = "patterns")]
    pub rewrite: IndexMap<String, String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Block)]
#[xcl(shorthand = "program")]
pub struct Command {
    pub program: String,
    #[xcl(optional)]
    pub args: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Block)]
#[xcl(untagged)]
#[serde(rename_all = "snake_case")]
pub enum Threads {
    Auto,
    Count(u16),
}

#[derive(Debug, Clone, PartialEq, Serialize, Block)]
#[serde(rename_all = "snake_case")]
pub enum Store {
    Memory,
    Redis { url: String },
}

#[derive(Debug, Clone, Serialize, Block)]
pub struct Api {
    /// The port of the admin interface.
    #[xcl(default = 8080)]
    pub port: u16,
    #[xcl(default = true)]
    pub tls: bool,
    pub token: Option<Sensitive<String>>,
}

#[derive(Debug, Clone, Serialize, Block)]
pub struct Settings {
    /// How many requests are served at once.
    #[xcl(default = 4)]
    pub workers: u8,
    pub region: Option<String>,
    #[xcl(default = Some("proxy.pid".to_owned()))]
    pub pid_file: Option<String>,
    #[xcl(relative)]
    pub data_dir: Option<PathBuf>,
    #[xcl(optional, merge)]
    pub allow: Vec<String>,
    #[xcl(optional)]
    pub tags: Vec<String>,
    #[xcl(optional)]
    pub labels: BTreeMap<String, String>,
    #[xcl(block, optional)]
    pub api: Api,
    pub reload: Option<Command>,
    #[xcl(default = Threads::Auto)]
    pub threads: Threads,
    #[xcl(default = Store::Memory)]
    pub store: Store,
}

fn seconds<S: serde::Serializer>(duration: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u64(duration.as_secs())
}

fn patterns<S: serde::Serializer>(rules: &IndexMap<String, String>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(rules.keys())
}

pub fn registry() -> Result<Registry, xcl::Error> {
    let mut registry = Registry::new();
    registry.settings::<Settings>()?;
    registry.register::<Upstream>("upstream")?;
    registry.register::<Plugin>("plugin")?;
    registry.register::<Route>("route")?;
    Ok(registry)
}

fn all<T: Entity + Serialize>(config: &Config) -> impl Iterator<Item = (String, Json)> {
    config.all::<T>().map(|(address, entity)| (address.to_string(), json!(entity)))
}

/// The settings and the entities by their addresses, and under `facts` what else a load tells.
pub fn values(config: &Config) -> Result<Json, xcl::Error> {
    let mut values: Map<_, _> =
        all::<Upstream>(config).chain(all::<Plugin>(config)).chain(all::<Route>(config)).collect();
    let settings: &Settings = config.settings()?;
    let target = |(_, route): (_, &Route)| Ok((route.name.clone(), json!(config.resolve(&route.upstream)?.name)));
    let origin = |path| config.origin(path).and_then(|origin| origin.to_string().rsplit('/').next().map(String::from));
    let facts = json!({
        "targets": config.all::<Route>().map(target).collect::<Result<Map<_, _>, xcl::Error>>()?,
        "warnings": config.warnings().len(),
        "workers_origin": origin("workers"),
        "port_origin": origin("api.port"),
        "token_length": settings.api.token.as_ref().map(|token| token.reveal().len()),
    });
    values.extend([("settings".to_owned(), json!(settings)), ("facts".to_owned(), facts)]);
    Ok(Json::Object(values))
}
