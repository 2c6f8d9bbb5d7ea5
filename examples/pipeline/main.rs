//! Loads a log pipeline, which is made of enums and references, and prints how it is wired.
//!
//!     cargo run --example pipeline

mod types;

use types::{Auth, Encoding, Input, Sink, Source, Transform};
use xcl::{Config, Finding};

// A mistake in these files fails the build.
xcl::check_config!("pipeline/config", source = Source, transform = Transform, sink = Sink);

fn main() -> Result<(), xcl::Error> {
    let config = xcl::Loader::new(types::registry()?).load(concat!(env!("CARGO_MANIFEST_DIR"), "/pipeline/config"))?;
    check_files(&config)?;
    print_wiring(&config)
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

fn print_wiring(config: &Config) -> Result<(), xcl::Error> {
    for (address, source) in config.all::<Source>() {
        match source {
            Source::File { include } => println!("{address} follows {}", include.join(", ")),
            Source::Syslog { port, .. } => println!("{address} listens on port {}", port.0),
        }
    }
    for (_, Transform { name, inputs, plugin, options }) in config.all::<Transform>() {
        println!("the transform {name} runs {plugin} on {}", names(inputs));
        for (option, value) in options {
            println!("  with {option} = {value}");
        }
    }
    for (address, sink) in config.all::<Sink>() {
        match sink {
            Sink::Console { inputs } => println!("{address} prints {}", names(inputs)),
            Sink::Http { inputs, url, encoding, auth, batch, fallback } => {
                println!("{address} posts {} to {url} as {}", names(inputs), describe(encoding));
                println!("  {} events at a time, or every {:?}", batch.events, batch.timeout);
                match auth {
                    Some(Auth::Basic { user, password }) => println!("  as {user}, with the password {password}"),
                    Some(Auth::Bearer { token }) => println!("  with the token {token}"),
                    None => {}
                }
                if let Some(fallback) = fallback {
                    match config.resolve(fallback)? {
                        Sink::Http { url, .. } => println!("  or else to {url}"),
                        Sink::Console { .. } => println!("  or else prints them"),
                    }
                }
            }
        }
    }
    Ok(())
}

fn names(inputs: &[Input]) -> String {
    let names: Vec<String> = inputs.iter().map(Input::to_string).collect();
    if names.is_empty() { "only what other sinks hand it".to_owned() } else { names.join(" and ") }
}

fn describe(encoding: &Encoding) -> String {
    match encoding {
        Encoding::Text => "text".to_owned(),
        Encoding::Json => "JSON".to_owned(),
        Encoding::Csv { columns, delimiter } => format!("CSV ({})", columns.join(&delimiter.to_string())),
    }
}
