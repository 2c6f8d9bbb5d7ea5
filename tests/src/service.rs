//! The log pipeline with settings and layers, which the cases under `tests/cases/layers` are written for.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::time::Duration;

use serde::Serialize;
use serde_json::{Value as Json, json};
use xcl::{Block, Choice, Config, Sensitive};

use crate::pipeline::{self, Port};

#[derive(Debug, Clone, PartialEq, Serialize, Choice)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Debug,
    Info,
    #[xcl(alias = "warning")]
    Warn,
}

#[derive(Debug, Clone, Serialize, Block)]
pub struct Api {
    /// The port to listen on.
    #[xcl(default = "8686")]
    pub port: Port,
    #[xcl(default = "16")]
    pub max_clients: NonZeroU32,
    pub key: Option<Sensitive<String>>,
}

/// What holds for the whole pipeline.
#[derive(Debug, Clone, Serialize, Block)]
pub struct Settings {
    /// Where buffers are kept.
    #[xcl(default = "/var/lib/pipeline", alias = "directory")]
    pub data_dir: String,
    #[xcl(default = Level::Info)]
    pub log_level: Level,
    #[xcl(optional)]
    pub tags: Vec<String>,
    #[xcl(optional)]
    pub labels: BTreeMap<String, String>,
    #[xcl(default = "7d")]
    #[serde(serialize_with = "hours")]
    pub retention: Duration,
    #[xcl(block, optional)]
    pub api: Api,
}

fn hours<S: serde::Serializer>(duration: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u64(duration.as_secs() / 3600)
}

pub fn registry() -> Result<xcl::Registry, xcl::Error> {
    let mut registry = pipeline::registry()?;
    registry.settings::<Settings>()?;
    Ok(registry)
}

/// The pipeline's values with `settings`, and under `facts` how many warnings there are and where the port comes from.
pub fn values(config: &Config) -> Result<Json, xcl::Error> {
    let mut all = pipeline::values(config)?;
    all["settings"] = json!(config.settings::<Settings>()?);
    let origin = config.origin("api.port").and_then(|origin| origin.to_string().rsplit('/').next().map(String::from));
    all["facts"] = json!({ "warnings": config.warnings().len(), "port_origin": origin });
    Ok(all)
}
