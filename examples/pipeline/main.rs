//! A log pipeline as a service: it has settings, layers over its files, and restarts what changes while it runs.
//!
//!     cd examples/pipeline
//!     cargo run --example pipeline --features service
//!     PIPELINE_API_PORT=9000 cargo run --example pipeline --features service -- run production.xcl
//!     cargo run --example pipeline --features service -- show config --origins --overlay production.xcl
//!
//! While it runs, edit a file in `config`, or create `local.xcl`. Any command but `run` is xcl's: try `--help`.

mod components;
mod types;

use std::process::ExitCode;

use types::{Settings, Sink, Source, Transform};
use xcl::{Config, DifferenceKind, Finding, Loader};

// A mistake in these files fails the build.
xcl::check_config!("pipeline/config", settings = Settings, source = Source, transform = Transform, sink = Sink);

fn main() -> Result<ExitCode, xcl::Error> {
    let loader = Loader::new(types::registry()?).env_prefix("PIPELINE");
    let mut arguments = std::env::args().skip(1);
    if arguments.next().is_some_and(|command| command != "run") {
        return Ok(xcl::cli::Cli::new(loader.overlay_if_present("local.xcl")).run());
    }
    run(&arguments.fold(loader, Loader::overlay).overlay_if_present("local.xcl"))?;
    Ok(ExitCode::SUCCESS)
}

/// Runs until standard input ends.
fn run(loader: &Loader) -> Result<(), xcl::Error> {
    let mut running = loader.load("config")?;
    check_files(&running)?;
    running.warnings().iter().for_each(|warning| eprintln!("{warning}"));
    components::apply_settings(&running)?;
    for address in components::all(&running) {
        components::start(&running, address)?;
    }

    let _guard = loader.watch("config", move |result| match result.and_then(|config| reload(&running, config)) {
        Ok(config) => running = config,
        Err(report) => eprintln!("{report}\nthe last good configuration keeps running"),
    })?;
    println!("watching for changes; Ctrl-D stops");
    std::io::stdin().lines().map_while(Result::ok).for_each(drop);
    Ok(())
}

/// Restarts only what differs.
fn reload(running: &Config, config: Config) -> Result<Config, xcl::Error> {
    check_files(&config)?;
    for difference in config.diff(running) {
        let address = difference.address();
        match difference.kind() {
            DifferenceKind::Removed => println!("{address} stops"),
            DifferenceKind::Added => components::start(&config, address)?,
            _ => {
                for change in difference.changes() {
                    println!("{address}: {} was {}, and is {}", change.path(), change.old_value(), change.new_value());
                }
                match address.type_name() {
                    "settings" => components::apply_settings(&config)?,
                    _ => components::start(&config, address)?,
                }
            }
        }
    }
    Ok(config)
}

/// A missing file is no mistake of the text, so it is no rule. It is still reported at its attribute.
fn check_files(config: &Config) -> Result<(), xcl::Error> {
    for (address, source) in config.all::<Source>() {
        if let Source::Syslog { tls: Some(tls), .. } = source
            && let Err(error) = std::fs::metadata(&tls.identity)
        {
            let message = format!("cannot read {}: {error}", tls.identity.display());
            return Err(config.report([Finding::error(address, "tls.identity", message)]));
        }
    }
    Ok(())
}
