//! The types that the cases and the workloads are written for.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use serde_json::{Map, Value as Json, json};
use xcl::{Block, Entity, Meta, Sensitive};

#[derive(Debug, Clone, PartialEq, Serialize, Block)]
pub struct Health {
    pub path: String,
    #[xcl(default = 10)]
    pub interval: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Block)]
pub struct Volume {
    #[xcl(label)]
    pub name: String,
    pub source: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Block)]
pub struct Listener {
    #[xcl(label)]
    pub name: String,
    pub port: u16,
    #[xcl(optional)]
    pub tls: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Block)]
pub struct Endpoint {
    pub port: u16,
    #[xcl(optional)]
    pub tls: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Entity)]
pub struct Postgres {
    #[xcl(meta)]
    #[serde(serialize_with = "without_file")]
    pub meta: Meta,
    pub location: String,
    #[xcl(default = 5432)]
    pub port: u16,
}

#[derive(Debug, Clone, PartialEq, Serialize, Entity)]
pub struct Mysql {
    #[xcl(label)]
    pub kind: String,
    #[xcl(label)]
    pub name: String,
    pub location: String,
    #[xcl(sensitive)]
    pub password: Option<Sensitive<String>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Entity)]
pub struct App {
    #[xcl(label)]
    pub name: String,
    /// The container image to run.
    pub image: String,
    #[xcl(default = 2)]
    pub replicas: u32,
    pub host: Option<String>,
    pub port: Option<u16>,
    pub ratio: Option<f64>,
    #[xcl(optional)]
    pub debug: bool,
    #[xcl(optional)]
    pub tags: Vec<String>,
    #[xcl(optional)]
    pub ports: HashMap<String, u16>,
    #[xcl(optional)]
    pub labels: BTreeMap<String, String>,
    #[xcl(block)]
    pub health: Option<Health>,
    #[xcl(block, rename = "volume")]
    #[serde(rename = "volume")]
    pub volumes: Vec<Volume>,
    #[xcl(block, rename = "listener")]
    #[serde(rename = "listener")]
    pub listeners: BTreeMap<String, Listener>,
    pub default_endpoint: Option<Endpoint>,
    #[xcl(optional)]
    pub settings: xcl::Value,
    #[xcl(computed)]
    pub endpoint: Option<String>,
    pub token: Option<Sensitive<String>>,
    pub database: Option<Postgres>,
    #[xcl(optional)]
    pub databases: Vec<Postgres>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Block)]
pub struct Workload {
    #[xcl(label)]
    pub name: String,
    pub image: String,
    #[xcl(default = 2)]
    pub replicas: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Block)]
pub struct Retry {
    pub attempts: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Entity)]
pub struct Job {
    #[xcl(flatten)]
    #[serde(flatten)]
    pub workload: Workload,
    pub schedule: String,
    #[xcl(block)]
    pub retry: Retry,
}

#[derive(Debug, Clone, PartialEq, Serialize, Entity)]
pub struct Cache {
    #[xcl(meta)]
    #[serde(serialize_with = "without_file")]
    pub meta: Meta,
    pub location: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Entity)]
pub struct Runner {
    pub server: String,
    #[xcl(optional)]
    pub listen: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Entity)]
pub struct Secret {
    #[xcl(label)]
    pub name: String,
    pub data: Sensitive<BTreeMap<String, String>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Block)]
pub struct Column {
    #[xcl(optional)]
    pub width: String,
    #[xcl(block)]
    pub row: Vec<Row>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Block)]
pub struct Row {
    #[xcl(optional)]
    pub height: String,
    #[xcl(block)]
    pub column: Vec<Column>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Entity)]
pub struct Layout {
    #[xcl(label)]
    pub name: String,
    #[xcl(block)]
    pub column: Vec<Column>,
}

/// The file is an absolute path, which differs from run to run.
fn without_file<S: serde::Serializer>(meta: &Meta, serializer: S) -> Result<S::Ok, S::Error> {
    let mut fields = json!(meta);
    fields.as_object_mut().and_then(|fields| fields.remove("file")).expect("meta has a file");
    fields.serialize(serializer)
}

pub fn registry() -> Result<xcl::Registry, xcl::Error> {
    let mut registry = xcl::Registry::new();
    registry.register::<App>("app")?;
    registry.register::<Postgres>("database.postgres")?;
    registry.register::<Mysql>("database.mysql")?;
    registry.register::<Job>("job")?;
    registry.register::<Cache>("cache")?;
    registry.register::<Runner>("runner")?;
    registry.register::<Secret>("secret")?;
    registry.register::<Layout>("layout")?;
    registry.function("slugify", |title: String| title.to_lowercase().replace(' ', "-"))?;
    Ok(registry)
}

fn collect<T: Entity + Serialize>(config: &xcl::Config, into: &mut Map<String, Json>) {
    for (address, entity) in config.all::<T>() {
        into.insert(address.to_string(), json!(entity));
    }
}

pub fn values(config: &xcl::Config) -> Json {
    let mut all = Map::new();
    collect::<App>(config, &mut all);
    collect::<Postgres>(config, &mut all);
    collect::<Mysql>(config, &mut all);
    collect::<Job>(config, &mut all);
    collect::<Cache>(config, &mut all);
    collect::<Runner>(config, &mut all);
    collect::<Secret>(config, &mut all);
    collect::<Layout>(config, &mut all);
    for (address, value) in config.outputs() {
        all.insert(address.to_string(), json!(value));
    }
    all.into()
}
