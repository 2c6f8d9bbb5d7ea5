//! YAML defaults, outranked by an HCL file, outranked by the environment, with the `config` crate.
//!
//!     APP_SERVER_PORT=9000 cargo run --example with_config --features layers

use config::{Config, ConfigError, Environment, File, FileFormat};

#[derive(serde::Deserialize)]
struct Server {
    host: String,
    port: u16,
    workers: u8,
}

fn main() -> Result<(), ConfigError> {
    let layers = Config::builder()
        .add_source(File::from_str(include_str!("defaults.yaml"), FileFormat::Yaml))
        .add_source(File::new(concat!(env!("CARGO_MANIFEST_DIR"), "/layers/app.hcl"), xcl::config::Hcl))
        .add_source(Environment::with_prefix("APP").separator("_"))
        .build()?;
    let Server { host, port, workers } = layers.get("server")?;
    println!("{host}:{port} with {workers} workers");
    Ok(())
}
