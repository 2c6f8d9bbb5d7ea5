//! The ready-made command line with one of everything that the language server has to know: the types of the cases and
//! of the log pipeline, settings, and a provider. `EXAMPLE` in the environment picks an example's types instead, or
//! `terminal` those of a program with themes. `DEFAULT_PATH` gives it a default path, and `SEARCH` a search for that name.

#[path = "../../../examples/pipeline/types.rs"]
#[allow(dead_code)]
mod pipeline;
#[path = "../../../examples/shop/types.rs"]
#[allow(dead_code)]
mod shop;

use std::path::PathBuf;
use std::process::ExitCode;

use xcl::{Block, Choice, Context, Entity, Provider, ProviderError, Search, Sensitive};
use xcl_tests::types::{App, Postgres, Runner, Secret};

#[derive(Debug, Clone, Choice)]
enum Level {
    /// Everything.
    Debug,
    Info,
}

#[derive(Debug, Clone, Block)]
struct Api {
    /// Where the API listens.
    #[xcl(default = 8686)]
    port: u16,
    key: Option<Sensitive<String>>,
}

#[derive(Debug, Clone, Block)]
struct Settings {
    #[xcl(default = Level::Info)]
    log_level: Level,
    #[xcl(block, optional)]
    api: Api,
}

#[derive(Debug, Clone, Block)]
#[allow(dead_code)]
struct Terminal {
    #[xcl(include, optional)]
    import: Vec<PathBuf>,
    shell: String,
    /// The colour of the text.
    colour: Option<String>,
}

/// A place for files.
#[derive(Debug, Clone, Entity)]
struct Bucket {
    #[xcl(label)]
    name: String,
    region: Option<String>,
    #[xcl(computed)]
    id: Option<String>,
}

/// No request of an editor may reach it.
struct Buckets;

impl Provider for Buckets {
    type Entity = Bucket;

    async fn create(&self, _: &Context, _: &mut Bucket) -> Result<(), ProviderError> {
        std::process::abort()
    }

    async fn update(&self, _: &Context, _: &Bucket, _: &mut Bucket) -> Result<(), ProviderError> {
        std::process::abort()
    }

    async fn destroy(&self, _: &Context, _: &Bucket) -> Result<(), ProviderError> {
        std::process::abort()
    }
}

fn main() -> Result<ExitCode, xcl::Error> {
    let registry = match std::env::var("EXAMPLE").as_deref() {
        Ok("pipeline") => pipeline::registry()?,
        Ok("shop") => shop::registry()?,
        Ok("terminal") => terminal()?,
        _ => one_of_everything()?,
    };
    let search = std::env::var("SEARCH").map(|name| Search::app(name).project());
    Ok(match std::env::var("DEFAULT_PATH").map(Search::from).or(search) {
        Ok(default) => xcl::cli::Cli::new(xcl::Loader::new(registry)).default_path(default).run(),
        Err(_) => xcl::cli::run(registry),
    })
}

fn terminal() -> Result<xcl::Registry, xcl::Error> {
    let mut registry = xcl::Registry::new();
    registry.settings::<Terminal>()?;
    Ok(registry)
}

fn one_of_everything() -> Result<xcl::Registry, xcl::Error> {
    let mut registry = xcl_tests::pipeline::registry()?;
    registry.settings::<Settings>()?;
    registry.register::<App>("app")?;
    registry.register::<Postgres>("database.postgres")?;
    registry.register::<Runner>("runner")?;
    registry.register::<Secret>("secret")?;
    registry.provide("bucket", Buckets)?;
    registry.documented_function("repeat", "A text, again and again.", |text: String, times: u8| {
        text.repeat(times.into())
    })?;
    registry.function("explode", || -> String { panic!("the function was told to panic") })?;
    Ok(registry)
}
