//! What the shop's configuration may hold.

use std::collections::BTreeMap;
use std::time::Duration;

use xcl::{Block, Choice, Entity, Meta, Registry, Sensitive};

/// A PostgreSQL database.
#[derive(Debug, Clone, Entity)]
pub struct Postgres {
    #[xcl(meta)]
    pub meta: Meta,
    /// The server's host name.
    pub host: String,
    #[xcl(default = 5432)]
    pub port: u16,
    pub password: Sensitive<String>,
}

/// A service that runs in containers.
#[derive(Debug, Clone, Entity)]
pub struct App {
    #[xcl(label)]
    pub name: String,
    /// The container image to run.
    pub image: String,
    #[xcl(default = 2)]
    pub replicas: u32,
    /// The database that it connects to.
    pub database: Option<Postgres>,
    #[xcl(optional)]
    pub environment: BTreeMap<String, String>,
    #[xcl(block)]
    pub health: Option<Health>,
    #[xcl(block, rename = "listener")]
    pub listeners: BTreeMap<String, Listener>,
}

#[derive(Debug, Clone, Block)]
pub struct Health {
    pub path: String,
    #[xcl(default = "10s")]
    pub interval: Duration,
}

#[derive(Debug, Clone, Block)]
pub struct Listener {
    #[xcl(label)]
    pub name: String,
    pub port: u16,
    #[xcl(default = "http")]
    pub protocol: Protocol,
}

#[derive(Debug, Clone, Choice)]
pub enum Protocol {
    Http,
    Grpc,
}

pub fn registry() -> Result<Registry, xcl::Error> {
    let mut registry = Registry::new();
    registry.register::<App>("app")?;
    registry.register::<Postgres>("database.postgres")?;
    registry.documented_function("slugify", "The title in lower case, with hyphens.", |title: String| {
        title.to_lowercase().replace(' ', "-")
    })?;
    Ok(registry)
}
