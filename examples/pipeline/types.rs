//! What a log pipeline's configuration may hold.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use xcl::{Block, Choice, Config, Entity, Finding, Newtype, Ref, Registry, Sensitive};

/// What holds for the whole pipeline.
#[derive(Block)]
pub struct Settings {
    /// Where it runs, as the names of servers have it.
    pub region: String,
    #[xcl(default = Level::Info)]
    pub log_level: Level,
    #[xcl(block, optional)]
    pub api: Api,
}

#[derive(Debug, Choice)]
pub enum Level {
    Debug,
    Info,
    #[xcl(alias = "warning")]
    Warn,
}

/// The interface that reports the pipeline's health.
#[derive(Block)]
pub struct Api {
    #[xcl(default = "8686")]
    pub port: Port,
}

/// Where events come from.
#[derive(Clone, Entity)]
pub enum Source {
    /// Follows files as they grow.
    File {
        /// Patterns of the files to follow.
        include: Vec<String>,
    },
    /// Receives syslog messages.
    Syslog {
        /// The port to listen on.
        port: Port,
        #[xcl(block)]
        tls: Option<Tls>,
    },
}

/// Changes the events of its inputs.
#[derive(Clone, Entity)]
pub struct Transform {
    #[xcl(label)]
    pub name: String,
    pub inputs: Vec<Input>,
    /// The plugin that does the work.
    pub plugin: String,
    /// The plugin's own options.
    #[xcl(rest)]
    pub options: BTreeMap<String, xcl::Value>,
}

/// Where events go.
#[derive(Clone, Entity)]
#[allow(clippy::large_enum_variant, reason = "a configuration has few sinks")]
pub enum Sink {
    /// Posts batches of events.
    Http {
        inputs: Vec<Input>,
        url: String,
        #[xcl(default = Encoding::Text)]
        encoding: Encoding,
        #[xcl(block)]
        auth: Option<Auth>,
        #[xcl(block, optional)]
        batch: Batch,
        /// It receives what cannot be posted.
        fallback: Option<Ref<Sink>>,
    },
    /// Prints events.
    Console {
        #[xcl(optional)]
        inputs: Vec<Input>,
    },
}

/// What a transform or a sink reads from.
pub type Input = Ref<(Source, Transform)>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Newtype)]
pub struct Port(#[xcl(validate = not_zero)] pub u16);

fn not_zero(port: &u16) -> Result<(), &'static str> {
    if *port == 0 { Err("senders could not know which port is chosen for 0") } else { Ok(()) }
}

#[derive(Clone, Block)]
pub struct Tls {
    /// The server's certificate and key.
    #[xcl(relative)]
    pub identity: PathBuf,
}

/// How a sink proves who it is.
#[derive(Clone, Block)]
pub enum Auth {
    Basic { user: String, password: Sensitive<String> },
    Bearer { token: Sensitive<String> },
}

/// How an event is written.
#[derive(Debug, Clone, Block)]
#[xcl(tag = "codec")]
pub enum Encoding {
    Text,
    Json,
    Csv {
        columns: Vec<String>,
        #[xcl(default = ',')]
        delimiter: char,
    },
}

/// A batch is sent when it is full, or has waited long enough.
#[derive(Clone, Block)]
pub struct Batch {
    #[xcl(default = "500")]
    pub events: NonZeroU32,
    #[xcl(default = "1s")]
    pub timeout: Duration,
}

fn ports_are_distinct(config: &Config) -> Vec<Finding> {
    let mut listeners = BTreeMap::new();
    let mut findings = Vec::new();
    for (address, source) in config.all::<Source>() {
        let Source::Syslog { port, .. } = source else { continue };
        let first = *listeners.entry(*port).or_insert(address);
        if first != address {
            let finding = Finding::error(address, "port", format!("two sources listen on port {}", port.0));
            findings.push(finding.also(first, "port", "the other one"));
        }
    }
    findings
}

pub fn registry() -> Result<Registry, xcl::Error> {
    let mut registry = Registry::new();
    registry.settings::<Settings>()?;
    registry.register::<Source>("source")?;
    registry.register::<Transform>("transform")?;
    registry.register::<Sink>("sink")?;
    registry.rule(ports_are_distinct);
    Ok(registry)
}
