//! YAML defaults, outranked by an HCL file, outranked by the environment, with the `figment` crate.
//!
//!     APP_SERVER_PORT=9000 cargo run --example with_figment --features layers

use figment::Figment;
use figment::providers::{Env, Format, Yaml};

#[derive(serde::Deserialize)]
struct Server {
    host: String,
    port: u16,
    workers: u8,
}

fn main() -> Result<(), Box<figment::Error>> {
    let layers = Figment::from(Yaml::string(include_str!("defaults.yaml")))
        .merge(xcl::figment::Hcl::file(concat!(env!("CARGO_MANIFEST_DIR"), "/layers/app.hcl")))
        .merge(Env::prefixed("APP_").split("_"));
    let Server { host, port, workers } = layers.extract_inner("server")?;
    println!("{host}:{port} with {workers} workers");
    Ok(())
}
